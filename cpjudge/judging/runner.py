"""Running tasks, each on a worker: the interface that commands use, and the local runner."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from typing import Any, Protocol, TypeVar

from cpjudge.execution.builds import Settings
from cpjudge.execution.executor import Executor
from cpjudge.execution.launcher import system
from cpjudge.execution.machine import Machine
from cpjudge.judging.worker import Gate, Worker

T = TypeVar("T")

_LARGEST_BATCH = 32
_BATCHES_PER_SLOT = 4


class Runner(Protocol):
    @property
    def slots(self) -> int:
        """How many tasks run at once."""

    @property
    def warnings(self) -> tuple[str, ...]: ...

    def submit(self, task: Callable[..., T], *arguments: Any) -> Future[T]:
        """Run `task(worker, *arguments)`. The task, arguments and result must be picklable."""

    def close(self) -> None:
        """Cancel what is unfinished, and wait until nothing is left running."""


class LocalRunner:
    """One thread for each core. The threads mostly wait, since launchers do the work."""

    def __init__(self, settings: Settings, slots: int | None = None) -> None:
        self.slots = slots or system.usable_cores()
        self._machine = Machine(settings)
        self.warnings = self._machine.warnings
        self._gate = Gate()
        self._executors: list[Executor] = []
        self._local = threading.local()
        self._threads = ThreadPoolExecutor(self.slots, initializer=self._start_worker)

    def submit(self, task: Callable[..., T], *arguments: Any) -> Future[T]:
        return self._threads.submit(lambda: task(self._local.worker, *arguments))

    def close(self) -> None:
        self._machine.cancel()
        self._threads.shutdown(cancel_futures=True)
        for executor in self._executors:
            executor.close()
        self._machine.close()

    def _start_worker(self) -> None:
        """Give the calling thread a worker of its own. Each thread of the pool runs this once."""
        executor = Executor(self._machine)
        self._executors.append(executor)
        self._local.worker = Worker(executor, self._gate)


def batch_size(items_left: int, slots: int) -> int:
    """How many items the next batch takes. Batches shrink, so that every core finishes at once."""
    return max(1, min(_LARGEST_BATCH, items_left // (_BATCHES_PER_SLOT * slots)))


def _batches(items: Sequence[T], slots: int) -> Iterator[Sequence[T]]:
    start = 0
    while start < len(items):
        size = batch_size(len(items) - start, slots)
        yield items[start : start + size]
        start += size


def map_items(
    runner: Runner,
    task: Callable[..., T],
    items: Sequence[Any],
    *shared: Any,
    advance: Callable[[int], None] = lambda count: None,
) -> list[T]:
    """`task(worker, item, *shared)` for each item, run in batches and returned in order.

    `advance` is told the size of each batch as it finishes.
    """
    futures = [runner.submit(_each, task, part, shared) for part in _batches(items, runner.slots)]
    for future in as_completed(futures):
        advance(len(future.result()))
    return [result for future in futures for result in future.result()]


def _each(
    worker: Worker, task: Callable[..., T], items: Iterable[Any], shared: tuple[Any, ...]
) -> list[T]:
    return [task(worker, item, *shared) for item in items]
