"""The launcher's loop: take a request, start the program, report what it did."""

import _signal  # type: ignore[import-not-found]  # `signal` would bring in `enum`.
import _socket
import gc
import marshal
import os
import resource
import stat
import sys
import time

from . import confine, scratch, supervise, system, warm, wire

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_IGNORED_BY_PYTHON = (_signal.SIGPIPE, _signal.SIGXFSZ)
_FILE_SLACK_BYTES = 256 << 20  # Scratch files may exceed the output limit by this much.
_BUILD_FILE_BYTES = 1 << 30  # An array with initial values is stored whole in its program.
_FLOOR_SLACK_BYTES = 1 << 20  # The kernel's counts of resident pages are approximate.
_MOST_FILES = 2 * wire.MOST_RUNS  # That come with one request.
# A request's later runs are left out once it has taken this long, or a run has printed this much.
_LONGEST_REQUEST_S = 0.05
_SMALL_OUTPUT_BYTES = 1 << 13
_FD_SPACE = _socket.CMSG_SPACE(4 * _MOST_FILES)  # A descriptor is a C int, of 4 bytes.

server: "Server"


def serve() -> "Callable[[], object]":
    """Serve until the judge hangs up. Returns only in a warm child, with the code to run."""
    _, socket_fd, folder, mode, *preload = sys.argv
    if os.getpid() == 1:  # In a sandbox, where the kernel ends everything when this process ends.
        system.allow_inspection(False)
        most = system.within_hard_limit(resource.RLIMIT_NPROC, system.MOST_CONFINED_TASKS)
        resource.setrlimit(resource.RLIMIT_NPROC, (most, most))
    else:
        _fork_below_watchdog(int(socket_fd), folder)
    system.adopt_orphans()
    global server  # A fork that freed it would copy its pages.
    server = Server(int(socket_fd), folder)
    if mode == "warm":
        warm.prepare(preload)
    try:
        while (program := server.serve_one()) is None:
            pass
    except (EOFError, ConnectionError):
        os._exit(0)
    except BaseException as error:
        os.write(server.own_stderr, f"{type(error).__name__}: {error}".encode())
        os._exit(1)
    return program


def _fork_below_watchdog(socket_fd: int, folder: str) -> None:
    """Return in a child. The parent waits, and then kills what is left and removes its folders."""
    system.adopt_orphans()
    if not (launcher := os.fork()):
        return
    os.close(socket_fd)
    # The watchdog must outlive the launcher, in order to clean up after it.
    for number in (_signal.SIGINT, _signal.SIGTERM, _signal.SIGHUP):
        _signal.signal(number, _signal.SIG_IGN)
    _, status = os.waitpid(launcher, os.WUNTRACED)
    if status:  # It was killed or stopped, perhaps by its own program.
        while left := supervise.descendants.find():
            supervise.kill(*(process.pid for process in left))
            os.wait()
    own = os.path.dirname(folder)  # The launcher's own folder, which holds the scratch folder.
    try:
        os.rmdir(folder)
        os.rmdir(own)
    except OSError:
        # Files were left, so `shutil` is needed. It must not import from the launcher's folder.
        sys.path[:] = [each for each in sys.path if each != os.path.dirname(__file__)]
        import shutil

        shutil.rmtree(own, ignore_errors=True)
    try:
        os.rmdir(os.path.dirname(own))  # The judge cannot do this if it has been killed.
    finally:
        os._exit(0)


