"""Drawing a tree or graph that meets its flags, such as `connected` or `path 1 to n`."""

from __future__ import annotations

import itertools
import math
from array import array
from collections.abc import Iterable, MutableSequence, Sequence

from cpjudge.input_spec.draw.graph_patterns import Edge, named_edges, random_parents
from cpjudge.input_spec.draw.rng import Rng

_OFTEN = 0.7  # The chance of each random change to a mixed graph, such as new labels.


def most_edges(flags: frozenset[str], vertices: int) -> float:
    """The most edges that a graph with these flags can have."""
    if "forest" in flags:
        return max(vertices - 1, 0)
    if "no repeats" in flags:
        both_ways = "directed" in flags and "acyclic" not in flags
        loops = 0 if "no loops" in flags else vertices
        return vertices * (vertices - 1) // (1 if both_ways else 2) + loops
    least_vertices = 2 if "no loops" in flags else 1
    return math.inf if vertices >= least_vertices else 0


class GraphDrawer:
    """Draws some first edges that give the graph its pattern, adds others, and then relabels.

    `count` is the number of edges. `path` is empty, or the source and target of a required path.
    """

    def __init__(
        self, rng: Rng, flags: frozenset[str], vertices: int, count: int, path: list[int | None]
    ) -> None:
        self.rng = rng
        self.flags = flags
        self.vertices = vertices
        self.edge_count = count
        source, target = path or (1, 1)  # None means all. A vertex always reaches itself.
        self.has_path = source is None or source != target
        self.source, self.target = (source, target) if self.has_path else (None, None)
        # Whether every vertex must reach every other.
        self.is_strong = self.has_path and not (self.source or self.target) and vertices > 1
        self.starts_from_tree = "forest" in flags or "connected" in flags
        # Edges first run from lower to higher, which rules out directed cycles whatever the labels.
        self.upward = "acyclic" in flags or "directed" not in flags
        self.keeps_labels = flags >= {"directed", "u < v"}  # Other numbers would turn edges round.

    def is_possible(self) -> bool:
        """Whether any graph has these flags, this path and so many vertices and edges."""
        least = 1 if self.has_path else 0
        if "connected" in self.flags:
            least = self.vertices if self.is_strong else self.vertices - 1
        if self.keeps_labels and self.has_path:
            # Edges only run upwards, so "all" is hardest as the last source or the first target.
            source, target = self.source or self.vertices, self.target or 1
            if source > target:
                return False
        return least <= self.edge_count <= most_edges(self.flags, self.vertices)

    def random(self, uniform: bool) -> list[int]:
        """A graph as the ends of each edge in turn: uniform, or in the pattern `mixed`."""
        rng, vertices, count = self.rng, self.vertices, self.edge_count
        edges, last = self.first_edges(uniform)
        if len(edges) < count:
            # Sometimes the other edges crowd among the first few vertices, if those have room.
            among = vertices if uniform or rng.random() < _OFTEN else rng.log_uniform(1, vertices)
            among = among if most_edges(self.flags, among) >= count else vertices
            edges += self.more_edges(edges, among)
        return self.shuffled(self.labelled(_ends(edges), last, uniform), uniform)

    def named(self, word: str) -> list[int]:
        """A graph as the ends of each edge in turn. `word` is a pattern and perhaps an order."""
        name, _, order = word.partition(" ")
        if name == "random" or self.edge_count < 2 or self.vertices < 4:
            return self.random(uniform=True)
        last = min(self.vertices, self.edge_count + 1)
        if self.is_strong:
            edges = self.strongly_connected(named_edges(self.rng, name, last, last - 1))
        else:
            edges = named_edges(self.rng, name, last, self.edge_count)
        if len(edges) < self.edge_count:
            # Edges between close numbers are added first, as they shorten the paths least.
            near = ((u, u + step) for step in range(1, last) for u in range(1, last - step + 1))
            unused = itertools.filterfalse(set(edges).__contains__, near)
            edges += itertools.islice(unused, self.edge_count - len(edges))
        if len(edges) < self.edge_count:
            edges += self.more_edges(edges, self.vertices)
        # If the pattern lacks the path and cannot be renumbered, the pattern is given up.
        if self.keeps_labels and self.source and self.target and not self.has_route(edges):
            return self.random(uniform=True)
        # A pattern leads from vertex 1 to `last`, so a path with other ends needs new labels.
        is_labelled = (self.source or 1, self.target or last) == (1, last)
        if order == "shuffled" or not is_labelled or (self.target and not self.source):
            if not self.has_path:  # `labelled` then keeps the pattern's ends at 1 and n.
                self.source, self.target = 1, self.vertices
            ends = self.labelled(_ends(edges), last, uniform=True)
            return self.shuffled(ends, uniform=order == "shuffled")
        if "backwards" in order:
            edges.reverse()
        if "flipped" in order and not (self.has_path or "u < v" in self.flags):
            edges = [(v, u) for u, v in edges]
        return _ends(edges)

    def has_route(self, upward_edges: list[Edge]) -> bool:
        """Whether the edges lead from the source to the target as they are numbered."""
        reached = {self.source}
        for u, v in sorted(upward_edges):
            if u in reached:
                reached.add(v)
        return self.target in reached

    def first_edges(self, uniform: bool) -> tuple[list[Edge], int]:
        """The tree or path that the graph starts from, and the vertex that ends the path."""
        rng, count = self.rng, self.edge_count
        reached = min(self.vertices, 2 * count + 1)  # The edges cannot touch more vertices.
        edges: list[Edge] = []
        tree = self.starts_from_tree or (not self.has_path and not uniform and rng.random() < 0.5)
        if tree:
            edges = list(zip(random_parents(rng, reached, uniform), itertools.count(2)))
        if self.source and self.target:
            first, last = (self.source, self.target) if self.keeps_labels else (1, reached)
            most = min(last - first, count) - 1  # The most vertices between the path's ends.
            between = rng.distinct(range(first + 1, last), rng.choice((most, rng.randint(0, most))))
            chain = list(itertools.pairwise([first, *sorted(between), last]))
            # The path replaces the tree's edge into each of its vertices, so it closes no cycle.
            entered = {v for _, v in chain}
            others = [edge for edge in edges if edge[1] not in entered]
            return chain + rng.distinct(others, min(len(others), count - len(chain))), last
        if len(edges) > count:
            edges = rng.distinct(edges, count)
        if self.is_strong:
            edges = self.strongly_connected(edges)
        elif tree and not (self.upward or self.has_path) and rng.random() < 0.5:
            edges = [(v, u) if rng.randint(0, 1) else (u, v) for u, v in edges]
        return edges, reached

    def strongly_connected(self, edges: list[Edge]) -> list[Edge]:
        """The edges from vertex 1, and one back to it from each dead end; or else one cycle."""
        tails = {u for u, _ in edges}
        back = [(v, 1) for v in range(2, self.vertices + 1) if v not in tails]
        if len(edges) + len(back) <= self.edge_count:
            return edges + back
        return [(v, v % self.vertices + 1) for v in range(1, self.vertices + 1)]

    def labelled(self, ends: list[int], last: int, uniform: bool) -> list[int]:
        """The ends, often renumbered. Vertices 1 and `last` become the ends of the path."""
        rng, every = self.rng, range(1, self.vertices + 1)
        source, target = self.source, self.target
        if target and not source:  # Turned round, paths from vertex 1 become paths to it.
            ends.reverse()
            source, target = target, None
            if self.keeps_labels:
                return [self.vertices + 1 - end for end in ends]
        if self.keeps_labels or not (uniform or rng.random() < _OFTEN or source):
            return ends
        labels: Sequence[int] | dict[int, int]
        if "connected" in self.flags and ends and not source:
            # Every vertex is used, so a table will do. There is no vertex 0.
            labels = _compact([0, *rng.distinct(every, self.vertices)], self.vertices)
        else:
            # There may be far more vertices than edges, so only those in use get labels.
            used = sorted(set(ends))
            fixed = {old: new for old, new in ((1, source), (last, target)) if new}
            drawn = rng.distinct(every, len(used))
            free = (label for label in drawn if label not in (source, target))
            others = (old for old in used if old not in fixed)
            labels = dict(zip(others, free, strict=False)) | fixed
        return [labels[end] for end in ends]

    def shuffled(self, ends: list[int], uniform: bool) -> list[int]:
        """The same edges, often in another order and with some of them turned round."""
        rng = self.rng
        # Where each edge's first end is. Its other end is the other one of that pair.
        order = _compact(range(0, len(ends), 2), len(ends))
        if uniform or rng.random() < _OFTEN:
            rng.shuffle(order)
        if "u < v" in self.flags:
            order = [place + 1 if ends[place] > ends[place + 1] else place for place in order]
        elif "directed" not in self.flags and (uniform or rng.random() < _OFTEN):
            random = rng.random
            order = [place + 1 if random() < 0.5 else place for place in order]
        listed, table = [0] * len(ends), _compact(ends, self.vertices)
        listed[::2] = [table[place] for place in order]
        listed[1::2] = [table[place ^ 1] for place in order]
        return listed

    def more_edges(self, have: list[Edge], vertices: int) -> list[Edge]:
        """The edges that are still missing, chosen at random among the first vertices."""
        count, labels = self.edge_count - len(have), range(1, vertices + 1)
        simple, loops = "no repeats" in self.flags, "no loops" not in self.flags
        taken = set(have if simple else ())
        # In a dense graph many random pairs would be repeats, so the free pairs are listed.
        if simple and 3 * (count + len(taken)) > most_edges(self.flags, vertices):
            pairs = ((u, v) for u in labels for v in labels[u - 1 if self.upward else 0 :])
            free = [(u, v) for u, v in pairs if (loops or u != v) and (u, v) not in taken]
            return self.rng.distinct(free, count)
        edges: list[Edge] = []
        while missing := count - len(edges):
            ends = self.rng.choices(labels, k=2 * missing)
            for u, v in zip(ends[::2], ends[1::2], strict=True):
                edge = (v, u) if self.upward and v < u else (u, v)
                if (loops or u != v) and edge not in taken:
                    edges.append(edge)
                    if simple:
                        taken.add(edge)
        return edges


def _ends(edges: list[Edge]) -> list[int]:
    return list(itertools.chain.from_iterable(edges))


def _compact(numbers: Iterable[int], most: int) -> MutableSequence[int]:
    """The numbers in 32 bits if they fit, which is several times quicker to read out of order."""
    return array("i", numbers) if most < 2**31 else list(numbers)
