"""The loopback HTTP server that Competitive Companion posts to."""

from __future__ import annotations

import contextlib
import errno
import re
import socket
import socketserver
import threading
from collections.abc import Callable, Iterator
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler

from cpjudge.errors import JudgeError
from cpjudge.model import MIB
from cpjudge.problems.companion import Task, parse_task

# The extension posts to each of these. The last are those of the most used editors' plug-ins.
PORTS = (10043, 1327, 4244, 6174, 10042, 10045, 27121)
MAX_BODY_BYTES = 32 * MIB
_TIMEOUT_S = 10

_EXTENSION = re.compile(r"(chrome|moz|safari-web)-extension://[\w-]+")
_LOOPBACK = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:\d+)?", re.IGNORECASE)


class _Server(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    request_queue_size = 64  # A whole contest arrives at once.
    on_task: Callable[[Task], None]
    on_refusal: Callable[[str], None]
    lock: threading.Lock  # Held around each callback. `listening` sets these three.


class _Server6(_Server):
    address_family = socket.AF_INET6


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = _TIMEOUT_S

    def handle(self) -> None:
        with contextlib.suppress(OSError):  # The extension hangs up after half a second.
            super().handle()

    def do_POST(self) -> None:
        status, reason = self._refusal() or self._receive()
        if reason:
            with self.server.lock:
                self.server.on_refusal(reason)
        body = f"{reason or 'saved'}\n".encode(errors="replace")
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def _refusal(self) -> tuple[HTTPStatus, str] | None:
        """The status and reason that refuse a request, by its headers; None if they are sound.

        A web page cannot hide its Origin, nor send JSON without the consent that we never give.
        """
        origin, length = self.headers["Origin"], self.headers["Content-Length"] or ""
        if origin is not None and not _EXTENSION.fullmatch(origin):
            return HTTPStatus.FORBIDDEN, "it came from a web page, not from the extension"
        if not _LOOPBACK.fullmatch(self.headers["Host"] or "localhost"):
            return HTTPStatus.FORBIDDEN, "it was addressed to another host than localhost"
        if self.headers.get_content_type() != "application/json":
            return HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "its Content-Type is not application/json"
        if not re.fullmatch(r"[0-9]{1,18}", length):
            return HTTPStatus.LENGTH_REQUIRED, "it has no Content-Length"
        if int(length) > MAX_BODY_BYTES:
            return HTTPStatus.REQUEST_ENTITY_TOO_LARGE, f"it is over {MAX_BODY_BYTES // MIB} MiB"
        return None

    def _receive(self) -> tuple[HTTPStatus, str]:
        """Read the problem and pass it on. Returns a status, and the reason if that failed."""
        try:
            task = parse_task(self.rfile.read(int(self.headers["Content-Length"])))
        except ValueError as error:
            return HTTPStatus.BAD_REQUEST, str(error)
        try:
            with self.server.lock:
                self.server.on_task(task)
        except OSError as error:
            return (
                HTTPStatus.INTERNAL_SERVER_ERROR,
                f"it cannot be saved ({error.strerror or error})",
            )
        except JudgeError as error:
            return HTTPStatus.INTERNAL_SERVER_ERROR, f"it cannot be saved ({error})"
        return HTTPStatus.OK, ""

    def log_message(self, format: str, *args: object) -> None:
        """Log nothing: the callbacks say all that a user needs."""


@contextlib.contextmanager
def listening(
    port: int | None, on_task: Callable[[Task], None], on_refusal: Callable[[str], None]
) -> Iterator[int]:
    """Serve in the background, and yield the port. The callbacks run one at a time."""
    servers = _bind(port)
    lock = threading.Lock()
    for server in servers:
        server.on_task, server.on_refusal, server.lock = on_task, on_refusal, lock
        threading.Thread(
            target=server.serve_forever, kwargs={"poll_interval": 0.1}, daemon=True
        ).start()
    try:
        yield servers[0].server_address[1]
    finally:
        for server in servers:
            server.shutdown()
            server.server_close()
        if lock.acquire(timeout=0.5):  # Let a problem that is being saved be saved whole.
            lock.release()


def _bind(wanted: int | None) -> list[_Server]:
    """Servers on the wanted port, or else on the first free one of `PORTS`.

    `localhost` is either of two addresses, so a port is ours only if it is free on both.
    """
    reason = ""
    ports = PORTS if wanted is None else [wanted]
    for port in ports:
        servers: list[_Server] = []
        try:
            servers.append(_Server(("127.0.0.1", port), _Handler))
            servers.append(_Server6(("::1", servers[0].server_address[1]), _Handler))
        except OSError as error:
            # If IPv6 fails for another reason, as on a machine without it, IPv4 alone will do.
            if not servers or error.errno == errno.EADDRINUSE:
                reason = error.strerror or str(error)
                for server in servers:
                    server.server_close()
                continue
        return servers
    which = "any of the extension's ports" if wanted is None else f"port {wanted}"
    raise JudgeError(
        f"cannot listen on {which} ({reason}). Stop what is using it, or choose another with "
        "--port and add that to the extension's custom ports."
    )
