"""A Dask worker's side: what it holds for one judge, for as long as that judge is there."""

from __future__ import annotations

import asyncio
import contextlib
import os
import pickle
import tempfile
import threading
import time
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError
from cpjudge.execution.builds import Settings
from cpjudge.execution.executor import Executor
from cpjudge.execution.machine import CancelledError, Machine
from cpjudge.execution.store import cache_folder
from cpjudge.files import remove_folder
from cpjudge.judging.cluster.builder import ClusterBuilder, ToolchainInfo, self_contained
from cpjudge.judging.cluster.payloads import SharedValues, Span, pack, unpack
from cpjudge.judging.gate import Gate
from cpjudge.judging.worker import Worker
from cpjudge.model import Language, Program

_LEASE_CHECK_S = 0.1

_sessions: dict[str, Session] = {}  # By lease.
_gate = Gate()  # All judges share it, so that a rerun of a doubtful TLE has the machine to itself.


class Reply(NamedTuple):
    """A task's result, or its exception, packed. The large parts stay here to be fetched."""

    body: bytes
    sizes: dict[str, int]
    raised: bool


class Session:
    def __init__(self, settings: Settings, name: str, scratch: Path) -> None:
        cache = cache_folder(Path("cluster"), trusted=False) if settings.cache else None
        hidden = tuple(p for p in (Path.cwd(), scratch, cache) if p and p != p.parent)
        answers = (*settings.answers, os.path.realpath(scratch))
        settings = settings._replace(cache=cache, hidden=hidden, answers=answers, in_place=False)
        self.machine = Machine(settings)
        self.machine.builder = self._builder = ClusterBuilder(settings, name)
        self._folder = Path(tempfile.mkdtemp(prefix="cpjudge-session-", dir=scratch))
        self._workers: dict[int, Worker] = {}  # By thread.
        self._shared = SharedValues()
        self._calls = 0
        self._changed = threading.Condition()
        self._closing = threading.Lock()

    def list_tools(self, languages: Sequence[Language]) -> list[ToolchainInfo]:
        return [self._builder.tools(language) for language in languages]

    def store(self, pieces: Sequence[tuple[str, int, bytes]]) -> None:
        for digest, offset, data in pieces:
            self._write(digest, offset, data)

    def fetch(self, page: Sequence[Span]) -> list[bytes]:
        return [self._blob(digest).slice(offset, length) for digest, offset, length in page]

    def run_task(self, body: bytes, toolchain_digests: dict[Language, str]) -> Reply:
        self._builder.toolchain_digests |= toolchain_digests
        if (thread := threading.get_ident()) not in self._workers:
            self._workers[thread] = Worker(Executor(self.machine), _gate)
        task, arguments = unpack(body, self._blob, self._value)
        try:
            outcome, raised = task(self._workers[thread], *arguments), False
        except (CancelledError, OSError):  # These are about the worker, and not the task.
            raise
        except Exception as error:
            outcome, raised = _portable(error), True
        payload = pack(outcome, self._shared.find)
        for digest, part in payload.parts.items():
            if part.path != self._folder / digest:
                offset = 0
                for chunk in part.chunks():
                    self._write(digest, offset, chunk)
                    offset += len(chunk)
        return Reply(payload.body, {key: part.size for key, part in payload.parts.items()}, raised)

    @contextlib.contextmanager
    def in_use(self) -> Iterator[None]:
        with self._changed:
            if self.machine.cancelled:
                raise CancelledError
            self._calls += 1
        try:
            yield
        finally:
            with self._changed:
                self._calls -= 1
                self._changed.notify_all()

    def close(self) -> None:
        """Kill what is running, and remove all but the cached builds."""
        self.machine.cancel()
        with self._changed:
            self._changed.wait_for(lambda: not self._calls)
        with self._closing:
            while self._workers:
                self._workers.popitem()[1].executor.close()
            self.machine.close()
            remove_folder(self._folder)

    def _write(self, digest: str, offset: int, data: bytes) -> None:
        # Never truncated: two threads may write the same content while a third reads it.
        with open(os.open(self._folder / digest, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
            file.seek(offset)
            file.write(data)

    def _blob(self, digest: str) -> Blob:
        return Blob.of_file(self._folder / digest)

    def _value(self, digest: str) -> object:
        if digest not in self._shared.values:
            pickled = self._blob(digest)
            value = pickle.loads(pickled.read())
            self._shared.add(self_contained(value) if type(value) is Program else value, pickled)
        return self._shared.values[digest]


async def start_session(lease: str, settings: bytes, dask_worker: Any) -> bytes:
    """Dask fills in the last argument, by its name."""
    opening = open_session, lease, pickle.loads(settings), dask_worker
    return await asyncio.to_thread(answer, *opening)


def open_session(lease: str, settings: Settings, dask_worker: Any) -> tuple[str, ...]:
    """Returns its warnings. The session lasts as long as Dask keeps the key `lease` here.

    The scheduler drops a client's keys when its connection ends, so a judge that is killed
    needs to say nothing.
    """
    scratch = Path(dask_worker.local_directory)
    session = Session(settings, str(dask_worker.name), scratch)
    _sessions[lease] = session

    def close_when_released() -> None:
        while lease in dask_worker.state.tasks and not session.machine.cancelled:
            if dask_worker.status.name in ("closing", "closed", "failed"):
                break
            time.sleep(_LEASE_CHECK_S)
        close_session(lease)

    threading.Thread(target=close_when_released, name="cpjudge-lease", daemon=True).start()
    return session.machine.sandbox.warnings if session.machine.sandbox else ()


def close_session(lease: str) -> None:
    if session := _sessions.get(lease):
        session.close()
        _sessions.pop(lease, None)


def call(lease: str, method: Any, *arguments: object) -> Any:
    """`method(session, *arguments)`. Raises CancelledError if the session is over."""
    if (session := _sessions.get(lease)) is None:
        raise CancelledError
    with session.in_use():
        return method(session, *arguments)


def answer(function: Any, *arguments: object) -> bytes:
    """Whether the call raised, and its result or exception, as bytes that Dask leaves alone."""
    try:
        return pickle.dumps((False, function(*arguments)))
    except (CancelledError, JudgeError, OSError) as error:
        return pickle.dumps((True, error))
    except Exception as error:
        return pickle.dumps((True, _portable(error)))


def _portable(error: Exception) -> Exception:
    """The exception with its traceback as a note, or a stand-in if it cannot be pickled."""
    trace = "".join(traceback.format_exception(error))
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return RuntimeError(trace)
    error.add_note(f"On a worker:\n{trace}")
    return error
