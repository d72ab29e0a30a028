"""A folder of problem folders. Only the folders directly inside it are looked at."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path
from typing import NamedTuple

from cpjudge.errors import JudgeError
from cpjudge.problems.listing import entries_of, natural_key
from cpjudge.problems.load import format_of, holds_solution_folders, is_problem
from cpjudge.problems.loose.cph import cph_file
from cpjudge.problems.loose.folder import SamplesBeside, has_samples
from cpjudge.problems.native.format import NativeFormat
from cpjudge.problems.roles import likely_solutions

# A folder with one of these is a software project, whose sources are no solutions.
_PROJECT_FILES = (".git", "setup.py", "pyproject.toml", "package.json", "configure")
# These two bound a folder that the user has not named.
_MOST_FOLDERS = 500
_OTHERS_PER_PROBLEM = 2


class Member(NamedTuple):
    """One problem of several."""

    folder: Path
    sources: tuple[Path, ...] = ()  # Its solutions, if they lie beside its samples.
    shares_folder: bool = False
    root: Path | None = None  # A folder above, whose settings it follows.

    @property
    def name(self) -> str:
        return str(self.sources[0] if self.shares_folder else self.folder)


class Contest(NamedTuple):
    members: list[Member]
    others: list[Path]  # The folders that are no problems.


def contest_at(folder: Path, is_named: bool) -> Contest | None:
    """The problems in a folder that has no cases of its own; None if there are none.

    Judging runs programs. So unless the user has named it, the folder must be plainly a contest.
    """
    if not is_named and is_home(folder):
        return None
    for parent in (folder, folder / "problems"):  # Polygon keeps a contest's problems in the last.
        names = [e.name for e in entries_of(parent) if os.path.isdir(e) and e.name[0] != "_"]
        if not names or (len(names) > _MOST_FOLDERS and not is_named):
            continue
        # In a shared folder such as /tmp, anyone could have put a problem.
        owners = {os.geteuid(), parent.stat().st_uid}
        members, others = [], []
        for child in (parent / name for name in sorted(names, key=natural_key)):
            if child.lstat().st_uid in owners and (found := members_at(child)):
                members += found
            else:
                others.append(child)
        problems = len(names) - len(others)
        if members and (is_named or len(others) <= _OTHERS_PER_PROBLEM * problems):
            return None if members_at(folder) else Contest(members, others)
    return None


def is_home(folder: Path) -> bool:
    return os.path.realpath(folder) == os.path.realpath(os.path.expanduser("~"))


def members_at(folder: Path) -> list[Member]:
    """The problem that the folder is, if any. Sources with samples of their own are one each."""
    # A folder that cannot be listed is left out, as it is where a problem is looked for above.
    with contextlib.suppress(JudgeError):
        if holds_solution_folders(folder) and has_samples(folder):
            return [Member(folder)]
        if not is_problem(folder):
            return _loose_members(folder, is_set_up=False)
        if isinstance(format_of(folder), NativeFormat) and not os.path.isdir(folder / "solutions"):
            return _loose_members(folder, is_set_up=True) or [Member(folder)]
        return [Member(folder)]
    return []


def _loose_members(folder: Path, is_set_up: bool) -> list[Member]:
    """The folder's own sources, by the samples that they are judged on."""
    if any(os.path.lexists(folder / name) for name in _PROJECT_FILES):
        return []
    if not (sources := likely_solutions(folder)):
        return []
    beside = SamplesBeside(folder, ())
    owners = {beside.owner(sample.input) for sample in beside.answered}
    own = [each for each in sources if each.stem.lower() in owners or cph_file(each)]
    if not own:
        return [Member(folder, tuple(sources))] if owners or is_set_up else []
    by_stem: dict[str, list[Path]] = {}
    for source in sources if "" in owners else own:  # A sample with no owner is for every source.
        by_stem.setdefault(source.stem.lower(), []).append(source)
    return [Member(folder, tuple(each), len(by_stem) > 1) for each in by_stem.values()]
