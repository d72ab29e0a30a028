"""Naming growth, from made-up measurements."""

import math
import random

import pytest

from cpjudge.commands.bench.growth import Point, Reach, curve_of, fit_memory, fit_time
from cpjudge.model import Limits, Result, Verdict

LIMITS = Limits(time_s=1, memory_mib=256)


def doubling(top, count=8, step=2.0):
    return [round(top / step**k) for k in reversed(range(count))]


def points(cost, sizes, top_s=0.3, base_s=0.001, rng=None, memory=lambda n: 0, runs=4):
    """`cost`, scaled to take `top_s` at the largest size. With `rng`, three noisy runs of each."""

    def times(n):
        exact = base_s + top_s * cost(n) / cost(sizes[-1])
        if rng is None:
            return (exact,) * runs
        slowed = (1 + rng.random() * (rng.random() < 0.3) for _ in range(3))
        return tuple(exact * rng.lognormvariate(0, 0.05) * factor for factor in slowed)

    return [Point(n, times(n), 8 + memory(n)) for n in [2, 3, *sizes]]


def failure(size, verdict):
    return size, Result("case", verdict)


SHAPES = {
    "sqrt n": (math.sqrt, doubling(10**12, step=4)),
    "n": (lambda n: n, doubling(10**6)),
    "n sqrt n": (lambda n: n**1.5, doubling(10**5, step=1.6)),
    "n^2": (lambda n: n * n, doubling(2000, step=1.4)),
    "n^3": (lambda n: n**3, doubling(300, step=1.3)),
    "exponential": (lambda n: 4 ** ((n + 1) // 2), list(range(12, 23))),
}


@pytest.mark.parametrize("name", SHAPES)
def test_each_growth_is_named_through_noise_and_never_misnamed(name):
    rng = random.Random(1)
    found = [fit_time(points(*SHAPES[name], rng=rng)).complexity for _ in range(100)]
    assert set(found) <= {name, None}
    assert found.count(name) >= (75 if "sqrt" in name else 97)


@pytest.mark.parametrize("cost", [math.factorial, lambda n: 2**n * n * n])
def test_anything_faster_than_a_power_is_exponential(cost):
    assert fit_time(points(cost, list(range(5, 13)))).complexity == "exponential"


def test_n_log_n_needs_a_clearly_better_fit():
    sizes = doubling(10**6, step=1.8)
    assert fit_time(points(lambda n: n * math.log(n), sizes)).complexity == "n log n"
    assert fit_time(points(lambda n: n**1.02, sizes)).complexity == "n"
    assert fit_time(points(lambda n: n * math.log(n), sizes[::2])).complexity == "n"


def test_the_constant_cost_of_a_jit_does_not_flatten_the_curve():
    sizes = doubling(5000, 6, 1.35)
    found = fit_time(points(lambda n: 0.02 * (n > 9) + 0.27 * (n / 5000) ** 2, sizes, base_s=0.065))
    assert (found.complexity, found.exponent) == ("n^2", pytest.approx(2, abs=0.1))


def test_poor_data_is_inconclusive_and_says_why():
    hidden = fit_time(points(lambda n: n, doubling(1000), top_s=0.01, base_s=0.08))
    short = fit_time(points(lambda n: n * n, [900, 1000]))
    ragged = fit_time(points(lambda n: n * 4 ** (n.bit_length() % 2), doubling(10**6)))
    between = fit_time(points(lambda n: n**1.64, doubling(10**4)))
    found = [hidden, short, ragged, between]
    assert [one.complexity for one in found] == [None] * 4
    assert len({one.doubt for one in found}) == 4


def test_flat_is_constant_only_if_no_larger_input_could_be_made():
    flat = points(lambda n: 1, doubling(10**9))
    assert fit_time(flat).complexity is None
    assert fit_time(flat, went_all_the_way=True).complexity == "1"


def test_memory_is_named_apart_from_time():
    shape = SHAPES["n^2"]
    assert fit_memory(points(*shape, memory=lambda n: n * n / 40_000)).complexity == "n^2"
    assert fit_memory(points(*shape, memory=lambda n: n / 50)).complexity == "n"
    assert fit_memory(points(*shape, memory=lambda n: n / 9000))[:3] == (None, None, "flat")


def test_memory_settles_a_time_curve_that_is_still_bending():
    bending = points(lambda n: n**1.35, doubling(2000, step=1.4), memory=lambda n: n * n / 40_000)
    assert curve_of(bending, None, LIMITS).time.complexity == "n^2"


def test_the_largest_size_is_extrapolated_to_the_nearer_limit():
    quick = points(*SHAPES["n^2"], top_s=0.24)
    assert curve_of(quick, None, LIMITS).reach == Reach(4000, "extrapolated", "time")
    greedy = points(*SHAPES["n^2"], top_s=0.24, memory=lambda n: n * n / 40_000)
    assert curve_of(greedy, None, LIMITS).reach == Reach(3100, "extrapolated", "memory")
    steep = points(lambda n: 2**n, list(range(12, 21)), top_s=0.1)
    assert curve_of(steep, None, LIMITS).reach == Reach(23, "extrapolated", "time")


def test_it_is_measured_only_between_a_pass_and_a_failure_that_are_close():
    quick = points(*SHAPES["n^2"], top_s=0.24)
    reaches = [
        curve_of(quick, failure(size, verdict), LIMITS).reach
        for size, verdict in ((2100, Verdict.MLE), (3000, Verdict.TLE), (3000, Verdict.RE))
    ]
    assert reaches == [
        Reach(2000, "measured", "memory"),
        Reach(2400, "extrapolated", "time"),
        Reach(2000, "at least", "RE"),
    ]


def test_a_failing_interactor_sets_no_limit_for_the_solution():
    quick = points(*SHAPES["n^2"], top_s=0.24)
    assert curve_of(quick, failure(2100, Verdict.JE), LIMITS).reach.size == 4000


def test_single_runs_name_only_a_power_that_they_lie_close_to():
    sizes = doubling(2000, step=1.4)
    found = [
        fit_time(points(lambda n, k=k: n**k, sizes, runs=runs)).complexity
        for k, runs in ((2.05, 1), (2.35, 1), (2.35, 2), (2.65, 2))
    ]
    assert found == ["n^2", None, "n^2", None]


def test_a_set_that_outgrows_the_caches_is_not_n_sqrt_n_but_is_extrapolated():
    sizes = doubling(400_000, step=1.5)
    tree = curve_of(points(lambda n: n**1.5, sizes, memory=lambda n: n / 20_000), None, LIMITS)
    assert (tree.time.complexity, "n log n" in tree.time.doubt) == (None, True)
    assert tree.reach == Reach(890_000, "extrapolated", "time")
    bending = points(lambda n: n + n * n / 60_000, doubling(400_000, 9, 1.5))
    assert fit_time(bending).complexity is None


def test_a_slow_start_hides_reading_so_flat_is_not_constant():
    flat = points(lambda n: 1, doubling(500_000), top_s=0.001, base_s=0.1)
    assert fit_time(flat, went_all_the_way=True).complexity is None


def test_a_short_plateau_is_not_constant_time():
    plateau = points(lambda n: n > 9, doubling(30_000, 6), top_s=0.06, base_s=0.1)
    assert fit_time(plateau).complexity is None
