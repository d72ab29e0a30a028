"""Colour, warnings and errors on a terminal."""

from __future__ import annotations

import os
import sys
from typing import TextIO

from cpjudge.report.text import Style, safe


def is_lively(stream: TextIO) -> bool:
    """Whether the stream is a terminal that wants more than plain text."""
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def style_for(stream: TextIO, table_format: str | None = None) -> Style:
    """Formats that are meant to be pasted elsewhere get no colour."""
    name = table_format or "simple"
    is_for_terminal = name in ("simple", "plain", "psql", "presto", "pretty")
    is_for_terminal = is_for_terminal or name.endswith(("grid", "outline"))
    return Style(is_for_terminal and is_lively(stream), name)


def size_of(stream: TextIO) -> tuple[int, int]:
    """Its columns and rows; the usual ones if it is no terminal."""
    try:
        columns, rows = os.get_terminal_size(stream.fileno())
    except (OSError, ValueError):
        columns = rows = 0
    return columns or 80, rows or 24


def complain(message: str) -> int:
    """Print why the command ends, and return its exit status."""
    print(f"judge: {safe(message, keep_newlines=True)}", file=sys.stderr)
    return 2


def warn(*messages: str) -> None:
    label = style_for(sys.stderr).paint("warning:", "yellow")
    for message in messages:
        print(f"{label} {safe(message)}", file=sys.stderr)
