# A row that falls and then rises, where taking the larger end is right.

import random
import sys

random.seed(int(sys.argv[1]))
n = int(sys.argv[2])

values = [random.randint(1, 100_000) for _ in range(n)]
bottom = random.randint(0, n)
coins = sorted(values[:bottom], reverse=True) + sorted(values[bottom:])

print(n)
print(*coins)
