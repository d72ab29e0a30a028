"""What a stress run is asked, and what it hands back."""

from __future__ import annotations

from typing import Literal, NamedTuple

from cpjudge.model import Case, Problem, Result, Solution, Verdict
from cpjudge.problems.saving import Saved
from cpjudge.workflows.answers import Camp

Shrinking = Literal["finished", "out of time", "interrupted", "not tried"]


class Options(NamedTuple):
    seed: int = 0
    seconds: float = 10.0  # For the search. May be infinite.
    rounds: int | None = None
    shrink_seconds: float = 20.0  # For each find. With 0 it is neither repeated nor shrunk.
    generators: tuple[str, ...] = ()  # By default, all of them and the spec.
    max_size: int | None = None
    named: bool = False  # The user chose the solutions, so each one matters.
    given: tuple[Case, ...] = ()  # Try these in place of generated inputs.
    written_cases: bool = True  # When the search finds nothing, try the problem's own cases.
    strategies: bool = True  # Starting Hypothesis takes most of a second.
    references: tuple[Solution, ...] | None = None  # In place of the problem's; tightest first.
    uniform: bool = False  # Plain random testing from the spec, as a baseline.


class Find(NamedTuple):
    """A counterexample. A CE has no input, and a JE is the problem's fault."""

    solution: Solution
    case: Case  # With the shrunk input, its size, and its answer if one is known.
    result: Result
    camps: tuple[Camp, ...] = ()  # Set for a dispute, in which `solution` is just the first.
    reference: str = ""  # Whose output the answer is; empty if solutions only agreed on it.
    source: str = ""  # Such as "the spec" or "generator uniform".
    round: int | None = None  # Counted from 1. None for an input that was not generated.
    first_size: int | None = None  # Before shrinking.
    first_bytes: int = 0
    shrinking: Shrinking = "not tried"
    flaky: bool = False
    saved: Saved | None = None

    @property
    def names(self) -> tuple[str, ...]:
        """Every solution that it counts against."""
        return tuple(name for camp in self.camps for name in camp.names) or (self.solution.name,)


class Coverage(NamedTuple):
    rounds: int = 0
    distinct: int = 0
    sizes: tuple[int, int] | None = None  # The least and the greatest.
    unchecked: int = 0  # Rounds with no answer, which could show only crashes and limits.
    by_source: tuple[tuple[str, int], ...] = ()  # Rounds, by generator's name.
    cases: int = 0  # Inputs that were not generated. They are not rounds.


class StressOutcome(NamedTuple):
    problem: Problem
    solutions: tuple[Solution, ...]  # Those that ran.
    seed: int
    seconds: float
    coverage: Coverage
    finds: tuple[Find, ...]
    checked_against: tuple[str, ...] = ()  # References, or solutions brought in to cross-check.
    warnings: tuple[str, ...] = ()
    shortfall: str = ""  # Why a run with no find is no evidence either.
    interrupted: bool = False

    @property
    def ok(self) -> bool:
        return not (self.finds or self.shortfall or self.interrupted)

    @property
    def judge_failed(self) -> bool:
        return bool(self.shortfall) or any(f.result.verdict is Verdict.JE for f in self.finds)
