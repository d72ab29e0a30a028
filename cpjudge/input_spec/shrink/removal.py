"""Edits that remove elements, rows, vertices or passes, and fix up the count that they share."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TypeVar

from cpjudge.input_spec.expressions import Expression, Names
from cpjudge.input_spec.nodes import count_of
from cpjudge.input_spec.shrink.slots import Dimension, Edits, Slot

_Item = TypeVar("_Item")

Relabel = Callable[[int], int]  # The new number of a place or vertex. Both count from 1.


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
        start = min(places.start * max(surplus // len(places), 1), now - surplus)
        return range(start, start + surplus)

    edits: Edits = {id(dimension.counter.cells): [left]}
    relabel = _closing_up(places)
    for times, passes, names in dimension.repeats:
        edits[id(passes)] = _kept(passes, dropped(times, names, len(passes)))
    for slot in dimension.sized:
        lengths = zip(slot.field.shape, slot.shape, strict=True)
        gone = [dropped(length, slot.names, now) for length, now in lengths]  # For each length.
        if slot.field.kind == "graph" and gone[0]:
            relabel = _merging(slot, gone[0])
            edits |= _merged_edges(slot, relabel)
        elif slot.field.kind == "graph":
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
    return lambda number: number if number <= gone.start else max(number - len(gone), gone.start, 1)


def _merging(graph: Slot, gone: range) -> Relabel:
    """The new numbers once these vertices go. Each joins the nearest, so a tree stays a tree."""
    neighbours = defaultdict(list)
    for u, v in zip(graph.cells[::2], graph.cells[1::2], strict=True):
        neighbours[u].append(v)
        neighbours[v].append(u)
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
    if graph.edge_count and graph.field.shape[0] != graph.field.shape[1]:
        edits[id(graph.edge_count)] = [len(kept)]
    if graph.weights:
        edits[id(graph.weights)] = [graph.weights[place] for place in kept]
    return edits
