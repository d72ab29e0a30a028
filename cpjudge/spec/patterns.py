"""Drawing numbers and arrays, with a lean towards those that break programs."""

from __future__ import annotations

import math
from random import Random
from typing import NamedTuple

# Where types overflow, and the usual moduli.
_LANDMARKS = (0, 2**7, 2**8, 2**15, 2**16, 46341, 10**9, 10**9 + 7, 998244353, 2**31, 2**32, 2**53)


class Taste(NamedTuple):
    """How one variable's values are chosen throughout one input."""

    values: str
    width: int  # How many values a narrow range holds.
    anchor: float  # Where in the range a narrow band lies, from 0 to 1.


UNIFORM = Taste("uniform", 0, 0.0)
_VALUES = {
    "simple": 6,
    "uniform": 5,
    "top": 2,
    "bottom": 1,
    "band": 1,
    "ends": 2,
    "magnitudes": 2,
    "landmarks": 1,
    "mixed": 3,
}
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


def pick(rng: Random, weights: dict[str, int]) -> str:
    return rng.choices(list(weights), list(weights.values()))[0]


def any_taste(rng: Random) -> Taste:
    return Taste(
        pick(rng, _VALUES), rng.choice((1, 2, 2, 3, 3, 4, 5, 8, 12, 30, 100)), rng.random()
    )


def simplest(low: int, high: int) -> int:
    """The value nearest to zero."""
    return max(low, min(high, 0))


def log_uniform(rng: Random, low: int, high: int) -> int:
    """As likely to be within 10 of `low` as to be 10 to 100 above it."""
    bits = rng.randint(0, (high - low).bit_length())
    return rng.randint(low + (1 << bits >> 1), min(high, low + (1 << bits) - 1))


def values(rng: Random, taste: Taste, count: int, low: int, high: int) -> list[int]:
    """Independent values from `low` to `high`."""
    kind, width, anchor = taste
    if kind == "simple":
        centre = simplest(low, high)
        low, high = max(low, centre - width), min(high, centre + width)
    elif kind == "top":
        low = max(low, high - width + 1)
    elif kind == "bottom":
        high = min(high, low + width - 1)
    elif kind == "band":
        low += (high - low) * int(anchor * 2**30) >> 30
        high = min(high, low + width)
    elif kind == "ends":
        return rng.choices((low, high, simplest(low, high))[: 2 + width % 2], k=count)
    elif kind != "uniform":
        pool = [_odd_value(rng, kind, low, high) for _ in range(min(count, 2000))]
        return pool if count == len(pool) else rng.choices(pool, k=count)
    if count > 8 and high - low < 2**32:  # Beyond this `choices` leaves gaps.
        return rng.choices(range(low, high + 1), k=count)
    return [rng.randint(low, high) for _ in range(count)]


def _odd_value(rng: Random, kind: str, low: int, high: int) -> int:
    if kind == "mixed":
        kind = rng.choice(("magnitudes", "landmarks", "uniform", "near", "near"))
    if kind == "uniform":
        return rng.randint(low, high)
    centre = simplest(low, high)
    sign = -1 if low < centre and (high == centre or rng.random() < 0.5) else 1
    reach = high - centre if sign > 0 else centre - low
    if kind == "magnitudes":
        return centre + sign * log_uniform(rng, 0, reach)
    if kind == "near":
        mark = rng.choice((low, high, centre))
    else:
        power = rng.choice((2, 2, 10))
        top = max(-low, high, 1)
        marks = (
            power ** rng.randint(0, int(math.log(top, power))),
            rng.randint(0, math.isqrt(top)) ** 2,
            rng.choice([mark for mark in _LANDMARKS if mark <= top]),
        )
        mark = sign * rng.choice(marks)
    return max(low, min(high, mark + rng.choice((-1, 0, 0, 1))))


def arranged(rng: Random, cells: list[int], low: int, high: int) -> list[int]:
    """As many cells, perhaps put in a pattern."""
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
            return rng.choices(cells[: rng.randint(2, 4)], k=count)
        case "runs":
            return [c for i in range(0, count, stride) for c in sorted(cells[i : i + stride])]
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


def disturbed(rng: Random, cells: list[int], low: int, high: int) -> list[int]:
    """Perhaps with one flaw, since what nearly has a pattern is as telling as what has it."""
    place = rng.randrange(len(cells))
    match rng.randrange(3):
        case 0:
            cells[place - 1], cells[place] = cells[place], cells[place - 1]
        case 1:
            cells[place] = max(low, min(high, cells[place] + rng.choice((-1, 1))))
    return cells


def bracket_pairs(symbols: tuple[bytes, ...]) -> list[tuple[int, int]]:
    pairs = ((b"(", b")"), (b"[", b"]"), (b"{", b"}"), (b"<", b">"))
    return [(symbols.index(a), symbols.index(b)) for a, b in pairs if a in symbols and b in symbols]


def nested(rng: Random, pairs: list[tuple[int, int]], count: int) -> list[int]:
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


def in_form(flags: frozenset[str], cells: list[int], low: int, high: int) -> list[int]:
    """The cells, which are within their bounds, changed as little as the field's flags allow."""
    if "distinct" in flags and len(set(cells)) < len(cells):
        cells = made_distinct(cells, low, high)
    if "parents" in flags:
        cells = [min(parent, before) for before, parent in enumerate(cells, 1)]
    return sorted(cells) if "sorted" in flags else cells
