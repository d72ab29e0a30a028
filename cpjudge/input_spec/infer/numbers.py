"""The range of a column of numbers, and the rules that its values always follow.

A rule that holds by chance hides bugs, and a missing one lets invalid inputs through. So a rule
that takes little variety away is kept whenever it holds, and any other needs evidence.
"""

from __future__ import annotations

import itertools
import math
import operator

from cpjudge.input_spec.infer.columns import SMALL_TOP, Column
from cpjudge.input_spec.primes import is_prime

MANY = 20  # Values from which the extremes that were seen are taken for the real ones.
_ROUND = sorted([998244352, *(lead * 10**power for lead in (1, 2, 3, 5) for power in range(1, 40))])


def shown(number: int) -> str:
    """As a statement would write it."""
    digits = str(abs(number))
    lead = digits.rstrip("0")
    if len(lead) != 1 or len(digits) < 5:
        return str(number)
    sign, factor = "-" if number < 0 else "", "" if lead == "1" else f"{lead}*"
    return f"{sign}{factor}10^{len(digits) - 1}"


def _rounded_up(top: int, seen: int) -> int:
    """The next round number, if the gaps between so many values could hide it."""
    near = next((number for number in _ROUND if number >= top), top)
    is_close = (near - top) * max(seen / 8, 10) <= top
    crosses_type = any(top < 2**bits <= near for bits in (31, 32, 63, 64))
    is_all_nines = set(str(top)) == {"9"}
    return near if is_close and not (crosses_type or is_all_nines) else top


def count_range(column: Column, least: int) -> tuple[int, int]:
    """The range of a count. It may go down to `least` if few were seen."""
    is_sure = len(column.values) >= MANY and column.least <= 5
    low = column.least if is_sure else min(column.least, least)
    top = _rounded_up(column.most, len(column.values))
    return low, top if len(column.values) >= MANY else max(top, SMALL_TOP)


def value_range(column: Column) -> tuple[int, int]:
    """The range of a number that counts nothing: a little wider than what was seen."""
    least, most, seen = column.least, column.most, len(column.values)
    if least == most and (seen > 2 or most <= 1):
        return least, most
    high = _rounded_up(most, seen) if most > 0 else most
    if most < 0 and seen < MANY:
        high = 0
    if 2 < most < SMALL_TOP and seen < 2 * most and not column.scope.parent:
        high = SMALL_TOP - 1
    if least <= 0:
        return -_rounded_up(-least, seen), high
    # Values that went down to 1 would not leave so wide a stretch empty.
    if seen >= MANY and (least - 1) * seen > 8 * (most - least):
        return least, high
    # A lone number, such as a modulus or a base, often has to be at least 2.
    return min(least, 2 if column.scope.parent is None else 1), high


def float_range(column: Column) -> str:
    low = f"{column.least:f}" if 0 < column.least < 1 else shown(min(math.floor(column.least), 1))
    decimals = max(-value.as_tuple().exponent for value in column.values)
    return f"{low}..{shown(math.ceil(column.most))} decimals {decimals}"


def is_permutation(column: Column) -> bool:
    """Whether each array is one, and they are not all just 1 2 3 and so on."""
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
    """`sorted` and `distinct`, where they hold and chance does not explain it."""
    is_sorted = is_distinct = True
    sorted_bits = 0.0  # How unlikely the order is by chance.
    collisions = 0.0  # How many equal pairs chance would give.
    for group in column.groups():
        is_sorted = is_sorted and all(map(operator.le, group, group[1:]))
        is_distinct = is_distinct and len(set(group)) == len(group)
        if not (is_sorted or is_distinct):
            return []
        if len(group) > 1 and not _is_progression(group):
            sorted_bits += math.log2(math.factorial(min(len(set(group)), 20)))
            collisions += len(group) * (len(group) - 1) / 2 / float(column.most - column.least + 1)
    flags = ["sorted"] if is_sorted and sorted_bits > 7 else []
    return [*flags, "distinct"] if is_distinct and (collisions > 2.5 or are_indices) else flags


def _is_progression(group: list[int]) -> bool:
    """Whether it goes like 1 2 3 4 or 1 10 100, which people type where any numbers would do."""
    triples = zip(group, group[1:20], group[2:20], strict=False)
    return all(a + c == 2 * b or a * c == b * b for a, b, c in triples)


def are_primes(column: Column) -> bool:
    """Whether all are prime, beyond chance. A number near x is so about once in log x times."""
    if column.least < 2 or column.most > 2**64 or not all(map(is_prime, column.values[:300])):
        return False
    values = set(column.values)
    evidence = sum(math.log2(max(math.log(value), 1.5)) for value in values)
    return 1 < len(values) <= 1000 and evidence > 7 and all(map(is_prime, values))


def parity(column: Column) -> int | None:
    """The remainder by 2, if all values share it. Round numbers are even for no reason."""
    remainder: int = column.values[0] % 2
    if any(value % 2 != remainder for value in column.values):
        return None
    evidence = sum(1 if value % 10 else 0.3 for value in set(column.values[:1000]))
    return remainder if evidence >= (4 if column.role else 6) + remainder else None
