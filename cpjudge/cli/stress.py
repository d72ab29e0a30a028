"""`judge stress`: find, shrink and save a counterexample."""

from __future__ import annotations

import argparse
import functools
import math
import os

from cpjudge.cli import options
from cpjudge.cli.options import checked, positive
from cpjudge.cli.output import (
    command_line,
    detail_for,
    solution_argument,
    text_stream,
    write_reports,
)
from cpjudge.cli.run import read_input
from cpjudge.cli.session import open_problem, open_session
from cpjudge.cli.terminal import warn
from cpjudge.errors import JudgeError
from cpjudge.model import Case, Problem, Solution
from cpjudge.problems.solutions import choose_solutions
from cpjudge.problems.units import parse_integer, parse_seconds
from cpjudge.report.stress import stress_document, stress_text
from cpjudge.workflows.cases import prepare_cases, select_cases
from cpjudge.workflows.context import Context
from cpjudge.workflows.stress import Find, Options, StressOutcome, stress, with_finds_saved

EXAMPLES = """\
  judge stress                      every solution that is expected to pass
  judge stress greedy               the smallest input that breaks this one
  judge stress a.cpp --seconds 60   a longer search
  judge stress a.cpp --case big     shrink a case that it fails
  judge stress --generator uniform --max-size 12 --rounds 1000 --seed 7

exit status: 0 nothing found, 1 a counterexample, 2 bad usage, a broken
problem, JE or nothing to check against, 130 interrupted"""

_DEFAULTS = Options()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_solutions(parser, "all that are expected to pass")
    add = parser.add_argument
    seconds, integer = checked(parse_seconds), checked(parse_integer)
    add("--seconds", type=seconds, metavar="S", help="how long to search (default: 10)")
    add("--rounds", type=checked(positive), metavar="N", help="stop after this many inputs")
    add("--seed", type=integer, metavar="N", help="repeat an earlier search (default: a new one)")
    add("--generator", action="append", metavar="NAME", help="only this, or spec; may repeat")
    add("--max-size", type=integer, metavar="N", help="the largest size to try")
    add("--case", action="append", metavar="GLOB", help="shrink from these cases; do not search")
    add("--input", metavar="FILE", help="shrink from this input; - reads stdin")
    add("--shrink-seconds", type=seconds, metavar="S", help="for each find (default: 20)")
    add("--no-save", action="store_true", help="do not save the find under cases/")
    options.add_problem_options(parser)
    options.add_report_options(parser, "json", "junit", "html")


def execute(args: argparse.Namespace) -> int:
    problem = open_problem(args)
    solutions = _choose(problem, args.solutions)
    wanted = Options(
        seed=int.from_bytes(os.urandom(3)) if args.seed is None else args.seed,
        seconds=args.seconds or (math.inf if args.rounds else _DEFAULTS.seconds),
        rounds=args.rounds,
        shrink_seconds=args.shrink_seconds or _DEFAULTS.shrink_seconds,
        generators=tuple(args.generator or ()),
        max_size=args.max_size,
        named=bool(args.solutions),
    )
    with open_session(args, problem) as context:
        outcome = stress(context, solutions, wanted._replace(given=_given(args, context)))
    if not args.no_save:
        outcome = with_finds_saved(outcome)
    _show(args, outcome)
    if outcome.interrupted:
        return 130
    return 2 if outcome.judge_failed else int(not outcome.ok)


def _choose(problem: Problem, names: list[str]) -> tuple[Solution, ...]:
    solutions = choose_solutions(problem, names)
    if names or not solutions:
        return solutions
    if passing := tuple(one for one in solutions if one.should_pass):
        return passing
    raise JudgeError(
        f"no solution is expected to pass. Name the one to test: judge stress {solutions[0].name}"
    )


def _given(args: argparse.Namespace, context: Context) -> tuple[Case, ...]:
    cases = []
    if args.input:
        cases.append(Case("stdin" if args.input == "-" else args.input, read_input(args.input)))
    if args.case:
        prepared = prepare_cases(context, select_cases(context.problem, args.case))
        for name, result in prepared.unusable.items():
            raise JudgeError(f"case '{name}' cannot be made: {result.message}")
        cases += prepared.cases
    return tuple(cases)


def _show(args: argparse.Namespace, outcome: StressOutcome) -> None:
    detail = detail_for(args, outcome.problem)
    again = functools.partial(_command_for, args, outcome)

    def junit() -> str:
        from cpjudge.report.junit import stress_junit

        return stress_junit(outcome, detail, again)

    def html() -> str:
        from cpjudge.report.html.stress import stress_page

        return stress_page(outcome, detail, again)

    warn(outcome.warnings)
    print(stress_text(outcome, detail, again), file=text_stream(args))
    write_reports(args, json=lambda: stress_document(outcome), junit=junit, html=html)


def _command_for(args: argparse.Namespace, outcome: StressOutcome, find: Find) -> str:
    """It names the same solutions, since who gives the answers can decide the sizes."""
    solutions = choose_solutions(outcome.problem, args.solutions) if args.solutions else ()
    words = [solution_argument(outcome.problem, one, args.solutions) for one in solutions]
    flags = {
        "--seed": [outcome.seed],
        "--rounds": [find.round],
        "--generator": args.generator or (),
        "--max-size": [args.max_size],
        "--case": args.case or (),
        "--input": [args.input],
    }
    for flag, values in flags.items():
        for text in (str(value) for value in values if value is not None):
            words += [f"{flag}={text}"] if text.startswith("-") else [flag, text]
    return command_line(args, "stress", *words, *["--no-save"] * args.no_save)
