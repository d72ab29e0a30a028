"""A parsed spec, and the values of one input that follows it."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from cpjudge.input_spec.expressions import (
    Columns,
    Expression,
    Names,
    Number,
    OutOfRange,
    Total,
    column_of,
    divide,
    evaluate,
    names_in,
    subscripts_in,
)

FOLDS: dict[str, Callable[[Iterable[Number]], Number]] = {"sum": sum, "min": min, "max": max}


class Condition(NamedTuple):
    """Something that must be true. It is kept on the first node where its names are all known."""

    holds: Expression
    text: str
    line: int
    indices: tuple[str, ...] = ()  # It must hold for every value of these, as i in `a[i] != i`.
    # The least and greatest number of those values at which it must fail, for `count(...) == 1`.
    exceptions: tuple[int, float] = (0, 0)

    @property
    def is_count(self) -> bool:
        return self.exceptions != (0, 0)

    @property
    def names(self) -> list[str]:
        return [name for name in names_in(self.holds) if name not in self.indices]

    def is_met(self, names: Names) -> bool:
        """Whether it holds, or a subscript lies outside its array. May raise ArithmeticError."""
        if self.indices:
            least, most = self.exceptions
            enough = least if most == math.inf else int(most) + 1  # No more need be counted.
            return least <= sum(1 for _ in itertools.islice(self.failures(names), enough)) <= most
        try:
            return bool(evaluate(self.holds, names))
        except OutOfRange:
            return True

    def index_ends(self, names: Names) -> dict[str, int]:
        """The greatest value of each index."""
        ends = dict.fromkeys(self.indices, 0)
        for name, *subscripts in subscripts_in(self.holds):
            for subscript, length in zip(subscripts, names[str(name)].shape, strict=True):
                for index in ends.keys() & names_in(subscript):
                    ends[index] = max(ends[index], length)
        return ends

    def failures(self, names: Names) -> Iterator[None]:
        """Yields once for each value of the indices that breaks it, with those set in `names`."""
        ends = self.index_ends(names)
        at_one_place = self._replace(indices=())
        places = itertools.product(*(range(1, end + 1) for end in ends.values()))
        # Most batches hold throughout, and evaluating a whole batch as columns shows that faster.
        for batch in in_batches(places, length=512):
            columns = dict(zip(self.indices, map(list, zip(*batch, strict=True)), strict=True))
            try:
                if all(column_of(self.holds, columns, names, len(batch))):
                    continue
            except ArithmeticError:
                pass  # Only evaluating at each place can tell whether this matters.
            for values in batch:
                names.update(zip(self.indices, values, strict=True))
                if not at_one_place.is_met(names):
                    yield


class Rule(NamedTuple):
    """What must hold between the passes of a repeat, such as `distinct(x, y)`."""

    kind: str  # One of RULES.
    of: tuple[Expression, ...]
    text: str
    line: int
    optional: tuple[str, ...] = ()  # Those of its names that only some forms of a OneOf have.

    @property
    def is_order(self) -> bool:
        return self.kind in ("sorted", "increasing")


class InputField(NamedTuple):
    """One variable. Its values are integers, called cells, from `low` to `high`.

    A float's cell counts units of its last decimal, and a letter's or word's is its place in
    `symbols`. A `length` takes no room in the input: it is that of the string after it, or by its
    flags the number of "tokens" or of "passes". A graph's shape is (vertices, edges), and its
    cells are the two ends of each edge, numbered from 1 even if the input counts "from 0".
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
    symbols: Sequence[bytes] = ()
    weights: InputField | None = None
    path: tuple[Expression | None, ...] = ()  # Where a graph has a path from and to. None is all.
    later_tokens: int = 0  # How many tokens follow those that this length counts, on their line.
    keeps_elements: bool = False  # Whether some expression needs its Elements.
    totals: tuple[Total, ...] = ()  # Those that are worked out from its cells.
    checks: tuple[Condition, ...] = ()
    lookahead: tuple[Condition, ...] = ()  # What later fields need of it. Only drawing uses this.

    @property
    def is_number(self) -> bool:
        """Whether expressions can use its name."""
        return not self.shape and self.kind != "word"

    @property
    def elements_name(self) -> str:
        return f"[{self.name}]"

    @property
    def first_vertex(self) -> int:
        return 0 if "from 0" in self.flags else 1

    def path_ends(self, names: Names) -> list[int | None]:
        """The vertices of `path`, numbered from 1. May raise ArithmeticError."""
        vertices, shift = count_of(self.shape[0], names), 1 - self.first_vertex
        ends = [None if end is None else count_of(end, names) + shift for end in self.path]
        if not all(end is None or 1 <= end <= vertices for end in ends):
            raise ArithmeticError(f"the path in {self.name} has an end that is no vertex")
        return ends

    @property
    def is_block(self) -> bool:
        """Whether it takes several lines."""
        return len(self.shape) == 2

    def bounds(self, names: Names) -> tuple[int, int]:
        """The least and greatest cell."""
        low, high = self.low, self.high  # This runs for each value, so it avoids calls.
        low = names[low] if type(low) is str else low
        high = names[high] if type(high) is str else high
        low = evaluate(low, names) if type(low) is not int else low
        high = evaluate(high, names) if type(high) is not int else high
        if type(low) is int and type(high) is int and not self.decimals:
            return low, high
        scale = 10**self.decimals
        return math.ceil(low * scale), math.floor(high * scale)

    def value_of(self, cell: Number) -> Number:
        """The cell as expressions see it."""
        return divide(cell, 10**self.decimals) if self.decimals else cell

    def total_of(self, total: Total, cells: Sequence[int]) -> int:
        """The total over these cells. A sum, minimum or maximum is itself a cell."""
        if total.function == "count":
            return cells.count(self.symbols.index(total.letter))
        if total.function == "len":
            return len(cells)
        return FOLDS[total.function](cells or [0])  # type: ignore[return-value]

    def total_value(self, total: Total, cells: Sequence[int]) -> Number:
        """The total over these cells, as expressions see it."""
        figure = self.total_of(total, cells)
        return figure if total.function in ("len", "count") else self.value_of(figure)

    def define(self, cells: Sequence[int], names: Names) -> None:
        """Add this field's value and totals to `names`, for later expressions to use."""
        if self.is_number:
            names[self.name] = self.value_of(cells[0])
        for total in self.totals:
            names[total.name] = self.total_value(total, cells)
        if self.keeps_elements:
            names[self.elements_name] = Elements(self, cells, names)


