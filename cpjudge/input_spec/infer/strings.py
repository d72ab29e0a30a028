"""What a column of text holds: one of a few words, or strings over an alphabet."""

from __future__ import annotations

import re
import string

from cpjudge.input_spec.infer.columns import Column

MOST_WORDS = 8
_CLASSES = (string.ascii_lowercase, string.ascii_uppercase, string.digits)


def are_words(column: Column) -> bool:
    """Whether it holds a few words that come again and again, or is a list of single letters."""
    words = set(column.values)
    if column.is_array and all(len(word) == 1 for word in words):
        return True
    is_few = len(words) <= MOST_WORDS and len(column.values) >= 2 * len(words)
    is_wordy = all(2 <= len(word) <= 20 and re.search(rb"[A-Za-z]", word) for word in words)
    return is_few and is_wordy and not column.letters


def are_numerals(column: Column) -> bool:
    return all(text.isdigit() and (text[:1] != b"0" or text == b"0") for text in column.values)


def letters_of(column: Column) -> set[str]:
    joined = b"".join(column.values)
    return {chr(code) for code in range(33, 127) if code in joined}


def alphabet(letters: set[str]) -> str:
    """The letters as a spec lists them. Many of a class stand for all of it, unless in a run."""
    text = ""
    for members in _CLASSES:
        seen = "".join(sorted(letters.intersection(members)))
        is_run = seen in members
        is_many = len(seen) >= (5 if members.islower() else 7) or ("a-z" in text and len(seen) > 2)
        if is_many and not is_run:
            seen = members if "0" in seen else members.removeprefix("0")
        text += f"{seen[0]}-{seen[-1]}" if len(seen) > 2 and seen in members else seen
    others = sorted(letters.difference(*_CLASSES, ".-"))
    # Shrinking prefers the first character, and a hyphen at the end starts no range.
    first, last = "." if "." in letters else "", "-" if "-" in letters else ""
    return first + text + "".join(others) + last
