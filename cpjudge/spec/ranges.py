"""What can be said of a spec's variables before any is drawn."""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cpjudge.spec.expressions import Call, Expression, Names, Number, evaluate, names_in
from cpjudge.spec.nodes import Check, Field, Line, Node, Repeat, Spec, fields_in, nodes_in
from cpjudge.spec.solving import sum_limits

Ranges = dict[str, tuple[Number, Number]]


def declared_ranges(spec: Spec) -> Ranges:
    """The least and greatest value of each number, by its declaration alone."""
    ranges: Ranges = {}
    for field in fields_in(spec.body):
        low, high = _corners(field.low, ranges), _corners(field.high, ranges)
        if not (low and high):
            continue
        if field.is_number:
            ranges[field.name] = min(low), max(high)
        counts = _corners(Call("*", (*field.shape, 1, 1)[:2]), ranges)
        for total in field.totals if counts else ():
            figures = {
                "len": counts,
                "count": [0, *counts],
                "sum": [count * cell for count in counts for cell in low + high],
            }.get(total.function, low + high)
            ranges[total.name] = min(figures), max(figures)
    return ranges


def _corners(expression: Expression, ranges: Ranges) -> list[Number]:
    """Its values with each name at one of its ends, where nearly all bounds have their extremes."""
    names, figures = names_in(expression), []
    if len(names) <= 8 and all(name in ranges for name in names):
        for corner in itertools.product(*(ranges[name] for name in names)):
            with contextlib.suppress(ArithmeticError):
                figures.append(evaluate(expression, dict(zip(names, corner, strict=True))))
    return figures


class Facts(NamedTuple):
    least: Names
    sizes: tuple[int, int]  # By the declarations alone.
    counts: frozenset[str]
    test_counts: frozenset[str]
    size_checks: tuple[Check, ...]  # What binds the size variable.
    sum_checks: tuple[Check, ...]  # That repeats are few enough for their limited sums.


@functools.lru_cache(maxsize=16)
def facts_of(spec: Spec) -> Facts:
    ranges = declared_ranges(spec)
    low, high = ranges.get(spec.size or "", (0, 10**6))
    checks: list[Check] = []
    for field in fields_in(spec.body):
        if field.name == spec.size:
            within = Call("<=", (field.low, field.name)), Call("<=", (field.name, field.high))
            checks += [Check(holds, field.declared, field.line) for holds in within]
            checks += field.checks + field.hints
    least = {name: value for name, (value, _) in ranges.items()}
    return Facts(
        least,
        (math.ceil(low), max(math.ceil(low), math.floor(high))),
        count_names(spec),
        test_count_names(spec),
        tuple(checks),
        tuple(_sum_checks(spec, least)),
    )


def _sum_checks(spec: Spec, least: Names) -> Iterator[Check]:
    for node in nodes_in(spec.body):
        if isinstance(node, Repeat):
            for total in node.totals:
                for limit, check in sum_limits(node.checks, total, {}):
                    all_passes = Call("*", (node.times, least_of(total.of, least)))
                    yield check._replace(holds=Call("<=", (all_passes, limit)))


def least_of(expression: Expression, least: Names) -> Number:
    try:
        return evaluate(expression, least)
    except (KeyError, ArithmeticError):
        return 0


def size_is_length(spec: Spec) -> bool:
    """Whether a greater size makes a longer input, and not just a greater number in it."""
    return spec.size in facts_of(spec).counts


def count_names(spec: Spec) -> frozenset[str]:
    """The variables that decide how long the input is."""
    lengths = [length for field in fields_in(spec.body) for length in field.shape]
    lengths += [node.times for node in nodes_in(spec.body) if isinstance(node, Repeat)]
    return frozenset(names_in(*lengths))


def test_count_names(spec: Spec) -> frozenset[str]:
    """Those that count test cases: the passes of a repeat in which the size variable lies."""
    repeats = [node for node in nodes_in(spec.body) if isinstance(node, Repeat)]
    return frozenset(names_in(*(r.times for r in repeats if holds_field(r.body, spec.size))))


def holds_field(body: Sequence[Node], name: str | None) -> bool:
    return any(field.name == name for field in fields_in(body))


def widened(spec: Spec, size: int) -> Spec:
    """The spec without what keeps its size below `size`. Other counts may grow as far."""
    ranges = declared_ranges(spec)
    if spec.size not in ranges or size <= ranges[spec.size][1]:
        return spec
    factor = math.ceil(size / max(ranges[spec.size][1], 1))
    grown = count_names(spec) - test_count_names(spec) | {spec.size}

    def kept(checks: tuple[Check, ...]) -> tuple[Check, ...]:
        return tuple(check for check in checks if not _is_ceiling(check.holds))

    def field(old: Field) -> Field:
        if old.name == spec.size:
            old = old._replace(high=size)
        elif old.name in grown and isinstance(old.high, int):
            old = old._replace(high=old.high * factor)
        return old._replace(checks=kept(old.checks)) if old.name in grown else old

    def node(old: Node) -> Node:
        if isinstance(old, Line):
            return Line(tuple(map(field, old.fields)))
        if isinstance(old, Repeat):
            return old._replace(body=tuple(map(node, old.body)), checks=kept(old.checks))
        return old

    return spec._replace(body=tuple(map(node, spec.body)))


def _is_ceiling(holds: Expression) -> bool:
    if not isinstance(holds, Call) or holds.operator not in ("<", "<=", ">", ">="):
        return False
    return not names_in(holds.operands[holds.operator in ("<", "<=")])
