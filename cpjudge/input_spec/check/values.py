"""Turning a field's tokens into cells."""

from __future__ import annotations

import functools
import json
import re
from collections.abc import Sequence
from typing import Any

from cpjudge.input_spec.check.tokens import quoted
from cpjudge.input_spec.expressions import Number, divide
from cpjudge.input_spec.nodes import InputField, shown_number

MOST_DIGITS = 4000  # Python refuses to read an integer much longer than this.


class BadCell(Exception):
    """`place` is that of the token in its batch. `complaint` follows the cell's name."""

    def __init__(self, place: int, complaint: str) -> None:
        self.place = place
        self.complaint = complaint


def to_cell(field: InputField, token: bytes, place: int = 0) -> Number:
    """The token's cell, or a Fraction for a float with more decimals. Raises BadCell."""
    if field.symbols:
        try:
            return field.symbols.index(token)
        except ValueError:
            raise BadCell(place, f"is {quoted(token)}, which is not allowed") from None
    match = re.fullmatch(rb"(-?[0-9]+)(?:\.([0-9]+))?", token)
    if not match or (match[2] and not field.decimals):
        kind = "a decimal number such as 0.25" if field.decimals else "an integer"
        raise BadCell(place, f"is {quoted(token)}, which is not {kind}")
    if len(token) > MOST_DIGITS:
        raise BadCell(place, f"has {len(token)} digits, which is out of range")
    decimals = (match[2] or b"").rstrip(b"0").ljust(field.decimals, b"0")
    if len(decimals) == field.decimals:
        return int(match[1] + decimals)
    if "any decimals" not in field.flags:
        raise BadCell(place, f"is {quoted(token)}, with more than {field.decimals} decimals")
    return divide(int(match[1] + decimals), 10 ** (len(decimals) - field.decimals))


def to_cells(field: InputField, tokens: list[bytes]) -> list[Any]:
    """The cell of each token. Raises BadCell."""
    if not field.symbols and not field.decimals:
        try:
            return integers(tokens)
        except ValueError:
            pass  # `to_cell` says what is wrong.
    return [to_cell(field, token, place) for place, token in enumerate(tokens)]


def integers(tokens: Sequence[bytes]) -> list[int]:
    """Raises ValueError."""
    text = b"".join(tokens)
    if b"_" in text or b"+" in text:
        raise ValueError("Python reads these, and most languages do not")
    return list(map(int, tokens))


def integer_columns(rows: list[bytes], width: int) -> list[list[int]]:
    """The columns, if each row plainly holds this many integers. Otherwise none."""
    text, gaps = b"".join(rows), (b" " * (width - 1) + b"\n") * len(rows)
    if text.translate(None, b"-0123456789") != gaps:
        text = b"".join([b" ".join(row.split(None, width)) + b"\n" for row in rows])
        if text.translate(None, b"-0123456789") != gaps:
            return []
    try:  # JSON's parser reads integers twice as fast as `split` and `int` do.
        cells = json.loads(b"[%b]" % text[:-1].translate(bytes.maketrans(b" \n", b",,")))
    except ValueError:
        return []
    return [cells[place::width] for place in range(width)] if cells else []


def letter_cells(field: InputField, token: bytes) -> bytes:
    """Each letter's place in the alphabet. Raises BadCell."""
    alphabet = b"".join(field.symbols)
    if stray := token.translate(None, alphabet)[:1]:
        raise BadCell(token.index(stray), f"is {quoted(stray)}, which is not allowed")
    return token.translate(_places_in(alphabet))


@functools.cache
def _places_in(alphabet: bytes) -> bytes:
    return bytes.maketrans(alphabet, bytes(range(len(alphabet))))


def check_range(field: InputField, cells: list[Any], low: int, high: int) -> None:
    """Raises BadCell."""
    if cells and (min(cells) < low or max(cells) > high):
        place = next(place for place, cell in enumerate(cells) if not low <= cell <= high)
        raise BadCell(place, out_of_range(field, cells[place], low, high))


def out_of_range(field: InputField, cell: Number, low: int, high: int) -> str:
    limit, bound = ("at least", low) if cell < low else ("at most", high)
    value, allowed = (shown_number(field.value_of(each)) for each in (cell, bound))
    return f"is {value}, but must be {limit} {allowed}"
