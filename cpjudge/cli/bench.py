"""`judge bench`: rank solutions by speed, or estimate their growth."""

from __future__ import annotations

import argparse

from cpjudge.cli import options, overrides
from cpjudge.cli.options import COUNT, SECONDS
from cpjudge.cli.output import command_line, detail_for, solution_argument, text_stream
from cpjudge.cli.report_files import write_reports
from cpjudge.cli.session import open_problem, open_session
from cpjudge.cli.terminal import warn
from cpjudge.commands.bench import BenchOptions, BenchOutcome, bench
from cpjudge.errors import JudgeError
from cpjudge.model import Solution
from cpjudge.problems.solutions import choose_solutions
from cpjudge.report.bench.document import bench_document
from cpjudge.report.bench.terminal import bench_text
from cpjudge.report.failures import Detail

EXAMPLES = """\
  judge bench                       every solution, on the largest cases
  judge bench a.cpp b.cpp           is one really faster than the other?
  judge bench --size 5000           on an input of this size, past the bound too
  judge bench --worst --scale       on the inputs that each finds hardest
  judge bench --scale --html b.html   growth, the largest size that fits, and plots

exit status: 0 all as expected, 1 a solution was not, 2 bad usage, a broken
problem or JE, 130 interrupted"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    options.add_solutions(parser)
    add = parser.add_argument
    add("--scale", action="store_true", help="grow the input, and name each solution's growth")
    add("--seconds", **SECONDS, help="the time to spend (default: 10, or 18 to 36 with --scale)")
    add("--case", action="append", default=[], metavar="GLOB", help="rank on these; may repeat")
    add("--size", **COUNT, help="rank on inputs of this size")
    add(
        "--generator",
        action=options.Once,
        metavar="NAME",
        help="make inputs with this, for --size and --scale",
    )
    add("--shape", metavar="WORDS", help="make inputs of this shape, such as 'edges: path'")
    add(
        "--worst",
        action="store_true",
        help="first look for each solution's worst input, and use it",
    )
    add("--no-cache", action="store_true", help="find answers again; times are never cached")
    overrides.add_arguments(parser)
    options.add_problem_options(parser)
    options.add_report_options(parser, "json", "junit", "html")


def execute(args: argparse.Namespace) -> int:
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
    if (args.jobs or 1) > 1:
        warn(["bench runs one program at a time, so -j has no effect."])
    if args.debug:
        warn(["sanitizers slow C and C++ down, so --debug distorts the ranking."])
    args.jobs = 1
    problem = open_problem(args)
    solutions = choose_solutions(problem, args.solutions)
    wanted = BenchOptions(
        args.seconds,
        tuple(args.case),
        args.size,
        args.generator,
        args.scale,
        named=bool(args.solutions),
        debug=args.debug,
        shape=args.shape,
        worst=args.worst,
    )
    with open_session(args, problem) as context:
        outcome = bench(context, solutions, wanted)
    detail = _detail(args, outcome)
    print(bench_text(outcome, detail), file=text_stream(args))
    write_reports(
        args,
        json=lambda: bench_document(outcome),
        junit=lambda: _junit(outcome, detail),
        html=lambda: _html(outcome, detail),
    )
    return 2 if outcome.checks.judge_failed else int(not outcome.ok)


def _detail(args: argparse.Namespace, outcome: BenchOutcome) -> Detail:
    """An input that the bench made is no case of the problem's, so only a bench replays it."""
    detail = detail_for(args, outcome.problem)
    own = {case.name for case in outcome.problem.cases}
    sizes = {case.name: case.size for case in outcome.checks.cases}

    def replay(solution: Solution | None, case: str) -> str:
        if case in own:
            return detail.replay(solution, case)
        typed = args.solutions
        names = [solution_argument(outcome.problem, solution, typed)] if solution else typed
        if args.worst or not outcome.generator:
            return command_line(args, "worst", *names)
        source = ["--shape", args.shape] if args.shape else ["--generator", outcome.generator.name]
        return command_line(args, "bench", *names, "--size", str(sizes[case]), *source)

    return detail._replace(replay=replay)


def _junit(outcome: BenchOutcome, detail: Detail) -> str:
    from cpjudge.report.junit import run_junit

    return run_junit(outcome.checks, detail)


def _html(outcome: BenchOutcome, detail: Detail) -> str:
    from cpjudge.report.html.bench import bench_page

    return bench_page(outcome, detail)
