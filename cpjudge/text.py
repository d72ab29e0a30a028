"""Reading files, and turning text as editors save it into UTF-8 with LF line ends."""

from __future__ import annotations

import codecs
import contextlib
import io
import json
import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

from cpjudge.blob import CHUNK_BYTES, Blob
from cpjudge.errors import ProblemError

MAX_DATA_BYTES = 2 << 30
# Larger files stay on disk, so that thousands of cases cost little memory.
IN_MEMORY_BYTES = 8192

_START_BYTES = 64
_READ_BYTES = 1 << 16
_LONGEST_PASTE_BYTES = 1 << 16
_PLAIN_SPACES = dict.fromkeys([0xA0, *range(0x2000, 0x200B), 0x202F, 0x205F, 0x3000], " ")
_PLAIN_SPACES |= dict.fromkeys([0x200B, 0x2060, 0xFEFF], "")
_NOT_TEXT = "[\0-\x08\x0e-\x1f\ufffd]"
_PLAIN_TEXT = r"[\t\n\r -~]{2,}"


def encoding_of(data: bytes) -> str:
    """The codec for text that starts with `data`. Binary data counts as UTF-8, and so is kept."""
    start = data[:_START_BYTES]
    encoding = json.detect_encoding(start)
    is_guess = encoding.endswith(("-le", "-be"))  # There is no mark, only a NUL near the start.
    if is_guess and not re.fullmatch(_PLAIN_TEXT, start.decode(encoding, "replace")):
        return "utf-8"
    return encoding


def as_utf8(source: bytes) -> bytes:
    """Source code in UTF-8, with no byte-order mark. Its line ends stay as they are."""
    encoding = encoding_of(source)
    if encoding.startswith("utf-8"):
        return source.removeprefix(codecs.BOM_UTF8)
    return source.decode(encoding, "replace").encode()


def clean_text(data: bytes) -> bytes:
    """The text in UTF-8, with no byte-order mark, LF line ends and a final newline.

    Raises ProblemError if it starts as UTF-16 or UTF-32 and does not go on so.
    """
    return clean_blob(Blob(data)).read()


def clean_blob(blob: Blob) -> Blob:
    """`clean_text` for content of any size, which is never held in memory whole."""
    return blob if is_clean(blob) else Blob.of_chunks(_cleaned(blob))


def tidied(blob: Blob) -> Blob:
    """Clean text made well-formed as Polygon has it: no spare spaces, and no blank end lines."""

    def chunks() -> Iterator[bytes]:
        held, has_started = b"", False  # Whitespace is held until it is known what follows it.
        for chunk in blob.chunks():
            text = held + chunk if has_started else chunk.lstrip(b" \n")
            body = text.rstrip(b" \n")
            held = text[len(body) :]
            has_started = has_started or bool(body)
            while b"  " in body:
                body = body.replace(b"  ", b" ")
            yield body.replace(b" \n", b"\n").replace(b"\n ", b"\n")
        yield b"\n"

    return Blob.of_chunks(chunks())


def is_clean(blob: Blob) -> bool:
    """Whether cleaning would leave these bytes as they are."""
    return blob.size == 0 or (
        encoding_of(blob.slice(0, _START_BYTES)) == "utf-8"  # With a mark, it is `utf-8-sig`.
        and blob.slice(blob.size - 1, 1) == b"\n"
        and not any(b"\r" in chunk for chunk in blob.chunks())
    )


def with_plain_spaces(text: Blob, only_if_ascii: bool = False) -> Blob:
    """The text without the no-break and invisible spaces that come from a web page.

    With `only_if_ascii`, text that has other characters beyond ASCII is taken to mean them all.
    """
    if (only_if_ascii and text.size > _LONGEST_PASTE_BYTES) or (data := text.read()).isascii():
        return text
    cleaned = data.decode(errors="surrogateescape").translate(_PLAIN_SPACES)
    if only_if_ascii and not cleaned.isascii():
        return text
    return Blob(cleaned.encode(errors="surrogateescape"))


def is_binary(blob: Blob) -> bool:
    """Whether it starts with anything but text: ASCII in any encoding, or else UTF-8."""
    start = blob.slice(0, IN_MEMORY_BYTES)
    encoding = encoding_of(start)
    text = start.decode(encoding, "replace")
    if len(start) < blob.size:  # The last character may be cut in two.
        text = text[:-1]
    return bool(re.search(_NOT_TEXT, text)) or not (encoding.startswith("utf-8") or text.isascii())


def read_text_blob(path: Path | str) -> Blob:
    """The file, cleaned. A pipe is read to its end."""
    try:
        return clean_blob(read_raw_blob(path))
    except ProblemError as error:
        raise ProblemError(error.message, Path(path)) from None
    except OSError as error:
        raise _unreadable(error, path) from error


def read_raw_blob(path: Path | str) -> Blob:
    """The file, byte for byte."""
    # For a small case, a file object and `reading` would cost more than the read itself.
    try:
        file = os.open(path, os.O_RDONLY)
        try:
            status = os.fstat(file)
            _check_size(status.st_size, path)
            if not stat.S_ISREG(status.st_mode) or not status.st_size:
                return Blob.of_chunks(_chunks_of(file, path))
            if status.st_size > IN_MEMORY_BYTES:
                return Blob.of_file(Path(path))
            return Blob(os.read(file, _READ_BYTES))
        finally:
            os.close(file)
    except OSError as error:
        raise _unreadable(error, path) from error


@contextlib.contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to read `path`, or something below it, into a message."""
    try:
        yield
    except OSError as error:
        raise _unreadable(error, path) from error


def _unreadable(error: OSError, path: Path | str) -> ProblemError:
    return ProblemError(
        f"cannot be read ({error.strerror}). Check that it exists and that you may read it.",
        Path(error.filename or path),
    )


def _chunks_of(file: int, path: Path | str) -> Iterator[bytes]:
    total = 0
    while chunk := os.read(file, _READ_BYTES):
        _check_size(total := total + len(chunk), path)
        yield chunk


def _check_size(size: int, path: Path | str) -> None:
    if size > MAX_DATA_BYTES:
        limit = f"an input or answer may be at most {MAX_DATA_BYTES >> 20} MiB. Use a smaller one."
        raise ProblemError(limit, Path(path))


def _cleaned(blob: Blob) -> Iterator[bytes]:
    """The text as `clean_text` describes it, a chunk at a time."""
    encoding = encoding_of(blob.slice(0, _START_BYTES))
    errors = "surrogateescape" if encoding.startswith("utf-8") else "strict"
    file = blob.path.open("rb") if blob.path else io.BytesIO(blob.read())
    try:
        # Universal newlines would read CR CR LF as two lines. It is one line end: what Windows
        # stores when a program writes "\r\n" to a text file.
        with io.TextIOWrapper(file, encoding, errors, newline="") as reader:
            text = reader.read(CHUNK_BYTES).lstrip("\ufeff")
            while text:
                # A line end must not be split between two chunks.
                while text.endswith("\r") and (following := reader.read(1)):
                    text += following
                lines = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
                yield lines.encode(errors="surrogateescape")
                text = reader.read(CHUNK_BYTES)
                if not text and not lines.endswith("\n"):
                    yield b"\n"
    except UnicodeError:
        raise ProblemError(
            f"this starts as {encoding[:6].upper()} text, but is damaged. Save it as UTF-8."
        ) from None
