"""Choosing the next size at which to run each solution, until its growth can be named."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Sequence

from cpjudge.commands.bench import growth
from cpjudge.commands.bench.growth import Curve, Point
from cpjudge.commands.bench.inputs import LARGEST_SIZE, SizedInputs, standard_size
from cpjudge.commands.bench.timing import ran_well
from cpjudge.errors import JudgeError
from cpjudge.execution.commands import NEAR_LIMIT_FACTOR, limits_for
from cpjudge.model import Case, Result, Verdict
from cpjudge.problems.problem import Solution
from cpjudge.search.budget import Budget
from cpjudge.search.trials import shortened

_FIRST_SIZE = 4
_LEAST_POINTS = 5
_MOST_SWEEPS = 6
_FIRST_GOAL_S = 0.12  # The own work that the first sweep aims for.
_CLEAR_OF_NOISE = 8  # And at least this many times the noise.
_LONGEST_RUN_SHARE = 0.6  # Of the time limit.
_INPUT_SHARE = 0.3  # Of the time that is left, for making one input.
_SHORT_STRIDE = 1.7  # Where the usual one would need too costly an input.
_SLOW_START_S = 0.01
_LEAST_USUAL_S = 0.05
_SHORT_RUN_S, _LONG_RUN_S = 0.05, 0.25
_CLOSE_ENOUGH = 1.02  # The factor between a size that passes and one that fails.


def search_growth(
    budget: Budget, work: Sequence[tuple[SizedInputs, Solution, int]], max_size: int, debug: bool
) -> list[GrowthSearch]:
    """Run each at sizes up to `max_size`: first to name its curve, then to find its limit.

    `work` has each solution with its inputs, and the size that it is known to pass, or 0.
    """
    searches = [GrowthSearch(budget, *entry, max_size, debug) for entry in work]
    # Taking turns spreads each one's runs over busy and quiet spells. It also leaves the time that
    # quick ones do not need to those that start slowly, which must go much further.
    waiting = list(searches)
    while waiting:
        search = min(waiting, key=lambda search: search.turn)
        if not search.step():
            waiting.remove(search)
    # The solution that gives out soonest is the one whose limit matters most.
    for search in sorted(searches, key=GrowthSearch.largest_size):
        while search.approach_limit(budget.left_s):
            pass
        while search.step():  # In case the new sizes have put its curve in doubt.
            pass
    return searches


class GrowthSearch:
    """The runs at growing sizes from which one solution's growth is named.

    A sweep raises the size until a run is long, fills in the sizes that the fit will use, and
    repeats them. A second sweep confirms them. A curve in doubt gets more, each going higher.
    """

    def __init__(
        self,
        budget: Budget,
        inputs: SizedInputs,
        solution: Solution,
        passed_size: int,
        max_size: int,
        debug: bool,
    ) -> None:
        """`passed_size` is one that the solution is known to pass, or 0."""
        self.solution = solution
        self.failure: tuple[Case, Result] | None = None  # The smallest.
        self._sweeps = 0
        self._spent_s = 0.0  # The CPU time of its runs.
        self._passed_size, self._max_size = passed_size, max_size
        self._budget, self._inputs = budget, inputs
        self._limits = limits_for(solution.program.language, budget.context.problem.limits, debug)
        self._points: dict[int, Point] = {}
        self._cases: dict[int, Case] = {}  # Like the points, by the size that the input really has.
        self._tried: set[int] = set()  # The sizes that were asked for.
        self._runs: Counter[int] = Counter()  # By size.
        self._given_up_at = math.inf  # A size that was cut short, within the real limit perhaps.
        self._went_all_the_way = False  # No larger input can be made.
        self._is_between_sweeps = False
        self._has_name = False  # Its time had a named complexity after the last sweep.

    @property
    def points(self) -> list[Point]:
        return [self._points[size] for size in sorted(self._points)]

    @property
    def fault(self) -> tuple[Case, Result] | None:
        """A wrong answer, a crash or a JE on an input that the problem allows."""
        if self.failure and self.failure[1].verdict in (Verdict.WA, Verdict.RE, Verdict.JE):
            return self.failure if self._inputs.is_valid(self.failure[0]) else None
        return None

    @property
    def turn(self) -> tuple[int, float]:
        """Its place in the queue. Confirming a name is less urgent than finding one."""
        return self._sweeps + (1 if self._has_name else 0), self._spent_s

    def curve(self) -> Curve:
        end = None
        if self.failure:
            case, result = self.failure
            end = case.size or 0, result
        # Nothing but the greatest size that is allowed has kept it from going on.
        is_capped = self._max_size in self._tried and not end and self._given_up_at == math.inf
        return growth.curve_of(
            self.points,
            end,
            self._limits,
            self._went_all_the_way,
            self._passed_size,
            is_capped and self._max_size < LARGEST_SIZE,
        )

    def largest_size(self) -> int:
        """The largest size that fits the limits, as far as is known; 0 if none does."""
        reach = self.curve().reach
        return reach.size if reach else 0

    def step(self) -> bool:
        """One run toward naming the growth, if any would help. Returns whether it ran."""
        if not self._tried:
            self._try(max(self._inputs.least, min(_FIRST_SIZE, self._max_size)))
            return True
        while self._points and self._budget.left_s > 0 and self._sweeps < _MOST_SWEEPS:
            if self._is_between_sweeps and growth.is_settled(self.curve(), self._sweeps):
                break
            self._is_between_sweeps = False
            if self._go_higher() or self._fill_in() or self._repeat():
                return True
            self._sweeps += 1
            self._is_between_sweeps = True
            self._has_name = self.curve().time.complexity is not None
        return False

    def approach_limit(self, left_s: float) -> bool:
        """One run near the largest size that fits, if there is time. Returns whether it ran."""
        curve = self.curve()
        if (reach := curve.reach) is None:
            return False
        top = curve.points[-1]
        failed = curve.end[0] if curve.end else 0  # The smallest size that failed, or 0.
        cost_s = self._limits.time_s * NEAR_LIMIT_FACTOR
        if reach.kind == "extrapolated":
            is_steep = curve.time.complexity == "exponential"
            # Aim just below the estimate, but clear of the top size. Steep curves move less.
            step = max(top.size + 1, round(top.size * (1.05 if is_steep else 1.18)))
            size = max(standard_size(reach.size * (0.97 if is_steep else 0.92)), step)
            size = _between(top.size, failed) if 0 < failed <= size else size
        elif failed and reach.limited_by != "time" and failed > top.size * _CLOSE_ENOUGH + 1:
            size, cost_s = _between(top.size, failed), top.cpu_s  # Such an edge is a sharp one.
        elif failed and reach.kind == "at least":
            size = _between(top.size, failed)
        else:
            return False
        # Set aside twice the run's cost. Making the input may take a quarter of the rest.
        size, left_s = min(size, self._max_size), left_s - 2 * cost_s
        if size in self._tried or left_s < 0 or not self._inputs.can_make(size, left_s / 4):
            return False
        self._try(size)
        return True

    def _go_higher(self) -> bool:
        """Run a larger size, unless the top one is long enough. Returns whether it ran."""
        points = self.points
        top, base_s = points[-1], growth.base_time_s(points)
        goal_s = max(_FIRST_GOAL_S, _CLEAR_OF_NOISE * growth.time_noise_s(points))
        goal_s *= 2 ** max(0, self._sweeps - 1)  # It doubles with each sweep after the second.
        goal_s = min(goal_s, _LONGEST_RUN_SHARE * (self._limits.time_s - base_s))
        # Only the top size has risen above the noise.
        is_first_rise = len(growth.time_pairs(points)) == 1
        if is_first_rise and self._runs[top.size] == 1 and top.cpu_s < goal_s:
            self._run(self._cases[top.size])  # It may be only a spike.
            return True
        if top.cpu_s - base_s >= goal_s or not (size := self._next_size(goal_s)):
            return False
        self._try(size, usual_s=base_s / 2 + goal_s)
        return True

    def _next_size(self, goal_s: float) -> int | None:
        """An untried size above the top one and below any that failed, if one can be made."""
        top = self.points[-1]
        size = max(top.size + 1, standard_size(top.size * self._stride(goal_s)))
        size = min(size, self._max_size)
        failed = min(self._given_up_at, (self.failure and self.failure[0].size) or math.inf)
        if size >= failed:
            is_close = growth.is_narrow(top.size, int(failed))
            size = _between(top.size, int(failed))
            return None if is_close or size in self._tried else size
        while size in self._tried and size < 2 * top.size:  # The spec may skip some sizes.
            size = max(size + 1, standard_size(size * 1.1))
        size = min(size, self._max_size)
        if size in self._tried:
            self._went_all_the_way |= size == LARGEST_SIZE
            return None
        for_input_s = self._budget.left_s * _INPUT_SHARE
        # If that input would cost too much to make, a shorter stride may still do.
        for choice in (size, min(size, standard_size(top.size * _SHORT_STRIDE))):
            is_new = top.size < choice and choice not in self._tried
            if is_new and self._inputs.can_make(choice, for_input_s):
                is_last = choice == self._max_size
                near = choice if is_last else self._inputs.made_near(choice, top.size)
                return min(near, self._max_size)
        self._went_all_the_way = True
        return None

    def _stride(self, goal_s: float) -> float:
        """By what factor the size should grow."""
        points = self.points
        top, noise_s = points[-1], growth.time_noise_s(points)
        # Each time beyond start-up. The floor keeps the ratio and the logarithm below defined.
        own_s = [max(point.cpu_s - growth.base_time_s(points), noise_s / 8) for point in points]
        if own_s[-1] >= noise_s:  # Aim at three times the work, or just past the goal.
            rise = math.log(own_s[-1] / own_s[-2])
            exponent = rise / math.log(top.size / points[-2].size)
            return math.pow(min(3, max(1.5, 1.2 * goal_s / own_s[-1])), 1 / max(exponent, 1))
        is_a_number = top.size > 1000 and self._cases[top.size].input.size < top.size
        # Its work is still lost in the noise. A slow start means more noise, and further to go.
        factor = 4.0 if points[0].cpu_s > _SLOW_START_S else 2.0
        if is_a_number:  # The size is no length, so an input of any size is cheap to make.
            factor = 16.0
        if len(points) == 1:  # The second size, too, must show only start-up.
            return factor
        return max(factor, min(32, self._passed_size / top.size))  # Safe, since it has passed.

    def _fill_in(self) -> bool:
        """Run in the widest space between sizes, if the fit has few. Returns whether it ran."""
        used = [size for size, _ in growth.time_pairs(self.points)]
        if not used or len(used) >= _LEAST_POINTS + self._sweeps:
            return False
        below = [size for size in sorted(self._points) if size < used[0]]
        neighbours = itertools.pairwise(below[-1:] + used)
        # The widest space has the least ratio, and so comes first.
        for low, high in sorted(neighbours, key=lambda pair: pair[0] / pair[1]):
            middle = _between(low, high)
            is_new = low < middle < high and middle not in self._tried
            if is_new and not growth.is_narrow(low, high):
                self._try(middle)
                return True
        return False

    def _repeat(self) -> bool:
        """Run again where the fit has had the fewest runs. Returns whether it ran."""
        points = self.points
        # The smallest size is repeated too, since it gives the start-up time.
        used = {size for size, _ in growth.time_pairs(points)} | {points[0].size}
        lacking = [
            point
            for point in points
            if point.size in used
            and self._runs[point.size] < self._sweeps + _first_runs(point)
            and point.cpu_s < self._budget.left_s
        ]
        if lacking:
            self._run(self._cases[min(lacking, key=lambda point: self._runs[point.size]).size])
        return bool(lacking)

    def _try(self, size: int, usual_s: float = math.inf) -> None:
        """Make an input of this size and run it, unless its true size has been run already."""
        self._tried.add(size)
        try:
            case = self._inputs.case(size)
        except JudgeError:
            if not self._points:  # With no point at all, there is no curve to report.
                raise
            self._given_up_at = min(self._given_up_at, size)
            return
        if case.size is not None and case.size not in self._points:
            self._cases[case.size] = case
            self._run(case, usual_s)

    def _run(self, case: Case, usual_s: float = math.inf) -> None:
        """Run once and note the point. A run far longer than `usual_s` is given up."""
        size, limits = case.size or 0, self._budget.context.problem.limits
        usual_s = max(min(usual_s, self._budget.left_s / 4), _LEAST_USUAL_S)
        short = shortened(limits, usual_s)
        is_capped = short.time_s < limits.time_s
        job = case.job(self.solution.program, short if is_capped else limits, second_chance=False)
        # If the reference failed on this input, its JE stands in for the run.
        result = self._inputs.failures.get(case.name) or self._budget.judge_in_full(job)
        self._spent_s += result.cpu_s or 0
        self._runs[size] += 1
        if ran_well(result):
            earlier = self._points[size].times_s if size in self._points else ()
            self._points[size] = Point(
                size,
                times_s=(*earlier, result.cpu_s or 0),
                memory_mib=result.memory_mib or 0,
                memory_is_upper_bound=result.memory_is_upper_bound,
                checked=result.verdict is Verdict.AC,
            )
        elif result.verdict is Verdict.TLE and size in self._points:
            pass  # It has shown that it can fit.
        elif result.verdict is Verdict.TLE and is_capped:
            self._given_up_at = min(self._given_up_at, size)
        elif not self.failure or size < (self.failure[0].size or 0):
            self.failure = case, result
            # The curve ends at the failure, so a larger size that passed no longer counts.
            self._points = {at: point for at, point in self._points.items() if at < size}


def _first_runs(point: Point) -> int:
    """How often the first sweep runs a point. Short runs are the noisiest, and cost the least."""
    if point.cpu_s < _SHORT_RUN_S:
        return 3
    return 2 if point.cpu_s < _LONG_RUN_S else 1


def _between(low: int, high: int) -> int:
    """A size near the geometric mean: a standard one, if that lies between the two."""
    middle = math.sqrt(low * high)
    return standard_size(middle) if low < standard_size(middle) < high else round(middle)
