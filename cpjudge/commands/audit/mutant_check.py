"""One mutant on one worker: first the cases, and if it passes them all, the search cases."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from typing import Literal, NamedTuple

from cpjudge.commands.audit.outcome import SurvivorStatus
from cpjudge.commands.audit.sanitizing import passes_by_luck
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Job, Limits, Program, Result, Solution, Verdict
from cpjudge.search.answers import AnswerPolicy
from cpjudge.search.deadline import Deadline
from cpjudge.search.findings import Finding

LOOP_FACTOR = 4  # A mutant that takes this many times as long as its original is stopped.
_LEAST_TIME_S = 0.1
_SURELY_TOO_SLOW = 1.25  # Times the limit, so that the case catches it on a faster day too.
_REPEATS = 3
_MOST_JUDGE_ERRORS = 3
_WHERE = "on a valid input. `judge stress` looks for such inputs."


class MutantCheck(NamedTuple):
    program: Program
    original: Program | None  # None for a solution that is expected to fail.
    cases: Sequence[tuple[Case, float]]  # With the original's time; the likeliest killers first.
    search_cases: Sequence[Case]
    limits: Limits
    policy: AnswerPolicy = AnswerPolicy()
    wanted: frozenset[Verdict] = frozenset()  # By default, any failure will do.
    has_more: bool = False  # Large inputs were left out, so a survivor will be checked again.

    def job(self, program: Program, case: Case, time_s: float | None = None) -> Job:
        limits = self.limits._replace(time_s=time_s or self.limits.time_s)
        return case.job(program, limits, second_chance=False)

    def counterexample(self, case: Case, result: Result) -> Finding:
        # A mutant has its original's name, and a round tells solutions apart by name.
        program = dataclasses.replace(self.program, name=f"{self.program.name}, changed")
        return Finding(Solution(program), case, result)


class MutantResult(NamedTuple):
    state: Literal["killed", "timed out", "not built", "not judged", "not reached"] | SurvivorStatus
    passed: int = 0  # How many of the cases it met before the one that killed it.
    counterexample: Finding | None = None
    message: str = ""  # Of a JE.
    doubt: str = ""  # A correct solution failed on a search case.

    @property
    def is_dead(self) -> bool:
        return self.state in ("killed", "timed out", "not built")


def check_mutant(worker: Worker, check: MutantCheck, deadline: Deadline) -> MutantResult:
    build = worker.build(check.program)
    if build.state == "ready":
        outcome = _on_cases(worker, check, deadline) or _search(worker, check, deadline)
    else:
        outcome = MutantResult(
            "not built" if build.state == "failed" else "not judged", message=build.message
        )
    if (
        outcome.counterexample is None
        and check.original
        and (outcome.is_dead or not check.has_more)
    ):
        worker.discard(check.program)
    return outcome


def short_time_s(original_s: float, limit_s: float) -> float:
    """Well above the original's time, even where that is near the problem's limit."""
    return min(LOOP_FACTOR * original_s + _LEAST_TIME_S, max(limit_s, 2 * original_s))


def failure_on(worker: Worker, check: MutantCheck, case: Case, deadline: Deadline) -> Result | None:
    """How the program fails under the problem's own limits. SKIPPED if time ran out first."""
    enough_s = check.limits.time_s * _SURELY_TOO_SLOW
    time_s = min(enough_s, deadline.left_s + _LEAST_TIME_S)
    result = worker.judge(check.job(check.program, case, time_s))
    if result.verdict is Verdict.TLE and time_s < enough_s:
        return Result(case.name, Verdict.SKIPPED)
    if result.verdict is Verdict.TLE:
        message = f"still not finished when the limit of {check.limits.time_s:g} s was well past"
        result = result._replace(message=message) if result.stopped != "idle" else result
    is_wanted = not check.wanted or result.verdict in (*check.wanted, Verdict.JE)
    return result if result.verdict.failed and is_wanted else None


def disagreement(first: str, second: str) -> str:
    return f"{first} and {second} pass every case, but disagree {_WHERE}"


