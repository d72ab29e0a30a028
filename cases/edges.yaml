# The shortest rows, the extreme values, and a trap for each wrong idea.

- name: one-least
  input: |
    1
    1
  output: 1

- name: one-greatest
  input: |
    1
    100000
  output: 100000

- name: two-rising
  input: |
    2
    1 100000
  output: 100000

- name: two-falling
  input: |
    2
    100000 1
  output: 100000

- name: two-equal
  input: |
    2
    7 7
  output: 7

# With an odd number of coins, moving first can be a curse.
- name: first-player-loses
  input: |
    3
    1 100000 1
  output: 2

- name: all-equal-odd
  input: |
    5
    5 5 5 5 5
  output: 15

- name: all-greatest
  input: |
    6
    100000 100000 100000 100000 100000 100000
  output: 300000

# Taking the larger end collects 3. No shorter row fools it.
- name: greedy-trap
  input: |
    4
    1 1 3 2
  output: 4

# Either parity collects 4.
- name: parity-trap
  input: |
    4
    2 1 2 3
  output: 5

# Counting on an opponent who takes the larger end promises one more than can be had.
- name: greedy-opponent-trap
  input: |
    5
    1 1 1 3 2
  output: 4

# The ends tie, but only one of them is the right move.
- name: equal-ends
  input: |
    4
    2 1 9 2
  output: 11
