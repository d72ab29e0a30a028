"""A table as text, in any of tabulate's formats."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Sequence

from cpjudge.report.document import Span, Table, as_span
from cpjudge.report.text import WIDTH, Style, columns, safe, shorten

_LEAST_NAME_WIDTH = 16
_GRID_NAME_WIDTH = 28  # A solution's name is cut to this before a grid is split.
_GAP = 2  # Between the columns of the default format.
_FILLER = "\u200b"  # A zero-width space, which `safe` never leaves in a text.


def table_text(table: Table, style: Style, grid_width: int) -> str:
    """Lay out the table. In the default format, wide grids are split and long names are cut."""
    by_column = [
        [span._replace(text=safe(span.text)) for span in map(as_span, column)]
        for column in zip(table.headers, *table.rows, strict=True)
    ]
    if style.table_format != "simple":  # That is the default format.
        from cpjudge.report.formats.markup import cell

        escaped = [[Span(cell(s.text, style.table_format), s.look) for s in c] for c in by_column]
        return _tabulated(escaped, table.align, style)
    may_cut = table.headers[table.names_at] == "solution"  # No other kind of name is cut.
    width = grid_width if table.is_grid else WIDTH
    texts = []
    pieces = _split(by_column, width, may_cut) if table.is_grid else [by_column]
    for piece in pieces:
        excess = sum(_width(column) + _GAP for column in piece) - _GAP - width
        if may_cut and excess > 0:
            header, *names = column = piece[table.names_at]
            cut = _cut_apart([name.text for name in names], _width(column) - excess)
            piece[table.names_at] = [header, *map(Span, cut)]
        texts.append(_tabulated(piece, table.align, style))
    return "\n\n".join(texts)


def _width(column: Sequence[Span]) -> int:
    return max(columns(span.text) for span in column)


def _split(grid: list[list[Span]], width: int, may_cut: bool) -> list[list[list[Span]]]:
    """As many tables as `width` needs, each with the grid's first column."""
    names, *others = grid
    room = width - (min(_width(names), _GRID_NAME_WIDTH) if may_cut else _width(names))
    pieces: list[list[list[Span]]] = []
    left = 0  # The width left in the last piece. With none, the first column starts a piece.
    for column in others:
        if _width(column) + _GAP > left:
            pieces.append([names])
            left = room
        pieces[-1].append(column)
        left -= _width(column) + _GAP
    return pieces


def _cut_apart(names: Sequence[str], width: int) -> list[str]:
    """Short names that still differ. Those that would not are cut around their difference.

    If even that leaves some of them alike, they all stay whole.
    """
    width = max(width, _LEAST_NAME_WIDTH)
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for name in names:
        groups[shorten(name, width)].append(name)
    cut: dict[str, str] = {}
    for short, group in groups.items():
        # Three characters of the start that they share are kept, to show where they part.
        start = max(0, len(os.path.commonprefix(group)) - 3)  # noqa: RUF071 (not paths)
        apart = {name: shorten(f"...{name[start:]}", width) for name in group}
        if len(group) == 1:
            cut[group[0]] = short
        elif len(set(apart.values())) == len(group):
            cut |= apart
    return [cut.get(name, name) for name in names]


def _tabulated(by_column: Sequence[Sequence[Span]], align: str, style: Style) -> str:
    import tabulate

    tabulate.MIN_PADDING = 0  # Two more columns for each header would crowd out long names.
    sides = ["right" if side == "r" else "left" for side in align.ljust(len(by_column))]
    headers, *rows = [[_cell(span, style) for span in row] for row in zip(*by_column, strict=True)]
    text = tabulate.tabulate(
        rows, headers, style.table_format, disable_numparse=True, colalign=sides
    )
    return text.replace(_FILLER, "")


def _cell(span: Span, style: Style) -> str:
    """The painted text, with a filler for each wide character, as tabulate counts characters.

    With wcwidth installed it would count columns, but it would import that at every start, which
    takes as long as importing tabulate itself.
    """
    return style.paint(span.text, span.look) + _FILLER * (columns(span.text) - len(span.text))
