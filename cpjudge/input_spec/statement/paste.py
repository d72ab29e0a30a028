"""Undoing what a browser does to the formulas of a statement that is copied from it."""

from __future__ import annotations

import re
import unicodedata

_LONGEST_FORMULA = 80
_SPACING = re.compile(r"[\s\u200b\u2061-\u2064_^{}]")


def repaired(text: str) -> str:
    """The text with each formula once, and on one line. Any other text stays as it is."""
    # A subscript or a power may stand on a line of its own, and so may the stroke of ≠.
    text = re.sub("\n?\ue020\n?=", "≠", text)
    original = text
    for _ in range(2):  # A subscript may have one of its own.
        text = re.sub(r"(?<=\S) \n(\S{1,16})\n[\u200b\t]?\n ", r"_{\1}", text)
    text = re.sub(r"(?m)(?<=\d) \n([-−]?\w{1,6})(?:\n |$)| \n(\d+)\n ", r"^{\1\2}", text)
    if text != original:
        # A fraction comes with its denominator first.
        text = re.sub(r"\b(\d)_\{([^{}]*)\}", r"(\2)/\1", text.replace(" \n", " "))
    if is_flat(text):  # A formula may be followed by the end of a line.
        text = re.sub(r"(?<=\S)\n(?=[,.;)]| [\w(—])", "", text)
    # The name of a part may be joined to its first word.
    text = re.sub(r"(?m)^(Input|Output)(?=[A-Z][a-z ])", r"\1\n", text)
    return _with_formulas_once(text)


def is_flat(text: str) -> bool:
    """Whether it has a browser's signs but no bound with a power, and so may have lost them."""
    return "≤" in text and not re.search(r"[≤<][\d ⋅×·*]*\d(?:\^|[²³⁴-⁹])|«[^»]*≤", text)


def unflattened(formula: str) -> str:
    """The formula with 10^5 for 105, and with what else a bound may have lost."""
    formula = re.sub(r"\b10([3-9]|1[0-8])\b", r"10^\1", formula)
    # A power of two is told from a number by its exponent, or by being just out of range.
    formula = re.sub(
        r"(?<=[<=])( ?)2(3[0-2]|6[0-4]|(?<!=2)(?<!= 2)[12][1-9]|(?<!=2)20)\b", r"\g<1>2^\2", formula
    )
    return re.sub(r"\b([A-Za-z])([ij]),([jk])\b", r"\1_{\2,\3}", formula)


def _with_formulas_once(text: str) -> str:
    """The text with one copy of each formula, if it has them twice, as in `nn (1≤n≤51≤n≤5)`."""
    places = [at for at, character in enumerate(text) if not _SPACING.match(character)]
    letters = "".join(unicodedata.normalize("NFKC", text[at])[0] for at in places)
    if not re.search(r"(\d[≤<].{3,30}?)\1", letters):
        return text

    def is_end(at: int) -> bool:
        """Whether a word or a formula may end, and another start, before this letter."""
        is_apart = at in (0, len(places)) or places[at] > places[at - 1] + 1
        return is_apart or not (letters[at - 1].isalnum() and letters[at].isalnum())

    kept, start, at = [], 0, 0
    while at < len(letters):
        lengths = range(min(_LONGEST_FORMULA, (len(letters) - at) // 2) * is_end(at), 0, -1)
        for length in (each for each in lengths if letters[at] == letters[at + each]):
            middle, end = at + length, at + 2 * length
            if letters[at:middle] == letters[middle:end] and is_end(end):
                first = text[places[at] : places[middle - 1] + 1]
                second = text[places[middle] : places[end - 1] + 1]
                second += "}" * (second.count("{") > second.count("}"))
                # One copy may have a space or a line between every two signs.
                kept += [text[start : places[at]], min(first, second, key=lambda c: len(c.split()))]
                start, at = places[end - 1] + 1 + second.endswith("}"), end - 1
                break
        at += 1
    return "".join(kept) + text[start:]
