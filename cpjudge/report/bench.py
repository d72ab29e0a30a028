"""A bench's document: the ranking, and from `growth.py` how each solution grows."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from cpjudge.commands.bench import BenchOutcome, Entry, Speed
from cpjudge.commands.bench.growth import Curve, Fit
from cpjudge.commands.bench.ranking import CONFIDENCE
from cpjudge.commands.run import RunOutcome
from cpjudge.errors import listed
from cpjudge.input_spec import size_range
from cpjudge.model import Verdict
from cpjudge.report import document as doc
from cpjudge.report.failures import Replay
from cpjudge.report.formats.cards import Layout
from cpjudge.report.formats.terminal import render, rows_of
from cpjudge.report.growth import LEAST_DRAWN_S, at_size, growth_blocks, memory_text, time_tick
from cpjudge.report.run import limits_text, run_conclusion, what_went_unchecked
from cpjudge.report.run_cards import RunCards
from cpjudge.report.run_data import run_suites
from cpjudge.report.text import ALMOST_A_SECOND, Style, plural

_HEADERS = ("#", "solution", "CPU time", "+/-", "vs best", "start-up", "slowest case", "memory")
_LEAST_ROWS = 3  # Of a table that is repeated for the last screen.


def describe_bench(outcome: BenchOutcome, replay: Replay, further: str) -> doc.Document:
    """`further` is the command that grows the inputs past the size at which they ended."""
    checks = outcome.checks
    cards = RunCards(checks, replay)
    failures = _unexpected_cards(checks, replay).unexpected()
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
            doc.Section(growth_blocks(outcome, further), "Growth"),
        ],
        lambda: _data(outcome),
        outcome.problem,
        f"{scope}, {limits_text(outcome.problem.limits)}",
        _conclusion(outcome),
        warnings=checks.warnings,
        appendix=lambda: [doc.Section(_other_failures(outcome, replay), "Other failures")],
        suites=lambda: run_suites(checks, cards),
    )


def for_one_screen(
    document: doc.Document, checks: RunOutcome, replay: Replay, rows: int
) -> doc.Document:
    """The document, with what matters most said again at its end if it would leave the screen."""

    def height(*blocks: doc.Block) -> int:
        part = document._replace(sections=[doc.Section(blocks)], problem=None)
        # With colour, the conclusion is wrapped as it is on a terminal.
        return rows_of(render(part, Layout(Style(colour=True))))

    blocks = [block for section in document.sections for block in section.blocks]
    if height(*blocks) <= rows:
        return document
    if not checks.ok:
        recaps = list(_unexpected_cards(checks, replay).recaps())
        recap = next((each for each in recaps if height(each) <= rows // 2), recaps[-1])
        document = document._replace(caveats=recap.lines)
    at, table = [(at, each) for at, each in enumerate(blocks) if isinstance(each, doc.Table)][-1]
    notes = blocks[at + 1 :]
    if height(table, *notes) <= rows:
        return document
    for count in range(min(len(table.rows) - 1, rows), _LEAST_ROWS - 1, -1):
        if height(top := _first_rows(table, count), *notes) <= rows:
            return document._replace(sections=[doc.Section([*blocks[: at + 1], top, *notes])])
    # The notes leave no room, so they stay above.
    return document._replace(sections=[doc.Section([*blocks, _first_rows(table, _LEAST_ROWS)])])


def _first_rows(table: doc.Table, count: int) -> doc.Together:
    label = doc.Notes(["The top of that table again:"] if table.rows else [])
    return doc.Together([label, table._replace(rows=table.rows[:count])])


def _unexpected_cards(checks: RunOutcome, replay: Replay) -> RunCards:
    """The cards of the solutions that are not as expected. A failure past the bound has none."""
    unexpected = tuple(judged for judged in checks.solutions if not judged.as_expected)
    return RunCards(checks._replace(solutions=unexpected), replay)


def _other_failures(outcome: BenchOutcome, replay: Replay) -> list[doc.Card]:
    """A closed card for each failure that is no fault: one that was expected, or past the bound."""
    checks = outcome.checks
    cards = RunCards(checks, replay).others()
    cases = {case.name: case for case in checks.cases}
    for entry in outcome.entries:
        judged = entry.checked
        excused = [(cases[r.case], r) for r in judged.surprises if judged.as_expected]
        if entry.failure and entry.failure[1] not in judged.results:
            excused.append(entry.failure)
        for case, result in excused:
            card = RunCards(checks._replace(cases=(case,)), replay).card(judged, result)
            cards.append(card._replace(is_open=False))
    return cards


def speed_rows(outcome: BenchOutcome) -> list[list[doc.Cell]]:
    """A row under `_HEADERS` for each ranked solution. Its `pen` is its colour in the charts."""
    speeds = [entry.speed for entry in outcome.entries if entry.speed]
    rows: list[list[doc.Cell]] = []
    for pen, entry in enumerate(outcome.entries):
        if (speed := entry.speed) is None:
            continue
        low_s, high_s = speed.interval_s
        margin = max(speed.own_s - low_s, high_s - speed.own_s) / speed.own_s
        rows.append(
            [
                str(speed.rank),
                doc.Span(entry.name, pen=pen),
                ("~" if speed.is_only_startup else "") + _duration(speed.own_s),
                "-" if speed.is_only_startup else f"{margin:.0%}",
                _ratio(speed, speeds),
                "?" if speed.startup_s is None else _duration(speed.startup_s),
                doc.Span(_duration(speed.slowest_s), share=speed.limit_share),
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
    return doc.Chart(series, doc.Axis("CPU time, with its interval", time_tick))


def _conclusion(outcome: BenchOutcome) -> doc.Conclusion:
    fastest = [entry.name for entry in outcome.entries if entry.speed and entry.speed.rank == 1]
    doubt = ", too close to tell apart" if len(fastest) > 1 else ""
    speeds = [entry.speed for entry in outcome.entries if entry.speed]
    if len(speeds) > 1 and all(speed.is_only_startup for speed in speeds):
        doubt = ", but the inputs are too small to tell much"
    winners = f"Fastest: {listed(fastest)}{doubt}."
    if not outcome.ok:
        found = run_conclusion(outcome.checks)
        return found._replace(text=f"{found.text} {winners}") if fastest else found
    if not fastest:
        return doc.Conclusion("No solution could be ranked.", "yellow", complete=False)
    return doc.Conclusion(winners, "green").despite(what_went_unchecked(outcome.checks))


def _notes(outcome: BenchOutcome) -> list[str]:
    """The lines below the ranking: how it was measured, what limits it, and who has no rank."""
    ranked = {entry.name: entry.speed for entry in outcome.entries if entry.speed}
    notes = [_method(outcome, list(ranked.values()))] if ranked else []
    if any(speed.is_only_startup for speed in ranked.values()):
        sizes = size_range(outcome.problem.spec) if outcome.problem.spec else None
        bound = sizes[1] if sizes else outcome.bound or 0
        larger = bound if bound > (outcome.size or bound) else "N"
        notes.append(f"~ is too little to measure. For a larger input, give --size {larger}.")
    if unknown := [name for name, speed in ranked.items() if speed.startup_s is None]:
        notes.append(
            f"Start-up is part of the time of {listed(unknown)}. To set it apart, give the "
            "language an 'empty_program' in judge.yaml."
        )
    if outcome.is_guessed:
        if not any(entry.curve for entry in outcome.entries):  # Those have a note of their own.
            notes.append("The input follows an inferred spec, so it may be invalid.")
    elif outcome.bound is not None and (outcome.size or 0) > outcome.bound:
        notes.append(f"Past {at_size(outcome, outcome.bound)}, answers are unchecked.")
    # A small overrun needs no note.
    if outcome.seconds > 1.2 * outcome.asked_s + 1:
        notes.append(
            f"This took {outcome.seconds:.0f} s, not {outcome.asked_s:g}: "
            f"{outcome.checking_s:.0f} s to check every case, and then 3 runs or more of each."
        )
    names_by_remark: dict[str, list[str]] = {}
    for entry in outcome.entries:
        if remark := _remark(outcome, entry):
            names_by_remark.setdefault(remark, []).append(f"{entry.name} ({entry.checked.verdict})")
    return notes + [f"{remark}: {listed(own, most=3)}." for remark, own in names_by_remark.items()]


def _method(outcome: BenchOutcome, speeds: Sequence[Speed]) -> str:
    """The note on how the times were measured."""
    least, most = min(speed.rounds for speed in speeds), max(speed.rounds for speed in speeds)
    rounds = f"{least} to {most}" if least < most else most
    where = f"case {outcome.timed[0]}" if len(outcome.timed) == 1 else f"{len(outcome.timed)} cases"
    note = f"CPU time leaves out start-up, and is the median of {rounds} runs on {where}."
    if any(a.rank == b.rank for a, b in itertools.pairwise(speeds)):
        note += " Equal ranks are ties."
    if min(speed.confidence for speed in speeds) < CONFIDENCE:
        note += " So few runs give only a rough +/-; more --seconds would help."
    return note


def _remark(outcome: BenchOutcome, entry: Entry) -> str:
    """Why it has no rank, unless its failure is shown in full; or why its rank says less."""
    checked = entry.checked
    if not checked.as_expected:
        return ""
    if checked.verdict is Verdict.SKIPPED:
        return f"Not run ({checked.reason})"
    if checked.surprises:  # Such a failure is excused only on an input that may be invalid.
        where = "a guessed input" if outcome.is_guessed else "past the bound"
        return f"Not ranked, for failing {where}"
    if not entry.speed:
        return "Expected to fail" + ("" if checked.first_failure else ", so not ranked")
    if not checked.solution.should_pass:
        return "Marked as failing, but did not fail here"
    return ""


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
