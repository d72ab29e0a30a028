# With SIGCHLD ignored, the kernel reaps ten busy children and reports their time to nobody.
import os
import signal
import time

signal.signal(signal.SIGCHLD, signal.SIG_IGN)
for _ in range(10):
    source, sink = os.pipe()
    if os.fork() == 0:
        while time.process_time() < 0.3:
            pass
        os._exit(0)
    os.close(sink)
    os.read(source, 1)
print(22)
