"""An input's lines and tokens, in batches small enough that a huge input needs little memory."""

from __future__ import annotations

import itertools
import re
from typing import BinaryIO

from cpjudge.blob import CHUNK_BYTES
from cpjudge.input_spec.nodes import InputField

_SPACE = re.compile(rb"\s")
_SHORT_LINE_BYTES = 8
_ROWS_BYTES = 1 << 15  # About as much as `take_rows` gives at once.


class InvalidInput(Exception):
    """An input that does not follow the spec. `line` counts from 1, in the input."""

    def __init__(self, line: int, message: str) -> None:
        super().__init__(line, message)
        self.line = line
        self.message = message

    def __str__(self) -> str:
        return f"line {self.line}: {self.message}"


class Tokens:
    """A position in the input. Past the input's end, every line reads as empty."""

    def __init__(self, lines: BinaryIO) -> None:
        self.lines = lines
        self.unread: list[bytes] = []  # Lines that were put back, with the next one last.
        self.line = 0  # The number of the current line.
        self.ended = False  # Whether that lies past the input's end.
        self.batch: list[bytes] = []  # Some of its tokens.
        self.at = 0  # The place of the next token in the batch.
        self.text = b""  # The current line.
        self.start = self.end = 0  # Where in it the batch lies.

    def invalid(self, message: str, field: InputField | None = None) -> InvalidInput:
        """An error at the current line, which quotes the field's declaration."""
        return InvalidInput(self.line or 1, f"{message} ({field.declared})" if field else message)

    def end_line(self, last: InputField | None) -> None:
        """Raises InvalidInput if more follows the line's last field."""
        if extra := self.peek():
            after = last.name if last else "its strings"
            message = f"the line should end after {after}, but {quoted(extra)} follows"
            raise self.invalid(message, last)

    def next_line(self) -> None:
        self.line += 1
        self.text = text = self.unread.pop() if self.unread else next(self.lines, b"")
        self.ended = not text
        self.at = self.start = 0
        self.end = len(text) if len(text) <= CHUNK_BYTES else self._batch_end(0)
        self.batch = text[: self.end].split()

    def _batch_end(self, start: int) -> int:
        gap = _SPACE.search(self.text, start + CHUNK_BYTES)
        return gap.end() if gap else len(self.text)

    def peek(self) -> bytes:
        """The line's next token, or nothing at its end."""
        while self.at >= len(self.batch):
            if self.end == len(self.text):
                return b""
            self.at, self.start, self.end = 0, self.end, self._batch_end(self.end)
            self.batch = self.text[self.start : self.end].split()
        return self.batch[self.at]

    def count_left(self) -> int:
        """How many more tokens the line has."""
        count, end = len(self.batch) - self.at, self.end
        while (start := end) < len(self.text):
            end = self._batch_end(start)
            count += len(self.text[start:end].split())
        return count

    def join_rest(self) -> None:
        """Make the rest of the line one token, with the spaces inside it."""
        if self.peek():
            self.text = self.text[self.start :].split(None, self.at)[-1].strip()
            self.batch, self.at, self.start, self.end = [self.text], 0, 0, len(self.text)

    def skip_last_line(self, last: bytes) -> bool:
        """Whether `last` is the next line, and if so skip it. If empty, it means the end."""
        rows = self.take_rows(1)
        while not last and rows and rows[-1].isspace() and (more := self.take_rows(1)):
            rows += more
        words = last.split()
        found = b"".join(rows[-1:]).split(None, len(words)) == words
        if found and last:
            self.line += 1
        else:
            self.put_back(rows)
        return found

    def at_end(self) -> bool:
        rows = self.take_rows(1)
        self.put_back(rows)
        return not rows

    def take_one(self) -> bytes:
        """The line's next token, or nothing at its end."""
        token = self.batch[self.at] if self.at < len(self.batch) else self.peek()
        if token:
            self.at += 1
        return token

    def take(self, most: int) -> list[bytes]:
        """Some more of the line's tokens, or none at its end."""
        self.peek()
        taken = self.batch[self.at : self.at + most]
        self.at += len(taken)
        return taken

    def take_rows(self, most: int) -> list[bytes]:
        """Up to `most` whole lines. The caller adds them to `line`, or puts them back."""
        rows = [self.unread.pop() for _ in range(min(most, len(self.unread)))]
        if len(rows) < most:
            rows += self.lines.readlines(min(most * _SHORT_LINE_BYTES, _ROWS_BYTES))
        self.put_back(rows[most:])
        return rows[:most]

    def put_back(self, rows: list[bytes]) -> None:
        self.unread += reversed(rows)

    def only_blanks_follow(self) -> bool:
        for text in itertools.chain(reversed(self.unread), self.lines):
            self.line += 1
            if not text.isspace():
                return False
        return True


def quoted(token: bytes) -> str:
    """The token for a message: short, and with odd bytes escaped."""
    return repr(token[:30])[1:] + ("..." if len(token) > 30 else "")
