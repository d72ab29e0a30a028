"""One small mistake, as changes to a source text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

Kind = Literal[
    "comparison", "bound", "call", "constant", "statement", "operator", "logic", "narrowing"
]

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
    start: int
    end: int
    text: str


class MutationSite(NamedTuple):
    kind: Kind
    edit: Edit
    change: str = ""  # By default, the old text and the new.
    real: tuple[Edit, ...] = ()  # What is done, where that takes more than `edit` shows.


def edited(text: str, edits: Iterable[Edit]) -> str:
    """The edits must not overlap."""
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def near_misses(value: int, is_threshold: bool = False) -> Iterator[int]:
    """What someone might write for `value`: one more or less, or too few zeros."""
    if value < _ROUND_FROM or is_threshold:
        yield value + 1
        yield value - 1
    if value >= 100:
        yield _BILLION if value > 10 * _BILLION else value // 10
