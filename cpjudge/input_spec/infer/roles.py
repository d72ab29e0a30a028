"""What each count counts, which decides its name and least value, and which repeats are graphs."""

from __future__ import annotations

import itertools
import keyword
import operator
from collections.abc import Sequence
from typing import NamedTuple

from cpjudge.input_spec.check.graphs import Components, Edges, edge_on_cycle, repeated_edge
from cpjudge.input_spec.infer.columns import Block, Column, Item, Role, Row, items_in
from cpjudge.input_spec.infer.numbers import MANY, are_kinds, upper_bound

TESTS = Role("t", least=1)
LENGTH = Role("n m k", least=3)
VERTICES = Role("n k", least=3)
EDGES = Role("m k", least=1)
THINGS = Role("n k", least=3)  # They are not listed, and queries refer to them by number.
QUERIES = Role("q m k", least=1)


def assign_roles(items: Sequence[Item], is_said: bool) -> dict[Block, Graph]:
    """Give a role to each column that counts something. Returns the repeats that are graphs.

    If a graph `is_said` to be there, it takes less to believe in it.
    """
    graphs: dict[Block, Graph] = {}
    counts: list[Column] = []
    has_tree = any(isinstance(b, Block) and b.length.text == "{0} - 1" for b in items_in(items))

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
        # The item is a repeat. It is the first if nothing but test cases has been counted so far.
        is_first = all(count.role is TESTS for count in counts)
        # Pairs that follow a graph are not taken for a second one.
        has_graph = item.row and any(each.vertices in item.row.known for each in graphs.values())
        is_named = any(column.variable for column in item.length.columns)
        if item.scope.is_tests:
            assign(item.length.columns, TESTS)
        elif not has_graph and (graph := graph_in(item, is_said, has_tree)):
            graphs[item] = graph
            graph.vertices.role = VERTICES  # This says more than any role that it had.
            # `assign` keeps a role that is set, so the vertices do not become EDGES.
            assign([graph.vertices, *item.length.columns], EDGES)
        elif not (counts or item.has_kinds or is_named) and len(item.body) > 1:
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
    is_bound = any(upper_bound(column, [things], from_zero=False) for column in values)
    return things if is_bound and things.least > 0 and things.most <= 10**6 else None


class Namer:
    """Gives out names, each once. `choices` lists those that suit, the best first."""

    def __init__(self, columns: Sequence[Column]) -> None:
        """Give out the statement's names, and then name the counts, the lengths last."""
        self.taken: set[str] = set()
        for column in columns:
            if column.variable and column.variable.name:
                name = column.variable.name
                name += "_" * (keyword.iskeyword(name) or name == "repeat")
                # Kinds of line may share their names.
                is_free = column.scope.is_form and not any(
                    other.name == name and (other.scope is column.scope or not other.scope.is_form)
                    for other in columns
                )
                column.name = name if is_free else self.free_name(name)
                self.taken.add(column.name)
        for column in sorted(columns, key=lambda column: column.role is LENGTH):
            if column.role:
                self.name(column, column.role.names)

    def name(self, column: Column, choices: str) -> str:
        """The column's name, which it is given now if it has none."""
        column.name = column.name or self.free_name(choices)
        return column.name

    def free_name(self, choices: str) -> str:
        """Take the first of the choices that is free, or else the first with a number."""
        words = choices.split()
        numbered = (f"{words[0]}{number}" for number in itertools.count(2))
        name = next(word for word in itertools.chain(words, numbered) if word not in self.taken)
        self.taken.add(name)
        return name


class Graph(NamedTuple):
    vertices: Column
    is_tree: bool
    flags: list[str]  # Those that say what kind of graph it is.
    numbering: list[str]  # Those that a tree may have too.


def graph_in(block: Block, is_said: bool, has_tree: bool) -> Graph | None:
    """The graph whose edges the block's rows are. Only the counts before it may have roles."""
    if not block.row or not block.length.columns or len(block.row.columns) < 2:
        return None
    tails, heads = block.row.columns[:2]
    if not (tails.is_integer and heads.is_integer) or min(tails.least, heads.least) < 0:
        return None
    from_zero = 0 in (tails.least, heads.least)
    within = operator.lt if from_zero else operator.le
    count, known = block.length.columns[0], block.row.known
    may_be_tree = block.length.text == "{0} - 1"
    # With `n - 1` rows, n may count the vertices. With `m` rows, any number before m may.
    earlier = known[: known.index(count)] if block.length.variable and count in known else []
    candidates = [count] if may_be_tree else earlier
    if is_said and not has_tree:  # There may be as many edges as vertices.
        candidates = [*candidates, count]
    candidates = [each for each in candidates if not (is_said and each.role is TESTS)]
    for vertices in candidates:
        # A number that is always far above every end is unlikely to count the vertices.
        is_near = is_said or vertices.least <= 4 * max(tails.most, heads.most)
        if not (is_near and tails.always(within, vertices) and heads.always(within, vertices)):
            continue
        # After an array, pairs that are all in order are ranges of it.
        are_ranges = vertices.role and tails.always(operator.le, heads)
        if not (may_be_tree or is_said) and (are_ranges or are_kinds(tails, vertices)):
            return None
        flags = _flags(vertices, tails, heads, shift=1 if from_zero else 0)
        # People write the lower vertex first where either would do, so only many edges tell.
        is_upward = len(tails.values) > 2 * MANY and tails.always(operator.lt, heads)
        numbering = [flag for flag, holds in (("u < v", is_upward), ("from 0", from_zero)) if holds]
        return Graph(vertices, may_be_tree and "connected" in flags, flags, numbering)
    return None


def _flags(vertices: Column, tails: Column, heads: Column, shift: int) -> list[str]:
    """The flags that hold of every graph seen. Adding `shift` numbers the vertices from 1."""
    graphs = [
        Edges(size, [u + shift for u in starts], [v + shift for v in ends])
        for size, starts, ends in zip(
            vertices.spread(tails.scope.parent), tails.groups(), heads.groups(), strict=True
        )
    ]
    parts = [_count_components(graph) for graph in graphs]
    tree_edges = [graph.vertices - count for graph, count in zip(graphs, parts, strict=True)]
    cycles = len(tails.values) - sum(tree_edges)  # Each edge beyond a spanning forest closes one.
    flags = ["connected"] if set(parts) == {1} else []
    if not cycles:  # A few small forests are likely by chance.
        large_forests = [count for count in tree_edges if count > 3]
        return [*flags, "acyclic" if len(large_forests) > 2 else "simple"]
    if not tails.always(operator.ne, heads):  # Some edge is a loop.
        return flags
    if not any(repeated_edge(graph, is_directed=False) for graph in graphs):
        flags += ["simple"]
    elif not any(repeated_edge(graph, is_directed=True) for graph in graphs):
        flags += ["directed", "simple"]
    else:
        flags += ["no loops"]
    # People write an edge's smaller end first, which makes any graph look acyclic.
    is_telling = cycles > 3 and not tails.always(operator.lt, heads)
    if is_telling and all(edge_on_cycle(graph) is None for graph in graphs):
        flags += ["directed", "acyclic"]
    return list(dict.fromkeys(flags))


def _count_components(graph: Edges) -> int:
    components = Components(graph.vertices, len(graph.tails))
    components.join_all(graph.tails, graph.heads)
    return components.count
