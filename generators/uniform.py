# Every value is equally likely. Like all generators, it is run as: uniform.py SEED SIZE

import random
import sys

random.seed(int(sys.argv[1]))
n = int(sys.argv[2])

coins = [random.randint(1, 100_000) for _ in range(n)]

print(n)
print(*coins)
