"""Finding a problem's folder, and reading it."""

from __future__ import annotations

import gc
import os
from pathlib import Path

from cpjudge.errors import ProblemError
from cpjudge.model import Language, Problem, Program
from cpjudge.problems.cases import Makers, load_cases
from cpjudge.problems.layout import (
    ARCHIVES,
    DOWNLOADS,
    SETTINGS_FILES,
    holds_cases,
    is_package,
    is_problem,
)
from cpjudge.problems.programs import STRATEGY, program_at, program_paths
from cpjudge.problems.settings import load_settings
from cpjudge.problems.solutions import read_solutions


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


def load_problem(path: Path, python: str = "python3") -> Problem:
    """The problem in a folder or a package's archive. Runs nothing, and writes nothing there."""
    # The collector would walk the growing list of cases again and again, and find nothing.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return _load(Path(os.path.abspath(path)), python)
    finally:
        if was_collecting:
            gc.enable()


def _load(root: Path, python: str) -> Problem:
    if root.name in (*SETTINGS_FILES, "problem.yaml") and os.path.isfile(root):
        root = root.parent
    if root.suffix.lower() in ARCHIVES and os.path.isfile(root):
        from cpjudge.problems.kattis.package import load_archive

        return load_archive(root, python)
    if is_package(root):
        from cpjudge.problems.kattis.package import load_package

        return load_package(root, python)
    if not os.path.isdir(root):
        fault = "this is not a folder" if os.path.exists(root) else "there is no such folder"
        raise ProblemError(f"{fault}. Name a problem's folder, or a .zip or .kpp package.", root)
    warnings: list[str] = []
    settings = load_settings(root, python, warnings)
    solutions, left_out = read_solutions(root / "solutions", settings.languages, warnings)
    generators = _generators(root / "generators", settings.languages, warnings)
    strategies = _strategies(root / "generators", generators)
    downloaded = not os.path.isdir(root / "cases") and holds_cases(root / DOWNLOADS)
    cases_folder = root / (DOWNLOADS if downloaded else "cases")
    makers = Makers(generators, strategies, settings.spec is not None)
    return Problem(
        **settings._asdict(),
        root=root,
        solutions=solutions,
        cases=load_cases(cases_folder, makers, warnings),
        generators=generators,
        strategies=strategies,
        cases_folder=cases_folder,
        warnings=tuple(warnings),
        left_out=left_out,
    )


def _generators(
    folder: Path, languages: tuple[Language, ...], warnings: list[str]
) -> dict[str, Program]:
    generators: dict[str, Program] = {}
    for path in program_paths(folder):
        if not path.name.endswith(STRATEGY) and (found := program_at(path, languages, warnings)):
            name = path.name if path.is_dir() else path.stem
            _check_free(name, path, generators)
            generators[name] = found[0]
    return generators


def _strategies(folder: Path, generators: dict[str, Program]) -> dict[str, Path]:
    paths = [path for path in program_paths(folder) if path.name.endswith(STRATEGY)]
    strategies = {path.name.removesuffix(STRATEGY): path for path in paths}
    for name, path in strategies.items():
        _check_free(name, path, generators)
    return strategies


def _check_free(name: str, path: Path, generators: dict[str, Program]) -> None:
    if name == "spec" or name in generators:
        owner = generators[name].name if name in generators else "the input spec"
        raise ProblemError(f"the generator name '{name}' belongs to {owner}. Rename this.", path)
