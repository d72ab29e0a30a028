"""The shrinker's state: the least failing input so far, and trying others against it."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from cpjudge.blob import Blob
from cpjudge.spec.nodes import Record, Spec
from cpjudge.spec.ranges import facts_of
from cpjudge.spec.rendering import render
from cpjudge.spec.reshaping import Edits, Parts, reshaped
from cpjudge.spec.tokens import InvalidInput
from cpjudge.spec.validation import read_record, validate

# Given inputs in order of preference, returns the first that fails, or None. It may read ahead.
FirstFailing = Callable[[Iterator[bytes]], bytes | None]


class OutOfBudget(Exception):
    pass


class Descent:
    def __init__(
        self, spec: Spec, data: bytes, first_failing: FirstFailing, stop: Callable[[], bool]
    ) -> None:
        self.spec = spec
        self.first_failing = first_failing
        self.stop = stop
        self.counts = facts_of(spec).counts
        self.passed: set[bytes] = set()
        self.steps = 0
        self.taken = 0  # Which of its candidates the last step took.
        self.move_to(data)

    def move_to(self, data: bytes) -> None:
        parts = reshaped(self.spec, read_record(self.spec, data), {}, self.counts)
        assert parts is not None  # It is valid, so it fits already.
        self.data, self.best = data, parts
        self.size = validate(self.spec, Blob(data))
        self.weight = self.weigh(parts, self.size)

    def weigh(self, parts: Parts, size: int | None) -> tuple[Any, ...]:
        return abs(size or 0), *parts.weight()

    def take(self, edits: Iterable[Edits]) -> bool:
        """Moves to the first edited input that is valid, lighter, and fails."""
        record = self.best.record
        return self.take_record((record, each) for each in edits)

    def take_record(self, candidates: Iterable[tuple[Record, Edits]]) -> bool:
        offered: dict[bytes, int] = {}

        def inputs() -> Iterator[bytes]:
            for number, candidate in enumerate(candidates):
                if self.stop():
                    return
                data = self.admit(reshaped(self.spec, *candidate, self.counts))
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
            raise OutOfBudget
        return False

    def admit(self, parts: Parts | None) -> bytes | None:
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
        return data if self.weigh(parts, size) < self.weight else None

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
            # Already at an edge, or failing only here and there.
            return fails(*sorted({*range(2, min(now, 6)), now // 10, now // 3, now // 2}))
        offset, high = (now - stride) % stride, (now - stride) // stride
        low = -1
        while high - low > 1:
            # By magnitude first: thresholds are usually far below the value that was drawn.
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
