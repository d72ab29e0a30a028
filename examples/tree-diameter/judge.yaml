# The input holds t trees. For each, print its diameter: the number of edges on its longest path.
name: Tree Diameter
limits:
  time: 1
input:
  - t: int 1..1000
  - repeat: t
    lines:
      - n: int 1..20000
      - edges: tree[n]
require:
  - sum(n) <= 20000
