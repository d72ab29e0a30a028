"""Edits that keep an input's length and make its values simpler.

Each function takes one variable's slots: one, or one for each pass of the repeats around it.
"""

from __future__ import annotations

import itertools
from collections import deque
from collections.abc import Callable, Iterator, Sequence

from cpjudge.spec.reshaping import Edits, Slot

Place = tuple[Slot, int]  # One cell.

MOST_PAIRS = 200


def places_of(slots: Sequence[Slot]) -> list[Place]:
    return [(slot, index) for slot in slots for index in range(len(slot.cells))]


def cell_at(place: Place) -> int:
    return place[0].cells[place[1]]


def with_cells(changes: Sequence[tuple[Place, int]]) -> Edits:
    edits: Edits = {}
    for (slot, index), cell in changes:
        if id(slot.cells) not in edits:
            edits[id(slot.cells)] = slot.cells[:]
        edits[id(slot.cells)][index] = cell
    return edits


def mapped(slots: Sequence[Slot], change: Callable[[int], int]) -> Edits:
    """Applies `change` to each cell's distance from its target, keeping its side."""
    edits: Edits = {}
    for slot in slots:
        target = slot.target
        edits[id(slot.cells)] = [
            target + change(cell - target) if cell >= target else target - change(target - cell)
            for cell in slot.cells
        ]
    return edits


def wholesale(slots: Sequence[Slot]) -> Iterator[Edits]:
    """Bold changes to every value at once."""
    yield mapped(slots, lambda _: 0)
    values = sorted({cell for slot in slots for cell in slot.cells})
    if not values:
        return
    # The same order among the values, with the gaps closed.
    target = max(slot.target for slot in slots)
    zero = sum(value < target for value in values)
    for start in dict.fromkeys((target, target - zero, target - zero + (target not in values))):
        ranks = dict(zip(values, itertools.count(start)))
        yield {id(slot.cells): [ranks[cell] for cell in slot.cells] for slot in slots}
    # The same equalities, with the values named in order of appearance.
    appearing = dict.fromkeys(cell for slot in slots for cell in slot.cells)
    names = dict(zip(appearing, itertools.count(target)))
    yield {id(slot.cells): [names[cell] for cell in slot.cells] for slot in slots}
    if values[0] < 0:
        yield {id(slot.cells): list(map(abs, slot.cells)) for slot in slots}
    for modulus in (2, 3, 4, 6, 10) if values[-1] - values[0] > 10 else ():
        yield mapped(slots, modulus.__rmod__)
    for decimals in reversed(range(1, max(slot.field.decimals for slot in slots) + 1)):
        unit = 10**decimals
        for up in (0, unit - 1):
            yield {id(s.cells): [(cell + up) // unit * unit for cell in s.cells] for s in slots}
    yield {id(slot.cells): sorted(slot.cells) for slot in slots}
    yield {id(slot.cells): slot.cells[::-1] for slot in slots}


def pairs(places: Sequence[Place]) -> Iterator[tuple[Place, Place]]:
    """Near ones first, and not too many."""
    every = (
        (places[first], places[first + gap])
        for gap in range(1, len(places))
        for first in range(len(places) - gap)
    )
    return itertools.islice(every, MOST_PAIRS)


def moved_weight(giver: Place, taker: Place) -> Iterator[Edits]:
    """The giver goes towards its target, and the taker makes up the sum."""
    gift = cell_at(giver) - giver[0].target
    taken = max(taker[0].low, min(taker[0].high, cell_at(taker) + gift)) - cell_at(taker)
    if taken:
        yield with_cells([(giver, cell_at(giver) - taken), (taker, cell_at(taker) + taken)])


def swapped(one: Place, other: Place) -> Edits:
    return with_cells([(one, cell_at(other)), (other, cell_at(one))])


def relabelled(graph: Slot, companions: Sequence[Slot], indices: Sequence[Slot]) -> Iterator[Edits]:
    """The graph with its vertices numbered and its edges listed in tidier ways.

    `companions` hold one value for each vertex, and `indices` name vertices.
    """
    vertices, _ = graph.shape
    edges = list(zip(graph.cells[::2], graph.cells[1::2], strict=True))
    if vertices > 10**6:
        return
    roots = dict.fromkeys([1, *graph.cells[:20]])
    same = list(range(1, vertices + 1))
    swaps = ([*same[:v], v + 2, v + 1, *same[v + 2 :]] for v in range(min(vertices - 1, 20)))
    for order in itertools.chain([same], (_visit(edges, root, vertices) for root in roots), swaps):
        labels = {old: new for new, old in enumerate(order, 1)}
        edits: Edits = {id(s.cells): [s.cells[old - 1] for old in order] for s in companions}
        for slot in indices:
            edits[id(slot.cells)] = [
                labels.get(c, c) for c in edits.get(id(slot.cells), slot.cells)
            ]
        renamed = [(labels[u], labels[v], place) for place, (u, v) in enumerate(edges)]
        upward = [(min(u, v), max(u, v), place) for u, v, place in renamed]
        for listing in (sorted(upward), sorted(renamed), upward, renamed):
            edits = edits | {id(graph.cells): [end for edge in listing for end in edge[:2]]}
            if graph.weights is not None:
                edits[id(graph.weights)] = [graph.weights[edge[2]] for edge in listing]
            yield edits


def _visit(edges: list[tuple[int, int]], root: int, vertices: int) -> list[int]:
    """Every vertex: breadth first from the root, then the rest."""
    neighbours: dict[int, list[int]] = {}
    for u, v in edges:
        neighbours.setdefault(u, []).append(v)
        neighbours.setdefault(v, []).append(u)
    order: dict[int, None] = {}
    queue = deque([root])
    while queue:
        if (vertex := queue.popleft()) not in order:
            order[vertex] = None
            queue.extend(neighbours.get(vertex, ()))
    return list(dict.fromkeys([*order, *neighbours, *range(1, vertices + 1)]))
