"""The shrinker's steps that keep an input's length and make its values simpler."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence

from cpjudge.input_spec.nodes import clamp
from cpjudge.input_spec.shrink.counts import dimensions, renumbered
from cpjudge.input_spec.shrink.slots import Edits, Slot
from cpjudge.input_spec.shrink.state import (
    FEW,
    MOST_BLOCKS,
    Shrinker,
    starts,
    sweep,
    value_slots,
    widths,
)

Place = tuple[Slot, int]  # One cell.

MOST_PAIRS = 200


def _variables(shrinker: Shrinker) -> Iterator[Callable[[], list[Slot]]]:
    """Functions that look up slots in the best input: those of all variables, then of each."""
    names = dict.fromkeys(slot.field.name for slot in value_slots(shrinker))
    if len(names) > 1:
        yield lambda: value_slots(shrinker)
    for name in names:
        yield lambda name=name: [s for s in shrinker.best.slots if s.field.name == name]  # type: ignore[misc]


def simplify_all(shrinker: Shrinker) -> None:
    for get in _variables(shrinker):
        while shrinker.take(simpler_values(get())):
            pass
        _scale_down(shrinker, get())
        lower_together(shrinker, _unsettled(places_of(get())))


def _scale_down(shrinker: Shrinker, slots: Sequence[Slot]) -> None:
    """Divide all values by the same number, which roughly keeps their ratios."""
    widest = max(
        (abs(cell - slot.target) for slot in slots for cell in slot.cells),
        default=0,
    )
    shrinker.take_least(lambda step: [mapped(slots, lambda d: d * step // widest)], widest)


def flatten_blocks(shrinker: Shrinker) -> None:
    """Sets whole stretches to the simplest value."""
    for width in widths(len(places_of(value_slots(shrinker)))):

        def blocks(start: int, width: int = width) -> Iterator[tuple[int, Edits]]:
            places = places_of(value_slots(shrinker))
            for at in starts(len(places), width):
                block = places[at : at + width] if at >= start else []
                if unsettled := _unsettled(block):
                    yield at, with_cells((place, place[0].target) for place in unsettled)

        sweep(shrinker, blocks)


def lower_together(shrinker: Shrinker, places: Sequence[Place]) -> None:
    """Moves the cells towards their targets by the same amount, as far as the failure holds."""
    # A float that has become round stays so.
    unit = 10 ** min((place[0].field.decimals for place in places), default=0)
    while unit > 1 and any(cell_at(place) % unit for place in places):
        unit //= 10
    room = min((abs(cell_at(place) - place[0].target) for place in places), default=0) // unit

    def edits_at(step: int) -> list[Edits]:
        shift = unit * (room - step)
        lowered = (cell_at(p) + (-shift if cell_at(p) > p[0].target else shift) for p in places)
        return [with_cells(zip(places, lowered, strict=True))]

    shrinker.take_least(edits_at, room)


def lower(shrinker: Shrinker) -> None:
    """Lower equal values together, and then each value by itself."""

    def places() -> list[Place]:
        slots = shrinker.best.slots
        return places_of([slot for slot in slots if slot.field.name not in shrinker.counts])

    values = sorted({cell_at(place) for place in places()}, key=abs)
    for value in values[: 4 * MOST_BLOCKS]:
        equal = [p for p in places() if cell_at(p) == value and value != p[0].target]
        if len(equal) > 1:
            lower_together(shrinker, equal)
    unsettled = [number for number, p in enumerate(places()) if cell_at(p) != p[0].target]
    for number in unsettled[: 4 * MOST_BLOCKS]:
        for place in places()[number : number + 1]:
            cell, unit = cell_at(place), 10 ** place[0].field.decimals
            units = (unit // 10**digits for digits in range(place[0].field.decimals))
            rounder = [cell // each * each + up for each in units for up in (0, each)]
            if not shrinker.take(with_cells([(place, c)]) for c in [-cell] * (cell < 0) + rounder):
                lower_together(shrinker, [place])


def lower_pairs(shrinker: Shrinker) -> None:
    """Lower two values together, for failures that depend on their difference."""
    steps = shrinker.steps
    places = _unsettled(places_of(value_slots(shrinker)))
    for pair in pairs(places) if len(places) <= FEW else ():
        lower_together(shrinker, pair)
        if shrinker.steps != steps:
            return


def move_amounts(shrinker: Shrinker) -> None:
    """Lower one value and raise a later one, for failures that depend on a sum."""

    def moves(start: int) -> Iterator[tuple[int, Edits]]:
        for at, (giver, taker) in enumerate(pairs(places_of(value_slots(shrinker)))):
            if at >= start:
                yield from ((at, edits) for edits in moved_amount(giver, taker))

    sweep(shrinker, moves)


def reorder(shrinker: Shrinker) -> None:
    def edits() -> Iterator[Edits]:
        for series in shrinker.best.repeats:
            passes = series.passes
            for at in range(min(len(passes) - 1, FEW)):
                yield {id(passes): [*passes[:at], passes[at + 1], passes[at], *passes[at + 2 :]]}
        for get in _variables(shrinker):
            yield from itertools.starmap(swapped, pairs(places_of(get())))

    shrinker.take(edits())


def relabel(shrinker: Shrinker) -> None:
    def edits() -> Iterator[Edits]:
        for dimension in dimensions(shrinker.best, shrinker.counts):
            for graph in dimension.sized:
                if graph.field.kind == "graph" and graph.field.shape[0] == dimension.name:
                    companions = [s for s in dimension.sized if s.field.shape == (dimension.name,)]
                    yield from relabelled(graph, companions, dimension.indices)

    while shrinker.take(edits()):
        pass


def places_of(slots: Sequence[Slot]) -> list[Place]:
    return [(slot, index) for slot in slots for index in range(len(slot.cells))]


def _unsettled(places: Iterable[Place]) -> list[Place]:
    return [place for place in places if cell_at(place) != place[0].target]


def cell_at(place: Place) -> int:
    return place[0].cells[place[1]]


def with_cells(changes: Iterable[tuple[Place, int]]) -> Edits:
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


def _all_cells(slots: Sequence[Slot]) -> Iterable[int]:
    return itertools.chain.from_iterable(slot.cells for slot in slots)


def _replaced(slots: Sequence[Slot], change: Callable[[int], int]) -> Edits:
    return {id(slot.cells): list(map(change, slot.cells)) for slot in slots}


def simpler_values(slots: Sequence[Slot]) -> Iterator[Edits]:
    """Edits that change every value at once."""
    yield mapped(slots, lambda _: 0)
    values = sorted(set(_all_cells(slots)))
    if not values:
        return
    # The same order among the values, with the gaps closed.
    target = max(slot.target for slot in slots)
    zero = bisect.bisect_left(values, target)
    for start in dict.fromkeys((target, target - zero, target - zero + (target not in values))):
        yield _replaced(slots, dict(zip(values, itertools.count(start))).__getitem__)
    # The same equalities, with the values named in order of appearance.
    appearing = dict.fromkeys(_all_cells(slots))
    yield _replaced(slots, dict(zip(appearing, itertools.count(target))).__getitem__)
    if values[0] < 0:
        yield _replaced(slots, abs)
    for modulus in (2, 3, 4, 6, 10) if values[-1] - values[0] > 10 else ():
        yield mapped(slots, modulus.__rmod__)
    for decimals in reversed(range(1, max(slot.field.decimals for slot in slots) + 1)):
        unit = 10**decimals
        for up in (0, unit - 1):
            yield _replaced(slots, lambda cell: (cell + up) // unit * unit)  # noqa: B023
    yield {id(slot.cells): sorted(slot.cells) for slot in slots}
    yield {id(slot.cells): slot.cells[::-1] for slot in slots}


def pairs(places: Sequence[Place]) -> Iterator[tuple[Place, Place]]:
    """Up to MOST_PAIRS pairs of places, the closest first."""
    every = (
        (places[first], places[first + gap])
        for gap in range(1, len(places))
        for first in range(len(places) - gap)
    )
    return itertools.islice(every, MOST_PAIRS)


def moved_amount(giver: Place, taker: Place) -> Iterator[Edits]:
    """The giver goes towards its target, and the taker makes up the sum."""
    gift = cell_at(giver) - giver[0].target
    taken = clamp(cell_at(taker) + gift, taker[0].low, taker[0].high) - cell_at(taker)
    if taken:
        yield with_cells([(giver, cell_at(giver) - taken), (taker, cell_at(taker) + taken)])


def swapped(first: Place, second: Place) -> Edits:
    return with_cells([(first, cell_at(second)), (second, cell_at(first))])


def relabelled(graph: Slot, companions: Sequence[Slot], indices: Sequence[Slot]) -> Iterator[Edits]:
    """The graph with its vertices numbered and its edges listed in tidier ways.

    `companions` hold one value for each vertex, and `indices` name vertices.
    """
    vertices, _ = graph.shape
    if vertices > 10**6:
        return
    edges = list(zip(graph.cells[::2], graph.cells[1::2], strict=True))
    roots = dict.fromkeys([1, *graph.cells[:20]])
    same = list(range(1, vertices + 1))
    swaps = ([*same[:v], v + 2, v + 1, *same[v + 2 :]] for v in range(min(vertices - 1, 20)))
    for order in itertools.chain([same], (_visit(edges, root, vertices) for root in roots), swaps):
        labels = {old: new for new, old in enumerate(order, 1)}
        edits: Edits = {id(s.cells): [s.cells[old - 1] for old in order] for s in companions}
        edits |= renumbered(indices, labels, edits)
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
    queue = [root]
    for vertex in queue:
        queue += neighbours.pop(vertex, ())
    return list(dict.fromkeys([*queue, *neighbours, *range(1, vertices + 1)]))


CHEAP = (simplify_all, flatten_blocks, relabel, lower)
COSTLY = (move_amounts, lower_pairs, reorder)
