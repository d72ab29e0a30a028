"""A Dask worker's side: what it holds for one judge, for as long as that judge is there."""

from __future__ import annotations

import asyncio
import os
import pickle
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cpjudge.blob import CHUNK_BYTES, Blob
from cpjudge.execution.builds import Settings
from cpjudge.execution.executor import Executor
from cpjudge.execution.machine import CancelledError, Machine
from cpjudge.execution.store import cache_folder
from cpjudge.judging.cluster.builder import ClusterBuilder, ToolchainInfo, self_contained
from cpjudge.judging.cluster.payloads import SharedValues, pack, unpack
from cpjudge.judging.gate import Gate
from cpjudge.judging.worker import Worker
from cpjudge.model import Language, Program

_LEASE_CHECK_S = 0.1

_sessions: dict[str, Session] = {}  # By lease.
_gate = Gate()  # All judges share it, so that a rerun of a doubtful TLE has the machine to itself.


class Reply(NamedTuple):
    """A task's result, or its exception, packed. It has only the parts that the judge lacks."""

    body: bytes
    raised: bool
    small_parts: dict[str, Blob]
    large_sizes: dict[str, int]  # Of the parts that stay on the worker, to be fetched.


class Session:
    def __init__(self, settings: Settings, dask_worker: Any) -> None:
        spilled = Path(dask_worker.local_directory)  # Dask may put inputs and answers here.
        cache = cache_folder(Path("cluster"), trusted=False) if settings.cache else None
        hidden = tuple(p for p in (Path.cwd(), spilled, cache) if p and p != p.parent)
        answers = (*settings.answers, os.path.realpath(spilled))
        settings = settings._replace(cache=cache, hidden=hidden, answers=answers, in_place=False)
        self._builder = ClusterBuilder(settings, str(dask_worker.name))
        self.machine = Machine(settings, self._builder)
        self._workers: dict[int, Worker] = {}  # By thread.
        self._shared = SharedValues()
        self._to_fetch: dict[str, Blob] = {}
        self._calls = 0
        self._changed = threading.Condition()

    def list_tools(self, languages: Sequence[Language]) -> list[ToolchainInfo]:
        return [self._builder.tools(language) for language in languages]

    def fetch(self, digest: str, offset: int, length: int) -> bytes:
        return self._to_fetch[digest].slice(offset, length)

    def run_task(self, body: bytes, digests: dict[Language, str], parts: dict[str, Blob]) -> Reply:
        self._builder.toolchain_digests |= digests
        if (thread := threading.get_ident()) not in self._workers:
            self._workers[thread] = Worker(Executor(self.machine), _gate)
        task, arguments = unpack(body, parts.__getitem__, lambda key: self._value(key, parts[key]))
        try:
            outcome, raised = task(self._workers[thread], *arguments), False
        except (CancelledError, OSError):  # These are about the worker, and not the task.
            raise
        except Exception as error:
            outcome, raised = _portable(error), True
        payload = pack(outcome, self._shared.find)
        new = payload.parts.keys() - parts.keys() - self._shared.values.keys()
        small = {key: payload.parts[key] for key in new if payload.parts[key].size <= CHUNK_BYTES}
        large = {key: payload.parts[key] for key in new - small.keys()}
        self._to_fetch |= large
        sizes = {key: part.size for key, part in large.items()}
        return Reply(payload.body, raised, small, sizes)

    def call(self, method: Callable[..., Any], *arguments: object) -> Any:
        """One of the methods above. `close` waits for it."""
        with self._changed:
            if self.machine.cancelled:
                raise CancelledError
            self._calls += 1
        try:
            return method(self, *arguments)
        finally:
            with self._changed:
                self._calls -= 1
                self._changed.notify_all()

    def close(self) -> None:
        """Kill what is running, and remove all but the cached builds."""
        self.machine.cancel()
        with self._changed:
            self._changed.wait_for(lambda: not self._calls)
            while self._workers:
                self._workers.popitem()[1].executor.close()
            self.machine.close()
            self._to_fetch.clear()
            self._shared = SharedValues()

    def _value(self, digest: str, pickled: Blob) -> object:
        if digest not in self._shared.values:
            value = pickle.loads(pickled.read())
            self._shared.add(self_contained(value) if type(value) is Program else value, pickled)
        return self._shared.values[digest]


async def open_session(lease: str, settings: bytes, dask_worker: Any) -> bytes:
    """Answers with its warnings. Dask fills in the last argument, by its name.

    The session lasts as long as Dask keeps the key `lease` here. The scheduler drops a client's
    keys when its connection ends, so a judge that is killed needs to say nothing.
    """

    def close_when_released(session: Session) -> None:
        while lease in dask_worker.state.tasks and not session.machine.cancelled:
            if dask_worker.status.name in ("closing", "closed", "failed"):
                break
            time.sleep(_LEASE_CHECK_S)
        close_session(lease)

    def start() -> tuple[str, ...]:
        session = _sessions[lease] = Session(pickle.loads(settings), dask_worker)
        threading.Thread(target=close_when_released, args=[session], daemon=True).start()
        return session.machine.warnings

    return await asyncio.to_thread(_answer, start)


def close_session(lease: str) -> None:
    if session := _sessions.get(lease):
        session.close()
        _sessions.pop(lease, None)


def run_task(
    lease: str, body: bytes, toolchains: dict[Language, str], digests: list[str], *parts: Blob
) -> bytes:
    """The Dask task. Dask fills in the parts."""
    return call(lease, Session.run_task, body, toolchains, dict(zip(digests, parts, strict=True)))


def call(lease: str, method: Callable[..., Any], *arguments: object) -> bytes:
    """Answers with `method(session, *arguments)`, or with CancelledError if the session is over."""
    if (session := _sessions.get(lease)) is None:
        return pickle.dumps((None, CancelledError()))
    return _answer(lambda: session.call(method, *arguments))


def _answer(work: Callable[[], object]) -> bytes:
    """The result and any exception, as bytes that Dask leaves alone."""
    try:
        return pickle.dumps((work(), None))
    except Exception as error:
        return pickle.dumps((None, _portable(error)))


def _portable(error: Exception) -> Exception:
    """The exception with its traceback as a note, or only the traceback if it cannot be pickled."""
    trace = "".join(traceback.format_exception(error))
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return RuntimeError(trace)
    error.add_note(f"On a worker:\n{trace}")
    return error
