"""A problem's solutions, and those that a command line names."""

from __future__ import annotations

import contextlib
import dataclasses
import math
import os
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from cpjudge.errors import JudgeError, ProblemError, did_you_mean, shown_path
from cpjudge.execution.languages import language_of
from cpjudge.model import Expectation, Language, Problem, Program, Solution, Unusable
from cpjudge.problems.directives import DirectiveError, Directives, seems_a_reference
from cpjudge.problems.included import with_included
from cpjudge.problems.listing import entries_of
from cpjudge.problems.programs import (
    PACKED,
    UNKNOWN_LANGUAGE,
    no_program,
    program_at,
    program_paths,
    read_program,
    start_of,
)

_NO_HAND_IN = re.compile(r"(?i)readme(\..*)?|.*\.(h|hh|hpp|hxx|inc|bak|orig|swp|tmp|log)")


def read_solutions(
    folder: Path, languages: tuple[Language, ...], warnings: list[str]
) -> tuple[tuple[Solution, ...], tuple[tuple[str, str], ...]]:
    """The solutions, with the unusable ones last; and what else may be somebody's, and why not."""
    usable, unusable, others = [], [], []
    for path in program_paths(folder):
        said: list[str] = []
        try:
            if found := program_at(path, languages, said):
                usable.append(_solution(*found))
            elif path.is_dir() and not entries_of(path):
                raise ProblemError("this folder is empty. Put a program in it, or remove it.", path)
            else:
                if path.suffix.lower() in PACKED:
                    said.append(f"{shown_path(path)} is left out. Take the source out of it.")
                others.append(
                    (path.name, said[0] if said else "no source file in a known language")
                )
        except ProblemError as error:
            unusable.append(_stand_in(path, languages, error))
        warnings += said
    if any(one.reference_up_to == math.inf for one in usable):  # Then no other is needed.
        unusable = [one._replace(reference_up_to=None) for one in unusable]
    solutions = (*usable, *unusable)
    # `a.exe` and `a.md` belong to `a.cpp`.
    stems = {_stem(one.name) for one in solutions}
    return solutions, tuple(
        (name, reason)
        for name, reason in others
        if _stem(name) not in stems and not _NO_HAND_IN.fullmatch(name)
    )


def _solution(program: Program, directives: Directives) -> Solution:
    return Solution(program, (directives.expectation or Expectation(),), directives.reference_up_to)


def _stand_in(path: Path, languages: tuple[Language, ...], error: ProblemError) -> Solution:
    """If it was meant as the reference it stays one, so that its answers are missed aloud."""
    is_sound = isinstance(error, DirectiveError) or isinstance(error.__context__, OSError)
    language = language_of(path, languages) or UNKNOWN_LANGUAGE
    language = Language(language.name, (), run=())  # It needs no toolchain.
    files = (("reason", str(error).encode(errors="surrogateescape")),)
    program = Unusable(path.name, language, files, ("reason",), is_at_fault=not is_sound)
    with contextlib.suppress(ProblemError, OSError):
        parts = [*map(Path, entries_of(path)), path]
        if any(file.is_file() and seems_a_reference(start_of(file)) for file in parts):
            return Solution(program, reference_up_to=math.inf)
    return Solution(program)


def _from_elsewhere(problem: Problem, path: Path) -> Solution:
    try:
        found = read_program(path, problem.languages)
    except ProblemError as error:
        return _stand_in(path, problem.languages, error)
    if found is None:
        raise no_program(path)
    return _solution(with_included(found[0], problem.included), found[1])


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
            chosen[key] = _from_elsewhere(problem, found)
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
        if is_rival and _from_elsewhere(problem, path).program.text != matches[0].program.text:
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
