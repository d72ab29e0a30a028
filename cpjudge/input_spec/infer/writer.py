"""From columns to the YAML of a spec: each variable's name, type and bounds, and the size."""

from __future__ import annotations

import itertools
import json
import operator
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from cpjudge.input_spec.infer import numbers, rules, strings
from cpjudge.input_spec.infer.columns import Block, Column, Item, Row, items_in
from cpjudge.input_spec.infer.numbers import shown
from cpjudge.input_spec.infer.roles import VERTICES, Namer, assign_roles

GUESSED = "guessed"


class _Text(NamedTuple):
    """A line of the YAML."""

    code: str
    comment: str = ""


def write_spec(items: list[Item], down_to_one: bool, checked: Mapping[str, tuple[int, int]]) -> str:
    """The spec's YAML, with the comments lined up."""
    writer = _Writer(items, down_to_one, checked)
    lines = [_Text("input:"), *_indented(writer.body(items))]
    if writer.conditions:
        lines.append(_Text("require:"))
        lines += [_Text(f"  - {_quoted(condition)}", GUESSED) for condition in writer.conditions]
    if size := writer.size():
        lines.append(_Text(f"size: {size}"))
    # A long line does not push all the other comments to the right.
    width = max((len(code) for code, comment in lines if comment and len(code) < 50), default=0)
    return "".join(f"{code:{width}}  # {note}\n" if note else f"{code}\n" for code, note in lines)


def _indented(lines: Iterable[_Text], first: str = "  ") -> Iterator[_Text]:
    """The lines, indented by two. The first starts with `first`, such as a list's dash."""
    for at, (code, comment) in enumerate(lines):
        yield _Text(("  " if at else first) + code, comment)


def _entry(name: str, declaration: str, comment: str = GUESSED) -> _Text:
    return _Text(f"{name}: {_quoted(declaration)}", comment)


def _quoted(text: str) -> str:
    """The text, in quotes if YAML would misread it."""
    # The pattern finds what starts a comment or ends a key, and a first character such as `-`.
    return json.dumps(text) if re.search(r" #|: |:$|^[^\w]", text) else text


def _saw(least: object, most: object, what: str = "") -> str:
    """The comment that gives the range that the inputs showed."""
    return f"{GUESSED}: saw {what}{least}" + (f"..{most}" if least != most else "")


