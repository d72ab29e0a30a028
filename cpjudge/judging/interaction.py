"""Running a solution against an interactor, with a verdict that does not depend on a race.

The judge relays every byte, and holds back each side's end of file until it knows how the other
ended. So a rejection that comes before the end of file can only be about what the solution said.
"""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.execution.launcher import system
from cpjudge.execution.launchers import read_file
from cpjudge.execution.station import Station, Way
from cpjudge.judging.referees import RefereeError, interactor_plan, ruling_of
from cpjudge.judging.relay import HangError, Relay, Side, Speaker
from cpjudge.judging.verdicts import Ruling, fault_of
from cpjudge.model import MIB, Execution, Job, Language, Limits, Referee, Verdict

_FLUSH_HINT = "both sides are waiting. Did the solution forget to flush its output?"
_LATE_WORDS_HINT = "The interactor printed more as it ended, so check that it flushes too."


class Dialogue(NamedTuple):
    run: Execution  # The solution's; after a JE, with the interactor's stderr.
    ruling: Ruling
    transcript: tuple[tuple[Speaker, bytes], ...]  # Its last turns.
    written: Blob  # The file that a testlib interactor leaves for a checker.


def interact(station: Station, job: Job, referee: Referee, limits: Limits) -> Dialogue:
    """Raises RefereeError if the interactor cannot be started. Its later failures are a JE."""
    name = referee.program.name
    if job.rules.checker and referee.protocol == "kattis":
        raise RefereeError(
            f"the interactor {name} leaves nothing for a checker to read, because it follows the "
            "kattis protocol. Remove 'checker', or use the testlib protocol"
        )
    theirs = interactor_plan(station, referee, job.case, limits)
    ours = station.plan(job.program, limits, Way(piped=True)).with_arguments(job.case.args)
    thinking_s = theirs.request.bounds.cpu_s
    # Its work grows with what the solution asks, so only the solution's wall limit bounds the sum.
    lasting_s = ours.request.bounds.wall_s + theirs.request.bounds.wall_s
    bounds = theirs.request.bounds._replace(cpu_s=lasting_s, wall_s=lasting_s)
    theirs = theirs._replace(request=theirs.request._replace(bounds=bounds))
    with contextlib.ExitStack() as stack:
        files = [system.anonymous_file() for _ in theirs.request.collect]
        for fd in files:
            stack.callback(os.close, fd)
        interactor = Side("interactor", station.launcher(theirs.profile), theirs, files)
        stack.callback(interactor.close)
        solution = Side("solution", station.launcher(ours.profile), ours, [])
        stack.callback(solution.close)
        relay = Relay(solution, interactor, ours.request.bounds.idle_s, thinking_s)

        def feedback() -> list[Blob]:
            return [read_file(fd, os.fstat(fd).st_size) for fd in files]

        def decision() -> Ruling:
            assert interactor.run
            try:
                return ruling_of(referee, "interactor", interactor.run, feedback(), limits)
            except RefereeError as error:
                when = ". The solution's output had ended" if interactor.told_end else ""
                return Ruling(Verdict.JE, error.message + when)

        try:
            ruling = _conduct(relay, limits, job.program.language, decision)
        except HangError:
            ruling = Ruling(Verdict.JE, f"the interactor {name} hangs")
        run, their_run = relay.stop(solution), relay.stop(interactor)
        if ruling.verdict is Verdict.JE:
            run = run._replace(stderr=their_run.stderr)
        return Dialogue(run, ruling, tuple(relay.turns), feedback()[0])


def _conduct(
    relay: Relay, limits: Limits, language: Language, decision: Callable[[], Ruling]
) -> Ruling:
    """A rejection of what was said outranks the solution's fault, which outranks the rest."""
    solution, interactor = relay.solution, relay.interactor

    def rejection() -> Ruling | None:
        ruling = decision() if interactor.run else None
        return ruling if ruling and ruling.verdict is not Verdict.AC else None

    def solution_is_over() -> bool:
        if interactor.run:
            solution.tell_end()
        return bool(solution.run) or solution.said_bytes > limits.output_mib * MIB

    def interactor_has_settled() -> bool:
        if interactor.has_read_everything():
            interactor.ask_when_idle()
        return bool(interactor.run) or interactor.idle

    moved = relay.until(lambda: interactor.run or solution_is_over())
    if interactor.run:
        if rejected := rejection():
            return rejected
        moved = relay.until(solution_is_over)
    fault = _end_solution(relay, limits, language, blocked=not moved)
    if interactor.run:
        return rejection() or fault or decision()
    if fault and moved:
        # Let the interactor judge what was said. If it only waits for more, the fault stands.
        relay.until(interactor_has_settled)
        return rejection() or fault
    said_bytes = interactor.said_bytes
    relay.finish_interactor()
    if fault is None:
        return decision()
    late_words = f" {_LATE_WORDS_HINT}" if interactor.said_bytes > said_bytes else ""
    return fault._replace(message=f"{fault.message}; {_FLUSH_HINT}{late_words}")


def _end_solution(relay: Relay, limits: Limits, language: Language, blocked: bool) -> Ruling | None:
    """Stop the solution if need be, and return its fault."""
    solution = relay.solution
    run = relay.stop(solution)._replace(stdout_bytes=solution.said_bytes)
    solution.run = run = run._replace(stopped="idle") if blocked else run
    fault = fault_of(run, limits, language)
    if fault and fault.verdict is Verdict.JE and relay.is_lively():
        # Asking costs a solution so little CPU that it may never reach its limit.
        message = f"the dialogue had not ended after {relay.turn_count} turns"
        return Ruling(Verdict.TLE, f"{message} and {run.wall_s:.0f} s")
    return fault
