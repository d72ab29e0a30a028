"""The shapes of a tree or graph, and the orders in which its edges can be listed."""

from __future__ import annotations

import itertools
import math

from cpjudge.input_spec.draw import graphs, long_graphs
from cpjudge.input_spec.draw.long_graphs import Edge
from cpjudge.input_spec.draw.rng import Rng

TREES = ("path", "star", "broom", "caterpillar", "binary", "spider", "deep")
GRAPHS = (*TREES, "hub", "grid", "ladder", "diamonds", "layers", "cycle", "clique")
# With none of these, the vertices are numbered and the edges listed from vertex 1 outwards.
ORDERS = ("backwards", "flipped", "backwards flipped", "shuffled")


def tree_parents(rng: Rng, shape: str, vertices: int) -> list[int]:
    arms = max(math.isqrt(vertices), 2) if shape == "spider" else 2
    name = "even" if shape == "binary" else shape
    return graphs.parents_of(rng, name, vertices, max(vertices // 2, 1), arms)


class ShapedGraph(graphs.GraphDrawer):
    """`word` is a shape, and then perhaps an order."""

    def draw_shaped(self, word: str) -> list[int]:
        shape, _, order = word.partition(" ")
        if shape == "random" or self.count < 2 or self.vertices < 4:
            return self.draw(uniform=True, is_long=False)
        last = min(self.vertices, self.count + 1)
        if self.strong:  # An edge back from each dead end makes any tree strongly connected.
            edges = self.closed(self._edges(shape, last, last - 1))
        else:
            edges = self._edges(shape, last, self.count)
        edges = long_graphs.filled(edges, last, self.count)
        if missing := self.count - len(edges):
            edges += graphs.more_edges(
                self.rng, self.flags, self.vertices, missing, self.upward, edges
            )
        return self._in_order(edges, last, order)

    def _edges(self, shape: str, last: int, count: int) -> list[Edge]:
        """They reach the vertices up to `last` from vertex 1."""
        if shape in TREES or count < last:
            parents = tree_parents(self.rng, shape if shape in TREES else "path", last)
            return list(zip(parents, itertools.count(2)))
        if shape == "hub":
            return _hub(last, count)
        if shape == "clique":
            path = self._edges("path", last, last - 1)
            pairs = ((u, v) for v in range(3, last + 1) for u in range(1, v - 1))
            return path + list(itertools.islice(pairs, count - len(path)))
        width = {"grid": math.isqrt(last), "ladder": 8, "layers": 2}.get(shape, 1)
        name = "lattice" if shape in ("grid", "ladder") else shape
        return long_graphs.edges_of(name, width, last, count)

    def _in_order(self, edges: list[Edge], last: int, order: str) -> list[int]:
        is_as_asked = (self.source or 1, self.target or last) == (1, last)
        if order == "shuffled" or not is_as_asked or (self.target and not self.source):
            if not self.has_path:
                self.source, self.target = 1, self.vertices
            ends = self.labelled([*itertools.chain.from_iterable(edges)], last, uniform=True)
            return self.listed(ends, uniform=order == "shuffled")
        edges = edges[::-1] if "backwards" in order else edges
        if "flipped" in order and not (self.has_path or "u < v" in self.flags):
            edges = [(v, u) for u, v in edges]
        return list(itertools.chain.from_iterable(edges))


def _hub(last: int, count: int) -> list[Edge]:
    """Many ways from vertex 1 into one vertex, and many edges out of it.

    The edges are listed so that `organ pipe` weights make each way shorter than the one before.
    """
    ways = max(1, min((last - 2) // 3, count - last + 2))
    hub = ways + 2
    leaves = [(hub, leaf) for leaf in range(hub + 1, last + 1)]
    entries = [(way, hub) for way in range(2, hub)]
    between, rest = leaves[:ways], leaves[ways:]
    front = (len(rest) + ways) // 2
    mixed = itertools.chain.from_iterable(zip(entries, between, strict=True))
    return [*rest[:front], *((1, way) for way in range(2, hub)), *mixed, *rest[front:]]
