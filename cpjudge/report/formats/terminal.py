"""A document as text for people: for a terminal, or in a markup such as Markdown."""

from __future__ import annotations

import functools
import itertools
import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from cpjudge.report.document import Block, Card, Document, KeptInView, Notes, Table, Together
from cpjudge.report.formats.cards import Layout, card_text, line_text
from cpjudge.report.formats.tables import table_text
from cpjudge.report.text import WIDTH, Style, columns, safe, shorten, wrapped

_LEAST_NAME_WIDTH = 16
# How many lines of each text are tried in turn, to fit a screen. None is the usual amount.
_LINES_TRIED = (None, 20, 15, 12, 10, 8, 7, 6, 5, 4, 3)
_ENOUGH_LINES = 5  # Texts are cut no shorter than this merely to keep the report's top in view.


class Screen(NamedTuple):
    rows: int  # Those that the report may take.
    rows_used: int = 0  # By compiler warnings, just above it.


def render(document: Document, layout: Layout, screen: Screen | None = None) -> str:
    """The document as text. With a `screen`, what must be kept in view is cut until it is."""
    title, ending = _title(document, layout.style), _ending(document, layout.style)
    blocks = [block for section in document.sections for block in section.blocks]
    if layout.style.table_format != "simple":  # That is the default, for a terminal.
        return _in_markup(title, blocks, ending, layout)
    for at, block in enumerate(blocks):
        if screen and isinstance(block, KeptInView) and block.blocks:
            before = _joined(title, _blocks_text(blocks[:at], layout))
            after = _blocks_text(blocks[at + 1 :], layout)
            if rows_of(ending) > screen.rows // 2:  # The caveats would crowd out the failures.
                after = _joined(after, _caveats(document, layout.style))
                ending = _ending(document._replace(caveats=()), layout.style)
            return _fitted(before, block, after, ending, layout, screen)
    return _joined(title, _blocks_text(blocks, layout), ending)


def rows_of(text: str) -> int:
    """How many rows the text takes, with its colour codes removed and its long lines wrapped."""
    lines = re.sub(r"\x1b\[\d+m", "", text).splitlines()
    return sum(max(1, math.ceil(columns(line) / WIDTH)) for line in lines)


def _fitted(
    before: str, kept: KeptInView, after: str, ending: str, layout: Layout, screen: Screen
) -> str:
    """The whole report, with the longest form of `kept` that is still in view at its end."""

    @functools.cache
    def cut_to(lines: int | None) -> str:
        """`kept` in its shorter form, with this many lines of each text; with None, in full."""
        if lines is None:
            return _blocks_text(kept.blocks, layout)
        brief = layout._replace(most_lines=min(lines, layout.most_lines), most_log_lines=lines)
        return _blocks_text(kept.fewer, brief)

    def longest(rows: int, others: str, least_lines: int = 0) -> str:
        """The longest form of `kept` that fits in `rows` along with `others`; empty if none."""
        if len(kept.fewer) > rows:  # A class's worth of cards takes long to lay out.
            return ""
        forms = (cut_to(lines) for lines in _LINES_TRIED if lines is None or lines >= least_lines)
        return next((text for text in forms if rows_of(_joined(text, others)) <= rows), "")

    # What stands above stays in view too, if that costs little.
    text = longest(screen.rows - screen.rows_used, _joined(before, after, ending), _ENOUGH_LINES)
    if text := text or longest(screen.rows, _joined(after, ending)):
        return _joined(before, text, after, ending)
    # It does not fit above what follows it, so it moves below that.
    if text := longest(screen.rows, ending):
        return _joined(before, after, text, ending)
    for recap in kept.recaps():
        text = _block_text(recap, layout)
        if rows_of(_joined(text, ending)) <= screen.rows:
            break
    return _joined(before, cut_to(None), after, text, ending)


def _title(document: Document, style: Style) -> str:
    if document.is_bare or not document.problem:
        return ""
    scope = safe(document.scope)
    name = shorten(safe(document.problem.name), max(WIDTH - len(f": {scope}"), _LEAST_NAME_WIDTH))
    return wrapped(f"{name}: {scope}").replace(name, style.paint(name, "bold"), 1)


def _ending(document: Document, style: Style) -> str:
    """The caveats, and then the conclusion."""
    if document.is_bare or not (conclusion := document.conclusion):
        return ""
    last = safe(conclusion.text)
    if style.colour:  # In a pipe it stays one line, so that `tail -1` has all of it.
        last = style.paint(wrapped(last), conclusion.look)
    return f"{_caveats(document, style)}\n{last}" if document.caveats else last


def _caveats(document: Document, style: Style) -> str:
    return "\n".join(line_text(caveat, style) for caveat in document.caveats)


def _in_markup(title: str, blocks: Sequence[Block], ending: str, layout: Layout) -> str:
    """The report in a markup. Whatever stands between the tables is kept as it is laid out."""
    from cpjudge.report.formats import markup

    name, texts = layout.style.table_format, []
    for is_table, group in itertools.groupby(blocks, lambda block: isinstance(block, Table)):
        if text := _blocks_text(list(group), layout):
            texts.append(text if is_table else markup.block(text, name))
    return _joined(markup.inline(title, name), *texts, markup.inline(ending, name))


def _blocks_text(blocks: Sequence[Block], layout: Layout) -> str:
    return _joined(*(_block_text(block, layout) for block in blocks))


def _block_text(block: Block, layout: Layout) -> str:
    match block:
        case Card():
            return card_text(block, layout)
        case Notes():
            return "\n".join(line_text(line, layout.style) for line in block.lines)
        case Table() if block.rows:
            return table_text(block, layout.style, layout.grid_width)
        case Together():
            return "\n".join(_block_text(each, layout) for each in block.blocks)
        case KeptInView():
            return _blocks_text(block.blocks, layout)
    return ""  # It is a chart, or an empty table.


def _joined(*paragraphs: str) -> str:
    return "\n\n".join(filter(None, paragraphs))
