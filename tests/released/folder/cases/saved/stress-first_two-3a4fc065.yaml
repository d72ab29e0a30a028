# Found by `judge stress`: first_two.py got WA. The answer is right.py's.
- input: |
    3
    1 1 2
  output: |
    2
