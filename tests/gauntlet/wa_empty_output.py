# Computes the answer and forgets to print it.
import sys


def solve(text):
    n, *a = map(int, text.split())
    d = a[:]  # d[i]: best lead of the mover on a[i..i+k]
    for k in range(1, n):
        d = [max(a[i] - d[i + 1], a[i + k] - d[i]) for i in range(n - k)]
    return (sum(a) + d[0]) // 2


solve(sys.stdin.read())
