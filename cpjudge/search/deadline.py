"""Keeping to a time budget."""

from __future__ import annotations

import contextlib
import itertools
import math
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, TypeVar

from cpjudge.errors import JudgeError
from cpjudge.execution.executor import OutOfTimeError
from cpjudge.judging.runner import Runner
from cpjudge.judging.worker import Worker

T = TypeVar("T")

_BATCH_S = 0.05  # Long enough to hide the cost of a task, short enough for a quick stop.
_LONGEST_BATCH_S = 0.5
_MOST_BATCHES = 24  # For each core, waiting to be handed over.
_GRACE_S = 0.5  # For the work that is under way at a deadline.


class Deadline:
    """A budget of `seconds` that starts now. With no end, it serves as a stopwatch."""

    def __init__(self, seconds: float = math.inf) -> None:
        self.seconds = seconds
        self._started = time.monotonic()

    @property
    def spent_s(self) -> float:
        return time.monotonic() - self._started

    @property
    def left_s(self) -> float:
        return max(0.0, self.seconds - self.spent_s)

    @property
    def passed(self) -> bool:
        return not self.left_s

    def share(self, fraction: float) -> Deadline:
        return Deadline(fraction * self.left_s)

    def __reduce__(self) -> tuple[object, ...]:
        # Another machine has another clock, so only the time that is left can travel.
        return Deadline, (self.seconds - self.spent_s,)


def run_until(worker: Worker, deadline: Deadline, task: Callable[..., T], *arguments: Any) -> T:
    """`task(worker, *arguments)`. Raises OutOfTimeError if it goes on long after the deadline."""
    executor = worker.executor
    executor.time_left_s = lambda: deadline.seconds + _GRACE_S - deadline.spent_s
    try:
        result = task(worker, *arguments)
        if executor.should_stop():  # Its last run may have been cut, and must not be believed.
            raise OutOfTimeError
        return result
    except JudgeError:
        if executor.should_stop():
            raise OutOfTimeError from None
        raise
    finally:
        executor.time_left_s = None


@contextlib.contextmanager
def spec_work_until(should_stop: Callable[[], bool]) -> Iterator[None]:
    """Drawing, checking and shrinking in this block raise OutOfTimeError once `should_stop`."""
    from cpjudge.input_spec import Stopped, stopping

    try:
        with stopping(should_stop):
            yield
    except Stopped:
        raise OutOfTimeError from None


def spec_work_within(deadline: Deadline) -> contextlib.AbstractContextManager[None]:
    """As `spec_work_until`. Its grace is CPU time, so small work ends on a busy machine too."""
    started_s = time.thread_time()
    return spec_work_until(lambda: deadline.passed and time.thread_time() - started_s > _GRACE_S)


def map_until(
    runner: Runner,
    deadline: Deadline,
    task: Callable[..., T],
    items: Iterable[Any],
    *shared: Any,
    is_urgent: Callable[[T], bool] | None = None,
    if_cut: Callable[[Worker, Any, float], T] | None = None,
) -> Generator[T, None, None]:
    """`task(worker, item, *shared)` for each item, in order however many run at once.

    It ends at the deadline, which cuts off the tasks that are running, or when it is closed. A
    result that `is_urgent` is handed over without waiting for the rest of its batch. `if_cut` gives
    a result for a task that was cut off, so that the finished ones behind it are not lost.
    """
    rest = iter(items)
    pending: deque[tuple[list[Any], Future[tuple[list[T], float]]]] = deque()
    batch_size, done = 1, 0

    def submit(batch: list[Any]) -> tuple[list[Any], Future[tuple[list[T], float]]]:
        return batch, runner.submit(_run_batch, task, batch, shared, deadline, is_urgent, if_cut)

    def submit_next() -> bool:
        batch = [] if deadline.passed else list(itertools.islice(rest, batch_size))
        pending.extend([submit(batch)] if batch else [])
        return bool(batch)

    try:
        while True:
            # Reading far ahead keeps every core busy, but is wasted if the caller stops early.
            window = runner.slots * min(4, 1 + done // (4 * runner.slots))
            while len(pending) < window and submit_next():
                pass
            if not pending:
                return
            # The first batch may hold a slow item, which must not leave the other cores idle.
            while len(pending) < _MOST_BATCHES * runner.slots and not pending[0][1].done():
                if len(busy := [f for _, f in pending if not f.done()]) >= runner.slots:
                    wait(busy, return_when=FIRST_COMPLETED)
                elif not submit_next():
                    break
            batch, future = pending.popleft()
            results, took_s = future.result()
            yield from results
            done += len(results)
            fitting = int(_BATCH_S * len(results) / max(took_s, 1e-4))
            batch_size = max(1, min(fitting, 1 + done // (4 * runner.slots)))
            if len(results) < len(batch) and not deadline.passed:
                pending.appendleft(submit(batch[len(results) :]))
            elif len(results) < len(batch) and not if_cut:
                return
    finally:
        for _, future in pending:
            future.cancel()


def _run_batch(
    worker: Worker,
    task: Callable[..., T],
    items: Sequence[Any],
    shared: tuple[Any, ...],
    deadline: Deadline,
    is_urgent: Callable[[T], bool] | None,
    if_cut: Callable[[Worker, Any, float], T] | None,
) -> tuple[list[T], float]:
    """The results for the first items, and the time that they took."""
    turn = Deadline(min(deadline.left_s, _LONGEST_BATCH_S))
    results: list[T] = []
    for item in items:
        if turn.passed:
            break
        try:
            results.append(run_until(worker, deadline, task, item, *shared))
        except OutOfTimeError:
            results += [if_cut(worker, item, turn.spent_s)] if if_cut else []
            break
        if is_urgent and is_urgent(results[-1]):
            break
    return results, turn.spent_s
