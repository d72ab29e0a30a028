"""Comparing an output with an answer, as streams of any length.

Each side is normalized: the whitespace and letter case that do not matter are removed. The two must
then be the same bytes, except for numbers that are within a tolerance. A comparison in any order
is the exception: it holds both sides in memory, and has a module of its own.
"""

from __future__ import annotations

import bisect
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.judging.mismatch import AS_SPACES, BLANKS, WHITESPACE, describe, skip
from cpjudge.model import Comparison

# How much is handled at a time. A token of this length or more is never read as a number.
WINDOW_BYTES = 1 << 16

_TOKEN_BYTES = bytes(range(256)).translate(None, WHITESPACE)


class Difference(NamedTuple):
    message: str  # One line of printable ASCII. It names a line and token of the output.
    answer_offset: int
    output_offset: int


def compare(answer: Blob, output: Blob, comparison: Comparison) -> Difference | None:
    """The first difference that matters, or None if the output is right."""
    # Most outputs are plainly right, and these quick tests spare them the normalizing.
    if answer.size <= WINDOW_BYTES and output.size <= WINDOW_BYTES:
        wanted, given = answer.read(), output.read()
        if wanted == given or (comparison.mode == "tokens" and wanted.split() == given.split()):
            return None
    elif answer.size == output.size and all(map(bytes.__eq__, answer.chunks(), output.chunks())):
        return None
    if comparison.is_unordered:
        from cpjudge.judging import unordered

        found = unordered.difference(answer.read(), output.read(), comparison)
        return Difference(*found) if found else None
    expected, got = _Reader(answer, comparison), _Reader(output, comparison)
    if comparison.is_tolerant:
        is_right = _match_numbers(expected, got, comparison)
    else:
        is_right = _match_text(expected, got)
    if is_right:
        return None
    return Difference(*describe(answer, expected.offset(), output, got.offset(), comparison.mode))


def _match_text(expected: _Reader, got: _Reader) -> bool:
    """Whether the readers hold the same bytes. If not, they are left where they differ."""
    while _skip_common(expected, got):
        pass
    return expected.peek() == got.peek()


def _skip_common(expected: _Reader, got: _Reader, most: int | None = None) -> int:
    """Advance both readers past the bytes that their windows share. Returns how many."""
    length = _common_length(expected.peek()[:most], got.peek()[:most])
    expected.advance(length)
    got.advance(length)
    return length


def _common_length(first: bytes, second: bytes) -> int:
    """The length of the longest prefix that the two share."""
    shorter = min(len(first), len(second))
    if first[:shorter] == second[:shorter]:
        return shorter
    # The shortest prefix that differs has length n, and its index in the range is n - 1.
    return bisect.bisect_left(range(1, shorter), True, key=lambda n: first[:n] != second[:n])


def _match_numbers(expected: _Reader, got: _Reader, comparison: Comparison) -> bool:
    """Like `_match_text`, with a tolerance. Each round starts at the start of a token."""
    from cpjudge.judging.tolerance import first_mismatch

    while expected.peek() and got.peek():
        wanted, given = _whole_tokens(expected.peek()), _whole_tokens(got.peek())
        if wanted and given:
            # Tokens can be paired only up to the first separator that differs.
            # `agreed` is how many of those pairs match before the first that does not.
            count = min(len(wanted), len(given), _common_separators(expected, got) + 1)
            agreed = first_mismatch(wanted[:count], given[:count], comparison)
            for reader, tokens in ((expected, wanted), (got, given)):
                reader.advance(len(b" ".join(tokens[:agreed])))
                if 0 < agreed < count:
                    reader.advance(1)  # The separator before the token that differs.
            if agreed < count:
                return _match_text(expected, got)
        else:  # A token that fills the window is text.
            while length := len(expected.peek().translate(AS_SPACES).partition(b" ")[0]):
                if _skip_common(expected, got, length) < length:
                    return False
        if not _skip_common(expected, got, 1):  # The separator, or the end.
            break
    return expected.peek() == got.peek()


def _whole_tokens(window: bytes) -> list[bytes]:
    """Split at each whitespace byte, and drop a last token that the window may have cut."""
    tokens = window.translate(AS_SPACES).split(b" ")
    return tokens if len(window) < WINDOW_BYTES else tokens[:-1]


