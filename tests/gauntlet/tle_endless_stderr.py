# Floods stderr for 10 s of CPU time. The flood is no failure; the time is.
import sys
import time

end = time.monotonic() + 19
while time.process_time() < 10 and time.monotonic() < end:
    print("debug", sum(range(2000)), "x" * 1000, file=sys.stderr)
