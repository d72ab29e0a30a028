"""What the files on a command line say about the problem.

1. `find_format` chooses the problem, and where its cases come from.
2. `guess_roles` tells `judge stress` which of its files are the generator and the reference.
3. `with_named_programs` adds `--reference` and `--generator` to the problem.
"""

from __future__ import annotations

import contextlib
import math
import os
import re
import shlex
import sys
from pathlib import Path

from cpjudge.cli import COMMANDS
from cpjudge.cli.options import Arguments
from cpjudge.errors import JudgeError, did_you_mean, listed
from cpjudge.execution.languages import language_of
from cpjudge.problems.directives import seems_a_reference
from cpjudge.problems.load import find_problem, format_of
from cpjudge.problems.native.format import NativeFormat, with_generator_at
from cpjudge.problems.personal import personal_languages
from cpjudge.problems.problem import Format, Problem
from cpjudge.problems.programs import first_bytes, program_paths
from cpjudge.problems.solutions import (
    choose_solutions,
    sources_beside,
    sources_called,
    with_references,
)
from cpjudge.report.text import safe

# A file has a role if its name's first word is one of these.
_ROLES = {
    "generator": ("gen", "generator", "generate"),
    "reference": ("brute", "bruteforce", "naive", "slow", "ref", "reference"),
    "checker": ("check", "checker", "interact", "interactor", "valid", "validate", "validator"),
}
_FIRST_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")  # As in gen2, GenTree or GEN_tree.


def find_format(args: Arguments) -> Format:
    """The problem is `-C DIR`, else the nearest at or above the current folder, else judge.py's,
    else the nearest at or above the first named file, else that file's own folder.
    """
    sources = named_files(args)
    tests = args.tests
    root = args.folder or find_problem(Path.cwd())
    if not root and args.home and not (sources and _brings_its_own_problem(args)):
        return _with_tests(format_of(args.home), tests)
    if not root and args.input and not _brings_its_own_problem(args):
        root = Path.cwd()  # One input needs no problem.
    root = root or (find_problem(sources[0].parent) if sources else None)
    if not (root or sources) and (names := args.solutions):
        hint = did_you_mean(names[0], [*sources_beside(names[0], personal_languages()), *COMMANDS])
        raise JudgeError(f"there is no file or command called '{names[0]}'.{hint}")
    if not (root or sources):
        raise JudgeError(
            "there is no problem in this folder or above it. Judge a file on the samples beside "
            "it with: judge FILE. Or name a problem with -C DIR, or start one with: judge init DIR"
        )
    found = format_of(root or sources[0].parent)
    # With no cases in the usual place, the samples beside the named files may be the cases.
    if isinstance(found, NativeFormat) and not tests and not (root and found.is_set_up):
        from cpjudge.problems.loose.format import LooseFormat

        # A new sample is named after the first source, so files such as gen.py go last.
        solutions_first = sorted(sources, key=lambda path: bool(_role_of(path)))
        loose = LooseFormat(found.root, tuple(solutions_first))
        # A problem's folder keeps its format, unless that would miss or misplace samples.
        found = loose if not root or loose.detect() else found
    return _with_tests(found, tests)


def guess_roles(args: Arguments, problem: Problem) -> None:
    """Move files such as `gen.py` and `brute.cpp` from `args.solutions` to their own options.

    A problem that has programs or an input spec of its own is left as it is.
    """
    # Only a solution from outside the problem has a `path`.
    has_solutions = any(each.path is None for each in problem.solutions)
    if has_solutions or problem.generators or problem.strategies or problem.spec:
        return
    taken = []
    for role in ("generator", "reference"):
        names = [name for name in args.solutions if _role_of(name) == role]
        is_given = getattr(args, role) or (role == "reference" and problem.has_named_reference)
        if is_given or not names or len(args.solutions) == 1:  # One must be left to test.
            continue
        if len(names) > 1:
            raise JudgeError(f"the {role} could be {' or '.join(names)}. Say which: --{role} FILE")
        if (path := _file_called(names[0], args)) is None:
            continue
        taken.append(f"{names[0]} as the {role}")
        if role == "generator":
            args.generator = [shlex.quote(os.path.relpath(path))]
        elif path.is_file() and seems_a_reference(first_bytes(path)) and not problem.sandbox:
            continue  # Its own directive may bound the size, which the option would not.
        else:
            args.reference = names[0]
        args.solutions = [name for name in args.solutions if name != names[0]]
    if taken:
        print(safe(f"Taking {' and '.join(taken)}."), file=sys.stderr)


