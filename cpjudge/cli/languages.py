"""`judge languages`: each language's version, or how to install it."""

from __future__ import annotations

import argparse
import dataclasses
from pathlib import Path

from cpjudge.cli import options
from cpjudge.cli.output import text_stream
from cpjudge.cli.report_files import write_reports
from cpjudge.cli.session import open_problem, open_session
from cpjudge.cli.terminal import style_for
from cpjudge.commands.languages import check_languages
from cpjudge.errors import JudgeError, did_you_mean
from cpjudge.problems.load import find_problem
from cpjudge.report.languages import languages_document, languages_text

EXAMPLES = """\
  judge languages            build and run a small program in each
  judge languages cpp java   only these"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("names", nargs="*", metavar="LANGUAGE", help="which to test (default: all)")
    options.add_problem_options(parser)
    options.add_report_options(parser, "json")


def execute(args: argparse.Namespace) -> int:
    outside = not (args.folder or find_problem(Path.cwd()) or args.home)
    args.folder = Path.cwd() if outside else args.folder
    problem = dataclasses.replace(open_problem(args), time_rule=None)
    known = [language.name for language in problem.languages]
    for name in args.names:
        if name not in known:
            hint = did_you_mean(name, known) or f" They are {', '.join(known)}."
            raise JudgeError(f"there is no language called '{name}'.{hint}")
    chosen = [each for each in problem.languages if each.name in args.names or not args.names]
    with open_session(args, problem, cached=not outside) as context:
        checks = check_languages(context, chosen)
    ok = all(c.state != "broken" and not (args.names and c.state == "missing") for c in checks)
    stream = text_stream(args)
    print(languages_text(checks, style_for(stream, args.format)), file=stream)
    write_reports(args, json=lambda: languages_document(checks, ok))
    return int(not ok)
