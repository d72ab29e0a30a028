"""Making inputs on request."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError
from cpjudge.judging.runner import map_items
from cpjudge.judging.worker import Worker
from cpjudge.model import Problem
from cpjudge.spec import nearest_size, size_range
from cpjudge.workflows.context import Context, build_all
from cpjudge.workflows.inputs import SPEC, Maker, Order, Rejected, make_input

DEFAULT_SIZE = 10
_AT_ONCE = 64
_SPARE_EXAMPLES = 30  # Hypothesis starts with its simplest examples, whatever the seed.
_STRIDE = 8  # It follows each fresh example with several that differ in a value or two.
_REDRAWS = 200


class Generated(NamedTuple):
    data: Blob
    size: int | None
    seed: int


def size_for(problem: Problem, asked: int | None) -> int:
    """The size to ask a generator for. Raises JudgeError if it is beyond the spec's bounds."""
    size = DEFAULT_SIZE if asked is None else asked
    sizes = size_range(problem.spec) if problem.spec else None
    if problem.spec is None or sizes is None:
        return size
    if asked is not None and not sizes[0] <= asked <= sizes[1]:
        raise JudgeError(f"the input spec allows sizes from {sizes[0]} to {sizes[1]}, not {asked}.")
    return nearest_size(problem.spec, size)


def generate(
    context: Context, source: str, size: int, seed: int, count: int
) -> Iterator[Generated]:
    """Valid inputs for the seeds from `seed` on. Raises JudgeError at the first that is not."""
    problem = context.problem
    maker = Maker.of(problem, [source])
    build_all(context, maker.programs)
    if source in problem.strategies:
        from cpjudge.workflows.strategies import Draws, examples, load_strategy

        program = load_strategy(problem.strategies[source])
        draws = Draws(program, seed, (size, size), count * _STRIDE + _SPARE_EXAMPLES)
        drawn = list(dict.fromkeys(context.runner.submit(examples, draws).result()))
        stride = max(1, min(_STRIDE, len(drawn) // count))
        orders = [Order(source, seed, size, Blob(data)) for data in drawn[::-stride][:count]]
        yield from map_items(context.runner, _generate, orders, maker)
        return
    for start in range(seed, seed + count, _AT_ONCE):
        seeds = range(start, min(start + _AT_ONCE, seed + count))
        yield from map_items(
            context.runner, _generate, [Order(source, s, size) for s in seeds], maker
        )


def _generate(worker: Worker, order: Order, maker: Maker) -> Generated:
    assert order.seed is not None
    rng, attempt = Random(order.seed), order
    # The spec cannot know what a validator wants, so it gets more than one try.
    for _ in range(_REDRAWS if order.source == SPEC else 0):
        try:
            return Generated(*make_input(worker, maker, attempt), order.seed)
        except Rejected:
            attempt = order._replace(seed=rng.randrange(2**31))
    return Generated(*make_input(worker, maker, order), order.seed)
