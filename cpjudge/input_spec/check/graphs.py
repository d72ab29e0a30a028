"""Checking the lines of a tree or graph.

Its flags are checked once all its edges are read, so a count that an input only claims never
costs any memory.
"""

from __future__ import annotations

import operator
from array import array
from collections import defaultdict
from collections.abc import Iterator, MutableSequence, Sequence
from typing import NamedTuple

from cpjudge.input_spec.check.arrays import ArrayChecker, DuplicateFinder
from cpjudge.input_spec.check.tokens import (
    BadCell,
    InvalidInput,
    Tokens,
    check_range,
    integer_columns,
    to_cells,
)
from cpjudge.input_spec.expressions import Names
from cpjudge.input_spec.nodes import InputField, count_of, in_batches

_Table = MutableSequence[int] | dict[int, int]  # A number for each vertex.


class Edges(NamedTuple):
    """A graph. Its vertices are numbered from 1, and each edge leads from its tail to its head."""

    vertices: int
    tails: MutableSequence[int]
    heads: MutableSequence[int]


def read_edges(
    field: InputField, tokens: Tokens, names: Names
) -> Iterator[tuple[list[int], list[int], list[int]]]:
    """Check a graph, and yield batches of tails, heads and weights. Raises InvalidInput."""
    vertices, edges = (count_of(length, names) for length in field.shape)
    start, first = tokens.line, field.first_vertex
    low, high = field.weights.bounds(names) if field.weights else (0, 0)
    # Without weights, it is given no cells and finds nothing wrong.
    weights_checker = ArrayChecker(field.weights or field, edges, low, high)
    fits_64_bits = vertices < 2**63
    graph = Edges(vertices, array("q"), array("q")) if fits_64_bits else Edges(vertices, [], [])

    def invalid(edge: int, part: str, complaint: str) -> InvalidInput:
        """An error in `part` of an edge, whose place counts from 0."""
        subject = f"{part}edge {edge + 1} of {field.name}"
        return InvalidInput(start + edge + 1, f"{subject} {complaint} ({field.declared})")

    width, form = (3, "two vertices and a weight") if field.weights else (2, "two vertices")
    while (done := tokens.line - start) < edges:
        rows = tokens.take_rows(edges - done) or [b""]  # Past the input's end, a row is empty.
        columns = integer_columns(rows, width)
        # Rows that are not plainly integers are read token by token, to say what is wrong.
        split = [] if columns else [row.split(None, width) for row in rows]
        for place, row in enumerate(split):
            if len(row) != width:
                complaint = f"must be {form}" if row else f"is missing; there must be {edges}"
                raise invalid(done + place, "", complaint)
        for place in range(width):
            try:
                if split:
                    columns.append(to_cells(field, [row[place] for row in split]))
                if place < 2:  # The first two columns are vertices, and a third is the weight.
                    check_range(field, columns[place], first, vertices - 1 + first)
                else:
                    check_range(field, columns[place], low, high)
                    weights_checker.add(columns[place])
            except BadCell as bad:
                part = "a vertex of " if place < 2 else "the weight of "
                raise invalid(done + bad.place, part, bad.complaint) from None
        # From here on vertices count from 1, even if the input's count from 0.
        tails, heads = (ends if first else [end + 1 for end in ends] for ends in columns[:2])
        # The edges are kept only if there is something to check on the whole graph.
        if field.flags - {"directed", "from 0"} or field.path:
            graph.tails.extend(tails)
            graph.heads.extend(heads)
        tokens.line += len(rows)
        yield tails, heads, columns[2] if field.weights else []
    try:
        complaint = _broken_flag(field, graph) or weights_checker.finish({})
    except BadCell as bad:
        raise invalid(bad.place, "", bad.complaint) from None
    if complaint := complaint or _missing_path(field, graph, names):
        raise tokens.invalid(f"{field.name} {complaint}", field)


def _broken_flag(field: InputField, graph: Edges) -> str:
    """A complaint about the whole graph, if any. Raises BadCell where one edge is at fault."""
    vertices, tails, heads = graph
    flags = field.flags
    shift = field.first_vertex - 1  # Adding this numbers a vertex as the input does.
    is_directed, is_forest = "directed" in flags, "forest" in flags
    # The flag "u < v" always comes with "no loops".
    wrong = operator.ge if "u < v" in flags else operator.eq
    if "no loops" in flags and any(map(wrong, tails, heads)):
        at = operator.indexOf(map(wrong, tails, heads), True)
        u, v = tails[at] + shift, heads[at] + shift
        raise BadCell(at, f"joins {u} to itself" if u == v else f"is {u} {v}, but needs u < v")
    # In a forest, a repeated edge is found below as a cycle. A repeat's place is never 0.
    if "no repeats" in flags and not is_forest and (again := repeated_edge(graph, is_directed)):
        u, v = tails[again] + shift, heads[again] + shift
        raise BadCell(again, f"joins {u} and {v} a second time")
    if is_forest or "connected" in flags:
        components = Components(vertices, len(tails))
        closing = components.join_all(tails, heads)
        if is_forest and closing is not None:
            raise BadCell(closing, "closes a cycle")
        if "connected" in flags and components.count > 1:
            # Vertex 1 leads its own component, so any other leader is apart from it.
            apart = next(v for v in range(2, vertices + 1) if not components.above[v])
            return f"is not connected: no path joins {1 + shift} and {apart + shift}"
    if "acyclic" in flags and is_directed and (on_cycle := edge_on_cycle(graph)) is not None:
        raise BadCell(on_cycle, "lies on a cycle")
    return ""


