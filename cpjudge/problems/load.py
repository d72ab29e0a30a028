"""Finding a problem's folder and its format, and reading it."""

from __future__ import annotations

import os
import shlex
import stat
from dataclasses import replace
from pathlib import Path

from cpjudge.errors import ProblemError, Warnings
from cpjudge.execution.languages import built_in_languages, language_of
from cpjudge.problems.formats import formats_at
from cpjudge.problems.listing import entries_of
from cpjudge.problems.native.format import NativeFormat
from cpjudge.problems.problem import SETTINGS_FILES, Format, Problem
from cpjudge.problems.programs import program_paths
from cpjudge.problems.samples import find_samples


def is_problem(folder: Path) -> bool:
    return any(candidate.detect() for candidate in formats_at(folder))


def holds_solution_folders(root: Path) -> bool:
    """Whether its `solutions/` has a folder with a source in it, at any depth."""
    levels = (level for path in program_paths(root / "solutions") for level in os.walk(path))
    names = (name for _, _, files in levels for name in files)
    return any(language_of(Path(name), built_in_languages()) for name in names)


def find_problem(start: Path) -> Path | None:
    """The nearest problem folder at or above `start`.

    Raises ProblemError for one above that somebody else could have put there.
    """
    start = Path(os.path.abspath(start))
    for folder in (start, *start.parents):
        try:
            found = next((each for each in formats_at(folder) if each.detect()), None)
            if found is None and _has_only_solution_folders(folder, is_above=folder != start):
                found = NativeFormat(folder)
        except ProblemError:  # A folder that we may not list is somebody else's.
            continue
        if found is None:
            continue
        if folder == start:
            return folder
        # All that lies in a package is part of it, but one of our folders may hold other things.
        if not isinstance(found, NativeFormat) or _holds(found, start):
            _require_own(found)
            return folder
    return None


def _has_only_solution_folders(root: Path, is_above: bool) -> bool:
    """Whether such folders make `root` a problem, though nothing else does.

    People also keep a folder for each problem in `solutions/`. So from below, it takes samples too.
    """
    if is_above and os.path.isdir(root / "solutions"):
        from cpjudge.problems.loose.folder import has_samples

        return has_samples(root) and holds_solution_folders(root)
    return holds_solution_folders(root)


def _holds(problem: NativeFormat, folder: Path) -> bool:
    """Whether a folder below is a part of this problem, and not merely kept there."""
    root = problem.root
    if folder.is_relative_to(root / "solutions") or folder.is_relative_to(problem.cases_folder):
        return True
    if any(os.path.lexists(root / name) for name in (*SETTINGS_FILES, "generators")):
        return True
    # With no sign of a set-up but its cases, a folder that has its own samples stands apart.
    samples = find_samples(entry.name for entry in entries_of(folder))
    return bool(entries_of(problem.cases_folder)) and not any(each.answers for each in samples)


def _require_own(format: Format) -> None:
    """Raise unless the problem's files are the user's own, since they say which commands run."""
    for path in filter(os.path.exists, format.watched_paths()):
        # Both a link and what it leads to must be the user's.
        if {path.lstat().st_uid, path.stat().st_uid} != {os.geteuid()}:
            fault = "another user owns it"
        elif path.is_file() and path.stat().st_mode & stat.S_IWOTH:
            fault = "anyone may write it"
        else:
            continue
        raise ProblemError(
            f"this lies in a folder above and {fault}, so it is not used. If you trust it, add "
            f"-C {shlex.quote(str(format.root))}. To leave it out, add -C with your own folder.",
            path,
        )


def format_of(path: Path) -> Format:
    """The format of a problem's folder, its archive or its settings file. Ours is the default."""
    root = Path(os.path.abspath(path))
    if root.name in (*SETTINGS_FILES, "problem.yaml", "problem.xml") and os.path.isfile(root):
        root = root.parent
    *others, ours = formats_at(root)
    found = next((candidate for candidate in others if candidate.detect()), ours)
    if found is ours and not os.path.isdir(root):
        fault = "this is not a folder" if os.path.exists(root) else "there is no such folder"
        raise ProblemError(f"{fault}. Name a problem's folder, or a .zip or .kpp package.", root)
    return found


def load_problem(
    source: Path | Format, python: str = "python3", is_trusted: bool = False
) -> Problem:
    """Read a problem, with its warnings. This runs nothing, and writes nothing in its folder.

    Unless it `is_trusted`, an archive gets the sandbox and cannot name the user's files.
    """
    warnings = Warnings()
    problem = (source if isinstance(source, Format) else format_of(source)).load(python, warnings)
    problem = replace(problem, warnings=tuple(warnings))
    if is_trusted:
        return replace(problem, sandbox=False)
    if problem.outside_paths:
        raise ProblemError(
            f"its judge.yaml names {problem.outside_paths[0]}, which the sandbox would have to "
            "show to its programs. If you trust the archive, add --no-sandbox.",
            problem.root,
        )
    return replace(problem, sandbox=problem.sandbox or problem.root.is_file())
