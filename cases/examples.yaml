# The rows that statements of this problem use as examples.

- name: larger-end
  input: |
    4
    5 3 7 10
  output: 15

# Taking the larger end first collects only 15.
- name: smaller-end
  input: |
    4
    8 15 3 7
  output: 22

- name: rising
  input: |
    4
    1 2 3 4
  output: 6

- name: dip
  input: |
    4
    5 4 8 10
  output: 15

# The row is published; this answer is computed.
- name: pots-of-gold
  input: |
    18
    12 32 4 23 6 42 16 3 85 23 4 7 3 5 45 34 2 1
  output: 177
