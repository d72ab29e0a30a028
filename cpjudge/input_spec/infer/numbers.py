"""The range of a column of numbers, and the rules that its values always follow.

A rule that holds by chance hides bugs, and a missing one lets invalid inputs through. So a rule
that takes little variety away is kept whenever it holds, and any other needs evidence.
"""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Sequence
from typing import NamedTuple

from cpjudge.input_spec.infer.columns import SMALL_TOP, Column
from cpjudge.input_spec.primes import is_prime

MANY = 20  # Values from which the extremes that were seen are taken for the real ones.
_ROUND = sorted([998244352, *(lead * 10**power for lead in (1, 2, 3, 5) for power in range(1, 40))])


class Bound(NamedTuple):
    """An earlier variable, plus a number."""

    column: Column
    offset: int = 0
    also: int | None = None  # A number that bounds it from above too.

    def __str__(self) -> str:
        if self.also is not None:
            return f"min({self.column.name}, {shown(self.also)})"
        sign = "+" if self.offset > 0 else "-"
        return self.column.name + (f" {sign} {abs(self.offset)}" if self.offset else "")


def shown(number: int) -> str:
    """As a statement would write it."""
    digits = str(abs(number))
    lead = digits.rstrip("0")
    if len(lead) != 1 or len(digits) < 5:
        return str(number)
    return f"{'-' * (number < 0)}{f'{lead}*' * (lead != '1')}10^{len(digits) - 1}"


def _rounded_up(top: int, seen: int) -> int:
    """The next round number, if the gaps between so many values could hide it."""
    near = next((number for number in _ROUND if number >= top), top)
    is_close = (near - top) * max(seen / 8, 10) <= top
    passes_type = any(top < 2**bits <= near for bits in (31, 32, 63, 64))
    return near if is_close and not passes_type and set(str(top)) != {"9"} else top


def count_range(column: Column, least: int) -> tuple[int, int]:
    """For a number that counts something. It may go down to `least` if few were seen."""
    is_sure = len(column.values) >= MANY and column.least <= 5
    low = column.least if is_sure else min(column.least, least)
    top = _rounded_up(column.most, len(column.values))
    return low, top if len(column.values) >= MANY else max(top, SMALL_TOP)


def value_range(column: Column) -> tuple[int, int]:
    least, most, seen = column.least, column.most, len(column.values)
    if least == most and (seen > 2 or most <= 1):
        return least, most
    high = _rounded_up(most, seen) if most > 0 else most * (seen >= MANY)
    if 2 < most < SMALL_TOP and seen < 2 * most and not column.scope.parent:
        high = SMALL_TOP - 1
    if least <= 0:
        return least and -_rounded_up(-least, seen), high
    if seen >= MANY and (least - 1) * seen > 8 * (most - least):
        return least, high
    # A lone number, such as a modulus or a base, often has to be at least 2.
    return min(least, 2 if column.scope.parent is None else 1), high


def float_range(column: Column) -> str:
    low = f"{column.least:f}" if 0 < column.least < 1 else shown(min(math.floor(column.least), 1))
    decimals = max(-value.as_tuple().exponent for value in column.values)
    return f"{low}..{shown(math.ceil(column.most))} decimals {decimals}"


def are_kinds(column: Column, top: Column) -> bool:
    """Whether it holds flags or kinds of query, and not numbers up to `top` that are all small."""
    seen = len(column.values)
    if not (column.most - column.least == 1 and column.most <= 2 < top.most and seen >= 4):
        return False
    return column.is_array or bool((2 / top.most) ** seen < 0.01)


def upper_bound(column: Column, candidates: Sequence[Column], from_zero: bool) -> Bound | None:
    """The first of these variables that the values never pass, and that they come near."""
    seen = len(column.values)
    if column.least < 0 or (column.least == column.most and seen > 2):
        return None
    if column.is_array and seen > 3 and all(map(_counts_up, column.groups())):
        return None
    candidates = [other for other in candidates if not are_kinds(column, other)]
    reach = 4 * column.most + 4 if seen < 8 else 2 * column.most + 1
    for other in candidates:
        is_near = other.most <= reach
        # As with n and k, a lone number may be far below the one before it, and still bound by it.
        is_lone = other.scope is column.scope and not column.scope.parent
        may_bound = is_near or (seen > 1 and is_lone) or is_part_of(column, other)
        if may_bound and column.most <= other.most and column.always(operator.le, other):
            if not is_near:
                return Bound(other, also=value_range(column)[1])
            is_below = (from_zero or seen >= MANY) and column.always(operator.lt, other)
            return Bound(other, -is_below)
    return None


