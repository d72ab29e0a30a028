"""The table of patterns for numbers, arrays, strings, grids and the variables of repeated lines.

Stress, `--shape` and worst all read it, so a new pattern is one entry in PATTERNS.
"""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from cpjudge.input_spec.draw import collisions
from cpjudge.input_spec.draw.mixed import UNIFORM, Distribution, mirrored, peaked, repeated
from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.primes import made_prime

# A sequence is an array, a string or a variable of repeated lines. A range end is one whose bounds
# name another on its line, as `r` in `l..n`. A form is the word that starts a `one_of`.
Kind = Literal["count", "number", "sequence", "grid", "range end", "form", "graph"]

_SINGLE: tuple[Kind, ...] = ("count", "number")
_VALUES: tuple[Kind, ...] = ("number", "sequence")
_ENDS: tuple[Kind, ...] = ("sequence", "range end")
_ORDERED: tuple[Kind, ...] = ("sequence", "form")
_ANY: tuple[Kind, ...] = (*_SINGLE, *_ENDS, "form")
# Multiplied in this order, these keep giving numbers with very many divisors.
_FACTORS = (2, 3, 2, 5, 2, 3, 7, 2, 11, 13, 3, 17, 5, 19, 2, 23, 29, 31, 7, 37, 41, 43, 47)


class Blank(NamedTuple):
    """What a pattern fills in: `n` values from `low` to `high`."""

    rng: Rng
    n: int
    low: int
    high: int
    width: int = 1  # That of a grid's rows.
    earlier: Sequence[int] = ()  # The latest array in the input.

    def random(self, count: int) -> list[int]:
        return self.rng.integers(self.low, self.high, count)

    def upside_down(self, cells: list[int]) -> list[int]:
        return [self.low + self.high - cell for cell in cells]


class Pattern(NamedTuple):
    fill: Callable[[Blank], list[int]]  # What it gives is then held to the bounds.
    kinds: tuple[Kind, ...] = ("sequence",)  # The variables that can have it.
    suits: Literal["numbers", "letters", "both"] = "both"  # Searches try it only on these.
    breaks: Literal["distinct", "sorted", ""] = ""
    weight: int = 1  # How often stress chooses it.
    # How it chooses values whose bounds change from one to the next, or that must be chosen again.
    singly: Distribution = UNIFORM
    is_shape: bool = True  # Whether users can ask for it. Its values can then never change.


