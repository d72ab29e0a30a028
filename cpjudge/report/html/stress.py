"""A stress run as a page: each counterexample, and what was covered."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from cpjudge.errors import shown_path
from cpjudge.model import Verdict
from cpjudge.report.failures import Detail
from cpjudge.report.html.page import render
from cpjudge.report.html.panels import Panel, dispute, evidence
from cpjudge.report.stress import coverage_text, finds_in, history_text, stress_conclusion
from cpjudge.trials.rounds import Counterexample
from cpjudge.workflows.stress import StressOutcome


class CounterexampleCard(NamedTuple):
    find: Counterexample
    panels: list[Panel]
    history: str = ""
    saved: str = ""
    replay: str = ""


def stress_page(
    outcome: StressOutcome, detail: Detail, again: Callable[[Counterexample], str]
) -> str:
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


def _card(
    find: Counterexample, detail: Detail, again: Callable[[Counterexample], str]
) -> CounterexampleCard:
    panels = dispute(find.case, find.dispute) if find.dispute else evidence(find.case, find.result)
    if find.result.verdict is Verdict.CE:
        return CounterexampleCard(find, panels)
    if find.saved is None:
        return CounterexampleCard(find, panels, history_text(find), replay=again(find))
    replay = detail.replay(None if find.dispute else find.solution, find.saved.name)
    return CounterexampleCard(find, panels, history_text(find), shown_path(find.saved.path), replay)
