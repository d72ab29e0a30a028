"""A run's tables: one row for each solution, or the whole grid."""

from __future__ import annotations

from cpjudge.commands.run import RunOutcome
from cpjudge.errors import listed
from cpjudge.execution.commands import limits_for
from cpjudge.model import Limits, Result, Verdict
from cpjudge.report.tables import fitted_table, headline, table
from cpjudge.report.text import Conclusion, Style, columns, mebibytes, plural, safe, seconds
from cpjudge.search.expectations import SolutionOutcome

_HEADERS = ("solution", "verdict", "expected", "passed", "time/limit", "memory")


def heading(outcome: RunOutcome, style: Style) -> str:
    limits = outcome.problem.limits
    counts = f"{plural(len(outcome.solutions), 'solution')}, {plural(len(outcome.cases), 'case')}"
    facts = f"{counts}, {limits.time_s:g} s, {limits.memory_mib:g} MiB"
    return headline(safe(outcome.problem.name), facts, style)


def summary_table(outcome: RunOutcome, style: Style, debug: bool = False) -> str:
    rows = [_row(judged, outcome.problem.limits, style, debug) for judged in outcome.solutions]
    absent = [style.verdict(Verdict.SKIPPED), "-", "-", "-", "-"]
    rows += [[safe(name), *absent] for name, _ in outcome.left_out]
    totals = [judged.score for judged in outcome.solutions if judged.score]
    if not totals:
        return fitted_table(_HEADERS, rows, "lllrrr", style)
    from cpjudge.report.scores import groups_table, total_text

    # The score takes the place of the number of cases passed.
    cells = ["score", *map(total_text, totals), *"-" * len(outcome.left_out)]
    pairs = zip([_HEADERS, *rows], cells, strict=True)
    headers, *rows = ([row[0], total, *row[1:3], *row[4:]] for row, total in pairs)
    totals_table = fitted_table(headers, rows, "lrllrr", style)
    return "\n\n".join(filter(None, [groups_table(outcome, style), totals_table]))


def grid_table(outcome: RunOutcome, style: Style, width: int) -> str:
    """A row for each case and a column for each solution, in as many tables as `width` needs."""
    names = [safe(case.name) for case in outcome.cases]
    first = max(4, *map(columns, names))
    groups: list[list[SolutionOutcome]] = []
    used = width
    for judged in outcome.solutions:
        cells = (len(_cell(result)) for result in judged.results)
        needed = max(columns(safe(judged.name)), *cells) + 2
        if used + needed > width and (style.table_format == "simple" or not groups):
            groups.append([])
            used = first
        groups[-1].append(judged)
        used += needed
    tables = []
    for group in groups:
        cells_by_solution = [
            [style.verdict(r.verdict, judged.permits(r), _cell(r)) for r in judged.results]
            for judged in group
        ]
        headers = ["case", *(safe(judged.name) for judged in group)]
        rows = list(zip(names, *cells_by_solution, strict=True))
        tables.append(table(headers, rows, "l" * len(headers), style))
    return "\n\n".join(tables)


def run_conclusion(outcome: RunOutcome) -> Conclusion:
    if outcome.judge_failed:
        text = "The judge could not finish (JE), which is no solution's fault."
        return Conclusion(text, "red", complete=False)
    gaps = gaps_in(outcome)
    if surprises := sum(not judged.as_expected for judged in outcome.solutions):
        total = plural(len(outcome.solutions), "solution")
        return Conclusion(f"Not as expected: {surprises} of {total}.", "red").despite(gaps)
    return Conclusion("All as expected.", "green").despite(gaps)


def gaps_in(outcome: RunOutcome) -> list[str]:
    results = (result for judged in outcome.solutions for result in judged.results)
    unchecked = {result.case for result in results if result.verdict is Verdict.UNCHECKED}
    skipped = [judged.name for judged in outcome.solutions if judged.verdict is Verdict.SKIPPED]
    unjudged = [*skipped, *(name for name, _ in outcome.left_out)]
    gaps = [f"no answer to check on {plural(len(unchecked), 'case')}"] if unchecked else []
    return [*gaps, f"{listed(unjudged)} skipped"] if unjudged else gaps


def passed_text(judged: SolutionOutcome) -> str:
    """Cases that were skipped after a TLE must not look like failures."""
    skipped = sum(result.verdict is Verdict.SKIPPED for result in judged.results)
    text = f"{judged.passed}/{len(judged.results)}"
    return f"{text}, {skipped} skipped" if 0 < skipped < len(judged.results) else text


def _row(judged: SolutionOutcome, limits: Limits, style: Style, debug: bool) -> list[str]:
    name = safe(judged.name) + (" *" if any(result.cached for result in judged.results) else "")
    fine = "-" if judged.verdict is Verdict.SKIPPED else "yes"
    expected = fine if judged.as_expected else style.paint("NO", "red")
    verdict = style.verdict(judged.verdict, judged.as_expected)
    row = [name, verdict, expected, passed_text(judged)]
    if (largest := judged.largest) is None:
        return [*row, "-", "-"]
    limit_s = limits_for(judged.solution.program.language, limits, debug).time_s
    memory = mebibytes(largest.memory_mib or 0, largest.memory_is_upper_bound)
    return [*row, f"{judged.slowest_s:.3f}/{limit_s:.3g} s", memory]


def _cell(result: Result) -> str:
    return result.verdict + ("" if result.cpu_s is None else f" {seconds(result.cpu_s)}")
