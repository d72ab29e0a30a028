"""What a spec's declarations say about its size and counts, before anything is drawn."""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from cpjudge.input_spec.draw.conditions import sum_limits
from cpjudge.input_spec.expressions import (
    Expression,
    Names,
    Number,
    Operation,
    call,
    evaluate,
    names_in,
)
from cpjudge.input_spec.nodes import (
    Condition,
    InputField,
    InputLine,
    Node,
    Repeat,
    Spec,
    fields_in,
    nodes_in,
)

Ranges = dict[str, tuple[Number, Number]]
_NARROWING = 0.8
_SMALL_COUNT = 100


def declared_ranges(body: Sequence[Node], known: Ranges | None = None) -> Ranges:
    """The least and greatest value of each number, by its declaration alone."""
    ranges = dict(known or {})
    for node in nodes_in(body):
        if isinstance(node, Repeat) and node.index_name:
            ranges[node.index_name] = 1, max([1, *corners(node.times, ranges)])
        _add_ranges(node.fields if isinstance(node, InputLine) else (), ranges)
    return ranges


def _add_ranges(fields: Sequence[InputField], ranges: Ranges) -> None:
    for field in fields:
        low, high = corners(field.low, ranges), corners(field.high, ranges)
        if not (low and high):
            continue
        if field.is_number:
            ranges[field.name] = min(low), max(high)
        counts = corners(Operation("*", (*field.shape, 1, 1)[:2]), ranges)
        for total in field.totals if counts else ():
            figures = {
                "len": counts,
                "count": [0, *counts],
                "sum": [count * cell for count in counts for cell in low + high],
            }.get(total.function, low + high)
            ranges[total.name] = min(figures), max(figures)


def corners(expression: Expression, ranges: Ranges) -> list[Number]:
    """Its values with each name at its least or greatest. These nearly always hold its extremes."""
    names, figures = names_in(expression), []
    if len(names) <= 8 and all(name in ranges for name in names):
        for corner in itertools.product(*(ranges[name] for name in names)):
            with contextlib.suppress(ArithmeticError):
                figures.append(evaluate(expression, dict(zip(names, corner, strict=True))))
    return figures


class SizeFacts(NamedTuple):
    least: Names  # The least value of each variable.
    sizes: tuple[int, int]  # The least and greatest size, ignoring requirements.
    counts: frozenset[str]  # The variables that decide how long the input is.
    test_counts: frozenset[str]  # The counts of the repeats that hold the size variable.
    size_checks: tuple[Condition, ...]  # Every condition on the size variable.
    sum_checks: tuple[Condition, ...]  # These keep the passes few enough for each limited sum.


@functools.lru_cache(maxsize=16)
def facts_of(spec: Spec) -> SizeFacts:
    ranges = declared_ranges(spec.body)
    low, high = ranges.get(spec.size or "", (0, 10**6))
    checks: list[Condition] = []
    for field in fields_in(spec.body):
        if field.name == spec.size:
            within = (
                Operation("<=", (field.low, field.name)),
                Operation("<=", (field.name, field.high)),
            )
            checks += [Condition(holds, field.declared, field.line) for holds in within]
            checks += field.checks + field.lookahead
    least = {name: value for name, (value, _) in ranges.items()}
    repeats = [node for node in nodes_in(spec.body) if isinstance(node, Repeat)]
    lengths = [length for field in fields_in(spec.body) for length in field.shape]
    tests = [r for r in repeats if any(field.name == spec.size for field in fields_in(r.body))]
    return SizeFacts(
        least,
        (math.ceil(low), max(math.ceil(low), math.floor(high))),
        frozenset(names_in(*lengths, *(repeat.times for repeat in repeats))),
        frozenset(names_in(*(repeat.times for repeat in tests))),
        tuple(checks),
        tuple(_sum_checks(repeats, least)),
    )


def _sum_checks(repeats: list[Repeat], least: Names) -> Iterator[Condition]:
    for repeat in repeats:
        for total in repeat.totals:
            for limit, check in sum_limits(repeat.checks, total, {}):
                all_passes = Operation("*", (repeat.times, least_of(total.of, least)))
                yield check._replace(holds=Operation("<=", (all_passes, limit)))


