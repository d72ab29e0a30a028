"""From times and memory at several sizes to a complexity, and to the largest size that fits."""

from __future__ import annotations

import itertools
import math
import statistics
from collections.abc import Sequence
from typing import Literal, NamedTuple

from cpjudge.model import Limits, Result, Verdict

LEAST_POINTS = 4
_NOISE_S = 0.002
_LEAST_CAPPED_RISE = 6  # Times the noise.
_QUICK_STEP_S = 1e-8  # About the least that reading one number takes.
_NOISE_MIB = 1.0
_WINDOW = 60  # Lower-order terms matter little within this factor of the largest figure.
# The power, and the fitted exponents that get its name. Caches steepen a real curve a little.
_CLASSES = {
    "1": (0.0, -0.1, 0.15),
    "sqrt n": (0.5, 0.42, 0.58),
    "n": (1.0, 0.75, 1.3),
    "n sqrt n": (1.5, 1.42, 1.58),
    "n^2": (2.0, 1.7, 2.45),
    "n^3": (3.0, 2.75, 3.45),
    "n^4": (4.0, 3.75, 4.45),
    "n^5": (5.0, 4.75, 5.45),
}
_WITH_LOG = {"1": "log n", "n": "n log n"}
# To take a millisecond at all, c^n must already rise faster than this power of n does.
_EXPONENTIAL_POWER = 6.5
_TOO_FEW = "too few sizes rose above the noise"
_HINT_OF_LOG = 1.05  # An exponent of n above this may hide a logarithm.
_OFFSET_STEPS = 8
# The most scatter of log cost in any curve that is named, and in one with a half power.
_MOST_SCATTER, _MOST_SQRT_SCATTER = 0.3, 0.12
_MOST_BEND = 0.12  # Between the slopes of a curve's two halves.
_NARROW = 1.25  # A pass and a failure this close make the largest size a measured one.

Pairs = Sequence[tuple[int, float]]  # A size, and what it costs beyond the smallest input.


class Point(NamedTuple):
    """One solution at one size."""

    size: int
    times_s: tuple[float, ...]
    memory_mib: float
    memory_is_upper_bound: bool = False
    checked: bool = False

    @property
    def cpu_s(self) -> float:
        """The least of its times, since other work on the machine only ever adds time."""
        return min(self.times_s)


class Fit(NamedTuple):
    complexity: str | None = None
    exponent: float | None = None
    doubt: str = ""  # Why there is no complexity.
    pairs: Pairs = ()  # What it was fitted to.
    predicts: bool = False  # The curve is smooth enough to extend, even if it has no name.

    @property
    def may_hide_a_log(self) -> bool:
        return self.complexity == "n" and (self.exponent or 0) > _HINT_OF_LOG


class Reach(NamedTuple):
    """The largest size that fits the limits."""

    size: int
    kind: Literal["measured", "extrapolated", "at least"]
    limited_by: str = ""  # `time`, `memory`, or the verdict of another failure.


class Curve(NamedTuple):
    points: tuple[Point, ...]  # By size.
    time: Fit
    memory: Fit
    reach: Reach | None
    end: tuple[int, Result] | None  # The smallest size that failed.
    is_capped: bool = False  # It reached the greatest size that it was allowed.


def base_time_s(points: Sequence[Point]) -> float:
    """Start-up, and whatever else the solution does for any input."""
    return min(point.cpu_s for point in points[:2])


def time_noise_s(points: Sequence[Point]) -> float:
    return max(_NOISE_S, base_time_s(points) / 2)


def time_pairs(points: Sequence[Point]) -> Pairs:
    """Each size with its time beyond start-up, where that is above the noise."""
    base_s = base_time_s(points)
    return _above_noise([(p.size, p.cpu_s - base_s) for p in points], time_noise_s(points))


