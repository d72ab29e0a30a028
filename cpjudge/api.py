"""Judging from Python. `cpjudge` exports these names."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cpjudge.commands.run import RunOutcome, run, with_measured_time_limit
from cpjudge.errors import JudgeError, Warnings
from cpjudge.judging.cache import Cache
from cpjudge.judging.runner import LocalRunner
from cpjudge.model import Limits
from cpjudge.problems import load
from cpjudge.problems.problem import Problem
from cpjudge.problems.samples import with_sample_files
from cpjudge.problems.solutions import choose_solutions
from cpjudge.problems.units import MAX_MIB, MAX_SECONDS
from cpjudge.search.cached_judge import MOST_SKIPPING, NO_SKIPPING
from cpjudge.search.context import Context, Progress, settings_for

if TYPE_CHECKING:
    from cpjudge.commands.stress import StressOutcome

_MOST = Limits(MAX_SECONDS, MAX_MIB, MAX_MIB)
Names = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]


def load_problem(path: str | os.PathLike[str], *, trusted: bool = False) -> Problem:
    """Read a problem's folder or package. Its Python solutions will run on this interpreter.

    `trusted` is as `--no-sandbox`.
    """
    return load.load_problem(Path(path), sys.executable, trusted)


def judge(
    problem: Problem,
    solutions: Names = (),
    *,
    cases: Names = (),
    jobs: int | None = None,
    use_cache: bool = True,
    all_cases: bool = False,
    limits: Limits | None = None,
    sandbox: bool = False,
) -> RunOutcome:
    """Do what `judge run SOLUTION... --case GLOB...` does, and print nothing.

    `all_cases` is as `--all`.
    """
    names = _as_list(solutions)
    if problem.has_kept_finds:
        problem = _with_statement(problem, names, sandbox)
    problem = with_sample_files(problem, map(Path, names))
    with _opened(problem, jobs, use_cache, limits, sandbox) as context:
        chosen = choose_solutions(context.problem, names)
        options = NO_SKIPPING if all_cases else MOST_SKIPPING
        return run(context, chosen, _as_list(cases), bool(names), options)


def stress(
    problem: Problem,
    solutions: Names = (),
    *,
    seconds: float | None = None,
    rounds: int | None = None,
    seed: int = 0,
    generators: Names = (),
    max_size: int | None = None,
    save: bool = False,
    jobs: int | None = None,
    limits: Limits | None = None,
    sandbox: bool = False,
) -> StressOutcome:
    """Do what `judge stress` does, and print nothing. Only `save` writes a case."""
    from cpjudge.commands import stress as command

    if any(budget is not None and not budget > 0 for budget in (seconds, rounds)):
        raise JudgeError("`seconds` and `rounds` must be above zero.")
    names = _as_list(solutions)
    options = command.StressOptions(
        seed=seed,
        seconds=seconds,
        rounds=rounds,
        generators=tuple(_as_list(generators)),
        max_size=max_size,
        named=bool(names),
        save=save,
    )
    problem = with_sample_files(_with_statement(problem, names, sandbox), map(Path, names))
    with _opened(problem, jobs, True, limits, sandbox) as context:
        outcome = command.stress(
            context, command.solutions_to_stress(context.problem, names), options
        )
    if outcome.interrupted:
        raise KeyboardInterrupt
    return outcome


def _with_statement(problem: Problem, names: Sequence[str], sandbox: bool) -> Problem:
    """The problem, checked as its statement says. That may lie beside a named file."""
    from cpjudge.problems.statements import with_stated_checking

    sources = tuple(Path(name).absolute() for name in names if os.path.isfile(name))
    problem = dataclasses.replace(problem.with_options(sandbox=sandbox), named_sources=sources)
    return with_stated_checking(problem)


@contextlib.contextmanager
def _opened(
    problem: Problem, jobs: int | None, use_cache: bool, limits: Limits | None, sandbox: bool
) -> Iterator[Context]:
    """A context for judging the problem under these options. Its runner is closed afterwards."""
    if limits and not all(0 < limit <= most for limit, most in zip(limits, _MOST, strict=True)):
        raise JudgeError(f"each limit must be above zero and at most as in {_MOST}.")
    time_s, memory_mib, output_mib = limits or (None, None, None)
    problem = problem.with_options(time_s, memory_mib, output_mib, sandbox)
    settings = settings_for(problem)
    with contextlib.closing(LocalRunner(settings, jobs)) as runner:
        warnings = Warnings([*problem.warnings, *runner.warnings])
        cache = Cache(settings.cache, use_cache)
        yield with_measured_time_limit(Context(problem, runner, cache, Progress(), warnings))


def _as_list(names: Names) -> list[str]:
    listed = [names] if isinstance(names, str | os.PathLike) else names
    return [os.fspath(name) for name in listed]
