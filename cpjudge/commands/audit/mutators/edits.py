"""One small mistake as changes to a source text, and the mistakes that the languages share."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

Kind = Literal[
    "comparison", "bound", "call", "constant", "statement", "operator", "logic", "narrowing"
]

# Each comparison has its near miss first, and then its opposite.
COMPARISONS = {
    "<": ("<=", ">"),
    "<=": ("<", ">="),
    ">": (">=", "<"),
    ">=": (">", "<="),
    "==": ("!=",),
    "!=": ("==",),
}
OPERATORS = {"+": "-", "-": "+", "*": "+", "/": "*", "%": "/", "&": "|", "|": "&", "^": "|"}

_ROUND_FROM = 1000  # A constant this large is a modulus, a capacity or an infinity.
_BILLION = 10**9


class Edit(NamedTuple):
    """Replaces `text[start:end]`."""

    start: int
    end: int
    new: str


class Mistake(NamedTuple):
    kind: Kind
    edit: Edit  # What the user is shown.
    change: str = ""  # In words. By default, the old text and the new are quoted.
    real: tuple[Edit, ...] = ()  # What is done, where that differs from `edit`.


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The text with the edits, which must not overlap."""
    for start, end, new in sorted(edits, reverse=True):  # From the end, so no place shifts.
        text = text[:start] + new + text[end:]
    return text


def both_ways(**pairs: str) -> dict[str, str]:
    return pairs | {second: first for first, second in pairs.items()}


def near_misses(value: int, is_compared: bool) -> Iterator[int]:
    """What someone might write for `value`: one more or less, or too few zeros."""
    if value < _ROUND_FROM or is_compared:
        yield from (value + 1, value - 1)
    if value >= 100:
        # A 64-bit value such as 10**18 drops to one that fits 32 bits. Any other loses a digit.
        yield _BILLION if value > 10 * _BILLION else value // 10
