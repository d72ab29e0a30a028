"""Ranking solutions by speed, and estimating how their time and memory grow."""

from cpjudge.workflows.bench.outcome import BenchOutcome, Entry, Options, Speed
from cpjudge.workflows.bench.run import bench

__all__ = ["BenchOutcome", "Entry", "Options", "Speed", "bench"]
