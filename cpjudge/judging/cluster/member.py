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
from cpjudge.execution.station import CancelledError
from cpjudge.judging.cluster import host
from cpjudge.judging.cluster.builder import Tools
from cpjudge.judging.cluster.link import Call, Link
from cpjudge.judging.cluster.parcels import Parcel, pages
from cpjudge.judging.cluster.release import disagreement, release
from cpjudge.model import Language
from cpjudge.version import VERSION

_pages_in_flight = threading.Semaphore(8)  # However many workers there are.
_losing = threading.Lock()


class LostError(Exception):
    """The worker went away, so what it was doing has to be done elsewhere."""


class Member:
    def __init__(self, link: Link, address: str, threads: int) -> None:
        self.address = address
        self.threads = threads
        self.tools: dict[Language, Tools] = {}
        self.held: set[str] = set()  # The digests of the parts that it has.
        self._link = link
        self._lease = f"cpjudge-session-{os.urandom(16).hex()}"
        self._lost: Future[None] = Future()
        self._sending = threading.Lock()

    @property
    def is_lost(self) -> bool:
        return self._lost.cancelled()

    def lose(self) -> None:
        """End every wait for this worker, and let Dask end its session if it is still alive."""
        with _losing:
            if self.is_lost:
                return
            self._lost.cancel()
            self._lost.set_running_or_notify_cancel()
        self._link.release(self._lease)

    def join(self, settings: Settings) -> tuple[str, ...]:
        """Open a session, and return its warnings. Raises JudgeError if the worker is unfit."""
        asked = self._link.ask(self.address, Call(release))
        wait([asked, self._lost], return_when=FIRST_COMPLETED)
        if asked.done() and not asked.cancelled() and isinstance(asked.exception(), ImportError):
            raise JudgeError(
                f"the worker {self.address} cannot import cpjudge {VERSION} ({asked.exception()}). "
                "Install it in the Python that runs `dask worker`, and restart the worker."
            )
        if difference := disagreement(self._result(asked)):
            raise JudgeError(f"the worker {self.address} {difference}")
        return tuple(self._answer(self._link.open_session(self.address, self._lease, settings)))

    def leave(self) -> Future[Any]:
        """Done once nothing of this judge's is left on the worker."""
        return self._link.ask(self.address, Call(host.close_session, self._lease))

    def begin_survey(self, languages: Sequence[Language]) -> Future[bytes]:
        return self._link.ask(self.address, self._call(host.Session.survey, languages))

    def finish_survey(self, languages: Sequence[Language], asked: Future[bytes]) -> None:
        self.tools |= zip(languages, self._answer(asked), strict=True)

    def perform(self, parcel: Parcel, stamps: dict[Language, str]) -> host.Reply:
        if not self.held.issuperset(parcel.parts):
            self._send(parcel.parts)
        performing = self._call(host.Session.perform, parcel.body, stamps)
        reply: host.Reply = self._answer(self._link.submit(self.address, performing))
        self.held.update(reply.sizes)
        return reply

    def fetch(self, sizes: Mapping[str, int]) -> dict[str, Blob]:
        """Parts of a reply, a page at a time, so that a large one goes straight to the disk."""
        by_part = itertools.groupby(self._pieces(sizes), key=lambda piece: piece[0])
        return {digest: Blob.of_chunks(data for _, data in pieces) for digest, pieces in by_part}

    def _pieces(self, sizes: Mapping[str, int]) -> Iterator[tuple[str, bytes]]:
        for page in pages(sizes):
            with _pages_in_flight:
                pieces = self._ask(host.Session.fetch, page)
            yield from zip((digest for digest, _, _ in page), pieces, strict=True)

    def _send(self, parts: Mapping[str, Blob]) -> None:
        with self._sending:
            sizes = {digest: part.size for digest, part in parts.items() if digest not in self.held}
            for page in pages(sizes):
                with _pages_in_flight:
                    pieces = [(key, at, parts[key].slice(at, length)) for key, at, length in page]
                    self._ask(host.Session.store, pieces)
            self.held.update(sizes)

    def _call(self, method: object, *arguments: object) -> Call:
        return Call(host.answer, host.call, self._lease, method, *arguments)

    def _ask(self, method: object, *arguments: object) -> Any:
        return self._answer(self._link.ask(self.address, self._call(method, *arguments)))

    def _answer(self, asked: Future[bytes]) -> Any:
        raised, value = pickle.loads(self._result(asked))
        if not raised:
            return value
        if isinstance(value, CancelledError):
            self.lose()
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
        self.lose()
        raise LostError(reason)
