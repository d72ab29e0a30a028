"""The search for the simplest layout of a few inputs.

A layout grows from the top, one move at a time: `moves.py` lists the moves with their costs, and
`cost_of_values` adds a cost for what a move has read, and `naming.py` one for any disagreement with
the statement. All inputs are read in step, so a wrong count soon fails on one of them. The cheapest
layout that has explained the most goes first, and the cheapest that explains everything wins.
"""

from __future__ import annotations

import heapq
import itertools
import re
from collections import Counter
from collections.abc import Sequence

from cpjudge.input_spec.infer.layout import (
    Kinds,
    Line,
    Loop,
    Mismatch,
    Node,
    Reader,
    Source,
    Table,
    is_tag,
)
from cpjudge.input_spec.infer.moves import Cursor, State, cost_of_singles, moves_from
from cpjudge.input_spec.infer.naming import Naming, Seen

# Work is counted in lines looked at, and not in time, so that the result is always the same.
WORK_TO_FIND = 20_000
WORK_TO_IMPROVE = 10_000
WORK_OF_MOVES = 30  # That of listing a state's moves, for each input.
# The cost of a whole input that is not explained yet. It only decides what is tried first.
CAREFUL, HASTY = 30, 200
VISITS = 5  # Layouts that may go on from the same place.

# The costs that show only once a move has read its values.
_NUMBERS_AND_WORDS = 5  # In one variable.
_LENGTHS_AND_STRINGS = 15  # Likewise.
# A text with numbers in it, or that starts with one of a few words, has some form of its own.
_TEXT_WITH_NUMBERS = 12
_TEXT_WITH_FEW_STARTS = 8
_ROWS_THAT_ARE_NO_EDGES = 1.5
_KINDS_BY_CHANCE = 4
_KINDS_OF_ONE_WIDTH = 20
_NO_KINDS = 50


def simplest_layout(sources: Sequence[Source], naming: Naming) -> State:
    """The cheapest layout found that reads every input. Raises Mismatch where the best stopped."""
    try:
        return _Search(CAREFUL).run(sources, naming)
    except Mismatch:
        return _Search(HASTY).run(sources, naming)


class _Search:
    def __init__(self, unexplained_cost: int) -> None:
        self.unexplained_cost = unexplained_cost
        self.work = 0
        self.best: State | None = None
        # A state with the node to read next. Most are never reached, so it is not read yet.
        self.queue: list[tuple[float, int, State, Node | None]] = []
        self.serial = itertools.count()

    def run(self, sources: Sequence[Source], naming: Naming) -> State:
        """Take the most promising move, over and over, until the work is used up."""
        share = 1 / len(sources)
        cursors = (Cursor(source, 0, {}, share / len(source.lines)) for source in sources)
        furthest = State(cost=0, explained=0, nodes=(), cursors=tuple(cursors), naming=naming)
        self.push(furthest, None)
        visits: Counter[object] = Counter()
        while self.queue and self.work < (WORK_TO_IMPROVE if self.best else WORK_TO_FIND):
            priority, _, before, node = heapq.heappop(self.queue)
            # If the most promising move is far worse than the best layout, the rest are too.
            if self.best and priority > self.best.cost + self.unexplained_cost / 2:
                break
            state = self.after(before, node) if node and self.may_win(before) else before
            if state is None or not self.may_win(state):
                continue
            # What the statement says of a node is known only now, and may put others before it.
            if node and state.naming.statement and state.cost > before.cost:
                self.push(state, None)
                continue
            if not state.outer:
                if not any(cursor.lines_left for cursor in state.cursors):
                    state = state._replace(cost=state.cost + state.naming.cost_of_rest())
                    self.best = state if self.may_win(state) else self.best
                    continue
                # If no layout is found, the error points to where this one stopped.
                furthest = max(furthest, state, key=lambda s: 100 * s.explained - s.cost)
            visits[place := state.place()] += 1
            if visits[place] <= VISITS:
                self.work += WORK_OF_MOVES * len(state.cursors)
                for move in moves_from(state):
                    self.push(*move)
        if self.best is None:
            stuck = next(cursor for cursor in furthest.cursors if cursor.lines_left)
            raise Mismatch(stuck.source, stuck.at)
        return self.best

    def may_win(self, state: State) -> bool:
        return self.best is None or state.cost < self.best.cost

    def push(self, state: State, node: Node | None) -> None:
        """Queue a move, by its cost and by how much is still unexplained."""
        self.work += 1
        if self.may_win(state):
            priority = state.cost + self.unexplained_cost * max(0, 1 - state.explained)
            heapq.heappush(self.queue, (priority, next(self.serial), state, node))

    def after(self, state: State, node: Node) -> State | None:
        """The state once every input has read the node, if every input can."""
        table, cursors, latest = Table(), [], []
        for source, at, numbers, weight in state.cursors:
            reader = Reader(source, table, dict(numbers), at, skim=True)
            try:
                reader.read(node)
            except Mismatch:
                return None
            finally:
                self.work += reader.steps + 1
            # The numbers inside a repeat are not known after it.
            known = reader.numbers if isinstance(node, Line) else numbers
            cursors.append(Cursor(source, reader.at, known, weight))
            latest.append(reader.numbers)
        # Outside a repeat, the lines that were really read replace the move's estimate.
        explained = state.explained if state.outer else sum(c.at * c.weight for c in cursors)
        cost, naming = state.naming.after(node, Seen(table, latest, state.counts_around()))
        if cost or not naming.statement:  # What agrees with the statement needs no other evidence.
            cost += cost_of_values(state, node, table)
        return state._replace(
            cost=state.cost + cost,
            naming=naming,
            explained=explained,
            nodes=(*state.nodes, node),
            cursors=tuple(cursors),
        )


