"""Drawing trees and graphs, favouring shapes such as paths and stars."""

from __future__ import annotations

import itertools
import operator
from array import array
from collections.abc import Iterable, MutableSequence, Sequence

from cpjudge.input_spec.draw.long_graphs import Edge, long_edges
from cpjudge.input_spec.draw.rng import QuickRng, Rng
from cpjudge.input_spec.draw.values import log_uniform, pick

_TREES = {
    "random": 4,
    "path": 3,
    "star": 2,
    "deep": 2,
    "even": 1,
    "caterpillar": 1,
    "broom": 1,
    "spider": 1,
}


def parents(rng: Rng, vertices: int, uniform: bool) -> list[int]:
    """The parent of each of the vertices 2..n. Each is below its child."""
    shape = "random" if uniform or vertices < 3 else pick(rng, _TREES)
    return parents_of(rng, shape, vertices, rng.randint(1, max(vertices, 1)), rng.randint(2, 4))


def parents_of(rng: Rng, shape: str, vertices: int, spine: int, arms: int) -> list[int]:
    children = range(2, vertices + 1)
    match shape:
        case "path":
            return [v - 1 for v in children]
        case "star":
            return [1 for _ in children]
        case "deep":
            starts = [v - arms if v > arms else 1 for v in children]
            widths = [min(arms, before) for before in range(1, vertices)]
            return list(map(operator.add, starts, rng.below_each(widths)))
        case "even":
            return [(v - 2) // arms + 1 for v in children]
        case "caterpillar":
            legs = rng.below_each([spine] * (vertices - spine))
            return [*range(1, spine), *(leg + 1 for leg in legs)]
        case "broom":
            return [v - 1 if v <= spine else spine for v in children]
        case "spider":
            return [v - arms if v > arms else 1 for v in children]
    return [below + 1 for below in rng.below_each(range(1, vertices))]


def most_edges(flags: frozenset[str], vertices: int) -> float:
    if "acyclic" in flags and "directed" not in flags:
        return max(vertices - 1, 0)
    if "no repeats" in flags:
        both_ways = "directed" in flags and "acyclic" not in flags
        loops = 0 if "no loops" in flags else vertices
        return vertices * (vertices - 1) // (1 if both_ways else 2) + loops
    return float("inf") if vertices > ("no loops" in flags) else 0


class GraphDrawer:
    """Draws some first edges that give the graph its shape, adds others, and then relabels."""

    def __init__(
        self, rng: Rng, flags: frozenset[str], vertices: int, count: int, path: list[int | None]
    ) -> None:
        self.rng = rng
        self.flags = flags
        self.vertices = vertices
        self.count = count
        self.has_path = bool(path) and (path[0] is None or path[0] != path[1])
        self.source = path[0] if self.has_path else None  # With a path, None means all.
        self.target = path[1] if self.has_path else None
        self.strong = self.has_path and not (self.source or self.target) and vertices > 1
        self.forest = "acyclic" in flags and "directed" not in flags
        self.spans = self.forest or "connected" in flags  # Whether it starts from a tree.
        # Edges first run from lower to higher, which rules out directed cycles whatever the labels.
        self.upward = "acyclic" in flags or "directed" not in flags
        self.keeps_labels = flags >= {"directed", "u < v"}

    def is_possible(self) -> bool:
        least = self.vertices - 1 + self.strong if "connected" in self.flags else self.has_path
        if self.keeps_labels and self.has_path:
            source, target = self.source or self.vertices, self.target or 1
            if source > target:
                return False
        return least <= self.count <= most_edges(self.flags, self.vertices)

    def draw(self, uniform: bool, is_long: bool) -> list[int]:
        """The ends of each edge in turn. A long graph leads from its first vertex to its last."""
        rng, vertices, count = self.rng, self.vertices, self.count
        is_long &= vertices > 1 and count > 3 and not self.strong
        is_long &= not (self.keeps_labels and self.has_path)
        if "tree" in self.flags and not (is_long or self.has_path or self.flags & {"directed"}):
            ends = [0] * (2 * count)  # This is `first_edges`, without a tuple for each.
            ends[::2], ends[1::2] = parents(rng, vertices, uniform), range(2, vertices + 1)
            return self.listed(self.labelled(ends, vertices, uniform), uniform)
        if is_long and not (self.forest and count < vertices - 1):
            spans = self.spans or (self.has_path and not (self.source and self.target))
            repeats = "no repeats" not in self.flags and not self.forest
            edges, last = long_edges(rng, vertices, count, spans=spans, repeats=repeats)
            if not (self.has_path or self.keeps_labels):
                self.source, self.target = 1, vertices
                self.keeps_labels = last == vertices and rng.random() < 0.4
        else:
            edges, last = self.first_edges(uniform)
        if len(edges) < count:
            among = vertices if uniform or rng.random() < 0.7 else log_uniform(rng, 1, vertices)
            among = among if most_edges(self.flags, among) >= count else vertices
            edges += more_edges(rng, self.flags, among, count - len(edges), self.upward, edges)
        ends = list(itertools.chain.from_iterable(edges))
        return self.listed(self.labelled(ends, last, uniform), uniform)

    def first_edges(self, uniform: bool) -> tuple[list[Edge], int]:
        """The edges, and the vertex that stands for the path's target. Vertex 1 is its source."""
        rng, count = self.rng, self.count
        reached = min(self.vertices, 2 * count + 1)
        edges: list[Edge] = []
        tree = self.spans or (not self.has_path and not uniform and rng.random() < 0.5)
        if tree:
            edges = list(zip(parents(rng, reached, uniform), itertools.count(2)))
        if self.source and self.target:
            first, last = (self.source, self.target) if self.keeps_labels else (1, reached)
            most = min(last - first, count) - 1
            between = rng.distinct(range(first + 1, last), rng.choice((most, rng.randint(0, most))))
            chain = list(itertools.pairwise([first, *sorted(between), last]))
            entered = {v for _, v in chain}
            others = [edge for edge in edges if edge[1] not in entered]
            return chain + rng.distinct(others, min(len(others), count - len(chain))), last
        if len(edges) > count:
            edges = rng.distinct(edges, count)
        if self.strong:
            edges = self.closed(edges)
        elif tree and not (self.upward or self.has_path) and rng.random() < 0.5:
            edges = [(v, u) if rng.randint(0, 1) else (u, v) for u, v in edges]
        return edges, reached

    def closed(self, edges: list[Edge]) -> list[Edge]:
        """The edges from vertex 1, and one back to it from each dead end; or else one cycle."""
        tails = {u for u, _ in edges}
        back = [(v, 1) for v in range(2, self.vertices + 1) if v not in tails]
        if len(edges) + len(back) <= self.count:
            return edges + back
        return [(v, v % self.vertices + 1) for v in range(1, self.vertices + 1)]

    def labelled(self, ends: list[int], last: int, uniform: bool) -> list[int]:
        rng, every = self.rng, range(1, self.vertices + 1)
        source, target = self.source, self.target
        if target and not source:  # Turned round, paths from vertex 1 become paths to it.
            ends.reverse()
            source, target = target, None
            if self.keeps_labels:
                return [self.vertices + 1 - end for end in ends]
        if self.keeps_labels or not (uniform or rng.random() < 0.7 or source):
            return ends
        labels: Sequence[int] | dict[int, int]
        if "connected" in self.flags and ends and not source:
            labels = _compact([0, *rng.distinct(every, self.vertices)], self.vertices)
        elif isinstance(rng, QuickRng) and (source, target, last) == (1, every[-1], every[-1]):
            labels = _compact([0, 1, *rng.distinct(every[1:-1], last - 2), last], last)
        else:
            used = sorted(set(ends))
            fixed = {old: new for old, new in ((1, source), (last, target)) if new}
            drawn = rng.distinct(every, len(used))
            free = (label for label in drawn if label not in (source, target))
            others = (old for old in used if old not in fixed)
            labels = dict(zip(others, free, strict=False)) | fixed
        return [labels[end] for end in ends]

    def listed(self, ends: list[int], uniform: bool) -> list[int]:
        """The same edges, often in another order and with some of them turned round."""
        rng = self.rng
        order = _compact(range(0, len(ends), 2), len(ends))
        if uniform or rng.random() < 0.7:
            rng.shuffle(order)
        if "u < v" in self.flags:
            order = [place + (ends[place] > ends[place + 1]) for place in order]
        elif "directed" not in self.flags and (uniform or rng.random() < 0.7):
            random = rng.random
            order = [place + 1 if random() < 0.5 else place for place in order]
        listed, table = [0] * len(ends), _compact(ends, self.vertices)
        listed[::2] = [table[place] for place in order]
        listed[1::2] = [table[place ^ 1] for place in order]
        return listed


def _compact(numbers: Iterable[int], most: int) -> MutableSequence[int]:
    """A table that fits the processor's cache is several times quicker to read out of order."""
    return array("i", numbers) if most < 2**31 else list(numbers)


def more_edges(
    rng: Rng, flags: frozenset[str], vertices: int, count: int, upward: bool, have: list[Edge]
) -> list[Edge]:
    simple, loops = "no repeats" in flags, "no loops" not in flags
    labels = range(1, vertices + 1)
    taken = set(have if simple else ())
    if simple and 3 * (count + len(taken)) > most_edges(flags, vertices):
        pairs = (
            (u, v) for u in labels for v in labels[u - 1 if upward else 0 :] if loops or u != v
        )
        return rng.distinct([pair for pair in pairs if pair not in taken], count)
    edges: list[Edge] = []
    while missing := count - len(edges):
        ends = rng.choices(labels, k=2 * min(missing, 4096))
        for u, v in zip(ends[::2], ends[1::2], strict=True):
            edge = (v, u) if upward and v < u else (u, v)
            if (loops or u != v) and edge not in taken:
                edges.append(edge)
                if simple:
                    taken.add(edge)
    return edges
