# Two to four small values, so that ties are everywhere.

import random
import sys

random.seed(int(sys.argv[1]))
n = int(sys.argv[2])

values = random.sample(range(1, 10), random.randint(2, 4))
coins = random.choices(values, k=n)

print(n)
print(*coins)
