# A field holds n trees, no two at the same point. Print the length of the shortest fence that
# goes around all of them. An answer is right within an absolute or relative error of 10^-6.
name: Fence
limits:
  time: 1
tolerance: 1e-6
validator: validate.py   # The spec cannot say that the points differ.
input:
  - n: int 2..1000
  - repeat: n
    lines:
      - x: float -1000..1000 decimals 3
        y: float -1000..1000 decimals 3
