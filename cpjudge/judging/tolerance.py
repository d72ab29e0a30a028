"""Whether two tokens are numbers within a tolerance of each other."""

from __future__ import annotations

import contextlib
import math
import operator
import re
from itertools import compress, count

from cpjudge.model import Comparison

_NUMBER = re.compile(rb"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?")
_NUMBER_BYTES = b"0123456789+-.eE"
_ROUNDING = 1e-15  # More than the relative error of a few operations on doubles.
_UNDERFLOW = 1e-300  # More than the absolute error of doubles near zero.


def first_mismatch(expected: list[bytes], got: list[bytes], comparison: Comparison) -> int:
    """The index of the first pair that is neither equal nor close; else the number of pairs."""
    unequal = list(map(operator.ne, expected, got))
    # These are the indices of the unequal pairs. A quick test in floats clears most of them, and
    # only the rest need the exact but slow `_close`.
    doubtful = list(compress(count(), unequal))
    answers, outputs = list(compress(expected, unequal)), list(compress(got, unequal))
    # Given only these bytes, `float` takes just what `_NUMBER` does: no nan, inf or 1_0.
    if not b"".join(answers + outputs).translate(None, _NUMBER_BYTES):
        with contextlib.suppress(ValueError):
            doubtful = list(compress(doubtful, _in_doubt(answers, outputs, comparison)))
    apart = (index for index in doubtful if not _close(expected[index], got[index], comparison))
    return next(apart, len(expected))


def as_number(token: bytes) -> float | None:
    """The token as a finite number; None if it is to be compared as text."""
    return number if _NUMBER.fullmatch(token) and math.isfinite(number := float(token)) else None


def _in_doubt(answers: list[bytes], outputs: list[bytes], comparison: Comparison) -> list[bool]:
    """For each pair, False if it is close by a margin that rounding cannot explain."""
    absolute = (comparison.absolute_tolerance or 0.0) * (1 - _ROUNDING)
    relative = (comparison.relative_tolerance or 0.0) * (1 - _ROUNDING)
    return [
        not (
            (error := abs(answer - output) + _ROUNDING * abs(answer) + _UNDERFLOW) < absolute
            or error < relative * abs(answer)
        )
        for answer, output in zip(map(float, answers), map(float, outputs), strict=True)
    ]


def _close(answer: bytes, output: bytes, comparison: Comparison) -> bool:
    """Whether two tokens are numbers within the tolerance.

    It is decided in decimal, so that 1.000001 is within 1e-6 of 1, and 10^20 + 1 is not of 10^20.
    """
    if as_number(answer) is None or as_number(output) is None:
        return False
    import decimal

    # Enough digits for the difference of any two doubles; an absurd exponent rounds to zero.
    context = decimal.Context(prec=1000, traps=[])
    number = context.create_decimal
    expected = number(answer.decode())
    error = context.abs(context.subtract(expected, number(output.decode())))
    absolute = number(repr(comparison.absolute_tolerance or 0))
    relative = number(repr(comparison.relative_tolerance or 0))
    return error <= absolute or error <= context.multiply(relative, context.abs(expected))
