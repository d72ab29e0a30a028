"""Growing the input for each solution, within a budget, until its growth can be named."""

from __future__ import annotations

import itertools
import math
from collections.abc import Sequence

from cpjudge.errors import JudgeError
from cpjudge.execution.commands import NEAR_LIMIT_FACTOR, limits_for
from cpjudge.model import Case, Result, Solution, Verdict
from cpjudge.workflows.bench import growth
from cpjudge.workflows.bench.growth import Curve, Point
from cpjudge.workflows.bench.ladder import LARGEST_SIZE, Ladder, rung
from cpjudge.workflows.bench.timing import Clock, job_for, ran_well
from cpjudge.workflows.context import Context

_FIRST_SIZE = 4
_WANTED_POINTS = 7
_REPEATS = 3
_MOST_REPEATS = 7
_INPUTS_SHARE = 0.25  # Of the budget, for making inputs.
_LONGEST_RUN_SHARE = 0.07  # Of a solution's time: the climb ends after a run this long.
_CLEAR_OF_NOISE = 12
_SLOW_START_S = 0.01
_SHORT_RUN_S = 0.05
_CLOSE_ENOUGH = 1.02
# Any other finding is so often the work of noise that it gets more runs.
_PLAIN = ("1", "n", "n^2", "n^3", "exponential")


class Climber:
    """One solution's way up the ladder."""

    def __init__(
        self,
        context: Context,
        clock: Clock,
        ladder: Ladder,
        solution: Solution,
        passed_size: int,
        debug: bool,
    ) -> None:
        self._passed_size = passed_size
        self.solution = solution
        self.failure: tuple[Case, Result] | None = None  # The smallest.
        self._context, self._clock, self._ladder = context, clock, ladder
        self._limits = limits_for(solution.program.language, context.problem.limits, debug)
        self._points: dict[int, Point] = {}
        self._cases: dict[int, Case] = {}
        self._tried: set[int] = set()
        self._given_up_at = math.inf  # A size that was cut short, within the real limit perhaps.
        self._went_all_the_way = False
        self._until_s = 0.0  # What the clock will show when this turn is over.

    @property
    def points(self) -> list[Point]:
        return [self._points[size] for size in sorted(self._points)]

    @property
    def fault(self) -> tuple[Case, Result] | None:
        """A wrong answer or a crash on an input that the problem allows."""
        if self.failure and self.failure[1].verdict in (Verdict.WA, Verdict.RE):
            return self.failure if self._ladder.is_valid(self.failure[0]) else None
        return None

    def curve(self) -> Curve:
        end = self.failure and (self.failure[0].size or 0, self.failure[1])
        return growth.curve_of(
            self.points, end, self._limits, self._went_all_the_way, self._passed_size
        )

    def climb(self, allowed_s: float) -> None:
        """Go up until a run is long, and then fill in the sizes that the fit will use."""
        self._until_s = self._clock.left_s - allowed_s
        longest_s = allowed_s * _LONGEST_RUN_SHARE
        first = max(self._ladder.least, min(_FIRST_SIZE, self._ladder.bound or _FIRST_SIZE))
        if first not in self._tried:
            self._try(first)
        while self._points and self._left_s > 0 and (size := self._next_size(longest_s)):
            self._try(size, max(5 * longest_s, 12 * self.points[0].cpu_s))
            if self._points and len(growth.time_pairs(self.points)) == 1:
                self._run(self._cases[self.points[-1].size])  # The first rise may be only a spike.
        while self._points and self._left_s > 0 and (size := self._widest_gap()):
            self._try(size)

    def steady(self, repeats: int, under_s: float = math.inf) -> None:
        """Run again at each size that the fit uses and that has fewer than `repeats` times."""
        points = self.points
        used = {size for size, _ in growth.time_pairs(points)} if points else set()
        for point in points:
            is_wanted = (point.size in used or point in points[:2]) and point.size in self._points
            is_affordable = point.cpu_s < min(under_s, self._clock.left_s)
            if is_wanted and is_affordable and len(point.times_s) < repeats:
                self._run(self._cases[point.size])

    def approach_limit(self) -> bool:
        """One run near the largest size that fits, if there is time. Returns whether it ran."""
        curve = self.curve()
        if (reach := curve.reach) is None:
            return False
        top, failed = curve.points[-1], curve.end[0] if curve.end else 0
        cost_s = self._limits.time_s * NEAR_LIMIT_FACTOR
        if reach.kind == "extrapolated":
            is_steep = curve.time.complexity == "exponential"
            step = max(top.size + 1, round(top.size * (1.05 if is_steep else 1.18)))
            size = max(rung(reach.size * (0.97 if is_steep else 0.92)), step)
            size = _between(top.size, failed) if 0 < failed <= size else size
        elif failed and reach.limited_by != "time" and failed > top.size * _CLOSE_ENOUGH + 1:
            size, cost_s = _between(top.size, failed), top.cpu_s  # Such an edge is a sharp one.
        elif failed and reach.kind == "at least":
            size = _between(top.size, failed)
        else:
            return False
        left_s = self._clock.left_s - 2 * cost_s
        if size in self._tried or left_s < 0 or not self._ladder.can_make(size, left_s / 4):
            return False
        self._try(size)
        return True

    @property
    def _left_s(self) -> float:
        return self._clock.left_s - self._until_s

    def _next_size(self, longest_s: float) -> int | None:
        points = self.points
        top, noise_s = points[-1], growth.time_noise_s(points)
        own_s = [max(point.cpu_s - growth.base_time_s(points), noise_s / 8) for point in points]
        if own_s[-1] > max(longest_s, min(_CLEAR_OF_NOISE * noise_s, 3 * longest_s)):
            return None
        if own_s[-1] < noise_s:
            is_a_number = top.size > 1000 and self._cases[top.size].input.size < top.size
            is_slow_to_start = points[0].cpu_s > _SLOW_START_S
            factor = 16.0 if is_a_number else 4.0 if is_slow_to_start else 2.0
            if len(points) > 1:  # Up to a size that it has passed, long strides are safe.
                factor = max(factor, min(16, self._passed_size / top.size))
        else:  # Aim at three times the work.
            rise = math.log(own_s[-1] / own_s[-2]) if len(points) > 1 else 0
            exponent = rise and rise / math.log(top.size / points[-2].size)
            factor = 3 ** (1 / max(exponent, 1))
        size = max(top.size + 1, rung(top.size * factor))
        failed = min(self._given_up_at, (self.failure and self.failure[0].size) or math.inf)
        if size >= failed:
            is_close = growth.is_narrow(top.size, int(failed))
            size = _between(top.size, int(failed))
            return None if is_close or size in self._tried else size
        while size in self._tried and size < 2 * top.size:  # The spec may skip some sizes.
            size = max(size + 1, rung(size * 1.1))
        for_inputs_s = self._clock.seconds * _INPUTS_SHARE - self._ladder.spent_s
        if (
            size in self._tried
            or size > LARGEST_SIZE
            or not self._ladder.can_make(size, for_inputs_s)
        ):
            self._went_all_the_way = size not in self._tried
            return None
        return size

    def _widest_gap(self) -> int | None:
        used = [size for size, _ in growth.time_pairs(self.points)]
        if not used or len(used) >= _WANTED_POINTS:
            return None
        below = [size for size in sorted(self._points) if size < used[0]]
        gaps = sorted(itertools.pairwise(below[-1:] + used), key=lambda gap: gap[0] / gap[1])
        middles = ((_between(low, high), low, high) for low, high in gaps)
        return next(
            (m for m, low, high in middles if low < m < high and m not in self._tried), None
        )

    def _try(self, size: int, most_s: float = math.inf) -> None:
        self._tried.add(size)
        started_s = self._clock.left_s
        try:
            case = self._ladder.case(size)
        except JudgeError:
            if not self._points:
                raise
            self._given_up_at = min(self._given_up_at, size)
            return
        finally:
            self._until_s -= started_s - self._clock.left_s  # Inputs are shared, so not charged.
        if case.size is not None and case.size not in self._points:
            self._cases[case.size] = case
            self._run(case, most_s)

    def _run(self, case: Case, most_s: float = math.inf) -> None:
        size = case.size or 0
        limits = self._context.problem.limits
        is_capped = most_s < limits.time_s
        job = job_for(self._context, self.solution, case)._replace(second_chance=False)
        result = self._clock.run(
            job._replace(limits=limits._replace(time_s=min(most_s, limits.time_s)))
        )
        if ran_well(result):
            earlier = self._points[size].times_s if size in self._points else ()
            self._points[size] = Point(
                size,
                (*earlier, result.cpu_s or 0),
                result.memory_mib or 0,
                result.memory_is_floor,
                result.verdict is Verdict.AC,
            )
        elif result.verdict is Verdict.TLE and size in self._points:
            pass  # It has shown that it can fit.
        elif result.verdict is Verdict.TLE and is_capped:
            self._given_up_at = min(self._given_up_at, size)
        elif not self.failure or size < (self.failure[0].size or 0):
            self.failure = case, result
            self._points = {at: point for at, point in self._points.items() if at < size}


