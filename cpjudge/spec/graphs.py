"""Drawing trees and graphs, with a lean towards paths, stars and their kin."""

from __future__ import annotations

from random import Random

from cpjudge.spec.patterns import log_uniform, pick

Edge = tuple[int, int]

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


def parents(rng: Random, vertices: int, uniform: bool) -> list[int]:
    """The parent of each of the vertices 2..n. Each is below its child."""
    children = range(2, vertices + 1)
    shape = "random" if uniform or vertices < 3 else pick(rng, _TREES)
    spine = rng.randint(1, max(vertices, 1))
    arms = rng.randint(2, 4)
    match shape:
        case "path":
            return [v - 1 for v in children]
        case "star":
            return [1 for _ in children]
        case "deep":
            return [rng.randint(max(1, v - arms), v - 1) for v in children]
        case "even":
            return [(v - 2) // arms + 1 for v in children]
        case "caterpillar":
            return [v - 1 if v <= spine else rng.randint(1, spine) for v in children]
        case "broom":
            return [min(v - 1, spine) for v in children]
        case "spider":
            return [max(1, v - arms) for v in children]
    return [rng.randint(1, v - 1) for v in children]


def most_edges(flags: frozenset[str], vertices: int) -> float:
    if "acyclic" in flags and "directed" not in flags:
        return max(vertices - 1, 0)
    if "simple" in flags:
        both_ways = "directed" in flags and "acyclic" not in flags
        return vertices * (vertices - 1) // (1 if both_ways else 2)
    return float("inf") if vertices > ("acyclic" in flags) else 0


def graph(
    rng: Random, flags: frozenset[str], vertices: int, count: int, uniform: bool
) -> list[int]:
    """The ends of each edge in turn. Such a graph must exist."""
    forest = "acyclic" in flags and "directed" not in flags
    # Edges first run from lower to higher, which rules out directed cycles whatever the labels.
    upward = "acyclic" in flags or "directed" not in flags
    edges: list[Edge] = []
    if forest or "connected" in flags or (not uniform and rng.random() < 0.5):
        reached = min(vertices, 2 * count + 1)
        edges = [(up, v) for v, up in enumerate(parents(rng, reached, uniform), 2)]
        if len(edges) > count:
            edges = rng.sample(edges, count)
        if not upward and rng.random() < 0.5:
            edges = [edge[:: rng.choice((1, -1))] for edge in edges]  # type: ignore[misc]
    if len(edges) < count:
        crowd = vertices if uniform or rng.random() < 0.7 else log_uniform(rng, 1, vertices)
        crowd = crowd if most_edges(flags, crowd) >= count else vertices
        edges += _more_edges(rng, flags, crowd, count - len(edges), upward, set(edges))
    if uniform or rng.random() < 0.7:
        used = sorted({end for edge in edges for end in edge})
        labels = dict(zip(used, rng.sample(range(1, vertices + 1), len(used)), strict=True))
        edges = [(labels[u], labels[v]) for u, v in edges]
    if uniform or rng.random() < 0.7:
        rng.shuffle(edges)
    if "directed" not in flags and (uniform or rng.random() < 0.7):
        edges = [(v, u) if rng.random() < 0.5 else (u, v) for u, v in edges]
    return [end for edge in edges for end in edge]


def _more_edges(
    rng: Random, flags: frozenset[str], vertices: int, count: int, upward: bool, taken: set[Edge]
) -> list[Edge]:
    simple = "simple" in flags
    labels = range(1, vertices + 1)
    if simple and 3 * (count + len(taken)) > most_edges(flags, vertices):
        pairs = ((u, v) for u in labels for v in labels[u if upward else 0 :] if u != v)
        return rng.sample([pair for pair in pairs if pair not in taken], count)
    loops = not (simple or "acyclic" in flags)
    edges: list[Edge] = []
    while len(edges) < count:
        u, v = rng.choices(labels, k=2)
        edge = (v, u) if upward and v < u else (u, v)
        if (loops or u != v) and not (simple and edge in taken):
            taken.add(edge)
            edges.append(edge)
    return edges
