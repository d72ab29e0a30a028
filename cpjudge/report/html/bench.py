"""A bench as a page: the ranking with its intervals, and the growth curves."""

from __future__ import annotations

from collections.abc import Mapping

from markupsafe import Markup

from cpjudge.commands.bench import BenchOutcome
from cpjudge.report.bench import growth, phrases, speed
from cpjudge.report.failures import Detail
from cpjudge.report.html import charts
from cpjudge.report.html.charts import Pen, Series, Span
from cpjudge.report.html.page import render
from cpjudge.report.html.run import cards_of, disputes_of

_LEAST_SHOWN_S = 1e-5  # A logarithmic axis has no zero.


def bench_page(outcome: BenchOutcome, detail: Detail) -> str:
    drawn = [entry for entry in outcome.entries if entry.speed or entry.curve]
    pens = {entry.name: charts.pen(index) for index, entry in enumerate(drawn)}
    grown = [entry for entry in outcome.entries if entry.curve]
    return render(
        "bench.html",
        outcome.problem,
        speed.bench_conclusion(outcome),
        scope=phrases.scope_text(outcome),
        pens=pens,
        speed_headers=speed.SPEED_HEADERS,
        speed_rows=list(zip(outcome.entries, speed.speed_rows(outcome), strict=True)),
        speed_notes=speed.speed_notes(outcome),
        intervals=_intervals(outcome, pens),
        growth_headers=growth.GROWTH_HEADERS,
        growth_rows=list(zip(grown, growth.growth_rows(outcome), strict=True)),
        growth_notes=growth.growth_notes(outcome),
        curves=_curves(outcome, pens),
        cards=cards_of(outcome.checks, detail),
        disputes=disputes_of(outcome.checks),
    )


def _intervals(outcome: BenchOutcome, pens: Mapping[str, Pen]) -> Markup | None:
    spans = []
    for entry in outcome.entries:
        if found := entry.speed:
            low, middle, high = (
                max(value, _LEAST_SHOWN_S) for value in sorted((found.own_s, *found.interval_s))
            )
            spans.append(Span(entry.name, low, middle, high, pens[entry.name]))
    return charts.interval_chart(spans, "own work, with its interval", _time) if spans else None


def _curves(outcome: BenchOutcome, pens: Mapping[str, Pen]) -> list[Markup]:
    grown = [(e.curve.points, pens[e.name]) for e in outcome.entries if e.curve and e.curve.points]
    if not grown:
        return []
    times = [
        Series([(point.size, max(point.cpu_s, _LEAST_SHOWN_S)) for point in points], pen)
        for points, pen in grown
    ]
    peaks = [
        Series([(point.size, max(point.memory_mib, 1)) for point in points], pen)
        for points, pen in grown
    ]
    limits, size, bound = outcome.problem.limits, outcome.size_name, outcome.bound
    return [
        charts.growth_chart(times, (size, "CPU time, with start-up"), _time, limits.time_s, bound),
        charts.growth_chart(peaks, (size, "peak memory"), _memory, limits.memory_mib, bound),
    ]


def _time(value_s: float) -> str:
    return f"{value_s:g} s" if value_s >= 1 else f"{value_s * 1000:g} ms"


def _memory(value_mib: float) -> str:
    return f"{value_mib:g} MiB"
