"""The launcher's loop: take a request, start the program, report what it did."""

import _signal  # type: ignore[import-not-found]  # `signal` would bring in `enum`.
import _socket
import gc
import marshal
import os
import resource
import sys
import time

from . import supervise, system, warm, wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

_IGNORED_BY_PYTHON = (_signal.SIGPIPE, _signal.SIGXFSZ)
_FILE_SLACK_BYTES = 256 << 20  # Scratch files may exceed the output limit by this much.
_FLOOR_SLACK_BYTES = 1 << 20  # The kernel's counts of resident pages are approximate.
_FD_SPACE = _socket.CMSG_SPACE(4 * 8)


def serve(at_start: set[str]) -> "Callable[[], object]":
    """Serve until the judge hangs up. Returns only in a warm child, with the code to run."""
    _, socket_fd, scratch, mode, *preload = sys.argv
    if os.getpid() == 1:  # In a sandbox, where the kernel ends everything when this process ends.
        system.allow_inspection(False)
        most = resource.getrlimit(resource.RLIMIT_NPROC)[1]
        if most == resource.RLIM_INFINITY or most > system.MOST_CONFINED_TASKS:
            most = system.MOST_CONFINED_TASKS
        resource.setrlimit(resource.RLIMIT_NPROC, (most, most))
    else:
        _fork_below_keeper(int(socket_fd), scratch)
    system.adopt_orphans()
    launcher = Launcher(int(socket_fd), scratch)
    launcher.can_fork = mode == "warm" and warm.prepare(preload, at_start)
    try:
        while (program := launcher.serve_one()) is None:
            pass
    except (EOFError, ConnectionError):
        os._exit(0)
    except BaseException as error:
        os.write(launcher.complaints, f"{type(error).__name__}: {error}".encode())
        os._exit(1)
    return program


def _fork_below_keeper(socket_fd: int, scratch: str) -> None:
    """Go on in a child. The parent stays, to clean up however the child ends."""
    system.adopt_orphans()
    if launcher := os.fork():
        os.close(socket_fd)
        _keep(launcher, scratch)


def _keep(launcher: int, scratch: str) -> "NoReturn":
    for number in (_signal.SIGINT, _signal.SIGTERM, _signal.SIGHUP):
        _signal.signal(number, _signal.SIG_IGN)
    if os.waitpid(launcher, os.WUNTRACED)[1]:  # Killed or stopped, perhaps by its own program.
        while left := supervise.descendants.find():
            supervise.kill(*(process.pid for process in left))
            os.wait()
    try:
        os.rmdir(scratch)
    except OSError:
        sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
        import shutil

        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)


