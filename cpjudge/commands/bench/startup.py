"""Programs that do nothing, whose time is what a language takes to start."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from cpjudge.blob import Blob
from cpjudge.execution.builds import Build, self_test_program
from cpjudge.execution.forking import preload_for
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Job, Language, Limits, Program, Verdict
from cpjudge.problems.problem import Solution
from cpjudge.search.context import Context

_CASE = Case("start-up", Blob(b"20 22\n"))  # For a language with only a self-test.
_ROOMY_TIME_S = 10.0


def baselines_for(context: Context, solutions: Sequence[Solution]) -> dict[str, Job]:
    """By name, the run of an empty program that starts as the solution does, if one works."""
    builds = context.build(solution.program for solution in solutions)
    programs = {
        solution.name: program
        for solution in solutions
        if builds[solution.program].state == "ready"
        and (program := _empty_like(solution.program.language, builds[solution.program]))
    }
    jobs = {program: _job(program, context.problem.limits) for program in programs.values()}
    results = context.map("building", Worker.judge, list(jobs.values()))
    # The case has no answer, so a run that ends well is UNCHECKED.
    working = {
        program: job
        for (program, job), result in zip(jobs.items(), results, strict=True)
        if result.verdict is Verdict.UNCHECKED
    }
    return {name: working[program] for name, program in programs.items() if program in working}


def _empty_like(language: Language, build: Build) -> Program | None:
    """A program that does nothing, and starts as this build does. None if there is none."""
    if build.preload:  # The same imports select the same warm interpreter.
        return _program(language, "".join(f"import {module}\n" for module in build.preload))
    if not (text := language.empty_program or language.self_test):
        return None
    program = _program(language, text)
    # An empty `preload` means a warm fork that imports nothing, and None means no fork.
    return program if build.preload is not None else _never_forked(program)


def _program(language: Language, text: str) -> Program:
    """A program in this language whose one file holds `text`."""
    return self_test_program(language._replace(self_test=text))


def _never_forked(program: Program) -> Program:
    """The program with its command spelt another way, since only the built-in one is forked."""
    if preload_for(program) is None:
        return program
    run = tuple(word for word in program.language.run if word != "{flags}")
    return dataclasses.replace(program, language=program.language._replace(run=run))


def _job(program: Program, limits: Limits) -> Job:
    # The memory limit stays, since it sets the size of a JVM's heap.
    return _CASE.job(program, limits._replace(time_s=_ROOMY_TIME_S), second_chance=False)
