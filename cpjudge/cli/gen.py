"""`judge gen`: print generated inputs, or save them as cases."""

from __future__ import annotations

import dataclasses
import os
import shlex
import sys
from collections.abc import Iterable

from cpjudge.cli import options
from cpjudge.cli.loose import split_source_and_generator
from cpjudge.cli.options import COUNT, INTEGER, Arguments, Parser
from cpjudge.cli.session import open_problem, open_session
from cpjudge.commands.gen import DEFAULT_SIZE, Generated, generate
from cpjudge.errors import JudgeError, shown_path
from cpjudge.model import Case
from cpjudge.problems.generator_calls import read_call
from cpjudge.problems.problem import Problem
from cpjudge.problems.saving import NewCase, save_cases
from cpjudge.problems.solutions import choose_solutions
from cpjudge.report.text import safe
from cpjudge.search.context import Context
from cpjudge.search.generators import (
    Generator,
    SpecGenerator,
    choose_generators,
    generator_for,
    generators_of,
    shape_for,
)
from cpjudge.search.guessing import generator_from_cases

EXAMPLES = """\
  judge gen                                  one small input from the spec
  judge gen a.cpp                            one for this loose file, from its samples
  judge gen uniform --size 500 --seed 7      what `uniform 7 500` prints, validated
  judge gen 'tree -n {size} {seed}'          a generator with arguments of its own
  judge gen --max --shape 'a: sorted'        the largest input, with one variable pinned
  judge gen --size 8 | judge --input -       each solution's output for a new input
  judge gen --size 500 --count 5 --save      keep five inputs as cases"""


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument
    add("source", nargs="?", metavar="SOURCE", help="among loose files, the one that it is for")
    job = "a name in generators/ with any arguments, or spec (default: the first)"
    add("generator", nargs="?", metavar="GENERATOR", help=job)
    add("--size", **INTEGER, help=f"the size (default: {DEFAULT_SIZE})")
    add("--shape", metavar="WORDS", help="such as 'k = 3, a: sorted', as `judge worst` prints them")
    add("--max", action="store_true", help="put every count at its bound")
    add("--seed", **INTEGER, help="the first input's seed (default: a new one)")
    add("--count", **COUNT, default=1, help="how many inputs")
    add("--save", action="store_true", help="save them under cases/ and print their files")
    options.add_group(parser)
    options.add_statement(parser)
    options.add_problem_options(parser)


def execute(args: Arguments) -> int:
    if args.max and args.size is not None:
        raise JudgeError("--max sets the size too. Leave out --size, or pin it with --shape.")
    split_source_and_generator(args)
    problem = open_problem(args)
    choose_solutions(problem, args.solutions)  # This raises for a mistyped name.
    # No solution runs, so no time limit is measured.
    with open_session(args, dataclasses.replace(problem, time_rule=None)) as context:
        generator = _generator(args, context)
        if isinstance(generator, SpecGenerator):  # A guessed spec gives the sizes, as any does.
            problem = dataclasses.replace(problem, spec=generator.spec)
            context = dataclasses.replace(context, problem=problem)
        shape = shape_for(generator, args.shape or "", args.max) if args.shape or args.max else None
        seed = int.from_bytes(os.urandom(3)) if args.seed is None else args.seed
        # The seed lets the user repeat the draw. A saved case has it in its comment.
        if args.seed is None and generator.takes("seed") and not args.save:
            print(f"seed {seed}", file=sys.stderr)
        # A progress bar would be mixed up with the inputs.
        made = generate(context.quiet(), generator, args.size, seed, args.count, shape)
        if args.save:
            _save(problem, made)
        else:
            _print(made, args.count > 1)
    return 0


def _generator(args: Arguments, context: Context) -> Generator:
    """The generator that is named, else the problem's first, else a spec that is inferred."""
    problem = context.problem
    can_infer = problem.cases and not problem.spec
    if args.generator and not (args.generator == "spec" and can_infer):
        return generator_for(problem, read_call(args.generator, problem))
    if not can_infer or (generators_of(problem) and not args.generator):
        return choose_generators(problem)[0]
    generator = generator_from_cases(context, args.size)
    if not problem.validators:
        doubt = "the spec is inferred, so its inputs may be invalid"
        if args.save:
            command = context.command("spec", "--save")
            raise JudgeError(f"{doubt}, and none is saved. First keep it and check it: {command}")
        context.warnings.add(f"{doubt}. See it with: {context.command('spec')}")
    return generator


def _print(made: Iterable[Generated], several: bool) -> None:
    for generated in made:
        if sys.stdout.isatty():
            print(safe(generated.data.read(), keep_newlines=True), end="\n" if several else "")
        else:
            sys.stdout.buffer.writelines(generated.data.chunks())


def _save(problem: Problem, made: Iterable[Generated]) -> None:
    group = ("--group", problem.groups[0].name) if problem.narrowed_from else ()
    cases = [
        NewCase(label, Case(label, data), f"Made by `judge gen {shlex.join(arguments + group)}`.")
        for data, label, arguments in made
    ]
    for saved in filter(None, save_cases(problem, cases)):
        print(f"{'saved as' if saved.is_new else 'already in'}: {safe(shown_path(saved.path))}")
