"""`judge run`: every solution on every case, or on one input."""

from __future__ import annotations

import argparse
import os
import sys
from pathlib import Path

from cpjudge.blob import CHUNK_BYTES, Blob
from cpjudge.cli import options
from cpjudge.cli.main import COMMANDS
from cpjudge.cli.output import detail_for, text_stream, write_reports
from cpjudge.cli.session import open_problem, open_session
from cpjudge.cli.terminal import warn, width_of
from cpjudge.errors import JudgeError, did_you_mean
from cpjudge.model import Problem, Solution
from cpjudge.problems.solutions import choose_solutions
from cpjudge.problems.text import clean_blob, read_text_blob
from cpjudge.report.failures import Detail
from cpjudge.report.run import outputs_text, run_document, run_text
from cpjudge.workflows.run import RunOutcome, run, run_on_input

EXAMPLES = """\
  judge                           every solution on every case
  judge greedy --case 'edges/*'   one solution on some cases
  judge ~/a.cpp --debug           any file, built with sanitizers
  judge --input my.txt            what each solution prints for one input
  judge stress greedy             the smallest input that breaks it
  judge COMMAND --help            the options of another command

exit status: 0 all as expected, 1 a solution was not, 2 bad usage, a broken
problem or JE, 130 interrupted"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_solutions(parser)
    add = parser.add_argument
    add("--case", action="append", default=[], metavar="GLOB", help="only these cases; may repeat")
    add("--input", metavar="FILE", help="show each output for this input; - reads stdin")
    add("--grid", action="store_true", help="show every solution's result on every case")
    add("--no-cache", action="store_true", help="run everything again; builds stay cached")
    options.add_problem_options(parser)
    options.add_report_options(parser, "json", "junit", "html", "csv")


def execute(args: argparse.Namespace) -> int:
    if args.input == "":
        raise JudgeError("--input needs a file's name, or - for stdin.")
    if args.input and args.case:
        raise JudgeError("--input and --case cannot be combined. Give one of them.")
    problem = open_problem(args)
    solutions = _choose(problem, args.solutions)
    given = read_input(args.input) if args.input else None
    with open_session(args, problem) as context:
        if given is None:
            outcome = run(context, solutions, args.case, named=bool(args.solutions))
        else:
            outcome = run_on_input(context, solutions, given, named=bool(args.solutions))
    show(args, outcome)
    return 2 if outcome.judge_failed else int(not outcome.ok)


def show(args: argparse.Namespace, outcome: RunOutcome) -> None:
    warn(outcome.warnings)
    stream = text_stream(args)
    detail = detail_for(args, outcome.problem)
    if args.input:
        print(outputs_text(outcome, detail), file=stream)
    else:
        print(run_text(outcome, detail, width_of(stream) * args.grid, args.debug), file=stream)
    write_reports(
        args,
        json=lambda: run_document(outcome, with_outputs=bool(args.input)),
        junit=lambda: _junit(outcome, detail),
        html=lambda: _html(args, outcome, detail),
        csv=lambda: _csv(outcome),
    )


def _junit(outcome: RunOutcome, detail: Detail) -> str:
    from cpjudge.report.junit import run_junit

    return run_junit(outcome, detail)


def _html(args: argparse.Namespace, outcome: RunOutcome, detail: Detail) -> str:
    from cpjudge.report.html.run import run_page

    return run_page(outcome, detail, args.debug, with_outputs=bool(args.input))


def _csv(outcome: RunOutcome) -> str:
    from cpjudge.report.csv import run_csv

    return run_csv(outcome)


def _choose(problem: Problem, names: list[str]) -> tuple[Solution, ...]:
    try:
        return choose_solutions(problem, names)
    except JudgeError as error:
        is_mystery = not os.path.exists(names[0]) and "Did you mean" not in str(error)
        if (
            is_mystery
            and (hint := did_you_mean(names[0], list(COMMANDS)))
            and names[0] in str(error)
        ):
            raise JudgeError(
                f"there is no command or solution called '{names[0]}'.{hint}"
            ) from None
        raise


def read_input(name: str) -> Blob:
    if name != "-":
        return read_text_blob(Path(name))
    if sys.stdin.isatty():
        print("Type the input, then Ctrl-D.", file=sys.stderr)
    return clean_blob(Blob.of_chunks(iter(lambda: os.read(0, CHUNK_BYTES), b"")))
