"""Structures that chance never gives, for a search: in numbers, arrays, grids and rows.

Each function may return values outside the field's bounds, which its caller then moves inside.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.draw.values import log_uniform


def within(cells: list[int], low: int, high: int) -> list[int]:
    """Values that are too small or too great wrap round."""
    width = high - low + 1
    return [cell if low <= cell <= high else low + (cell - low) % width for cell in cells]


def related_number(rng: Rng, earlier: Sequence[int]) -> int:
    """A number at which the answer tends to change, such as a budget that some items just fit."""
    one, some = rng.choice(earlier), rng.distinct(earlier, rng.randint(1, len(earlier)))
    marks = (
        sum(earlier),
        sum(some),
        sum(earlier[: len(some)]),
        sum(earlier) // 2,
        max(earlier) - min(earlier),
        one * rng.choice(earlier),
        one * rng.randint(1, 5),
        one // rng.randint(1, 5),
        (math.isqrt(5 * one * one) - one) // 2,  # Euclid's algorithm is slowest at this ratio.
    )
    return rng.choice(marks) + rng.choice((-1, 0, 0, 0, 1))


def related_array(rng: Rng, earlier: list[int], count: int, low: int, high: int) -> list[int]:
    """An earlier array again: turned, shifted, mirrored, or with a few edits."""
    cells = (earlier * (count // len(earlier) + 1))[:count]
    match rng.randint(0, 6):
        case 0:
            cells.reverse()
        case 1:
            rng.shuffle(cells)
        case 2 | 3:
            factor, step = rng.choice((1, 1, 1, 2, 3)), rng.randint(-1, 2)
            return [factor * cell + step for cell in cells]
        case 4:
            return [low + high - cell for cell in cells]
        case _:
            for _ in range(rng.randint(0, 3)):
                moved = cells.pop(rng.randint(0, count - 1))
                cells.insert(rng.randint(0, count - 1), rng.choice((moved, rng.randint(low, high))))
    return cells


def structured_array(rng: Rng, cells: list[int], low: int, high: int) -> list[int]:
    """As many values as `cells`, which are random ones."""
    count, places = len(cells), range(len(cells))
    first, second = rng.choice(((low, high), (high, low), (cells[0], cells[-1])))
    start = min(max(low, 1), high)
    match rng.randint(0, 8):
        case 0:  # A common factor.
            factor = log_uniform(rng, 1, max(high // 2, 1)) + 1
            return [cell - cell % factor or factor for cell in cells]
        case 1:  # Each value outweighs all before it, or is the sum of the last two.
            grown, is_doubled = [max(start, 1), 2 * max(start, 1)], rng.random() < 0.5
            while (following := grown[-1] + grown[-1 if is_doubled else -2]) <= high:
                grown.append(following)
            return (grown * (count // len(grown) + 1))[:count][:: rng.choice((1, -1))]
        case 2:
            return thue_morse(first, second, count)
        case 3:
            return fibonacci_word(first, second, count)
        case 4:  # A zigzag that closes in.
            return [high - place // 2 if place % 2 else low + place // 2 for place in places]
        case 5:  # A walk in small steps.
            steps = rng.integers(rng.choice((-1, -1, 0)), rng.choice((1, 1, 3)), count - 1)
            return list(itertools.accumulate(steps, initial=cells[0]))
        case 6:  # Two halves.
            cut = rng.choice((count // 2, rng.randint(0, count)))
            return [first] * cut + [second] * (count - cut)
        case 7:
            return [start + place for place in places]
    return _sprinkled(rng, [first] * count, cells)


def thue_morse(first: int, second: int, count: int) -> list[int]:
    """It defeats hashes modulo a power of two."""
    return [second if place.bit_count() % 2 else first for place in range(count)]


def fibonacci_word(first: int, second: int, count: int) -> list[int]:
    """It has the most borders and repeats."""
    shorter, word = [first], [first, second]
    while len(word) < count:
        shorter, word = word, word + shorter
    return word[:count]


def _sprinkled(rng: Rng, cells: list[int], others: list[int]) -> list[int]:
    """The cells, with anything from none to a third of them taken from the others."""
    for place in rng.integers(0, len(cells) - 1, log_uniform(rng, 0, len(cells) // 3 + 1)):
        cells[place] = others[place]
    return cells


def structured_grid(rng: Rng, cells: list[int], width: int, low: int, high: int) -> list[int]:
    """A figure on a background, with some of the random cells left in."""
    height = len(cells) // width
    ground, ink = rng.choice(((low, min(low + 1, high)), (low, high), (high, low), cells[:1] * 2))
    ink = ink if ink != ground else rng.randint(low, high)
    (top, bottom), (left, right) = (sorted(rng.integers(0, n - 1, 2)) for n in (height, width))
    figures = (
        lambda r, c: False,
        lambda r, c: r == top,
        lambda r, c: c == left,
        lambda r, c: r == top or c == left,
        lambda r, c: r == c,
        lambda r, c: (r + c) % 2,
        lambda r, c: r % 2 and c % 2,
        lambda r, c: top <= r <= bottom and left <= c <= right,
        lambda r, c: min(r - top, bottom - r, c - left, right - c) == 0,
        lambda r, c: min(r, c, height - 1 - r, width - 1 - c) % 2,
        # One corridor that winds through the whole grid, along its rows or its columns.
        lambda r, c: r % 2 and c != (width - 1 if r % 4 == 1 else 0),
        lambda r, c: c % 2 and r != (height - 1 if c % 4 == 1 else 0),
    )
    figure = rng.choice(figures)
    places = itertools.product(range(height), range(width))
    drawn = [ink if figure(r, c) else ground for r, c in places]  # type: ignore[no-untyped-call]
    return _sprinkled(rng, drawn, cells) if rng.random() < 0.6 else drawn
