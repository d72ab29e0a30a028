"""Finding a problem's folder and its format, and reading it."""

from __future__ import annotations

import dataclasses
import os
from pathlib import Path

from cpjudge.errors import ProblemError, Warnings
from cpjudge.model import Problem
from cpjudge.problems.format import Format
from cpjudge.problems.kattis.format import KattisFormat
from cpjudge.problems.native.format import NativeFormat
from cpjudge.problems.polygon.format import PolygonFormat
from cpjudge.problems.settings import SETTINGS_FILES


def formats_at(root: Path) -> tuple[Format, ...]:
    """Every way to read `root`. A package may have a judge.yaml too, so ours comes last."""
    return PolygonFormat(root), KattisFormat(root), NativeFormat(root)


def is_problem(folder: Path) -> bool:
    return any(candidate.detect() for candidate in formats_at(folder))


def find_problem(start: Path) -> Path | None:
    """The nearest problem folder at or above `start`."""
    start = Path(os.path.abspath(start))
    for folder in (start, *start.parents):
        try:
            if is_problem(folder):
                return folder
        except ProblemError:  # A folder that we may not list is somebody else's.
            continue
    return None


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


def load_problem(source: Path | Format, python: str = "python3") -> Problem:
    """Read a problem, with its warnings. This runs nothing, and writes nothing in its folder."""
    warnings = Warnings()
    problem = (source if isinstance(source, Format) else format_of(source)).load(python, warnings)
    return dataclasses.replace(problem, warnings=tuple(warnings))
