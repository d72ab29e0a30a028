"""The whole search, against programs that exist only as formulas, on a budget of their own."""

import random
from types import SimpleNamespace

import pytest

from cpjudge.blob import Blob
from cpjudge.commands.bench.growth_search import search_growth
from cpjudge.commands.bench.inputs import LARGEST_SIZE
from cpjudge.execution.languages import built_in_languages
from cpjudge.model import Case, Limits, Program, Result, Rules, Verdict
from cpjudge.problems.problem import Solution

CONTEXT = SimpleNamespace(problem=SimpleNamespace(limits=Limits(time_s=1), rules=Rules()))
COSTS_S = {
    "exponential": lambda n: 0.001 + 1e-7 * 4.0 ** min(99, (n + 1) // 2),
    "n": lambda n: 0.001 + 5e-7 * n,
    "n^2": lambda n: 0.001 + 2e-7 * n * n,
    "n^2 on a JVM": lambda n: 0.06 + 0.025 * min(1, n / 800) + 1e-8 * n * n,
    "n on Node": lambda n: 0.1 + 0.02 * min(1, n / 8000) + 5e-7 * n,
    "n^3": lambda n: 0.0005 + 1e-9 * n**3,
    "1": lambda n: 0.001,
}


class Machine:
    """Both the budget and the inputs."""

    least, bound, failures = 1, 500, {}
    context = CONTEXT

    def __init__(self, seconds, seed=0, crash_above=float("inf")):
        self.seconds = self.left_s = seconds
        self.sizes = set()
        self._rng, self._crash_above = random.Random(seed), crash_above

    def case(self, size):
        self.sizes.add(size)
        return Case(str(size), Blob(), size=size)

    def made_near(self, size, above):
        return size

    def can_make(self, size, left_s):
        return size < 5_000_000

    def is_valid(self, case):
        return case.size <= self.bound

    def judge_in_full(self, job):
        slowed = 1 + self._rng.random() * (self._rng.random() < 0.25)
        cpu_s = COSTS_S[job.program.name](job.case.size) * slowed
        verdict = Verdict.TLE if cpu_s > job.limits.time_s else Verdict.UNCHECKED
        if job.case.size > self._crash_above:
            cpu_s, verdict = 0.001, Verdict.RE
        self.left_s -= (cpu_s := min(cpu_s, 1.2 * job.limits.time_s))
        return Result(job.case.name, verdict, "", cpu_s, cpu_s, 8.0)


def grow(machine, *names, max_size=LARGEST_SIZE):
    python = built_in_languages()[0]
    work = [(machine, Solution(Program(name, python, (), ())), 0) for name in names]
    return search_growth(machine, work, max_size, debug=False)


@pytest.mark.parametrize("seed", range(10))
def test_every_growth_is_found_within_the_budget(seed):
    machine = Machine(24, seed)
    found = [search.curve().time.complexity for search in grow(machine, *COSTS_S)]
    assert found == [name.split()[0] for name in COSTS_S]
    assert machine.left_s > -1


def test_with_time_to_spare_the_limit_is_measured():
    steep, square = (one.curve().reach for one in grow(Machine(60), "exponential", "n^2"))
    assert (steep.size, steep.kind) == (22, "measured")
    assert square.kind == "measured"
    assert 1500 < square.size < 2236


def test_a_tiny_budget_is_kept_and_claims_nothing_false():
    machine = Machine(0.3)
    for search in grow(machine, *COSTS_S):
        assert search.curve().time.complexity in (None, search.solution.name.split()[0])
    assert machine.left_s > -1


@pytest.mark.parametrize(("room", "is_at_fault"), [(1000, False), (400, True)])
def test_a_crash_ends_the_curve_and_counts_only_within_the_bound(room, is_at_fault):
    (search,) = grow(Machine(10, crash_above=room), "n^2")
    curve = search.curve()
    assert (curve.time.complexity, *curve.reach[1:]) == ("n^2", "measured", "RE")
    assert room * 0.97 < curve.reach.size <= room
    assert bool(search.fault) == is_at_fault


@pytest.mark.parametrize("max_size", [1, 3, 30, 500, 505, 2000, 100_000])
@pytest.mark.parametrize("seed", range(5))
def test_no_size_is_past_the_greatest_and_too_few_sizes_name_no_growth(max_size, seed):
    machine = Machine(24, seed)
    for search in grow(machine, *COSTS_S, max_size=max_size):
        name, curve = search.solution.name, search.curve()
        assert curve.time.complexity in (None, name.split()[0])
        if name == "1":  # Up to any bound, a quick enough loop would look the same.
            assert (curve.time.complexity, curve.is_capped) == (None, True)
        if name == "n^2" and max_size >= 500:
            assert curve.time.complexity == "n^2"
    assert max(machine.sizes) == max_size
