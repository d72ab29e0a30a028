"""Sharing a budget among the solutions whose growth is wanted."""

from __future__ import annotations

from collections.abc import Sequence

from cpjudge.model import Solution
from cpjudge.workflows.bench.budget import Clock
from cpjudge.workflows.bench.climber import Climber
from cpjudge.workflows.bench.ladder import Ladder
from cpjudge.workflows.context import Context


def scale(
    context: Context,
    clock: Clock,
    ladder: Ladder,
    work: Sequence[tuple[Solution, int]],
    debug: bool,
) -> list[Climber]:
    """`work` has each solution with the size that it is known to pass, or 0.

    The curves come first. What time is left goes to finding the limits.
    """
    climbers = [Climber(context, clock, ladder, one, passed, debug) for one, passed in work]
    # Taking turns spreads each one's runs over busy and quiet spells. It also leaves the time that
    # quick ones do not need to those that start slowly, which must go much further.
    waiting = list(climbers)
    while waiting:
        climber = min(waiting, key=lambda one: one.turn)
        if not climber.step():
            waiting.remove(climber)
    # The solution that gives out soonest is the one whose limit matters most.
    for climber in sorted(climbers, key=lambda one: (one.curve().reach or (0,))[0]):
        while climber.approach_limit(clock.unstretched_left_s):
            pass
        while climber.step():  # In case the new sizes have put its curve in doubt.
            pass
    return climbers
