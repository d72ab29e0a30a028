"""Shrinking a failing input.

Each step tries one kind of edit: `lengths` removes elements and `values` simplifies the rest.
Cheap steps repeat until none helps, then costly ones get a turn, and then fresh small inputs.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

from cpjudge.input_spec.check.reader import TooLong, read_record
from cpjudge.input_spec.check.tokens import InvalidInput
from cpjudge.input_spec.draw.inputs import try_draw
from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.draw.sizes import size_is_length
from cpjudge.input_spec.nodes import Record, Spec
from cpjudge.input_spec.shrink import lengths, values
from cpjudge.input_spec.shrink.slots import Edits
from cpjudge.input_spec.shrink.state import FirstFailing, Shrinker, Stopped, value_slots

REDRAWS = 400
SMALL = 12
LONG = 2000  # With more cells than this, the costly steps are too unlikely to help.


def shrink_input(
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
    shrinker = Shrinker(spec, data, first_failing, stop)

    rng = Rng(0)
    with contextlib.suppress(Stopped, TooLong):
        shrinker.move_to(data)
        # When only the size matters, this makes every later step cheap.
        shrinker.take([values.mapped(value_slots(shrinker), lambda _: 0)])
        lengths.cut_ends(shrinker)
        if size_is_length(spec) and (shrinker.size or 0) > 2 * SMALL:
            # Editing a large input is slow, so first see whether a random small one fails too.
            shrinker.take_record(_small(spec, Rng(1), redraws // 2))
        while True:
            steps = shrinker.steps
            for change in lengths.CHEAP + values.CHEAP:
                change(shrinker)
            for change in lengths.COSTLY + values.COSTLY if shrinker.cost[1] <= LONG else ():
                if shrinker.steps == steps:
                    change(shrinker)
            if shrinker.steps == steps and not shrinker.take_record(_fresh(shrinker, rng, redraws)):
                break
    return shrinker.data


def _small(spec: Spec, rng: Rng, count: int) -> Iterator[tuple[Record, Edits]]:
    for _ in range(count):
        yield from _drawn(spec, rng, rng.randint(2, SMALL))


def _drawn(spec: Spec, rng: Rng, *options: Any) -> Iterator[tuple[Record, Edits]]:
    if (data := try_draw(spec, rng, *options)) is not None:
        with contextlib.suppress(InvalidInput):
            yield read_record(spec, data), {}


def _fresh(shrinker: Shrinker, rng: Rng, count: int) -> Iterator[tuple[Record, Edits]]:
    """Inputs just below this size, and others of this size with the simplest values."""
    # The caller may read ahead by any amount, which must not change later draws.
    rng = Rng(rng.random())
    size = shrinker.size
    if shrinker.cost[1] > 200:
        count //= 10
    for number in range(count):
        smaller = (
            None if size is None else size - rng.choice((1, 1, 2, rng.randint(1, abs(size) + 1)))
        )
        if number % 2 and smaller is not None:
            yield from _drawn(shrinker.spec, rng, smaller, rng.choice(("least", "varied")))
        else:
            wanted = rng.choice((size, smaller))
            yield from _drawn(shrinker.spec, rng, wanted, rng.choice(("least", "level")), True)
