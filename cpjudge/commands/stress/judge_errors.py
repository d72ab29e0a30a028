"""The rounds in which a reference, checker or interactor failed. A search goes on past a few."""

from __future__ import annotations

from collections.abc import Iterator

from cpjudge.commands.stress.outcome import Coverage
from cpjudge.model import Verdict
from cpjudge.search.findings import Finding
from cpjudge.search.rounds import Round

_ENOUGH_TO_GIVE_UP = 5  # If they also outnumber the rounds that were checked.


class JudgeErrors:
    def __init__(self, coverage: Coverage) -> None:
        self._coverage = coverage
        # Each round has its number. A reference that is only slow is helped by lower sizes.
        self._slow: list[tuple[Round, int]] = []
        self._others: list[tuple[Round, int]] = []

    def can_pass_over(self, played: Round) -> bool:
        """Whether the search can go on as it is. If the round has only JEs, it is noted here."""
        if any(failure.verdict is not Verdict.JE for failure in played.failures):
            return False
        was_slow = played.failures[0].reference_was_slow
        (self._slow if was_slow else self._others).append((played, self._coverage.rounds))
        return not (was_slow or self.are_too_many)

    @property
    def are_too_many(self) -> bool:
        count = len(self._unexcused)
        return count >= _ENOUGH_TO_GIVE_UP and count > self._checked

    def take_first(self) -> tuple[Round, int] | None:
        """The one to report as a failure, if there is one. No warning is then needed."""
        first = next(iter(self._unexcused), None)
        if first:
            self._slow, self._others = [], []
        return first

    def warnings(self) -> Iterator[str]:
        def shortest(rounds: list[tuple[Round, int]]) -> Finding:
            return min(
                (played.failures[0] for played, _ in rounds), key=lambda f: f.case.input.size
            )

        if self._slow:
            failure = shortest(self._slow)
            size = "" if failure.case.size is None else f" at size {failure.case.size}"
            yield f"the sizes were lowered{size}, where {failure.result.message}."
        if self._others:
            failure = shortest(self._others)
            yield (
                f"{len(self._others)} of the inputs got JE, and were passed over. "
                f"On {failure.input[:60]!r}: {failure.result.message}"
            )

    @property
    def _checked(self) -> int:
        return self._coverage.rounds - self._coverage.unchecked

    @property
    def _unexcused(self) -> list[tuple[Round, int]]:
        return self._others if self._checked else self._others + self._slow
