# Trees at distinct points of a square grid, whose spacing is anything from 0.001 to 10.

import random
import sys

random.seed(int(sys.argv[1]))
n = max(int(sys.argv[2]), 2)
spacing = 10 ** random.randint(-3, 1)

print(n)
for cell in random.sample(range(201 * 201), n):
    print(*(f"{(index - 100) * spacing:.3f}" for index in divmod(cell, 201)))
