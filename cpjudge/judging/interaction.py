"""Running a solution against an interactor, with a verdict that does not depend on a race.

1. The judge relays every byte, and keeps the transcript. Most dialogues end here.
2. One that proves long starts again over direct pipes, where the judge costs it no time.
3. If that run fails, it is relayed to its end for the transcript. Its failure stands even if this
   run passes, unless only the relay can tell: whether it is stuck, or how much it printed.

In each run, the interactor gets the solution's end of file only once the judge knows how the
solution ended. So a rejection that comes before it can only be about what the solution said.
"""

from __future__ import annotations

import contextlib
import math
import os
from collections.abc import Callable
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import RefereeError
from cpjudge.execution.executor import Executor, RunOptions
from cpjudge.execution.launcher import system
from cpjudge.execution.launchers import collected_files
from cpjudge.judging import referees
from cpjudge.judging.relay import HangError, Relay, Side, TooManyTurnsError
from cpjudge.judging.verdicts import Judged, Ruling, fault_of
from cpjudge.model import MIB, Execution, Job, Language, Limits, Referee, Verdict

_MOST_RELAYED_TURNS = 2000  # They take about 50 ms.
_BUSY_SHARE = 0.2  # A machine is busy if the two sides wait for a core this much of the time.
_FLUSH_HINT = "both sides are waiting. Did the solution forget to flush its output?"
_UNREAD_HINT = "it does not read the interactor's replies"
_LATE_OUTPUT_HINT = "The interactor printed more as it ended, so check that it flushes too."


class _Dialogue(NamedTuple):
    judged: Judged  # The run is the solution's. Its stdout is the file of a testlib interactor.
    is_stuck: bool  # The interactor hung, or both sides waited.


def interact(
    executor: Executor,
    job: Job,
    limits: Limits,
    options: RunOptions,
    check_file: Callable[[Execution], Judged | None],
) -> Judged:
    """Judge a solution against the job's interactor. Raises RefereeError if that cannot start.

    `check_file` judges the file that the interactor wrote, and may lower the interactor's ruling.
    """
    referee = job.rules.interactor
    assert referee
    if job.rules.checker and referee.protocol != "testlib":
        raise RefereeError(
            f"the interactor {referee.program.name} leaves nothing for a checker to read, because "
            f"it follows the {referee.protocol} protocol. Remove 'checker', or use the testlib "
            "protocol"
        )

    def attempt(direct: bool = False, most_turns: float = math.inf) -> _Dialogue:
        """Run the dialogue, and then check the interactor's file unless it rejected the run."""
        dialogue = executor.retrying(
            lambda: _run_both(executor, job, referee, limits, options, direct, most_turns)
        )
        run, ruling, transcript = dialogue.judged
        checked = check_file(run) if _earned(ruling) else None
        # The interactor's own score stands unless the check gives less.
        if checked is None or (ruling.share and _earned(checked.ruling) >= _earned(ruling)):
            return dialogue
        return dialogue._replace(judged=checked._replace(transcript=transcript))

    if job.keep_output:  # The transcript is wanted, and only a relayed run has one.
        return attempt().judged
    # These are the three steps in the module's docstring.
    with contextlib.suppress(TooManyTurnsError):
        return attempt(most_turns=_MOST_RELAYED_TURNS).judged
    direct, is_stuck = attempt(direct=True)
    # A run that used up its time on the clock is not repeated through the slower relay.
    if not direct.ruling.verdict.failed or direct.run.stopped == "wall":
        return direct
    relayed = attempt().judged
    in_doubt = is_stuck or direct.ruling.verdict is Verdict.OLE
    return relayed if in_doubt or relayed.ruling.verdict is direct.ruling.verdict else direct


def _earned(ruling: Ruling) -> float:
    """The part of the case's points that the ruling does not deny."""
    return 1.0 if ruling.verdict is Verdict.AC else (ruling.share or 0.0)


def _run_both(
    executor: Executor,
    job: Job,
    referee: Referee,
    limits: Limits,
    options: RunOptions,
    direct: bool,
    most_turns: float,
) -> _Dialogue:
    """Run the solution and the interactor once, over direct pipes or through the judge.

    Raises TooManyTurnsError if a relayed dialogue takes more than `most_turns`.
    """
    interactor_plan = referees.plan_interactor(executor, referee, job.case, limits)
    plan = executor.plan(job.program, limits, options._replace(piped=True))
    plan = plan.with_arguments(job.case.args)
    reply_s = interactor_plan.request.bounds.cpu_s  # How long it may work without any output.
    # More queries mean more work, so the interactor may last as long as the solution does.
    total_s = plan.request.bounds.wall_s + interactor_plan.request.bounds.wall_s
    request = interactor_plan.with_bounds(cpu_s=total_s, wall_s=total_s).request
    with contextlib.ExitStack() as stack:
        files = [system.anonymous_file() for _ in request.collect]
        for fd in files:
            stack.callback(os.close, fd)
        interactor = Side("interactor", executor.launcher(interactor_plan.profile))
        stack.callback(interactor.close)
        solution = Side("solution", executor.launcher(plan.profile))
        stack.callback(solution.close)
        interactor.start(request, files, solution if direct else None)
        solution.start(plan.request, [], interactor if direct else None)
        relay = Relay(solution, interactor, plan.request.bounds.idle_s, reply_s, direct, most_turns)

        def decision() -> Ruling:
            """The ruling of the interactor, which has ended. Its own failure is a JE."""
            assert interactor.run
            written = collected_files(request, files)
            try:
                return referees.ruling_of(
                    referee, "interactor", job.case, interactor.run, written, limits
                )
            except RefereeError as error:
                when = ". The solution's output had ended" if interactor.stdin_closed else ""
                return Ruling(Verdict.JE, error.message + when)

        hung = False
        try:
            ruling = _decide(relay, limits, job.program.language, decision)
        except HangError:
            hung, ruling = True, Ruling(Verdict.JE, f"the interactor {referee.program.name} hangs")
            if not direct:
                referees.remember_hang(executor, referee, "interactor")
        except TooManyTurnsError:
            relay.stop(solution)
            relay.stop(interactor)
            raise
        run, interactor_run = relay.stop(solution), relay.stop(interactor)
        if referee.protocol == "testlib":
            written = collected_files(request, files)
            run = run._replace(stdout=written.get(referees.INTERACTOR_OUTPUT, Blob()))
        if ruling.verdict is Verdict.JE:
            run = run._replace(stderr=interactor_run.stderr)
    referees.require_runtime(executor, referee, interactor_run, limits)
    executor.require_runtime(job.program, limits, run)
    return _Dialogue(Judged(run, ruling, tuple(relay.turns)), hung or run.stopped == "idle")


