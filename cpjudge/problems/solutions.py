"""A problem's solutions, and those that a command line names."""

from __future__ import annotations

import dataclasses
import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from cpjudge.errors import JudgeError, did_you_mean, shown_path
from cpjudge.model import Expectation, Problem, Program, Solution
from cpjudge.problems.directives import Directives
from cpjudge.problems.included import with_included
from cpjudge.problems.programs import require_program


def solution_of(program: Program, directives: Directives) -> Solution:
    return Solution(program, (directives.expectation or Expectation(),), directives.reference_up_to)


def choose_solutions(problem: Problem, names: Sequence[str]) -> tuple[Solution, ...]:
    """The solutions that `names` mean, each once and named apart; all if none is given."""
    if not names:
        return problem.solutions
    chosen: dict[str, Solution] = {}
    outside: dict[str, Path] = {}
    for name in names:
        found = _find(problem, name)
        if isinstance(found, Solution):
            chosen.setdefault(found.name, found)
        elif (key := os.path.realpath(found)) not in chosen:
            program, directives = require_program(found, problem.languages)
            chosen[key] = solution_of(with_included(program, problem.included), directives)
            outside[key] = found
    uses = Counter(one.name for one in [*problem.solutions, *(chosen[key] for key in outside)])
    for key, path in outside.items():
        if uses[chosen[key].name] > 1:
            shown = os.path.join(os.curdir, shown_path(path))
            program = dataclasses.replace(chosen[key].program, name=shown)
            chosen[key] = chosen[key]._replace(program=program)
    return tuple(chosen.values())


def _find(problem: Problem, name: str) -> Solution | Path:
    """One of the problem's own solutions, or the path of a program from elsewhere."""
    path = Path(os.path.abspath(name))
    exists = bool(name) and os.path.exists(path)
    if exists and (own := _own_at(problem, path)):
        return own
    matches = _named(problem, name.rstrip("/"))
    if len(matches) > 1:
        listed = " or ".join(solution.name for solution in matches)
        raise JudgeError(f"'{name}' could be {listed}. Give the whole name.")
    if matches:
        # The binary `a` beside `a.cpp` is no rival for the name; another `a.cpp` is.
        is_rival = exists and path.suffix and path.is_file()
        if is_rival and require_program(path, problem.languages)[0].text != matches[0].program.text:
            raise JudgeError(
                f"'{name}' could be the file in this folder or the problem's solution of that "
                f"name. Write ./{name} or {shown_path(_home(problem, matches[0]))}."
            )
        return matches[0]
    if exists:
        return path
    if name and os.path.exists(beside := problem.root / name):
        return _own_at(problem, beside) or Path(os.path.abspath(beside))
    names = [solution.name for solution in problem.solutions]
    hint = did_you_mean(name, names) or did_you_mean(name, [_stem(one) for one in names])
    if not hint and names:
        hint = f" The solutions are {', '.join(names[:12])}{', ...' if names[12:] else '.'}"
    raise JudgeError(f"there is no solution or file called '{name}'.{hint}")


def _named(problem: Problem, name: str) -> list[Solution]:
    """Whole names first. A package's solutions are called FOLDER/FILE, and FILE will do."""
    for spelling in (str, os.path.basename, _stem, lambda whole: _stem(os.path.basename(whole))):
        if matches := [one for one in problem.solutions if spelling(one.name) == name]:
            return matches
    return []


def _stem(name: str) -> str:
    return name.removesuffix(PurePosixPath(name).suffix)


def _home(problem: Problem, solution: Solution) -> Path:
    return problem.root / ("submissions" if "/" in solution.name else "solutions") / solution.name


def _own_at(problem: Problem, path: Path) -> Solution | None:
    real = os.path.realpath(path)
    same = [one for one in problem.solutions if os.path.realpath(_home(problem, one)) == real]
    # Of two links to one file, the one that was named.
    return min(same, key=lambda one: os.path.basename(one.name) != path.name, default=None)
