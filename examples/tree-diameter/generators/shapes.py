# One tree. The seed's remainder by 4 picks its shape: path, star, binary or random.

import random
import sys

seed, n = int(sys.argv[1]), int(sys.argv[2])
random.seed(seed)

parent_of = [lambda v: v - 1, lambda v: 0, lambda v: (v - 1) // 2, random.randrange][seed % 4]
labels = random.sample(range(1, n + 1), n)
edges = [f"{labels[parent_of(vertex)]} {labels[vertex]}" for vertex in range(1, n)]
random.shuffle(edges)
print("\n".join(["1", str(n), *edges]))
