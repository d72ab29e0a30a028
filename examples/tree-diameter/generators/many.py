# Many random trees of SIZE vertices: 50 for each vertex, or as many as the limits allow.

import random
import sys

random.seed(int(sys.argv[1]))
n = int(sys.argv[2])
t = min(50 * n, 1000, 20_000 // n)

lines = [str(t)]
for _ in range(t):
    lines.append(str(n))
    lines += (f"{random.randint(1, vertex - 1)} {vertex}" for vertex in range(2, n + 1))
print("\n".join(lines))
