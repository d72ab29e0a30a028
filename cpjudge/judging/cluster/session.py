"""A Dask worker's side: what it holds for one judge, for as long as that judge is there."""

from __future__ import annotations

import asyncio
import dataclasses
import os
import pickle
import threading
import time
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cpjudge.blob import CHUNK_BYTES, Blob
from cpjudge.execution.builds import Build, Builder, Settings
from cpjudge.execution.compiler import RunCompiler
from cpjudge.execution.executor import Executor
from cpjudge.execution.machine import CancelledError, Machine
from cpjudge.execution.store import cache_folder
from cpjudge.execution.toolchains import MissingToolError
from cpjudge.judging.cluster.payloads import SharedValues, pack, unpack, without_includes
from cpjudge.judging.worker import Gate, Worker
from cpjudge.model import Language, Program, Unusable, digest_of

_LEASE_CHECK_S = 0.1

_sessions: dict[str, Session] = {}  # By lease.
_gate = Gate()  # All judges share it, so that a rerun of a doubtful TLE has the machine to itself.


class ToolchainInfo(NamedTuple):
    """One worker's toolchain for one language."""

    missing: str = ""  # Why there is none.
    identity: str = ""  # Differs between any two installations.
    sizes: tuple[int, ...] = ()  # Equal for copies of one version.


class ClusterBuilder(Builder):
    """Builds on a worker. Any worker may run a program, so fingerprints cover all toolchains."""

    def __init__(self, settings: Settings, worker_name: str) -> None:
        super().__init__(settings)
        # For each language, a digest of every toolchain that the judge lets run it.
        self.toolchain_digests: dict[Language, str] = {}
        self._worker_name = worker_name

    def _build(self, program: Program, run_compiler: RunCompiler) -> Build:
        """Build as usual, but with a fingerprint that is the same on every worker."""
        build = super()._build(program, run_compiler)
        # A program is `Unusable` if the judge could not read it, so no worker is to blame.
        if build.state == "broken" and not isinstance(program, Unusable):
            return build._replace(message=f"on the worker {self._worker_name}, {build.message}")
        if build.state != "ready":
            return build
        digest = self.toolchain_digests.get(without_includes(program.language))
        # The judge cannot tell when a file on a worker's disk changes.
        if digest is None or not build.is_reusable or build.other_files:
            return build._replace(fingerprint=os.urandom(16).hex(), is_reusable=False)
        settings = self.settings
        modes = settings.cold, settings.debug, settings.sandbox
        content = program.files, program.sources, sorted(program.borrowed), program.language.include
        return build._replace(fingerprint=digest_of(digest, content, modes))


def _self_contained(program: Program) -> Program:
    """The program with its include folders found among its own files, wherever those are put."""
    language, root = program.language, program.root
    if root is None or not language.include:
        return program
    folders = [Path(folder) for folder in language.include]
    # The new root is the outermost include folder that holds the old one, if any does.
    top = min((folder for folder in folders if folder in root.parents), default=root)
    include = (path.relative_to(top) if path.is_relative_to(top) else path for path in folders)
    language = language._replace(include=tuple(map(str, include)))
    prefix = root.relative_to(top)
    return dataclasses.replace(
        program,
        language=language,
        root=top,
        files=tuple((str(prefix / name), data) for name, data in program.files),
        sources=tuple(str(prefix / name) for name in program.sources),
        borrowed=frozenset(str(prefix / name) for name in program.borrowed),
        real_paths=tuple((str(prefix / name), path) for name, path in program.real_paths),
    )


class Page(NamedTuple):
    """A piece of an input, a program or another part that tasks refer to by its digest."""

    digest: str
    offset: int
    data: bytes
    is_last: bool


class Reply(NamedTuple):
    """A task's result, or its exception, packed. It has only the parts that the judge lacks."""

    body: bytes
    raised: bool
    small_parts: dict[str, Blob]
    large_sizes: dict[str, int]  # Of the parts that stay on the worker, to be fetched.


