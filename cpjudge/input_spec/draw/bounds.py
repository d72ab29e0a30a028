"""The bounds of a spec that a set of inputs never reaches, each with an input that does."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from cpjudge.blob import Blob
from cpjudge.input_spec.check.reader import validate
from cpjudge.input_spec.check.tokens import InvalidInput, quoted
from cpjudge.input_spec.draw.attempt import LARGE, DrawFailed
from cpjudge.input_spec.draw.inputs import attempts, nearest_size, size_range
from cpjudge.input_spec.draw.plans import Pin, Plan, pins_of
from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.draw.sizes import size_is_length
from cpjudge.input_spec.expressions import names_in, shown_expression
from cpjudge.input_spec.nodes import InputField, Spec, shown_number
from cpjudge.input_spec.render import render

_End = Literal["low", "high"]


class Extreme(NamedTuple):
    variable: str
    end: _End
    text: str  # Such as "n never reaches 500".
    input: bytes  # A valid input that reaches it, and is otherwise small.


class _Reach(NamedTuple):
    """How far some inputs take a variable towards one bound. The greater one goes further."""

    is_at_bound: bool
    cell: int  # Negated for the low end.


def unreached(spec: Spec, inputs: Iterable[Blob]) -> list[Extreme]:
    """Each variable's minimum and maximum that no input reaches. The inputs must be valid.

    A bound such as the `n` of `1..n` is reached when the variable equals it in some input. Where
    requirements rule out the declared bound, the nearest value that can be drawn stands for it.
    A bound for which no input can be drawn is left out.
    """
    reaches, extremes = _reaches(spec, inputs), []
    for field, end in pins_of(spec):
        seen = reaches.get((field.name, field.line, end))
        if (seen and seen.is_at_bound) or not (found := _furthest_input(spec, field, end)):
            continue
        reach, data = found
        if seen and reach <= seen:  # The inputs already go as far as a draw can.
            continue
        if field.symbols:
            target = quoted(field.symbols[abs(reach.cell)])
        elif reach.is_at_bound and names_in(getattr(field, end)):
            target = shown_expression(getattr(field, end))
        else:
            target = shown_number(field.value_of(reach.cell if end == "high" else -reach.cell))
        extremes.append(Extreme(field.name, end, f"{field.name} never reaches {target}", data))
    return extremes


def seen_ranges(spec: Spec, inputs: Iterable[Blob]) -> dict[str, tuple[int, int]]:
    """The least and greatest cell of each variable, in those of the inputs that follow the spec."""
    ranges: dict[str, tuple[int, int]] = {}

    def note(field: InputField, cells: Sequence[int], low: int, high: int) -> None:
        ends = min(cells), max(cells), *ranges.get(field.name, ())
        ranges[field.name] = min(ends), max(ends)

    for data in inputs:
        with contextlib.suppress(InvalidInput):
            validate(spec, data, note)
    return ranges


def _reaches(spec: Spec, inputs: Iterable[Blob]) -> dict[tuple[str, int, str], _Reach]:
    """How far the inputs go towards each bound, by the field's name and line, and the end."""
    reaches: dict[tuple[str, int, str], _Reach] = {}

    def note(field: InputField, cells: Sequence[int], low: int, high: int) -> None:
        """`validate` calls this with the cells that it reads, and their bounds."""
        for end, cell, bound in (("low", -min(cells), -low), ("high", max(cells), high)):
            key, reach = (field.name, field.line, end), _Reach(cell == bound, cell)
            reaches[key] = max(reach, reaches.get(key, reach))

    for data in inputs:
        validate(spec, data, note)
    return reaches


@functools.lru_cache(maxsize=64)  # An input of the greatest size can take seconds to draw.
def _furthest_input(spec: Spec, field: InputField, end: _End) -> tuple[_Reach, bytes] | None:
    """The first input drawn that reaches the bound, or else the one that comes nearest."""
    best = None
    for size in _sizes(spec, field, end):
        drawn = attempts(spec, Plan(size, counts="least", pin=Pin(field, end)), Rng(0), most=30)
        with contextlib.suppress(DrawFailed):
            # A large input is slow to draw, so only one is tried.
            for record, _ in itertools.islice(drawn, 3 if (size or 0) < LARGE else 1):
                data = render(spec, record)
                reach = _reaches(spec, [Blob(data)]).get((field.name, field.line, end))
                if reach and reach.is_at_bound:
                    return reach, data
                if reach and (best is None or reach > best[0]):
                    best = reach, data
    return best


def _sizes(spec: Spec, field: InputField, end: _End) -> list[int | None]:
    """Sizes to try, from small to large. Some bounds, such as the most edges, need the largest."""
    if (sizes := size_range(spec)) is None:
        return [None]
    low, high = sizes
    if field.name == spec.size:
        # A bound that depends on other variables gives no one size to ask for.
        if names_in(getattr(field, end)):
            return [None]
        return [high if end == "high" else low]
    if not size_is_length(spec):
        return [None, low, high]
    wanted = (4, low, 40, LARGE, min(high, 10**6))
    return list(dict.fromkeys(nearest_size(spec, size) for size in wanted))
