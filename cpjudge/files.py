"""Where the user's cache lies, and writing files so that nobody ever sees half of one."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path


def user_cache() -> Path:
    """By the XDG rule, under which a relative path does not count."""
    folder = os.environ.get("XDG_CACHE_HOME", "")
    return Path(folder if os.path.isabs(folder) else os.path.expanduser("~/.cache"), "cpjudge")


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
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".draft-{os.urandom(8).hex()}")
    try:
        with open(draft, "xb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
        yield draft
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
