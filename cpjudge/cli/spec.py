"""`judge spec`: print an input spec guessed from the cases."""

from __future__ import annotations

import dataclasses
import sys

from cpjudge.cli import options, overrides
from cpjudge.cli.loose import only_source
from cpjudge.cli.options import GLOBS, Arguments, Parser
from cpjudge.cli.session import open_problem, open_session
from cpjudge.errors import JudgeError
from cpjudge.input_spec import NoGuess, guess_spec, quick_to_study
from cpjudge.model import Case
from cpjudge.problems.problem import Problem
from cpjudge.search.cases import usable_cases

ALL_UP_TO_BYTES = 4 << 20  # More could not be studied in time.

EXAMPLES = """\
  judge spec                                 print the guess
  judge spec >> judge.yaml                   keep it, then correct its bounds
  judge spec -C PACKAGE --case 'sample/*'    from a package's samples alone"""


def add_arguments(parser: Parser) -> None:
    job = "among loose files, the one that it is for"
    parser.add_argument("source", nargs="?", metavar="SOURCE", help=job)
    parser.add_argument("--case", **GLOBS, help="learn only from these cases")
    options.add_case_options(parser)
    overrides.add_arguments(parser)
    options.add_problem_options(parser)


def execute(args: Arguments) -> int:
    args.solutions = [args.source] if args.source else only_source(args)
    with open_session(args, _without_checks(open_problem(args))) as context:
        inputs = {f"case '{case.name}'": case.input for case in usable_cases(context, args.case)}
    is_small = sum(data.size for data in inputs.values()) <= ALL_UP_TO_BYTES
    studied = inputs if is_small else quick_to_study(inputs)
    try:
        text = guess_spec(studied).text
    except NoGuess as error:
        raise JudgeError(
            f"{error} Choose some of the cases with --case GLOB, or write `input:` in judge.yaml."
        ) from None
    if not sys.stdout.isatty():
        print()  # It may be appended to a file whose last line has no end.
    if len(studied) < len(inputs):
        print(f"# From {len(studied)} of {len(inputs)} cases. The larger ones may pass its bounds.")
    print(text, end="")
    return 0


def _without_checks(problem: Problem) -> Problem:
    """The cases are taken as they are, so a spec that they break can be guessed anew."""
    cases = [c._replace(validators=()) if isinstance(c, Case) else c for c in problem.cases]
    # Anything but a `Case` is yet to be generated, and may need the spec for that.
    may_draw = not all(isinstance(case, Case) for case in cases)
    spec = problem.spec if may_draw else None
    return dataclasses.replace(
        problem, cases=tuple(cases), spec=spec, validators=(), time_rule=None, groups=()
    )
