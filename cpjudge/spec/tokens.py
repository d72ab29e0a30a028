"""An input's lines and tokens, in batches small enough that a huge input needs little memory."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from cpjudge.blob import CHUNK_BYTES


class InvalidInput(Exception):
    """An input that does not follow the spec. `line` counts from 1, in the input."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(line, message)
        self.line = line
        self.message = message

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}"


class Tokens:
    """A cursor. Past the end of the input it finds empty lines."""

    __slots__ = ("at", "batch", "ended", "later", "line", "lines")

    def __init__(self, lines: Iterator[bytes]) -> None:
        self.lines = lines
        self.line = 0
        self.ended = False
        self.batch: list[bytes] = []
        self.at = 0
        self.later: Iterator[list[bytes]] | None = None  # The rest of a long line.

    def next_line(self) -> None:
        self.line += 1
        self.at = 0
        text = next(self.lines, b"")
        self.ended = not text
        if len(text) <= CHUNK_BYTES:
            self.batch = text.split()
        else:
            self.batch, self.later = [], _batches(text)

    def peek(self) -> bytes:
        """The line's next token, or nothing at its end."""
        while self.at >= len(self.batch):
            if self.later is None:
                return b""
            self.at, self.batch = 0, next(self.later, [])
            if not self.batch:
                self.later = None
        return self.batch[self.at]

    def take(self, most: int) -> list[bytes]:
        """Some more of the line's tokens, or none at its end."""
        self.peek()
        taken = self.batch[self.at : self.at + most]
        self.at += len(taken)
        return taken

    def take_rows(self, most: int) -> list[bytes]:
        """Some more whole lines, which the caller then counts or puts back."""
        rows, size = [], 0
        for row in itertools.islice(self.lines, min(most, 4096)):
            rows.append(row)
            size += len(row)
            if size > CHUNK_BYTES:
                break
        return rows

    def only_blanks_follow(self) -> bool:
        for text in self.lines:
            self.line += 1
            if not text.isspace():
                return False
        return True


def _batches(text: bytes) -> Iterator[list[bytes]]:
    space, start = re.compile(rb"\s"), 0
    while start < len(text):
        gap = space.search(text, start + CHUNK_BYTES)
        end = gap.end() if gap else len(text)
        if batch := text[start:end].split():
            yield batch
        start = end


def quoted(token: bytes) -> str:
    """The token for a message: short, and with odd bytes escaped."""
    return repr(token[:30])[1:] + ("..." if len(token) > 30 else "")
