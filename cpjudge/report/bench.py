"""A bench's document: the ranking, and from `growth.py` how each solution grows."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from cpjudge.commands.bench import BenchOutcome, Entry, Speed
from cpjudge.commands.bench.growth import Curve, Fit
from cpjudge.commands.bench.ranking import CONFIDENCE
from cpjudge.errors import listed
from cpjudge.model import Verdict
from cpjudge.report import document as doc
from cpjudge.report.failures import Replay
from cpjudge.report.growth import LEAST_DRAWN_S, at_size, growth_blocks, memory_text, time_tick
from cpjudge.report.run import limits_text, run_conclusion, what_went_unchecked
from cpjudge.report.run_cards import RunCards
from cpjudge.report.run_data import run_suites
from cpjudge.report.text import ALMOST_A_SECOND, plural

_HEADERS = ("#", "solution", "own work", "interval", "ratio", "start-up", "limit", "memory")


def describe_bench(outcome: BenchOutcome, replay: Replay) -> doc.Document:
    checks = outcome.checks
    cards = RunCards(checks, replay)
    unexpected = tuple(judged for judged in checks.solutions if not judged.as_expected)
    failures = RunCards(checks._replace(solutions=unexpected), replay).unexpected()
    table = doc.Table(_HEADERS, speed_rows(outcome), "rlrrrrrr", names_at=1)
    scope = f"{plural(len(outcome.entries), 'solution')}, {plural(len(outcome.cases), 'case')}"
    if outcome.size is not None:
        scope += f" at {at_size(outcome, outcome.size)}"
    return doc.Document(
        "bench",
        checks.exit_status,
        [
            doc.Section(failures, "Failures"),
            doc.Section([table, _intervals(outcome), doc.Notes(_notes(outcome))], "Ranking"),
            doc.Section(growth_blocks(outcome), "Growth"),
        ],
        lambda: _data(outcome),
        outcome.problem,
        f"{scope}, {limits_text(outcome.problem.limits)}",
        _conclusion(outcome),
        warnings=checks.warnings,
        appendix=lambda: [doc.Section(cards.others(), "Other failures")],
        suites=lambda: run_suites(checks, cards),
    )


def speed_rows(outcome: BenchOutcome) -> list[list[doc.Cell]]:
    """A row under `_HEADERS` for each solution. Its `pen` gives it its colour in the charts."""
    speeds = [entry.speed for entry in outcome.entries if entry.speed]
    rows: list[list[doc.Cell]] = []
    for pen, entry in enumerate(outcome.entries):
        if (speed := entry.speed) is None:
            verdict = doc.verdict_span(entry.checked.verdict, entry.checked.as_expected)
            rows.append(["-", entry.name, verdict, "", "", "", "", ""])
            continue
        # The interval is in the unit that `_duration` chooses for its own work.
        scale = 1000 if speed.own_s < ALMOST_A_SECOND else 1
        share = speed.limit_share
        rows.append(
            [
                str(speed.rank),
                doc.Span(entry.name, pen=pen),
                ("~" if speed.is_only_startup else "") + _duration(speed.own_s),
                "..".join(_digits(end * scale) for end in speed.interval_s),
                _ratio(speed, speeds),
                "?" if speed.startup_s is None else _duration(speed.startup_s),
                # A decimal is shown only for a share that rounds to less than 10%.
                f"{share:.0%}" if share > 0.0995 else f"{share:.1%}",
                memory_text(speed.memory_mib, speed.memory_is_upper_bound),
            ]
        )
    return rows


def _ratio(speed: Speed, speeds: Sequence[Speed]) -> str:
    """Its work over the fastest's. If that is too small to see, only a least ratio is known."""
    fastest = speeds[0]
    if speed.is_only_startup:
        return "-"
    if not fastest.is_only_startup:
        return f"{_digits(speed.own_s / fastest.own_s)}x"
    # The fastest's work is at most this. `blur_s` is the least work that a measurement can see.
    at_most_s = min(max(each.interval_s[1], each.blur_s) for each in speeds)
    is_proven = speed.rank > fastest.rank and speed.interval_s[0] > at_most_s
    return f">{_digits(speed.own_s / at_most_s)}x" if is_proven else "-"


def _duration(value_s: float) -> str:
    return f"{_digits(value_s * 1000)} ms" if value_s < ALMOST_A_SECOND else f"{value_s:.2f} s"


def _digits(value: float) -> str:
    """The number with three digits, or more if the whole part needs them."""
    # The bounds are the values from which rounding would give 10.00 and 100.0.
    if value < 9.995:
        return f"{value:.2f}"
    return f"{value:.1f}" if value < 99.95 else f"{value:.0f}"


