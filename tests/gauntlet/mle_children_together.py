# Three children hold 110 MiB each at the same time.
import os
import time

for _ in range(3):
    if os.fork() == 0:
        held = b"x" * (110 << 20)
        time.sleep(10)
        os._exit(0)
for _ in range(3):
    os.wait()
print(22)
