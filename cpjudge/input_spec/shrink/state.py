"""The least failing input so far, and ways to search among edits for a lesser one."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from cpjudge.blob import Blob
from cpjudge.input_spec.check.reader import read_record, validate
from cpjudge.input_spec.check.tokens import InvalidInput
from cpjudge.input_spec.draw.sizes import facts_of
from cpjudge.input_spec.nodes import Record, Spec
from cpjudge.input_spec.render import render
from cpjudge.input_spec.shrink.slots import Edits, Slot, SlottedInput, apply_edits

# Given inputs in order of preference, returns the first that fails, or None. It may read ahead.
FirstFailing = Callable[[Iterator[bytes]], bytes | None]

MOST_BLOCKS = 64  # Blocks tried for each width. This ends the work on an input that stays large.
FEW = 14  # Up to this many elements, every pair of them is tried.


class Stopped(Exception):
    """The caller wants the shrinking to end."""


class Shrinker:
    def __init__(
        self, spec: Spec, data: bytes, first_failing: FirstFailing, stop: Callable[[], bool]
    ) -> None:
        self.spec = spec
        self.first_failing = first_failing
        self.stop = stop
        self.counts = facts_of(spec).counts
        self.passed: set[bytes] = set()
        self.steps = 0
        self.taken = 0  # The number of the candidate that the last step took.
        self.data = data

    def move_to(self, data: bytes) -> None:
        self.data = data
        parts = apply_edits(self.spec, read_record(self.spec, data), {}, self.counts)
        assert parts is not None  # It is valid, so it fits already.
        self.best = parts
        self.size = validate(self.spec, Blob(data))
        self.cost = self.cost_of(parts, self.size)

    def cost_of(self, parts: SlottedInput, size: int | None) -> tuple[Any, ...]:
        return abs(size or 0), *parts.cost()

    def take(self, edits: Iterable[Edits]) -> bool:
        """Moves to the first edited input that is valid, costs less, and fails."""
        record = self.best.record
        return self.take_record((record, each) for each in edits)

    def take_record(self, candidates: Iterable[tuple[Record, Edits]]) -> bool:
        offered: dict[bytes, int] = {}

        def inputs() -> Iterator[bytes]:
            for number, candidate in enumerate(candidates):
                if self.stop():
                    return
                data = self.admit(apply_edits(self.spec, *candidate, self.counts))
                if data is not None and (key := _key(data)) not in offered:
                    offered[key] = number
                    yield data

        failing = self.first_failing(inputs())
        found = None if failing is None else _key(failing)
        # Only those before the find are known to pass, however far the caller read ahead.
        for key, number in offered.items():
            if failing is not None and key == found:
                self.move_to(failing)
                self.steps, self.taken = self.steps + 1, number
                return True
            self.passed.add(key)
        if self.stop():
            raise Stopped
        return False

    def admit(self, parts: SlottedInput | None) -> bytes | None:
        """The input's bytes, if it is worth a run."""
        if parts is None:
            return None
        data = render(self.spec, parts.record)
        if _key(data) in self.passed:
            return None
        try:
            size = validate(self.spec, Blob(data))
        except InvalidInput:
            return None
        return data if self.cost_of(parts, size) < self.cost else None

    def take_least(self, edits_at: Callable[[int], Iterable[Edits]], now: int) -> bool:
        """Moves to the least step from 0 up to `now` whose edits fail, if failure is monotonic.

        Each step also tries its near neighbours, which gets past conditions such as being even.
        """
        record, steps = self.best.record, self.steps

        def fails(*wanted: int) -> bool:
            return self.take_record((record, edits) for step in wanted for edits in edits_at(step))

        if now <= 0 or fails(*range(min(now, 2))) or now <= 2:
            return self.steps > steps
        stride = next((s for s in (1, 2, 3, 4, 10) if s < now - 1 and fails(now - s)), 0)
        if not stride:
            # No step just below fails, so bisection is of no use. Try a few scattered ones.
            return fails(*sorted({*range(2, min(now, 6)), now // 10, now // 3, now // 2}))
        offset, high = (now - stride) % stride, (now - stride) // stride
        low = -1
        while high - low > 1:
            # Bisect the number of digits first: the answer is usually far below `now`.
            wide = high > 8 * (low + 2)
            middle = (
                1 << ((low + 2).bit_length() + high.bit_length()) // 2 - 1
                if wide
                else (low + high) // 2
            )
            low, high = (low, middle) if fails(middle * stride + offset) else (middle, high)
        return True


def _key(data: bytes) -> bytes:
    return hashlib.blake2b(data, digest_size=12).digest()


def widths(count: int) -> list[int]:
    halves = [count >> shift for shift in range(1, count.bit_length())]
    return sorted({*halves, *range(1, min(count, 4) + 1)}, reverse=True)


def starts(count: int, width: int) -> list[int]:
    every = range(0, count - width + 1, width if count > FEW and width > 4 else 1)
    most = max(2, min(MOST_BLOCKS, 100_000 // max(count, 1)))
    return list(every[:: len(every) // most // 2 * 2 + 1])


def sweep(shrinker: Shrinker, edits_from: Callable[[int], Iterator[tuple[int, Edits]]]) -> bool:
    """Take every edit that helps, each time going on from its place. False if none did."""
    place, steps = 0, shrinker.steps
    while True:
        seen: list[int] = []

        def edits(start: int = place, seen: list[int] = seen) -> Iterator[Edits]:
            for at, each in edits_from(start):
                seen.append(at)
                yield each

        if not shrinker.take(edits()):
            return shrinker.steps > steps
        place = seen[shrinker.taken]


def value_slots(shrinker: Shrinker) -> list[Slot]:
    slots = shrinker.best.slots
    return [s for s in slots if s.field.name not in shrinker.counts and s.field.kind != "graph"]
