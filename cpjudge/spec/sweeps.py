"""Going through an input block by block, as several of the shrinker's passes do."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from cpjudge.spec.descent import Descent
from cpjudge.spec.reshaping import Edits, Slot

MOST_BLOCKS = 64  # Of one width, so that an input that must stay large is soon left alone.
FEW = 14  # Up to this many elements, every pair of them is tried.


def widths(count: int) -> list[int]:
    halves = [count >> shift for shift in range(1, count.bit_length())]
    return sorted({*halves, *range(1, min(count, 4) + 1)}, reverse=True)


def starts(count: int, width: int) -> list[int]:
    every = range(0, count - width + 1, width if count > FEW and width > 4 else 1)
    most = max(2, min(MOST_BLOCKS, 100_000 // max(count, 1)))
    return list(every[:: len(every) // most // 2 * 2 + 1])


def sweep(descent: Descent, edits_from: Callable[[int], Iterator[tuple[int, Edits]]]) -> bool:
    """Takes every edit that helps, going on from its place and not from the start.

    Returns whether any did.
    """
    place, steps = 0, descent.steps
    while True:
        seen: list[int] = []

        def edits(start: int = place, seen: list[int] = seen) -> Iterator[Edits]:
            for at, each in edits_from(start):
                seen.append(at)
                yield each

        if not descent.take(edits()):
            return descent.steps > steps
        place = seen[descent.taken]


def value_slots(descent: Descent) -> list[Slot]:
    slots = descent.best.slots
    return [s for s in slots if s.field.name not in descent.counts and s.field.kind != "graph"]
