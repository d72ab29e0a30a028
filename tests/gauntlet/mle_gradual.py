# Grows to 600 MiB, 1 MiB at a time, then prints the answer.
import sys


def solve(text):
    n, *a = map(int, text.split())
    d = a[:]  # d[i]: best lead of the mover on a[i..i+k]
    for k in range(1, n):
        d = [max(a[i] - d[i + 1], a[i + k] - d[i]) for i in range(n - k)]
    return (sum(a) + d[0]) // 2


keep = []
for _ in range(600):
    keep.append(b"x" * (1 << 20))
print(solve(sys.stdin.read()), flush=True)
