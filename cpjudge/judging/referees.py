"""Calling checkers, validators and interactors by the testlib, Kattis or CMS protocol."""

from __future__ import annotations

import contextlib
import math
import re
import signal
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from cpjudge.blob import Blob
from cpjudge.errors import RefereeError
from cpjudge.execution.executor import Executor, Plan, RunOptions
from cpjudge.execution.launcher.wire import NEXT_INPUT, WHOLE_FOLDER
from cpjudge.execution.launchers import SCRATCH
from cpjudge.judging import scores, testlib
from cpjudge.judging.verdicts import Ruling, fault_of, how_it_ended, mentions
from cpjudge.model import MIB, Case, Execution, Limits, Program, Referee, Verdict

_KATTIS_ACCEPTS, _KATTIS_REJECTS = _KATTIS_EXIT_CODES = 42, 43
_VERDICT_BY_EXIT_CODE = {
    "testlib": {0: Verdict.AC} | dict.fromkeys((1, 2, 4, 8), Verdict.WA),
    "kattis": {_KATTIS_ACCEPTS: Verdict.AC, _KATTIS_REJECTS: Verdict.WA},
    "cms": {0: Verdict.AC},
}
_EXIT_CODE_RULES = {
    "testlib": "0 accepts, 1 rejects",
    "kattis": "42 accepts, 43 rejects",
    "cms": "it prints a score and exits with 0",
}
_KATTIS_FEEDBACK = ("judgemessage.txt", "teammessage.txt", "judgeerror.txt")
INTERACTOR_OUTPUT = "interactor.out"
# A CMS manager reads the input on stdin and prints its score, so its pipes go by other names.
_MANAGER = ("/bin/sh", "-c", f'exec "$@" /dev/fd/3 /dev/fd/4 3<&0 4>&1 <"$0" >{INTERACTOR_OUTPUT}')
_MESSAGE_BYTES = 2000
_FEEDBACK_BYTES = 8 * MIB  # The Kattis format's usual limit.
_FAILED_ASSERTION = (r"\bAssertionError\b", r"\bAssertion\b.* failed", r"\bassertion\b.* failed")
_TRACEBACK = b"Traceback (most recent call last):\n"
# The frames, which are indented, and then the exception.
_PYTHON_ASSERTION = re.compile(rb"((?: .*\n)+)AssertionError(?:: ((?s:.*))|\s*\Z)")
# One frame of a traceback: its path, its line number, and the statement if that is shown.
_FRAME = re.compile(rb'^  File "(.*)", line (\d+).*\n(?: {4}(.*))?', re.MULTILINE)


class _FailedAssertion(RefereeError):
    """A Python checker or interactor ended at an `assert`."""

    reason = ""


def referee_limits(limits: Limits) -> Limits:
    """A referee's limits unless it has its own. They are never tighter than the solution's."""
    return Limits(max(10.0, 5 * limits.time_s), max(2048.0, limits.memory_mib), 64.0)


def check(executor: Executor, checker: Referee, case: Case, output: Blob, limits: Limits) -> Ruling:
    """Have a checker rule on an output. Raises RefereeError if the checker fails.

    A failed `assert` rejects the output, provided that the same checker accepts the answer.
    """

    def on_the_answer() -> Ruling:
        return _ask_checker(executor, checker, case, case.answer or Blob(), limits)

    try:
        ruling = _ask_checker(executor, checker, case, output, limits)
    except _FailedAssertion as failure:
        with contextlib.suppress(RefereeError):
            own = on_the_answer()
            if own.verdict is Verdict.AC or own.share or own.points:
                return Ruling(Verdict.WA, failure.reason)
        raise RefereeError(
            f"the checker {checker.program.name} does not accept the answer itself, so its failed "
            f"assertion is no verdict: {failure.reason}",
            failure.stderr,
        ) from None
    if checker.protocol != "testlib" or ruling.points is None:
        return ruling
    # Points mean little alone, so they are turned into a share by those that the answer gets.
    return scores.beside_the_answer(checker, ruling, on_the_answer())


