# Sleeping is not CPU time.
import time

time.sleep(1.2)
print(22)
