"""What a bench's rows and notes claim, on made-up outcomes."""

from types import SimpleNamespace

import pytest

from cpjudge.commands.bench import BenchOutcome, Entry, Speed
from cpjudge.commands.bench.growth import Curve, Fit, Point
from cpjudge.model import Result, Verdict
from cpjudge.report.bench import speed_rows
from cpjudge.report.growth import growth_notes, growth_rows
from cpjudge.search.generators import SpecGenerator

SPEC = SpecGenerator("spec", None)
SQUARE = Fit("n^2", 2.0, predicts=True)


def outcome(*entries, **facts):
    return BenchOutcome(None, entries, (), (), 500, "n", 1.0, generator=SPEC, bound=500, **facts)


def grown(time=SQUARE, end=None, checked_up_to=500, is_upper_bound=False, is_capped=False, **facts):
    points = tuple(
        Point(n, (0.1,), 7.5, is_upper_bound, n <= checked_up_to) for n in (10, 400, 900)
    )
    curve = Curve(points, time, Fit(doubt="flat"), None, end, is_capped)
    return outcome(Entry(SimpleNamespace(name="a.c"), None, curve), **facts)


def notes(found):
    return growth_notes(found, further="judge bench --scale --max-size 9999")


def ranked(rank, own_s, is_only_startup=False):
    figures = own_s, (own_s, own_s), 0.95, own_s, 0.001, is_only_startup, 1e-4, 3, 0.1, 0.1, 8
    return Entry(SimpleNamespace(name="a.c"), Speed(rank, *figures, False))


def test_a_least_ratio_is_claimed_only_for_a_lower_rank():
    rows = speed_rows(outcome(ranked(1, 0.0002, True), ranked(1, 0.001), ranked(3, 0.01)))
    assert [row[4] for row in rows] == ["-", "-", ">50.0x"]


@pytest.mark.parametrize(
    ("checked_up_to", "words"),
    [(500, "Past n = 500, answers"), (20, "Past n = 10, answers"), (0, "Answers to them")],
)
def test_the_note_says_which_answers_went_unchecked(checked_up_to, words):
    assert notes(grown(checked_up_to=checked_up_to))[0].endswith(f"{words} are unchecked.")


def test_a_jump_to_the_time_limit_is_reported_but_a_rise_to_it_is_not():
    end = 1000, Result("case", Verdict.TLE, "too slow")
    assert "ends at n = 1,000, past the bound, with TLE" in notes(grown(Fit(doubt="noise"), end))[1]
    assert len(notes(grown(SQUARE, end))) == 1


def test_an_unclear_curve_comes_with_its_remedy():
    assert "More --seconds" in notes(grown(Fit(doubt="noise")))[-1]
    held_back = notes(grown(Fit(doubt="noise"), obstacle="the generator failed"))
    assert held_back[-1] == "Sizes were held back, since the generator failed."
    *_, why, (_, command) = notes(grown(Fit(doubt="noise"), is_capped=True))
    assert why.startswith("Sizes up to 900 are too small to tell the growth of 1 solution.")
    assert command.text == "judge bench --scale --max-size 9999"


def test_memory_too_small_to_measure_is_not_called_flat():
    assert [growth_rows(grown(is_upper_bound=low))[0][3] for low in (False, True)] == [
        "none seen",
        "<8 MiB",
    ]