def fit_time(points: Sequence[Point], went_all_the_way: bool = False) -> Fit:
    """Name the growth of time. A flat curve counts as constant only if it `went_all_the_way`."""
    if points and (pairs := time_pairs(points)):
        # The curve rests most on the upper half of the sizes, so their runs are counted.
        runs = [len(point.times_s) for point in points if point.size >= pairs[len(pairs) // 2][0]]
        # Compiling just in time costs a constant that the smallest inputs do not pay.
        return fit(pairs, base_time_s(points) / 3, runs=statistics.median_high(runs))
    if went_all_the_way:
        # Even the quickest linear work would have risen above the noise at the top size.
        would_show = points[-1].size * _QUICK_STEP_S > time_noise_s(points)
        if would_show and points[-1].size >= 10**5 * points[0].size:
            return Fit("1", 0.0)
    return Fit(doubt="its own work never rose above the noise")


def fit_memory(points: Sequence[Point]) -> Fit:
    """Name the growth of the memory that is used beyond the smallest input's."""
    if not points:
        return Fit()
    base_mib = _base_memory_mib(points)
    extra = [(p.size, 0 if p.memory_is_upper_bound else p.memory_mib - base_mib) for p in points]
    if pairs := _above_noise(extra, max(_NOISE_MIB, base_mib / 8)):
        return fit(pairs, least_points=3)
    return Fit(doubt="flat")


def fit(
    pairs: Pairs, most_offset: float = 0.0, least_points: int = LEAST_POINTS, runs: int = 2
) -> Fit:
    """Name the growth from the Theil-Sen slope of log cost against log size.

    A constant of up to `most_offset` is taken off first, if that makes the line straighter.
    `runs` is how many measurements stand behind a typical cost.
    """
    if len(pairs) < 2:
        return Fit(doubt=_TOO_FEW, pairs=pairs)
    # Every cost must stay above zero, to have a logarithm.
    most_offset = min(most_offset, 0.8 * min(cost for _, cost in pairs))
    offsets = [most_offset * step / _OFFSET_STEPS for step in range(_OFFSET_STEPS + 1)]
    if len(pairs) < LEAST_POINTS:  # So few points could be made straight by chance.
        offsets = [0.0]
    # The scatter comes first in each tuple, so this picks the straightest line.
    scatter, offset, exponent = min(_power_law(pairs, offset) for offset in offsets)
    logs = [(math.log(size), math.log(cost - offset)) for size, cost in pairs]
    (least_size, least_cost), (top_size, top_cost) = pairs[0], pairs[-1]
    rise, span = top_cost / least_cost, top_size / least_size  # How many times each has grown.
    if exponent > _EXPONENTIAL_POWER and len(pairs) >= 3 and rise > 8:
        return Fit("exponential", exponent, "", pairs, predicts=True)
    is_too_short = rise < 4 and span < 8  # Neither cost nor size has grown enough to show a slope.
    if len(pairs) < least_points or is_too_short:
        return Fit(None, exponent, _TOO_FEW, pairs)
    if scatter > _MOST_SCATTER:
        return Fit(None, exponent, "the figures follow no one curve", pairs)
    name = next((name for name, (_, low, high) in _CLASSES.items() if low <= exponent <= high), "")
    if name == "1" and span < 1000:  # It may be only the cost of compiling just in time.
        return Fit(None, exponent, _TOO_FEW, pairs)
    # One busy spell can tilt a curve whose sizes were each run only once.
    if runs < 2 and (not name or abs(exponent - _CLASSES[name][0]) > 0.2 or rise < 6):
        return Fit(None, exponent, "there was no time to repeat its runs", pairs)
    # A curve that is bending from one whole power toward the next passes through the half.
    if not name or ("sqrt" in name and (rise < 20 or scatter > _MOST_SQRT_SCATTER or _bends(logs))):
        return Fit(None, exponent, _ambiguity(exponent), pairs, predicts=True)
    # A logarithm changes the curve so little that it is named only after many runs.
    if runs > 3 and name in _WITH_LOG and _log_fits_clearly_better(logs, _CLASSES[name][0]):
        name = _WITH_LOG[name]
    return Fit(name, exponent, "", pairs, predicts=True)


def curve_of(
    points: Sequence[Point],
    end: tuple[int, Result] | None,
    limits: Limits,
    went_all_the_way: bool = False,
    passed_size: int = 0,
    is_capped: bool = False,
) -> Curve:
    """Fit time and memory. `passed_size` is that of the problem's cases, if it passed them."""
    time, memory = fit_time(points, went_all_the_way), fit_memory(points)
    time = _no_slower_than(time, memory)
    if is_capped and points:
        # So near the noise, a runtime that is warming up draws as good a curve as the work does.
        own_s = points[-1].cpu_s - base_time_s(points)
        if own_s < _LEAST_CAPPED_RISE * time_noise_s(points):
            time = Fit(doubt=_TOO_FEW)
    if time.complexity == "n sqrt n" and memory.pairs:  # A large tree set looks just the same.
        time = time._replace(complexity=None, doubt=_ambiguity(time.exponent or 0))
    if time.complexity is None and not memory.pairs:
        memory = Fit()  # It may only be that the sizes were small.
    # A checker or an interactor that gives out says nothing of the solution.
    own_end = None if end and end[1].verdict is Verdict.JE else end
    reach = _reach(points, own_end, limits, time, memory) if points else None
    if reach and reach.size < passed_size and not own_end:
        reach = Reach(passed_size, "at least")
    return Curve(tuple(points), time, memory, reach, end, is_capped)


def is_settled(curve: Curve, sweeps: int) -> bool:
    """Whether more runs are unlikely to change its names. Noise is behind most unusual ones."""
    if curve.time.complexity not in ("1", "n", "n^2", "n^3", "exponential"):
        return False
    needs_more = curve.time.may_hide_a_log or curve.memory.doubt == _TOO_FEW
    return sweeps > (3 if needs_more else 1)


def is_narrow(passed: int, failed: int) -> bool:
    """Whether a size that passed and one that failed are too close to try between them."""
    return failed <= passed + 1 or (passed > 50 and failed <= passed * _NARROW)


def _no_slower_than(time: Fit, memory: Fit) -> Fit:
    """The time's fit, raised to the memory's if that grows faster. Touching memory takes time."""
    if time.exponent is None or memory.complexity not in ("n^2", "n^3"):
        return time
    power = _CLASSES[memory.complexity][0]
    if len(time.pairs) >= LEAST_POINTS and time.exponent < power:
        return time._replace(complexity=memory.complexity, doubt="", predicts=True)
    return time


def _reach(
    points: Sequence[Point], end: tuple[int, Result] | None, limits: Limits, time: Fit, memory: Fit
) -> Reach:
    """The largest size that fits: measured if a failure is close above it, or else estimated."""
    top = points[-1].size
    cause = ""
    if end:
        causes = {Verdict.TLE: "time", Verdict.MLE: "memory", Verdict.OLE: "output"}
        cause = causes.get(end[1].verdict, str(end[1].verdict))
        # On an exponential curve, even a tenth more size is a large step in time.
        is_steep = time.complexity == "exponential" and end[0] > top * 1.1
        if end[0] == top + 1 or (is_narrow(top, end[0]) and not is_steep):
            return Reach(top, "measured", cause)
    guesses = {
        "time": _size_at(time, limits.time_s - base_time_s(points)),
        "memory": _size_at(memory, limits.memory_mib - _base_memory_mib(points)),
    }
    limit = min(guesses, key=lambda name: guesses[name])
    # Nothing is estimated without a curve to extend, or if neither limit caused the failure.
    if guesses[limit] == math.inf or not time.predicts or (end and cause not in guesses):
        return Reach(top, "at least", cause)
    size = int(guesses[limit])
    if end and size >= end[0]:  # That size failed, so take the geometric mean of pass and failure.
        size, limit = math.isqrt(top * end[0]), cause
    rounded = size - size % 10 ** max(0, len(str(size)) - 2)  # Down, to two significant digits.
    return Reach(max(top, rounded), "extrapolated", limit)


def _size_at(found: Fit, cost: float) -> float:
    """Where the curve reaches `cost`, going on from its last points.

    It is infinite if the curve is too flat or too short to tell.
    """
    if found.exponent is None or found.exponent < 0.25 or len(found.pairs) < 3 or cost <= 0:
        return math.inf
    last = found.pairs[-3:]
    if found.complexity == "exponential":
        rate = _slope([(size, math.log(spent)) for size, spent in found.pairs])
        return statistics.median(size + math.log(cost / spent) / rate for size, spent in last)
    root = 1 / found.exponent
    return statistics.median(size * math.pow(cost / spent, root) for size, spent in last)


def _base_memory_mib(points: Sequence[Point]) -> float:
    # A figure at the launcher's floor says only that the program is small.
    return 1.0 if points[0].memory_is_upper_bound else min(point.memory_mib for point in points)


def _above_noise(pairs: Pairs, noise: float) -> Pairs:
    """The pairs at the largest sizes, down to the first that is lost in the noise.

    So a spike at a small size counts for nothing.
    """
    # Costs far below the largest are dropped too, unless the fit would have too few.
    least = max(noise, pairs[-1][1] / _WINDOW)
    kept = list(itertools.takewhile(lambda pair: pair[1] >= noise, reversed(pairs)))
    return [pair for rank, pair in enumerate(kept) if pair[1] >= least or rank < LEAST_POINTS][::-1]


def _power_law(pairs: Pairs, offset: float) -> tuple[float, float, float]:
    """For cost = offset + factor * size^exponent: the scatter of log cost, offset and exponent."""
    logs = [(math.log(size), math.log(cost - offset)) for size, cost in pairs]
    exponent = _slope(logs)
    level = statistics.median(y - exponent * x for x, y in logs)
    modelled = (offset + math.exp(level + exponent * x) for x, _ in logs)
    errors = [math.log(cost / model) for (_, cost), model in zip(pairs, modelled, strict=True)]
    if len(errors) >= 6:  # One size may have been unlucky in every run.
        errors.remove(max(errors))
    return statistics.pstdev(errors), offset, exponent


def _bends(logs: Sequence[tuple[float, float]]) -> bool:
    """Whether the lower and the upper half of the curve have different slopes."""
    half = len(logs) // 2
    return abs(_slope(logs[: half + 1]) - _slope(logs[half - 1 :])) > _MOST_BEND


def _ambiguity(exponent: float) -> str:
    if 1.3 < exponent < 1.7:  # The gap between n and n^2 in `_CLASSES`.
        return (
            f"an exponent of {exponent:.2f} could be n sqrt n, or n or n log n on data that "
            "outgrows the processor's caches"
        )
    return f"an exponent of {exponent:.2f} could be several things"


def _log_fits_clearly_better(logs: Sequence[tuple[float, float]], power: float) -> bool:
    """Whether `n^power * log n` leaves far less scatter than `n^power` does."""
    if len(logs) < 6 or logs[0][0] <= 0:  # At size 1, log n is 0 and has no logarithm itself.
        return False
    plain = statistics.pstdev([y - power * x for x, y in logs])
    with_log = statistics.pstdev([y - power * x - math.log(x) for x, y in logs])
    # If the plain power already fits to within 4%, no logarithm is needed.
    return plain > 0.04 and plain > 3 * with_log


def _slope(points: Sequence[tuple[float, float]]) -> float:
    """The Theil-Sen slope: the median of the slopes between all pairs of points."""
    pairs = itertools.combinations(points, 2)
    return statistics.median((y2 - y1) / (x2 - x1) for (x1, y1), (x2, y2) in pairs)