class Elements:
    """The cells of a variable, as subscripts and rules see them."""

    def __init__(self, field: InputField, cells: Sequence[int], names: Names) -> None:
        self.field = field
        self.cells = cells
        self.shape = [count_of(length, names) for length in field.shape]
        self.width = self.shape[-1] if self.shape else 1
        self.letters = b"".join(field.symbols) if field.kind == "text" else b""

    def place(self, first: Number, second: Number | None = None) -> int:
        """The place in `cells` for these subscripts, which count from 1. Raises OutOfRange."""
        if type(first) is int and 1 <= first <= self.shape[0]:
            if second is None:
                return first - 1
            if type(second) is int and 1 <= second <= self.width:
                return (first - 1) * self.width + second - 1
        raise OutOfRange(f"a subscript lies outside {self.field.name}")

    def at(self, first: Number, second: Number | None = None) -> Number:
        """The value at these subscripts. That of a character is its code."""
        cell = self.cells[self.place(first, second)]
        return self.letters[cell] if self.letters else self.field.value_of(cell)

    def key(self) -> Any:
        """A value that compares as the whole array or string does."""
        if self.letters:
            # Each cell becomes its letter. `translate` needs a table of 256 bytes.
            return bytes(self.cells).translate(self.letters.ljust(256))
        if self.field.is_number:
            return self.field.value_of(self.cells[0])
        if not self.shape:  # A word compares by its place in `symbols`. Its text is for messages.
            return self.cells[0], self.field.symbols[self.cells[0]].decode()
        return tuple(self.cells)


class InputLine(NamedTuple):
    """A line of input. Where several strings share a line, that line is in parts."""

    fields: tuple[InputField, ...]
    starts: bool = True  # Whether this part starts its line.
    ends: bool = True

    @property
    def is_block(self) -> bool:
        return len(self.fields) == 1 and len(self.fields[0].shape) == 2


