"""The statistics, on made-up samples."""

import random

import pytest

from cpjudge.commands.bench.ranking import (
    SIGNIFICANCE,
    Samples,
    doubt_that_slower,
    is_only_startup,
    median_interval,
    medians_s,
    ranks,
    student_tail,
)


def noisy(rng, work_s, rounds=60, startup_s=0.001, busy=0.25):
    """Jitter of 5%, and some runs that take up to twice as long, as beside a busy core."""

    def run(time_s):
        return time_s * rng.lognormvariate(0, 0.05) * (1 + rng.random() * (rng.random() < busy))

    totals = [run(work_s + startup_s) for _ in range(rounds)]
    return Samples(totals, [run(startup_s) for _ in range(rounds)])


def steady(work_s, startup_s=0.001):
    return Samples([work_s + startup_s] * 10, [startup_s] * 10)


@pytest.mark.parametrize(
    ("t", "freedom", "tail"),
    [(31.821, 1, 0.01), (2.920, 2, 0.05), (2.571, 5, 0.025), (2.764, 10, 0.01), (-1.697, 30, 0.95)],
)
def test_the_t_distribution_matches_its_table(t, freedom, tail):
    assert student_tail(t, freedom) == pytest.approx(tail, abs=1e-4)


@pytest.mark.parametrize(
    ("count", "ends", "confidence"),
    [(3, (1, 3), 0.75), (6, (1, 6), 0.969), (10, (2, 9), 0.979), (100, (40, 61), 0.965)],
)
def test_the_interval_is_the_sign_tests(count, ends, confidence):
    found = median_interval(range(count, 0, -1))
    assert found[:2] == ends
    assert found.confidence == pytest.approx(confidence, abs=1e-3)


def test_copies_tie_and_a_third_more_work_ranks_lower():
    rng = random.Random(1)
    work_s = {"first": 0.03, "copy": 0.03, "more": 0.039}
    found = [ranks({name: noisy(rng, s) for name, s in work_s.items()}) for _ in range(100)]
    assert found.count({"first": 1, "copy": 1, "more": 3}) >= 97


@pytest.mark.parametrize("rounds", [3, 5, 12])
def test_few_rounds_do_not_part_copies(rounds):
    rng = random.Random(rounds)
    found = [ranks({name: noisy(rng, 0.03, rounds) for name in "ab"}) for _ in range(200)]
    assert found.count({"a": 1, "b": 1}) >= 195


def test_three_rounds_part_what_is_far_apart():
    rng = random.Random(2)
    assert ranks({"slow": noisy(rng, 0.9, 3), "fast": noisy(rng, 0.002, 3)})["slow"] == 2


def test_a_certain_but_trifling_difference_is_a_tie():
    assert ranks({"a": steady(0.100), "b": steady(0.104)}) == {"a": 1, "b": 1}
    assert ranks({"a": steady(0.00001), "b": steady(0.00005)}) == {"a": 1, "b": 1}


def test_start_up_is_no_handicap():
    found = ranks({"fork": steady(0.05), "jvm": steady(0.02, startup_s=0.1), "same": steady(0.02)})
    assert found == {"jvm": 1, "same": 1, "fork": 3}


def test_drift_that_falls_on_both_hides_nothing():
    speeds = [1, 3, 1.5, 2.5, 1, 2, 3, 1.2]
    pair = {name: Samples([s * k for s in speeds], [0] * 8) for name, k in (("a", 1), ("b", 1.3))}
    assert ranks(pair) == {"a": 1, "b": 2}


def test_medians_that_land_in_different_states_of_the_machine_keep_their_order():
    less = Samples([1.0] * 10 + [2.0] * 11, [0] * 21)
    more = Samples([1.3] * 11 + [2.6] * 10, [0] * 21)
    found = medians_s({"less": less, "more": more})
    assert found["more"] / found["less"] == pytest.approx(1.3)
    assert ranks({"less": less, "more": more}) == {"less": 1, "more": 2}
    assert medians_s({"alone": less}) == {"alone": pytest.approx(2.0)}


def test_a_noisy_solution_neither_joins_unequals_nor_parts_equals():
    wild = Samples([0.002, 0.08, 0.02, 0.004, 0.1, 0.022, 0.003, 0.05, 0.02, 0.021], [0.001] * 10)
    found = ranks({"a": steady(0.01), "wild": wild, "b": steady(0.03), "copy": steady(0.03)})
    assert found["a"] < found["b"] == found["copy"]


def test_no_one_wins_alone_without_proof_against_the_next():
    rng = random.Random(1)
    for _ in range(300):
        samples = {str(k): noisy(rng, 0.01 * 1.2**k, rounds=4, busy=0.5) for k in range(5)}
        found = ranks(samples)
        winners = [name for name, rank in found.items() if rank == 1]
        for following in list(found)[len(winners) :][:1]:
            doubts = (doubt_that_slower(samples[following], samples[name]) for name in winners)
            assert min(doubts) <= SIGNIFICANCE


def test_it_says_when_start_up_is_all():
    rng = random.Random(3)
    assert is_only_startup(noisy(rng, 0.002, startup_s=0.08))
    assert is_only_startup(steady(0.0002))
    assert not is_only_startup(noisy(rng, 0.05, startup_s=0.08))
    assert not is_only_startup(Samples([0.09, 0.1, 0.9], [0.001] * 3))
