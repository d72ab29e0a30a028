"""From columns to the YAML of a spec: each variable's name, type and bounds, and the size.

What a statement says comes first. The rest is guessed from the values that were seen.
"""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from cpjudge.input_spec.infer import numbers, rules, strings
from cpjudge.input_spec.infer.columns import Block, Column, Item, Row, items_in
from cpjudge.input_spec.infer.numbers import shown
from cpjudge.input_spec.infer.roles import TESTS, VERTICES, Namer, assign_roles
from cpjudge.input_spec.infer.stated.notes import Claim, Stated
from cpjudge.input_spec.infer.stated.terms import Unusable
from cpjudge.input_spec.infer.yaml_lines import (
    GUESSED,
    READ,
    VALIDATOR,
    YamlLine,
    entry,
    in_yaml,
    indented,
    lined_up,
    read_or,
    saw,
)
from cpjudge.input_spec.statement.reading import Statement

_ORDERS = ("increasing", "sorted", "distinct")
_OF_WHOLE_GRAPHS = {"tree", "connected", "acyclic", "path all to all"}
_SIMPLE = {"no loops", "no repeats"}


class Written(NamedTuple):
    text: str
    guessed: frozenset[str]  # The fields whose bounds are.
    unused: list[Claim]


class Writer:
    """Its methods give the lines for a part of the input, and add to `conditions` on the way."""

    def __init__(
        self,
        items: list[Item],
        statement: Statement | None,
        down_to_one: bool,
        checked: Mapping[str, tuple[int, int]],
    ) -> None:
        self.items = items
        self.checked = checked
        self.few_strings = 0 if statement else 2
        self.down_to_one = down_to_one
        self.graphs = assign_roles(items, is_said=bool(statement and statement.speaks_of_graphs()))
        rows = (item for item in items_in(items) if isinstance(item, Row))
        self.columns = [column for row in rows for column in row.columns]
        self.names = Namer(self.columns)
        # A claim may be about any column, and so needs its name.
        for column in (c for c in self.columns if statement and not c.is_tag):
            usual = "a b c d" if column.is_listed else "x y z"
            self.names.name(column, "s t u" if column.kind == "text" else usual)
        self.first_names = set(self.names.taken)

    def write(self, claims: Sequence[Claim], is_complete: bool) -> Written:
        """The spec's YAML, with the comments lined up. Raises Unusable.

        If the claims are all that the statement says, no rule is guessed for its variables.
        """
        self.stated = Stated(self.columns, claims)
        self.is_complete = is_complete
        self.names.taken = set(self.first_names)
        self.conditions: dict[str, str] = {}  # With their comments.
        self.guessed: set[str] = set()
        self.has_open_repeat = False  # Whether the input gives no count for some repeat.
        self.free_strings: list[Column] = []  # Those whose length the input does not give.
        self.has_graph = False
        lines = [YamlLine("input:"), *indented(self.body(self.items))]
        # Words such as "connected" are only hints, unless there are edges that they could be about.
        is_promised = any(c.fact.kind == "graph" and not c.is_hint for c in claims)
        if is_promised and not self.has_graph:
            raise Unusable
        conditions = self.conditions | dict.fromkeys(self.stated.conditions, READ)
        if conditions:
            lines.append(YamlLine("require:"))
            lines += [YamlLine(f"  - {in_yaml(text)}", note) for text, note in conditions.items()]
        if size := self.size():
            lines.append(YamlLine(f"size: {size}"))
        return Written(lined_up(lines), frozenset(self.guessed), self.stated.unused)

    def may_guess(self, *columns: Column) -> bool:
        """Whether the columns may follow a rule that is not known from a statement."""
        return not (self.is_complete and all(column.variable for column in columns))

    def guess(self, conditions: Iterable[str], *columns: Column) -> None:
        """Add conditions that these columns were seen to meet."""
        if self.may_guess(*columns):
            self.conditions |= dict.fromkeys(conditions, GUESSED)

    def size(self) -> str | None:
        """The count that is not of test cases, else a free length, else the greatest number."""
        if counts := [c.name for c in self.columns if c.role and c.role is not TESTS]:
            return min(counts, key=lambda name: name.lower() != "n")
        if self.has_open_repeat:
            return "lines"  # The spec's name for the number of passes of such a repeat.
        free = [c for c in self.columns if c.is_array and c.length.until is not None]
        free += [column for column in self.free_strings if not column.is_array]
        tests = [column for column in self.columns if column.role]
        integers = [column for column in self.columns if column.is_integer]
        size = next(iter(free + tests), None) or max(integers, key=lambda c: c.most, default=None)
        return size.name if size else None

    def body(self, items: Sequence[Item]) -> Iterator[YamlLine]:
        for item in items:
            lines = self.row(item) if isinstance(item, Row) else self.block(item)
            yield from indented(lines, "- ")

    def block(self, block: Block) -> list[YamlLine]:
        """A repeat: as a graph or a matrix if it is one, and otherwise with `repeat:`."""
        until = block.length.until  # None with a count, else the words of the closing line, if any.
        if until is None and (whole := self.graph(block) or self.matrix(block)):
            return [whole]
        if block in self.graphs and not self.stated.graph & _OF_WHOLE_GRAPHS:
            self.conditions |= dict.fromkeys(self.edge_conditions(block), READ)
        lines = self.kinds(block) if block.has_kinds else list(self.body(block.body))
        columns = [column for row in block.rows for column in row.columns if not column.is_tag]
        self.guess(rules.of_sums(block), *columns)
        if block.row and not block.has_kinds:
            self.guess(rules.of_rows(block.row.columns), *columns)
        is_read = until is None and (
            block.scope.is_tests or any(column.variable for column in columns)
        )
        head = [YamlLine(f"repeat: {block.length}", READ if is_read else GUESSED)]
        if until:
            head.append(entry("until", b" ".join(until).decode()))
        if until is not None:
            self.has_open_repeat = True
            self.guessed.add("len(lines)")
        if block.scope in self.stated.indexed:
            head.append(YamlLine("index: i", READ))
        return [*head, YamlLine("lines:"), *indented(lines)]

    def kinds(self, block: Block) -> list[YamlLine]:
        """A `one_of`, with a form for each kind of line in the block."""
        lines: list[YamlLine] = []
        tag = self.names.free_name("type op")
        taken, conditions = set(self.names.taken), dict(self.conditions)
        columns = [column for row in block.rows for column in row.columns]
        for (first, *rest), known in block.rows:
            is_read = any(column.variable for column in rest or columns)
            word = entry(tag, f"word {first.values[0].decode()}", READ if is_read else GUESSED)
            lines += indented([word, *self.row(Row(rest, known), numbers.has_zero(columns))], "- ")
            # The kinds share their names, so a guessed condition could not tell them apart.
            self.names.taken, self.conditions = set(taken), dict(conditions)
        self.names.taken.update(column.name for column in columns)
        return [YamlLine("- one_of:"), *indented(indented(lines))]

    def graph(self, block: Block) -> YamlLine | None:
        """The block as a tree or a graph, if it is one and has at most one weight."""
        if not (graph := self.graphs.get(block)):
            return None
        tails, heads, *weights = block.rows[0].columns
        if len(weights) > 1 or not all(column.is_integer for column in weights):
            return None
        said = self.stated.take_graph(graph.vertices, block.rows[0].columns)
        if said is None:
            return None
        if "tree" in said and not graph.is_tree:
            raise Unusable
        self.has_graph = True
        seen = {*graph.flags, *graph.numbering}
        if not self.may_guess(tails, heads):
            # Only `directed` lets an edge come both ways.
            seen &= {"from 0", "directed"} if said & {"no repeats", "simple"} else {"from 0"}
        elif tails.variable:  # A small sample may be a forest by chance.
            seen -= {"acyclic"}
        flags = said | seen
        if graph.is_tree:
            words, is_read = [f"tree[{graph.vertices.name}]"], "tree" in said
            flags &= {"u < v", "from 0"}
        else:
            words = [f"graph[{graph.vertices.name}, {block.length}]"]
            is_read = bool(tails.variable) and flags - said <= {"from 0"}
            flags = flags - _SIMPLE | {"simple"} if flags >= _SIMPLE or "simple" in flags else flags
        words += sorted(flags)
        parts: dict[str, object] = {"its kind": is_read}
        name, comment = self.names.free_name("edges"), GUESSED
        for weight in weights:
            text, ends = self.range(weight, f"{name}.weight")
            words += ["weights", text, *self.stated.of[weight].flags & {"distinct"}]
            parts |= ends
            comment = saw(weight.least, weight.most)
        return entry(name, " ".join(words), read_or(comment, parts))

    def edge_conditions(self, block: Block) -> Iterator[str]:
        """What the statement says of edges that have more to them than a graph can hold."""
        u, v = (column.name for column in block.rows[0].columns[:2])
        self.has_graph = True
        if self.stated.graph & {"simple", "no loops"}:
            yield f"{u} != {v}"
        if self.stated.graph & {"simple", "no repeats"}:
            ends = f"{u}, {v}"
            is_directed = "directed" in self.stated.graph
            yield f"distinct({ends})" if is_directed else f"distinct(min({ends}), max({ends}))"

    def matrix(self, block: Block) -> YamlLine | None:
        """The block as a grid or a matrix, if it is one."""
        column = block.row.columns[0] if block.row else None
        is_plain = column and not (
            self.stated.of[column].flags or block.scope in self.stated.indexed
        )
        if not (column and column.is_alone and is_plain):
            return None
        if column.kind == "text":
            return None if column.is_array else self.grid(block, column)
        if not column.is_matrix:
            return None
        name = self.names.name(column, "a b c")
        if column.kind == "int" and column.length == block.length:
            self.guess(rules.of_square(column), column)
        text, ends = self.range(column)
        text = f"{column.kind}[{block.length}, {column.length}] {text}"
        return entry(name, text, read_or(saw(column.least, column.most), ends))

    def grid(self, block: Block, column: Column) -> YamlLine | None:
        """The block as a grid, if its strings have one length."""
        said, (low, high) = self.stated.of[column], self.stated.range(column)
        width = (high if low == high != "1" else None) if high else column.letters
        if said.words or not width:
            return None
        name = self.names.name(column, "grid")
        self.guess(rules.of_grid(column) if column.letters else (), column)
        letters = said.letters or strings.alphabet(strings.letters_of(column))
        parts = {"its size": column.variable, "its characters": said.are_letters_read}
        return entry(name, f"grid[{block.length}, {width}] {letters}", read_or(GUESSED, parts))

    def row(self, row: Row, from_zero: bool = False) -> list[YamlLine]:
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
                    self.guess([f"{first.name} != {second.name}"], first, second)

    def stated_flags(self, column: Column) -> list[str]:
        """The flags that the statement gives a list. An order that has no flag is a condition."""
        said, name = self.stated.of[column].flags, column.name
        for flag, sign, rule in (("decreasing", ">", "increasing"), ("falling", ">=", "sorted")):
            if flag in said:
                text = f"{name}[i] {sign} {name}[i + 1]" if column.is_array else f"{rule}(-{name})"
                self.conditions[text] = READ
        said = said | {"distinct"} if "permutation" in said else said
        said = said - {"sorted", "distinct"} if "increasing" in said else said
        return [flag for flag in (*_ORDERS, "prime") if flag in said]

    def number(self, column: Column) -> YamlLine:
        """The entry for a single number, with `prime` or its parity if that always holds."""
        # A number that comes once in each input or test case is named k, if there is a count.
        is_lone = not column.scope.parent or len(column.scope.counts) == len(column.values)
        may_be_k = is_lone and any(other.role for other in self.columns)
        name = self.names.name(column, "k x y z w c d" if may_be_k else "x y z w c d")
        text, parts = self.range(column)
        flags = self.stated_flags(column)
        if column.kind == "int" and not flags and self.may_guess(column):
            if not column.role and numbers.are_primes(column):
                flags, parts["prime"] = ["prime"], False
            elif column.role is not TESTS and (odd := numbers.parity(column)) is not None:
                self.guess([f"{name} % 2 == {odd}"], column)
        comment = read_or(saw(column.least, column.most), parts)
        return entry(name, " ".join([column.kind, text, *flags]), comment)

    def array(self, column: Column, row: Row) -> YamlLine:
        """The entry for an array of numbers: parents, a permutation, or values in a range."""
        length, is_int, said = column.length, column.kind == "int", self.stated.of[column].flags
        if length.text == "0":
            return entry(self.names.free_name("blank"), "int[0] 0..0")
        may_guess = is_int and self.may_guess(column)
        numbering = " from 0" if column.least == 0 else ""
        # In a tree, each vertex but the root has a parent.
        is_said = "parents" in said or "tree" in self.stated.graph
        may_be_parents = length.text == "{0} - 1" and (is_said or may_guess) and not self.graphs
        if "parents" in said or (may_be_parents and numbers.are_parents(column)):
            self.has_graph = True
            text = f"parents[{length.columns[0].name}]{numbering}"
            return entry(self.names.name(column, "p"), text, READ if is_said else GUESSED)
        is_said = "permutation" in said
        if length.until is None and (is_said or (may_guess and numbers.is_permutation(column))):
            text = f"permutation[{length}]{numbering}"
            return entry(self.names.name(column, "p q"), text, READ if is_said else GUESSED)
        name, flags = self.names.name(column, "a b c d"), self.stated_flags(column)
        text, parts = self.range(column)
        if not flags and any(column.scope.counts) and self.may_guess(column):
            top = column.high.column if column.high else None
            # Values up to a count, other than the array's own length, refer to what it counts.
            are_indices = bool(top and top.role and top not in length.columns)
            flags = numbers.order_flags(column, are_indices)
            parts |= dict.fromkeys(flags, False)
        if is_int and not flags:
            self.guess(rules.of_array(column, row.known), column)
        if length.until is not None:
            self.guessed.add(f"len({name})")
            parts["its length"] = False
        comment = read_or(saw(column.least, column.most), parts)
        return entry(name, " ".join([f"{column.kind}[{length}]", text, *flags]), comment)

    def range(self, column: Column, name: str = "") -> tuple[str, dict[str, object]]:
        """The `LOW..HIGH` of a column of numbers, and which ends are read."""
        name = name or column.name
        low, high = self.stated.range(column)
        if not (high or name in self.checked):
            self.guessed.add(name)
        ends = (low, high) if low and high else self.guessed_range(column, name)
        text = f"{low or ends[0]}..{high or ends[1]}"
        if column.kind == "float":
            text += f" decimals {max(numbers.decimals(column), self.stated.of[column].decimals)}"
        checked = VALIDATOR * (name in self.checked)
        return text, {"its least": low or checked, "its greatest": high or checked}

    def guessed_range(self, column: Column, name: str) -> tuple[str, str]:
        if column.kind == "float":
            return numbers.float_range(column)
        if column.role:
            least, most = numbers.count_range(column, column.role.least)
            # One test case is allowed even if it was never seen.
            if self.down_to_one or column.role is TESTS:
                # If many graphs have two vertices and none has one, two is the rule.
                least = min(least, 2 if column.role is VERTICES and column.least == 2 else 1)
        else:
            least, most = numbers.value_range(column)
            if self.down_to_one or column.high:
                least = min(least, 1)
        least, most = self.checked.get(name, (least, most))
        high = str(column.high or shown(most))
        # Values that stayed far below their variable get a number as a second bound.
        if column.high and column.high.is_far:
            _, most = numbers.value_range(column)
            high = f"min({high}, {shown(most)})"
        return str(column.low or shown(least)), high

    def text(self, column: Column) -> YamlLine:
        """The entry for a column of text: a line, a word, a pattern, a character or a string."""
        said, (low, high) = self.stated.of[column], self.stated.range(column)
        letters = said.letters or strings.alphabet(strings.letters_of(column))
        count = f"[{column.length}]" if column.is_array else ""
        lengths = set(map(len, column.values)) or {1}
        is_counted = column.variable and str(column.letters) in column.variable.counts
        is_open = low != high and column.letters and self.may_guess(column)
        checked = VALIDATOR * (f"len({column.name})" in self.checked)
        parts = {
            "its length": (high and not is_open) or is_counted or checked,
            "its characters": said.are_letters_read,
        }
        comment = read_or(saw(min(lengths), max(lengths), "length "), parts)
        if any(b" " in text for text in column.values):
            self.free_strings.append(column)
            text = f"text[{low or 1}..{high or shown(max(lengths))}] {letters}"
            return entry(self.names.name(column, "text"), text, comment)
        if said.words or (not (high or said.letters) and strings.are_words(column)):
            words = said.words or b" ".join(sorted(set(column.values))).decode()
            name = self.names.name(column, "word")
            return entry(name, f"word{count} {words}", READ if said.words else GUESSED)
        may_be_pattern = not (column.letters or said.letters) and (
            not high or self.may_guess(column)
        )
        if may_be_pattern and (pattern := strings.pattern_of(column.values)):
            return entry(self.names.name(column, "s t u"), f"pattern{count} {pattern}")
        is_char = (
            lengths == {1} and high in (None, "1") and not (column.variable and column.letters)
        )
        name = self.names.name(column, "c" if is_char else "s t u")
        length = "1" if is_char else self.string_length(column, lengths)
        comment = (READ if said.are_letters_read else GUESSED) if is_char else comment
        flags = [flag for flag in self.stated_flags(column) if flag == "distinct"]
        if column.is_array:
            flags = ["distinct"] if is_char and "distinct letters" in said.flags else flags
            text = " ".join([f"string[{column.length}, {length}]", letters, *flags])
            return entry(name, text, comment)
        self.conditions |= {f"distinct({name})": READ for _ in flags}
        letters += " distinct" * ("distinct letters" in said.flags and not is_char)
        numeral = f'len({name}) == 1 or {name}[1] != "0"'
        if said.flags & {"positive", "numeral"}:
            self.conditions[f'{name}[1] != "0"' if "positive" in said.flags else numeral] = READ
        # A long number has no leading zero. One with only two different digits is likelier bits.
        elif "0" in letters and len(letters) > 2 and strings.are_numerals(column):
            self.guess([numeral], column)
        return entry(name, f"char {letters}" if is_char else f"string[{length}] {letters}", comment)

    def string_length(self, column: Column, seen: set[int]) -> str:
        """The length of a column's strings, or its range."""
        (low, high), field = self.stated.range(column), f"len({column.name})"
        length = str(column.letters or max(seen))
        if high and (low == high or not (column.letters and self.may_guess(column))):
            length = high if low == high else f"{low or 1}..{high}"
        # One length is believed if more than two strings had it, or if a statement gives none.
        elif not column.letters and (len(seen) > 1 or len(column.values) <= self.few_strings):
            length = "..".join(map(shown, self.checked.get(field, (1, max(seen)))))
            self.guessed.update({field}.difference(self.checked))
        if ".." in length:
            self.free_strings.append(column)
        return length
