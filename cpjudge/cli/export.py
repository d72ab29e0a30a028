"""`judge export`: write the problem out, with every input and answer."""

from __future__ import annotations

import dataclasses
import os
import re
from pathlib import Path

from cpjudge.cli import options
from cpjudge.cli.options import Arguments, Parser
from cpjudge.cli.output import show
from cpjudge.cli.session import open_problem, open_session
from cpjudge.commands.export import export, require_room
from cpjudge.errors import shown_path
from cpjudge.export.writing import is_archive
from cpjudge.model import MIB
from cpjudge.report.document import Document, Notes, Section
from cpjudge.report.text import plural

EXAMPLES = """\
  judge export ../coins                      a Kattis package
  judge export coins.zip                     the same, to upload to DOMjudge
  judge export ../tests --to files           01.in, 01.ans and so on
  judge export sum.zip -C 'sum-3$linux.zip'  from Polygon to DOMjudge"""


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add("destination", metavar="DIR", help="a new or empty folder, or a new .zip file")
    add("--to", choices=("kattis", "files"), default="kattis", help="the layout (default: kattis)")
    options.add_case_options(parser)
    options.add_problem_options(parser)
    options.add_report_options(parser)


def execute(args: Arguments) -> int:
    problem, destination = open_problem(args), Path(os.path.abspath(args.destination))
    require_room(problem, destination)  # It raises if the destination cannot be used.
    if args.to == "files":  # Plain files hold no time limit, so none need be measured.
        problem = dataclasses.replace(problem, time_rule=None)
    with open_session(args, problem) as context:
        exported = export(context, destination, args.to, problem.time_rule)
        is_misnamed = not (is_archive(destination) or re.fullmatch("[a-z0-9]+", destination.name))
        if args.to == "kattis" and is_misnamed:
            context.warnings.add("verifyproblem takes only a folder named with a-z and 0-9.")
    size = f"{exported.bytes / MIB:,.1f} MiB"
    summary = f"Wrote {plural(exported.cases, 'case')} ({size}) to {shown_path(destination)}"
    facts = {"path": str(destination), "to": args.to, "warnings": list(context.warnings)}
    section = Section([Notes([[summary]])])
    return show(args, Document("export", 0, [section], lambda: facts | exported._asdict()))
