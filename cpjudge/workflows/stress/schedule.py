"""Which generator and size each round gets. It depends on the seed alone, never on timing."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError
from cpjudge.judging.runner import Runner
from cpjudge.model import Problem, Recipe
from cpjudge.spec import nearest_size, size_is_length, size_range
from cpjudge.workflows.inputs import SPEC, Order
from cpjudge.workflows.strategies import Draws, examples, load_strategy
from cpjudge.workflows.stress.outcome import Options

SMALL = 12
MEDIUM = 100
LONGEST = 10**6  # Unless --max-size asks for more.
_OPENING = (0, 1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6, 7, 8, 9)  # Above the least size.
_FIRST_LARGEST = (24, 41, 60, 90)  # So that even slow solutions meet the largest size.
_STRATEGIES_FROM = 100  # Most bugs fall before Hypothesis would have started.
_EXAMPLES = 200


class Sizes(NamedTuple):
    least: int
    checked: int  # The greatest for which there is an answer.
    most: int
    is_length: bool = True
    free: bool = False  # The spec may choose, since any size is as cheap as any other.


def sizes_for(problem: Problem, max_size: int | None, checked_up_to: float) -> Sizes:
    spec = problem.spec
    declared = size_range(spec) if spec else None
    is_length = not (spec and declared) or size_is_length(spec)
    recipes = [case.size for case in problem.cases if isinstance(case, Recipe)]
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
        runner: Runner,
        problem: Problem,
        sources: Sequence[str],
        sizes: Sizes,
        options: Options,
    ) -> None:
        self.runner = runner
        self.problem = problem
        self.sources = sources
        self.sizes = sizes
        self.options = options
        self.draws: dict[tuple[str, int], Draws] = {}  # By strategy and seed.
        self._examples: dict[str, Iterator[Order]] = {}
        self._given: dict[int, Order] = {}  # By round, since a search may go back a little.

    def orders(self, start: int) -> Iterator[Order]:
        for number in itertools.count(start):
            if self.options.rounds is not None and number >= self.options.rounds:
                return
            rng = Random(self.options.seed * 2**32 + number)
            source = self._source(number)
            if source not in self.problem.strategies:
                seed, size = rng.randrange(2**31), self._size(rng, number, source)
                # Few large inputs fit in the budget, and the plain random one must be among them.
                plain = self.options.uniform or number == _FIRST_LARGEST[0]
                yield Order(source, seed, size, uniform=plain)
                continue
            if number not in self._given:
                self._given[number] = next(self._examples.setdefault(source, self._drawn(source)))
            yield self._given[number]

    def _source(self, number: int) -> str:
        """The spec takes every other round."""
        others = [name for name in self.sources if name != SPEC]
        if number < _STRATEGIES_FROM and any(
            n not in self.problem.strategies for n in self.sources
        ):
            others = [name for name in others if name not in self.problem.strategies]
        if SPEC not in self.sources:
            return others[number % len(others)]
        return others[number // 2 % len(others)] if others and number % 2 else SPEC

    def _size(self, rng: Random, number: int, source: str) -> int | None:
        least, checked, most, is_length, free = self.sizes
        # A large input costs as much as hundreds of small ones, so it comes that much less often.
        period = min(max(16, most // 2000), 300) if is_length else 4
        if self.options.uniform:
            size = rng.randint(least, most)
        elif number < len(_OPENING):
            size = min(least + _OPENING[number], checked)
        elif number in _FIRST_LARGEST:
            size = most
        elif free and source == SPEC and rng.random() < 0.7:
            return None
        elif rng.random() * period < 1:
            large = _by_magnitude(rng, min(most, least + MEDIUM), most)
            size = rng.choice((most, most, max(least, most - 1), large, large))
        elif rng.random() < 0.2:
            size = _by_magnitude(rng, min(checked, least + SMALL), min(checked, least + MEDIUM))
        else:
            size = rng.randint(least, min(checked, max(SMALL, least + SMALL // 2)))
        spec = self.problem.spec
        if spec and spec.size and is_length:  # A generator should not be asked for the impossible.
            nearest = nearest_size(spec, size)
            size = nearest if nearest <= most else nearest_size(spec, least)
        return size

    def _drawn(self, name: str) -> Iterator[Order]:
        program = load_strategy(self.problem.strategies[name])
        least = max(self.sizes.least, min(1, self.sizes.most))
        rng = Random(f"{self.options.seed} {name}")
        for reach in itertools.cycle((SMALL, SMALL, MEDIUM)):
            most = max(least, min(self.sizes.checked, least + reach - 1))
            draws = Draws(program, rng.randrange(2**31), (least, most), _EXAMPLES)
            self.draws[name, draws.seed] = draws
            for data in self.runner.submit(examples, draws).result():
                yield Order(name, draws.seed, most, Blob(data))


def _by_magnitude(rng: Random, low: int, high: int) -> int:
    bits = rng.uniform(math.log2(max(low, 1)), min(math.log2(max(high, 1)), 1000))
    return max(low, min(high, round(2**bits)))
