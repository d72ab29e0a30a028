"""`judge stress`: find, shrink and save a counterexample."""

from __future__ import annotations

import functools
import os
from collections.abc import Sequence

from cpjudge.cli import options, overrides
from cpjudge.cli.options import COUNT, FILE, GLOBS, INTEGER, NAMES, SECONDS, Arguments, Parser
from cpjudge.cli.output import USUAL, screen_for, show, show_compiler_warnings
from cpjudge.cli.replay import Commands, command_line
from cpjudge.cli.run import read_input
from cpjudge.cli.session import open_problem, open_session
from cpjudge.cli.statement import shown_guess, take_statement_from_solutions
from cpjudge.commands.stress import StressOptions, StressOutcome, solutions_to_stress, stress
from cpjudge.model import Case
from cpjudge.problems.problem import Solution
from cpjudge.problems.solutions import choose_solutions
from cpjudge.report.stress import describe_stress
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
_LAYOUT = USUAL._replace(most_lines=16)


def add_arguments(parser: Parser) -> None:
    options.add_solutions(parser, "all that are expected to pass")
    add = parser.add_argument
    add("--seconds", **SECONDS, help="how long to search (default: 10)")
    add("--rounds", **COUNT, help="stop after this many inputs")
    add("--seed", **INTEGER, help="repeat an earlier search (default: a new one)")
    add("--generator", **NAMES, help="only this, with any arguments; may repeat")
    add("--max-size", **INTEGER, help="the largest size to try")
    add("--case", **GLOBS, help="shrink from these cases; do not search")
    add("--input", **FILE, help="shrink from this input; - reads stdin")
    add("--shrink-seconds", **SECONDS, help="for each find (default: 20)")
    add("--no-save", action="store_true", help="do not save the find as a case")
    add("--fail-fast", action="store_true", help="stop at the first find of any solution")
    job = "show more of each find, and all compiler warnings"
    add("-v", "--verbose", action="store_true", help=job)
    parser.set_defaults(guesses_roles=True, is_search=True)
    overrides.add_arguments(parser)
    options.add_problem_options(parser)
    options.add_report_options(parser, "conclusion", "suites")


def execute(args: Arguments) -> int:
    take_statement_from_solutions(args)
    problem = open_problem(args)
    solutions = solutions_to_stress(problem, args.solutions)
    wanted = StressOptions(
        seed=int.from_bytes(os.urandom(3)) if args.seed is None else args.seed,
        seconds=args.seconds,
        rounds=args.rounds,
        shrink_seconds=args.shrink_seconds or _DEFAULTS.shrink_seconds,
        generators=tuple(args.generator),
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
    commands = Commands(args, outcome.problem)
    replay = functools.partial(_replay, commands, outcome.seed)
    guess = shown_guess(commands, outcome.spec_generator, solutions[0])
    debug = _debug_command(commands, outcome)
    document = describe_stress(outcome, replay, commands.add, guess, debug)
    return show(args, document, _LAYOUT, screen_for(args))


def _given(args: Arguments, context: Context, solutions: Sequence[Solution]) -> tuple[Case, ...]:
    """The cases of `--input` and `--case`, which are shrunk in place of a search."""
    cases = all_usable(context, cases_to_judge(context, solutions, args.case)) if args.case else ()
    if not args.input:
        return cases
    name = "stdin" if args.input == "-" else args.input
    return context.problem.new_case(name, read_input(args.input)), *cases


def _replay(commands: Commands, seed: int, find: Finding) -> str:
    """The command that runs the saved case, or else the search that comes to the same find."""
    if find.saved:
        # In a dispute nobody is known to be wrong, so no one solution is singled out.
        return commands.replay(None if find.dispute else find.solution, find.saved.name)
    # `rounds_to_repeat` also counts the inputs that this search had no time for.
    return _same_search(commands, seed=seed, rounds=find.rounds_to_repeat or find.round)


def _debug_command(commands: Commands, outcome: StressOutcome) -> str:
    """The search under the sanitizers, if it had no answers and they could find something."""
    can_debug = any(each.program.language.debug_flags for each in outcome.solutions)
    lacks_answers = outcome.coverage.has_checked_nothing or outcome.coverage.several_answers
    is_over = outcome.counterexamples or outcome.interrupted or commands.args.debug
    return _same_search(commands, debug=True) if can_debug and lacks_answers and not is_over else ""


def _same_search(commands: Commands, **changes: object) -> str:
    args = commands.args
    # It names the same solutions, since who gives the answers can decide the sizes.
    solutions = choose_solutions(commands.problem, args.solutions) if args.solutions else ()
    same = {key: vars(args)[key] for key in ("generator", "max_size", "case", "input", "no_save")}
    return command_line(args, "stress", *map(commands.name, solutions), **changes, **same)
