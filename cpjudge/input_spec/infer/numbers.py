"""The range of a column of numbers, the variables that bound it, and the rules that it follows.

A rule that holds by chance hides bugs, and a missing one lets invalid inputs through. So a rule
that takes little variety away is kept whenever it holds, and any other needs evidence.
"""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Iterable, Sequence

from cpjudge.input_spec.infer.columns import SMALL_TOP, Bound, Column, Row
from cpjudge.input_spec.primes import is_prime

MANY = 20  # Values from which the extremes that were seen are taken for the real ones.
_EVIDENCE_BITS = 7  # A rule is believed if chance gives it less than once in 2^7 times.
# The usual upper bounds in statements. 998244352 is the greatest value modulo 998244353.
_ROUND = sorted([998244352, *(lead * 10**power for lead in (1, 2, 3, 5) for power in range(1, 40))])


def shown(number: int) -> str:
    """The number as a statement would write it, such as 2*10^5."""
    digits = str(abs(number))
    lead = digits.rstrip("0")
    if len(lead) != 1 or len(digits) < 5:
        return str(number)
    sign = "-" if number < 0 else ""
    factor = "" if lead == "1" else f"{lead}*"
    return f"{sign}{factor}10^{len(digits) - 1}"


def _rounded_up(top: int, seen: int) -> int:
    """The next round number, if the greatest of `seen` values may fall so short of it by chance."""
    near = next((number for number in _ROUND if number >= top), top)
    is_close = (near - top) * max(seen / 8, 10) <= top  # Within a tenth, or 8 average spacings.
    # Rounding must not make a value overflow an integer type, or add a digit to a bound like 999.
    crosses_type = any(top < 2**bits <= near for bits in (31, 32, 63, 64))
    is_all_nines = set(str(top)) == {"9"}
    return near if is_close and not (crosses_type or is_all_nines) else top


def count_range(column: Column, least: int) -> tuple[int, int]:
    """The range of a count. It may go down to `least` if few were seen."""
    # If many were seen and some are small, the least of them is taken for the real bound.
    is_sure = len(column.values) >= MANY and column.least <= 5
    low = column.least if is_sure else min(column.least, least)
    top = _rounded_up(column.most, len(column.values))
    return low, top if len(column.values) >= MANY else max(top, SMALL_TOP)


def value_range(column: Column) -> tuple[int, int]:
    """The range of a number that counts nothing: a little wider than what was seen."""
    least, most, seen = column.least, column.most, len(column.values)
    if least == most and (seen > 2 or most <= 1):  # It is taken for a constant.
        return least, most
    high = _rounded_up(most, seen) if most > 0 else most
    if most < 0 and seen < MANY:
        high = 0
    # A small number that comes once in each input, and was seldom seen, may be any one digit.
    if 2 < most < SMALL_TOP and seen < 2 * most and not column.scope.parent:
        high = SMALL_TOP - 1
    if least <= 0:
        return -_rounded_up(-least, seen), high
    # Values that went down to 1 would not leave so wide a stretch empty.
    if seen >= MANY and (least - 1) * seen > 8 * (most - least):
        return least, high
    # A lone number, such as a modulus or a base, often has to be at least 2.
    return min(least, 2 if column.scope.parent is None else 1), high


def float_range(column: Column) -> tuple[str, str]:
    """The bounds of a column of floats, as a spec gives them."""
    # A least value between 0 and 1 is kept, since rounding it down would allow zero.
    low = f"{column.least:f}" if 0 < column.least < 1 else shown(min(math.floor(column.least), 1))
    return low, shown(math.ceil(column.most))


def decimals(column: Column) -> int:
    """The most decimals that a value has, and at least one."""
    return max(1, *(-value.as_tuple().exponent for value in column.values))


def is_permutation(column: Column) -> bool:
    """Whether each array is a permutation, and they are not all just 1 2 3 and so on."""
    if column.least not in (0, 1) or max(column.scope.counts) != column.most + 1 - column.least:
        return False
    is_shuffled = False
    for group in column.groups():
        if group and (len(set(group)) != len(group) or max(group) != len(group) - 1 + column.least):
            return False
        is_shuffled = is_shuffled or (len(group) > 2 and group != sorted(group))
    return is_shuffled


def are_parents(column: Column) -> bool:
    """Whether each value is a vertex before its own, and they are not all the root."""
    groups = column.groups()
    below = (all(map(operator.le, group, itertools.count(column.least))) for group in groups)
    return column.least in (0, 1) and column.most > column.least and all(below)


def order_flags(column: Column, are_indices: bool = False) -> list[str]:
    """`sorted` and `distinct`, where they hold beyond chance. Distinct indices are believed."""
    is_sorted = is_distinct = True
    sorted_bits = 0.0  # How unlikely the order is by chance.
    collisions = 0.0  # How many equal pairs chance would give.
    for group in column.groups():
        is_sorted = is_sorted and all(map(operator.le, group, group[1:]))
        is_distinct = is_distinct and len(set(group)) == len(group)
        if not (is_sorted or is_distinct):
            return []
        # k different values have k! orders. A pair is equal by a chance of 1 in the range.
        if len(group) > 1 and not _is_progression(group):
            sorted_bits += math.log2(math.factorial(min(len(set(group)), 20)))
            collisions += len(group) * (len(group) - 1) / 2 / float(column.most - column.least + 1)
    flags = ["sorted"] if is_sorted and sorted_bits > _EVIDENCE_BITS else []
    return [*flags, "distinct"] if is_distinct and (collisions > 2.5 or are_indices) else flags


def _is_progression(group: list[int]) -> bool:
    """Whether it goes like 1 2 3 4 or 1 10 100, which people type where any numbers would do."""
    triples = zip(group, group[1:20], group[2:20], strict=False)
    return all(a + c == 2 * b or a * c == b * b for a, b, c in triples)


