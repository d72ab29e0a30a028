# A grandchild in its own session, which nobody waits for, uses 2 s of CPU.
import os
import time

source, sink = os.pipe()
if os.fork() == 0:
    os.setsid()
    if os.fork() == 0:
        while time.process_time() < 2:
            pass
        os.write(sink, b"22\n")
    os._exit(0)
os.write(1, os.read(source, 3))
