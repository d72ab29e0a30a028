"""Judging one run of a solution: start it, apply the verdict rule, and check its output."""

from __future__ import annotations

import errno
import itertools
import math
import os
import re
from collections.abc import Sequence

from cpjudge.blob import Blob
from cpjudge.errors import RefereeError
from cpjudge.execution.executor import Executor, Plan, RunOptions
from cpjudge.judging.compare import Difference, compare
from cpjudge.judging.mismatch import token_around
from cpjudge.judging.verdicts import NO_ANSWER, Judged, Ruling, fault_of, with_likely_cause
from cpjudge.model import (
    MIB,
    Case,
    Comparison,
    Execution,
    Job,
    Limits,
    Rules,
    SeveralAnswers,
    Verdict,
)

_LARGEST_UNORDERED_MIB = 16  # Its items take many times that in memory.
_SMALL_INPUT_BYTES = 1 << 16  # Copying one for a run that is then left out costs little.
_FULL_DISK_BYTES = 64 * MIB
_SCRATCH_STEP_MIB = 64  # Each size of scratch folder takes a sandbox of its own.
_TOLERANCES = ("1e-6", "1e-5", "1e-4", "1e-3")  # A larger error is a wrong result.
_TOKEN_BYTES = 400
# It matches a decimal point or an exponent between digits.
_HAS_DECIMALS = rb"\d\.\d|\d[eE][-+]?\d"


def judge_run(
    executor: Executor, job: Job, limits: Limits, options: RunOptions, run: Execution | None = None
) -> Judged:
    """Run the solution once, unless `run` is that run, and rule on it.

    `limits` include its language's allowance.
    """
    if job.rules.interactor:
        from cpjudge.judging.interaction import interact

        return interact(
            executor, job, limits, options, lambda run: _check_file(executor, job, run, limits)
        )
    run = run or executor.run(_plan_for(executor, job, limits, options), job.case.input)
    fault = fault_of(run, limits, job.program.language)
    if fault is None or fault.verdict is Verdict.RE:
        # This raises if the language's runtime cannot start, which would look like a crash.
        executor.require_runtime(job.program, limits, run)
    if fault and fault.verdict is Verdict.RE and _disk_filled_up(executor, run):
        fault = Ruling(Verdict.JE, "the disk that holds TMPDIR is full; free some space")
    if fault or job.case.answer is None:
        return Judged(run, fault or NO_ANSWER)
    checked = _check_run(executor, job.case, job.rules, run, limits)
    if checked.ruling.verdict is Verdict.WA:
        return Judged(run, with_likely_cause(checked.ruling, run, limits, job))
    return checked


def run_together(
    executor: Executor, jobs: Sequence[Job], limits: Limits, options: RunOptions
) -> list[Execution]:
    """The runs of one solution's first jobs, as far as they are small, alike and quick."""
    first = jobs[0]
    if first.rules.interactor or first.rules.passes > 1:
        return []

    def is_like_first(job: Job) -> bool:
        is_alike = (job.rules, job.case.args) == (first.rules, first.case.args)
        return is_alike and job.case.input.size <= _SMALL_INPUT_BYTES

    inputs = [job.case.input for job in itertools.takewhile(is_like_first, jobs)]
    if len(inputs) < 2:
        return []
    return executor.run_while_quick(_plan_for(executor, first, limits, options), inputs)


def _plan_for(executor: Executor, job: Job, limits: Limits, options: RunOptions) -> Plan:
    plan = executor.plan(job.program, limits, options)
    if job.case.args:
        plan = plan.with_arguments(job.case.args)
    return _with_named_files(plan, job, limits) if any(job.rules.files) else plan


def check_output(
    executor: Executor, case: Case, output: Blob, rules: Rules, limits: Limits
) -> Ruling:
    """Rule on an output, by checker or comparison. Raises RefereeError if neither can decide."""
    if rules.checker:
        from cpjudge.judging import referees

        return referees.check(executor, rules.checker, case, output, limits)
    assert case.answer is not None
    if rules.comparison.is_unordered and case.answer.size > _LARGEST_UNORDERED_MIB * MIB:
        raise RefereeError(
            f"'compare: {rules.comparison.mode}' takes answers of up to "
            f"{_LARGEST_UNORDERED_MIB} MiB, and this one is larger. Use a checker"
        )
    difference = compare(case.answer, output, rules.comparison)
    if difference is None:
        return Ruling(Verdict.AC)
    if rules.several_answers:
        return _ruling_among_several(case.answer, output, rules.several_answers, difference)
    hint = _looser_options(case.answer, output, rules.comparison, difference)
    message = f"{difference.message}; {hint}" if hint else difference.message
    return Ruling(Verdict.WA, message, (difference.answer_offset, difference.output_offset))


