"""Which input each round gets: its generator and size, or the valid input that it changes.

The sequence follows from the seed and from what earlier rounds showed. Timing has one say in it:
inputs that cost too much are passed over, or made smaller.
"""

from __future__ import annotations

import dataclasses
import math
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from cpjudge.errors import JudgeError
from cpjudge.execution.executor import OutOfTimeError
from cpjudge.input_spec import (
    Spec,
    likely_size,
    nearest_size,
    size_is_length,
    size_range,
    sized_by_length,
)
from cpjudge.input_spec.draw.inputs import Style
from cpjudge.input_spec.draw.plans import Pin, search_pins
from cpjudge.model import Limits
from cpjudge.problems.problem import Problem, Recipe
from cpjudge.search.accepted import AcceptedInputs
from cpjudge.search.budget import Budget
from cpjudge.search.generators import Generator, SpecGenerator
from cpjudge.search.inputs import InputRequest, is_only_unlucky
from cpjudge.search.time_shares import SizeClass, TimeShares
from cpjudge.search.trials import Trial, shortened

SMALL = 12
MEDIUM = 100
_LONGEST = 10**6  # Unless --max-size asks for more.
# The size of each of the first rounds, as an amount above the least size.
_OPENING = (0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6, 7, 8, 9)
# The first rounds that have the largest size, with their styles. Few large inputs fit in the
# budget, and the plain random one must be among them.
_FIRST_LARGEST: dict[int, Style] = {24: "uniform", 41: "varied", 60: "each once", 90: "varied"}
_EACH_ONCE_CHANCE = 0.1  # For later ones.
# From the first of these rounds on, one in so many takes the next variable to a bound.
_PINS_FROM, _PINS_EVERY = 6, 4
_LONG_PINS_FROM, _LONG_PINS_EVERY = 44, 8  # These make long inputs, so each has only one turn.
_LONG_PIN_CHANCE = 0.25  # That a later large round has one.
_BELOW_FROM, _BELOW_EVERY = 3, 8  # These rounds go below the cases, if the generator can.
_PACE = 150  # With slow programs, small rounds are passed over so as to get as far as this.
# A small round is costly if it takes so many seconds, and so many times as long as the quickest.
_COSTLY_S, _COSTLY_FACTOR = 0.5, 4
_USUAL_SHARE = 1 / 40  # Of the time limit: a slow reference's usual run is taken to be no less.
_MEDIUM_CHANCE = 0.2
# One round in so many is large: more as the greatest size grows, within these two counts.
_SIZE_FOR_A_ROUND, _LEAST_LARGE_EVERY, _MOST_LARGE_EVERY = 2000, 16, 300
_LARGE_NUMBER_EVERY = 4  # Where the size is no length, and a large one costs nothing.
_FREE_CHANCE = 0.7  # That the spec chooses a size which costs nothing.
_STRATEGIES_FROM = 100  # Most bugs fall before Hypothesis would have started.
_EXAMPLES = 200  # From each run of a strategy.
_FIXED_EVERY = 19  # Rounds. A line with no placeholder is played once, and is often large.


class Sizes(NamedTuple):
    least: int
    checked: int  # The greatest for which there is an answer.
    most: int
    is_length: bool = True  # If not, the size is only a number in the input.
    is_free: bool = False  # The spec may choose, since any size is as cheap as any other.
    is_limited: bool = False  # The user chose `most`.

    def class_of(self, size: int | None) -> SizeClass:
        if size is None or size <= self.least + SMALL:
            return "small"
        if size <= self.least + MEDIUM:
            return "medium"
        return "largest" if 2 * size > self.most else "large"


