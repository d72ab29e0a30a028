"""Checking the lines of a tree or graph.

Its flags are checked once all its edges are read, so a count that an input only claims never
costs any memory.
"""

from __future__ import annotations

import operator
from array import array
from collections import defaultdict
from collections.abc import Iterator, MutableSequence, Sequence

from cpjudge.input_spec.check.tokens import InvalidInput, Tokens, integer_columns
from cpjudge.input_spec.check.values import (
    ArrayChecker,
    BadCell,
    DuplicateFinder,
    check_range,
    to_cells,
)
from cpjudge.input_spec.expressions import Names
from cpjudge.input_spec.nodes import InputField, count_of, in_batches

Columns = tuple[list[int], list[int], list[int]]


def read_edges(field: InputField, tokens: Tokens, names: Names) -> Iterator[Columns]:
    """Batches of tails, heads and weights. Raises InvalidInput."""
    vertices, edges = (count_of(length, names) for length in field.shape)
    start = tokens.line
    low, high = field.weights.bounds(names) if field.weights else (0, 0)
    weights_checker = ArrayChecker(field.weights or field, edges, low, high)
    first = field.first_vertex
    parts = [("a vertex of ", field, first, vertices - 1 + first)] * 2
    parts += [("the weight of ", field.weights, low, high)] if field.weights else []
    ends: list[MutableSequence[int]] = [array("q") if vertices < 2**63 else [] for _ in range(2)]

    def invalid(edge: int, part: str, complaint: str) -> InvalidInput:
        subject = f"{part}edge {edge + 1} of {field.name}"
        return InvalidInput(start + edge + 1, f"{subject} {complaint} ({field.declared})")

    while (done := tokens.line - start) < edges:
        rows = tokens.take_rows(edges - done) or [b""]
        columns = integer_columns(rows, len(parts))
        split = [] if columns else [row.split(None, len(parts)) for row in rows]
        for place, row in enumerate(split):
            if len(row) != len(parts):
                form = "two vertices and a weight" if field.weights else "two vertices"
                complaint = f"must be {form}" if row else f"is missing; there must be {edges}"
                raise invalid(done + place, "", complaint)
        for place, (part, of, least, most) in enumerate(parts):
            try:
                if split:
                    columns.append(to_cells(of, [row[place] for row in split], least, most))
                check_range(of, columns[place], least, most)
                if of is field.weights:
                    weights_checker.add(columns[place])
                    continue
                if not first:
                    columns[place] = [vertex + 1 for vertex in columns[place]]
                if field.flags - {"directed", "from 0"} or field.path:
                    ends[place].extend(columns[place])
            except BadCell as bad:
                raise invalid(done + bad.place, part, bad.complaint) from None
        tokens.line += len(rows)
        yield columns[0], columns[1], columns[2] if field.weights else []
    try:
        complaint = _broken_flag(field, vertices, *ends) or weights_checker.finish({})
        complaint = complaint or _missing_path(field, names, vertices, *ends)
    except BadCell as bad:
        raise invalid(bad.place, "", bad.complaint) from None
    if complaint:
        raise InvalidInput(max(tokens.line, 1), f"{field.name} {complaint} ({field.declared})")


def _broken_flag(
    field: InputField, vertices: int, tails: Sequence[int], heads: Sequence[int]
) -> str:
    """A complaint about the whole graph, if any. Raises BadCell where one edge is at fault."""
    flags, shift = field.flags, field.first_vertex - 1
    forest = "acyclic" in flags and "directed" not in flags
    wrong = operator.ge if "u < v" in flags else operator.eq
    if "no loops" in flags and any(map(wrong, tails, heads)):
        place = operator.indexOf(map(wrong, tails, heads), True)
        u, v = tails[place] + shift, heads[place] + shift
        raise BadCell(place, f"joins {u} to itself" if u == v else f"is {u} {v}, but needs u < v")
    if "no repeats" in flags and not forest and (at := _repeat_at(flags, vertices, tails, heads)):
        raise BadCell(at, f"joins {tails[at] + shift} and {heads[at] + shift} a second time")
    if forest or "connected" in flags:
        components = Components(vertices, len(tails))
        spare = components.join_all(tails, heads)
        if forest and spare is not None:
            raise BadCell(spare, "closes a cycle")
        if "connected" in flags and components.count > 1:
            others = range(2, min(vertices, len(tails) + 2) + 1)
            apart = next(v for v in others if components.leader(v) != 1)
            return f"is not connected: no path joins {1 + shift} and {apart + shift}"
    if (
        flags >= {"acyclic", "directed"}
        and (edge := _edge_on_cycle(vertices, tails, heads)) is not None
    ):
        raise BadCell(edge, "lies on a cycle")
    return ""


