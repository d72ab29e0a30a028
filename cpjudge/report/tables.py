"""Tables in any of tabulate's formats."""

from __future__ import annotations

import functools
import sys
from collections.abc import Sequence
from types import ModuleType

from cpjudge.report.text import Style, columns, markdown

MARKDOWN_FORMATS = ("github", "pipe")
_FILLER = "\u200b"  # Safe text never holds it.


def table(headers: Sequence[str], rows: Sequence[Sequence[str]], align: str, style: Style) -> str:
    """`align` has an `l` or an `r` for each column. Cells must be safe text already."""
    if style.table_format in MARKDOWN_FORMATS:
        headers = [markdown(cell) for cell in headers]
        rows = [[markdown(cell) for cell in row] for row in rows]
    sides = ["left" if side == "l" else "right" for side in align] if rows else None
    headers, *rows = [[_widened(cell) for cell in row] for row in (headers, *rows)]
    text = _tabulate().tabulate(
        rows, headers, style.table_format, disable_numparse=True, colalign=sides
    )
    return str(text).replace(_FILLER, "")


def headline(name: str, facts: str, style: Style) -> str:
    """The first line of a report. `name` must be safe text already."""
    name = markdown(name) if style.table_format in MARKDOWN_FORMATS else name
    return f"{style.paint(name, 'bold')}: {facts}"


def prose(text: str, style: Style) -> str:
    """Lines that stand beside a table. In Markdown they are fenced, so they stay as they are."""
    if not text or style.table_format not in MARKDOWN_FORMATS:
        return text
    fence = "```"
    while fence in text:
        fence += "`"
    return f"{fence}text\n{text}\n{fence}"


@functools.cache
def _tabulate() -> ModuleType:
    # tabulate imports this only to learn its own version, at a twentieth of a 500-case run.
    stand_in = ModuleType("importlib.metadata")
    vars(stand_in).update(version=lambda name: "unknown", PackageNotFoundError=LookupError)
    sys.modules.setdefault(stand_in.__name__, stand_in)
    try:
        import tabulate
    finally:
        if sys.modules[stand_in.__name__] is stand_in:
            del sys.modules[stand_in.__name__]
    tabulate.MIN_PADDING = 0  # Two more columns for each header would crowd out long names.
    return tabulate


def _widened(cell: str) -> str:
    """Without wcwidth, tabulate counts characters, so a wide one is given a filler to count."""
    return cell + _FILLER * (columns(cell) - len(cell))
