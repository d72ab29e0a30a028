"""Drawing a valid input from a spec, and finding the sizes that can be drawn.

A draw picks a size, lets `records` try for values until they meet the spec, and renders them.
"""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Literal

from cpjudge.errors import ProblemError
from cpjudge.input_spec.draw.fields import DrawFailed, WorkCounter
from cpjudge.input_spec.draw.records import DrawOptions, RecordDrawer
from cpjudge.input_spec.draw.rng import QuickRng, Rng
from cpjudge.input_spec.draw.sizes import facts_of, widened
from cpjudge.input_spec.draw.values import UNIFORM, Distribution, log_uniform
from cpjudge.input_spec.nodes import Record, Spec, clamp
from cpjudge.input_spec.render import render

ATTEMPTS = 300
SIZE_ATTEMPTS = 24


def draw_input(
    spec: Spec,
    seed: int,
    size: int | None = None,
    *,
    beyond: bool = False,
    uniform: bool = False,
    small: bool = False,
    stored: bool = True,
) -> bytes:
    """A valid input, the same for the same arguments. Raises ProblemError if none is found.

    Its size is `size`, or the nearest that the spec allows; with None, any. `uniform` draws every
    value evenly, not favouring bounds and patterns. `beyond` is for measuring growth: the size
    may pass its bound, there is one test case, and other counts keep level with the size.
    `small` keeps every value near zero, for programs whose time grows with the values.

    A `stored` draw is the same in every release. The others are for searches: they are quicker,
    and put extremes together and values in structures.
    """
    rng = (Rng if stored else QuickRng)(f"{seed} {size}")
    options = DrawOptions(distribution=UNIFORM, counts="uniform") if uniform else DrawOptions()
    if small:
        options = DrawOptions(distribution=Distribution("simple", rng.choice((3, 6, 12, 30)), 0.0))
    if beyond and size is not None:
        spec, options = widened(spec, size), options._replace(counts="level")
    if size is None and spec.size in facts_of(spec).counts:
        low, high = facts_of(spec).sizes
        if uniform:
            size = rng.randint(low, high)
        else:
            size = high if rng.random() < 0.1 else log_uniform(rng, low, high)
    if size is not None and spec.size:
        size = nearest_size(spec, size)
    try:
        record, _ = next(attempts(spec, rng, options._replace(size=size, stored=stored), ATTEMPTS))
    except DrawFailed as failure:
        raise _unsatisfied(spec, failure) from None
    return render(spec, record)


def try_draw(
    spec: Spec,
    rng: Rng,
    size: int | None,
    counts: Literal["varied", "level", "least"] = "varied",
    tiny: bool = False,
) -> bytes | None:
    """An input of exactly this size, if one is found at once. `tiny` gives the simplest values."""
    simple = Distribution("simple", rng.choice((1, 2, 2, 3, 3, 3, 4, 6)), 0.0) if tiny else None
    with contextlib.suppress(DrawFailed):
        return render(spec, next(attempts(spec, rng, DrawOptions(size, simple, counts), 2))[0])
    return None


def attempts(
    spec: Spec,
    rng: Rng,
    options: DrawOptions,
    most: int,
    new_drawer: Callable[..., RecordDrawer] = RecordDrawer,
) -> Iterator[tuple[Record, int | None]]:
    """The record and size of each attempt that succeeds. Raises DrawFailed if none does."""
    work = WorkCounter()
    failure: DrawFailed | None = None
    succeeded = False
    for attempt in range(most):
        drawer = new_drawer(spec, rng, options, attempt, work)
        try:
            record = drawer.draw()
        except DrawFailed as error:
            # The failure that lies furthest into the input is the likeliest real obstacle.
            failure = error if failure is None or error.line >= failure.line else failure
        except ArithmeticError as error:
            failure = failure or DrawFailed(f"the spec's arithmetic ({error})", spec.line)
        else:
            succeeded = True
            yield record, drawer.size
        work.start_again()
        if work.exhausted:
            break
    if failure and not succeeded:
        raise failure


def _unsatisfied(spec: Spec, failure: DrawFailed) -> ProblemError:
    return ProblemError(
        f"found no input that meets {failure.what}. Check that one exists. If it does, narrow the "
        "ranges so that it is easier to draw, or write a generator.",
        spec.path,
        failure.line,
    )


def size_range(spec: Spec) -> tuple[int, int] | None:
    """The least and greatest size that can be drawn, or None if there is no size variable.

    Raises ProblemError if no input can be drawn at all.
    """
    if spec.size is None:
        return None
    low, high = facts_of(spec).sizes
    return nearest_size(spec, low), nearest_size(spec, high)


@functools.lru_cache(maxsize=4096)
def nearest_size(spec: Spec, size: int) -> int:
    """The size nearest to this one that can be drawn, found by bisection."""
    low, high = facts_of(spec).sizes
    size = clamp(size, low, high)
    best = _drawable_size(spec, size)
    if best is None:
        best = _any_size(spec)
    far = size
    for _ in range(2 * abs(size - best).bit_length()):
        if abs(far - best) <= 1:
            break
        middle = (far + best) // 2
        found = _drawable_size(spec, middle)
        if found is not None and abs(found - size) < abs(best - size):
            best = found
        else:
            far = middle
    return best


def _drawable_size(spec: Spec, size: int) -> int | None:
    """The size nearest to this one among a few quick attempts at it."""
    sizes = []
    with contextlib.suppress(DrawFailed):
        options = DrawOptions(size, counts="least", size_only=True)
        for _, found in attempts(spec, Rng(size), options, SIZE_ATTEMPTS):
            if found == size:
                return size
            sizes.append(found or 0)
    return min(sizes, key=lambda found: (abs(found - size), found), default=None)


@functools.lru_cache(maxsize=16)
def _any_size(spec: Spec) -> int:
    try:
        return next(attempts(spec, Rng(0), DrawOptions(size_only=True), ATTEMPTS))[1] or 0
    except DrawFailed as failure:
        raise _unsatisfied(spec, failure) from None
