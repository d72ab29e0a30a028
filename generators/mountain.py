# A row that rises and then falls, so that every move uncovers a better coin.

import random
import sys

random.seed(int(sys.argv[1]))
n = int(sys.argv[2])

values = [random.randint(1, 100_000) for _ in range(n)]
top = random.randint(0, n)
coins = sorted(values[:top]) + sorted(values[top:], reverse=True)

print(n)
print(*coins)
