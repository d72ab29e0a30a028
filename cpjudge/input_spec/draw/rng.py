"""The random number generator that draws use."""

from __future__ import annotations

import itertools
import math
import random
from collections.abc import Iterable, MutableSequence, Sequence
from typing import Any, TypeVar

_Item = TypeVar("_Item")


class Rng(random.Random):
    """Gives the same results as Python 3.11's Random, but faster.

    Stored cases depend on these results, and Python does not promise to keep its own.
    """

    def randint(self, a: int, b: int) -> int:
        width = b - a + 1
        if width <= 0:
            raise ValueError(f"no integer lies in {a}..{b}")
        bits = width.bit_length()
        while (offset := self.getrandbits(bits)) >= width:
            pass
        return a + offset

    def log_uniform(self, low: int, high: int) -> int:
        """An integer that is as likely to be within 10 of `low` as to be 10 to 100 above it."""
        # Choose how many bits the distance from `low` has, and then a distance with so many.
        power = 2 ** self.randint(0, (high - low).bit_length())
        return self.randint(low + power // 2, min(high, low + power - 1))

    def choice(self, seq: Sequence[_Item]) -> _Item:  # type: ignore[override]
        return seq[self.randint(0, len(seq) - 1)]

    def weighted(self, weights: dict[_Item, int]) -> _Item:
        return self.choices(list(weights), list(weights.values()))[0]

    def below_each(self, limits: Iterable[int]) -> list[int]:
        """For each positive limit, an integer from 0 up to but not including it."""
        getrandbits, offsets = self.getrandbits, []
        for limit in limits:
            bits = limit.bit_length()
            while (offset := getrandbits(bits)) >= limit:
                pass
            offsets.append(offset)
        return offsets

    def integers(self, low: int, high: int, count: int) -> list[int]:
        """Independent integers from `low` to `high`."""
        # Stored cases depend on which of the two ways is taken, since they give different values.
        if count <= 8 or high - low >= 2**32:  # Scaling a float to a wider range leaves gaps.
            return [self.randint(low, high) for _ in range(count)]
        fraction, width = self.random, float(high - low + 1)
        return [low + math.floor(fraction() * width) for _ in itertools.repeat(None, count)]

    def shuffle(self, x: MutableSequence[Any]) -> None:
        others = self.below_each(range(len(x), 1, -1))
        for last, other in zip(range(len(x) - 1, 0, -1), others, strict=True):
            x[last], x[other] = x[other], x[last]

    def distinct(self, items: Sequence[_Item], count: int) -> list[_Item]:
        """The items at `count` different places, as `sample` gives them."""
        total = len(items)
        # `sample` copies the items only if that takes less memory than a set of the places.
        set_size = 21 + (4 ** math.ceil(math.log(count * 3, 4)) if count > 5 else 0)
        if total > set_size:
            places: dict[int, None] = {}
            while missing := count - len(places):
                places.update(dict.fromkeys(self.below_each([total] * missing)))
            return [items[place] for place in places]
        pool, chosen = list(items), []
        for place in self.below_each(range(total, total - count, -1)):
            chosen.append(pool[place])
            pool[place] = pool[-1]
            pool.pop()
        return chosen
