"""A stress run as a page: each counterexample, and what was covered."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from cpjudge.commands.stress import StressOutcome
from cpjudge.errors import shown_path
from cpjudge.model import Verdict
from cpjudge.report.failures import Detail, keep_command
from cpjudge.report.html.page import render
from cpjudge.report.html.panels import Panel, dispute, evidence
from cpjudge.report.stress import coverage_text, finds_in, history_text, stress_conclusion
from cpjudge.search.findings import Finding


class FindingCard(NamedTuple):
    find: Finding
    panels: list[Panel]
    history: str = ""
    saved: str = ""
    replay: str = ""
    keep: str = ""


def stress_page(outcome: StressOutcome, detail: Detail, again: Callable[[Finding], str]) -> str:
    """`again` gives the stress command that comes to the same find."""
    return render(
        "stress.html",
        outcome.problem,
        stress_conclusion(outcome),
        outcome=outcome,
        cards=[_card(find, detail, again) for find in finds_in(outcome)],
        verdicts={
            name: find.result.verdict for find in outcome.counterexamples for name in find.names
        },
        coverage=coverage_text(outcome),
    )


def _card(find: Finding, detail: Detail, again: Callable[[Finding], str]) -> FindingCard:
    panels = dispute(find.case, find.dispute) if find.dispute else evidence(find.case, find.result)
    if find.result.verdict is Verdict.CE:
        return FindingCard(find, panels)
    if find.saved is None:
        return FindingCard(
            find, panels, history_text(find), replay=again(find), keep=keep_command(find, detail)
        )
    replay = detail.replay(None if find.dispute else find.solution, find.saved.name)
    return FindingCard(find, panels, history_text(find), shown_path(find.saved.path), replay)
