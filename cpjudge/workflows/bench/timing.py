"""Checking the solutions, and then timing them in interleaved rounds."""

from __future__ import annotations

import random
import statistics
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from cpjudge.errors import JudgeError
from cpjudge.model import Case, Job, Result, Solution, Verdict
from cpjudge.workflows.answers import Camp, cross_check, needs_answer, with_ruling
from cpjudge.workflows.bench.budget import Clock
from cpjudge.workflows.bench.ranking import Samples
from cpjudge.workflows.bench.startup import Idler
from cpjudge.workflows.context import Context

LEAST_ROUNDS = 3
_ROUNDS_FOR_AN_INTERVAL = 6  # Worth going a little over the budget for.
_GRACE_S = 0.5
_WANTED_ROUNDS = 30  # Fewer cases are timed, if that is what it takes to have this many.
_MOST_ROUNDS = 300
_ROUNDS_FOR_A_STRAGGLER = 8
_WARM_UP_UNDER_S = 0.05  # A first start adds little to a longer run.
_CHECKING_SHARE = 0.6  # Of the budget.
_LEAST_CHECKING_S = 1.0  # Of CPU, shared among the solutions, however small the budget.

# Every run, by solution and then by case. The first on each case is the check.
Runs = dict[str, dict[str, list[Result]]]


class Checked(NamedTuple):
    cases: tuple[Case, ...]  # With the answers that cross-checking gave.
    runs: Runs
    disputes: dict[str, tuple[Camp, ...]]


def job_for(context: Context, solution: Solution, case: Case) -> Job:
    problem = context.problem
    return Job(solution.program, case, problem.limits, case.rules or problem.rules)


def ran_well(result: Result) -> bool:
    return result.verdict in (Verdict.AC, Verdict.UNCHECKED)


def is_sound(by_case: Mapping[str, Sequence[Result]]) -> bool:
    return all(ran_well(result) for results in by_case.values() for result in results)


def check(
    context: Context,
    clock: Clock,
    solutions: Sequence[Solution],
    cases: Sequence[Case],
    may_cross_check: bool,
) -> Checked:
    """Run each solution on each case, until it fails or the time for checking is over."""
    runs: Runs = {one.name: {} for one in solutions}
    spent_s = dict.fromkeys(runs, 0.0)
    least_s = _LEAST_CHECKING_S / len(solutions)
    answered = []
    disputes: dict[str, tuple[Camp, ...]] = {}
    for case in cases:
        is_late = clock.left_s < clock.seconds * (1 - _CHECKING_SHARE)
        results = {}
        for one in solutions:
            if not is_sound(runs[one.name]) or (is_late and spent_s[one.name] > least_s):
                continue
            result = clock.run(job := job_for(context, one, case))
            if not runs[one.name] and ran_well(result) and _cpu_s(result) < _WARM_UP_UNDER_S:
                result = clock.run(job)
            results[one.name] = result
            spent_s[one.name] += _cpu_s(result)
        if may_cross_check and needs_answer(context.problem, case):
            case, camps = _cross_checked(context, solutions, case, results)
            disputes |= {case.name: camps} if camps else {}
        answered.append(case)
        for name, result in results.items():
            runs[name][case.name] = [_slim(result)]
    return Checked(tuple(answered), runs, disputes)


def cases_to_time(runs: Runs, cases: Sequence[Case], left_s: float) -> list[Case]:
    """The heaviest cases, as many as leave time for enough rounds; at least one."""
    sound = [by_case for by_case in runs.values() if is_sound(by_case)]
    shared = [case for case in cases if sound and all(case.name in by_case for by_case in sound)]
    usual_s = [statistics.median(_cpu_s(first) for first, *_ in each.values()) for each in sound]

    def weight(case: Case) -> float:
        # A millisecond is added, so that the noise of a very quick solution chooses nothing.
        pairs = zip(sound, usual_s, strict=True)
        return sum(_cpu_s(each[case.name][0]) / (usual + 1e-3) for each, usual in pairs)

    chosen: list[str] = []
    round_s = 0.0
    for case in sorted(shared, key=weight, reverse=True):
        round_s += sum(by_case[case.name][0].wall_s or 0 for by_case in sound)
        if chosen and round_s * _WANTED_ROUNDS > left_s:
            break
        chosen.append(case.name)
    return [case for case in cases if case.name in chosen]