class Session:
    def __init__(self, settings: Settings, dask_worker: Any) -> None:
        spilled = Path(dask_worker.local_directory)  # Dask may put the replies of tasks here.
        cache = cache_folder(Path("cluster"), trusted=False) if settings.cache else None
        # A sandbox must not show these folders. The root, which is its own parent, is left out.
        hidden = tuple(
            path for path in (Path.cwd(), spilled, cache) if path and path != path.parent
        )
        answers = (*settings.answers, os.path.realpath(spilled))
        settings = settings._replace(cache=cache, hidden=hidden, answers=answers, in_place=False)
        self._builder = ClusterBuilder(settings, str(dask_worker.name))
        self.machine = Machine(settings, self._builder)
        self._workers: dict[int, Worker] = {}  # By thread.
        self._shared = SharedValues()
        self._parts: dict[str, Blob] = {}  # What the judge has sent, by digest.
        self._pages: dict[str, dict[int, Blob]] = {}  # Of the unfinished parts, by offset.
        self._to_fetch: dict[str, Blob] = {}  # The large parts of replies, by digest.
        self._calls = 0  # How many are in progress. `_changed` is notified as each ends.
        self._changed = threading.Condition()

    def list_tools(self, languages: Sequence[Language]) -> list[ToolchainInfo]:
        """Describe this worker's toolchain for each language."""
        found = []
        for language in languages:
            try:
                toolchain = self._builder.toolchain(language)
            except MissingToolError as error:
                found.append(ToolchainInfo(missing=str(error)))
                continue
            identity = digest_of(toolchain.identity, toolchain.can_fork, self._builder.surroundings)
            sizes = tuple(map(os.path.getsize, toolchain.paths.values()))
            found.append(ToolchainInfo(identity=identity, sizes=sizes))
        return found

    def store(self, pages: Sequence[Page]) -> None:
        """Keep the pages, and join each part that is now whole. Large content goes to files."""
        for digest, offset, data, is_last in pages:
            if digest not in self._parts:
                self._pages.setdefault(digest, {})[offset] = Blob.of_chunks([data])
                if is_last:
                    kept = self._pages.pop(digest)
                    self._parts[digest] = Blob.of_chunks(kept.pop(at).read() for at in sorted(kept))

    def fetch(self, digest: str, offset: int, length: int) -> bytes:
        return self._to_fetch[digest].slice(offset, length)

    def run_task(self, body: bytes, toolchains: dict[Language, str], digests: list[str]) -> Reply:
        """Unpack a task, run it on this thread's `Worker`, and pack its result or its exception."""
        self._builder.toolchain_digests |= toolchains
        parts = {digest: self._parts[digest] for digest in digests}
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
        # The judge already has the task's own parts, and the shared values.
        new = payload.parts.keys() - parts.keys() - self._shared.values.keys()
        small = {key: payload.parts[key] for key in new if payload.parts[key].size <= CHUNK_BYTES}
        large = {key: payload.parts[key] for key in new - small.keys()}
        self._to_fetch |= large
        sizes = {key: part.size for key, part in large.items()}
        return Reply(payload.body, raised, small, sizes)

    def call(self, method: Callable[..., Any], *arguments: object) -> Any:
        """Call one of the methods above, unless the session is over. `close` waits for it."""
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
            self._parts, self._pages, self._to_fetch = {}, {}, {}
            self._shared = SharedValues()

    def _value(self, digest: str, pickled: Blob) -> object:
        """The program, language or spec with this digest, which is unpickled only once."""
        if digest not in self._shared.values:
            value = pickle.loads(pickled.read())
            self._shared.add(_self_contained(value) if type(value) is Program else value, pickled)
        return self._shared.values[digest]


async def open_session(lease: str, settings: bytes, dask_worker: Any) -> bytes:
    """Start a session, and answer with its warnings. Dask fills in `dask_worker`, by its name.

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


def call(lease: str, method: Callable[..., Any], *arguments: object) -> bytes:
    """Answers with `method(session, *arguments)`, or with CancelledError if the session is over."""
    if (session := _sessions.get(lease)) is None:
        return pickle.dumps((None, CancelledError()))
    return _answer(lambda: session.call(method, *arguments))


def _answer(work: Callable[[], object]) -> bytes:
    """Do `work`, and pickle its result and any exception, so that Dask leaves them alone."""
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
