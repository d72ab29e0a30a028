"""`judge run` on several problems: each in turn, and then a row for each."""

from __future__ import annotations

from cpjudge.cli.options import Arguments
from cpjudge.cli.output import show, text_stream
from cpjudge.cli.report_files import check_report_files, error_document
from cpjudge.cli.run import judge_and_print
from cpjudge.cli.terminal import complain
from cpjudge.errors import JudgeError
from cpjudge.problems.load import format_of
from cpjudge.report.document import Cell, Conclusion, Document, Section, Span, Table
from cpjudge.report.formats.json import json_of
from cpjudge.report.text import safe, shorten

_LONGEST_RESULT = 55


def run_each(args: Arguments) -> int:
    """A broken problem gets its message, and the rest are judged. Returns the worst status."""
    if others := [name for name in args.report_files if name != "json"]:
        raise JudgeError(f"--{others[0]} reports on one problem. Give -C once, or use --json.")
    if args.input == "-":
        raise JudgeError("standard input can be read only once. Give --input a file.")
    # Refuse a report that would become a part of any of the problems, before one is judged.
    for folder in (each for each in args.folders if each.is_dir()):
        check_report_files(args, format_of(folder))
    rows: list[list[Cell]] = []
    problems, worst = [], 0
    for folder in args.folders:
        try:
            document = judge_and_print(Arguments(**vars(args) | {"folder": folder}))
        except JudgeError as error:
            complain(str(error))
            document = error_document(str(error))
        print(file=text_stream(args), flush=True)
        text, look, _ = document.conclusion or Conclusion("It could not be judged.", "magenta")
        rows.append([str(folder), Span(shorten(safe(text), _LONGEST_RESULT), look)])
        problems.append(json_of(document) | {"folder": str(folder)})
        worst = max(worst, document.status)
    table = Table(["problem", "result"], rows)
    return show(args, Document("run", worst, [Section([table])], lambda: {"problems": problems}))
