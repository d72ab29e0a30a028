"""Checking the solutions, and then timing them in interleaved rounds."""

from __future__ import annotations

import random
import statistics
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from cpjudge.commands.bench.ranking import SIGNIFICANCE, Samples, doubt_that_slower
from cpjudge.commands.bench.startup import StartupBaseline
from cpjudge.errors import JudgeError
from cpjudge.model import Case, Result, Verdict
from cpjudge.problems.problem import Solution
from cpjudge.search.budget import Budget
from cpjudge.search.cached_judge import Results
from cpjudge.search.cases import Prepared
from cpjudge.search.cross_check import Dispute, cross_check_cases

LEAST_ROUNDS = 3
_ROUNDS_FOR_AN_INTERVAL = 6  # Worth going a little over the budget for.
_GRACE_S = 1.0
_WANTED_ROUNDS = 30  # Fewer cases are timed, if that is what it takes to have this many.
_MOST_ROUNDS = 300
_WARM_UP_UNDER_S = 0.05  # A first start adds little to a longer run.

# Every run, by solution and then by case. The first on each case is the check.
Runs = dict[str, dict[str, list[Result]]]


class Checked(NamedTuple):
    cases: tuple[Case, ...]  # With the answers that cross-checking gave.
    runs: Runs
    disputes: dict[str, Dispute]


def ran_well(result: Result) -> bool:
    return result.verdict in (Verdict.AC, Verdict.UNCHECKED)


def is_sound(by_case: Mapping[str, Sequence[Result]]) -> bool:
    return all(ran_well(result) for results in by_case.values() for result in results)


def check(
    budget: Budget, solutions: Sequence[Solution], prepared: Prepared, may_cross_check: bool
) -> Checked:
    """Run each solution on each case, until it fails. Nothing is ranked on less than that."""
    context = budget.context
    runs: Runs = {solution.name: {} for solution in solutions}
    answered = []
    disputes: dict[str, Dispute] = {}
    for case in prepared.cases:
        results: Results = {name: {} for name in runs}
        for solution in solutions:
            name, job = solution.name, case.job(solution.program, context.problem.limits)
            if not is_sound(runs[name]):
                continue
            # A case that could not be prepared has its JE already.
            result = prepared.failures.get(case.name) or budget.judge_in_full(job)
            # A solution's very first run only warms it up, if it is short enough for that to show.
            if not runs[name] and ran_well(result) and _cpu_s(result) < _WARM_UP_UNDER_S:
                result = budget.judge_in_full(job)
            results[name][case.name] = result
        if may_cross_check and case.needs_answer:
            agreement = cross_check_cases(context, solutions, [case], results)[case.name]
            case = case.answered(agreement.answer, agreement.answerer)
            if agreement.dispute:
                disputes[case.name] = agreement.dispute
        answered.append(case)
        for name, own in results.items():
            runs[name] |= {key: [_slim(result)] for key, result in own.items()}
    return Checked(tuple(answered), runs, disputes)


def cases_to_time(runs: Runs, cases: Sequence[Case], left_s: float) -> list[Case]:
    """The heaviest cases, as many as leave time for enough rounds; at least one."""
    sound = [by_case for by_case in runs.values() if is_sound(by_case)]
    shared = [case for case in cases if sound and all(case.name in by_case for by_case in sound)]
    usual_s = [statistics.median(_cpu_s(first) for first, *_ in each.values()) for each in sound]

    def weight(case: Case) -> float:
        """The sum of the solutions' times on the case, each relative to its usual time."""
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
    budget: Budget,
    solutions: Sequence[Solution],
    cases: Sequence[Case],
    baselines: Mapping[str, StartupBaseline],
    runs: Runs,
) -> dict[str, Samples]:
    """Time the solutions in turn, adding each run to `runs`. A sample is one round's mean."""
    totals: dict[str, list[float]] = {each.name: [] for each in solutions}
    startups: dict[str, list[float]] = {each.name: [] for each in solutions}
    samples = {name: Samples(totals[name], startups[name]) for name in totals}
    remaining = list(solutions)  # Those that have neither failed nor fallen far behind.
    shuffler, limits = random.Random(0), budget.context.problem.limits
    for done in range(1, _MOST_ROUNDS + 1):
        started_s = budget.spent_s
        for case in cases:
            for each in shuffler.sample(remaining, len(remaining)):
                result = _slim(budget.judge_in_full(case.job(each.program, limits)))
                runs[each.name][case.name].append(result)
                if not ran_well(result):
                    remaining.remove(each)
        startup_s = _startup_times(
            budget, (baselines[each.name] for each in remaining if each.name in baselines)
        )
        for name in (each.name for each in remaining):
            totals[name].append(statistics.fmean(_cpu_s(runs[name][c.name][-1]) for c in cases))
            startups[name].append(startup_s[baselines[name]] if name in baselines else 0.0)
        grace_s = _GRACE_S if done < _ROUNDS_FOR_AN_INTERVAL else 0
        spent_s = budget.spent_s
        round_s = max(spent_s - started_s, 1e-6)  # Never zero, since it is a divisor.
        # At this pace, the budget may end before there are as many rounds as are wanted.
        if done >= LEAST_ROUNDS and done + budget.left_s / round_s < _WANTED_ROUNDS:
            while slowest := _far_behind(remaining, samples):  # The others need its time.
                remaining.remove(slowest)
                round_s -= sum(runs[slowest.name][case.name][-1].wall_s or 0 for case in cases)
        if not remaining or (done >= LEAST_ROUNDS and spent_s + round_s > budget.seconds + grace_s):
            break
    return {name: own for name, own in samples.items() if is_sound(runs[name])}


def _far_behind(solutions: Sequence[Solution], samples: Mapping[str, Samples]) -> Solution | None:
    """The slowest of three or more, if its rank is proven and it is last by far in every round."""
    if len(solutions) < 3:
        return None
    last = max(solutions, key=lambda each: min(samples[each.name].own_s))
    own, others = samples[last.name], [samples[each.name] for each in solutions if each is not last]
    is_far = all(min(own.own_s) > 2 * max(other.total_s) for other in others)
    is_proven = all(doubt_that_slower(own, other) <= SIGNIFICANCE for other in others)
    return last if is_far and is_proven else None


def _startup_times(
    budget: Budget, baselines: Iterable[StartupBaseline]
) -> dict[StartupBaseline, float]:
    """Run each distinct empty program once, and return its CPU time."""
    times_s = {}
    for baseline in dict.fromkeys(baselines):
        if not ran_well(result := budget.judge_in_full(baseline.job)):
            language = baseline.job.program.language
            raise JudgeError(
                f"an empty {language.title or language.name} program got {result.verdict} "
                f"({result.message}), so start-up cannot be measured. Run again."
            )
        times_s[baseline] = _cpu_s(result)
    return times_s


def _slim(result: Result) -> Result:
    """The result without its output, unless it failed. Hundreds of runs are kept."""
    return result._replace(output=None, stderr=b"", transcript=()) if ran_well(result) else result


def _cpu_s(result: Result) -> float:
    return result.cpu_s or 0.0
