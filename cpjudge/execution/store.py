"""The cache folder, and the finished builds that are kept in it."""

from __future__ import annotations

import contextlib
import json
import os
import time
from pathlib import Path
from typing import NamedTuple

from cpjudge.execution.reads import Reads, are_unchanged
from cpjudge.files import remove_folder, user_cache, write_atomically
from cpjudge.model import digest_of

CACHE_NAME = ".judge-cache"
_MANIFEST = "manifest.json"
_KEEP_UNUSED_S = 14 * 86400
_LEAST_FREE_BYTES = 16 << 20


class Stored(NamedTuple):
    """A finished build."""

    folder: Path
    name: str  # Differs each time that it is built.
    reads: Reads | None
    log: bytes  # What the compiler said.


def cache_folder(problem_root: Path, trusted: bool = True) -> Path | None:
    """The first usable of: CPJUDGE_CACHE, the problem's own folder, the user's cache folder.

    A problem that is not trusted could ship a forged cache, so its own folder is never used.
    """
    places = [user_cache() / digest_of(str(problem_root))]
    if trusted and problem_root.is_dir():
        places.insert(0, problem_root / CACHE_NAME)
    if chosen := os.environ.get("CPJUDGE_CACHE"):
        places.insert(0, Path(chosen).absolute())
    return next(filter(_make_usable, places), None)


def _make_usable(folder: Path) -> bool:
    if os.pathsep in str(folder) or not folder.is_absolute():  # A class path cannot hold a colon.
        return False
    try:
        if not folder.is_dir():
            folder.mkdir(parents=True, exist_ok=True)
            write_atomically(folder / ".gitignore", b"*\n")
        disk = os.statvfs(folder)
    except OSError:
        return False
    has_room = disk.f_bavail * disk.f_frsize >= _LEAST_FREE_BYTES or not disk.f_blocks
    runs_programs = not disk.f_flag & getattr(os, "ST_NOEXEC", 0)
    return has_room and runs_programs and os.access(folder, os.R_OK | os.W_OK | os.X_OK)


def make_section(folder: Path) -> Path:
    """One of the cache's subfolders, replacing any file that damage left in its place."""
    if os.path.lexists(folder) and not folder.is_dir():
        folder.unlink(missing_ok=True)
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def recall(folder: Path) -> Stored | None:
    """The build in `folder`, if it is whole and nothing that it read has changed."""
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest["products"] != _products(folder) or not are_unchanged(manifest["reads"]):
            return None
        os.utime(folder)
        reads = frozenset(map(tuple, manifest["reads"]))
        return Stored(folder, manifest["name"], reads, manifest["log"].encode("latin-1"))
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return None


def seal(folder: Path, reads: Reads | None, log: bytes = b"") -> Stored:
    """Mark a build as finished. Without its reads, it can never be recalled."""
    stored = Stored(folder, os.urandom(16).hex(), reads, log)
    if reads is not None:
        manifest = {"name": stored.name, "products": _products(folder), "reads": list(reads)}
        (folder / _MANIFEST).write_text(json.dumps(manifest | {"log": log.decode("latin-1")}))
    return stored


def publish(draft: Path, folder: Path, reads: Reads | None, log: bytes = b"") -> Stored:
    """Move a finished build into place, unless another judge has just put its own there."""
    stored = seal(draft, reads, log)._replace(folder=folder)
    while True:
        try:
            draft.rename(folder)
            return stored
        except OSError:
            if not os.path.lexists(folder):
                raise
        if theirs := recall(folder):
            return theirs
        discard(folder)


def forget_unused(section: Path) -> None:
    """Remove what no run has touched for two weeks."""
    with contextlib.suppress(OSError), os.scandir(section) as entries:
        for entry in entries:
            if entry.stat(follow_symlinks=False).st_mtime < time.time() - _KEEP_UNUSED_S:
                discard(Path(entry.path))


def discard(path: Path) -> None:
    aside = path.with_name(f".old-{os.urandom(8).hex()}")
    with contextlib.suppress(FileNotFoundError):
        path.rename(aside)
        if aside.is_dir() and not aside.is_symlink():
            remove_folder(aside)
        else:
            aside.unlink()


def _products(folder: Path) -> dict[str, list[int]]:
    """Any write changes a file's ctime, so damage shows without reading the files."""
    products = {}
    for parent, _, names in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            if path != folder / _MANIFEST:
                status = path.lstat()
                products[str(path.relative_to(folder))] = [status.st_size, status.st_ctime_ns]
    return products