class Server:
    """A launcher's state between runs: its socket, its scratch folder and its signals."""

    def __init__(self, socket_fd: int, folder: str) -> None:
        self.control = os.dup(socket_fd)  # The judge's number for it may be too high for `select`.
        os.close(socket_fd)
        self.socket = _socket.socket(fileno=self.control)
        self.scratch = folder
        os.chdir(folder)
        self.scratch_mode = os.stat(folder).st_mode
        self.environment = dict(os.environb)  # As bytes, which spawning need not encode.
        self.confined = os.getpid() == 1  # It is the first process of a sandbox.
        self.free_files = self._free_files()
        self.own_stderr = os.dup(2)  # Descriptors 0 to 2 are given over to each program in turn.
        self.null = os.open(os.devnull, os.O_RDWR)
        self.exits, wake = os.pipe()  # A byte arrives whenever a child ends.
        os.set_blocking(wake, False)
        _signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
        _signal.signal(_signal.SIGCHLD, lambda *_: None)  # Only a handled signal sends that byte.
        _signal.siginterrupt(_signal.SIGCHLD, False)
        # Programs must not inherit an ignored SIGINT or blocked signals, nor dump core.
        _signal.signal(_signal.SIGINT, _signal.default_int_handler)
        _signal.pthread_sigmask(_signal.SIG_SETMASK, ())
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        # A warm child closes the descriptors below this: the launcher's, and those of a request.
        self.last_fd = wake + _MOST_FILES + 3
        self.replies: list[bytes] = []  # To the request's runs so far. They are sent together.
        self.go_on_until = 0.0  # By `time.monotonic`. No further run of the request starts later.

    def serve_one(self) -> "Callable[[], object] | None":
        """Handle one message. In a warm child, returns the code to run."""
        start, ancillary, _, _ = self.socket.recvmsg(wire.HEADER.size, _FD_SPACE)
        kind, body = wire.receive(self.control, start)
        if kind == wire.CONFINE:
            confine.confine(os.path.dirname(self.scratch), *marshal.loads(body))
            os.chdir(self.scratch)  # Or `..` would lead under a cover.
        if kind != wire.RUN:  # Any other is meant for a run that has ended since.
            return None
        # The fields of the judge's `Request`. A fork that freed them would copy their pages.
        self.request = request = marshal.loads(body)
        # Each run's open files come beside the message: stdin, stdout, and one for each to collect.
        _level, _type, descriptors = ancillary[0]
        files, count = memoryview(descriptors).cast("i"), 2 + len(request["collect"])
        for fd in files:
            os.set_inheritable(fd, False)
        loaded = warm.load(request["script"]) if request["script"] else None
        program = warm.become(loaded, request["arguments"]) if loaded else None
        file_bytes = int(request["bounds"]["output_bytes"]) + _FILE_SLACK_BYTES
        if request["folder"]:  # Only a compiler runs outside the scratch folder.
            file_bytes = _BUILD_FILE_BYTES
        system.set_soft_limit(resource.RLIMIT_FSIZE, file_bytes)
        self.replies, self.go_on_until = [], time.monotonic() + _LONGEST_REQUEST_S
        for at in range(0, len(files), count):
            if at and time.monotonic() > self.go_on_until:
                self.replies.append(wire.frame(wire.NOT_RUN))
                for fd in files[at : at + count]:
                    os.close(fd)
            elif self._run(request, program is None, *files[at : at + count]):
                return program
        wire.send(self.control, b"".join(self.replies))
        return None

    def _run(
        self, request: "dict[str, Any]", spawned: bool, stdin: int, stdout: int, *sinks: int
    ) -> bool:
        """Spawn or fork for one run, and add its reply. Returns True only in the fork."""
        arguments, output_bytes = request["arguments"], request["bounds"]["output_bytes"]
        stderr, stderr_sink = os.pipe()
        for target, fd in enumerate((stdin, stdout, stderr_sink)):
            os.dup2(fd, target)
            os.close(fd)
        scratch.fill(request["link_from"], request["unpack_from"], request["input_name"])
        # A pipe has no size, so its output is measured by the system's count of bytes written.
        piped = stat.S_ISFIFO(os.fstat(1).st_mode)
        written_before = self._bytes_written() if piped else 0
        started = time.monotonic()
        try:
            if spawned:
                pid = self._spawn(arguments, request["env"], request["folder"])
            else:
                gc.freeze()  # The child's garbage collector then skips the launcher's objects.
                if not (pid := os.fork()):
                    self._leave()
                    return True
        except OSError as error:
            reply = wire.frame(wire.FAILED, os.fsencode(f"{arguments[0]}: {error.strerror}"))
            self.go_on_until = 0
        else:
            if piped:  # Then the reader sees the end of file as soon as the program closes it.
                os.dup2(self.null, 1)
            run = supervise.ProcessTree(pid, started, stderr)
            try:
                stopped = run.watch(self.control, self.exits, request["bounds"])
            finally:
                run.end()
            written = self._bytes_written() - written_before if piped else 0
            for name, sink in zip(request["collect"], sinks, strict=True):
                scratch.collect(name, sink)
            if request["output_name"]:
                scratch.replace_stdout(request["output_name"], output_bytes)
            reply = self._report(run, stopped, written, spawned)
        # Let go of the run's files.
        for target in (0, 1, 2):
            os.dup2(self.null, target)
        for fd in (stderr, *sinks):
            os.close(fd)
        self.replies.append(reply)
        return False

    def _spawn(self, arguments: list[str], extra: tuple[tuple[str, str], ...], folder: str) -> int:
        """Start a program in a new process group, with `extra` variables. Returns its id."""
        added = {os.fsencode(name): os.fsencode(value) for name, value in extra}
        environment = self.environment | added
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
        self.socket.detach()  # Or it would later close a descriptor that the program has reused.
        os.closerange(3, self.last_fd)
        if self.confined:
            system.allow_inspection(True)

    def _bytes_written(self) -> int:
        """How much all runs so far have written. Call it only while no program runs."""
        if not self.confined:
            return system.bytes_written()
        system.allow_inspection(True)  # Otherwise the count is hidden.
        count = system.bytes_written()
        system.allow_inspection(False)
        return count

    def _report(
        self, run: supervise.ProcessTree, stopped: str, written: int, spawned: bool
    ) -> bytes:
        """Empty the scratch folder, and pack the reply for a run that has ended."""
        # A spawned child's peak starts from the launcher's own.
        own_bytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * system.MAXRSS_BYTES
        peak_bytes = max(run.largest_process_bytes, run.sampled_bytes)
        cpu_s = max(run.reaped_cpu_s, run.sampled_cpu_s)
        waiting_for_core_s = max(0.0, run.runnable_s - cpu_s)
        is_upper_bound = spawned and peak_bytes <= own_bytes + _FLOOR_SLACK_BYTES
        must_be_replaced = not self._empty_scratch()
        printed_bytes = os.fstat(1).st_size + len(run.stderr_kept)
        if stopped or must_be_replaced or printed_bytes > _SMALL_OUTPUT_BYTES:
            self.go_on_until = 0
        report = wire.REPORT.pack(
            run.status,
            wire.STOPS.index(stopped),
            cpu_s,
            run.wall_s,
            waiting_for_core_s,
            written,
            peak_bytes,
            is_upper_bound,
            must_be_replaced,
        )
        return wire.frame(wire.DONE, report + run.stderr_kept)

    def _free_files(self) -> list[int]:
        """In a sandbox, the free inodes of its other folders. They show if a run left a file."""
        return [os.statvfs(path).f_ffree for path in ("/tmp", "/dev/shm")] if self.confined else []

    def _empty_scratch(self) -> bool:
        """Remove plain files. Returns False if more is amiss, and the launcher must be replaced."""
        try:
            for name in os.listdir():
                os.unlink(name)
            is_in_place = os.getcwd() == self.scratch and self._free_files() == self.free_files
            return is_in_place and os.stat(os.curdir).st_mode == self.scratch_mode
        except OSError:
            return False
