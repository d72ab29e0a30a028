"""Conditions for `require:` that the elements of an array, or the rows of a repeat, always meet.

Each takes columns that have their names already.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from cpjudge.input_spec.infer import numbers
from cpjudge.input_spec.infer.columns import SMALL_TOP, Block, Column
from cpjudge.input_spec.infer.strings import letters_of

MOST_CELLS = 200_000  # Conditions on single elements are not looked for among more.


def of_sums(block: Block) -> Iterator[str]:
    """A limit on the sum of a count, since many tests and large tests seldom come together."""
    for column in (column for row in block.rows for column in row.columns if column.role):
        total = max(map(sum, column.groups()))
        # The sum must be large, and yet under a tenth of what the most and largest passes give.
        if total >= 1000 and 10 * total < column.most * max(block.scope.counts):
            yield f"sum({column.name}) <= {numbers.shown(total)}"


def of_array(column: Column, known: Sequence[Column]) -> Iterator[str]:
    """A sum that an earlier number gives, or else a first element that is always or never zero."""
    arrays, name = list(column.groups()), column.name
    if len(arrays) < 2 or not all(arrays):
        return
    sums = list(map(sum, arrays))
    # A sum is believed only if at least two arrays have values that differ.
    varied = [array for array in arrays[:100] if len(set(array[:20])) > 1]
    candidates = [other for other in known if other not in column.length.columns]
    for other in candidates:
        if len(varied) > 1 and list(other.spread(column.scope.parent)) == sums:
            yield f"sum({name}) == {other.name}"
            return
    firsts = {array[0] for array in arrays}
    if firsts == {0} and column.most > 1:
        yield f"{name}[1] == 0"
    # These look like a polynomial's coefficients, whose first is seldom allowed to be zero.
    is_polynomial = column.least <= 0 and column.length.text.endswith("+ 1")
    if is_polynomial and all(array[0] for array in arrays if len(array) > 1):
        yield f"len({name}) == 1 or {name}[1] != 0"


def _matrices(column: Column) -> list[list[Any]]:
    """Each matrix or grid in the column as a list of rows, or none if they are too large."""
    rows = list(column.groups()) if column.is_array else column.values
    scope = column.scope.parent if column.is_array else column.scope
    if not scope or sum(map(len, rows)) > MOST_CELLS:
        return []
    ends = itertools.pairwise(itertools.accumulate(scope.counts, initial=0))
    return [rows[start:end] for start, end in ends if start < end]


def of_square(column: Column) -> Iterator[str]:
    """A fixed diagonal and symmetry, as in tables of distances and of neighbours."""
    tables, name = _matrices(column), column.name
    if not tables or any(len(row) != len(table) for table in tables for row in table):
        return
    diagonal = [row[at] for table in tables for at, row in enumerate(table)]
    above = [cell for table in tables for at, row in enumerate(table) for cell in row[at + 1 :]]
    if len(above) < 3 or len(set(above)) < 2:  # So few or such equal cells show no rule.
        return
    if len(set(diagonal)) == 1 and (len(diagonal) > 4 or diagonal[0] not in above):
        value = diagonal[0] if column.is_array else _letter(diagonal[0])
        yield f"{name}[i][i] == {value}"
        # If the diagonal's value comes nowhere else, that is a rule too.
        if sum(row.count(diagonal[0]) for table in tables for row in table) == len(diagonal):
            yield f"i == j or {name}[i][j] != {value}"
    is_telling = len(above) > 8 or len(set(above)) > 2 or len(set(diagonal)) == 1
    if is_telling and all(list(zip(*t, strict=True)) == list(map(tuple, t)) for t in tables):
        yield f"{name}[i][j] == {name}[j][i]"


def _letter(code: int) -> str:
    """The character with this code, in quotes as a condition writes it."""
    return repr(chr(code)) if chr(code) in '"\\' else f'"{chr(code)}"'


def of_grid(column: Column) -> Iterator[str]:
    """Conditions on a grid of characters: its marks, its symmetry and its border."""
    yield from _of_marks(column)
    if column.letters == column.length:  # One variable gives both the width and the height.
        yield from of_square(column)
    yield from _of_border(column)


def _of_marks(column: Column) -> Iterator[str]:
    """That a grid has an empty cell, or letters such as S and E, if every one seen does."""
    letters = letters_of(column)
    marks = sorted(letter for letter in letters if letter.isalpha() or letter == ".")
    # A grid of only letters and digits, or of many letters, is not taken for a map with marks.
    if all(map(str.isalnum, letters)) or len(marks) > 6:
        return
    grids = [b"".join(rows) for rows in column.groups()]
    for mark in marks:
        counts = {grid.count(mark.encode()) for grid in grids}
        if 0 not in counts:
            relation = "==" if counts == {1} and mark != "." else ">="
            yield f'count({column.name}, "{mark}") {relation} 1'


def _of_border(column: Column) -> Iterator[str]:
    """That a grid has a wall round it, with the same number of doors, if every one seen does."""
    grids = _matrices(column)
    if not grids or any(min(len(grid), len(grid[0])) < 3 for grid in grids):
        return
    borders = [
        top + bottom + b"".join(row[:1] + row[-1:] for row in middle)
        for top, *middle, bottom in grids
    ]
    border = b"".join(borders)
    inner = b"".join(row[1:-1] for grid in grids for row in grid[1:-1])
    cell, inside = f"{column.name}[i][j]", f"1 < i < {column.length} and 1 < j < {column.letters}"
    wall = max(sorted(set(border)), key=border.count)
    doors = {len(each) - each.count(wall) for each in borders}  # Each number of doors that is seen.
    if doors == {0} and set(inner) != {wall}:
        yield f"{cell} == {_letter(wall)} or {inside}"
    elif len(doors) == 1 and max(doors) <= 2 and 2 * inner.count(wall) < len(inner):
        yield f"count({cell} != {_letter(wall)} and not ({inside})) == {max(doors)}"


def of_rows(columns: Sequence[Column]) -> Iterator[str]:
    """Rows that are in order, or all different."""
    first, *others = columns
    if len(first.values) < 3 or max(first.scope.counts) < 2 or any(c.is_array for c in columns):
        return
    # Names tell things apart. Short strings are too few to differ in every row.
    if first.kind == "text" and others and not first.letters:
        is_name = min(map(len, first.values)) > 2
        if is_name and differ(first):
            yield f"distinct({first.name})"
    if first.kind != "int":
        return
    most_rows = max(SMALL_TOP, *first.scope.counts)
    flags = numbers.order_flags(first)
    # Different values need room: a range with a value for each row, or a variable as its bound.
    if flags and (first.high or _room(first) >= most_rows) and differ(first):
        yield f"{'increasing' if 'sorted' in flags else 'distinct'}({first.name})"
        return
    if "sorted" in flags:
        yield f"sorted({first.name})"
    # Points nearly always have to differ, and few other rows lose much by it.
    if others and _are_points(first, second := others[0]):
        has_room = _room(first) * _room(second) >= 2 * most_rows
        if has_room and differ(first, second):
            yield f"distinct({first.name}, {second.name})"


def _are_points(xs: Column, ys: Column) -> bool:
    """Whether they are integers of like size, which go down to zero and are no indices."""
    if ys.kind != "int" or xs.high or ys.high:
        return False
    lesser, greater = sorted((max(xs.most, 1), max(ys.most, 1)))
    return bool(greater <= 4 * lesser and min(xs.least, ys.least) <= 0)


def _room(column: Column) -> int:
    """How many integers lie between the column's least and greatest value."""
    return int(column.most - column.least + 1)


def differ(*columns: Column) -> bool:
    """Whether no two rows of one repeat have the same values in these columns."""
    repeats = zip(*(column.groups() for column in columns), strict=True)
    return all(len(set(zip(*groups, strict=True))) == len(groups[0]) for groups in repeats)
