"""Cutting a report's failures down until they are in view when the command ends."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from cpjudge.report.failures import Detail
from cpjudge.report.text import WIDTH, columns

_LINES_TRIED = (20, 15, 12, 10, 8, 7, 6, 5, 4, 3)
_COLOUR = re.compile(r"\x1b\[\d+m")


class Screen(NamedTuple):
    rows: int  # Those that the report may take.
    rows_used: int = 0  # By compiler warnings, just above it.
    failure_comes_last: bool = False  # Where the table and the failures cannot both be in view.


def rows_of(text: str) -> int:
    """How many rows it takes, with its long lines wrapped."""
    lines = _COLOUR.sub("", text).splitlines()
    return sum(max(1, math.ceil(columns(line) / WIDTH)) for line in lines)


def briefer(detail: Detail, least_lines: int = 0) -> Iterator[Detail]:
    """`detail`, and then one case for each solution, with fewer and fewer lines of each text."""
    yield detail
    for lines in _LINES_TRIED:
        if lines >= least_lines:
            yield detail._replace(
                most_cases=1, most_lines=min(lines, detail.most_lines), most_log_lines=lines
            )
