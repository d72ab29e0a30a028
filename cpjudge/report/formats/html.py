"""A document as one self-contained page, with no script."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from cpjudge.blob import Blob
from cpjudge.report import document as doc
from cpjudge.report.formats import svg
from cpjudge.report.formats.elements import element
from cpjudge.report.formats.excerpts import excerpt, log_excerpt
from cpjudge.report.text import safe, shorten
from cpjudge.version import VERSION

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_CLASSES = {
    "green": "good",
    "yellow": "doubt",
    "red": "bad",
    "magenta": "judge",
    "cyan": "foreseen",
    "dim": "idle",
}
_ENDS_A_LINE = {"head", "title", "h1", "h2", "p", "li", "tr", "summary", "figure", "details"}
_MOST_LINES = 30
_LONGEST_LINE = 400
_LONGEST_TOOLTIP = 200
_CONTEXT_BYTES = 120  # On each side of a difference.

Anchors = dict[doc.Place, str]  # The id of the card about each place.


def render(document: doc.Document) -> str:
    problem, conclusion = document.problem, document.conclusion
    assert problem and conclusion
    head = element(
        "head",
        element("meta", charset="utf-8"),
        element("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        element("link", rel="icon", href="data:,"),  # Without one, a browser asks for an icon.
        element("title", f"{problem.name}: judge {document.command}"),
        element("style", Path(__file__).with_name("style.css").read_text()),
    )
    header = element(
        "header",
        element("h1", f"{problem.name} ", element("small", f"judge {document.command}")),
        element("p", document.scope, class_="dim"),
        element("p", conclusion.text, class_=f"headline {_CLASSES[conclusion.look]}"),
    )
    remarks = doc.Notes([*document.caveats, *(f"warning: {each}" for each in document.warnings)])
    # A document ends with what matters most, as suits a terminal. A page starts with that.
    main = _main([doc.Section([remarks]), *reversed(document.sections), *document.appendix()])
    limits = f"{problem.limits.time_s:g} s and {problem.limits.memory_mib:g} MiB"
    footer = element("footer", f"Judged with limits of {limits}, by cpjudge {VERSION}")
    page = element("html", head, element("body", header, main, footer), lang="en")
    # These line breaks only make the page's source readable.
    for node in page.iter():
        if node.tag in _ENDS_A_LINE:
            node.tail = "\n"
    return f"<!DOCTYPE html>\n{tostring(page, 'unicode', method='html')}\n"


def _main(sections: Sequence[doc.Section]) -> Element:
    """The page's `<main>`. Cards get their ids first, since a table may link to a later card."""
    cards = [b for section in sections for b in _flat(section.blocks) if isinstance(b, doc.Card)]
    anchors = {place: f"card-{at}" for at, card in enumerate(cards) for place in card.places}
    main = element("main")
    for section in sections:
        nodes = [node for block in _flat(section.blocks) for node in _block(block, anchors)]
        if nodes and section.heading:
            main.append(element("h2", section.heading))
        main.extend(nodes)
    return main


def _flat(blocks: Sequence[doc.Block]) -> Iterator[doc.Block]:
    for block in blocks:
        if isinstance(block, doc.Together | doc.KeptInView):
            yield from _flat(block.blocks)
        else:
            yield block


def _block(block: doc.Block, anchors: Anchors) -> Iterator[Element]:
    """The block's element, or none if it is empty."""
    match block:
        case doc.Card():
            # A link must lead to the inside of a closed card, for the browser to open it.
            anchor = anchors[block.places[0]] if block.places else None
            body = element("div", *map(_part, block.parts), id=anchor)
            summary = element("summary", *_line(block.title))
            yield element("details", summary, body, open="" if block.is_open else None)
        case doc.Notes() if block.lines:
            lines = (element("p", *_line(line)) for line in block.lines)
            yield element("div", *lines, class_="notes")
        case doc.Table() if block.rows:
            yield element("div", _table(block, anchors), class_="scroll")
        case doc.Chart() if block.series:
            yield svg.chart(block)


