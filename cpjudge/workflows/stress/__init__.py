"""Looking for an input that breaks a solution, and making it as small as possible."""

from cpjudge.workflows.stress.outcome import Coverage, Find, Options, StressOutcome
from cpjudge.workflows.stress.saving import with_finds_saved
from cpjudge.workflows.stress.search import stress

__all__ = ["Coverage", "Find", "Options", "StressOutcome", "stress", "with_finds_saved"]
