"""Which input each round gets: its generator and size, or the valid input that it changes.

The sequence follows from the seed and from what earlier rounds showed. Timing has one say in it: a
larger input is passed over while inputs of its size have had their share of the time.
"""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from cpjudge.errors import JudgeError
from cpjudge.execution.executor import OutOfTimeError
from cpjudge.input_spec import Spec, nearest_size, size_is_length, size_range, sized_by_length
from cpjudge.model import Problem, Recipe
from cpjudge.search.accepted import AcceptedInputs
from cpjudge.search.context import Context
from cpjudge.search.deadline import Deadline
from cpjudge.search.generators import Generator, InputRequest, SpecGenerator
from cpjudge.search.inputs import is_only_unlucky
from cpjudge.search.rounds import Round
from cpjudge.search.time_shares import SizeClass, TimeShares

SMALL = 12
MEDIUM = 100
LONGEST = 10**6  # Unless --max-size asks for more.
_OPENING = (0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6, 7, 8, 9)  # Above the least size.
_FIRST_LARGEST = (24, 41, 60, 90)  # So that even slow solutions meet the largest size.
_STRATEGIES_FROM = 100  # Most bugs fall before Hypothesis would have started.
_EXAMPLES = 200
_FIXED_EVERY = 19  # Rounds. A line with no placeholder is played once, and is often large.


class Sizes(NamedTuple):
    least: int
    checked: int  # The greatest for which there is an answer.
    most: int
    is_length: bool = True
    free: bool = False  # The spec may choose, since any size is as cheap as any other.

    def class_of(self, size: int | None) -> SizeClass:
        if size is None or size <= self.least + SMALL:
            return "small"
        if size <= self.least + MEDIUM:
            return "medium"
        return "largest" if 2 * size > self.most else "large"


def sizes_for(
    problem: Problem, max_size: int | None, checked_up_to: float, spec: Spec | None = None
) -> Sizes:
    """By `spec`, or else by the problem's own."""
    spec = spec or problem.spec
    declared = size_range(spec) if spec else None
    is_length = not (spec and declared) or size_is_length(spec)
    recipes = [
        case.size for case in problem.cases if isinstance(case, Recipe) and case.size is not None
    ]
    low, high = declared or (1, max(recipes, default=MEDIUM) if max_size is None else max_size)
    if max_size is not None and max_size < low:
        raise JudgeError(f"--max-size {max_size} is below the least size, which is {low}.")
    most = min(high, max(low, LONGEST) if is_length else high)
    if max_size is not None:
        most = min(high, max_size)
    least = max(low, min(most, 0))
    checked = int(max(least, min(most, checked_up_to)))
    return Sizes(least, checked, most, is_length, not is_length and checked == high)


