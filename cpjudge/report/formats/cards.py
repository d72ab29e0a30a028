"""A card as lines of plain text, for a terminal and for JUnit."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cpjudge.blob import Blob
from cpjudge.report.document import Card, Line, Log, Text, Texts, as_span
from cpjudge.report.text import WIDTH, Style, columns, safe, wrapped

if TYPE_CHECKING:
    from cpjudge.report.formats.excerpts import Excerpt

_END_LINES = 12  # Of a log.
_CAUSE_LINES = 24
_LONGEST_LOG_LINE = 200
_FEW_LINES = 5  # With less room than this, a log's lines are cut so that they do not wrap.
_GAP = 2  # Between texts that stand side by side.


class Layout(NamedTuple):
    style: Style = Style()
    # Saves a text that was cut, by its label. Returns the path, or nothing if it cannot.
    keep: Callable[[Blob, str], str] = lambda blob, label: ""
    grid_width: int = WIDTH
    most_lines: int = 8  # Of each input or output.
    longest_line: int = WIDTH - 4
    most_log_lines: int | None = None  # By default it follows from the log.


def card_text(card: Card, layout: Layout) -> str:
    lines = [line_text(card.title, layout.style)]
    parts = card.parts if card.in_terminal is None else card.in_terminal
    for part in parts:
        if isinstance(part, Texts):
            lines += _texts(part.texts, layout)
        elif isinstance(part, Log):
            lines += _log(part, layout)
        else:
            lines.append(line_text(part, layout.style, indent="  "))
    return "\n".join(lines)


def line_text(line: Line, style: Style, indent: str = "") -> str:
    """The painted line. A list of pieces is never wrapped; a sentence is, with a hanging indent."""
    if isinstance(line, list):
        return indent + "".join(style.paint(safe(s.text), s.look) for s in map(as_span, line))
    span = as_span(line)
    own_indent = " " * (len(span.text) - len(span.text.lstrip(" ")))
    return style.paint(wrapped(safe(span.text), indent, (indent or "  ") + own_indent), span.look)


def _texts(texts: Sequence[Text], layout: Layout) -> list[str]:
    """Lay out the texts one below the other, until the rest fit side by side."""
    from cpjudge.report.formats.excerpts import excerpt

    parts = [excerpt(t.blob, t.offset, layout.most_lines, layout.longest_line) for t in texts]
    lines: list[str] = []
    for at, text in enumerate(texts):
        if together := _side_by_side(texts[at:], parts[at:], layout):
            return lines + together
        if text.by:
            lines.append(wrapped(safe(text.by), "  "))
        lines += _alone(text, parts[at], layout)
    return lines


def _alone(text: Text, part: Excerpt, layout: Layout) -> list[str]:
    """One text below its label. If it is cut, the label says where the whole was saved."""
    cut = "cut"
    if part.is_cut and (path := layout.keep(text.blob, text.label)):
        # A "start of output" is itself only a part, so its file does not hold the whole.
        cut = f"cut; {'more' if text.label.startswith('start') else 'whole'} in {safe(path)}"
    lines = [f"  {_label(text, part, cut)}"]
    for at, line in enumerate(part.lines):
        is_marked = at == part.marked and len(part.lines) > 1
        lines.append(layout.style.paint(f"  > {line}", "bold") if is_marked else f"    {line}")
    return lines


def _side_by_side(texts: Sequence[Text], parts: Sequence[Excerpt], layout: Layout) -> list[str]:
    """Lay out the texts as columns. Returns no lines unless there are several and they fit."""
    # The sides of a dispute (`by`) each need a line of names above them, so they get no columns.
    if len(texts) < 2 or texts[-1].by:
        return []
    # The lines that differ stand level, though one text may start later than the other.
    level = max(part.marked or 0 for part in parts)
    # The texts that are compared come last. If each has one line, no mark need point to it.
    needs_marks = any(len(part.lines) > 1 for part in parts[-2:])
    table = []
    for text, part in zip(texts, parts, strict=True):
        marked = part.marked if needs_marks else None
        rows = [f"{'>' if at == marked else ' '} {line}" for at, line in enumerate(part.lines)]
        above = [] if part.marked is None else [""] * (level - part.marked)
        table.append([_label(text, part, "cut"), *above, *rows])
    widths = [max(map(columns, cells)) + _GAP for cells in table]
    if sum(widths) > WIDTH:
        return []
    lines = []
    for row in itertools.zip_longest(*table, fillvalue=""):
        line = "  "
        for cell, width in zip(row, widths, strict=True):
            line += layout.style.paint(cell, "bold") if cell.startswith(">") else cell
            line += " " * (width - columns(cell))
        lines.append(line.rstrip())
    cut = (text for text, part in zip(texts, parts, strict=True) if part.is_cut)
    if paths := [path for text in cut if (path := layout.keep(text.blob, text.label))]:
        lines.append(wrapped(f"whole: {safe(' '.join(paths))}", "  ", " " * len("  whole: ")))
    return lines


def _label(text: Text, part: Excerpt, if_cut: str) -> str:
    if not part.lines:
        return f"{text.label}: (empty)"
    facts = [f"from line {part.first_line}"] if part.first_line > 1 else []
    if part.is_cut:
        facts.append(if_cut)
    return f"{text.label} ({', '.join(facts)}):" if facts else f"{text.label}:"


def _log(log: Log, layout: Layout) -> list[str]:
    """The log below its label: its end, or the lines from its cause on if the end hides that."""
    from cpjudge.report.formats.excerpts import log_excerpt

    end_lines = layout.most_log_lines or log.most_lines or max(_END_LINES, layout.most_lines)
    cause_lines = layout.most_log_lines or max(end_lines, _CAUSE_LINES)
    width = layout.longest_line
    if end_lines >= _FEW_LINES:
        width = max(width, _LONGEST_LOG_LINE)
    part, label = log_excerpt(log, end_lines, cause_lines, width), log.label
    if part.is_cut:
        path = layout.keep(Blob(log.text), label)
        label += f" (cut; more in {safe(path)})" if path else " (cut)"
    return [f"  {label}:", *(f"    {line}" for line in part.lines)]
