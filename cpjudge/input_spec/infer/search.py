"""The search for the simplest layout of a few inputs.

A layout grows from the top, one step at a time: a line, a repeat of one line, or the start or end
of a longer repeat. All inputs are read in step, so a wrong count soon fails on one of them. Each
step has a cost, roughly the bits that it takes to write down. The cheapest layout that has
explained the most goes first, and the cheapest that explains everything wins.
"""

from __future__ import annotations

import heapq
import itertools
import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from cpjudge.input_spec.infer.layout import (
    UNCOUNTED,
    Count,
    GuessedLine,
    GuessedRepeat,
    GuessedSlot,
    Kinds,
    Mismatch,
    Node,
    Reader,
    Source,
    Table,
    check_time,
)

# Work is counted in lines looked at, and not in time, so that the result is always the same.
WORK_TO_IMPROVE = 10_000
WORK_TO_FIND = 20_000
# The cost of a whole input that is not explained yet only decides what is tried first. A search
# that finds nothing is followed by a hastier one.
UNEXPLAINED_COSTS = (30, 200)
VISITS = 5  # Layouts that may go on from the same place.
WIDEST = 10  # Tokens on a line that may each have a name.
_SENTINEL = re.compile(rb"0( 0)*|-1( -1)*|[#*]|(?i:end|stop|quit|exit)")