def _line(line: doc.Line) -> Iterator[str | Element]:
    """The line's spans, each with any sample of its chart line before it and any bar after it."""
    cells = line if isinstance(line, list) else [line]
    for span in map(doc.as_span, cells):
        if span.pen is not None:
            yield svg.key(span.pen)
        if span.look in _CLASSES:
            yield element("span", span.text, class_=f"badge {_CLASSES[span.look]}")
        elif span.look:
            yield element("code" if span.look == "code" else "b", span.text)
        else:
            yield span.text
        if span.share is not None:
            filled = element("span", style=f"width: {min(span.share, 1):.1%}")
            yield element("span", filled, class_="meter")


def _table(table: doc.Table, anchors: Anchors) -> Element:
    # Each column's CSS class. `align` may be short, and then the rest are aligned left.
    sides = ["number" if side == "r" else None for side in table.align.ljust(len(table.headers))]
    headers = (element("th", h, class_=side) for h, side in zip(table.headers, sides, strict=True))

    def cell_of(at: int, cell: doc.Cell) -> Element:
        if at == table.names_at:
            return element("th", *_line(cell))
        if not table.is_grid:
            return element("td", *_line(cell), class_=sides[at])
        span = doc.as_span(cell)
        anchor = anchors.get(span.link) if span.link else None
        text = element("a", span.text, href=f"#{anchor}") if anchor else span.text
        tooltip = shorten(span.tooltip, _LONGEST_TOOLTIP) or None
        return element("td", text, class_=_CLASSES[span.look], title=tooltip)

    rows = (element("tr", *(cell_of(*each) for each in enumerate(row))) for row in table.rows)
    head = element("thead", element("tr", *headers))
    return element("table", head, element("tbody", *rows), class_="grid" if table.is_grid else None)


def _part(part: doc.Part) -> Element:
    if isinstance(part, doc.Texts):
        return element("div", *map(_text, part.texts), class_="panels")
    if isinstance(part, doc.Log):
        shown = log_excerpt(part, _MOST_LINES, _MOST_LINES, _LONGEST_LINE)
        note = f"cut from {len(part.text):,} bytes" if shown.is_cut else ""
        return _panel(part.label, note, [[line] for line in shown.lines], shown.first_line)
    return element("p", *_line(part))


def _text(text: doc.Text) -> Element:
    """The start of an input or output, or the part around its difference, which is marked."""
    shown = excerpt(text.blob, text.offset, _MOST_LINES, _LONGEST_LINE)
    lines: list[list[str | Element]] = [[line] for line in shown.lines]
    is_cut = shown.is_cut
    if text.offset is not None and shown.marked is not None:
        before, token, after = _around(text.blob, text.offset)
        lines[shown.marked] = [before, element("mark", token), after]
        is_cut = is_cut or before.startswith("...") or after.endswith("...")
    note = f"cut from {text.blob.size:,} bytes" if is_cut else ""
    return _panel(text.by or text.label, note if lines else "empty", lines, shown.first_line)


def _around(blob: Blob, offset: int) -> tuple[str, str, str]:
    """The token at `offset`, between the rest of its line. At a line's end it is empty."""
    start = max(0, offset - _CONTEXT_BYTES)
    # `began` and `ended` are the newlines around the line, or empty if they are not within reach.
    _, began, before = blob.slice(start, offset - start).rpartition(b"\n")
    rest, ended, _ = blob.slice(offset, _CONTEXT_BYTES).partition(b"\n")
    token = re.match(rb"\S+|\s?", rest)
    assert token is not None
    opening = "..." if start and not began else ""
    closing = "" if ended or offset + len(rest) >= blob.size else "..."
    return opening + safe(before), safe(token[0]), safe(rest[token.end() :]) + closing


def _panel(label: str, note: str, lines: list[list[str | Element]], first_line: int) -> Element:
    """A captioned box of lines, which are numbered from `first_line`."""
    caption = element("figcaption", f"{label} ", element("span", note, class_="dim"))
    rows = (
        element("span", *line, class_="line", data_number=number)
        for number, line in enumerate(lines, first_line)
    )
    return element("figure", caption, element("pre", *rows), data_label=label)
