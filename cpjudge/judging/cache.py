"""Remembering results and generated inputs by content."""

from __future__ import annotations

import contextlib
import json
import os
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from cpjudge.blob import Blob
from cpjudge.execution.sources import is_unchanged
from cpjudge.execution.store import discard, forget_unused, make_section
from cpjudge.files import write_atomically
from cpjudge.model import Program, Result, Verdict

_INLINE_BYTES = 4096
_MOST_ENTRIES = 50_000


class Shelf:
    """All that is remembered about one build of one program: one checksummed file.

    The file is replaced whole, so judges that share it can lose entries but never mix them.
    """

    def __init__(self, path: Path | None, may_read: bool) -> None:
        self._path = path
        self._entries = self._load() if may_read else {}
        self._changes: dict[str, Any] = {}

    def result(self, key: str, case_name: str) -> Result | None:
        if (entry := self._entries.get(key)) is None:
            return None
        verdict, message, cpu_s, wall_s, memory_mib, floor, stored = entry
        output = None if stored is None else self._fetch(stored)
        if stored is not None and output is None:
            return None
        figures = cpu_s, wall_s, memory_mib, floor
        return Result(case_name, Verdict(verdict), message, *figures, cached=True, output=output)

    def keep_result(self, key: str, result: Result) -> None:
        """An output is kept only when it has yet to be checked, or to serve as an answer."""
        output = result.output if result.verdict is Verdict.UNCHECKED else None
        self._changes[key] = [*result[1:7], output]

    def blob(self, key: str) -> Blob | None:
        return self._fetch(self._entries[key][0]) if key in self._entries else None

    def keep_blob(self, key: str, blob: Blob) -> None:
        self._changes[key] = [blob]

    def drop(self, key: str) -> None:
        self._changes[key] = None

    def save(self) -> None:
        if self._path is None or not self._changes:
            return
        entries = {key: entry for key, entry in self._load().items() if key not in self._changes}
        entries |= {key: entry for key, entry in self._changes.items() if entry is not None}
        recent = dict(list(entries.items())[-_MOST_ENTRIES:])
        make_section(self._path.parent)
        body = json.dumps(recent, default=self._put, separators=(",", ":")).encode()
        _replace(self._path, b"%08x" % zlib.crc32(body) + body)
        self._changes = {}

    def _load(self) -> dict[str, Any]:
        if self._path is None:
            return {}
        try:
            data = self._path.read_bytes()
            os.utime(self._path)
        except OSError:
            return {}
        checksum, body = data[:8], data[8:]
        return json.loads(body) if body and checksum == b"%08x" % zlib.crc32(body) else {}

    def _put(self, blob: Blob) -> str | list[str]:
        assert self._path is not None
        if blob.size <= _INLINE_BYTES:
            return blob.read().decode("latin-1")
        _replace(self._path.with_name(f"{blob.digest}.data"), blob.chunks())
        return [blob.digest]

    def _fetch(self, stored: str | list[str]) -> Blob | None:
        assert self._path is not None
        if isinstance(stored, str):
            return Blob(stored.encode("latin-1"))
        try:
            blob = Blob.of_file(self._path.with_name(f"{stored[0]}.data"))
            os.utime(str(blob.path))
            return blob if blob.digest == stored[0] else None
        except OSError:
            return None


class Cache:
    """With `may_read` off, everything runs again, and what is remembered is brought up to date."""

    def __init__(self, folder: Path | None, may_read: bool = True) -> None:
        self._section = folder / "results" if folder else None
        self._may_read = may_read
        self._shelves: dict[str, tuple[Shelf, tuple[Program, ...]]] = {}

    def shelf(self, fingerprint: str, *programs: Program) -> Shelf:
        """The shelf for whatever depends on `programs`, whose builds `fingerprint` identifies."""
        if self._section is None or not all(program.sealed for program in programs):
            return Shelf(None, may_read=False)
        if fingerprint not in self._shelves:
            shelf = Shelf(self._section / fingerprint, self._may_read)
            self._shelves[fingerprint] = shelf, programs
        return self._shelves[fingerprint][0]

    def save(self) -> None:
        """A cache that cannot be written is only slower, so that is no error."""
        for shelf, programs in self._shelves.values():
            # A script that was edited meanwhile may have run in either form.
            if all(map(is_unchanged, programs)):
                with contextlib.suppress(OSError):
                    shelf.save()
        if self._section:
            forget_unused(self._section)


def _replace(path: Path, content: bytes | Iterable[bytes]) -> None:
    if path.is_dir():  # Only damage puts a folder here.
        discard(path)
    write_atomically(path, content)