def _ask_checker(
    executor: Executor, checker: Referee, case: Case, output: Blob, limits: Limits
) -> Ruling:
    """Run the checker once, with the arguments that its protocol calls for."""
    plan = _plan(executor, checker, "checker", limits)
    # After several passes, `checked_input` may hold the case's first input for the checker.
    given = case._replace(input=case.checked_input or case.input)
    input_path, answer_path = _write_case(executor, given)
    if checker.protocol == "kattis":  # SCRATCH stands for its own folder, which takes feedback.
        arguments = [input_path, answer_path, SCRATCH, *checker.args]
        plan, stdin = plan.with_arguments(arguments, _feedback_files(checker)), output
    else:
        paths = [_write(executor, "output", output), answer_path]
        if checker.protocol == "cms":  # It takes the answer before the output.
            paths.reverse()
        arguments = [input_path, *paths, *checker.args]
        plan, stdin = plan.with_arguments(arguments), Blob()
    plan = _with_earlier_files(executor, plan, case)
    run, feedback = _run(executor, checker, "checker", plan, stdin, limits)
    return ruling_of(checker, "checker", case, run, feedback, limits)


def plan_interactor(executor: Executor, interactor: Referee, case: Case, limits: Limits) -> Plan:
    """Write the case's files, and plan the interactor's run with its protocol's arguments."""
    plan = _plan(executor, interactor, "interactor", limits, piped=True)
    input_path, answer_path = _write_case(executor, case)
    if interactor.protocol == "kattis":
        arguments = [input_path, answer_path, SCRATCH, *interactor.args]
        plan = plan.with_arguments(arguments, _feedback_files(interactor))
    elif interactor.protocol == "cms":
        arguments = [*_MANAGER, input_path, *plan.request.arguments, *interactor.args]
        plan = plan.with_request(arguments=arguments, script=None, collect=(INTERACTOR_OUTPUT,))
    else:
        arguments = [input_path, SCRATCH + INTERACTOR_OUTPUT, answer_path, *interactor.args]
        plan = plan.with_arguments(arguments, (INTERACTOR_OUTPUT,))
    return _with_earlier_files(executor, plan, case)


def _feedback_files(referee: Referee) -> tuple[str, ...]:
    return _KATTIS_FEEDBACK + (() if referee.scores == "ignored" else scores.SCORE_FILES)


def _with_earlier_files(executor: Executor, plan: Plan, case: Case) -> Plan:
    """For a case with passes, start the referee among the files that it left, and collect them."""
    if case.referee_files is None:
        return plan
    packed = plan.request.unpack_from
    if case.referee_files.size:
        packed = _write(executor, "files", case.referee_files)
    collect = (*plan.request.collect, NEXT_INPUT, WHOLE_FOLDER)
    return plan.with_request(collect=collect, unpack_from=packed)


def objection(executor: Executor, validator: Referee, given: Blob, limits: Limits) -> str | None:
    """Why the validator rejects the input; None if it accepts."""
    plan = _plan(executor, validator, "validator", limits).with_arguments(validator.args)
    plan = plan.with_request(link_from=_own_files(executor, validator.program))
    run = _run(executor, validator, "validator", plan, given, limits)[0]
    accepting = _KATTIS_ACCEPTS if validator.protocol == "kattis" else 0
    # Many validators reject with `assert`, which each language reports as a crash.
    may_have_crashed = run.status > 0 or run.status == -signal.SIGABRT  # A signal is negative.
    if may_have_crashed and run.status != accepting and mentions(run.stderr, _FAILED_ASSERTION):
        said = _decoded(run.stderr.strip()[-_MESSAGE_BYTES:])
        return _python_assertion(run.stderr, validator.program) or said
    _require_normal_exit(validator, "validator", run, _limits_of(validator, limits))
    if run.status == accepting:
        return None
    message = _decoded(_printed(run)[:_MESSAGE_BYTES])
    if testlib.was_misused(run):
        raise RefereeError(f"the validator {validator.program.name} failed: {message}", run.stderr)
    # 0 or 42 means valid by another protocol, so then the message also names the one in use.
    if message and run.status not in (0, _KATTIS_ACCEPTS):
        return message
    ending = (
        f"{how_it_ended(run.status)}; by the {validator.protocol} protocol {accepting} is valid"
    )
    return f"{message} ({ending})" if message else ending


