# Made by `judge gen squares --size 7 --seed 3`.
- input: |
    7
    4 5 8 4 2 2 4
