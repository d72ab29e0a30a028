# The first move depends on the coin at the far end, which a table that is one short leaves out.

- name: larger-on-the-right
  input: |
    2
    2 3
    optimal

- name: larger-on-the-left
  input: |
    2
    2 1
    optimal
