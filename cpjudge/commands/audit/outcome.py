"""What an audit is asked, and what it hands back."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, NamedTuple, get_args

from cpjudge.commands.audit.mutators import Mutation
from cpjudge.model import Program
from cpjudge.problems.problem import Problem
from cpjudge.search.expectations import SolutionOutcome
from cpjudge.search.findings import Finding

# Of a wrong program that passes every case. Only a `hole` fails the audit. `unfinished` had its
# search cut short, and `unsearched` had no inputs.
Survival = Literal["hole", "possibly equivalent", "undefined", "flaky", "unfinished", "unsearched"]
Status = Literal["killed", "timed out", "not built", "not judged", "not reached"] | Survival


class AuditOptions(NamedTuple):
    seconds: float = 60.0
    rounds: int = 200  # Small inputs for each survivor. The same ones in every audit.
    seed: int = 0
    fix: bool = False


class Suspect(NamedTuple):
    """A program that the cases should catch: a mutant, or a solution that is expected to fail."""

    solution: str
    program: Program
    start_s: float  # What the solution takes on its quickest case.
    mutation: Mutation | None = None
    group: str = ""  # If it passes only this group's cases.
    status: Status = "unfinished"
    killed_by: str = ""  # A case.
    counterexample: Finding | None = None
    error: str = ""  # The message of a JE that it met.
    doubt: str = ""  # A warning that a correct solution failed an input too.

    @classmethod
    def of(cls, judged: SolutionOutcome) -> Suspect:
        times_s = (result.cpu_s for result in judged.results if result.cpu_s is not None)
        return cls(judged.name, judged.solution.program, min(times_s, default=0))


class MutantCounts(NamedTuple):
    """What became of one solution's mutants."""

    solution: str
    mutants: tuple[Suspect, ...]

    def count_of(self, *statuses: Status) -> int:
        return sum(mutant.status in statuses for mutant in self.mutants)

    @property
    def killed(self) -> int:
        return self.count_of("killed", "timed out")

    @property
    def survivors(self) -> list[Suspect]:
        """The mutants that pass every case, in the order of the source."""
        survivors = (each for each in self.mutants if each.status in get_args(Survival))
        return sorted(survivors, key=lambda each: each.mutation or ())

    @property
    def total(self) -> int:
        """The mutants that were killed or survived, so not those unbuilt, unjudged or unreached."""
        return self.killed + len(self.survivors)

    def warnings(self) -> Iterator[str]:
        if errors := [mutant.error for mutant in self.mutants if mutant.error]:
            yield (
                f"{len(errors)} of the mutants of {self.solution} met a JE, which proves "
                f"nothing either way: {errors[0]}"
            )
        if doubts := [mutant.doubt for mutant in self.mutants if mutant.doubt]:
            yield doubts[0]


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
    uncaught: tuple[Suspect, ...]  # Wrong solutions that pass every case, or all of a group.
    unreached: tuple[str, ...]
    advice: TimeAdvice | None
    inputs: int  # How many each survivor was tried on.
    surprises: tuple[str, ...] = ()  # Solutions that are not as expected, in words.
    warnings: tuple[str, ...] = ()
    omissions: tuple[str, ...] = ()  # What could not be done, and why.
    fix: Fix | None = None
    interrupted: bool = False
    not_checked: tuple[str, ...] = ()  # What else it did not check, each as a clause.

    @property
    def survivors(self) -> list[Suspect]:
        return [survivor for score in self.scores for survivor in score.survivors]

    @property
    def proven(self) -> list[Suspect]:
        """The wrong programs that pass the cases, and that another input is known to break."""
        return [each for each in (*self.uncaught, *self.survivors) if each.counterexample]

    @property
    def holes(self) -> int:
        return len(self.proven) + len(self.unreached)

    @property
    def not_reached(self) -> int:
        """Mutants that were not run on every case, or whose search was cut short."""
        return sum(score.count_of("not reached", "unfinished") for score in self.scores)

    @property
    def ok(self) -> bool:
        return not (self.holes or self.surprises or self.interrupted)
