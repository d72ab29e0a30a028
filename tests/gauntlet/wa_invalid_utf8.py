# Prints bytes that are not valid UTF-8 right after the answer.
import sys


def solve(text):
    n, *a = map(int, text.split())
    d = a[:]  # d[i]: best lead of the mover on a[i..i+k]
    for k in range(1, n):
        d = [max(a[i] - d[i + 1], a[i + k] - d[i]) for i in range(n - k)]
    return (sum(a) + d[0]) // 2


sys.stdout.buffer.write(b"%d\xff\xfe\n" % solve(sys.stdin.read()))
