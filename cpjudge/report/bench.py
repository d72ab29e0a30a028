"""A bench as text and as JSON."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from typing import Any

from cpjudge.model import Result, Verdict
from cpjudge.report import failures
from cpjudge.report.failures import Detail
from cpjudge.report.summary import closing_line
from cpjudge.report.tables import MARKDOWN_FORMATS, prose, table
from cpjudge.report.text import WIDTH, Style, markdown, mebibytes, plural, safe, shorten
from cpjudge.workflows.bench import BenchOutcome, Entry, Speed
from cpjudge.workflows.bench.growth import Curve, Fit
from cpjudge.workflows.bench.ranking import CONFIDENCE

SPEED_HEADERS = ("#", "solution", "own work", "interval", "ratio", "start-up", "limit", "memory")
GROWTH_HEADERS = ("solution", "time", "exponent", "memory", "max size", "is", "limit")
_LEAST_NAME_WIDTH = 20
_MOST_NAMED = 6


def bench_text(outcome: BenchOutcome, detail: Detail) -> str:
    style = detail.style
    name = safe(outcome.problem.name)
    name = markdown(name) if style.table_format in MARKDOWN_FORMATS else name
    limits = outcome.problem.limits
    unexpected = tuple(one for one in outcome.checks.solutions if not one.as_expected)
    blocks = failures.failure_blocks(outcome.checks._replace(solutions=unexpected), detail)
    rows = speed_rows(outcome)
    for row, entry in zip(rows, outcome.entries, strict=True):
        if entry.speed is None:
            row[2] = style.verdict(entry.checked.verdict, entry.checked.as_expected)
    facts = f"{scope_text(outcome)}, {limits.time_s:g} s, {limits.memory_mib:g} MiB"
    parts = [
        f"{style.paint(name, 'bold')}: {facts}",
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


def scope_text(outcome: BenchOutcome) -> str:
    text = f"{plural(len(outcome.entries), 'solution')}, {plural(len(outcome.cases), 'case')}"
    return text if outcome.size is None else f"{text} at {_at(outcome, outcome.size)}"


def duration(value_s: float) -> str:
    return f"{_digits(value_s * 1000)} ms" if value_s < 0.9995 else f"{value_s:.2f} s"


def speed_rows(outcome: BenchOutcome) -> list[list[str]]:
    speeds = [entry.speed for entry in outcome.entries if entry.speed]
    rows = []
    for entry in outcome.entries:
        if (speed := entry.speed) is None:
            rows.append(["-", safe(entry.name), str(entry.checked.verdict), *[""] * 5])
            continue
        scale = 1000 if speed.own_s < 0.9995 else 1
        rows.append(
            [
                str(speed.rank),
                safe(entry.name),
                "~" * speed.is_only_startup + duration(speed.own_s),
                "..".join(_digits(end * scale) for end in speed.interval_s),
                _ratio(speed, speeds),
                "?" if speed.startup_s is None else duration(speed.startup_s),
                f"{speed.limit_share:.{0 if speed.limit_share > 0.0995 else 1}%}",
                mebibytes(speed.memory_mib, speed.memory_is_floor).replace("under ", "<"),
            ]
        )
    return rows


def speed_notes(outcome: BenchOutcome) -> list[str]:
    notes = [note for entry in outcome.entries if (note := _caveat(entry))]
    ranked = {entry.name: entry.speed for entry in outcome.entries if entry.speed}
    if not ranked:
        return notes
    if cut := [entry.name for entry in outcome.entries if _is_partly_checked(outcome, entry)]:
        notes.append(f"Time ran out before every case was checked for {listed(cut)}.")
    if idle := [name for name, speed in ranked.items() if speed.is_only_startup]:
        notes.append(
            f"~ Start-up is all that was measured for {listed(idle)}. "
            "A larger --size would show more."
        )
    if unknown := [name for name, speed in ranked.items() if speed.startup_s is None]:
        notes.append(
            f"Start-up is part of own work for {listed(unknown)}. To set it apart, give the "
            "language an 'empty_program' in judge.yaml."
        )
    if unchecked := [e.name for e in outcome.entries if e.checked.verdict is Verdict.UNCHECKED]:
        is_past = outcome.bound is not None and (outcome.size or 0) > outcome.bound
        reason = f"the bound is {outcome.bound:,}" if is_past else "no answer is known"
        notes.append(f"Answers are unchecked for {listed(unchecked)}: {reason}.")
    if outcome.cold_startup_s is not None:
        notes.append(
            "Python started as a warm fork; a real interpreter (--cold) takes "
            f"{duration(outcome.cold_startup_s)}."
        )
    where = ""
    if (count := len(outcome.timed)) < len(outcome.cases):
        where = " on the heaviest " + (f"{count} cases" if count > 1 else "case")
        where += f", {outcome.timed[0]}" * (count == 1)
    confidence = min(CONFIDENCE, *(speed.confidence for speed in ranked.values()))
    notes.append(
        f"Own work is CPU time for a case, less start-up: the median of "
        f"{max(speed.rounds for speed in ranked.values())} rounds{where}, with a {confidence:.0%} "
        "interval. Solutions that cannot be told apart share a rank."
        + " More --seconds would tell more apart."
        * (confidence < CONFIDENCE)
    )
    return notes


def growth_rows(outcome: BenchOutcome) -> list[list[str]]:
    rows = []
    for entry in outcome.entries:
        if (curve := entry.curve) is None:
            continue
        time, reach = curve.time, curve.reach
        has_exponent = time.exponent is not None and time.complexity != "exponential"
        rows.append(
            [
                safe(entry.name),
                time.complexity or "unclear",
                f"{time.exponent:.2f}" if has_exponent else "",
                curve.memory.complexity or ("flat" if curve.memory.doubt == "flat" else "unclear"),
                *([_count(reach.size), reach.kind, reach.limited_by] if reach else ["", "", ""]),
            ]
        )
    return rows


def growth_notes(outcome: BenchOutcome) -> list[str]:
    notes = []
    for entry in outcome.entries:
        if (curve := entry.curve) is None:
            continue
        if curve.end and not (curve.points and curve.end[1].verdict in (Verdict.TLE, Verdict.MLE)):
            size, result = curve.end
            notes.append(
                f"{entry.name}: its curve ends at {_at(outcome, size)}, with {result.verdict} "
                f"({result.message})."
            )
        if curve.points and curve.time.complexity is None:
            notes.append(f"{entry.name}: inconclusive, since {curve.time.doubt}.")
        elif curve.time.complexity == "1":
            notes.append(f"{entry.name}: no growth was seen; log n could look the same.")
    source = "the input spec" if outcome.source == "spec" else f"generator {outcome.source}"
    past = "Answers" if outcome.bound is None else f"Past {_at(outcome, outcome.bound)}, answers"
    return [*notes, f"Inputs came from {source}. {past} are unchecked."]


def bench_document(outcome: BenchOutcome) -> dict[str, Any]:
    return {
        "format": 1,
        "ok": outcome.ok,
        "problem": outcome.problem.name,
        "limits": outcome.problem.limits._asdict(),
        "seconds": round(outcome.seconds, 3),
        "size": outcome.size,
        "cases": outcome.cases,
        "timed_cases": outcome.timed,
        "generator": outcome.source,
        "solutions": [_entry(entry) for entry in outcome.entries],
    }


def _entry(entry: Entry) -> dict[str, Any]:
    speed, failure = entry.speed, _first_failure(entry)
    curve = entry.curve or Curve((), Fit(), Fit(), None, None)
    return {
        "name": entry.name,
        "language": entry.checked.solution.program.language.name,
        "verdict": entry.checked.verdict,
        "as_expected": entry.checked.as_expected,
        "message": failure.message if failure else entry.checked.shortfall,
        "cases_run": sum(result.cpu_s is not None for result in entry.checked.results),
        "rank": speed and speed.rank,
        "median_s": speed and round(speed.own_s, 6),
        "interval_s": speed and [round(end, 6) for end in speed.interval_s],
        "confidence": speed and round(speed.confidence, 3),
        "rounds": speed and speed.rounds,
        "total_s": speed and round(speed.total_s, 6),
        "startup_s": speed and speed.startup_s and round(speed.startup_s, 6),
        "startup_only": speed and speed.is_only_startup,
        "limit_share": speed and round(speed.limit_share, 4),
        "memory_mib": speed and round(speed.memory_mib, 2),
        "memory_is_upper_bound": speed and speed.memory_is_floor,
        "complexity": curve.time.complexity,
        "exponent": curve.time.exponent and round(curve.time.exponent, 2),
        "memory_complexity": curve.memory.complexity,
        "max_size": curve.reach and curve.reach.size,
        "max_size_is": curve.reach and curve.reach.kind,
        "limited_by": (curve.reach and curve.reach.limited_by) or None,
        "points": [
            {
                "size": point.size,
                "cpu_s": round(point.cpu_s, 6),
                "memory_mib": round(point.memory_mib, 2),
                "checked": point.checked,
            }
            for point in curve.points
        ],
    }


def _first_failure(entry: Entry) -> Result | None:
    results = entry.checked.results
    if entry.checked.verdict is Verdict.SKIPPED:
        return results[0]
    return next((result for result in results if result.verdict.failed), None)


def _caveat(entry: Entry) -> str:
    """Why it has no rank, unless its failure is shown in full; or why its rank says less."""
    checked = entry.checked
    if failure := _first_failure(entry):
        if not checked.as_expected:
            return ""
        if failure.verdict is Verdict.SKIPPED:
            return f"{entry.name}: skipped: {failure.message}"
        why = "past the bound" if checked.surprises else "as expected"
        return f"{entry.name}: {failure.verdict} on {failure.case}, {why}."
    if checked.solution.should_pass:
        return ""
    return f"{entry.name}: it is marked as failing, but did not fail here."


def _is_partly_checked(outcome: BenchOutcome, entry: Entry) -> bool:
    ran = sum(result.verdict is not Verdict.SKIPPED for result in entry.checked.results)
    return entry.speed is not None and ran < len(outcome.cases)


def _ratio(speed: Speed, speeds: Sequence[Speed]) -> str:
    """Against a fastest whose work is too small to see, only a least ratio is known."""
    fastest = speeds[0]
    if speed.is_only_startup:
        return "-"
    if not fastest.is_only_startup:
        return f"{_digits(speed.own_s / fastest.own_s)}x"
    at_most_s = min(max(one.interval_s[1], one.blur_s) for one in speeds)
    return f">{_digits(speed.own_s / at_most_s)}x" if speed.interval_s[0] > at_most_s else "-"


def _digits(value: float) -> str:
    return f"{value:.{2 if value < 9.995 else 1 if value < 99.95 else 0}f}"


def _count(size: int) -> str:
    return f"{size:,}" if size < 10**9 else f"{size:.1e}".replace("e+0", "e").replace("e+", "e")


def _at(outcome: BenchOutcome, size: int) -> str:
    return f"size {size:,}" if outcome.size_name == "size" else f"{outcome.size_name} = {size:,}"


def listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
    return ", ".join(names[:_MOST_NAMED]) + more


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
