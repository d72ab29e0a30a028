# A validator by the testlib protocol: the input is on stdin, and exit code 0 means that it is
# valid. The input spec has already checked the format and the bounds.

import sys

INVALID = 3

lines = {}
for number, line in enumerate(sys.stdin.readlines()[1:], start=2):
    point = tuple(map(float, line.split()))
    if point in lines:
        print(f"lines {lines[point]} and {number} hold the same point", file=sys.stderr)
        sys.exit(INVALID)
    lines[point] = number