def _python_assertion(stderr: bytes, program: Program) -> str:
    """A traceback that ends at an `assert`, as a short message with its line. Else nothing."""
    _, is_traceback, last = stderr.rpartition(_TRACEBACK)
    found = _PYTHON_ASSERTION.match(last) if is_traceback else None
    if found is None or not (frames := _FRAME.findall(found[1])):
        return ""
    path, line, statement = map(_decoded, frames[-1])
    reason = _decoded((found[2] or b"")[:_MESSAGE_BYTES])
    reason = reason or (f"`{statement}` failed" if statement else "an assertion failed")
    name = PurePosixPath(path).name
    is_its_own = name == PurePosixPath(program.entry).name
    return f"{reason} (its line {line})" if is_its_own else f"{reason} ({name}, line {line})"


def ruling_of(
    referee: Referee,
    role: str,
    case: Case,
    run: Execution,
    feedback: Mapping[str, Blob],
    limits: Limits,
) -> Ruling:
    """What a checker or interactor decided. Raises RefereeError if it did not."""
    allowed = _limits_of(referee, limits)
    if role == "interactor":  # The relay limits its time, turn by turn, and its output.
        allowed = allowed._replace(time_s=math.inf, output_mib=math.inf)
    _require_normal_exit(referee, role, run, allowed)
    who = f"the {role} {referee.program.name}"
    is_testlib = referee.protocol == "testlib"
    names = (name for name in _KATTIS_FEEDBACK if name in feedback)
    files = [feedback[name].slice(0, _FEEDBACK_BYTES).strip() for name in names]
    whole = b"\n".join(filter(None, files)) or _printed(run)
    message = _decoded(whole[:_MESSAGE_BYTES])
    if is_testlib and referee.args and testlib.took_argument_for_report_file(run):
        raise RefereeError(
            f"{who} uses testlib, which takes an extra argument for the name of a report file. "
            "Remove 'args', or hide them from testlib by passing it an argc of 4"
        )
    gave_score = is_testlib and testlib.gave_score(run)
    verdict = Verdict.AC if gave_score else _VERDICT_BY_EXIT_CODE[referee.protocol].get(run.status)
    if not message and verdict is Verdict.WA:
        message = f"rejected by the {role}"
    quoted = f": {message}" if message else ""
    if verdict is None:
        ending = how_it_ended(run.status)
        if not message.startswith("FAIL"):  # With that word, testlib fails on purpose.
            ending += f"; by the {referee.protocol} protocol {_EXIT_CODE_RULES[referee.protocol]}"
        if is_testlib and run.status in _VERDICT_BY_EXIT_CODE["kattis"]:
            ending += "; for Kattis's, set `protocol: kattis`, or give --checker-protocol kattis"
        raise RefereeError(f"{who} failed ({ending}){quoted}", run.stderr)
    is_cut = not is_testlib and len(whole) > _MESSAGE_BYTES
    ruling = Ruling(verdict, message, long_message=_decoded(whole) if is_cut else "")
    try:
        if gave_score:
            ruling = scores.from_testlib(referee, role, run, message)
        elif referee.protocol == "cms":
            # `_MANAGER` sends an interactor's stdout to this file. A checker has no such file.
            printed = feedback.get(INTERACTOR_OUTPUT, run.stdout)
            ruling = scores.from_cms(referee, run._replace(stdout=printed))
        elif referee.protocol == "kattis" and NEXT_INPUT not in feedback:
            ruling = scores.from_kattis(referee, ruling, feedback)
    except scores.BadScore as fault:
        raise RefereeError(f"{who} {fault}{quoted}", run.stderr) from None
    if NEXT_INPUT not in feedback:
        return ruling
    if ruling.verdict is not Verdict.AC:
        raise RefereeError(f"{who} wrote {NEXT_INPUT}, but did not accept: {message}", run.stderr)
    following = case._replace(input=feedback[NEXT_INPUT], referee_files=feedback[WHOLE_FOLDER])
    return ruling._replace(next_pass=following)


def remember_hang(executor: Executor, referee: Referee, role: str) -> None:
    """Make this referee fail without running for the rest of the command, to save long waits."""
    executor.machine.hung.add((referee.program.digest, role))


def require_runtime(executor: Executor, referee: Referee, run: Execution, limits: Limits) -> None:
    """Raise LaunchError if the referee's runtime cannot start, which looks like a rejection."""
    # Only a referee that has started would exit with 42 or 43.
    if run.status not in _KATTIS_EXIT_CODES:
        executor.require_runtime(referee.program, _limits_of(referee, limits), run)


