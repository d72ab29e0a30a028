"""Drawing a valid input from a spec, and the sizes that it can have."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from random import Random

from cpjudge.errors import ProblemError
from cpjudge.spec.drawer import Drawer, Wish
from cpjudge.spec.filling import Effort, Unmet
from cpjudge.spec.nodes import Record, Spec
from cpjudge.spec.patterns import UNIFORM, log_uniform
from cpjudge.spec.ranges import facts_of, widened
from cpjudge.spec.rendering import render

ATTEMPTS = 300
SKETCHES = 24


def draw(
    spec: Spec, seed: int, size: int | None = None, *, beyond: bool = False, uniform: bool = False
) -> bytes:
    """A valid input, the same for the same arguments. Raises ProblemError if none is found.

    Its size is `size`, or the nearest that the spec allows; with None, any. `uniform` draws every
    value evenly, with no lean to edges and patterns. `beyond` is for measuring growth: the size
    may pass its bound, there is one test case, and other counts keep level with the size.
    """
    rng = Random(f"{seed} {size}")
    wish = Wish(taste=UNIFORM, counts="uniform") if uniform else Wish()
    if beyond and size is not None:
        spec, wish = widened(spec, size), wish._replace(counts="level")
    if size is None and spec.size in facts_of(spec).counts:
        low, high = facts_of(spec).sizes
        if uniform:
            size = rng.randint(low, high)
        else:
            size = high if rng.random() < 0.1 else log_uniform(rng, low, high)
    if size is not None and spec.size:
        size = nearest_size(spec, size)
    try:
        record, _ = next(attempts(spec, rng, wish._replace(size=size), ATTEMPTS))
    except Unmet as unmet:
        raise _unsatisfied(spec, unmet) from None
    return render(spec, record)


def attempts(spec: Spec, rng: Random, wish: Wish, most: int) -> Iterator[tuple[Record, int | None]]:
    """The record and size of each attempt that succeeds. Raises Unmet if none does."""
    effort = Effort()
    unmet: Unmet | None = None
    succeeded = False
    for attempt in range(most):
        drawer = Drawer(spec, rng, wish, attempt, effort)
        try:
            record = drawer.draw()
        except Unmet as error:
            # The one that lies furthest into the input is the likeliest to be the real obstacle.
            unmet = error if unmet is None or error.line >= unmet.line else unmet
        except ArithmeticError as error:
            unmet = unmet or Unmet(f"the spec's arithmetic ({error})", spec.line)
        else:
            succeeded = True
            yield record, drawer.size
        effort.start_again()
        if effort.exhausted:
            break
    if unmet and not succeeded:
        raise unmet


def _unsatisfied(spec: Spec, unmet: Unmet) -> ProblemError:
    return ProblemError(
        f"found no input that meets {unmet.what}. Check that one exists. If it does, narrow the "
        "ranges so that it is easier to draw, or write a generator.",
        spec.path,
        unmet.line,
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
    low, high = facts_of(spec).sizes
    size = max(low, min(high, size))
    best = _sketched_size(spec, size)
    if best is None:
        best = _any_size(spec)
    far = size
    for _ in range(2 * abs(size - best).bit_length()):
        if abs(far - best) <= 1:
            break
        middle = (far + best) // 2
        found = _sketched_size(spec, middle)
        if found is not None and abs(found - size) < abs(best - size):
            best = found
        else:
            far = middle
    return best


def _sketched_size(spec: Spec, size: int) -> int | None:
    """The size nearest to this one among a few quick attempts at it."""
    sizes = []
    with contextlib.suppress(Unmet):
        wish = Wish(size, counts="least", sketch=True)
        for _, found in attempts(spec, Random(size), wish, SKETCHES):
            if found == size:
                return size
            sizes.append(found or 0)
    return min(sizes, key=lambda found: (abs(found - size), found), default=None)


@functools.lru_cache(maxsize=16)
def _any_size(spec: Spec) -> int:
    try:
        return next(attempts(spec, Random(0), Wish(sketch=True), ATTEMPTS))[1] or 0
    except Unmet as unmet:
        raise _unsatisfied(spec, unmet) from None
