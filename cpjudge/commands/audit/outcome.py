"""What an audit is asked, and what it hands back."""

from __future__ import annotations

from pathlib import Path
from typing import Literal, NamedTuple

from cpjudge.commands.audit.mutators import Mutation
from cpjudge.model import Problem, Program
from cpjudge.search.findings import Finding

# Only a `hole` fails the audit. `unfinished` had its search cut short; `unsearched` had no inputs.
SurvivorStatus = Literal[
    "hole", "possibly equivalent", "undefined", "flaky", "unfinished", "unsearched"
]


class AuditOptions(NamedTuple):
    seconds: float = 60.0
    rounds: int = 200  # Small inputs for each survivor. The same ones in every audit.
    seed: int = 0
    fix: bool = False


class Survivor(NamedTuple):
    """A wrong program that passes every case: a mutant, or a solution that is expected to fail."""

    solution: str
    program: Program
    mutation: Mutation | None
    status: SurvivorStatus
    counterexample: Finding | None = None
    group: str = ""  # If it passes only this group's cases.


class MutantCounts(NamedTuple):
    """What became of one solution's mutants."""

    solution: str
    killed: int = 0
    timed_out: int = 0  # Of those killed.
    survivors: tuple[Survivor, ...] = ()
    not_built: int = 0
    not_judged: int = 0  # They met a JE.
    not_reached: int = 0

    @property
    def total(self) -> int:
        return self.killed + len(self.survivors)


class Timing(NamedTuple):
    """A solution's longest run, without its language's allowance."""

    solution: str
    case: str
    cpu_s: float
    at_least: bool = False  # It was stopped.


class TimeAdvice(NamedTuple):
    suggested_s: float | None  # None if no limit would work, or too little was measured.
    slowest_correct: Timing
    fastest_too_slow: Timing | None
    separates: bool  # False if the present limit is known to leave too little margin.
    lacks_largest: bool = False  # No case has the greatest size.


class Fix(NamedTuple):
    cases: tuple[str, ...] = ()  # Their names.
    files: tuple[Path, ...] = ()
    still_open: int = 0
    error: str = ""  # Why the cases could not be written.

    def joined(self, other: Fix) -> Fix:
        return Fix(
            tuple(dict.fromkeys(self.cases + other.cases)),
            tuple(dict.fromkeys(self.files + other.files)),
            self.still_open + other.still_open,
            self.error or other.error,
        )


class AuditOutcome(NamedTuple):
    problem: Problem
    cases: int
    seconds: float
    scores: tuple[MutantCounts, ...]
    uncaught: tuple[Survivor, ...]  # Wrong solutions that pass every case, or all of a group.
    unreached: tuple[str, ...]
    advice: TimeAdvice | None
    inputs: int  # How many each survivor was tried on.
    surprises: tuple[str, ...] = ()  # Solutions that are not as expected, in words.
    warnings: tuple[str, ...] = ()
    omissions: tuple[str, ...] = ()  # What could not be done, and why.
    fix: Fix | None = None
    interrupted: bool = False
    gaps: tuple[str, ...] = ()  # What else it did not check, each as a clause.

    @property
    def survivors(self) -> list[Survivor]:
        return [survivor for score in self.scores for survivor in score.survivors]

    @property
    def proven(self) -> list[Survivor]:
        return [
            survivor for survivor in (*self.uncaught, *self.survivors) if survivor.counterexample
        ]

    @property
    def holes(self) -> int:
        return len(self.proven) + len(self.unreached)

    @property
    def not_reached(self) -> int:
        """Mutants that were not run on every case, or whose search was cut short."""
        unfinished = sum(survivor.status == "unfinished" for survivor in self.survivors)
        return unfinished + sum(score.not_reached for score in self.scores)

    @property
    def ok(self) -> bool:
        return not (self.holes or self.surprises or self.interrupted)
