"""Judging from Python. `cpjudge` exports these names."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from cpjudge.errors import JudgeError, ProblemError
from cpjudge.judging.cache import Cache
from cpjudge.judging.runner import LocalRunner
from cpjudge.model import Problem, Result, Verdict
from cpjudge.problems import load
from cpjudge.problems.solutions import choose_solutions
from cpjudge.workflows.context import Context, Progress, settings_for
from cpjudge.workflows.run import RunOutcome, SolutionOutcome, run, with_measured_time_limit

__all__ = [
    "JudgeError",
    "Problem",
    "ProblemError",
    "Result",
    "RunOutcome",
    "SolutionOutcome",
    "Verdict",
    "judge",
    "load_problem",
]


def load_problem(path: str | os.PathLike[str]) -> Problem:
    """Read a problem's folder or package. Its Python solutions will run on this interpreter."""
    return load.load_problem(Path(path), sys.executable)


def judge(
    problem: Problem,
    solutions: Sequence[str] = (),
    *,
    cases: Sequence[str] = (),
    jobs: int | None = None,
    use_cache: bool = True,
) -> RunOutcome:
    """Do what `judge run SOLUTION... --case GLOB...` does, and print nothing."""
    chosen = choose_solutions(problem, solutions)
    settings = settings_for(problem)
    with contextlib.closing(LocalRunner(settings, jobs)) as runner:
        context = Context(problem, runner, Cache(settings.cache, use_cache), Progress())
        return run(with_measured_time_limit(context), chosen, cases, named=bool(solutions))
