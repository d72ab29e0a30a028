"""Sharing a search's time between sizes, since one large input can cost more than all others."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from typing import Literal

SizeClass = Literal["small", "medium", "large", "largest"]

# Of all the time that rounds have taken. Small inputs have the rest, and are never passed over.
_SHARES: dict[SizeClass, float] = {"medium": 0.2, "large": 0.1, "largest": 0.2}
_SLACK = 0.04  # Of the budget. With it, nothing is passed over unless it costs real time.
_REFUSED_WEIGHT = 4  # The time that goes to invalid inputs counts this many times.
_LARGE: tuple[SizeClass, ...] = ("large", "largest")


class TimeShares:
    def __init__(self, budget_s: float) -> None:
        """Share out `budget_s`. If that is infinite, every size always has time left."""
        self._slack_s = _SLACK * budget_s
        self._total_s = 0.0
        self._spent_s: defaultdict[SizeClass, float] = defaultdict(float)
        self._started: Counter[SizeClass] = Counter()
        self._ended: Counter[SizeClass] = Counter()

    def must_wait(self, size_class: SizeClass) -> bool:
        """Whether such an input must wait until the first large one shows what they cost."""
        if size_class not in _LARGE or math.isinf(self._slack_s):
            return False
        return any(self._started[each] and not self._ended[each] for each in _LARGE)

    def start(self, size_class: SizeClass) -> bool:
        """Whether there is time for another such input. If so, it counts as under way."""
        if size_class != "small" and (ended := self._ended[size_class]):
            # Those still under way are taken to cost the mean of those that have ended.
            expected_s = self._spent_s[size_class] * self._started[size_class] / ended
            if expected_s > _SHARES[size_class] * self._total_s + self._slack_s:
                return False
        self._started[size_class] += 1
        return True

    def end(self, size_class: SizeClass, took_s: float, is_refused: bool) -> None:
        """Count the time of an input that `start` allowed."""
        self._ended[size_class] += 1
        self._total_s += took_s
        self._spent_s[size_class] += took_s * (_REFUSED_WEIGHT if is_refused else 1)
