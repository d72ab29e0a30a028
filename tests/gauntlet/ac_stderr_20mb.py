# Correct, with 20 MB of debug output left on stderr.
import sys


def solve(text):
    n, *a = map(int, text.split())
    d = a[:]  # d[i]: best lead of the mover on a[i..i+k]
    for k in range(1, n):
        d = [max(a[i] - d[i + 1], a[i + k] - d[i]) for i in range(n - k)]
    return (sum(a) + d[0]) // 2


for _ in range(200):
    sys.stderr.write(("debug " + "x" * 93 + "\n") * 1000)
print(solve(sys.stdin.read()), flush=True)
