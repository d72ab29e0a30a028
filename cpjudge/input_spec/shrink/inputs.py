"""Shrinking a failing input, in steps that each try one kind of edit on the best input so far.

Cheap steps repeat until none helps, then costly ones get a turn, and then fresh small inputs.
"""

from __future__ import annotations

import contextlib
import functools
import itertools
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

from cpjudge.input_spec.check.reader import TooLong
from cpjudge.input_spec.check.tokens import InvalidInput
from cpjudge.input_spec.draw.attempt import DrawFailed
from cpjudge.input_spec.draw.inputs import draw_plan
from cpjudge.input_spec.draw.plans import Counts, Plan, everywhere
from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.draw.sizes import size_is_length
from cpjudge.input_spec.nodes import Spec, clamp
from cpjudge.input_spec.shrink.slots import (
    Dimension,
    Edits,
    Place,
    Slot,
    SlottedInput,
    renumbered,
    slotted,
    swapped,
    with_cells,
    without,
)
from cpjudge.input_spec.shrink.state import FirstFailing, Shrinker, Stopped

REDRAWS = 400
SMALL = 12
MEDIUM = 200  # With more cells than this, fresh inputs are slow, and fewer are tried.
LONG = 2000  # With more cells than this, the costly steps are too unlikely to help.

