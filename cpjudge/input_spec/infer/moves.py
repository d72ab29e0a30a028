"""The ways in which a partial layout can go on: a line, a repeat, or a repeat's start or end.

Each has a cost, which is roughly the bits that it takes to write down.
"""

from __future__ import annotations

import itertools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from cpjudge.input_spec.infer.layout import (
    UNCOUNTED,
    Count,
    Kinds,
    Line,
    Loop,
    Node,
    Source,
    Token,
    is_tag,
)
from cpjudge.input_spec.infer.naming import Naming

WIDEST = 10  # Tokens on a line that may each have a name.
# A line that may end a repeat, such as `0 0`, `-1`, `#` or `END`.
_SENTINEL = re.compile(rb"0( 0)*|-1( -1)*|[#*]|(?i:end|stop|quit|exit)")

# The ways to write a count with earlier numbers, by cost.
_FORMULAS: list[tuple[float, str, Callable[..., int]]] = [
    (0, "{0}", lambda n: n),
    (2.5, "{0} - 1", lambda n: n - 1),
    (3, "{0} + 1", lambda n: n + 1),
    (3.5, "2 * {0}", lambda n: 2 * n),
    (4, "2^{0}", lambda n: 2 ** min(n, 40)),
    (6, "3 * {0}", lambda n: 3 * n),
    (6, "2 * {0} - 1", lambda n: 2 * n - 1),
    (6, "{0} * {0}", lambda n: n * n),
    (7, "{0} * ({0} - 1) // 2", lambda n: n * (n - 1) // 2),
    (6, "{0} * {1}", lambda n, m: n * m),
    (7, "{0} + {1}", lambda n, m: n + m),
]
_UNUSUAL = 4  # A count that costs this much needs more evidence.
_COUNT_REUSED = 1.2  # Numbers tend to count one thing each.
_COUNT_SKIPPED = 0.1  # They also tend to be used in their order.
_COUNT_AS_ABOVE = 1.5  # The formula of the line above, whatever it cost there.
_COUNT_CONSTANT = 9
_WIDTH_BY_FORMULA = 3
_WIDTH_SMALL = 1
_WIDTH_AS_HEIGHT = 2
_WIDTH_UNLIKELY = 7  # A matrix whose width costs this much is not tried.
_ARRAY = 4.5
_ARRAY_AFTER_ITS_COUNT = 5
_ARRAY_OF_CONSTANT_LENGTH = 11
_ARRAY_WITH_NO_COUNT = 13
_TEXT = 6
_TOKEN_BEFORE = 2  # Each token before a text, or before an array that follows its count.
_REPEAT = 2
_REPEAT_NESTED = 3
_REPEAT_TO_A_SENTINEL = 4
_REPEAT_TO_THE_END = 11
_REPEAT_TO_THE_SAME_END = 15  # Inputs of one length more likely have a fixed number of lines.


class Cursor(NamedTuple):
    """How far a layout has read one input."""

    source: Source
    at: int
    numbers: dict[Token, int]  # The tokens so far that could be counts.
    weight: float  # The share of all the inputs that each line from here stands for.

    @property
    def lines_left(self) -> int:
        return max(0, len(self.source.lines) - self.at)

    @property
    def tokens(self) -> list[bytes]:
        return self.source.tokens(self.at)

    def width(self, ahead: int = 0) -> int:
        """How many tokens the line has that lies so far ahead."""
        return len(self.source.tokens(self.at + ahead))


class Outer(NamedTuple):
    state: State  # The one before the repeat.
    times: Count


class State(NamedTuple):
    """A layout of the first lines of each input."""

    cost: float
    explained: float  # A share of all the inputs.
    nodes: tuple[Node, ...]
    cursors: tuple[Cursor, ...]
    naming: Naming
    used: frozenset[Token] = frozenset()  # Those that count something already.
    outer: Outer | None = None  # Set within the first pass of a repeat.

    def place(self) -> tuple[object, ...]:
        """A key that is the same for layouts that have read the same lines."""
        around = (self.outer.state.place(), self.outer.times.tokens) if self.outer else ()
        return tuple(cursor.at for cursor in self.cursors), around, self.naming.next

    def counts_around(self) -> list[Count]:
        """Those of the repeats that the next line is in, the outermost first."""
        return [*self.outer.state.counts_around(), self.outer.times] if self.outer else []

    def variables(self) -> list[Token]:
        """The numbers that may count something: the first few and the latest."""
        tokens = [t for t in self.cursors[0].numbers if all(t in c.numbers for c in self.cursors)]
        first, later = tokens[:5], tokens[5:]
        return first + later[-3:]


Move = tuple[State, Node | None]  # A state, with its cost paid, and the node that it is to read.


class _Choice(NamedTuple):
    cost: float
    length: Count
    values: list[int]  # For each cursor.
    is_stated: bool = False


def moves_from(state: State) -> Iterator[Move]:
    """Every way to go on: read a line or a repeat, enter a repeat, or end the current one."""
    # The number of test cases counts nothing else.
    spent = set(filter(state.naming.counts_tests, state.used))
    choices = [c for c in _count_choices(state) if spent.isdisjoint(c.length.tokens)]
    for cost, line in _lines(state.cursors, choices):
        yield _reading(state, line, cost, [1] * len(state.cursors))
    # A missing count is considered only outside repeats, and while no number counts anything.
    if not (state.outer or state.used) and all(cursor.tokens for cursor in state.cursors):
        yield from _without_a_count(state)
    for choice in choices + _constant_counts(state.cursors):
        yield from _repeats(state, choice, choices)
    # A repeat that was entered can end after two nodes. `_repeats` offers those of one line.
    if state.outer and len(state.nodes) > 1:
        before, count = state.outer
        before = before._replace(cost=state.cost, explained=state.explained, used=state.used)
        yield before._replace(naming=state.naming), Loop(count, state.nodes)


def _reading(state: State, node: Node, cost: float, lines: Sequence[int]) -> Move:
    """The move that reads the node, which takes so many lines of each input."""
    gain = sum(count * cursor.weight for count, cursor in zip(lines, state.cursors, strict=True))
    used = state.used | _counts_in(node)
    return state._replace(cost=state.cost + cost, explained=state.explained + gain, used=used), node


def _counts_in(node: Node) -> set[Token]:
    """The tokens that give the node's count or length. In a repeat, also its first node's."""
    if isinstance(node, Loop):
        return _counts_in(node.body[0]).union(node.count.tokens)
    tokens = node.tokens if isinstance(node, Line) else ()
    return {count for token in tokens if token.length for count in token.length.tokens}


def _without_a_count(state: State) -> Iterator[Move]:
    """A list that fills its line, or lines that go on up to a sentinel or the end."""
    cursors, one_each = state.cursors, [1] * len(state.cursors)
    if len({cursor.width() for cursor in cursors}) > 1:
        yield _reading(state, Line((Token(UNCOUNTED),)), _ARRAY_WITH_NO_COUNT, one_each)
    left = [cursor.lines_left for cursor in cursors]
    last, *others = {b" ".join(cursor.source.lines[-1].split()) for cursor in cursors}
    has_sentinel = not others and _SENTINEL.fullmatch(last)
    # A repeat needs three lines in some input, and without a sentinel it must start at the top.
    if max(left) < 3 or (state.nodes and not has_sentinel):
        return
    if has_sentinel:
        cost, count = _REPEAT_TO_A_SENTINEL, UNCOUNTED._replace(until=tuple(last.split()))
    else:
        cost = _REPEAT_TO_THE_END if len(set(left)) > 1 else _REPEAT_TO_THE_SAME_END
        count = UNCOUNTED
    for line_cost, line in _lines(cursors, []):
        yield _reading(state, Loop(count, (line,)), cost + line_cost, left)
    yield from _entering(state, _Choice(cost, count, one_each))


def _repeats(state: State, choice: _Choice, choices: list[_Choice]) -> Iterator[Move]:
    """Repeats with this count: of one line, of several kinds of line, or of a longer body."""
    cost, count, values, is_stated = choice
    runs = _runs(state, choice)
    # Some input must have a pass, and each input must have a line for each of its passes.
    if not runs or any(not 0 < times <= c.source.all_lines - c.at for c, times in runs):
        return
    # A repeat is more believable if the line after it looks different.
    has_clear_end = all(cursor.width(times) != cursor.width(times - 1) for cursor, times in runs)
    if has_clear_end or cost < _UNUSUAL:
        cost += _REPEAT if has_clear_end else _REPEAT + 1
        inside = [cursor for cursor, _ in runs]
        for line_cost, line in _lines(inside, list(_row_widths(choice, choices))):
            yield _reading(state, Loop(count, (line,)), cost + line_cost, values)
        if all(cursor.tokens and is_tag(cursor.tokens[0]) for cursor in inside):
            yield _reading(state, Loop(count, (Kinds(),)), cost, values)
    # A longer body needs a stated count, or a plain one that gives some input several passes.
    if is_stated or (count.text == "{0}" and max(values) > 1):
        yield from _entering(state, choice)


def _runs(state: State, choice: _Choice) -> list[tuple[Cursor, int]]:
    """Each input in which a repeat with this count has any passes, with their number."""
    pairs = zip(state.cursors, choice.values, strict=True)
    return [(cursor, times) for cursor, times in pairs if times]


def _entering(state: State, choice: _Choice) -> Iterator[Move]:
    """The start of a repeat of several lines, if there is room for one."""
    runs = _runs(state, choice)
    is_too_deep = state.outer and state.outer.state.outer
    # Each pass takes two lines or more, but the very last may be blank and so not be counted.
    if is_too_deep or any(2 * times > cursor.lines_left + 1 for cursor, times in runs):
        return
    # The search reads only the first pass, so each of its lines stands for one in every pass.
    cursors = tuple(cursor._replace(weight=cursor.weight * times) for cursor, times in runs)
    # Test cases usually start at the top, so each node before them adds to the cost.
    cost = state.cost + choice.cost + _REPEAT + len(state.nodes)
    if state.outer:
        cost += _REPEAT_NESTED
    used = state.used.union(choice.length.tokens)
    outer = Outer(state, choice.length)
    yield State(cost, state.explained, (), cursors, state.naming, used, outer), None


def _count_choices(state: State) -> Iterator[_Choice]:
    """Each count that the statement gives, or that a formula makes of the earlier numbers."""
    stated = set()
    for count in state.naming.next_counts():
        if all(cursor.numbers.keys() >= set(count.tokens) for cursor in state.cursors):
            stated.add((count.text, count.tokens))
            yield _Choice(0, count, [count.value(c.numbers) for c in state.cursors], is_stated=True)
    variables = state.variables()
    skipped = 0.0  # The cost of passing over the unused numbers so far.
    above = state.nodes[-1].tokens if state.nodes and isinstance(state.nodes[-1], Line) else ()
    as_above = {(token.length.text, token.length.tokens) for token in above if token.length}
    for at, token in enumerate(variables):
        is_used = token in state.used
        for cost, text, function in _FORMULAS:
            needed = 2 if "{1}" in text else 1
            count = Count(text, function, tuple(variables[at : at + needed]))
            if len(count.tokens) < needed or (text, count.tokens) in stated:
                continue
            if cost and (text, count.tokens) in as_above:
                cost = _COUNT_AS_ABOVE
            elif not is_used:
                cost += skipped
            elif text != "{0} - 1":  # A tree often follows the values of its vertices.
                cost += _COUNT_REUSED
            yield _Choice(cost, count, [count.value(c.numbers) for c in state.cursors])
        if not is_used:
            skipped += _COUNT_SKIPPED


def _constant(number: int) -> Count:
    return Count(str(number), lambda: number)


def _constant_counts(cursors: Sequence[Cursor]) -> list[_Choice]:
    """Fixed counts for a repeat: as many lines as are left, or as follow with one width."""
    first = cursors[0]
    alike = next((n for n in range(1, 100) if first.width(n) != first.width()), 0)
    return [
        _Choice(_COUNT_CONSTANT + math.log2(number), _constant(number), [number] * len(cursors))
        for number in sorted({alike, first.lines_left})
        if number > 2
    ]


def _row_widths(rows: _Choice, choices: list[_Choice]) -> Iterator[_Choice]:
    """The likely widths of a matrix, for the inputs in which it has rows."""
    has_other_numbers = len({choice.length.tokens for choice in choices}) != 1
    for cost, count, values, is_stated in choices:
        widths = list(itertools.compress(values, rows.values))
        # With one width, it may be a row of a few values that matches by chance.
        if len(set(widths)) == 1 and not is_stated:
            if count.text != "{0}":
                cost += _WIDTH_BY_FORMULA
            if widths[0] <= 2:
                cost += _WIDTH_SMALL
            if count.tokens == rows.length.tokens and has_other_numbers:
                cost += _WIDTH_AS_HEIGHT
        if cost < _WIDTH_UNLIKELY:
            yield _Choice(cost, count, widths)


def cost_of_singles(width: int) -> float:
    """The cost of a line of so many single values. Those after the second come cheaper."""
    return 2 + 1.5 * min(width, 2) + 1.1 * max(0, width - 2)


def _singles(count: int) -> tuple[Token, ...]:
    return tuple(Token() for _ in range(count))


def _lines(cursors: Sequence[Cursor], choices: list[_Choice]) -> Iterator[tuple[float, Line]]:
    """The ways to read the next line of every input, each with its cost.

    They are single values, or an array of constant length, or else a text, an array with a length
    from `choices` or an array after its count. In those three, `before` single values come first.
    """
    rows = [cursor.tokens for cursor in cursors]
    width, *other_widths = set(map(len, rows))
    if not other_widths and 0 < width <= WIDEST:
        yield cost_of_singles(width), Line(_singles(width))
    if not other_widths and not 0 < width < 6:
        yield _ARRAY_OF_CONSTANT_LENGTH, Line((Token(_constant(width)),))
    for before in range(min(3, width, *other_widths)):
        if all(row[before][:1].isalpha() for row in rows):
            yield _TEXT + _TOKEN_BEFORE * before, Line((*_singles(before), Token(is_text=True)))
            break
    for cost, count, values, _ in choices:
        before, *others = {len(row) - value for row, value in zip(rows, values, strict=True)}
        if not others and 0 <= before <= 2:
            cost += _ARRAY
            yield cost + 2 * _TOKEN_BEFORE * before, Line((*_singles(before), Token(count)))
    for before in range(1, min(4, width, *other_widths) + 1):
        yield from _arrays_after_their_count(rows, before)


def _arrays_after_their_count(rows: list[list[bytes]], before: int) -> Iterator[tuple[float, Line]]:
    """Lines with so many single values before an array, where one of them gives its length."""
    for at in range(before):
        if not all(row[at].isdigit() and len(row[at]) < 9 for row in rows):
            continue
        for cost, text, function in _FORMULAS:
            if cost < _UNUSUAL and all(function(int(r[at])) == len(r) - before for r in rows):
                singles, between = _singles(before), before - 1 - at
                cost += _ARRAY_AFTER_ITS_COUNT + _TOKEN_BEFORE * (before + between)
                yield cost, Line((*singles, Token(Count(text, function, (singles[at],)))))
