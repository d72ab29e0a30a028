# Random coins. The seed's remainder by 4 picks the opponent.

import random
import sys

seed, n = int(sys.argv[1]), int(sys.argv[2])
random.seed(seed)

print(n)
print(*(random.randint(1, 100_000) for _ in range(n)))
print(["optimal", "greedy", "worst", "random"][seed % 4])
