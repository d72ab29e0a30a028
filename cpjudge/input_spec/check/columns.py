"""A fast way through long repeats of single integers and strings: a column at a time.

It never refuses an input. It puts doubtful lines back, and `reader` says what is wrong with them.
"""

from __future__ import annotations

import operator
from collections.abc import Iterator, Sequence

from cpjudge.input_spec.check.tokens import Tokens, integer_columns, integers
from cpjudge.input_spec.expressions import Columns, Names, column_of
from cpjudge.input_spec.nodes import InputField, InputLine, Node, OneOf, Repeat, add_passes


def valid_batches(
    repeat: Repeat, passes: int, tokens: Tokens, names: Names, running: Names
) -> Iterator[tuple[int, Columns]]:
    """Read passes while they are valid, and add them to the `running` totals.

    Yields the number of passes in each batch, with their numbers by name.
    """
    if repeat.rules or repeat.index_name or repeat.counter:
        return
    if repeat.within_line or not _are_simple(repeat.body):
        return
    height = len(repeat.body)  # The number of lines in a pass.
    while passes:
        rows = tokens.take_rows(passes * height)
        count = len(rows) // height
        try:
            columns = _body_columns(repeat.body, rows[: count * height], names)
            add_passes(repeat.totals, columns, count, names, running)
        except (ArithmeticError, ValueError):
            tokens.put_back(rows)
            return
        tokens.put_back(rows[count * height :])  # These are only the start of a pass.
        tokens.line += count * height
        passes -= count
        yield count, columns


def _are_simple(body: Sequence[Node]) -> bool:
    """Whether each pass has the same number of lines, and each field is one token or a length."""
    if len(body) == 1 and isinstance(body[0], OneOf):
        # A form's first field is the word that picks it, which `_add_forms` checks.
        return all(all(map(_is_simple, form.fields[1:])) for form in body[0].options)
    return all(isinstance(line, InputLine) and all(map(_is_simple, line.fields)) for line in body)


def _is_simple(field: InputField) -> bool:
    """Whether it is one integer, or a string or its length, with nothing to keep for later."""
    if field.totals or field.keeps_elements or any(check.indices for check in field.checks):
        return False
    if field.kind in ("text", "length"):
        return not (field.flags or field.is_block)
    return field.kind == "int" and not field.shape


def _body_columns(body: Sequence[Node], rows: list[bytes], names: Names) -> Columns:
    """The numbers of some whole passes. Raises ValueError or ArithmeticError on any doubt."""
    _expect(bool(rows))
    columns: Columns = {}
    for place, node in enumerate(body):
        if isinstance(node, InputLine):
            _add_line(node.fields, rows[place :: len(body)], columns, names)
        elif isinstance(node, OneOf):
            _add_forms(node, rows, columns, names)
    return columns


def _add_forms(choice: OneOf, rows: list[bytes], columns: Columns, names: Names) -> None:
    """Check rows that each start with a form's word, and add their numbers to the columns."""
    unmatched = len(rows)
    for form in choice.options:
        word, *fields = form.fields
        for symbol in word.symbols:
            start, cut = symbol + b" ", len(symbol) + 1
            if not fields:
                unmatched -= rows.count(symbol + b"\n")
            elif rests := [row[cut:] for row in rows if row[:cut] == start]:
                own: Columns = {}
                _add_line(fields, rests, own, names)
                unmatched -= len(rests)
                for name, column in own.items():
                    columns.setdefault(name, []).extend(column)
    _expect(not unmatched)


def _add_line(
    fields: Sequence[InputField], rows: list[bytes], columns: Columns, names: Names
) -> None:
    """Check the same line of each pass, and add its numbers to the columns."""
    if all(field.kind == "int" for field in fields):
        # On any doubt this gives no columns, and the strict `zip` then raises ValueError.
        read = integer_columns(rows, len(fields))
        columns.update(zip((field.name for field in fields), read, strict=True))
    else:
        _add_tokens(fields, rows, columns, names)
    for field in fields:
        if field.is_number:
            lows = column_of(field.low, columns, names, len(rows))
            highs = column_of(field.high, columns, names, len(rows))
            _expect(all(map(operator.le, lows, columns[field.name])))
            _expect(all(map(operator.ge, highs, columns[field.name])))
        for check in field.checks:
            _expect(all(column_of(check.holds, columns, names, len(rows))))


def _add_tokens(
    fields: Sequence[InputField], rows: list[bytes], columns: Columns, names: Names
) -> None:
    """Read a line that holds strings. Each must have its length and its letters."""
    written = [field for field in fields if field.kind != "length"]  # A length has no token.
    # A row with too few or too many tokens makes a strict `zip` raise ValueError.
    split = (row.split(None, len(written)) for row in rows)
    for field, tokens in zip(written, zip(*split, strict=True), strict=True):
        if field.kind == "int":
            columns[field.name] = integers(tokens)
            continue
        lengths = list(map(len, tokens))
        columns[f"len({field.name})"] = lengths
        _expect(lengths == list(column_of(field.shape[0], columns, names, len(rows))))
        # Deleting the allowed letters must leave nothing.
        _expect(not b"".join(tokens).translate(None, b"".join(field.symbols)))


def _expect(truth: bool) -> None:
    if not truth:
        raise ValueError("these rows may be invalid")
