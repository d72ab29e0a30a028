# A longest path joins the two tallest branches of some vertex. The idea is right, but a long
# path goes past Python's limit on recursion.
# Time O(n), space O(n).
#
# judge: expect RE

import sys


def height_and_diameter(vertex, parent, neighbours):
    height = diameter = 0
    for child in neighbours[vertex]:
        if child != parent:
            below, inside = height_and_diameter(child, vertex, neighbours)
            diameter = max(diameter, inside, height + below + 1)
            height = max(height, below + 1)
    return height, diameter


numbers = map(int, sys.stdin.read().split())
for _ in range(next(numbers)):
    n = next(numbers)
    neighbours = [[] for _ in range(n + 1)]
    for _ in range(n - 1):
        u, v = next(numbers), next(numbers)
        neighbours[u].append(v)
        neighbours[v].append(u)
    print(height_and_diameter(1, 0, neighbours)[1])
