"""Telling when a wrong output would be right under a looser comparison."""

from __future__ import annotations

import re

from cpjudge.blob import Blob
from cpjudge.judging.compare import Difference, compare
from cpjudge.judging.mismatch import token_around
from cpjudge.model import Comparison

_TOLERANCES = ("1e-6", "1e-5", "1e-4", "1e-3")  # A larger error is a wrong result.
_TOKEN_BYTES = 400
_HAS_DECIMALS = re.compile(rb"\d\.\d|\d[eE][-+]?\d")


def cure_for(answer: Blob, output: Blob, comparison: Comparison, difference: Difference) -> str:
    """A clause that names the options under which the whole output is right; else nothing."""
    expected = b"".join(token_around(answer, difference.answer_offset, _TOKEN_BYTES))
    got = b"".join(token_around(output, difference.output_offset, _TOKEN_BYTES))
    is_case = expected != got and expected.lower() == got.lower()
    # Two large integers that differ by one are within any relative tolerance, and still wrong.
    has_decimals = bool(_HAS_DECIMALS.search(expected + b" " + got))
    if not (is_case or has_decimals or comparison.is_unordered):
        return ""

    def is_right_with(tolerance: str, ignore_case: bool) -> bool:
        looser = comparison._replace(ignore_case=comparison.ignore_case or ignore_case)
        if tolerance:
            error = float(tolerance)
            looser = looser._replace(absolute_tolerance=error, relative_tolerance=error)
        return compare(answer, output, looser) is None

    if is_right_with("", True):
        return "only letter case differs, which --ignore-case allows"
    if comparison.is_tolerant or comparison.mode == "exact" or not (is_case or has_decimals):
        return ""
    if not is_right_with(_TOLERANCES[-1], True):
        return ""
    tolerance = next(each for each in _TOLERANCES if is_right_with(each, True))
    also = "" if is_right_with(tolerance, False) else " --ignore-case"
    return f"it passes with --tolerance {tolerance}{also}"
