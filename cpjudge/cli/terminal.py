"""Colour, warnings and the progress bar."""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterable
from typing import TextIO

from cpjudge.report.text import Style, safe
from cpjudge.search.context import Progress

_BAR_WIDTH = 24
_REDRAW_S = 0.08


def is_lively(stream: TextIO) -> bool:
    """Whether the stream is a terminal that wants more than plain text."""
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def style_for(stream: TextIO, table_format: str | None = None) -> Style:
    """Formats that are meant to be pasted elsewhere get no colour."""
    name = table_format or "simple"
    is_for_terminal = name in ("simple", "plain", "psql", "presto", "pretty")
    is_for_terminal = is_for_terminal or name.endswith(("grid", "outline"))
    return Style(is_for_terminal and is_lively(stream), name)


def width_of(stream: TextIO) -> int:
    try:
        return os.get_terminal_size(stream.fileno()).columns or 80
    except (OSError, ValueError):
        return 80


def height_of(stream: TextIO) -> int:
    """Zero if it is unknown."""
    try:
        return os.get_terminal_size(stream.fileno()).lines
    except (OSError, ValueError):
        return 0


def warn(messages: Iterable[str]) -> None:
    label = style_for(sys.stderr).paint("warning:", "yellow")
    for message in messages:
        print(f"{label} {safe(message)}", file=sys.stderr)


class ProgressBar(Progress):
    """One line on stderr, if that is a terminal."""

    def __init__(self) -> None:
        self._is_shown = is_lively(sys.stderr)
        self._label = ""
        self._total = self._done = 0.0
        self._drawn_at = 0.0

    def begin(self, label: str, total: float) -> None:
        self._label, self._total, self._done = label, total, 0
        self._draw("")

    def advance(self, steps: float = 1, note: str = "") -> None:
        self._done += steps
        if time.monotonic() - self._drawn_at > _REDRAW_S:
            self._draw(note)

    def clear(self) -> None:
        if self._drawn_at:
            self._write("")
            self._drawn_at = 0.0

    def _draw(self, note: str) -> None:
        if self._is_shown and self._total:
            filled = int(_BAR_WIDTH * min(1, self._done / self._total))
            bar = "#" * filled + "." * (_BAR_WIDTH - filled)
            count = note or f"{self._done:.0f}/{self._total:.0f}"
            self._write(safe(f"{self._label} [{bar}] {count}")[: width_of(sys.stderr) - 1])
            self._drawn_at = time.monotonic()

    def _write(self, line: str) -> None:
        sys.stderr.write(f"\r{line}\x1b[K")
        sys.stderr.flush()
