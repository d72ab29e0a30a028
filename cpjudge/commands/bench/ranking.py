"""Medians, their intervals, and ranks that are shared unless the samples prove a difference."""

from __future__ import annotations

import functools
import itertools
import math
import statistics
from collections.abc import Mapping, Sequence
from typing import NamedTuple

MARGIN = 0.05  # Two copies of one file can differ by a few percent, from memory layout alone.
RESOLUTION_S = 1e-4
SIGNIFICANCE = 0.025  # One-sided, so it matches the confidence below.
CONFIDENCE = 0.95
_LEAST_S = 1e-6
_FIRST_IO_S = 1e-3  # At most this goes to reading and printing anything at all.
_TRIMMED = 0.2  # From each end.


class Samples(NamedTuple):
    """CPU time in each round: of a solution, and of an empty program that starts the same way."""

    total_s: Sequence[float]
    startup_s: Sequence[float]

    @property
    def own_s(self) -> list[float]:
        return [total - start for total, start in zip(self.total_s, self.startup_s, strict=True)]

    @property
    def blur_s(self) -> float:
        """How much work could pass for a difference in start-up."""
        return RESOLUTION_S + MARGIN * statistics.median(self.startup_s)


class Interval(NamedTuple):
    low: float
    high: float
    confidence: float  # Under CONFIDENCE with fewer than six samples.


def median_interval(values: Sequence[float]) -> Interval:
    """The sign test's interval: two order statistics, valid for any shape of noise."""
    ordered, count = sorted(values), len(values)
    # `outside` is the chance that the true median lies outside the values that are left, once
    # `dropped` are taken from each end. As many are taken as the confidence allows.
    dropped, outside = 0, 2 / 2**count
    while (wider := outside + 2 * math.comb(count, dropped + 1) / 2**count) <= 1 - CONFIDENCE:
        dropped, outside = dropped + 1, wider
    return Interval(ordered[dropped], ordered[-1 - dropped], 1 - outside)


def doubt_that_positive(values: Sequence[float]) -> float:
    """The one-sided p-value of the Tukey-McLaughlin test, a t-test on the trimmed mean."""
    ordered, count = sorted(values), len(values)
    if count < 2:
        return 1.0
    cut = int(_TRIMMED * count)
    kept = ordered[cut : count - cut]
    winsorized = [kept[0]] * cut + kept + [kept[-1]] * cut
    centre, mean = math.fsum(winsorized) / count, math.fsum(kept) / len(kept)
    squares = math.fsum((value - centre) ** 2 for value in winsorized)
    error = math.sqrt(squares / (len(kept) * (len(kept) - 1)))
    # With no spread among the values, the sign of their mean settles it.
    if not error:
        return 0.0 if mean > 0 else 1.0
    return student_tail(mean / error, len(kept) - 1)


def student_tail(t: float, freedom: int) -> float:
    """P(T > t), by the finite series that a whole number of degrees of freedom allows."""
    angle = math.atan(t / math.sqrt(freedom))
    is_odd = freedom % 2
    term, total = math.cos(angle) if is_odd else 1.0, 0.0
    for power in range(is_odd, freedom - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    series = math.sin(angle) * total
    within = 2 / math.pi * (angle + series) if is_odd else series  # P(|T| < t), for t > 0.
    return (1 - within) / 2


def doubt_that_slower(slow: Samples, fast: Samples) -> float:
    """The p-value for more than MARGIN more work, from the rounds that both ran in."""
    blur_s = max(slow.blur_s, fast.blur_s)
    # Noise multiplies a run's whole time, so compare logarithms, with one start-up put back.
    startup_s = max(statistics.median(slow.startup_s), statistics.median(fast.startup_s))

    def log_total(own_s: float) -> float:
        # Noise can make `own_s` negative, so the floors keep the logarithm from being extreme.
        return math.log(max(own_s + startup_s, startup_s / 4, _LEAST_S))

    # Pairing by round cancels slow drift in the machine's speed.
    pairs = zip(slow.own_s, fast.own_s, strict=False)
    return doubt_that_positive(
        [log_total(a) - log_total(b + MARGIN * abs(b) + blur_s) for a, b in pairs]
    )


def is_only_startup(samples: Samples) -> bool:
    """Whether the solution cannot be told apart from the empty program."""
    startup_s = statistics.median(samples.startup_s)
    # Reading and printing anything at all costs a little more than the empty program does.
    if statistics.median(samples.own_s) < RESOLUTION_S + min(startup_s / 4, _FIRST_IO_S):
        return True
    if min(samples.total_s) > 2 * max(samples.startup_s) + RESOLUTION_S:
        return False  # Plain to see, even from too few rounds for the test.
    empty_program = Samples(samples.startup_s, samples.startup_s)
    return doubt_that_slower(samples, empty_program) > SIGNIFICANCE


def medians_s(samples: Mapping[str, Samples]) -> dict[str, float]:
    """Each one's median own work, with every round scaled to the machine's median speed.

    On a machine that has a fast and a slow state, plain medians can land in different ones.
    """
    # By round, how far each solution's log time was from its own mean.
    offsets: dict[int, list[float]] = {}
    for times in samples.values():
        logs = [math.log(max(total_s, _LEAST_S)) for total_s in times.total_s]
        level = statistics.fmean(logs)
        for number, value in enumerate(logs):
            offsets.setdefault(number, []).append(value - level)
    slowness = [math.exp(statistics.median(found)) for found in offsets.values()]
    return {
        name: statistics.median(slowness)
        * statistics.median(own / slow for own, slow in zip(times.own_s, slowness, strict=False))
        for name, times in samples.items()
    }


def ranks(samples: Mapping[str, Samples]) -> dict[str, int]:
    """Each name's rank, the least own work first. They run 1, 1, 3; equals never differ."""
    names = sorted(samples, key=medians_s(samples).__getitem__)

    @functools.cache
    def doubt(fast: int, slow: int) -> float:
        return doubt_that_slower(samples[names[slow]], samples[names[fast]])

    rank_at = [1] * len(names)  # By place in `names`. Places count from 0, and ranks from 1.
    groups = [range(len(names))]  # Runs of places that share a rank, and may yet be cut.
    while groups:
        group = groups.pop()
        # "No different" is not transitive, so a group with any proven difference is cut where
        # neighbours differ the most. That keeps equals together beside a noisy solution.
        pairs = itertools.product(group, reversed(group))
        proven = next(((a, b) for a, b in pairs if a < b and doubt(a, b) <= SIGNIFICANCE), None)
        if proven:
            cut = min(range(proven[0] + 1, proven[1] + 1), key=lambda at: doubt(at - 1, at))
            # No one loses first place until it is proven slower than one who keeps it.
            while not group.start and all(doubt(at, cut) > SIGNIFICANCE for at in range(cut)):
                cut += 1
            groups += [range(group.start, cut), range(cut, group.stop)]
            rank_at[cut : group.stop] = [cut + 1] * (group.stop - cut)
    return dict(zip(names, rank_at, strict=True))
