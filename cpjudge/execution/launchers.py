"""The judge's end of a launcher: starting it, asking for a run, and reading its report."""

from __future__ import annotations

import _socket
import contextlib
import marshal
import os
import site
import struct
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, cast

from cpjudge.blob import CHUNK_BYTES, Blob
from cpjudge.execution.environment import Variables, usual_environment
from cpjudge.execution.launcher import system, wire
from cpjudge.files import remove_folder, temporary_folders, working_folder
from cpjudge.model import MIB, Execution, StopReason

if TYPE_CHECKING:
    from cpjudge.execution.sandbox import Mounts, Sandbox

START_SCRIPT = str(Path(__file__).with_name("launcher") / "start.py")
# An argument that starts so names a path in the scratch folder, if the request collects files.
SCRATCH = "\0scratch/"
_LONGEST_HEADER_BYTES = 300  # A file's size, and a name of up to 255 bytes.


class LaunchError(Exception):
    """A program could not be run, through no fault of its own. The text says why."""


class LauncherDiedError(LaunchError):
    """The launcher ended without a report."""


class View(NamedTuple):
    """What a launcher's programs can reach outside a sandbox, if the answers are kept from them."""

    shown: tuple[str, ...] = ()  # Folders that they need, which may lie among the hidden ones.
    is_one_of_passes: bool = False  # They must leave nothing outside the launcher's own folder.
    new_home: bool = False  # HOME is that folder. A version manager needs the real one.


class Profile(NamedTuple):
    """What is fixed when a launcher starts. Programs with equal profiles share a launcher."""

    stack_mib: int
    python: str = ""  # The interpreter to keep warm, if any.
    preload: tuple[str, ...] = ()
    env: Variables = ()
    piped: bool = False  # A warm interpreter remembers what kind of files its streams were.
    role: str = ""  # Tells apart two launchers that must run at the same time.
    mounts: Mounts | None = None
    view: View | None = None
    most_runs: int | None = None  # After this many, it is replaced.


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
    env: Variables = ()
    folder: str = ""  # Where it runs; by default the launcher's scratch folder.
    script: tuple[str, bytes] | None = None  # A path and source to run in a warm fork.
    collect: tuple[str, ...] = ()  # Files to fetch from the scratch folder afterwards.
    link_from: str = ""  # A folder whose entries the scratch folder gets links to.
    input_name: str = ""  # A file in the scratch folder that gets a copy of stdin.
    output_name: str = ""  # One that replaces stdout, if the program makes it.
    unpack_from: str = ""  # A file with an earlier run's `WHOLE_FOLDER`, to start from.


