"""`judge spec`: print or save the input spec that the statement and the cases suggest."""

from __future__ import annotations

import contextlib
import dataclasses
import sys
from pathlib import Path

from cpjudge.blob import Blob
from cpjudge.cli import options, overrides
from cpjudge.cli.loose import only_source
from cpjudge.cli.options import GLOBS, Arguments, Parser
from cpjudge.cli.replay import command_line
from cpjudge.cli.session import open_problem, open_session
from cpjudge.cli.statement import keep_several_answers
from cpjudge.cli.terminal import warn
from cpjudge.errors import JudgeError, Warnings, shown_path
from cpjudge.input_spec import Guess, InvalidInput, NoGuess, Spec, quick_to_study, validate
from cpjudge.model import Case
from cpjudge.problems.load import load_problem
from cpjudge.problems.problem import Problem
from cpjudge.problems.saving_spec import place_for_spec, save_spec
from cpjudge.problems.solutions import choose_solutions
from cpjudge.problems.statements import statement_of
from cpjudge.report.text import safe
from cpjudge.search.cases import usable_cases
from cpjudge.search.context import Context
from cpjudge.search.guessing import guess_for

ALL_UP_TO_BYTES = 4 << 20  # More could not be studied in time.

EXAMPLES = """\
  judge spec                                 print it
  judge spec a.cpp --save                    keep it, then correct what was guessed
  judge spec a.cpp --statement -             from a pasted statement
  judge spec -C PACKAGE --case 'sample/*'    from a package's samples alone"""


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add("source", nargs="?", metavar="SOURCE", help="among loose files, the one that it is for")
    add("--save", action="store_true", help="add it to judge.yaml, or to a.yaml for a.cpp")
    add("--case", **GLOBS, help="learn only from these cases")
    options.add_case_options(parser)
    overrides.add_arguments(parser)
    options.add_problem_options(parser)
    parser.set_defaults(is_about_source=True)


def execute(args: Arguments) -> int:
    args.solutions = [args.source] if args.source else only_source(args)
    problem = dataclasses.replace(open_problem(args), time_rule=None)
    choose_solutions(problem, args.solutions)  # This raises for a mistyped name.
    place = place_for_spec(problem.format) if args.save else None
    with open_session(args, problem) as context:
        cases = usable_cases(_without_checks(context), args.case)
        inputs = {f"case '{case.name}'": case.input for case in cases}
        heading, guess = _guess(context, inputs, are_chosen=bool(args.case))
    text = heading + guess.text + _checking_lines(problem)
    if place:
        save_spec(place, text)
    elif not sys.stdout.isatty():
        print()  # It may be appended to a file whose last line has no end.
    print(safe(text, keep_newlines=True), end="", flush=True)
    if place:
        shown = safe(shown_path(place))
        print(f"Saved in {shown}. It is trusted from now on, so check each line.", file=sys.stderr)
        keep_several_answers(problem, place)
        _warn_of_invalid_case(problem, guess.spec)
    elif sys.stdout.isatty() and problem.format.settings_path and not problem.spec:
        command = command_line(args, "spec", *args.solutions, case=args.case, save=True)
        print(safe(f"To keep it and correct it: {command}"), file=sys.stderr)
    return 0


def _without_checks(context: Context) -> Context:
    """The cases are taken as they are, so a spec that they break can be guessed anew."""
    problem = context.problem
    cases = [c._replace(validators=()) if isinstance(c, Case) else c for c in problem.cases]
    # Anything but a `Case` is yet to be generated, and may need the spec for that.
    may_draw = not all(isinstance(case, Case) for case in cases)
    spec = problem.spec if may_draw else None
    problem = dataclasses.replace(problem, cases=tuple(cases), spec=spec, validators=(), groups=())
    return dataclasses.replace(context, problem=problem)


def _guess(context: Context, inputs: dict[str, Blob], are_chosen: bool) -> tuple[str, Guess]:
    """The guess, after a comment to put above it if some of the inputs were left out."""
    is_small = sum(data.size for data in inputs.values()) <= ALL_UP_TO_BYTES
    studied = inputs if is_small else quick_to_study(inputs)
    note = f"# From {len(studied)} of {len(inputs)} cases. The larger ones may pass its bounds.\n"
    try:
        return note if len(studied) < len(inputs) else "", guess_for(context, studied)
    except NoGuess as error:
        reason = str(error)
    if not are_chosen:
        with contextlib.suppress(NoGuess):  # A search goes on from the first cases in this way.
            return "# From some of the cases, since no layout fits them all.\n", guess_for(context)
    place = shown_path(context.problem.format.settings_path or Path("judge.yaml"))
    raise JudgeError(
        f"{reason} Choose some of the cases with --case GLOB, or write `input:` in {place}."
    )


def _checking_lines(problem: Problem) -> str:
    """What the statement says about checking, as the settings that the problem still lacks."""
    statement = statement_of(problem, Warnings())
    if not (statement and (statement.tolerance or statement.ignores_case)):
        return ""
    # `problem` has the command line's options and the statement applied, and its files do not.
    rules = load_problem(problem.format, is_trusted=True).rules
    lines = []
    if statement.tolerance and not rules.comparison.is_tolerant:
        lines.append(f"tolerance: {statement.tolerance}  # read\n")
    if statement.ignores_case and not rules.comparison.ignore_case:
        lines.append("ignore_case: true  # read\n")
    return "".join(lines) if rules.may_follow_statement else ""


def _warn_of_invalid_case(problem: Problem, spec: Spec) -> None:
    """A case that the spec did not learn from may break it, which would stop every later run."""
    for case in (case for case in problem.cases if isinstance(case, Case)):
        try:
            validate(spec, case.input)
        except InvalidInput as error:
            warn(f"case '{case.name}' breaks this spec: {error}. Correct one of the two.")
            return
