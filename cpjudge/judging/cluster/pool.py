"""Which workers there are, and which runs a task. All of it runs on the event loop of the client.

The judge names each task's worker. Dask would prefer one that has the task's content to one that
has a free thread, and so leave cores idle.
"""

from __future__ import annotations

import asyncio
import time
from collections.abc import Collection, Set
from typing import Any

from cpjudge.errors import JudgeError, Warnings
from cpjudge.execution.builds import Settings
from cpjudge.judging.cluster.payloads import Payload
from cpjudge.judging.cluster.release import release
from cpjudge.judging.cluster.remote_worker import LostError, RemoteWorker
from cpjudge.judging.cluster.session import Reply, Session
from cpjudge.model import Language, digest_of

_POLL_S = 0.25
_FIRST_WORKER_S = 2
_RETURN_S = 5  # Time for a nanny to restart the last worker.
_JOIN_S = 15
_SCHEDULER_SILENCE_S = 15
_LEAVE_S = 0.5


class WorkerPool:
    def __init__(self, client: Any, address: str, settings: Settings) -> None:
        self.warnings = Warnings()
        self._client, self._address, self._settings = client, address, settings
        self._members: dict[str, RemoteWorker] = {}  # Those that have a session, by address.
        self._joins: dict[str, asyncio.Task[str]] = {}  # Each gives any reason for a refusal.
        # The toolchains that may run a language. Cached results depend on them, so they are fixed.
        self._identities: dict[Language, list[str]] = {}
        self._digests: dict[Language, str] = {}  # Of those toolchains, for builds' fingerprints.
        self._last_loss_s = float("-inf")
        self._asking_for_tools = asyncio.Lock()

    async def open(self) -> int:
        """Start a session on every worker. Returns how many threads they have."""
        give_up_s = time.monotonic() + _FIRST_WORKER_S
        while not await self.update():
            if time.monotonic() > give_up_s:
                raise JudgeError(
                    f"the scheduler at {self._address} has no workers. Start one: dask worker "
                    f"{self._address} --dashboard-address 127.0.0.1:0"
                )
            await asyncio.sleep(_POLL_S)
        done, _ = await asyncio.wait(self._joins.values(), timeout=_JOIN_S)
        # A join gives "" unless its worker is unfit, so `max` picks a reason if there is any.
        if refusal := max((join.result() for join in done), default=""):
            raise JudgeError(refusal)
        if late := [address for address, join in self._joins.items() if join not in done]:
            silence = f"no answer in {_JOIN_S} s from {_named(late)}"
            if not self._members:
                raise JudgeError(f"{silence}. See the workers' logs, and restart them.")
            self.warnings.add(f"{silence}; going on with the other workers.")
        if not self._members:
            raise JudgeError(self._why_none_can_run(set()))
        return sum(worker.threads for worker in self._members.values())

    async def watch(self) -> None:
        """Follow workers as they come and go. It ends only by raising JudgeError."""
        while True:
            await asyncio.sleep(_POLL_S)
            await self.update()

    async def update(self) -> Collection[str]:
        """Drop lost workers and greet new ones. Returns those that the scheduler lists."""
        try:
            if self._client.status != "running":
                raise ConnectionError
            threads = dict(await asyncio.wait_for(self._client.nthreads(), _SCHEDULER_SILENCE_S))
        except Exception:
            lost = f"lost the scheduler at {self._address}. See its log, and rerun."
            raise JudgeError(lost) from None
        for address, worker in list(self._members.items()):
            if worker.lost.done() or address not in threads:
                worker.mark_lost()
                del self._members[address], self._joins[address]  # If still listed, it rejoins.
                self.warnings.add(f"lost the worker {address}; its unfinished work was redone.")
                self._last_loss_s = time.monotonic()
        for address in self._joins.keys() - threads.keys():
            self._joins.pop(address).cancel()
        for address in threads.keys() - self._joins.keys():
            worker = RemoteWorker(self._client, address, threads[address])
            self._joins[address] = asyncio.create_task(self._admit(worker))
        return threads

    async def close(self) -> None:
        """End every session. A worker that is slow to leave is not waited for."""
        leaving = (worker.leave() for worker in self._members.values())
        await asyncio.wait([asyncio.gather(*leaving, return_exceptions=True)], timeout=_LEAVE_S)

    async def run_task(self, payload: Payload) -> tuple[RemoteWorker, Reply]:
        """Run it on the least busy worker that has its tools. Raises LostError if that is lost."""
        languages = payload.languages
        while not (able := await self._able_to_run(languages)):
            # Wait while a worker is still joining, or one that was just lost may come back.
            is_settled = all(join.done() for join in self._joins.values())
            if is_settled and time.monotonic() > self._last_loss_s + _RETURN_S:
                raise JudgeError(self._why_none_can_run(languages))
            await asyncio.sleep(_POLL_S)
        worker = min(able, key=lambda each: each.tasks / each.threads)
        digests = {language: self._digests[language] for language in languages}
        return worker, await worker.run_task(payload, digests)

    async def _admit(self, worker: RemoteWorker) -> str:
        """Open a session on the worker. Returns why it is unfit, or nothing."""
        try:
            warnings = await worker.join(self._settings)
        except Exception as error:
            is_known = isinstance(error, JudgeError)
            reason = str(error) if is_known else f"the worker {worker.address} failed: {error}"
            self.warnings.add(f"going on without a worker: {reason}")
            # A worker that was only lost is not unfit, so it does not make `open` fail.
            return "" if isinstance(error, LostError) else reason
        self.warnings.add(*(f"on the workers, {warning}" for warning in warnings))
        self._members[worker.address] = worker
        return ""

    async def _able_to_run(self, languages: Set[Language]) -> list[RemoteWorker]:
        """The workers with an accepted toolchain for each language. Each is asked only once."""

        async def learn_tools(worker: RemoteWorker) -> None:
            found = await worker.ask(Session.list_tools, list(languages))
            worker.tools.update(zip(languages, found, strict=True))

        def unasked() -> list[RemoteWorker]:
            return [each for each in self._members.values() if languages - each.tools.keys()]

        while unasked():  # More workers may join during the wait.
            async with self._asking_for_tools:
                await asyncio.gather(*map(learn_tools, unasked()))
        if self._members:
            for language in languages - self._identities.keys():
                self._accept_toolchains(language)
        return [each for each in self._members.values() if not self._lacks(each, languages)]

    def _accept_toolchains(self, language: Language) -> None:
        """Settle which toolchains may run the language from now on, and warn of differences."""
        title = language.title or language.name
        tools = {address: worker.tools[language] for address, worker in self._members.items()}
        having = [tool for tool in tools.values() if not tool.missing]
        if having and (lacking := [address for address, tool in tools.items() if tool.missing]):
            reason = tools[lacking[0]].missing
            self.warnings.add(f"{title} does not run on {_named(lacking)}, where {reason}")
        if len({tool.sizes for tool in having}) > 1:  # Copies of one version have equal file sizes.
            self.warnings.add(
                f"the workers have different {title} toolchains, so a verdict may depend on which "
                "of them runs a case."
            )
        # If no worker has a toolchain, all are accepted, so that a build reports what is missing.
        self._identities[language] = sorted({tool.identity for tool in having or tools.values()})
        self._digests[language] = digest_of(release(), language, self._identities[language])

    def _lacks(self, worker: RemoteWorker, languages: Set[Language]) -> list[Language]:
        """The languages for which the worker has no accepted toolchain."""
        known = self._identities
        return [each for each in languages if worker.tools[each].identity not in known[each]]

    def _why_none_can_run(self, languages: Set[Language]) -> str:
        if not self._members:
            return (
                f"the scheduler at {self._address} has lost all of its workers. See their logs, "
                "start them again, and rerun."
            )
        needed = " and ".join(sorted({language.title or language.name for language in languages}))
        worker = self._members[min(self._members)]  # Every worker lacks something, so name one.
        missing = worker.tools[self._lacks(worker, languages)[0]].missing
        reason = missing or "the toolchain is not one that this run began with"
        return (
            f"no worker can run {needed}: on {worker.address}, {reason}. Give every worker the "
            "same toolchains, and rerun."
        )


def _named(addresses: Collection[str]) -> str:
    first, *others = sorted(addresses)
    return f"the worker {first} and {len(others)} more" if others else f"the worker {first}"