def _missing_path(field: InputField, graph: Edges, names: Names) -> str:
    """A complaint if a path that the field needs is not there. An end that is None means all."""
    vertices, tails, heads = graph
    if not field.path or not vertices:
        return ""
    source, target = field.path_ends(names)
    if "directed" not in field.flags:
        tails, heads = [*tails, *heads], [*heads, *tails]
    shift = field.first_vertex - 1  # Adding this numbers a vertex as the input does.
    everyone = range(1, vertices + 1)
    # All reach all if vertex 1 reaches all, and all reach vertex 1.
    if source or not target:
        reached = _reached(Edges(vertices, tails, heads), source or 1)
        targets = [target] if target else everyone
        for vertex in targets:
            if not reached[vertex]:
                return f"has no path from {(source or 1) + shift} to {vertex + shift}"
    if not source:  # What the target reaches along reversed edges has a path to it.
        reached = _reached(Edges(vertices, heads, tails), target or 1)
        for vertex in everyone:
            if not reached[vertex]:
                return f"has no path from {vertex + shift} to {(target or 1) + shift}"
    return ""


def _reached(graph: Edges, start: int) -> _Table:
    """For each vertex, 1 if a path leads to it from `start`."""
    first, following = _edge_lists(graph)
    reached, stack = _zeros(graph.vertices, len(graph.tails)), [first[start]]
    reached[start] = 1
    # The stack holds edges that are still to be followed. A 0 is the end of a vertex's list.
    while stack:
        if edge := stack.pop():
            stack.append(following[edge])
            if not reached[head := graph.heads[edge - 1]]:
                reached[head] = 1
                stack.append(first[head])
    return reached


def repeated_edge(graph: Edges, is_directed: bool) -> int | None:
    """The place of an edge that repeats an earlier one."""

    def keys() -> Iterator[int]:
        """A number for each edge, which is the same only for the same two vertices."""
        base, edges = graph.vertices + 1, zip(graph.tails, graph.heads, strict=True)
        return (u * base + v if is_directed or u < v else v * base + u for u, v in edges)

    # A key is about the square of the number of vertices.
    finder = DuplicateFinder(len(graph.tails), fits_64_bits=graph.vertices < 2**31)
    for batch in in_batches(keys(), length=4096):
        if (at := finder.add(batch)) is not None:
            repeated: int | None = batch[at]
            break
    else:
        repeated = finder.finish()
    if repeated is None:
        return None
    places = [place for place, key in enumerate(keys()) if key == repeated]
    return places[1]  # The first is the edge that it repeats.


def edge_on_cycle(graph: Edges) -> int | None:
    """The place of an edge that lies on a directed cycle, if there is a cycle."""
    vertices, tails, heads = graph
    first, following = _edge_lists(graph)  # The search removes each edge that it takes.
    on_path = _zeros(vertices, len(tails))  # The edge by which the path leaves each vertex, or 0.
    for start in tails:
        path = [start]
        while path:
            vertex = path[-1]
            on_path[vertex] = edge = first[vertex]
            if not edge:
                path.pop()
            elif on_path[heads[edge - 1]]:
                return edge - 1  # Edges count from 1, and places from 0.
            else:
                first[vertex] = following[edge]
                path.append(heads[edge - 1])
    return None


class Components:
    """Which of the vertices 1..n are joined. A component's leader is its least vertex."""

    def __init__(self, vertices: int, edges: int) -> None:
        self.count = vertices  # The number of components.
        self.above = _zeros(vertices, edges)  # A vertex nearer to the leader, or 0 for a leader.

    def join_all(self, tails: Sequence[int], heads: Sequence[int]) -> int | None:
        """Join the ends of each edge. Returns the place of the first that closes a cycle."""
        above, closing = self.above, None
        for place, u, v in zip(range(len(tails)), tails, heads, strict=True):
            while parent := above[u]:  # Climb to the leader, and halve the way there for next time.
                above[u] = u = above[parent] or parent
            while parent := above[v]:
                above[v] = v = above[parent] or parent
            if u < v:
                above[v] = u
            elif v < u:
                above[u] = v
            else:
                self.count += 1  # Every edge is taken off below.
                closing = place if closing is None else closing
        self.count -= len(tails)
        return closing


def _zeros(vertices: int, edges: int) -> _Table:
    """A 0 for each vertex. A few edges among 10^9 vertices do not cost a table of them all."""
    # An entry in a dict takes many times the room of one in an array.
    is_sparse = vertices > 16 * edges + 1000
    return defaultdict(int) if is_sparse else array("i", [0]) * (vertices + 1)


def _edge_lists(graph: Edges) -> tuple[_Table, Sequence[int]]:
    """A linked list of the edges that leave each vertex: its first, and the one after each edge.

    Edges count from 1, and 0 ends a list.
    """
    first, following = _zeros(graph.vertices, len(graph.tails)), array("i", [0])
    for edge, tail in enumerate(graph.tails, 1):
        following.append(first[tail])
        first[tail] = edge
    return first, following