def scale(
    context: Context,
    clock: Clock,
    ladder: Ladder,
    work: Sequence[tuple[Solution, int]],
    debug: bool,
) -> list[Climber]:
    """`work` has each solution with the size that it is known to pass, or 0.

    The curves come first. What time is left goes to finding the limits.
    """
    climbers = [Climber(context, clock, ladder, one, passed, debug) for one, passed in work]
    for climber in climbers:
        climber.climb(clock.seconds * (1 - _INPUTS_SHARE) / len(climbers))

    def unsure() -> list[Climber]:
        return [one for one in climbers if one.curve().time.complexity not in _PLAIN]

    # Repeats are spread out, so that a busy spell does not fall on one size. Short runs are the
    # noisiest and cost the least, so they go first.
    for under_s in (_SHORT_RUN_S, math.inf):
        for repeats in range(2, _REPEATS + 1):
            for climber in climbers:
                climber.steady(repeats, under_s)
        for climber in (needy := unsure()):
            climber.climb(clock.left_s / 2 / len(needy))
    for repeats in range(2, _MOST_REPEATS + 1):
        for climber in unsure():
            climber.steady(repeats)
    # The solution that gives out soonest is the one whose limit matters most.
    for climber in sorted(climbers, key=lambda one: (one.curve().reach or (0,))[0]):
        while climber.approach_limit():
            pass
    return climbers


def _between(low: int, high: int) -> int:
    middle = math.sqrt(low * high)
    return rung(middle) if low < rung(middle) < high else round(middle)
