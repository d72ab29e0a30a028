# Trees on a circle, so that nearly all of them touch the fence.

import math
import random
import sys

random.seed(int(sys.argv[1]))
n = max(int(sys.argv[2]), 2)

print(n)
for step in random.sample(range(100_000), n):
    angle = math.tau * step / 100_000
    print(*(f"{round(10**6 * f(angle)) / 1000:.3f}" for f in (math.cos, math.sin)))
