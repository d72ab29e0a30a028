"""The part of a bench's document that says how each solution's time and memory grow."""

from __future__ import annotations

from cpjudge.commands.bench import BenchOutcome
from cpjudge.commands.bench.growth import Curve
from cpjudge.errors import listed
from cpjudge.model import Result, Verdict
from cpjudge.report.document import Axis, Block, Cell, Chart, Line, Notes, Series, Span, Table
from cpjudge.report.text import mebibytes, plural
from cpjudge.search.inputs import size_text

LEAST_DRAWN_S = 1e-5  # A logarithmic axis has no zero.
_REACH_WORDS = {"measured": "", "extrapolated": "about ", "at least": "at least "}


def growth_blocks(outcome: BenchOutcome, further: str) -> list[Block]:
    if not (rows := growth_rows(outcome)):
        return []
    largest = f"largest {outcome.size_name} that fits"
    table = Table(("solution", "time growth", "best fit", "memory growth", largest), rows)
    return [*_charts(outcome), table, Notes(growth_notes(outcome, further))]


def growth_rows(outcome: BenchOutcome) -> list[list[Cell]]:
    """A row for each curve. Its `pen` gives it its colour in the charts."""
    rows: list[list[Cell]] = []
    for pen, entry in enumerate(outcome.entries):
        if (curve := entry.curve) is None:
            continue
        time, largest = curve.time, ""
        if reach := curve.reach:
            cause = f" ({reach.limited_by})" if reach.limited_by else ""
            largest = f"{_REACH_WORDS[reach.kind]}{_count(reach.size)}{cause}"
        has_exponent = time.predicts and time.complexity != "exponential"
        rows.append(
            [
                Span(entry.name, pen=pen),
                time.complexity or "unclear",
                f"n^{time.exponent:.2f}" if has_exponent else "",
                _memory_growth(curve),
                largest,
            ]
        )
    return rows


def growth_notes(outcome: BenchOutcome, further: str) -> list[Line]:
    """The lines below the table: where the inputs came from, and doubts about the curves."""
    curves = {entry.name: entry.curve for entry in outcome.entries if entry.curve}
    unchecked = _unchecked_sizes(outcome)
    sources = {entry.name: entry.source for entry in outcome.entries if entry.source}
    notes: list[Line]
    if len(distinct := set(sources.values())) == 1:
        notes = [f"Inputs came from {distinct.pop()}. {unchecked}".rstrip()]
    else:
        notes = [f"{name}: inputs came from {source}." for name, source in sources.items()]
        notes += [unchecked] if unchecked else []
    names_by_remark: dict[str, list[str]] = {}
    for name, curve in curves.items():
        for remark in _remarks(outcome, curve):
            names_by_remark.setdefault(remark, []).append(name)
    notes += [f"{listed(names)}: {remark}" for remark, names in names_by_remark.items()]
    unclear = [curve for curve in curves.values() if not (curve.time.complexity or curve.end)]
    if outcome.obstacle:
        notes.append(f"Sizes were held back, since {outcome.obstacle}.")
    elif sizes := [curve.points[-1].size for curve in unclear if curve.is_capped]:
        notes.append(
            f"Sizes up to {max(sizes):,} are too small to tell the growth of "
            f"{plural(len(sizes), 'solution')}. To go further, where answers are unchecked and "
            "fixed arrays may overflow:"
        )
        notes.append(["  ", Span(further, "code")])
    elif unclear:
        notes.append("More --seconds, or fewer solutions, may settle what is unclear.")
    return notes


def at_size(outcome: BenchOutcome, size: int) -> str:
    return size_text(outcome.size_name, size)


def memory_text(value_mib: float, is_upper_bound: bool) -> str:
    return mebibytes(value_mib, is_upper_bound).replace("under ", "<")


def time_tick(value_s: float) -> str:
    return f"{value_s:g} s" if value_s >= 1 else f"{value_s * 1000:g} ms"


def _charts(outcome: BenchOutcome) -> list[Chart]:
    """A chart of time and one of memory. Values are kept above zero, for the logarithmic axes."""
    times, peaks = [], []
    for pen, entry in enumerate(outcome.entries):
        if entry.curve and (points := entry.curve.points):
            series = Series(entry.name, pen, [point.size for point in points])
            times.append(series._replace(up=[max(point.cpu_s, LEAST_DRAWN_S) for point in points]))
            peaks.append(series._replace(up=[max(point.memory_mib, 1) for point in points]))
    limits, sizes = outcome.problem.limits, Axis(outcome.size_name, _size_tick, outcome.bound)
    return [
        Chart(times, sizes, Axis("CPU time, with start-up", time_tick, limits.time_s)),
        Chart(peaks, sizes, Axis("peak memory", "{:g} MiB".format, limits.memory_mib)),
    ]


def _remarks(outcome: BenchOutcome, curve: Curve) -> list[str]:
    """Sentences on where a curve ends, and on why its growth has no name."""
    remarks = []
    time = curve.time
    # `end` is the smallest size that failed, with its result. A curve that rises smoothly to a
    # limit (`predicts`) needs no words; one that jumps there does.
    if curve.end and not (time.predicts and _exceeds_a_limit(outcome, curve.end[1])):
        size, result = curve.end
        where = at_size(outcome, size)
        if size > (outcome.bound or size):
            where += ", past the bound"
        remarks.append(f"its curve ends at {where}, with {result.verdict}: {result.message}")
    if time.may_hide_a_log:
        remarks.append("n log n is possible, but not a clearly better fit")
    elif curve.points and time.complexity is None and not (curve.is_capped or remarks):
        remarks.append(f"unclear, since {time.doubt}")
    elif time.complexity == "1":  # This is constant time.
        remarks.append("no growth was seen; log n could look the same")
    return [remark if remark.endswith((".", "?")) else f"{remark}." for remark in remarks]


def _exceeds_a_limit(outcome: BenchOutcome, result: Result) -> bool:
    """Whether the run's figures are past a limit, unlike a refused allocation's or a sleep's."""
    if result.verdict is Verdict.MLE:
        return (result.memory_mib or 0) > outcome.problem.limits.memory_mib
    return result.verdict is Verdict.TLE and result.stopped != "idle"


def _memory_growth(curve: Curve) -> str:
    if curve.points and (top := curve.points[-1]).memory_is_upper_bound:
        return memory_text(top.memory_mib, is_upper_bound=True)  # Growth below it cannot be seen.
    return curve.memory.complexity or ("none seen" if curve.memory.doubt == "flat" else "unclear")


def _unchecked_sizes(outcome: BenchOutcome) -> str:
    """A sentence on the sizes at which no answer was checked, or nothing."""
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
    """The size in full, or from a billion on as in `1.5e9`."""
    return f"{size:,}" if size < 10**9 else f"{size:.1e}".replace("e+0", "e").replace("e+", "e")


def _size_tick(size: float) -> str:
    if size >= 1e12:
        return _count(int(size))
    for unit, suffix in ((1e9, "e9"), (1e6, "M"), (1e3, "k")):
        if size >= unit:
            return f"{size / unit:g}{suffix}"
    return f"{size:g}"
