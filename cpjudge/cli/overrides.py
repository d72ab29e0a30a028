"""The options that change, for one command, how solutions are built and how output is checked."""

from __future__ import annotations

import dataclasses
import os
import re
import sys
from pathlib import Path

from cpjudge.cli.options import FILE, FOLDER, Arguments, Parser, add_statement, checked
from cpjudge.errors import JudgeError, Warnings, listed, shown_path
from cpjudge.execution.defines import Define, with_defines
from cpjudge.model import NamedFiles, Protocol, Referee, Rules
from cpjudge.problems.problem import Problem, Solution
from cpjudge.problems.programs import no_program, read_program
from cpjudge.problems.settings import COMPARE_MODES, PROTOCOLS
from cpjudge.problems.units import parse_number
from cpjudge.report.text import safe

# Each is None unless given.
_VALUED = ("compare", "tolerance", "checker", "interactor", "checker_protocol")


def add_arguments(parser: Parser) -> None:
    add = parser.add_argument_group("building and checking").add_argument
    for flag, parse, job in (
        ("-D", _definition, "define NAME or NAME=VALUE in solutions"),
        ("-U", _removal, "undefine NAME, such as ONLINE_JUDGE"),
    ):
        add(flag, dest="defines", action="append", type=checked(parse), metavar="NAME", help=job)
    job = "look for C and C++ headers here; may repeat"
    add("-I", **FOLDER, dest="include", action="append", default=[], help=job)
    add("--tolerance", type=checked(parse_number), metavar="E", help="absolute or relative error")
    add("--ignore-case", action="store_true", help="take YES and yes for the same")
    add("--compare", choices=COMPARE_MODES, metavar="MODE", help=", ".join(COMPARE_MODES))
    add("--checker", **FILE, type=Path, help="this program decides if an output is right")
    add("--interactor", **FILE, type=Path, help="this program talks with the solution")
    protocols = "testlib (the default), kattis or cms"
    add("--checker-protocol", choices=PROTOCOLS, metavar="NAME", help=protocols)
    add_statement(parser)


def with_overrides(problem: Problem, args: Arguments) -> Problem:
    if "defines" not in args:  # The command judges no solution.
        return problem
    if args.ignore_case or any(getattr(args, key) is not None for key in _VALUED):
        problem = _with_checking(problem, args)
    # A search follows the statement, and so do the commands that keep and replay its finds.
    if args.is_search or args.statement or args.reference or problem.has_kept_finds:
        problem = _with_stated_checking(problem)
    return _with_defines(problem, args.defines) if args.defines else problem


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
    if args.checker_protocol and not (args.checker or args.interactor):
        raise JudgeError(
            "--checker-protocol describes a checker or an interactor. Name one: --checker FILE"
        )
    checker = _referee(problem, args, "checker", args.checker_protocol)
    # Only a testlib interactor leaves anything for a checker to read.
    interactor = _referee(problem, args, "interactor", None if checker else args.checker_protocol)
    changes = {"mode": args.compare} if args.compare else {}
    if args.tolerance is not None:
        changes |= dict.fromkeys(("absolute_tolerance", "relative_tolerance"), args.tolerance)
    if args.ignore_case:
        changes["ignore_case"] = True
    warnings = Warnings(problem.warnings)

    def changed(rules: Rules) -> Rules:
        comparison = rules.comparison._replace(**changes)
        rules = rules._replace(comparison=comparison, checker=checker or rules.checker)
        if interactor:
            rules = rules._replace(interactor=interactor, files=NamedFiles())
        if args.compare:
            rules = rules._replace(may_follow_statement=False)
        if comparison.mode == "exact" and comparison.is_tolerant:
            raise JudgeError(
                "an exact comparison allows no tolerance. Compare by tokens: --compare tokens"
            )
        if changes and (referee := rules.decider):
            unused = "--tolerance, --ignore-case and --compare are not used"
            warnings.add(f"{unused}: the {referee} decides.")
        return rules

    problem = problem.with_rules(changed)
    return dataclasses.replace(problem, warnings=tuple(warnings))


def _with_stated_checking(problem: Problem) -> Problem:
    """Apply what the statement says about checking, and tell the user what that changes."""
    from cpjudge.problems.statements import statement_file_of, with_stated_checking

    stated = with_stated_checking(problem)
    before, after = problem.rules.comparison, stated.rules.comparison
    allowed = {
        f"an error of {after.absolute_tolerance}": after.is_tolerant != before.is_tolerant,
        "any letter case": after.ignore_case != before.ignore_case,
        "several right answers": stated.rules.several_answers,
    }
    if (changes := [*filter(allowed.get, allowed)]) and (path := statement_file_of(problem)):
        print(safe(f"Allowing {listed(changes)}, as {shown_path(path)} says."), file=sys.stderr)
    return stated


def _referee(
    problem: Problem, args: Arguments, role: str, protocol: Protocol | None
) -> Referee | None:
    """The program that `--checker` or `--interactor` names, if that option is given."""
    if (name := getattr(args, role)) is None:
        return None
    if not os.path.exists(path := args.path_of(name)):
        raise JudgeError(f"there is no {role} '{name}'. Give --{role} a source file.")
    if not (found := read_program(path, problem.languages)):
        raise no_program(path)
    program, _directives = found
    return Referee(program, protocol or "testlib")
