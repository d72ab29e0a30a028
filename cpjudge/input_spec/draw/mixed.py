"""The pattern `mixed`: a random mixture of the values and orders that break programs.

Every variable of a stored case has it, so nothing can be added here. See `patterns` for that.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from cpjudge.input_spec.draw.conditions import made_distinct
from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.nodes import InputField, clamp

# How often each kind of distribution, and each order, is chosen.
_KINDS = {
    "simple": 6,  # Near zero.
    "uniform": 5,
    "top": 2,  # Near the upper bound.
    "bottom": 1,
    "band": 1,  # In a narrow range, anywhere.
    "ends": 2,  # At the bounds, and perhaps zero.
    "magnitudes": 2,  # With any number of digits.
    "special": 1,  # Next to a power, a square or one of _SPECIAL.
    "any": 3,  # Each value of a kind of its own.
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
LONGEST_RANGE = 2**62  # Python cannot take the length of a much longer range.
_MOST_SCATTERED = 2000  # These are slow to draw, so a longer array repeats them.
_SCATTERED = ("magnitudes", "special", "any")
# Where types overflow, and the usual moduli.
_SPECIAL = (0, 2**7, 2**8, 2**15, 2**16, 46341, 10**9, 10**9 + 7, 998244353, 2**31, 2**32, 2**53)
_BRACKETS = ((b"(", b")"), (b"[", b"]"), (b"{", b"}"), (b"<", b">"))


class Distribution(NamedTuple):
    """A way to choose independent values."""

    kind: str = "uniform"
    width: int = 0  # How many values a narrow range holds.
    anchor: float = 0.0  # Where in the range a band lies, from 0 to 1.

    @classmethod
    def random(cls, rng: Rng) -> Distribution:
        kind = rng.weighted(_KINDS)
        return cls(kind, rng.choice((1, 2, 2, 3, 3, 4, 5, 8, 12, 30, 100)), rng.random())

    def value(self, rng: Rng, low: int, high: int) -> int:
        if self.kind == "ends":
            return self.values(rng, 1, low, high)[0]
        if self.kind in _SCATTERED:
            return _scattered_value(rng, self.kind, low, high)
        return rng.randint(*self._narrowed(low, high))

    def values(self, rng: Rng, count: int, low: int, high: int) -> list[int]:
        if self.kind == "ends":
            # This kind has no use for a width, so its parity decides whether zero is included.
            ends = (low, high, clamp(0, low, high)) if self.width % 2 else (low, high)
            return rng.choices(ends, k=count)
        if self.kind in _SCATTERED:
            pool = [self.value(rng, low, high) for _ in range(min(count, _MOST_SCATTERED))]
            return pool if count == len(pool) else rng.choices(pool, k=count)
        return rng.integers(*self._narrowed(low, high), count)

    def _narrowed(self, low: int, high: int) -> tuple[int, int]:
        """The part of the range that this kind draws evenly from."""
        match self.kind:
            case "simple":
                centre = clamp(0, low, high)
                return max(centre - self.width, low), min(centre + self.width, high)
            case "top":
                return max(high - self.width + 1, low), high
            case "bottom":
                return low, min(low + self.width - 1, high)
            case "band":  # The bounds may be too great for a float.
                least = low + (high - low) * int(self.anchor * 2**30) // 2**30
                return least, min(least + self.width, high)
        return low, high


UNIFORM = Distribution()


class Mixer:
    """Keeps to one distribution for each variable of an input, and copies between variables."""

    def __init__(self, rng: Rng, may_copy: bool) -> None:
        self.rng = rng
        # Whether variables of this input may copy the cells of earlier ones.
        self.copies = may_copy and rng.random() < 0.3
        # Variables that share a distribution often get equal values, which programs mishandle.
        self.shared = Distribution.random(rng) if rng.random() < 0.5 else None
        self.chosen: dict[str, Distribution] = {}
        self.earlier: dict[str, tuple[InputField, list[int]]] = {}  # Each variable's latest cells.

    def distribution_of(self, field: InputField) -> Distribution:
        if field.name not in self.chosen:
            self.chosen[field.name] = self.shared or Distribution.random(self.rng)
        return self.chosen[field.name]

    def choose_again(self) -> None:
        """Forget the distributions, so that each variable gets a new one of its own."""
        self.shared = None
        self.chosen.clear()

    def cells_to_copy(self, field: InputField, low: int, high: int) -> list[int]:
        """Sometimes an earlier variable's cells that fit here, so that a query finds a match."""
        if not self.copies or self.rng.random() < 0.3:
            return []
        alike = [
            cells
            for other, cells in self.earlier.values()
            if (other.symbols, other.decimals) == (field.symbols, field.decimals)
        ]
        return [cell for cell in self.rng.choice(alike or [[]])[:100] if low <= cell <= high]

    def cells(self, field: InputField, count: int, low: int, high: int) -> list[int]:
        """Draw an array: choose values, often put them in an order, and often change one."""
        rng = self.rng
        cells = unordered_cells(rng, self.distribution_of(field), field, count, low, high)
        if (pairs := _bracket_pairs(field.symbols)) and rng.random() < 0.5:
            return _with_flaw(rng, _balanced(rng, pairs, count), low, high)
        cells = _arranged(rng, cells, low, high) if count > 1 else cells
        if copied := self.cells_to_copy(field, low, high):
            length = min(count, len(copied))
            source, target = rng.randint(0, len(copied) - length), rng.randint(0, count - length)
            cells[target : target + length] = copied[source : source + length]
        return _with_flaw(rng, cells, low, high) if rng.random() < 0.2 else cells


