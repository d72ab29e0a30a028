"""Connecting to a scheduler, or saying why that cannot be done."""

from __future__ import annotations

import asyncio
import contextlib
import errno
import logging
import os
import re
import socket
import ssl
import warnings
from typing import Any

import distributed

from cpjudge.errors import JudgeError
from cpjudge.judging.cluster.release import disagreement

_CONNECT_S = 3
_HANDSHAKE_S = 2
_PROBE_S = 1
_CLOSE_S = 0.3
_LAST_PORT = 65535
# It matches HOST:PORT, with or without a scheme. The group is the port.
_ADDRESS = r"(?:(?:tcp|tls|wss?)://)?[^\s/]+:([0-9]{1,5})"
_TLS_SETTINGS = "distributed.comm.tls.ca-file, .client.cert and .client.key"


async def connect(address: str) -> Any:
    """Connect a Dask client on the running event loop. Raises JudgeError with a remedy."""
    if not (parts := re.fullmatch(_ADDRESS, address)) or int(parts[1]) > _LAST_PORT:
        raise JudgeError(
            f"'{address}' is not a scheduler's address. Give the one that `dask scheduler` "
            "prints, such as tcp://HOST:8786."
        )
    _silence_dask()
    client_class: Any = distributed.Client
    client = None
    try:
        try:
            client = client_class(
                address,
                asynchronous=True,
                set_as_default=False,
                direct_to_workers=False,
                name="cpjudge",
                timeout=_CONNECT_S,
            )
            version = await asyncio.wait_for(_version(client), _CONNECT_S + _HANDSHAKE_S)
        except Exception as error:
            raise JudgeError(await _why_unreachable(address, error)) from None
        if difference := disagreement({"distributed": version}):
            raise JudgeError(f"the scheduler at {address} {difference}")
    except BaseException:
        if client is not None:
            await disconnect(client)
        raise
    return client


async def _version(client: Any) -> str:
    """Finish connecting, and return the scheduler's version of `distributed`."""
    # An older scheduler rejects a newer client's greeting, but still tells its version.
    with contextlib.suppress(TypeError):
        await client
    return str((await client.scheduler.versions())["packages"]["distributed"])


async def disconnect(client: Any) -> None:
    with contextlib.suppress(Exception):  # The connection ends with the process anyway.
        if client.status == "running":
            await asyncio.wait_for(client.close(), _CLOSE_S)
    client.status = "closed"  # Or it tries again, noisily, when it is collected.


def _silence_dask() -> None:
    """Turn off Dask's logs and warnings. The judge reports each fault once, in its own words."""
    of_dask = [name for name in logging.root.manager.loggerDict if name.startswith("distributed")]
    for name in (*of_dask, "tornado", "tornado.application", "asyncio"):
        logging.getLogger(name).handlers = [logging.NullHandler()]
        logging.getLogger(name).propagate = False
    warnings.filterwarnings("ignore", module=r"distributed\b")


async def _why_unreachable(address: str, error: Exception) -> str:
    """A message with the likely cause of Dask's `error`, and a remedy."""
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
            # An IPv6 address is written in brackets.
            _, writer = await asyncio.open_connection(name.strip("[]"), int(port))
    except TimeoutError:
        return "the host does not answer"
    except (socket.gaierror, UnicodeError):
        return "the host's name is unknown"
    except OSError as error:  # With no number, each of the host's addresses failed.
        return os.strerror(error.errno or errno.ECONNREFUSED).lower()
    writer.close()
    return ""
