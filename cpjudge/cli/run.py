"""`judge run`: every solution on every case, or on one input."""

from __future__ import annotations

import importlib
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cpjudge.blob import CHUNK_BYTES, Blob
from cpjudge.cli import COMMANDS, options, overrides
from cpjudge.cli.options import FILE, GLOBS, Arguments, Parser
from cpjudge.cli.session import open_problem, open_session
from cpjudge.errors import JudgeError, did_you_mean
from cpjudge.problems.problem import Problem, Solution
from cpjudge.problems.solutions import NoSuchSolutionError, choose_solutions
from cpjudge.text import clean_blob, read_text_blob, with_plain_spaces

if TYPE_CHECKING:
    from cpjudge.report.document import Document

EXAMPLES = """\
  judge                           every solution on every case
  judge greedy --case 'edges/*'   one solution on some cases
  judge ~/a.cpp --debug           any file, built with sanitizers
  judge --input my.txt            what each solution prints for one input
  judge a.cpp --input -           play against it, line by line
  judge stress greedy             the smallest input that breaks it
  judge COMMAND --help            the options of another command

exit status: 0 all as expected, 1 a solution was not, 2 bad usage, a broken
problem or JE, 130 interrupted"""

_TYPE_THE_INPUT = "Type the input, then Ctrl-D."


def add_arguments(parser: Parser) -> None:
    options.add_solutions(parser)
    add = parser.add_argument
    add("--case", **GLOBS, help="only these cases; may repeat")
    add("--input", **FILE, help="show each output for this input; - reads stdin")
    add("--grid", action="store_true", help="show every solution's result on every case")
    add("--fail-fast", action="store_true", help="stop each solution at its first failure")
    add("--all", action="store_true", help="skip no large cases after a solution's TLEs")
    job = "show each case's output and stderr, and all warnings"
    add("-v", "--verbose", action="store_true", help=job)
    add("--no-cache", action="store_true", help="run everything again; builds stay cached")
    overrides.add_arguments(parser)
    options.add_problem_options(parser)
    options.add_report_options(parser, "conclusion", "suites", "sheet")


def execute(args: Arguments) -> int:
    document = judge_and_print(args)
    from cpjudge.cli.output import finish

    return finish(args, document)


def judge_and_print(args: Arguments) -> Document:
    if args.input == "":
        raise JudgeError("--input needs a file's name, or - for stdin.")
    if args.input and args.case:
        raise JudgeError("--input and --case cannot be combined. Give one of them.")
    problem = open_problem(args)
    solutions = _choose(problem, args.solutions)
    is_played = False
    if args.input == "-" and sys.stdin.isatty():
        from cpjudge.cli import playing

        is_played = playing.can_play(args, problem, solutions)
    given = read_input(args.input, _prompt(problem)) if args.input and not is_played else None
    with open_session(args, problem) as context:
        runs = 1 if args.input else len(problem.cases)
        context.start_early([each.program for each in solutions], runs)
        # These load on this core, while the build and the launchers start on another.
        importlib.import_module("tabulate")
        from cpjudge.cli import output
        from cpjudge.commands.run import run, run_on_input
        from cpjudge.report.run import describe_outputs, describe_run
        from cpjudge.search.cached_judge import JudgeOptions

        if is_played:
            outcome = playing.play_on_terminal(context, solutions[0], named=bool(args.solutions))
        elif given is None:
            wanted = JudgeOptions(args.verbose, args.fail_fast, "none" if args.all else "any")
            outcome = run(context, solutions, args.case, bool(args.solutions), wanted)
        else:
            outcome = run_on_input(context, solutions, given, named=bool(args.solutions))
        rows_used = output.show_compiler_warnings(args, context, solutions)

    def replay(solution: Solution | None, case: str) -> str:
        from cpjudge.cli.replay import Commands

        return Commands(args, outcome.problem).replay(solution, case)

    if args.input:
        document = describe_outputs(outcome, replay)
        output.print_document(args, document, output.IN_FULL, screen=None)
    else:
        document = describe_run(outcome, replay, args.verbose, args.grid, args.debug)
        screen = output.screen_for(args, rows_used, even_in_a_pipe=len(outcome.solutions) == 1)
        output.print_document(args, document, output.USUAL, None if args.grid else screen)
    return document


def _choose(problem: Problem, names: Sequence[str]) -> tuple[Solution, ...]:
    """As `choose_solutions`, but a first name that is like no solution may be a command's."""
    try:
        return choose_solutions(problem, names)
    except NoSuchSolutionError as error:
        is_mystery = error.name == names[0] and not error.has_guess
        if is_mystery and (hint := did_you_mean(names[0], list(COMMANDS))):
            raise JudgeError(
                f"there is no command or solution called '{names[0]}'.{hint}"
            ) from None
        raise


def _prompt(problem: Problem) -> str:
    if problem.rules.interactor:
        return "Type the interactor's input, then Ctrl-D. To play it yourself, name one solution."
    return _TYPE_THE_INPUT


def read_input(name: str, prompt: str = _TYPE_THE_INPUT) -> Blob:
    """The text of a file, or of stdin for `-`, without the odd spaces of a pasted web page."""
    if name != "-":
        text = read_text_blob(Path(name))
    else:
        if sys.stdin.isatty():
            print(prompt, file=sys.stderr)
        text = clean_blob(Blob.of_chunks(iter(lambda: os.read(0, CHUNK_BYTES), b"")))
    return with_plain_spaces(text, only_if_ascii=True)
