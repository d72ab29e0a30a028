"""From parsed arguments to a problem, a runner and a cache."""

from __future__ import annotations

import argparse
import contextlib
import dataclasses
import sys
from collections.abc import Iterator
from pathlib import Path

from cpjudge.cli.output import check_report_files
from cpjudge.cli.terminal import ProgressBar, warn
from cpjudge.errors import JudgeError
from cpjudge.execution.builds import Settings
from cpjudge.execution.commands import stack_mib, wanted_stack_mib
from cpjudge.judging.cache import Cache
from cpjudge.judging.runner import LocalRunner, Runner
from cpjudge.model import Problem
from cpjudge.problems.load import find_problem, load_problem
from cpjudge.workflows.context import Context, settings_for
from cpjudge.workflows.run import with_measured_time_limit


def problem_folder(args: argparse.Namespace) -> Path:
    """`-C DIR`, else the nearest problem at or above the current folder, else judge.py's."""
    folder: Path | None = args.folder or find_problem(Path.cwd()) or args.home
    if folder is None and getattr(args, "input", None):
        return Path.cwd()
    if folder is None:
        raise JudgeError(
            "there is no problem in this folder or above it. Name one with -C DIR, or start one "
            "with: judge init DIR"
        )
    return folder


def open_problem(args: argparse.Namespace) -> Problem:
    """The problem, with the command line's limits. Prints its warnings."""
    check_report_files(args)
    problem = load_problem(problem_folder(args), args.python)
    limits = problem.limits
    limits = limits._replace(
        time_s=args.time_limit or limits.time_s, memory_mib=args.memory_limit or limits.memory_mib
    )
    warn(problem.warnings)
    if stack_mib(limits) < wanted_stack_mib(limits):
        warn(
            [
                f"the stack is limited to {stack_mib(limits)} MiB by this shell (ulimit -Hs), so "
                "deep recursion may crash here and pass elsewhere."
            ]
        )
    return dataclasses.replace(
        problem,
        limits=limits,
        time_rule=None if args.time_limit else problem.time_rule,
        sandbox=problem.sandbox or args.sandbox,
    )


@contextlib.contextmanager
def open_session(
    args: argparse.Namespace, problem: Problem, cached: bool = True
) -> Iterator[Context]:
    """However the block ends, nothing is left running and the progress bar is gone."""
    settings = settings_for(problem, cached)._replace(cold=args.cold, debug=args.debug)
    cache = Cache(settings.cache, may_read=not getattr(args, "no_cache", False))
    progress = ProgressBar()
    with contextlib.closing(_runner(args, settings)) as runner:
        warn(early := runner.warnings)
        try:
            yield with_measured_time_limit(Context(problem, runner, cache, progress))
        finally:
            progress.clear()
        warn(runner.warnings[len(early) :])  # A cluster learns of some only as it works.


def _runner(args: argparse.Namespace, settings: Settings) -> Runner:
    if args.cluster is None:
        return LocalRunner(settings, args.jobs)
    try:
        from cpjudge.judging.cluster.runner import ClusterRunner
    except ImportError as error:
        raise JudgeError(f"--cluster needs Dask ({error}). {_how_to_get_dask(args)}") from None
    return ClusterRunner(args.cluster, settings, args.jobs)


def _how_to_get_dask(args: argparse.Namespace) -> str:
    import shlex

    pip = f"{shlex.quote(sys.executable)} -m pip install"
    if args.home is None:
        return f"Install it: {pip} 'cpjudge[cluster]'"
    checkout = shlex.quote(f"{args.home}[cluster]")
    return f"Install this checkout with it, in a virtual environment if pip asks: {pip} {checkout}"
