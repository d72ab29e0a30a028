"""An input as slots that can be edited, and applying edits so that its counts still fit."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from cpjudge.input_spec.check.reader import read_record
from cpjudge.input_spec.draw.flags import fit_flags
from cpjudge.input_spec.draw.sizes import facts_of
from cpjudge.input_spec.expressions import Expression, Names, names_in
from cpjudge.input_spec.nodes import InputField, OneOf, Record, Repeat, Spec, clamp, count_of
from cpjudge.input_spec.render import rows_key
from cpjudge.input_spec.walk import Walk

# New contents for some of a record's lists, by the `id` of the list that each replaces.
Edits: TypeAlias = dict[int, list[Any]]


class Slot(NamedTuple):
    """One appearance of a field in the input."""

    field: InputField
    cells: list[int]
    low: int
    high: int
    target: int  # The simplest cell: the one nearest to zero.
    shape: list[int]
    names: Names  # For an array or a graph, the values of the variables before it.
    # For a graph, the cells of its weights and of the variable that counts its edges.
    weights: list[int] | None = None
    edge_count: list[int] | None = None


class RepeatSlot(NamedTuple):
    """One appearance of a repeat."""

    times: Expression
    passes: list[Record]
    names: Names


class Dimension(NamedTuple):
    """One appearance of a count, with all that it counts."""

    counter: Slot
    sized: list[Slot]
    repeats: list[RepeatSlot]
    indices: list[Slot]  # Bounded by the count, so probably places in what it counts.

    @property
    def name(self) -> str:
        return self.counter.field.name

    @property
    def value(self) -> int:
        return self.counter.cells[0]


class Place(NamedTuple):
    """One cell of a slot."""

    slot: Slot
    at: int

    @property
    def cell(self) -> int:
        return self.slot.cells[self.at]


def with_cells(changes: Iterable[tuple[Place, int]]) -> Edits:
    """The edits that put each cell in its place."""
    edits: Edits = {}
    for (slot, at), cell in changes:
        if id(slot.cells) not in edits:
            edits[id(slot.cells)] = slot.cells[:]
        edits[id(slot.cells)][at] = cell
    return edits


def swapped(first: Place, second: Place) -> Edits:
    return with_cells([(first, second.cell), (second, first.cell)])


def slotted(spec: Spec, data: bytes) -> SlottedInput:
    """The input, read into slots. Raises InvalidInput or TooLong."""
    return SlottedInput(spec, facts_of(spec).counts, read_record(spec, data), {})


class SlottedInput(Walk):
    """A copy of a record after some edits, with later values cut or clamped to fit earlier ones.

    It may still break a requirement or a graph's flags. `counts` names the variables that
    count something. Raises ArithmeticError if the values cannot even be laid out.
    """

    def __init__(self, spec: Spec, counts: frozenset[str], record: Record, edits: Edits) -> None:
        super().__init__()
        self.spec = spec
        self.counts = counts
        self.edits = edits
        self.parts: list[Slot | RepeatSlot] = []  # In the order of the input.
        self.latest: dict[Expression, list[int]] = {}  # The cells of each variable so far.
        self.record = self.body(spec.body, _copy(record))
        self.slots = [part for part in self.parts if isinstance(part, Slot)]
        self.repeats = [part for part in self.parts if isinstance(part, RepeatSlot)]

    def edited(self, edits: Edits) -> SlottedInput | None:
        """The input after the edits, if it can be laid out."""
        try:
            return SlottedInput(self.spec, self.counts, self.record, edits)
        except ArithmeticError:
            return None

    @cached_property
    def value_slots(self) -> list[Slot]:
        """The slots that count nothing."""
        return [slot for slot in self.slots if slot.field.name not in self.counts]

    @cached_property
    def places(self) -> list[Place]:
        return [Place(slot, at) for slot in self.value_slots for at in range(len(slot.cells))]

    @cached_property
    def dimensions(self) -> list[Dimension]:
        """Each appearance of a count, with the slots and repeats that depend on it."""
        found: list[Dimension] = []
        latest: dict[str, Dimension] = {}

        def used_in(*expressions: Expression) -> list[Dimension]:
            return [latest[name] for name in names_in(*expressions) if name in latest]

        for part in self.parts:
            if isinstance(part, RepeatSlot):
                for dimension in used_in(part.times):
                    dimension.repeats.append(part)
                continue
            field = part.field
            for dimension in used_in(*field.shape):
                dimension.sized.append(part)
            if field.name in self.counts:
                latest[field.name] = Dimension(part, sized=[], repeats=[], indices=[])
                found.append(latest[field.name])
            elif field.kind == "int" and not field.flags & {"permutation", "parents"}:
                for dimension in used_in(field.high):
                    dimension.indices.append(part)
        return found

    def form(self, choice: OneOf, record: Record) -> Record:
        return _copy(record.children[choice.key][0])

    def passes(self, repeat: Repeat, record: Record, running: Names) -> list[Record]:
        times = count_of(repeat.times, self.names)
        passes = [_copy(each) for each in self.edited_items(times, record.children[repeat.key])]
        self.parts.append(RepeatSlot(repeat.times, passes, dict(self.names)))
        for number, each in enumerate(passes, 1):
            self.one_pass(repeat, number, each, running)
        return passes

    def field(self, field: InputField, record: Record) -> None:
        """Put the field's edited cells in the record, fitted to its bounds, and add its slot."""
        low, high = field.bounds(self.names)
        shape = [count_of(length, self.names) for length in field.shape]
        count = 2 * shape[1] if field.kind == "graph" else math.prod(shape)
        cells = _fitted(field, self.edited_items(count, record.cells[field.name]), low, high)
        record.cells[field.name] = self.latest[field.name] = cells
        names = dict(self.names) if shape else {}
        slot = Slot(field, cells, low, high, clamp(0, low, high), shape, names)
        if field.weights:
            self.field(field.weights, record)
            slot = slot._replace(weights=record.cells[field.weights.name])
        if field.kind == "graph":
            slot = slot._replace(edge_count=self.latest.get(field.shape[1]))
        elif field.is_block:
            record.cells[rows_key(field)] = shape[:1]
        self.parts.append(slot)
        field.define(cells, self.names)

    def edited_items(self, count: int, old: list[Any]) -> list[Any]:
        """The first items of the list, or of its replacement. Raises ArithmeticError."""
        items = self.edits.get(id(old), old)
        if count > len(items):
            raise ArithmeticError("a count is greater than what it counts")
        return items[:count]


def _copy(record: Record) -> Record:
    return Record(dict(record.cells), dict(record.children), record.option)


def _fitted(field: InputField, cells: list[int], low: int, high: int) -> list[int]:
    """The cells, changed to meet the field's bounds and most flags. Raises ArithmeticError."""
    if not cells:
        return cells
    if high - low + 1 < (len(cells) if "distinct" in field.flags else 1):
        raise ArithmeticError("the bounds allow too few values")
    if "permutation" in field.flags:  # Clamping would lose the order of the greatest.
        ranks = dict(zip(sorted(cells), range(low, high + 1), strict=True))
        cells = [ranks[cell] for cell in cells]
    elif min(cells) < low or max(cells) > high:
        cells = [clamp(cell, low, high) for cell in cells]
    if "u < v" in field.flags:
        return [end for at in range(0, len(cells), 2) for end in sorted(cells[at : at + 2])]
    return cells if field.kind == "length" else fit_flags(field.flags, cells, low, high)
