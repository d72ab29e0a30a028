"""Keys that make a hash table slow. Each list fills the table, and then keeps looking in it."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator

# The numbers of buckets that libstdc++'s unordered containers pass through as they grow.
_BUCKETS = (13, 29, 59, 127, 257, 541, 1109, 2357, 5087, 10273, 20753, 42043, 85229, 172933, 351061)
_PERTURB_SHIFT = 5  # CPython mixes this many more bits of the hash into each probe.
_FIRST_SLOTS = 8
_SET_RUN = 10  # A set tries this many neighbouring slots before it jumps.


def for_libstdcxx(count: int, low: int, high: int) -> list[int]:
    """Multiples of the number of buckets, after enough other keys to make the table that large."""
    first = max(low, 1)

    def plan(before: int, buckets: int) -> tuple[float, range, int]:
        """The steps wasted, the keys that collide, and how many other keys must come first.

        The table grows to `buckets` once it holds more than `before` keys.
        """
        # The range starts at the least multiple of `buckets` that is not below `first`.
        multiples = range(first + -first % buckets, high + 1, buckets)[: min(buckets, count)]
        others = min(max(before + 1 - len(multiples), 0), count)
        steps = len(multiples) * (count - others - len(multiples) / 2)
        return steps, multiples, others

    plans = itertools.starmap(plan, itertools.pairwise((0, *_BUCKETS)))
    _, multiples, others = max(plans, key=lambda each: each[0])
    keys = itertools.chain(range(first, first + others), itertools.cycle(multiples or [first]))
    return list(itertools.islice(keys, count))


def for_python_dict(count: int, low: int, high: int) -> list[int]:
    """Keys that collide in a dict, which doubles when it is two thirds full."""
    return _along_probes(count, low, high, 1, lambda slots: (2 * slots // 3, 2 * slots))


def for_python_set(count: int, low: int, high: int) -> list[int]:
    """Keys that collide in a set. Three fifths full, it grows fourfold, or if large twofold."""

    def growth(slots: int) -> tuple[int, int]:
        """The most keys that so many slots hold, and the power of two that the set grows to."""
        most = (3 * (slots - 1) - 1) // 5
        return most, 1 << ((most + 1) * (2 if most >= 50_000 else 4)).bit_length()

    return _along_probes(count, low, high, _SET_RUN, growth)


def _along_probes(
    count: int, low: int, high: int, run: int, growth: Callable[[int], tuple[int, int]]
) -> list[int]:
    """Keys that sit in each slot that one last key probes, and then that key over and over.

    `run` is how many neighbouring slots are tried before a jump. `growth` gives the most keys
    that a table of so many slots holds, and its next size.
    """
    first, slots, fillers = max(low, 1), _FIRST_SLOTS, 3 * count // 4
    capacity, next_slots = growth(slots)
    # Take the largest table that the filling keys make, and that the range has enough keys for.
    while capacity + 2 < fillers and first + 2 * next_slots <= high:
        slots = next_slots
        capacity, next_slots = growth(slots)
    last = first + slots  # It is above every filling key.
    wanted = min(capacity - 1, fillers)  # The last key must fit without making the table grow.
    taken: dict[int, None] = {}
    for slot in _probes(last, slots, run):
        if len(taken) >= wanted:
            break
        taken[slot] = None
    # For each slot, this is the least key from `first` on whose first probe is that slot.
    keys = [first + (slot - first) % slots for slot in taken]
    return keys + [last] * (count - len(keys))


def _probes(key: int, slots: int, run: int) -> Iterator[int]:
    """The slots that CPython tries for the key, in order, `run` neighbours at a time."""
    slot, perturb = key % slots, key
    while True:
        yield from range(slot, slot + (run if slot + run <= slots else 1))
        perturb >>= _PERTURB_SHIFT
        slot = (5 * slot + 1 + perturb) % slots
