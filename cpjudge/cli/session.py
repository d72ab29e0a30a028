"""From parsed arguments to a problem, a runner and a cache."""

from __future__ import annotations

import argparse
import contextlib
import sys
from collections.abc import Iterator

from cpjudge.cli.loose import find_format, guess_roles, with_named_programs
from cpjudge.cli.overrides import with_overrides
from cpjudge.cli.report_files import check_report_files
from cpjudge.cli.terminal import ProgressBar, warn
from cpjudge.commands.run import with_measured_time_limit
from cpjudge.errors import JudgeError, Warnings
from cpjudge.execution.builds import Settings
from cpjudge.execution.commands import stack_mib, wanted_stack_mib
from cpjudge.judging.cache import Cache
from cpjudge.judging.runner import LocalRunner, Runner
from cpjudge.model import Problem
from cpjudge.problems.load import load_problem
from cpjudge.search.context import Context, settings_for


def open_problem(args: argparse.Namespace) -> Problem:
    """The problem, with the command line's limits. Prints its warnings."""
    format = find_format(args)
    check_report_files(args, format)
    if args.sandbox and args.no_sandbox:
        raise JudgeError("--sandbox and --no-sandbox cannot be combined. Give one of them.")
    problem = load_problem(format, args.python, is_trusted=args.no_sandbox)
    problem = problem.with_options(args.time_limit, args.memory_limit, sandbox=args.sandbox)
    if getattr(args, "guesses_roles", False):
        guess_roles(args, problem)
    problem = with_overrides(with_named_programs(problem, args), args)
    if getattr(args, "group", None) is not None:
        from cpjudge.problems.groups import group_named, narrowed

        problem = narrowed(problem, group_named(problem, args.group))
    limits = problem.limits
    warn(problem.warnings)
    if stack_mib(limits) < wanted_stack_mib(limits):
        warn(
            [
                f"the stack is limited to {stack_mib(limits)} MiB by this shell (ulimit -Hs), so "
                "deep recursion may crash here and pass elsewhere."
            ]
        )
    return problem


@contextlib.contextmanager
def open_session(
    args: argparse.Namespace, problem: Problem, cached: bool = True, show_warnings: bool = True
) -> Iterator[Context]:
    """However the block ends, nothing is left running and the progress bar is gone.

    Then the warnings are printed, unless the command's own report is to show them.
    """
    settings = settings_for(problem, cached)._replace(cold=args.cold, debug=args.debug)
    cache = Cache(settings.cache, may_read=not getattr(args, "no_cache", False))
    progress, warnings = ProgressBar(), Warnings(problem.warnings)
    with contextlib.closing(_runner(args, problem, settings)) as runner:
        warn(early := runner.warnings)
        try:
            yield with_measured_time_limit(Context(problem, runner, cache, progress, warnings))
        finally:
            progress.clear()
        warn(runner.warnings[len(early) :])  # A cluster learns of some only as it works.
        warn(each for each in warnings if show_warnings and each not in problem.warnings)


def _runner(args: argparse.Namespace, problem: Problem, settings: Settings) -> Runner:
    if args.cluster is None:
        try:
            return LocalRunner(settings, args.jobs)
        except JudgeError as error:
            if not (problem.sandbox and problem.root.is_file()):
                raise
            raise JudgeError(
                f"an archive's programs run in the sandbox, but {error}\n"
                "Or, if you trust the archive, add --no-sandbox."
            ) from None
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
