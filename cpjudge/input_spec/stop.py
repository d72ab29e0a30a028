"""Ending long work early, when a budget runs out or the user presses Ctrl-C.

Code that loops over an input's values calls `poll`, or loops over `polled(values)`.
"""

from __future__ import annotations

import contextlib
import heapq
import itertools
import operator
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

_Item = TypeVar("_Item")

BATCH = 4096  # How many items are handled between two polls.
SORT_BATCH = 1 << 16


class Stopped(Exception):
    """The function that was given to `stopping` returned true."""


class _ThreadState(threading.local):
    stops: tuple[Callable[[], bool], ...] = ()


_thread = _ThreadState()


@contextlib.contextmanager
def stopping(stop: Callable[[], bool]) -> Iterator[None]:
    """Inside, this thread's work on specs raises Stopped soon after `stop()` becomes true.

    `stop` is called very often, so it must be cheap. These blocks may nest.
    """
    outer = _thread.stops
    _thread.stops = (*outer, stop)
    try:
        yield
    finally:
        _thread.stops = outer


def poll() -> None:
    for stop in _thread.stops:
        if stop():
            raise Stopped


def batches(items: Iterable[_Item], length: int = BATCH) -> Iterator[list[_Item]]:
    rest = iter(items)
    while batch := list(itertools.islice(rest, length)):
        poll()
        yield batch


def polled(items: Iterable[_Item]) -> Iterable[_Item]:
    """The same items. It reads ahead, so they must not depend on the loop that takes them."""
    if operator.length_hint(items, BATCH) < BATCH:
        poll()
        return items
    return itertools.chain.from_iterable(batches(items))


def polled_sort(
    items: Iterable[Any], key: Callable[[Any], Any] | None = None, reverse: bool = False
) -> list[Any]:
    """Like `sorted`, which nothing can interrupt and which takes seconds for millions of items."""
    runs = [sorted(run, key=key, reverse=reverse) for run in batches(polled(items), SORT_BATCH)]
    if len(runs) == 1:
        return runs[0]
    if len(runs) <= 4:  # Sorting merges so few runs in a moment.
        return sorted(itertools.chain(*runs), key=key, reverse=reverse)
    return list(polled(heapq.merge(*runs, key=key, reverse=reverse)))
