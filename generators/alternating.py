# Small and large coins in turn, so that one parity is worth far more than the other.

import random
import sys

random.seed(int(sys.argv[1]))
n = int(sys.argv[2])

bounds = [(1, 100), (99_901, 100_000)]
random.shuffle(bounds)
coins = [random.randint(*bounds[position % 2]) for position in range(n)]

print(n)
print(*coins)
