"""Edits that remove elements, rows, vertices or passes, and fix up the count that they share."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from cpjudge.input_spec.check.graphs import Components
from cpjudge.input_spec.expressions import Expression, Names, Operation, names_in
from cpjudge.input_spec.nodes import count_of
from cpjudge.input_spec.shrink.slots import Edits, RepeatSlot, Slot, SlottedInput

_Item = TypeVar("_Item")


class Dimension(NamedTuple):
    """A count, with all that it counts."""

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


def dimensions(parts: SlottedInput, counts: frozenset[str]) -> list[Dimension]:
    found = {id(s): Dimension(s, [], [], []) for s in parts.slots if s.field.name in counts}
    names: dict[int, tuple[list[str], list[str]]] = {}

    def counted_by(sight: dict[str, Slot], used: list[str]) -> list[Dimension]:
        return [found[id(sight[name])] for name in used if name in sight]

    for slot in parts.slots:
        field = slot.field
        if id(field) not in names:
            is_index = field.kind == "int" and field.name not in counts
            is_index &= not field.flags & {"permutation", "parents"}
            names[id(field)] = names_in(*field.shape), names_in(field.high) if is_index else []
        in_shape, in_bound = names[id(field)]
        for dimension in counted_by(slot.counts, in_shape):
            dimension.sized.append(slot)
        for dimension in counted_by(slot.counts, in_bound):
            dimension.indices.append(slot)
    for series in parts.repeats:
        for dimension in counted_by(series.counts, names_in(series.times)):
            dimension.repeats.append(series)
    return list(found.values())


def without(dimension: Dimension, places: Sequence[int]) -> Iterator[Edits]:
    """Ways to drop these places, counted from 0 and in order."""
    if not places or dimension.value - len(places) < dimension.counter.low:
        return
    has_graph = any(slot.field.kind == "graph" for slot in dimension.sized)
    for contract in (True, False)[: 1 + has_graph]:
        try:
            edits, labels = _Removal(dimension, places).edits(contract)
        except ArithmeticError:
            continue
        if dimension.indices:
            yield edits | renumbered(dimension.indices, labels, edits)
        yield edits


def renumbered(indices: Sequence[Slot], labels: dict[int, int], edits: Edits) -> Edits:
    """The edited indices with their new numbers. `labels` counts from 1, and an index may not."""
    return {
        id(slot.cells): [
            labels.get(cell + shift, cell + shift) - shift
            for cell in edits.get(id(slot.cells), slot.cells)
        ]
        for slot in indices
        for shift in [isinstance(slot.field.high, Operation) and slot.field.high.operands[-1] == 1]
    }


class _Removal:
    def __init__(self, dimension: Dimension, places: Sequence[int]) -> None:
        self.dimension = dimension
        self.places = places
        self.left = dimension.value - len(places)

    def edits(self, contract: bool) -> tuple[Edits, dict[int, int]]:
        """The edits, and the new number of each old place, counted from 1."""
        dimension = self.dimension
        edits: Edits = {id(dimension.counter.cells): [self.left]}
        labels = self.labels(dimension.value) if dimension.indices else {}
        for series in dimension.repeats:
            gone = self.gone(series.times, series.names, len(series.passes))
            edits[id(series.passes)] = _kept(series.passes, gone)
        for slot in dimension.sized:
            field = slot.field
            if id(slot.cells) in edits:
                continue
            gone, *gone_too = map(self.gone, field.shape, [slot.names] * 2, slot.shape)
            if field.kind == "graph" and gone:
                labels = self.drop_vertices(slot, gone, contract, edits)
            elif field.kind == "graph":
                edits[id(slot.cells)] = [
                    c for i, c in enumerate(slot.cells) if i // 2 not in gone_too[0]
                ]
            elif "parents" in field.flags and slot.shape[0] + 1 == dimension.value:
                labels = self.drop_children(slot, edits)
            elif gone_too:
                width = slot.shape[1]
                edits[id(slot.cells)] = [
                    cell
                    for i, cell in enumerate(slot.cells)
                    if i // width not in gone and i % width not in gone_too[0]
                ]
            else:
                edits[id(slot.cells)] = _kept(slot.cells, gone)
        return edits, labels

    def gone(self, length: Expression, names: Names, now: int) -> set[int]:
        """The places to drop from something of this length, which may be n - 1 or 2*n."""
        surplus = now - count_of(length, {**names, self.dimension.name: self.left})
        each = max(surplus // len(self.places), 1)
        blocks = (range(place * each, min((place + 1) * each, now)) for place in self.places)
        gone = set(itertools.chain.from_iterable(blocks) if each > 1 else self.places)
        gone.difference_update(range(now, self.places[-1] + 1))
        spare = (place for place in reversed(range(now)) if place not in gone)
        gone.update(list(itertools.islice(spare, max(surplus - len(gone), 0))))
        return gone if surplus > 0 else set()

    def labels(self, count: int, gone: set[int] | None = None) -> dict[int, int]:
        """The new number of each place. A dropped place gets that of the place before it."""
        gone = set(self.places) if gone is None else gone
        labels, label = {}, 0
        for place in range(count if count <= 10**7 else 0):
            label += place not in gone
            labels[place + 1] = max(label, 1)
        return labels

    def drop_vertices(
        self, slot: Slot, gone: set[int], contract: bool, edits: Edits
    ) -> dict[int, int]:
        """Either merges each dropped vertex into a neighbour, or drops its edges with it."""
        field = slot.field
        vertices, count = slot.shape
        if vertices > 10**7:
            raise ArithmeticError("too many vertices to relabel")
        labels = self.labels(vertices, gone)
        edges = dict(enumerate(zip(slot.cells[::2], slot.cells[1::2], strict=True)))
        groups = Components(vertices, count)
        # The vertex that stays of each group, by the group's leader.
        survivor = {v: v for v in range(1, vertices + 1) if v - 1 not in gone}
        for place in range(count if contract else 0):
            u, v = edges[place]
            u, v = groups.leader(u), groups.leader(v)
            if not (u in survivor and v in survivor) and groups.join_all([u], [v]) is None:
                if kept := survivor.pop(u, 0) or survivor.pop(v, 0):
                    survivor[groups.leader(u)] = kept
                del edges[place]
        merged = {v: labels[survivor[g]] for v in labels if (g := groups.leader(v)) in survivor}
        ends: list[int] = []
        kept_places, seen = [], set()
        for place, (u, v) in edges.items():
            if u in merged and v in merged:
                edge = merged[u], merged[v]
                key = edge if "directed" in field.flags else (min(edge), max(edge))
                barred_loop = edge[0] == edge[1] and "no loops" in field.flags
                if not barred_loop and not ("no repeats" in field.flags and key in seen):
                    seen.add(key)
                    ends += edge
                    kept_places.append(place)
        edits[id(slot.cells)] = ends
        name = field.shape[1]
        if isinstance(name, str) and name != self.dimension.name and name in slot.counts:
            edits[id(slot.counts[name].cells)] = [len(kept_places)]
        if slot.weights is not None:
            edits[id(slot.weights)] = [slot.weights[place] for place in kept_places]
        return labels | merged

    def drop_children(self, slot: Slot, edits: Edits) -> dict[int, int]:
        """The children of a dropped vertex go to its parent."""
        gone = set(self.places)
        labels = self.labels(len(slot.cells) + 1)
        parents, shift = [], 1 - slot.low
        for place, parent in enumerate(slot.cells, 1):
            parent += shift
            if place in gone:
                labels[place + 1] = labels[parent]
            elif labels[place + 1] > 1:
                parents.append(labels[parent] - shift)
        edits[id(slot.cells)] = parents
        return labels


def _kept(items: list[_Item], gone: set[int]) -> list[_Item]:
    return [item for place, item in enumerate(items) if place not in gone]
