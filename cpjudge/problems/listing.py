"""Finding a problem's files, in an order that is the same on every machine."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterator
from pathlib import Path

from cpjudge.errors import ProblemError
from cpjudge.text import reading

MAX_CASES = 100_000
MAX_FILES = 5 * MAX_CASES
MAX_FOLDER_DEPTH = 32

_DIGITS = re.compile(r"([0-9]+)")


def natural_key(name: str) -> tuple[str, str]:
    """A sort key that puts `2` before `10`, and ignores case unless names are otherwise equal."""
    # Numbers are padded to one width. A slash sorts first, so a folder's files stay together.
    return _DIGITS.sub(lambda digits: digits[0].zfill(24), name.lower().replace("/", "\0")), name


def entries_of(folder: Path) -> list[os.DirEntry[str]]:
    """What a folder holds, but for hidden names; nothing if there is no such folder."""
    with reading(folder), contextlib.suppress(FileNotFoundError, NotADirectoryError):
        return [entry for entry in os.scandir(folder) if not entry.name.startswith(".")]
    return []


def files_below(folder: Path) -> list[str]:
    """The paths from `folder` of its files at any depth, and of its broken links."""
    found: list[str] = []
    with reading(folder):
        for count, name in enumerate(_walk(folder, "", (os.path.realpath(folder),))):
            if count >= MAX_FILES:
                raise ProblemError(
                    f"this holds more than {MAX_FILES:,} files. Remove some.", folder
                )
            if name:
                found.append(name)
    return found


def too_many_cases(path: Path, line: int | None = None) -> ProblemError:
    return ProblemError(
        f"a problem may have at most {MAX_CASES:,} cases. To try more inputs, use `judge stress`.",
        path,
        line,
    )


def _walk(folder: Path, prefix: str, ancestors: tuple[str, ...]) -> Iterator[str]:
    """The paths of the files below `folder`, and an empty name for each folder on the way.

    The empty names let the caller count folders against its limit, since links can multiply them.
    `ancestors` are the real paths of the folders above, to which a link is not followed back.
    """
    if len(ancestors) > MAX_FOLDER_DEPTH:
        raise ProblemError(f"folders may nest at most {MAX_FOLDER_DEPTH} deep.", folder)
    for entry in entries_of(folder):
        if entry.is_dir():
            yield ""
            if (real := os.path.realpath(entry)) not in ancestors:
                yield from _walk(Path(entry), f"{prefix}{entry.name}/", (*ancestors, real))
        elif entry.is_file() or not os.path.exists(entry):
            yield prefix + entry.name