def _limits_of(referee: Referee, limits: Limits) -> Limits:
    """The referee's own limits where it has any, given the solution's `limits`."""
    usual = referee_limits(limits)
    return usual._replace(
        time_s=referee.time_s or usual.time_s, memory_mib=referee.memory_mib or usual.memory_mib
    )


def _plan(
    executor: Executor, referee: Referee, role: str, limits: Limits, piped: bool = False
) -> Plan:
    """Build a referee and plan its run. Raises RefereeError if it cannot be built, or has hung."""
    who = f"the {role} {referee.program.name}"
    build = executor.build(referee.program)
    if build.state != "ready":
        raise RefereeError(f"{who} cannot be built: {build.message}", build.log)
    if (referee.program.digest, role) in executor.machine.hung:
        raise RefereeError(f"{who} was not run, because it hung on another case")
    limits = _limits_of(referee, limits)
    plan = executor.plan(referee.program, limits, RunOptions(referee=True, piped=piped))
    return plan.with_bounds(cpu_s=limits.time_s, idle_s=limits.time_s / 2)


def _run(
    executor: Executor, referee: Referee, role: str, plan: Plan, stdin: Blob, limits: Limits
) -> tuple[Execution, dict[str, Blob]]:
    """Run a checker or validator. Returns the run, and the files collected from its folder."""
    run, feedback = executor.run_collecting(plan, stdin)
    if run.stopped in ("cpu", "idle"):
        remember_hang(executor, referee, role)
    require_runtime(executor, referee, run, limits)
    return run, feedback


def _require_normal_exit(referee: Referee, role: str, run: Execution, allowed: Limits) -> None:
    """Raise RefereeError unless the program chose its exit code, within its limits."""
    who, language = f"the {role} {referee.program.name}", referee.program.language
    fault = fault_of(run, allowed, language)
    # `fault_of` calls any exit code but 0 an RE. For a referee, only a signal (below 0) is one.
    if fault and (fault.verdict is not Verdict.RE or run.status < 0):
        raise RefereeError(f"{who} failed: {fault.message}", run.stderr)
    stderr = testlib.without_message(run)
    # After a failed `assert`, Python exits with 1, or with 0 if that was in a second thread.
    if run.status in (0, 1) and (reason := _python_assertion(stderr, referee.program)):
        failure = _FailedAssertion(f"{who} crashed at an assertion: {reason}", run.stderr)
        failure.reason = reason
        raise failure
    # An uncaught exception exits with 1 or 2, which look like WA, or in a second thread with 0.
    if run.status not in _KATTIS_EXIT_CODES and mentions(stderr, language.uncaught):
        raise RefereeError(f"{who} crashed ({how_it_ended(run.status)})", run.stderr)


def _own_files(executor: Executor, program: Program) -> str:
    """A folder with a copy of the program's files; empty for a program of one file."""
    if len(program.files) == 1:
        return ""
    built = Path(str(executor.build(program).values["binary"]))
    if built.is_dir():  # A package's `build` script has run in this copy.
        return str(built)
    copy = executor.exchange_folder() / program.digest
    if not copy.exists():
        for name, data in program.files:
            # A borrowed file is not the program's own, so a sandbox does not get it.
            if not (executor.machine.sandbox and name in program.borrowed):
                (copy / name).parent.mkdir(parents=True, exist_ok=True)
                (copy / name).write_bytes(data)
    # The files' root is above the program's folder if it uses a header from outside.
    above = PurePosixPath(program.entry).parents
    return str(copy / next((folder for folder in above if folder.name == program.name), ""))


def _write_case(executor: Executor, case: Case) -> tuple[str, str]:
    return _write(executor, "input", case.input), _write(executor, "answer", case.answer or Blob())


def _write(executor: Executor, name: str, content: Blob) -> str:
    """Put a file where referees can read it, and return its path."""
    path = executor.exchange_folder() / name
    path.unlink(missing_ok=True)  # Truncating in place makes ext4 write the file out.
    with open(path, "xb") as file:
        file.writelines(content.chunks())
    return str(path)


def _printed(run: Execution) -> bytes:
    """What a referee said: its stderr with testlib's verdict moved first, or else its stdout."""
    debug, verdict = testlib.split_at_verdict(run)
    return (verdict + debug).strip() or run.stdout.slice(0, _FEEDBACK_BYTES).strip()


def _decoded(text: bytes) -> str:
    return text.strip().decode(errors="backslashreplace")
