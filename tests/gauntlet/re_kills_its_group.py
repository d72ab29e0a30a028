# Signals its whole process group, which must not include the judge or the launcher.
import os
import signal

os.killpg(0, signal.SIGTERM)
