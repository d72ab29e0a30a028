"""The cache folder, and the finished builds that are kept in it."""

from __future__ import annotations

import contextlib
import json
import os
import time
from pathlib import Path

from cpjudge.blob import Blob
from cpjudge.execution.launchers import remove_folder
from cpjudge.files import user_cache, write_atomically
from cpjudge.model import digest_of

CACHE_NAME = ".judge-cache"
_MANIFEST = "manifest.json"
_KEEP_UNUSED_S = 14 * 86400
_LEAST_FREE_BYTES = 16 << 20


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


def recall(folder: Path, source_root: Path) -> str | None:
    """A digest of the build's outside dependencies, if it is whole and they are unchanged."""
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        if manifest != _manifest(folder, source_root, list(manifest["outside"])):
            return None
        os.utime(folder)
    except (OSError, ValueError, KeyError, TypeError, RecursionError):
        return None
    return digest_of(manifest["outside"])


def publish(draft: Path, folder: Path, source_root: Path, outside: list[str]) -> str:
    """Move a finished build into place, unless another judge has just put its own there."""
    manifest = _manifest(draft, source_root, outside)
    (draft / _MANIFEST).write_text(json.dumps(manifest))
    while True:
        try:
            draft.rename(folder)
        except OSError:
            if not os.path.lexists(folder):
                raise
            if recall(folder, source_root) is None:
                discard(folder)
                continue
        return digest_of(manifest["outside"])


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


def _manifest(folder: Path, source_root: Path, outside: list[str]) -> dict[str, dict[str, str]]:
    products = {}
    for parent, _, names in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            if path != folder / _MANIFEST and path.is_file() and not path.is_symlink():
                runnable = "x" if os.access(path, os.X_OK) else ""
                products[str(path.relative_to(folder))] = Blob.of_file(path).digest + runnable
    digests = {name: Blob.of_file(source_root / name).digest for name in outside}
    return {"products": products, "outside": digests}
