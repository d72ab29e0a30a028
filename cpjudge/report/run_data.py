"""A run for other programs: its JSON keys, its tests and its spreadsheet."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from cpjudge.commands.run import RunOutcome
from cpjudge.model import Result, Verdict
from cpjudge.report.checks import Check, Suite, failed_check
from cpjudge.report.run_cards import RunCards
from cpjudge.report.scores import score_data, score_fields
from cpjudge.report.text import shorten
from cpjudge.search.expectations import SolutionOutcome

_OUTPUT_BYTES = 1 << 20
_STDERR_BYTES = 2000
_MOST_WITH_EVIDENCE = 20  # Of each solution's failed tests.
_LONGEST_MESSAGE = 500
_COLUMNS = (
    *("language", "verdict", "as_expected", "passed", "cases"),
    *("cpu_s", "memory_mib", "failed_case", "message"),
)


def run_data(outcome: RunOutcome, with_outputs: bool) -> dict[str, Any]:
    return {
        "warnings": outcome.warnings,
        "left_out": [{"name": name, "reason": reason} for name, reason in outcome.left_out],
        "limits": outcome.problem.limits._asdict(),
        "solutions": [
            {
                "name": judged.name,
                "language": judged.solution.program.language.name,
                "verdict": judged.verdict,
                "as_expected": judged.as_expected,
                "message": judged.complaint,
                **(score_data(judged.score) if judged.score else {}),
                "results": [_result_data(result, with_outputs) for result in judged.results],
            }
            for judged in outcome.solutions
        ],
    }


def run_suites(outcome: RunOutcome, cards: RunCards) -> list[Suite]:
    """A suite for each solution and a test for each case."""
    suites = [
        Suite(judged.name, list(_checks(judged, cards)), list(score_fields(judged.score).items()))
        for judged in outcome.solutions
    ]
    for name, reason in outcome.left_out:
        suites.append(Suite(name, [Check("handed in", "skipped", message=reason)]))
    return suites


def run_sheet(outcome: RunOutcome) -> list[list[str]]:
    """A header, and a row for each solution."""
    # Every solution has the same score columns, so the first one's serve as headers.
    score_columns = score_fields(outcome.solutions[0].score)
    case_columns = [f"case:{case.name}" for case in outcome.cases]
    headers = ["solution", *score_columns, *_COLUMNS, *case_columns]
    rows = [_sheet_row(judged) for judged in outcome.solutions]
    skipped = dict.fromkeys(["verdict", *case_columns], str(Verdict.SKIPPED))
    counts = {"as_expected": "no", "passed": "0", "cases": str(len(outcome.cases))}
    for name, reason in outcome.left_out:
        rows.append({"solution": name, "message": reason} | skipped | counts)
    return [headers, *([row.get(header, "") for header in headers] for row in rows)]


def _result_data(result: Result, with_output: bool) -> dict[str, Any]:
    """One result as JSON. Its stderr is given for a failure, and uncut `with_output`."""
    data = {
        "case": result.case,
        "verdict": result.verdict,
        "message": result.message,
        "cpu_s": result.cpu_s and round(result.cpu_s, 6),
        "wall_s": result.wall_s and round(result.wall_s, 6),
        "memory_mib": result.memory_mib and round(result.memory_mib, 2),
        "memory_is_upper_bound": result.memory_is_upper_bound,
        "cached": result.cached,
    }
    data |= {key: n for key in ("share", "points") if (n := getattr(result, key)) is not None}
    if with_output and result.output is not None:
        data["output"] = result.output.slice(0, _OUTPUT_BYTES).decode(errors="backslashreplace")
    if (log := result.stderr) and (with_output or result.verdict.failed):
        if not with_output:
            # A compiler's first error is at the start of its log, and a crash is at the end.
            log = log[:_STDERR_BYTES] if result.verdict is Verdict.CE else log[-_STDERR_BYTES:]
        data["stderr"] = log.decode(errors="backslashreplace")
    return data


def _checks(judged: SolutionOutcome, cards: RunCards) -> Iterator[Check]:
    """A test for each of the solution's cases, and one for any complaint about it as a whole."""
    # A CE is the same on every case, so its evidence is given once.
    room_for_evidence = 1 if judged.verdict is Verdict.CE else _MOST_WITH_EVIDENCE
    for result in judged.results:
        check = Check(result.case, time_s=result.cpu_s or 0)
        if result.verdict is Verdict.JE or not judged.permits(result):
            bare = Result(result.case, result.verdict, result.message)
            card = cards.card(judged, result if room_for_evidence > 0 else bare)
            room_for_evidence -= 1
            check = failed_check(result.case, result, card)
        elif result.verdict in (Verdict.SKIPPED, Verdict.UNCHECKED):
            check = check._replace(state="skipped", message=f"{result.verdict}: {result.message}")
        elif result.verdict.failed:
            check = check._replace(message=f"{result.verdict}, as expected: {result.message}")
        yield check
    if judged.complaint and judged.score and judged.score.error:
        yield Check("as expected", "error", Verdict.JE, judged.complaint)
    elif judged.complaint:
        yield Check("as expected", "failure", judged.verdict, judged.complaint)


def _sheet_row(judged: SolutionOutcome) -> dict[str, str]:
    is_fine = judged.as_expected and judged.verdict is not Verdict.SKIPPED
    row = {
        "solution": judged.name,
        "language": judged.solution.program.language.name,
        "verdict": judged.verdict,
        "as_expected": "yes" if is_fine else "no",
        "passed": str(judged.passed),
        "cases": str(len(judged.results)),
        "message": shorten(judged.complaint or judged.reason, _LONGEST_MESSAGE),
        **score_fields(judged.score),
        **{f"case:{result.case}": result.verdict for result in judged.results},
    }
    if largest := judged.largest:  # It is None if nothing ran.
        row["cpu_s"] = f"{judged.slowest_s:.3f}"
        row["memory_mib"] = f"{largest.memory_mib:.1f}"
        row["failed_case"] = judged.first_failure.case if judged.first_failure else ""
    return row
