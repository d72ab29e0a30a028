"""An input's lines and tokens, and the cells that they stand for.

They come in batches, so that a huge input needs little memory.
"""

from __future__ import annotations

import functools
import itertools
import json
import re
from collections.abc import Sequence
from typing import Any, BinaryIO

from cpjudge.blob import CHUNK_BYTES
from cpjudge.input_spec.expressions import Number, divide
from cpjudge.input_spec.nodes import InputField, shown_number

_SPACE = re.compile(rb"\s")
_SHORT_LINE_BYTES = 8  # A low guess, so that few lines are read only to be put back.
_ROWS_BYTES = 1 << 15  # About as much as `take_rows` gives at once.
MOST_DIGITS = 4000  # Python refuses to read an integer much longer than this.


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
        """Move to the next line, and split off its first batch of tokens."""
        self.line += 1
        self.text = text = self.unread.pop() if self.unread else next(self.lines, b"")
        self.ended = not text
        self.at = self.start = 0
        self.end = len(text) if len(text) <= CHUNK_BYTES else self._batch_end(0)
        self.batch = text[: self.end].split()

    def _batch_end(self, start: int) -> int:
        """Where the batch that starts here ends: at a space, so that no token is cut."""
        space = _SPACE.search(self.text, start + CHUNK_BYTES)
        return space.end() if space else len(self.text)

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
            # Splitting off the batch's tokens that were already taken leaves the rest as one piece.
            self.text = self.text[self.start :].split(None, self.at)[-1].strip()
            self.batch, self.at, self.start, self.end = [self.text], 0, 0, len(self.text)

    def skip_last_line(self, last: bytes) -> bool:
        """Whether `last` is the next line, and if so skip it.

        An empty `last` stands for the input's end, and is found if only blank lines are left.
        """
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
        """Take the line's next token, or nothing at its end."""
        token = self.batch[self.at] if self.at < len(self.batch) else self.peek()
        if token:
            self.at += 1
        return token

    def take(self, most: int) -> list[bytes]:
        """Take up to `most` of the line's tokens. There are none only at its end."""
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
        """Whether the rest is blank. If not, `line` moves to the first that is not."""
        for text in itertools.chain(reversed(self.unread), self.lines):
            self.line += 1
            if not text.isspace():
                return False
        return True


def quoted(token: bytes) -> str:
    """The token for a message: short, and with odd bytes escaped."""
    # `[1:]` drops the `b` before the quotes.
    return repr(token[:30])[1:] + ("..." if len(token) > 30 else "")


class BadCell(Exception):
    """`place` is that of the token in its batch. `complaint` follows the cell's name."""

    def __init__(self, place: int, complaint: str) -> None:
        self.place = place
        self.complaint = complaint


def to_cell(field: InputField, token: bytes, place: int = 0) -> Number:
    """The token's cell, or a Fraction for a float with more decimals. Raises BadCell."""
    if field.symbols:
        try:
            return field.symbols.index(token)
        except ValueError:
            raise BadCell(place, f"is {quoted(token)}, which is not allowed") from None
    match = re.fullmatch(rb"(-?[0-9]+)(?:\.([0-9]+))?", token)
    if not match or (match[2] and not field.decimals):
        kind = "a decimal number such as 0.25" if field.decimals else "an integer"
        raise BadCell(place, f"is {quoted(token)}, which is not {kind}")
    if len(token) > MOST_DIGITS:
        raise BadCell(place, f"has {len(token)} digits, which is out of range")
    # A cell counts units of the field's last decimal: with 3 decimals, 1.5 is the cell 1500.
    decimals = (match[2] or b"").rstrip(b"0").ljust(field.decimals, b"0")
    if len(decimals) == field.decimals:
        return int(match[1] + decimals)
    if "any decimals" not in field.flags:
        raise BadCell(place, f"is {quoted(token)}, with more than {field.decimals} decimals")
    return divide(int(match[1] + decimals), 10 ** (len(decimals) - field.decimals))


def to_cells(field: InputField, tokens: list[bytes]) -> list[Any]:
    """The cell of each token. Raises BadCell."""
    if not field.symbols and not field.decimals:
        try:
            return integers(tokens)
        except ValueError:
            pass  # `to_cell` says what is wrong.
    return [to_cell(field, token, place) for place, token in enumerate(tokens)]


def integers(tokens: Sequence[bytes]) -> list[int]:
    """The tokens as integers. Raises ValueError if one is not."""
    text = b"".join(tokens)
    if b"_" in text or b"+" in text:
        raise ValueError("Python reads these, and most languages do not")
    return list(map(int, tokens))


def integer_columns(rows: list[bytes], width: int) -> list[list[int]]:
    """The columns, if each row plainly holds this many integers. Otherwise none."""
    text, separators = b"".join(rows), (b" " * (width - 1) + b"\n") * len(rows)
    # Without its digits and signs, the text must be just the separators. If not, it is tried
    # once more with the white space of each row made regular.
    if text.translate(None, b"-0123456789") != separators:
        text = b"".join([b" ".join(row.split(None, width)) + b"\n" for row in rows])
        if text.translate(None, b"-0123456789") != separators:
            return []
    try:  # JSON's parser reads integers twice as fast as `split` and `int` do.
        cells = json.loads(b"[%b]" % text[:-1].translate(bytes.maketrans(b" \n", b",,")))
    except ValueError:
        return []
    return [cells[place::width] for place in range(width)] if cells else []


def letter_cells(field: InputField, token: bytes) -> bytes:
    """Each letter's place in the alphabet. Raises BadCell."""
    alphabet = b"".join(field.symbols)
    if stray := token.translate(None, alphabet)[:1]:
        raise BadCell(token.index(stray), f"is {quoted(stray)}, which is not allowed")
    return token.translate(_places_in(alphabet))


@functools.cache
def _places_in(alphabet: bytes) -> bytes:
    return bytes.maketrans(alphabet, bytes(range(len(alphabet))))


def check_range(field: InputField, cells: list[Any], low: int, high: int) -> None:
    """Raises BadCell for the first cell that is out of bounds."""
    if cells and (min(cells) < low or max(cells) > high):
        place = next(place for place, cell in enumerate(cells) if not low <= cell <= high)
        raise BadCell(place, out_of_range(field, cells[place], low, high))


def out_of_range(field: InputField, cell: Number, low: int, high: int) -> str:
    limit, bound = ("at least", low) if cell < low else ("at most", high)
    value, allowed = (shown_number(field.value_of(each)) for each in (cell, bound))
    return f"is {value}, but must be {limit} {allowed}"
