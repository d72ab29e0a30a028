"""Scores as text, as a table of solutions by groups, and as JSON."""

from __future__ import annotations

import math
import os
from typing import Any

from cpjudge.commands.run import RunOutcome
from cpjudge.model import Verdict
from cpjudge.report.tables import fitted_table
from cpjudge.report.text import WIDTH, Style, columns, safe, shorten
from cpjudge.scoring import GroupScore, Score, rounded, roundings, shown_points

_NAME_ROOM = 28  # A solution's name is cut to this before groups go to a further table.
_LONGEST_HEADER = 24


def brief(points: float | None, most: float = math.inf) -> str:
    """The shortest way to write a score out of `most`."""
    return shown_points(None if points is None else roundings(points, most)[0])


def out_of(points: float | None, most: float) -> str:
    earned = brief(points, most)
    if not math.isfinite(most):
        return earned
    is_close = points is not None and points < most and float(earned) >= float(brief(most))
    return f"{earned}/{shown_points(most) if is_close else brief(most)}"


def total_text(score: Score) -> str:
    return out_of(score.points, score.max_points)


def cell_text(scored: GroupScore) -> str:
    """Its points, and what cost it the rest."""
    if scored.unmet and not scored.verdict.failed:
        return f"0, needs {safe(os.path.basename(scored.unmet))}"
    points = brief(scored.points, scored.group.points)
    return points if scored.verdict is Verdict.AC else f"{points} {scored.verdict}"


def headers_of(score: Score) -> list[str]:
    """Such as `small (20)`. A package's names lose the folder that they share."""
    groups = [scored.group for scored in score.shown]
    names = [group.name.removeprefix("secret/") if group.parent else group.name for group in groups]
    worths = [f" ({brief(g.points)})" if math.isfinite(g.points) else "" for g in groups]
    return [
        shorten(safe(name), _LONGEST_HEADER) + worth
        for name, worth in zip(names, worths, strict=True)
    ]


def groups_table(outcome: RunOutcome, style: Style) -> str:
    """In as many tables as the width needs. One group would only repeat the total."""
    scores = [(judged, judged.score) for judged in outcome.solutions if judged.score]
    if not scores or len(headers := headers_of(scores[0][1])) < 2:
        return ""
    names = [safe(judged.name) for judged, _ in scores]
    first = min(max(map(columns, ["solution", *names])), _NAME_ROOM)
    pages: list[list[int]] = [[]]
    used = first
    for at, header in enumerate(headers):
        cells = (cell_text(score.shown[at]) for _, score in scores)
        needed = max(map(columns, [header, *cells])) + 2
        if used + needed > WIDTH and pages[-1] and style.table_format == "simple":
            pages.append([])
            used = first
        pages[-1].append(at)
        used += needed
    rows = [
        [style.verdict(tone(each), judged.as_expected, cell_text(each)) for each in score.shown]
        for judged, score in scores
    ]
    return "\n\n".join(
        fitted_table(
            ["solution", *(headers[at] for at in page)],
            [[name, *(row[at] for at in page)] for name, row in zip(names, rows, strict=True)],
            "l" * (len(page) + 1),
            style,
        )
        for page in pages
    )


def score_document(score: Score) -> dict[str, Any]:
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


def score_fields(score: Score) -> dict[str, str]:
    """By name, for a mark sheet. What is not known is empty."""
    fields = {"score": score.points, "max_score": score.max_points}
    fields |= {f"group:{scored.group.name}": scored.points for scored in score.shown}
    return {name: "" if _number(n) is None else shown_points(n) for name, n in fields.items()}


def tone(scored: GroupScore) -> Verdict:
    return Verdict.SKIPPED if scored.unmet and not scored.verdict.failed else scored.verdict


def _number(points: float | None) -> float | None:
    if points is None or not math.isfinite(points):
        return None
    points = rounded(points)
    return int(points) if points == int(points) else points
