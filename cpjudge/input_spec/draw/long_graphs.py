"""Graphs whose last vertex is far from the first, or is reached from it in very many ways."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable

from cpjudge.input_spec.draw.rng import Rng

Edge = tuple[int, int]


def long_edges(
    rng: Rng, vertices: int, count: int, *, spans: bool, repeats: bool
) -> tuple[list[Edge], int]:
    """Up to `count` edges from lower to higher vertices, and the last vertex that they reach.

    The first edges are a tree from vertex 1, over all the vertices if it `spans`. No later edge
    cuts the way short by more than it must.
    """
    side = math.isqrt(min(vertices, count)) + 1
    shape = rng.choice(("path", "path", "path", "diamonds", "layers", "lattice", "cycle"))
    if vertices < count <= 2 * vertices and rng.random() < 0.4:  # Then these fit best.
        shape = "diamonds" if count < 1.5 * vertices else "layers"
    width = {"layers": rng.choice((2, 2, 2, 3)), "lattice": rng.choice((2, side))}.get(shape, 1)
    # Each shape has so many edges for each vertex, and is only whole if it gets them.
    density = {"diamonds": 4 / 3, "layers": width, "lattice": 2}.get(shape, 1)
    last = vertices if spans else min(vertices, int(count / density) + 1)
    edges = edges_of(shape, width, last, count)
    is_short = 0 < len(edges) < count
    return filled(edges, last, count, is_short and repeats and rng.random() < 0.7), last


def edges_of(shape: str, width: int, last: int, count: int) -> list[Edge]:
    """A tree over the vertices up to `last`, and then as much of the shape as `count` allows."""
    later = range(2, last + 1)
    others: Iterable[Edge] = [(1, last)] * (shape == "cycle" and last > 2)
    if shape == "diamonds":  # The count of shortest paths doubles at every third vertex.
        tree = [(v - 1 - (v % 3 == 0), v) for v in later]
        others = ((v - 2, v) for v in range(4, last + 1, 3))
    elif shape == "layers":
        starts = [v - (v - 2) % width for v in later]
        tree = [(start - 1, v) for start, v in zip(starts, later, strict=True)]
        others = ((u, v) for top, v in tree for u in range(max(top - width + 1, 2), top))
    elif shape == "lattice":
        tree = [(v - 1 if (v - 1) % width else v - width, v) for v in later]
        others = ((v - width, v) for v in later if v > width and (v - 1) % width)
    else:
        tree = list(zip(range(1, last), later, strict=True))
    return tree + list(itertools.islice(others, count - len(tree)))


def filled(edges: list[Edge], last: int, count: int, by_repeating: bool = False) -> list[Edge]:
    """Up to `count` edges. Those that are added join vertices whose numbers are close."""
    if not (missing := count - len(edges)) or not edges:
        return edges
    if by_repeating:
        return (edges * (count // len(edges) + 1))[:count]
    taken = set(edges)
    near = ((u, u + gap) for gap in range(1, last) for u in range(1, last - gap + 1))
    fresh = itertools.filterfalse(taken.__contains__, near)
    return edges + list(itertools.islice(fresh, missing))
