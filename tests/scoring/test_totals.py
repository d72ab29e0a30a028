"""The scoring function, on results that are written by hand."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cpjudge.groups import Group
from cpjudge.model import Result, Verdict
from cpjudge.scoring import lost_with, parts_of, score

GROUPS = (
    Group("each", 30, scoring="each", needs=("all",)),
    Group("all", 20),
    Group("last", 50, needs=("each",)),
)
MEMBERS = {"a": ["all"], "b": ["all", "each"], "c": ["each"], "d": ["last"]}


def scored(*marks, groups=GROUPS, members=MEMBERS):
    """A mark is a verdict, or the share that a WA earned."""
    results = {
        case: Result(case, Verdict(mark))
        if isinstance(mark, str)
        else Result(case, Verdict.WA, share=mark)
        for case, mark in zip(members, marks, strict=False)
    }
    return score(groups, parts_of(groups, members), results)


@pytest.mark.parametrize(
    ("marks", "points", "total"),
    [
        (["AC", "AC", "AC", "AC"], [30, 20, 50], 100),
        (["AC", "AC", "AC", "TLE"], [30, 20, 0], 50),
        (["AC", "AC", "WA", "AC"], [15, 20, 0], 35),
        (["AC", "AC", 0.5, "AC"], [22.5, 20, 0], 42.5),
        ([0.5, 0.25, "AC", "AC"], [0, 5, 0], 5),
        (["RE", "AC", "AC", "AC"], [0, 0, 0], 0),
        (["CE"] * 4, [0, 0, 0], 0),
        (["TLE", "SKIPPED", "SKIPPED", "SKIPPED"], [0, 0, 0], 0),
        (["AC", "AC", "AC", "UNCHECKED"], [30, 20, None], None),
        (["AC", "AC", "DISPUTED", "AC"], [None, 20, None], None),
        (["JE", "WA", "AC", "AC"], [0, None, 0], None),
        (["JE", "AC", "AC", "WA"], [None, None, 0], None),
        (["AC", "AC"], [None, 20, None], None),
    ],
)
def test_points(marks, points, total):
    earned = scored(*marks)
    assert [each.points for each in earned.shown] == points
    assert (earned.points, earned.max_points) == (total, 100)


def test_a_group_worth_nothing_can_still_be_needed():
    groups = Group("samples", 0), Group("rest", 10, needs=("samples",))
    members = {"a": ["samples"], "b": ["rest"]}
    assert scored("AC", "AC", groups=groups, members=members).points == 10
    earned = scored("WA", "AC", groups=groups, members=members)
    assert (earned.points, earned.groups["rest"].unmet) == (0, "samples")


def test_cases_may_each_have_their_own_points():
    groups = [Group("g", 7, scoring="sum", points_by_case={"a": 1, "b": 2, "c": 4})]
    members = dict.fromkeys("abc", ("g",))
    assert scored("AC", "WA", 0.5, groups=groups, members=members).points == 3


MARKS = st.lists(st.sampled_from(["AC", "AC", "WA", "TLE", 0.5]), min_size=4, max_size=4)


@given(MARKS, st.sets(st.integers(0, 3)))
def test_a_score_that_is_given_despite_skipped_cases_is_the_true_one(marks, skipped):
    partial = scored(*("SKIPPED" if at in skipped else mark for at, mark in enumerate(marks)))
    for part, whole in zip(partial.shown, scored(*marks).shown, strict=True):
        assert part.points in (None, whole.points)


@given(MARKS)
def test_skipping_the_cases_of_lost_groups_changes_no_score(marks):
    failed_in, kept = set(), []
    for mark, groups in zip(marks, MEMBERS.values(), strict=True):
        kept.append("SKIPPED" if lost_with(GROUPS, failed_in).issuperset(groups) else mark)
        failed_in.update(groups if kept[-1] in ("WA", "TLE") else ())
    assert [g.points for g in scored(*kept).shown] == [g.points for g in scored(*marks).shown]
