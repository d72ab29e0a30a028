"""From a layout and the tokens that it read to columns: all the values of each variable."""

from __future__ import annotations

import contextlib
import itertools
import operator
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from cpjudge.input_spec.infer.layout import Count, Kinds, Line, Loop, Node, Table, Token

if TYPE_CHECKING:
    from cpjudge.input_spec.infer.naming import Naming
    from cpjudge.input_spec.statement.variables import Variable

SMALL_TOP = 10  # How far a number may grow that was seen only a few times.
_DECIMAL = re.compile(rb"-?(?:0|[1-9]\d{0,30})(?:\.\d{1,30})?")


class Length(NamedTuple):
    text: str  # With {0} and {1} for the columns.
    columns: tuple[Column, ...]
    until: tuple[bytes, ...] | None = None  # As in Count. The text is then a range.

    @property
    def variable(self) -> Column | None:
        """The column that is the whole length, if there is no arithmetic."""
        return self.columns[0] if self.text == "{0}" else None

    def __str__(self) -> str:
        return self.text.format(*(column.name for column in self.columns))


@dataclass(eq=False)
class Scope:
    """The whole input, a repeat or an array. It has some passes for each pass of its parent."""

    parent: Scope | None
    counts: list[int]
    length: Length | None = None
    is_form: bool = False  # Whether it is the passes that have one kind of line.

    def is_within(self, other: Scope) -> bool:
        return self is other or bool(self.parent and self.parent.is_within(other))

    @property
    def is_tests(self) -> bool:
        """Whether the statement says that its passes are test cases."""
        count = self.length.variable if self.length else None
        return bool(count and count.variable and count.variable.counts_tests)


@dataclass(frozen=True, eq=False)
class Role:
    """What a count counts."""

    names: str  # Those that suit it, the best first.
    least: int  # Its least value, where too few were seen to tell.


class Bound(NamedTuple):
    """An earlier variable, plus a number."""

    column: Column
    offset: int = 0
    is_far: bool = False  # Whether the values stay so far below that a number bounds them too.

    def __str__(self) -> str:
        sign = "+" if self.offset > 0 else "-"
        return self.column.name + (f" {sign} {abs(self.offset)}" if self.offset else "")


@dataclass(eq=False)
class Column:
    """A variable, with a value for each pass of its scope."""

    scope: Scope
    kind: Literal["int", "float", "text"]
    values: list[Any]
    is_array: bool = False
    letters: Length | None = None  # The variable that gives each string's length.
    variable: Variable | None = None  # The statement's.
    is_tag: bool = False  # Whether it is the first word of a kind of line.
    is_alone: bool = False  # Whether its repeat has nothing else.
    # Later steps fill these in.
    name: str = ""
    role: Role | None = None
    low: Bound | None = None
    high: Bound | None = None

    @cached_property
    def least(self) -> Any:
        return min(self.values)

    @cached_property
    def most(self) -> Any:
        return max(self.values)

    @property
    def is_integer(self) -> bool:
        return self.kind == "int" and not self.is_array

    @property
    def is_listed(self) -> bool:
        """Whether one test case has many of it."""
        return self.is_array or not (self.scope.parent is None or self.scope.is_tests)

    @property
    def repeat(self) -> Scope | None:
        """The repeat whose rows it is in, unless that is of test cases."""
        scope = self.scope.parent if self.is_array else self.scope
        return scope if scope and scope.length and not scope.is_tests else None

    @property
    def is_matrix(self) -> bool:
        return self.is_array and self.is_alone and self.kind != "text"

    @property
    def length(self) -> Length:
        """That of its array, or of its repeat."""
        assert self.scope.length is not None
        return self.scope.length

    def groups(self) -> Iterator[list[Any]]:
        """The values of each array, or of each run of its repeat."""
        ends = itertools.accumulate(self.scope.counts, initial=0)
        return (self.values[start:end] for start, end in itertools.pairwise(ends))

    def spread(self, scope: Scope | None) -> Iterable[Any]:
        """Its value in each pass of a scope that lies within its own."""
        if scope is self.scope or scope is None:
            return self.values
        runs = map(itertools.repeat, self.spread(scope.parent), scope.counts)
        return itertools.chain.from_iterable(runs)

    def always(self, compare: Callable[[Any, Any], bool], other: Column) -> bool:
        """Whether `compare(value, bound)` always holds, where an earlier column gives the bound."""
        if other.scope is self.scope:
            return all(map(compare, self.values, other.values))
        # A whole group has one bound, so only its extreme value needs comparing.
        pick = min if compare in (operator.ge, operator.gt) else max
        pairs = zip(self.groups(), other.spread(self.scope.parent), strict=True)
        return all(compare(pick(group), bound) for group, bound in pairs if group)


