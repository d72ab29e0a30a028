"""Telling and finding prime numbers."""

from __future__ import annotations

import functools
import math

_BASES = (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41)
_PRODUCT = math.prod(_BASES)


def is_prime(number: int) -> bool:
    """Whether it is prime, by the Miller-Rabin test. These bases are exact below 3*10^24."""
    # An expression may give a Fraction, and one that is not whole is no prime.
    if number <= _BASES[-1] or number.denominator != 1:
        return number in _BASES
    number = int(number)
    if math.gcd(number, _PRODUCT) > 1:
        return False
    twos = ((number - 1) & (1 - number)).bit_length() - 1  # How often 2 divides number - 1.
    for base in _BASES[:4] if number < 3 * 10**9 else _BASES:  # Small numbers need four.
        power = pow(base, number >> twos, number)
        if power != 1:
            for _ in range(twos):
                if power == number - 1:
                    break
                power = power * power % number
            else:
                return False
    return True


@functools.lru_cache(maxsize=4096)
def _first_prime(start: int, end: int, step: int) -> int | None:
    """The first prime from `start` to `end`, both included. `step` is 1 or -1."""
    return next(filter(is_prime, range(start, end + step, step)), None)


def made_prime(cells: list[int], low: int, high: int, distinct: bool) -> list[int]:
    """For each cell the nearest prime below it, or else above. May raise ArithmeticError."""
    low = max(low, 2)
    primes: list[int] = []
    skip_to: dict[tuple[int, int], int] = {}  # Where to go on from a prime that is taken.

    def free(start: int, end: int, step: int) -> int | None:
        """The first prime from `start` to `end` that no earlier cell has taken."""
        passed = []  # Later searches jump over all of these taken primes in one step.
        while (prime := _first_prime(start, end, step)) and (prime, step) in skip_to:
            passed.append((prime, step))
            start = skip_to[prime, step]
        skip_to.update(dict.fromkeys(passed, start))
        return prime

    for cell in cells:
        if not (prime := free(cell, low, -1) or free(max(cell, low), high, 1)):
            raise ArithmeticError("the range holds too few primes")
        if distinct:
            skip_to[prime, -1], skip_to[prime, 1] = prime - 1, prime + 1
        primes.append(prime)
    return primes
