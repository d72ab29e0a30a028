"""Drawing numbers and arrays, favouring those that break programs."""

from __future__ import annotations

import bisect
import functools
import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.nodes import clamp
from cpjudge.input_spec.primes import made_prime

# Where types overflow, and the usual moduli.
_SPECIAL = (0, 2**7, 2**8, 2**15, 2**16, 46341, 10**9, 10**9 + 7, 998244353, 2**31, 2**32, 2**53)
_SPECIAL_SORTED = sorted(_SPECIAL)
_SPECIAL_UP_TO = [[mark for mark in _SPECIAL if mark <= top] for top in (-1, *_SPECIAL_SORTED)]

# What one whole input leans towards. A stored case is plain too, but its bytes must never change.
Style = Literal["stored", "plain", "extreme", "structured"]


class Distribution(NamedTuple):
    """How one variable's values are chosen throughout one input."""

    kind: str
    width: int  # How many values a narrow range holds.
    anchor: float  # Where in the range a narrow band lies, from 0 to 1.


UNIFORM = Distribution("uniform", 0, 0.0)
_VALUES = {
    "simple": 6,
    "uniform": 5,
    "top": 2,
    "bottom": 1,
    "band": 1,
    "ends": 2,
    "magnitudes": 2,
    "special": 1,
    "mixed": 3,
}
_EXTREME_VALUES = {"top": 7, "bottom": 2, "ends": 2}
_STRUCTURED_VALUES = {
    "landmark": 4,
    "digits": 2,
    "factors": 2,
    "sums": 2,
    "simple": 4,
    "uniform": 4,
}
_PATTERNED = ("digits", "factors", "sums")
_SCATTERED = ("magnitudes", "special", "mixed", *_PATTERNED)
_ORDERS = {
    "free": 12,
    "rising": 2,
    "falling": 2,
    "equal": 1,
    "few": 2,
    "runs": 1,
    "blocks": 1,
    "periodic": 1,
    "mirror": 1,
    "peak": 1,
    "outlier": 2,
    "progression": 1,
}


def pick(rng: Rng, weights: dict[str, int]) -> str:
    return rng.choices(list(weights), list(weights.values()))[0]


def random_distribution(rng: Rng, style: Style = "stored") -> Distribution:
    if style == "extreme":
        return Distribution(pick(rng, _EXTREME_VALUES), rng.choice((1, 1, 1, 2, 3, 10)), 0.0)
    kind = pick(rng, _STRUCTURED_VALUES if style == "structured" else _VALUES)
    return Distribution(kind, rng.choice((1, 2, 2, 3, 3, 4, 5, 8, 12, 30, 100)), rng.random())


def simplest(low: int, high: int) -> int:
    """The value nearest to zero."""
    return clamp(0, low, high)


def log_uniform(rng: Rng, low: int, high: int) -> int:
    """As likely to be within 10 of `low` as to be 10 to 100 above it."""
    bits = rng.randint(0, (high - low).bit_length())
    return rng.randint(low + (1 << bits >> 1), min(high, low + (1 << bits) - 1))


def random_values(
    rng: Rng, distribution: Distribution, count: int, low: int, high: int
) -> list[int]:
    """Independent values from `low` to `high`."""
    if distribution.kind == "ends":
        return rng.many(_ends(distribution, low, high), count)
    if distribution.kind in _SCATTERED:
        pool = [_special_value(rng, distribution.kind, low, high) for _ in range(min(count, 2000))]
        return pool if count == len(pool) else rng.many(pool, count)
    return rng.integers(*_narrowed(distribution, low, high), count)


def value_drawer(rng: Rng, distribution: Distribution) -> Callable[[int, int], int]:
    """A function from bounds to one value, which is quicker than `random_values` for that."""
    if distribution.kind == "uniform":
        return rng.randint
    if distribution.kind == "ends":
        choices = 2.0 + distribution.width % 2
        return lambda low, high: _ends(distribution, low, high)[int(rng.random() * choices)]
    if distribution.kind in _SCATTERED:
        return functools.partial(_special_value, rng, distribution.kind)
    return lambda low, high: rng.randint(*_narrowed(distribution, low, high))


