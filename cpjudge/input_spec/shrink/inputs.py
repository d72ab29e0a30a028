"""Shrinking a failing input.

Cheap steps repeat until none helps, then costly ones get a turn, and then fresh small inputs.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator

from cpjudge.input_spec.check.reader import TooLong
from cpjudge.input_spec.check.tokens import InvalidInput
from cpjudge.input_spec.draw.inputs import try_draw
from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.draw.sizes import size_is_length
from cpjudge.input_spec.nodes import Spec
from cpjudge.input_spec.shrink import steps
from cpjudge.input_spec.shrink.slots import SlottedInput, slotted
from cpjudge.input_spec.shrink.state import FirstFailing, Shrinker, Stopped

REDRAWS = 400
SMALL = 12
MEDIUM = 200  # With more cells than this, fresh inputs are slow, and fewer are tried.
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
    its answers. `stop()` is asked before each candidate, and ends the shrinking. When no edit
    helps, up to `redraws` fresh inputs are tried, since the least failure may lie far from this.
    """
    try:
        shrinker = Shrinker(spec, data, first_failing, stop)
    except TooLong:
        return data
    with contextlib.suppress(Stopped, TooLong):
        _shrink(shrinker, redraws)
    return shrinker.data


def _shrink(shrinker: Shrinker, redraws: int) -> None:
    spec, rng = shrinker.spec, Rng(0)
    steps.simplify_all(shrinker)  # When only the size matters, this makes later steps cheap.
    steps.lower_counts(shrinker)
    if size_is_length(spec) and shrinker.cost.size > 2 * SMALL:
        # Editing a large input is slow, so first see whether a random small one fails too.
        shrinker.take(_slotted(spec, _small(spec, redraws // 2)))
    while True:
        before = shrinker.data
        for step in steps.CHEAP:
            step(shrinker)
        for step in steps.COSTLY:
            if shrinker.data == before and shrinker.cost.length <= LONG:
                step(shrinker)
        if shrinker.data == before:
            count = redraws if shrinker.cost.length <= MEDIUM else redraws // 10
            # Each round has its own source of chance, as the caller may read ahead by any amount.
            fresh = _nearby(spec, Rng(rng.random()), shrinker.cost.size, count)
            if not shrinker.take(_slotted(spec, fresh)):
                return


def _small(spec: Spec, count: int) -> Iterator[bytes | None]:
    rng = Rng(1)
    return (try_draw(spec, rng, rng.randint(2, SMALL)) for _ in range(count))


def _nearby(spec: Spec, rng: Rng, size: int, count: int) -> Iterator[bytes | None]:
    """Inputs just below this size, and others of about this size with the simplest values."""
    for number in range(count):
        smaller = size - rng.choice((1, 1, 2, rng.randint(1, size + 1)))
        if number % 2 and spec.size:
            yield try_draw(spec, rng, smaller, rng.choice(("least", "varied")))
        else:
            wanted = rng.choice((size, smaller)) if spec.size else None
            yield try_draw(spec, rng, wanted, rng.choice(("least", "level")), tiny=True)


def _slotted(spec: Spec, inputs: Iterable[bytes | None]) -> Iterator[SlottedInput | None]:
    for data in inputs:
        try:
            yield None if data is None else slotted(spec, data)
        except InvalidInput:
            yield None
