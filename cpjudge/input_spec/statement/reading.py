"""Reading a statement."""

from __future__ import annotations

import re
from typing import NamedTuple

from cpjudge.errors import JudgeError


class Statement(NamedTuple):
    tolerance: float | None = None
    several_answers: str = ""  # The sentence that allows them, if one does.
    ignores_case: bool = False


class Unreadable(JudgeError):
    """The text says why, as a clause."""


def read_statement(text: str, suffix: str = "") -> Statement:
    """What the statement says. `suffix` is its file's, such as `.md`. Raises Unreadable."""
    if "input" not in text.lower():
        raise Unreadable("it describes no input in English")
    several = re.search(r"[^.\n]*print any[^.\n]*", text)
    error = re.search(r"error.*10\^\{(-\d+)\}", text)
    tolerance = 10.0 ** int(error[1]) if error else None
    return Statement(tolerance, several[0].strip() if several else "", "in any case" in text)
