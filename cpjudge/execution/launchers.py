"""The judge's end of a launcher: starting it, asking for a run, and reading its report."""

from __future__ import annotations

import _socket
import contextlib
import marshal
import os
import struct
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from cpjudge.blob import CHUNK_BYTES, Blob
from cpjudge.execution.launcher import supervise, system, wire
from cpjudge.model import MIB, Execution

if TYPE_CHECKING:
    from cpjudge.execution.sandbox import Cell, Sandbox

START_SCRIPT = str(Path(__file__).with_name("launcher") / "start.py")

# Settings of the user's shell that would change a verdict.
_NOT_INHERITED = frozenset(
    {"JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "NODE_OPTIONS", "FORCE_COLOR"}
    | {"CLICOLOR_FORCE", "LANGUAGE", "OLDPWD"}
    | {"MALLOC_TRIM_THRESHOLD_"}  # Dask sets this for its workers, and it slows malloc down.
    | {"NODE_EXTRA_CA_CERTS"}  # Node reads the certificates at each start, on the solution's time.
)
_PYTHON_SETTINGS_KEPT = ("PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONNOUSERSITE")


class LaunchError(Exception):
    """A program could not be run, through no fault of its own. The text says why."""


class LauncherDiedError(LaunchError):
    """The launcher ended without a report."""


class Profile(NamedTuple):
    """What is fixed when a launcher starts. Programs with equal profiles share a launcher."""

    stack_mib: int
    python: str = ""  # The interpreter to keep warm, if any.
    preload: tuple[str, ...] = ()
    env: tuple[tuple[str, str], ...] = ()
    piped: bool = False  # A warm interpreter remembers what kind of files its streams were.
    role: str = ""  # Tells apart two launchers that must run at the same time.
    cell: Cell | None = None


class Bounds(NamedTuple):
    """Where a launcher stops a program."""

    cpu_s: float
    idle_s: float
    wall_s: float
    memory_bytes: float
    output_bytes: float


class Request(NamedTuple):
    arguments: Sequence[str]
    bounds: Bounds
    env: tuple[tuple[str, str], ...] = ()
    folder: str = ""  # Where it runs; by default the launcher's scratch folder.
    warm_digest: str = ""  # Set to fork the warm interpreter for the script `arguments[1]`.
    collect: tuple[str, ...] = ()  # Files to fetch from the scratch folder afterwards.


class Launcher:
    """Runs one program at a time. Only `hang_up` may be called from another thread."""

    def __init__(self, profile: Profile, sandbox: Sandbox | None = None) -> None:
        self.spent = False  # It must not be used again.
        self._release = contextlib.ExitStack()
        self._socket, theirs = _socket.socketpair()
        interpreter = [profile.python] if profile.python else [sys.executable, "-I", "-S"]
        if sandbox and profile.cell:
            self.scratch = sandbox.scratch
            prefix, environment = self._release.enter_context(sandbox.enclosure(profile.cell))
        else:
            self.scratch = private_folder()
            self._release.callback(remove_folder, self.scratch)
            prefix, environment = [], _inherited_environment()
        environment |= {"LC_ALL": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": "1", "TMPDIR": self.scratch}
        # The stack's room is laid out at exec, so the limit has to be set before it.
        shell = ["/bin/sh", "-c", 'ulimit -S -s "$0" && exec "$@"', str(profile.stack_mib * 1024)]
        mode = "warm" if profile.python else "spawn"
        script = [START_SCRIPT, str(theirs.fileno()), self.scratch, mode, *profile.preload]
        streams = subprocess.PIPE if profile.piped else subprocess.DEVNULL
        with contextlib.closing(theirs):
            self._process = subprocess.Popen(
                [*prefix, *shell, *interpreter, *script],
                stdin=streams,
                stdout=streams,
                stderr=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                env=environment | dict(profile.env),
                cwd="/" if prefix else self.scratch,
                start_new_session=True,
            )

    def fileno(self) -> int:
        return self._socket.fileno()

    def start(self, request: Request, files: Sequence[int]) -> None:
        """Start a program. `files` are its stdin, its stdout, and one for each name to collect."""
        fields = (list(request.arguments), tuple(request.bounds), *request[2:])
        message = wire.frame(wire.RUN, marshal.dumps(fields, 2))
        rights = (_socket.SOL_SOCKET, _socket.SCM_RIGHTS, struct.pack(f"{len(files)}i", *files))
        with contextlib.suppress(ConnectionError):  # `receive` reports the death.
            sent = self._socket.sendmsg([message], [rights])
            wire.send(self.fileno(), message[sent:])

    def stop(self) -> None:
        """End the running program. Its report still follows."""
        self._tell(wire.STOP)

    def ask_when_idle(self) -> None:
        """Have `receive` return None once every thread of the running program is blocked."""
        self._tell(wire.REPORT_IDLE)

    def receive(self, stdout: int | None = None, most_bytes: float = 0) -> Execution | None:
        """The program's report, with up to `most_bytes` of the file that was its stdout."""
        try:
            kind, body = wire.receive(self.fileno(), most_bytes=2 * wire.STDERR_BYTES)
        except EOFError:
            self.spent = True
            raise LauncherDiedError(f"the launcher died ({self._last_words()})") from None
        if kind == wire.IDLE:
            return None
        if kind == wire.FAILED:
            raise LaunchError(f"the system could not start {os.fsdecode(body)}")
        status, stop, cpu_s, wall_s, peak, floor, self.spent = wire.REPORT.unpack_from(body)
        size = 0 if stdout is None else os.fstat(stdout).st_size
        kept = size if size <= most_bytes else min(size, CHUNK_BYTES)
        output = Blob() if stdout is None else read_file(stdout, kept)
        stderr = body[wire.REPORT.size :]
        stopped = wire.STOPS[stop]
        return Execution(status, stopped, cpu_s, wall_s, peak / MIB, floor, output, size, stderr)  # type: ignore[arg-type]

    def hang_up(self) -> None:
        """Make the launcher kill what it is running, and exit."""
        with contextlib.suppress(OSError):
            self._socket.shutdown(_socket.SHUT_RDWR)

    def close(self) -> None:
        """Hang up, and wait until nothing that the launcher started is left."""
        self.hang_up()
        if self.spent:
            # The keeper may have died too. Until it is reaped, its id can name no other session.
            self._wait_for_exit()
            supervise.kill(*system.session_members(self._process.pid))
        with self._process:
            self._socket.close()
        self._release.close()

    def _wait_for_exit(self) -> bytes:
        """Wait for the end of the launcher's own stderr, which its keeper holds to the last."""
        assert self._process.stderr is not None
        return self._process.stderr.read()

    def _last_words(self) -> str:
        lines = self._wait_for_exit().decode(errors="replace").strip().splitlines()
        return lines[-1] if lines else "it was killed"

    def _tell(self, kind: int) -> None:
        with contextlib.suppress(ConnectionError):
            wire.send(self.fileno(), wire.frame(kind))


def private_folder() -> str:
    """A new temporary folder that only this user can enter."""
    name = f"cpjudge-{os.urandom(6).hex()}"
    try:
        path = os.path.realpath(os.path.join(os.environ.get("TMPDIR") or "/tmp", name))
        os.mkdir(path, 0o700)
    except OSError:
        import tempfile  # It knows other places to try, but is slow to import.

        path = os.path.realpath(tempfile.mkdtemp(prefix="cpjudge-"))
    return path


def remove_folder(path: str | Path) -> None:
    if os.path.lexists(path):
        import shutil

        shutil.rmtree(path, ignore_errors=True)


def file_holding(content: Blob) -> int:
    """A private copy of `content`, open at its start, so a program cannot damage the original."""
    fd = system.anonymous_file()
    try:
        for chunk in content.chunks():
            wire.send(fd, chunk)
        os.lseek(fd, 0, os.SEEK_SET)
    except BaseException:
        os.close(fd)
        raise
    return fd


def read_file(fd: int, size: int) -> Blob:
    if size <= CHUNK_BYTES:
        return Blob(os.pread(fd, size, 0))
    starts = range(0, size, CHUNK_BYTES)
    return Blob.of_chunks(os.pread(fd, min(CHUNK_BYTES, size - start), start) for start in starts)


def _inherited_environment() -> dict[str, str]:
    return {
        name: value
        for name, value in os.environ.items()
        if name not in _NOT_INHERITED
        and (not name.startswith("PYTHON") or name in _PYTHON_SETTINGS_KEPT)
    }
