"""Comparing tokens or lines that may come in any order.

Each item of the output must pair off with one of the answer. Without a tolerance that is counting.
With one, an item may be close to several, so pairs are found as in bipartite matching.
"""

from __future__ import annotations

import bisect
import math
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from cpjudge.judging.mismatch import quote
from cpjudge.judging.tolerance import as_number, first_mismatch
from cpjudge.model import Comparison

_WIDE_TOLERANCE = 0.4  # From this relative tolerance up, every candidate is tried.
_ITEM = {"unordered-tokens": re.compile(rb"\S+"), "unordered-lines": re.compile(rb"\S[^\n]*")}


class _Row(NamedTuple):
    """An item in a form that sorts those that may be close next to each other."""

    words: bytes  # The item without its numbers.
    numbers: tuple[float, ...]  # Never empty: an item with no numbers has (0.0,).
    place: int = 0


def difference(answer: bytes, output: bytes, comparison: Comparison) -> tuple[str, int, int] | None:
    """A message, and the offsets of a missing and of an extra item; None if the output is right."""
    pattern = _ITEM[comparison.mode]
    expected = _items(answer, comparison, most=len(answer))
    # One item more than the answer has is enough to show that the output has too many.
    got = _items(output, comparison, most=len(expected) + 1)
    if not comparison.is_tolerant:
        missing, extra = _first_left_over(expected, got), _first_left_over(got, expected)
    elif _agree_when_sorted(expected, got, comparison):
        return None
    else:
        missing, extra = _unmatched(expected, got, comparison)
    if len(got) > len(expected):
        missing = None  # It may be in the part that was not read.
    parts, answer_offset, output_offset = [], len(answer), len(output)
    if extra is not None:
        found = next(islice(pattern.finditer(output), extra, None))
        output_offset = found.start()
        line = output.count(b"\n", 0, output_offset) + 1
        parts.append(f"line {line}: {quote(found[0].rstrip())} is extra")
    if missing is not None:
        found = next(islice(pattern.finditer(answer), missing, None))
        answer_offset = found.start()
        parts.append(f"{quote(found[0].rstrip())} is missing")
    return (", and ".join(parts), answer_offset, output_offset) if parts else None


def _items(text: bytes, comparison: Comparison, most: int) -> list[bytes]:
    """The first `most` tokens or lines, in the form in which they are compared."""
    text = text.lower() if comparison.ignore_case else text
    if comparison.mode == "unordered-tokens":
        return text.split(None, most)[:most]
    lines = islice(_ITEM[comparison.mode].finditer(text), most)
    return [b" ".join(line[0].split()) for line in lines]


def _first_left_over(items: list[bytes], others: list[bytes]) -> int | None:
    """The index of the first item that has no equal one left in `others` to pair with."""
    left = Counter(others)
    for place, item in enumerate(items):
        if not left[item]:
            return place
        left[item] -= 1
    return None


def _agree_when_sorted(expected: list[bytes], got: list[bytes], comparison: Comparison) -> bool:
    """Whether the items are close once both sides are sorted. Most right outputs pass this."""

    def tokens(items: list[bytes]) -> list[bytes]:
        """The tokens of the sorted items, with a newline as a token between two items."""
        try:
            ordered = sorted(items, key=float)
        except ValueError:  # Not every item is a single number.
            ordered = sorted(items, key=_row)
        return b" \n ".join(ordered).split(b" ")

    wanted, given = tokens(expected), tokens(got)
    # With no mismatch, `first_mismatch` gives the number of pairs.
    return len(wanted) == len(given) == first_mismatch(wanted, given, comparison)


def _unmatched(
    expected: list[bytes], got: list[bytes], comparison: Comparison
) -> tuple[int | None, int | None]:
    """The place of an item that no pairing can use: in the answer, or else in the output."""
    rows = sorted(map(_row, expected, range(len(expected))))
    free = rows[:]  # The answer's rows that have no partner yet.
    partners: dict[int, _Row] = {}  # The output's row, by its partner's place in the answer.
    absolute, relative = comparison.absolute_tolerance or 0, comparison.relative_tolerance or 0

    def take_close(row: _Row, candidates: list[_Row]) -> Iterator[_Row]:
        """Remove and yield those of the sorted candidates that are close to `row`."""
        first = row.numbers[0]
        # The tolerance is relative to the answer, which may be larger, so the reach is doubled.
        reach = 2 * (absolute + relative * abs(first)) if relative < _WIDE_TOLERANCE else math.inf
        start = bisect.bisect_left(candidates, _Row(row.words, (first - reach,)))
        end = bisect.bisect_right(candidates, _Row(row.words, (first + reach, math.inf)))
        tokens = got[row.place].split()
        for index in reversed(range(start, end)):
            wanted = expected[candidates[index].place].split()
            if first_mismatch(wanted, tokens, comparison) == len(tokens):
                yield candidates.pop(index)

    def pair(new: _Row) -> bool:
        """Find an output's row a partner, moving earlier rows to other partners if need be."""
        # The search is breadth-first. `unseen` has the answer's rows that it has yet to reach, and
        # is copied only if `new` has no free partner.
        queue, unseen = [new], None
        # For each queued row: the row that wants its partner, and that partner.
        displaced_by: dict[_Row, tuple[_Row, _Row]] = {}
        for row in queue:
            if partner := next(take_close(row, free), None):
                partners[partner.place] = row
                while row in displaced_by:
                    row, partner = displaced_by[row]
                    partners[partner.place] = row
                return True
            unseen = rows[:] if unseen is None else unseen
            for taken in take_close(row, unseen):
                displaced_by[partners[taken.place]] = row, taken
                queue.append(partners[taken.place])
        return False

    # From the largest down, a partner is usually the last free row, which is quick to remove.
    for row in sorted(map(_row, got, range(len(got))), reverse=True):
        if not pair(row):
            return None, row.place
    return min((row.place for row in free), default=None), None


def _row(item: bytes, place: int = 0) -> _Row:
    tokens = [(token, as_number(token)) for token in item.split()]
    words = b" ".join(token if number is None else b"" for token, number in tokens)
    return _Row(words, tuple(number for _, number in tokens if number is not None) or (0.0,), place)
