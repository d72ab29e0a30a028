"""Conditions for `require:` that the elements of an array, or the rows of a repeat, always meet.

Each takes columns that have their names already.
"""

from __future__ import annotations

import itertools
import operator
from collections.abc import Iterator, Sequence
from typing import Any

from cpjudge.input_spec.infer import numbers
from cpjudge.input_spec.infer.columns import Column

MOST_CELLS = 200_000  # Conditions on single elements are not looked for among more.


def of_array(column: Column, known: Sequence[Column]) -> Iterator[str]:
    arrays, name = list(column.groups()), column.name
    if len(arrays) < 2 or not all(arrays):
        return
    sums = list(map(sum, arrays))
    has_choice = sum(len(set(array[:20])) > 1 for array in arrays[:100]) > 1
    for other in known if has_choice else ():
        is_own = column.scope.length and other in column.scope.length.columns
        if not is_own and list(other.spread(column.scope.parent)) == sums:
            yield f"sum({name}) == {other.name}"
            return
    firsts = {array[0] for array in arrays}
    if firsts == {0} and column.most > 1:
        yield f"{name}[1] == 0"
    # These look like a polynomial's coefficients, whose first is seldom allowed to be zero.
    is_polynomial = column.least <= 0 and str(column.scope.length).endswith("+ 1")
    if is_polynomial and all(array[0] for array in arrays if array[1:]):
        yield f"len({name}) == 1 or {name}[1] != 0"


def _matrices(column: Column) -> list[list[Any]]:
    """Each one as a list of rows. A row is a list of numbers, or a string."""
    rows = list(column.groups()) if column.is_array else column.values
    scope = column.scope.parent if column.is_array else column.scope
    if not scope or sum(map(len, rows)) > MOST_CELLS:
        return []
    ends = itertools.pairwise(itertools.accumulate(scope.counts, initial=0))
    return [rows[start:end] for start, end in ends if start < end]


def of_square(column: Column) -> Iterator[str]:
    """Tables of distances and of neighbours."""
    tables, name = _matrices(column), column.name
    if not tables or any(len(row) != len(table) for table in tables for row in table):
        return
    diagonal = [row[at] for table in tables for at, row in enumerate(table)]
    above = [cell for table in tables for at, row in enumerate(table) for cell in row[at + 1 :]]
    if len(above) < 3 or len(set(above)) < 2:
        return
    if len(set(diagonal)) == 1 and (len(diagonal) > 4 or diagonal[0] not in above):
        value = diagonal[0] if column.is_array else _letter(diagonal[0])
        yield f"{name}[i][i] == {value}"
        if sum(row.count(diagonal[0]) for table in tables for row in table) == len(diagonal):
            yield f"i == j or {name}[i][j] != {value}"
    is_telling = len(above) > 8 or len(set(above)) > 2 or len(set(diagonal)) == 1
    if is_telling and all(list(zip(*t, strict=True)) == list(map(tuple, t)) for t in tables):
        yield f"{name}[i][j] == {name}[j][i]"


def _letter(code: int) -> str:
    return repr(chr(code)) if chr(code) in '"\\' else f'"{chr(code)}"'


def of_border(column: Column, height: str, width: str) -> Iterator[str]:
    """A wall round a map, its doors, and letters that stand only on the border or only inside."""
    grids = _matrices(column)
    if not grids or any(min(len(grid), len(grid[0])) < 3 for grid in grids):
        return
    borders = [g[0] + g[-1] + b"".join(row[:1] + row[-1:] for row in g[1:-1]) for g in grids]
    border = b"".join(borders)
    inner = b"".join(row[1:-1] for grid in grids for row in grid[1:-1])
    cell, inside = f"{column.name}[i][j]", f"1 < i < {height} and 1 < j < {width}"
    wall = max(sorted(set(border)), key=border.count)
    doors = {len(each) - each.count(wall) for each in borders}
    if doors == {0} and set(inner) != {wall}:
        yield f"{cell} == {_letter(wall)} or {inside}"
    elif len(doors) == 1 and max(doors) <= 2 and 2 * inner.count(wall) < len(inner):
        yield f"count({cell} != {_letter(wall)} and not ({inside})) == {max(doors)}"
    else:
        share = len(inner) / (len(inner) + len(border))
        for code in sorted(set(border).symmetric_difference(inner)):
            if code in inner and share ** inner.count(code) < 0.03:
                yield f"{cell} != {_letter(code)} or {inside}"
            elif code in border and (1 - share) ** border.count(code) < 0.03:
                yield f"{cell} != {_letter(code)} or not ({inside})"


def of_rows(columns: Sequence[Column], indices: set[Column], most_rows: int) -> Iterator[str]:
    """Rows that are in order, or all different. `indices` are bound by an earlier variable."""
    first, rows = columns[0], len(columns[0].values)
    if rows < 3 or max(first.scope.counts) < 2 or any(column.is_array for column in columns):
        return
    if first.kind == "text":
        # Names tell things apart. Short strings are too few to differ in every row.
        is_name = min(map(len, first.values)) > 2 and not first.letters and len(columns) > 1
        if is_name and _differ(first):
            yield f"distinct({first.name})"
        return
    second = columns[1] if columns[1:] and columns[1].kind == "int" else None
    room = 0 if first in indices else first.most - first.least + 1
    if first.kind != "int":
        return
    if "sorted" in (flags := numbers.order_flags(first, False)) or "distinct" in flags:
        is_strict = _differ(first) and (first in indices or room >= most_rows)
        if "sorted" in flags:
            yield f"{'increasing' if is_strict else 'sorted'}({first.name})"
        elif is_strict:
            yield f"distinct({first.name})"
        if is_strict:
            return
    if not second or {first, second} & indices:
        return
    # Points nearly always have to differ, and few other rows lose much by it.
    is_point = max(first.most, 1) <= 4 * max(second.most, 1) <= 16 * max(first.most, 1)
    room *= second.most - second.least + 1
    if is_point and min(first.least, second.least) <= 0 and room >= 2 * most_rows:
        pairs = map(zip, first.groups(), second.groups())
        if all(map(operator.eq, map(len, map(set, pairs)), first.scope.counts)):
            yield f"distinct({first.name}, {second.name})"


def _differ(column: Column) -> bool:
    return all(len(set(group)) == len(group) for group in column.groups())
