"""A run as a page: the summary, the failures and the verdict grid."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from cpjudge.execution.commands import limits_for
from cpjudge.model import Case, Result, Verdict
from cpjudge.report.failures import Detail, notes
from cpjudge.report.html.page import render
from cpjudge.report.html.panels import Panel, dispute, evidence
from cpjudge.report.summary import closing_line
from cpjudge.report.text import Style
from cpjudge.workflows.expectations import is_permitted
from cpjudge.workflows.run import RunOutcome, SolutionOutcome

_MOST_FAILURES = 4  # For each solution, and of disputes.


class Card(NamedTuple):
    """One result in full."""

    anchor: str
    solution: str
    result: Result
    expected: bool
    panels: list[Panel]
    replay: str


class Cell(NamedTuple):
    solution: str
    result: Result
    expected: bool
    anchor: str  # Of its card, if it has one.


class Row(NamedTuple):
    outcome: SolutionOutcome
    passed: int
    slowest_s: float | None
    limit_s: float
    largest: Result | None
    cells: list[Cell]


def run_page(
    outcome: RunOutcome, detail: Detail, debug: bool = False, with_outputs: bool = False
) -> str:
    """`with_outputs` shows what every solution printed, for the one input of `--input`."""
    cards = cards_of(outcome, detail, with_outputs)
    anchors = {(card.solution, card.result.case): card.anchor for card in cards}
    return render(
        "run.html",
        outcome.problem,
        outcome.ok,
        closing_line(outcome, Style()),
        outcome=outcome,
        rows=[_row(one, outcome, debug, anchors) for one in outcome.solutions],
        cards=cards,
        disputes=disputes_of(outcome),
        notes=[*outcome.warnings, *notes(outcome, Style())],
        with_outputs=with_outputs,
    )


def cards_of(outcome: RunOutcome, detail: Detail, with_outputs: bool = False) -> list[Card]:
    """The results that are worth showing in full, the unexpected ones first."""
    cases = {case.name: case for case in outcome.cases}
    cards = [
        Card(
            f"result-{index}-{number}",
            one.name,
            result,
            is_permitted(one.solution, result),
            evidence(cases[result.case], result),
            "" if with_outputs else detail.replay(one.solution, result.case),
        )
        for index, one in enumerate(outcome.solutions)
        for number, result in enumerate(one.results if with_outputs else _shown(one, cases))
    ]
    return sorted(cards, key=lambda card: card.expected)


def disputes_of(outcome: RunOutcome) -> list[tuple[str, list[Panel]]]:
    disputed = [case for case in outcome.cases if case.name in outcome.disputes][:_MOST_FAILURES]
    return [(case.name, dispute(case, outcome.disputes[case.name])) for case in disputed]


def _shown(one: SolutionOutcome, cases: Mapping[str, Case]) -> list[Result]:
    """The smallest inputs among the surprises; failing that, the smallest expected failure."""
    failed = one.surprises or [result for result in one.results if result.verdict.failed]
    failed = [result for result in failed if result.verdict is not Verdict.DISPUTED]
    failed.sort(key=lambda result: cases[result.case].input.size)
    if not one.surprises or one.verdict is Verdict.CE:
        return failed[:1]
    each_kind = {result.verdict: result for result in reversed(failed)}.values()
    chosen = {result.case for result in (*each_kind, *failed[:_MOST_FAILURES])}
    return [result for result in failed if result.case in chosen]


def _row(
    one: SolutionOutcome, outcome: RunOutcome, debug: bool, anchors: Mapping[tuple[str, str], str]
) -> Row:
    ran = [result for result in one.results if result.cpu_s is not None]
    return Row(
        one,
        sum(result.verdict is Verdict.AC for result in one.results),
        max((result.cpu_s or 0 for result in ran), default=None),
        limits_for(one.solution.program.language, outcome.problem.limits, debug).time_s,
        max(ran, key=lambda result: result.memory_mib or 0, default=None),
        [
            Cell(one.name, r, is_permitted(one.solution, r), anchors.get((one.name, r.case), ""))
            for r in one.results
        ],
    )
