"""Charts as inline SVG, drawn by leather. A page's style sheet gives them their type and greys."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple
from xml.etree import ElementTree

import leather  # type: ignore[import-untyped]
from markupsafe import Markup

from cpjudge.report.text import safe, shorten

_COLOURS = (
    *("#3b7dd8", "#e8710a", "#2a9d5c", "#a855d8", "#0ea5b7"),
    *("#b59410", "#e0569b", "#8c6d52", "#7c8794", "#7cb518"),
)
_DASHES = ("none", "6 3", "2 3")
_LIMIT_COLOUR = "#d93440"
_WIDTH = 600
_ROW_HEIGHT = 26
_MOST_TICKS = 8
_LONGEST_NAME = 22

Label = Callable[[float], str]


class Pen(NamedTuple):
    colour: str
    dashes: str


class Span(NamedTuple):
    name: str
    low: float
    middle: float
    high: float
    pen: Pen


class Series(NamedTuple):
    points: Sequence[tuple[float, float]]
    pen: Pen


def pen(index: int) -> Pen:
    turn, at = divmod(index, len(_COLOURS))
    return Pen(_COLOURS[at], _DASHES[turn % len(_DASHES)])


def interval_chart(spans: Sequence[Span], title: str, label: Label) -> Markup:
    """A row for each span, the first on top, on a logarithmic axis."""
    chart = leather.Chart()
    across = _Logarithmic([end for span in spans for end in (span.low, span.high)])
    chart.set_x_scale(across)
    chart.add_x_axis(tick_formatter=lambda value, *_: label(value), name=title)
    rows = list(range(len(spans), 0, -1))
    names = [shorten(safe(span.name), _LONGEST_NAME) for span in spans]
    chart.set_y_scale(leather.Ordinal(rows[::-1]))
    chart.add_y_axis(rows, lambda _, index, count: names[index])
    for row, span in zip(rows, spans, strict=True):
        _add(chart, [(span.low, row), (span.high, row)], _Line(span.pen.colour, 3))
        _add(chart, [(span.middle, row)], _Dots(span.pen.colour, 5))
    return _svg(chart, title, 110 + _ROW_HEIGHT * len(spans))


def growth_chart(
    curves: Sequence[Series], titles: tuple[str, str], label: Label, limit: float, bound: int | None
) -> Markup:
    """Log-log curves, with the limit drawn across and the problem's bound drawn down."""
    sizes = [size for curve in curves for size, _ in curve.points] + ([bound] if bound else [])
    costs = [cost for curve in curves for _, cost in curve.points]
    across, up = _Logarithmic(sizes), _Logarithmic([*costs, limit * 1.5])
    chart = leather.Chart()
    chart.set_x_scale(across)
    chart.set_y_scale(up)
    chart.add_x_axis(tick_formatter=lambda value, *_: _compact(value), name=titles[0])
    chart.add_y_axis(tick_formatter=lambda value, *_: label(value), name=titles[1])
    edges = [(across.low, limit), (across.high, limit)]
    _add(chart, edges, _Rule(f"limit {label(limit)}", _LIMIT_COLOUR))
    if bound:
        _add(chart, [(bound, up.high), (bound, up.low)], _Rule("bound", "#7c8794"))
    for curve in curves:
        _add(chart, curve.points, _Line(curve.pen.colour, 2, curve.pen.dashes))
        _add(chart, curve.points, _Dots(curve.pen.colour, 2.5))
    return _svg(chart, f"{titles[1]} against {titles[0]}", 440)


class _Logarithmic(leather.Scale):  # type: ignore[misc]
    def __init__(self, values: Sequence[float]) -> None:
        self.low, self.high = min(values) / 1.3, max(values) * 1.3

    def contains(self, value: float) -> bool:
        return self.low <= value <= self.high

    def project(self, value: float, start: float, end: float) -> float:
        share = math.log(value / self.low) / math.log(self.high / self.low)
        return round(start + (end - start) * share, 1)

    def ticks(self) -> list[float]:
        powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)))
        for steps in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1,)):
            marks = [step * 10.0**power for power in powers for step in steps]
            marks = [mark for mark in marks if self.contains(mark)]
            if len(marks) <= _MOST_TICKS:
                break
        return marks[:: math.ceil(len(marks) / _MOST_TICKS)]


class _Unlisted:
    """The page has the legend, where names can wrap."""

    def legend_to_svg(self, *_: object) -> list[object]:
        return []


class _Line(_Unlisted, leather.Line):  # type: ignore[misc]
    pass


class _Dots(_Unlisted, leather.Dots):  # type: ignore[misc]
    pass


class _Rule(_Line):
    """A dashed line with a caption at its start."""

    def __init__(self, caption: str, colour: str) -> None:
        super().__init__(colour, 1.5, "5 4")
        self._caption, self._colour = caption, colour

    def to_svg(self, width: float, height: float, across: Any, up: Any, *rest: Any) -> Any:
        group = super().to_svg(width, height, across, up, *rest)
        start = next(rest[0].data())
        x, y = across.project(start.x, 0, width), up.project(start.y, height, 0)
        # A caption in the right half ends at its line, and one at the top hangs below the edge.
        anchor, x = ("end", x - 4) if x > width / 2 else ("start", x + 4)
        place = {"x": str(x), "y": str(max(y - 5, 12)), "text-anchor": anchor}
        place |= {"class": "caption", "fill": self._colour}
        ElementTree.SubElement(group, "text", place).text = self._caption
        return group


def _add(chart: Any, points: Sequence[tuple[float, float]], shape: object) -> None:
    chart.add_series(leather.Series(points), shape)


def _svg(chart: Any, description: str, height: int) -> Markup:
    """ElementTree escapes all text, so the result may go into a page as it is."""
    facts = {"viewBox": f"0 0 {_WIDTH} {height}", "role": "img", "aria-label": description}
    root = ElementTree.Element("svg", facts | {"class": "chart"})
    root.append(chart.to_svg_group(_WIDTH, height))
    return Markup(ElementTree.tostring(root, "unicode"))


def _compact(size: float) -> str:
    if size >= 1e9:
        return f"{size:.0e}".replace("e+0", "e").replace("e+", "e")
    return f"{size / 1e6:g}M" if size >= 1e6 else f"{size / 1e3:g}k" if size >= 1e3 else f"{size:g}"