class Schedule:
    def __init__(
        self,
        context: Context,
        generators: Sequence[Generator],
        sizes: Sizes,
        seed: int,
        uniform: bool = False,
        accepted: AcceptedInputs | None = None,
        budget_s: float = math.inf,
    ) -> None:
        """`uniform` is plain random testing, as a baseline: every size and value equally likely.

        With `accepted` it learns, and must then be given each round with `add`.
        """
        self._context = context
        self._generators = [generator for generator in generators if not generator.is_fixed]
        self._fixed = [generator for generator in generators if generator.is_fixed]
        self._sizes = dict.fromkeys((generator.name for generator in generators), sizes)
        if sizes.free and not uniform:
            self._generators = [self._sized_by_length(each) for each in self._generators]
        self._seed = seed
        self._uniform = uniform
        self._accepted = accepted
        self._shares = TimeShares(budget_s)
        self._series: defaultdict[str, Iterator[int]] = defaultdict(itertools.count)
        self._rngs: dict[str, Random] = {}
        self._waiting: defaultdict[str, deque[InputRequest]] = defaultdict(deque)
        self._number = 0
        self._unplayed: deque[tuple[InputRequest, SizeClass]] = deque()
        self._answered: dict[str, int] = {}  # By generator, the greatest size that had an answer.
        self._lowered: set[str] = set()
        self._small_values = 0.0  # The share of draws that have only those.
        self.passed_over = 0  # For lack of time.

    def requests(self, deadline: Deadline) -> Iterator[InputRequest]:
        """From the first that has not been played.

        They end at the deadline, when the generators have no more to give, and whenever the next
        one depends on rounds that have not been added yet.
        """
        yield from [self._eased(request) for request, _ in self._unplayed]
        while self._generators or self._number < len(self._fixed):
            if self._accepted and not self._accepted.is_up_to_date():
                return
            try:
                request = self._request(self._number, deadline)
            except OutOfTimeError:
                return
            self._number += 1
            assert request.generator
            size_class = self._sizes[request.generator.name].class_of(request.size)
            if not self._shares.start(size_class):
                self.passed_over += 1
                continue
            if self._accepted and size_class == "small":
                self._accepted.expect()
            self._unplayed.append((request, size_class))
            yield self._eased(request)

    def add(self, played: Round) -> None:
        request, size_class = played.request, self._unplayed.popleft()[1]
        self._shares.end(size_class, played.took_s, is_only_unlucky(played.bad_input))
        if self._accepted and size_class == "small":
            self._accepted.add(played)
        if played.checked and request.generator and request.size and not request.start:
            name = request.generator.name
            self._answered[name] = max(request.size, self._answered.get(name, 0))

    def prefer_small_values(self, played: Round) -> bool:
        """A program was too slow on this. If the input is short, its values may be the cause."""
        request = played.request
        is_drawn = request.generator and request.generator.draws_from_spec
        is_short = request.generator and (request.size or 0) <= SMALL
        if not (is_drawn and is_short) or request.style == "small":
            return False
        self._small_values = 1 - (1 - self._small_values) / 4
        return True

    def lower_sizes(self, played: Round) -> None:
        """The reference was too slow on this, so from now on it gets smaller inputs."""
        request = played.request
        assert request.generator
        name = request.generator.name
        sizes = self._sizes[name]
        size = played.size if request.start or request.size is None else request.size
        if not sizes.is_length or not self.prefer_small_values(played):
            size = size or sizes.least
            # The true bound lies between the two, and a wrong try costs a whole time limit.
            quick = max(1, min(self._answered.get(name, 0), size - 1))
            checked = max(sizes.least, min(sizes.checked, math.isqrt(max(quick * size - 1, 0))))
            self._sizes[name] = sizes._replace(checked=checked, free=False)
            self._lowered.add(name)

    def _sized_by_length(self, generator: Generator) -> Generator:
        """A size that is only a number in the input says nothing of what a round costs."""
        if not isinstance(generator, SpecGenerator):
            return generator
        spec = sized_by_length(generator.spec)
        self._sizes[generator.name] = sizes_for(self._context.problem, None, math.inf, spec)
        return dataclasses.replace(generator, spec=spec)

    def _request(self, number: int, deadline: Deadline) -> InputRequest:
        turn, place = divmod(number + 1, _FIXED_EVERY)
        if not self._generators:
            return InputRequest(self._fixed[number])
        if not place and turn <= len(self._fixed):
            return InputRequest(self._fixed[turn - 1])
        rng = Random(self._seed * 2**32 + number)
        generator = self._generator(number)
        if not generator.makes_single_inputs:
            return self._next_of_series(generator, deadline)
        seed, size = rng.randrange(2**31), self._size(rng, number, generator)
        sizes, request = self._sizes[generator.name], InputRequest(generator, seed, size)
        # Few large inputs fit in the budget, and the plain random one must be among them.
        if self._uniform or number == _FIRST_LARGEST[0]:
            return request._replace(style="uniform")
        may_change = generator.draws_from_spec and number >= len(_OPENING)
        if self._accepted and may_change and sizes.class_of(size) == "small":
            most = sizes.checked if sizes.checked < sizes.most else math.inf
            return request._replace(start=self._accepted.to_change(rng, most))
        return request

    def _eased(self, request: InputRequest) -> InputRequest:
        """Changed to spare the programs that have been too slow."""
        generator = request.generator
        assert generator
        if (
            generator.name in self._lowered
            and (request.size or 0) > self._sizes[generator.name].checked
        ):
            return request._replace(is_past_reference=True)
        if generator.draws_from_spec and request.seed % 1000 < 1000 * self._small_values:
            return request._replace(style="small", start=None)
        return request

    def _generator(self, number: int) -> Generator:
        """The spec takes every other round."""
        ready = [each for each in self._generators if each.makes_single_inputs]
        ready = ready if ready and number < _STRATEGIES_FROM else list(self._generators)
        others = [each for each in ready if not each.draws_from_spec]
        if len(others) == len(ready):
            return others[number % len(others)]
        if others and number % 2:
            return others[number // 2 % len(others)]
        return next(each for each in ready if each.draws_from_spec)

    def _size(self, rng: Random, number: int, generator: Generator) -> int | None:
        sizes = least, checked, most, is_length, free = self._sizes[generator.name]
        accepted = self._accepted if generator.draws_from_spec else None
        # A large input costs as much as hundreds of small ones, so it comes that much less often.
        period = min(max(16, most // 2000), 300) if is_length else 4
        # If the greatest small draws are refused, larger ones fare no better.
        hope = min(1, 0.1 + 2 * accepted.chance_from(least + SMALL // 2)) if accepted else 1
        hope = hope if is_length else 1
        if self._uniform:
            size = rng.randint(least, most)
        elif number < len(_OPENING):
            size = min(least + _OPENING[number], checked)
        elif number in _FIRST_LARGEST:
            size = most
        elif free and generator.draws_from_spec and rng.random() < 0.7:
            return None
        elif rng.random() * period < hope:
            large = _by_magnitude(rng, min(most, least + MEDIUM), most)
            size = rng.choice((most, most, max(least, most - 1), large, large))
        elif rng.random() < 0.2 * hope:
            size = _by_magnitude(rng, min(checked, least + SMALL), min(checked, least + MEDIUM))
        else:
            small = range(least, min(checked, max(SMALL, least + SMALL // 2)) + 1)
            size = rng.choice(small)
            if accepted and rng.random() > accepted.chance_of_valid(size):
                size = rng.choices(small, [accepted.chance_of_valid(each) for each in small])[0]
        spec = generator.spec if isinstance(generator, SpecGenerator) else None
        spec = spec or self._context.problem.spec
        if spec and spec.size and is_length:  # A generator should not be asked for the impossible.
            nearest = nearest_size(spec, size)
            size = nearest if nearest <= sizes.most else nearest_size(spec, least)
        return size

    def _next_of_series(self, generator: Generator, deadline: Deadline) -> InputRequest:
        """A strategy gives its inputs a series at a time. Every third series has larger ones."""
        if not (waiting := self._waiting[generator.name]):
            turn = next(self._series[generator.name])
            known = self._sizes[generator.name]
            least = max(known.least, min(1, known.most))
            most = min(known.checked, least + (MEDIUM if turn % 3 == 2 else SMALL) - 1)
            rng = self._rngs.setdefault(generator.name, Random(f"{self._seed} {generator.name}"))
            runner, sizes = self._context.until(deadline).runner, (least, max(least, most))
            waiting += generator.requests(runner, rng.randrange(2**31), sizes, _EXAMPLES)
        return waiting.popleft()


def _by_magnitude(rng: Random, low: int, high: int) -> int:
    bits = rng.uniform(math.log2(max(low, 1)), min(math.log2(max(high, 1)), 1000))
    return max(low, min(high, round(2**bits)))
