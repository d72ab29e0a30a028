"""The shrinker's steps that make an input shorter."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator

from cpjudge.input_spec.shrink.counts import Dimension, dimensions, without
from cpjudge.input_spec.shrink.slots import Edits
from cpjudge.input_spec.shrink.state import (
    FEW,
    MOST_BLOCKS,
    Shrinker,
    starts,
    sweep,
    value_slots,
    widths,
)
from cpjudge.input_spec.shrink.values import MOST_PAIRS, lower_together


def _each_dimension(shrinker: Shrinker) -> Iterator[Callable[[], Dimension]]:
    """For each count, a function that looks it up in the best input at the time of the call."""
    steps, found = -1, []

    def current() -> list[Dimension]:
        nonlocal steps, found
        if steps != shrinker.steps:
            steps, found = shrinker.steps, dimensions(shrinker.best, shrinker.counts)
        return found

    number = 0
    while number < len(current()):
        yield lambda number=number: current()[min(number, len(current()) - 1)]  # type: ignore[misc]
        number += 1


def cut_ends(shrinker: Shrinker) -> None:
    for get in _each_dimension(shrinker):
        for from_front in (False, True):
            dimension = get()
            count, least = dimension.value, max(dimension.counter.low, 0)

            def keeping(
                step: int, of: Dimension = dimension, front: bool = from_front
            ) -> Iterator[Edits]:
                kept = max(of.counter.low, 0) + step
                return without(of, range(of.value - kept) if front else range(kept, of.value))

            if count <= 10**7:
                shrinker.take_least(keeping, count - least)
            else:  # Only a count of vertices can be this great, and it needs no removals.
                lower_together(shrinker, [(dimension.counter, 0)])


def remove_blocks(shrinker: Shrinker) -> None:
    for get in _each_dimension(shrinker):
        for width in widths(min(get().value, 10**7)):

            def blocks(
                start: int, get: Callable[[], Dimension] = get, width: int = width
            ) -> Iterator[tuple[int, Edits]]:
                dimension = get()
                for at in starts(dimension.value, width):
                    if at >= start:
                        yield from ((at, e) for e in without(dimension, range(at, at + width)))

            # A sweep of a long input only samples it, so one that helped is worth another.
            while sweep(shrinker, blocks) and get().value > MOST_BLOCKS:
                pass


def remove_pairs(shrinker: Shrinker) -> None:
    """Remove two elements at once, such as matching brackets, or one from each of two arrays."""
    every = [d for d in dimensions(shrinker.best, shrinker.counts) if d.value <= FEW]
    within = (
        edits
        for dimension in every
        for pair in itertools.combinations(range(dimension.value), 2)
        for edits in without(dimension, pair)
    )
    across = (
        first | second
        for a, b in itertools.pairwise(every)
        for i, j in itertools.product(range(a.value), range(b.value))
        for first in itertools.islice(without(a, [i]), 1)
        for second in itertools.islice(without(b, [j]), 1)
    )
    shrinker.take(itertools.islice(itertools.chain(within, across), 2 * MOST_PAIRS))


def remove_and_compensate(shrinker: Shrinker) -> None:
    """Remove one element, and change others to make up for it, as by keeping the sum."""

    def edits() -> Iterator[Edits]:
        slots = value_slots(shrinker)
        for dimension in dimensions(shrinker.best, shrinker.counts):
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

    shrinker.take(itertools.islice(edits(), 2 * MOST_PAIRS))


CHEAP = (cut_ends, remove_blocks)
COSTLY = (remove_pairs, remove_and_compensate)