def _ruling_among_several(
    answer: Blob, output: Blob, several: SeveralAnswers, difference: Difference
) -> Ruling:
    """Two right outputs may differ, but not in how often they say that there is no solution."""
    offsets = difference.answer_offset, difference.output_offset
    for line in several.no_solution:
        pattern = re.compile(rb"(?im)^[ \t]*%b[ \t\r]*$" % line)
        expected, got = (len(pattern.findall(each.read())) for each in (answer, output))
        if expected != got:
            word = line.decode().upper()
            message = f"lines that say {word}: expected {expected}, got {got}"
            return Ruling(Verdict.WA, message, offsets)
    return Ruling(Verdict.UNCHECKED, several.message, offsets)


def _looser_options(
    answer: Blob, output: Blob, comparison: Comparison, difference: Difference
) -> str:
    """A clause that names the options under which the whole output is right; else nothing."""
    expected = b"".join(token_around(answer, difference.answer_offset, _TOKEN_BYTES))
    got = b"".join(token_around(output, difference.output_offset, _TOKEN_BYTES))
    differs_in_case = expected != got and expected.lower() == got.lower()
    # Two large integers that differ by one are within any relative tolerance, and still wrong.
    has_decimals = bool(re.search(_HAS_DECIMALS, expected + b" " + got))
    # In an unordered comparison the two tokens need not correspond, so they rule nothing out.
    if not (differs_in_case or has_decimals or comparison.is_unordered):
        return ""

    def is_right_with(tolerance: str, ignore_case: bool) -> bool:
        looser = comparison._replace(ignore_case=comparison.ignore_case or ignore_case)
        if tolerance:
            error = float(tolerance)
            looser = looser._replace(absolute_tolerance=error, relative_tolerance=error)
        return compare(answer, output, looser) is None

    if is_right_with("", ignore_case=True):
        return "only letter case differs, which --ignore-case allows"
    if (
        comparison.is_tolerant
        or comparison.mode == "exact"
        or not (differs_in_case or has_decimals)
    ):
        return ""
    if not is_right_with(_TOLERANCES[-1], ignore_case=True):  # That is the loosest.
        return ""
    tolerance = next(each for each in _TOLERANCES if is_right_with(each, ignore_case=True))
    also = "" if is_right_with(tolerance, ignore_case=False) else " --ignore-case"
    return f"it passes with --tolerance {tolerance}{also}"


def _check_run(
    executor: Executor, case: Case, rules: Rules, run: Execution, limits: Limits
) -> Judged:
    """Rule on a run's output. If the checker fails, that is a JE with the checker's stderr."""
    try:
        return Judged(run, check_output(executor, case, run.stdout, rules, limits))
    except RefereeError as error:
        return Judged(run._replace(stderr=error.stderr), Ruling(Verdict.JE, error.message))


def _check_file(executor: Executor, job: Job, run: Execution, limits: Limits) -> Judged | None:
    """Judge the file that a testlib interactor wrote, which is `run.stdout`, if there is cause."""
    case, rules = job.case, job.rules
    assert rules.interactor
    # An interactor that decides alone leaves the file empty. So may a silent solution, and then
    # the empty file is still checked.
    is_testlib = rules.interactor.protocol == "testlib"
    is_written = is_testlib and (run.stdout.size > 0 or run.stdout_bytes == 0)
    if not rules.checker and (case.answer is None or not is_written):
        return None
    checked = _check_run(executor, case, rules, run, limits)
    if checked.ruling.verdict is not Verdict.AC and case.answer is None:
        # A checker that accepts the file as its own answer failed only for lack of one.
        own = _check_run(executor, case._replace(answer=run.stdout), rules, run, limits)
        if own.ruling.verdict is Verdict.AC:
            return Judged(run, NO_ANSWER)
    return checked


def _with_named_files(plan: Plan, job: Job, limits: Limits) -> Plan:
    """The plan for a problem whose input and output are files, with room for them in a sandbox."""
    if mounts := plan.profile.mounts:
        steps = math.ceil((job.case.input.size / MIB + limits.output_mib) / _SCRATCH_STEP_MIB)
        mounts = mounts._replace(extra_scratch_mib=steps * _SCRATCH_STEP_MIB)
        plan = plan._replace(profile=plan.profile._replace(mounts=mounts))
    return plan.with_request(input_name=job.rules.files.input, output_name=job.rules.files.output)


def _disk_filled_up(executor: Executor, run: Execution) -> bool:
    """Whether a run outside a sandbox reported a full disk, and the disk is indeed nearly full."""
    if executor.machine.sandbox or os.strerror(errno.ENOSPC).encode() not in run.stderr:
        return False
    disk = os.statvfs(executor.exchange_folder())
    return disk.f_bavail * disk.f_frsize < _FULL_DISK_BYTES
