# Only the least and the greatest value. The seed's last digit sets the share of the greatest,
# from none at 0 to all at 9.

import random
import sys

random.seed(int(sys.argv[1]))
n = int(sys.argv[2])

share = int(sys.argv[1]) % 10 / 9
coins = [100_000 if random.random() < share else 1 for _ in range(n)]

print(n)
print(*coins)
