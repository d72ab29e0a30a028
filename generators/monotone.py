# A row that only rises (for an even seed) or only falls.

import random
import sys

random.seed(int(sys.argv[1]))
n = int(sys.argv[2])

coins = sorted(random.randint(1, 100_000) for _ in range(n))
if int(sys.argv[1]) % 2:
    coins.reverse()

print(n)
print(*coins)