def with_named_programs(problem: Problem, args: Arguments) -> Problem:
    """Add the files of `--generator`, and `--reference` as the reference for every size."""
    for path in _generator_paths(args):
        problem = with_generator_at(problem, path)
    if name := args.reference:
        return with_references(problem, [(choose_solutions(problem, [name])[0], math.inf)])
    return problem


def other_named_paths(args: Arguments) -> list[Path]:
    """The files that the options name, beyond the solutions and the cases."""
    reference = _file_called(args.reference or "", args)
    return [*filter(None, [reference]), *_generator_paths(args)]


def only_source(args: Arguments) -> list[str]:
    """The loose file that a command which names none must be about. In a problem there is none."""
    root = args.folder or find_problem(Path.cwd())
    if args.home and not (root or args.tests):  # The problem is the one beside judge.py.
        return []
    found = format_of(root or Path.cwd())
    if not isinstance(found, NativeFormat) or (root and found.is_set_up):
        return []
    if root and any(os.path.isdir(root / name) for name in ("cases", "solutions")):
        return []
    languages = personal_languages()
    sources = [
        path
        for path in program_paths(found.root)
        if language_of(path, languages) and not _role_of(path)
    ]
    if len({source.stem for source in sources}) > 1 and not args.tests:
        names = [source.name for source in sources]
        raise JudgeError(f"this folder has {listed(names)}. Name the one that the case is for.")
    return [str(source) for source in sources[:1]]


def _with_tests(base: Format, tests: Path | None) -> Format:
    if tests is None:
        return base
    from cpjudge.problems.loose.format import TestsFormat

    return TestsFormat(base.root, base, Path(os.path.abspath(tests)))


def _brings_its_own_problem(args: Arguments) -> bool:
    """Whether the command line itself supplies cases, answers or inputs, or is `judge add`.

    A generator that lies in judge.py's own checkout does not count.
    """
    generators = _generator_paths(args)
    if args.guesses_roles:
        generators += [path for path in named_files(args) if _role_of(path) == "generator"]
    is_from_elsewhere = any(
        not (args.home and path.is_relative_to(args.home)) for path in generators
    )
    keys = ("tests", "reference", "saves_beside_source")
    return is_from_elsewhere or any(getattr(args, key) for key in keys)


def named_files(args: Arguments) -> list[Path]:
    """The files of the named solutions or, if none is named, those of the options."""
    names = args.solutions
    files = [path for name in names if (path := _file_called(name, args))]
    return files if names else other_named_paths(args)


def _file_called(name: str, args: Arguments) -> Path | None:
    """The file or folder that a name means, here or in `-C DIR`. `a` will do for `a.cpp`."""
    for folder in filter(None, [Path(), args.folder]) if name else ():
        path = Path(os.path.abspath(folder / name))
        if found := sources_called(path, personal_languages()):
            return found[0]
        if os.path.exists(path):
            return path
    return None


def _generator_paths(args: Arguments) -> list[Path]:
    """The files that `--generator` names. A word with no `.` or `/` is a name, and not a path."""
    asked = args.generator or []
    words: list[str] = []
    for line in [asked] if isinstance(asked, str) else asked:
        with contextlib.suppress(ValueError):  # The command says what is wrong with the quotes.
            words += [line] if os.path.exists(line) else shlex.split(line)[:1]
    paths = (word for word in words if ("." in word or "/" in word) and os.path.exists(word))
    return [Path(os.path.abspath(path)) for path in paths]


def _role_of(path: Path | str) -> str:
    """The key in `_ROLES` that the file's name suggests; nothing for a likely solution."""
    found = _FIRST_WORD.match(os.path.basename(path))
    word = found[0].lower() if found else ""
    return next((role for role, words in _ROLES.items() if word in words), "")
