"""A chart as inline SVG. The page's style sheet gives it its type and its greys."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element

from cpjudge.report.document import Axis, Chart, Series
from cpjudge.report.formats.elements import element
from cpjudge.report.text import safe, shorten

_COLOURS = (
    *("#3b7dd8", "#e8710a", "#2a9d5c", "#a855d8", "#0ea5b7"),
    *("#b59410", "#e0569b", "#8c6d52", "#7c8794", "#7cb518"),
)
_DASHES = ("none", "6 3", "2 3")
# The edges of the plot, in pixels. The labels stand around it.
_TOP, _RIGHT, _CURVES_LEFT, _ROWS_LEFT, _CURVES_BOTTOM = 24, 580, 95, 180, 380
_ROW_HEIGHT = 26
_PADDING = 1.3  # An axis goes on past its values by this factor.
_MOST_TICKS = 8
_LONGEST_NAME = 22

Point = tuple[float, float]


class _Scale(NamedTuple):
    """Maps the values from `low` to `high` to the pixels from `start` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def pixel(self, value: float) -> float:
        share = math.log(value / self.low) / math.log(self.high / self.low)
        return round(self.start + (self.end - self.start) * share, 1)

    def ticks(self) -> list[float]:
        """A few round values within the scale."""
        powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)))
        # The finest steps that give few enough marks are used. If none do, marks are skipped.
        for steps in ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1,)):
            marks = [step * 10.0**power for power in powers for step in steps]
            marks = [mark for mark in marks if self.low <= mark <= self.high]
            if len(marks) <= _MOST_TICKS:
                break
        return marks[:: math.ceil(len(marks) / _MOST_TICKS)]


def chart(chart: Chart) -> Element:
    """Curves if the chart has an axis `up`, or else rows. Bare numbers are offsets in pixels."""
    left = _CURVES_LEFT if chart.up else _ROWS_LEFT
    bottom = _CURVES_BOTTOM if chart.up else _TOP + _ROW_HEIGHT * len(chart.series)
    across = _scale([x for each in chart.series for x in each.across], chart.across, left, _RIGHT)
    shapes = [_label(chart.across.title, (left + _RIGHT) / 2, bottom + 45)]
    for tick in across.ticks():
        x = across.pixel(tick)
        shapes.append(_path([(x, _TOP), (x, bottom)], class_="tick"))
        shapes.append(_label(chart.across.label(tick), x, bottom + 20))
    if chart.across.limit:
        x = across.pixel(chart.across.limit)
        shapes += [_path([(x, _TOP), (x, bottom)], class_="bound"), _label("bound", x, _TOP - 6)]
    shapes += _curves(chart.series, across, chart.up) if chart.up else _rows(chart.series, across)
    title = f"{chart.up.title} against {chart.across.title}" if chart.up else chart.across.title
    box = f"0 0 {_RIGHT + 20} {bottom + 55}"
    return element("svg", *shapes, viewBox=box, role="img", aria_label=title, class_="chart")


def key(pen: int) -> Element:
    """A sample of a pen's line, to stand before a name."""
    sample = _path([(0, 4), (24, 4)], stroke_width=4, **_stroke(pen))
    return element("svg", sample, viewBox="0 0 24 8", aria_hidden="true", class_="key")


def _curves(curves: Sequence[Series], across: _Scale, axis: Axis) -> Iterator[Element]:
    """The upright axis with its title, ticks and limit, and then each curve with its points."""
    up = _scale([y for curve in curves for y in curve.up], axis, _CURVES_BOTTOM, _TOP)
    middle = (_TOP + _CURVES_BOTTOM) / 2
    yield element("g", _label(axis.title, 0, 0), transform=f"translate(14 {middle}) rotate(-90)")
    for tick in up.ticks():
        y = up.pixel(tick)
        yield _path([(across.start, y), (across.end, y)], class_="tick")
        yield _label(axis.label(tick), across.start - 8, y + 4, "end")
    if axis.limit:
        y = up.pixel(axis.limit)
        caption = _label(f"limit {axis.label(axis.limit)}", across.start + 4, y - 5, "start")
        yield element("g", _path([(across.start, y), (across.end, y)]), caption, class_="limit")
    for curve in curves:
        points = list(zip(map(across.pixel, curve.across), map(up.pixel, curve.up), strict=True))
        yield _path(points, stroke_width=2, **_stroke(curve.pen))
        for x, y in points:
            yield element("circle", cx=x, cy=y, r=2.5, fill=_stroke(curve.pen)["stroke"])


def _rows(rows: Sequence[Series], across: _Scale) -> Iterator[Element]:
    """For each series its name, a bar from its low to its high value, and a dot at the middle."""
    for at, row in enumerate(rows):
        y, colour = _TOP + _ROW_HEIGHT * (at + 0.5), _stroke(row.pen)["stroke"]
        low, middle, high = map(across.pixel, row.across)
        yield _label(shorten(safe(row.name), _LONGEST_NAME), across.start - 8, y + 4, "end")
        yield _path([(low, y), (high, y)], stroke=colour, stroke_width=3)
        yield element("circle", cx=middle, cy=y, r=5, fill=colour)


def _scale(values: list[float], axis: Axis, start: float, end: float) -> _Scale:
    """A logarithmic scale that covers the values and the axis's limit, with some room to spare."""
    if axis.limit:
        values = [*values, axis.limit]
    return _Scale(min(values) / _PADDING, max(values) * _PADDING, start, end)


def _stroke(pen: int) -> dict[str, str]:
    """The attributes of a pen's line. When the colours run out, they repeat with dashes."""
    turn, at = divmod(pen, len(_COLOURS))
    return {"stroke": _COLOURS[at], "stroke_dasharray": _DASHES[turn % len(_DASHES)]}


def _path(points: Sequence[Point], **attributes: object) -> Element:
    return element("polyline", points=" ".join(f"{x},{y}" for x, y in points), **attributes)


def _label(text: str, x: float, y: float, anchor: str = "middle") -> Element:
    return element("text", text, x=x, y=y, text_anchor=anchor)
