- name: sample
  input: |
    2
    5 7
  output: 7
- input: "1\n3"
