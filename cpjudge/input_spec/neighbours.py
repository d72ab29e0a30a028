"""Valid inputs that differ a little from a given one, made with the shrinker's edits."""

from __future__ import annotations

import contextlib
import math

from cpjudge.input_spec.check.reader import TooLong, is_valid
from cpjudge.input_spec.check.tokens import InvalidInput
from cpjudge.input_spec.draw.mixed import Distribution
from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.nodes import Spec, count_of
from cpjudge.input_spec.render import render
from cpjudge.input_spec.shrink.slots import (
    Dimension,
    Edits,
    Place,
    Slot,
    SlottedInput,
    slotted,
    swapped,
    with_cells,
    without,
)

ATTEMPTS = 100
MOST_BYTES = 200_000  # Attempts at a long input end once they have handled this much.


def mutate(spec: Spec, data: bytes, seed: int) -> bytes | None:
    """Another valid input, with a few values or rows changed, copied, swapped, added or removed.

    It is the same for the same arguments. None if `data` is invalid, or no neighbour is found.
    """
    rng = Rng(seed)
    try:
        start = slotted(spec, data)
    except (InvalidInput, TooLong):
        return None
    # The spacing of `data` may differ from that of a rendered input, so compare with this.
    same = render(spec, start.record)
    for _ in range(min(ATTEMPTS, 3 + MOST_BYTES // (len(data) + 1))):
        edited: SlottedInput | None = start
        for _ in range(rng.choice((1, 1, 1, 2, 2, 3))):
            if edited:
                edited = edited.edited(_edit(rng, edited))
        neighbour = render(spec, edited.record) if edited else same
        if neighbour != same and is_valid(spec, neighbour):
            return neighbour
    return None


def _edit(rng: Rng, parts: SlottedInput) -> Edits:
    """One random edit. If the input has nothing for the chosen kind, a value is changed."""
    kind = rng.weighted({"remove": 3, "add": 4, "reorder": 3, "value": 10})
    if kind in ("remove", "add") and parts.dimensions:
        dimension = rng.choice(parts.dimensions)
        place = rng.randint(0, max(dimension.value - 1, 0))
        if kind == "remove":
            # If nothing can be removed, `without` gives no edits, and `{}` changes nothing.
            return rng.choice([*without(dimension, range(place, place + 1))] or [{}])
        with contextlib.suppress(ArithmeticError):  # If it cannot grow, a value is changed below.
            return _with_another(rng, dimension, place)
    repeats = [each for each in parts.repeats if len(each.passes) > 1]
    if kind == "reorder" and repeats:
        old = rng.choice(repeats).passes
        i, j = rng.distinct(range(len(old)), 2)
        passes = old[:]
        passes[i], passes[j] = old[j], old[rng.choice((i, j))]  # This swaps or copies.
        return {id(old): passes}
    slots = [slot for slot in parts.value_slots if slot.cells]
    return _value_edit(rng, slots) if slots else {}


def _value_edit(rng: Rng, slots: list[Slot]) -> Edits:
    """Swap two cells, copy one, change one by 1, or draw a stretch of them afresh."""

    def any_place(among: list[Slot]) -> Place:
        slot = rng.choice(among)
        return Place(slot, rng.randint(0, len(slot.cells) - 1))

    slot, at = place = any_place(slots)
    other = any_place([slot] if len(slot.cells) > 1 and rng.random() < 0.7 else slots)
    match rng.weighted({"swap": 1, "copy": 1, "step": 1, "move one": 1, "fresh": 3}):
        case "swap":
            return swapped(place, other)
        case "copy":
            return with_cells([(place, other.cell)])
        case "step":
            return with_cells([(place, place.cell + rng.choice((-1, 1)))])
        case "move one":  # This keeps a sum that a requirement may fix.
            return with_cells([(place, place.cell + 1), (other, other.cell - 1)])
    length = rng.log_uniform(1, len(slot.cells) - at) if rng.random() < 0.3 else 1
    fresh = Distribution.random(rng).values(rng, length, slot.low, slot.high)
    return {id(slot.cells): slot.cells[:at] + fresh + slot.cells[at + length :]}


def _with_another(rng: Rng, dimension: Dimension, place: int) -> Edits:
    """The edits that raise a count by one, and copy the element at `place` in all it counts.

    A graph gets random edges instead. Edits map the id of a list to what replaces it.
    """
    grown = {dimension.name: dimension.value + 1}
    edits: Edits = {id(dimension.counter.cells): [dimension.value + 1]}
    for repeat in dimension.repeats:
        times = count_of(repeat.times, repeat.names | grown)
        copied = _stretched(len(repeat.passes), times, place)
        edits[id(repeat.passes)] = [repeat.passes[at] for at in copied if repeat.passes]
    for slot in dimension.sized:
        shape = [count_of(length, slot.names | grown) for length in slot.field.shape]
        is_graph = slot.field.kind == "graph"
        _require_small(len(slot.cells), shape[1] if is_graph else math.prod(shape))
        if is_graph:  # Its shape is (vertices, edges), and each edge is two cells.
            cells = slot.cells[:]
            for _ in range(shape[1] - slot.shape[1]):  # In a tree, this joins the new vertex.
                head = shape[0] if shape[0] > slot.shape[0] else rng.randint(1, max(shape[0], 1))
                cells += rng.randint(1, max(slot.shape[0], 1)), head
        elif not slot.cells:
            cells = [slot.simplest] * math.prod(shape)
        else:
            width = slot.shape[-1]  # A block is stored row by row. Anything else is one row.
            rows = _stretched(slot.shape[0], shape[0], place) if slot.field.is_block else [0]
            columns = _stretched(width, shape[-1], place)
            cells = [slot.cells[row * width + at] for row in rows for at in columns]
        edits[id(slot.cells)] = cells
    return edits


def _stretched(old: int, new: int, place: int) -> list[int]:
    """The places 0 to `old` - 1, with `place` repeated so that there are `new` of them."""
    _require_small(old, new)
    place = max(min(place, old - 1), 0)
    return [*range(place), *[place] * (new - old), *range(place, old)]


def _require_small(old: int, new: int) -> None:
    """Raises ArithmeticError if a length grows too far for the input to be a neighbour."""
    if new > 4 * old + 1000:
        raise ArithmeticError("this is no small change")
