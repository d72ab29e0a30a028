"""What a column of text holds: a few words, strings over an alphabet, or tokens such as 12:30."""

from __future__ import annotations

import itertools
import re
import string
from collections.abc import Sequence

from cpjudge.input_spec.infer.columns import Column

MOST_WORDS = 8
MOST_TOKENS = 20_000  # No pattern is looked for among more.
# A run of digits, of capitals or of small letters, or else any one character.
_RUNS = re.compile(r"(?P<digits>\d+)|(?P<capitals>[A-Z]+)|(?P<small>[a-z]+)|.")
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
    """Whether every value is digits with no leading zero."""
    return all(text.isdigit() and (text[:1] != b"0" or text == b"0") for text in column.values)


def letters_of(column: Column) -> set[str]:
    """The printable characters in the column, without the space."""
    joined = b"".join(column.values)
    return {chr(code) for code in range(33, 127) if code in joined}


def alphabet(letters: set[str], is_complete: bool = False) -> str:
    """The letters as a spec lists them, such as `a-z0-9`.

    Unless the set `is_complete`, many letters of a class stand for all of it, if they are not
    consecutive, as `a-e` are.
    """
    text = ""
    for members in _CLASSES:
        seen = "".join(sorted(letters.intersection(members)))
        is_run = seen in members
        many = 5 if members.islower() else 7
        is_many = len(seen) >= many or ("a-z" in text and len(seen) > 2)
        if is_many and not (is_run or is_complete):
            seen = members if "0" in seen else members.removeprefix("0")  # An unseen 0 stays out.
        text += f"{seen[0]}-{seen[-1]}" if len(seen) > 2 and seen in members else seen
    others = sorted(letters.difference(*_CLASSES, ".-"))
    # Shrinking prefers the first character, and a hyphen at the end starts no range.
    first, last = "." if "." in letters else "", "-" if "-" in letters else ""
    return first + text + "".join(others) + last


def _letters_in(text: str) -> set[str]:
    """The characters of an alphabet such as `a-z.#`."""
    ranges = re.findall(r"[a-z]-[a-z]|[A-Z]-[A-Z]|\d-\d|\S", text)
    return {chr(code) for each in ranges for code in range(ord(each[0]), ord(each[-1]) + 1)}


def joined(*alphabets: str) -> str:
    """One alphabet for the characters of all these."""
    return alphabet(set().union(*map(_letters_in, alphabets)), is_complete=True)


def fits(column: Column, letters: str) -> bool:
    """Whether this alphabet has all the column's characters."""
    return letters_of(column) <= _letters_in(letters)


def pattern_of(values: Sequence[bytes]) -> str | None:
    """A regular expression for the tokens, if all have the same runs of digits and letters.

    Any other character is a mark, which some tokens may lack.
    """
    tokens = sorted(set(values))
    if not 1 < len(tokens) <= MOST_TOKENS or max(map(len, tokens)) > 30:
        return None
    # The runs of each token, each with its kind. A mark is its own kind.
    split = [[(m.lastgroup or m[0], m[0]) for m in _RUNS.finditer(t.decode())] for t in tokens]
    # The token with the most runs is the model. It needs a few, and not all may be marks.
    kinds = [kind for kind, _ in max(split, key=len)]
    if not 2 <= len(kinds) <= 8 or _RUNS.groupindex.keys().isdisjoint(kinds):
        return None
    pattern = ""
    for kind in kinds:
        # Take the next run off each token in which that run is of this kind.
        texts = [runs.pop(0)[1] for runs in split if runs and runs[0][0] == kind]
        is_optional = len(texts) < len(tokens)
        if kind not in _RUNS.groupindex:
            pattern += f"\\{kind}" if kind in r".?*+()[]{}|\^$" else kind
            pattern += "?" if is_optional else ""
        elif is_optional:
            return None
        else:
            pattern += _number(texts) if kind == "digits" else _letters(texts)
    return None if any(split) else pattern  # A run that is left over did not fit the model.


def _times(least: int, most: int) -> str:
    """A quantifier such as `{2,5}`."""
    if least < most:
        return f"{{{least},{most}}}"
    return "" if most == 1 else f"{{{most}}}"


def _letters(runs: list[str]) -> str:
    """A regular expression for these runs of letters."""
    words = sorted(set(runs))
    if len(words) == 1:
        return words[0]
    # A few words that come again and again, such as `am` and `pm`, are listed.
    if len(words) <= 3 and len(runs) >= 2 * len(words) and max(map(len, words)) > 1:
        return f"({'|'.join(words)})"
    lengths = list(map(len, words))
    return f"[{alphabet(set(''.join(words)))}]{_times(min(lengths), max(lengths))}"


def _number(runs: list[str]) -> str:
    """A regular expression for these runs of digits."""
    least, most = min(map(len, runs)), max(map(len, runs))
    is_padded = least == most or any(run[0] == "0" and run != "0" for run in runs)
    if most > 2 or (is_padded and least < most):
        if any(run[0] == "0" for run in runs):
            return rf"\d{_times(least, most)}"
        return rf"[1-9]\d{_times(least - 1, most - 1)}"
    # Hours, minutes and months have limits that no digit shows by itself.
    low, high = min(map(int, runs)), max(map(int, runs))
    is_padded = is_padded and most == 2
    return _up_to_99(low if is_padded and low >= 10 else min(low, 1), high, is_padded)


def _up_to_99(low: int, high: int, is_padded: bool) -> str:
    """A pattern for the numbers in this range. If padded, each has two digits."""
    # For each tens digit, this has the pattern for the units that may follow it.
    units_of = {
        tens: _digits(max(low - 10 * tens, 0), min(high - 10 * tens, 9))
        for tens in range(low // 10, high // 10 + 1)
    }
    forms = [] if is_padded else [units_of.pop(0)]  # Unpadded, those below 10 have no tens digit.
    for units, alike in itertools.groupby(units_of, units_of.__getitem__):
        tens = list(alike)
        forms.append(_digits(tens[0], tens[-1]) + units)
    return forms[0] if len(forms) == 1 else f"({'|'.join(forms)})"


def _digits(first: int, last: int) -> str:
    """A regular expression for one digit from `first` to `last`."""
    if first == last:
        return str(first)
    return r"\d" if (first, last) == (0, 9) else f"[{first}-{last}]"
