"""Keeping to a budget."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, NamedTuple, TypeVar

from cpjudge.workflows.context import Context

T = TypeVar("T")


class Deadline(NamedTuple):
    """Holds on one machine only, so a task is told how many seconds it has."""

    at: float

    @classmethod
    def after(cls, seconds: float) -> Deadline:
        return cls(time.monotonic() + seconds)

    @property
    def left_s(self) -> float:
        return max(0.0, self.at - time.monotonic())

    def share(self, fraction: float) -> Deadline:
        return Deadline.after(fraction * self.left_s)


def map_until(
    context: Context, deadline: Deadline, task: Callable[..., T], items: Sequence[Any], *shared: Any
) -> list[T | None]:
    """`task(worker, item, *shared)` for each item, or None where time ran out."""
    results: list[T | None] = [None] * len(items)
    running: dict[Future[T], int] = {}
    started = 0
    while deadline.left_s and (running or started < len(items)):
        while started < len(items) and len(running) < 2 * context.runner.slots:
            running[context.runner.submit(task, items[started], *shared)] = started
            started += 1
        for future in wait(running, deadline.left_s, FIRST_COMPLETED).done:
            results[running.pop(future)] = future.result()
            context.progress.advance()
    for future in running:
        future.cancel()
    return results