def _ends(distribution: Distribution, low: int, high: int) -> tuple[int, ...]:
    return (low, high, clamp(0, low, high)) if distribution.width % 2 else (low, high)


def _narrowed(distribution: Distribution, low: int, high: int) -> tuple[int, int]:
    kind, width, anchor = distribution
    if kind == "simple":
        centre = low if low > 0 else high if high < 0 else 0
        least, most = centre - width, centre + width
    elif kind == "top":
        least, most = high - width + 1, high
    elif kind == "bottom":
        least, most = low, low + width - 1
    elif kind == "band":
        least = low + ((high - low) * int(anchor * 2**30) >> 30)
        most = least + width
    elif kind == "landmark":
        centre = clamp(_landmark(anchor, low, high), low, high)
        least, most = centre - width // 2, centre + (width + 1) // 2
    else:
        return low, high
    return least if least > low else low, most if most < high else high


def _landmark(anchor: float, low: int, high: int) -> int:
    """A value far from the bounds: the middle, or of any magnitude, and often round."""
    which, along = divmod(anchor * 6, 1)
    top = max(-low, high, 1)
    bits = round(along * top.bit_length())
    marks = (top // 2, math.isqrt(top), 2**bits, 10 ** (bits * 3 // 10), 3 ** (bits * 5 // 8))
    mark: int = marks[min(int(which), 4)]
    return -mark if -low > high else mark


def _patterned_value(rng: Rng, kind: str, top: int) -> int:
    """Up to about `top`: with few different digits, many factors, or near 1 + 2 + ... + k."""
    if kind == "sums":  # A formula with a square root changes its value there, and rounding shows.
        step = rng.choice((1, 1, 2, 3, 4, 6))
        most = math.isqrt(2 * top // step)
        k = rng.choice((rng.randint(0, most), log_uniform(rng, 0, most)))
        return step * k * (k + 1) // 2 + rng.choice((-1, 0, 0, 1))
    if kind == "digits":
        digits = rng.choice(("0", "9", "09", "01", "0123456789", str(rng.randint(1, 8))))
        length = rng.randint(1, top.bit_length() * 3 // 10 + 1)
        text = str(rng.randint(1, 9)) + "".join(rng.many(digits, length - 1))
        mirrored = text[: (length + 1) // 2] + text[: length // 2][::-1]
        return int(rng.choice((text, text, mirrored, text[::-1])))
    primes = rng.choice(((2, 2, 2, 3, 3, 5, 7, 11, 13), (2, 3), (2, 5), (rng.randint(2, 50),)))
    value, limit = 1, rng.choice((top, log_uniform(rng, 1, top)))
    while (greater := value * rng.choice(primes)) <= limit:
        value = greater
    return value


def _special_value(rng: Rng, kind: str, low: int, high: int) -> int:
    if kind == "mixed":
        kind = rng.choice(("magnitudes", "special", "uniform", "near", "near"))
    if kind == "uniform":
        return rng.randint(low, high)
    centre = clamp(0, low, high)
    sign = -1 if low < centre and (high == centre or rng.random() < 0.5) else 1
    reach = high - centre if sign > 0 else centre - low
    if kind == "magnitudes":
        return centre + sign * log_uniform(rng, 0, reach)
    if kind in _PATTERNED:
        return clamp(sign * _patterned_value(rng, kind, max(-low, high, 1)), low, high)
    if kind == "near":
        mark = rng.choice((low, high, centre))
    else:
        power = rng.choice((2, 2, 10))
        top = max(-low, high, 1)
        marks = (
            power ** rng.randint(0, int(math.log(top, power))),
            rng.randint(0, math.isqrt(top)) ** 2,
            rng.choice(_SPECIAL_UP_TO[bisect.bisect(_SPECIAL_SORTED, top)]),
        )
        mark = sign * rng.choice(marks)
    return clamp(mark + rng.choice((-1, 0, 0, 1)), low, high)


def arranged(rng: Rng, cells: list[int], low: int, high: int) -> list[int]:
    """The same number of cells, often put in a pattern such as sorted or periodic."""
    count = len(cells)
    if count < 2:
        return cells
    stride = log_uniform(rng, 1, count - 1) + 1
    match pick(rng, _ORDERS):
        case "rising":
            return sorted(cells)
        case "falling":
            return sorted(cells, reverse=True)
        case "equal":
            return cells[:1] * count
        case "few":
            return rng.many(cells[: rng.randint(2, 4)], count)
        case "runs":
            runs = (sorted(cells[i : i + stride]) for i in range(0, count, stride))
            return [cell for run in runs for cell in run]
        case "blocks":
            return [cells[i // stride] for i in range(count)]
        case "periodic":
            return (cells[:stride] * (count // stride + 1))[:count]
        case "mirror":
            return cells[: (count + 1) // 2] + cells[: count // 2][::-1]
        case "peak":
            ordered = sorted(cells, reverse=rng.random() < 0.5)
            return ordered[::2] + ordered[1::2][::-1]
        case "outlier":
            cells = cells[:1] * count if rng.random() < 0.5 else cells
            place = rng.choice((0, count - 1, rng.randrange(count)))
            cells[place] = rng.choice((low, high, rng.randint(low, high)))
        case "progression":
            step = log_uniform(rng, 0, (high - low) // (count - 1))
            first = min(cells[0], high - step * (count - 1))
            return [first + step * i for i in range(count)][:: rng.choice((1, -1))]
    return cells


def with_flaw(rng: Rng, cells: list[int], low: int, high: int) -> list[int]:
    """The cells, often with one small change: a pattern with one exception breaks programs too."""
    place = rng.randrange(len(cells))
    match rng.randrange(3):
        case 0:
            cells[place - 1], cells[place] = cells[place], cells[place - 1]
        case 1:
            cells[place] = clamp(cells[place] + rng.choice((-1, 1)), low, high)
    return cells


def bracket_pairs(symbols: Sequence[bytes]) -> list[tuple[int, int]]:
    pairs = ((b"(", b")"), (b"[", b"]"), (b"{", b"}"), (b"<", b">"))
    return [(symbols.index(a), symbols.index(b)) for a, b in pairs if a in symbols and b in symbols]


def nested(rng: Rng, pairs: list[tuple[int, int]], count: int) -> list[int]:
    """Balanced brackets, which chance alone hardly ever gives. An odd count has one too many."""
    depth = rng.choice((0.2, 0.5, 0.5, 0.9))
    cells: list[int] = []
    closers: list[int] = []
    for left in range(count, 0, -1):
        if closers and (len(closers) >= left - 1 or rng.random() > depth):
            cells.append(closers.pop())
        else:
            opener, closer = rng.choice(pairs)
            cells.append(opener)
            closers.append(closer)
    return cells


def made_distinct(cells: list[int], low: int, high: int) -> list[int]:
    """The nearest distinct cells in the same order of size. The range must have room."""
    order = sorted(range(len(cells)), key=cells.__getitem__)
    result = cells[:]
    floor, ceiling = low, high - len(cells) + 1
    for rank, place in enumerate(order):
        result[place] = min(max(cells[place], floor), ceiling + rank)
        floor = result[place] + 1
    return result


def _spaces_inside(cells: list[int], space: int, letter: int) -> list[int]:
    """The text with no space at either end or after another."""
    text = [space]
    for cell in cells:
        text.append(letter if cell == space == text[-1] else cell)
    return [*text[1:-1], letter if text[-1] == space else text[-1]]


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
