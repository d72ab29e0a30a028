"""Shrinking a failing input, by passes that each try one kind of change until none helps."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from random import Random

from cpjudge.spec import simplifications as simpler
from cpjudge.spec.descent import Descent, FirstFailing, OutOfBudget
from cpjudge.spec.drawer import Wish
from cpjudge.spec.drawing import attempts
from cpjudge.spec.filling import Unmet
from cpjudge.spec.lowering import (
    flatten_blocks,
    lower,
    lower_pairs,
    move_weight,
    relabel,
    reorder,
    simplify_wholesale,
)
from cpjudge.spec.nodes import Record, Spec
from cpjudge.spec.patterns import Taste
from cpjudge.spec.ranges import size_is_length
from cpjudge.spec.reshaping import Edits
from cpjudge.spec.shortening import cut_ends, remove_and_make_up, remove_blocks, remove_pairs
from cpjudge.spec.sweeps import value_slots

REDRAWS = 400
SMALL = 12
LONG = 2000  # Cells. Past this, a few changes to pairs of them are too unlikely to help.


def shrink(
    spec: Spec,
    data: bytes,
    first_failing: FirstFailing,
    stop: Callable[[], bool] = lambda: False,
    redraws: int = REDRAWS,
) -> bytes:
    """The least input found that fails as the valid input `data` does.

    `first_failing` is given valid inputs only, each less than the last one that it returned, so
    a caller that is interrupted already holds the best so far. The result depends on nothing but
    its answers. Shrinking ends early once `stop()` is true. When no edit helps, up to `redraws`
    fresh small inputs are tried, since the least failure may lie far from this one.
    """
    descent = Descent(spec, data, first_failing, stop)
    cheap = (cut_ends, remove_blocks, simplify_wholesale, flatten_blocks, relabel, lower)
    dear = (remove_pairs, remove_and_make_up, move_weight, lower_pairs, reorder)
    rng = Random(0)
    with contextlib.suppress(OutOfBudget):
        # When only the size matters, this makes every later step cheap.
        descent.take([simpler.mapped(value_slots(descent), lambda _: 0)])
        cut_ends(descent)
        if size_is_length(spec) and (descent.size or 0) > 2 * SMALL:
            # Whittling down a large input with a delicate structure is slow, so try luck first.
            descent.take_record(_small(spec, Random(1), redraws // 2))
        while True:
            steps = descent.steps
            for change in cheap:
                change(descent)
            for change in dear if descent.weight[1] <= LONG else ():
                if descent.steps == steps:
                    change(descent)
            if descent.steps == steps and not descent.take_record(_fresh(descent, rng, redraws)):
                break
    return descent.data


def _small(spec: Spec, rng: Random, count: int) -> Iterator[tuple[Record, Edits]]:
    for _ in range(count):
        with contextlib.suppress(Unmet):
            yield next(attempts(spec, rng, Wish(rng.randint(2, SMALL)), 2))[0], {}


def _fresh(descent: Descent, rng: Random, count: int) -> Iterator[tuple[Record, Edits]]:
    """Inputs just below this size, and others of this size with the simplest values."""
    # The caller may read ahead by any amount, which must not change later draws.
    rng = Random(rng.random())
    size = descent.size
    if descent.weight[1] > 200:
        count //= 10
    for number in range(count):
        smaller = (
            None if size is None else size - rng.choice((1, 1, 2, rng.randint(1, abs(size) + 1)))
        )
        if number % 2 and smaller is not None:
            wish = Wish(smaller, counts=rng.choice(("least", "leaning")))
        else:
            taste = Taste("simple", rng.choice((1, 2, 2, 3, 3, 3, 4, 6)), 0.0)
            wish = Wish(rng.choice((size, smaller)), taste, rng.choice(("least", "level")))
        with contextlib.suppress(Unmet):
            yield next(attempts(descent.spec, rng, wish, 2))[0], {}