class Launcher:
    def __init__(self, socket_fd: int, scratch: str) -> None:
        self.control = os.dup(socket_fd)  # The judge's number for it may be too high for `select`.
        os.close(socket_fd)
        self.socket = _socket.socket(fileno=self.control)
        self.scratch = scratch
        os.chdir(scratch)
        self.scratch_mode = os.stat(scratch).st_mode
        self.environments: dict[object, dict[bytes, bytes]] = {}
        self.can_fork = False
        self.confined = os.getpid() == 1
        self.complaints = os.dup(2)
        self.null = os.open(os.devnull, os.O_RDWR)
        self.file_limit_bytes = 0
        self.exits, wake = os.pipe()
        os.set_blocking(wake, False)
        _signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        _signal.signal(_signal.SIGCHLD, lambda *_: None)
        _signal.signal(_signal.SIGINT, _signal.default_int_handler)
        _signal.pthread_sigmask(_signal.SIG_SETMASK, ())
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        self.last_fd = wake + 16

    def serve_one(self) -> "Callable[[], object] | None":
        start, ancillary, _, _ = self.socket.recvmsg(wire.HEADER.size, _FD_SPACE)
        kind, body = wire.receive(self.control, start)
        if kind != wire.RUN:  # Meant for a run that has ended since.
            return None
        arguments, limits, environment, folder, digest, collect = marshal.loads(body)
        stdin, stdout, *sinks = memoryview(ancillary[0][2]).cast("i")
        for sink in sinks:
            os.set_inheritable(sink, False)
        loaded = warm.load(arguments[1], digest) if digest and self.can_fork else None
        stderr, stderr_sink = os.pipe()
        for target, fd in enumerate((stdin, stdout, stderr_sink)):
            os.dup2(fd, target)
            os.close(fd)
        self._limit_files(int(limits[4]) + _FILE_SLACK_BYTES)
        started = time.monotonic()
        try:
            if loaded is None:
                pid = self._spawn(arguments, environment, folder)
            else:
                gc.freeze()
                if not (pid := os.fork()):
                    self._leave()
                    return warm.become(loaded, arguments)
        except OSError as error:
            reply = wire.frame(wire.FAILED, os.fsencode(f"{arguments[0]}: {error.strerror}"))
        else:
            run = supervise.Run(pid, started, stderr)
            try:
                stopped = run.watch(self.control, self.exits, limits)
            finally:
                run.end()
            for name, sink in zip(collect, sinks, strict=True):
                _copy_out(name, sink)
            reply = self._report(run, stopped, spawned=loaded is None)
        for target in (0, 1, 2):
            os.dup2(self.null, target)
        for fd in (stderr, *sinks):
            os.close(fd)
        wire.send(self.control, reply)
        return None

    def _spawn(self, arguments: list[str], extra: tuple[tuple[str, str], ...], folder: str) -> int:
        if extra not in self.environments:  # Kept as bytes, which spawning need not encode.
            added = {os.fsencode(name): os.fsencode(value) for name, value in extra}
            self.environments[extra] = {**os.environb, **added}
        environment = self.environments[extra]
        if folder:
            os.chdir(folder)
        try:
            return os.posix_spawn(
                arguments[0], arguments, environment, setpgroup=0, setsigdef=_IGNORED_BY_PYTHON
            )
        finally:
            if folder:
                os.chdir(self.scratch)

    def _leave(self) -> None:
        """In a warm child: undo what makes this process a launcher."""
        os.setpgid(0, 0)
        _signal.set_wakeup_fd(-1)
        _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)
        self.socket.detach()
        os.closerange(3, self.last_fd)
        if self.confined:
            system.allow_inspection(True)

    def _limit_files(self, size_bytes: int) -> None:
        if size_bytes != self.file_limit_bytes:
            self.file_limit_bytes = size_bytes
            hard = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
            if hard != resource.RLIM_INFINITY:
                size_bytes = min(size_bytes, hard)
            resource.setrlimit(resource.RLIMIT_FSIZE, (size_bytes, hard))

    def _report(self, run: supervise.Run, stopped: str, spawned: bool) -> bytes:
        # A spawned child's peak starts from the launcher's own.
        own_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * system.MAXRSS_BYTES
        peak_bytes = max(run.largest_process_bytes, run.sampled_bytes)
        report = wire.REPORT.pack(
            run.status,
            wire.STOPS.index(stopped),
            max(run.reaped_cpu_s, run.sampled_cpu_s),
            run.wall_s,
            peak_bytes,
            spawned and peak_bytes <= own_bytes + _FLOOR_SLACK_BYTES,
            not self._empty_scratch(),
        )
        return wire.frame(wire.DONE, report + run.stderr_kept)

    def _empty_scratch(self) -> bool:
        """Remove plain files. Anything harder is left to the launcher's replacement."""
        try:
            for name in os.listdir(self.scratch):
                os.unlink(name)
            return os.stat(self.scratch).st_mode == self.scratch_mode
        except OSError:
            return False


def _copy_out(name: str, sink: int) -> None:
    """Hand the judge a file that the program wrote in its scratch folder, if it is a plain one."""
    if os.path.isfile(name) and not os.path.islink(name) and os.access(name, os.R_OK):
        with open(name, "rb") as file:
            while chunk := file.read(1 << 16):
                wire.send(sink, chunk)
