"""The formats that a problem can have, and how each is recognised.

A new one is a class here, listed in `formats_at`. Every command asks each format whether it fits,
so a format imports its reader only on use.
"""

from __future__ import annotations

import os
from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

from cpjudge.errors import Warnings, shown_path
from cpjudge.execution.languages import CPP_20, CPP_23
from cpjudge.problems.native.format import NativeFormat
from cpjudge.problems.personal import personal_languages
from cpjudge.problems.problem import SETTINGS_FILES, Advice, Format, Problem
from cpjudge.problems.settings import (
    PACKAGE_KEYS,
    new_problem,
    read_settings_file,
    with_limits,
)
from cpjudge.problems.solutions import with_reference_setting

if TYPE_CHECKING:
    from cpjudge.problems.package import Package


def formats_at(root: Path) -> tuple[Format, ...]:
    """Every way to read `root`. A package may have a judge.yaml too, so ours comes last."""
    return PolygonFormat(root), KattisFormat(root), NativeFormat(root)


class PackageFormat(Format):
    """Another tool's layout, in which nothing is written. `root` is the folder, or its archive."""

    title: ClassVar[str]
    parts: ClassVar[tuple[str, ...]]  # The files and folders that the reader may read.
    case_folders: ClassVar[tuple[str, ...]]
    solutions_folder: ClassVar[str]
    no_cases: ClassVar[str]  # A message, with {} for the package.
    cpp_standard: ClassVar[str] = CPP_20

    @abstractmethod
    def read(self, package: Package, problem: Problem) -> Problem:
        """Add all that the package holds to a problem that has only what judge.yaml says."""

    def load(self, python: str, warnings: Warnings) -> Problem:
        if not os.path.isfile(self.root):
            return self.load_folder(self.root, python, warnings)
        from cpjudge.problems.archive import load_archive

        return load_archive(self, python, warnings)

    def load_folder(self, folder: Path, python: str, warnings: Warnings) -> Problem:
        """Read the package in `folder`, which is `root` or where that has been unpacked."""
        from cpjudge.problems.package import PYTHON_2, Package, with_standard

        settings = read_settings_file(folder, warnings, PACKAGE_KEYS)
        languages = [with_standard(each, self.cpp_standard) for each in personal_languages(python)]
        problem = new_problem(self, folder.name, (*languages, PYTHON_2), settings, warnings)
        is_unpacked = folder != self.root
        package = Package(folder, is_unpacked, problem.languages, settings, warnings)
        problem = with_limits(self.read(package, problem), settings, warnings)
        return with_reference_setting(problem, settings)

    def watched_paths(self) -> list[Path]:
        names = (*SETTINGS_FILES, *self.parts, *self.case_folders, self.solutions_folder)
        return [self.root / name for name in names]

    def case_paths(self) -> list[Path]:
        if os.path.isfile(self.root):
            return [self.root]
        return [self.root / name for name in self.case_folders]

    def solution_path(self, name: str) -> Path:
        return self.root / self.solutions_folder / name

    @property
    def may_hold_cache(self) -> bool:
        return False  # problemtools refuses a package with a stray folder.

    @property
    def advice(self) -> Advice:
        return Advice(
            no_cases=self.no_cases.format(shown_path(self.root)),
            no_generators="there is nothing to make inputs from. Name a program that prints one "
            "with --generator FILE, or have stress try your own input with --input FILE.",
            read_only=f"cases cannot be saved in a {self.title} package.",
        )


class KattisFormat(PackageFormat):
    title = "Kattis"
    parts = (
        *("problem.yaml", ".timelimit", "domjudge-problem.ini", "include", "graders"),
        *("input_validators", "input_format_validators", "output_validator", "output_validators"),
    )
    case_folders = ("data",)
    solutions_folder = "submissions"
    no_cases = (
        "there are no cases in {}. Put NAME.in with NAME.ans in its data/secret/. If a tool "
        "generates them, run that first."
    )
    cpp_standard = CPP_23  # The format's own tools compile this.

    def detect(self) -> bool:
        root = self.root
        if os.path.isfile(root):
            return root.suffix.lower() in (".zip", ".kpp")
        if os.path.isdir(root / "cases"):  # Then the problem is in our own format.
            return False
        if os.path.isfile(root / "problem.yaml"):
            return any(os.path.isdir(root / name) for name in ("data", "submissions"))
        # With no problem.yaml, it takes `data/secret` and one more sign of a package.
        others = (root / name for name in ("data/sample", "submissions", "domjudge-problem.ini"))
        return os.path.isdir(root / "data/secret") and any(map(os.path.exists, others))

    def read(self, package: Package, problem: Problem) -> Problem:
        from cpjudge.problems.kattis.package import read_package

        return read_package(package, problem)


class PolygonFormat(PackageFormat):
    title = "Polygon"
    parts = ("problem.xml", "files")
    case_folders = ("tests", "pretests")
    solutions_folder = "solutions"
    no_cases = "there are no tests in {}. Add some in Polygon, and download the package again."

    def detect(self) -> bool:
        root = self.root
        if os.path.isfile(root):
            from cpjudge.problems.archive import top_names

            names = top_names(root) if root.suffix.lower() == ".zip" else set()
            return "problem.xml" in names and "problem.yaml" not in names
        # Any of these shows that the folder is in our own format, or in Kattis's.
        others = (root / name for name in ("cases", "generators", "problem.yaml"))
        return os.path.isfile(root / "problem.xml") and not any(map(os.path.exists, others))

    def read(self, package: Package, problem: Problem) -> Problem:
        from cpjudge.problems.polygon.package import read_package

        return read_package(package, problem)
