"""Calling checkers, validators and interactors by the testlib or the Kattis protocol."""

from __future__ import annotations

import math
import re
import signal

from cpjudge.blob import Blob
from cpjudge.execution.station import Plan, Station, Way
from cpjudge.judging.verdicts import Ruling, fault_of, how_it_ended, mentions
from cpjudge.model import Case, Execution, Limits, Referee, Verdict

_VERDICT_BY_EXIT_CODE = {
    "testlib": {0: Verdict.AC} | dict.fromkeys((1, 2, 4, 8), Verdict.WA),
    "kattis": {42: Verdict.AC, 43: Verdict.WA},
}
_KATTIS_FEEDBACK = ("judgemessage.txt", "teammessage.txt", "judgeerror.txt")
_INTERACTOR_OUTPUT = "interactor.out"
_MESSAGE_BYTES = 2000
# How testlib starts its messages. What follows may quote the solution, tracebacks and all.
_TESTLIB_VERDICTS = (b"ok ", b"wrong answer ", b"wrong output format ", b"unexpected eof ")
_TESTLIB_SCORE = re.compile(rb"^(partially correct \(\d+\)|points [-+.\d])", re.MULTILINE)
_FAILED_ASSERTION = (r"\bAssertionError\b", r"\bAssertion\b.* failed", r"\bassertion\b.* failed")
_PYTHON_ASSERTION = re.compile(
    rb", line (\d+), in .*\n +(assert\b.*)\n(?: +[~^]+\n)?AssertionError(?:: (.*))?\Z"
)


class RefereeError(Exception):
    """A checker, validator or interactor could not give a verdict. Never the solution's fault."""

    def __init__(self, message: str, stderr: bytes = b"") -> None:
        super().__init__(message, stderr)
        self.message = message
        self.stderr = stderr


def referee_limits(limits: Limits) -> Limits:
    """Generous, and never tighter than the solution's."""
    return Limits(max(10.0, 5 * limits.time_s), max(2048.0, limits.memory_mib), 64.0)


def check(station: Station, checker: Referee, case: Case, output: Blob, limits: Limits) -> Ruling:
    plan = _plan(station, checker, "checker", limits)
    given, answer = _lay_out(station, case)
    if checker.protocol == "kattis":
        plan = plan.with_arguments([given, answer, "./", *checker.args], _KATTIS_FEEDBACK)
        run, feedback = station.run_collecting(plan, output)
    else:
        printed = _put(station, "output", output)
        plan = plan.with_arguments([given, printed, answer, *checker.args])
        run, feedback = station.run_collecting(plan, Blob())
    return ruling_of(checker, "checker", run, feedback, limits)


def interactor_plan(station: Station, interactor: Referee, case: Case, limits: Limits) -> Plan:
    plan = _plan(station, interactor, "interactor", limits, piped=True)
    given, answer = _lay_out(station, case)
    if interactor.protocol == "kattis":
        return plan.with_arguments([given, answer, "./", *interactor.args], _KATTIS_FEEDBACK)
    arguments = [given, _INTERACTOR_OUTPUT, answer, *interactor.args]
    return plan.with_arguments(arguments, (_INTERACTOR_OUTPUT,))


def objection(station: Station, validator: Referee, given: Blob, limits: Limits) -> str | None:
    """Why the validator rejects the input; None if it accepts."""
    plan = _plan(station, validator, "validator", limits)
    run = station.run(plan.with_arguments(validator.args), given)
    accepting = 42 if validator.protocol == "kattis" else 0
    # Many validators reject with `assert`, which each language reports as a crash.
    may_have_asserted = run.status != accepting and (
        run.status > 0 or run.status == -signal.SIGABRT
    )
    if may_have_asserted and mentions(run.stderr, _FAILED_ASSERTION):
        return _failed_assertion(run.stderr.strip()[-_MESSAGE_BYTES:])
    _require_ending(validator, "validator", run, referee_limits(limits))
    if run.status == accepting:
        return None
    said = _message(run.stderr, run.stdout.slice(0, _MESSAGE_BYTES))
    if said and run.status not in (0, 42):
        return said
    ending = (
        f"{how_it_ended(run.status)}; by the {validator.protocol} protocol {accepting} is valid"
    )
    return f"{said} ({ending})" if said else ending


