"""Telling whether the rows of a repeat are the edges of a tree or graph, and of what kind."""

from __future__ import annotations

import operator
from typing import NamedTuple

from cpjudge.input_spec.check.graphs import Components, Edges, edge_on_cycle, repeated_edge
from cpjudge.input_spec.infer.bounds import are_kinds
from cpjudge.input_spec.infer.columns import Block, Column
from cpjudge.input_spec.infer.numbers import MANY


class Graph(NamedTuple):
    vertices: Column
    is_tree: bool
    flags: list[str]  # Those that say what kind of graph it is.
    numbering: list[str]  # Those that a tree may have too.


def graph_in(block: Block) -> Graph | None:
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
    earlier = known[: known.index(count)] if block.length.variable and count in known else []
    for vertices in [count] if may_be_tree else earlier:
        is_near = vertices.least <= 4 * max(tails.most, heads.most)
        if not (is_near and tails.always(within, vertices) and heads.always(within, vertices)):
            continue
        # After an array, pairs that are all in order are ranges of it.
        are_ranges = vertices.role and tails.always(operator.le, heads)
        if not may_be_tree and (are_ranges or are_kinds(tails, vertices)):
            return None
        flags = _flags(vertices, tails, heads, 1 if from_zero else 0)
        # People write the lower vertex first where either would do, so only many edges tell.
        is_upward = len(tails.values) > 2 * MANY and tails.always(operator.lt, heads)
        numbering = [flag for flag, holds in (("u < v", is_upward), ("from 0", from_zero)) if holds]
        return Graph(vertices, may_be_tree and "connected" in flags, flags, numbering)
    return None


def _flags(vertices: Column, tails: Column, heads: Column, shift: int) -> list[str]:
    """What holds of every graph seen. `shift` numbers the vertices from 1."""
    graphs = [
        Edges(size, [u + shift for u in starts], [v + shift for v in ends])
        for size, starts, ends in zip(
            vertices.spread(tails.scope.parent), tails.groups(), heads.groups(), strict=True
        )
    ]
    parts = [_count_components(graph) for graph in graphs]
    tree_edges = [graph.vertices - count for graph, count in zip(graphs, parts, strict=True)]
    cycles = len(tails.values) - sum(tree_edges)
    flags = ["connected"] if set(parts) == {1} else []
    if not cycles:  # A few small forests are likely by chance.
        return [*flags, "acyclic" if sum(count > 3 for count in tree_edges) > 2 else "simple"]
    if not tails.always(operator.ne, heads):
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
