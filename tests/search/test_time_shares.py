import itertools
import math

from cpjudge.search.time_shares import TimeShares

COSTS_S = {"small": 0.005, "largest": 0.5}


def spent_in(shares, seconds):
    spent = dict.fromkeys(COSTS_S, 0.0)
    for size_class in itertools.cycle(["small"] * 15 + ["largest"]):
        if sum(spent.values()) >= seconds:
            return spent
        if shares.start(size_class):
            shares.end(size_class, COSTS_S[size_class], is_refused=False)
            spent[size_class] += COSTS_S[size_class]


def test_costly_inputs_get_a_share_of_the_time_and_no_more():
    assert 3 <= spent_in(TimeShares(10), 20)["largest"] <= 5


def test_with_no_budget_nothing_is_passed_over():
    assert spent_in(TimeShares(math.inf), 20)["largest"] > 17


def test_only_one_large_input_runs_until_their_cost_is_known():
    shares = TimeShares(10)
    assert not shares.must_wait("largest") and shares.start("largest")
    assert [shares.must_wait(each) for each in ("small", "large", "largest")] == [False, True, True]
    shares.end("largest", 0.01, is_refused=False)
    assert not shares.must_wait("large")
