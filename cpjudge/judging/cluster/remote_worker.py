"""One Dask worker, as the judge sees it. All of it runs on the event loop of Dask's client."""

from __future__ import annotations

import asyncio
import functools
import os
import pickle
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import Any

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError
from cpjudge.execution.builds import Settings
from cpjudge.execution.machine import CancelledError
from cpjudge.judging.cluster import session
from cpjudge.judging.cluster.payloads import Payload
from cpjudge.judging.cluster.release import disagreement, release
from cpjudge.judging.cluster.session import Page, Session, ToolchainInfo
from cpjudge.model import MIB, Language
from cpjudge.version import VERSION

PAGE_BYTES = 2 * MIB

# Dask sends a lambda as code, so a scheduler can pass a call on without importing cpjudge.
_call_pickled = lambda call, *arguments: pickle.loads(call)(*arguments)  # noqa: E731


class LostError(Exception):
    """The worker went away, so what it was doing has to be done elsewhere."""


class RemoteWorker:
    def __init__(self, client: Any, address: str, threads: int) -> None:
        self.address, self.threads = address, threads
        self.tasks = 0  # How many it has from this judge.
        self.tools: dict[Language, ToolchainInfo] = {}
        self.lost: asyncio.Future[Any] = asyncio.Future()  # `mark_lost` ends it by cancelling it.
        self._client = client
        self._lease = _new_key()  # The session lasts while Dask keeps this key on the worker.
        self._held: dict[str, Any] = {}  # Dask keeps a key there while we hold its handle.
        self._sent_bytes: Counter[str] = Counter()  # Of each part by its digest, in whole pages.
        self._sending = asyncio.Lock()

    def mark_lost(self) -> None:
        """End every wait for this worker, and let Dask end its session if it is still alive."""
        self.lost.cancel()
        while self._held:
            self._held.popitem()[1].release()

    async def join(self, settings: Settings) -> tuple[str, ...]:
        """Open a session, and return its warnings. Raises JudgeError if the worker is unfit."""

        async def open_session() -> Any:
            try:
                difference = disagreement(await self._call(release))
            except ImportError as error:
                difference = (
                    f"cannot import cpjudge {VERSION} ({error}). Install it in the Python that "
                    "runs `dask worker`, and restart the worker."
                )
            if difference:
                raise JudgeError(f"the worker {self.address} {difference}")
            # Only the lease's key matters, so its value is arbitrary.
            self._held |= await self._client.scatter({self._lease: 0}, workers=[self.address])
            return await self._run(session.open_session, self._lease, pickle.dumps(settings))

        return tuple(await self._answer(open_session()))

    async def leave(self) -> None:
        await self._call(session.close_session, self._lease)

    async def ask(self, method: Callable[..., Any], *arguments: object) -> Any:
        """Call a method of its session at once, however busy the worker's threads are."""
        return await self._answer(self._call(session.call, self._lease, method, *arguments))

    async def run_task(self, payload: Payload, toolchain_digests: dict[Language, str]) -> Any:
        """Send the parts that it lacks, and run the task when it has a free thread."""

        async def submit() -> Any:
            terms = Session.run_task, payload.body, toolchain_digests, list(payload.parts)
            call = pickle.dumps(functools.partial(session.call, self._lease, *terms))
            task = self._client.submit(_call_pickled, call, key=_new_key(), workers=[self.address])
            try:
                return await task
            finally:
                task.release()

        self.tasks += 1
        try:
            while any(self._sent_bytes[key] < part.size for key, part in payload.parts.items()):
                async with self._sending:
                    await self._send_some(payload.parts)
            return await self._answer(submit())
        finally:
            self.tasks -= 1

    async def _send_some(self, parts: dict[str, Blob]) -> None:
        """Send about a page of what the worker lacks, so that no message holds a large part."""
        pages: list[Page] = []
        room_bytes = PAGE_BYTES
        for digest, part in parts.items():
            if room_bytes > 0 and (offset := self._sent_bytes[digest]) < part.size:
                is_last = offset + PAGE_BYTES >= part.size
                pages.append(Page(digest, offset, part.slice(offset, PAGE_BYTES), is_last))
                room_bytes -= len(pages[-1].data)
        if pages:
            await self.ask(Session.store, pages)
            self._sent_bytes.update({page.digest: PAGE_BYTES for page in pages})

    async def _call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Call a function on the worker. A spare thread unpickles it, which may import cpjudge."""
        call = pickle.dumps(functools.partial(function, *arguments))
        return await self._run(asyncio.to_thread, _call_pickled, call)

    async def _run(self, function: Callable[..., Any], *arguments: object) -> Any:
        """Call a function on the worker's event loop, without queueing it as a task."""
        return (await self._client.run(function, *arguments, workers=[self.address]))[self.address]

    async def _answer(self, request: Awaitable[bytes]) -> Any:
        """The value that the session answers with. Raises its error, or LostError."""
        asking: asyncio.Future[Any] = asyncio.ensure_future(request)
        try:
            await asyncio.wait([asking, self.lost], return_when=asyncio.FIRST_COMPLETED)
            # `cancel` succeeds only if there is no answer yet, so the worker was lost first.
            if asking.cancel() or asking.cancelled():
                raise ConnectionError("it left the cluster")
            value, error = pickle.loads(asking.result())
            if isinstance(error, CancelledError):
                raise ConnectionError("its session ended")
        except JudgeError:
            raise
        except Exception as failure:
            self.mark_lost()
            reason = str(failure).partition("\n")[0] or type(failure).__name__
            raise LostError(f"{self.address}: {reason}") from None
        if isinstance(error, JudgeError | OSError):
            raise JudgeError(f"on the worker {self.address}: {error}")
        if error:
            raise error
        return value


def _new_key() -> str:
    return f"cpjudge-{os.urandom(16).hex()}"
