"""Checks that need memory of a whole array or graph, kept in machine integers once it is large."""

from __future__ import annotations

from array import array
from collections.abc import Hashable, MutableSequence, Sequence
from typing import Any

SET_LIMIT = 200_000
BUCKETS = 251


class Repeats:
    """Finds a value that is added twice."""

    def __init__(self, count: int, fits_64_bits: bool) -> None:
        self.seen: set[Hashable] = set()
        self.buckets: list[array[int]] = []
        if count > SET_LIMIT and fits_64_bits:
            self.buckets = [array("q") for _ in range(BUCKETS)]

    def add(self, values: Sequence[Any]) -> int | None:
        """The place of the first value known to be a repeat. Others wait for `finish`."""
        if self.buckets:
            appends = [bucket.append for bucket in self.buckets]
            for value in values:
                appends[value % BUCKETS](value)
            return None
        if self.seen.isdisjoint(values) and len(fresh := set(values)) == len(values):
            self.seen |= fresh
            return None
        for place, value in enumerate(values):
            if value in self.seen:
                return place
            self.seen.add(value)
        return None

    def finish(self) -> int | None:
        """A repeated value that `add` did not report."""
        for bucket in self.buckets:
            if (place := Repeats(0, False).add(bucket)) is not None:
                return bucket[place]
        return None


class Components:
    """Which of the vertices 1..n are joined."""

    def __init__(self, vertices: int, edges: int) -> None:
        self.count = vertices
        self.leaders: MutableSequence[int] | _Sparse
        # A few edges among 10^9 vertices must not cost a table of them all.
        sparse = vertices > 16 * edges + 1000
        self.leaders = _Sparse() if sparse else array("q", range(vertices + 1))

    def leader(self, vertex: int) -> int:
        leaders = self.leaders
        while (above := leaders[vertex]) != vertex:
            leaders[vertex] = vertex = leaders[above]
        return vertex

    def join(self, one: int, other: int) -> bool:
        """False if they were joined already."""
        one, other = self.leader(one), self.leader(other)
        if one == other:
            return False
        self.leaders[max(one, other)] = min(one, other)
        self.count -= 1
        return True


class _Sparse(dict[int, int]):
    def __missing__(self, vertex: int) -> int:
        return vertex


def edge_on_cycle(vertices: int, tails: Sequence[int], heads: Sequence[int]) -> int | None:
    """The place of an edge that lies on a directed cycle, if there is a cycle."""
    if vertices > 16 * len(tails) + 1000:
        labels = {v: label for label, v in enumerate({*tails, *heads}, 1)}
        vertices = len(labels)
        tails, heads = [labels[v] for v in tails], [labels[v] for v in heads]
    first = array("i", [-1]) * (vertices + 1)
    following = array("i", [-1]) * len(tails)
    for edge, tail in enumerate(tails):
        following[edge], first[tail] = first[tail], edge
    on_path = bytearray(vertices + 1)
    for start in range(1, vertices + 1):
        path = array("i", [start])
        while path:
            vertex = path[-1]
            edge = first[vertex]
            on_path[vertex] = edge >= 0
            if edge < 0:
                path.pop()
            elif on_path[heads[edge]]:
                return edge
            else:
                first[vertex] = following[edge]
                path.append(heads[edge])
    return None
