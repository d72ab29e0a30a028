"""What a search for one solution's worst input hands back."""

from __future__ import annotations

from typing import Literal, NamedTuple

from cpjudge.model import Case, Result, Solution, Verdict
from cpjudge.problems.saving import Saved
from cpjudge.search.findings import Finding
from cpjudge.search.generators import InputRequest

Measure = Literal["time", "memory"]
LIMIT_VERDICTS = (Verdict.TLE, Verdict.MLE, Verdict.OLE)


def amount_in(result: Result, measure: Measure) -> float:
    return (result.cpu_s if measure == "time" else result.memory_mib) or 0.0


class WorstInput(NamedTuple):
    find: Finding  # Its result is of a run alone, unless `doubt` says otherwise.
    request: InputRequest = InputRequest()
    ratio: float | None = None  # To a random input with the same counts.
    tried: int = 0
    doubt: str = ""  # What there was no time for, as a clause.

    @property
    def solution(self) -> Solution:
        return self.find.solution

    @property
    def name(self) -> str:
        return self.solution.name

    @property
    def result(self) -> Result:
        return self.find.result

    @property
    def case(self) -> Case | None:
        """None if the solution did not run."""
        return self.find.case if self.tried else None

    @property
    def description(self) -> str:
        return self.find.source

    @property
    def may_be_invalid(self) -> bool:
        return self.find.may_be_invalid

    @property
    def saved(self) -> Saved | None:
        return self.find.saved