def lower_bound(column: Column, other: Column) -> Bound | None:
    """`other`, if the two are in order, as `l r` are."""
    is_varied = other.least < other.most or len(other.values) < 3
    is_alike = is_varied and column.most <= 10 * max(other.most, 1)
    in_turn = [v for pair in zip(other.values[:9], column.values, strict=False) for v in pair]
    if is_alike and not (in_turn[5:] and _counts_up(in_turn)) and column.always(operator.ge, other):
        return Bound(other, int(column.always(operator.gt, other)))
    return None


def is_part_of(column: Column, other: Column) -> bool:
    """Whether it stands to its neighbour as k does to n."""
    is_pair = column.is_integer and other.is_integer and len(set(other.values[:100])) > 3
    return (
        is_pair
        and other.scope is column.scope
        and column.least >= 0
        and column.always(operator.le, other)
    )


def is_permutation(column: Column) -> bool:
    if column.least not in (0, 1) or max(column.scope.counts) != column.most + 1 - column.least:
        return False
    is_shuffled = False
    for group in column.groups():
        if group and (len(set(group)) != len(group) or max(group) != len(group) - 1 + column.least):
            return False
        is_shuffled = is_shuffled or (len(group) > 2 and group != sorted(group))
    return is_shuffled


def are_parents(column: Column) -> bool:
    groups = column.groups()
    below = (all(map(operator.le, group, itertools.count(column.least))) for group in groups)
    return column.least in (0, 1) and column.most > column.least and all(below)


def order_flags(column: Column, is_index: bool, follows_sorted: bool = False) -> list[str]:
    """`sorted` and `distinct`, where they hold and chance does not explain it."""
    is_sorted = is_distinct = True
    sorted_bits = collisions = 0.0
    for group in column.groups():
        is_sorted = is_sorted and all(map(operator.le, group, group[1:]))
        is_distinct = is_distinct and len(set(group)) == len(group)
        if not (is_sorted or is_distinct):
            return []
        if len(group) > 1 and not _is_progression(group):
            sorted_bits += math.log2(math.factorial(min(len(set(group)), 20)))
            collisions += len(group) * (len(group) - 1) / 2 / float(column.most - column.least + 1)
    flags = ["sorted"] * (is_sorted and (sorted_bits > 7 or follows_sorted))
    return flags + ["distinct"] * (is_distinct and (collisions > 2.5 or is_index))


def _counts_up(group: list[int]) -> bool:
    return all(map(operator.eq, group, itertools.count(1)))


def _is_progression(group: list[int]) -> bool:
    """People type 1 2 3 4 or 1 10 100 where any numbers would do."""
    triples = zip(group, group[1:20], group[2:20], strict=False)
    return all(a + c == 2 * b or a * c == b * b for a, b, c in triples)


def are_primes(column: Column) -> bool:
    """A number near x is prime by chance about once in log x times."""
    if column.least < 2 or column.most > 2**64 or not all(map(is_prime, column.values[:300])):
        return False
    values = set(column.values)
    evidence = sum(math.log2(max(math.log(value), 1.5)) for value in values)
    return 1 < len(values) <= 1000 and evidence > 7 and all(map(is_prime, values))


def parity(column: Column, is_count: bool) -> int | None:
    """The remainder by 2, if all values share it. Round numbers are even for no reason."""
    remainder: int = column.values[0] % 2
    if any(value % 2 != remainder for value in column.values):
        return None
    evidence = sum(1 if value % 10 else 0.3 for value in set(column.values[:1000]))
    return remainder if evidence >= (4 if is_count else 6) + remainder else None
