"""The files whose change could change a run's result."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cpjudge.errors import JudgeError
from cpjudge.model import Program
from cpjudge.problems.layout import DOWNLOADS, SETTINGS_FILES
from cpjudge.problems.load import load_problem
from cpjudge.problems.solutions import choose_solutions
from cpjudge.problems.yaml_file import read_fields

_PARTS = (
    *(*SETTINGS_FILES, "solutions", "cases", "generators", DOWNLOADS),
    *("problem.yaml", ".timelimit", "domjudge-problem.ini", "data", "submissions", "include"),
    *("input_validators", "input_format_validators", "output_validator", "output_validators"),
)
_LITTER_STARTS = (".", "#", "__pycache__")
_LITTER_ENDS = ("~", ".swp", ".tmp", ".bak", "___", ".pyc", ".class", ".o")


class Watchlist(NamedTuple):
    paths: frozenset[Path]  # Files, and folders with all that they hold. They need not exist.

    def covers(self, path: Path) -> bool:
        if any(one.is_relative_to(path) for one in self.paths):
            return True
        below = (path.relative_to(one).parts for one in path.parents if one in self.paths)
        return any(not any(map(_is_litter, parts)) for parts in below)

    def folders(self) -> set[Path]:
        """What to watch, each without its subfolders: the problem's may hold a huge `.venv`."""
        found = {next(filter(os.path.isdir, path.parents), path) for path in self.paths}
        for path in filter(os.path.isdir, self.paths):
            found |= {Path(folder) for folder in _subfolders(path)}
        return found


def watchlist(root: Path, names: Sequence[str], others: Sequence[Path]) -> Watchlist:
    """For the problem at `root` and the solutions called `names`, even while they are broken."""
    paths = {*others, *map(Path, names), *(root / name for name in names)}
    if not os.path.isdir(root):
        return _resolved({root, *paths})
    paths |= {root / part for part in _PARTS}
    try:
        problem = load_problem(root)
        referees = [problem.rules.checker, problem.rules.interactor, *problem.validators]
        solutions = [*problem.solutions, *choose_solutions(problem, names)]
        programs = [one.program for one in (*referees, *solutions) if one]
        paths |= {path for one in (*programs, *problem.generators.values()) for path in _files(one)}
    except JudgeError as error:
        # The remedy lies in the file at fault, or in one that judge.yaml names and cannot find.
        paths |= {path for path in [getattr(error, "path", None)] if path}
        paths |= _named_in_settings(root)
    return _resolved(paths)


def _files(program: Program) -> list[Path]:
    return [program.root / name for name, _ in program.files] if program.root else []


def _named_in_settings(root: Path) -> set[Path]:
    paths: set[Path] = set()
    with contextlib.suppress(JudgeError):
        for settings in filter(Path.is_file, (root / name for name in SETTINGS_FILES)):
            fields = read_fields(settings)
            for key in fields.keys() & {"checker", "interactor", "validator"}:
                for item in fields[key].items():
                    program = item.fields().get("program") if item.is_mapping else item
                    paths |= {root / program.text()} if program else set()
    return paths


def _resolved(paths: set[Path]) -> Watchlist:
    """Changes are reported by real paths. A link counts both as itself and as its target."""
    links = {
        Path(os.path.realpath(path.absolute().parent), path.name) for path in paths if path.name
    }
    return Watchlist(frozenset(links | {Path(os.path.realpath(path)) for path in paths}))


def _subfolders(folder: Path) -> list[str]:
    found = []
    for parent, folders, _ in os.walk(folder):
        folders[:] = [name for name in folders if not _is_litter(name)]
        found.append(parent)
    return found


def _is_litter(name: str) -> bool:
    # Vim makes a file called 4913 to see whether it may write in a folder.
    return name.startswith(_LITTER_STARTS) or name.endswith(_LITTER_ENDS) or name == "4913"
