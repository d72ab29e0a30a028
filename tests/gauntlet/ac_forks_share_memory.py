# Holds 150 MiB that three children inherit and leave alone: shared pages count once.
import os
import time

held = b"x" * (150 << 20)
for _ in range(3):
    if os.fork() == 0:
        time.sleep(0.3)
        os._exit(0)
for _ in range(3):
    os.wait()
print(22)
