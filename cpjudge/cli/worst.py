"""`judge worst`: find the valid input that takes longest, or most memory."""

from __future__ import annotations

import os

from cpjudge.cli import options, overrides
from cpjudge.cli.loose import only_source
from cpjudge.cli.options import INTEGER, NAMES, SECONDS, Arguments, Parser
from cpjudge.cli.output import keep, show
from cpjudge.cli.replay import Commands
from cpjudge.cli.session import open_problem, open_session
from cpjudge.cli.statement import shown_guess, take_statement_from_solutions
from cpjudge.commands.worst import WorstOptions, solutions_to_search, worst
from cpjudge.report.worst import describe_worst

EXAMPLES = """\
  judge worst                     every solution that is expected to pass
  judge worst a.cpp --save        the input that is slowest for this one, kept as a case
  judge worst a.cpp --memory      the input that takes most memory
  judge gen --shape 'n = 9, edges: star'    an input in the words that it prints

exit status: 0 within the limits, 1 a limit was passed or a solution failed,
2 bad usage, a broken problem or JE, 130 interrupted"""

_DEFAULTS = WorstOptions()


def add_arguments(parser: Parser) -> None:
    options.add_solutions(parser, "all that are expected to pass")
    add = parser.add_argument
    add("--seconds", **SECONDS, default=_DEFAULTS.seconds, help="the time to spend (default: 30)")
    add("--seed", **INTEGER, default=_DEFAULTS.seed, help="try other random values (default: 0)")
    add("--memory", action="store_true", help="look for the most memory, and not the most time")
    add("--generator", **NAMES, help="only this, or spec; may repeat")
    add("--save", action="store_true", help="keep each input as a case")
    parser.set_defaults(guesses_roles=True, is_search=True)
    overrides.add_arguments(parser)
    options.add_problem_options(parser)
    options.add_report_options(parser, "conclusion")


def execute(args: Arguments) -> int:
    take_statement_from_solutions(args)
    args.solutions = args.solutions or only_source(args, any_will_do=False)
    problem = open_problem(args)
    solutions = solutions_to_search(problem, args.solutions)
    wanted = WorstOptions(
        args.seconds,
        args.seed,
        "memory" if args.memory else "time",
        tuple(args.generator),
        named=bool(args.solutions),
        save=args.save,
    )
    with open_session(args, problem) as context:
        outcome = worst(context, solutions, wanted)
    finds = [each.find for each in outcome.inputs if each.tried]  # The others have no input.
    kept = {find.solution.name: keep(outcome.problem, find.case.input, "worst") for find in finds}
    # `keep` returns a path as it is shown, perhaps with a ~, or nothing if it could not save.
    files = {name: os.path.abspath(os.path.expanduser(path)) for name, path in kept.items() if path}
    commands = Commands(args, outcome.problem)
    guess = shown_guess(commands, outcome.spec_generator, solutions[0])
    return show(args, describe_worst(outcome, files, commands.add, guess))
