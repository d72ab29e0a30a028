"""`judge gen`: print generated inputs, or save them as cases."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Iterable

from cpjudge.cli import options
from cpjudge.cli.options import checked, positive
from cpjudge.cli.session import open_problem, open_session
from cpjudge.cli.terminal import warn
from cpjudge.errors import shown_path
from cpjudge.model import Problem
from cpjudge.problems.saving import NewCase, save_cases
from cpjudge.problems.units import parse_integer
from cpjudge.report.text import plural, safe
from cpjudge.workflows.context import Progress
from cpjudge.workflows.gen import DEFAULT_SIZE, Generated, generate, size_for
from cpjudge.workflows.inputs import source_names

EXAMPLES = """\
  judge gen                                  one small input from the spec
  judge gen uniform --size 500 --seed 7      what `uniform 7 500` prints, validated
  judge gen --size 8 | judge --input -       each solution's output for a new input
  judge gen --size 500 --count 5 --save      keep five inputs as cases"""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, integer = parser.add_argument, checked(parse_integer)
    add(
        "generator",
        nargs="?",
        metavar="GENERATOR",
        help="a name in generators/, or spec (default: the spec, else the first generator)",
    )
    add("--size", type=integer, metavar="N", help=f"the size (default: {DEFAULT_SIZE})")
    add("--seed", type=integer, metavar="N", help="the first input's seed (default: a new one)")
    add("--count", type=checked(positive), default=1, metavar="N", help="how many inputs")
    add("--save", action="store_true", help="save them under cases/ and print their files")
    options.add_problem_options(parser)


def execute(args: argparse.Namespace) -> int:
    problem = open_problem(args)
    source = source_names(problem, [args.generator] if args.generator else [])[0]
    size = size_for(problem, args.size)
    if args.size not in (None, size):
        warn([f"the input spec does not allow size {args.size}; using {size}."])
    seed = int.from_bytes(os.urandom(3)) if args.seed is None else args.seed
    if args.seed is None and not args.save:
        print(f"seed {seed}", file=sys.stderr)
    with open_session(args, problem) as context:
        # A bar would be mixed up with the inputs.
        made = generate(context._replace(progress=Progress()), source, size, seed, args.count)
        if source in problem.strategies:
            made = iter(_from_strategy(list(made), source, size, args))
        if args.save:
            _save(problem, source, size, made, args.count)
        else:
            _print(made, args.count > 1)
    return 0


def _from_strategy(
    made: list[Generated], source: str, size: int, args: argparse.Namespace
) -> list[Generated]:
    if len(made) < args.count:
        warn([f"the strategy {source} gave only {plural(len(made), 'distinct input')}."])
    if args.size is not None and any(one.size not in (None, size) for one in made):
        warn([f"the strategy {source} did not keep to size {size}. Does it take the size?"])
    return made


def _print(made: Iterable[Generated], several: bool) -> None:
    for one in made:
        if sys.stdout.isatty():
            print(
                safe(one.data.read(), keep_newlines=True).removesuffix("\n"),
                end="\n" * (1 + several),
            )
            continue
        sys.stdout.buffer.writelines(one.data.chunks())
        if several and one.data.slice(max(one.data.size - 1, 0), 1) != b"\n":
            sys.stdout.buffer.write(b"\n")


def _save(problem: Problem, source: str, size: int, made: Iterable[Generated], count: int) -> None:
    # A strategy draws all its inputs from one seed, so they depend on the count too.
    rest = f" --count {count}" if source in problem.strategies else ""
    cases = [
        NewCase(
            f"{source}-{size}",
            one.data,
            comment=f"Made by `judge gen {source} --size {size} --seed {one.seed}{rest}`.",
        )
        for one in made
    ]
    for saved in save_cases(problem, cases):
        print(f"{'saved as' if saved.is_new else 'already in'}: {safe(shown_path(saved.path))}")