def time_rounds(
    context: Context,
    clock: Clock,
    solutions: Sequence[Solution],
    cases: Sequence[Case],
    idlers: Mapping[str, Idler],
    runs: Runs,
) -> dict[str, Samples]:
    """A sample is a solution's mean time over `cases` in one round. Each run joins `runs`."""
    totals: dict[str, list[float]] = {one.name: [] for one in solutions}
    startups: dict[str, list[float]] = {one.name: [] for one in solutions}
    racing = list(solutions)
    shuffler = random.Random(0)
    for done in range(1, _MOST_ROUNDS + 1):
        left_s = clock.left_s
        for case in cases:
            for one in shuffler.sample(racing, len(racing)):
                result = _slim(clock.run(job_for(context, one, case)))
                runs[one.name][case.name].append(result)
                if not ran_well(result):
                    racing.remove(one)
        idle_s = _idle_times(clock, (idlers[one.name] for one in racing if one.name in idlers))
        for name in (one.name for one in racing):
            totals[name].append(statistics.fmean(_cpu_s(runs[name][c.name][-1]) for c in cases))
            startups[name].append(idle_s[idlers[name]] if name in idlers else 0.0)
        grace_s = _GRACE_S + clock.seconds / 4 if done < _ROUNDS_FOR_AN_INTERVAL else 0
        rounds_left = (clock.left_s + grace_s) / max(left_s - clock.left_s, 1e-6)
        if not racing or (done >= LEAST_ROUNDS and rounds_left < 1):
            break
        if done >= _ROUNDS_FOR_A_STRAGGLER and done + rounds_left < _WANTED_ROUNDS:
            racing = _without_straggler(racing, totals, startups)
    return {name: Samples(totals[name], startups[name]) for name in totals if is_sound(runs[name])}


def _without_straggler(
    racing: list[Solution], totals: Mapping[str, list[float]], startups: Mapping[str, list[float]]
) -> list[Solution]:
    """One that is far behind in every round has its rank, and the others need its time."""
    own_s = {one.name: Samples(totals[one.name], startups[one.name]).own_s for one in racing}
    last = max(own_s, key=lambda name: min(own_s[name]))
    rest_s = [value for name in own_s if name != last for value in totals[name]]
    if len(racing) > 2 and min(own_s[last]) > 2 * max(rest_s):
        return [one for one in racing if one.name != last]
    return racing


def _idle_times(clock: Clock, idlers: Iterable[Idler]) -> dict[Idler, float]:
    times_s = {}
    for idler in dict.fromkeys(idlers):
        if not ran_well(result := clock.run(idler.job)):
            language = idler.job.program.language
            raise JudgeError(
                f"an empty {language.title or language.name} program got {result.verdict} "
                f"({result.message}), so start-up cannot be measured. Run again."
            )
        times_s[idler] = _cpu_s(result)
    return times_s


def _cross_checked(
    context: Context, solutions: Sequence[Solution], case: Case, results: dict[str, Result]
) -> tuple[Case, tuple[Camp, ...]]:
    """The case with the answer that the solutions agree on. Updates `results`."""
    problem = context.problem
    trusted = {one.name for one in solutions if one.should_pass}
    outputs = {n: r.output for n, r in results.items() if ran_well(r) and r.output is not None}
    agreement = context.runner.submit(
        cross_check,
        case,
        {name: output for name, output in outputs.items() if name in trusted},
        {name: output for name, output in outputs.items() if name not in trusted},
        case.rules or problem.rules,
        problem.limits,
    ).result()
    for name, ruling in agreement.rulings.items():
        results[name] = with_ruling(results[name], ruling)
    return case._replace(answer=agreement.answer), agreement.camps


def _slim(result: Result) -> Result:
    """Hundreds of runs are kept, so only a failure keeps its output."""
    return result._replace(output=None, stderr=b"", transcript=()) if ran_well(result) else result


def _cpu_s(result: Result) -> float:
    return result.cpu_s or 0.0
