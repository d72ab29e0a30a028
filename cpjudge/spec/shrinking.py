"""Shrinking a failing input, by passes that each try one kind of change until none helps."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from random import Random

from cpjudge.spec import simplifications as simpler
from cpjudge.spec.descent import Descent, FirstFailing, OutOfBudget
from cpjudge.spec.drawer import Wish
from cpjudge.spec.drawing import attempts
from cpjudge.spec.filling import Unmet
from cpjudge.spec.nodes import Record, Spec
from cpjudge.spec.patterns import Taste
from cpjudge.spec.removals import Dimension, dimensions, without
from cpjudge.spec.reshaping import Edits, Slot
from cpjudge.spec.simplifications import Place, cell_at, places_of, with_cells

MOST_BLOCKS = 64  # Of one width, so that an input that must stay large is soon left alone.
FEW = 14  # Up to this many elements, every pair of them is tried.
REDRAWS = 400


def shrink(
    spec: Spec,
    data: bytes,
    first_failing: FirstFailing,
    stop: Callable[[], bool] = lambda: False,
    redraws: int = REDRAWS,
) -> bytes:
    """The least input found that fails as the valid input `data` does.

    `first_failing` is given valid inputs only, each less than the last one that it returned, so
    a caller that is interrupted already holds the best so far. The result depends on nothing but
    its answers. Shrinking ends early once `stop()` is true. When no edit helps, up to `redraws`
    fresh small inputs are tried, since the least failure may lie far from this one.
    """
    descent = Descent(spec, data, first_failing, stop)
    cheap = (_cut_ends, _remove_blocks, _simplify_wholesale, _flatten_blocks, _relabel, _lower)
    dear = (_remove_pairs, _remove_and_make_up, _move_weight, _lower_pairs, _reorder)
    rng = Random(0)
    with contextlib.suppress(OutOfBudget):
        while True:
            steps = descent.steps
            for change in cheap:
                change(descent)
            for change in dear:
                if descent.steps == steps:
                    change(descent)
            if descent.steps == steps and not descent.take_record(_fresh(descent, rng, redraws)):
                break
    return descent.data


def _each_dimension(descent: Descent) -> Iterator[Callable[[], Dimension]]:
    """Ways to get each count in turn, as it stands after any steps taken meanwhile."""
    steps, found = -1, []

    def current() -> list[Dimension]:
        nonlocal steps, found
        if steps != descent.steps:
            steps, found = descent.steps, dimensions(descent.best, descent.counts)
        return found

    number = 0
    while number < len(current()):
        yield lambda number=number: current()[min(number, len(current()) - 1)]  # type: ignore[misc]
        number += 1


def _cut_ends(descent: Descent) -> None:
    for get in _each_dimension(descent):
        for from_front in (False, True):
            dimension = get()
            count, least = dimension.value, max(dimension.count.low, 0)

            def keeping(
                step: int, of: Dimension = dimension, front: bool = from_front
            ) -> Iterator[Edits]:
                kept = max(of.count.low, 0) + step
                return without(of, range(of.value - kept) if front else range(kept, of.value))

            if count <= 10**7:
                descent.take_least(keeping, count - least)
            else:  # Vertices with few edges among them.
                _lower_together(descent, [(dimension.count, 0)])


def _widths(count: int) -> list[int]:
    halves = [count >> shift for shift in range(1, count.bit_length())]
    return sorted({*halves, *range(1, min(count, 4) + 1)}, reverse=True)


def _starts(count: int, width: int) -> list[int]:
    starts = range(0, count - width + 1, width if count > FEW else 1)
    return list(starts[:: len(starts) // MOST_BLOCKS + 1])


def _sweep(descent: Descent, edits_from: Callable[[int], Iterator[tuple[int, Edits]]]) -> None:
    """Takes every edit that helps, going on from its place and not from the start."""
    place = 0
    while True:
        seen: dict[int, int] = {}

        def edits(start: int = place, seen: dict[int, int] = seen) -> Iterator[Edits]:
            for at, each in edits_from(start):
                seen[id(each)] = at
                yield each

        if not descent.take(edits()):
            return
        place = seen[id(descent.last_edits)]


def _remove_blocks(descent: Descent) -> None:
    for get in _each_dimension(descent):
        for width in _widths(min(get().value, 10**7)):

            def blocks(
                start: int, get: Callable[[], Dimension] = get, width: int = width
            ) -> Iterator[tuple[int, Edits]]:
                dimension = get()
                for at in _starts(dimension.value, width):
                    if at >= start:
                        yield from ((at, e) for e in without(dimension, range(at, at + width)))

            _sweep(descent, blocks)


def _remove_pairs(descent: Descent) -> None:
    """Two far apart, as brackets or mirrored letters are; or one from each of two counts."""
    every = [d for d in dimensions(descent.best, descent.counts) if d.value <= FEW]
    within = (
        edits
        for dimension in every
        for pair in itertools.combinations(range(dimension.value), 2)
        for edits in without(dimension, pair)
    )
    across = (
        first | second
        for one, other in itertools.pairwise(every)
        for i, j in itertools.product(range(one.value), range(other.value))
        for first in itertools.islice(without(one, [i]), 1)
        for second in itertools.islice(without(other, [j]), 1)
    )
    descent.take(itertools.islice(itertools.chain(within, across), 2 * simpler.MOST_PAIRS))


def _remove_and_make_up(descent: Descent) -> None:
    """One element goes, and other values change to do its work."""

    def edits() -> Iterator[Edits]:
        slots = _value_slots(descent)
        for dimension in dimensions(descent.best, descent.counts):
            for place in _starts(dimension.value, 1)[:FEW]:
                for removal in itertools.islice(without(dimension, [place]), 1):
                    for slot in slots[:FEW]:
                        left = removal.get(id(slot.cells), slot.cells)
                        lost = sum(slot.cells) - sum(left)
                        changed = [[slot.high] * len(left), [slot.low] * len(left)]
                        changed.append([cell - 1 for cell in left])
                        for taker in range(max(place - 1, 0), min(place + 1, len(left))):
                            changed.append([*left[:taker], left[taker] + lost, *left[taker + 1 :]])
                        yield from (removal | {id(slot.cells): cells} for cells in changed)

    descent.take(itertools.islice(edits(), 2 * simpler.MOST_PAIRS))


def _value_slots(descent: Descent) -> list[Slot]:
    slots = descent.best.slots
    return [s for s in slots if s.field.name not in descent.counts and s.field.kind != "graph"]


def _variables(descent: Descent) -> Iterator[Callable[[], list[Slot]]]:
    """Ways to get all the values, and then each variable's, as they stand."""
    names = dict.fromkeys(slot.field.name for slot in _value_slots(descent))
    if len(names) > 1:
        yield lambda: _value_slots(descent)
    for name in names:
        yield lambda name=name: [s for s in descent.best.slots if s.field.name == name]  # type: ignore[misc]


