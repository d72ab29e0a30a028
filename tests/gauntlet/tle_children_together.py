# Four children use 0.4 s of CPU each, one after another.
import os
import time

for _ in range(4):
    if os.fork() == 0:
        while time.process_time() < 0.4:
            pass
        os._exit(0)
    os.wait()
print(22)
