"""Only for `search/reuse.py`, until `judging/reuse.py` replaces it."""

from cpjudge.execution.dependencies.closed import is_closed

__all__ = ["is_closed"]
