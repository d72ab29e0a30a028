"""Passing bytes between a solution and an interactor, and noticing when neither can go on."""

from __future__ import annotations

import contextlib
import os
import select
import time
from collections import deque
from collections.abc import Callable
from typing import Literal

from cpjudge.execution.launchers import Launcher
from cpjudge.execution.station import Plan
from cpjudge.model import Execution

Speaker = Literal["solution", "interactor"]

_BACKLOG_BYTES = 1 << 20
_MANY_TURNS = 100
_TURNS_KEPT = 200
_TURN_BYTES = 2000


class HangError(Exception):
    """The interactor keeps the run waiting: it works on in silence, or ignores its end of file."""


class Side:
    """One program, and the judge's ends of its two pipes."""

    def __init__(self, name: Speaker, launcher: Launcher, plan: Plan, files: list[int]) -> None:
        self.name = name
        self.launcher = launcher
        self.run: Execution | None = None
        self.backlog = bytearray()  # Waiting to be written to its stdin.
        self.said_bytes = 0
        self.asked = self.idle = self.told_end = False
        self.stdin, self.inbox = os.pipe()
        self.outbox, self.stdout = os.pipe()
        os.set_blocking(self.inbox, False)
        os.set_blocking(self.outbox, False)
        # Waiting for the other side is no fault, so the relay decides what is idle.
        bounds = plan.request.bounds._replace(idle_s=float("inf"))
        launcher.start(plan.request._replace(bounds=bounds), [self.stdin, self.stdout, *files])

    def tell_end(self) -> None:
        """Close its stdin, once all that was said has been passed on."""
        if not self.backlog and not self.told_end:
            self.told_end = True
            os.close(self.inbox)

    def has_read_everything(self) -> bool:
        poller = select.poll()
        poller.register(self.stdin, select.POLLIN)
        return not self.backlog and not poller.poll(0)

    def ask_when_idle(self) -> None:
        if not self.asked and self.run is None:
            self.asked = True
            self.launcher.ask_when_idle()

    def close(self) -> None:
        self.backlog.clear()
        self.tell_end()
        for fd in (self.stdin, self.stdout, self.outbox):
            os.close(fd)
        if self.run is None:  # An error cut the run short, so its report is still to come.
            self.launcher.spent = True
            self.launcher.hang_up()


class Relay:
    def __init__(self, solution: Side, interactor: Side, idle_s: float, thinking_s: float) -> None:
        self.solution, self.interactor = solution, interactor
        self.idle_s = idle_s  # How long both sides may be blocked.
        self.thinking_s = thinking_s  # How long the interactor may work without a word.
        self.last_progress = time.monotonic()
        self.turn_count = 0
        self.last_turn = self.last_progress  # When the latest began.
        self.turns: deque[tuple[Speaker, bytes]] = deque(maxlen=_TURNS_KEPT)

    def is_lively(self) -> bool:
        """Whether the sides have taken many turns, and were still doing so just now."""
        return self.turn_count >= _MANY_TURNS and time.monotonic() - self.last_turn < self.idle_s

    def until(self, is_done: Callable[[], object]) -> bool:
        """Relay until `is_done`. Returns False if both sides are blocked for good."""
        while not is_done():
            if (silence_s := time.monotonic() - self.last_progress) > self.idle_s:
                solution_waits = self.solution.idle or self.solution.run
                if solution_waits and (self.interactor.idle or self.interactor.run):
                    return False
                if solution_waits and self.interactor.asked and silence_s > self.thinking_s:
                    raise HangError
                self.solution.ask_when_idle()
                self.interactor.ask_when_idle()
            self._step()
        return True

    def stop(self, side: Side) -> Execution:
        if side.run is None:
            side.launcher.stop()
        while side.run is None:
            self._step()
        return side.run

    def finish_interactor(self) -> None:
        """Give it the end of file, and wait for it to exit."""
        interactor = self.interactor

        def has_ended() -> bool:
            interactor.tell_end()
            return bool(interactor.run)

        self._note_progress()
        if not self.until(has_ended):
            raise HangError

    def _note_progress(self) -> None:
        """Something happened that may wake a blocked side."""
        self.last_progress = time.monotonic()
        for side in (self.solution, self.interactor):
            side.asked = side.idle = False

    def _step(self) -> None:
        pairs = ((self.solution, self.interactor), (self.interactor, self.solution))
        poller = select.poll()
        for side, other in pairs:
            if side.run is None:
                poller.register(side.launcher.fileno(), select.POLLIN)
                if len(other.backlog) < _BACKLOG_BYTES or other.run:
                    poller.register(side.outbox, select.POLLIN)
                if side.backlog:
                    poller.register(side.inbox, select.POLLOUT)
        ready = dict(poller.poll(100))
        for side, other in pairs:
            if side.outbox in ready:
                self._hear(side, other)
            if side.launcher.fileno() in ready:
                side.run = side.launcher.receive()
                side.idle = side.asked
                if side.run:
                    self._note_progress()
                while side.run and self._hear(side, other):
                    pass
            if other.run or other.told_end:
                other.backlog.clear()
            elif other.backlog:
                with contextlib.suppress(BlockingIOError):
                    del other.backlog[: os.write(other.inbox, other.backlog)]

    def _hear(self, side: Side, other: Side) -> bool:
        try:
            said = os.read(side.outbox, 1 << 16)
        except BlockingIOError:
            return False
        other.backlog += said
        side.said_bytes += len(said)
        if other.run is None:  # Talking to nobody is no progress.
            self._note_progress()
        if self.turns and self.turns[-1][0] == side.name:
            said = self.turns.pop()[1] + said
        else:
            self.turn_count += 1
            self.last_turn = time.monotonic()
        if len(said) > _TURN_BYTES:
            said = b"..." + said[-_TURN_BYTES:]
        self.turns.append((side.name, said))
        return True
