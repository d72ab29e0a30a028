"""`judge languages`: each language's version, or how to install it."""

from __future__ import annotations

import dataclasses
from pathlib import Path

from cpjudge.cli import options
from cpjudge.cli.options import Arguments, Parser
from cpjudge.cli.output import show
from cpjudge.cli.session import open_problem, open_session
from cpjudge.commands.languages import check_languages
from cpjudge.errors import JudgeError, did_you_mean
from cpjudge.problems.load import find_problem
from cpjudge.report.languages import describe_languages

EXAMPLES = """\
  judge languages            build and run a small program in each
  judge languages cpp java   only these"""


def add_arguments(parser: Parser) -> None:
    parser.add_argument("names", nargs="*", metavar="LANGUAGE", help="which to test (default: all)")
    options.add_problem_options(parser)
    options.add_report_options(parser)
    parser.set_defaults(needs_problem=False)


def execute(args: Arguments) -> int:
    # Outside any problem, the current folder stands in for one, and is given no cache.
    outside = not (args.folder or find_problem(Path.cwd()) or args.home)
    args.folder = Path.cwd() if outside else args.folder
    # With a `time_rule`, the session would first run solutions to measure a time limit.
    problem = dataclasses.replace(open_problem(args), time_rule=None)
    known = [language.name for language in problem.languages]
    for name in args.names:
        if name not in known:
            hint = did_you_mean(name, known) or f" They are {', '.join(known)}."
            raise JudgeError(f"there is no language called '{name}'.{hint}")
    chosen = [each for each in problem.languages if each.name in args.names or not args.names]
    with open_session(args, problem, cached=not outside) as context:
        checks = check_languages(context, chosen)
    # A missing toolchain is a failure only if the user named its language.
    ok = all(c.state != "broken" and not (args.names and c.state == "missing") for c in checks)
    return show(args, describe_languages(checks, ok))
