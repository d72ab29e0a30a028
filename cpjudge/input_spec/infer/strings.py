"""What a column of text holds: one of a few words, or strings over an alphabet."""

from __future__ import annotations

import re
import string

from cpjudge.input_spec.infer.columns import Column

MOST_WORDS = 8
_CLASSES = (string.ascii_lowercase, string.ascii_uppercase, string.digits)


def words_of(column: Column) -> str | None:
    """The words, if a few of them come again and again."""
    words = set(column.values)
    is_few = len(words) <= MOST_WORDS and len(column.values) >= 2 * len(words)
    if is_few and not column.letters and all(2 <= len(word) <= 20 for word in words):
        return (
            listed(words)
            if all(re.search(rb"[A-Za-z]", word) and b" " not in word for word in words)
            else None
        )
    return None


def are_numerals(column: Column) -> bool:
    return all(text.isdigit() and (text[:1] != b"0" or text == b"0") for text in column.values)


def listed(words: set[bytes]) -> str:
    return b" ".join(sorted(words)).decode()


def letters_of(column: Column) -> set[str]:
    joined = b"".join(column.values)
    return {chr(code) for code in range(33, 127) if code in joined}


def alphabet(letters: set[str]) -> str:
    """Many letters of a class stand for all of it, unless they are just its first few."""
    text = ""
    for members in _CLASSES:
        seen = "".join(sorted(letters.intersection(members)))
        is_run = seen in members
        is_many = len(seen) >= (5 if members.islower() else 7) or ("a-z" in text and len(seen) > 2)
        if is_many and not is_run:
            seen = members[members[0] == "0" and "0" not in seen :]
        text += f"{seen[0]}-{seen[-1]}" if len(seen) > 2 and seen in members else seen
    others = sorted(letters.difference(*_CLASSES, ".-"))
    # Shrinking prefers the first character, and a hyphen at the end starts no range.
    return "." * ("." in letters) + text + "".join(others) + "-" * ("-" in letters)


def grid_marks(column: Column, letters: set[str]) -> list[str]:
    """Conditions on what every map has: an empty cell, and letters such as S and E."""
    marks = sorted(letter for letter in letters if letter.isalpha() or letter == ".")
    if all(map(str.isalnum, letters)) or len(marks) > 6:
        return []
    grids = [b"".join(rows) for rows in column.groups()]
    conditions = []
    for mark in marks:
        counts = {grid.count(mark.encode()) for grid in grids}
        if 0 not in counts:
            relation = "==" if counts == {1} and mark != "." else ">="
            conditions.append(f'count({column.name}, "{mark}") {relation} 1')
    return conditions
