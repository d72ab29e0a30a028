"""The interface that every layout of a problem has. Only a format knows where its files lie."""

from __future__ import annotations

import os
from abc import abstractmethod
from pathlib import Path

from cpjudge.errors import Warnings
from cpjudge.model import Advice, Format, Problem

__all__ = ["Advice", "Format", "PackageFormat"]

NO_GENERATORS_IN_A_PACKAGE = (
    "there is nothing to make inputs from. Name a program that prints one with --generator FILE, "
    "or try your own input with `judge stress --input FILE`."
)


class PackageFormat(Format):
    """Another tool's layout, in which nothing is written. `root` is the folder, or its archive."""

    @abstractmethod
    def load_folder(self, folder: Path, python: str, warnings: Warnings) -> Problem:
        """`folder` is `root`, or where that has been unpacked."""

    def load(self, python: str, warnings: Warnings) -> Problem:
        if not os.path.isfile(self.root):
            return self.load_folder(self.root, python, warnings)
        from cpjudge.problems.archive import load_archive

        return load_archive(self, python, warnings)

    @property
    def may_hold_cache(self) -> bool:
        return False  # problemtools refuses a package with a stray folder.
