# The vertex farthest from any vertex is an end of a longest path, so search twice.
# Time O(n), space O(n).
#
# judge: reference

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
    distance = distances_from(1, neighbours)
    end = max(distance, key=distance.get)
    print(max(distances_from(end, neighbours).values()))
