"""Checking one field's tokens, a batch at a time, and turning them into cells."""

from __future__ import annotations

import math
import operator
import re
from array import array
from collections.abc import Hashable, Sequence
from typing import Any

from cpjudge.input_spec.check.tokens import quoted
from cpjudge.input_spec.expressions import OPERATIONS, Names, Number, divide
from cpjudge.input_spec.nodes import InputField, add_to_total, define_totals, shown_number

SET_LIMIT = 200_000
BUCKETS = 251


class BadCell(Exception):
    """`place` is that of the token in its batch. `complaint` follows the cell's name."""

    def __init__(self, place: int, complaint: str) -> None:
        self.place = place
        self.complaint = complaint


def to_cells(field: InputField, tokens: list[bytes], low: int, high: int) -> list[Any]:
    """A float with more decimals than a cell holds gives a Fraction. Raises BadCell."""
    cells: list[Any] | None = None
    if not field.symbols and not field.decimals:
        cells = integers(tokens)
    if cells is None:
        cells = [_to_cell(field, token, place) for place, token in enumerate(tokens)]
    check_range(field, cells, low, high)
    return cells


def check_range(field: InputField, cells: list[Any], low: int, high: int) -> None:
    if cells and (min(cells) < low or max(cells) > high):
        place = next(place for place, cell in enumerate(cells) if not low <= cell <= high)
        raise BadCell(place, out_of_range(field, cells[place], low, high))


def integers(tokens: list[bytes]) -> list[int] | None:
    text = b"".join(tokens)
    if b"_" in text or b"+" in text:  # Python reads these, and most languages do not.
        return None
    try:
        return list(map(int, tokens))
    except ValueError:
        return None


def out_of_range(field: InputField, cell: Number, low: int, high: int) -> str:
    limit, bound = ("at least", low) if cell < low else ("at most", high)
    value, allowed = (shown_number(field.value_of(each)) for each in (cell, bound))
    return f"is {value}, but must be {limit} {allowed}"


def _to_cell(field: InputField, token: bytes, place: int) -> Number:
    if field.symbols:
        try:
            return field.symbols.index(token)
        except ValueError:
            raise BadCell(place, f"is {quoted(token)}, which is not allowed") from None
    match = re.fullmatch(rb"(-?[0-9]+)(?:\.([0-9]+))?", token)
    if not match or (match[2] and not field.decimals):
        kind = "a decimal number such as 0.25" if field.decimals else "an integer"
        raise BadCell(place, f"is {quoted(token)}, which is not {kind}")
    if len(token) > 4000:
        raise BadCell(place, f"has {len(token)} digits, which is out of range")
    decimals = (match[2] or b"").rstrip(b"0").ljust(field.decimals, b"0")
    if len(decimals) == field.decimals:
        return int(match[1] + decimals)
    if "any decimals" not in field.flags:
        raise BadCell(place, f"is {quoted(token)}, with more than {field.decimals} decimals")
    return divide(int(match[1] + decimals), 10 ** (len(decimals) - field.decimals))


def letter_cells(field: InputField, token: bytes) -> bytes:
    """Each letter's place in the alphabet. Raises BadCell."""
    alphabet = b"".join(field.symbols)
    if stray := token.translate(None, alphabet)[:1]:
        raise BadCell(token.index(stray), f"is {quoted(stray)}, which is not allowed")
    return token.translate(bytes.maketrans(alphabet, bytes(range(len(alphabet)))))


class ArrayChecker:
    """Checks an array's flags, such as `sorted`, and keeps its totals, a batch at a time."""

    def __init__(self, field: InputField, count: int, low: int, high: int) -> None:
        self.field = field
        self.done = 0
        self.low = low
        self.last: Any = -math.inf
        self.running: Names = {}
        self.repeats = None
        if "distinct" in field.flags and "sorted" not in field.flags:
            small = max(-low, high) < 2**63 and "any decimals" not in field.flags
            self.repeats = DuplicateFinder(count, small and not field.symbols)

    def add(self, cells: Any) -> None:
        """Takes a list, or the bytes of letter cells. Raises BadCell."""
        field = self.field
        if not cells:
            return
        if "sorted" in field.flags:
            follows = operator.lt if "distinct" in field.flags else operator.le
            if not (follows(self.last, cells[0]) and all(map(follows, cells, cells[1:]))):
                before = [self.last, *cells]
                place = next(i for i, cell in enumerate(cells) if not follows(before[i], cell))
                raise BadCell(
                    place,
                    f"is {self.shown(cells[place])} after {self.shown(before[place])}, but the "
                    f"values must be sorted{' and distinct' * ('distinct' in field.flags)}",
                )
            self.last = cells[-1]
        if self.repeats and (again := self.repeats.add(cells)) is not None:
            raise BadCell(again, f"is {self.shown(cells[again])} again, but must be distinct")
        if "parents" in field.flags:
            for place, parent in enumerate(cells):
                if parent >= (vertex := self.done + place + self.low + 1):
                    raise BadCell(place, f"is {parent}, but as a parent must be below {vertex}")
        for place, cell in enumerate(cells if "prime" in field.flags else ()):
            if not OPERATIONS["prime"](cell):
                raise BadCell(place, f"is {self.shown(cell)}, which is not prime")
        for total in field.totals:
            add_to_total(total, field.total_value(total, cells), self.running)
        self.done += len(cells)

    def finish(self, names: Names) -> str:
        """Defines the totals. Returns a complaint that only the whole array shows, if any."""
        define_totals(self.field.totals, self.running, names)
        if self.repeats and (again := self.repeats.finish()) is not None:
            return f"holds {self.shown(again)} twice, but its values must be distinct"
        return ""

    def shown(self, cell: Any) -> str:
        field = self.field
        return quoted(field.symbols[cell]) if field.symbols else shown_number(field.value_of(cell))


class DuplicateFinder:
    """Finds a value that is added twice. Many values are kept in arrays, to save memory."""

    def __init__(self, count: int, fits_64_bits: bool) -> None:
        self.seen: set[Hashable] = set()
        self.buckets: list[array[int]] = []
        if count > SET_LIMIT and fits_64_bits:
            self.buckets = [array("q") for _ in range(BUCKETS)]

    def add(self, values: Sequence[Any]) -> int | None:
        """The place of the first duplicate. With many values, only `finish` finds it."""
        if self.buckets:
            appends = [bucket.append for bucket in self.buckets]
            for value in values:
                appends[value % BUCKETS](value)
            return None
        if self.seen.isdisjoint(values) and len(fresh := set(values)) == len(values):
            self.seen |= fresh
            return None
        for place, value in enumerate(values):
            if value in self.seen:
                return place
            self.seen.add(value)
        return None

    def finish(self) -> int | None:
        """A repeated value that `add` did not report."""
        for bucket in self.buckets:
            if (place := DuplicateFinder(0, False).add(bucket)) is not None:
                return bucket[place]
        return None
