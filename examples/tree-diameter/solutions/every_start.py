# The definition: search from every vertex. Too slow for a large tree, but easy to believe.
# Time O(n^2), space O(n).
#
# judge: expect TLE
# judge: reference size <= 30

import sys


def distances_from(start, neighbours):
    distance = {start: 0}
    queue = [start]
    for vertex in queue:
        for other in neighbours[vertex]:
            if other not in distance:
                distance[other] = distance[vertex] + 1
                queue.append(other)
    return distance


numbers = map(int, sys.stdin.read().split())
for _ in range(next(numbers)):
    n = next(numbers)
    neighbours = [[] for _ in range(n + 1)]
    for _ in range(n - 1):
        u, v = next(numbers), next(numbers)
        neighbours[u].append(v)
        neighbours[v].append(u)
    print(max(max(distances_from(start, neighbours).values()) for start in range(1, n + 1)))
