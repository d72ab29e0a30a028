"""Telling a mutant that the cases miss from one that passes them by luck."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Sequence

from cpjudge.execution.commands import DEBUG_FACTOR
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Limits, Program

# Overflow is not checked: it wraps on every judge, so a case does catch it.
_FLAGS = ("-fsanitize=address,bounds,return", "-fno-sanitize-recover=all")
_BAD_ACCESS = re.compile(
    rb"ERROR: AddressSanitizer(?!: (?:ABRT|ILL))|runtime error: (?:index|execution reached)"
)


def passes_by_luck(
    worker: Worker, mutant: Program, original: Program, cases: Sequence[Case], limits: Limits
) -> bool:
    """Whether one of the cases already makes the mutant, and not the original, misuse memory.

    Where such a mutant fails depends on the compiler and the allocator, so another case would
    not catch it on another judge.
    """
    if mutant.language.family != "c" or not mutant.language.debug_flags:
        return False
    language = mutant.language._replace(flags=(*mutant.language.flags, *_FLAGS))
    checked = dataclasses.replace(mutant, language=language)
    control = dataclasses.replace(checked, files=original.files)
    roomy = limits._replace(
        time_s=limits.time_s * DEBUG_FACTOR, memory_mib=limits.memory_mib * DEBUG_FACTOR
    )

    def misuses_memory(program: Program, case: Case) -> bool:
        result = worker.judge(case.job(program, roomy, second_chance=False))
        return bool(_BAD_ACCESS.search(result.stderr))

    try:
        for case in sorted(cases, key=lambda case: case.input.size):
            if misuses_memory(checked, case):
                return not misuses_memory(control, case)
        return False
    finally:
        worker.discard(checked)
