"""Changing drawn values to meet flags and requirements, where chance would take too long."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence

from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.expressions import (
    COMPARISONS,
    Expression,
    Names,
    Operation,
    Total,
    evaluate,
    parts_of,
)
from cpjudge.input_spec.nodes import Condition, InputField
from cpjudge.input_spec.primes import made_prime

_NEIGHBOURS = 16  # How many values on each side of the wanted one are tried first.
_FURTHEST = 1000  # How far to look around a value for one that meets a condition.


def first_broken(checks: Sequence[Condition], names: Names) -> Condition | None:
    """The first of the checks that fails or cannot be worked out, if any."""
    for check in checks:
        try:
            if not check.is_met(names):
                return check
        except ArithmeticError:
            return check
    return None


def candidates(
    wanted: int, low: int, high: int, checks: Sequence[Condition], names_at: Callable[[int], Names]
) -> Iterator[int]:
    """Values to try in place of `wanted`: its neighbours, then those where a comparison flips.

    `names_at` gives the names as they are with a value in place.
    """
    # Neighbours come first, since they meet a condition like n % 7 == 0 with the least change.
    for step in range(1, _NEIGHBOURS + 1):
        yield from (value for value in (wanted - step, wanted + step) if low <= value <= high)
    centres = {wanted}
    for part in itertools.chain.from_iterable(parts_of(check.holds) for check in checks):
        if isinstance(part, Operation) and part.operator in COMPARISONS:
            for end in (low, high):
                centres.update(_crossing(Operation("-", part.operands), wanted, end, names_at))
    nearest_first = sorted(centres, key=lambda centre: (abs(centre - wanted), centre))
    for step, centre in itertools.product(range(min(_FURTHEST, high - low) + 1), nearest_first):
        around = (centre - step, centre + step) if step else (centre,)
        yield from (value for value in around if low <= value <= high)


def _crossing(of: Expression, start: int, end: int, names_at: Callable[[int], Names]) -> list[int]:
    """Two adjacent values between `start` and `end` at which the expression's sign differs."""

    def sign(value: int) -> tuple[bool, bool]:
        result = evaluate(of, names_at(value))
        return result < 0, result > 0

    try:
        first = sign(start)
        if sign(end) == first:
            return []
        while abs(end - start) > 1:
            middle = (start + end) // 2
            start, end = (middle, end) if sign(middle) == first else (start, middle)
    except (ArithmeticError, KeyError):  # An index, such as the i of a[i], may have no value.
        return []
    return [start, end]


def with_total(
    rng: Rng, field: InputField, total: Total, goal: int, cells: list[int], low: int, high: int
) -> list[int]:
    """The cells, changed so that their `total` (a count, min, max or sum) comes to `goal`."""
    places = list(range(len(cells)))
    rng.shuffle(places)
    if total.function == "count":
        return _with_count(rng, field, total, goal, cells, places)
    if total.function != "sum":
        limit = min if total.function == "max" else max
        cells = [limit(cell, goal) for cell in cells]
        if goal not in cells:
            cells[places[0]] = goal
        return cells
    # Every cell gives up the same share of its room, which keeps the array's pattern.
    missing = goal - sum(cells)
    end, sign = (high, 1) if missing > 0 else (low, -1)
    room = abs(end * len(cells) - sum(cells))
    cells = [cell + sign * (abs((end - cell) * missing) // max(room, 1)) for cell in cells]
    missing = goal - sum(cells)
    for place in places:  # The shares were rounded down, so some cells move by one more.
        if missing and cells[place] != end:
            cells[place] += sign
            missing -= sign
    return cells


def _with_count(
    rng: Rng, field: InputField, total: Total, goal: int, cells: list[int], places: list[int]
) -> list[int]:
    """The cells, changed so that the counted letter comes `goal` times."""
    letter = field.symbols.index(total.letter)
    counted = {field.symbols.index(other.letter) for other in field.totals if other.letter}
    every = set(range(len(field.symbols)))
    # A surplus letter is replaced by one that no requirement counts, if there is such a one.
    others = sorted(every - counted or every - {letter} or every)
    # Places with the letter come first. Letters that another requirement counts are replaced last.
    places = sorted(places, key=lambda at: (cells[at] != letter, cells[at] in counted))
    cells = cells[:]
    for rank, place in enumerate(places):
        if rank < goal:
            cells[place] = letter
        elif cells[place] == letter:
            cells[place] = rng.choice(others)
    return cells


def fit_flags(flags: frozenset[str], cells: list[int], low: int, high: int) -> list[int]:
    """The cells, which are within their bounds, changed as little as the field's flags allow.

    May raise ArithmeticError.
    """
    if "prime" in flags:
        cells = made_prime(cells, low, high, "distinct" in flags)
    if "spaces" in flags and high in cells:  # The space is the last symbol.
        cells = _spaces_inside(cells, space=high, letter=low)
    if "distinct" in flags and len(set(cells)) < len(cells):
        cells = made_distinct(cells, low, high)
    if "parents" in flags:  # A parent is at most the vertex just before its child.
        cells = [min(parent, before) for before, parent in enumerate(cells, low)]
    return sorted(cells) if "sorted" in flags else cells


def made_distinct(cells: list[int], low: int, high: int) -> list[int]:
    """The nearest distinct cells in the same order of size. The range must have room."""
    result = cells[:]
    floor, ceiling = low, high - len(cells) + 1  # The least cell leaves room for all the others.
    for rank, place in enumerate(sorted(range(len(cells)), key=cells.__getitem__)):
        result[place] = min(max(cells[place], floor), ceiling + rank)
        floor = result[place] + 1
    return result


def _spaces_inside(cells: list[int], space: int, letter: int) -> list[int]:
    """The text with no space at either end or after another."""
    text = [space]  # This makes a space at the start count as one after another. It is cut off.
    for cell in cells:
        text.append(letter if cell == space == text[-1] else cell)
    return [*text[1:-1], letter if text[-1] == space else text[-1]]