def least_of(expression: Expression, least: Names) -> Number:
    try:
        return evaluate(expression, least)
    except (KeyError, ArithmeticError):
        return 0


def size_is_length(spec: Spec) -> bool:
    """Whether a greater size makes a longer input, and not just a greater number in it."""
    return spec.size in facts_of(spec).counts


def sized_by_length(spec: Spec) -> Spec:
    """If its size is just a number in the input, the spec with its greatest count as the size."""
    ranges, counts = declared_ranges(spec.body), facts_of(spec).counts
    numbers = [field for field in fields_in(spec.body) if field.kind in ("int", "length")]
    names = [f.name for f in numbers if not f.shape and f.name in counts and f.name in ranges]
    if size_is_length(spec) or not names:
        return spec
    return spec._replace(size=max(names, key=lambda name: ranges[name][1]))


def widened(spec: Spec, size: int) -> Spec:
    """The spec with its bounds raised to allow `size`. Other counts grow by the same factor."""
    ranges = declared_ranges(spec.body)
    if spec.size not in ranges or size <= ranges[spec.size][1]:
        return spec
    factor = math.ceil(size / max(ranges[spec.size][1], 1))
    grown = facts_of(spec).counts - facts_of(spec).test_counts | {spec.size}

    def kept(checks: tuple[Condition, ...]) -> tuple[Condition, ...]:
        return tuple(check for check in checks if not _is_ceiling(check.holds))

    def field(old: InputField) -> InputField:
        if old.name == spec.size:
            old = old._replace(high=size)
        elif old.name in grown and isinstance(old.high, int):
            old = old._replace(high=old.high * factor)
        return old._replace(checks=kept(old.checks)) if old.name in grown else old

    return _rebuilt(spec, field, kept)


def narrowed(spec: Spec) -> Spec:
    """The spec with each large count, and each limit on their sums, lowered to a power of itself.

    That takes 200,000 to about 17,000, and a grid's side of 1,000 to about 250.
    """
    ranges, counts = declared_ranges(spec.body), facts_of(spec).counts

    def lowered(bound: Number) -> int:
        return max(round(min(bound, 10**9) ** _NARROWING), _SMALL_COUNT)

    def lowered_check(check: Condition) -> Condition:
        holds = check.holds
        if not (isinstance(holds, Operation) and _is_ceiling(holds)):
            return check
        at = holds.operator in ("<", "<=")
        limit = evaluate(holds.operands[at], {})
        is_of_counts = all(
            any(re.search(rf"(?<!\w){re.escape(count)}(?!\w)", name) for count in counts)
            for name in check.names
        )
        if limit <= _SMALL_COUNT or not is_of_counts:
            return check
        return check._replace(holds=Operation("<=", (holds.operands[not at], lowered(limit))))

    def checks(old: tuple[Condition, ...]) -> tuple[Condition, ...]:
        return tuple(map(lowered_check, old))

    def field(old: InputField) -> InputField:
        if old.name not in counts or ranges.get(old.name, (0, 0))[1] <= _SMALL_COUNT:
            return old
        high = call("max", old.low, call("min", old.high, lowered(ranges[old.name][1])))
        return old._replace(high=high, checks=checks(old.checks))

    return _rebuilt(spec, field, checks)


def _rebuilt(
    spec: Spec,
    field: Callable[[InputField], InputField],
    checks: Callable[[tuple[Condition, ...]], tuple[Condition, ...]],
) -> Spec:
    """With each field changed, and the checks of each repeat."""

    def node(old: Node) -> Node:
        if isinstance(old, InputLine):
            return old._replace(fields=tuple(map(field, old.fields)))
        if isinstance(old, Repeat):
            old = old._replace(counter=old.counter and field(old.counter))
            return old._replace(body=tuple(map(node, old.body)), checks=checks(old.checks))
        return old

    return spec._replace(body=tuple(map(node, spec.body)))


def _is_ceiling(holds: Expression) -> bool:
    if not isinstance(holds, Operation) or holds.operator not in ("<", "<=", ">", ">="):
        return False
    return not names_in(holds.operands[holds.operator in ("<", "<=")])
