# Only the values 1 to 3, so that many different games are optimal.

import random
import sys

random.seed(int(sys.argv[1]))
n = int(sys.argv[2])

print(n)
print(*random.choices([1, 2, 3], k=n))
