"""`judge add`: save a case, pasted or from files."""

from __future__ import annotations

import argparse
import dataclasses
import sys
from pathlib import Path

from cpjudge.blob import Blob
from cpjudge.cli import options
from cpjudge.cli.loose import only_source
from cpjudge.cli.run import read_input
from cpjudge.cli.session import open_problem, open_session
from cpjudge.errors import JudgeError, shown_path
from cpjudge.judging.compare import compare
from cpjudge.model import Case, Problem
from cpjudge.problems.saving import NewCase, save_cases
from cpjudge.problems.solutions import choose_solutions
from cpjudge.report.text import safe
from cpjudge.trials.cases import usable_cases

EXAMPLES = """\
  judge add                                 paste an input, then its answer
  judge add b.cpp                           for one of several loose files
  judge add --input my.in --output my.out   from files
  python gen.py | judge add --name big      an input with no answer"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", nargs="?", metavar="SOURCE", help="among loose files, the one that it is for")
    add("--input", dest="given", metavar="FILE", help="the input (default: -, which is stdin)")
    add("--output", metavar="FILE", help="its answer; - reads stdin")
    add("--name", default="added", help="what its name in cases/ starts with")
    add("--tests", type=Path, metavar="DIR", help="save it in this folder")
    parser.set_defaults(saves_beside_source=True)
    options.add_problem_options(parser)


def execute(args: argparse.Namespace) -> int:
    if "" in (args.given, args.output):
        raise JudgeError("--input and --output each need a file's name, or - for stdin.")
    if (args.given or "-") == args.output == "-" and not sys.stdin.isatty():
        raise JudgeError("a pipe can hold the input or the answer. Name a file for the other.")
    args.solutions = [args.source] if args.source else only_source(args)
    problem = open_problem(args)
    choose_solutions(problem, args.solutions)  # A mistyped name must not pass for the folder's.
    if reason := problem.format.advice.read_only:
        raise JudgeError(reason)

    given = read_input(args.given or "-", "Paste the input, then press Ctrl-D on a new line.")
    if _is_blank(given):
        raise JudgeError("the input is empty, so nothing was saved.")
    _validate(args, problem, given)
    answer = None
    if name := args.output or ("-" if args.given is None and sys.stdin.isatty() else None):
        answer = read_input(name, "Paste the answer, then Ctrl-D. With none, press only Ctrl-D.")
        answer = None if name == "-" and _is_blank(answer) else answer

    (saved,) = save_cases(problem, [NewCase(args.name, given, answer)])
    place = safe(shown_path(saved.path))
    if saved.is_new:
        print(f"saved as: {place}{'' if answer is not None else ' (with no answer)'}")
        return 0
    old = next((c for c in problem.cases if isinstance(c, Case) and c.name == saved.name), None)
    if answer and old and (not old.answer or compare(old.answer, answer, old.rules.comparison)):
        has = "another answer" if old.answer else "no answer"
        raise JudgeError(f"this input is already in {place}, with {has}. Edit that case.")
    print(f"already in: {place}")
    return 0


def _is_blank(text: Blob) -> bool:
    return not any(chunk.strip() for chunk in text.chunks())


def _validate(args: argparse.Namespace, problem: Problem, given: Blob) -> None:
    """An invalid case would stop every later run."""
    if problem.spec or problem.validators:
        case = problem.new_case("this" if args.given in (None, "-") else args.given, given)
        with open_session(args, dataclasses.replace(problem, cases=(case,), groups=())) as context:
            usable_cases(context)
