"""`judge stress`: find, shrink and save a counterexample."""

from __future__ import annotations

import argparse
import functools
import os
from collections.abc import Sequence

from cpjudge.cli import options, overrides
from cpjudge.cli.options import COUNT, INTEGER, SECONDS
from cpjudge.cli.output import (
    command_line,
    detail_for,
    screen_for,
    show_compiler_warnings,
    solution_argument,
    text_stream,
)
from cpjudge.cli.report_files import write_reports
from cpjudge.cli.run import read_input
from cpjudge.cli.session import open_problem, open_session
from cpjudge.commands.stress import StressOptions, StressOutcome, solutions_to_stress, stress
from cpjudge.model import Case, Solution
from cpjudge.problems.solutions import choose_solutions
from cpjudge.report.stress import stress_document, stress_text
from cpjudge.search.context import Context
from cpjudge.search.findings import Finding
from cpjudge.search.stored_answers import all_usable, cases_to_judge

EXAMPLES = """\
  judge stress                      every solution that is expected to pass
  judge stress greedy               the smallest input that breaks this one
  judge stress a.cpp --seconds 60   a longer search
  judge stress a.cpp brute.cpp gen.py   three files, with no set-up
  judge stress a.cpp --case big     shrink a case that it fails
  judge stress --generator uniform --max-size 12 --rounds 1000 --seed 7

exit status: 0 nothing found, 1 a counterexample, 2 bad usage, a broken
problem, JE or nothing to check against, 130 interrupted"""

_DEFAULTS = StressOptions()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_solutions(parser, "all that are expected to pass")
    add = parser.add_argument
    add("--seconds", **SECONDS, help="how long to search (default: 10)")
    add("--rounds", **COUNT, help="stop after this many inputs")
    add("--seed", **INTEGER, help="repeat an earlier search (default: a new one)")
    add(
        "--generator",
        action="append",
        metavar="NAME",
        help="only this, with any arguments; may repeat",
    )
    add("--max-size", **INTEGER, help="the largest size to try")
    add("--case", action="append", metavar="GLOB", help="shrink from these cases; do not search")
    add(
        "--input", action=options.Once, metavar="FILE", help="shrink from this input; - reads stdin"
    )
    add("--shrink-seconds", **SECONDS, help="for each find (default: 20)")
    add("--no-save", action="store_true", help="do not save the find as a case")
    add("--fail-fast", action="store_true", help="stop at the first find of any solution")
    options.add_verbose(parser, "show more of each find, and all compiler warnings")
    parser.set_defaults(guesses_roles=True)
    overrides.add_arguments(parser)
    options.add_problem_options(parser)
    options.add_report_options(parser, "json", "junit", "html")


def execute(args: argparse.Namespace) -> int:
    problem = open_problem(args)
    solutions = solutions_to_stress(problem, args.solutions)
    wanted = StressOptions(
        seed=int.from_bytes(os.urandom(3)) if args.seed is None else args.seed,
        seconds=args.seconds,
        rounds=args.rounds,
        shrink_seconds=args.shrink_seconds or _DEFAULTS.shrink_seconds,
        generators=tuple(args.generator or ()),
        max_size=args.max_size,
        named=bool(args.solutions),
        save=not args.no_save,
        fail_fast=args.fail_fast,
    )
    with open_session(args, problem) as context:
        given = _given(args, context, solutions)
        outcome = stress(context, solutions, wanted._replace(given=given))
        if not outcome.interrupted:
            show_compiler_warnings(args, context, solutions)
    _show(args, outcome)
    if outcome.interrupted:
        return 130
    return 2 if outcome.judge_failed else int(not outcome.ok)


def _given(
    args: argparse.Namespace, context: Context, solutions: Sequence[Solution]
) -> tuple[Case, ...]:
    cases = all_usable(cases_to_judge(context, solutions, args.case)) if args.case else ()
    if not args.input:
        return cases
    name = "stdin" if args.input == "-" else args.input
    return context.problem.new_case(name, read_input(args.input)), *cases


def _show(args: argparse.Namespace, outcome: StressOutcome) -> None:
    detail = detail_for(args, outcome.problem)
    again = functools.partial(_command_for, args, outcome)

    def junit() -> str:
        from cpjudge.report.junit import stress_junit

        return stress_junit(outcome, detail, again)

    def html() -> str:
        from cpjudge.report.html.stress import stress_page

        return stress_page(outcome, detail, again)

    screen = screen_for(args, rows_used=0, even_in_a_pipe=False)
    print(stress_text(outcome, detail, again, screen), file=text_stream(args))
    write_reports(args, json=lambda: stress_document(outcome), junit=junit, html=html)


def _command_for(args: argparse.Namespace, outcome: StressOutcome, find: Finding) -> str:
    """It names the same solutions, since who gives the answers can decide the sizes."""
    solutions = choose_solutions(outcome.problem, args.solutions) if args.solutions else ()
    words = [solution_argument(outcome.problem, solution, args.solutions) for solution in solutions]
    flags = {
        "--seed": [outcome.seed],
        "--rounds": [find.rounds_to_repeat or find.round],
        "--generator": args.generator or (),
        "--max-size": [args.max_size],
        "--case": args.case or (),
        "--input": [args.input],
    }
    for flag, values in flags.items():
        for text in (str(value) for value in values if value is not None):
            words += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
    return command_line(args, "stress", *words, *["--no-save"] * args.no_save)
