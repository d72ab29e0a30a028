"""The runner whose cores are those of a Dask cluster."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from cpjudge.errors import JudgeError
from cpjudge.execution.builds import Settings
from cpjudge.judging.cluster.link import Link
from cpjudge.judging.cluster.member import LostError
from cpjudge.judging.cluster.parcels import Catalogue, pack, unpack
from cpjudge.judging.cluster.roster import Roster

T = TypeVar("T")

_MOST_ATTEMPTS = 4


class ClusterRunner:
    """One thread for each remote one, which sends a task there and waits for its result.

    The judge names each task's worker, since only the judge knows who has which toolchains and
    content. A task is sent when a thread is free, so none waits behind a long one.
    """

    def __init__(self, address: str, settings: Settings, slots: int | None = None) -> None:
        self._link = Link(address)
        self._roster = Roster(self._link, settings)
        self._catalogue = Catalogue()
        try:
            self._link.connect().result()
            threads = self._roster.open()
        except BaseException:
            self._hang_up()
            raise
        self.slots = min(slots or threads, threads)
        self._threads = ThreadPoolExecutor(self.slots)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(self._roster.warnings)

    def submit(self, task: Callable[..., T], *arguments: Any) -> Future[T]:
        return self._threads.submit(self._perform, task, arguments)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._hang_up()
        self._threads.shutdown()

    def _hang_up(self) -> None:
        self._roster.close()
        self._link.close()

    def _perform(self, task: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
        parcel = pack((task, arguments), self._catalogue.enter)
        values = self._catalogue.values
        for _ in range(_MOST_ATTEMPTS):
            with self._roster.slot_for(parcel) as (member, stamps):
                try:
                    reply = member.perform(parcel, stamps)
                    unseen = {
                        digest: size
                        for digest, size in reply.sizes.items()
                        if digest not in parcel.parts and digest not in values
                    }
                    parts = parcel.parts | member.fetch(unseen)
                except LostError as error:
                    reason = f"{member.address}: {error}"
                    continue
            outcome = unpack(reply.body, parts.__getitem__, values.__getitem__)
            if reply.raised:
                raise outcome
            return outcome
        raise JudgeError(
            f"{_MOST_ATTEMPTS} workers in turn were lost on the same task (the last was {reason}). "
            "See their logs; a worker may be short of memory."
        )
