"""An input as slots that can be edited, and applying edits so that its counts still fit."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeAlias

from cpjudge.input_spec.draw.flags import fit_flags
from cpjudge.input_spec.expressions import Expression, Names
from cpjudge.input_spec.nodes import (
    InputField,
    InputLine,
    Node,
    Record,
    Repeat,
    Spec,
    add_pass,
    clamp,
    count_of,
    define_totals,
)
from cpjudge.input_spec.render import rows_key

# New contents for some of a record's lists, by the `id` of the list that each replaces.
Edits: TypeAlias = dict[int, list[Any]]


class Slot(NamedTuple):
    """One appearance of a field in the input."""

    field: InputField
    cells: list[int]
    low: int
    high: int
    shape: list[int]
    names: Names  # The values of the variables before it.
    counts: dict[str, Slot]  # The slots of the counts before it, by name.
    weights: list[int] | None = None  # A graph's weights, which also have a slot of their own.

    @property
    def target(self) -> int:
        """The simplest cell."""
        return clamp(0, self.low, self.high)


class RepeatSlot(NamedTuple):
    """One appearance of a repeat."""

    times: Expression
    passes: list[Record]
    names: Names
    counts: dict[str, Slot]


class SlottedInput(NamedTuple):
    record: Record
    slots: list[Slot]
    repeats: list[RepeatSlot]

    def cost(self) -> tuple[int, int, int, list[int]]:
        """How many cells there are, and how far they are from simple. Shrinking lowers this."""
        away: list[int] = []
        negatives = 0
        for slot in self.slots:
            target, distances = slot.target, slot.cells
            if slot.low < 0 or target:
                distances = [abs(cell - target) for cell in slot.cells]
            if slot.low < 0:
                negatives += sum(cell < 0 for cell in slot.cells)
            if slot.field.decimals:  # Fewer digits read better than a lower value.
                distances = [_rounder_first(d, slot.field.decimals) for d in distances]
            away += distances
        passes = sum(len(series.passes) for series in self.repeats)
        return len(away) + passes, sum(away), negatives, away


def _rounder_first(distance: int, decimals: int) -> int:
    digits = len(str(distance % 10**decimals).zfill(decimals).rstrip("0"))
    return distance + (digits << 256)


def apply_edits(
    spec: Spec, record: Record, edits: Edits, counts: frozenset[str]
) -> SlottedInput | None:
    """The record after the edits, with later values cut or clamped to fit the earlier ones.

    It may still break a requirement or a graph's flags. None if it cannot even be laid out.
    """
    builder = _SlotBuilder(edits, counts)
    try:
        return SlottedInput(builder.body(spec.body, record, {}), builder.slots, builder.repeats)
    except ArithmeticError:
        return None


class _SlotBuilder:
    def __init__(self, edits: Edits, counts: frozenset[str]) -> None:
        self.edits = edits
        self.count_names = counts
        self.names: Names = {}
        self.slots: list[Slot] = []
        self.repeats: list[RepeatSlot] = []

    def edited(self, old: list[Any]) -> list[Any]:
        return self.edits.get(id(old), old)

    def body(self, nodes: Sequence[Node], old: Record, counts: dict[str, Slot]) -> Record:
        new = Record({}, {}, old.option)
        for node in nodes:
            if isinstance(node, InputLine):
                for field in node.fields:
                    slot = self.field(field, old, new, counts)
                    if field.weights:
                        weights = self.field(field.weights, old, new, counts).cells
                        self.slots[-2] = slot._replace(weights=weights)
                    if field.name in self.count_names:
                        counts = counts | {field.name: slot}
            elif isinstance(node, Repeat):
                new.children[node.key] = self.repeat(node, old.children[node.key], counts)
            else:
                [child] = old.children[node.key]
                new.children[node.key] = [self.body([node.options[child.option]], child, counts)]
        return new

    def repeat(self, repeat: Repeat, old: list[Record], counts: dict[str, Slot]) -> list[Record]:
        times, old = count_of(repeat.times, self.names), self.edited(old)
        if times > len(old):
            raise ArithmeticError("too few passes")
        series = RepeatSlot(repeat.times, [], dict(self.names), counts)
        self.repeats.append(series)
        running: Names = {}
        for number, record in enumerate(old[:times], 1):
            if repeat.index_name:
                self.names[repeat.index_name] = number
            series.passes.append(self.body(repeat.body, record, counts))
            add_pass(repeat.totals, self.names, running)
        define_totals(repeat.totals, running, self.names)
        return series.passes

    def field(self, field: InputField, old: Record, new: Record, counts: dict[str, Slot]) -> Slot:
        low, high = field.bounds(self.names)
        shape = [count_of(length, self.names) for length in field.shape]
        count = 2 * shape[1] if field.kind == "graph" else math.prod(shape)
        cells = self.edited(old.cells[field.name])
        if count > len(cells) or (count and low > high):
            raise ArithmeticError("too few cells")
        cells = cells[:count]
        if "permutation" in field.flags:  # Clamping would lose the order of the greatest.
            cells = _ranks(cells, low)
        elif cells and (min(cells) < low or max(cells) > high):
            cells = [clamp(cell, low, high) for cell in cells]
        if "u < v" in field.flags:
            edges = zip(cells[::2], cells[1::2], strict=True)
            cells = [end for edge in edges for end in sorted(edge)]
        if field.kind not in ("graph", "length"):
            cells = fit_flags(field.flags, cells, low, high)
            if "distinct" in field.flags and count > high - low + 1:
                raise ArithmeticError("too few values")
            if field.is_block:
                new.cells[rows_key(field)] = shape[:1]
        new.cells[field.name] = cells
        slot = Slot(field, cells, low, high, shape, dict(self.names) if shape else {}, counts)
        self.slots.append(slot)
        field.define(cells, self.names)
        return slot


def _ranks(cells: list[int], low: int) -> list[int]:
    ranks = [0] * len(cells)
    for rank, place in enumerate(sorted(range(len(cells)), key=cells.__getitem__), low):
        ranks[place] = rank
    return ranks
