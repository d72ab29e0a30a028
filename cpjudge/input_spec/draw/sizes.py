"""What a spec's declarations say about its size and counts, before anything is drawn."""

from __future__ import annotations

import contextlib
import functools
import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cpjudge.input_spec.expressions import (
    Expression,
    Names,
    Number,
    Operation,
    Total,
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
    repeats_in,
)
from cpjudge.input_spec.walk import rewritten

Ranges = dict[str, tuple[Number, Number]]
_NARROWING = 0.8  # The power that `narrowed` takes.
_SMALL_COUNT = 100  # It lowers no count below this.
_MOST_NAMES = 8  # Each name in an expression doubles its corners.


def declared_ranges(body: Sequence[Node], known: Ranges | None = None) -> Ranges:
    """The least and greatest value of each number, by its declaration alone."""
    ranges = dict(known or {})
    for node in nodes_in(body):
        if isinstance(node, Repeat) and node.index_name:
            ranges[node.index_name] = 1, max([1, *corners(node.times, ranges)])
        elif isinstance(node, InputLine):
            for field in node.fields:
                _add_ranges(field, ranges)
    return ranges


def _add_ranges(field: InputField, ranges: Ranges) -> None:
    """Add the range of the field and of each of its totals, where those can be worked out."""
    low, high = corners(field.low, ranges), corners(field.high, ranges)
    if not (low and high):
        return
    if field.is_number:
        ranges[field.name] = min(low), max(high)
    rows, columns, *_ = *field.shape, 1, 1  # A length that the field lacks counts as 1.
    if counts := corners(Operation("*", (rows, columns)), ranges):
        sums = [count * cell for count in counts for cell in low + high]
        by_function = {"len": counts, "count": [0, *counts], "sum": sums}
        for total in field.totals:
            figures = by_function.get(total.function, low + high)  # A min or max is one cell.
            ranges[total.name] = min(figures), max(figures)


def corners(expression: Expression, ranges: Ranges) -> list[Number]:
    """The expression's values with each name at either end of its range. Empty if one is unknown.

    Its least and greatest value are nearly always among them.
    """
    names, figures = names_in(expression), []
    if len(names) <= _MOST_NAMES and all(name in ranges for name in names):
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
    """What the declarations say. A size with no known range is taken to be 0 to 10^6."""
    ranges = declared_ranges(spec.body)
    low, high = ranges.get(spec.size or "", (0, 10**6))
    checks: list[Condition] = []
    for field in fields_in(spec.body):
        if field.name == spec.size:
            for sides in (field.low, field.name), (field.name, field.high):
                checks.append(Condition(Operation("<=", sides), field.declared, field.line))
            checks += field.checks + field.lookahead
    least = {name: value for name, (value, _) in ranges.items()}
    repeats = repeats_in(spec.body)
    lengths = [length for field in fields_in(spec.body) for length in field.shape]
    tests = [r for r in repeats if any(field.name == spec.size for field in fields_in(r.body))]
    return SizeFacts(
        least=least,
        sizes=(math.ceil(low), max(math.ceil(low), math.floor(high))),
        counts=frozenset(names_in(*lengths, *(repeat.times for repeat in repeats))),
        test_counts=frozenset(names_in(*(repeat.times for repeat in tests))),
        size_checks=tuple(checks),
        sum_checks=tuple(_sum_checks(repeats, least)),
    )


def _sum_checks(repeats: list[Repeat], least: Names) -> Iterator[Condition]:
    """For each limited sum, the condition that its passes fit when each adds the least."""
    for repeat in repeats:
        for limit in sum_limits(repeat, {}):
            all_passes = Operation("*", (repeat.times, limit.least_of_a_pass(least)))
            yield limit.check._replace(holds=Operation("<=", (all_passes, limit.most)))


class SumLimit(NamedTuple):
    """A requirement such as `sum(n) <= 100` or `sum(n) == 100`, over the passes of a repeat."""

    total: Total
    most: Number
    is_exact: bool
    check: Condition

    def least_of_a_pass(self, least: Names) -> Number:
        """What a pass adds with each name at its `least`, or 0 if that is unknown."""
        try:
            return evaluate(self.total.of, least)
        except (KeyError, ArithmeticError):
            return 0