class _Writer:
    """Its methods give the lines for a part of the input, and add to `conditions` on the way."""

    def __init__(
        self, items: list[Item], down_to_one: bool, checked: Mapping[str, tuple[int, int]]
    ) -> None:
        self.checked = checked
        self.down_to_one = down_to_one
        self.graphs = assign_roles(items)
        rows = (item for item in items_in(items) if isinstance(item, Row))
        self.columns = [column for row in rows for column in row.columns]
        self.names = Namer(self.columns)
        self.conditions: list[str] = []
        self.has_open_repeat = False  # Whether the input gives no count for some repeat.
        self.free_strings: list[Column] = []  # Those whose length the input does not give.

    def size(self) -> str | None:
        """The count that is not of test cases, else a free length, else the greatest number."""
        if counts := [column.name for column in self.columns if column.role]:
            # `n` is the first choice, and `t`, which counts test cases, is the last.
            return min(counts, key=lambda name: (name != "n", name == "t"))
        if self.has_open_repeat:
            return "lines"  # The spec's name for the number of passes of such a repeat.
        free = [c for c in self.columns if c.is_array and c.length.until is not None]
        free += [column for column in self.free_strings if not column.is_array]
        integers = [column for column in self.columns if column.is_integer]
        size = free[0] if free else max(integers, key=lambda column: column.most, default=None)
        return size.name if size else None

    def body(self, items: Sequence[Item]) -> Iterator[_Text]:
        for item in items:
            lines = self.row(item) if isinstance(item, Row) else self.block(item)
            yield from _indented(lines, "- ")

    def block(self, block: Block) -> list[_Text]:
        """A repeat: as a graph or a matrix if it is one, and otherwise with `repeat:`."""
        until = block.length.until  # None with a count, else the words of the closing line, if any.
        if until is None and (entry := self.graph(block) or self.matrix(block)):
            return [entry]
        lines = self.kinds(block) if block.has_kinds else list(self.body(block.body))
        self.conditions += rules.of_sums(block)
        if block.row and not block.has_kinds:
            self.conditions += rules.of_rows(block.row.columns)
        head = [_Text(f"repeat: {block.length}", "" if until is None else GUESSED)]
        if until:
            head.append(_entry("until", b" ".join(until).decode(), ""))
        if until is not None:
            self.has_open_repeat = True
        return [*head, _Text("lines:"), *_indented(lines)]

    def kinds(self, block: Block) -> list[_Text]:
        """A `one_of`, with a form for each kind of line in the block."""
        lines: list[_Text] = []
        tag = self.names.free_name("type op")
        taken, conditions = set(self.names.taken), list(self.conditions)
        columns = [column for row in block.rows for column in row.columns]
        for (first, *rest), known in block.rows:
            word = _entry(tag, f"word {first.values[0].decode()}", "")
            lines += _indented([word, *self.row(Row(rest, known), numbers.has_zero(columns))], "- ")
            # The kinds share their names, so a condition could not tell them apart.
            self.names.taken, self.conditions = set(taken), list(conditions)
        self.names.taken.update(column.name for column in columns)
        return [_Text("- one_of:"), *_indented(_indented(lines))]

    def graph(self, block: Block) -> _Text | None:
        """The block as a tree or a graph, if it is one and has at most one weight."""
        if not (graph := self.graphs.get(block)):
            return None
        weights = block.rows[0].columns[2:]  # The first two columns are the edge's ends.
        if len(weights) > 1 or not all(column.is_integer for column in weights):
            return None
        words, comment = [f"tree[{graph.vertices.name}]"], ""
        if not graph.is_tree:
            words = [f"graph[{graph.vertices.name}, {block.length}]", *graph.flags]
            comment = GUESSED if graph.flags else ""
        words += graph.numbering
        if weights:
            [weight] = weights
            least, most = numbers.value_range(weight)
            words.append(f"weights {shown(least)}..{shown(most)}")
            comment = _saw(weight.least, weight.most)
        return _entry(self.names.free_name("edges"), " ".join(words), comment)

    def matrix(self, block: Block) -> _Text | None:
        """The block as a grid or a matrix, if it is one."""
        if not block.row or len(block.row.columns) > 1:
            return None
        [column] = block.row.columns
        if column.letters:  # Each row is a string whose length is an earlier number.
            name = self.names.name(column, "grid")
            self.conditions += rules.of_grid(column)
            letters = strings.alphabet(strings.letters_of(column))
            return _entry(name, f"grid[{block.length}, {column.letters}] {letters}")
        if not column.is_array or column.kind == "text":
            return None
        name = self.names.name(column, "a b c")
        if column.kind == "int" and column.length == block.length:
            self.conditions += rules.of_square(column)
        text = f"{column.kind}[{block.length}, {column.length}] {self.range(column)}"
        return _entry(name, text, _saw(column.least, column.most))

    def row(self, row: Row, from_zero: bool = False) -> list[_Text]:
        """An entry for each variable on a line."""
        numbers.find_bounds(row, from_zero)  # This sets `low` and `high` on the columns.
        self.name_pairs([column for column in row.columns if column.is_integer])
        lines = []
        for column in row.columns:
            if column.kind == "text":
                lines.append(self.text(column))
            else:
                lines.append(self.array(column, row) if column.is_array else self.number(column))
        return lines

    def name_pairs(self, columns: list[Column]) -> None:
        """Name neighbours `l r` if they are a range, or `u v`, and require any `u != v` seen."""
        for first, second in itertools.pairwise(columns):
            is_ordered = second.low and second.low.column is first
            is_edge = first is columns[0] and any(first.scope is b.scope for b in self.graphs)
            is_alike = first.high and second.high and first.high.column is second.high.column
            if (is_ordered or is_edge or is_alike) and not (first.name or second.name):
                is_range = is_ordered and not is_edge
                self.names.name(first, "l" if is_range else "u")
                self.names.name(second, "r" if is_range else "v")
                if not is_ordered and second.always(operator.ne, first):
                    self.conditions.append(f"{first.name} != {second.name}")

    def number(self, column: Column) -> _Text:
        """The entry for a single number, with `prime` or its parity if that always holds."""
        # A number that comes once in each input or test case is named k, if there is a count.
        is_lone = not column.scope.parent or len(column.scope.counts) == len(column.values)
        may_be_k = is_lone and any(other.role for other in self.columns)
        name = self.names.name(column, "k x y z w c d" if may_be_k else "x y z w c d")
        text = f"{column.kind} {self.range(column)}"
        if column.kind == "int" and not column.role and numbers.are_primes(column):
            text += " prime"
        elif column.kind == "int" and name != "t" and (odd := numbers.parity(column)) is not None:
            self.conditions.append(f"{name} % 2 == {odd}")
        return _entry(name, text, _saw(column.least, column.most))

    def array(self, column: Column, row: Row) -> _Text:
        """The entry for an array of numbers: parents, a permutation, or values in a range."""
        length, is_int = column.length, column.kind == "int"
        numbering = " from 0" if column.least == 0 else ""
        if is_int and length.text == "{0} - 1" and numbers.are_parents(column):
            text = f"parents[{length.columns[0].name}]{numbering}"
            return _entry(self.names.name(column, "p"), text)
        if is_int and length.until is None and numbers.is_permutation(column):
            return _entry(self.names.name(column, "p q"), f"permutation[{length}]{numbering}")
        name, flags = self.names.name(column, "a b c d"), []
        if any(column.scope.counts):
            top = column.high.column if column.high else None
            # Values up to a count, other than the array's own length, refer to what it counts.
            are_indices = bool(top and top.role and top not in length.columns)
            flags = numbers.order_flags(column, are_indices)
        if is_int and not flags:
            self.conditions += rules.of_array(column, row.known)
        text = " ".join([f"{column.kind}[{length}]", self.range(column), *flags])
        return _entry(name, text, _saw(column.least, column.most))

    def range(self, column: Column) -> str:
        """The `LOW..HIGH` of a column of numbers."""
        if column.kind == "float":
            return numbers.float_range(column)
        if column.role:
            least, most = numbers.count_range(column, column.role.least)
            # One test case, which is what `t` counts, is allowed even if it was never seen.
            if self.down_to_one or column.name == "t":
                # If many graphs have two vertices and none has one, two is the rule.
                least = min(least, 2 if column.role is VERTICES and column.least == 2 else 1)
        else:
            least, most = numbers.value_range(column)
            if self.down_to_one or column.high:
                least = min(least, 1)
        least, most = self.checked.get(column.name, (least, most))
        high = str(column.high or shown(most))
        # Values that stayed far below their variable get a number as a second bound.
        if column.high and column.high.is_far:
            _, most = numbers.value_range(column)
            high = f"min({high}, {shown(most)})"
        return f"{column.low or shown(least)}..{high}"

    def text(self, column: Column) -> _Text:
        """The entry for a column of text: a line, a word, a pattern, a character or a string."""
        letters = strings.alphabet(strings.letters_of(column))
        count = f"[{column.length}]" if column.is_array else ""
        least, most = min(map(len, column.values)), max(map(len, column.values))
        comment = _saw(least, most, "length ")
        if any(b" " in text for text in column.values):
            self.free_strings.append(column)
            name = self.names.name(column, "text")
            return _entry(name, f"text[1..{shown(most)}] {letters}", comment)
        if strings.are_words(column):
            words = b" ".join(sorted(set(column.values))).decode()
            return _entry(self.names.name(column, "word"), f"word{count} {words}")
        if not column.letters and (pattern := strings.pattern_of(column.values)):
            return _entry(self.names.name(column, "s t u"), f"pattern{count} {pattern}")
        if most == 1:
            return _entry(self.names.name(column, "c"), f"char {letters}")
        name, length = self.names.name(column, "s t u"), str(column.letters or most)
        # One length is believed only if more than two strings had it.
        if not column.letters and (least < most or len(column.values) <= 2):
            self.free_strings.append(column)
            length = "..".join(map(shown, self.checked.get(f"len({name})", (1, most))))
        if column.is_array:
            return _entry(name, f"string[{column.length}, {length}] {letters}", comment)
        # A long number has no leading zero. One with only two different digits is likelier bits.
        if "0" in letters and len(letters) > 2 and strings.are_numerals(column):
            self.conditions.append(f'len({name}) == 1 or {name}[1] != "0"')
        return _entry(name, f"string[{length}] {letters}", comment)
