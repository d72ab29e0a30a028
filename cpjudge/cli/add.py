"""`judge add`: save a case, pasted or from files."""

from __future__ import annotations

import dataclasses
import sys

from cpjudge.blob import Blob
from cpjudge.cli import options, overrides
from cpjudge.cli.loose import only_source
from cpjudge.cli.options import FILE, FOLDER, Arguments, Parser
from cpjudge.cli.run import read_input
from cpjudge.cli.session import open_problem, open_session
from cpjudge.errors import JudgeError, shown_path
from cpjudge.judging.compare import compare
from cpjudge.model import Case
from cpjudge.problems.problem import Problem
from cpjudge.problems.saving import NewCase, save_cases
from cpjudge.problems.solutions import choose_solutions
from cpjudge.report.text import safe
from cpjudge.search.answers import answer_cases, choose_policy
from cpjudge.search.cached_judge import CachedJudge
from cpjudge.search.cases import Prepared, usable_cases
from cpjudge.text import with_plain_spaces

EXAMPLES = """\
  judge add                                 paste an input, then its answer
  judge add b.cpp                           for one of several loose files
  judge add --input my.in --output my.out   from files
  python gen.py | judge add --name big      an input with no answer"""


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add("source", nargs="?", metavar="SOURCE", help="among loose files, the one that it is for")
    add("--input", **FILE, dest="given", help="the input (default: -, which is stdin)")
    add("--output", **FILE, help="its answer; - reads stdin")
    add("--name", default="added", help="what its name in cases/ starts with")
    add("--tests", **FOLDER, help="save it in this folder")
    add("--reference", metavar="FILE", help="with no --output, take the answer from this program")
    parser.set_defaults(is_about_source=True)
    overrides.add_arguments(parser)
    options.add_problem_options(parser)


def execute(args: Arguments) -> int:
    if "" in (args.given, args.output):
        raise JudgeError("--input and --output each need a file's name, or - for stdin.")
    if (args.given or "-") == args.output == "-" and not sys.stdin.isatty():
        raise JudgeError("a pipe can hold the input or the answer. Name a file for the other.")
    args.solutions = [args.source] if args.source else only_source(args)
    problem = open_problem(args)
    # This raises for a mistyped name, which must not be taken to mean the whole folder.
    choose_solutions(problem, args.solutions)
    if reason := problem.format.advice.read_only:
        raise JudgeError(reason)

    given = _pasted(args.given or "-", "Paste the input, then press Ctrl-D on a new line.")
    if _is_blank(given):
        raise JudgeError("the input is empty, so nothing was saved.")
    case = _validated(args, problem, given)
    asks_for_answer = args.given is None and sys.stdin.isatty() and not args.reference
    if name := args.output or ("-" if asks_for_answer else None):
        answer = _pasted(name, "Paste the answer, then Ctrl-D. With none, press only Ctrl-D.")
        case = case._replace(answer=None if name == "-" and _is_blank(answer) else answer)
    elif args.reference:
        case = _answered(args, problem, case)

    (saved,) = save_cases(problem, [NewCase(args.name, case)])
    assert saved  # Only an input that was drawn from a guessed spec is left unsaved.
    place = safe(shown_path(saved.path))
    if saved.is_new:
        print(f"saved as: {place}{'' if case.answer is not None else ' (with no answer)'}")
        return 0
    old = next((c for c in problem.cases if isinstance(c, Case) and c.name == saved.name), None)
    typed = case.answer if case.has_written_answer else None
    # `compare` returns a difference, or None if the two answers match.
    if typed and old and (not old.answer or compare(old.answer, typed, old.rules.comparison)):
        has = "another answer" if old.answer else "no answer"
        raise JudgeError(f"this input is already in {place}, with {has}. Edit that case.")
    print(f"already in: {place}")
    return 0


def _is_blank(text: Blob) -> bool:
    return not any(chunk.strip() for chunk in text.chunks())


def _pasted(name: str, prompt: str) -> Blob:
    return with_plain_spaces(read_input(name, prompt))


def _validated(args: Arguments, problem: Problem, given: Blob) -> Case:
    """The input as a case. Raises if it is invalid, since it would then stop every later run."""
    case = problem.new_case("this" if args.given in (None, "-") else args.given, given)
    if not (problem.spec or problem.validators or args.reference):
        return case
    with open_session(args, dataclasses.replace(problem, cases=(case,), groups=())) as context:
        return usable_cases(context)[0]


def _answered(args: Arguments, problem: Problem, case: Case) -> Case:
    """The case with the answer that `--reference` gives. Raises if that program fails."""
    with open_session(args, problem) as context:
        policy, asked = choose_policy(context, solutions=()), Prepared((case,), failures={})
        answered, _ = answer_cases(context, CachedJudge(context), policy, asked)
    for failure in answered.failures.values():
        raise JudgeError(f"nothing was saved, since {failure.message}.")
    return answered.cases[0]
