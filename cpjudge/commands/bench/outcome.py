"""What a bench is asked, and what it finds."""

from __future__ import annotations

import math
from typing import NamedTuple

from cpjudge.commands.bench.growth import Curve
from cpjudge.commands.run import RunOutcome
from cpjudge.model import Case, Result
from cpjudge.problems.problem import Problem
from cpjudge.search.expectations import SolutionOutcome
from cpjudge.search.generators import Generator, SpecGenerator


class BenchOptions(NamedTuple):
    seconds: float | None = None  # For the whole bench, but for the search of `worst`.
    patterns: tuple[str, ...] = ()
    size: int | None = None
    generator: str | None = None
    scale: bool = False
    named: bool = False  # The user chose the solutions, so each one matters.
    debug: bool = False
    shape: str | None = None
    worst: bool = False  # Rank on every solution's worst input too, and grow each on its own.
    max_size: int | None = None  # Where growing ends. By default, at the bound or at `size`.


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
    slowest_s: float  # On its slowest case, with start-up.
    limit_share: float  # That, over its language's time limit.
    memory_mib: float
    memory_is_upper_bound: bool


class Entry(NamedTuple):
    checked: SolutionOutcome
    speed: Speed | None  # None for a solution that failed.
    curve: Curve | None = None
    source: str = ""  # What made the curve's inputs, in words.
    failure: tuple[Case, Result] | None = None  # What ended the curve.

    @property
    def name(self) -> str:
        return self.checked.name


class BenchOutcome(NamedTuple):
    checks: RunOutcome  # A solution's first failure ends its checks; the rest are SKIPPED.
    entries: tuple[Entry, ...]  # The fastest first, and then those with no rank.
    cases: tuple[str, ...]
    timed: tuple[str, ...]
    size: int | None  # If the cases share one.
    size_name: str
    seconds: float
    generator: Generator | None = None  # What made the inputs that are not the problem's own cases.
    bound: int | None = None  # The problem's largest size, where inputs were made.
    obstacle: str = ""  # Why some size of input could not be made.
    asked_s: float = math.inf  # What `seconds` should have been at most.
    checking_s: float = 0  # The part of `seconds` that went to builds and checks.

    @property
    def problem(self) -> Problem:
        return self.checks.problem

    @property
    def is_guessed(self) -> bool:
        """Whether the inputs that were made follow a guessed spec, and so may be invalid."""
        return isinstance(self.generator, SpecGenerator) and self.generator.is_guess

    @property
    def ok(self) -> bool:
        return self.checks.ok
