"""The worst inputs as a page."""

from __future__ import annotations

from collections.abc import Mapping

from cpjudge.commands.worst import WorstOutcome
from cpjudge.report.html.page import render
from cpjudge.report.html.panels import evidence
from cpjudge.report.worst import HEADERS, figures, limit_s, notes, scope_text, worst_conclusion


def worst_page(outcome: WorstOutcome, files: Mapping[str, str]) -> str:
    """`files` has the path of each solution's input."""
    rows = [
        (each, figures(outcome, each), (each.result.cpu_s or 0) / limit_s(outcome, each))
        for each in outcome.inputs
    ]
    return render(
        "worst.html",
        outcome.problem,
        worst_conclusion(outcome),
        scope=scope_text(outcome),
        headers=HEADERS,
        rows=rows,
        cards=[(each, evidence(each.case, each.result)) for each in outcome.inputs if each.case],
        files=files,
        notes=[*outcome.warnings, *notes(outcome)],
    )
