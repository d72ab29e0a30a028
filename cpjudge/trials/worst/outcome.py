"""What a search for one solution's worst input hands back."""

from __future__ import annotations

from typing import Literal, NamedTuple

from cpjudge.model import Case, Result, Solution, Verdict
from cpjudge.problems.saving import Saved
from cpjudge.trials.generators import InputRequest

Measure = Literal["time", "memory"]
LIMIT_VERDICTS = (Verdict.TLE, Verdict.MLE, Verdict.OLE)


def amount_in(result: Result, measure: Measure) -> float:
    return (result.cpu_s if measure == "time" else result.memory_mib) or 0.0


class WorstInput(NamedTuple):
    solution: Solution
    result: Result  # Of a run alone, unless `doubt` says otherwise.
    case: Case | None = (
        None  # None if the solution did not run. It has the answer, if one is known.
    )
    request: InputRequest = InputRequest()
    description: str = ""
    ratio: float | None = None  # To a random input with the same counts.
    tried: int = 0
    may_be_invalid: bool = False  # Nothing but a guessed spec has accepted the input.
    doubt: str = ""  # What there was no time for, as a clause.
    saved: Saved | None = None

    @property
    def name(self) -> str:
        return self.solution.name
