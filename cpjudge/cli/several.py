"""`judge run` on several problems: each in turn, and then a row for each."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cpjudge.cli.loose import find_contest
from cpjudge.cli.options import Arguments
from cpjudge.cli.output import screen_for, show, text_stream
from cpjudge.cli.replay import as_path, command_line
from cpjudge.cli.report_files import check_report_files, error_document
from cpjudge.cli.run import judge_and_print
from cpjudge.cli.terminal import complain
from cpjudge.errors import JudgeError, ProblemError, listed
from cpjudge.model import Verdict
from cpjudge.problems.contest import Contest, Member, members_at
from cpjudge.problems.load import format_of
from cpjudge.report.document import Cell, Document, Line, Notes, Section, Span, Table, labelled
from cpjudge.report.formats.json import json_of
from cpjudge.report.text import WIDTH, columns, safe, shorten

_LONGEST_NAME = 30
_ROWS_ABOVE = 3  # The table's heading, and the blank line over it.


class _Row(NamedTuple):
    name: str
    result: Span
    status: int
    args: Arguments  # Those that judge this problem alone.
    data: dict[str, Any]
    error: str = ""  # Why the problem could not be judged.


def run_each(args: Arguments, contest: Contest | None) -> int:
    """Judge the contest's problems, or else those of each `-C`. Returns the worst status.

    A broken problem gets its message, and the rest are judged.
    """
    if others := [name for name in args.report_files if name != "json"]:
        raise JudgeError(f"--{others[0]} reports on one problem. Name one with -C, or use --json.")
    if args.input == "-":
        raise JudgeError("standard input can be read only once. Give --input a file.")
    parts = [contest] if contest else [_named(args, folder) for folder in args.folders]
    members = [member for part in parts for member in part.members]
    # Refuse a report that would become a part of any of the problems, before one is judged.
    for folder in (each.folder for each in members if each.folder.is_dir()):
        check_report_files(args, format_of(folder))
    # A path such as that of `-I` may start from the folder that holds the problems.
    if contest and args.folder:
        args.include = [args.path_of(folder) for folder in args.include]
    rows = [_judge(args, member) for member in members]
    for row in rows:  # These messages come last, so that they stay on the screen.
        if row.error:
            complain(row.error)
    blocks = _summary(args, rows, [folder for part in parts for folder in part.others])
    worst, problems = max(row.status for row in rows), [row.data for row in rows]
    return show(args, Document("run", worst, [Section(blocks)], lambda: {"problems": problems}))


def _named(args: Arguments, folder: Path) -> Contest:
    """The problems that one of several `-C` stands for."""
    if args.solutions:
        return Contest([Member(folder)], [])
    contest = find_contest(Arguments(**vars(args) | {"folder": folder}))
    return contest or Contest(members_at(folder) or [Member(folder)], [])


def _judge(args: Arguments, member: Member) -> _Row:
    solutions = [as_path(source) for source in member.sources]
    own = {"folder": member.root or member.folder, "solutions": solutions or args.solutions}
    args, place = Arguments(**vars(args) | own), {"folder": str(member.folder)}
    try:
        document = judge_and_print(args)
    except JudgeError as error:
        has_path = isinstance(error, ProblemError) and error.path
        message = str(error) if has_path else f"{member.name}: {error}"
        data = json_of(error_document(str(error))) | place
        return _Row(member.name, Span(_reason(error, member), "magenta"), 2, args, data, message)
    print(file=text_stream(args), flush=True)
    data = json_of(document) | place
    return _Row(member.name, _result(document, data), document.status, args, data)


def _result(document: Document, data: dict[str, Any]) -> Span:
    """The run's conclusion, or in its place the solutions that were not as expected."""
    assert document.conclusion
    results = (result for solution in data["solutions"] for result in solution["results"])
    if failed := next((each for each in results if each["verdict"] == Verdict.JE), None):
        return Span(f"JE: {failed['message']}", "magenta")
    surprises = [each for each in data["solutions"] if not each["as_expected"]]
    if document.status == 1 and surprises:
        verdicts = [f"{os.path.basename(each['name'])} {each['verdict']}" for each in surprises]
        return Span(f"Not as expected: {listed(verdicts)}.", "red")
    return Span(document.conclusion.text, document.conclusion.look)


def _reason(error: JudgeError, member: Member) -> str:
    """The error, less the folder's name, which its row has already."""
    if isinstance(error, ProblemError) and error.path:
        place = os.path.relpath(error.path, member.folder) + (
            f":{error.line}" if error.line else ""
        )
        return error.message if place == os.curdir else f"{place}: {error.message}"
    return str(error)


def _summary(args: Arguments, rows: list[_Row], others: Sequence[Path]) -> list[Notes | Table]:
    """A row for each problem. If they do not all fit on the screen, the worst come last."""
    notes: list[Line] = []
    if others:
        notes.append(f"Left out, as not problem folders: {listed([str(each) for each in others])}.")
    if (worst := max(rows, key=lambda row: row.status)).status:
        again = command_line(worst.args, *worst.args.solutions)
        notes.append(labelled("to see one again", again))
    screen = screen_for(args, even_in_a_pipe=True)
    if not screen or len(rows) + _ROWS_ABOVE > screen.rows:
        rows = sorted(rows, key=lambda row: (row.status, row.result.look != "green"))
    names = [shorten(safe(row.name), _LONGEST_NAME) for row in rows]
    room = WIDTH - 2 - max(map(columns, ["problem", *names]))
    cells: list[list[Cell]] = [
        [name, _cut(row.result, room)] for name, row in zip(names, rows, strict=True)
    ]
    return [Notes(notes), Table(["problem", "result"], cells)]


def _cut(result: Span, room: int) -> Span:
    """The result's start, on one line of at most `room` columns."""
    text = safe(" ".join(result.text.split()))
    if columns(text) <= room:
        return result._replace(text=text)
    starts = (f"{text[:length]}..." for length in range(room, -1, -1))
    return result._replace(text=next(start for start in starts if columns(start) <= room))
