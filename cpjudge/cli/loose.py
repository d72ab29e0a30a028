"""What the files on a command line say about the problem.

1. `find_format` chooses the problem, and where its cases come from, unless `find_contest` finds
   that the folder holds several.
2. `guess_roles` tells `judge stress` which of its files are the generator and the reference.
3. `with_named_programs` adds `--reference` and `--generator` to the problem.
"""

from __future__ import annotations

import contextlib
import dataclasses
import math
import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cpjudge.cli import COMMANDS
from cpjudge.cli.options import Arguments
from cpjudge.errors import JudgeError, ProblemError, Warnings, did_you_mean, listed, shown_path
from cpjudge.problems.directives import seems_a_reference
from cpjudge.problems.load import find_problem, format_of, is_problem
from cpjudge.problems.native.format import NativeFormat, with_generator_at
from cpjudge.problems.personal import personal_languages
from cpjudge.problems.problem import Format, Problem
from cpjudge.problems.programs import first_bytes, program_paths
from cpjudge.problems.roles import likely_solutions, role_of
from cpjudge.problems.settings import own_settings
from cpjudge.problems.solutions import (
    choose_solutions,
    solutions_named,
    sources_beside,
    sources_called,
    with_references,
)
from cpjudge.report.text import safe
from cpjudge.text import read_raw_blob

if TYPE_CHECKING:
    from cpjudge.problems.contest import Contest, Member

# This is how a generator gets its seed.
_READS_ARGUMENTS = rb"\b(?:argv\[|args\[|registerGen\b)"


def find_format(args: Arguments) -> Format:
    """The problem is `-C DIR`, else the nearest at or above the current folder, else judge.py's,
    else the nearest at or above the first named file, else that file's own folder.
    """
    _require_one_problem(args)
    sources = named_files(args)
    root = args.folder or find_problem(Path.cwd())
    # A source in a `solutions/` of folders may have a problem of its own there.
    is_inside = root and sources and sources[0].parent.is_relative_to(root / "solutions")
    if is_inside and not args.folder and root == Path.cwd() and not is_problem(root):
        root = find_problem(sources[0].parent)
    if not root and args.home and not (sources and _brings_its_own_problem(args)):
        return _with_options(format_of(args.home), args)
    if not root and args.input and not _brings_its_own_problem(args):
        root = Path.cwd()  # One input needs no problem.
    root = root or (find_problem(sources[0].parent) if sources else None)
    if not (root or sources) and (names := args.solutions):
        hint = did_you_mean(names[0], [*sources_beside(names[0], personal_languages()), *COMMANDS])
        raise JudgeError(f"there is no file or command called '{names[0]}'.{hint}")
    if not (root or sources):
        raise JudgeError(
            "there is no problem in this folder or above it. Judge a file on the samples beside "
            "it with: judge FILE. Or name a problem, or a folder of them, with -C DIR. Or start "
            "one with: judge init DIR"
        )
    found = format_of(root or sources[0].parent)
    if args.home and not (args.folder or find_problem(Path.cwd())):
        args.implied_folder = found.root
    if not isinstance(found, NativeFormat):
        return _with_options(found, args)
    # A new sample is named after the first source, so files such as gen.py go last.
    found = NativeFormat(found.root, tuple(sorted(sources, key=lambda path: bool(role_of(path)))))
    # With no cases in the usual place, the samples beside the named files may be the cases.
    if not args.tests and not (root and found.is_set_up):
        loose = _loose(found.root, found.sources)
        # A problem's folder keeps its format, unless that would miss or misplace samples.
        found = loose if not root or loose.detect() else found
    return _with_options(found, args)


def find_contest(args: Arguments) -> Contest | None:
    """The problems in `-C DIR` or in the current folder, if the command is about no other."""
    try:
        return _find_contest(args, args.folder or Path())
    except ProblemError:  # If the fault matters, `find_format` reports it.
        return None


