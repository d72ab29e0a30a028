"""The user's cache, temporary folders, and writing files so that nobody ever sees half of one."""

from __future__ import annotations

import atexit
import contextlib
import fcntl
import glob
import os
import shutil
import tempfile
import threading
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

_PREFIX = "cpjudge-tmp-"
_DRAFT = ".draft-"
# This process's temporary folders. A lock ends with its process, which shows a folder abandoned.
_locks: dict[str, int] = {}
os.register_at_fork(after_in_child=_locks.clear)  # A fork must not remove its parent's folders.
_shared = ""  # The one of them that holds every working folder.
_making_shared = threading.Lock()


def user_cache() -> Path:
    return _user_folder("XDG_CACHE_HOME", "~/.cache")


def user_config() -> Path:
    return _user_folder("XDG_CONFIG_HOME", "~/.config")


def _user_folder(variable: str, default: str) -> Path:
    """Our folder in the one that an XDG variable names. A relative path there does not count."""
    folder = os.environ.get(variable, "")
    return Path(folder if os.path.isabs(folder) else os.path.expanduser(default), "cpjudge")


def with_link_targets(paths: Iterable[Path]) -> tuple[str, ...]:
    """The real paths of those that exist, and of whatever a link among or below them leads to."""
    found: set[str] = set()
    unseen = [os.path.abspath(path) for path in paths]
    while unseen:
        folder, name = os.path.split(unseen.pop())
        if (path := os.path.join(os.path.realpath(folder), name)) in found:
            continue
        if os.path.islink(path) or os.path.isfile(path) or os.path.isdir(path):
            found.add(path)
        if os.path.islink(path):
            unseen.append(os.path.realpath(path))
        elif os.path.isdir(path):
            with contextlib.suppress(OSError), os.scandir(path) as entries:
                unseen += (each.path for each in entries if each.is_symlink() or each.is_dir())
    return tuple(sorted(found))


def signed(name: str) -> str:
    """The name with check digits, which tell what the judge wrote from anything beside it."""
    return f"{name}-{zlib.crc32(os.fsencode(f'cpjudge {name}')):08x}"


def is_signed(name: str) -> bool:
    return name == signed(name.rpartition("-")[0])


def fresh_name(prefix: str = "") -> str:
    return signed(prefix + os.urandom(8).hex())


def temporary_folder() -> str:
    """A new folder that only this user can enter. It is removed at exit, if not before."""
    while True:
        folder = os.path.join(os.path.realpath(tempfile.gettempdir()), fresh_name(_PREFIX))
        os.mkdir(folder, 0o700)
        with contextlib.suppress(FileNotFoundError):
            lock = os.open(folder, os.O_RDONLY)
            with contextlib.suppress(OSError):  # If it fails, so does `remove_leftovers`.
                fcntl.flock(lock, fcntl.LOCK_EX)
            if os.path.isdir(folder):  # Another judge may have removed it before it was locked.
                _locks[folder] = lock
                return folder
            os.close(lock)


def working_folder() -> str:
    """As `temporary_folder`, but hidden even from the solutions' launchers that are running.

    They all lie in one temporary folder, which lasts for as long as any of them does.
    """
    global _shared
    with _making_shared:
        while True:
            if _shared:
                with contextlib.suppress(FileNotFoundError):
                    return tempfile.mkdtemp(prefix="", dir=_shared)
                remove_folder(_shared)
            _shared = temporary_folder()


def temporary_folders() -> list[str]:
    """The temporary folders of this judge, and of any other."""
    paths = glob.glob(f"{glob.escape(os.path.realpath(tempfile.gettempdir()))}/{_PREFIX}*")
    return [path for path in paths if is_signed(os.path.basename(path))]


def remove_folder(path: str | Path) -> None:
    """Remove a folder and release its lock. The last working folder takes its parent along."""
    shutil.rmtree(path, ignore_errors=True)
    if (lock := _locks.pop(str(path), None)) is not None:
        os.close(lock)
    elif (parent := os.path.dirname(path)) == _shared:
        with contextlib.suppress(OSError):
            os.rmdir(parent)  # This fails while it holds anything else.


@contextlib.contextmanager
def draft_in(folder: Path) -> Iterator[Path]:
    """An unused path in `folder`. What is left there is removed, by the next judge if need be."""
    draft = folder.absolute() / fresh_name(_DRAFT)
    note_folder = working_folder()
    try:
        # If we are killed, `remove_leftovers` finds the draft by this link. Only that needs it.
        with contextlib.suppress(OSError):
            os.symlink(draft, f"{note_folder}/{_DRAFT}")
        yield draft
    finally:
        _remove_draft(str(draft))
        remove_folder(note_folder)


def remove_leftovers() -> None:
    """Remove the temporary folders and drafts of judges that were killed."""
    for path in temporary_folders():
        with contextlib.suppress(OSError):
            lock = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                if os.fstat(lock).st_uid == os.geteuid():
                    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)  # Fails while its owner lives.
                    _remove_with_drafts(path)
            finally:
                os.close(lock)


@atexit.register
def _remove_own_folders() -> None:
    for folder in list(_locks):
        _remove_with_drafts(folder)


def _remove_with_drafts(folder: str) -> None:
    """Remove a temporary folder, and the drafts elsewhere that `draft_in` linked from it."""
    for note in glob.glob(f"{glob.escape(folder)}/*/{_DRAFT}"):
        with contextlib.suppress(OSError):
            _remove_draft(os.readlink(note))
    remove_folder(folder)


def _remove_draft(path: str) -> None:
    if (name := os.path.basename(path)).startswith(_DRAFT) and is_signed(name):
        try:
            os.unlink(path)
        except OSError:
            remove_folder(path)


def write_atomically(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Create or replace `path`, making its folder if need be."""
    with _draft(path, content) as draft:
        os.replace(draft, path)


def write_new(path: Path, content: bytes | Iterable[bytes]) -> bool:
    """Create `path` unless something is there already. Returns whether it was written."""
    with _draft(path, content) as draft:
        try:
            os.link(draft, path)
        except FileExistsError:
            return False
        except OSError:  # FAT and some network file systems have no hard links.
            if os.path.lexists(path):
                return False
            os.replace(draft, path)
    return True


@contextlib.contextmanager
def _draft(path: Path, content: bytes | Iterable[bytes]) -> Iterator[Path]:
    """A file with this content beside `path`, which is removed unless it is moved."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with draft_in(path.parent) as draft:
        with open(draft, "xb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
        yield draft
