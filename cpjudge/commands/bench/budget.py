"""How long each stage of a bench may take."""

from __future__ import annotations

from cpjudge.commands.bench.outcome import BenchOptions
from cpjudge.judging.worker import Worker
from cpjudge.model import Job, Result
from cpjudge.search.context import Context
from cpjudge.search.deadline import Deadline

_RANKING_S = 10.0
_RANKING_BEFORE_GROWING_S = 6.0
_RANKING_SHARE = 0.2  # Of --seconds, with --scale.
_GROWING_S = 3.5  # For each solution.
_GROWING_RANGE_S = (12.0, 30.0)
_STRETCH = 0.5  # A default budget grows by up to this much of itself on a busy machine.


class Budget(Deadline):
    """Runs jobs one at a time, and shows the time that is left on the progress bar."""

    def __init__(self, context: Context, label: str, seconds: float, slack_s: float = 0) -> None:
        """It grows by up to `slack_s` for the time that programs spend waiting for a core."""
        super().__init__(seconds)
        self._context = context
        self._first_s, self._most_s = seconds, seconds + slack_s
        self._shown_s = 0.0
        context.progress.begin(label, seconds)

    @property
    def unstretched_left_s(self) -> float:
        return self._first_s - self.spent_s

    def run(self, job: Job) -> Result:
        result = self._context.runner.submit(Worker.judge, job).result()
        waited_s = max(0, (result.wall_s or 0) - (result.cpu_s or 0))
        self.seconds = min(self._most_s, self.seconds + waited_s)
        step_s = self._first_s - self.left_s - self._shown_s
        self._context.progress.advance(step_s, f"{self.left_s:.0f} s left")
        self._shown_s += step_s
        return result


def ranking_budget(context: Context, options: BenchOptions) -> Budget:
    if options.seconds:
        return Budget(context, "timing", options.seconds * (_RANKING_SHARE if options.scale else 1))
    if options.scale:
        return Budget(context, "timing", _RANKING_BEFORE_GROWING_S)
    return Budget(context, "timing", _RANKING_S, _STRETCH * _RANKING_S)


def growing_budget(
    context: Context, options: BenchOptions, solutions: int, spent_s: float
) -> Budget:
    """`spent_s` went to the ranking. Even if that overran, the growth keeps half of --seconds."""
    if options.seconds:
        return Budget(context, "growing", max(options.seconds - spent_s, options.seconds / 2))
    least_s, most_s = _GROWING_RANGE_S
    seconds = max(least_s, min(most_s, solutions * _GROWING_S))
    overrun_s = max(0, spent_s - _RANKING_BEFORE_GROWING_S)
    return Budget(context, "growing", seconds, max(0, _STRETCH * seconds - overrun_s))
