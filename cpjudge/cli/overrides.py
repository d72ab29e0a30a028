"""The options that change, for one command, how solutions are built and how output is checked."""

from __future__ import annotations

import dataclasses
import functools
import os
import re
from pathlib import Path

from cpjudge.cli.options import FILE, Arguments, Parser, checked
from cpjudge.errors import JudgeError, Warnings
from cpjudge.execution.defines import Define, with_defines
from cpjudge.model import Case, Referee, Rules
from cpjudge.problems.problem import Problem, Solution
from cpjudge.problems.programs import no_program, read_program
from cpjudge.problems.settings import COMPARE_MODES, PROTOCOLS
from cpjudge.problems.units import parse_number

_VALUED = ("compare", "tolerance", "checker", "checker_protocol")  # Each is None unless given.


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument_group("building and checking").add_argument
    for flag, parse, job in (
        ("-D", _definition, "define NAME or NAME=VALUE in solutions"),
        ("-U", _removal, "undefine NAME, such as ONLINE_JUDGE"),
    ):
        add(flag, dest="defines", action="append", type=checked(parse), metavar="NAME", help=job)
    add("--tolerance", type=checked(parse_number), metavar="E", help="absolute or relative error")
    add("--ignore-case", action="store_true", help="take YES and yes for the same")
    add("--compare", choices=COMPARE_MODES, metavar="MODE", help=", ".join(COMPARE_MODES))
    add("--checker", **FILE, type=Path, help="this program decides if an output is right")
    protocols = "testlib (the default), kattis or cms"
    add("--checker-protocol", choices=PROTOCOLS, metavar="NAME", help=protocols)


def with_overrides(problem: Problem, args: Arguments) -> Problem:
    if "defines" not in args:  # The command judges no solution.
        return problem
    if args.ignore_case or any(getattr(args, key) is not None for key in _VALUED):
        problem = _with_checking(problem, args)
    return _with_defines(problem, args.defines) if args.defines else problem


def checker_path(args: Arguments) -> Path | None:
    """The file of `--checker`. Like a solution, it is looked for here and then in `-C DIR`."""
    if args.checker is None:
        return None
    folders = filter(None, [Path(), args.folder])
    places = [Path(os.path.abspath(folder / args.checker)) for folder in folders]
    return next(filter(os.path.exists, places), places[0])


def _definition(text: str) -> Define:
    name, has_value, value = text.partition("=")
    return Define(_macro_name(name), value if has_value else None)


def _removal(name: str) -> Define:
    return Define(_macro_name(name), is_removal=True)


def _macro_name(name: str) -> str:
    """The name, if it is one such as `LOCAL` or `dbg(x, ...)`. Raises ValueError if not."""
    if not re.fullmatch(r"[A-Za-z_]\w*(\([\w,. ]*\))?", name, re.ASCII):
        raise ValueError(f"'{name}' is not a name such as LOCAL")
    return name


def _with_defines(problem: Problem, defines: list[Define]) -> Problem:
    """Checkers and generators are read already, so only solutions are built differently."""

    def changed(solution: Solution) -> Solution:
        language = with_defines(solution.program.language, defines)
        return solution._replace(program=dataclasses.replace(solution.program, language=language))

    return dataclasses.replace(
        problem,
        languages=tuple(with_defines(language, defines) for language in problem.languages),
        solutions=tuple(map(changed, problem.solutions)),
    )


def _with_checking(problem: Problem, args: Arguments) -> Problem:
    """Apply the options about checking to the problem's rules, and to each case's own."""
    checker = _checker(problem, args)
    changes = {"mode": args.compare} if args.compare else {}
    if args.tolerance is not None:
        changes |= dict.fromkeys(("absolute_tolerance", "relative_tolerance"), args.tolerance)
    if args.ignore_case:
        changes["ignore_case"] = True
    warnings = Warnings(problem.warnings)

    @functools.cache  # Cases that shared their rules still do.
    def changed(rules: Rules) -> Rules:
        comparison = rules.comparison._replace(**changes)
        rules = rules._replace(comparison=comparison, checker=checker or rules.checker)
        if comparison.mode == "exact" and comparison.is_tolerant:
            raise JudgeError(
                "an exact comparison allows no tolerance. Compare by tokens: --compare tokens"
            )
        if changes and (referee := rules.decider):
            unused = "--tolerance, --ignore-case and --compare are not used"
            warnings.add(f"{unused}: the {referee} decides.")
        return rules

    rules = changed(problem.rules)
    cases = [
        c._replace(rules=changed(c.rules)) if isinstance(c, Case) else c for c in problem.cases
    ]
    return dataclasses.replace(problem, rules=rules, cases=tuple(cases), warnings=tuple(warnings))


def _checker(problem: Problem, args: Arguments) -> Referee | None:
    if (path := checker_path(args)) is None:
        if args.checker_protocol:
            raise JudgeError("--checker-protocol describes a checker. Name one: --checker FILE")
        return None
    if not os.path.exists(path):
        raise JudgeError(f"there is no checker '{args.checker}'. Give --checker a source file.")
    if not (found := read_program(path, problem.languages)):
        raise no_program(path)
    program, _directives = found
    return Referee(program, args.checker_protocol or "testlib")
