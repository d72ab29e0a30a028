"""A fast way through long repeats of one line of integers, such as queries: a column at a time.

It never refuses an input. It puts doubtful lines back, and `reader` says what is wrong with them.
"""

from __future__ import annotations

import operator

from cpjudge.input_spec.check.tokens import Tokens, integer_columns
from cpjudge.input_spec.expressions import Columns, Names, column_of
from cpjudge.input_spec.nodes import FOLDS, InputField, OneOf, Repeat, add_to_total, integer_forms


def skip_valid_passes(
    repeat: Repeat, passes: int, size: str | None, tokens: Tokens, names: Names, running: Names
) -> int:
    """Read passes while they are valid, add them to the `running` totals, and count them."""
    forms = integer_forms(repeat, {size})
    if any(check.indices for form in forms for field in form for check in field.checks):
        return 0
    done = 0
    while forms and (rows := tokens.take_rows(passes - done)):
        try:
            if isinstance(repeat.body[0], OneOf):
                columns: Columns | None = {} if _valid_forms(forms, rows, names) else None
            else:
                columns = _valid_columns(forms[0], rows, names)
            figures = [
                (total, FOLDS[total.function](column_of(total.of, columns, names, len(rows))))
                for total in repeat.totals
                if columns is not None
            ]
        except ArithmeticError:
            columns = None
        if columns is None:
            tokens.put_back(rows)
            break
        for total, figure in figures:
            add_to_total(total, figure, running)
        done += len(rows)
        tokens.line += len(rows)
    return done


def _valid_forms(forms: list[tuple[InputField, ...]], rows: list[bytes], names: Names) -> bool:
    left = len(rows)
    for word, *fields in forms:
        for symbol in word.symbols:
            start, cut = symbol + b" ", len(symbol) + 1
            if not fields:
                left -= rows.count(symbol + b"\n")
            elif rests := [row[cut:] for row in rows if row[:cut] == start]:
                left -= len(rests) if _valid_columns(tuple(fields), rests, names) else 0
    return not left


def _valid_columns(
    fields: tuple[InputField, ...], rows: list[bytes], names: Names
) -> Columns | None:
    if not (read := integer_columns(rows, len(fields))):
        return None
    columns = {field.name: column for field, column in zip(fields, read, strict=True)}
    for field in fields:
        lows, highs, *truths = (
            column_of(expression, columns, names, len(rows))
            for expression in (field.low, field.high, *(check.holds for check in field.checks))
        )
        truths.append(map(operator.le, lows, columns[field.name]))
        truths.append(map(operator.ge, highs, columns[field.name]))
        if not all(map(all, truths)):
            return None
    return columns
