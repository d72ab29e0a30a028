# An `output` is one right answer. The checker accepts the others too.

- name: example
  input: |
    4
    8 15 3 7
  output: |
    22
    RLLL

- name: one-coin
  input: |
    1
    100000

- name: every-game-is-optimal
  input: |
    5
    1 1 1 1 1

- name: extremes
  input: |
    3
    1 100000 1