def _intervals(outcome: BenchOutcome) -> doc.Chart:
    """A chart of each ranked solution's own work, with its interval."""
    series = []
    for pen, entry in enumerate(outcome.entries):
        if speed := entry.speed:
            times = sorted(max(t, LEAST_DRAWN_S) for t in (speed.own_s, *speed.interval_s))
            series.append(doc.Series(entry.name, pen, times))
    return doc.Chart(series, doc.Axis("own work, with its interval", time_tick))


def _conclusion(outcome: BenchOutcome) -> doc.Conclusion:
    if not outcome.ok:
        return run_conclusion(outcome.checks)
    fastest = [entry.name for entry in outcome.entries if entry.speed and entry.speed.rank == 1]
    if not fastest:
        return doc.Conclusion("No solution could be ranked.", "yellow", complete=False)
    tie = ", too close to tell apart" if len(fastest) > 1 else ""
    found = doc.Conclusion(f"Fastest: {listed(fastest)}{tie}.", "green")
    return found.despite(what_went_unchecked(outcome.checks))


def _notes(outcome: BenchOutcome) -> list[str]:
    """The lines below the ranking: what limits it, and how it was measured."""
    notes = [note for entry in outcome.entries if (note := _caveat(entry))]
    ranked = {entry.name: entry.speed for entry in outcome.entries if entry.speed}
    if not ranked:
        return notes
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
        cold = _duration(outcome.cold_startup_s)
        notes.append(f"Python started as a warm fork; a real interpreter (--cold) takes {cold}.")
    # A small overrun of the time that was asked for needs no note.
    if outcome.asked_s and outcome.seconds > 1.3 * outcome.asked_s + 1:
        notes.append(
            f"This took {outcome.seconds:.0f} s, not {outcome.asked_s:g}, since each solution "
            "needs a check on every case and three rounds."
        )
    return [*notes, _method(outcome, list(ranked.values()))]


def _method(outcome: BenchOutcome, speeds: Sequence[Speed]) -> str:
    """The note on how the times were measured."""
    where = ""
    if (count := len(outcome.timed)) < len(outcome.cases):
        cases = f"case, {outcome.timed[0]}" if count == 1 else f"{count} cases"
        where = f" on the heaviest {cases}"
    confidence = min(CONFIDENCE, *(speed.confidence for speed in speeds))
    advice = " More --seconds would tell more apart." if confidence < CONFIDENCE else ""
    return (
        f"Own work is CPU time for a case, less start-up: the median of "
        f"{max(speed.rounds for speed in speeds)} rounds{where}, with a {confidence:.0%} "
        f"interval. Solutions that cannot be told apart share a rank.{advice}"
    )


def _caveat(entry: Entry) -> str:
    """Why it has no rank, unless its failure is shown in full; or why its rank says less."""
    checked = entry.checked
    if not checked.as_expected:
        return ""
    if checked.verdict is Verdict.SKIPPED:
        return f"{entry.name}: skipped: {checked.reason}"
    if failure := checked.first_failure:
        # A failure that its rules forbid is excused only on an input past the problem's sizes.
        why = "past the bound" if checked.surprises else "as expected"
        return f"{entry.name}: {failure.verdict} on {failure.case}, {why}."
    if checked.solution.should_pass:
        return ""
    ending = "but did not fail here" if entry.speed else "so it has no rank"
    return f"{entry.name}: it is marked as failing, {ending}."


def _data(outcome: BenchOutcome) -> dict[str, Any]:
    return {
        "limits": outcome.problem.limits._asdict(),
        "seconds": round(outcome.seconds, 3),
        "size": outcome.size,
        "cases": outcome.cases,
        "timed_cases": outcome.timed,
        "generator": outcome.generator and outcome.generator.name,
        "warnings": outcome.checks.warnings,
        "solutions": [_entry_data(entry) for entry in outcome.entries],
    }


def _entry_data(entry: Entry) -> dict[str, Any]:
    """One solution's JSON. With no speed or no curve, the keys stay and their values are empty."""
    speed = entry.speed
    curve = entry.curve or Curve(points=(), time=Fit(), memory=Fit(), reach=None, end=None)
    return {
        "name": entry.name,
        "language": entry.checked.solution.program.language.name,
        "verdict": entry.checked.verdict,
        "as_expected": entry.checked.as_expected,
        "message": entry.checked.reason,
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
        "memory_is_upper_bound": speed and speed.memory_is_upper_bound,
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
                "memory_is_upper_bound": point.memory_is_upper_bound,
                "checked": point.checked,
            }
            for point in curve.points
        ],
    }
