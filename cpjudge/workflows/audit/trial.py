"""One mutant on one worker: first the cases, and if it passes them all, the probes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Job, Limits, Program, Result, Rules, Verdict
from cpjudge.workflows.audit.clock import Deadline
from cpjudge.workflows.audit.oracles import Oracles
from cpjudge.workflows.audit.outcome import Proof, Standing
from cpjudge.workflows.audit.sanitizing import passes_by_luck

LOOP_FACTOR = 4  # A mutant that takes this many times as long as its original is stopped.
_LEAST_TIME_S = 0.1
_SURELY_TOO_SLOW = 1.25  # Times the limit, so that the case catches it on a faster day too.
_REPEATS = 3
_MOST_JUDGE_ERRORS = 3


class Trial(NamedTuple):
    program: Program
    original: Program | None  # None for a solution that is expected to fail.
    cases: Sequence[tuple[Case, float]]  # With the original's time; the likeliest killers first.
    probes: Sequence[Case]
    rules: Rules
    limits: Limits
    oracles: Oracles = Oracles()
    wanted: frozenset[Verdict] = frozenset()  # By default, any failure will do.

    def job(self, program: Program, case: Case, time_s: float | None = None) -> Job:
        limits = self.limits._replace(time_s=time_s or self.limits.time_s)
        return Job(program, case, limits, case.rules or self.rules, second_chance=False)


class Fate(NamedTuple):
    state: Literal["killed", "timed out", "not built", "not judged", "not reached"] | Standing
    passed: int = 0  # How many of the cases it met before the one that killed it.
    proof: Proof | None = None
    message: str = ""  # Of a JE.
    doubt: str = ""  # A correct solution failed on a probe.


def try_mutant(worker: Worker, trial: Trial, seconds: float) -> Fate:
    deadline = Deadline.after(seconds)
    build = worker.build(trial.program)
    if build.state == "ready":
        fate = _on_cases(worker, trial, deadline) or _on_probes(worker, trial, deadline)
    else:
        fate = Fate("not built" if build.state == "failed" else "not judged", message=build.message)
    if fate.proof is None and trial.original:
        worker.discard(trial.program)
    return fate


def short_time_s(original_s: float, limit_s: float) -> float:
    """Well above the original's time, even where that is near the problem's limit."""
    return min(LOOP_FACTOR * original_s + _LEAST_TIME_S, max(limit_s, 2 * original_s))


def failure_on(worker: Worker, trial: Trial, case: Case, deadline: Deadline) -> Result | None:
    """How the program fails under the problem's own limits. SKIPPED if time ran out first."""
    enough_s = trial.limits.time_s * _SURELY_TOO_SLOW
    time_s = min(enough_s, deadline.left_s + _LEAST_TIME_S)
    result = worker.judge(trial.job(trial.program, case, time_s))
    if result.verdict is Verdict.TLE and time_s < enough_s:
        return Result(case.name, Verdict.SKIPPED)
    if result.verdict is Verdict.TLE:
        message = f"still not finished when the limit of {trial.limits.time_s:g} s was well past"
        result = result._replace(message=message) if "idle" not in result.message else result
    is_wanted = not trial.wanted or result.verdict in (*trial.wanted, Verdict.JE)
    return result if result.verdict.failed and is_wanted else None


def doubt_about(worker: Worker, trial: Trial, case: Case, failure: Result) -> str | None:
    """Why the failure may not be the program's fault, or None. It is empty if not worth telling."""
    seconding = trial.oracles.seconding(case.size) if case.answer is not None else []
    oracle = trial.oracles.answering(case.size)
    for program in dict.fromkeys(filter(None, [trial.original, *seconding])):
        own = worker.judge(trial.job(program, case))
        if own.verdict is Verdict.WA and oracle and program in seconding:
            return f"{oracle.name} and {program.name} pass every case, but disagree"
        if program != trial.original:
            continue
        if own.verdict.failed:
            return f"{program.name} passes every case, but itself gets {own.verdict}"
        if failure.verdict is Verdict.TLE and (own.cpu_s or 0) > trial.limits.time_s / 2:
            return ""  # The original is too near the limit.
    return None


def _on_cases(worker: Worker, trial: Trial, deadline: Deadline) -> Fate | None:
    """None if it passes them all."""
    errors = []
    for passed, (case, original_s) in enumerate(trial.cases):
        if not deadline.left_s:
            return Fate("not reached")
        result = _judged_briefly(worker, trial, case, original_s)
        if result.verdict is Verdict.JE:
            errors.append(result.message)
            if len(errors) >= _MOST_JUDGE_ERRORS:
                break
        elif result.verdict.failed:
            return Fate("timed out" if result.verdict is Verdict.TLE else "killed", passed)
    return Fate("not judged", message=errors[0]) if errors else None


def _judged_briefly(worker: Worker, trial: Trial, case: Case, original_s: float) -> Result:
    """The limit is CPU time, and is raised if the original has become slower too."""
    time_s = short_time_s(original_s, trial.limits.time_s)
    result = worker.judge(trial.job(trial.program, case, time_s))
    if result.verdict is not Verdict.TLE or trial.original is None:
        return result
    again = worker.judge(trial.job(trial.original, case, max(time_s, trial.limits.time_s)))
    if again.verdict.failed:
        message = f"{trial.original.name} passed {case.name} once, and then got {again.verdict}"
        return Result(case.name, Verdict.JE, message)
    now_s = short_time_s(again.cpu_s or 0, trial.limits.time_s)
    return worker.judge(trial.job(trial.program, case, now_s)) if now_s > 1.25 * time_s else result


def _on_probes(worker: Worker, trial: Trial, deadline: Deadline) -> Fate:
    fate = Fate("possibly equivalent" if trial.probes else "unsearched")
    for probe in trial.probes:
        if not deadline.left_s:
            return fate._replace(state="unfinished")
        if (result := failure_on(worker, trial, probe, deadline)) is None:
            continue
        if result.verdict is Verdict.SKIPPED:
            return fate._replace(state="unfinished")
        if result.verdict is Verdict.JE:
            fate = fate._replace(message=result.message)
            continue
        if (doubt := doubt_about(worker, trial, probe, result)) is not None:
            fate = fate._replace(doubt=fate.doubt or doubt)
            continue
        if trial.original:
            jobs = [trial.job(trial.program, case) for case, _ in trial.cases]
            if passes_by_luck(worker, trial.program, trial.original, jobs, deadline):
                return fate._replace(state="undefined")
        if not deadline.left_s:
            return fate._replace(state="unfinished")
        if not _repeats(worker, trial, probe, result, deadline):
            return fate._replace(state="flaky" if deadline.left_s else "unfinished")
        return fate._replace(state="hole", proof=Proof(probe, result))
    return fate


def _repeats(worker: Worker, trial: Trial, probe: Case, first: Result, deadline: Deadline) -> bool:
    if any((c.input, c.answer, c.args) == (probe.input, probe.answer, ()) for c, _ in trial.cases):
        return False  # It has just passed this very input and answer.
    for _ in range(0 if first.verdict is Verdict.TLE else _REPEATS):
        again = failure_on(worker, trial, probe, deadline)
        if again is None or again.verdict in (Verdict.JE, Verdict.SKIPPED):
            return False
    return True