class Row(NamedTuple):
    """A line."""

    columns: list[Column]
    known: list[Column]  # The single integers of earlier lines, which its bounds may use.


@dataclass(eq=False)
class Block:
    """A repeat. If it has kinds, its body holds a row for each."""

    scope: Scope
    length: Length
    body: list[Item] = field(default_factory=list)
    has_kinds: bool = False

    @property
    def rows(self) -> list[Row]:
        return [item for item in self.body if isinstance(item, Row)]

    @property
    def row(self) -> Row | None:
        """The line that is repeated, if it is only that."""
        first = self.body[0]
        return first if len(self.body) == 1 and isinstance(first, Row) else None


Item: TypeAlias = Row | Block


def items_in(items: Sequence[Item]) -> Iterator[Item]:
    for item in items:
        yield item
        if isinstance(item, Block):
            yield from items_in(item.body)


def to_columns(nodes: Sequence[Node], naming: Naming, table: Table, inputs: int) -> list[Item]:
    """The layout as rows and blocks of columns. `table` is what it read from so many inputs."""
    return _Builder(naming, table).body(nodes, Scope(None, [1] * inputs), [])


class _Builder:
    """Turns a table into columns. `known` is always the single integers of earlier lines."""

    def __init__(self, naming: Naming, table: Table) -> None:
        self.naming = naming
        self.table = table
        self.columns: dict[Token, Column] = {}
        self.counting: set[Column] = set()  # The columns that already give some length.

    def body(self, nodes: Sequence[Node], scope: Scope, known: list[Column]) -> list[Item]:
        items: list[Item] = []
        for node in nodes:
            if isinstance(node, Loop):
                items.append(self.block(node, scope, known))
            elif isinstance(node, Line):
                items.append(row := self.row(node, scope, known))
                known = known + [column for column in row.columns if column.is_integer]
        return items

    def length(self, count: Count, seen: list[int]) -> Length:
        """The count in terms of columns. With no count, it is a range round those `seen`."""
        if count.until is not None:
            return Length(f"{min(1, *seen)}..{max(SMALL_TOP, *seen)}", (), count.until)
        columns = tuple(self.columns[token] for token in count.tokens)
        for column in columns:
            if column.kind != "int":  # A count may be written as 007.
                column.kind, column.values = "int", list(map(int, column.values))
        self.counting.update(columns)
        return Length(count.text, columns)

    def block(self, repeat: Loop, outer: Scope, known: list[Column]) -> Block:
        """A repeat's columns. Each kind of line gets its own row, which starts with its tag."""
        length = self.length(repeat.count, self.table.counts[repeat])
        block = Block(Scope(outer, self.table.counts[repeat], length), length)
        if not isinstance(kinds := repeat.body[0], Kinds):
            block.body = self.body(repeat.body, block.scope, known)
            if block.row and len(block.row.columns) == 1 and not block.scope.is_tests:
                block.row.columns[0].is_alone = length.until is None
            return block
        block.has_kinds = True
        rows = self.table.rows[kinds]
        tags = Column(block.scope, "text", [row[0] for row in rows])
        tallies = list(map(Counter, tags.groups()))
        for tag, width in sorted(self.table.widths[kinds].items()):
            scope = Scope(outer, [tally[tag] for tally in tallies], is_form=True)
            alike = [row for row in rows if row[0] == tag]
            columns = [Column(scope, "text", [tag], is_tag=True)]
            for at, variable in enumerate(self.naming.form(tag, width) or [None] * (width - 1), 1):
                columns.append(self.column([row[at] for row in alike], scope, known, variable))
                columns[-1].variable = variable
            block.body.append(Row(columns, known))
        return block

    def row(self, line: Line, scope: Scope, known: list[Column]) -> Row:
        """A column for each token of the line."""
        columns: list[Column] = []
        for token in line.tokens:
            words, variable = self.table.values.pop(token, []), self.naming.variables.get(token)
            if token.length:
                counts = self.table.counts[token]
                array = Scope(scope, counts, self.length(token.length, counts))
                column = self.column(words, array, [], variable)
                column.is_array = True
            elif token.is_text:
                column = Column(scope, "text", words)
            else:
                before = [column for column in columns if column.is_integer]
                column = self.column(words, scope, known + before, variable)
            column.variable = variable
            self.columns[token] = column
            columns.append(column)
        return Row(columns, known)

    def column(
        self, tokens: list[bytes], scope: Scope, known: list[Column], variable: Variable | None
    ) -> Column:
        """The tokens as integers, else as decimals, else as text, unless the statement says."""
        kind = variable.kind if variable else ""
        counts = variable.counts if variable else []
        stated = [c for c in known if c.variable and c.variable.name in counts]
        letters = self.string_length(tokens, scope, stated) or self.string_length(
            tokens, scope, known
        )
        is_string = kind == "text" or (not kind and _are_digit_strings(tokens, bool(letters)))
        joined = b" ".join([b"", *tokens, b""])  # The first token too has a space before it.
        others = joined.translate(None, b"0123456789- ")  # The characters that no integer has.
        if not others and not is_string and kind != "float":
            # A number with a leading zero, or with very many digits, is a string.
            is_plain = not re.search(rb" 0\d", joined) and max(map(len, tokens), default=0) < 40
            if is_plain:
                with contextlib.suppress(ValueError):
                    # Arrays that were all empty get a 0, so that `least` and `most` exist.
                    return Column(scope, "int", list(map(int, tokens)) or [0])
        is_real = (others or kind == "float") and not (is_string or others.strip(b"."))
        if is_real and tokens and all(map(_DECIMAL.fullmatch, tokens)):
            return Column(scope, "float", list(map(Decimal, joined.decode().split())))
        if not letters:
            return Column(scope, "text", tokens)
        self.counting.add(letters)
        return Column(scope, "text", tokens, letters=Length("{0}", (letters,)))

    def string_length(
        self, tokens: list[bytes], scope: Scope, known: list[Column]
    ) -> Column | None:
        """The earlier number that gives the tokens' lengths, if possible one that is unused."""
        for column in sorted(known, key=lambda column: column in self.counting):
            lengths = column.spread(scope)
            # A number that is always 1 would match any single characters by chance.
            if column.most > 1 and all(map(operator.eq, map(len, tokens), lengths)):
                return column
        return None


def _are_digit_strings(tokens: list[bytes], is_counted: bool) -> bool:
    """Whether digits are likelier a string than a number. An earlier number may be their count."""
    lengths = set(map(len, tokens))
    is_binary = not b"".join(tokens).translate(None, b"01")
    if not is_counted:  # People type 1000 and 1111 as numbers, but not 10110.
        return is_binary and any(len(token) > 4 and b"01" in token for token in tokens[:100])
    # Long, varied or many lengths are unlikely to have matched that number by chance.
    return is_binary or max(lengths) > 4 or len(lengths) > 2 or len(tokens) > 5
