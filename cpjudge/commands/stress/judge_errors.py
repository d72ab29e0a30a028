"""The rounds in which a reference, checker or interactor failed. A search goes on past a few."""

from __future__ import annotations

from collections.abc import Iterator

from cpjudge.commands.stress.coverage import Coverage
from cpjudge.search.findings import Finding

_ENOUGH_TO_GIVE_UP = 5  # If they also outnumber the rounds that were checked.


class JudgeErrors:
    def __init__(self, coverage: Coverage) -> None:
        self._coverage = coverage
        self._errors: list[Finding] = []

    def add(self, error: Finding) -> None:
        self._errors.append(error)

    @property
    def are_too_many(self) -> bool:
        count = len(self._serious())
        return count >= _ENOUGH_TO_GIVE_UP and count > self._coverage.checked

    def take_first(self) -> list[Finding]:
        """The one to report as a failure, if there is one. No warning is then needed."""
        if first := self._serious()[:1]:
            self._errors = []
        return first

    def warnings(self) -> Iterator[str]:
        shortest_first = sorted(self._errors, key=lambda error: error.case.input.size)
        if slow := [error for error in shortest_first if error.reference_was_slow]:
            size = "" if slow[0].case.size is None else f" at size {slow[0].case.size}"
            yield f"the sizes were lowered{size}, where {slow[0].result.message}."
        if others := [error for error in shortest_first if not error.reference_was_slow]:
            yield (
                f"{len(others)} of the inputs got JE, and were passed over. "
                f"On {others[0].input[:60]!r}: {others[0].result.message}"
            )

    def _serious(self) -> list[Finding]:
        """A slow reference is helped by lower sizes, so it counts only if it never answered."""
        others = [error for error in self._errors if not error.reference_was_slow]
        return others if self._coverage.checked else others or self._errors
