"""Choosing the few lines that are shown of a long input, output or log."""

from __future__ import annotations

from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.report.document import Log
from cpjudge.report.text import safe, shorten

_WINDOW_BYTES = 4096  # How much is read before the offset, since a text may be huge.
_LINES_BEFORE = 2  # Of the line that holds a difference.


class Excerpt(NamedTuple):
    lines: list[str]  # Safe to show.
    first_line: int  # The number of `lines[0]`.
    marked: int | None  # The index of the line that holds the offset asked for.
    is_cut: bool


def excerpt(blob: Blob, offset: int | None = None, most_lines: int = 8, width: int = 74) -> Excerpt:
    """The first lines, or those around `offset`. A long line is cut around the offset too."""
    at = min(offset or 0, blob.size)
    start = max(0, at - _WINDOW_BYTES)
    window = blob.slice(start, max(2 * _WINDOW_BYTES, most_lines * width))
    before = window[: at - start].split(b"\n")
    rows = window.removesuffix(b"\n").split(b"\n") if window else []
    here = len(before) - 1  # The row that holds the offset.
    # The first row shown is a little above that one, or higher if the last rows would not fill up.
    first = max(0, min(here - min(_LINES_BEFORE, most_lines // 2), len(rows) - most_lines))
    is_cut = start > 0 or len(window) < blob.size or len(rows) > most_lines
    lines = []
    for index, row in enumerate(rows[first : first + most_lines], first):
        # A long row that holds the offset loses its start, so that the offset is in the middle.
        skipped = max(0, len(before[-1]) - width // 2) if index == here and len(row) > width else 0
        may_start_midway = start > 0 and index == 0  # The window can begin inside a line.
        line = ("..." if skipped or may_start_midway else "") + safe(row[skipped:])
        is_cut = is_cut or skipped > 0 or len(line) > width
        lines.append(line if len(line) <= width else line[: width - 3] + "...")
    marked = here - first if offset is not None and here < len(rows) else None
    lines_above = _lines_before(blob, start) if start else 0
    return Excerpt(lines, lines_above + first + 1, marked, is_cut)


def log_excerpt(log: Log, end_lines: int, cause_lines: int, width: int) -> Excerpt:
    """Its last `end_lines`, or else `cause_lines` from the line that names the cause."""
    rows = log.text.expandtabs(4).strip(b"\n").splitlines()
    first, count = max(0, len(rows) - end_lines), end_lines
    if log.cause_at is not None and (log.starts_at_cause or log.cause_at < first):
        first, count = log.cause_at, cause_lines
    shown = rows[first : first + count]
    is_cut = len(shown) < len(rows) or any(len(row) > width for row in shown)
    return Excerpt([shorten(safe(row), width) for row in shown], first + 1, None, is_cut)


def _lines_before(blob: Blob, end: int) -> int:
    """The number of newlines in the first `end` bytes."""
    count = 0
    for chunk in blob.chunks():
        count += chunk.count(b"\n", 0, end)
        if (end := end - len(chunk)) <= 0:
            break
    return count