# These end the work on an input that stays large.
FEW = 14  # Up to this many elements, every block and every pair of them is tried.
MOST_BLOCKS = 64  # Of each width.
MOST_BLOCK_WORK = 100_000  # The blocks of one width, times the length of the input.
MOST_VALUES = 256
MOST_PAIRS = 200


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
    """Run the steps, and then try fresh inputs, until neither gives a lesser failure."""
    spec, rng = shrinker.spec, Rng(0)
    simplify_all(shrinker)  # When only the size matters, this makes later steps cheap.
    lower_counts(shrinker)
    if size_is_length(spec) and shrinker.cost.size > 2 * SMALL:
        # Editing a large input is slow, so first see whether a random small one fails too.
        small_rng = Rng(1)
        sizes = (small_rng.randint(2, SMALL) for _ in range(redraws // 2))
        shrinker.take(_fresh(spec, small_rng, size) for size in sizes)
    while True:
        before = shrinker.data
        for step in CHEAP:
            step(shrinker)
        for step in COSTLY:
            if shrinker.data == before and shrinker.cost.length <= LONG:
                step(shrinker)
        if shrinker.data == before:
            count = redraws if shrinker.cost.length <= MEDIUM else redraws // 10
            # Each round has its own source of chance, as the caller may read ahead by any amount.
            if not shrinker.take(_nearby(spec, Rng(rng.random()), shrinker.cost.size, count)):
                return


def _nearby(spec: Spec, rng: Rng, size: int, count: int) -> Iterator[SlottedInput | None]:
    """Inputs just below this size, and others of about this size with the simplest values."""
    for number in range(count):
        smaller = size - rng.choice((1, 1, 2, rng.randint(1, size + 1)))
        if number % 2 and spec.size:
            yield _fresh(spec, rng, smaller, rng.choice(("least", "varied")))
        else:
            wanted = rng.choice((size, smaller)) if spec.size else None
            yield _fresh(spec, rng, wanted, rng.choice(("least", "level")), tiny=True)


def _fresh(
    spec: Spec, rng: Rng, size: int | None, counts: Counts = "varied", tiny: bool = False
) -> SlottedInput | None:
    """A new input of exactly this size, if one is found at once. `tiny` gives it simple values."""
    shape = everywhere(spec, "tiny") if tiny else ()
    plan = Plan(size, shape, counts=counts, seed=rng.getrandbits(32))
    with contextlib.suppress(DrawFailed, InvalidInput):
        return slotted(spec, draw_plan(spec, plan, rng, most=2))
    return None


def lower_counts(shrinker: Shrinker) -> None:
    """Lower each count, which cuts the end off what it counts."""
    for number in _dimension_numbers(shrinker):
        _lower_together(shrinker, [Place(shrinker.best.dimensions[number].counter, 0)])


def remove_blocks(shrinker: Shrinker) -> None:
    """Remove stretches of what each count counts, from halves down to single elements."""

    def removals(number: int, width: int, best: SlottedInput) -> Iterator[Edits]:
        if number < len(best.dimensions):  # An earlier removal may have taken it away.
            dimension = best.dimensions[number]
            for block in _blocks(dimension.value, width):
                yield from without(dimension, block)

    for number in _dimension_numbers(shrinker):
        for width in _widths(shrinker.best.dimensions[number].value):
            shrinker.sweep(functools.partial(removals, number, width))


def remove_two(shrinker: Shrinker) -> None:
    """Remove two elements at once, such as matching brackets, or one from each of two arrays."""
    best = shrinker.best
    candidates = (
        shorter.edited(edits)
        for number, first in enumerate(_single_removals(best))
        if (shorter := best.edited(first))
        # Earlier removals are skipped, so that a pair is not tried in both orders.
        for edits in itertools.islice(_single_removals(shorter), number, None)
    )
    shrinker.take(itertools.islice(candidates, 2 * MOST_PAIRS))


def remove_and_raise(shrinker: Shrinker) -> None:
    """Remove one element, and raise the rest to their bound, for failures that need a sum."""
    best = shrinker.best
    edits = (
        removal | {id(slot.cells): [slot.high] * len(slot.cells)}
        for removal in _single_removals(best)
        for slot in best.value_slots[:FEW]
    )
    shrinker.take(map(best.edited, itertools.islice(edits, MOST_PAIRS)))


def _dimension_numbers(shrinker: Shrinker) -> Iterator[int]:
    """0, 1, 2 and so on, while the best input still has a dimension of that number."""
    return itertools.takewhile(lambda n: n < len(shrinker.best.dimensions), itertools.count())


def _single_removals(parts: SlottedInput) -> Iterator[Edits]:
    """An edit for each of the first few elements of each count, which removes it."""
    for dimension in parts.dimensions:
        for place in range(min(dimension.value, FEW)):
            # Of the ways that `without` gives, only the first is taken. It renumbers any indices.
            yield from itertools.islice(without(dimension, range(place, place + 1)), 1)


def _widths(count: int) -> list[int]:
    """How many elements to remove at once: a half, a quarter and so on, and then 4 down to 1."""
    count = clamp(count, 0, sys.maxsize)  # No range is longer.
    halves = [count >> shift for shift in range(1, count.bit_length())]
    return sorted({*halves, *range(1, min(count, 4) + 1)}, reverse=True)


def _blocks(count: int, width: int) -> list[range]:
    """Stretches of this width among `count` places. Of very many, an even sample."""
    step = width if count > FEW and width > 4 else 1  # Wide blocks of a long list do not overlap.
    most = clamp(MOST_BLOCK_WORK // max(count, 1), 2, MOST_BLOCKS)
    step *= (count // step // most) | 1  # An odd multiple meets odd and even places alike.
    return [range(start, start + width) for start in range(0, count - width + 1, step)]


def simplify_all(shrinker: Shrinker) -> None:
    """Set every value to its simplest, or else number them in order of appearance."""
    best = shrinker.best
    slots = [slot for slot in best.value_slots if slot.field.kind != "graph"]
    # Starting at the greatest of the simplest cells keeps above every lower bound.
    first = max((slot.simplest for slot in slots), default=0)
    appearing = dict.fromkeys(cell for slot in slots for cell in slot.cells)
    renamed = dict(zip(appearing, itertools.count(first)))
    edits = [
        {id(slot.cells): [slot.simplest] * len(slot.cells) for slot in slots},
        {id(slot.cells): [renamed[cell] for cell in slot.cells] for slot in slots},
    ]
    shrinker.take(map(best.edited, edits))


def lower_values(shrinker: Shrinker) -> None:
    """Lower all values together, then equal values together, and then each by itself."""
    _lower_together(shrinker, _not_simplest(shrinker.best.places))
    tally = Counter(place.cell for place in _not_simplest(shrinker.best.places))
    for cell in sorted((cell for cell in tally if tally[cell] > 1), key=abs)[:MOST_VALUES]:
        equal = [place for place in shrinker.best.places if place.cell == cell]
        _lower_together(shrinker, _not_simplest(equal))
    numbers = [n for n, p in enumerate(shrinker.best.places) if p.cell != p.slot.simplest]
    for number in numbers[:MOST_VALUES]:
        best = shrinker.best
        if number >= len(best.places):  # An earlier edit has shortened the input.
            break
        place = best.places[number]
        if not shrinker.take(best.edited(with_cells([(place, cell)])) for cell in _plainer(place)):
            _lower_together(shrinker, [place])


def _plainer(place: Place) -> Iterator[int]:
    """The cell without its minus sign, and rounded down and up to fewer decimals."""
    if place.cell < 0:
        yield -place.cell
    for digits in range(place.slot.field.decimals, 0, -1):
        down = place.cell - place.cell % 10**digits
        yield from (down, down + 10**digits)


def _not_simplest(places: Iterable[Place]) -> list[Place]:
    """The places whose cells could be simpler."""
    return [place for place in places if place.cell != place.slot.simplest]


def _lower_together(shrinker: Shrinker, places: Sequence[Place]) -> None:
    """Move the cells towards the simplest by the same amount, as far as the failure holds."""
    if not places:
        return
    unit = 10 ** min(place.slot.field.decimals for place in places)
    while any(place.cell % unit for place in places):  # A float that has become round stays so.
        unit //= 10
    # This is how many units all can move before one is at its simplest.
    room = min(abs(place.cell - place.slot.simplest) for place in places) // unit

    def leaving(left: int) -> Edits:
        """The edits that use up all but `left` units of the room."""
        shift = unit * (room - left)
        return with_cells(
            (p, p.cell - shift if p.cell > p.slot.simplest else p.cell + shift) for p in places
        )

    shrinker.take_least(leaving, room)


def lower_pairs(shrinker: Shrinker) -> None:
    """Lower two values together, for failures that depend on their difference."""
    before, places = shrinker.data, _not_simplest(shrinker.best.places)
    # The places belong to the input as it is now, so the first change ends the step.
    for pair in _pairs(places[:FEW]):
        if shrinker.data == before:
            _lower_together(shrinker, pair)


def scale_down(shrinker: Shrinker) -> None:
    """Divide all values by the same number, for failures that depend on their ratios."""
    places = _not_simplest(shrinker.best.places)
    # The search is for the least `top`, which is what the greatest value becomes.
    greatest = max((abs(place.cell) for place in places), default=0)
    shrinker.take_least(
        lambda top: with_cells((place, place.cell * top // greatest) for place in places), greatest
    )


def move_amounts(shrinker: Shrinker) -> None:
    """Lower one value and raise a later one as much, for failures that depend on a sum."""

    def moves(best: SlottedInput) -> Iterator[Edits]:
        for giver, taker in _pairs(best.places):
            wanted = taker.cell + giver.cell - giver.slot.simplest
            amount = clamp(wanted, taker.slot.low, taker.slot.high) - taker.cell
            yield with_cells([(giver, giver.cell - amount), (taker, taker.cell + amount)])

    shrinker.sweep(moves)


def reorder(shrinker: Shrinker) -> None:
    """Sort every array, or swap two neighbouring passes, or two values."""

    def swaps(best: SlottedInput) -> Iterator[Edits]:
        yield {id(slot.cells): sorted(slot.cells) for slot in best.value_slots}
        for passes in (repeat.passes for repeat in best.repeats):
            for at in range(min(len(passes) - 1, FEW)):
                yield {id(passes): [*passes[:at], passes[at + 1], passes[at], *passes[at + 2 :]]}
        yield from itertools.starmap(swapped, _pairs(best.places))

    shrinker.sweep(swaps)


def _pairs(places: Sequence[Place]) -> Iterator[tuple[Place, Place]]:
    """Up to MOST_PAIRS pairs of places, the closest first."""
    every = (zip(places, places[apart:], strict=False) for apart in range(1, len(places)))
    return itertools.islice(itertools.chain.from_iterable(every), MOST_PAIRS)


def relabel_graphs(shrinker: Shrinker) -> None:
    """List each graph's edges in order, also after swapping the numbers of two vertices."""

    def tidier(best: SlottedInput) -> Iterator[Edits]:
        for dimension in best.dimensions:
            for graph in dimension.sized:
                if graph.field.kind == "graph" and graph.field.shape[0] == dimension.name:
                    swaps = itertools.pairwise(range(1, min(dimension.value, 2 * FEW) + 1))
                    for u, v in [(1, 1), *swaps]:  # The first swaps nothing.
                        yield from _relabelled(dimension, graph, {u: v, v: u})

    shrinker.sweep(tidier)


def _relabelled(dimension: Dimension, graph: Slot, labels: dict[int, int]) -> Iterator[Edits]:
    """The graph with these vertices swapped and its edges sorted: lower end first, or as it is."""

    def relabel(vertex: int) -> int:
        return labels.get(vertex, vertex)

    edits: Edits = {}
    for slot in dimension.sized:
        if slot.field.shape == (dimension.name,):  # It holds a value for each vertex.
            edits[id(slot.cells)] = [slot.cells[relabel(v + 1) - 1] for v in range(dimension.value)]
    edits |= renumbered(dimension, relabel, edits)
    ends = list(map(relabel, graph.cells))
    # Each edge keeps its old place, so that its weight can follow it.
    edges = list(zip(ends[::2], ends[1::2], itertools.count()))
    lower_end_first = [(min(u, v), max(u, v), at) for u, v, at in edges]
    for listing in sorted(lower_end_first), sorted(edges):
        edits[id(graph.cells)] = [end for u, v, _ in listing for end in (u, v)]
        if graph.weights:
            edits[id(graph.weights)] = [graph.weights[at] for _, _, at in listing]
        yield dict(edits)


CHEAP = (simplify_all, lower_counts, remove_blocks, relabel_graphs, lower_values)
COSTLY = (remove_two, remove_and_raise, scale_down, lower_pairs, move_amounts, reorder)
