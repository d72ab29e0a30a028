"""An input as slots to edit, and edits that remove parts of it and keep its counts true."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias, TypeVar

from cpjudge.input_spec.check.reader import read_record
from cpjudge.input_spec.draw.conditions import fit_flags
from cpjudge.input_spec.draw.sizes import facts_of
from cpjudge.input_spec.expressions import Expression, Names, names_in
from cpjudge.input_spec.nodes import InputField, OneOf, Record, Repeat, Spec, clamp, count_of
from cpjudge.input_spec.render import rows_key
from cpjudge.input_spec.walk import Walk

# New contents for some of a record's lists, by the `id` of the list that each replaces.
Edits: TypeAlias = dict[int, list[Any]]
_Item = TypeVar("_Item")

Relabel = Callable[[int], int]  # The new number of a place or vertex. Both count from 1.


class Slot(NamedTuple):
    """One appearance of a field in the input."""

    field: InputField
    cells: list[int]
    low: int
    high: int
    simplest: int  # The cell that is nearest to zero.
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
            # This is None unless the number of edges is a bare variable.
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
    """A record with dicts of its own. It shares the lists, as edits find those by their `id`."""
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


def without(dimension: Dimension, places: range) -> Iterator[Edits]:
    """The ways to drop these places, which count from 0: with indices renumbered, and not."""
    if dimension.value - len(places) < dimension.counter.low:
        return
    try:
        edits, relabel = _removal(dimension, places)
    except ArithmeticError:
        return
    if dimension.indices:
        yield edits | renumbered(dimension, relabel, edits)
    yield edits


def renumbered(dimension: Dimension, relabel: Relabel, edits: Edits) -> Edits:
    """The dimension's indices, as they are after the edits, with their new numbers."""
    changed: Edits = {}
    for slot in dimension.indices:
        shift = 1 if slot.high < dimension.value else 0  # One in 0..n - 1 counts from 0.
        cells = edits.get(id(slot.cells), slot.cells)
        changed[id(slot.cells)] = [relabel(cell + shift) - shift for cell in cells]
    return changed


def _removal(dimension: Dimension, places: range) -> tuple[Edits, Relabel]:
    """The edits that drop these places from all that is counted, and the places' new numbers."""
    left = dimension.value - len(places)

    def dropped(length: Expression, names: Names, now: int) -> range:
        """The places to drop from something of this length, which may be n - 1 or 2*n."""
        surplus = max(now - count_of(length, names | {dimension.name: left}), 0)
        # In a length of 2*n, each place stands for two. The range must end within `now`.
        start = min(places.start * max(surplus // len(places), 1), now - surplus)
        return range(start, start + surplus)

    edits: Edits = {id(dimension.counter.cells): [left]}
    relabel = _closing_up(places)
    for times, passes, names in dimension.repeats:
        edits[id(passes)] = _kept(passes, dropped(times, names, len(passes)))
    for slot in dimension.sized:
        lengths = zip(slot.field.shape, slot.shape, strict=True)
        gone = [dropped(length, slot.names, now) for length, now in lengths]  # For each length.
        if slot.field.kind == "graph" and gone[0]:  # Vertices go.
            relabel = _merging(slot, gone[0])
            edits |= _merged_edges(slot, relabel)
        elif slot.field.kind == "graph":  # Only edges go, and each is two cells.
            edits[id(slot.cells)] = _kept(slot.cells, gone[1], width=2)
        elif slot.field.is_block:
            width = slot.shape[1]
            cells = _kept(slot.cells, gone[0], width)
            edits[id(slot.cells)] = [c for at, c in enumerate(cells) if at % width not in gone[1]]
        else:
            edits[id(slot.cells)] = _kept(slot.cells, gone[0])
    return edits, relabel


def _kept(items: list[_Item], gone: range, width: int = 1) -> list[_Item]:
    """The items without some rows of this width."""
    return items[: gone.start * width] + items[gone.stop * width :]


def _closing_up(gone: range) -> Relabel:
    """The new numbers once these places go. A dropped place gets that of the one before it."""
    # `gone` counts from 0, and the numbers count from 1.
    return lambda number: number if number <= gone.start else max(number - len(gone), gone.start, 1)


def _merging(graph: Slot, gone: range) -> Relabel:
    """The new numbers once these vertices go. Each joins the nearest, so a tree stays a tree."""
    neighbours = defaultdict(list)
    for u, v in zip(graph.cells[::2], graph.cells[1::2], strict=True):
        neighbours[u].append(v)
        neighbours[v].append(u)
    # Search breadth first from the vertices that stay. They count from 1, and `gone` from 0.
    nearest = {vertex: vertex for vertex in neighbours if vertex - 1 not in gone}
    queue = list(nearest)
    for vertex in queue:
        for other in neighbours[vertex]:
            if other not in nearest:
                nearest[other] = nearest[vertex]
                queue.append(other)
    close_up = _closing_up(gone)
    return lambda vertex: close_up(nearest.get(vertex, vertex))


def _merged_edges(graph: Slot, relabel: Relabel) -> Edits:
    """The relabelled edges, without those that have become loops or repeats that are barred."""
    flags = graph.field.flags
    kept: dict[int, tuple[int, int]] = {}  # By the old place.
    seen = set()
    for place, (u, v) in enumerate(zip(graph.cells[::2], graph.cells[1::2], strict=True)):
        edge = relabel(u), relabel(v)
        key = edge if "directed" in flags else (min(edge), max(edge))
        is_new_loop = edge[0] == edge[1] and u != v
        if not is_new_loop and not ("no repeats" in flags and key in seen):
            seen.add(key)
            kept[place] = edge
    edits: Edits = {id(graph.cells): [end for edge in kept.values() for end in edge]}
    # In graph[n, n] the count is that of the vertices too, and the caller has already set it.
    if graph.edge_count and graph.field.shape[0] != graph.field.shape[1]:
        edits[id(graph.edge_count)] = [len(kept)]
    if graph.weights:
        edits[id(graph.weights)] = [graph.weights[place] for place in kept]
    return edits
