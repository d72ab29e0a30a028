"""The runner whose cores are those of a Dask cluster."""

from __future__ import annotations

import asyncio
import contextlib
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Any, TypeVar

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError
from cpjudge.execution.builds import Settings
from cpjudge.execution.machine import CancelledError
from cpjudge.judging.cluster.connection import connect, disconnect
from cpjudge.judging.cluster.payloads import SharedValues, pack, unpack
from cpjudge.judging.cluster.pool import WorkerPool
from cpjudge.judging.cluster.remote_worker import PAGE_BYTES, LostError, RemoteWorker
from cpjudge.judging.cluster.session import Session

T = TypeVar("T")

_MOST_ATTEMPTS = 4
_STOP_S = 0.3


class ClusterRunner:
    """One thread for each remote one, which packs a task and waits for its result.

    Dask gets a task only when a thread is free, so none waits on a worker behind a long one.
    Dask's client has a further thread, with an event loop.
    """

    def __init__(self, address: str, settings: Settings, slots: int | None = None) -> None:
        self._shared = SharedValues()
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="cpjudge-dask", daemon=True).start()
        address = address.rstrip("/")
        # If a step fails, those before it are undone. Otherwise `close` undoes them all.
        with contextlib.ExitStack() as undo:
            undo.callback(lambda: self._start(_stop_loop()).result())
            client = self._start(connect(address)).result()
            undo.callback(lambda: self._start(disconnect(client)).result())
            self._pool = WorkerPool(client, address, settings)
            undo.callback(lambda: self._start(self._pool.close()).result())
            threads = self._start(self._pool.open()).result()
            self._closing = undo.pop_all()
        self._watching = self._start(self._pool.watch())
        self.slots = min(slots or threads, threads)
        self._threads = ThreadPoolExecutor(self.slots)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self._pool.warnings)

    def submit(self, task: Callable[..., T], *arguments: Any) -> Future[T]:
        return self._threads.submit(self._run_task, task, arguments)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._watching.cancel()  # This ends each thread's `_wait_for`, so the threads can finish.
        self._threads.shutdown()
        self._closing.close()

    def _start(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    def _wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        """The result of `work`, unless the runner is closed or the scheduler is lost first."""
        started = self._start(work)
        either: list[Future[Any]] = [started, self._watching]
        done, _ = wait(either, return_when=FIRST_COMPLETED)
        if started in done:
            return started.result()
        started.cancel()
        if not self._watching.cancelled():
            self._watching.result()  # It raises that the scheduler is lost.
        raise CancelledError

    def _run_task(self, task: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        """Run a task on some worker, and again on another if that one is lost."""
        payload = pack((task, arguments), self._shared.share)
        for _ in range(_MOST_ATTEMPTS):
            try:
                worker, reply = self._wait_for(self._pool.run_task(payload))
                parts = payload.parts | reply.small_parts
                for digest, size in reply.large_sizes.items():
                    parts[digest] = Blob.of_chunks(self._pages(worker, digest, size))
            except LostError as error:
                reason = str(error)
                self._wait_for(self._pool.update())  # Drop the lost worker before choosing again.
                continue
            outcome = unpack(reply.body, parts.__getitem__, self._shared.values.__getitem__)
            if reply.raised:
                raise outcome
            return outcome
        raise JudgeError(
            f"{_MOST_ATTEMPTS} workers in turn were lost on the same task (the last was {reason}). "
            "See their logs; a worker may be short of memory."
        )

    def _pages(self, worker: RemoteWorker, digest: str, size: int) -> Iterator[bytes]:
        """Fetch a large part of a reply in pieces, so that it can go straight to the disk."""
        for offset in range(0, size, PAGE_BYTES):
            yield self._wait_for(worker.ask(Session.fetch, digest, offset, PAGE_BYTES))


async def _stop_loop() -> None:
    """Cancel what is left on the running event loop, and have the loop stop soon."""
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    if others:
        await asyncio.wait(others, timeout=_STOP_S)
    loop = asyncio.get_running_loop()
    loop.call_later(_STOP_S, loop.stop)