def _find_contest(args: Arguments, folder: Path) -> Contest | None:
    if args.tests or not all(path.is_dir() and is_problem(path) for path in named_files(args)):
        return None
    if not os.path.isdir(folder) or is_problem(folder):
        return None
    here = Path(os.path.abspath(folder))
    above = None if args.folder else find_problem(here)
    outer = format_of(above) if above and above != here else None
    if outer and (not isinstance(outer, NativeFormat) or outer.would_read(here)):
        return None  # This folder is a part of that problem.
    if args.solutions and not args.folder and (usual := above or args.home):
        path = format_of(usual).solution_path(args.solutions[0])
        if os.path.exists(path) or sources_called(path, personal_languages()):
            return None  # The command names one of that problem's solutions.
    from cpjudge.problems.contest import contest_at

    if not (contest := contest_at(folder, is_named=bool(args.folder))):
        return None
    if not args.folder and args.home in {each.folder.resolve() for each in contest.members}:
        return None  # `python checkout/judge.py` means the checkout's problem.
    if isinstance(outer, NativeFormat) and not outer.is_set_up:
        # Loose sources follow the settings above, as they do when judged in their own folders.
        members = [
            each._replace(root=find_problem(each.folder)) if each.sources else each
            for each in contest.members
        ]
        return contest._replace(members=members)
    return contest


def loose_members(args: Arguments) -> list[Member]:
    """The sources that a run which names none must be about, if they lie beside their samples."""
    folder = args.folder or Path()
    if args.tests or os.path.isdir(folder / "solutions") or not os.path.isdir(folder):
        return []
    if not args.folder and (usual := find_problem(folder) or args.home) and usual != Path.cwd():
        return []
    from cpjudge.problems.contest import is_home, members_at

    # Not every script in the home folder is a solution.
    members = members_at(folder) if args.folder or not is_home(folder) else []
    return [member for member in members if member.sources]


def _require_one_problem(args: Arguments) -> None:
    if not args.needs_problem or not (contest := find_contest(args)):
        return
    folders = [*dict.fromkeys(str(member.folder) for member in contest.members)]
    named = [name for name in args.solutions if os.path.normpath(name) in folders]
    raise JudgeError(
        f"this is a folder of problems ({listed(folders, 4)}). Name one, as with "
        f"-C {shlex.quote([*named, *folders][0])}. Only a plain `judge` takes them all."
    )


def guess_roles(args: Arguments, problem: Problem) -> None:
    """Move files such as `gen.py` and `brute.cpp` from `args.solutions` to their own options."""

    def only(role: str) -> str:
        """The one file from outside the problem that suggests this role, if another is named."""
        names = [n for n in args.solutions if role_of(n) == role and _is_outside(problem, n, args)]
        if len(names) > 1:
            raise JudgeError(f"the {role} could be {' or '.join(names)}. Say which: --{role} FILE")
        return "".join(names) if len(args.solutions) > 1 else ""

    taken = []
    if not args.generator and (name := only("generator")):
        taken.append(f"{name} as the generator")
        args.generator = [shlex.quote(os.path.relpath(_file_called(name, args) or name))]
        args.solutions = [each for each in args.solutions if each != name]
    has_reference = any(each.reference_up_to is not None for each in problem.solutions)
    if not (args.reference or has_reference):
        if name := only("reference"):
            taken.append(f"{name} as the reference")
            path = _file_called(name, args)
            # Its own directive may bound the size, which the option would not.
            is_marked = path and path.is_file() and seems_a_reference(first_bytes(path))
            if problem.sandbox or not is_marked:
                args.reference = name
                args.solutions = [each for each in args.solutions if each != name]
        elif brute := _own_brute_force(problem, args):
            taken.append(f"{brute} as the reference")
            args.reference = shown_path(problem.format.solution_path(brute))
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


def only_source(args: Arguments, any_will_do: bool = True) -> list[str]:
    """The loose file that a command which names none must be about. In a problem there is none.

    With `any_will_do`, sources that share their samples and settings count as one.
    """
    _require_one_problem(args)
    root = args.folder or find_problem(Path.cwd())
    if args.home and not (root or args.tests or args.statement):  # The problem is judge.py's own.
        return []
    found = format_of(root or Path.cwd())
    if not isinstance(found, NativeFormat) or (root and found.is_set_up):
        return []
    if root and any(os.path.isdir(root / name) for name in ("cases", "solutions")):
        return []
    sources = likely_solutions(found.root)
    if len({source.stem for source in sources}) > 1 and not args.tests:
        loose = [_loose(found.root, [source]) for source in sources]
        if not any_will_do or loose[0].has_several_problems or any(one.source for one in loose):
            names = [source.name for source in sources]
            raise JudgeError(f"this folder has {listed(names)}. Name the one that you mean.")
    return [shown_path(source) for source in (sources[:1] if any_will_do else sources)]


