"""Times and sizes, as every part of a bench's report words them."""

from __future__ import annotations

from cpjudge.commands.bench import BenchOutcome
from cpjudge.report.text import mebibytes, plural


def scope_text(outcome: BenchOutcome) -> str:
    text = f"{plural(len(outcome.entries), 'solution')}, {plural(len(outcome.cases), 'case')}"
    return text if outcome.size is None else f"{text} at {at_size(outcome, outcome.size)}"


def duration(value_s: float) -> str:
    return f"{digits(value_s * 1000)} ms" if value_s < 0.9995 else f"{value_s:.2f} s"


def memory(value_mib: float, is_upper_bound: bool) -> str:
    return mebibytes(value_mib, is_upper_bound).replace("under ", "<")


def digits(value: float) -> str:
    return f"{value:.{2 if value < 9.995 else 1 if value < 99.95 else 0}f}"


def at_size(outcome: BenchOutcome, size: int) -> str:
    return f"size {size:,}" if outcome.size_name == "size" else f"{outcome.size_name} = {size:,}"
