# Leaves a folder behind, and would fail if an earlier run's were still there.
import os

os.makedirs("left/behind")
print(22)