def _missing_path(
    field: InputField, names: Names, vertices: int, tails: Sequence[int], heads: Sequence[int]
) -> str:
    if not field.path or not vertices:
        return ""
    source, target = field.path_ends(names)
    if "directed" not in field.flags:
        tails, heads = [*tails, *heads], [*heads, *tails]
    missing = None
    if source or not target:
        reached = _reached(source or 1, vertices, tails, heads)
        goals = [target] if target else range(1, vertices + 1)
        missing = next(((source or 1, v) for v in goals if not reached[v]), None)
    if not source and not missing:
        reached = _reached(target or 1, vertices, heads, tails)
        goals = range(1, vertices + 1)
        missing = next(((v, target or 1) for v in goals if not reached[v]), None)
    ends = [vertex + field.first_vertex - 1 for vertex in missing or ()]
    return "has no path from {} to {}".format(*ends) if missing else ""


def _reached(
    start: int, vertices: int, tails: Sequence[int], heads: Sequence[int]
) -> MutableSequence[int] | dict[int, int]:
    """For each vertex, 1 if a path leads to it from `start`."""
    first, following = _edge_lists(vertices, tails)
    reached, stack = _table(vertices, len(tails)), [first[start]]
    reached[start] = 1
    while stack:
        if edge := stack.pop():
            stack.append(following[edge])
            if not reached[head := heads[edge - 1]]:
                reached[head] = 1
                stack.append(first[head])
    return reached


def _repeat_at(
    flags: frozenset[str], vertices: int, tails: Sequence[int], heads: Sequence[int]
) -> int | None:
    """The place of an edge that repeats an earlier one."""
    directed = "directed" in flags

    def keys() -> Iterator[int]:
        base, pairs = vertices + 1, zip(tails, heads, strict=True)
        return (u * base + v if directed or u < v else v * base + u for u, v in pairs)

    finder = DuplicateFinder(len(tails), vertices < 2**31)
    batches = in_batches(keys(), 4096)
    found = (batch[at] for batch in batches if (at := finder.add(batch)) is not None)
    if (key := next(found, None) or finder.finish()) is None:
        return None
    return [place for place, other in enumerate(keys()) if other == key][1]


class Components:
    """Which of the vertices 1..n are joined. A component's leader is its least vertex."""

    def __init__(self, vertices: int, edges: int) -> None:
        self.count = vertices
        self.leaders: MutableSequence[int] | _Sparse
        # A few edges among 10^9 vertices must not cost a table of them all.
        sparse = vertices > 16 * edges + 1000
        self.leaders = _Sparse() if sparse else array("i", range(vertices + 1))

    def leader(self, vertex: int) -> int:
        leaders = self.leaders
        while (above := leaders[vertex]) != vertex:
            leaders[vertex] = vertex = leaders[above]
        return vertex

    def join_all(self, tails: Sequence[int], heads: Sequence[int]) -> int | None:
        """The place of the first edge whose ends were joined already."""
        leaders, spare, first_spare = self.leaders, 0, None
        for place, u, v in zip(range(len(tails)), tails, heads, strict=True):
            while (above := leaders[u]) != u:  # This is `leader`, without the cost of a call.
                leaders[u] = u = leaders[above]
            while (above := leaders[v]) != v:
                leaders[v] = v = leaders[above]
            if u < v:
                leaders[v] = u
            elif v < u:
                leaders[u] = v
            else:
                first_spare = first_spare if spare else place
                spare += 1
        self.count -= len(tails) - spare
        return first_spare


class _Sparse(dict[int, int]):
    def __missing__(self, vertex: int) -> int:
        return vertex


def _table(vertices: int, edges: int) -> MutableSequence[int] | dict[int, int]:
    """A zero for each vertex."""
    return defaultdict(int) if vertices > 16 * edges + 1000 else array("i", [0]) * (vertices + 1)


def _edge_lists(
    vertices: int, tails: Sequence[int]
) -> tuple[MutableSequence[int] | dict[int, int], Sequence[int]]:
    """The first edge that leaves each vertex, and the one after each. Edges count from 1."""
    first, following = _table(vertices, len(tails)), array("i", [0])
    for edge, tail in enumerate(tails, 1):
        following.append(first[tail])
        first[tail] = edge
    return first, following


def _edge_on_cycle(vertices: int, tails: Sequence[int], heads: Sequence[int]) -> int | None:
    """The place of an edge that lies on a directed cycle, if there is a cycle."""
    first, following = _edge_lists(vertices, tails)
    on_path = _table(vertices, len(tails))
    for start in tails:
        path = [start]
        while path:
            vertex = path[-1]
            on_path[vertex] = edge = first[vertex]
            if not edge:
                path.pop()
            elif on_path[heads[edge - 1]]:
                return edge - 1
            else:
                first[vertex] = following[edge]
                path.append(heads[edge - 1])
    return None
