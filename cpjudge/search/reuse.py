"""`judging/reuse.py`, for a context."""

from cpjudge.judging import reuse
from cpjudge.search.context import Context


class Reuse(reuse.Reuse):
    def __init__(self, context: Context) -> None:
        super().__init__(context.cache, context.problem)
