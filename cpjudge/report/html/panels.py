"""Inputs, outputs and logs, cut to what a page can show. `parts.html` draws them."""

from __future__ import annotations

import re
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.model import Case, Result, Verdict
from cpjudge.report.failures import MOST_SIDES
from cpjudge.report.text import excerpt, safe
from cpjudge.search.answers import Dispute

_MOST_LINES = 30
_WIDTH = 400
_CONTEXT_BYTES = 120  # On each side of a difference.
_LOG_BYTES = 3000


class Line(NamedTuple):
    number: int
    before: str
    marked: str | None = None  # The token at which two texts part; empty at the end of a line.
    after: str = ""


class Panel(NamedTuple):
    label: str
    lines: list[Line]
    note: str = ""


def panel(label: str, blob: Blob, offset: int | None = None) -> Panel:
    """The start of a text, or the part around the byte at `offset`, which is marked."""
    part = excerpt(blob, offset, _MOST_LINES, _WIDTH)
    lines = [Line(number, text) for number, text in enumerate(part.lines, part.first_line)]
    is_cut = part.is_cut
    if offset is not None and part.marked is not None:
        lines[part.marked] = line = _marked_line(blob, offset, lines[part.marked].number)
        is_cut = is_cut or line.before.startswith("...") or line.after.endswith("...")
    return Panel(label, lines, f"cut from {blob.size:,} bytes" if is_cut else "")


def evidence(case: Case, result: Result) -> list[Panel]:
    """The input, both outputs around their first difference, the dialogue and stderr."""
    if result.verdict is Verdict.CE:
        return [panel("compiler", Blob(result.stderr.expandtabs(4)))]
    in_answer, in_output = result.difference_at or (None, None)
    panels = [panel("input", case.input)] if result.cpu_s is not None else []
    if result.transcript:
        said = [(who, row) for who, text in result.transcript for row in text.splitlines()]
        rows = b"".join(b"%10s: %s\n" % (who.encode(), row) for who, row in said)
        panels.append(_end_of("transcript", rows))
    elif result.output is not None:
        if case.answer is not None:
            panels.append(panel("expected", case.answer, in_answer))
        if result.output.size or result.verdict is Verdict.WA:
            panels.append(panel("output", result.output, in_output))
    if result.stderr.strip():
        panels.append(_end_of("stderr", result.stderr.expandtabs(4)))
    return panels


def dispute(case: Case, groups: Dispute) -> list[Panel]:
    """The input, and what each side printed where it parts from another."""
    sides = (panel(", ".join(g.names), g.output, g.differs_at) for g in groups[:MOST_SIDES])
    return [panel("input", case.input), *sides]


def _end_of(label: str, log: bytes) -> Panel:
    rows = log[-_LOG_BYTES:].strip(b"\n").splitlines()[-_MOST_LINES:]
    is_cut = len(log) > _LOG_BYTES or len(rows) < len(log.strip(b"\n").splitlines())
    return Panel(label, [Line(0, safe(row)) for row in rows], "its end" if is_cut else "")


def _marked_line(blob: Blob, offset: int, number: int) -> Line:
    start = max(0, offset - _CONTEXT_BYTES)
    _, began, before = blob.slice(start, offset - start).rpartition(b"\n")
    rest, ended, _ = blob.slice(offset, _CONTEXT_BYTES).partition(b"\n")
    token = re.match(rb"\S+|\s?", rest)
    assert token is not None
    return Line(
        number,
        ("..." if start and not began else "") + safe(before),
        safe(token[0]),
        safe(rest[token.end() :]) + ("" if ended or offset + len(rest) >= blob.size else "..."),
    )
