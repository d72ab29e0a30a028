"""From parsed arguments to a problem, a runner, a cache and a progress bar."""

from __future__ import annotations

import contextlib
import dataclasses
import sys
import time
from collections.abc import Iterator

from cpjudge.cli.loose import find_format, guess_roles, named_files, with_named_programs
from cpjudge.cli.options import Arguments
from cpjudge.cli.overrides import with_overrides
from cpjudge.cli.terminal import is_lively, size_of, warn
from cpjudge.errors import JudgeError, Warnings
from cpjudge.execution.builds import Settings
from cpjudge.execution.commands import stack_mib, wanted_stack_mib
from cpjudge.judging.cache import Cache
from cpjudge.judging.runner import LocalRunner, Runner
from cpjudge.problems.load import load_problem
from cpjudge.problems.problem import Problem
from cpjudge.problems.samples import with_sample_files
from cpjudge.report.text import safe
from cpjudge.search.context import Context, Progress, settings_for

_BAR_WIDTH = 24
_REDRAW_S = 0.08


def open_problem(args: Arguments) -> Problem:
    """The problem, with the command line's limits. Prints its warnings."""
    format = find_format(args)
    if args.report_files:
        from cpjudge.cli.report_files import check_report_files

        check_report_files(args, format)
    if args.sandbox and args.no_sandbox:
        raise JudgeError("--sandbox and --no-sandbox cannot be combined. Give one of them.")
    problem = load_problem(format, args.python, is_trusted=args.no_sandbox)
    problem = problem.with_options(args.time_limit, args.memory_limit, sandbox=args.sandbox)
    if args.guesses_roles:
        guess_roles(args, problem)
    problem = dataclasses.replace(problem, named_sources=tuple(named_files(args)))
    if args.statement is not None:
        from cpjudge.cli.statement import with_named_statement

        problem = with_named_statement(problem, args, args.statement)
    problem = with_overrides(with_named_programs(problem, args), args)
    problem = with_sample_files(problem, problem.named_sources)
    if args.group is not None:
        from cpjudge.problems.groups import group_named, narrowed

        problem = narrowed(problem, group_named(problem, args.group))
    warn(*problem.warnings)
    if (stack := stack_mib(problem.limits)) < wanted_stack_mib(problem.limits):
        warn(
            f"the stack is limited to {stack} MiB by this shell (ulimit -Hs), so "
            "deep recursion may crash here and pass elsewhere."
        )
    return problem


@contextlib.contextmanager
def open_session(
    args: Arguments, problem: Problem, cached: bool = True, show_warnings: bool = True
) -> Iterator[Context]:
    """Open a context. However the block ends, nothing is left running and the bar is gone.

    Then the warnings are printed, unless the command's own report is to show them.
    """
    settings = settings_for(problem, cached)._replace(cold=args.cold, debug=args.debug)
    cache = Cache(settings.cache, may_read=not args.no_cache)
    progress, warnings = _ProgressBar(), Warnings(problem.warnings)

    def command(name: str, *words: str) -> str:
        from cpjudge.cli.replay import command_line

        return command_line(args, name, *args.solutions, *words)

    with contextlib.closing(_runner(args, problem, settings)) as runner:
        early = runner.warnings
        warn(*early)
        try:
            context = Context(problem, runner, cache, progress, warnings, command)
            if problem.time_rule:
                from cpjudge.commands.run import with_measured_time_limit

                context = with_measured_time_limit(context)
            yield context
        finally:
            progress.clear()
        warn(*runner.warnings[len(early) :])  # A cluster learns of some only as it works.
        if show_warnings:  # `open_problem` has printed the problem's own.
            warn(*(each for each in warnings if each not in problem.warnings))


def _runner(args: Arguments, problem: Problem, settings: Settings) -> Runner:
    if args.cluster is None:
        try:
            return LocalRunner(settings, args.jobs)
        except JudgeError as error:
            is_confined_archive = problem.sandbox and problem.root.is_file()
            if not is_confined_archive:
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


def _how_to_get_dask(args: Arguments) -> str:
    import shlex

    pip = f"{shlex.quote(sys.executable)} -m pip install"
    if args.home is None:
        return f"Install it: {pip} 'cpjudge[cluster]'"
    checkout = shlex.quote(f"{args.home}[cluster]")
    return f"Install this checkout with it, in a virtual environment if pip asks: {pip} {checkout}"


class _ProgressBar(Progress):
    """One line on stderr, if that is a terminal."""

    def __init__(self) -> None:
        self._is_shown = is_lively(sys.stderr)
        self._label = ""
        self._total = self._done = 0.0  # In steps.
        self._drawn_at = 0.0

    def begin(self, label: str, total: float) -> None:
        self._label, self._total, self._done = label, total, 0
        self._draw("")

    def advance(self, steps: float = 1, note: str = "") -> None:
        self._done += steps
        if time.monotonic() - self._drawn_at > _REDRAW_S:
            self._draw(note)

    def clear(self) -> None:
        if self._drawn_at:
            self._write("")
            self._drawn_at = 0.0

    def _draw(self, note: str) -> None:
        if self._is_shown and self._total:
            filled = int(_BAR_WIDTH * min(1, self._done / self._total))
            bar = "#" * filled + "." * (_BAR_WIDTH - filled)
            count = note or f"{self._done:.0f}/{self._total:.0f}"
            # The last column stays empty, so that the line never wraps.
            self._write(safe(f"{self._label} [{bar}] {count}")[: size_of(sys.stderr)[0] - 1])
            self._drawn_at = time.monotonic()

    def _write(self, line: str) -> None:
        sys.stderr.write(f"\r{line}\x1b[K")  # The escape erases the rest of the old line.
        sys.stderr.flush()
