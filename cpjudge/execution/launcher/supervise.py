"""Watching one process tree: its limits, its stderr, and its end."""

import _signal  # type: ignore[import-not-found]  # `signal` would bring in `enum`.
import os
import select
import time

from . import system, wire

_STDERR_START_BYTES = 4096
_CUT_MARK = b"\n[...]\n"
_IDLE_SAMPLES = 5  # In a row, before a tree is reported as blocked.
_LONGEST_SAMPLE_S = 0.25  # A longer wait means that the machine stood still, not the program.
_CPU_CAP_SLACK_S = 5
_DYING_S = 0.0005  # How long killed processes get before they are looked for again.
_SMALL_READ_BYTES = 4096
_GATHER_STDERR_S = 0.0002

descendants = system.Descendants()


class ProcessTree:
    """A started program. Its stdout is the launcher's own, descriptor 1."""

    def __init__(self, pid: int, started: float, stderr: int) -> None:
        self.pid = pid
        self.started = started  # By `time.monotonic`.
        self.stderr = stderr  # The end of its pipe that is read here.
        self.stderr_kept = b""
        self.status: int | None = None  # The main process's, once it has ended.
        self.alone = False  # No descendant is left.
        self.wall_s = 0.0  # Until the main process ended, or was stopped.
        self.reaped_cpu_s = 0.0  # Of the processes that have ended.
        self.sampled_cpu_s = 0.0  # The most that samples have shown, with the living ones too.
        self.last_sum_s = 0.0  # The tree's CPU time at the last sample.
        self.unclaimed_cpu_s: dict[int, float] = {}  # By id, for children that nobody waits for.
        self.largest_process_bytes = 0  # The highest peak of a process that has ended.
        self.sampled_bytes = 0  # The most that samples have shown the whole tree to hold.
        self.last_sum_bytes = 0  # What it held at the last sample.
        self.idle_s = 0.0  # In all, while no process ran or was ready to.
        self.idle_samples = 0  # How many samples in a row have found it so.
        # On a core, or waiting for one. `serve` reports the wait, which is this less the CPU time.
        self.runnable_s = 0.0

    def watch(self, control: int, exits: int, bounds: dict[str, float]) -> str:
        """Wait for the main process to exit, or return the reason for stopping it.

        `control` is the judge's socket, and `exits` is readable when a child has ended.
        """
        sampled = self.started  # When the last sample was taken.
        report_idle = False
        watched = (exits, self.stderr, control)
        while True:
            wait_s = sampled + system.SAMPLE_INTERVAL_S - time.monotonic()
            ready = select.select(watched, (), (), max(wait_s, 0))[0]
            if exits in ready:
                os.read(exits, _SMALL_READ_BYTES)
                self._reap()
                if self.status is not None:
                    return ""
            if self.stderr in ready:
                self._read_stderr()
            if control in ready:
                if wire.receive(control)[0] == wire.STOP:
                    return "asked"
                # The only other message during a run asks to be told when the tree is idle.
                report_idle, self.idle_samples = True, 0
            if wait_s > 0 and ready:  # Woken before the next sample is due.
                continue
            if sampled == self.started:  # The first sample. A shorter run is spared this call.
                system.cap_cpu(self.pid, int(bounds["cpu_s"]) + _CPU_CAP_SLACK_S)
            if reason := self._sample(time.monotonic() - sampled, bounds):
                return reason
            sampled = time.monotonic()
            if report_idle and self.idle_samples >= _IDLE_SAMPLES:
                report_idle = False
                wire.send(control, wire.frame(wire.IDLE))

    def end(self) -> None:
        """Kill and reap whatever is left, and collect the last of stderr."""
        if self.status is None:
            self.wall_s = time.monotonic() - self.started
        while not self.alone:
            kill(-self.pid, *self._survivors())  # A negative id names the whole process group.
            time.sleep(_DYING_S)
            self._reap()
        if not system.LINUX:  # Orphans have moved away there, but may still be in the group.
            kill(-self.pid)
        while select.select((self.stderr,), (), (), 0)[0] and self._read_stderr():
            if not system.LINUX:  # An orphan could go on writing for ever.
                break

    def _survivors(self) -> set[int]:
        """The ids of the descendants that are left.

        Without a subreaper, a child born after the listing would be lost once its parent dies. So
        there the tree is stopped until a listing shows nobody new.
        """
        found: set[int] = set()
        while new := {process.pid for process in descendants.find(self.pid)} - found:
            found |= new
            if system.LINUX:
                break
            kill(*new, number=_signal.SIGSTOP)
        return found

    def _reap(self) -> None:
        """Collect the time and memory of each child that has ended, and the main one's status."""
        while True:
            try:
                pid, status, usage = os.wait4(-1, os.WNOHANG)
            except ChildProcessError:
                self.alone = True
                return
            if not pid:
                return
            self.unclaimed_cpu_s.pop(pid, None)
            self.reaped_cpu_s += usage.ru_utime + usage.ru_stime
            peak_bytes = usage.ru_maxrss * system.MAXRSS_BYTES
            self.largest_process_bytes = max(self.largest_process_bytes, peak_bytes)
            if pid == self.pid and self.status is None:
                self.status = os.waitstatus_to_exitcode(status)
                # For a run that was stopped, `end` has set the time already.
                self.wall_s = self.wall_s or time.monotonic() - self.started

    def _read_stderr(self) -> bool:
        """Read more, keeping only the start and the end. Returns False at the end of file."""
        more = os.read(self.stderr, wire.STDERR_BYTES)
        self.stderr_kept = kept = self.stderr_kept + more
        if len(kept) > wire.STDERR_BYTES:  # A runtime names the exception before its long trace.
            end = kept[_STDERR_START_BYTES + len(_CUT_MARK) - wire.STDERR_BYTES :]
            self.stderr_kept = kept[:_STDERR_START_BYTES] + _CUT_MARK + end
        # The program has printed much, and goes on in small pieces.
        if 0 < len(more) < _SMALL_READ_BYTES < len(self.stderr_kept):
            time.sleep(_GATHER_STDERR_S)  # Waking for each line would cost the program CPU time.
        return bool(more)

    def _sample(self, elapsed_s: float, bounds: dict[str, float]) -> str:
        """Measure the tree. Returns the name of a bound that it has passed, or nothing."""
        tree = descendants.find(self.pid)
        is_runnable = any(map(system.is_runnable, tree))
        if is_runnable:
            self.runnable_s += elapsed_s
        if self._sample_cpu(tree) or is_runnable:
            self.idle_samples = 0
        else:
            self.idle_samples += 1
            self.idle_s += min(elapsed_s, _LONGEST_SAMPLE_S)
        self._sample_memory(tree)
        if self.sampled_bytes > bounds["memory_bytes"]:
            return "memory"
        if os.fstat(1).st_size > bounds["output_bytes"]:
            return "output"
        if self.sampled_cpu_s > bounds["cpu_s"]:
            return "cpu"
        if self.idle_s > bounds["idle_s"]:
            return "idle"
        return "wall" if time.monotonic() - self.started > bounds["wall_s"] else ""

    def _sample_cpu(self, tree: list[system.Process]) -> bool:
        """Update `sampled_cpu_s`. Returns whether any time was used since the last sample."""
        # The time of a child whose parent ignores SIGCHLD is reported to nobody when it exits.
        living = {process.pid for process in tree}
        self.reaped_cpu_s += sum(
            self.unclaimed_cpu_s[pid] for pid in self.unclaimed_cpu_s.keys() - living
        )
        ignoring = {process.pid for process in tree if process.ignores_children}
        self.unclaimed_cpu_s = {
            child.pid: child.cpu_s for child in tree if child.parent in ignoring
        }
        before_s = self.last_sum_s
        self.last_sum_s = self.reaped_cpu_s + sum(process.cpu_s for process in tree)
        # Take the lower of two samples, since a child that is reaped during one may count twice.
        self.sampled_cpu_s = max(self.sampled_cpu_s, min(before_s, self.last_sum_s))
        return self.last_sum_s > before_s

    def _sample_memory(self, tree: list[system.Process]) -> None:
        """Raise `sampled_bytes` to what the tree holds now, if that is more."""
        sizes = [process.resident_bytes for process in tree]
        total = sum(sizes)
        # The plain sum counts shared pages again. The slower count is taken only for a new peak.
        if len(tree) > 1 and total > self.sampled_bytes:
            total = sum(map(system.shared_once_bytes, tree))
        # Take the lower of two samples: between vfork and exec, two processes show one memory.
        self.sampled_bytes = max(self.sampled_bytes, min(total, self.last_sum_bytes), *sizes)
        self.last_sum_bytes = total


def kill(*pids: int, number: int = _signal.SIGKILL) -> None:
    for pid in pids:
        try:
            os.kill(pid, number)
        except (ProcessLookupError, PermissionError):
            continue
