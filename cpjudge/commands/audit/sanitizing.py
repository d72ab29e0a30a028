"""Telling a mutant that the cases miss from one that passes them by luck."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Sequence

from cpjudge.execution.commands import DEBUG_FACTOR
from cpjudge.judging.worker import Worker
from cpjudge.model import Job, Limits, Program
from cpjudge.search.deadline import Deadline

# Overflow is not checked: it wraps on every judge, so a case does catch it.
_FLAGS = ("-fsanitize=address,bounds,return", "-fno-sanitize-recover=all")
_BAD_ACCESS = re.compile(
    rb"ERROR: AddressSanitizer(?!: (?:ABRT|ILL))|runtime error: (?:index|execution reached)"
)


def passes_by_luck(
    worker: Worker, mutant: Program, original: Program, jobs: Sequence[Job], deadline: Deadline
) -> bool:
    """Whether one of the jobs already makes the mutant, and not the original, misuse memory.

    Where such a mutant fails depends on the compiler and the allocator, so another case would
    not catch it on another judge.
    """
    if mutant.language.family != "c" or not mutant.language.debug_flags:
        return False
    language = mutant.language._replace(flags=(*mutant.language.flags, *_FLAGS))
    checked = dataclasses.replace(mutant, language=language)
    control = dataclasses.replace(checked, files=original.files)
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
