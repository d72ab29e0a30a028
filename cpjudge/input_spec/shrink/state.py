"""The least failing input so far, and ways to search among edits for a lesser one."""

from __future__ import annotations

import hashlib
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from cpjudge.input_spec.check.reader import is_valid
from cpjudge.input_spec.nodes import Spec
from cpjudge.input_spec.render import render
from cpjudge.input_spec.shrink.slots import Edits, SlottedInput, slotted

# Given inputs in order of preference, returns the first that fails, or None. It may read ahead.
FirstFailing = Callable[[Iterator[bytes]], bytes | None]

_STRIDES = (1, 2, 3, 4, 10)  # A failure may need a number that is even, or round.


class Stopped(Exception):
    """The caller wants the shrinking to end."""


class Cost(NamedTuple):
    """How far an input is from the simplest. The earlier figures matter more."""

    size: int
    length: int  # Its cells and passes.
    decimals: int  # Fewer digits read better than a lower value.
    distance: int  # That of all cells from the simplest.
    negatives: int
    distances: list[int]  # That of each cell, in the order of the input.


def cost_of(parts: SlottedInput) -> Cost:
    """How far the input is from the simplest."""
    sizes, distances = [], []
    decimals = negatives = 0
    for slot in parts.slots:
        field, simplest = slot.field, slot.simplest
        distances += [abs(cell - simplest) for cell in slot.cells]
        if field.name == parts.spec.size:
            sizes += slot.cells
        if slot.low < 0:
            negatives += sum(1 for cell in slot.cells if cell < 0)
        # Each cell adds the number of decimals that its distance from the simplest needs.
        for digit in range(1, field.decimals + 1):
            decimals += sum(1 for cell in slot.cells if (cell - simplest) % 10**digit)
    length = len(distances) + sum(len(repeat.passes) for repeat in parts.repeats)
    return Cost(abs(max(sizes, default=0)), length, decimals, sum(distances), negatives, distances)


class Shrinker:
    """Holds the best input so far, in `data`. Its methods raise Stopped once `stop()` is true."""

    def __init__(
        self, spec: Spec, data: bytes, first_failing: FirstFailing, stop: Callable[[], bool]
    ) -> None:
        self.spec = spec
        self.first_failing = first_failing
        self.stop = stop
        self.tried: set[bytes] = set()  # The digests of inputs that were run.
        self.move_to(data)

    def move_to(self, data: bytes) -> None:
        self.data = data
        self.best = slotted(self.spec, data)
        self.cost = cost_of(self.best)

    def take(self, candidates: Iterable[SlottedInput | None]) -> int:
        """Move to the first candidate that is valid, costs less, and fails.

        Returns its number, which counts from 1, or 0 if there is none.
        """
        offered: dict[bytes, int] = {}  # The number of each, by its digest.

        def inputs() -> Iterator[bytes]:
            for number, candidate in enumerate(candidates, 1):
                if self.stop():
                    return
                if candidate and cost_of(candidate) < self.cost:
                    data = render(self.spec, candidate.record)
                    digest = _digest(data)
                    is_new = digest not in self.tried and digest not in offered
                    if is_new and is_valid(self.spec, data):
                        offered[digest] = number
                        yield data

        failing = self.first_failing(inputs())
        found = 0 if failing is None else offered[_digest(failing)]
        # How far the caller has read ahead must not change what is tried later.
        self.tried.update(digest for digest in offered if not found or offered[digest] <= found)
        if failing is not None:
            self.move_to(failing)
        if self.stop():
            raise Stopped
        return found

    def sweep(self, edits_of: Callable[[SlottedInput], Iterable[Edits]]) -> None:
        """Take every edit that helps. After one does, the edits go on from the same number."""
        skipped = 0
        while True:
            edits = itertools.islice(edits_of(self.best), skipped, None)
            if not (found := self.take(map(self.best.edited, edits))):
                return
            skipped += found - 1  # `found` counts from 1.

    def take_least(self, edits_at: Callable[[int], Edits], now: int) -> None:
        """Move to the least number from 0 up to `now` whose edits fail, by bisection."""
        start = self.best

        def fails(*numbers: int) -> bool:
            return bool(self.take(start.edited(edits_at(number)) for number in numbers))

        # Try 0 and 1 first. Then find the least stride down from `now` that still fails.
        if not now or fails(*range(min(now, 2))):
            return
        stride = next((step for step in _STRIDES if step < now - 1 and fails(now - step)), None)
        if stride is None:
            return
        # Only numbers that differ from `now` by whole strides are tried from here on.
        high, offset = divmod(now - stride, stride)
        low = -1  # Both count strides above `offset`. `high` fails, and `low` is taken not to.
        while high - low > 1:
            # The answer is usually far below `now`, so its number of digits is bisected first.
            # A geometric mean does that. It takes `low + 2`, since `low` may be -1.
            is_wide = high > 8 * (low + 2)
            middle = math.isqrt((low + 2) * high) if is_wide else (low + high) // 2
            low, high = (low, middle) if fails(middle * stride + offset) else (middle, high)


def _digest(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=12).digest()
