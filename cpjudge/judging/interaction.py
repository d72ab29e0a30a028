"""Running a solution against an interactor, with a verdict that does not depend on a race.

The judge relays every byte, and holds back each side's end of file until it knows how the other
ended. So a rejection that comes before the end of file can only be about what the solution said.
"""

from __future__ import annotations

import contextlib
import os
import select
import time
from collections import deque
from collections.abc import Callable
from typing import Literal, NamedTuple

from cpjudge.blob import Blob
from cpjudge.execution.launcher import system
from cpjudge.execution.launchers import Launcher, read_file
from cpjudge.execution.station import Plan, Station
from cpjudge.judging.referees import RefereeError, interactor_plan, ruling_of
from cpjudge.judging.verdicts import Ruling, fault_of
from cpjudge.model import Execution, Job, Limits, Referee, Verdict

Speaker = Literal["solution", "interactor"]

_BACKLOG_BYTES = 1 << 20
_TURNS_KEPT = 200
_TURN_BYTES = 2000
_FLUSH_HINT = "both sides are waiting. Did the solution forget to flush its output?"


class Dialogue(NamedTuple):
    run: Execution  # The solution's.
    ruling: Ruling
    transcript: tuple[tuple[Speaker, bytes], ...]  # Its last turns.
    written: Blob  # The file that a testlib interactor leaves for a checker.


class _Side:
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


class _Relay:
    def __init__(self, solution: _Side, interactor: _Side, silence_s: float) -> None:
        self.solution, self.interactor = solution, interactor
        self.silence_s = silence_s
        self.last_word = time.monotonic()
        self.turns: deque[tuple[Speaker, bytes]] = deque(maxlen=_TURNS_KEPT)

    def until(self, is_done: Callable[[], object]) -> bool:
        """Relay until `is_done`. Returns False if both sides are blocked for good."""
        sides = (self.solution, self.interactor)
        while not is_done():
            if time.monotonic() - self.last_word > self.silence_s:
                if all(side.idle or side.run for side in sides):
                    return False
                for side in sides:
                    side.ask_when_idle()
            self._step()
        return True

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
                while side.run and self._hear(side, other):
                    pass
            if other.run or other.told_end:
                other.backlog.clear()
            elif other.backlog:
                with contextlib.suppress(BlockingIOError):
                    del other.backlog[: os.write(other.inbox, other.backlog)]

    def _hear(self, side: _Side, other: _Side) -> bool:
        try:
            said = os.read(side.outbox, 1 << 16)
        except BlockingIOError:
            return False
        other.backlog += said
        side.said_bytes += len(said)
        self.last_word = time.monotonic()
        side.asked = side.idle = other.asked = other.idle = False
        if self.turns and self.turns[-1][0] == side.name:
            said = self.turns.pop()[1] + said
        self.turns.append((side.name, said[-_TURN_BYTES:]))
        return True


def interact(station: Station, job: Job, referee: Referee, limits: Limits) -> Dialogue:
    """Raises RefereeError if the interactor fails."""
    theirs = interactor_plan(station, referee, job.case, limits)
    ours = station.plan(job.program, limits, piped=True).with_arguments(job.case.args)
    # It may work as long as the dialogue lasts, which the solution's wall limit bounds.
    lasting = ours.request.bounds.wall_s + theirs.request.bounds.wall_s
    bounds = theirs.request.bounds._replace(wall_s=lasting)
    theirs = theirs._replace(request=theirs.request._replace(bounds=bounds))
    with contextlib.ExitStack() as stack:
        files = [system.anonymous_file() for _ in theirs.request.collect]
        for fd in files:
            stack.callback(os.close, fd)
        interactor = _Side("interactor", station.launcher(theirs.profile), theirs, files)
        stack.callback(interactor.close)
        solution = _Side("solution", station.launcher(ours.profile), ours, [])
        stack.callback(solution.close)
        relay = _Relay(solution, interactor, ours.request.bounds.idle_s)

        def feedback() -> list[Blob]:
            return [read_file(fd, os.fstat(fd).st_size) for fd in files]

        def decision() -> Ruling:
            assert interactor.run
            return ruling_of(referee, "interactor", interactor.run, feedback(), limits)

        try:
            ruling = _conduct(relay, job, limits, decision, ours.request.bounds.output_bytes)
        except _HangError:
            raise RefereeError(f"the interactor {referee.program.name} hangs") from None
        for side in (solution, interactor):
            _stop(relay, side)
        assert solution.run
        return Dialogue(solution.run, ruling, tuple(relay.turns), feedback()[0])


class _HangError(Exception):
    """The interactor stays blocked even after its input has ended."""


def _conduct(
    relay: _Relay, job: Job, limits: Limits, decision: Callable[[], Ruling], most_bytes: float
) -> Ruling:
    solution, interactor = relay.solution, relay.interactor

    def solution_is_over() -> bool:
        if interactor.run:
            solution.tell_end()
        return bool(solution.run) or solution.said_bytes > most_bytes

    moved = relay.until(lambda: interactor.run or solution_is_over())
    if interactor.run:
        if decision().verdict is not Verdict.AC:
            return decision()
        moved = relay.until(solution_is_over)
    run = _stop(relay, solution)._replace(stdout_bytes=solution.said_bytes)
    solution.run = run = run if moved else run._replace(stopped="idle")
    fault = fault_of(run, limits, job.program.language)
    if interactor.run:
        return fault if fault and decision().verdict is Verdict.AC else decision()
    if fault and moved:
        # Let the interactor judge what was said. If it only waits for more, the fault stands.
        def has_settled() -> bool:
            if not interactor.backlog:
                interactor.ask_when_idle()
            return bool(interactor.run) or interactor.idle

        relay.until(has_settled)
        return decision() if interactor.run and decision().verdict is not Verdict.AC else fault

    def has_ended() -> bool:
        interactor.tell_end()
        return bool(interactor.run)

    relay.last_word, interactor.asked, interactor.idle = time.monotonic(), False, False
    if not relay.until(has_ended):
        raise _HangError
    if fault is None:
        return decision()
    return fault._replace(message=f"{fault.message}; {_FLUSH_HINT}")


def _stop(relay: _Relay, side: _Side) -> Execution:
    if side.run is None:
        side.launcher.stop()
    while side.run is None:
        side.idle = False
        relay.until(lambda: side.run)
    return side.run
