"""Looking for the valid input on which a solution takes longest, or takes most memory."""

from cpjudge.search.worst.outcome import LIMIT_VERDICTS, Measure, WorstInput
from cpjudge.search.worst.search import WorstSearch, search_each
from cpjudge.search.worst.sources import Sources, sources_for

__all__ = [
    "LIMIT_VERDICTS",
    "Measure",
    "Sources",
    "WorstInput",
    "WorstSearch",
    "search_each",
    "sources_for",
]
