"""Changing values so that they meet the words after a type, such as `distinct` or `prime`."""

from __future__ import annotations

from cpjudge.input_spec.primes import made_prime


def fit_flags(flags: frozenset[str], cells: list[int], low: int, high: int) -> list[int]:
    """The cells, which are within their bounds, changed as little as the field's flags allow.

    May raise ArithmeticError.
    """
    if "prime" in flags:
        cells = made_prime(cells, low, high, "distinct" in flags)
    if "spaces" in flags and high in cells:
        cells = _spaces_inside(cells, space=high, letter=low)
    if "distinct" in flags and len(set(cells)) < len(cells):
        cells = made_distinct(cells, low, high)
    if "parents" in flags:
        cells = [min(parent, before) for before, parent in enumerate(cells, low)]
    return sorted(cells) if "sorted" in flags else cells


def made_distinct(cells: list[int], low: int, high: int) -> list[int]:
    """The nearest distinct cells in the same order of size. The range must have room."""
    result = cells[:]
    floor, ceiling = low, high - len(cells) + 1
    for rank, place in enumerate(sorted(range(len(cells)), key=cells.__getitem__)):
        result[place] = min(max(cells[place], floor), ceiling + rank)
        floor = result[place] + 1
    return result


def _spaces_inside(cells: list[int], space: int, letter: int) -> list[int]:
    """The text with no space at either end or after another."""
    text = [space]
    for cell in cells:
        text.append(letter if cell == space == text[-1] else cell)
    return [*text[1:-1], letter if text[-1] == space else text[-1]]
