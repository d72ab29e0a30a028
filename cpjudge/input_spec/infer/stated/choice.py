"""The statement proposes, and the samples decide: choosing the claims that a spec can keep."""

from __future__ import annotations

import contextlib
from collections.abc import Callable

from cpjudge.errors import JudgeError
from cpjudge.input_spec.draw.attempt import TooMuchWork
from cpjudge.input_spec.draw.inputs import draw_input
from cpjudge.input_spec.infer.stated.notes import Claim
from cpjudge.input_spec.infer.stated.terms import Unusable
from cpjudge.input_spec.nodes import Spec

_SIZES = (6, 3, None, None, None)  # Those that are tried. None is any.
_WORK_OF_A_DRAW = 20_000
_MOST_TRIALS = 80  # Any claims that are undecided by then are left out.


def usable(claims: list[Claim], spec_of: Callable[[list[Claim]], Spec]) -> list[Claim]:
    """Those with which the spec accepts every sample, and can still give new inputs.

    `spec_of` raises JudgeError or Unusable if its spec would refuse a sample.
    """
    trials = iter(range(_MOST_TRIALS))

    def kept_of(kept: list[Claim], new: list[Claim], must_draw: bool) -> list[Claim]:
        """Those that are `kept`, and each new one that holds together with those before it."""
        if not new or next(trials, None) is None:
            return kept
        with contextlib.suppress(Unusable, JudgeError):
            spec = spec_of(kept + new)
            if not must_draw or can_draw(spec):
                return kept + new
        half = len(new) // 2
        return (
            kept_of(kept_of(kept, new[:half], must_draw), new[half:], must_draw) if half else kept
        )

    accepted = kept_of([], sorted(claims, key=Claim.rank), must_draw=False)
    # Half a range may leave no value, so drawing is tried only now, and bounds go first.
    bounds = ("<", "<=", "==", "letters", "at least")
    trials = iter(range(_MOST_TRIALS))
    return kept_of([], sorted(accepted, key=lambda c: c.fact.kind not in bounds), must_draw=True)


def can_draw(spec: Spec) -> bool:
    """Whether some input can be drawn with little work."""
    for seed, size in enumerate(_SIZES):
        with contextlib.suppress(TooMuchWork, JudgeError):
            draw_input(spec, seed, size, "varied", _WORK_OF_A_DRAW)
            return True
    return False