def sizes_for(
    problem: Problem,
    max_size: int | None,
    checked_up_to: float,
    spec: Spec | None = None,
    is_exact: bool = True,
) -> Sizes:
    """The sizes to search, by `spec` or else by the problem's own. Raises JudgeError.

    If no spec has a size, they go from 1 to `max_size`, or to the most that a case asks for.
    `is_exact` is as for `size_range`.
    """
    spec = spec or problem.spec
    if spec and (declared := size_range(spec, is_exact)):
        (low, high), is_length = declared, size_is_length(spec)
    else:
        asked = [c.size for c in problem.cases if isinstance(c, Recipe) and c.size is not None]
        low, high, is_length = 1, max_size or max(asked, default=MEDIUM), True
    if max_size is None:
        most = min(high, max(low, _LONGEST)) if is_length else high
    elif max_size < low:
        raise JudgeError(f"--max-size {max_size} is below the least size, which is {low}.")
    else:
        most = min(high, max_size)
    least = max(low, min(most, 0))  # Negative sizes are left out, unless there are no others.
    checked = int(max(least, min(most, checked_up_to)))
    is_free = not is_length and checked == high
    return Sizes(least, checked, most, is_length, is_free, is_limited=max_size is not None)


class Schedule:
    """Gives the request for each round of a search."""

    def __init__(
        self,
        budget: Budget,
        generators: Sequence[Generator],
        sizes: Sizes,
        seed: int,
        accepted: AcceptedInputs | None = None,
        learns: bool = True,
    ) -> None:
        """`accepted` gives valid inputs to change. If it `learns`, `add` must get each round."""
        self._budget, self._seed, self._accepted = budget, seed, accepted
        self._shares = TimeShares(budget.seconds if learns else math.inf)
        self._fixed = [each for each in generators if each.is_fixed]
        self._sizes = dict.fromkeys((each.name for each in generators), sizes)
        self._generators = [self._sized_by_length(each) for each in generators if not each.is_fixed]
        specs = [each.spec for each in self._generators if isinstance(each, SpecGenerator)]
        self._pins, self._long_pins = search_pins(specs[0]) if specs and learns else ([], [])
        if sizes.is_limited:  # A user who limits the size wants no long inputs.
            self._long_pins = []
        self._number = 0  # Of the next round, counted from 0.
        # The requests that have been given out, and whose trials have not been added yet.
        self._unplayed: deque[tuple[InputRequest, SizeClass]] = deque()
        self._examples: defaultdict[str, deque[InputRequest]] = defaultdict(deque)  # By strategy.
        self._strategy_runs: Counter[str] = Counter()
        self._largest_finished = 0  # The greatest size asked for whose trial was not cut off.
        self._largest_answered: Counter[str] = Counter()  # By generator.
        self._lowered: set[str] = set()  # The generators whose sizes a slow reference lowered.
        self._small_values_share = 0.0  # Of the spec's draws.
        self._quickest_s = math.inf  # Of the rounds with an answer.
        self._has_slow_reference = False
        self.reference_limits: Limits | None = None  # Short ones, once it has been too slow.
        self.goes_below_cases = True  # Until such an input has failed.
        self.passed_over = 0  # Rounds skipped for lack of time. A replay must count them too.

    def requests(self) -> Iterator[InputRequest]:
        """The requests from the first that has not been played.

        They end with the budget, when the generators have no more to give, and whenever the next
        one depends on rounds that have not been added yet.
        """
        yield from [self._eased(request) for request, _ in self._unplayed]
        while self._generators or self._number < len(self._fixed):
            if self._accepted and not self._accepted.is_up_to_date():
                return
            try:
                request = self._request(self._number)
            except OutOfTimeError:
                return
            size_class = self._sizes_of(request).class_of(request.size)
            if request.pin in self._long_pins:
                size_class = "large"
            if self._shares.must_wait(size_class):
                return
            self._number += 1
            if (size_class == "small" and self._is_behind()) or not self._shares.start(size_class):
                self.passed_over += 1
                continue
            if self._accepted and size_class == "small":
                self._accepted.expect()
            self._unplayed.append((request, size_class))
            yield self._eased(request)

    def add(self, trial: Trial) -> None:
        """Learn from the oldest round that was asked for and not yet added."""
        request, (_, size_class) = trial.request, self._unplayed.popleft()
        self._shares.end(size_class, trial.took_s, is_only_unlucky(trial.bad_input))
        if self._accepted and size_class == "small":
            self._accepted.add(trial)
        if trial.case and request.generator and request.size and not request.start:
            self._largest_finished = max(self._largest_finished, request.size)
            if trial.checked:
                name = request.generator.name
                self._largest_answered[name] = max(self._largest_answered[name], request.size)
        if trial.checked and size_class == "small":
            self._quickest_s = min(self._quickest_s, trial.took_s)
            self._shorten_reference()
            cpu_s = sum(each.result.cpu_s or 0 for each in trial.findings)
            if cpu_s > max(_COSTLY_S, _COSTLY_FACTOR * self._quickest_s):
                self.prefer_small_values(trial)

    def _shorten_reference(self) -> None:
        """Give a slow reference short limits, once a round has shown how long it usually takes."""
        if self._has_slow_reference and not self.reference_limits and self._quickest_s < math.inf:
            limits = self._budget.context.problem.limits
            usual_s = max(self._quickest_s, _USUAL_SHARE * limits.time_s)
            self.reference_limits = shortened(limits, usual_s)

    def _is_behind(self) -> bool:
        """Whether rounds are so slow that the search would end before it got to large inputs."""
        is_slow = self._budget.seconds / _PACE < self._quickest_s < math.inf
        return is_slow and self._number < _PACE * self._budget.spent_s / self._budget.seconds

    def prefer_small_values(self, slow: Trial) -> bool:
        """Draw small values more often, unless this draw's size is to blame. False if it is."""
        request = slow.request
        assert request.generator
        if request.style == "small":  # They have not helped.
            self._small_values_share = 0
            return False
        harmless = max(SMALL, self._largest_answered[request.generator.name])
        is_suspected = self._small_values_share or _size_of(slow) <= harmless
        if not (request.generator.draws_from_spec and is_suspected):
            return False
        # Each time, three quarters of the remaining draws change to small values.
        self._small_values_share = 1 - (1 - self._small_values_share) / 4
        return True

    def spare_reference(self, slow: Trial) -> None:
        """Give the reference smaller inputs than this one, on which it was too slow."""
        request, sizes = slow.request, self._sizes_of(slow.request)
        assert request.generator and slow.case
        self._has_slow_reference = True
        self._shorten_reference()
        if self._drop_long_pin(slow) or self.prefer_small_values(slow):
            return
        name, size = request.generator.name, _size_of(slow) or sizes.least
        # `quick` is a size that the reference has answered, and `size` one that it has not.
        quick = max(1, min(self._largest_answered[name], size - 1))
        # The true bound lies between the two, and a wrong try costs a whole time limit. So take
        # their geometric mean, which the `- 1` keeps below `size`.
        between = math.isqrt(max(quick * size - 1, 0))
        checked = max(sizes.least, min(sizes.checked, between))
        self._sizes[name] = sizes._replace(checked=checked, is_free=False)
        self._lowered.add(name)

    def spare_everyone(self, cut: Trial) -> None:
        """Keep to the sizes that have finished, since the budget had to cut this input off."""
        size = cut.request.size
        if self._drop_long_pin(cut) or self.prefer_small_values(cut) or size is None:
            return
        # If no program had started, a draw was slow, and its time is about in step with its size.
        is_draw = cut.request.generator and cut.request.generator.draws_from_spec and not cut.cut_in
        safe = max(self._largest_finished, size // 10 if is_draw else 0)
        for name, sizes in self._sizes.items():
            most = max(sizes.least, min(sizes.most, safe, size - 1))
            self._sizes[name] = sizes._replace(
                checked=min(sizes.checked, most), most=most, is_free=False
            )

    def _drop_long_pin(self, slow: Trial) -> bool:
        """Give up the pin that made this input long. Returns whether there was one."""
        others = [pin for pin in self._long_pins if pin != slow.request.pin]
        was_long, self._long_pins = others != self._long_pins, others
        return was_long

    def _sizes_of(self, request: InputRequest) -> Sizes:
        assert request.generator
        return self._sizes[request.generator.name]

    def _sized_by_length(self, generator: Generator) -> Generator:
        """Let a count be the spec's size, where its own size says nothing of a round's cost."""
        if not (self._sizes[generator.name].is_free and isinstance(generator, SpecGenerator)):
            return generator
        spec = sized_by_length(generator.spec)
        problem = self._budget.context.problem
        self._sizes[generator.name] = sizes_for(problem, None, math.inf, spec, is_exact=False)
        return dataclasses.replace(generator, spec=spec)

    def _request(self, number: int) -> InputRequest:
        """The request for this round, before any easing. Raises OutOfTimeError."""
        if not self._generators:
            return InputRequest(self._fixed[number])
        # Every `_FIXED_EVERY`th round goes to the next generator that has only one input.
        turn, rest = divmod(number + 1, _FIXED_EVERY)
        if not rest and turn <= len(self._fixed):
            return InputRequest(self._fixed[turn - 1])
        generator = self._generator(number)
        if not generator.makes_single_inputs:
            return self._next_example(generator)
        rng, sizes = Random(self._seed * 2**32 + number), self._sizes[generator.name]
        seed, size = rng.randrange(2**31), self._size(rng, number, generator)
        request = InputRequest(generator, seed, self._allowed(generator, size))
        if not generator.draws_from_spec:
            return request
        if number in _FIRST_LARGEST:
            return request._replace(style=_FIRST_LARGEST[number])
        may_go_below = isinstance(generator, SpecGenerator) and generator.below_cases
        if may_go_below and number % _BELOW_EVERY == _BELOW_FROM:
            size = rng.choice((1, 2, _by_magnitude(rng, 1, sizes.least)))
            return request._replace(size=size, is_below_cases=True)
        size_class = sizes.class_of(request.size)
        # A reference that cannot take the greatest size is unlikely to take another great count.
        if sizes.checked == sizes.most and (pin := self._long_pin(rng, number, size_class)):
            size = min(sizes.least + rng.randint(1, 5), sizes.most)
            return request._replace(size=self._allowed(generator, size), pin=pin)
        turn, rest = divmod(number - _PINS_FROM, _PINS_EVERY)
        if self._pins and turn >= 0 and not rest:
            return request._replace(pin=self._pins[turn % len(self._pins)])
        if size_class == "largest" and rng.random() < _EACH_ONCE_CHANCE:
            return request._replace(style="each once")
        if self._accepted and number >= len(_OPENING) and size_class == "small":
            # The input to change must be small enough to have an answer.
            most = sizes.checked if sizes.checked < sizes.most else math.inf
            return request._replace(start=self._accepted.to_change(rng, most))
        return request

    def _long_pin(self, rng: Random, number: int, size_class: SizeClass) -> Pin | None:
        """The count that this round takes to its bound while the size is small, if any."""
        turn, rest = divmod(number - _LONG_PINS_FROM, _LONG_PINS_EVERY)
        if not rest and turn in range(len(self._long_pins)):
            return self._long_pins[turn]
        is_large = size_class in ("large", "largest") and self._long_pins
        return rng.choice(self._long_pins) if is_large and rng.random() < _LONG_PIN_CHANCE else None

    def _eased(self, request: InputRequest) -> InputRequest:
        """The request, changed to spare the programs that have been too slow since it was made."""
        generator, sizes = request.generator, self._sizes_of(request)
        assert generator
        if request.is_below_cases and not self.goes_below_cases:
            request = request._replace(is_below_cases=False)
        if (request.size or 0) > sizes.most and not request.made:
            request = request._replace(size=self._allowed(generator, sizes.most))
        if generator.name in self._lowered and (request.size or 0) > sizes.checked:
            return request._replace(is_past_reference=True)
        chance = request.seed % 1000 / 1000  # The same whenever the request is eased.
        if generator.draws_from_spec and chance < self._small_values_share:
            pin = request.pin if request.pin in self._long_pins else None
            return request._replace(style="small", start=None, pin=pin)
        return request

    def _generator(self, number: int) -> Generator:
        """The generator whose turn it is. The spec takes every other round."""
        ready = [each for each in self._generators if each.makes_single_inputs]
        if not ready or number >= _STRATEGIES_FROM:
            ready = self._generators
        others = [each for each in ready if not each.draws_from_spec]
        if len(others) == len(ready):
            return others[number % len(others)]
        if others and number % 2:
            return others[number // 2 % len(others)]
        return next(each for each in ready if each.draws_from_spec)

    def _size(self, rng: Random, number: int, generator: Generator) -> int | None:
        """The size: mostly small, at times medium, seldom large. With None the spec picks."""
        least, checked, most, is_length, is_free, _ = self._sizes[generator.name]
        accepted = self._accepted if generator.draws_from_spec else None
        if number < len(_OPENING):
            return min(least + _OPENING[number], checked)
        if number in _FIRST_LARGEST:
            return most
        if not is_length and generator.draws_from_spec and rng.random() < _FREE_CHANCE:
            return None if is_free else _by_magnitude(rng, least, checked)
        # A large input costs as much as hundreds of small ones, so it comes that much less often.
        large_every = _LARGE_NUMBER_EVERY
        if is_length:
            large_every = min(max(_LEAST_LARGE_EVERY, most // _SIZE_FOR_A_ROUND), _MOST_LARGE_EVERY)
        chance_of_valid = 1.0
        if accepted and is_length:  # If the longest small draws are refused, so are longer ones.
            # The 0.1 keeps a few longer draws coming, and none is held back if half are valid.
            chance_of_valid = min(1, 0.1 + 2 * accepted.chance_from(least + SMALL // 2))
        if rng.random() < chance_of_valid / large_every:
            top = checked if checked > least + MEDIUM else most
            large = _by_magnitude(rng, min(most, least + MEDIUM), top)
            return rng.choice((most, most, max(least, most - 1), large, large))
        if rng.random() < chance_of_valid * _MEDIUM_CHANCE:
            return _by_magnitude(rng, min(checked, least + SMALL), min(checked, least + MEDIUM))
        small = range(least, min(checked, max(SMALL, least + SMALL // 2)) + 1)
        size = rng.choice(small)
        if accepted and rng.random() > accepted.chance_of_valid(size):
            # Choose again as often as this size is refused, and favour the sizes that are not.
            return rng.choices(small, [accepted.chance_of_valid(each) for each in small])[0]
        return size

    def _allowed(self, generator: Generator, size: int | None) -> int | None:
        """The nearest size that the spec allows, so that nothing impossible is asked for."""
        sizes, spec = self._sizes[generator.name], self._budget.context.problem.spec
        if isinstance(generator, SpecGenerator):
            spec = generator.spec
        if size is None or not (spec and spec.size and sizes.is_length):
            return size
        # The spec finds the nearest size again when it draws, where the budget can cut that off.
        nearest = (likely_size if generator.draws_from_spec else nearest_size)(spec, size)
        return nearest if nearest <= sizes.most else nearest_size(spec, sizes.least)

    def _next_example(self, strategy: Generator) -> InputRequest:
        """The strategy's next example. A run gives many, and every third run has larger ones."""
        name, sizes = strategy.name, self._sizes[strategy.name]
        if not self._examples[name]:
            self._strategy_runs[name] += 1
            runs = self._strategy_runs[name]
            least = max(sizes.least, min(1, sizes.most))
            most = max(least, min(sizes.checked, least + (SMALL if runs % 3 else MEDIUM) - 1))
            seed = Random(f"{self._seed} {name} {runs}").randrange(2**31)
            runner = self._budget.cutting_context().runner
            self._examples[name] += strategy.requests(runner, seed, (least, most), _EXAMPLES)
        return self._examples[name].popleft()


def _size_of(trial: Trial) -> int:
    """The size that was asked for, or else the one that the input has."""
    request, case = trial.request, trial.case
    return (case.size if case and (request.start or request.size is None) else request.size) or 0


def _by_magnitude(rng: Random, low: int, high: int) -> int:
    """A random number from `low` to `high`, with each count of digits as likely as any other."""
    # The cap of 1000 bits keeps `2**bits` within the range of a float.
    bits = rng.uniform(math.log2(max(low, 1)), min(math.log2(max(high, 1)), 1000))
    return max(low, min(high, round(2**bits)))