def unordered_cells(
    rng: Rng, distribution: Distribution, field: InputField, count: int, low: int, high: int
) -> list[int]:
    """Values from the distribution, distinct or with spaces if the field says so."""
    if "distinct" in field.flags and distribution.kind == "uniform" and high - low < LONGEST_RANGE:
        cells = rng.distinct(range(low, high + 1), count)
    else:
        cells = distribution.values(rng, count, low, high)
    if "distinct" in field.flags:  # The shuffle stops equal values from becoming a rising run.
        cells = made_distinct(cells, low, high)
        rng.shuffle(cells)
    if "spaces" in field.flags:  # The space is the last symbol.
        density = rng.choice((0, 0.1, 0.2, 0.5))
        cells = [high if rng.random() < density else cell for cell in cells]
    return cells


def _scattered_value(rng: Rng, kind: str, low: int, high: int) -> int:
    """A value of any magnitude, or next to a bound, a power, a square or a special number."""
    if kind == "any":
        kind = rng.choice(("magnitudes", "special", "uniform", "near", "near"))
    if kind == "uniform":
        return rng.randint(low, high)
    centre = clamp(0, low, high)
    # The side of the centre to go to: one that the range has, or by chance if it has both.
    sign = -1 if low < centre and (high == centre or rng.random() < 0.5) else 1
    if kind == "magnitudes":
        return centre + sign * rng.log_uniform(0, high - centre if sign > 0 else centre - low)
    if kind == "near":
        near = rng.choice((low, high, centre))
    else:
        base, top = rng.choice((2, 2, 10)), max(-low, high, 1)
        power = base ** rng.randint(0, int(math.log(top, base)))
        square = rng.randint(0, math.isqrt(top)) ** 2
        special = rng.choice([number for number in _SPECIAL if number <= top])
        near = sign * rng.choice((power, square, special))
    return clamp(near + rng.choice((-1, 0, 0, 1)), low, high)


def repeated(cells: list[int], count: int) -> list[int]:
    return (cells * (count // len(cells) + 1))[:count]


def mirrored(cells: list[int], count: int) -> list[int]:
    """A palindrome of `count` cells, which starts as these do."""
    return cells[: (count + 1) // 2] + cells[: count // 2][::-1]


def peaked(ordered: list[int]) -> list[int]:
    """The cells rearranged with the last in the middle, and the first ones at the ends."""
    return ordered[::2] + ordered[1::2][::-1]


def _arranged(rng: Rng, cells: list[int], low: int, high: int) -> list[int]:
    """The same number of cells, often in an order such as sorted or periodic."""
    count = len(cells)
    stride = rng.log_uniform(1, count - 1) + 1  # The length of a run, a block or a period.
    match rng.weighted(_ORDERS):
        case "rising":
            return sorted(cells)
        case "falling":
            return sorted(cells, reverse=True)
        case "equal":
            return cells[:1] * count
        case "few":
            return rng.choices(cells[: rng.randint(2, 4)], k=count)
        case "runs":
            return [cell for i in range(0, count, stride) for cell in sorted(cells[i : i + stride])]
        case "blocks":
            return [cells[i // stride] for i in range(count)]
        case "periodic":
            return repeated(cells[:stride], count)
        case "mirror":
            return mirrored(cells, count)
        case "peak":
            return peaked(sorted(cells, reverse=rng.random() < 0.5))
        case "outlier":
            cells = cells[:1] * count if rng.random() < 0.5 else cells
            place = rng.choice((0, count - 1, rng.randrange(count)))
            cells[place] = rng.choice((low, high, rng.randint(low, high)))
        case "progression":
            step = rng.log_uniform(0, (high - low) // (count - 1))
            first = min(cells[0], high - step * (count - 1))
            return [first + step * i for i in range(count)][:: rng.choice((1, -1))]
    return cells


def _with_flaw(rng: Rng, cells: list[int], low: int, high: int) -> list[int]:
    """The cells, often with one small change: an order with one exception breaks programs too."""
    place = rng.randrange(len(cells))
    match rng.choice(("swap", "step", "none")):
        case "swap":
            cells[place - 1], cells[place] = cells[place], cells[place - 1]
        case "step":
            cells[place] = clamp(cells[place] + rng.choice((-1, 1)), low, high)
    return cells


def _bracket_pairs(symbols: Sequence[bytes]) -> list[tuple[int, int]]:
    """The opening and closing cell of each kind of bracket among the symbols."""
    pairs = ((a, b) for a, b in _BRACKETS if a in symbols and b in symbols)
    return [(symbols.index(a), symbols.index(b)) for a, b in pairs]


def _balanced(rng: Rng, pairs: list[tuple[int, int]], count: int) -> list[int]:
    """Balanced brackets, which chance alone hardly ever gives. An odd count has one too many."""
    chance_to_open = rng.choice((0.2, 0.5, 0.5, 0.9))
    cells: list[int] = []
    closers: list[int] = []
    for left in range(count, 0, -1):
        # A bracket must be closed once there is no room left to open and close another.
        if closers and (len(closers) >= left - 1 or rng.random() > chance_to_open):
            cells.append(closers.pop())
        else:
            opener, closer = rng.choice(pairs)
            cells.append(opener)
            closers.append(closer)
    return cells
