import sys

seed, n = map(int, sys.argv[1:])
print(n)
print(*((seed + i * i) % 9 + 1 for i in range(n)))
