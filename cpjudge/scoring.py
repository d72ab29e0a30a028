"""From results to points. Nothing here runs a program or is cached, so points can change freely.

A score is None when it rests on a case that was not judged: one that was not run or checked, or
that got JE. It is known all the same where another case has already cost the group everything.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from cpjudge.groups import Grading, Group
from cpjudge.model import Result, Verdict

COMBINE: dict[str, Callable[[Sequence[float]], float]] = {
    "all": min,
    "each": lambda points: math.fsum(points) / len(points),
    "sum": math.fsum,
    "best": max,
}
_DECIMALS = 6
_RANGE_SLACK = 1e-4  # A package's range may be the sum of scores that were each rounded.
_WORST_FIRST = (Verdict.CE, Verdict.RE, Verdict.MLE, Verdict.TLE, Verdict.OLE, Verdict.WA)
_FAILURES = frozenset(_WORST_FIRST)

# By group: the names of its cases, and its inner groups, in case order.
Parts = Mapping[str, Sequence[str | Group]]
Mark = tuple[Verdict, float | None]  # What one part of a group got, with its points if known.
# Asks a package's own grading program. Raises ScoreError.
Grade = Callable[[Grading, Sequence[Mark]], Mark]


class ScoreError(Exception):
    """The problem's own rules failed, which is never the solution's fault."""


class GroupScore(NamedTuple):
    group: Group
    verdict: Verdict
    points: float | None
    passed: bool | None  # In full, with all that it needs. None if that is unknown.
    unmet: str = ""  # The group that it needs, and that cost it its points.


class Score(NamedTuple):
    points: float | None
    max_points: float
    groups: Mapping[str, GroupScore]
    error: str = ""  # Why the judge could not score it.

    @property
    def shown(self) -> list[GroupScore]:
        return [scored for scored in self.groups.values() if scored.group.is_shown]


def parts_of(groups: Sequence[Group], groups_by_case: Mapping[str, Iterable[str]]) -> Parts:
    """What each group is made of, given the groups that hold each case."""
    by_name = {group.name: group for group in groups}
    parts: dict[str, dict[str, str | Group]] = {name: {} for name in by_name}
    for case, names in groups_by_case.items():
        for name in names:
            parts[name][case] = case
            while parent := by_name[name].parent:
                parts[parent].setdefault(f"{name}/", by_name[name])
                name = parent
    return {name: list(own.values()) for name, own in parts.items()}


def max_points(groups: Iterable[Group]) -> float:
    return rounded(_exact_max(groups))


def score(
    groups: Sequence[Group], parts: Parts, results: Mapping[str, Result], grade: Grade | None = None
) -> Score:
    """One solution's score, from its results by case. Points are rounded once, at the end."""
    scores: dict[str, GroupScore] = {}

    def scored(group: Group) -> GroupScore:
        if group.name not in scores:
            marks = _marks(group, parts[group.name], results, scored)
            if group.grading:
                scores[group.name] = _graded(group, group.grading, marks, grade)
            else:
                needed = [scored(by_name[name]) for name in group.needs]
                inner = [scored(part) for part in parts[group.name] if not isinstance(part, str)]
                scores[group.name] = _combined(group, marks, inner, needed)
        return scores[group.name]

    by_name = {group.name: group for group in groups}
    try:
        in_order = {group.name: scored(group) for group in groups}
    except ScoreError as error:
        failed = {g.name: scores.get(g.name, GroupScore(g, Verdict.JE, None, None)) for g in groups}
        return Score(None, max_points(groups), _with_rounded_points(failed), str(error))
    outermost = [each for each in in_order.values() if not each.group.parent]
    known = [points for points in map(_counted, outermost) if points is not None]
    total = None
    if len(known) == len(outermost):
        passed = all(each.passed for each in outermost)
        total = _rounded_score(math.fsum(known), _exact_max(groups), passed)
    return Score(total, max_points(groups), _with_rounded_points(in_order))


def lost_with(groups: Sequence[Group], failed_in: Iterable[str]) -> set[str]:
    """The groups whose later cases no longer matter, once a case of these has earned nothing."""
    failed, blocked = set(failed_in), set[str]()
    while more := {each.name for each in groups if (failed | blocked) & {*each.needs}} - blocked:
        blocked |= more
    return blocked | (failed & {each.name for each in groups if each.is_lost_by_one_failure})


def shown_points(points: float | None) -> str:
    return "?" if points is None else f"{points:z.{_DECIMALS}f}".rstrip("0").rstrip(".")


def rounded(points: float) -> float:
    return round(points, _DECIMALS)


def roundings(points: float, most: float = math.inf) -> list[float]:
    """The ways to write a score out of `most`, from two decimals to all of them.

    None of them makes it a whole number that it is not, or makes a lesser score look full.
    """
    exact = rounded(points)
    is_short = exact < rounded(most)
    shorter = []
    for decimals in range(2, _DECIMALS):
        near = round(exact, decimals)
        looks_full = is_short and near >= min(most, round(most, decimals))
        if near % 1 != 0 and not looks_full:
            shorter.append(near)
    return [*shorter, exact]


def _exact_max(groups: Iterable[Group]) -> float:
    return math.fsum(group.points for group in groups if not group.parent)


