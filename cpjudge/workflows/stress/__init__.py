"""Looking for an input that breaks a solution, and making it as small as possible."""

from cpjudge.workflows.stress.outcome import Coverage, StressOptions, StressOutcome
from cpjudge.workflows.stress.search import solutions_to_stress, stress

__all__ = ["Coverage", "StressOptions", "StressOutcome", "solutions_to_stress", "stress"]
