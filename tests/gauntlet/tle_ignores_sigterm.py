# Ignores SIGTERM and spins for 10 s.
import signal
import sys
import time


def solve(text):
    n, *a = map(int, text.split())
    d = a[:]  # d[i]: best lead of the mover on a[i..i+k]
    for k in range(1, n):
        d = [max(a[i] - d[i + 1], a[i + k] - d[i]) for i in range(n - k)]
    return (sum(a) + d[0]) // 2


signal.signal(signal.SIGTERM, signal.SIG_IGN)
end = time.monotonic() + 10
while time.monotonic() < end:
    pass
print(solve(sys.stdin.read()), flush=True)
