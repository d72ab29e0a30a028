import sys
import time


def depth(n):
    return depth(n - 1) + 1 if n else 0


mood = input()
sys.setrecursionlimit(200_000)
if mood == "RE":
    raise ValueError(mood)
end = time.time() + 20
while mood == "TLE" and time.time() < end:
    pass
held = [bytearray(b"x") * (1 << 20) for _ in range(600 if mood == "MLE" else 0)]
for _ in range(300 if mood == "OLE" else 0):
    print("x" * 100_000)
print(depth(100_000) - 99_978 if mood == "AC" else len(held))
