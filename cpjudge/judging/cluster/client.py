"""The judge's connection to a scheduler. All that it uses of Dask's client is here."""

from __future__ import annotations

import asyncio
import contextlib
import errno
import logging
import os
import pickle
import re
import socket
import ssl
import threading
import warnings
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

import distributed

from cpjudge.errors import JudgeError
from cpjudge.execution.builds import Settings
from cpjudge.judging.cluster import session
from cpjudge.judging.cluster.release import disagreement

T = TypeVar("T")

_CONNECT_S = 3
_HANDSHAKE_S = 2
_PROBE_S = 1
_CLOSE_S = 0.3
_ADDRESS = r"(?:(?:tcp|tls|wss?)://)?[^\s/]+:([0-9]{1,5})/?"
_TLS_SETTINGS = "distributed.comm.tls.ca-file, .client.cert and .client.key"


class RemoteCall:
    """Unpickling this makes the call, so a scheduler can pass it on without importing it."""

    def __init__(self, function: Callable[..., object], *arguments: object) -> None:
        self._call = function, arguments

    def __reduce__(self) -> tuple[Any, ...]:
        return self._call


class SchedulerClient:
    """Dask's client on a thread of its own. Any thread may call these, and none of them blocks."""

    def __init__(self, address: str) -> None:
        if not (parts := re.fullmatch(_ADDRESS, address)) or int(parts[1]) > 65535:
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

    def submit(self, worker: str, call: RemoteCall) -> Future[Any]:
        """Make the call as a Dask task, which waits for a free thread."""
        request = pickle.dumps(call)

        async def submit() -> Any:
            key = f"cpjudge-{os.urandom(16).hex()}"
            task = self._client.submit(pickle.loads, request, key=key, workers=[worker])
            try:
                return await task
            finally:
                task.release()

        return self._start(submit())

    def ask(self, worker: str, call: RemoteCall) -> Future[Any]:
        """Make the call at once, on a spare thread, however busy the worker's own are."""
        return self._start(self._run(worker, asyncio.to_thread, pickle.loads, pickle.dumps(call)))

    def open_session(self, worker: str, lease: str, settings: Settings) -> Future[bytes]:
        """Put the key `lease` on the worker until `release`, and open a session that ends with it.

        Neither step needs one of the worker's threads, which another judge may hold for minutes.
        """

        async def open_session() -> Any:
            placed = await self._client.scatter({lease: 0}, workers=[worker], direct=False)
            self._leases[lease] = placed[lease]
            return await self._run(worker, session.start_session, lease, pickle.dumps(settings))

        return self._start(open_session())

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

    async def _run(self, worker: str, function: Callable[..., object], *arguments: object) -> Any:
        return (await self._client.run(function, *arguments, workers=[worker]))[worker]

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
            async with asyncio.timeout(_CONNECT_S + _HANDSHAKE_S):
                # An older scheduler rejects a newer client's greeting, but still tells its version.
                with contextlib.suppress(TypeError):
                    await self._client
                versions = await self._client.scheduler.versions()
        except Exception as error:
            raise JudgeError(await _why_unreachable(self.address, error)) from None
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
    of_dask = [name for name in logging.root.manager.loggerDict if name.startswith("distributed")]
    for name in (*of_dask, "tornado", "tornado.application", "asyncio"):
        logging.getLogger(name).handlers = [logging.NullHandler()]
        logging.getLogger(name).propagate = False
    warnings.filterwarnings("ignore", module=r"distributed\b")


async def _why_unreachable(address: str, error: Exception) -> str:
    start = f"cannot reach a scheduler at {address}"
    if "SSLContext" in str(error):
        return f"{start}: no certificate is set. Give Dask the settings {_TLS_SETTINGS}."
    if "encryption required" in str(error):
        return f"{start}: Dask's settings require encryption. Start the address with tls://"
    if isinstance(error, FileNotFoundError | PermissionError | ssl.SSLError):
        return f"{start}: cannot load a certificate ({error}). Check Dask's {_TLS_SETTINGS}."
    if obstacle := await _obstacle(address):
        return f"{start}: {obstacle}. Check the address, and that `dask scheduler` runs there."
    if address.startswith("tls://"):
        return (
            f"{start}: the port is open, but no TLS session comes of it. Check that the scheduler "
            f"uses TLS, and that one authority signed both certificates ({_TLS_SETTINGS})."
        )
    return (
        f"{start}: the port is open, but it does not answer as a scheduler. Check the port, and "
        "start the address with tls:// if the scheduler uses TLS."
    )


async def _obstacle(address: str) -> str:
    """What stops a plain connection, if anything. Dask reports all such faults as a timeout."""
    name, _, port = address.rpartition("/")[2].rpartition(":")
    try:
        async with asyncio.timeout(_PROBE_S):
            _, writer = await asyncio.open_connection(name.strip("[]"), int(port))
    except TimeoutError:
        return "the host does not answer"
    except (socket.gaierror, UnicodeError):
        return "the host's name is unknown"
    except OSError as error:  # With no number, each of the host's addresses failed.
        return os.strerror(error.errno or errno.ECONNREFUSED).lower()
    writer.close()
    return ""
