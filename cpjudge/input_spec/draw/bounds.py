"""The bounds of a spec that a set of inputs never reaches, each with an input that does."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal, NamedTuple

from cpjudge.blob import Blob
from cpjudge.input_spec.check.reader import validate
from cpjudge.input_spec.check.tokens import quoted
from cpjudge.input_spec.draw.fields import DrawFailed
from cpjudge.input_spec.draw.inputs import attempts, nearest_size, size_range
from cpjudge.input_spec.draw.records import DrawOptions, Pin
from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.draw.sizes import facts_of
from cpjudge.input_spec.draw.values import Distribution
from cpjudge.input_spec.expressions import names_in, shown_expression
from cpjudge.input_spec.nodes import InputField, Spec, fields_in, shown_number
from cpjudge.input_spec.render import render

_End = Literal["low", "high"]
_Key = tuple[str, int, _End]


class Extreme(NamedTuple):
    variable: str
    end: _End
    text: str  # Such as "n never reaches 500".
    input: bytes  # A valid input that reaches it, and is otherwise small.


class _BoundsReached:
    """How far the inputs so far take each variable towards each bound."""

    def __init__(self, spec: Spec, inputs: Iterable[Blob]) -> None:
        self.at_bound: set[_Key] = set()
        self.furthest: dict[_Key, int] = {}  # Negated for the low end, so that more is further.
        for data in inputs:
            validate(spec, data, self.note)

    def note(self, field: InputField, cells: Sequence[int], low: int, high: int) -> None:
        ends: list[tuple[_End, int, int]] = [
            ("low", -min(cells), -low),
            ("high", max(cells), high),
        ]
        for end, reached, bound in ends:
            key = (field.name, field.line, end)
            self.furthest[key] = max(reached, self.furthest.get(key, reached))
            if reached == bound:
                self.at_bound.add(key)


def unreached(spec: Spec, inputs: Iterable[Blob]) -> list[Extreme]:
    """Each variable's minimum and maximum that no input reaches. The inputs must be valid.

    A bound such as the `n` of `1..n` is reached when the variable equals it in some input. Where
    requirements rule out the declared bound, the nearest value that can be drawn stands for it.
    A bound for which no input can be drawn is left out.
    """
    seen = _BoundsReached(spec, inputs)
    extremes = []
    for pin in _pins(spec):
        field, end = pin
        key = (field.name, field.line, end)
        if key in seen.at_bound or (found := _input_reaching(spec, pin)) is None:
            continue
        data, reach = found
        cell = reach.furthest[key]
        if key not in reach.at_bound and cell <= seen.furthest.get(key, cell - 1):
            continue
        if field.symbols:
            target = quoted(field.symbols[abs(cell)])
        elif key in reach.at_bound and names_in(getattr(field, end)):
            target = shown_expression(getattr(field, end))
        else:
            target = shown_number(field.value_of(cell if end == "high" else -cell))
        extremes.append(Extreme(field.name, end, f"{field.name} never reaches {target}", data))
    return extremes


def corner(spec: Spec, size: int) -> bytes | None:
    """An input of this size with every value at its greatest, where sums and products overflow."""
    options = DrawOptions(
        nearest_size(spec, size) if spec.size else None, Distribution("top", 1, 0.0), "level"
    )
    with contextlib.suppress(DrawFailed):
        return render(spec, next(attempts(spec, Rng(0), options, 5))[0])
    return None


def _pins(spec: Spec) -> Iterator[Pin]:
    for field in fields_in(spec.body):
        measured = field.weights if field.kind == "graph" else field
        if measured and not measured.flags & {"permutation", "parents"}:
            yield Pin(measured, "low")
            if measured.low != measured.high:
                yield Pin(measured, "high")


@functools.lru_cache(maxsize=64)  # An input of the greatest size can take seconds to draw.
def _input_reaching(spec: Spec, pin: Pin) -> tuple[bytes, _BoundsReached] | None:
    """The first input drawn that reaches the bound, or else the one that comes nearest."""
    key = (pin.field.name, pin.field.line, pin.end)
    best: tuple[bytes, _BoundsReached] | None = None
    for size in _sizes(spec, pin):
        options = DrawOptions(size, counts="least", pin=pin)
        with contextlib.suppress(DrawFailed):
            drawn = attempts(spec, Rng(0), options, 30)
            for record, _ in itertools.islice(drawn, 3 if (size or 0) < 1000 else 1):
                data = render(spec, record)
                reach = _BoundsReached(spec, [Blob(data)])
                if key in reach.at_bound:
                    return data, reach
                if key in reach.furthest and not (
                    best and best[1].furthest[key] >= reach.furthest[key]
                ):
                    best = data, reach
    return best


def _sizes(spec: Spec, pin: Pin) -> list[int | None]:
    """Sizes to try, from small to large. Some bounds, such as the most edges, need the largest."""
    sizes = size_range(spec)
    if sizes and pin.field.name == spec.size:
        return [None if names_in(getattr(pin.field, pin.end)) else sizes[pin.end == "high"]]
    if sizes is None or spec.size not in facts_of(spec).counts:
        return [None, *(sizes or ())]
    low, high = sizes
    wanted = (4, low, 40, 1000, min(high, 10**6))
    return list(dict.fromkeys(nearest_size(spec, size) for size in wanted))
