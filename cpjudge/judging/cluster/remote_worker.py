"""One Dask worker, as the judge sees it: what it has been sent, and whether it is still there."""

from __future__ import annotations

import itertools
import os
import pickle
import threading
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError
from cpjudge.execution.builds import Settings
from cpjudge.execution.machine import CancelledError
from cpjudge.judging.cluster import session
from cpjudge.judging.cluster.builder import ToolchainInfo
from cpjudge.judging.cluster.client import RemoteCall, SchedulerClient
from cpjudge.judging.cluster.payloads import Payload, pages
from cpjudge.judging.cluster.release import disagreement, release
from cpjudge.model import Language
from cpjudge.version import VERSION

_pages_in_flight = threading.Semaphore(8)  # However many workers there are.
_marking_lost = threading.Lock()


class LostError(Exception):
    """The worker went away, so what it was doing has to be done elsewhere."""


class RemoteWorker:
    def __init__(self, scheduler: SchedulerClient, address: str, threads: int) -> None:
        self.address = address
        self.threads = threads
        self.tools: dict[Language, ToolchainInfo] = {}
        self.held: set[str] = set()  # The digests of the parts that it has.
        self._scheduler = scheduler
        self._lease = f"cpjudge-session-{os.urandom(16).hex()}"
        self._lost: Future[None] = Future()
        self._sending = threading.Lock()

    @property
    def is_lost(self) -> bool:
        return self._lost.cancelled()

    def mark_lost(self) -> None:
        """End every wait for this worker, and let Dask end its session if it is still alive."""
        with _marking_lost:
            if self.is_lost:
                return
            self._lost.cancel()
            self._lost.set_running_or_notify_cancel()
        self._scheduler.release(self._lease)

    def join(self, settings: Settings) -> tuple[str, ...]:
        """Open a session, and return its warnings. Raises JudgeError if the worker is unfit."""
        asked = self._scheduler.ask(self.address, RemoteCall(release))
        wait([asked, self._lost], return_when=FIRST_COMPLETED)
        if asked.done() and not asked.cancelled() and isinstance(asked.exception(), ImportError):
            raise JudgeError(
                f"the worker {self.address} cannot import cpjudge {VERSION} ({asked.exception()}). "
                "Install it in the Python that runs `dask worker`, and restart the worker."
            )
        if difference := disagreement(self._result(asked)):
            raise JudgeError(f"the worker {self.address} {difference}")
        return tuple(
            self._answer(self._scheduler.open_session(self.address, self._lease, settings))
        )

    def leave(self) -> Future[Any]:
        """Done once nothing of this judge's is left on the worker."""
        return self._scheduler.ask(self.address, RemoteCall(session.close_session, self._lease))

    def request_tools(self, languages: Sequence[Language]) -> Future[bytes]:
        return self._scheduler.ask(self.address, self._call(session.Session.list_tools, languages))

    def receive_tools(self, languages: Sequence[Language], asked: Future[bytes]) -> None:
        self.tools |= zip(languages, self._answer(asked), strict=True)

    def run_task(self, payload: Payload, toolchain_digests: dict[Language, str]) -> session.Reply:
        if not self.held.issuperset(payload.parts):
            self._send(payload.parts)
        call = self._call(session.Session.run_task, payload.body, toolchain_digests)
        reply: session.Reply = self._answer(self._scheduler.submit(self.address, call))
        self.held.update(reply.sizes)
        return reply

    def fetch(self, sizes: Mapping[str, int]) -> dict[str, Blob]:
        """Parts of a reply, a page at a time, so that a large one goes straight to the disk."""
        by_part = itertools.groupby(self._pieces(sizes), key=lambda piece: piece[0])
        return {digest: Blob.of_chunks(data for _, data in pieces) for digest, pieces in by_part}

    def _pieces(self, sizes: Mapping[str, int]) -> Iterator[tuple[str, bytes]]:
        for page in pages(sizes):
            with _pages_in_flight:
                pieces = self._ask(session.Session.fetch, page)
            yield from zip((digest for digest, _, _ in page), pieces, strict=True)

    def _send(self, parts: Mapping[str, Blob]) -> None:
        with self._sending:
            sizes = {digest: part.size for digest, part in parts.items() if digest not in self.held}
            for page in pages(sizes):
                with _pages_in_flight:
                    pieces = [(key, at, parts[key].slice(at, length)) for key, at, length in page]
                    self._ask(session.Session.store, pieces)
            self.held.update(sizes)

    def _call(self, method: object, *arguments: object) -> RemoteCall:
        return RemoteCall(session.answer, session.call, self._lease, method, *arguments)

    def _ask(self, method: object, *arguments: object) -> Any:
        return self._answer(self._scheduler.ask(self.address, self._call(method, *arguments)))

    def _answer(self, asked: Future[bytes]) -> Any:
        raised, value = pickle.loads(self._result(asked))
        if not raised:
            return value
        if isinstance(value, CancelledError):
            self.mark_lost()
            raise LostError("its session ended")
        if isinstance(value, JudgeError | OSError):
            raise JudgeError(f"on the worker {self.address}: {value}")
        raise value

    def _result(self, asked: Future[Any]) -> Any:
        wait([asked, self._lost], return_when=FIRST_COMPLETED)
        if asked.cancel():
            reason = "it left the cluster"
        elif (error := asked.exception()) is not None:
            reason = str(error).partition("\n")[0] or type(error).__name__
        else:
            return asked.result()
        self.mark_lost()
        raise LostError(reason)
