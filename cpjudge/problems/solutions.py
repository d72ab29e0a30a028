"""A problem's solutions, and those that a command line names."""

from __future__ import annotations

import contextlib
import math
import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from cpjudge.errors import JudgeError, ProblemError, Warnings, did_you_mean, shown_path
from cpjudge.execution.languages import language_of
from cpjudge.model import Answerer, Language, Program, Unusable
from cpjudge.problems.directives import (
    DirectiveError,
    Directives,
    ending_in,
    reference_size,
    seems_a_reference,
)
from cpjudge.problems.graders import with_included
from cpjudge.problems.listing import entries_of
from cpjudge.problems.problem import Expectation, Problem, Solution
from cpjudge.problems.programs import (
    BUILD_FOLDERS,
    NO_SOURCE,
    UNKNOWN_LANGUAGE,
    first_bytes,
    no_program,
    program_at,
    program_paths,
    read_program,
)
from cpjudge.problems.units import parse_integer
from cpjudge.problems.yaml_file import Field, Fields

_ANY_RUN = ending_in(["AC", "WA", "TLE", "MLE", "OLE", "RE"])
_HEADER_OR_README = r"(?i)readme(\.(md|txt|rst|org))?|.*\.(h|hh|hpp|hxx|inc)"


class NoSuchSolutionError(JudgeError):
    name = ""  # As it was typed.
    has_guess = False  # The message suggests what was meant.


def with_solutions(problem: Problem, folder: Path, warnings: Warnings) -> Problem:
    """Add the folder's solutions, unusable ones last, and say why anything else is left out."""
    languages = problem.languages
    # `others` has the name of each path that is no program, with the reason if there is one.
    usable, unusable, others = [], [], {}
    for path in program_paths(folder):
        reasons = Warnings()
        try:
            if found := program_at(path, languages, reasons):
                usable.append(_solution(problem, path, *found))
            elif path.is_dir() and not entries_of(path):
                raise ProblemError("this folder is empty. Put a program in it, or remove it.", path)
            else:
                others[path.name] = next(iter(reasons), "")
        except ProblemError as error:
            unusable.append(unusable_solution(path, languages, error))
        warnings.add(*reasons)
    # A folder such as `bin` may hold a solution after all, so say why it is left out.
    for name in BUILD_FOLDERS:
        if any(language_of(Path(entry), languages) for entry in entries_of(folder / name)):
            others[name] = "a folder of this name is taken for build products. Rename it."
    # A broken reference is no loss if a sound one answers every size.
    if any(solution.reference_up_to == math.inf for solution in usable):
        unusable = [solution._replace(reference_up_to=None) for solution in unusable]
    solutions = (*usable, *unusable)
    stems = {_stem(solution.name) for solution in solutions}
    left_out = tuple(
        (name, reason or NO_SOURCE)
        for name, reason in others.items()
        if reason or not _belongs_to_a_solution(folder / name, stems)
    )
    return replace(problem, solutions=solutions, left_out=left_out)


def _belongs_to_a_solution(path: Path, stems: set[str]) -> bool:
    """Whether a file is a header, a README, or named after a solution as `a.exe` after `a.cpp`."""
    is_named_after = path.stem in stems or _stem(path.stem) in stems
    return (is_named_after or bool(re.fullmatch(_HEADER_OR_README, path.name))) and path.is_file()


def _solution(problem: Problem, path: Path, program: Program, directives: Directives) -> Solution:
    """The program with its grader, and with what its directives expect of it."""
    expectation, scores = directives.expectation, []
    if expected := directives.score:
        from cpjudge.scoring import max_points, rounded, roundings, shown_points

        most = max_points((problem.narrowed_from or problem).groups)
        # A directive may give the full score with fewer decimals, and so exceed it a little.
        is_full = rounded(expected.least) in roundings(most)
        if not problem.groups or (expected.least > most and not is_full):
            has = f"only {shown_points(most)}" if problem.groups else "none"
            raise DirectiveError(
                f"this expects {shown_points(expected.least)} points, but the problem has {has}. "
                "Change the directive, or 'groups:' in judge.yaml.",
                path,
                directives.score_line,
            )
        scores = [expected._replace(is_full=is_full)]
        expectation = expectation or _ANY_RUN  # With no verdict stated, the score decides.
    program = with_included(program, problem.included)
    rules = (expectation or Expectation(),)
    bound = directives.reference_up_to
    return Solution(program, rules, bound, tuple(scores), is_reference_by_comment=bound is not None)


