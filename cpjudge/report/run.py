"""A run as text and as JSON."""

from __future__ import annotations

from typing import Any

from cpjudge.model import Result, Verdict
from cpjudge.report import failures, summary
from cpjudge.report.failures import Detail
from cpjudge.report.tables import prose
from cpjudge.report.text import mebibytes, safe, seconds
from cpjudge.workflows.run import RunOutcome

_JSON_OUTPUT_BYTES = 1 << 20


def run_text(outcome: RunOutcome, detail: Detail, grid_width: int = 0, debug: bool = False) -> str:
    """Failures come first, so that the table is what stays on the screen."""
    style = detail.style
    parts = [
        summary.heading(outcome, style),
        prose("\n\n".join(failures.failure_blocks(outcome, detail)), style),
        summary.grid_table(outcome, style, grid_width) if grid_width else "",
        summary.summary_table(outcome, style, debug),
        prose("\n".join(failures.notes(outcome, style)), style),
        summary.closing_line(outcome, style),
    ]
    return "\n\n".join(filter(None, parts))


def outputs_text(outcome: RunOutcome, detail: Detail) -> str:
    """What each solution printed for the one input of `--input`."""
    detail = detail._replace(most_lines=100, width=2000)
    blocks = []
    for one in outcome.solutions:
        (result,) = one.results
        facts = (
            [] if result.verdict is Verdict.UNCHECKED else [detail.style.verdict(result.verdict)]
        )
        if result.cpu_s is not None and result.memory_mib is not None:
            facts += [seconds(result.cpu_s), mebibytes(result.memory_mib, result.memory_is_floor)]
        lines = [f"{detail.style.paint(safe(one.name), 'bold')}: {', '.join(facts)}"]
        if result.verdict is not Verdict.UNCHECKED:
            lines += failures.message_lines(result.message)
        if result.transcript:
            lines += failures.transcript_lines(result)
        elif result.output is not None:
            lines += failures.section("output", result.output, detail)
        label = "compiler" if result.verdict is Verdict.CE else "stderr"
        blocks.append("\n".join(lines + failures.stderr_lines(result.stderr, detail, label)))
    return prose("\n\n".join(blocks), detail.style)


def run_document(outcome: RunOutcome, with_outputs: bool = False) -> dict[str, Any]:
    limits = outcome.problem.limits
    return {
        "format": 1,
        "ok": outcome.ok,
        "problem": outcome.problem.name,
        "limits": limits._asdict(),
        "solutions": [
            {
                "name": one.name,
                "language": one.solution.program.language.name,
                "verdict": one.verdict,
                "as_expected": one.as_expected,
                "message": one.shortfall,
                "results": [_result(result, with_outputs) for result in one.results],
            }
            for one in outcome.solutions
        ],
    }


def _result(result: Result, with_output: bool) -> dict[str, Any]:
    document = {
        "case": result.case,
        "verdict": result.verdict,
        "message": result.message,
        "cpu_s": _rounded(result.cpu_s, 6),
        "wall_s": _rounded(result.wall_s, 6),
        "memory_mib": _rounded(result.memory_mib, 2),
        "memory_is_upper_bound": result.memory_is_floor,
        "cached": result.cached,
    }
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
