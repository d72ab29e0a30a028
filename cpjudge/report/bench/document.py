"""A bench as JSON."""

from __future__ import annotations

from typing import Any

from cpjudge.commands.bench import BenchOutcome, Entry
from cpjudge.commands.bench.growth import Curve, Fit
from cpjudge.report.bench.speed import bench_conclusion


def bench_document(outcome: BenchOutcome) -> dict[str, Any]:
    return {
        "format": 1,
        "ok": outcome.ok,
        **bench_conclusion(outcome).as_json(),
        "problem": outcome.problem.name,
        "limits": outcome.problem.limits._asdict(),
        "seconds": round(outcome.seconds, 3),
        "size": outcome.size,
        "cases": outcome.cases,
        "timed_cases": outcome.timed,
        "generator": outcome.generator and outcome.generator.name,
        "warnings": outcome.checks.warnings,
        "solutions": [_entry(entry) for entry in outcome.entries],
    }


def _entry(entry: Entry) -> dict[str, Any]:
    speed = entry.speed
    curve = entry.curve or Curve((), Fit(), Fit(), None, None)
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
