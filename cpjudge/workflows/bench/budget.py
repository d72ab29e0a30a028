"""How long each stage of a bench may take."""

from __future__ import annotations

import time

from cpjudge.judging.worker import Worker
from cpjudge.model import Job, Result
from cpjudge.workflows.bench.outcome import Options
from cpjudge.workflows.context import Context

_RANKING_S = 10.0
_RANKING_BEFORE_GROWING_S = 6.0
_RANKING_SHARE = 0.2  # Of --seconds, with --scale.
_GROWING_S = 3.5  # For each solution.
_GROWING_RANGE_S = (12.0, 30.0)
_STRETCH = 0.5  # A default budget grows by up to this much of itself on a busy machine.


class Clock:
    """The time that is left of a budget. It moves the progress bar too."""

    def __init__(self, context: Context, label: str, seconds: float, slack_s: float = 0) -> None:
        """Up to `slack_s` is added for the time that programs spend waiting for a core."""
        self.seconds = seconds
        self._context = context
        self._slack_s = slack_s
        self._waited_s = 0.0
        self._started = time.monotonic()
        self._told_left_s = seconds
        context.progress.begin(label, seconds)

    @property
    def left_s(self) -> float:
        return self.unstretched_left_s + min(self._waited_s, self._slack_s)

    @property
    def unstretched_left_s(self) -> float:
        return self._started + self.seconds - time.monotonic()

    def run(self, job: Job) -> Result:
        result = self._context.runner.submit(Worker.judge, job).result()
        self._waited_s += max(0, (result.wall_s or 0) - (result.cpu_s or 0))
        left_s = self.left_s
        self._context.progress.advance(self._told_left_s - left_s, f"{max(0, left_s):.0f} s left")
        self._told_left_s = left_s
        return result


def ranking_clock(context: Context, options: Options) -> Clock:
    if options.seconds:
        return Clock(context, "timing", options.seconds * (_RANKING_SHARE if options.scale else 1))
    if options.scale:
        return Clock(context, "timing", _RANKING_BEFORE_GROWING_S)
    return Clock(context, "timing", _RANKING_S, _STRETCH * _RANKING_S)


def growing_clock(context: Context, options: Options, solutions: int, spent_s: float) -> Clock:
    """`spent_s` went to the ranking. Even if that overran, the growth keeps half of --seconds."""
    if options.seconds:
        return Clock(context, "growing", max(options.seconds - spent_s, options.seconds / 2))
    least_s, most_s = _GROWING_RANGE_S
    seconds = max(least_s, min(most_s, solutions * _GROWING_S))
    overrun_s = max(0, spent_s - _RANKING_BEFORE_GROWING_S)
    return Clock(context, "growing", seconds, max(0, _STRETCH * seconds - overrun_s))
