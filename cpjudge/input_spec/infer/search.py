"""The search for the simplest layout of a few inputs.

A layout grows from the top, one move at a time: `moves.py` lists the moves with their costs, and
`surprise.py` adds a cost for what a move has read. All inputs are read in step, so a wrong count
soon fails on one of them. The cheapest layout that has explained the most goes first, and the
cheapest that explains everything wins.
"""

from __future__ import annotations

import heapq
import itertools
from collections import Counter
from collections.abc import Sequence

from cpjudge.input_spec.infer.layout import Line, Mismatch, Node, Reader, Source, Table
from cpjudge.input_spec.infer.moves import Cursor, State, moves_from
from cpjudge.input_spec.infer.surprise import cost_of_values

# Work is counted in lines looked at, and not in time, so that the result is always the same.
WORK_TO_FIND = 20_000
WORK_TO_IMPROVE = 10_000
WORK_OF_MOVES = 30  # That of listing a state's moves, for each input.
# The cost of a whole input that is not explained yet. It only decides what is tried first.
CAREFUL, HASTY = 30, 200
VISITS = 5  # Layouts that may go on from the same place.


def simplest_layout(sources: Sequence[Source]) -> tuple[Node, ...]:
    """Raises Mismatch, with the line where the best attempt stopped."""
    try:
        return _Search(CAREFUL).run(sources)
    except Mismatch:
        return _Search(HASTY).run(sources)


class _Search:
    def __init__(self, unexplained_cost: int) -> None:
        self.unexplained_cost = unexplained_cost
        self.work = 0
        self.best: State | None = None
        # A state with the node to read next. Most are never reached, so it is not read yet.
        self.queue: list[tuple[float, int, State, Node | None]] = []
        self.serial = itertools.count()

    def run(self, sources: Sequence[Source]) -> tuple[Node, ...]:
        share = 1 / len(sources)
        cursors = (Cursor(source, 0, {}, share / len(source.lines)) for source in sources)
        furthest = State(0, 0, (), tuple(cursors))
        self.push(furthest, None)
        visits: Counter[object] = Counter()
        while self.queue and self.work < (WORK_TO_IMPROVE if self.best else WORK_TO_FIND):
            priority, _, before, node = heapq.heappop(self.queue)
            if self.best and priority > self.best.cost + self.unexplained_cost / 2:
                break
            state = self.after(before, node) if node and self.may_win(before) else before
            if state is None or not self.may_win(state):
                continue
            if not state.outer:
                if not any(cursor.lines_left for cursor in state.cursors):
                    self.best = state
                    continue
                furthest = max(furthest, state, key=lambda s: 100 * s.explained - s.cost)
            visits[place := state.place()] += 1
            if visits[place] <= VISITS:
                self.work += WORK_OF_MOVES * len(state.cursors)
                for move in moves_from(state):
                    self.push(*move)
        if self.best is None:
            stuck = next(cursor for cursor in furthest.cursors if cursor.lines_left)
            raise Mismatch(stuck.source, stuck.at)
        return self.best.nodes

    def may_win(self, state: State) -> bool:
        return self.best is None or state.cost < self.best.cost

    def push(self, state: State, node: Node | None) -> None:
        self.work += 1
        if self.may_win(state):
            priority = state.cost + self.unexplained_cost * max(0, 1 - state.explained)
            heapq.heappush(self.queue, (priority, next(self.serial), state, node))

    def after(self, state: State, node: Node) -> State | None:
        """The state once every input has read the node, if every input can."""
        table, cursors = Table(), []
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
        explained = state.explained if state.outer else sum(c.at * c.weight for c in cursors)
        return state._replace(
            cost=state.cost + cost_of_values(state, node, table),
            explained=explained,
            nodes=(*state.nodes, node),
            cursors=tuple(cursors),
        )
