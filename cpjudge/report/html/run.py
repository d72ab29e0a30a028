"""A run as a page: the summary, the failures and the verdict grid."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from cpjudge.commands.run import RunOutcome
from cpjudge.execution.commands import limits_for
from cpjudge.model import Case, Result, Verdict
from cpjudge.report import scores
from cpjudge.report.failures import Detail, notes, worth_showing
from cpjudge.report.html.page import render
from cpjudge.report.html.panels import Panel, dispute, evidence
from cpjudge.report.summary import passed_text, run_conclusion
from cpjudge.report.text import Style
from cpjudge.search.expectations import SolutionOutcome
from cpjudge.search.findings import failure_kind

_MOST_FAILURES = 4  # For each solution, and of disputes.


class Card(NamedTuple):
    """One result in full."""

    anchor: str
    solution: str
    result: Result
    expected: bool
    panels: list[Panel]
    replay: str
    alike: tuple[str, ...] = ()  # The other cases that fail in the same way.


def run_page(
    outcome: RunOutcome, detail: Detail, debug: bool = False, with_outputs: bool = False
) -> str:
    """`with_outputs` shows what every solution printed, for the one input of `--input`."""
    cards = cards_of(outcome, detail, with_outputs)
    return render(
        "run.html",
        outcome.problem,
        run_conclusion(outcome),
        outcome=outcome,
        anchors={
            (card.solution, case): card.anchor
            for card in cards
            for case in (card.result.case, *card.alike)
        },
        scores=scores,
        limits_for=lambda language: limits_for(language, outcome.problem.limits, debug),
        passed_text=passed_text,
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
            judged.name,
            result,
            judged.permits(result),
            evidence(cases[result.case], result),
            "" if with_outputs else detail.replay(judged.solution, result.case),
            tuple(other.case for other in alike),
        )
        for index, judged in enumerate(outcome.solutions)
        for number, (result, *alike) in enumerate(_sets_of(judged, cases, with_outputs))
    ]
    return sorted(cards, key=lambda card: card.expected)


def disputes_of(outcome: RunOutcome) -> list[tuple[str, list[Panel]]]:
    disputed = [case for case in outcome.cases if case.name in outcome.disputes][:_MOST_FAILURES]
    return [(case.name, dispute(case, outcome.disputes[case.name])) for case in disputed]


def _sets_of(
    judged: SolutionOutcome, cases: Mapping[str, Case], with_outputs: bool
) -> list[list[Result]]:
    """The results for each card. With groups, many are expected, so each kind gets one card."""
    if with_outputs or judged.score is None:
        return [[result] for result in (judged.results if with_outputs else _shown(judged, cases))]
    by_kind: dict[object, list[Result]] = {}
    for result in sorted(judged.results, key=lambda result: cases[result.case].input.size):
        if result.verdict.failed and result.verdict is not Verdict.DISPUTED:
            by_kind.setdefault((judged.permits(result), failure_kind(result)), []).append(result)
    return list(by_kind.values())


def _shown(judged: SolutionOutcome, cases: Mapping[str, Case]) -> list[Result]:
    """Some of the surprises; failing that, the smallest expected failure."""
    failed = judged.surprises or [result for result in judged.results if result.verdict.failed]
    failed = [result for result in failed if result.verdict is not Verdict.DISPUTED]
    failed.sort(key=lambda result: cases[result.case].input.size)
    is_one_enough = not judged.surprises or judged.verdict is Verdict.CE
    return failed[:1] if is_one_enough else worth_showing(failed, cases, _MOST_FAILURES)
