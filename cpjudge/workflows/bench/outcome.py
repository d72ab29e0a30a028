"""What a bench is asked, and what it finds."""

from __future__ import annotations

from typing import NamedTuple

from cpjudge.model import Problem, Result, Verdict
from cpjudge.workflows.bench.growth import Curve
from cpjudge.workflows.run import RunOutcome, SolutionOutcome


class Options(NamedTuple):
    seconds: float | None = None  # Builds and finding answers come on top.
    patterns: tuple[str, ...] = ()
    size: int | None = None
    generator: str | None = None
    scale: bool = False
    named: bool = False  # The user chose the solutions, so each one matters.
    debug: bool = False


class Speed(NamedTuple):
    """Times are CPU seconds for one case."""

    rank: int
    own_s: float  # The median, without start-up. This is what is ranked.
    interval_s: tuple[float, float]
    confidence: float
    total_s: float
    startup_s: float | None  # None if the language has no empty program.
    is_only_startup: bool
    blur_s: float  # Less work than this cannot be seen.
    rounds: int
    limit_share: float  # On its slowest case, with start-up.
    memory_mib: float
    memory_is_floor: bool
    is_warm: bool


class Entry(NamedTuple):
    checked: SolutionOutcome
    speed: Speed | None  # None for a solution that failed.
    curve: Curve | None = None

    @property
    def name(self) -> str:
        return self.checked.name

    @property
    def first_failure(self) -> Result | None:
        """Or why it was skipped."""
        results = self.checked.results
        if self.checked.verdict is Verdict.SKIPPED:
            return results[0]
        return next((result for result in results if result.verdict.failed), None)


class BenchOutcome(NamedTuple):
    checks: RunOutcome  # A solution's first failure ends its checks; the rest are SKIPPED.
    entries: tuple[Entry, ...]  # The fastest first, and then those with no rank.
    cases: tuple[str, ...]
    timed: tuple[str, ...]
    size: int | None  # If the cases share one.
    size_name: str
    seconds: float
    cold_startup_s: float | None = None  # Of a real interpreter, if any solution was a warm fork.
    source: str | None = None  # What made the inputs that are not the problem's own cases.
    bound: int | None = None  # The problem's largest size, where inputs were made.
    scaled: bool = False
    obstacle: str = ""  # Why some size of input could not be made.
    asked_s: float | None = None

    @property
    def problem(self) -> Problem:
        return self.checks.problem

    @property
    def ok(self) -> bool:
        return self.checks.ok
