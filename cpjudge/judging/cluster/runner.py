"""The runner whose cores are those of a Dask cluster."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from cpjudge.errors import JudgeError
from cpjudge.execution.builds import Settings
from cpjudge.judging.cluster.client import SchedulerClient
from cpjudge.judging.cluster.payloads import SharedValues, pack, unpack
from cpjudge.judging.cluster.pool import WorkerPool
from cpjudge.judging.cluster.remote_worker import LostError

T = TypeVar("T")

_MOST_ATTEMPTS = 4


class ClusterRunner:
    """One thread for each remote one, which sends a task there and waits for its result.

    The judge names each task's worker, since only the judge knows who has which toolchains and
    content. A task is sent when a thread is free, so none waits behind a long one.
    """

    def __init__(self, address: str, settings: Settings, slots: int | None = None) -> None:
        self._scheduler = SchedulerClient(address)
        self._pool = WorkerPool(self._scheduler, settings)
        self._shared = SharedValues()
        try:
            self._scheduler.connect().result()
            threads = self._pool.open()
        except BaseException:
            self._disconnect()
            raise
        self.slots = min(slots or threads, threads)
        self._threads = ThreadPoolExecutor(self.slots)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self._pool.warnings)

    def submit(self, task: Callable[..., T], *arguments: Any) -> Future[T]:
        return self._threads.submit(self._run_task, task, arguments)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._disconnect()
        self._threads.shutdown()

    def _disconnect(self) -> None:
        self._pool.close()
        self._scheduler.close()

    def _run_task(self, task: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        payload = pack((task, arguments), self._shared.share)
        values = self._shared.values
        for _ in range(_MOST_ATTEMPTS):
            with self._pool.slot_for(payload) as (worker, toolchain_digests):
                try:
                    reply = worker.run_task(payload, toolchain_digests)
                    unseen = {
                        digest: size
                        for digest, size in reply.sizes.items()
                        if digest not in payload.parts and digest not in values
                    }
                    parts = payload.parts | worker.fetch(unseen)
                except LostError as error:
                    reason = f"{worker.address}: {error}"
                    continue
            outcome = unpack(reply.body, parts.__getitem__, values.__getitem__)
            if reply.raised:
                raise outcome
            return outcome
        raise JudgeError(
            f"{_MOST_ATTEMPTS} workers in turn were lost on the same task (the last was {reason}). "
            "See their logs; a worker may be short of memory."
        )