def doubt_about(worker: Worker, check: MutantCheck, case: Case, failure: Result) -> str | None:
    """Why the failure may not be the program's fault, or None. It is empty if not worth telling."""
    reference = check.policy.answering(case._replace(answer=None))
    seconding = [each.program for each in check.policy.seconding(case.size) if reference]
    for program in dict.fromkeys(filter(None, [check.original, *seconding])):
        own = worker.judge(check.job(program, case))
        if own.verdict is Verdict.WA and reference and program in seconding:
            return disagreement(reference.name, program.name)
        if program != check.original:
            continue
        if own.verdict.failed:
            return f"{program.name} passes every case, but itself gets {own.verdict} {_WHERE}"
        if failure.verdict is Verdict.TLE and (own.cpu_s or 0) > check.limits.time_s / 2:
            return ""  # The original is too near the limit.
    return None


def _on_cases(worker: Worker, check: MutantCheck, deadline: Deadline) -> MutantResult | None:
    """None if it passes them all."""
    errors = []
    for passed, (case, original_s) in enumerate(check.cases):
        if deadline.passed:
            return MutantResult("not reached")
        result = _judged_briefly(worker, check, case, original_s)
        if result.verdict is Verdict.JE:
            errors.append(result.message)
            if len(errors) >= _MOST_JUDGE_ERRORS:
                break
        elif result.verdict.failed:
            return MutantResult("timed out" if result.verdict is Verdict.TLE else "killed", passed)
    return MutantResult("not judged", message=errors[0]) if errors else None


def _judged_briefly(worker: Worker, check: MutantCheck, case: Case, original_s: float) -> Result:
    """The limit is CPU time, and is raised if the original has become slower too."""
    time_s = short_time_s(original_s, check.limits.time_s)
    result = worker.judge(check.job(check.program, case, time_s))
    if result.verdict is not Verdict.TLE or check.original is None:
        return result
    again = worker.judge(check.job(check.original, case, max(time_s, check.limits.time_s)))
    if again.verdict.failed:
        message = f"{check.original.name} passed {case.name} once, and then got {again.verdict}"
        return Result(case.name, Verdict.JE, message)
    now_s = short_time_s(again.cpu_s or 0, check.limits.time_s)
    return worker.judge(check.job(check.program, case, now_s)) if now_s > 1.25 * time_s else result


def _search(worker: Worker, check: MutantCheck, deadline: Deadline) -> MutantResult:
    outcome = MutantResult("possibly equivalent" if check.search_cases else "unsearched")
    for case in check.search_cases:
        if deadline.passed:
            return outcome._replace(state="unfinished")
        if (result := failure_on(worker, check, case, deadline)) is None:
            continue
        if result.verdict is Verdict.SKIPPED:
            return outcome._replace(state="unfinished")
        if result.verdict is Verdict.JE:
            outcome = outcome._replace(message=result.message)
            continue
        if (doubt := doubt_about(worker, check, case, result)) is not None:
            outcome = outcome._replace(doubt=outcome.doubt or doubt)
            continue
        if check.original:
            jobs = [check.job(check.program, case) for case, _ in check.cases]
            if passes_by_luck(worker, check.program, check.original, jobs, deadline):
                return outcome._replace(state="undefined")
        if deadline.passed:
            return outcome._replace(state="unfinished")
        if not _repeats(worker, check, case, result, deadline):
            return outcome._replace(state="flaky" if deadline.left_s else "unfinished")
        return outcome._replace(state="hole", counterexample=check.counterexample(case, result))
    return outcome


def _repeats(
    worker: Worker, check: MutantCheck, case: Case, first: Result, deadline: Deadline
) -> bool:
    if any((c.input, c.answer, c.args) == (case.input, case.answer, ()) for c, _ in check.cases):
        return False  # It has just passed this very input and answer.
    for _ in range(0 if first.verdict is Verdict.TLE else _REPEATS):
        again = failure_on(worker, check, case, deadline)
        if again is None or again.verdict in (Verdict.JE, Verdict.SKIPPED):
            return False
    return True