_FORMS: list[tuple[float, str, Callable[..., int]]] = [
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


class NoLayout(Exception):
    """Its arguments are the input, and the index of the line where the best attempt stopped."""


class _Cursor(NamedTuple):
    source: Source
    at: int
    numbers: dict[GuessedSlot, int]
    weight: float  # The share of all the inputs that each line from here stands for.

    @property
    def lines_left(self) -> int:
        return max(0, len(self.source.lines) - self.at)

    def width(self, ahead: int = 0) -> int:
        return len(self.source.tokens(self.at + ahead))


class _State(NamedTuple):
    cost: float
    explained: float
    nodes: tuple[Node, ...]
    cursors: tuple[_Cursor, ...]
    used: frozenset[GuessedSlot] = frozenset()  # Those that count something already.
    # Within the first pass of a repeat: the state before it, and its count.
    outer: tuple[_State, Count] | None = None

    def place(self) -> tuple[object, ...]:
        around = (self.outer[0].place(), self.outer[1].slots) if self.outer else ()
        return tuple(cursor.at for cursor in self.cursors), around


class _Choice(NamedTuple):
    cost: float
    length: Count
    values: list[int]  # For each cursor.


def simplest_layout(sources: Sequence[Source], deadline: float) -> tuple[Node, ...]:
    careful, hasty = UNEXPLAINED_COSTS
    try:
        return _Search(sources, deadline, careful).run()
    except NoLayout:
        return _Search(sources, deadline, hasty).run()


class _Search:
    def __init__(self, sources: Sequence[Source], deadline: float, haste: int) -> None:
        self.sources = sources
        self.haste = haste
        self.deadline = deadline
        self.work = 0
        self.best: _State | None = None
        # A state with the node to read next. Most are never reached, so it is not read yet.
        self.queue: list[tuple[float, int, _State, Node | None]] = []
        self.serial = itertools.count()

    def run(self) -> tuple[Node, ...]:
        share = 1 / len(self.sources)
        cursors = (_Cursor(source, 0, {}, share / len(source.lines)) for source in self.sources)
        furthest = _State(0, 0, (), tuple(cursors))
        self.push(furthest, None)
        visits: Counter[object] = Counter()
        while self.queue and self.work < (WORK_TO_IMPROVE if self.best else WORK_TO_FIND):
            check_time(self.deadline)
            priority, _, before, node = heapq.heappop(self.queue)
            if self.best and priority > self.best.cost + self.haste / 2:
                break
            state = self.after(before, node) if node and self.may_win(before) else before
            if state is None or not self.may_win(state):
                continue
            if not state.outer and not any(cursor.lines_left for cursor in state.cursors):
                self.best = state
                continue
            if not state.outer:
                furthest = max(furthest, state, key=lambda s: s.explained - s.cost / 100)
            visits[place := state.place()] += 1
            if visits[place] <= VISITS:
                self.expand(state)
        if self.best is None:
            stuck = next(cursor for cursor in furthest.cursors if cursor.lines_left)
            raise NoLayout(stuck.source, stuck.at)
        return self.best.nodes

    def may_win(self, state: _State) -> bool:
        return self.best is None or state.cost < self.best.cost

    def push(self, state: _State, node: Node | None) -> None:
        self.work += 1
        if self.may_win(state):
            priority = state.cost + self.haste * max(0, 1 - state.explained)
            heapq.heappush(self.queue, (priority, next(self.serial), state, node))

    def after(self, state: _State, node: Node) -> _State | None:
        """The state once every input has read the node, if every input can."""
        table, cursors = Table(), []
        for source, at, numbers, weight in state.cursors:
            reader = Reader(source, table, dict(numbers), self.deadline, at, skim=True)
            try:
                reader.read(node)
            except Mismatch:
                return None
            finally:
                self.work += reader.steps + 1
            known = reader.numbers if isinstance(node, GuessedLine) else numbers
            cursors.append(_Cursor(source, reader.at, known, weight))
        explained = state.explained
        if not state.outer:
            explained = sum(cursor.at * cursor.weight for cursor in cursors)
        cost = state.cost + _cost_of_values(state, node, table)
        return _State(cost, explained, (*state.nodes, node), tuple(cursors), *state[4:])

    def expand(self, state: _State) -> None:
        def add(node: Node, cost: float, lines: Sequence[int]) -> None:
            gain = sum(n * cursor.weight for n, cursor in zip(lines, state.cursors, strict=True))
            used = state.used | _counts_in(node)
            self.push(
                state._replace(cost=state.cost + cost, explained=state.explained + gain, used=used),
                node,
            )

        self.work += 30 * len(state.cursors)
        choices = list(_count_choices(state))
        for cost, line in _lines(state.cursors, choices):
            add(line, cost, [1] * len(state.cursors))
        if not (state.outer or state.used) and all(cursor.width() for cursor in state.cursors):
            if len({cursor.width() for cursor in state.cursors}) > 1:
                add(GuessedLine((GuessedSlot(UNCOUNTED),)), 13, [1] * len(state.cursors))
            for cost, count in _endings(state):
                left = [cursor.lines_left for cursor in state.cursors]
                for line_cost, line in _lines(state.cursors, []):
                    add(GuessedRepeat(count, (line,)), cost + line_cost, left)
                self.start_repeat(state, cost, count, [(cursor, 1) for cursor in state.cursors])
        for cost, count, values in choices + _constant_counts(state.cursors):
            pairs = [pair for pair in zip(state.cursors, values, strict=True) if pair[1]]
            if not pairs or any(not 0 < times <= c.source.all_lines - c.at for c, times in pairs):
                continue
            # A repeat is more believable if the lines after it look different.
            ends = all(cursor.width(times) != cursor.width(times - 1) for cursor, times in pairs)
            if ends or cost < 4:
                inside = [cursor for cursor, _ in pairs]
                for line_cost, line in _lines(inside, list(_row_widths(choices, count, values))):
                    add(GuessedRepeat(count, (line,)), 2 + cost + line_cost + (not ends), values)
                if all(cursor.width() and _is_tag(_first(cursor)) for cursor in inside):
                    add(GuessedRepeat(count, (Kinds(),)), 2 + cost + (not ends), values)
            if count.text == "{0}" and max(values) > 1:
                self.start_repeat(state, cost, count, pairs)
        if state.outer and len(state.nodes) > 1:
            outer, count = state.outer
            outer = outer._replace(cost=state.cost, explained=state.explained, used=state.used)
            self.push(outer, GuessedRepeat(count, state.nodes))

    def start_repeat(
        self, state: _State, cost: float, count: Count, pairs: list[tuple[_Cursor, int]]
    ) -> None:
        too_deep = state.outer and state.outer[0].outer
        if too_deep or any(2 * times > cursor.lines_left + 1 for cursor, times in pairs):
            return
        cursors = tuple(cursor._replace(weight=cursor.weight * times) for cursor, times in pairs)
        cost += state.cost + 2 + len(state.nodes) + 3 * bool(state.outer)
        used = state.used.union(count.slots)
        self.push(_State(cost, state.explained, (), cursors, used, (state, count)), None)


def _first(cursor: _Cursor) -> bytes:
    return cursor.source.tokens(cursor.at)[0]


def _is_tag(token: bytes) -> bool:
    return len(token) == 1 or not token[-1:].isdigit()


def _counts_in(node: Node) -> set[GuessedSlot]:
    if isinstance(node, GuessedRepeat):
        return _counts_in(node.body[0]).union(node.count.slots)
    slots = node.slots if isinstance(node, GuessedLine) else ()
    return {count for slot in slots if slot.length for count in slot.length.slots}


def _variables(cursors: Sequence[_Cursor]) -> list[GuessedSlot]:
    """The numbers that may count something: the first few and the latest."""
    slots = [slot for slot in cursors[0].numbers if all(slot in c.numbers for c in cursors)]
    return slots[:5] + slots[5:][-3:]


def _count_choices(state: _State) -> Iterator[_Choice]:
    slots, skipped = _variables(state.cursors), 0.0
    above = [
        slot for node in state.nodes[-1:] if isinstance(node, GuessedLine) for slot in node.slots
    ]
    last_lengths = {(slot.length.text, slot.length.slots) for slot in above if slot.length}
    for at, slot in enumerate(slots):
        # Numbers tend to be used in their order, and to count one thing each.
        extra = 1.2 if slot in state.used else skipped
        skipped += 0.1 * (slot not in state.used)
        for cost, text, function in _FORMS:
            operands = slots[at : at + 1 + ("{1}" in text)]
            if len(operands) == 2 or "{1}" not in text:
                count = Count(text, function, tuple(operands))
                values = [count.value(cursor.numbers) for cursor in state.cursors]
                is_tree = text == "{0} - 1" and slot in state.used
                is_again = cost and (text, count.slots) in last_lengths
                yield _Choice(1.5 if is_again else cost + (0 if is_tree else extra), count, values)


def _constant(number: int) -> Count:
    return Count(str(number), lambda: number)


def _constant_counts(cursors: Sequence[_Cursor]) -> list[_Choice]:
    """As many lines as are left, or as follow with one width."""
    first = cursors[0]
    alike = next((n for n in range(1, 100) if first.width(n) != first.width()), 0)
    numbers = sorted({alike, first.lines_left})
    return [_Choice(9 + math.log2(n), _constant(n), [n] * len(cursors)) for n in numbers if n > 2]


def _endings(state: _State) -> Iterator[tuple[float, Count]]:
    """The ways in which a repeat with no count could end."""
    if max(cursor.lines_left for cursor in state.cursors) < 3:
        return
    lasts = {b" ".join(cursor.source.lines[-1].split()) for cursor in state.cursors}
    if len(lasts) == 1 and _SENTINEL.fullmatch(last := lasts.pop()):
        yield 4, UNCOUNTED._replace(until=tuple(last.split()))
    elif not state.nodes:
        yield 11 + 4 * (len({cursor.lines_left for cursor in state.cursors}) == 1), UNCOUNTED


def _row_widths(choices: list[_Choice], rows: Count, times: list[int]) -> Iterator[_Choice]:
    """The widths of a matrix, for the inputs in which it has rows."""
    is_alone = len({choice.length.slots for choice in choices}) == 1
    for cost, count, values in choices:
        widths = list(itertools.compress(values, times))
        if len(set(widths)) == 1:  # Then it may be a row of a few values, matching by chance.
            cost += 3 * (count.text != "{0}") + (widths[0] <= 2)
            cost += 2 * (count.slots == rows.slots and not is_alone)
        if cost < 7:
            yield _Choice(cost, count, widths)


def _cost_of_tokens(width: int) -> float:
    return 2 + 1.5 * min(width, 2) + 1.1 * max(0, width - 2)


def _lines(
    cursors: Sequence[_Cursor], choices: list[_Choice]
) -> Iterator[tuple[float, GuessedLine]]:
    """The ways to read the next line of every input."""
    widths = [cursor.width() for cursor in cursors]
    if len(set(widths)) == 1:
        if 0 < widths[0] <= WIDEST:
            yield (
                _cost_of_tokens(widths[0]),
                GuessedLine(tuple(GuessedSlot() for _ in range(widths[0]))),
            )
        if not 0 < widths[0] < 6:
            yield 11, GuessedLine((GuessedSlot(_constant(widths[0])),))
    for before in range(min(3, *widths)):
        if all(cursor.source.tokens(cursor.at)[before][:1].isalpha() for cursor in cursors):
            yield (
                6 + 2 * before,
                GuessedLine((*(GuessedSlot() for _ in range(before)), GuessedSlot(is_text=True))),
            )
            break
    for cost, count, values in choices:
        spare = widths[0] - values[0]
        if 0 <= spare <= 2 and all(w - v == spare for w, v in zip(widths, values, strict=True)):
            yield (
                4.5 + cost + 4 * spare,
                GuessedLine((*(GuessedSlot() for _ in range(spare)), GuessedSlot(count))),
            )
    # An array may follow its length on the same line.
    for before in range(1, min(4, *widths) + 1):
        for at in range(before):
            tokens = [cursor.source.tokens(cursor.at)[at] for cursor in cursors]
            for cost, text, function in _FORMS[:4]:
                if all(
                    token.isdigit() and len(token) < 9 and function(int(token)) == width - before
                    for token, width in zip(tokens, widths, strict=True)
                ):
                    slots = tuple(GuessedSlot() for _ in range(before))
                    array = GuessedSlot(Count(text, function, (slots[at],)))
                    yield (
                        5 + 2 * before + cost + 2 * (before - 1 - at),
                        GuessedLine((*slots, array)),
                    )


def _cost_of_values(state: _State, node: Node, table: Table) -> float:
    """What only shows once a node has been read."""
    # A variable seldom holds both numbers and words.
    columns = [tokens for slot, tokens in table.tokens.items() if not slot.is_text]
    cost = 5.0 * sum(len({token[-1:].isdigit() for token in column}) > 1 for column in columns)
    cost += 3 * sum(len({b"." in t for t in c if t[-1:].isdigit()}) > 1 for c in columns)
    for lines in (tokens for slot, tokens in table.tokens.items() if slot.is_text):
        # Lines with numbers in them, or that start with a few words, have some form of their own.
        cost += 12 * (3 * sum(bool(re.search(rb" -?\d+( |$)", t)) for t in lines) >= len(lines))
        cost += 8 * (len(lines) > 3 and len({text.split()[0] for text in lines}) <= 3)
    if not isinstance(node, GuessedRepeat) or len(node.body) > 1:
        return cost
    line = node.body[0]
    if isinstance(line, Kinds):
        return _cost_of_kinds(table.rows[line], table.widths[line], len(state.nodes) > 1)
    return cost + (0 if _looks_like_edges(state, node, table) else 1.5)


def _cost_of_kinds(rows: list[list[bytes]], widths: dict[bytes, int], follows_data: bool) -> float:
    if len(widths) < 2 or not all(map(_is_tag, widths)):
        return 50
    width = max(widths.values())
    cost = _cost_of_tokens(width)
    if min(widths.values()) < width:
        may_be_chance = len(rows) < 2 * len(widths) and any(map(bytes.isdigit, widths))
        return cost + 1.5 + len(widths) + 4 * may_be_chance
    # Lines of one width are told apart only if a few kinds stand before other, varied values.
    tags = b"".join(sorted(widths))
    are_kinds = tags in (b"01", b"12", b"012", b"123") or not any(map(bytes.isdigit, widths))
    is_varied = len({token for row in rows for token in row[1:]}) > len(widths) + 1
    if are_kinds and is_varied and width > 2 and len(rows) >= 2 * len(widths):
        return cost + (-0.5 if follows_data else 1)
    return cost + 20


def _looks_like_edges(state: _State, repeat: GuessedRepeat, table: Table) -> bool:
    """Whether each row starts with two numbers up to an earlier one, which counts vertices."""
    line = repeat.body[0]
    if not isinstance(line, GuessedLine) or len(line.slots) < 2 or not line.has_one_width:
        return False
    ends = table.tokens[line.slots[0]] + table.tokens[line.slots[1]]
    if not repeat.count.slots or not all(end.isdigit() and len(end) < 9 for end in ends):
        return False
    slots, count = _variables(state.cursors), repeat.count
    earlier = count.slots if count.text == "{0} - 1" else slots[: slots.index(count.slots[0])]
    top = max(map(int, ends))
    sizes = ([cursor.numbers[slot] for cursor in state.cursors] for slot in earlier)
    return any(top <= max(size) and min(size) <= 4 * top for size in sizes)
