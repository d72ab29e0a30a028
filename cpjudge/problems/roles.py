"""What a loose file is for, by its name."""

from __future__ import annotations

import os
import re
from pathlib import Path

from cpjudge.execution.languages import language_of
from cpjudge.problems.personal import personal_languages
from cpjudge.problems.programs import program_paths

# A file has a role if its name's first word is one of these.
_ROLES = {
    "generator": ("gen", "generator", "generate"),
    "reference": ("brute", "bruteforce", "naive", "slow", "ref", "reference"),
    "checker": ("check", "checker", "interact", "interactor", "valid", "validate", "validator"),
}
_FIRST_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")  # As in gen2, GenTree or GEN_tree.


def role_of(path: Path | str) -> str:
    """The key in `_ROLES` that the file's name suggests; nothing for a likely solution."""
    found = _FIRST_WORD.match(os.path.basename(path))
    word = found[0].lower() if found else ""
    return next((role for role, words in _ROLES.items() if word in words), "")


def likely_solutions(folder: Path) -> list[Path]:
    """The folder's sources whose names suggest no other role."""
    languages = personal_languages()
    sources = (path for path in program_paths(folder) if language_of(path, languages))
    return [source for source in sources if not role_of(source)]
