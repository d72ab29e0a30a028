"""Showing a command's document, and writing its reports."""

from __future__ import annotations

import functools
import sys
from collections.abc import Sequence
from typing import TextIO

from cpjudge.blob import Blob
from cpjudge.cli.options import Arguments
from cpjudge.cli.terminal import is_lively, size_of, style_for
from cpjudge.errors import shown_path
from cpjudge.execution.store import cache_folder, forget_unused, make_section
from cpjudge.files import write_atomically
from cpjudge.problems.problem import Problem, Solution
from cpjudge.report.document import Document
from cpjudge.report.formats.cards import Layout
from cpjudge.report.formats.terminal import Screen, render, rows_of
from cpjudge.search.context import Context

USUAL = Layout()
IN_FULL = Layout(most_lines=100, longest_line=2000)
_KEPT_AS = {"input": ".in", "expected": ".ans", "output": ".out"}


def show(
    args: Arguments, document: Document, layout: Layout = USUAL, screen: Screen | None = None
) -> int:
    """Print the document, and then `finish`."""
    print_document(args, document, layout, screen)
    return finish(args, document)


def finish(args: Arguments, document: Document) -> int:
    """Write the reports that were asked for, and return the exit status."""
    if args.report_files:
        from cpjudge.cli.report_files import write_reports

        write_reports(args, document)
    return document.status


def print_document(
    args: Arguments, document: Document, layout: Layout, screen: Screen | None
) -> None:
    stream = text_stream(args)
    layout = IN_FULL if args.verbose else layout
    layout = layout._replace(style=style_for(stream, args.format), grid_width=size_of(stream)[0])
    if document.problem:
        layout = layout._replace(keep=functools.cache(functools.partial(keep, document.problem)))
    print(render(document, layout, screen), file=stream)


def text_stream(args: Arguments) -> TextIO:
    """Where the text for people goes: stdout, unless a report has taken it."""
    return sys.stderr if "-" in args.report_files.values() else sys.stdout


def keep(problem: Problem, blob: Blob, label: str) -> str:
    """Save a text in the cache, for the user to open. Returns its path; nothing if it cannot."""
    cache = cache_folder(problem.root, trusted=problem.may_hold_cache)
    if cache is None:
        return ""
    suffix = _KEPT_AS.get(label.split()[-1], ".txt")  # The label's last word says what it is.
    path = cache / "texts" / f"{blob.digest[:8]}{suffix}"
    try:
        forget_unused(make_section(path.parent))
        write_atomically(path, blob.chunks())
    except OSError:
        return ""
    return shown_path(path)


def screen_for(args: Arguments, rows_used: int = 0, even_in_a_pipe: bool = False) -> Screen | None:
    """The room that a failure should fit in. None if the user asks for more, or keeps a log."""
    stream = text_stream(args)
    if args.verbose or not (stream.isatty() or even_in_a_pipe):
        return None
    # The next prompt takes a row, and `watch` takes another to say that it waits.
    rows = size_of(stream)[1] - (2 if args.is_watched else 1)
    return Screen(rows, rows_used)


def show_compiler_warnings(args: Arguments, context: Context, solutions: Sequence[Solution]) -> int:
    """Print the warnings of named solutions, or of all with `-v`. Returns the rows they take."""
    if not (args.solutions or args.verbose):
        return 0
    builds = context.quiet().build(solution.program for solution in solutions).values()
    rows = 0
    for log in (build.log for build in builds if build.state == "ready" and build.log):
        from cpjudge.report.compiler import warnings_text

        if text := warnings_text(log, style_for(sys.stderr), args.verbose):
            clear_progress_bar = "\r\x1b[K" if is_lively(sys.stderr) else ""
            print(clear_progress_bar + text, file=sys.stderr)
            rows += rows_of(text)
    return rows
