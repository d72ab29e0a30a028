"""The small problem that `judge init` writes."""

from __future__ import annotations

import os
from pathlib import Path

from cpjudge.errors import JudgeError, shown_path
from cpjudge.files import write_new
from cpjudge.problems.load import is_problem

_SETTINGS = """\
# An example to replace with your own: print the largest sum of a non-empty run of neighbours.
# Every key is optional, and so is this file.
name: Maximum Subarray

limits:
  time: 2s         # CPU time for each case
  memory: 256MB

compare: tokens    # or lines, exact, unordered-tokens, unordered-lines
# tolerance: 1e-6        for answers with decimals
# checker: check.py      if several outputs are right
# interactor: play.py    if the solution holds a dialogue

# One item for each line of input. Cases are checked against it, and `judge stress` draws from it.
input:
  - n: int 1..1000
  - a: int[n] -10^9..10^9
"""

_EXAMPLES = """\
# Values are the text as typed. NAME.in with NAME.out or NAME.ans is a case too.
- name: middle
  input: |
    5
    -2 4 -1 3 -5
  output: 6

- name: all-negative
  input: |
    3
    -7 -2 -4
  output: -2
"""

_GENERATED = """\
# The same inputs on every run. Their answers come from the reference solutions.
- name: small
  generator: spec    # drawn from `input:` in judge.yaml
  size: 8
  count: 5

- name: largest
  generator: dips    # generators/dips.py
  size: 1000
  count: 2
"""

_GENERATOR = '''\
"""Small gains with a few deep dips. The judge runs this as `dips.py SEED SIZE`."""

import random
import sys

seed, n = map(int, sys.argv[1:])
random.seed(seed)
print(n)
print(*(random.choice([-5, 1, 1, 1, 1, 1]) * random.randint(0, 20) for _ in range(n)))
'''

_BRUTE_FORCE = '''\
"""Try every run. O(n^2) time, and plain enough to trust."""

# The next line makes this program's output the answer wherever a case has none.
# judge: reference
from itertools import accumulate

n = int(input())
a = list(map(int, input().split()))
print(max(max(accumulate(a[start:])) for start in range(n)))
'''

_KADANE = '''\
"""Keep the best run that ends here, and start afresh when it turns negative. O(n) time.

To see the judge at work, start `best` at 0 and run `judge` or `judge stress`.
"""

input()
a = list(map(int, input().split()))
best = a[0]
here = 0
for value in a:
    here = max(here, 0) + value
    best = max(best, here)
print(best)
'''

FILES = {
    "judge.yaml": _SETTINGS,
    "cases/examples.yaml": _EXAMPLES,
    "cases/generated.yaml": _GENERATED,
    "generators/dips.py": _GENERATOR,
    "solutions/brute_force.py": _BRUTE_FORCE,
    "solutions/kadane.py": _KADANE,
}


def write_starter(folder: Path) -> None:
    """Write `FILES` below `folder`, unless they would mix with a problem that is there."""
    shown = shown_path(folder)
    if os.path.lexists(folder) and not os.path.isdir(folder):
        raise JudgeError(f"{shown} is a file. Name a folder for the new problem.")
    top_paths = {folder / name.partition("/")[0] for name in FILES}
    try:
        if is_problem(folder) or any(map(_is_taken, top_paths)):
            raise JudgeError(
                f"{shown} already holds a problem's files, so nothing was written. "
                "Name a new folder."
            )
        for name, text in FILES.items():
            write_new(folder / name, text.encode())
    except OSError as error:
        raise JudgeError(
            f"cannot write in {shown} ({error.strerror}). Name another folder."
        ) from None


def _is_taken(path: Path) -> bool:
    """Whether anything but an empty folder is at this path."""
    return bool(os.listdir(path)) if os.path.isdir(path) else os.path.lexists(path)
