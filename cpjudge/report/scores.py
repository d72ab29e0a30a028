"""Scores in words, in a table of solutions by groups, and as data."""

from __future__ import annotations

import math
import os
from typing import Any

from cpjudge.commands.run import RunOutcome
from cpjudge.model import Verdict
from cpjudge.report.document import Cell, Span, Table, verdict_span
from cpjudge.report.text import safe, shorten
from cpjudge.scoring import GroupScore, Score, rounded, roundings, shown_points

_LONGEST_HEADER = 24


def out_of(points: float | None, most: float) -> str:
    """The score as in `35/100`. One that is not full never looks full."""
    earned = _brief(points, most)
    if not math.isfinite(most):
        return earned
    looks_full = points is not None and points < most and float(earned) >= float(_brief(most))
    return f"{earned}/{shown_points(most) if looks_full else _brief(most)}"


def group_tables(outcome: RunOutcome) -> list[Table]:
    """The table of points by group; or none for one group, which would repeat the total."""
    scores = [(judged, judged.score.shown) for judged in outcome.solutions if judged.score]
    _, first_groups = scores[0]  # Every solution has the same groups.
    headers = [_header(scored) for scored in first_groups]
    rows: list[list[Cell]] = [
        [judged.name, *(_cell(scored, judged.as_expected) for scored in groups)]
        for judged, groups in scores
    ]
    return [Table(["solution", *headers], rows, is_grid=True)] if len(headers) > 1 else []


def score_data(score: Score) -> dict[str, Any]:
    groups = [
        {
            "name": scored.group.name,
            "score": _number(scored.points),
            "max_score": _number(scored.group.points),
            "verdict": scored.verdict,
            "unmet": scored.unmet or None,
        }
        for scored in score.shown
    ]
    total = {"score": _number(score.points), "max_score": _number(score.max_points)}
    return {**total, "groups": groups}


def score_fields(score: Score | None) -> dict[str, str]:
    """The total and each group's points by name, for a mark sheet. What is unknown is empty."""
    if score is None:
        return {}
    fields = {"score": score.points, "max_score": score.max_points}
    fields |= {f"group:{scored.group.name}": scored.points for scored in score.shown}
    return {name: "" if _number(n) is None else shown_points(n) for name, n in fields.items()}


def _header(scored: GroupScore) -> str:
    """A group's header, as in `small (20)`. A package's names lose the folder they share."""
    group = scored.group
    name = group.name.removeprefix("secret/") if group.parent else group.name
    worth = f" ({_brief(group.points)})" if math.isfinite(group.points) else ""
    return shorten(safe(name), _LONGEST_HEADER) + worth


def _cell(scored: GroupScore, is_expected: bool) -> Span:
    """A group's points, and what cost the rest: a verdict, or a needed group that is `unmet`."""
    if scored.unmet and not scored.verdict.failed:
        return Span(f"0, needs {os.path.basename(scored.unmet)}", "dim")
    points = _brief(scored.points, scored.group.points)
    text = points if scored.verdict is Verdict.AC else f"{points} {scored.verdict}"
    return verdict_span(scored.verdict, is_expected, text)


def _brief(points: float | None, most: float = math.inf) -> str:
    """The shortest way to write a score out of `most`."""
    return shown_points(None if points is None else roundings(points, most)[0])


def _number(points: float | None) -> float | None:
    """The points for JSON: rounded, whole if they can be, and None if unknown or infinite."""
    if points is None or not math.isfinite(points):
        return None
    points = rounded(points)
    return int(points) if points == int(points) else points
