"""Whose word is taken for the answer to an input that no case holds."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from cpjudge.model import Program, Solution, Verdict
from cpjudge.workflows.answers import reference_for, references_of
from cpjudge.workflows.run import RunOutcome

_QUICK_TO_START = ("c", "python")


class Oracles(NamedTuple):
    references: tuple[Solution, ...] = ()  # The tightest bound first.
    correct: tuple[Solution, ...] = ()  # For the sizes that no reference covers.

    @classmethod
    def of(cls, baseline: RunOutcome, passing: Sequence[Solution]) -> Oracles:
        unusable = (Verdict.SKIPPED, Verdict.CE)
        broken = {one.name for one in baseline.solutions if one.verdict in unusable}
        references = [one for one in references_of(baseline.problem) if one.name not in broken]
        correct = [one for one in passing if is_correct_at_every_size(one)]
        # By language and not by measured time, so that every audit has the same answers.
        correct.sort(key=lambda one: one.program.language.family not in _QUICK_TO_START)
        return cls(tuple(references), tuple(correct))

    @property
    def greatest_size(self) -> float:
        bounds = (one.reference_up_to or 0 for one in self.references)
        return math.inf if self.correct else max(bounds, default=math.inf)

    def answering(self, size: int | None) -> Solution | None:
        return reference_for(self.references, size) or next(iter(self.correct), None)

    def seconding(self, size: int | None) -> list[Program]:
        """Those that must accept the answer, if it is not a reference's."""
        is_trusted = reference_for(self.references, size) is not None
        return [] if is_trusted else [one.program for one in self.correct[1:]]


def is_correct_at_every_size(solution: Solution) -> bool:
    return solution.should_pass and solution.reference_up_to in (None, math.inf)
