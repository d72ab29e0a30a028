"""Checking one field's tokens, a batch at a time, and turning them into cells."""

from __future__ import annotations

import math
import operator
import re
from typing import Any

from cpjudge.spec.expressions import Names, Number, divide
from cpjudge.spec.nodes import Field, define_totals, merged, shown_number
from cpjudge.spec.tokens import quoted


class BadCell(Exception):
    """`place` is that of the token in its batch. `complaint` follows the cell's name."""

    def __init__(self, place: int, complaint: str) -> None:
        self.place = place
        self.complaint = complaint


def to_cells(field: Field, tokens: list[bytes], low: int, high: int) -> list[Any]:
    """Integers, but for floats with more decimals than a cell holds. Raises BadCell."""
    cells: list[Any] | None = None
    if not field.symbols and not field.decimals:
        cells = integers(tokens)
    if cells is None:
        cells = [_to_cell(field, token, place) for place, token in enumerate(tokens)]
    if cells and (min(cells) < low or max(cells) > high):
        place = next(place for place, cell in enumerate(cells) if not low <= cell <= high)
        raise BadCell(place, out_of_range(field, cells[place], low, high))
    return cells


def integers(tokens: list[bytes]) -> list[int] | None:
    text = b"".join(tokens)
    if b"_" in text or b"+" in text:  # Python reads these, and most languages do not.
        return None
    try:
        return list(map(int, tokens))
    except ValueError:
        return None


def out_of_range(field: Field, cell: Number, low: int, high: int) -> str:
    limit, bound = ("at least", low) if cell < low else ("at most", high)
    value, allowed = (shown_number(field.value_of(each)) for each in (cell, bound))
    return f"is {value}, but must be {limit} {allowed}"


def _to_cell(field: Field, token: bytes, place: int) -> Number:
    if field.symbols:
        if token not in field.symbols:
            raise BadCell(place, f"is {quoted(token)}, which is not allowed")
        return field.symbols.index(token)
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


def letter_cells(field: Field, token: bytes) -> bytes:
    """Each letter's place in the alphabet. Raises BadCell."""
    alphabet = b"".join(field.symbols)
    if stray := token.translate(None, alphabet)[:1]:
        raise BadCell(token.index(stray), f"is {quoted(stray)}, which is not allowed")
    return token.translate(bytes.maketrans(alphabet, bytes(range(len(alphabet)))))


class Run:
    """What an array's flags and totals need to know of the cells so far."""

    def __init__(self, field: Field, count: int, low: int, high: int) -> None:
        self.field = field
        self.done = 0
        self.last: Any = -math.inf
        self.running: Names = {}
        self.repeats = None
        if "distinct" in field.flags and "sorted" not in field.flags:
            from cpjudge.spec.structure import Repeats

            small = max(-low, high) < 2**63 and "any decimals" not in field.flags
            self.repeats = Repeats(count, small and not field.symbols)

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
                if parent >= (vertex := self.done + place + 2):
                    raise BadCell(place, f"is {parent}, but as a parent must be below {vertex}")
        for total in field.totals:
            figure = field.total_value(total, field.total_of(total, cells))
            self.running[total.name] = merged(total, self.running.get(total.name), figure)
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
