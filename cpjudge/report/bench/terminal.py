"""A bench as text: failures, tables and notes, laid out for a terminal or for Markdown."""

from __future__ import annotations

from collections.abc import Sequence

from cpjudge.commands.bench import BenchOutcome
from cpjudge.report import failures
from cpjudge.report.bench.growth import GROWTH_HEADERS, growth_notes, growth_rows
from cpjudge.report.bench.phrases import scope_text
from cpjudge.report.bench.speed import SPEED_HEADERS, bench_conclusion, speed_notes, speed_rows
from cpjudge.report.failures import Detail
from cpjudge.report.tables import fitted_table, headline, last_line, prose
from cpjudge.report.text import Style, safe, wrapped


def bench_text(outcome: BenchOutcome, detail: Detail) -> str:
    style = detail.style
    limits = outcome.problem.limits
    unexpected = tuple(judged for judged in outcome.checks.solutions if not judged.as_expected)
    blocks = failures.failure_blocks(outcome.checks._replace(solutions=unexpected), detail)
    rows = speed_rows(outcome)
    for row, entry in zip(rows, outcome.entries, strict=True):
        if entry.speed is None:
            row[2] = style.verdict(entry.checked.verdict, entry.checked.as_expected)
    facts = f"{scope_text(outcome)}, {limits.time_s:g} s, {limits.memory_mib:g} MiB"
    parts = [
        headline(safe(outcome.problem.name), facts, style),
        prose("\n\n".join(blocks), style),
        fitted_table(SPEED_HEADERS, rows, "rlrrrrrr", style),
        _paragraphs(speed_notes(outcome), style),
    ]
    if rows := growth_rows(outcome):
        parts.append(fitted_table(GROWTH_HEADERS, rows, "llrlrll", style))
        parts.append(_paragraphs(growth_notes(outcome), style))
    parts.append(last_line(bench_conclusion(outcome), style))
    return "\n\n".join(filter(None, parts))


def _paragraphs(notes: Sequence[str], style: Style) -> str:
    return prose("\n".join(wrapped(safe(note)) for note in notes), style)
