"""Bounds that name an earlier variable, as in `l: int 1..n` and `r: int l..n`."""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterable, Sequence

from cpjudge.input_spec.infer.columns import Bound, Column, Row
from cpjudge.input_spec.infer.numbers import MANY


def find_bounds(row: Row, from_zero: bool) -> None:
    """Set `low` and `high` on the row's columns, where an earlier variable bounds them."""
    from_zero = from_zero or has_zero(column for column in row.columns if not column.role)
    integers = [column for column in row.columns if column.is_integer]
    is_header = any(column.role or not column.scope.parent for column in integers)
    for at, column in enumerate(row.columns):
        before = [other for other in row.columns[:at] if other.is_integer]
        if not is_header:  # Among plain values, one is seldom the upper bound of the next.
            before = [other for other in before if _is_part_of(column, other)][-1:]
        if column.kind == "int":
            column.high = upper_bound(column, _candidates(column, row.known + before), from_zero)
    values = [column for column in integers if not column.role]
    for left, right in itertools.pairwise(values):
        # The left end of a range may be too small to show its bound.
        is_left = left.least >= 0 and (len(left.values) < 4 or left.most > left.least + 1)
        if not (is_header or left.high) and is_left and right.always(operator.ge, left):
            left.high = right.high
    # A lower bound is the number just before, as in `l r`, or two before, as in `x1 y1 x2 y2`.
    for apart in (1,) if len(values) < 4 else (2, 1):
        for first, second in zip(values, values[apart:], strict=False):
            if not second.low and len(second.values) >= _rows_to_show_order(first, second, apart):
                second.low = _lower_bound(second, first)


def has_zero(columns: Iterable[Column]) -> bool:
    return any(column.kind == "int" and column.least == 0 for column in columns)


def _candidates(column: Column, known: list[Column]) -> list[Column]:
    """The variables that might bound this one from above, likeliest first."""
    if column.role and len(set(column.values[:1000])) < 5:
        return []  # One count is often below another by chance.
    own = column.scope.length.columns if column.scope.length and not column.is_array else ()
    candidates = [
        other
        for other in known
        if other.name not in ("t", "q") and (other not in own or other.name == "n")
        if other.role or len(column.values) > 1 or other.scope is column.scope
    ]
    return sorted(candidates, key=lambda other: (other.name != "n", other in own, not other.role))


def upper_bound(column: Column, candidates: Sequence[Column], from_zero: bool) -> Bound | None:
    """The first of these variables that the values never exceed, and that they come near."""
    seen = len(column.values)
    if column.least < 0 or (column.least == column.most and seen > 2):
        return None
    counts_up = (all(map(operator.eq, group, itertools.count(1))) for group in column.groups())
    if column.is_array and seen > 3 and all(counts_up):
        return None  # People type 1 2 3 4 where any numbers would do.
    reach = 4 * column.most + 4 if seen < 8 else 2 * column.most + 1
    for other in candidates:
        if are_kinds(column, other) or column.most > other.most:
            continue
        is_near = other.most <= reach
        # As with n and k, a lone number may be far below the one before it, and still bound by it.
        is_lone = seen > 1 and other.scope is column.scope and not column.scope.parent
        if (is_near or is_lone or _is_part_of(column, other)) and column.always(operator.le, other):
            if not is_near:
                return Bound(other, is_far=True)
            is_below = (from_zero or seen >= MANY) and column.always(operator.lt, other)
            return Bound(other, -1 if is_below else 0)
    return None


def are_kinds(column: Column, top: Column) -> bool:
    """Whether it holds flags or kinds of query, and not numbers up to `top` that are all small."""
    seen = len(column.values)
    if not (column.most - column.least == 1 and column.most <= 2 < top.most and seen >= 4):
        return False
    chance_of_all_small: float = (2 / top.most) ** seen
    return column.is_array or chance_of_all_small < 0.01


def _is_part_of(column: Column, other: Column) -> bool:
    """Whether it stands to its neighbour as k does to n."""
    if not (column.is_integer and other.scope is column.scope and column.least >= 0):
        return False
    return len(set(other.values[:100])) > 3 and column.always(operator.le, other)


def _rows_to_show_order(first: Column, second: Column, apart: int) -> int:
    """How many rows must have the two in order. Fewer will do if they have one upper bound."""
    first_top, second_top = (c.high.column if c.high else None for c in (first, second))
    needed = MANY if first_top is not second_top or first.low else 2 + apart
    return needed - 2 if first_top and first_top is second_top else needed


def _lower_bound(column: Column, other: Column) -> Bound | None:
    """`other`, if the two are in order, as `l r` are."""
    is_varied = other.least < other.most or len(other.values) < 3
    is_alike = column.most <= 10 * max(other.most, 1)
    if is_varied and is_alike and column.always(operator.ge, other):
        return Bound(other, 1 if column.always(operator.gt, other) else 0)
    return None
