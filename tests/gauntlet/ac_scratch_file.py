# Correct, passing the input through a scratch file left in its cwd.
import sys


def solve(text):
    n, *a = map(int, text.split())
    d = a[:]  # d[i]: best lead of the mover on a[i..i+k]
    for k in range(1, n):
        d = [max(a[i] - d[i + 1], a[i + k] - d[i]) for i in range(n - k)]
    return (sum(a) + d[0]) // 2


with open("gauntlet_scratch.txt", "w") as f:
    f.write(sys.stdin.read())
with open("gauntlet_scratch.txt") as f:
    print(solve(f.read()))
