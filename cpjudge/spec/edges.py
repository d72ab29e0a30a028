"""Checking the lines of a tree or graph."""

from __future__ import annotations

import operator
from array import array
from collections.abc import Iterator

from cpjudge.spec.cells import BadCell, Run, to_cells
from cpjudge.spec.expressions import Names
from cpjudge.spec.nodes import Field, count_of
from cpjudge.spec.structure import Components, Repeats, edge_on_cycle
from cpjudge.spec.tokens import InvalidInput, Tokens

Columns = tuple[list[int], list[int], list[int]]


def read_edges(field: Field, tokens: Tokens, names: Names) -> Iterator[Columns]:
    """Batches of tails, heads and weights. Raises InvalidInput."""
    vertices, edges = (count_of(length, names) for length in field.shape)
    start = tokens.line
    shape = _Shape(field.flags, vertices, edges)
    low, high = field.weights.bounds(names) if field.weights else (0, 0)
    run = Run(field.weights or field, edges, low, high)
    width = 3 if field.weights else 2

    def invalid(edge: int, part: str, complaint: str) -> InvalidInput:
        subject = f"{part}edge {edge + 1} of {field.name}"
        return InvalidInput(start + edge + 1, f"{subject} {complaint} ({field.declared})")

    while (done := tokens.line - start) < edges:
        rows = [row.split(None, width) for row in tokens.take_rows(edges - done)] or [[]]
        if set(map(len, rows)) != {width}:
            place = next(place for place, row in enumerate(rows) if len(row) != width)
            form = "two vertices and a weight" if field.weights else "two vertices"
            complaint = f"must be {form}" if rows[place] else f"is missing; there must be {edges}"
            raise invalid(done + place, "", complaint)
        weights: list[int] = []
        try:
            part = "a vertex of "
            tails, heads = (to_cells(field, [row[i] for row in rows], 1, vertices) for i in (0, 1))
            if field.weights:
                part = "the weight of "
                weights = to_cells(field.weights, [row[2] for row in rows], low, high)
                run.add(weights)
            part = ""
            shape.add(tails, heads)
        except BadCell as bad:
            raise invalid(done + bad.place, part, bad.complaint) from None
        tokens.line += len(rows)
        yield tails, heads, weights
    if shape.tails and (edge := edge_on_cycle(vertices, shape.tails, shape.heads)) is not None:
        raise invalid(edge, "", "lies on a cycle")
    if complaint := shape.finish() or run.finish({}):
        raise InvalidInput(max(tokens.line, 1), f"{field.name} {complaint} ({field.declared})")


class _Shape:
    """What the graph's flags need to know of the edges so far."""

    def __init__(self, flags: frozenset[str], vertices: int, edges: int) -> None:
        self.flags = flags
        self.base = vertices + 1
        self.forest = "acyclic" in flags and "directed" not in flags
        joined = self.forest or "connected" in flags
        self.components = Components(vertices, edges) if joined else None
        simple = "simple" in flags and not self.forest
        self.repeats = Repeats(edges, vertices < 2**31) if simple else None
        self.tails, self.heads = (array("i" if vertices < 2**31 else "q") for _ in range(2))

    def add(self, tails: list[int], heads: list[int]) -> None:
        if self.flags & {"simple", "acyclic"} and any(map(operator.eq, tails, heads)):
            place = list(map(operator.eq, tails, heads)).index(True)
            raise BadCell(place, f"joins {tails[place]} to itself")
        if self.repeats:
            base, directed = self.base, "directed" in self.flags
            pairs = zip(tails, heads, strict=True)
            keys = [u * base + v if directed or u < v else v * base + u for u, v in pairs]
            if (again := self.repeats.add(keys)) is not None:
                raise BadCell(again, f"joins {tails[again]} and {heads[again]} a second time")
        if self.components:
            joins = list(map(self.components.join, tails, heads))
            if self.forest and not all(joins):
                raise BadCell(joins.index(False), "closes a cycle")
        if self.flags >= {"acyclic", "directed"}:
            self.tails.extend(tails)
            self.heads.extend(heads)

    def finish(self) -> str:
        if self.repeats and (again := self.repeats.finish()) is not None:
            return f"joins {again // self.base} and {again % self.base} twice"
        if "connected" in self.flags and self.components and self.components.count > 1:
            apart = next(v for v in range(2, self.base) if self.components.leader(v) != 1)
            return f"is not connected: no path joins 1 and {apart}"
        return ""
