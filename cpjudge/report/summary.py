"""A run's tables: one row for each solution, or the whole grid."""

from __future__ import annotations

from cpjudge.execution.commands import limits_for
from cpjudge.model import Limits, Result, Verdict
from cpjudge.report.tables import headline, table
from cpjudge.report.text import (
    WIDTH,
    Style,
    columns,
    mebibytes,
    plural,
    safe,
    seconds,
    shorten,
)
from cpjudge.workflows.expectations import is_permitted
from cpjudge.workflows.run import RunOutcome, SolutionOutcome

_HEADERS = ("solution", "verdict", "expected", "passed", "time/limit", "memory")
_LEAST_NAME_WIDTH = 10


def heading(outcome: RunOutcome, style: Style) -> str:
    limits = outcome.problem.limits
    counts = f"{plural(len(outcome.solutions), 'solution')}, {plural(len(outcome.cases), 'case')}"
    facts = f"{counts}, {limits.time_s:g} s, {limits.memory_mib:g} MiB"
    name = shorten(safe(outcome.problem.name), max(WIDTH - len(facts) - 2, _LEAST_NAME_WIDTH))
    return headline(name, facts, style)


def summary_table(outcome: RunOutcome, style: Style, debug: bool = False) -> str:
    """Fits 80 columns in the default format."""
    rows = [_row(one, outcome.problem.limits, debug) for one in outcome.solutions]
    widths = [max(len(h), *(len(row[i]) for row in rows)) for i, h in enumerate(_HEADERS[1:])]
    room = max(WIDTH - sum(widths) - 2 * len(widths), _LEAST_NAME_WIDTH)
    painted = []
    for one, (verdict, expected, *figures) in zip(outcome.solutions, rows, strict=True):
        name = safe(one.name)
        mark = " *" if any(result.cached for result in one.results) else ""
        if style.table_format == "simple" and columns(name + mark) > room:
            name = shorten(name, room - len(mark))
        verdict = style.verdict(verdict, one.as_expected)
        expected = expected if one.as_expected else style.paint(expected, "red")
        painted.append([name + mark, verdict, expected, *figures])
    return table(_HEADERS, painted, "lllrrr", style)


def grid_table(outcome: RunOutcome, style: Style, width: int) -> str:
    """A row for each case and a column for each solution, in as many tables as `width` needs."""
    names = [safe(case.name) for case in outcome.cases]
    first = max(4, *map(columns, names))
    groups: list[list[SolutionOutcome]] = []
    used = width
    for one in outcome.solutions:
        cells = (len(_cell(result)) for result in one.results)
        needed = max(columns(safe(one.name)), *cells) + 2
        if used + needed > width and (style.table_format == "simple" or not groups):
            groups.append([])
            used = first
        groups[-1].append(one)
        used += needed
    tables = []
    for group in groups:
        cells_by_solution = [
            [style.verdict(r.verdict, is_permitted(one.solution, r), _cell(r)) for r in one.results]
            for one in group
        ]
        headers = ["case", *(safe(one.name) for one in group)]
        rows = list(zip(names, *cells_by_solution, strict=True))
        tables.append(table(headers, rows, "l" * len(headers), style))
    return "\n\n".join(tables)


def closing_line(outcome: RunOutcome, style: Style) -> str:
    surprises = sum(not one.as_expected for one in outcome.solutions)
    total = len(outcome.solutions)
    if outcome.judge_failed:
        return style.paint("The judge could not finish (JE), which is no solution's fault.", "red")
    if surprises:
        return style.paint(f"Not as expected: {surprises} of {plural(total, 'solution')}.", "red")
    skipped = sum(one.verdict is Verdict.SKIPPED for one in outcome.solutions)
    aside = f", with {plural(skipped, 'solution')} skipped" if skipped else ""
    return style.paint(f"All as expected{aside}.", "green")


def _row(one: SolutionOutcome, limits: Limits, debug: bool) -> list[str]:
    passed = sum(result.verdict is Verdict.AC for result in one.results)
    row = [str(one.verdict), "yes" if one.as_expected else "NO", f"{passed}/{len(one.results)}"]
    if one.verdict is Verdict.SKIPPED and one.as_expected:
        row[1] = "-"
    ran = [result for result in one.results if result.cpu_s is not None]
    if not ran:
        return [*row, "-", "-"]
    slowest_s = max(result.cpu_s or 0 for result in ran)
    largest = max(ran, key=lambda result: result.memory_mib or 0)
    limit_s = limits_for(one.solution.program.language, limits, debug).time_s
    memory = mebibytes(largest.memory_mib or 0, largest.memory_is_floor)
    return [*row, f"{slowest_s:.3f}/{limit_s:.3g} s", memory]


def _cell(result: Result) -> str:
    return result.verdict + ("" if result.cpu_s is None else f" {seconds(result.cpu_s)}")
