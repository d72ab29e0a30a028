"""Ranking solutions by speed, and estimating how their time and memory grow."""

from cpjudge.workflows.bench.outcome import BenchOptions, BenchOutcome, Entry, Speed
from cpjudge.workflows.bench.run import bench

__all__ = ["BenchOptions", "BenchOutcome", "Entry", "Speed", "bench"]
