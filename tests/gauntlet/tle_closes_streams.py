# Prints the answer and closes its streams, but does not exit.
import os
import time

os.write(1, b"22\n")
os.closerange(0, 3)
time.sleep(10)
