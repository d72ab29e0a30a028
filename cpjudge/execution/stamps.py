"""Telling whether files have changed, without reading them."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Iterable
from pathlib import Path

# Paths, each with its stamp at one moment.
Stamps = frozenset[tuple[str, str]]
NO_STAMPS: Stamps = frozenset()
ABSENT, FOLDER = "", "folder"
_SECOND_NS = 10**9


def stamp(path: str | Path) -> str:
    """Text that changes whenever the file does. No edit can set a file's ctime back."""
    try:
        status = os.stat(path)
    except OSError:
        return ABSENT
    if stat.S_ISDIR(status.st_mode):
        return FOLDER
    # Where times are in whole seconds, a second edit soon after the first would not show.
    is_too_recent = status.st_ctime_ns % _SECOND_NS == 0 and abs(time.time() - status.st_ctime) < 2
    if is_too_recent or stat.S_ISFIFO(status.st_mode):
        return os.urandom(8).hex()  # No later stamp equals this, so the file counts as changed.
    return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def stamped(paths: Iterable[str | Path]) -> Stamps:
    return frozenset((str(path), stamp(path)) for path in paths)


def are_unchanged(stamps: Iterable[Iterable[str]]) -> bool:
    return all(stamp(path) == before for path, before in stamps)
