"""A run as text and as JSON."""

from __future__ import annotations

import functools
from typing import Any

from cpjudge.commands.run import RunOutcome
from cpjudge.model import Result, Verdict
from cpjudge.report import failures, summary
from cpjudge.report.failures import Detail
from cpjudge.report.screen import Screen, briefer, rows_of
from cpjudge.report.tables import last_line, prose
from cpjudge.report.text import mebibytes, safe, seconds
from cpjudge.search.expectations import SolutionOutcome

_JSON_OUTPUT_BYTES = 1 << 20
_ENOUGH_LINES = 5


def run_text(
    outcome: RunOutcome,
    detail: Detail,
    grid_width: int = 0,
    debug: bool = False,
    screen: Screen | None = None,
) -> str:
    """Failures come before the table. With a `screen`, they are cut until both are in view."""
    style = detail.style
    start = _joined(
        summary.heading(outcome, style),
        prose(_joined(*failures.unchecked_blocks(outcome, detail)), style),
    )
    tables = _joined(
        summary.grid_table(outcome, style, grid_width) if grid_width else "",
        summary.summary_table(outcome, style, debug),
        prose("\n".join(failures.notes(outcome, style)), style),
    )
    conclusion = last_line(summary.run_conclusion(outcome), style)

    @functools.cache
    def blocks(chosen: Detail) -> list[str]:
        return failures.failure_blocks(outcome, chosen)

    def fitting(rows: int, least_lines: int = 0) -> str:
        texts = (_joined(*blocks(each)) for each in briefer(detail, least_lines))
        return next((text for text in texts if rows_of(text) <= rows), "")

    shown = prose(_joined(*blocks(detail)), style)
    if screen and shown:
        room = screen.rows - rows_of(conclusion) - 1
        beside_tables = room - rows_of(tables) - 1
        # What stands above the failure stays in view too, if that costs it little.
        with_start = beside_tables - rows_of(start) - 1 - screen.rows_used
        if text := fitting(with_start, _ENOUGH_LINES) or fitting(beside_tables):
            return _joined(start, text, tables, conclusion)
        *_, briefest = briefer(detail)
        if screen.failure_comes_last or sum(not s.as_expected for s in outcome.solutions) == 1:
            return _joined(start, tables, fitting(room) or _joined(*blocks(briefest)), conclusion)
    return _joined(start, shown, tables, conclusion)


def _joined(*parts: str) -> str:
    return "\n\n".join(filter(None, parts))


def outputs_text(outcome: RunOutcome, detail: Detail) -> str:
    """What each solution printed for the one input of `--input`."""
    detail = detail.in_full()
    blocks = []
    for judged in outcome.solutions:
        (result,) = judged.results
        facts = (
            [] if result.verdict is Verdict.UNCHECKED else [detail.style.verdict(result.verdict)]
        )
        if result.cpu_s is not None and result.memory_mib is not None:
            facts += [
                seconds(result.cpu_s),
                mebibytes(result.memory_mib, result.memory_is_upper_bound),
            ]
        lines = [f"{detail.style.paint(safe(judged.name), 'bold')}: {', '.join(facts)}"]
        if result.verdict is not Verdict.UNCHECKED:
            lines += failures.message_lines(result.message)
        if result.transcript:
            lines += failures.transcript_lines(result)
        elif result.output is not None:
            lines += failures.section("output", result.output, detail)
        lines += failures.stderr_lines(result, detail)
        blocks.append("\n".join(lines + failures.real_time_hint(result, outcome.problem)))
    return prose("\n\n".join(blocks), detail.style)


def run_document(outcome: RunOutcome, with_outputs: bool = False) -> dict[str, Any]:
    limits = outcome.problem.limits
    return {
        "format": 1,
        "ok": outcome.ok,
        **summary.run_conclusion(outcome).as_json(),
        "warnings": outcome.warnings,
        "left_out": [{"name": name, "reason": reason} for name, reason in outcome.left_out],
        "problem": outcome.problem.name,
        "limits": limits._asdict(),
        "solutions": [
            {
                "name": judged.name,
                "language": judged.solution.program.language.name,
                "verdict": judged.verdict,
                "as_expected": judged.as_expected,
                "message": judged.shortfall,
                **_score(judged),
                "results": [_result(result, with_outputs) for result in judged.results],
            }
            for judged in outcome.solutions
        ],
    }


def _score(judged: SolutionOutcome) -> dict[str, Any]:
    if judged.score is None:
        return {}
    from cpjudge.report.scores import score_document

    return score_document(judged.score)


def _result(result: Result, with_output: bool) -> dict[str, Any]:
    document = {
        "case": result.case,
        "verdict": result.verdict,
        "message": result.message,
        "cpu_s": _rounded(result.cpu_s, 6),
        "wall_s": _rounded(result.wall_s, 6),
        "memory_mib": _rounded(result.memory_mib, 2),
        "memory_is_upper_bound": result.memory_is_upper_bound,
        "cached": result.cached,
    }
    document |= {key: n for key in ("share", "points") if (n := getattr(result, key)) is not None}
    if with_output and result.output is not None:
        document["output"] = result.output.slice(0, _JSON_OUTPUT_BYTES).decode(
            errors="backslashreplace"
        )
    if result.stderr and (with_output or result.verdict.failed):
        end = result.stderr[:2000] if result.verdict is Verdict.CE else result.stderr[-2000:]
        document["stderr"] = (result.stderr if with_output else end).decode(
            errors="backslashreplace"
        )
    return document


def _rounded(value: float | None, digits: int) -> float | None:
    return None if value is None else round(value, digits)
