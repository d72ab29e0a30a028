"""Ranking solutions by speed, and estimating how their time and memory grow."""

from cpjudge.commands.bench.outcome import BenchOptions, BenchOutcome, Entry, Speed
from cpjudge.commands.bench.run import bench

__all__ = ["BenchOptions", "BenchOutcome", "Entry", "Speed", "bench"]