class Repeat(NamedTuple):
    """Lines that come several times. Each time is called a pass."""

    key: int  # No other Repeat or OneOf in the spec has the same.
    line: int
    times: Expression
    body: tuple[Node, ...]
    totals: tuple[Total, ...] = ()  # Those that are worked out over all its passes.
    checks: tuple[Condition, ...] = ()
    rules: tuple[Rule, ...] = ()
    index_name: str | None = None  # The name for the number of the pass, which counts from 1.
    counter: InputField | None = None  # The length that `times` names, if the input has no count.
    until: bytes = b""  # The line that then follows the last pass. Empty for the input's end.
    within_line: bool = False  # Whether its passes are the strings on one line.


class OneOf(NamedTuple):
    """A line in one of several forms. It starts the line, whose first token says which form."""

    key: int
    line: int
    options: tuple[InputLine, ...]


Node: TypeAlias = InputLine | Repeat | OneOf


class Spec(NamedTuple):
    path: Path
    line: int
    body: tuple[Node, ...]
    size: str | None  # The name of the size variable.
    source: str = ""  # All that it was parsed from, as a key for the cache.


class Record(NamedTuple):
    """The values of an input, of one pass of a repeat, or of one choice."""

    cells: dict[str, list[int]]
    children: dict[int, list[Record]]  # By the key of the repeat or choice.
    option: int = 0
    text: bytes = b""  # A draw keeps all the passes of a long repeat in one record, as text.


def in_batches(items: Iterable[Any], length: int) -> Iterator[list[Any]]:
    """The items in lists of this length. The last list may be shorter."""
    rest = iter(items)
    while batch := list(itertools.islice(rest, length)):
        yield batch


def clamp(value: int, low: int, high: int) -> int:
    value = high if value > high else value  # This is much faster than `min` and `max`.
    return low if value < low else value


def nodes_in(body: Sequence[Node]) -> Iterator[Node]:
    """Every node, with those inside repeats and the forms of each OneOf."""
    for node in body:
        yield node
        if not isinstance(node, InputLine):
            yield from nodes_in(node.body if isinstance(node, Repeat) else node.options)


def fields_in(body: Sequence[Node]) -> Iterator[InputField]:
    return (
        field for node in nodes_in(body) if isinstance(node, InputLine) for field in node.fields
    )


def repeats_in(body: Sequence[Node]) -> list[Repeat]:
    return [node for node in nodes_in(body) if isinstance(node, Repeat)]


def count_of(length: Expression, names: Names) -> int:
    """A length or a number of passes. May raise ArithmeticError."""
    count = names[length] if isinstance(length, str) else evaluate(length, names)
    if count < 0 or count.denominator != 1:
        raise ArithmeticError(f"a length comes to {count}")
    return count.numerator


def add_pass(totals: Sequence[Total], names: Names, running: Names, times: int = 1) -> None:
    """Bring a repeat's totals up to date with the pass that has just ended, `times` over."""
    for total in totals:
        value = evaluate(total.of, names)
        add_to_total(total, value * times if total.function == "sum" else value, running)


def add_passes(
    totals: Sequence[Total], columns: Columns, passes: int, names: Names, running: Names
) -> None:
    """Add many passes, given as columns, to the totals. After an ArithmeticError, none is added."""
    values = [FOLDS[each.function](column_of(each.of, columns, names, passes)) for each in totals]
    for total, value in zip(totals, values, strict=True):
        add_to_total(total, value, running)


def add_to_total(total: Total, value: Number, running: Names) -> None:
    """Combine one more value with the total so far, which `running` holds."""
    if total.name in running:
        value = FOLDS.get(total.function, sum)((running[total.name], value))
    running[total.name] = value


def define_totals(totals: Sequence[Total], running: Names, names: Names) -> None:
    """Give the finished totals their names. One over nothing is 0."""
    for total in totals:
        names[total.name] = running.get(total.name, 0)


def shown_number(number: Number) -> str:
    """The number for a message. A fraction gets decimals, and a huge number is rounded."""
    whole, part = divmod(round(max(number, -number) * 10**18), 10**18)
    sign = "-" if number < 0 else ""
    if whole >= 10**40:
        return f"about {sign}10^{int(math.log10(whole))}"
    if number.denominator == 1:
        return str(number.numerator)
    return f"{sign}{whole}.{f'{part:018}'.rstrip('0') or '0'}"
