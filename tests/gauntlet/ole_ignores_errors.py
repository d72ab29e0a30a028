# Floods stdout, and carries on when a write fails.
import contextlib
import os
import time

end = time.monotonic() + 10
for _ in range(8000):
    with contextlib.suppress(OSError):
        os.write(1, b"x" * 100_000)
while time.monotonic() < end:
    pass
