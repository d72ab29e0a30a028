"""The shrinker's passes that make an input's values simpler."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence

from cpjudge.spec import simplifications as simpler
from cpjudge.spec.descent import Descent
from cpjudge.spec.removals import dimensions
from cpjudge.spec.reshaping import Edits, Slot
from cpjudge.spec.simplifications import Place, cell_at, places_of, with_cells
from cpjudge.spec.sweeps import FEW, MOST_BLOCKS, starts, sweep, value_slots, widths


def _variables(descent: Descent) -> Iterator[Callable[[], list[Slot]]]:
    """Ways to get all the values, and then each variable's, as they stand."""
    names = dict.fromkeys(slot.field.name for slot in value_slots(descent))
    if len(names) > 1:
        yield lambda: value_slots(descent)
    for name in names:
        yield lambda name=name: [s for s in descent.best.slots if s.field.name == name]  # type: ignore[misc]


def simplify_wholesale(descent: Descent) -> None:
    for get in _variables(descent):
        while descent.take(simpler.wholesale(get())):
            pass
        _scale_down(descent, get())
        lower_together(descent, [p for p in places_of(get()) if cell_at(p) != p[0].target])


def _scale_down(descent: Descent, slots: Sequence[Slot]) -> None:
    """Keeps the values' ratios, roughly."""
    widest = max((abs(cell - slot.target) for slot in slots for cell in slot.cells), default=0)
    descent.take_least(lambda step: [simpler.mapped(slots, lambda d: d * step // widest)], widest)


def flatten_blocks(descent: Descent) -> None:
    """Sets whole stretches to the simplest value."""
    for width in widths(len(places_of(value_slots(descent)))):

        def blocks(start: int, width: int = width) -> Iterator[tuple[int, Edits]]:
            places = places_of(value_slots(descent))
            for at in starts(len(places), width):
                block = places[at : at + width] if at >= start else []
                if any(cell_at(place) != place[0].target for place in block):
                    yield at, with_cells([(place, place[0].target) for place in block])

        sweep(descent, blocks)


def lower_together(descent: Descent, places: Sequence[Place]) -> None:
    """Moves the cells towards their targets by the same amount, as far as the failure holds."""
    # A float that has become round stays so.
    unit = 10 ** min((place[0].field.decimals for place in places), default=0)
    while unit > 1 and any(cell_at(place) % unit for place in places):
        unit //= 10
    room = min((abs(cell_at(place) - place[0].target) for place in places), default=0) // unit

    def edits_at(step: int) -> list[Edits]:
        sides = [1 if cell_at(place) > place[0].target else -1 for place in places]
        return [
            with_cells(
                [
                    (p, cell_at(p) - side * unit * (room - step))
                    for p, side in zip(places, sides, strict=True)
                ]
            )
        ]

    descent.take_least(edits_at, room)


def lower(descent: Descent) -> None:
    """Equal values together, and then each by itself."""

    def places() -> list[Place]:
        slots = descent.best.slots
        return places_of([slot for slot in slots if slot.field.name not in descent.counts])

    values = sorted({cell_at(place) for place in places()}, key=abs)
    for value in values[: 4 * MOST_BLOCKS]:
        equal = [p for p in places() if cell_at(p) == value and value != p[0].target]
        if len(equal) > 1:
            lower_together(descent, equal)
    unsettled = [number for number, p in enumerate(places()) if cell_at(p) != p[0].target]
    for number in unsettled[: 4 * MOST_BLOCKS]:
        for place in places()[number : number + 1]:
            cell, unit = cell_at(place), 10 ** place[0].field.decimals
            units = (unit // 10**digits for digits in range(place[0].field.decimals))
            rounder = [cell // each * each + up for each in units for up in (0, each)]
            if not descent.take(with_cells([(place, c)]) for c in [-cell] * (cell < 0) + rounder):
                lower_together(descent, [place])


def lower_pairs(descent: Descent) -> None:
    """For failures that depend on a difference or a ratio."""
    steps = descent.steps
    places = [p for p in places_of(value_slots(descent)) if cell_at(p) != p[0].target]
    for pair in simpler.pairs(places) if len(places) <= FEW else ():
        lower_together(descent, pair)
        if descent.steps != steps:
            return


def move_weight(descent: Descent) -> None:
    """For failures that depend on a sum. Weight moves to later values."""

    def moves(start: int) -> Iterator[tuple[int, Edits]]:
        for at, (giver, taker) in enumerate(simpler.pairs(places_of(value_slots(descent)))):
            if at >= start:
                yield from ((at, edits) for edits in simpler.moved_weight(giver, taker))

    sweep(descent, moves)


def reorder(descent: Descent) -> None:
    def edits() -> Iterator[Edits]:
        for series in descent.best.series:
            passes = series.passes
            for at in range(min(len(passes) - 1, FEW)):
                yield {id(passes): [*passes[:at], passes[at + 1], passes[at], *passes[at + 2 :]]}
        for get in _variables(descent):
            yield from itertools.starmap(simpler.swapped, simpler.pairs(places_of(get())))

    descent.take(edits())


def relabel(descent: Descent) -> None:
    def edits() -> Iterator[Edits]:
        for dimension in dimensions(descent.best, descent.counts):
            for graph in dimension.sized:
                if graph.field.kind == "graph" and graph.field.shape[0] == dimension.name:
                    companions = [s for s in dimension.sized if s.field.shape == (dimension.name,)]
                    yield from simpler.relabelled(graph, companions, dimension.indices)

    while descent.take(edits()):
        pass