def _common_separators(expected: _Reader, got: _Reader) -> int:
    """How many of the next whitespace bytes are the same on both sides."""
    wanted, given = (reader.peek().translate(None, _TOKEN_BYTES) for reader in (expected, got))
    return _common_length(wanted, given)


class _Reader:
    """A position in the normalized form of a blob."""

    def __init__(self, blob: Blob, comparison: Comparison) -> None:
        self._blob = blob
        self._mode = comparison.mode
        self._table = AS_SPACES if self._mode == "tokens" else bytes(range(256))
        if comparison.ignore_case:
            self._table = self._table.lower()
        self._end = _trimmed_size(blob) if self._mode in ("tokens", "lines") else blob.size
        self._read = 0  # The raw offset of the next piece, which is one window of the blob.
        self._buffer = b""  # The normalized bytes that are read but not yet passed.
        self._position = 0  # The normalized offset of the buffer's start.
        self._pieces: list[tuple[int, int]] = []  # Each one's normalized and raw offset.
        self._blanks_end = 0  # Where the last run of blanks that spanned two pieces ends.

    def peek(self) -> bytes:
        """The next normalized bytes: a whole window, unless the end is nearer."""
        while len(self._buffer) < WINDOW_BYTES and self._read < self._end:
            self._pieces.append((self._position + len(self._buffer), self._read))
            self._buffer += self._normalized_piece(self._read)
            self._read += WINDOW_BYTES
        return self._buffer[:WINDOW_BYTES]

    def advance(self, length: int) -> None:
        self._buffer = self._buffer[length:]
        self._position += length

    def offset(self) -> int:
        """The position as an offset in the blob."""
        if not self.peek():
            return self._end
        normalized_start, start = max(pair for pair in self._pieces if pair[0] <= self._position)
        self._blanks_end = 0  # An earlier piece is read again, so the last run does not apply.
        piece, found = self._piece(start), -1
        # Normalizing only deletes bytes, so each one that is left can be found in turn.
        for byte in self._normalized_piece(start)[: self._position - normalized_start + 1]:
            found = piece.index(byte, found + 1)
        return start + found

    def _piece(self, start: int) -> bytes:
        """The window at the raw offset `start`, with bytes translated but none removed."""
        return self._blob.slice(start, min(WINDOW_BYTES, self._end - start)).translate(self._table)

    def _normalized_piece(self, start: int) -> bytes:
        """The window at the raw offset `start`, less the whitespace that does not matter."""
        piece = self._piece(start)
        if self._mode == "tokens":
            # Drop leading spaces at the very start, or if the piece before ended with one.
            if start == 0 or self._blob.slice(start - 1, 1).isspace():
                piece = piece.lstrip()
            return _single_spaced(piece)
        if self._mode == "lines":
            if piece[-1] in BLANKS and self._line_ends(start + len(piece)):
                piece = piece.rstrip(BLANKS)
            return _without_trailing_blanks(piece)
        return piece

    def _line_ends(self, offset: int) -> bool:
        """Whether only blanks lie between `offset` and a newline."""
        if offset > self._blanks_end:  # Otherwise a long run would be read once for each piece.
            self._blanks_end = skip(self._blob, offset, BLANKS)
        return self._blob.slice(self._blanks_end, 1) == b"\n"


def _single_spaced(text: bytes) -> bytes:
    while (shorter := text.replace(b"  ", b" ")) != text:
        text = shorter
    return text


def _without_trailing_blanks(text: bytes) -> bytes:
    for ending in (b"\r\n", b" \n"):  # These are common, and replacing beats splitting.
        if ending[0] in text:  # A search for one byte is quicker than one for two.
            text = text.replace(ending, b"\n")
    if any(blank in text and b"%c\n" % blank in text for blank in BLANKS):
        *lines, unfinished = text.split(b"\n")
        return b"\n".join([*map(bytes.rstrip, lines), unfinished])
    return text


def _trimmed_size(blob: Blob) -> int:
    """The blob's size without its trailing whitespace."""
    for end in range(blob.size, 0, -WINDOW_BYTES):
        start = max(end - WINDOW_BYTES, 0)
        if kept := len(blob.slice(start, end - start).rstrip()):
            return start + kept
    return 0