def _decide(
    relay: Relay, limits: Limits, language: Language, decision: Callable[[], Ruling]
) -> Ruling:
    """Relay the dialogue to its end, and rule on it. `decision` reads the interactor's ruling.

    A rejection of what was said outranks the solution's fault, which outranks the rest.
    """
    solution, interactor = relay.solution, relay.interactor

    def rejection() -> Ruling | None:
        ruling = decision() if interactor.run else None
        return ruling if ruling and not _earned(ruling) else None

    def solution_is_over() -> bool:
        return bool(solution.run) or solution.output_bytes > limits.output_mib * MIB

    def interactor_has_settled() -> bool:
        if interactor.has_read_everything():
            interactor.ask_when_idle()
        return bool(interactor.run) or interactor.idle

    # This is False once both sides are blocked for good.
    is_live = relay.until(lambda: interactor.run or solution_is_over())
    if interactor.run:
        # If it had no end of file yet, a rejection can only be about what the solution said.
        if not interactor.stdin_closed and (rejected := rejection()):
            return rejected
        is_live = relay.until(solution_is_over)
    ignores_replies = solution.is_flooded  # Ending the solution clears this, so read it first.
    fault = _end_solution(relay, limits, language, blocked=not is_live)
    if fault and interactor.stdin_closed and not is_live:  # It closed stdout, and then slept.
        return fault
    if interactor.run:
        return rejection() or fault or decision()
    if fault is None:
        relay.finish_interactor()
        return decision()
    if solution.run and solution.run.stopped == "wall" and fault.verdict is Verdict.JE:
        return _unfinished(relay)
    if is_live:
        try:  # Let the interactor judge what was said. If it only waits for more, the fault stands.
            relay.until(interactor_has_settled)
        except HangError:
            if not interactor.backlog:  # Otherwise it is only far behind.
                raise
        return rejection() or fault
    # From here on both sides were blocked, and all that is left is to choose the hint.
    if ignores_replies:
        return fault._replace(message=f"{fault.message}; {_UNREAD_HINT}")
    output_bytes = interactor.output_bytes
    relay.finish_interactor()  # One that does not end now was not waiting for the solution.
    late_output = f" {_LATE_OUTPUT_HINT}" if interactor.output_bytes > output_bytes else ""
    return fault._replace(message=f"{fault.message}; {_FLUSH_HINT}{late_output}")


def _end_solution(relay: Relay, limits: Limits, language: Language, blocked: bool) -> Ruling | None:
    """Stop the solution if need be, and return its fault."""
    solution = relay.solution
    run = relay.stop(solution)
    # Over direct pipes, the only count is the launcher's, which includes stderr and files.
    # Only a long dialogue gets such pipes, so the solution has printed at least one byte.
    printed = solution.output_bytes
    if relay.direct:
        printed = max(printed, run.stdout_bytes, 1)
    solution.run = run._replace(stdout_bytes=printed, stopped="idle" if blocked else run.stopped)
    return fault_of(solution.run, limits, language)


def _unfinished(relay: Relay) -> Ruling:
    """Whose fault it is that time on the clock ran out before the solution's CPU time did."""
    keeps_asking = relay.solution_keeps_asking
    both_pipes_full = relay.solution.ended_with_full_pipe and bool(relay.interactor.backlog)
    run, interactor_run = relay.stop(relay.solution), relay.stop(relay.interactor)
    message = (
        f"the dialogue had not ended after {run.wall_s:.0f} s, in which the solution used "
        f"{run.cpu_s:.2f} s of CPU and the interactor {interactor_run.cpu_s:.2f} s"
    )
    if both_pipes_full:  # Over plain pipes it would be stuck, however quiet the machine.
        return Ruling(Verdict.TLE, f"{message}; {_UNREAD_HINT}")
    is_busy = run.starved_s + interactor_run.starved_s > _BUSY_SHARE * run.wall_s
    # Asking costs a solution so little CPU that it may never reach its limit.
    if keeps_asking and (not is_busy or interactor_run.cpu_s > relay.reply_s):
        return Ruling(Verdict.TLE, message)
    cause = "the machine is too busy" if is_busy else "the interactor is slow, or a side sleeps"
    return Ruling(Verdict.JE, f"{cause}: {message}")
