"""The pipes between a solution and an interactor, and noticing when neither can go on.

The judge either relays every byte, which gives it a transcript, or joins the two by direct pipes,
which is several times as fast. Either way it holds back the solution's end of file, and neither
side ever gets SIGPIPE.
"""

from __future__ import annotations

import contextlib
import os
import select
import time
from collections import deque
from collections.abc import Callable
from typing import Literal

from cpjudge.execution.launchers import Launcher, Request
from cpjudge.model import Execution

Speaker = Literal["solution", "interactor"]

READ_BYTES = 1 << 16
_POLL_MS = 100
_BACKLOG_BYTES = 1 << 20
_MANY_TURNS = 100  # From this many turns on, the solution counts as one that keeps asking.
_TURNS_KEPT = 200
_TURN_BYTES = 2000


class HangError(Exception):
    """The interactor keeps the run waiting: it works on in silence, or ignores its end of file."""


class TooManyTurnsError(Exception):
    """The dialogue has passed `Relay.most_turns`."""


class Side:
    """One program, and the judge's ends of its pipes."""

    def __init__(self, name: Speaker, launcher: Launcher) -> None:
        self.name = name
        self.launcher = launcher
        self.run: Execution | None = None  # Set once the program has ended.
        self.backlog = bytearray()  # Waiting to be written to its stdin.
        self.output_bytes = 0
        self.ended_with_full_pipe = False  # It left a backlog. interaction.py rules on this.
        self.asked = False  # Its launcher has been asked to report when it is blocked.
        self.idle = False  # That report has come.
        self.stdin_closed = self.stdout_closed = False
        # The judge keeps the reading end open too, so that no writer gets SIGPIPE.
        self.stdin, self.stdin_writer = os.pipe()
        self.stdout_reader = -1  # `start` opens it.

    def start(self, request: Request, files: list[int], direct_to: Side | None) -> None:
        """Start the program. It prints to the stdin of `direct_to`, or else to the judge."""
        if direct_to:
            self.stdout_reader, stdout = os.dup(direct_to.stdin), os.dup(direct_to.stdin_writer)
        else:
            self.stdout_reader, stdout = os.pipe()
            os.set_blocking(self.stdin_writer, False)
        # Waiting for the other side is no fault, so the relay decides what is idle.
        bounds = request.bounds._replace(idle_s=float("inf"))
        try:
            self.launcher.start(request._replace(bounds=bounds), [self.stdin, stdout, *files])
        finally:
            os.close(stdout)

    @property
    def is_flooded(self) -> bool:
        """Whether it has left so much input unread that the other side must wait."""
        return len(self.backlog) >= _BACKLOG_BYTES

    def has_read_everything(self) -> bool:
        return not self.backlog and not _has_data(self.stdin)

    def write_backlog(self) -> None:
        """Write as much of the backlog as its stdin has room for."""
        with contextlib.suppress(BlockingIOError):
            del self.backlog[: os.write(self.stdin_writer, self.backlog)]

    def close_stdin(self) -> bool:
        """Close it once the backlog has been passed on. Returns whether this call did."""
        if self.backlog or self.stdin_closed:
            return False
        self.stdin_closed = True
        os.close(self.stdin_writer)
        return True

    def ask_when_idle(self) -> None:
        """Ask its launcher, once, to report when the program is blocked."""
        if not self.asked and self.run is None:
            self.asked = True
            self.launcher.ask_when_idle()

    def close(self) -> None:
        """Close the judge's ends of the pipes, and give up a launcher that has yet to report."""
        self.backlog.clear()
        self.close_stdin()
        os.close(self.stdin)
        if self.stdout_reader >= 0:
            os.close(self.stdout_reader)
        if self.run is None:  # An error cut the run short, so its report is still to come.
            self.launcher.spent = True
            self.launcher.hang_up()


