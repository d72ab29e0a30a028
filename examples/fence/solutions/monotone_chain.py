# The fence is the convex hull. Sort the trees, and build its lower and upper halves on a stack.
# Time O(n log n), space O(n).
#
# judge: reference

import math


def half_of_the_hull(points):
    chain = []
    for x, y in points:
        while len(chain) >= 2:
            (ax, ay), (bx, by) = chain[-2:]
            if (bx - ax) * (y - ay) > (by - ay) * (x - ax):  # A left turn.
                break
            chain.pop()
        chain.append((x, y))
    return sum(map(math.dist, chain, chain[1:]))


trees = sorted(tuple(map(float, input().split())) for _ in range(int(input())))
length = half_of_the_hull(trees) + half_of_the_hull(reversed(trees))
print(f"{length:.9f}")
