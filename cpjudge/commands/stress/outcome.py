"""What a stress run is asked, and what it hands back."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from cpjudge.model import Case, Problem, Solution, Verdict
from cpjudge.search.findings import Finding
from cpjudge.search.generators import Generator
from cpjudge.search.rounds import Round

_REPEATS_TO_SUSPECT = 10


class StressOptions(NamedTuple):
    seed: int = 0
    seconds: float | None = None  # For the search.
    rounds: int | None = None
    shrink_seconds: float = 20.0  # For each failure. With 0 it is neither repeated nor shrunk.
    generators: tuple[str, ...] = ()  # By default, all of them and the spec.
    max_size: int | None = None
    named: bool = False  # The user chose the solutions, so each one matters.
    given: tuple[Case, ...] = ()  # Try these in place of generated inputs.
    written_cases: bool = True  # When the search finds nothing, try the problem's own cases.
    uniform: bool = False  # Plain random testing from the spec, as a baseline.
    save: bool = False
    fail_fast: bool = False  # End at the first failure, though other solutions may have theirs.

    @property
    def search_s(self) -> float:
        return self.seconds or (math.inf if self.rounds else 10.0)


class Coverage:
    """Counts what a search has played."""

    def __init__(self) -> None:
        self.by_generator: Counter[str] = Counter()  # Rounds, by name.
        self.sizes: tuple[int, int] | None = None  # The least and the greatest.
        self.unchecked = 0  # Rounds with no answer, which could show only crashes and limits.
        self.cases = 0  # Inputs that were not generated. They are not rounds.
        self.checked_cases = 0
        self.refused = 0  # Inputs from the spec that turned out invalid. They are not rounds.
        self.last_refusal = ""
        self.distinct_refused: set[str] = set()
        self.undrawable = 0
        self._digests: defaultdict[Generator, set[int]] = defaultdict(set)
        self._sizes_asked: defaultdict[Generator, set[int | None]] = defaultdict(set)

    @property
    def rounds(self) -> int:
        return self.by_generator.total()

    @property
    def distinct(self) -> int:
        return len(set().union(*self._digests.values()))

    def add(self, played: Round) -> None:
        if (generator := played.request.generator) is None:
            self.cases += 1
            self.checked_cases += played.checked
            return
        self.by_generator[generator.name] += 1
        self._digests[generator].add(int(played.digest[:15], 16))
        self._sizes_asked[generator].add(played.request.size)
        self.unchecked += not played.checked
        if played.size is not None:
            seen = (played.size, *(self.sizes or ()))
            self.sizes = min(seen), max(seen)

    def warnings(self) -> Iterator[str]:
        yield from self.generator_faults()
        if self.undrawable:
            yield f"{self.undrawable} rounds were skipped: no input that meets the spec was found."
        if self.refused > self.by_generator["spec"]:
            yield (
                f"{self.refused:,} of the spec's inputs were refused, and skipped. A tighter spec "
                "or a generator would test more."
            )

    def generator_faults(self) -> Iterator[str]:
        for generator, digests in self._digests.items():
            rounds, distinct = self.by_generator[generator.name], len(digests)
            sizes = len(self._sizes_asked[generator])
            repeats = rounds - sizes if distinct > 1 else rounds
            is_stuck = distinct <= sizes and repeats >= _REPEATS_TO_SUSPECT
            if not generator.takes("seed"):
                if len(self._digests) == 1 or is_stuck:
                    yield f"the {generator.title} has no {{seed}}, so it repeats its inputs."
            elif is_stuck and not generator.draws_from_spec:
                yield (
                    f"the generator {generator.name} gave only {distinct} distinct input"
                    f"{'s' * (distinct != 1)} in {rounds} rounds. Does it use the seed that "
                    "it is given as an argument?"
                )


class StressOutcome(NamedTuple):
    problem: Problem
    solutions: tuple[Solution, ...]  # Those that ran.
    seed: int
    seconds: float
    coverage: Coverage
    counterexamples: tuple[Finding, ...]
    checked_against: tuple[str, ...] = ()  # References, or solutions brought in to cross-check.
    warnings: tuple[str, ...] = ()
    shortfall: str = ""  # Why a run with no counterexample is no evidence either.
    interrupted: bool = False
    gaps: tuple[str, ...] = ()  # What the search did not check, each as a clause.
    guessed: bool = False  # The inputs came from a spec that was guessed from the cases.

    def __repr__(self) -> str:
        """Short, since pytest prints it for a failed assertion."""
        found = self.shortfall or list(self.counterexamples)
        return f"<stress, {self.rounds} rounds with seed {self.seed}: {found}>"

    @property
    def rounds(self) -> int:
        return self.coverage.rounds

    @property
    def ok(self) -> bool:
        return not (self.counterexamples or self.shortfall or self.interrupted)

    @property
    def judge_failed(self) -> bool:
        verdicts = (failure.result.verdict for failure in self.counterexamples)
        return bool(self.shortfall) or Verdict.JE in verdicts
