"""Looking for an input that breaks a solution, and making it as small as possible."""

from cpjudge.commands.stress.outcome import StressOptions, StressOutcome
from cpjudge.commands.stress.search import solutions_to_stress, stress

__all__ = ["StressOptions", "StressOutcome", "solutions_to_stress", "stress"]
