"""`judge bench`: rank solutions by speed, or estimate their growth."""

from __future__ import annotations

import functools

from cpjudge.cli import options, overrides
from cpjudge.cli.options import COUNT, GLOBS, NAME, SECONDS, Arguments, Parser
from cpjudge.cli.output import USUAL, finish, print_document, screen_for
from cpjudge.cli.replay import Commands, command_line
from cpjudge.cli.session import open_problem, open_session
from cpjudge.cli.terminal import warn
from cpjudge.commands.bench import BenchOptions, BenchOutcome, bench
from cpjudge.errors import JudgeError
from cpjudge.problems.problem import Solution
from cpjudge.problems.solutions import choose_solutions
from cpjudge.report.bench import describe_bench, for_one_screen
from cpjudge.search.budget import Stopwatch

_FAR_SIZE = 10**7

EXAMPLES = """\
  judge bench                       every solution, on the largest cases
  judge bench a.cpp b.cpp           is one really faster than the other?
  judge bench --size 5000           on an input of this size, past the bound too
  judge bench --worst --scale       on the inputs that each finds hardest
  judge bench --scale --html b.html   growth up to the bound, with plots
  judge bench --scale --max-size 1000000   growth past the bound

exit status: 0 all as expected, 1 a solution was not, 2 bad usage, a broken
problem or JE, 130 interrupted"""


def add_arguments(parser: Parser) -> None:
    options.add_solutions(parser)
    add = parser.add_argument
    add("--scale", action="store_true", help="grow the input, and name each solution's growth")
    add("--seconds", **SECONDS, help="the time to spend (default: 12, or up to 38 with --scale)")
    add("--max-size", **COUNT, help="with --scale, the largest size to try (default: the bound)")
    add("--case", **GLOBS, help="rank on these; may repeat")
    add("--size", **COUNT, help="rank on inputs of this size")
    add("--generator", **NAME, help="make inputs with this, for --size and --scale")
    add("--shape", metavar="WORDS", help="make inputs of this shape, such as 'edges: path'")
    add("--worst", action="store_true", help="first find each solution's worst input, and use it")
    add("--no-cache", action="store_true", help="check again; ranked times are never cached")
    overrides.add_arguments(parser)
    options.add_problem_options(parser)
    options.add_report_options(parser, "conclusion", "suites")


def execute(args: Arguments) -> int:
    if args.cluster:
        raise JudgeError(
            "bench cannot use --cluster: times from different machines, or from programs that "
            "run side by side, cannot be compared. Leave it out."
        )
    if args.generator and not (args.scale or args.size):
        raise JudgeError("--generator needs --size or --scale. Add one of them.")
    if args.worst and (args.size or args.generator or args.shape or args.case):
        raise JudgeError("--worst chooses the inputs itself. Leave out the option that names some.")
    if args.shape and (args.generator or args.case):
        raise JudgeError("--shape makes its own inputs. Leave out --generator and --case.")
    if args.max_size and not args.scale:
        raise JudgeError("--max-size needs --scale. To rank on inputs of one size, give --size.")
    if args.debug:
        warn("sanitizers slow C and C++ down, so --debug distorts the ranking.")
    stopwatch, problem = Stopwatch(), open_problem(args)
    solutions = choose_solutions(problem, args.solutions)
    wanted = BenchOptions(
        args.seconds,
        patterns=tuple(args.case),
        size=args.size,
        generator=args.generator,
        scale=args.scale,
        named=bool(args.solutions),
        debug=args.debug,
        shape=args.shape,
        worst=args.worst,
        max_size=args.max_size,
    )
    with open_session(args, problem) as context:
        outcome = bench(context, solutions, wanted, stopwatch)
    replay = functools.partial(_replay, Commands(args, outcome.problem), outcome)
    document = shown = describe_bench(outcome, replay, _further(args, outcome))
    if args.format in (None, "simple") and (screen := screen_for(args, even_in_a_pipe=True)):
        shown = for_one_screen(document, outcome.checks, replay, screen.rows)
    print_document(args, shown, USUAL, screen=None)
    return finish(args, document)


def _further(args: Arguments, outcome: BenchOutcome) -> str:
    """The command that grows the same inputs to a far greater size."""
    size = max(_FAR_SIZE, 1000 * (args.max_size or outcome.bound or 0))
    same = {key: vars(args)[key] for key in ("worst", "shape", "generator")}
    return command_line(args, "bench", *args.solutions, scale=True, max_size=size, **same)


def _replay(commands: Commands, outcome: BenchOutcome, solution: Solution | None, case: str) -> str:
    """The command that runs a case again. An input that the bench made must be made again too."""
    if any(own.name == case for own in outcome.problem.cases):
        return commands.replay(solution, case)
    args, names = commands.args, commands.names(solution)
    if args.worst or not outcome.generator:
        return command_line(args, "worst", *names)
    ends = [entry.failure[0] for entry in outcome.entries if entry.failure]
    size = next(made.size for made in (*outcome.checks.cases, *ends) if made.name == case)
    generator = None if args.shape or outcome.is_guessed else outcome.generator.name
    return command_line(args, "bench", *names, size=size, shape=args.shape, generator=generator)
