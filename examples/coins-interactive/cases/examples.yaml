# There is no `output`: the interactor decides.

- name: one-coin
  input: |
    1
    1
    optimal

- name: opponent-moves-last
  input: |
    2
    1 100000
    random

- name: greedy-trap
  input: |
    4
    8 15 3 7
    optimal

- name: opponent-blunders
  input: |
    5
    1 1 100000 1 2
    worst
