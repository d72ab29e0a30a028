"""Inputs, answers and outputs of any size: small ones in memory, large ones in a file."""

from __future__ import annotations

import hashlib
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

from cpjudge.files import remove_folder, working_folder

CHUNK_BYTES = 1 << 18
# Thousands of cases just under a chunk would fill the memory. Past this much, they too go to files.
_MOST_HELD_BYTES = 24 << 20
_ALWAYS_HELD_BYTES = 2048


class Blob:
    """Bytes that never change. Two blobs are equal when their bytes are."""

    __slots__ = ("_data", "_digest", "_owned", "_status", "path", "size")
    _held_bytes = 0

    def __init__(self, data: bytes = b"") -> None:
        self._data = data  # Empty if there is a `path`.
        self._digest = ""
        self._owned = False  # It has a file of its own, or its size counts in `_held_bytes`.
        self._status: tuple[int, ...] = ()  # Of a file that others may change.
        self.path: Path | None = None
        self.size = len(data)

    @classmethod
    def of_file(cls, path: Path) -> Blob:
        """The file's bytes, left on disk until they are needed."""
        blob = cls()
        blob.path = path
        blob._status = _status_of(path)
        blob.size = blob._status[0]
        return blob

    @classmethod
    def of_chunks(cls, chunks: Iterable[bytes]) -> Blob:
        """The chunks joined. Large content goes to a file that lasts as long as the blob."""
        rest = iter(chunks)
        start = b""
        for chunk in rest:
            start += chunk
            if len(start) > CHUNK_BYTES:
                break
        else:  # All of it is in `start`.
            if len(start) <= _ALWAYS_HELD_BYTES:
                return cls(start)
            if Blob._held_bytes < _MOST_HELD_BYTES:
                blob = cls(start)
                blob._owned = True
                Blob._held_bytes += blob.size
                return blob
        blob = cls()
        blob.path = Path(working_folder(), "content")
        blob._owned = True
        with open(blob.path, "xb") as file:
            file.writelines(itertools.chain([start], rest))
            blob.size = file.tell()
        return blob

    def is_intact(self) -> bool:
        """False if its file has changed since the blob was made, even if it was changed back."""
        try:
            return not (self.path and self._status) or _status_of(self.path) == self._status
        except OSError:
            return False

    def read(self) -> bytes:
        return self._data if self.path is None else self.path.read_bytes()

    def text(self) -> str:
        return self.read().decode(errors="backslashreplace")

    def slice(self, start: int, length: int) -> bytes:
        if self.path is None:
            return self._data[start : start + length]
        with open(self.path, "rb") as file:
            file.seek(start)
            return file.read(length)

    def chunks(self) -> Iterator[bytes]:
        """Non-empty pieces of at most `CHUNK_BYTES`."""
        if self.path is None:
            for start in range(0, self.size, CHUNK_BYTES):
                yield self._data[start : start + CHUNK_BYTES]
            return
        with open(self.path, "rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                yield chunk

    @property
    def digest(self) -> str:
        if not self._digest:
            hasher = hashlib.sha256(self._data)
            if self.path is not None:
                for chunk in self.chunks():
                    hasher.update(chunk)
            self._digest = hasher.hexdigest()[:32]
        return self._digest

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Blob) and self.size == other.size and self.digest == other.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return f"Blob({self.slice(0, 60)!r}{'...' if self.size > 60 else ''})"

    def __reduce__(self) -> tuple[object, ...]:
        # A path means nothing on another machine.
        return Blob.of_chunks, ([self.read()],)

    def __del__(self) -> None:
        if self._owned and self.path is None:
            type(self)._held_bytes -= self.size
        elif self._owned and self.path is not None:
            remove_folder(self.path.parent)


def _status_of(path: Path) -> tuple[int, ...]:
    status = path.stat()
    return status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns
