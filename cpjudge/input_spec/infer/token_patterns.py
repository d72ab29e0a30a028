"""The regular expression that tokens such as 12:30, C#4 or Alice all follow."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence

from cpjudge.input_spec.infer.strings import alphabet

MOST_TOKENS = 20_000
_RUNS = re.compile(r"(?P<digits>\d+)|(?P<capitals>[A-Z]+)|(?P<small>[a-z]+)|.")


def pattern_of(values: Sequence[bytes]) -> str | None:
    """The pattern, if all have the same runs of digits, capitals and small letters.

    Any other character is a mark, which some tokens may lack.
    """
    tokens = sorted(set(values))
    if not 1 < len(tokens) <= MOST_TOKENS or max(map(len, tokens)) > 30:
        return None
    # The runs of each token, each with its kind. A mark is its own kind.
    split = [[(m.lastgroup or m[0], m[0]) for m in _RUNS.finditer(t.decode())] for t in tokens]
    kinds = [kind for kind, _ in max(split, key=len)]
    if not 2 <= len(kinds) <= 8 or _RUNS.groupindex.keys().isdisjoint(kinds):
        return None
    pattern = ""
    for kind in kinds:
        texts = [runs.pop(0)[1] for runs in split if runs and runs[0][0] == kind]
        is_optional = len(texts) < len(tokens)
        if kind not in _RUNS.groupindex:
            pattern += f"\\{kind}" if kind in r".?*+()[]{}|\^$" else kind
            pattern += "?" if is_optional else ""
        elif is_optional:
            return None
        else:
            pattern += _number(texts) if kind == "digits" else _letters(texts)
    return None if any(split) else pattern


def _times(least: int, most: int) -> str:
    if least < most:
        return f"{{{least},{most}}}"
    return "" if most == 1 else f"{{{most}}}"


def _letters(runs: list[str]) -> str:
    words = sorted(set(runs))
    if len(words) == 1:
        return words[0]
    if len(words) <= 3 and len(runs) >= 2 * len(words) and max(map(len, words)) > 1:
        return f"({'|'.join(words)})"
    lengths = list(map(len, words))
    return f"[{alphabet(set(''.join(words)))}]{_times(min(lengths), max(lengths))}"


def _number(runs: list[str]) -> str:
    least, most = min(map(len, runs)), max(map(len, runs))
    is_padded = least == most or any(run[0] == "0" and run != "0" for run in runs)
    if most > 2 or (is_padded and least < most):
        has_zeros = any(run[0] == "0" for run in runs)
        return (
            rf"\d{_times(least, most)}" if has_zeros else rf"[1-9]\d{_times(least - 1, most - 1)}"
        )
    # Hours, minutes and months have limits that no digit shows by itself.
    low, high = min(map(int, runs)), max(map(int, runs))
    is_padded = is_padded and most == 2
    return _up_to_99(low if is_padded and low >= 10 else min(low, 1), high, is_padded)


def _up_to_99(low: int, high: int, is_padded: bool) -> str:
    """A pattern for the numbers in this range. If padded, each has two digits."""
    units_of = {
        tens: _digits(max(low - 10 * tens, 0), min(high - 10 * tens, 9))
        for tens in range(low // 10, high // 10 + 1)
    }
    forms = [] if is_padded else [units_of.pop(0)]
    for units, alike in itertools.groupby(units_of, units_of.__getitem__):
        tens = list(alike)
        forms.append(_digits(tens[0], tens[-1]) + units)
    return forms[0] if len(forms) == 1 else f"({'|'.join(forms)})"


def _digits(first: int, last: int) -> str:
    if first == last:
        return str(first)
    return r"\d" if (first, last) == (0, 9) else f"[{first}-{last}]"
