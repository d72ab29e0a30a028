"""Where a command's text goes, and the commands that it advises."""

from __future__ import annotations

import argparse
import functools
import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from cpjudge.blob import Blob
from cpjudge.cli import COMMANDS, overrides
from cpjudge.cli.options import report_files
from cpjudge.cli.terminal import height_of, is_lively, style_for
from cpjudge.errors import shown_path
from cpjudge.execution.store import cache_folder, forget_unused, make_section
from cpjudge.files import write_atomically
from cpjudge.model import Problem, Solution
from cpjudge.problems.solutions import choose_solutions
from cpjudge.report.failures import Detail
from cpjudge.report.screen import Screen, rows_of
from cpjudge.search.context import Context

if TYPE_CHECKING:
    from cpjudge.search.findings import Finding

_KEPT_AS = {"input": ".in", "expected": ".ans", "output": ".out"}
_USUAL_ROWS = 24


def text_stream(args: argparse.Namespace) -> TextIO:
    """Where the text for people goes: stdout, unless a report has taken it."""
    usual = sys.stderr if "-" in report_files(args).values() else sys.stdout
    return getattr(args, "text_stream", usual)


def command_line(args: argparse.Namespace, *words: str) -> str:
    """A command that runs `words` on the same problem, under the same conditions."""
    start = ["judge"]
    if args.home:
        start = [_python_as_typed(), shown_path(args.home / "judge.py")]
    options = ["-C", str(args.folder)] if args.folder else []
    for flag, value in (("--time-limit", args.time_limit), ("--memory-limit", args.memory_limit)):
        options += [flag, f"{value:g}"] if value else []
    for flag in ("tests", "reference", "group"):
        options += [f"--{flag}", str(value)] if (value := getattr(args, flag, None)) else []
    options += ["--cluster", args.cluster] if args.cluster else []
    options += [f"--{flag}" for flag in ("cold", "debug", "sandbox") if getattr(args, flag)]
    options += ["--no-sandbox"] if args.no_sandbox else []
    return " ".join(map(_quoted, [*start, *words, *options, *overrides.as_typed(args)]))


def solution_argument(problem: Problem, solution: Solution, typed: Sequence[str]) -> str:
    """How to name the solution on a command line. `typed` is what the user named."""
    name = solution.name
    if solution not in problem.solutions:
        ends = os.path.basename(name)
        paths = [word for word in typed if os.path.basename(os.path.abspath(word)) == ends]
        return name if os.sep in name or not paths else paths[0]
    if name.startswith("-") or name in COMMANDS or os.path.lexists(name):
        path = problem.format.solution_path(name)
        return os.path.join(os.curdir, shown_path(path)) if path.exists() else name
    return name


def detail_for(args: argparse.Namespace, problem: Problem) -> Detail:
    """How failures are shown for this command line."""
    typed = getattr(args, "solutions", [])

    @functools.cache
    def keep(blob: Blob, label: str) -> str:
        cache = cache_folder(problem.root, trusted=problem.may_hold_cache)
        if cache is None:
            return ""
        path = cache / "texts" / f"{blob.digest[:8]}{_KEPT_AS.get(label, '.txt')}"
        try:
            forget_unused(make_section(path.parent))
            write_atomically(path, blob.chunks())
        except OSError:
            return ""
        return shown_path(path)

    def replay(solution: Solution | None, case: str) -> str:
        names = [solution_argument(problem, solution, typed)] if solution else typed
        selector = [f"--case={case}"] if case.startswith("-") else ["--case", case]
        return command_line(args, *names, *selector)

    def add(find: Finding) -> str:
        if problem.format.advice.read_only or not (path := keep(find.case.input, "input")):
            return ""
        same = argparse.Namespace(**{**vars(args), "group": None})
        if find.reference and not args.reference:
            everyone = (*problem.solutions, *choose_solutions(problem, typed))
            reference = next(each for each in everyone if each.name == find.reference)
            same.reference = solution_argument(problem, reference, typed)
        source = solution_argument(problem, find.solution, typed)
        return command_line(same, "add", source, "--input", os.path.expanduser(path))

    style = style_for(text_stream(args), getattr(args, "format", None))
    detail = Detail(style, keep, replay, add)
    return detail.in_full() if getattr(args, "verbose", False) else detail


def screen_for(args: argparse.Namespace, rows_used: int, even_in_a_pipe: bool) -> Screen | None:
    """The room that a failure should fit in. None if the user asks for more, or keeps a log."""
    stream = text_stream(args)
    wants_more = args.verbose or getattr(args, "grid", False) or args.format not in (None, "simple")
    if wants_more or not (stream.isatty() or even_in_a_pipe):
        return None
    is_watched = "child" in args
    # The next prompt takes a row, and `watch` takes another to say that it waits.
    return Screen((height_of(stream) or _USUAL_ROWS) - 1 - is_watched, rows_used, is_watched)


def show_compiler_warnings(
    args: argparse.Namespace, context: Context, solutions: Sequence[Solution]
) -> int:
    """Those of solutions that were named, or of all with `-v`. Returns the rows that they take."""
    verbose = getattr(args, "verbose", False)
    if not (args.solutions or verbose):
        return 0
    builds = context.quiet().build(solution.program for solution in solutions).values()
    rows = 0
    for log in (build.log for build in builds if build.state == "ready" and build.log):
        from cpjudge.report.compiler import warnings_text

        if text := warnings_text(log, style_for(sys.stderr), verbose):
            clear_line = "\r\x1b[K" * is_lively(sys.stderr)  # The progress bar is still there.
            print(clear_line + text, file=sys.stderr)
            rows += rows_of(text)
    return rows


def _python_as_typed() -> str:
    import shutil

    for name in ("python", "python3"):
        found = shutil.which(name) or ""
        is_shim = os.path.basename(os.path.dirname(found)) == "shims"
        if found == sys.executable or (is_shim and sys.prefix == sys.base_prefix):
            return name
        is_beside = os.path.dirname(found) == os.path.dirname(sys.executable)
        if is_beside and os.path.samefile(found, sys.executable):
            return name
    return shown_path(Path(sys.executable))


def _quoted(word: str) -> str:
    """Quoted for a shell. Bytes that must not reach a terminal are written in $'...' form."""
    if word.isprintable():
        return shlex.quote(word)
    plain = (chr(b) if chr(b).isalnum() and b < 128 else f"\\x{b:02x}" for b in os.fsencode(word))
    return f"$'{''.join(plain)}'"
