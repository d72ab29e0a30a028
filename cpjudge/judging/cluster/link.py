"""The judge's connection to a scheduler. All that it uses of Dask's client is here."""

from __future__ import annotations

import asyncio
import contextlib
import logging
import os
import pickle
import re
import threading
import warnings
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

import distributed

from cpjudge.errors import JudgeError
from cpjudge.judging.cluster import host
from cpjudge.judging.cluster.release import disagreement

T = TypeVar("T")

_CONNECT_S = 4
_CLOSE_S = 0.3
_ADDRESS = r"(?:(?P<scheme>\w+)://)?[^\s/]+:\d{1,5}/?"
_TLS_SETTINGS = "distributed.comm.tls.ca-file, .client.cert and .client.key"


class Call:
    """Unpickling this makes the call, so a scheduler can pass it on without importing it."""

    def __init__(self, function: Callable[..., object], *arguments: object) -> None:
        self._call = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call


class Link:
    """Dask's client on a thread of its own. Any thread may call these, and none of them blocks."""

    def __init__(self, address: str) -> None:
        if not re.fullmatch(_ADDRESS, address):
            raise JudgeError(
                f"'{address}' is not a scheduler's address. Give the one that `dask scheduler` "
                "prints, such as tcp://HOST:8786."
            )
        self.address = address.rstrip("/")
        _silence_dask()
        self._client: Any = None
        self._leases: dict[str, Any] = {}
        self._loop = asyncio.new_event_loop()
        threading.Thread(target=self._loop.run_forever, name="cpjudge-dask", daemon=True).start()

    def connect(self) -> Future[None]:
        return self._start(self._connect())

    def threads_by_worker(self) -> Future[dict[str, int]]:
        async def ask() -> dict[str, int]:
            if self._client.status != "running":
                raise ConnectionError
            return dict(await self._client.nthreads())

        return self._start(ask())

    def submit(self, worker: str, call: Call, lease: str = "") -> Future[Any]:
        """Make the call as a Dask task. Naming it as a `lease` keeps the task until `release`."""
        request = pickle.dumps(call)

        async def submit() -> Any:
            key = lease or f"cpjudge-{os.urandom(16).hex()}"
            task = self._client.submit(pickle.loads, request, key=key, workers=[worker])
            if lease:
                self._leases[lease] = task
                return await task
            try:
                return await task
            finally:
                task.release()

        return self._start(submit())

    def ask(self, worker: str, call: Call) -> Future[Any]:
        """Make the call at once, however busy the worker's threads are."""
        request = pickle.dumps(call)

        async def ask() -> Any:
            return (await self._client.run(host.answer_aside, request, workers=[worker]))[worker]

        return self._start(ask())

    def release(self, lease: str) -> None:
        def release() -> None:
            if (task := self._leases.pop(lease, None)) is not None:
                task.release()

        self._loop.call_soon_threadsafe(release)

    def close(self) -> None:
        with contextlib.suppress(Exception):  # The connection ends with the process anyway.
            self._start(self._close()).result(_CLOSE_S)

    def _start(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def _connect(self) -> None:
        try:
            client_class: Any = distributed.Client
            self._client = client_class(
                self.address,
                asynchronous=True,
                set_as_default=False,
                direct_to_workers=False,
                name="cpjudge",
                timeout=_CONNECT_S,
            )
            async with asyncio.timeout(2 * _CONNECT_S):
                await self._client
                versions = await self._client.scheduler.versions()
        except Exception as error:
            raise JudgeError(_why_unreachable(self.address, error)) from None
        if difference := disagreement({"distributed": versions["packages"]["distributed"]}):
            raise JudgeError(f"the scheduler at {self.address} {difference}")

    async def _close(self) -> None:
        try:
            if self._client is not None and self._client.status == "running":
                await self._client.close()
        finally:
            if self._client is not None:
                self._client.status = "closed"  # Or it tries again, noisily, when it is collected.
            others = asyncio.all_tasks() - {asyncio.current_task()}
            for task in others:
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)
            self._loop.call_later(_CLOSE_S, self._loop.stop)


def _silence_dask() -> None:
    """Whatever goes wrong is reported once, in the judge's own words."""
    for name in ("distributed", "tornado", "asyncio"):
        logging.getLogger(name).handlers = [logging.NullHandler()]
        logging.getLogger(name).propagate = False
    warnings.filterwarnings("ignore", module=r"distributed\b")


def _why_unreachable(address: str, error: BaseException) -> str:
    cause = error
    while cause.__cause__:
        cause = cause.__cause__
    text = str(cause).partition("\n")[0]
    start = f"cannot reach a scheduler at {address}"
    if "ConnectionRefused" in text or isinstance(cause, ConnectionRefusedError):
        return f"{start}: the connection was refused. Check the address, or start: dask scheduler"
    if "SSLContext" in text:
        return f"{start}: no certificate is set. Give Dask the settings {_TLS_SETTINGS}."
    if "encryption required" in text:
        return f"{start}: Dask's settings require encryption. Start the address with tls://"
    reason = re.sub(r"^in <.*?>: ", "", text).rstrip(".") or "it does not answer"
    if address.startswith("tls://"):
        return f"{start} ({reason}). Check the address, and Dask's settings {_TLS_SETTINGS}."
    return f"{start} ({reason}). Check the address, which starts with tls:// if it uses TLS."