def split_source_and_generator(args: Arguments) -> None:
    """Set `args.solutions` and `args.generator` from the words of `gen [SOURCE] [GENERATOR]`."""
    source = args.source
    if source and not args.generator and not _is_source(source, args):
        source, args.generator = None, source
    if source:
        args.solutions, args.is_about_source = [source], True
    elif not args.generator or args.generator == "spec":
        args.solutions = only_source(args)
    else:
        with contextlib.suppress(JudgeError):  # A program needs no source to make an input.
            args.solutions = only_source(args)


def _is_source(word: str, args: Arguments) -> bool:
    """Whether the word names a solution's file. In a problem, any other file is a generator."""
    if word == "spec" or not (path := _file_called(word, args)) or role_of(path) == "generator":
        return False
    if path.is_file() and re.search(_READS_ARGUMENTS, read_raw_blob(path).read()):
        return False
    if not (root := args.folder or find_problem(path.parent)):
        return _loose(path.parent, [path]).detect()
    if path.is_relative_to(root.absolute() / "solutions") or own_settings(path, Warnings()):
        return True
    has_programs = program_paths(root / "solutions") or program_paths(root / "generators")
    return isinstance(format_of(root), NativeFormat) and not has_programs


def _loose(root: Path, sources: Sequence[Path]) -> NativeFormat:
    from cpjudge.problems.loose.format import LooseFormat

    return LooseFormat(root, tuple(sources))


def _is_outside(problem: Problem, name: str, args: Arguments) -> bool:
    """Whether the name means a file that is not one of the problem's own solutions."""
    path = _file_called(name, args)
    if path is None or solutions_named(problem, name):
        return False
    return all(problem.format.solution_path(own.name) != path for own in problem.solutions)


def _own_brute_force(problem: Problem, args: Arguments) -> str:
    """The problem's one solution with a name such as `brute.py`, if another is being tested.

    A name such as `slow.py` does not count there, since a setter gives it to one that must fail.
    """
    own = [each for each in problem.solutions if each.name.lower().startswith("brute")]
    if len(own) != 1 or not own[0].should_pass or problem.sandbox:
        return ""
    tested = choose_solutions(problem, args.solutions)
    return own[0].name if any(each != own[0] for each in tested) else ""


def _with_options(base: Format, args: Arguments) -> Format:
    """The format with the header folders of `-I`, and the cases of `--tests`."""
    for name in args.include:
        if not os.path.isdir(args.path_of(name)):
            raise JudgeError(f"there is no folder '{name}'. Give -I a folder of headers.")
    base = dataclasses.replace(base, include=tuple(str(args.path_of(n)) for n in args.include))
    if args.tests is None:
        return base
    from cpjudge.problems.loose.format import TestsFormat

    return TestsFormat(base.root, base, Path(os.path.abspath(args.tests)))


def _brings_its_own_problem(args: Arguments) -> bool:
    """Whether the command line supplies cases, answers, inputs or settings, or is `judge add`.

    A file that lies in judge.py's own checkout does not count.
    """
    if args.tests or args.reference or args.statement or args.interactor or args.is_about_source:
        return True

    def from_elsewhere(paths: list[Path]) -> list[Path]:
        return [path for path in paths if not (args.home and path.is_relative_to(args.home))]

    files = from_elsewhere(named_files(args))
    roles = {role_of(path) for path in files if args.guesses_roles}
    if from_elsewhere(_generator_paths(args)) or "generator" in roles:
        return True
    if "reference" in roles and _loose(files[0].parent, files).detect():
        return True
    return any(own_settings(path, Warnings()) for path in files)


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