class Launcher:
    """Runs one program at a time. Only `hang_up` may be called from another thread."""

    def __init__(
        self, profile: Profile, sandbox: Sandbox | None, passed: Variables, answers: Sequence[str]
    ) -> None:
        """Start the process. Its programs get the variables `passed`, and cannot open `answers`."""
        self.spent = False  # It must not be used again.
        self.runs = 0  # How many programs it has started, to compare with `Profile.most_runs`.
        self._release = contextlib.ExitStack()
        self._socket, theirs = _socket.socketpair()
        interpreter = [profile.python] if profile.python else [sys.executable, "-I", "-S"]
        if sandbox and profile.mounts:
            from cpjudge.execution.sandbox import SCRATCH_FOLDER

            self.scratch = SCRATCH_FOLDER
            prefix, environment = self._release.enter_context(sandbox.confining(profile.mounts))
        else:
            own = working_folder()  # So the folder above the scratch folder is new too.
            self._release.callback(remove_folder, own)
            self.scratch = f"{own}/scratch"
            os.mkdir(self.scratch)
            prefix, environment = [], usual_environment()
            # Python finds the user's packages by HOME, unless PYTHONUSERBASE says where they are.
            if profile.view and profile.view.new_home:
                environment = {"PYTHONUSERBASE": site.getuserbase(), **environment, "HOME": own}
        environment |= {"LC_ALL": "C.UTF-8", "PYTHONDONTWRITEBYTECODE": "1", **dict(passed)}
        environment["TMPDIR"] = self.scratch
        # The stack's room is laid out at exec, so a shell sets the limit, in KiB, before it.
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
        if view := profile.view:
            all_working_folders = str(Path(self.scratch).parents[1])  # The folder above `own`.
            hidden = {*answers, *temporary_folders(), all_working_folders}
            writes_anywhere = not view.is_one_of_passes
            terms = list(hidden), list(view.shown), writes_anywhere
            self._tell(wire.CONFINE, marshal.dumps(terms, wire.MARSHAL_VERSION))

    def fileno(self) -> int:
        return self._socket.fileno()

    def start(self, request: Request, files: Sequence[int]) -> None:
        """Start a program. `files` are its stdin, its stdout, and one for each name to collect.

        With such files for several runs, it goes on to the next while they end quickly.
        """
        self.runs += 1
        arguments = list(request.arguments)
        if request.collect:
            arguments = [word.replace(SCRATCH, self.scratch + "/") for word in arguments]
        fields = request._asdict() | {"arguments": arguments, "bounds": request.bounds._asdict()}
        message = wire.frame(wire.RUN, marshal.dumps(fields, wire.MARSHAL_VERSION))
        # The open files travel beside the message, as ancillary data.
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
        """The program's report, with the content of the file `stdout` if that is given.

        A file longer than `most_bytes` is cut to one chunk. None answers `ask_when_idle`, or
        stands for a further run that was left out.
        """
        try:
            kind, body = wire.receive(self.fileno(), most_bytes=2 * wire.STDERR_BYTES)
        except EOFError:
            self.spent = True
            said = self._wait_for_exit().decode(errors="replace").strip().splitlines()
            reason = said[-1] if said else "it was killed"
            raise LauncherDiedError(f"the launcher died ({reason})") from None
        if kind in (wire.IDLE, wire.NOT_RUN):
            return None
        if kind == wire.FAILED:
            raise LaunchError(f"the system could not start {os.fsdecode(body)}")
        status, stop, cpu_s, wall_s, starved_s, size, peak_bytes, is_upper_bound, self.spent = (
            wire.REPORT.unpack_from(body)
        )
        output = Blob()
        if stdout is not None:
            size = os.fstat(stdout).st_size
            output = _read_file(stdout, size if size <= most_bytes else min(size, CHUNK_BYTES))
        stopped = cast(StopReason, wire.STOPS[stop])
        memory = peak_bytes / MIB, is_upper_bound
        stderr = body[wire.REPORT.size :]
        return Execution(status, stopped, cpu_s, wall_s, *memory, output, size, stderr, starved_s)

    def hang_up(self) -> None:
        """Make the launcher kill what it is running, and exit."""
        with contextlib.suppress(OSError):
            self._socket.shutdown(_socket.SHUT_RDWR)

    def close(self) -> None:
        """Hang up, and wait until nothing that the launcher started is left."""
        self.hang_up()
        if self.spent:
            from cpjudge.execution.launcher import supervise

            # The watchdog may have died too. Until it is reaped, its id can name no other session.
            self._wait_for_exit()
            supervise.kill(*system.session_members(self._process.pid))
        with self._process:  # Leaving this block closes its pipes and reaps it.
            self._socket.close()
        self._release.close()

    def _wait_for_exit(self) -> bytes:
        """Wait for the end of the launcher's own stderr, which its watchdog holds to the last."""
        assert self._process.stderr is not None
        return self._process.stderr.read()

    def _tell(self, kind: int, body: bytes = b"") -> None:
        with contextlib.suppress(ConnectionError):
            wire.send(self.fileno(), wire.frame(kind, body))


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


def collected_files(request: Request, sinks: Sequence[int]) -> dict[str, Blob]:
    """The requested files that the program wrote, by name.

    The launcher copied each to its sink and added a byte, so an empty sink means an absent file.
    """
    sizes = zip(request.collect, sinks, (os.fstat(fd).st_size for fd in sinks), strict=True)
    return {name: _read_file(fd, size - 1) for name, fd, size in sizes if size}


def file_among(every_file: Blob, names: Sequence[str]) -> Blob | None:
    """The first file with one of these names, out of what collecting `EVERY_FILE` gave."""
    end = 0
    # Each file's bytes follow a header line, `SIZE NAME`.
    while header := every_file.slice(end, _LONGEST_HEADER_BYTES).partition(b"\n")[0]:
        size, _, name = header.partition(b" ")
        start = end + len(header) + 1
        end = start + int(size)
        if os.fsdecode(name) in names:
            offsets = range(start, end, CHUNK_BYTES)
            chunks = [(offset, min(CHUNK_BYTES, end - offset)) for offset in offsets]
            return Blob.of_chunks(every_file.slice(offset, length) for offset, length in chunks)
    return None


def _read_file(fd: int, size: int) -> Blob:
    starts = range(0, size, CHUNK_BYTES)
    return Blob.of_chunks(os.pread(fd, min(CHUNK_BYTES, size - start), start) for start in starts)
