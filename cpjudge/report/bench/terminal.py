"""A bench as text: failures, tables and notes, laid out for a terminal or for Markdown."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from cpjudge.report import failures
from cpjudge.report.bench.growth import GROWTH_HEADERS, growth_notes, growth_rows
from cpjudge.report.bench.phrases import scope_text
from cpjudge.report.bench.speed import SPEED_HEADERS, speed_notes, speed_rows
from cpjudge.report.failures import Detail
from cpjudge.report.summary import closing_line
from cpjudge.report.tables import headline, prose, table
from cpjudge.report.text import WIDTH, Style, safe, shorten
from cpjudge.workflows.bench import BenchOutcome

_LEAST_NAME_WIDTH = 20


def bench_text(outcome: BenchOutcome, detail: Detail) -> str:
    style = detail.style
    limits = outcome.problem.limits
    unexpected = tuple(one for one in outcome.checks.solutions if not one.as_expected)
    blocks = failures.failure_blocks(outcome.checks._replace(solutions=unexpected), detail)
    rows = speed_rows(outcome)
    for row, entry in zip(rows, outcome.entries, strict=True):
        if entry.speed is None:
            row[2] = style.verdict(entry.checked.verdict, entry.checked.as_expected)
    facts = f"{scope_text(outcome)}, {limits.time_s:g} s, {limits.memory_mib:g} MiB"
    parts = [
        headline(safe(outcome.problem.name), facts, style),
        prose("\n\n".join(blocks), style),
        _fitted(SPEED_HEADERS, rows, "rlrrrrrr", style),
        _paragraphs(speed_notes(outcome), style),
    ]
    if rows := growth_rows(outcome):
        parts.append(_fitted(GROWTH_HEADERS, rows, "llrlrll", style))
        parts.append(_paragraphs(growth_notes(outcome), style))
    if not outcome.ok:
        parts.append(closing_line(outcome.checks, style))
    return "\n\n".join(filter(None, parts))


def _fitted(headers: Sequence[str], rows: list[list[str]], align: str, style: Style) -> str:
    """The table, with names cut so that the default format fits the terminal."""
    text = table(headers, rows, align, style)
    rule = text.splitlines()[1]
    if style.table_format != "simple" or len(rule) <= WIDTH:
        return text
    at = headers.index("solution")
    room = max(len(rule.split()[at]) - (len(rule) - WIDTH), _LEAST_NAME_WIDTH)
    cut = [[*row[:at], shorten(row[at], room), *row[at + 1 :]] for row in rows]
    return table(headers, cut, align, style)


def _paragraphs(notes: Sequence[str], style: Style) -> str:
    lines = (
        textwrap.fill(safe(note), WIDTH, subsequent_indent="  ", break_on_hyphens=False)
        for note in notes
    )
    return prose("\n".join(lines), style)
