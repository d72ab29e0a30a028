"""What each count counts, which decides its name and its usual least value."""

from __future__ import annotations

import itertools
from collections.abc import Sequence

from cpjudge.input_spec.infer.bounds import upper_bound
from cpjudge.input_spec.infer.columns import Block, Column, Item, Role, Row, items_in
from cpjudge.input_spec.infer.graphs import Graph, graph_in

TESTS = Role("t", 1)
LENGTH = Role("n m k", 3)
VERTICES = Role("n k", 3)
EDGES = Role("m k", 1)
THINGS = Role("n k", 3)  # They are not listed, and queries refer to them by number.
QUERIES = Role("q m k", 1)


def assign_roles(items: Sequence[Item]) -> dict[Block, Graph]:
    """Give a role to each column that counts something. Returns the repeats that are graphs."""
    graphs: dict[Block, Graph] = {}
    counts: list[Column] = []

    def assign(columns: Sequence[Column], role: Role) -> None:
        for column in columns:
            column.role = column.role or role
            counts.append(column)

    for item in items_in(items):
        if isinstance(item, Row):
            for column in item.columns:
                if length := column.scope.length if column.is_array else column.letters:
                    assign(length.columns, LENGTH)
            continue
        is_first = all(count.role is TESTS for count in counts)
        has_graph = item.row and any(each.vertices in item.row.known for each in graphs.values())
        if not has_graph and (graph := graph_in(item)):
            graphs[item] = graph
            graph.vertices.role = VERTICES  # This says more than any role that it had.
            assign([graph.vertices, *item.length.columns], EDGES)
        elif not counts and len(item.body) > 1 and not item.has_kinds:
            assign(item.length.columns, TESTS)
        elif is_first and (things := _indexed_by(item)):
            assign([things], THINGS)
            assign(item.length.columns, QUERIES)
        else:
            assign(item.length.columns, LENGTH if is_first and not item.has_kinds else QUERIES)
    return graphs


def _indexed_by(block: Block) -> Column | None:
    """The number just before the block's count, if the block's values are indices up to it."""
    known = block.rows[0].known if block.rows else []
    if len(known) < 2 or known[-1] is not block.length.variable or known[-2].role:
        return None
    things = known[-2]
    values = (column for row in block.rows for column in row.columns if column.is_integer)
    is_bound = any(upper_bound(column, [things], False) for column in values)
    return things if is_bound and things.least > 0 and things.most <= 10**6 else None


class Namer:
    """Gives out names, each once. `choices` lists those that suit, the best first."""

    def __init__(self, columns: Sequence[Column]) -> None:
        """Names the counts at once: first those whose role has a name of its own."""
        self.taken: set[str] = set()
        for column in sorted(columns, key=lambda column: column.role is LENGTH):
            if column.role:
                self.name(column, column.role.names)

    def name(self, column: Column, choices: str) -> str:
        """The column's name, which it is given now if it has none."""
        column.name = column.name or self.free_name(choices)
        return column.name

    def free_name(self, choices: str) -> str:
        words = choices.split()
        numbered = (f"{words[0]}{number}" for number in itertools.count(2))
        name = next(word for word in itertools.chain(words, numbered) if word not in self.taken)
        self.taken.add(name)
        return name
