"""A parsed spec, and the values of one input that follows it."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from cpjudge.spec.expressions import Expression, Names, Number, Total, divide, evaluate


class Check(NamedTuple):
    """A requirement, kept at the first place in the input where it can be decided."""

    holds: Expression
    text: str
    line: int


class Field(NamedTuple):
    """One variable. Its values are integers, called cells, from `low` to `high`.

    A float's cell counts units of its last decimal, and a letter's or word's is its place in
    `symbols`. A `length` takes no room in the input: it is that of the string after it.
    A graph's shape is (vertices, edges), and its cells are the two ends of each edge.
    """

    name: str
    kind: Literal["int", "float", "text", "word", "length", "graph"]
    declared: str  # As typed, with the name.
    line: int
    low: Expression
    high: Expression
    shape: tuple[Expression, ...] = ()
    flags: frozenset[str] = frozenset()
    decimals: int = 0
    symbols: tuple[bytes, ...] = ()
    weights: Field | None = None
    totals: tuple[Total, ...] = ()  # Over its cells.
    checks: tuple[Check, ...] = ()
    hints: tuple[Check, ...] = ()  # What later fields need of it; these only guide drawing.

    @property
    def is_number(self) -> bool:
        """Whether expressions can use its name."""
        return not self.shape and self.kind != "word"

    @property
    def is_block(self) -> bool:
        """Whether it takes several lines."""
        return len(self.shape) == 2

    def bounds(self, names: Names) -> tuple[int, int]:
        """The least and greatest cell."""
        low, high = self.low, self.high
        low = names[low] if type(low) is str else low
        high = names[high] if type(high) is str else high
        if type(low) is int and type(high) is int and not self.decimals:
            return low, high
        scale = 10**self.decimals
        return math.ceil(evaluate(low, names) * scale), math.floor(evaluate(high, names) * scale)

    def value_of(self, cell: Number) -> Number:
        return divide(cell, 10**self.decimals) if self.decimals else cell

    def total_of(self, total: Total, cells: Sequence[int]) -> int:
        """In cells, for a sum, a minimum or a maximum."""
        match total.function:
            case "len":
                return len(cells)
            case "count":
                return cells.count(self.symbols.index(total.letter))
            case "sum":
                return sum(cells)
        return (min if total.function == "min" else max)(cells, default=0)

    def total_value(self, total: Total, figure: Number) -> Number:
        return figure if total.function in ("len", "count") else self.value_of(figure)

    def define(self, cells: Sequence[int], names: Names) -> None:
        """Give later expressions what they may use of this field."""
        if self.is_number:
            names[self.name] = self.value_of(cells[0])
        for total in self.totals:
            names[total.name] = self.total_value(total, self.total_of(total, cells))


class Line(NamedTuple):
    fields: tuple[Field, ...]


class Repeat(NamedTuple):
    key: int  # Tells it from the spec's other repeats and choices.
    line: int
    times: Expression
    body: tuple[Node, ...]
    totals: tuple[Total, ...] = ()  # Over its passes.
    checks: tuple[Check, ...] = ()


class Choice(NamedTuple):
    """A line in one of several forms. Its first token says which."""

    key: int
    line: int
    options: tuple[Line, ...]


Node: TypeAlias = Line | Repeat | Choice


class Spec(NamedTuple):
    path: Path
    line: int
    body: tuple[Node, ...]
    size: str | None  # The name of the size variable.


class Record(NamedTuple):
    """The values of an input, of one pass of a repeat, or of one choice."""

    cells: dict[str, list[int]]
    children: dict[int, list[Record]]  # By the key of the repeat or choice.
    option: int = 0


def nodes_in(body: Sequence[Node]) -> Iterator[Node]:
    for node in body:
        yield node
        if not isinstance(node, Line):
            yield from nodes_in(node.body if isinstance(node, Repeat) else node.options)


def fields_in(body: Sequence[Node]) -> Iterator[Field]:
    return (field for node in nodes_in(body) if isinstance(node, Line) for field in node.fields)


def count_of(length: Expression, names: Names) -> int:
    """A length or a number of passes. May raise ArithmeticError."""
    count = names[length] if isinstance(length, str) else evaluate(length, names)
    if count < 0 or count.denominator != 1:
        raise ArithmeticError(f"a length comes to {count}")
    return count.numerator


def add_pass(totals: Sequence[Total], names: Names, running: Names) -> None:
    """Bring a repeat's totals up to date with the pass that has just ended."""
    for total in totals:
        value = evaluate(total.of, names)
        running[total.name] = merged(total, running.get(total.name), value)


def merged(total: Total, so_far: Number | None, value: Number) -> Number:
    if so_far is None:
        return value
    if total.function == "min":
        return min(so_far, value)
    return max(so_far, value) if total.function == "max" else so_far + value


def define_totals(totals: Sequence[Total], running: Names, names: Names) -> None:
    for total in totals:
        names[total.name] = running.get(total.name, 0)


def shown_number(number: Number) -> str:
    """For messages. A fraction is written with decimals."""
    whole, part = divmod(round(max(number, -number) * 10**18), 10**18)
    if whole >= 10**40:
        return f"about {'-' if number < 0 else ''}10^{int(math.log10(whole))}"
    if number.denominator == 1:
        return str(number.numerator)
    return f"{'-' if number < 0 else ''}{whole}.{f'{part:018}'.rstrip('0') or '0'}"