class Relay:
    """Serves two sides that have started. With `direct`, it reads only what nobody else will."""

    def __init__(
        self,
        solution: Side,
        interactor: Side,
        idle_s: float,
        reply_s: float,
        direct: bool,
        most_turns: float,
    ) -> None:
        self.solution, self.interactor = solution, interactor
        self.idle_s = idle_s  # How long both sides may be blocked.
        self.reply_s = reply_s  # How long the interactor may work without any output.
        self.direct = direct
        self.most_turns = most_turns
        self.turn_count = 0
        # The transcript. A turn is all that one side prints before the other prints again.
        self.turns: deque[tuple[Speaker, bytes]] = deque(maxlen=_TURNS_KEPT)
        self._last_progress = time.monotonic()
        self._unread: tuple[bool, ...] = ()  # Whether each direct pipe held data at the last step.
        if direct:
            solution.close_stdin()  # Only the interactor keeps it open now.

    @property
    def solution_keeps_asking(self) -> bool:
        """Whether the solution has sent many queries. Only a long dialogue gets direct pipes."""
        return self.direct or self.turn_count >= _MANY_TURNS or self.interactor.is_flooded

    def until(self, is_done: Callable[[], object]) -> bool:
        """Relay until `is_done`. Returns False if both sides are blocked for good."""
        solution, interactor = self.solution, self.interactor
        while not is_done():
            if self.turn_count > self.most_turns and not (solution.run or interactor.run):
                raise TooManyTurnsError
            if (silence_s := time.monotonic() - self._last_progress) > self.idle_s:
                solution_waits = solution.idle or solution.run
                if solution_waits and (interactor.idle or interactor.run):
                    # A crash closes stdout too, but one that still waits has closed it on purpose.
                    awaits_reply = solution.stdout_closed and not (solution.run or interactor.run)
                    if not (awaits_reply and interactor.close_stdin()):
                        return False
                    self._note_progress()
                    continue
                # The interactor was asked and has not reported being blocked, so it still works.
                if solution_waits and interactor.asked and silence_s > self.reply_s:
                    raise HangError
                solution.ask_when_idle()
                interactor.ask_when_idle()
            self._step()
            # Once the interactor can say no more, the solution gets its end of file.
            if (interactor.stdout_closed or interactor.run) and solution.close_stdin():
                self._note_progress()
        return True

    def stop(self, side: Side) -> Execution:
        """End a side's program if it still runs, and return its run."""
        if side.run is None:
            side.launcher.stop()
        while side.run is None:
            self._step()
        return side.run

    def finish_interactor(self) -> None:
        """Give it the end of file, and wait for it to exit."""
        interactor = self.interactor

        def has_ended() -> bool:
            interactor.close_stdin()
            return bool(interactor.run)

        self._note_progress()
        if not self.until(has_ended):
            raise HangError

    def _note_progress(self) -> None:
        """Restart the clock on silence, after something that may wake a blocked side."""
        self._last_progress = time.monotonic()
        for side in (self.solution, self.interactor):
            side.asked = side.idle = False

    def _step(self) -> None:
        """Wait briefly, and then pass on any output and take any report from either launcher."""
        pairs = ((self.solution, self.interactor), (self.interactor, self.solution))
        poller = select.poll()
        for side, other in pairs:
            if side.run is None:
                poller.register(side.launcher.fileno(), select.POLLIN)
                # Output is left for a direct pipe's reader, and waits while the other side is
                # flooded. Once that side has ended, it is read so that this one cannot block.
                if not side.stdout_closed and (other.run or not (self.direct or other.is_flooded)):
                    poller.register(side.stdout_reader, select.POLLIN)
                if side.backlog:
                    poller.register(side.stdin_writer, select.POLLOUT)
        ready = dict(poller.poll(_POLL_MS))
        for side, other in pairs:
            if side.stdout_reader in ready:
                self._read_output(side, other)
            if side.launcher.fileno() in ready:
                side.run = side.launcher.receive()  # None is the report that it is blocked.
                side.idle = side.asked  # Progress since the question makes that report stale.
                if side.run:
                    side.ended_with_full_pipe = bool(side.backlog)
                    self._note_progress()
                # Pass on the last output of a side that has ended, since it is polled no more.
                while side.run and not self.direct and _has_data(side.stdout_reader):
                    self._read_output(side, other)
            if other.run or other.stdin_closed:
                other.backlog.clear()
            elif other.backlog:
                other.write_backlog()
        if self.direct and not (self.solution.run or self.interactor.run):
            # All that shows of the traffic is that the pipes fill and empty.
            before, self._unread = self._unread, tuple(_has_data(side.stdin) for side, _ in pairs)
            if before != self._unread:
                self._note_progress()

    def _read_output(self, side: Side, other: Side) -> None:
        """Read what `side` printed. Unless pipes are direct, queue it for `other` and record it."""
        data = os.read(side.stdout_reader, READ_BYTES)
        side.output_bytes += len(data)
        if not data:
            side.stdout_closed = True
            self._note_progress()
        if self.direct or not data:
            return
        other.backlog += data
        if other.run is None:  # Output that nobody can read is no progress.
            self._note_progress()
        if self.turns and self.turns[-1][0] == side.name:
            data = self.turns.pop()[1] + data
        else:
            self.turn_count += 1
        if len(data) > _TURN_BYTES:
            data = b"..." + data[-_TURN_BYTES:]
        self.turns.append((side.name, data))


def _has_data(fd: int) -> bool:
    poller = select.poll()
    poller.register(fd, select.POLLIN)
    return any(events & select.POLLIN for _, events in poller.poll(0))
