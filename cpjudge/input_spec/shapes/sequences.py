"""The shapes of an array, a string, a grid, or one variable over the passes of a repeat."""

from __future__ import annotations

import contextlib
import itertools
import math
from collections.abc import Callable

from cpjudge.input_spec.draw import structures
from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.nodes import clamp
from cpjudge.input_spec.primes import made_prime
from cpjudge.input_spec.shapes import collisions

_NARROW = 10  # How many values are `small`, or `large`.
_PRIMES = (2, 3, 2, 5, 2, 3, 7, 2, 11, 13, 3, 17, 5, 19, 2, 23, 29, 31, 7, 37, 41, 43, 47)


def _ramp(count: int, low: int, high: int) -> list[int]:
    """Evenly spaced, from the least to the greatest."""
    return [low + (high - low) * place // max(count - 1, 1) for place in range(count)]


def _repeated(cells: list[int], count: int) -> list[int]:
    return (cells * (count // len(cells) + 1))[:count]


def _counting(count: int, start: int, low: int, high: int) -> list[int]:
    return [low + (start + place) % (high - low + 1) for place in range(count)]


def _organ_pipe(count: int, low: int, high: int) -> list[int]:
    ramp = _ramp(count, low, high)
    return ramp[::2] + ramp[1::2][::-1]


def _zigzag(count: int, low: int, high: int) -> list[int]:
    ramp = _ramp(count, low, high)
    return [ramp[~(place // 2) if place % 2 else place // 2] for place in range(count)]


def _nearly_sorted(rng: Rng, count: int, low: int, high: int) -> list[int]:
    cells = _ramp(count, low, high)
    for _ in range(3):
        i, j = rng.integers(0, count - 1, 2)
        cells[i], cells[j] = cells[j], cells[i]
    return cells


def _median_killer(count: int, low: int, high: int) -> list[int]:
    """Musser's sequence, on which a quicksort that takes the median of three is quadratic."""
    half = count // 4 * 2
    ranks = [half + i - 1 if i % 2 else i for i in range(half)]
    ranks += [*range(1, 2 * half, 2), *range(2 * half, count)]
    ramp = _ramp(count, low, high)
    return [ramp[rank] for rank in ranks]


def _primes(count: int, low: int, high: int) -> list[int]:
    """The greatest ones, which take trial division longest."""
    with contextlib.suppress(ArithmeticError):
        return _repeated(made_prime([high] * min(count, 50), low, high, True), count)
    return [high] * count


def _many_divisors(high: int) -> int:
    number = 1
    for prime in _PRIMES:
        number *= prime if number * prime <= high else 1
    return number


def _sparse(rng: Rng, count: int, low: int, high: int) -> list[int]:
    cells = [low] * count
    for place in rng.integers(0, count - 1, count // 10):
        cells[place] = rng.randint(low, high)
    return cells


def _palindrome(rng: Rng, count: int, low: int, high: int) -> list[int]:
    half = rng.integers(low, high, (count + 1) // 2)
    return half + half[: count // 2][::-1]


# Each takes a random source, a count and the bounds. What it gives is then held to the bounds.
SEQUENCES: dict[str, Callable[[Rng, int, int, int], list[int]]] = {
    "random": lambda rng, n, low, high: rng.integers(low, high, n),
    "greatest": lambda rng, n, low, high: [high] * n,
    "least": lambda rng, n, low, high: [low] * n,
    "sorted": lambda rng, n, low, high: sorted(rng.integers(low, high, n)),
    "reversed": lambda rng, n, low, high: sorted(rng.integers(low, high, n), reverse=True),
    "equal": lambda rng, n, low, high: [(low + high) // 2] * n,
    "few values": lambda rng, n, low, high: rng.many(rng.integers(low, high, 3), n),
    "small": lambda rng, n, low, high: rng.integers(low, min(low + _NARROW - 1, high), n),
    "large": lambda rng, n, low, high: rng.integers(max(high - _NARROW + 1, low), high, n),
    "counting up": lambda rng, n, low, high: _counting(n, 0, low, high),
    "counting up from the second": lambda rng, n, low, high: _counting(n, 1, low, high),
    "counting down": lambda rng, n, low, high: _counting(n, 0, low, high)[::-1],
    "organ pipe": lambda rng, n, low, high: _organ_pipe(n, low, high),
    "valley": lambda rng, n, low, high: [low + high - c for c in _organ_pipe(n, low, high)],
    "zigzag": lambda rng, n, low, high: _zigzag(n, low, high),
    "alternating": lambda rng, n, low, high: _repeated([low, high], n),
    "nearly sorted": _nearly_sorted,
    "median killer": lambda rng, n, low, high: _median_killer(n, low, high),
    "libstdc++ collisions": lambda rng, *rest: collisions.for_libstdcxx(*rest),
    "Python dict collisions": lambda rng, *rest: collisions.for_python_dict(*rest),
    "Python set collisions": lambda rng, *rest: collisions.for_python_set(*rest),
    "primes": lambda rng, n, low, high: _primes(n, low, high),
    "many divisors": lambda rng, n, low, high: [_many_divisors(high)] * n,
    "one letter": lambda rng, n, low, high: [low] * n,
    "two letters": lambda rng, n, low, high: rng.integers(low, min(low + 1, high), n),
    "last differs": lambda rng, n, low, high: [low] * (n - 1) + [high],
    "first differs": lambda rng, n, low, high: [high] + [low] * (n - 1),
    "middle differs": lambda rng, n, low, high: [low] * (n // 2) + [high] + [low] * ((n - 1) // 2),
    "periodic": lambda rng, n, low, high: _repeated(
        [low, low, high, *rng.integers(low, high, 2)], n
    ),
    "palindrome": _palindrome,
    "Fibonacci": lambda rng, n, low, high: structures.fibonacci_word(low, low + 1, n),
    "Thue-Morse": lambda rng, n, low, high: structures.thue_morse(low, low + 1, n),
    "sparse": _sparse,
    "dense": lambda rng, n, low, high: [low + high - c for c in _sparse(rng, n, low, high)],
}
# Whether a cell of a grid has the second symbol, by its row, its column and the grid's width.
GRIDS: dict[str, Callable[[int, int, int], bool]] = {
    "checkerboard": lambda row, column, width: (row + column) % 2 == 1,
    "stripes": lambda row, column, width: row % 2 == 1,
    "snake": lambda row, column, width: row % 2 == 1 and column != (width - 1) * (row % 4 == 1),
}
# The shapes of one number.
NUMBERS: dict[str, Callable[[Rng, int, int], int]] = {
    "random": lambda rng, low, high: rng.randint(low, high),
    "greatest": lambda rng, low, high: high,
    "least": lambda rng, low, high: low,
    "second least": lambda rng, low, high: low + 1,
    "middle": lambda rng, low, high: (low + high) // 2,
    "square root": lambda rng, low, high: math.isqrt(max(high, 0)),
    "prime": lambda rng, low, high: _primes(1, low, high)[0],
    "many divisors": lambda rng, low, high: _many_divisors(high),
}


def cells_shaped(rng: Rng, word: str, count: int, width: int, low: int, high: int) -> list[int]:
    """`width` is that of a grid's rows."""
    if is_marked := GRIDS.get(word):
        places = map(divmod, range(count), itertools.repeat(width))
        cells = [low + is_marked(row, column, width) for row, column in places]
    else:
        cells = SEQUENCES[word](rng, count, low, high)
    is_within = low <= min(cells) and max(cells) <= high
    return cells if is_within else [clamp(cell, low, high) for cell in cells]
