"""A document's charts, which only a page shows. Their axes are logarithmic."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple


class Axis(NamedTuple):
    title: str
    label: Callable[[float], str]  # Words a tick.
    limit: float | None = None  # Drawn as a dashed line.


class Series(NamedTuple):
    name: str
    pen: int  # Chooses its colour and dashes.
    across: Sequence[float]
    up: Sequence[float] = ()


class Chart(NamedTuple):
    """Curves; or, with no `up`, a row for each series, from its low, middle and high values."""

    series: Sequence[Series]
    across: Axis
    up: Axis | None = None