def _ramp(blank: Blank) -> list[int]:
    """Evenly spaced values, from the least to the greatest."""
    low, span, steps = blank.low, blank.high - blank.low, max(blank.n - 1, 1)
    return [low + span * place // steps for place in range(blank.n)]


def _counting(blank: Blank, start: int = 0) -> list[int]:
    """Consecutive values from `start` above the least, which wrap round at the greatest."""
    return [blank.low + (start + place) % (blank.high - blank.low + 1) for place in range(blank.n)]


def _each_once(blank: Blank) -> list[int]:
    """Consecutive values from the least, in any order. With enough of them, none is left out."""
    cells = _counting(blank)
    blank.rng.shuffle(cells)
    return cells


def _zigzag(blank: Blank) -> list[int]:
    """The least value, the greatest, the second least, and so on."""
    ramp = _ramp(blank)
    return [cell for pair in zip(ramp, reversed(ramp), strict=True) for cell in pair][: blank.n]


def _nearly_sorted(blank: Blank) -> list[int]:
    cells = _ramp(blank)
    for _ in range(3):
        i, j = blank.rng.integers(0, blank.n - 1, 2)
        cells[i], cells[j] = cells[j], cells[i]
    return cells


def _median_killer(blank: Blank) -> list[int]:
    """Musser's sequence, on which a quicksort that takes the median of three is quadratic."""
    # The sequence needs a length that is a multiple of 4. Up to three more values follow in order.
    half, ramp = blank.n // 4 * 2, _ramp(blank)
    ranks = [half + i - 1 if i % 2 else i for i in range(half)]
    return [ramp[rank] for rank in (*ranks, *range(1, 2 * half, 2), *range(2 * half, blank.n))]


def _primes(blank: Blank) -> list[int]:
    """The 50 greatest primes in turn, which are slowest to test. With too few, the upper bound."""
    highest = [blank.high] * blank.n
    with contextlib.suppress(ArithmeticError):
        return repeated(made_prime(highest[:50], blank.low, blank.high, distinct=True), blank.n)
    return highest


def _many_divisors(blank: Blank) -> list[int]:
    """One number over and over, which has very many divisors and is within the upper bound."""
    number = 1
    for prime in _FACTORS:
        if number * prime <= blank.high:
            number *= prime
    return [number] * blank.n


def _one_differs(blank: Blank, place: int) -> list[int]:
    """The least value everywhere, but the greatest at this place."""
    return [blank.low] * place + [blank.high] + [blank.low] * (blank.n - place - 1)


def _sparse(blank: Blank) -> list[int]:
    """The least value, with random ones in a tenth of the places."""
    cells = [blank.low] * blank.n
    for place in blank.rng.integers(0, blank.n - 1, blank.n // 10):
        cells[place] = blank.rng.randint(blank.low, blank.high)
    return cells


def _fibonacci(blank: Blank) -> list[int]:
    """The Fibonacci word, which has the most borders and repeats."""
    shorter, word = [blank.low], [blank.low, blank.low + 1]
    while len(word) < blank.n:
        shorter, word = word, word + shorter
    return word[: blank.n]


def _thue_morse(blank: Blank) -> list[int]:
    """The Thue-Morse word, which defeats hashes modulo a power of two."""
    return [blank.low + place.bit_count() % 2 for place in range(blank.n)]


def _snake(row: int, column: int, width: int) -> bool:
    """Whether the cell is a wall: every other row is one, with a door at each end in turn."""
    return row % 2 == 1 and column != (width - 1 if row % 4 == 1 else 0)


def _narrow_band(blank: Blank) -> list[int]:
    """Values that lie close together, at any magnitude."""
    least = blank.rng.log_uniform(blank.low, blank.high)
    return blank.rng.integers(least, least + blank.rng.choice((1, 2, 5, 30)), blank.n)


def _common_factor(blank: Blank) -> list[int]:
    """Random multiples of one random number."""
    factor = blank.rng.log_uniform(1, max(blank.high // 2, 1)) + 1
    return [cell - cell % factor or factor for cell in blank.random(blank.n)]


def _triangular(blank: Blank) -> list[int]:
    """Values next to 1 + 2 + ... + k, where a formula with a square root changes its result."""
    sides = blank.rng.integers(0, math.isqrt(2 * max(blank.high, 0)), blank.n)
    return [k * (k + 1) // 2 + blank.rng.choice((-1, 0, 0, 1)) for k in sides]


def _sum_of_earlier(blank: Blank) -> list[int]:
    """Values next to a prefix sum of the latest array, as a budget that items just fit."""
    sums = list(itertools.accumulate(blank.earlier)) or blank.random(blank.n)
    return [total + blank.rng.choice((-1, 0, 0, 1)) for total in blank.rng.choices(sums, k=blank.n)]


def _near_bound(end: str) -> Pattern:
    """The pattern of values near the "top" or the "bottom" of their range."""
    near = Distribution(end, width=10)
    return Pattern(lambda b: near.values(b.rng, b.n, b.low, b.high), _ENDS, "numbers", singly=near)


def _near_zero(*widths: int) -> Pattern:
    """The pattern of values that lie within one of these distances of zero."""

    def fill(blank: Blank) -> list[int]:
        near = Distribution("simple", blank.rng.choice(widths))
        return near.values(blank.rng, blank.n, blank.low, blank.high)

    singly = Distribution("simple", max(widths))
    return Pattern(fill, (*_VALUES, "range end"), weight=0, singly=singly, is_shape=False)


def _colliding(keys: Callable[[int, int, int], list[int]]) -> Pattern:
    """The pattern of these hash keys. Stress never picks it, as it slows the reference too."""
    return Pattern(lambda b: keys(b.n, b.low, b.high), suits="numbers", weight=0)


def _word(fill: Callable[[Blank], list[int]]) -> Pattern:
    """A pattern that searches try only on letters, and that repeats some letters."""
    return Pattern(fill, suits="letters", breaks="distinct")


def _grid(is_marked: Callable[[int, int, int], bool]) -> Pattern:
    """The pattern with the second symbol wherever `is_marked(row, column, width)` is true."""

    def fill(blank: Blank) -> list[int]:
        marks = (is_marked(*divmod(place, blank.width), blank.width) for place in range(blank.n))
        return [blank.low + 1 if mark else blank.low for mark in marks]

    return Pattern(fill, ("grid",), breaks="distinct", weight=3)


def _for_stress(fill: Callable[[Blank], list[int]], weight: int = 6) -> Pattern:
    """A pattern of numbers that only stress uses, so it may change between releases."""
    return Pattern(fill, _VALUES, "numbers", weight=weight, is_shape=False)


PATTERNS: dict[str, Pattern] = {
    "random": Pattern(lambda b: b.random(b.n), _ANY),
    "greatest": Pattern(lambda b: [b.high] * b.n, _ANY, singly=Distribution("top", 1)),
    "least": Pattern(lambda b: [b.low] * b.n, _ANY, "numbers", singly=Distribution("bottom", 1)),
    "second least": Pattern(lambda b: [b.low + 1], _SINGLE),
    "middle": Pattern(lambda b: [(b.low + b.high) // 2], _SINGLE),
    "square root": Pattern(lambda b: [math.isqrt(max(b.high, 0))], _SINGLE),
    "prime": Pattern(_primes, ("number",), weight=0),
    "sorted": Pattern(lambda b: sorted(b.random(b.n)), _ORDERED),
    "reversed": Pattern(lambda b: sorted(b.random(b.n), reverse=True), _ORDERED, breaks="sorted"),
    "equal": Pattern(lambda b: [(b.low + b.high) // 2] * b.n, suits="numbers", breaks="distinct"),
    "few values": Pattern(lambda b: b.rng.choices(b.random(3), k=b.n), breaks="distinct"),
    "small": _near_bound("bottom"),
    "large": _near_bound("top"),
    "counting up": Pattern(_counting),
    "counting up from the second": Pattern(lambda b: _counting(b, 1), suits="numbers"),
    "counting down": Pattern(lambda b: _counting(b)[::-1], breaks="sorted"),
    "organ pipe": Pattern(lambda b: peaked(_ramp(b)), suits="numbers", breaks="sorted"),
    "valley": Pattern(lambda b: b.upside_down(peaked(_ramp(b))), suits="numbers", breaks="sorted"),
    "zigzag": Pattern(_zigzag, suits="numbers", breaks="sorted"),
    "alternating": Pattern(lambda b: repeated([b.low, b.high], b.n), _ORDERED, breaks="distinct"),
    "nearly sorted": Pattern(_nearly_sorted, suits="numbers"),
    "median killer": Pattern(_median_killer, suits="numbers", breaks="sorted"),
    "libstdc++ collisions": _colliding(collisions.for_libstdcxx),
    "Python dict collisions": _colliding(collisions.for_python_dict),
    "Python set collisions": _colliding(collisions.for_python_set),
    "primes": Pattern(_primes, suits="numbers", weight=0),
    "many divisors": Pattern(_many_divisors, _VALUES, "numbers", "distinct"),
    "one letter": _word(lambda b: [b.low] * b.n),
    "two letters": _word(lambda b: b.rng.integers(b.low, min(b.low + 1, b.high), b.n)),
    "last differs": Pattern(lambda b: _one_differs(b, b.n - 1), breaks="distinct"),
    "first differs": Pattern(lambda b: _one_differs(b, 0), breaks="distinct"),
    "middle differs": Pattern(lambda b: _one_differs(b, b.n // 2), breaks="distinct"),
    "periodic": Pattern(
        lambda b: repeated([b.low, b.low, b.high, *b.random(2)], b.n), breaks="distinct"
    ),
    "palindrome": _word(lambda b: mirrored(b.random((b.n + 1) // 2), b.n)),
    "Fibonacci": _word(_fibonacci),
    "Thue-Morse": _word(_thue_morse),
    "sparse": Pattern(_sparse, breaks="distinct"),
    "dense": Pattern(lambda b: b.upside_down(_sparse(b)), breaks="distinct"),
    "checkerboard": _grid(lambda row, column, width: (row + column) % 2 == 1),
    "stripes": _grid(lambda row, column, width: row % 2 == 1),
    "snake": _grid(_snake),
    "each once": Pattern(_each_once, weight=3, is_shape=False),
    "narrow band": _for_stress(_narrow_band),
    "common factor": _for_stress(_common_factor),
    "triangular": _for_stress(_triangular, weight=3),
    "sum of earlier": _for_stress(_sum_of_earlier),
    # These two are for programs that are slow on great values, and for shrinking.
    "near zero": _near_zero(3, 6, 12, 30),
    "tiny": _near_zero(1, 2, 2, 3, 3, 3, 4, 6),
    # Side by side, these two are the edges of a path, over and over.
    "all but the greatest": Pattern(
        lambda b: _counting(b._replace(high=max(b.high - 1, b.low))), weight=0, is_shape=False
    ),
    "all but the least": Pattern(
        lambda b: _counting(b._replace(low=min(b.low + 1, b.high))), weight=0, is_shape=False
    ),
}
