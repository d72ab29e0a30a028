"""A fast way through long repeats of one line of integers, such as queries: a column at a time.

It only ever accepts lines. At the first doubt it steps back, and the ordinary reader says why.
"""

from __future__ import annotations

import itertools
import operator
from collections.abc import Callable, Iterable

from cpjudge.spec.cells import integers
from cpjudge.spec.expressions import OPERATIONS, Call, Expression, Names, Number
from cpjudge.spec.nodes import Field, Line, Repeat, merged
from cpjudge.spec.tokens import Tokens


def skip_valid_passes(
    repeat: Repeat, passes: int, size: str | None, tokens: Tokens, names: Names, running: Names
) -> int:
    """Reads as many of the passes as it can vouch for, adds them to `running`, and counts them."""
    line = repeat.body[0]
    if len(repeat.body) > 1 or not isinstance(line, Line):
        return 0
    if any(field.kind != "int" or field.shape or field.name == size for field in line.fields):
        return 0
    done = 0
    while rows := tokens.take_rows(passes - done):
        try:
            columns = _valid_columns(line.fields, rows, names)
            if columns is not None:
                totals = [
                    (total, _FOLDS[total.function](_column(total.of, columns, names, len(rows))))
                    for total in repeat.totals
                ]
        except ArithmeticError:
            columns = None
        if columns is None:
            tokens.lines = itertools.chain(rows, tokens.lines)
            break
        for total, figure in totals:
            running[total.name] = merged(total, running.get(total.name), figure)
        done += len(rows)
        tokens.line += len(rows)
    return done


_FOLDS: dict[str, Callable[[Iterable[Number]], Number]] = {"sum": sum, "min": min, "max": max}


def _valid_columns(
    fields: tuple[Field, ...], rows: list[bytes], names: Names
) -> dict[str, list[int]] | None:
    width = len(fields)
    split = [row.split(None, width) for row in rows]
    if set(map(len, split)) != {width}:
        return None
    cells = integers(list(itertools.chain.from_iterable(split)))
    if cells is None:
        return None
    columns = {field.name: cells[place::width] for place, field in enumerate(fields)}
    for field in fields:
        lows, highs, *truths = (
            _column(expression, columns, names, len(rows))
            for expression in (field.low, field.high, *(check.holds for check in field.checks))
        )
        truths.append(map(operator.le, lows, columns[field.name]))
        truths.append(map(operator.ge, highs, columns[field.name]))
        if not all(map(all, truths)):
            return None
    return columns


def _column(
    expression: Expression, columns: dict[str, list[int]], names: Names, rows: int
) -> Iterable[Number]:
    if isinstance(expression, Call):
        operands = [_column(operand, columns, names, rows) for operand in expression.operands]
        return map(OPERATIONS[expression.operator], *operands)
    if isinstance(expression, str):
        return columns.get(expression) or itertools.repeat(names[expression], rows)
    return itertools.repeat(expression, rows)
