"""What a stress run is asked, and what it hands back."""

from __future__ import annotations

import math
from typing import NamedTuple

from cpjudge.commands.stress.coverage import Coverage
from cpjudge.model import Case, Verdict
from cpjudge.problems.problem import Problem, Solution
from cpjudge.search.findings import Finding
from cpjudge.search.generators import SpecGenerator


class StressOptions(NamedTuple):
    seed: int = 0
    seconds: float | None = None  # For the search.
    rounds: int | None = None
    shrink_seconds: float = 20.0  # For each failure. With 0 it is neither repeated nor shrunk.
    generators: tuple[str, ...] = ()  # By default, all of them and the spec.
    max_size: int | None = None
    named: bool = False  # The user chose the solutions, so each one matters.
    given: tuple[Case, ...] = ()  # Try these in place of generated inputs.
    save: bool = False
    fail_fast: bool = False  # End at the first failure, though other solutions may have theirs.

    @property
    def search_s(self) -> float:
        """The search's time: as given, or else unlimited if a number of rounds ends it."""
        return self.seconds or (math.inf if self.rounds else 10.0)


class StressOutcome(NamedTuple):
    problem: Problem
    solutions: tuple[Solution, ...]  # Those that ran.
    seed: int
    seconds: float
    coverage: Coverage
    counterexamples: tuple[Finding, ...]
    checked_against: tuple[str, ...] = ()  # References, or solutions brought in to cross-check.
    warnings: tuple[str, ...] = ()
    why_no_verdict: str = ""  # Why a run with no counterexample is no evidence either.
    interrupted: bool = False
    not_checked: tuple[str, ...] = ()  # What the search did not check, each as a clause.
    spec_generator: SpecGenerator | None = None  # Only if its spec was inferred.
    size_name: str = ""  # The spec's name for the size, if it has one.

    def __repr__(self) -> str:
        """Short, since pytest prints it for a failed assertion."""
        found = self.why_no_verdict or list(self.counterexamples)
        return f"<stress, {self.rounds} rounds with seed {self.seed}: {found}>"

    @property
    def rounds(self) -> int:
        return self.coverage.rounds

    @property
    def guessed(self) -> bool:
        """Whether inputs came from a spec that was inferred."""
        return self.spec_generator is not None

    @property
    def ok(self) -> bool:
        return not (self.counterexamples or self.why_no_verdict or self.interrupted)

    @property
    def judge_failed(self) -> bool:
        verdicts = (failure.result.verdict for failure in self.counterexamples)
        return bool(self.why_no_verdict) or Verdict.JE in verdicts