def unusable_solution(path: Path, languages: tuple[Language, ...], error: ProblemError) -> Solution:
    """A solution that cannot be read. A reference stays one, so that its cases get JE."""
    # After a bad directive or a failure to read, the code itself may be right: JE, and not CE.
    is_sound = isinstance(error, DirectiveError) or isinstance(error.__context__, OSError)
    language = language_of(path, languages) or UNKNOWN_LANGUAGE
    language = Language(language.name, extensions=(), run=())  # It needs no toolchain.
    files = (("reason", str(error).encode(errors="surrogateescape")),)
    program = Unusable(path.name, language, files, ("reason",), is_at_fault=not is_sound)
    with contextlib.suppress(ProblemError, OSError):
        parts = [*map(Path, entries_of(path)), path]  # It may be a folder or a file.
        if any(file.is_file() and seems_a_reference(first_bytes(file)) for file in parts):
            return Solution(program, reference_up_to=math.inf, is_reference_by_comment=True)
    return Solution(program)


def _from_elsewhere(problem: Problem, path: Path) -> Solution:
    """Read a solution that is not among the problem's own."""
    try:
        if found := read_program(path, problem.languages):
            return _solution(problem, path, *found)._replace(path=path)
    except ProblemError as error:
        return unusable_solution(path, problem.languages, error)
    raise no_program(path)


def choose_solutions(problem: Problem, names: Sequence[str]) -> tuple[Solution, ...]:
    """The solutions that `names` mean, each once and named apart; all if none is given."""
    if not names:
        return problem.solutions
    # The problem's own solutions are keyed by name, and those from outside by their real path.
    chosen: dict[str, Solution] = {}
    outside: dict[str, Path] = {}
    for name in names:
        found = _find(problem, name)
        if isinstance(found, Solution):
            chosen.setdefault(found.name, found)
        elif (key := os.path.realpath(found)) not in chosen:
            chosen[key] = _from_elsewhere(problem, found)
            outside[key] = found
            # A comment makes no reference if the user has named one, or the code is not trusted.
            if problem.has_named_reference or problem.sandbox:
                chosen[key] = chosen[key].without_comment_reference()
    # One from outside that shares its name with another solution is called by its path.
    uses = Counter(solution.name for solution in problem.solutions)
    uses.update(chosen[key].name for key in outside)
    for key, path in outside.items():
        if uses[chosen[key].name] > 1:
            shown = os.path.join(os.curdir, shown_path(path))
            program = replace(chosen[key].program, name=shown)
            chosen[key] = chosen[key]._replace(program=program)
    return tuple(chosen.values())


def with_references(problem: Problem, named: Sequence[tuple[Solution, float]]) -> Problem:
    """The problem with these as its only references, each up to its size."""
    solutions = {own.name: own._replace(reference_up_to=None) for own in problem.solutions}
    for solution, bound in named:
        solutions[solution.name] = solution._replace(
            reference_up_to=bound, is_reference_by_comment=False
        )
    return replace(problem, solutions=tuple(solutions.values()), has_named_reference=True)


def with_reference_setting(problem: Problem, fields: Fields) -> Problem:
    """The problem with the references that its judge.yaml names, if it names any."""
    named = [_reference_in(problem, entry) for entry in fields.entries("reference")]
    return with_references(problem, named) if named else problem


def _reference_in(problem: Problem, field: Field) -> tuple[Solution, float]:
    """A reference and its bound, from `a.py`, `a.py size <= 20` or `{program: a.py, size: 20}`."""
    if field.is_mapping:
        options = field.options("size")
        name, bound = options["program"].text(), options.parsed("size", parse_integer, math.inf)
    else:
        # This splits before `size` and a comparison sign, if they are there.
        name, *limit = re.split(r",?\s+(?=size\s*[<=>\u2264])", field.text(), maxsplit=1)
        try:
            bound = reference_size("".join(limit))
        except ValueError:
            raise field.error(f"write the bound as in 'reference: {name} size <= 20'.") from None
    if len(own := solutions_named(problem, name)) == 1:
        return own[0], bound
    try:
        # A path starts from the settings' folder, wherever the command is typed.
        folder = field.path.parent if problem.root.is_dir() else problem.root
        return choose_solutions(problem, [str(folder / name)])[0], bound
    except JudgeError:
        names = [each.name for each in problem.solutions]
        hint = did_you_mean(name, names) or " Give a solution's whole name, or a file's path."
        raise field.error(f"there is no one program called '{name}'.{hint}") from None