def _simplify_wholesale(descent: Descent) -> None:
    for get in _variables(descent):
        while descent.take(simpler.wholesale(get())):
            pass
        _scale_down(descent, get())
        _lower_together(descent, [p for p in places_of(get()) if cell_at(p) != p[0].target])


def _scale_down(descent: Descent, slots: Sequence[Slot]) -> None:
    """Keeps the values' ratios, roughly."""
    widest = max((abs(cell - slot.target) for slot in slots for cell in slot.cells), default=0)
    descent.take_least(lambda step: [simpler.mapped(slots, lambda d: d * step // widest)], widest)


def _flatten_blocks(descent: Descent) -> None:
    """Sets whole stretches to the simplest value."""
    for width in _widths(len(places_of(_value_slots(descent)))):

        def blocks(start: int, width: int = width) -> Iterator[tuple[int, Edits]]:
            places = places_of(_value_slots(descent))
            for at in _starts(len(places), width):
                block = places[at : at + width] if at >= start else []
                if any(cell_at(place) != place[0].target for place in block):
                    yield at, with_cells([(place, place[0].target) for place in block])

        _sweep(descent, blocks)


def _lower_together(descent: Descent, places: Sequence[Place]) -> None:
    """Moves the cells towards their targets by the same amount, as far as the failure holds."""
    room = min((abs(cell_at(place) - place[0].target) for place in places), default=0)

    def edits_at(step: int) -> list[Edits]:
        sides = [1 if cell_at(place) > place[0].target else -1 for place in places]
        return [
            with_cells(
                [
                    (p, cell_at(p) - side * (room - step))
                    for p, side in zip(places, sides, strict=True)
                ]
            )
        ]

    descent.take_least(edits_at, room)


def _lower(descent: Descent) -> None:
    """Equal values together, and then each by itself."""

    def places() -> list[Place]:
        slots = descent.best.slots
        return places_of([slot for slot in slots if slot.field.name not in descent.counts])

    values = sorted({cell_at(place) for place in places()}, key=abs)
    for value in values[: 4 * MOST_BLOCKS]:
        equal = [p for p in places() if cell_at(p) == value and value != p[0].target]
        if len(equal) > 1:
            _lower_together(descent, equal)
    unsettled = [number for number, p in enumerate(places()) if cell_at(p) != p[0].target]
    for number in unsettled[: 4 * MOST_BLOCKS]:
        for place in places()[number : number + 1]:
            cell, unit = cell_at(place), 10 ** place[0].field.decimals
            units = (unit // 10**digits for digits in range(place[0].field.decimals))
            rounder = [cell // each * each + up for each in units for up in (0, each)]
            if not descent.take(with_cells([(place, c)]) for c in [-cell] * (cell < 0) + rounder):
                _lower_together(descent, [place])


def _lower_pairs(descent: Descent) -> None:
    """For failures that depend on a difference or a ratio."""
    steps = descent.steps
    places = [p for p in places_of(_value_slots(descent)) if cell_at(p) != p[0].target]
    for pair in simpler.pairs(places) if len(places) <= FEW else ():
        _lower_together(descent, pair)
        if descent.steps != steps:
            return


def _move_weight(descent: Descent) -> None:
    """For failures that depend on a sum. Weight moves to later values."""

    def moves(start: int) -> Iterator[tuple[int, Edits]]:
        for at, (giver, taker) in enumerate(simpler.pairs(places_of(_value_slots(descent)))):
            if at >= start:
                yield from ((at, edits) for edits in simpler.moved_weight(giver, taker))

    _sweep(descent, moves)


def _reorder(descent: Descent) -> None:
    def edits() -> Iterator[Edits]:
        for series in descent.best.series:
            passes = series.passes
            for at in range(min(len(passes) - 1, FEW)):
                yield {id(passes): [*passes[:at], passes[at + 1], passes[at], *passes[at + 2 :]]}
        for get in _variables(descent):
            yield from itertools.starmap(simpler.swapped, simpler.pairs(places_of(get())))

    descent.take(edits())


def _relabel(descent: Descent) -> None:
    def edits() -> Iterator[Edits]:
        for dimension in dimensions(descent.best, descent.counts):
            for graph in dimension.sized:
                if graph.field.kind == "graph" and graph.field.shape[0] == dimension.name:
                    companions = [s for s in dimension.sized if s.field.shape == (dimension.name,)]
                    yield from simpler.relabelled(graph, companions, dimension.indices)

    while descent.take(edits()):
        pass


def _fresh(descent: Descent, rng: Random, count: int) -> Iterator[tuple[Record, Edits]]:
    """Inputs just below this size, and others of this size with the simplest values."""
    # The caller may read ahead by any amount, which must not change later draws.
    rng = Random(rng.random())
    size = descent.size
    if descent.weight[1] > 200:
        count //= 10
    for number in range(count):
        smaller = (
            None if size is None else size - rng.choice((1, 1, 2, rng.randint(1, abs(size) + 1)))
        )
        if number % 2 and smaller is not None:
            wish = Wish(smaller, counts=rng.choice(("least", "leaning")))
        else:
            taste = Taste("simple", rng.choice((1, 2, 2, 3, 3, 3, 4, 6)), 0.0)
            wish = Wish(rng.choice((size, smaller)), taste, rng.choice(("least", "level")))
        with contextlib.suppress(Unmet):
            yield next(attempts(descent.spec, rng, wish, 2))[0], {}