def are_primes(column: Column) -> bool:
    """Whether all are prime, beyond chance. A number near x is so about once in log x times."""
    # The first few values rule out most columns, before all are tested below.
    if column.least < 2 or column.most > 2**64 or not all(map(is_prime, column.values[:300])):
        return False
    values = set(column.values)
    evidence = sum(math.log2(max(math.log(value), 1.5)) for value in values)
    return 1 < len(values) <= 1000 and evidence > _EVIDENCE_BITS and all(map(is_prime, values))


def parity(column: Column) -> int | None:
    """The remainder by 2, if all values share it. Round numbers are even for no reason."""
    remainder: int = column.values[0] % 2
    if any(value % 2 != remainder for value in column.values):
        return None
    evidence = sum(1 if value % 10 else 0.3 for value in set(column.values[:1000]))
    needed = 4 if column.role else 6  # Different values. A count is likelier to have a parity.
    return remainder if evidence >= needed + remainder else None  # Odd ones need one more.


def find_bounds(row: Row, from_zero: bool) -> None:
    """Set `low` and `high` on the row's columns, where an earlier variable bounds them.

    `from_zero` says that indices are known to count from 0, so that their bound may be `n - 1`.
    """
    from_zero = from_zero or has_zero(column for column in row.columns if not column.role)
    integers = [column for column in row.columns if column.is_integer]
    # A header is a line that has a count on it, or that is outside every repeat.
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
    distances = (1,) if len(values) < 4 else (2, 1)
    for apart in distances:
        for first, second in zip(values, values[apart:], strict=False):
            if not second.low and len(second.values) >= _rows_to_show_order(first, second, apart):
                second.low = _lower_bound(second, first)


def has_zero(columns: Iterable[Column]) -> bool:
    return any(column.kind == "int" and column.least == 0 for column in columns)


def _candidates(column: Column, known: list[Column]) -> list[Column]:
    """The variables that might bound this one from above, likeliest first."""
    if column.role and len(set(column.values[:1000])) < 5:
        return []  # One count is often below another by chance.
    # `own` has the count of the column's repeat. In names, `t` counts tests, `q` counts queries and
    # `n` is the main count. A value seen once is bound only by a count, or within its own scope.
    own = column.scope.length.columns if column.scope.length and not column.is_array else ()
    candidates = [
        other
        for other in known
        if other.name.lower() not in ("t", "q") and (other not in own or other.name in ("n", "N"))
        if other.role or len(column.values) > 1 or other.scope is column.scope
    ]
    return sorted(candidates, key=lambda c: (c.name.lower() != "n", c in own, not c.role))


def upper_bound(column: Column, candidates: Sequence[Column], from_zero: bool) -> Bound | None:
    """The first of these variables that the values never exceed, and that they come near."""
    seen = len(column.values)
    if column.least < 0 or (column.least == column.most and seen > 2):  # No index is like that.
        return None
    counts_up = (all(map(operator.eq, group, itertools.count(1))) for group in column.groups())
    if column.is_array and seen > 3 and all(counts_up):
        return None  # People type 1 2 3 4 where any numbers would do.
    # A few values may by chance all lie further below their bound than many would.
    near_up_to = 4 * column.most + 4 if seen < 8 else 2 * column.most + 1
    for other in candidates:
        if are_kinds(column, other) or column.most > other.most:
            continue
        is_near = other.most <= near_up_to
        # As with n and k, a lone number may be far below the one before it, and still bound by it.
        is_lone = seen > 1 and other.scope is column.scope and not column.scope.parent
        if (is_near or is_lone or _is_part_of(column, other)) and column.always(operator.le, other):
            if not is_near:
                return Bound(other, is_far=True)
            # A few values may miss their bound by chance, so `n - 1` needs a zero or many values.
            is_below = (from_zero or seen >= MANY) and column.always(operator.lt, other)
            return Bound(other, -1 if is_below else 0)
    return None


def are_kinds(column: Column, top: Column) -> bool:
    """Whether it holds flags or kinds of query, and not numbers up to `top` that are all small."""
    seen = len(column.values)
    # Kinds are two neighbouring values up to 2, such as 1 and 2, while `top` goes higher.
    if not (column.most - column.least == 1 and column.most <= 2 < top.most and seen >= 4):
        return False
    chance_of_all_small: float = (2 / top.most) ** seen
    return column.is_array or chance_of_all_small < 0.01


def _is_part_of(column: Column, other: Column) -> bool:
    """Whether the column is never above its varied neighbour `other`, as k is never above n."""
    if not (column.is_integer and other.scope is column.scope and column.least >= 0):
        return False
    return len(set(other.values[:100])) > 3 and column.always(operator.le, other)


def _rows_to_show_order(first: Column, second: Column, apart: int) -> int:
    """How many rows must have the two in order, for `first` to be taken as the bound of `second`.

    They stand `apart` places from each other. It takes many rows if their upper bounds differ or
    `first` has a lower bound of its own, and two fewer if the same variable bounds both.
    """
    first_top, second_top = (c.high.column if c.high else None for c in (first, second))
    needed = MANY if first_top is not second_top or first.low else 2 + apart
    return needed - 2 if first_top and first_top is second_top else needed


def _lower_bound(column: Column, other: Column) -> Bound | None:
    """`other` as the column's lower bound, if the two are always in order, as `l r` are."""
    # A constant, or a number of a far smaller magnitude, is below the column for other reasons.
    is_varied = other.least < other.most or len(other.values) < 3
    is_alike = column.most <= 10 * max(other.most, 1)
    if is_varied and is_alike and column.always(operator.ge, other):
        return Bound(other, 1 if column.always(operator.gt, other) else 0)
    return None
