"""The regular expression that tokens such as 12:30, C#4 or Alice all follow."""

from __future__ import annotations

import re
from collections.abc import Sequence

from cpjudge.input_spec.infer.strings import alphabet

MOST_TOKENS = 20_000
_RUNS = re.compile(r"(\d+)|([A-Z]+)|([a-z]+)|(.)")


def pattern_of(values: Sequence[bytes]) -> str | None:
    """They must have the same runs of digits, capitals and small letters. Marks may be missing."""
    tokens = set(values)
    if not 1 < len(tokens) <= MOST_TOKENS or max(map(len, tokens)) > 30:
        return None
    split = [[(m.lastindex or 0, m[0]) for m in _RUNS.finditer(t.decode())] for t in sorted(tokens)]
    longest = max(split, key=len)
    if not 2 <= len(longest) <= 8 or all(kind == 4 for kind, _ in longest):
        return None
    parts: list[list[str]] = [[] for _ in longest]
    for runs in split:
        left = runs[::-1]
        for part, (kind, text) in zip(parts, longest, strict=True):
            if left and left[-1][0] == kind and (kind != 4 or left[-1][1] == text):
                part.append(left.pop()[1])
            elif kind != 4:
                return None
        if left:
            return None
    pattern = ""
    for part, (kind, text) in zip(parts, longest, strict=True):
        if kind == 4:
            pattern += "\\" * (text in r".?*+()[]{}|\^$") + text + "?" * (len(part) < len(split))
        else:
            pattern += _number(part) if kind == 1 else _letters(part)
    return pattern


def _times(least: int, most: int) -> str:
    return "" if least == most == 1 else f"{{{least}}}" if least == most else f"{{{least},{most}}}"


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
    low = low if is_padded and min(runs)[0] != "0" and most == 2 else min(low, 1)
    spans: list[tuple[int, int, str]] = []
    for tens in range(low // 10, high // 10 + 1):
        first, last = max(low - 10 * tens, 0), min(high - 10 * tens, 9)
        units = r"\d" if last - first == 9 else f"[{first}-{last}]" if first < last else str(first)
        if spans and spans[-1][2] == units and (is_padded or spans[-1][0]):
            spans[-1] = spans[-1][0], tens, units
        else:
            spans.append((tens, tens, units))
    forms = [
        (f"[{a}-{b}]" if a < b else str(a) if a or (is_padded and most == 2) else "") + units
        for a, b, units in spans
    ]
    return forms[0] if len(forms) == 1 else f"({'|'.join(forms)})"
