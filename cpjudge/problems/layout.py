"""Telling a problem's folder from any other, by the names in it."""

from __future__ import annotations

import os
import re
from pathlib import Path

from cpjudge.execution.languages import built_in_languages, language_of
from cpjudge.problems.listing import entries_of
from cpjudge.problems.programs import program_paths

SETTINGS_FILES = ("judge.yaml", "judge.yml")
ARCHIVES = (".zip", ".kpp")
DOWNLOADS = "test"  # Where `oj download` leaves samples.


def is_problem(folder: Path) -> bool:
    if any(os.path.lexists(folder / name) for name in SETTINGS_FILES) or is_package(folder):
        return True
    sources = program_paths(folder / "solutions")
    return (
        sum(os.path.isdir(folder / name) for name in ("solutions", "cases", "generators")) > 1
        or holds_cases(folder / DOWNLOADS)
        or holds_cases(folder / "cases")
        or any(entry.name.endswith((".yaml", ".yml")) for entry in entries_of(folder / "cases"))
        or any(language_of(path, built_in_languages()) for path in sources)
    )


def is_package(folder: Path) -> bool:
    """A Kattis package. A folder that has `cases/` as well is one of ours."""
    if os.path.isdir(folder / "cases"):
        return False
    if os.path.isfile(folder / "problem.yaml"):
        return any(os.path.isdir(folder / name) for name in ("data", "submissions"))
    others = ("data/sample", "submissions", "domjudge-problem.ini")
    return os.path.isdir(folder / "data/secret") and any(
        os.path.exists(folder / name) for name in others
    )


def holds_cases(folder: Path) -> bool:
    """Whether this is a folder of cases rather than, say, of a project's `Makefile.in`."""
    names = {entry.name.lower() for entry in entries_of(folder)}
    return any(
        f"{stem}.out" in names or f"{stem}.ans" in names or re.fullmatch(r"[^.]*\d", stem)
        for stem in (name[:-3] for name in names if name.endswith(".in"))
    )
