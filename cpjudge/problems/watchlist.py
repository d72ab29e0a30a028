"""The files whose change could change a run's result."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cpjudge.errors import JudgeError, ProblemError
from cpjudge.problems.formats import formats_at
from cpjudge.problems.load import load_problem
from cpjudge.problems.problem import Format
from cpjudge.problems.settings import REFEREE_KEYS
from cpjudge.problems.solutions import choose_solutions
from cpjudge.problems.yaml_file import read_fields

_TEMPORARY_STARTS = (".", "#", "__pycache__")
_TEMPORARY_ENDS = ("~", ".swp", ".tmp", ".bak", "___", ".pyc", ".class", ".o")


class Watchlist(NamedTuple):
    paths: frozenset[Path]  # Files, and folders with all that they hold. They need not exist.
    format: Format

    def covers(self, path: Path) -> bool:
        """Whether a change at this real path calls for another run."""
        # It is a watched path, or a folder above one.
        if any(watched.is_relative_to(path) for watched in self.paths):
            return True
        if self.format.may_read(path) and not _is_temporary(path.name):
            return True
        # Inside a watched folder it counts, unless a name on the way down to it is temporary.
        below = (path.relative_to(parent).parts for parent in path.parents if parent in self.paths)
        return any(not any(map(_is_temporary, parts)) for parts in below)

    def folders(self) -> set[Path]:
        """What to watch, each without its subfolders: the problem's may hold a huge `.venv`."""
        # A path that is made or replaced shows as a change in the nearest folder above it.
        found = {next(filter(os.path.isdir, path.parents), path) for path in self.paths}
        for path in self.paths:
            for parent, folders, _ in os.walk(path):
                folders[:] = [name for name in folders if not _is_temporary(name)]
                found.add(Path(parent))
        return found


def watchlist(format: Format, names: Sequence[str], others: Sequence[Path]) -> Watchlist:
    """What to watch for a problem and the solutions called `names`, even while they are broken."""
    root = format.root
    paths = {*others, *format.watched_paths(), *map(Path, names), *(root / name for name in names)}
    if not os.path.isdir(root):
        return Watchlist(_resolved({root, *paths}), format)
    # New files can turn the folder into a problem of another format.
    paths |= {path for other in formats_at(root) for path in other.watched_paths()}
    try:
        problem = load_problem(format)
        referees = [problem.rules.checker, problem.rules.interactor, *problem.validators]
        solutions = [*problem.solutions, *choose_solutions(problem, names)]
        programs = [owner.program for owner in (*referees, *solutions) if owner]
        for program in (*programs, *problem.generators.values()):
            paths |= {program.root / name for name, _ in program.files if program.root}
        # Graders are kept without their paths, so judge.yaml must say where they are.
        if problem.included:
            paths |= _named_in_settings(format)
    except JudgeError as error:
        # The remedy lies in the file at fault, or in one that judge.yaml names and cannot find.
        if isinstance(error, ProblemError) and error.path:
            paths.add(error.path)
        paths |= _named_in_settings(format)
    return Watchlist(_resolved(paths), format)


def _named_in_settings(format: Format) -> set[Path]:
    """The checker, interactor, validators and graders that judge.yaml names, found or not."""
    paths: set[Path] = set()
    for settings in (path for path in format.watched_paths() if path.suffix in (".yaml", ".yml")):
        with contextlib.suppress(JudgeError):
            fields = read_fields(settings)
            for key in ("checker", "interactor", "validator", "grader"):
                named = (entry.options(*REFEREE_KEYS)["program"] for entry in fields.entries(key))
                paths |= {settings.parent / program.text() for program in named}
    return paths


def _resolved(paths: set[Path]) -> frozenset[Path]:
    """Real paths, as changes are reported. A link counts both as itself and as its target."""
    links = {
        Path(os.path.realpath(path.absolute().parent), path.name) for path in paths if path.name
    }
    return frozenset(links | {Path(os.path.realpath(path)) for path in paths})


def _is_temporary(name: str) -> bool:
    # Vim makes a file called 4913 to see whether it may write in a folder.
    return name.startswith(_TEMPORARY_STARTS) or name.endswith(_TEMPORARY_ENDS) or name == "4913"
