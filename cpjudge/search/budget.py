"""A search's time: sharing it out, cutting work off at its end, the progress bar, and Ctrl-C."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import math
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, Generic, NamedTuple, TypeVar

from cpjudge.errors import JudgeError
from cpjudge.execution.executor import OutOfTimeError
from cpjudge.judging.worker import Worker
from cpjudge.model import Job, Result
from cpjudge.search.context import Context

T = TypeVar("T")
Item = TypeVar("Item")

_GRACE_S = 0.5  # For the work that is under way when its time ends.
# One item may take this share of the budget. One that starts early may go on until the second
# share is spent, so that a search can still wait out a long time limit once.
_ITEM_SHARE = 0.3
_EARLY_ITEM_SHARE = 0.65
_BATCH_S = 0.05  # Long enough to hide the cost of a task, and short enough for a quick stop.
_LONGEST_BATCH_S = 0.5
_MOST_BATCHES = 24  # For each core, waiting to be handed over in order.
_USUAL_BATCHES = 4  # For each core, while no slow item holds up the others.


class Stopwatch:
    def __init__(self, spent_s: float = 0) -> None:
        self._started = time.monotonic() - spent_s

    @property
    def spent_s(self) -> float:
        return time.monotonic() - self._started

    def __reduce__(self) -> tuple[object, ...]:
        # Another machine has another clock, so only the time that has passed can travel.
        return Stopwatch, (self.spent_s,)


class Done(NamedTuple, Generic[Item, T]):
    """What `Budget.map` did with one item."""

    item: Item
    result: T | None  # None if it was cut off.
    took_s: float
    last_program: str  # The name of the one that ran last. It is empty if none ran.


class Budget:
    """A number of seconds that starts now."""

    def __init__(self, context: Context, seconds: float = math.inf) -> None:
        self.context, self.seconds = context, seconds
        self.interrupted = False
        self._stopwatch = Stopwatch()
        self._shown_s: float | None = None  # What the bar shows as spent, if it shows time.

    @property
    def spent_s(self) -> float:
        return self._stopwatch.spent_s

    @property
    def left_s(self) -> float:
        return max(0.0, self.seconds - self.spent_s)

    def ran_out(self) -> bool:
        return not self.left_s

    def share(self, fraction: float, least_s: float = 0) -> Budget:
        """A budget of this fraction of the time that is left."""
        return Budget(self.context, max(fraction * self.left_s, least_s))

    def share_between(self, items: Sequence[Item]) -> Iterator[tuple[Item, Budget]]:
        """Each item with an equal share. What one does not use goes to those after it."""
        for index, item in enumerate(items):
            yield item, self.share(1 / (len(items) - index))

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """The time that this block takes is not counted."""
        spent_s = self.spent_s
        yield
        self._stopwatch = Stopwatch(spent_s)

    @contextlib.contextmanager
    def catching_ctrl_c(self) -> Iterator[None]:
        """Ctrl-C ends this block and sets `interrupted`, so that what was found can be shown."""
        try:
            yield
        except KeyboardInterrupt:
            self.interrupted = True

    def begin(self, label: str, steps: int | None = None) -> None:
        """Start a progress bar over `steps`, or over the time that is left."""
        self._shown_s = self.spent_s if steps is None else None
        self.context.progress.begin(label, self.left_s if steps is None else steps)

    def advance(self, note: str = "", steps: int = 1) -> None:
        """Move the bar by `steps`, or to the present time."""
        if self._shown_s is None:
            self.context.progress.advance(steps, note)
        else:
            before_s, self._shown_s = self._shown_s, self.spent_s
            self.context.progress.advance(self._shown_s - before_s, note)

    def submit(self, task: Callable[..., T], *arguments: Any) -> Future[T]:
        """Start `task(worker, *arguments)`. It raises OutOfTimeError if the budget cuts it off."""
        return self.context.runner.submit(_run, self._stopwatch, self.seconds, task, *arguments)

    def cutting_context(self) -> Context:
        """The context, with every task cut off as `submit` does."""
        return dataclasses.replace(self.context, runner=_CuttingRunner(self))

    def judge_in_full(self, job: Job) -> Result:
        """Run a job that is being timed, and so is never cut off."""
        result = self.context.runner.submit(Worker.judge, job).result()
        self.advance(f"{self.left_s:.0f} s left")
        return result

    def map(
        self,
        task: Callable[..., T],
        items: Iterable[Item],
        *shared: Any,
        is_urgent: Callable[[T], bool] | None = None,
    ) -> Generator[Done[Item, T], None, None]:
        """Run `task(worker, item, *shared)` for each item, until the budget is spent.

        The results come in order, however many run at once. An item that outlasts its share of the
        budget is cut off. A result that `is_urgent` does not wait for the rest of its batch.
        Closing the generator cancels what has not begun.
        """
        work = _Work(self._stopwatch, self.seconds, task, shared, is_urgent)
        slots, rest = self.context.runner.slots, iter(items)
        pending: deque[tuple[list[Item], Future[list[Done[Item, T]]]]] = deque()
        batch_size, done_count = 1, 0

        def start(batch: list[Item]) -> tuple[list[Item], Future[list[Done[Item, T]]]]:
            work.seconds = self.seconds  # The caller may have changed the budget meanwhile.
            return batch, self.context.runner.submit(_run_batch, work, batch)

        def start_next() -> bool:
            if self.ran_out() or not (batch := list(itertools.islice(rest, batch_size))):
                return False
            pending.append(start(batch))
            return True

        try:
            while True:
                # Working far ahead is wasted if the caller stops early, so it builds up slowly.
                ahead = 1 + done_count // (_USUAL_BATCHES * slots)
                while len(pending) < slots * min(ahead, _USUAL_BATCHES) and start_next():
                    pass
                if not pending:
                    return
                # The first batch may hold a slow item, which must not leave the other cores idle.
                while len(pending) < _MOST_BATCHES * slots and not pending[0][1].done():
                    busy = [future for _, future in pending if not future.done()]
                    has_moved = start_next() if len(busy) < slots else self._wait_for_one(busy)
                    if not has_moved:
                        break
                batch, future = pending.popleft()
                if not self._wait_for_one([future]):
                    # The budget is spent and the batch has not ended, so it is given up.
                    continue
                results = future.result()
                for item, done in zip(batch, results, strict=False):
                    yield done._replace(item=item)
                done_count += len(results)
                if results:
                    # Aim for batches of about `_BATCH_S`. The floor avoids dividing by 0.
                    each_s = max(sum(done.took_s for done in results) / len(results), 1e-4)
                    batch_size = max(1, min(int(_BATCH_S / each_s), ahead))
                # The caller has now seen any item that was cut off. A batch that stopped early
                # resumes at the front of the queue, which keeps the results in order.
                work.is_halted = False
                if len(results) < len(batch) and not self.ran_out():
                    pending.appendleft(start(batch[len(results) :]))
        finally:
            for _, future in pending:
                future.cancel()

    def _wait_for_one(self, futures: Sequence[Future[Any]]) -> bool:
        """Wait until one ends. False if none does in time, as a build is never cut off."""
        # `_run` cuts work off after one grace period, and the second lets its result arrive.
        most_s = max(0, self.seconds + 2 * _GRACE_S - self.spent_s)
        return bool(wait(futures, None if math.isinf(most_s) else most_s, FIRST_COMPLETED).done)


@dataclasses.dataclass
class _Work:
    """What the batches of one `map` share."""

    stopwatch: Stopwatch
    seconds: float
    task: Callable[..., Any]
    arguments: tuple[Any, ...]
    is_urgent: Callable[[Any], bool] | None
    # An item was cut off. No more start until the caller has heard, since they may be as slow.
    is_halted: bool = False


class _CuttingRunner:
    """A runner that starts every task through `Budget.submit`."""

    warnings = ()

    def __init__(self, budget: Budget) -> None:
        self.slots, self.submit = budget.context.runner.slots, budget.submit

    def close(self) -> None:
        """The real runner belongs to the command."""


def _run(
    worker: Worker, stopwatch: Stopwatch, end_s: float, task: Callable[..., T], *arguments: Any
) -> T:
    """`task(worker, *arguments)`. Raises OutOfTimeError if the stopwatch gets well past `end_s`."""
    executor = worker.executor
    executor.time_left_s = lambda: end_s + _GRACE_S - stopwatch.spent_s
    try:
        result = task(worker, *arguments)
        if executor.should_stop():  # Its last run may have been cut, and must not be believed.
            raise OutOfTimeError
        return result
    except JudgeError:  # Cutting a program off may be what caused the error.
        if executor.should_stop():
            raise OutOfTimeError from None
        raise
    finally:
        executor.time_left_s = None


def _run_batch(worker: Worker, work: _Work, items: Sequence[Any]) -> list[Done[Any, Any]]:
    """Run the items in turn, until one is cut off or urgent, or the batch has taken long.

    The results leave out their items, which need not travel back.
    """
    stopwatch, seconds, results = work.stopwatch, work.seconds, []
    batch_end_s = min(seconds, stopwatch.spent_s + _LONGEST_BATCH_S)
    for item in items:
        if (start_s := stopwatch.spent_s) >= batch_end_s or work.is_halted:
            break
        # An item gets its share from its start, or until the early share is spent if that is later.
        end_s = min(seconds, max(start_s + _ITEM_SHARE * seconds, _EARLY_ITEM_SHARE * seconds))
        worker.executor.last_planned = ""
        try:
            result = _run(worker, stopwatch, end_s, work.task, item, *work.arguments)
        except OutOfTimeError:
            result, work.is_halted = None, True
        took_s = stopwatch.spent_s - start_s
        results.append(Done(None, result, took_s, worker.executor.last_planned))
        if result is None or (work.is_urgent and work.is_urgent(result)):
            break
    return results
