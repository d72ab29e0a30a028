"""The one rule that turns what a process did into a verdict."""

from __future__ import annotations

import itertools
import os
import re
import signal
from typing import NamedTuple

from cpjudge.model import MIB, Case, Execution, Job, Language, Limits, Program, Transcript, Verdict

_SIGNAL_HINTS = {
    "SIGSEGV": "invalid memory access",
    "SIGBUS": "invalid memory access",
    "SIGABRT": "a failed assertion or an uncaught exception",
    "SIGFPE": "integer division by zero",
    "SIGILL": "an illegal instruction, often from a missing return",
    "SIGKILL": "the system may have run out of memory",
}
# The first line of a report, from the undefined-behaviour sanitizer or from AddressSanitizer.
_SANITIZER_REPORT = (
    rb"(?m)^.*: runtime error: (?P<undefined>.*)"
    rb"|ERROR: AddressSanitizer: (?:attempting )?(?P<kind>\S+)"
)
# The place of a runtime error, or of a frame. A frame's function comes first, and may have spaces.
_PLACE = rb"(?m)^(.+?):(\d+):\d+: runtime error: |^ *#\d+ 0x\w+ in (.+?):(\d+)(?::\d+)?$"
_LONGEST_TEXT = 150


class Ruling(NamedTuple):
    """A verdict with its reasons, before a run's figures are added to make a `Result`."""

    verdict: Verdict
    message: str = ""
    difference_at: tuple[int, int] | None = None
    long_message: str = ""
    share: float | None = None
    points: float | None = None
    next_pass: Case | None = None  # The solution must be run again, on this.


NO_ANSWER = Ruling(Verdict.UNCHECKED, "there is no answer to check against")


class Judged(NamedTuple):
    run: Execution
    ruling: Ruling
    transcript: Transcript = ()


def fault_of(run: Execution, limits: Limits, language: Language) -> Ruling | None:
    """How the run failed, whatever it printed. MLE and OLE outrank TLE, which outranks RE."""
    if run.memory_mib > limits.memory_mib and not run.memory_is_upper_bound:
        return Ruling(Verdict.MLE, _memory_used(run, limits))
    if run.stopped == "memory":
        return Ruling(Verdict.MLE, f"stopped at the limit of {limits.memory_mib:g} MiB")
    if run.status and (ruling := _refused_allocation(run, limits, language)):
        return ruling
    if run.stdout_bytes > limits.output_mib * MIB:
        return Ruling(Verdict.OLE, f"printed more than the limit of {limits.output_mib:g} MiB")
    if run.status == -signal.SIGXFSZ:
        return Ruling(Verdict.OLE, "wrote a file far larger than the output limit")
    if run.cpu_s > limits.time_s:
        used = f"stopped after {run.cpu_s:.2f} s" if run.stopped else f"used {run.cpu_s:.3f} s"
        return Ruling(Verdict.TLE, f"{used} of CPU; the limit is {limits.time_s:g} s")
    if run.stopped == "idle":
        return Ruling(
            Verdict.TLE,
            f"idle (asleep or blocked): stopped after {run.wall_s:.1f} s, "
            f"having used {run.cpu_s:.2f} s of CPU",
        )
    if run.stopped:  # It was within its CPU time and not idle, so it was waiting for a core.
        return Ruling(
            Verdict.JE,
            f"the machine is too busy: the program got {run.cpu_s:.2f} s of CPU "
            f"in {run.wall_s:.0f} s",
        )
    return Ruling(Verdict.RE, how_it_ended(run.status)) if run.status else None


def with_likely_cause(wrong: Ruling, run: Execution, limits: Limits, job: Job) -> Ruling:
    """A WA with its likely cause. A thread can die, even of memory, and the program exit with 0."""
    if ruling := _refused_allocation(run, limits, job.program.language):
        return ruling
    if run.stderr and mentions(run.stderr, job.program.language.uncaught):
        return wrong._replace(message=f"{wrong.message}; stderr shows an exception")
    return wrong


def with_remedy(ruling: Ruling, run: Execution, job: Job) -> Ruling:
    """A failure, with last lines on the module or the files that the solution lacks, if any."""
    if not ruling.verdict.failed or ruling.verdict is Verdict.JE:
        return ruling
    from cpjudge.execution import hints

    remedy = ""
    if ruling.verdict is Verdict.RE:
        remedy = hints.for_missing_code(job.program.language, run.stderr)
    if not (remedy or job.rules.interactor):  # An interactive problem cannot have `files:`.
        remedy = hints.for_missing_file(job.program, job.rules.files, run)
    return ruling._replace(message=f"{ruling.message}\n{remedy}") if remedy else ruling


def crash_site(stderr: bytes, program: Program) -> str:
    """A sanitizer's report as `a.cpp:7: heap-buffer-overflow`, with that line; else nothing."""
    if not (report := re.search(_SANITIZER_REPORT, stderr)):
        return ""
    what = (report["undefined"] or report["kind"]).decode(errors="replace")
    what = _SIGNAL_HINTS.get(f"SIG{what}", what)[:_LONGEST_TEXT]  # A sanitizer says `SEGV`.
    from_report = stderr[stderr.rfind(b"\n", 0, report.start()) + 1 :]
    places = [
        (os.fsdecode(path or frame_path), int(line or frame_line))
        for path, line, frame_path, frame_line in re.findall(_PLACE, from_report)
    ]
    # The innermost frame in a source. A header may be a library, whose caller is at fault.
    for (place, number), name in itertools.product(places, program.sources):
        base, lines = os.path.basename(name), dict(program.files)[name].splitlines()
        if re.search(rf"(^|[ /]){re.escape(base)}$", place) and 0 < number <= len(lines):
            code = " ".join(lines[number - 1].decode(errors="replace").split())[:_LONGEST_TEXT]
            return f"{base}:{number}: {what}\n{number} | {code}"
    return ""


def _refused_allocation(run: Execution, limits: Limits, language: Language) -> Ruling | None:
    """MLE, if the runtime said that it ran out of memory."""
    if not mentions(run.stderr, language.out_of_memory):
        return None
    return Ruling(Verdict.MLE, f"an allocation was refused; {_memory_used(run, limits)}")


def how_it_ended(status: int) -> str:
    """Words for a run's status, which is its exit code or minus the signal that ended it."""
    if status >= 0:
        return f"exit code {status}"
    try:
        name = signal.Signals(-status).name
    except ValueError:
        return f"killed by signal {-status}"
    return f"killed by {name}" + (f" ({_SIGNAL_HINTS[name]})" if name in _SIGNAL_HINTS else "")


def mentions(stderr: bytes, patterns: tuple[str, ...]) -> bool:
    return any(re.search(pattern.encode(), stderr, re.MULTILINE) for pattern in patterns)


def _memory_used(run: Execution, limits: Limits) -> str:
    used = f"{run.memory_mib:.0f}"
    if run.memory_is_upper_bound:
        used = f"under {int(run.memory_mib) + 1}"
    elif run.memory_mib > limits.memory_mib >= float(used):
        # Rounding would make it seem to be within the limit.
        used = f"just over {limits.memory_mib:g}"
    return f"peak memory {used} MiB; the limit is {limits.memory_mib:g} MiB"
