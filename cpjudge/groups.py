"""Groups of cases, and what they are worth. `scoring.py` turns results into points."""

from cpjudge.model import Grading, Group, Scoring

__all__ = ["Grading", "Group", "Scoring"]
