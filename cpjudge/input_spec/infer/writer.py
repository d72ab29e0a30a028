"""From columns to the YAML of a spec: each variable's name, type and bounds, and the size."""

from __future__ import annotations

import itertools
import json
import operator
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from cpjudge.input_spec.infer import numbers, rules, strings
from cpjudge.input_spec.infer.columns import SMALL_TOP, Block, Column, Item, Row, items_in
from cpjudge.input_spec.infer.graphs import Graph, graph_in
from cpjudge.input_spec.infer.layout import check_time
from cpjudge.input_spec.infer.numbers import Bound, shown
from cpjudge.input_spec.infer.token_patterns import pattern_of


class _Text(NamedTuple):
    """A line of the YAML."""

    code: str
    comment: str = ""


def write_spec(items: list[Item], down_to_one: bool, deadline: float) -> str:
    writer = _Writer(items, down_to_one, deadline)
    lines = [_Text("input:"), *_indented(writer.body(items))]
    if writer.conditions:
        lines += [
            _Text("require:"),
            *(_Text(f"  - {_quoted(c)}", "guessed") for c in writer.conditions),
        ]
    if size := writer.size():
        lines.append(_Text(f"size: {size}"))
    width = max((len(code) for code, comment in lines if comment and len(code) < 50), default=0)
    return "".join(f"{code:{width}}  # {note}\n" if note else f"{code}\n" for code, note in lines)


def _indented(lines: Iterable[_Text], first: str = "  ") -> Iterator[_Text]:
    for at, (code, comment) in enumerate(lines):
        yield _Text(("  " if at else first) + code, comment)


def _entry(name: str, declaration: str, comment: str = "") -> _Text:
    return _Text(f"{name}: {_quoted(declaration)}", comment)


def _quoted(text: str) -> str:
    return json.dumps(text) if re.search(r" #|: |:$|^[^\w]", text) else text


def _has_zero(columns: Iterable[Column]) -> bool:
    return any(column.kind == "int" and column.least == 0 for column in columns)


def _saw(least: object, most: object, what: str = "") -> str:
    return f"guessed: saw {what}{least}" + (f"..{most}" if least != most else "")


