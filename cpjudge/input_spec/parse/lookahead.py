"""What later fields need of earlier ones to have any value at all, such as room for m edges."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from cpjudge.input_spec.expressions import Expression, Operation, call
from cpjudge.input_spec.nodes import Condition, InputField, InputLine, Node, Repeat


def lookahead_of(nodes: Sequence[Node]) -> Iterator[Condition]:
    """What these nodes need of earlier variables. A repeat's body is left out: it may never run."""
    for node in nodes:
        if isinstance(node, Repeat):
            needs = _length_needs(node.times)
            yield from (Condition(need, "a whole number of repeats", node.line) for need in needs)
        elif isinstance(node, InputLine):
            for field in node.fields:
                yield from (Condition(need, field.declared, field.line) for need in _needs(field))


def _length_needs(length: Expression) -> Iterator[Expression]:
    """That a length which is worked out is whole and not negative."""
    if isinstance(length, Operation):
        yield call(">=", length, 0)
        yield call("==", call("%", length, 1), 0)


def _needs(field: InputField) -> Iterator[Expression]:
    """What must hold for the field to have any value."""
    for length in field.shape:
        yield from _length_needs(length)
    if not field.shape:
        yield call("<=", field.low, field.high)
    elif field.kind == "graph":
        yield from _graph_needs(field)
        if field.weights:
            yield from _needs(field.weights)
    elif "distinct" in field.flags and not field.decimals:
        cells = field.shape[0] if len(field.shape) == 1 else call("*", *field.shape)
        yield call("<=", cells, call("+", call("-", field.high, field.low), 1))


def _graph_needs(field: InputField) -> Iterator[Expression]:
    """What the numbers of vertices and edges must meet for the graph's flags and path."""
    vertices, edges = field.shape
    flags, fewer = field.flags, call("-", vertices, 1)
    if "tree" in flags:
        return
    if "connected" in flags:
        yield call(">=", edges, fewer)
    if "forest" in flags:
        yield call("<=", edges, call("max", fewer, 0))
    elif "no repeats" in flags:
        # Each vertex has at most `others` edges. An edge that cannot come both ways uses up two.
        both_ways = "directed" in flags and "acyclic" not in flags
        with_loops = call("+", vertices, 0 if both_ways else 1)
        others = fewer if "no loops" in flags else with_loops
        yield call("<=", call("*", edges, 1 if both_ways else 2), call("*", vertices, others))
    else:
        least_vertices = 2 if "no loops" in flags else 1
        yield call("or", call("<=", edges, 0), call(">=", vertices, least_vertices))
    match field.path:
        case None, None:
            yield call("or", call("<=", vertices, 1), call(">=", edges, vertices))
        case source, target if source is not None and target is not None:
            yield call("or", call(">=", edges, 1), call("==", source, target))
            if flags >= {"directed", "u < v"}:
                yield call("<=", source, target)
