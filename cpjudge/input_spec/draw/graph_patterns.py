"""The patterns of trees and graphs. Each reaches its vertices from vertex 1.

A new one is one entry in TREES or GRAPHS.
"""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from cpjudge.input_spec.draw.rng import Rng

Edge = tuple[int, int]

# With none of these, the vertices are numbered and the edges listed from vertex 1 outwards.
ORDERS = ("backwards", "flipped", "backwards flipped", "shuffled")
# How often the pattern `mixed` is each tree.
_MIXED = {
    "random": 4,
    "path": 3,
    "star": 2,
    "deep": 2,
    "binary": 1,
    "caterpillar": 1,
    "broom": 1,
    "spider": 1,
}


class _Tree(NamedTuple):
    rng: Rng
    children: range  # Every vertex but the first.
    spine: int  # How many vertices a broom's handle or a caterpillar's body has.
    arms: int  # How many paths a spider has, or how many children a vertex has.


def _spider(tree: _Tree) -> list[int]:
    """The parents for several paths that leave vertex 1."""
    return [v - tree.arms if v > tree.arms else 1 for v in tree.children]


def _deep(tree: _Tree) -> list[int]:
    """The parents when each vertex hangs from one of the few just before it."""
    steps = tree.rng.below_each(min(tree.arms, v - 1) for v in tree.children)
    return list(map(operator.add, _spider(tree), steps))


def _caterpillar(tree: _Tree) -> list[int]:
    """The parents for a path, with each other vertex joined to a random one on it."""
    legs = tree.rng.below_each([tree.spine] * (len(tree.children) + 1 - tree.spine))
    return [*range(1, tree.spine), *(leg + 1 for leg in legs)]


# Each gives the parent of each child, which is below that child.
TREES: dict[str, Callable[[_Tree], list[int]]] = {
    "random": lambda tree: [at + 1 for at in tree.rng.below_each(v - 1 for v in tree.children)],
    "path": lambda tree: [v - 1 for v in tree.children],
    "star": lambda tree: [1] * len(tree.children),
    "broom": lambda tree: [v - 1 if v <= tree.spine else tree.spine for v in tree.children],
    "caterpillar": _caterpillar,
    "binary": lambda tree: [(v - 2) // tree.arms + 1 for v in tree.children],
    "spider": _spider,
    "deep": _deep,
}


def named_parents(rng: Rng, name: str, vertices: int) -> list[int]:
    """The parents of vertices 2 and up, in the tree of this name."""
    arms = max(math.isqrt(vertices), 2) if name == "spider" else 2
    return TREES[name](_Tree(rng, range(2, vertices + 1), max(vertices // 2, 1), arms))


def random_parents(rng: Rng, vertices: int, uniform: bool) -> list[int]:
    """The parents of vertices 2 and up, in a tree of any pattern unless it is `uniform`."""
    name = "random" if uniform or vertices < 3 else rng.weighted(_MIXED)
    spine, arms = rng.randint(1, max(vertices, 1)), rng.randint(2, 4)
    return TREES[name](_Tree(rng, range(2, vertices + 1), spine, arms))


def _path(last: int) -> Iterator[Edge]:
    return itertools.pairwise(range(1, last + 1))


def _hub(last: int, count: int) -> list[Edge]:
    """Many ways from vertex 1 into one vertex, the hub, and many edges out of the hub.

    The edges are listed so that `organ pipe` weights make each way shorter than the one before.
    """
    # The ways pass through vertices 2 to `ways + 1`. The graph has `last - 2 + ways` edges.
    ways = max(1, min((last - 2) // 3, count - last + 2))
    hub = ways + 2
    leaves = [(hub, leaf) for leaf in range(hub + 1, last + 1)]
    entries = [(way, hub) for way in range(2, hub)]
    between, rest = leaves[:ways], leaves[ways:]
    # `organ pipe` weights fall from the middle of the list, so the edges into the hub start there.
    front = (len(rest) + ways) // 2
    in_turn = itertools.chain.from_iterable(zip(entries, between, strict=True))
    return [*rest[:front], *((1, way) for way in range(2, hub)), *in_turn, *rest[front:]]


def _lattice(last: int, width: int) -> Iterator[Edge]:
    """A grid of this width, numbered row by row. The first edges form a spanning tree."""
    later = range(2, last + 1)
    yield from ((v - 1 if (v - 1) % width else v - width, v) for v in later)
    yield from ((v - width, v) for v in later if v > width and (v - 1) % width)


def _diamonds(last: int, count: int) -> Iterator[Edge]:
    """A chain of cycles of four, so the count of shortest paths doubles every third vertex."""
    yield from ((v - 1 if v % 3 else v - 2, v) for v in range(2, last + 1))
    yield from ((v - 2, v) for v in range(4, last + 1, 3))


def _layers(last: int, count: int) -> Iterator[Edge]:
    """Pairs of vertices, each joined to both of the pair before."""
    yield from ((v - v % 2 - 1, v) for v in range(2, last + 1))
    yield from ((v - v % 2 - 2, v) for v in range(4, last + 1))


def _clique(last: int, count: int) -> Iterator[Edge]:
    """Every pair of vertices. A path comes first, so the graph is connected if it is cut short."""
    yield from _path(last)
    yield from ((u, v) for v in range(3, last + 1) for u in range(1, v - 1))


# Each takes the last vertex and the number of edges, which is more than a tree has. Those that it
# gives run from lower to higher vertices, and only that many of them are used.
GRAPHS: dict[str, Callable[[int, int], Iterable[Edge]]] = {
    "hub": _hub,
    "grid": lambda last, count: _lattice(last, math.isqrt(last)),
    "ladder": lambda last, count: _lattice(last, width=8),
    "diamonds": _diamonds,
    "layers": _layers,
    "cycle": lambda last, count: [*_path(last), (1, last)],
    "clique": _clique,
}


def named_edges(rng: Rng, name: str, last: int, count: int) -> list[Edge]:
    """Up to `count` edges that reach the vertices up to `last`. With too few, a graph is a path."""
    if name in GRAPHS and count >= last:
        return list(itertools.islice(GRAPHS[name](last, count), count))
    parents = named_parents(rng, name if name in TREES else "path", last)
    return list(zip(parents, itertools.count(2)))
