- name: triangle
  input: |
    4
    0.000 0.000
    1.000 0.000
    0.000 1.000
    0.250 0.250
  output: 3.414213562

- name: two-close-trees
  input: |
    2
    0.000 0.000
    0.001 0.000
  output: 0.002

- name: in-a-line
  input: |
    3
    3.000 4.000
    0.000 0.000
    6.000 8.000
  output: 20

- name: whole-field
  input: |
    4
    -1000.000 -1000.000
    1000.000 1000.000
    -1000.000 1000.000
    1000.000 -1000.000
  output: 8000
