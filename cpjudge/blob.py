"""Inputs, answers and outputs of any size: small ones in memory, large ones in a file."""

from __future__ import annotations

import atexit
import contextlib
import functools
import hashlib
import itertools
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

CHUNK_BYTES = 1 << 18


class Blob:
    """Bytes that never change. Two blobs are equal when their bytes are."""

    __slots__ = ("_data", "_digest", "_owned", "path", "size")

    def __init__(self, data: bytes = b"") -> None:
        self._data = data
        self._digest = ""
        self._owned = False
        self.path: Path | None = None
        self.size = len(data)

    @classmethod
    def of_file(cls, path: Path) -> Blob:
        """The file's bytes, left on disk until they are needed."""
        blob = cls()
        blob.path = path
        blob.size = path.stat().st_size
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
        else:
            return cls(start)
        blob = cls()
        blob.path = _spill_folder() / os.urandom(8).hex()
        blob._owned = True
        with open(blob.path, "xb") as file:
            file.writelines(itertools.chain([start], rest))
            blob.size = file.tell()
        return blob

    def read(self) -> bytes:
        return self._data if self.path is None else self.path.read_bytes()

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
        if self._owned and self.path is not None:
            with contextlib.suppress(OSError):
                self.path.unlink()


@functools.cache
def _spill_folder() -> Path:
    import shutil
    import tempfile

    folder = tempfile.mkdtemp(prefix="cpjudge-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)