def _failed_assertion(stderr: bytes) -> str:
    """Python's traceback becomes one line, so that it does not look like the judge's own crash."""
    match = _PYTHON_ASSERTION.search(stderr)
    if match is None:
        return _message(stderr)
    line, statement, reason = (_message(part or b"") for part in match.groups())
    return f"{reason or f'`{statement}` failed'} (its line {line})"


def ruling_of(
    referee: Referee, role: str, run: Execution, feedback: list[Blob], limits: Limits
) -> Ruling:
    """What a checker or interactor decided. Raises RefereeError if it did not."""
    allowed = referee_limits(limits)
    if role == "interactor":  # The relay limits its time, turn by turn.
        allowed = allowed._replace(time_s=math.inf)
    _require_ending(referee, role, run, allowed)
    who = f"the {role} {referee.program.name}"
    files = feedback if referee.protocol == "kattis" else []
    written = b"\n".join(filter(None, (file.slice(0, _MESSAGE_BYTES).strip() for file in files)))
    said = _message(written, run.stderr, run.stdout.slice(0, _MESSAGE_BYTES))
    # The exit code of a score says nothing: testlib's `_pc(0)` exits as `_ok` does.
    if referee.protocol == "testlib" and _TESTLIB_SCORE.search(run.stderr):
        raise RefereeError(f"{who} gave a score, and scores are not supported: {said}")
    verdict = _VERDICT_BY_EXIT_CODE[referee.protocol].get(run.status)
    if verdict is None:
        codes = "42 accepts, 43 rejects" if referee.protocol == "kattis" else "0 accepts, 1 rejects"
        ending = how_it_ended(run.status)
        if not said.startswith("FAIL"):
            ending += f"; by the {referee.protocol} protocol {codes}"
        raise RefereeError(f"{who} failed ({ending})" + (said and f": {said}"), run.stderr)
    return Ruling(verdict, said or ("" if verdict is Verdict.AC else f"rejected by the {role}"))


def _plan(
    station: Station, referee: Referee, role: str, limits: Limits, piped: bool = False
) -> Plan:
    build = station.build(referee.program)
    if build.state != "ready":
        message = f"the {role} {referee.program.name} cannot be built: {build.message}"
        raise RefereeError(message, build.log)
    limits = referee_limits(limits)
    plan = station.plan(referee.program, limits, Way(referee=True, piped=piped))
    bounds = plan.request.bounds._replace(cpu_s=limits.time_s, idle_s=limits.time_s / 2)
    return plan._replace(request=plan.request._replace(bounds=bounds))


def _require_ending(referee: Referee, role: str, run: Execution, allowed: Limits) -> None:
    """Raise RefereeError unless the program chose its exit code, within its limits."""
    who, language = f"the {role} {referee.program.name}", referee.program.language
    fault = fault_of(run, allowed, language)
    if fault and (fault.verdict is not Verdict.RE or run.status < 0):
        raise RefereeError(f"{who} failed: {fault.message}", run.stderr)
    # An uncaught exception exits with 1 or 2, testlib's WA, or from a second thread with 0, its AC.
    is_deliberate = run.status in (42, 43) or run.stderr.startswith(_TESTLIB_VERDICTS)
    if not is_deliberate and mentions(run.stderr, language.uncaught):
        raise RefereeError(f"{who} crashed ({how_it_ended(run.status)})", run.stderr)


def _lay_out(station: Station, case: Case) -> tuple[str, str]:
    return _put(station, "input", case.input), _put(station, "answer", case.answer or Blob())


def _put(station: Station, name: str, content: Blob) -> str:
    path = station.exchange_folder() / name
    path.unlink(missing_ok=True)  # Truncating in place makes ext4 write the file out.
    with open(path, "xb") as file:
        file.writelines(content.chunks())
    return str(path)


def _message(*candidates: bytes) -> str:
    """The first that is not blank."""
    text = next(filter(None, (candidate.strip() for candidate in candidates)), b"")
    return text[:_MESSAGE_BYTES].decode(errors="backslashreplace")