class _Writer:
    def __init__(self, items: list[Item], down_to_one: bool, deadline: float) -> None:
        self.down_to_one = down_to_one
        self.deadline = deadline
        self.conditions: list[str] = []
        self.names: set[str] = set()
        self.graphs: dict[Block, Graph] = {}
        # For each number that counts something: the names that suit it, and its usual least value.
        self.counts: dict[Column, tuple[str, int]] = {}
        self.columns: list[Column] = []
        self.indices: set[Column] = set()  # Those whose upper bound is a variable.
        self.has_sorted = False  # Whether some array so far is sorted.
        self.has_open_repeat = False
        self.free_lengths: set[Column] = set()  # Strings whose length the input does not give.
        for item in items_in(items):
            if isinstance(item, Block):
                self.note_block(item)
            else:
                self.note_row(item)
        # Counts choose their names first, and those that have a name of their own before the rest.
        counts = [column for column in self.columns if column in self.counts]
        for column in sorted(counts, key=lambda column: self.counts[column][0] == "n m k"):
            self.name(column, self.counts[column][0])

    def note_row(self, row: Row) -> None:
        self.columns += row.columns
        for column in row.columns:
            length = column.scope.length if column.is_array else column.letters
            for count in length.columns if length else ():
                self.counts.setdefault(count, ("n m k", 3))

    def note_block(self, block: Block) -> None:
        is_first = all(names == "t" for names, _ in self.counts.values())
        known = block.row.known if block.row else []
        has_graph = any(graph.vertices in known for graph in self.graphs.values())
        graph = None if has_graph else graph_in(block, set(self.counts), self.deadline)
        role = ("n m k", 3)
        if graph:
            self.graphs[block] = graph
            self.counts[graph.vertices] = ("n k", 3)
            role = ("m k", 1)
        elif not self.counts and len(block.body) > 1 and not block.has_kinds:
            role = ("t", 1)
        elif is_first and (things := self.indexed_by(block)):
            self.counts[things] = ("n k", 3)
            role = ("q m k", 1)
        elif block.has_kinds or not is_first:
            role = ("q m k", 1)
        for count in block.length.columns:
            self.counts.setdefault(count, role)

    def indexed_by(self, block: Block) -> Column | None:
        """The number just before the block's count, if the block's values are indices up to it."""
        rows = [row for row in block.body if isinstance(row, Row)]
        known = rows[0].known if rows else []
        if len(known) < 2 or known[-1] is not block.length.variable or known[-2] in self.counts:
            return None
        things = known[-2]
        values = (column for row in rows for column in row.columns if column.is_integer)
        is_bound = any(numbers.upper_bound(column, [things], False) for column in values)
        return things if is_bound and things.least > 0 and things.most <= 10**6 else None

    def name(self, column: Column, choices: str) -> str:
        if not column.name:
            column.name = self.free_name(choices)
        return column.name

    def free_name(self, choices: str) -> str:
        words = choices.split()
        numbered = (f"{word}{number}" for number in itertools.count(2) for word in words[:1])
        name = next(word for word in itertools.chain(words, numbered) if word not in self.names)
        self.names.add(name)
        return name

    def size(self) -> str | None:
        """The count that is not of test cases, else a string's length, else the greatest number."""
        counts = [column for column in self.columns if column in self.counts]
        if counts:
            return min(counts, key=lambda column: (column.name != "n", column.name == "t")).name
        if self.has_open_repeat:
            return "lines"
        for column in self.columns:
            if column.is_array and column.scope.length and column.scope.length.until is not None:
                return column.name
        texts = (c for c in self.columns if c.kind == "text" and not c.is_array)
        free = [column for column in texts if column in self.free_lengths]
        integers = [column for column in self.columns if column.is_integer]
        size = free[0] if free else max(integers, key=lambda column: column.most, default=None)
        return size.name if size else None

    def has_free_length(self, column: Column) -> bool:
        lengths = set(map(len, column.values))
        is_fixed = len(lengths) == 1 and (len(column.values) > 2 or lengths == {1})
        return not (column.letters or is_fixed or strings.words_of(column))

    def body(self, items: Sequence[Item]) -> Iterator[_Text]:
        for item in items:
            yield from _indented(
                self.row(item) if isinstance(item, Row) else self.block(item), "- "
            )

    def block(self, block: Block) -> list[_Text]:
        until = block.length.until
        if until is None and (entry := self.graph(block) or self.matrix(block)):
            return [entry]
        lines = self.kinds(block) if block.has_kinds else list(self.body(block.body))
        self.limit_sums(block)
        if block.row and not block.has_kinds:
            check_time(self.deadline)
            most_rows = max(SMALL_TOP, *block.scope.counts)
            self.conditions += rules.of_rows(block.row.columns, self.indices, most_rows)
        head = [_Text(f"repeat: {block.length}", "guessed" * (until is not None))]
        head += [_entry("until", b" ".join(until).decode())] if until else []
        self.has_open_repeat |= until is not None
        return [*head, _Text("lines:"), *_indented(lines)]

    def kinds(self, block: Block) -> list[_Text]:
        lines: list[_Text] = []
        tag = self.free_name("type op")
        names, conditions = set(self.names), list(self.conditions)
        rows = [row for row in block.body if isinstance(row, Row)]
        from_zero = _has_zero(column for row in rows for column in row.columns)
        for (first, *rest), known in rows:
            word = _entry(tag, f"word {first.values[0].decode()}")
            lines += _indented([word, *self.row(Row(rest, known), from_zero)], "- ")
            # The kinds share their names, so a condition could not tell them apart.
            self.names, self.conditions = set(names), list(conditions)
        self.names.update(column.name for row in rows for column in row.columns)
        return [_Text("- one_of:"), *_indented(_indented(lines))]

    def limit_sums(self, block: Block) -> None:
        """Many tests and large tests seldom come together."""
        for column in self.counts:
            if column.scope is block.scope:
                total = max(map(sum, column.groups()))
                if total >= 1000 and 10 * total < column.most * max(block.scope.counts):
                    self.conditions.append(f"sum({column.name}) <= {shown(total)}")

    def graph(self, block: Block) -> _Text | None:
        graph = self.graphs.get(block)
        if not (graph and block.row):
            return None
        tails, heads, *weights = block.row.columns
        if len(weights) > 1 or not all(column.is_integer for column in weights):
            return None
        text, comment = f"tree[{graph.vertices.name}]", ""
        if not graph.is_tree:
            text = " ".join([f"graph[{graph.vertices.name}, {block.length}]", *graph.flags])
            comment = "guessed" * bool(graph.flags)
        # People write the lower vertex first where either would do, so only many edges tell.
        text += " u < v" * (
            len(tails.values) > 2 * numbers.MANY and tails.always(operator.lt, heads)
        )
        text += " from 0" * (not graph.first)
        for weight in weights:
            text += " weights {}..{}".format(*map(shown, numbers.value_range(weight)))
            comment = _saw(weight.least, weight.most)
        return _entry(self.free_name("edges"), text, comment)

    def matrix(self, block: Block) -> _Text | None:
        if not block.row or len(block.row.columns) > 1:
            return None
        [column] = block.row.columns
        if column.letters:
            letters = strings.letters_of(column)
            name = self.name(column, "grid")
            self.conditions += strings.grid_marks(column, letters)
            if column.letters == block.length:
                self.conditions += rules.of_square(column)
            self.conditions += rules.of_border(column, str(block.length), str(column.letters))
            text = f"grid[{block.length}, {column.letters}] {strings.alphabet(letters)}"
            return _entry(name, text, "guessed")
        if not column.is_array or column.kind == "text":
            return None
        bounds = self.bounds(column, None, None)
        text = f"{column.kind}[{block.length}, {column.scope.length}] {bounds}"
        name = self.name(column, "a b c")
        if column.kind == "int" and column.scope.length == block.length:
            self.conditions += rules.of_square(column)
        return _entry(name, text, _saw(column.least, column.most))

    def row(self, row: Row, from_zero: bool = False) -> list[_Text]:
        from_zero = from_zero or _has_zero(c for c in row.columns if c not in self.counts)
        integers = [column for column in row.columns if column.is_integer]
        is_header = any(column in self.counts or not column.scope.parent for column in integers)
        highs: dict[Column, Bound | None] = {}
        for at, column in enumerate(row.columns):
            check_time(self.deadline)
            # Within a row of plain values, one is seldom the upper bound of the next.
            before = [other for other in row.columns[:at] if other.is_integer and is_header]
            if not is_header:
                before = [c for c in row.columns[:at][::-1] if numbers.is_part_of(column, c)][:1]
            if column.kind == "int":
                candidates = self.ceilings(column, row.known + before)
                highs[column] = numbers.upper_bound(column, candidates, from_zero)
        for first, second in itertools.pairwise(c for c in integers if c not in self.counts):
            # The left end of a range may be too small to show its bound.
            is_left = first.least >= 0 and (len(first.values) < 4 or first.most > first.least + 1)
            if not (is_header or highs[first]) and is_left and second.always(operator.ge, first):
                highs[first] = highs[second]
        lows = self.lower_bounds([c for c in integers if c not in self.counts], highs)
        self.name_pairs(integers, lows, highs)
        self.indices.update(column for column, high in highs.items() if high)
        return [self.declare(c, lows.get(c), highs.get(c), row.known) for c in row.columns]

    def ceilings(self, column: Column, known: list[Column]) -> list[Column]:
        """The variables that might bound this one from above, likeliest first."""
        if column in self.counts and len(set(column.values[:1000])) < 5:
            return []  # One count is often below another by chance.
        length = None if column.is_array else column.scope.length
        own = length.columns if length else ()
        candidates = [
            other
            for other in known
            if other.name not in ("t", "q") and (other not in own or other.name == "n")
            if other in self.counts or len(column.values) > 1 or other.scope is column.scope
        ]
        return sorted(candidates, key=lambda c: (c.name != "n", c in own, c not in self.counts))

    def lower_bounds(
        self, columns: list[Column], highs: dict[Column, Bound | None]
    ) -> dict[Column, Bound | None]:
        """From the number just before, as in `l r`, or from two before, as in `x1 y1 x2 y2`."""
        lows: dict[Column, Bound | None] = dict.fromkeys(columns)
        for gap in (1,) if len(columns) < 4 else (2, 1):
            for first, second in zip(columns, columns[gap:], strict=False):
                tops = {top and top.column for top in (highs[first], highs[second])}
                needed = numbers.MANY if len(tops) > 1 or lows[first] else 2 + gap
                needed -= 2 * (len(tops) == 1 and None not in tops)
                if len(second.values) >= needed and not lows[second]:
                    lows[second] = numbers.lower_bound(second, first)
        return lows

    def name_pairs(
        self,
        columns: list[Column],
        lows: dict[Column, Bound | None],
        highs: dict[Column, Bound | None],
    ) -> None:
        """Two neighbours with one upper bound are the ends of a range or of an edge."""
        edges = {block.scope for block in self.graphs}
        for first, second in itertools.pairwise(columns):
            low, top, other_top = lows.get(second), highs[first], highs[second]
            if first.name or second.name:
                continue
            is_ordered = low and low.column is first
            is_edge = first.scope in edges and first is columns[0]
            if is_ordered or is_edge or (top and other_top and top.column is other_top.column):
                is_range = is_ordered and not is_edge
                self.name(first, "l" if is_range else "u")
                self.name(second, "r" if is_range else "v")
                if not is_ordered and second.always(operator.ne, first):
                    self.conditions.append(f"{first.name} != {second.name}")

    def declare(
        self, column: Column, low: Bound | None, high: Bound | None, known: list[Column]
    ) -> _Text:
        check_time(self.deadline)
        if column.kind == "text":
            return self.text(column)
        comment = _saw(column.least, column.most)
        if not column.is_array:
            is_lone = not column.scope.parent or len(column.scope.counts) == len(column.values)
            name = self.name(column, "k x y z w c d" if is_lone and self.counts else "x y z w c d")
            if column.kind == "int" and column not in self.counts and numbers.are_primes(column):
                return _entry(name, f"int {self.bounds(column, low, high)} prime", comment)
            if (
                column.kind == "int"
                and (remainder := numbers.parity(column, column in self.counts)) is not None
            ):
                self.conditions += [f"{name} % 2 == {remainder}"] * (name != "t")
            return _entry(name, f"{column.kind} {self.bounds(column, low, high)}", comment)
        length = column.scope.length
        assert length is not None
        numbering = " from 0" * (column.least == 0)
        if column.kind == "int" and length.text == "{0} - 1" and numbers.are_parents(column):
            text = f"parents[{length.columns[0].name}]{numbering}"
            return _entry(self.name(column, "p"), text, "guessed")
        flags = []
        if column.kind == "int" and length.until is None and numbers.is_permutation(column):
            return _entry(self.name(column, "p q"), f"permutation[{length}]{numbering}", "guessed")
        if sum(column.scope.counts):
            is_index = bool(
                high and high.column in self.counts and high.column not in length.columns
            )
            flags = numbers.order_flags(column, is_index, self.has_sorted)
            self.has_sorted |= "sorted" in flags
        self.name(column, "a b c d")
        if column.kind == "int" and not flags:
            self.conditions += rules.of_array(column, known)
        text = " ".join([f"{column.kind}[{length}]", self.bounds(column, low, high), *flags])
        return _entry(self.name(column, "a b c d"), text, comment)

    def bounds(self, column: Column, low: Bound | None, high: Bound | None) -> str:
        if column.kind == "float":
            return numbers.float_range(column)
        if column in self.counts:
            usual = self.counts[column][1]
            least, most = numbers.count_range(column, usual)
            if self.down_to_one or column.name == "t":
                is_needed = column.least == 2 and any(
                    column is graph.vertices for graph in self.graphs.values()
                )
                least = min(least, 1 + is_needed)
        else:
            least, most = numbers.value_range(column)
            if self.down_to_one or high:
                least = min(least, 1)
        return f"{low or shown(least)}..{high or shown(most)}"

    def text(self, column: Column) -> _Text:
        letters = strings.alphabet(strings.letters_of(column))
        count = f"[{column.scope.length}]" * column.is_array
        least, most = min(map(len, column.values)), max(map(len, column.values))
        comment = _saw(least, most, "length ")
        if any(b" " in text for text in column.values):
            self.free_lengths.add(column)
            return _entry(self.name(column, "text"), f"text[1..{shown(most)}] {letters}", comment)
        few = strings.listed(set(column.values)) if count and most == 1 else None
        if few := few or strings.words_of(column):
            return _entry(self.name(column, "word"), f"word{count} {few}", "guessed")
        if not column.letters and (pattern := pattern_of(column.values)):
            return _entry(self.name(column, "s t u"), f"pattern{count} {pattern}", "guessed")
        if most == 1:
            return _entry(self.name(column, "c"), f"char {letters}", "guessed")
        length = str(column.letters or most)
        if self.has_free_length(column):
            length = f"1..{shown(most)}"
            self.free_lengths.add(column)
        name = self.name(column, "s t u")
        if column.is_array:
            return _entry(name, f"string[{column.scope.length}, {length}] {letters}", comment)
        if "0" in letters and len(letters) > 2 and strings.are_numerals(column):
            self.conditions.append(f'len({name}) == 1 or {name}[1] != "0"')
        return _entry(name, f"string[{length}] {letters}", comment)