def find_answerer(problem: Problem, answerer: Answerer) -> Solution | None:
    """The program that a saved case names, as it is today; None if it is gone."""
    if own := next((each for each in problem.solutions if each.name == answerer.name), None):
        return own
    for path in (answerer.path, problem.root / os.path.basename(answerer.name)):
        if path and os.path.exists(path):
            with contextlib.suppress(ProblemError):
                return _from_elsewhere(problem, path)
    return None


def _find(problem: Problem, name: str) -> Solution | Path:
    """One of the problem's own solutions, or the path of a program from elsewhere."""
    path = Path(os.path.abspath(name))
    exists = bool(name) and os.path.exists(path)
    if exists and (own := _own_at(problem, path)):
        return own
    matches = solutions_named(problem, name.rstrip("/"))
    if len(matches) > 1:
        raise _ambiguous(name, [solution.name for solution in matches])
    if matches:
        # The binary `a` beside `a.cpp` does not make the name ambiguous. Another `a.cpp` does.
        other = _from_elsewhere(problem, path) if path.suffix and os.path.isfile(path) else None
        if other and other.program.text != matches[0].program.text:
            raise JudgeError(
                f"'{name}' could be the file in this folder or the problem's solution of that name."
                f" Write ./{name} or {shown_path(problem.format.solution_path(matches[0].name))}."
            )
        return matches[0]
    if not name:
        raise _no_such_solution(problem, name)
    # The name is a path, from the working folder or else from the problem's.
    for place in (path, Path(os.path.abspath(problem.root / name))):
        if len(sources := sources_called(place, problem.languages)) > 1:
            raise _ambiguous(name, [source.name for source in sources])
        if sources or os.path.exists(place):
            found = next(iter(sources), place)
            return _own_at(problem, found) or found
    raise _no_such_solution(problem, name)


def _no_such_solution(problem: Problem, name: str) -> NoSuchSolutionError:
    """The error for an unknown name, with a guess at what was meant or else a list."""
    names = [solution.name for solution in problem.solutions]
    guess = did_you_mean(name, names) or did_you_mean(name, map(_stem, names))
    guess = guess or did_you_mean(name, sources_beside(name, problem.languages))
    hint = guess
    if names and not guess:
        hint = f" The solutions are {', '.join(names[:12])}{', ...' if names[12:] else '.'}"
    error = NoSuchSolutionError(f"there is no solution or file called '{name}'.{hint}")
    error.name, error.has_guess = name, bool(guess)
    return error


def sources_beside(name: str, languages: tuple[Language, ...]) -> list[str]:
    """The source files in the folder that `name` points into, written as it is."""
    folder = os.path.dirname(name)
    names = (entry.name for entry in entries_of(Path(folder)))
    return [os.path.join(folder, each) for each in names if language_of(Path(each), languages)]


def sources_called(path: Path, languages: tuple[Language, ...]) -> list[Path]:
    """`a.cpp` and `a.py` for `a`, unless `a` is itself a folder or a file of text."""
    if os.path.isdir(path) or (os.path.isfile(path) and b"\0" not in first_bytes(path)):
        return []
    beside = (Path(entry) for entry in entries_of(path.parent) if _stem(entry.name) == path.name)
    return sorted(source for source in beside if language_of(source, languages))


def _ambiguous(name: str, meanings: list[str]) -> JudgeError:
    return JudgeError(f"'{name}' could be {' or '.join(meanings)}. Give the whole name.")


def solutions_named(problem: Problem, name: str) -> list[Solution]:
    """The solutions that have this name, or else have it but for their folder or extension."""
    for spelling in (str, os.path.basename, _stem, lambda whole: _stem(os.path.basename(whole))):
        if matches := [own for own in problem.solutions if spelling(own.name) == name]:
            return matches
    return []


def _stem(name: str) -> str:
    """The name without its extension. Unlike `Path.stem`, this keeps its folders."""
    return name.removesuffix(PurePosixPath(name).suffix)


def _own_at(problem: Problem, path: Path) -> Solution | None:
    """The problem's own solution that lies at this path, if one does."""
    real, path_of = os.path.realpath(path), problem.format.solution_path
    same = [own for own in problem.solutions if os.path.realpath(path_of(own.name)) == real]
    # If two of them link to this file, prefer the name that was typed.
    return min(same, key=lambda own: os.path.basename(own.name) != path.name, default=None)
