"""Where the rounds go, for programs that exist only as their times, on a clock of their own."""

import random
from types import SimpleNamespace

import pytest

from cpjudge.blob import Blob
from cpjudge.commands.bench.ranking import ranks
from cpjudge.commands.bench.timing import time_rounds
from cpjudge.execution.languages import built_in_languages
from cpjudge.model import Case, Limits, Program, Result, Verdict
from cpjudge.problems.problem import Solution

CASE = Case("one", Blob())


class Clock:
    """A budget that is spent by made-up runs, a quarter of which are slowed down."""

    context = SimpleNamespace(problem=SimpleNamespace(limits=Limits()))

    def __init__(self, seconds, costs_s, seed):
        self.seconds, self.spent_s = seconds, 0.0
        self._costs_s, self._rng = costs_s, random.Random(seed)

    @property
    def left_s(self):
        return max(0, self.seconds - self.spent_s)

    def judge_in_full(self, job):
        slowed = self._rng.gauss(1, 0.03) + self._rng.random() * (self._rng.random() < 0.25)
        cpu_s = self._costs_s[job.program.name] * slowed
        self.spent_s += cpu_s
        return Result(job.case.name, Verdict.AC, "", cpu_s, cpu_s, 8.0)


def timed(seconds, seed=0, **costs_s):
    """Each name's rank and its rounds, and the time that was spent."""
    python, clock = built_in_languages()[0], Clock(seconds, costs_s, seed)
    solutions = [Solution(Program(name, python, (), ())) for name in costs_s]
    samples = time_rounds(clock, solutions, [CASE], {}, {name: {"one": []} for name in costs_s})
    return ranks(samples), {name: len(own.total_s) for name, own in samples.items()}, clock.spent_s


def test_solutions_that_are_far_apart_need_little_of_the_budget():
    found, rounds, spent_s = timed(10, quick=0.001, middle=0.01, slow=0.05)
    assert found == {"quick": 1, "middle": 2, "slow": 3}
    assert (set(rounds.values()), spent_s < 2) == ({15}, True)


def test_the_rounds_go_to_the_ranks_that_are_in_doubt():
    found, rounds, spent_s = timed(8, quick=0.001, a=0.02, b=0.026, slow=0.4)
    assert found == {"quick": 1, "a": 2, "b": 3, "slow": 4}
    assert min(rounds["a"], rounds["b"]) > 4 * max(rounds["quick"], rounds["slow"])
    assert spent_s < 8.1


def test_the_last_rounds_go_to_the_leaders():
    found, rounds, _ = timed(8, a=0.002, b=0.0025, slow=0.3, copy=0.3)
    assert found == {"a": 1, "b": 2, "slow": 3, "copy": 3}
    assert rounds["a"] > 10 * rounds["slow"]


@pytest.mark.parametrize("seconds", [0.3, 1, 3])
def test_stopping_early_does_not_part_copies(seconds):
    found = (timed(seconds, seed, a=0.02, copy=0.02, slow=0.2)[0] for seed in range(60))
    assert sum(each["a"] != each["copy"] for each in found) <= 2