def sum_limits(repeat: Repeat, names: Names) -> Iterator[SumLimit]:
    """The repeat's limits on sums that can be worked out from the names before it starts."""
    # In a `case`, the dotted `total.name` must equal that side, while `bound` captures the other.
    for total, check in itertools.product(repeat.totals, repeat.checks):
        match check.holds:
            case Operation("<" | "<=" | "==" as sign, (total.name, bound)):
                pass
            case Operation(">" | ">=" as sign, (bound, total.name)):
                pass
            case _:
                continue
        with contextlib.suppress(KeyError, ArithmeticError):
            most = evaluate(bound, names) - (1 if sign in ("<", ">") else 0)
            if total.function == "sum":
                yield SumLimit(total, most, sign == "==", check)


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


def with_bounds(spec: Spec, bounds: Mapping[str, tuple[int, int | None]]) -> Spec:
    """The spec with these bounds, by name. None keeps a bound, and an expression is kept too."""

    def field(old: InputField) -> InputField:
        pairs = zip((old.low, old.high), bounds.get(old.name, (None, None)), strict=True)
        low, high = (new if new is not None and isinstance(end, int) else end for end, new in pairs)
        return old._replace(low=low, high=high, weights=old.weights and field(old.weights))

    return spec._replace(body=rewritten(spec.body, field))


def widened(spec: Spec, size: int, only: frozenset[str] | None = None) -> Spec:
    """The spec with its bounds raised to allow `size`. Other counts grow by the same factor.

    With `only`, the other variables keep their bounds, and every requirement stays.
    """
    _, greatest = declared_ranges(spec.body).get(spec.size or "", (size, size))
    if size <= greatest or (only is not None and spec.size not in only):
        return spec
    factor = math.ceil(size / max(greatest, 1))
    grown = facts_of(spec).counts - facts_of(spec).test_counts | {spec.size}
    if only is not None:  # Distinct values need room too.
        grown = only & (grown | {f.name for f in fields_in(spec.body) if "distinct" in f.flags})

    def kept(checks: tuple[Condition, ...]) -> tuple[Condition, ...]:
        """The checks without the constant upper limits, which the greater size might break."""
        return tuple(check for check in checks if only or not _ceiling(check.holds))

    def field(old: InputField) -> InputField:
        if old.name == spec.size:
            old = old._replace(high=size)
        elif old.name in grown and isinstance(old.high, int):
            old = old._replace(high=old.high * factor)
        return old._replace(checks=kept(old.checks)) if old.name in grown else old

    return spec._replace(body=rewritten(spec.body, field, kept))


def narrowed(spec: Spec) -> Spec:
    """The spec with each large count, and each limit on their sums, lowered to a power of itself.

    That takes 200,000 to about 17,000, and a grid's side of 1,000 to about 250.
    """
    ranges, counts = declared_ranges(spec.body), facts_of(spec).counts

    def lowered(bound: Number) -> int:
        return max(round(min(bound, 10**9) ** _NARROWING), _SMALL_COUNT)

    def lowered_check(check: Condition) -> Condition:
        # Each name must hold a count's name as a whole word, as `n` and `sum(n)` do.
        is_of_counts = all(
            any(re.search(rf"(?<!\w){re.escape(count)}(?!\w)", name) for count in counts)
            for name in check.names
        )
        what, limit = _ceiling(check.holds) or (0, 0)
        if limit <= _SMALL_COUNT or not is_of_counts:
            return check
        return check._replace(holds=Operation("<=", (what, lowered(limit))))

    def checks(old: tuple[Condition, ...]) -> tuple[Condition, ...]:
        return tuple(map(lowered_check, old))

    def field(old: InputField) -> InputField:
        _, greatest = ranges.get(old.name, (0, 0))
        if old.name not in counts or greatest <= _SMALL_COUNT:
            return old
        # The bounds may use other names, so the new one is an expression that stays between them.
        high = call("max", old.low, call("min", old.high, lowered(greatest)))
        return old._replace(high=high, checks=checks(old.checks))

    return spec._replace(body=rewritten(spec.body, field, checks))


def _ceiling(holds: Expression) -> tuple[Expression, Number] | None:
    """What a comparison such as `sum(n) <= 100` limits from above, and the constant limit."""
    match holds:
        case Operation("<" | "<=", (what, limit)) | Operation(">" | ">=", (limit, what)):
            return None if names_in(limit) else (what, evaluate(limit, {}))
    return None
