"""Text files as editors save them, turned into what a judge feeds a program."""

from __future__ import annotations

import codecs
import contextlib
import itertools
import os
import re
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path

from cpjudge.blob import Blob
from cpjudge.errors import ProblemError
from cpjudge.model import MIB

MAX_DATA_BYTES = 2048 * MIB
# Larger files stay on disk, so that thousands of cases cost little memory.
IN_MEMORY_BYTES = 8192

_WIDE_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_SNIFFED_BYTES = 64
_READ_BYTES = 1 << 16
_ASCII = re.compile(rb"[\t\n\r -~]{2,}")


def clean_text(data: bytes) -> bytes:
    """The text with no byte-order mark, not in UTF-16, with LF line ends and a final newline.

    Raises ProblemError if it claims to be UTF-16 and is not.
    """
    if _starts_clean(data) and b"\r" not in data:
        return data if data.endswith(b"\n") or not data else data + b"\n"
    return b"".join(_cleaned([data]))


def is_clean(blob: Blob) -> bool:
    """Whether cleaning would leave these bytes as they are."""
    return blob.size == 0 or (
        _starts_clean(blob.slice(0, _SNIFFED_BYTES))
        and blob.slice(blob.size - 1, 1) == b"\n"
        and not any(b"\r" in chunk for chunk in blob.chunks())
    )


def is_binary(blob: Blob) -> bool:
    start = blob.slice(0, IN_MEMORY_BYTES)
    return b"\0" in start and _wide_encoding(start) is None


def clean_blob(blob: Blob) -> Blob:
    """`clean_text` for content of any size, which is never held in memory whole."""
    return blob if is_clean(blob) else Blob.of_chunks(_cleaned(blob.chunks()))


def read_text_blob(path: Path | str) -> Blob:
    """The file, cleaned. A pipe is read to its end."""
    blob = read_raw_blob(path)
    try:
        return Blob(clean_text(blob.read())) if blob.path is None else clean_blob(blob)
    except ProblemError as error:
        raise ProblemError(error.message, Path(path)) from None
    except OSError as error:
        raise _unreadable(error, path) from None


def read_raw_blob(path: Path | str) -> Blob:
    """The file, byte for byte."""
    # File objects and `Path`s would cost more than the reading does, for a small case.
    try:
        file = os.open(path, os.O_RDONLY)
        try:
            status = os.fstat(file)
            if status.st_size > MAX_DATA_BYTES:
                raise _too_large(path)
            if stat.S_ISREG(status.st_mode) and status.st_size > IN_MEMORY_BYTES:
                return Blob.of_file(Path(path))
            return Blob.of_chunks(_chunks_of(file, path))
        finally:
            os.close(file)
    except OSError as error:
        raise _unreadable(error, path) from None


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to read `path`, or something below it, into a message."""
    try:
        yield
    except OSError as error:
        raise _unreadable(error, error.filename or path) from None


def _chunks_of(file: int, path: Path | str) -> Iterator[bytes]:
    total = 0
    while chunk := os.read(file, _READ_BYTES):
        total += len(chunk)
        if total > MAX_DATA_BYTES:
            raise _too_large(path)
        yield chunk


def _unreadable(error: OSError, path: Path | str) -> ProblemError:
    return ProblemError(
        f"cannot be read ({error.strerror}). Check that it exists and that you may read it.",
        Path(path),
    )


def _too_large(path: Path | str) -> ProblemError:
    limit = f"an input or answer may be at most {MAX_DATA_BYTES // MIB} MiB. Use a smaller one."
    return ProblemError(limit, Path(path))


def _starts_clean(start: bytes) -> bool:
    return not start.startswith(codecs.BOM_UTF8) and _wide_encoding(start) is None


def _wide_encoding(start: bytes) -> str | None:
    """UTF-16 or UTF-32 by its mark; without one, UTF-16 by ASCII with a NUL beside each byte."""
    start = start[:_SNIFFED_BYTES]
    if start.isascii() and b"\0" not in start:
        return None
    for mark, encoding in _WIDE_MARKS.items():
        if start.startswith(mark):
            return encoding
    even, odd = start[0::2], start[1::2]
    for low, high, encoding in ((even, odd, "utf-16-le"), (odd, even, "utf-16-be")):
        if len(low) == len(high) and _ASCII.fullmatch(low) and not high.strip(b"\0"):
            return encoding
    return None


def _cleaned(chunks: Iterable[bytes]) -> Iterator[bytes]:
    rest = iter(chunks)
    first = next(rest, b"")
    pieces: Iterable[bytes] = itertools.chain([first], rest)
    if encoding := _wide_encoding(first):
        pieces = _as_utf8(pieces, encoding)
    last = b""
    held = b""  # Carriage returns that may belong to a line feed in the next piece.
    for piece in pieces:
        while not last and not held and piece.startswith(codecs.BOM_UTF8):
            piece = piece[len(codecs.BOM_UTF8) :]
        piece = held + piece
        body = piece[:-2] + piece[-2:].rstrip(b"\r")
        held = piece[len(body) :]
        if body:
            last = _line_feeds(body)
            yield last
    if held:
        yield _line_feeds(held)
    elif last and not last.endswith(b"\n"):
        yield b"\n"


def _line_feeds(text: bytes) -> bytes:
    # CR CR LF is what writing "\r\n" to a text-mode file leaves on Windows.
    return text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _as_utf8(pieces: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    try:
        for text in codecs.iterdecode(pieces, encoding):
            yield text.encode()
    except UnicodeError:
        raise ProblemError(
            f"this starts as {encoding[:6].upper()} text, but is damaged. Save it as UTF-8."
        ) from None
