"""Putting into words where an output first differs from its answer."""

from __future__ import annotations

from cpjudge.blob import CHUNK_BYTES, Blob

BLANKS = b" \t\r\v\f"
WHITESPACE = BLANKS + b"\n"
AS_SPACES = bytes.maketrans(WHITESPACE, b" " * len(WHITESPACE))

# It turns whitespace into spaces and all else into x, so that each " x" starts a token.
_AS_SHAPE = bytes(ord(" " if byte in WHITESPACE else "x") for byte in range(256))
_CONTEXT_BYTES = 24  # How much of a long token is shown on each side of the difference.
_END_OF_OUTPUT = "the end of the output"
_END_OF_LINE = "the end of the line"


def describe(
    answer: Blob, answer_offset: int, output: Blob, output_offset: int, mode: str
) -> tuple[str, int, int]:
    """A message for the first bytes that differ, and the offsets that it refers to."""
    sides = [(answer, answer_offset), (output, output_offset)]
    # The difference is inside a token if both sides have begun one, and either goes on with it.
    both_began_token = all(offset > 0 and _is_token(blob, offset - 1) for blob, offset in sides)
    in_token = both_began_token and any(_is_token(blob, offset) for blob, offset in sides)
    if in_token:
        expected, got = (_quote_around(*token_around(*side, _CONTEXT_BYTES + 1)) for side in sides)
    else:
        ends = [_ending(blob, offset, mode) for blob, offset in sides]
        if any(ends) and mode in ("tokens", "lines"):
            # What is missing or extra is a token, not the whitespace before it.
            last = _END_OF_OUTPUT if _END_OF_OUTPUT in ends else _END_OF_LINE
            other = 1 - ends.index(last)  # This is the side that goes on.
            blob, offset = sides[other]
            sides[other], ends[other] = (blob, skip(blob, offset, WHITESPACE)), ""
        expected, got = (end or _quote_next(*side) for side, end in zip(sides, ends, strict=True))
    (_, answer_offset), (_, output_offset) = sides
    line, tokens_begun = _place(output, output_offset)
    token = tokens_begun if in_token else tokens_begun + 1
    message = f"line {line}, token {token}: expected {expected}, got {got}"
    return message, answer_offset, output_offset


def skip(blob: Blob, offset: int, ignored: bytes) -> int:
    """The first offset from `offset` on whose byte is not in `ignored`; else the blob's size."""
    length = 64  # Most runs are short, so the first read is too.
    while piece := blob.slice(offset, length):
        # With the ignored bytes deleted, anything that is left means the run ends in this piece.
        if piece.translate(None, ignored):
            return offset + len(piece) - len(piece.lstrip(ignored))
        offset += len(piece)
        length = CHUNK_BYTES
    return offset


def _is_token(blob: Blob, offset: int) -> bool:
    return bool(blob.slice(offset, 1).strip())


def _ending(blob: Blob, offset: int, mode: str) -> str:
    """The words for the end of the output or of a line, if one is at `offset`; else nothing."""
    trimmed = mode in ("tokens", "lines")
    if (skip(blob, offset, WHITESPACE) if trimmed else offset) == blob.size:
        return _END_OF_OUTPUT
    return _END_OF_LINE if mode == "lines" and blob.slice(offset, 1) == b"\n" else ""


def token_around(blob: Blob, offset: int, reach_bytes: int) -> tuple[bytes, bytes]:
    """The token at `offset`, as its parts before and from there, each cut to `reach_bytes`."""
    start = max(offset - reach_bytes, 0)
    before = blob.slice(start, offset - start).translate(AS_SPACES).rpartition(b" ")[2]
    return before, blob.slice(offset, reach_bytes).translate(AS_SPACES).partition(b" ")[0]


def _quote_next(blob: Blob, offset: int) -> str:
    """The token or the run of whitespace that starts at `offset`."""
    # The extra byte lets `quote` see that the text is cut.
    text = blob.slice(offset, _CONTEXT_BYTES + 1)
    spaces = len(text) - len(text.lstrip())
    return quote(text[:spaces] if spaces else text.split()[0])


def quote(text: bytes) -> str:
    """The start of a text, escaped and in quotes."""
    return _quote_around(before=b"", after=text)


def _quote_around(before: bytes, after: bytes) -> str:
    """The text around a point, cut short, escaped and in quotes."""
    shown = (before[-_CONTEXT_BYTES:] + after[:_CONTEXT_BYTES]).decode("latin-1")
    escaped = shown.encode("unicode_escape").decode()
    opening, closing = ("..." if len(part) > _CONTEXT_BYTES else "" for part in (before, after))
    return f"{opening}'{escaped}'{closing}"


def _place(blob: Blob, offset: int) -> tuple[int, int]:
    """The line that holds `offset`, and how many of its tokens begin before `offset`."""
    line, tokens, previous = 1, 0, b" "  # `previous` is the byte before the piece.
    for start in range(0, offset, CHUNK_BYTES):
        piece = blob.slice(start, min(CHUNK_BYTES, offset - start))
        if newlines := piece.count(b"\n"):
            line, tokens, piece = line + newlines, 0, piece[piece.rindex(b"\n") :]
        tokens += (previous + piece).translate(_AS_SHAPE).count(b" x")
        previous = piece[-1:]
    return line, tokens