def cost_of_values(state: State, node: Node, table: Table) -> float:
    """The cost of what the node has read after this state, which the table holds."""
    if isinstance(node, Loop) and isinstance(kinds := node.body[0], Kinds):
        # The last argument takes the first node for a header, and any others for data.
        return _cost_of_kinds(table.rows[kinds], table.widths[kinds], len(state.nodes) > 1)
    cost = 0.0
    for token, values in table.values.items():
        if token.is_text:
            cost += _cost_of_text(values)
        elif len({value[-1:].isdigit() for value in values}) > 1:
            cost += _NUMBERS_AND_WORDS
        elif isinstance(node, Loop) and len(table.values) == 1 and _alternate(values):
            cost += _LENGTHS_AND_STRINGS
    if isinstance(node, Loop) and len(node.body) == 1 and not _are_edges(state, node, table):
        cost += _ROWS_THAT_ARE_NO_EDGES
    return cost


def _alternate(values: list[bytes]) -> bool:
    """Whether they are by turns a length, and one or two strings of digits that are so long."""
    for step, start, more in itertools.product((2, 3), (0, 1, 2), (0, 1)):
        pairs = list(zip(values[start::step], values[start + 1 :: step], strict=False))
        are_lengths = all(b"%d" % (len(text) + more) == length for length, text in pairs)
        if are_lengths and len(pairs) > 1 and any(len(text) > 2 for _, text in pairs):
            return True
    return False


def _cost_of_text(lines: list[bytes]) -> int:
    """The cost of reading the lines as free text, which is higher if they seem to have a form."""
    # The pattern finds an integer that is a whole word, other than the first word.
    with_numbers = [line for line in lines if re.search(rb" -?\d+( |$)", line)]
    cost = _TEXT_WITH_NUMBERS if 3 * len(with_numbers) >= len(lines) else 0
    if len(lines) > 3 and len({line.split()[0] for line in lines}) <= 3:
        cost += _TEXT_WITH_FEW_STARTS
    return cost


def _cost_of_kinds(rows: list[list[bytes]], widths: dict[bytes, int], follows_data: bool) -> float:
    """The cost of reading the rows as kinds of line. `widths` has each kind's, by its tag."""
    if len(widths) < 2 or not all(map(is_tag, widths)):
        return _NO_KINDS
    width = max(widths.values())
    cost = cost_of_singles(width)
    are_few, are_numbers = len(rows) < 2 * len(widths), any(map(bytes.isdigit, widths))
    if min(widths.values()) < width:  # Different widths are good evidence of different kinds.
        cost += _ROWS_THAT_ARE_NO_EDGES + len(widths)
        return cost + _KINDS_BY_CHANCE if are_few and are_numbers else cost
    # Lines of one width are told apart only if a few kinds stand before other, varied values.
    are_kinds = not are_numbers or b"".join(sorted(widths)) in (b"01", b"12", b"012", b"123")
    is_varied = len({token for row in rows for token in row[1:]}) > len(widths) + 1
    if not (are_kinds and is_varied and width > 2) or are_few:
        return cost + _KINDS_OF_ONE_WIDTH
    return cost - 0.5 if follows_data else cost + 1  # Queries usually follow their data.


def _are_edges(state: State, loop: Loop, table: Table) -> bool:
    """Whether each row starts with two numbers up to an earlier one, which counts vertices."""
    [line], count = loop.body, loop.count
    if not (isinstance(line, Line) and len(line.tokens) > 1 and line.has_one_width):
        return False
    ends = table.values[line.tokens[0]] + table.values[line.tokens[1]]
    variables = state.variables()
    is_counted = count.tokens and count.tokens[0] in variables
    if not is_counted or not all(end.isdigit() and len(end) < 9 for end in ends):
        return False
    top = max(map(int, ends))
    # With `n - 1` rows, n may count the vertices. Otherwise any number before the count may.
    earlier = variables[: variables.index(count.tokens[0])]
    candidates = count.tokens if count.text == "{0} - 1" else earlier
    for vertices in candidates:
        sizes = [cursor.numbers[vertices] for cursor in state.cursors]
        # A number that is always far above every end is unlikely to count the vertices.
        if top <= max(sizes) and min(sizes) <= 4 * top:
            return True
    return False
