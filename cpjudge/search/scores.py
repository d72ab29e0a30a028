"""Giving each solution its score, and holding that against what its author expected."""

from __future__ import annotations

import functools
import re
from collections.abc import Sequence

from cpjudge.blob import Blob
from cpjudge.errors import RefereeError
from cpjudge.groups import Grading
from cpjudge.judging.referees import referee_limits
from cpjudge.judging.verdicts import fault_of
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Verdict
from cpjudge.problems.problem import ExpectedScore
from cpjudge.scoring import (
    Mark,
    Score,
    ScoreError,
    parts_of,
    rounded,
    roundings,
    score,
    shown_points,
)
from cpjudge.search.context import Context
from cpjudge.search.expectations import SolutionOutcome, describe

# A verdict and then a score, as in `AC 12.5`.
_GRADER_OUTPUT = re.compile(rb"(AC|WA|TLE|RTE|MLE|OLE)\s+([-+]?\d*\.?\d+(?:e[-+]?\d\d?)?)\.?")
_KATTIS_NAMES = {Verdict.RE: "RTE", Verdict.MLE: "RTE", Verdict.OLE: "WA"}


def with_scores(
    context: Context, cases: Sequence[Case], outcomes: Sequence[SolutionOutcome], every_case: bool
) -> tuple[SolutionOutcome, ...]:
    """Score each outcome, and check its expected scores if it met the whole problem."""
    problem = context.problem
    groups_by_case = {case.name: case.groups for case in cases}
    if not every_case:  # A case that did not run might be in any group whose globs match it.
        groups_by_case = {
            case.name: tuple(group.name for group in problem.groups if group.matches(case.name))
            for case in problem.cases
        } | groups_by_case
    parts, grade = parts_of(problem.groups, groups_by_case), functools.partial(_grade, context)
    scored = []
    for outcome in outcomes:
        earned = score(problem.groups, parts, {r.case: r for r in outcome.results}, grade)
        outcome = outcome._replace(score=earned)
        if earned.error:
            outcome = outcome._replace(as_expected=False, complaint=f"JE: {earned.error}")
        elif every_case and not problem.narrowed_from and outcome.verdict is not Verdict.SKIPPED:
            outcome = _held_to_expectations(outcome, earned)
        scored.append(outcome)
    return tuple(scored)


def _held_to_expectations(outcome: SolutionOutcome, earned: Score) -> SolutionOutcome:
    """The outcome, marked as unexpected if a score differs from what its author expected."""
    if earned.points is None and not outcome.as_expected:  # An unknown score would add nothing.
        return outcome
    for expected in outcome.solution.expected_scores:
        points = earned.groups[expected.group].points if expected.group else earned.points
        if complaint := _difference(expected, earned, points):
            is_too_low = points is not None and points < expected.least
            return outcome._replace(as_expected=False, complaint=complaint, lost_points=is_too_low)
    return outcome


def _difference(expected: ExpectedScore, earned: Score, points: float | None) -> str:
    """How the score differs from what was expected. Empty if it does not."""
    if points is None:
        return "its score is not known, since some cases were not checked"
    if expected.verdicts and earned.groups[expected.group].verdict not in expected.verdicts:
        return (
            f"expected {describe(expected.verdicts)}, but the package grades it "
            f"{earned.groups[expected.group].verdict} with {shown_points(earned.points)} points"
        )
    # `short_of` is the best score, which a partly accepted solution must not reach.
    if expected.short_of is not None and points == rounded(expected.short_of):
        return f"expected a part of the points, but it scores the full {shown_points(points)}"
    most = earned.groups[expected.group].group.points if expected.group else earned.max_points
    # The author may have written the score with fewer decimals, so any rounding of it may match.
    if any(rounded(expected.least) <= n <= rounded(expected.most) for n in roundings(points, most)):
        return ""
    # This gives `20..50`, or just `20` if the two ends are equal.
    wanted = "..".join(dict.fromkeys(map(shown_points, (expected.least, expected.most))))
    where = f" in {expected.group}" if expected.group else ""
    return f"expected {wanted} points{where}, but it scores {shown_points(points)}"


def _grade(context: Context, grading: Grading, marks: Sequence[Mark]) -> Mark:
    """A group's verdict and score, by the program in a legacy package's `graders/`."""
    program, limits = grading.program, referee_limits(context.problem.limits)
    assert program
    lines = (f"{_KATTIS_NAMES.get(verdict, verdict)} {rounded(n or 0)}\n" for verdict, n in marks)
    task = program, grading.flags, Blob("".join(lines).encode()), limits, "grader"
    try:
        run = context.runner.submit(Worker.execute, *task).result()
    except RefereeError as error:
        raise ScoreError(error.message) from None
    if fault := fault_of(run, limits, program.language):
        last_line = run.stderr.strip().rpartition(b"\n")[2][:200].decode(errors="replace")
        raise ScoreError(f"the grader {program.name} failed: {fault.message} {last_line}".strip())
    printed = run.stdout.slice(0, 200).strip()
    if (found := _GRADER_OUTPUT.fullmatch(printed)) is None:
        shown = printed.decode(errors="replace")
        raise ScoreError(f"the grader {program.name} printed '{shown}', not a verdict and a score")
    return Verdict(found[1].decode().replace("RTE", "RE")), float(found[2])
