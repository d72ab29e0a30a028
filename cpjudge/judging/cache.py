"""Remembering results and inputs.

A `CacheFile` is named after all that its entries depend on. `reuse.py` decides what that is,
and whether the programs behind them would do the same again.
"""

from __future__ import annotations

import contextlib
import functools
import json
import os
import sys
import time
import zlib
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from cpjudge.blob import Blob
from cpjudge.execution.stamps import stamped
from cpjudge.execution.store import forget_unused, make_section
from cpjudge.files import signed, write_atomically
from cpjudge.model import Result, Verdict, digest_of

_INLINE_BYTES = 4096
_MOST_ENTRIES = 50_000
_DAY_S = 86400
_CHECKSUM_BYTES = 8
# A result's other fields are kept, so they must be values that JSON can hold.
_NOT_KEPT = {"case", "cached", "stderr", "difference_at", "transcript"}


class CacheFile:
    """All that is remembered about one build of one program: one checksummed file.

    The file is replaced whole, so judges that share it can lose entries but never mix them.
    """

    def __init__(
        self, path: Path | None, may_read: bool, may_keep: Callable[[], bool] = lambda: True
    ) -> None:
        self._path = path
        self._may_keep = may_keep
        self._entries = self._load() if may_read else {}
        self._changes: dict[str, dict[str, Any] | None] = {}  # None drops the entry.

    def result(self, key: str, case_name: str) -> Result | None:
        """The remembered result, given this case's name; None if there is none that is whole."""
        if (entry := self._entries.get(key, {})).keys() != set(Result._fields) - _NOT_KEPT:
            return None
        output = None if entry["output"] is None else self._fetch(entry["output"])
        if entry["output"] is not None and output is None:
            return None
        fields = entry | {"verdict": Verdict(entry["verdict"]), "output": output}
        return Result(case_name, cached=True, **fields)

    def keep_result(self, key: str, result: Result) -> None:
        """Remember a result. Its output is kept only if unchecked, as a future answer's is."""
        output = result.output if result.verdict is Verdict.UNCHECKED else None
        fields = result._replace(output=output)._asdict()
        self._changes[key] = {name: fields[name] for name in fields.keys() - _NOT_KEPT}

    def blob(self, key: str) -> Blob | None:
        return self._fetch(self._entries[key]["blob"]) if key in self._entries else None

    def keep_blob(self, key: str, blob: Blob) -> None:
        self._changes[key] = {"blob": blob}

    def drop(self, key: str) -> None:
        self._changes[key] = None

    def save(self) -> None:
        """Merge the changes into the file. New entries go in only if `may_keep` allows them."""
        if self._path is None or not self._changes:
            return
        changes, self._changes = self._changes, {}
        before = self._load()  # Another judge may have saved since this one read the file.
        entries = {key: fields for key, fields in before.items() if key not in changes}
        if any(changes.values()) and self._may_keep():
            entries |= {key: fields for key, fields in changes.items() if fields}
        elif entries == before:
            return
        recent = dict(list(entries.items())[-_MOST_ENTRIES:])  # New entries come last.
        make_section(self._path.parent)
        body = json.dumps(recent, default=self._put, separators=(",", ":")).encode()
        _replace(self._path, _checksum(body) + body)

    def _load(self) -> dict[str, Any]:
        """The entries on disk; none if the file is absent or damaged."""
        if self._path:
            with contextlib.suppress(OSError):
                data = self._path.read_bytes()
                checksum, body = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
                if body and checksum == _checksum(body):
                    os.utime(self._path)  # `forget_unused` removes files that stay untouched.
                    return dict(json.loads(body))
        return {}

    def _put(self, blob: Blob) -> str | list[str]:
        """A blob in JSON: its text, or if it is large, [its digest] with a file of its own."""
        assert self._path is not None
        if blob.size <= _INLINE_BYTES:
            return blob.read().decode("latin-1")  # This encoding has a character for every byte.
        if self._fetch([blob.digest]) is None:
            _replace(self._path.with_name(signed(f"data-{blob.digest}")), blob.chunks())
        return [blob.digest]

    def _fetch(self, stored: str | list[str]) -> Blob | None:
        """The blob that `_put` stored; None if its file is gone or damaged."""
        assert self._path is not None
        if isinstance(stored, str):
            return Blob(stored.encode("latin-1"))
        path = self._path.with_name(signed(f"data-{stored[0]}"))
        try:
            # A touch keeps `forget_unused` from removing the file. It is done only once a day,
            # because it looks like an edit to a blob.
            if path.stat().st_mtime < time.time() - _DAY_S:
                os.utime(path)
            blob = Blob.of_file(path)
            return blob if blob.digest == stored[0] else None
        except OSError:
            return None


class Cache:
    """The cache files of one command. With `may_read` off they start empty, but are still saved."""

    def __init__(self, folder: Path | None, may_read: bool = True) -> None:
        self._section = folder / "runs" if folder else None
        self._may_read = may_read
        self._cache_files: dict[str, CacheFile] = {}

    def file(self, fingerprint: str, may_keep: Callable[[], bool] = lambda: True) -> CacheFile:
        """The file for whatever depends on the builds and settings that `fingerprint` covers.

        `may_keep` is asked only when there is something new to save, so it may be slow.
        """
        if fingerprint not in self._cache_files:
            name = signed(digest_of(fingerprint, _stamp_of_judge()))
            path = self._section / name if self._section else None
            self._cache_files[fingerprint] = CacheFile(path, self._may_read, may_keep)
        return self._cache_files[fingerprint]

    def save(self) -> None:
        """Write every file that has changes. A failure only costs time later, so it is ignored."""
        for cache_file in self._cache_files.values():
            with contextlib.suppress(OSError):
                cache_file.save()
        if self._section:
            forget_unused(self._section)


@functools.cache
def _stamp_of_judge() -> str:
    """A digest that changes with any update to the code that draws inputs and judges outputs."""
    paths: list[str] = []
    for folder, folders, names in os.walk(Path(__file__).parents[1]):
        # `os.walk` skips the folders that are taken out here, which hold no such code.
        folders[:] = set(folders) - {"__pycache__", "cli", "report", "commands", "export"}
        paths += (f"{folder}/{name}" for name in names if name.endswith((".py", ".yaml")))
    return digest_of(sys.version, sorted(stamped(paths)))


def _checksum(body: bytes) -> bytes:
    """The CRC-32 in hexadecimal, padded with zeros to _CHECKSUM_BYTES."""
    return b"%0*x" % (_CHECKSUM_BYTES, zlib.crc32(body))


def _replace(path: Path, content: bytes | Iterable[bytes]) -> None:
    with contextlib.suppress(OSError):
        path.rmdir()  # Only damage puts a folder here.
    write_atomically(path, content)
