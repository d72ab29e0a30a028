"""The random number generator that draws use."""

from __future__ import annotations

import itertools
import math
import operator
import random
from collections.abc import Iterable, MutableSequence, Sequence
from typing import Any, TypeVar

_Item = TypeVar("_Item")
BATCH = 4096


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

    def choice(self, seq: Sequence[_Item]) -> _Item:  # type: ignore[override]
        return seq[self.randint(0, len(seq) - 1)]

    def below_each(self, limits: Sequence[int]) -> list[int]:
        """For each positive limit, an integer from 0 up to but not including it."""
        getrandbits, offsets = self.getrandbits, []
        for limit in limits:
            bits = limit.bit_length()
            while (offset := getrandbits(bits)) >= limit:
                pass
            offsets.append(offset)
        return offsets

    def many(self, items: Sequence[_Item], count: int) -> list[_Item]:
        """Independent choices."""
        chosen: list[_Item] = []
        for done in range(0, count, BATCH):
            chosen += self.choices(items, k=min(BATCH, count - done))
        return chosen

    def integers(self, low: int, high: int, count: int) -> list[int]:
        """Independent integers from `low` to `high`."""
        if count > 8 and high - low < 2**32:  # Beyond this `many` leaves gaps.
            return self.many(range(low, high + 1), count)
        return [self.randint(low, high) for _ in range(count)]

    def shuffle(self, x: MutableSequence[Any]) -> None:
        others = self.below_each(range(len(x), 1, -1))
        for last, other in zip(range(len(x) - 1, 0, -1), others, strict=True):
            x[last], x[other] = x[other], x[last]

    def distinct(self, items: Sequence[_Item], count: int) -> list[_Item]:
        """The items at `count` different places, as `sample` gives them."""
        total = len(items)
        if total > 21 + (4 ** math.ceil(math.log(count * 3, 4)) if count > 5 else 0):
            places: dict[int, None] = {}
            while missing := count - len(places):
                places.update(dict.fromkeys(self.below_each([total] * min(missing, BATCH))))
            return [items[place] for place in places]
        pool, chosen = list(items), []
        for place in self.below_each(range(total, total - count, -1)):
            chosen.append(pool[place])
            pool[place] = pool[-1]
            pool.pop()
        return chosen


class QuickRng(Rng):
    """For draws that are not stored. It takes remainders of long numbers, and never tries again."""

    def _numbers(self, limit: int, count: int) -> Iterable[int]:
        """Numbers so long that their remainders by `limit` or less are as good as even."""
        return map(self.getrandbits, itertools.repeat(limit.bit_length() + 12, count))

    def below_each(self, limits: Sequence[int]) -> list[int]:
        return list(map(operator.mod, self._numbers(max(limits, default=1), len(limits)), limits))

    def integers(self, low: int, high: int, count: int) -> list[int]:
        width = high - low + 1
        if width == 1:
            return [low] * count
        return [low + number % width for number in self._numbers(width, count)]

    def many(self, items: Sequence[_Item], count: int) -> list[_Item]:
        total = len(items)
        return [items[number % total] for number in self._numbers(total, count)]

    def shuffle(self, x: MutableSequence[Any]) -> None:
        """A long list is dealt into piles, and those are shuffled, three times over."""
        if len(x) < BATCH:
            return super().shuffle(x)
        items = x[:]
        for _ in range(3):
            count = min(math.isqrt(len(x)), BATCH // 2) + self.randint(0, 30)
            piles = [items[start::count] for start in range(count)]
            super().shuffle(piles)
            items = x[:0]
            for pile in piles:
                cut = self.randint(0, len(pile))
                items += pile[cut:]
                items += pile[:cut]
        x[:] = items

    def distinct(self, items: Sequence[_Item], count: int) -> list[_Item]:
        if len(items) > 2 * count:
            return super().distinct(items, count)
        pool = list(items)
        self.shuffle(pool)
        return pool[:count]
