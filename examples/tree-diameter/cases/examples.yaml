- name: one-vertex
  input: |
    1
    1
  output: 0

- name: long-then-short
  input: |
    2
    5
    1 2
    1 3
    3 4
    3 5
    2
    2 1
  output: |
    3
    1
