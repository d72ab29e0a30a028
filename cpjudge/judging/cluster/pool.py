"""Which workers there are, and which of them may run what."""

from __future__ import annotations

import contextlib
import threading
import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence, Set
from concurrent.futures import wait
from typing import NamedTuple

from cpjudge.errors import JudgeError
from cpjudge.execution.builds import Settings
from cpjudge.execution.machine import CancelledError
from cpjudge.judging.cluster.client import SchedulerClient
from cpjudge.judging.cluster.payloads import Payload
from cpjudge.judging.cluster.release import release
from cpjudge.judging.cluster.remote_worker import LostError, RemoteWorker
from cpjudge.model import Language, digest_of

_POLL_S = 0.25
_FIRST_WORKER_S = 2
_RETURN_S = 5  # Time for a nanny to restart the last worker.
_JOIN_S = 15
_SCHEDULER_SILENCE_S = 15
_LEAVE_S = 0.5


class ToolchainSet(NamedTuple):
    """The toolchains that may run a language. Cached results depend on it, so it is fixed."""

    identities: frozenset[str]  # Empty if no worker has one.
    digest: str

    def admits(self, identity: str) -> bool:
        return identity in self.identities if self.identities else not identity


class WorkerPool:
    def __init__(self, scheduler: SchedulerClient, settings: Settings) -> None:
        self.warnings: dict[str, None] = {}
        self._scheduler = scheduler
        self._settings = settings
        self._workers: dict[str, RemoteWorker] = {}  # Joining and refused ones too.
        self._joining: set[RemoteWorker] = set()
        self._refusals: dict[RemoteWorker, str] = {}
        self._setup_error = ""  # The first refusal that the user has to mend.
        self._busy: Counter[RemoteWorker] = Counter()
        self._toolchains: dict[Language, ToolchainSet] = {}
        self._failure: Exception | None = None
        self._last_loss = float("-inf")
        self._is_open = False
        self._changed = threading.Condition()
        self._asking_for_tools = threading.Lock()

    def open(self) -> int:
        """Start a session on every worker. Returns how many threads they have."""
        threading.Thread(target=self._watch_scheduler, name="cpjudge-workers", daemon=True).start()
        with self._changed:
            self._changed.wait_for(lambda: self._failure or self._is_open, _SCHEDULER_SILENCE_S)
            self._changed.wait_for(lambda: self._failure or self._workers, _FIRST_WORKER_S)
            self._changed.wait_for(
                lambda: self._failure or self._setup_error or not self._joining, _JOIN_S
            )
            if self._failure:
                raise self._failure
            if self._setup_error or (self._refusals and not self._ready()):
                raise JudgeError(self._setup_error or next(iter(self._refusals.values())))
            late = f"no answer in {_JOIN_S} s from {_named(self._joining)}" if self._joining else ""
            if ready := self._ready():
                self._warn(late and f"{late}; going on with the other workers.")
                return sum(worker.threads for worker in ready)
        address = self._scheduler.address
        raise JudgeError(
            f"{late}. See the workers' logs, and restart them."
            if late
            else f"the scheduler at {address} has no workers. Start one: dask worker {address} "
            "--dashboard-address 127.0.0.1:0"
        )

    def close(self) -> None:
        with self._changed:
            leaving = [worker.leave() for worker in self._ready()]
            self._fail(CancelledError())
        wait(leaving, _LEAVE_S)  # One that is slower finishes by itself.

    @contextlib.contextmanager
    def slot_for(self, payload: Payload) -> Iterator[tuple[RemoteWorker, dict[Language, str]]]:
        """A worker with a free thread and the toolchains, and each language's toolchain digest."""
        worker = None
        while worker is None:
            self._learn_tools(payload.languages)
            worker = self._take_slot(payload)
        digests = {language: self._toolchains[language].digest for language in payload.languages}
        try:
            yield worker, digests
        finally:
            with self._changed:
                self._busy[worker] -= 1
                self._changed.notify_all()

    def _take_slot(self, payload: Payload) -> RemoteWorker | None:
        """None means that something may have changed, and the caller should try again."""
        with self._changed:
            if self._failure:
                raise self._failure
            ready = self._ready()
            if self._not_asked(payload.languages):
                return None
            fit = [worker for worker in ready if self._fits(worker, payload.languages)]
            if free := [worker for worker in fit if self._busy[worker] < worker.threads]:
                part = next(iter(payload.parts), "")
                worker = min(free, key=lambda w: (self._busy[w] / w.threads, part not in w.held))
                self._busy[worker] += 1
                return worker
            is_settled = not self._joining and not any(map(self._dropped, self._workers.values()))
            if not fit and is_settled and time.monotonic() > self._last_loss + _RETURN_S:
                self._fail(JudgeError(self._why_none_fits(ready, payload.languages)))
            else:
                self._changed.wait(None if fit else _POLL_S)
            return None

    def _fits(self, worker: RemoteWorker, languages: Collection[Language]) -> bool:
        return all(
            self._toolchains[language].admits(worker.tools[language].identity)
            for language in languages
        )

    def _why_none_fits(self, ready: Sequence[RemoteWorker], languages: Collection[Language]) -> str:
        if not ready:
            return (
                f"the scheduler at {self._scheduler.address} has lost all of its workers. See "
                "their logs, start them again, and rerun."
            )
        needed = " and ".join(sorted({language.title or language.name for language in languages}))
        worker = ready[0]
        lacking = next(language for language in languages if not self._fits(worker, [language]))
        reason = (
            worker.tools[lacking].missing or "the toolchain is not one that this run began with"
        )
        return (
            f"no worker can run {needed}: on {worker.address}, {reason}. Give every worker the "
            "same toolchains, and rerun."
        )

    def _not_asked(self, languages: Set[Language]) -> list[RemoteWorker]:
        """The workers that have yet to be asked about their toolchains for these languages."""
        known = self._toolchains.keys()
        return [worker for worker in self._ready() if languages - (worker.tools.keys() & known)]

    def _learn_tools(self, wanted: Set[Language]) -> None:
        """Learn every worker's toolchains for these languages."""
        languages = list(wanted)
        if not self._not_asked(wanted):
            return
        with self._asking_for_tools:
            workers = self._not_asked(wanted)
            for worker, asked in [(worker, worker.request_tools(languages)) for worker in workers]:
                with contextlib.suppress(LostError):
                    worker.receive_tools(languages, asked)
            for language in languages:
                answered = [worker for worker in workers if language in worker.tools]
                if answered and language not in self._toolchains:
                    self._toolchains[language] = self._toolchain_set(language, answered)

    def _toolchain_set(self, language: Language, workers: Sequence[RemoteWorker]) -> ToolchainSet:
        title = language.title or language.name
        having = [worker for worker in workers if not worker.tools[language].missing]
        if having and (lacking := [worker for worker in workers if worker not in having]):
            reason = lacking[0].tools[language].missing
            self._warn(f"{title} does not run on {_named(lacking)}, where {reason}")
        if len({worker.tools[language].sizes for worker in having}) > 1:
            self._warn(
                f"the workers have different {title} toolchains, so a verdict may depend on which "
                "of them runs a case."
            )
        identities = frozenset(worker.tools[language].identity for worker in having)
        return ToolchainSet(identities, digest_of(release(), language, sorted(identities)))

    def _ready(self) -> list[RemoteWorker]:
        with self._changed:
            return [
                worker
                for worker in self._workers.values()
                if not (worker.is_lost or worker in self._joining or worker in self._refusals)
            ]

    def _dropped(self, worker: RemoteWorker) -> bool:
        """Whether it was at work and is lost. If the scheduler still lists it, it may rejoin."""
        return worker.is_lost and worker not in self._joining and worker not in self._refusals

    def _watch_scheduler(self) -> None:
        while not self._failure:
            try:
                present = self._scheduler.threads_by_worker().result(_SCHEDULER_SILENCE_S)
            except Exception:
                lost = f"lost the scheduler at {self._scheduler.address}. See its log, and rerun."
                self._fail(JudgeError(lost))
                return
            self._update_workers(present)
            time.sleep(_POLL_S)

    def _update_workers(self, present: dict[str, int]) -> None:
        with self._changed:
            if self._failure:
                return
            workers = self._workers.values()
            gone = [w for w in workers if self._dropped(w) or w.address not in present]
            for worker in gone:
                if worker not in self._refusals and worker not in self._joining:
                    self._warn(f"lost the worker {worker.address}; its unfinished work was redone.")
                    self._last_loss = time.monotonic()
                self._workers.pop(worker.address).mark_lost()
            arrived = present.keys() - self._workers.keys()
            for address in arrived:
                worker = RemoteWorker(self._scheduler, address, present[address])
                self._workers[address] = worker
                self._joining.add(worker)
                threading.Thread(target=self._admit, args=[worker], daemon=True).start()
            if gone or arrived or not self._is_open:
                self._is_open = True
                self._changed.notify_all()

    def _admit(self, worker: RemoteWorker) -> None:
        try:
            for warning in worker.join(self._settings):
                self._warn(f"on the workers, {warning}")
        except Exception as error:
            is_known = isinstance(error, JudgeError)
            reason = str(error) if is_known else f"the worker {worker.address} failed: {error}"
            with self._changed:
                self._refusals[worker] = reason
                if not (self._setup_error or isinstance(error, LostError)):
                    self._setup_error = reason
                self._warn(f"going on without a worker: {reason}")
        finally:
            with self._changed:
                self._joining.discard(worker)
                self._changed.notify_all()

    def _warn(self, text: str) -> None:
        with self._changed:
            if text and not self._failure:
                self.warnings[text] = None

    def _fail(self, failure: Exception) -> None:
        """Every task that is running, or yet to run, ends with this."""
        with self._changed:
            self._failure = self._failure or failure
            for worker in self._workers.values():
                worker.mark_lost()
            self._changed.notify_all()


def _named(workers: Collection[RemoteWorker]) -> str:
    first, *others = sorted(worker.address for worker in workers)
    return f"the worker {first}" + (f" and {len(others)} more" if others else "")
