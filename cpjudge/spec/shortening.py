"""The shrinker's passes that make an input shorter."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator

from cpjudge.spec import simplifications as simpler
from cpjudge.spec.descent import Descent
from cpjudge.spec.lowering import lower_together
from cpjudge.spec.removals import Dimension, dimensions, without
from cpjudge.spec.reshaping import Edits
from cpjudge.spec.sweeps import FEW, MOST_BLOCKS, starts, sweep, value_slots, widths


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


def cut_ends(descent: Descent) -> None:
    for get in _each_dimension(descent):
        for from_front in (False, True):
            dimension = get()
            count, least = dimension.value, max(dimension.counter.low, 0)

            def keeping(
                step: int, of: Dimension = dimension, front: bool = from_front
            ) -> Iterator[Edits]:
                kept = max(of.counter.low, 0) + step
                return without(of, range(of.value - kept) if front else range(kept, of.value))

            if count <= 10**7:
                descent.take_least(keeping, count - least)
            else:  # Vertices with few edges among them.
                lower_together(descent, [(dimension.counter, 0)])


def remove_blocks(descent: Descent) -> None:
    for get in _each_dimension(descent):
        for width in widths(min(get().value, 10**7)):

            def blocks(
                start: int, get: Callable[[], Dimension] = get, width: int = width
            ) -> Iterator[tuple[int, Edits]]:
                dimension = get()
                for at in starts(dimension.value, width):
                    if at >= start:
                        yield from ((at, e) for e in without(dimension, range(at, at + width)))

            # A sweep of a long input only samples it, so one that helped is worth another.
            while sweep(descent, blocks) and get().value > MOST_BLOCKS:
                pass


def remove_pairs(descent: Descent) -> None:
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


def remove_and_make_up(descent: Descent) -> None:
    """One element goes, and other values change to do its work."""

    def edits() -> Iterator[Edits]:
        slots = value_slots(descent)
        for dimension in dimensions(descent.best, descent.counts):
            for place in starts(dimension.value, 1)[:FEW]:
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
