"""Telling a mutant that the cases miss from one that passes them by luck."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Sequence

from cpjudge.execution.commands import DEBUG_FACTOR
from cpjudge.judging.worker import Worker
from cpjudge.model import Job, Limits, Program
from cpjudge.workflows.audit.clock import Deadline
from cpjudge.workflows.audit.headers import with_precompiled_headers

# Overflow is not here: it wraps on every judge, so a case does catch it.
_BAD_ACCESS = re.compile(
    rb"ERROR: AddressSanitizer|Assertion '.*' failed|runtime error: "
    rb"(?:index|load of|store to|reference binding|member \w+ within|execution reached)"
)
_QUICK_TO_BUILD = ("-O0", "-g0", "-fno-sanitize=signed-integer-overflow")


def passes_by_luck(
    worker: Worker, mutant: Program, original: Program, jobs: Sequence[Job], deadline: Deadline
) -> bool:
    """Whether one of the jobs already makes the mutant, and not the original, misuse memory.

    Where such a mutant fails depends on the compiler and the allocator, so another case would
    not catch it on another judge. `original` has the solution's own flags.
    """
    language = original.language
    if language.family != "c" or not language.debug_flags:
        return False
    flags = (*language.flags, *language.debug_flags, *_QUICK_TO_BUILD)
    language = language._replace(flags=flags, debug_flags=())
    control = dataclasses.replace(original, language=language, root=None, disposable=True)
    control = with_precompiled_headers(worker, control)
    checked = dataclasses.replace(mutant, language=control.language)
    try:
        for job in sorted(jobs, key=lambda job: job.case.input.size):
            if deadline.left_s and _misuses_memory(worker, checked, job, deadline):
                return not _misuses_memory(worker, control, job, deadline)
        return False
    finally:
        worker.discard(checked)


def _misuses_memory(worker: Worker, program: Program, job: Job, deadline: Deadline) -> bool:
    time_s = min(job.limits.time_s * DEBUG_FACTOR, deadline.left_s + 0.1)
    limits = Limits(time_s, job.limits.memory_mib * DEBUG_FACTOR, job.limits.output_mib)
    result = worker.judge(job._replace(program=program, limits=limits, second_chance=False))
    return bool(_BAD_ACCESS.search(result.stderr))