def _with_rounded_points(scores: Mapping[str, GroupScore]) -> dict[str, GroupScore]:
    shown = dict(scores)
    for name, each in scores.items():
        if each.points:
            points = _rounded_score(each.points, each.group.points, each.passed)
            shown[name] = each._replace(points=points)
    return shown


def _rounded_score(points: float, most: float, passed: bool | None) -> float:
    """The points rounded, but so that a score which is short of `most` stays below it."""
    # An accepted output may have been given its full points, printed to a few decimals.
    if math.isclose(points, most, rel_tol=1e-9 if passed else 1e-14):
        return rounded(most)
    if 0 < points < most and rounded(points) == rounded(most):
        return max(0.0, rounded(rounded(most) - 10**-_DECIMALS))
    return rounded(points)


def _marks(
    group: Group,
    parts: Sequence[str | Group],
    results: Mapping[str, Result],
    scored: Callable[[Group], GroupScore],
) -> list[Mark]:
    """The verdict and the points of each of a group's parts."""
    usual = group.points if group.case_points is None else group.case_points
    failed_points = group.grading.failed_points if group.grading else 0.0
    by_case = group.points_by_case
    marks: list[Mark] = []
    for part in parts:
        if not isinstance(part, str):
            marks.append((scored(part).verdict, scored(part).points))
        elif (result := results.get(part)) is None:
            marks.append((Verdict.SKIPPED, None))
        elif result.verdict is not Verdict.AC and result.verdict not in _FAILURES:
            marks.append((result.verdict, None))
        elif result.points is not None:
            marks.append((result.verdict, result.points))
        elif result.share is not None:
            marks.append((result.verdict, result.share * by_case.get(part, usual)))
        elif result.verdict is Verdict.AC:
            marks.append((Verdict.AC, by_case.get(part, usual)))
        else:
            marks.append((result.verdict, failed_points))
    return marks or [(Verdict.SKIPPED, None)]


def _combined(
    group: Group, marks: Sequence[Mark], inner: Sequence[GroupScore], needed: Sequence[GroupScore]
) -> GroupScore:
    """A group's score from its parts' marks, by its `scoring` and the groups that it needs."""
    verdicts = dict.fromkeys(verdict for verdict, _ in marks)
    others = [verdict for verdict in verdicts if verdict is not Verdict.AC]
    verdict = next((each for each in others if each.failed), next(iter(others), Verdict.AC))
    if unmet := next((each for each in needed if each.passed is False), None):
        return GroupScore(group, verdict, 0.0, False, unmet.group.name)
    passed = None
    if not _FAILURES.isdisjoint(others) or any(each.passed is False for each in inner):
        passed = False
    elif not others and all(each.passed for each in (*inner, *needed)):
        passed = True
    known = [points for _, points in marks if points is not None]
    points: float | None
    if not group.points:
        points = 0.0
    elif Verdict.JE in verdicts:
        points = None
    elif group.scoring == "pass-fail":
        points = {True: group.points, False: 0.0, None: None}[passed]
    elif len(known) < len(marks):
        points = 0.0 if group.scoring == "all" and 0 in known else None
    else:
        points = COMBINE[group.scoring](known)
    if points and not all(each.passed for each in needed):
        points = None
    return GroupScore(group, verdict, points, passed)


def _graded(
    group: Group, grading: Grading, marks: Sequence[Mark], grade: Grade | None
) -> GroupScore:
    """A group's score from its parts' marks, by the rules of the legacy Kattis format."""
    if grading.stops_at_failure:
        failures = (at for at, (verdict, _) in enumerate(marks) if verdict is not Verdict.AC)
        marks = marks[: next(failures, len(marks)) + 1]
    if grading.ignores_sample and not grading.program:
        marks = marks[-1:]  # `secret` comes after `sample`.
    known = [points for _, points in marks if points is not None]
    if len(known) < len(marks):
        return GroupScore(group, next(v for v, points in marks if points is None), None, None)
    errors = [verdict for verdict, _ in marks if verdict is not Verdict.AC]
    if Verdict.CE in errors:
        return GroupScore(group, Verdict.CE, 0.0, False)
    if grading.program:
        assert grade
        verdict, points = grade(grading, marks)
    else:
        points = COMBINE[group.scoring](known)
        is_forgiven = grading.accepts_if_any and len(errors) < len(marks)
        if not errors or is_forgiven or grading.verdict == "always_accept":
            verdict = Verdict.AC
        elif grading.verdict == "first_error":
            verdict = errors[0]
        else:
            verdict = min(errors, key=_WORST_FIRST.index)
    least, most = grading.allowed
    if points is not None and not least - _RANGE_SLACK <= points <= most + _RANGE_SLACK:
        raise ScoreError(
            f"{group.name} scores {shown_points(points)}, outside its range of {least:g} to "
            f"{most:g}. Correct its testdata.yaml"
        )
    if points is not None:
        points = min(max(points, least), most)
    return GroupScore(group, verdict, points, verdict is Verdict.AC)


def _counted(outermost: GroupScore) -> float | None:
    """What a group adds to the total. A legacy package gives a rejected solution nothing."""
    return 0.0 if outermost.group.grading and outermost.passed is False else outermost.points
