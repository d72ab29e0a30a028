"""Telling whether the rows of a repeat are the edges of a tree or graph, and of what kind."""

from __future__ import annotations

import graphlib
import operator
from typing import NamedTuple

from cpjudge.input_spec.infer.columns import Block, Column
from cpjudge.input_spec.infer.layout import check_time
from cpjudge.input_spec.infer.numbers import are_kinds


class Graph(NamedTuple):
    vertices: Column
    is_tree: bool
    first: int  # The lowest vertex number: 0 or 1.
    flags: list[str]


def graph_in(block: Block, taken: set[Column], deadline: float) -> Graph | None:
    """`taken` holds the numbers that count something other than this block, up to here."""
    if not block.row or not block.length.columns or len(block.row.columns) < 2:
        return None
    tails, heads = block.row.columns[:2]
    if not (tails.is_integer and heads.is_integer) or min(tails.least, heads.least) < 0:
        return None
    first = min(tails.least, heads.least, 1)
    within = operator.le if first else operator.lt
    count, known = block.length.columns[0], block.row.known
    may_be_tree = block.length.text == "{0} - 1"
    earlier = known[: known.index(count)] if block.length.variable and count in known else []
    for vertices in [count] if may_be_tree else earlier:
        is_near = vertices.least <= 4 * max(tails.most, heads.most)
        if not (is_near and tails.always(within, vertices) and heads.always(within, vertices)):
            continue
        if not may_be_tree and are_kinds(tails, vertices):
            return None
        # After an array, pairs that are all in order are ranges of it.
        if not may_be_tree and vertices in taken and tails.always(operator.le, heads):
            return None
        flags = _flags(vertices, tails, heads, deadline)
        is_tree = may_be_tree and "connected" in flags
        return Graph(vertices, is_tree, first, flags)
    return None


def _flags(vertices: Column, tails: Column, heads: Column, deadline: float) -> list[str]:
    sizes = vertices.spread(tails.scope.parent)
    graphs = list(zip(sizes, tails.groups(), heads.groups(), strict=True))
    is_connected, cycles, forests = True, 0, 0
    for size, starts, ends in graphs:
        check_time(deadline)
        joined = _joining_edges(starts, ends)
        is_connected &= joined == size - 1
        cycles += len(starts) - joined
        forests += joined > 3
    flags = ["connected"] * is_connected
    if not cycles:
        return [*flags, "acyclic" if forests > 2 else "simple"]
    if not tails.always(operator.ne, heads):
        return flags
    is_simple = is_directed = True
    for _, starts, ends in graphs:
        check_time(deadline)
        edges = set(zip(starts, ends, strict=True))
        is_directed &= len(edges) == len(starts)
        is_simple &= is_directed and edges.isdisjoint(zip(ends, starts, strict=True))
    flags += ["simple"] if is_simple else ["directed", "simple"] if is_directed else ["no loops"]
    # People write an edge's smaller end first, which makes any graph look acyclic.
    is_telling = cycles > 3 and not tails.always(operator.lt, heads)
    if is_telling and all(_is_acyclic(starts, ends, deadline) for _, starts, ends in graphs):
        flags += ["directed", "acyclic"]
    return list(dict.fromkeys(flags))


def _joining_edges(starts: list[int], ends: list[int]) -> int:
    """How many edges join two parts that were apart."""
    leaders: dict[int, int] = {}
    for u, v in zip(starts, ends, strict=True):
        while u in leaders:
            leaders[u] = u = leaders.get(leaders[u], leaders[u])
        while v in leaders:
            leaders[v] = v = leaders.get(leaders[v], leaders[v])
        if u != v:
            leaders[u] = v
    return len(leaders)


def _is_acyclic(starts: list[int], ends: list[int], deadline: float) -> bool:
    order: graphlib.TopologicalSorter[int] = graphlib.TopologicalSorter()
    check_time(deadline)
    for start, end in zip(starts, ends, strict=True):
        order.add(end, start)
    check_time(deadline)
    try:
        order.prepare()
    except graphlib.CycleError:
        return False
    return True
