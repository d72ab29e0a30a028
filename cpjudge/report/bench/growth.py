"""The growth table's rows, and the notes that go under them."""

from __future__ import annotations

from cpjudge.commands.bench import BenchOutcome
from cpjudge.commands.bench.growth import Curve
from cpjudge.errors import listed
from cpjudge.model import Result, Verdict
from cpjudge.report.bench.phrases import at_size, memory
from cpjudge.report.text import safe

GROWTH_HEADERS = ("solution", "time", "exponent", "memory", "max size", "is", "limit")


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
                _memory_growth(curve),
                *([_count(reach.size), reach.kind, reach.limited_by] if reach else ["", "", ""]),
            ]
        )
    return rows


def growth_notes(outcome: BenchOutcome) -> list[str]:
    curves = {entry.name: entry.curve for entry in outcome.entries if entry.curve}
    notes = [f"{name}: {note}" for name in curves for note in _remarks(outcome, curves[name])]
    if steep := [name for name, curve in curves.items() if curve.time.may_hide_a_log]:
        notes.append(f"For {listed(steep)}, n log n is possible but not a clearly better fit.")
    if outcome.obstacle:
        notes.append(f"Sizes were held back, since {outcome.obstacle}.")
    elif any(curve.time.complexity is None and not curve.end for curve in curves.values()):
        notes.append("More --seconds, or fewer solutions, may settle what is unclear.")
    sources = {entry.name: entry.source for entry in outcome.entries if entry.source}
    if len(distinct := set(sources.values())) == 1:
        return [
            *notes,
            f"Inputs came from {distinct.pop()}. {_what_is_unchecked(outcome)}".rstrip(),
        ]
    notes += [f"{name}: inputs came from {source}." for name, source in sources.items()]
    return [*notes, *filter(None, [_what_is_unchecked(outcome)])]


def _passes_a_limit(outcome: BenchOutcome, result: Result) -> bool:
    """By its own figures. A refused allocation, or a program that sleeps, does not."""
    if result.verdict is Verdict.MLE:
        return (result.memory_mib or 0) > outcome.problem.limits.memory_mib
    return result.verdict is Verdict.TLE and result.stopped != "idle"


def _remarks(outcome: BenchOutcome, curve: Curve) -> list[str]:
    remarks = []
    time = curve.time
    # A curve that rises to a limit needs no words; one that jumps there does.
    if curve.end and not (time.predicts and _passes_a_limit(outcome, curve.end[1])):
        size, result = curve.end
        remarks.append(
            f"its curve ends at {at_size(outcome, size)}, with {result.verdict}: {result.message}"
        )
    if curve.points and time.complexity is None:
        remarks.append(f"inconclusive, since {time.doubt}")
    elif time.complexity == "1":
        remarks.append("no growth was seen; log n could look the same")
    return [remark if remark.endswith((".", "?")) else f"{remark}." for remark in remarks]


def _memory_growth(curve: Curve) -> str:
    if curve.points and (top := curve.points[-1]).memory_is_upper_bound:
        return memory(top.memory_mib, is_upper_bound=True)  # Growth below the floor cannot be seen.
    return curve.memory.complexity or ("flat" if curve.memory.doubt == "flat" else "unclear")


def _what_is_unchecked(outcome: BenchOutcome) -> str:
    points = [point for entry in outcome.entries if entry.curve for point in entry.curve.points]
    unchecked = [point.size for point in points if not point.checked]
    if not unchecked:
        return ""
    if outcome.bound is not None and min(unchecked) > outcome.bound:
        return f"Past {at_size(outcome, outcome.bound)}, answers are unchecked."
    if checked := [point.size for point in points if point.checked]:
        return f"Past {at_size(outcome, max(checked))}, answers are unchecked."
    return "Answers to them are unchecked."


def _count(size: int) -> str:
    return f"{size:,}" if size < 10**9 else f"{size:.1e}".replace("e+0", "e").replace("e+", "e")
