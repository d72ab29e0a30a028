"""Checking an array, a string, a matrix or a grid, a batch of cells at a time."""

from __future__ import annotations

import math
import operator
from array import array
from collections.abc import Hashable, Iterator, Sequence
from typing import Any

from cpjudge.input_spec.check.tokens import (
    BadCell,
    Tokens,
    check_range,
    letter_cells,
    quoted,
    to_cells,
)
from cpjudge.input_spec.expressions import Names
from cpjudge.input_spec.nodes import (
    Elements,
    InputField,
    add_to_total,
    count_of,
    define_totals,
    shown_number,
)
from cpjudge.input_spec.primes import is_prime

SET_LIMIT = 200_000  # A set of more values than this takes too much memory.
BUCKETS = 251  # A prime, so that round values spread evenly.


def read_array(field: InputField, tokens: Tokens, names: Names) -> Iterator[Sequence[int]]:
    """Yields batches of its cells, and then defines its names. Raises InvalidInput.

    An array or a string lies within the current line, and a matrix or a grid on the next ones.
    """
    shape = [count_of(length, names) for length in field.shape]
    low, high = field.bounds(names)
    checker = None
    if field.flags or field.totals:
        checker = ArrayChecker(field, math.prod(shape), low, high)
    elements: list[int] = []
    cells: Sequence[int]
    for name in _rows(field, shape[0], tokens):
        done, length = 0, shape[-1]
        while done < length:
            try:
                if field.kind == "text":
                    cells = letter_cells(field, tokens.take_one())
                else:
                    cells = to_cells(field, tokens.take(length - done))
                    check_range(field, cells, low, high)
                if not cells or (field.kind == "text" and len(cells) != length):
                    found = _counted(done + len(cells), field)
                    raise tokens.invalid(f"{name} has {found}, but must have {length}", field)
                if checker:
                    checker.add(cells)
            except BadCell as bad:
                message = f"{name}[{done + bad.place + 1}] {bad.complaint}"
                raise tokens.invalid(message, field) from None
            if field.keeps_elements:
                elements += cells
            done += len(cells)
            yield cells
    if field.keeps_elements:
        names[field.elements_name] = Elements(field, elements, names)
    if checker and (complaint := checker.finish(names)):
        raise tokens.invalid(f"{field.name} {complaint}", field)


def _rows(field: InputField, count: int, tokens: Tokens) -> Iterator[str]:
    """Moves to each row in turn, and yields its name. An array is one row, already begun."""
    if not field.is_block:
        yield field.name
        return
    for number in range(1, count + 1):
        tokens.next_line()
        yield f"{field.name}[{number}]"
        tokens.end_line(field)
        if tokens.ended:  # The rows are empty, so there is nothing to check in the rest.
            return


def _counted(count: int, field: InputField) -> str:
    unit = "character" if field.kind == "text" else "value"
    return f"1 {unit}" if count == 1 else f"{count} {unit}s"


class ArrayChecker:
    """Checks an array's flags, such as `sorted`, and keeps its totals, a batch at a time."""

    def __init__(self, field: InputField, count: int, low: int, high: int) -> None:
        self.field = field
        self.done = 0  # How many cells the earlier batches held.
        self.low = low
        self.last: Any = -math.inf  # The last of those cells, if the array must be sorted.
        self.running: Names = {}  # The totals so far.
        self.duplicates = None
        # In a sorted array, `check_order` finds the duplicates.
        if "distinct" in field.flags and "sorted" not in field.flags:
            # With "any decimals", a cell may be a Fraction.
            fits_64_bits = max(-low, high) < 2**63 and "any decimals" not in field.flags
            self.duplicates = DuplicateFinder(count, fits_64_bits and not field.symbols)

    def add(self, cells: Sequence[int]) -> None:
        """Takes the next cells, of which there must be some. Raises BadCell."""
        field = self.field
        if "sorted" in field.flags:
            self.check_order(cells)
        if self.duplicates and (again := self.duplicates.add(cells)) is not None:
            raise BadCell(again, f"is {self.shown(cells[again])} again, but must be distinct")
        if "parents" in field.flags:
            # The root is vertex `low` and has no cell, so the first cell is for vertex `low + 1`.
            for place, parent in enumerate(cells):
                if parent >= (vertex := self.done + place + self.low + 1):
                    raise BadCell(place, f"is {parent}, but as a parent must be below {vertex}")
        if "prime" in field.flags:
            for place, cell in enumerate(cells):
                if not is_prime(cell):
                    raise BadCell(place, f"is {self.shown(cell)}, which is not prime")
        for total in field.totals:
            add_to_total(total, field.total_value(total, cells), self.running)
        self.done += len(cells)

    def check_order(self, cells: Sequence[int]) -> None:
        """Raises BadCell unless the cells go on in order from those before them."""
        is_strict = "distinct" in self.field.flags
        before = [self.last, *cells]
        in_order = list(map(operator.lt if is_strict else operator.le, before, cells))
        if not all(in_order):
            place = in_order.index(False)
            raise BadCell(
                place,
                f"is {self.shown(cells[place])} after {self.shown(before[place])}, but the values "
                f"must be {'sorted and distinct' if is_strict else 'sorted'}",
            )
        self.last = cells[-1]

    def finish(self, names: Names) -> str:
        """Defines the totals. Returns a complaint that only the whole array shows, if any."""
        define_totals(self.field.totals, self.running, names)
        if self.duplicates and (again := self.duplicates.finish()) is not None:
            return f"holds {self.shown(again)} twice, but its values must be distinct"
        return ""

    def shown(self, cell: int) -> str:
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
        """Add the values, and give the place of a duplicate. With buckets, only `finish` tells."""
        if self.buckets:
            appends = [bucket.append for bucket in self.buckets]
            for value in values:
                appends[value % BUCKETS](value)
            return None
        # Whole sets are quicker to compare. The loop below runs only to find a duplicate's place.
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
            # Equal values share a bucket, so each is searched alone, by a finder with a set.
            if (place := DuplicateFinder(0, fits_64_bits=False).add(bucket)) is not None:
                return bucket[place]
        return None
