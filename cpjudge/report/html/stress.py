"""A stress run as a page: each counterexample, and what was covered."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from cpjudge.errors import shown_path
from cpjudge.model import Verdict
from cpjudge.report.failures import Detail
from cpjudge.report.html.page import render
from cpjudge.report.html.panels import Panel, dispute, evidence
from cpjudge.report.stress import coverage_text, history_text
from cpjudge.report.text import plural
from cpjudge.workflows.stress import Find, StressOutcome


class Card(NamedTuple):
    find: Find
    panels: list[Panel]
    history: str = ""
    saved: str = ""
    replay: str = ""


def stress_page(outcome: StressOutcome, detail: Detail, again: Callable[[Find], str]) -> str:
    """`again` gives the stress command that comes to the same find."""
    return render(
        "stress.html",
        outcome.problem,
        outcome.ok,
        _headline(outcome),
        outcome=outcome,
        cards=[_card(find, detail, again) for find in outcome.finds],
        verdicts={name: find.result.verdict for find in outcome.finds for name in find.names},
        coverage=coverage_text(outcome),
    )


def _headline(outcome: StressOutcome) -> str:
    if outcome.judge_failed:
        return f"No verdict: {outcome.shortfall or 'the judge or a program of the problem failed.'}"
    if outcome.finds:
        return f"{plural(len(outcome.finds), 'failure')} found."
    return "Interrupted before any find." if outcome.interrupted else "No counterexample found."


def _card(find: Find, detail: Detail, again: Callable[[Find], str]) -> Card:
    panels = dispute(find.case, find.camps) if find.camps else evidence(find.case, find.result)
    if find.result.verdict is Verdict.CE:
        return Card(find, panels)
    if find.saved is None:
        return Card(find, panels, history_text(find), replay=again(find))
    replay = detail.replay(None if find.camps else find.solution, find.saved.name)
    return Card(find, panels, history_text(find), shown_path(find.saved.path), replay)
