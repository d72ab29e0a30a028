"""The cache folder, and the finished builds that are kept in it.

The folder may be one that the user also writes in. So every entry has a name that shows it to be
the judge's own, and nothing else is ever removed or replaced.
"""

from __future__ import annotations

import contextlib
import json
import os
import time
from pathlib import Path
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.execution.stamps import Stamps, are_unchanged
from cpjudge.files import fresh_name, is_signed, remove_folder, user_cache, write_new
from cpjudge.model import digest_of

CACHE_NAME = ".judge-cache"
_WITH_ANSWERS = ("runs", "texts")
SECTIONS = ("builds", *_WITH_ANSWERS)
_MANIFEST = "manifest.json"
_TEXT_NAME_LENGTH = 8
_KEEP_UNUSED_S = 14 * 86400
_LEAST_FREE_BYTES = 16 << 20
# What reading a missing or damaged manifest may raise.
_DAMAGE = (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError)


class Stored(NamedTuple):
    """A finished build."""

    folder: Path
    name: str  # Differs each time that it is built.
    inputs: Stamps | None  # The files that it was made from; None if they are not all known.
    log: bytes  # What the compiler said.


def cache_folder(problem_root: Path, trusted: bool = True) -> Path | None:
    """The first usable of: CPJUDGE_CACHE, the problem's own folder, the user's cache folder.

    A problem that is not trusted could ship a forged cache, so its own folder is never used.
    """
    return next(filter(_make_usable, cache_places(problem_root, trusted)), None)


def cache_places(problem_root: Path, trusted: bool = True) -> list[Path]:
    """Where the problem's cache may be, the preferred place first."""
    places = [user_cache() / digest_of(str(problem_root))]
    if trusted and problem_root.is_dir():
        places.insert(0, problem_root / CACHE_NAME)
    if chosen := os.environ.get("CPJUDGE_CACHE"):
        places.insert(0, Path(chosen).absolute())
    return places


def answer_sections(problem_root: Path) -> list[Path]:
    """The parts of each of the problem's caches that may hold answers."""
    return [place / name for place in cache_places(problem_root) for name in _WITH_ANSWERS]


def _make_usable(folder: Path) -> bool:
    """Make a cache folder. Returns whether it has room, and can be written and run from."""
    if os.pathsep in str(folder) or not folder.is_absolute():  # A class path cannot hold a colon.
        return False
    try:
        if not folder.is_dir():
            folder.mkdir(parents=True, exist_ok=True)
            write_new(folder / ".gitignore", b"*\n")
        for name in SECTIONS:
            make_section(folder / name)
        disk = os.statvfs(folder)
    except OSError:
        return False
    # A file system that reports no size at all is taken to have room.
    has_room = disk.f_bavail * disk.f_frsize >= _LEAST_FREE_BYTES or not disk.f_blocks
    runs_programs = not disk.f_flag & getattr(os, "ST_NOEXEC", 0)
    return has_room and runs_programs and os.access(folder, os.R_OK | os.W_OK | os.X_OK)


def make_section(folder: Path) -> Path:
    """Make one of the cache's subfolders, and return it."""
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def recall(folder: Path) -> Stored | None:
    """The build in `folder`, if it is whole and none of its inputs has changed."""
    with contextlib.suppress(*_DAMAGE):
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest["products"] == _products(folder) and are_unchanged(manifest["inputs"]):
            os.utime(folder)  # This marks it as used, for `forget_unused`.
            inputs = frozenset(map(tuple, manifest["inputs"]))
            return Stored(folder, manifest["name"], inputs, manifest["log"].encode("latin-1"))
    return None


def seal(folder: Path, inputs: Stamps | None, log: bytes = b"") -> Stored:
    """Mark a build as finished. Without its inputs, it can never be recalled."""
    stored = Stored(folder, os.urandom(16).hex(), inputs, log)
    if inputs is not None:
        manifest = {"name": stored.name, "products": _products(folder), "inputs": list(inputs)}
        # Latin-1 gives every byte a character, so any log survives JSON.
        (folder / _MANIFEST).write_text(json.dumps(manifest | {"log": log.decode("latin-1")}))
    return stored


def publish(draft: Path, folder: Path, inputs: Stamps | None, log: bytes = b"") -> Stored:
    """Move a finished build into place, unless another judge has just put its own there."""
    stored = seal(draft, inputs, log)
    while True:
        try:
            return stored._replace(folder=draft.rename(folder))
        except OSError:
            if not os.path.lexists(folder):
                raise
        if theirs := recall(folder):
            return theirs
        if not discard(folder):  # What is there is not ours to remove, so take another name.
            folder = folder.with_name(fresh_name())


def forget_unused(section: Path) -> None:
    """Remove the judge's own entries that no run has touched for two weeks."""
    with contextlib.suppress(OSError), os.scandir(section) as entries:
        for entry in entries:
            is_old = entry.stat(follow_symlinks=False).st_mtime < time.time() - _KEEP_UNUSED_S
            if is_old and not entry.is_symlink():
                discard(Path(entry.path))


def discard(path: Path) -> bool:
    """Remove an entry, unless the judge did not write all of it. Returns whether it is gone."""
    if not _is_own(path):
        return False
    # It is renamed first, so that no other judge finds it half removed.
    aside = path.with_name(fresh_name(".old-"))
    with contextlib.suppress(FileNotFoundError):
        path.rename(aside)
        if aside.is_dir() and not aside.is_symlink():
            remove_folder(aside)
        else:
            aside.unlink()
    return True


def _is_own(path: Path) -> bool:
    """Whether the judge made this entry, and nobody has added a file to it."""
    if path.parent.name == "texts" and path.is_file() and len(path.stem) == _TEXT_NAME_LENGTH:
        # Users see a text's name, so it is not signed: it is just the start of the text's digest.
        return Blob.of_file(path).digest.startswith(path.stem)
    if not is_signed(path.name):
        return False
    with contextlib.suppress(*_DAMAGE):
        made = json.loads((path / _MANIFEST).read_bytes())["products"]
        return len(_products(path)) <= len(made)
    return True  # With no manifest to read, the signed name decides.


def _products(folder: Path) -> dict[str, list[int]]:
    """The size and ctime of each file of a build. Any write changes them, so damage shows."""
    products = {}
    for parent, _, names in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            if path != folder / _MANIFEST:
                status = path.lstat()
                products[str(path.relative_to(folder))] = [status.st_size, status.st_ctime_ns]
    return products
