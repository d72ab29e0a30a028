"""Timing solutions in interleaved rounds, for as long as their ranks are in doubt."""

from __future__ import annotations

import contextlib
import itertools
import random
import statistics
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence

from cpjudge.commands.bench.ranking import SIGNIFICANCE, Samples, doubt_that_slower
from cpjudge.errors import JudgeError
from cpjudge.judging.runner import Runner
from cpjudge.model import Case, Job, Result, Verdict
from cpjudge.problems.problem import Solution
from cpjudge.search.budget import Budget

LEAST_ROUNDS = 3
_ROUNDS_FOR_AN_INTERVAL = 6  # Worth going a little over the budget for.
_GRACE_S = 1.0
_ROUNDS_FOR_A_MEDIAN = 15  # Even a solution whose rank is plain gets these, if time allows.
_WANTED_ROUNDS = 30  # Fewer cases are timed, if that is what it takes to have this many.
_MOST_ROUNDS = 300
_LEADERS_SHARE = 0.25  # The last part of the budget, in which only the fastest are timed.
_FAR_FACTOR = 1.5
_WARM_UP_UNDER_S = 0.05  # A first start adds little to a longer run.

# Every run, by solution and then by case. The first on each case is the check.
Runs = dict[str, dict[str, list[Result]]]


def ran_well(result: Result) -> bool:
    return result.verdict in (Verdict.AC, Verdict.UNCHECKED)


def is_sound(by_case: Mapping[str, Sequence[Result]]) -> bool:
    return all(ran_well(result) for results in by_case.values() for result in results)


@contextlib.contextmanager
def one_worker(runner: Runner) -> Iterator[None]:
    """Keep all of a local runner's workers but one waiting, so that every run starts alike."""
    ended = threading.Event()
    try:
        for _ in range(runner.slots - 1):
            runner.submit(lambda _: ended.wait())
        runner.submit(lambda _: None).result()  # A check that was abandoned may still be running.
        yield
    finally:
        ended.set()


def warm_up(budget: Budget, solution: Solution, cases: Sequence[Case], runs: Runs) -> None:
    """Repeat the check on its slowest case, if that is short enough for a first start to show."""
    by_case = runs[solution.name]
    case = max(cases, key=lambda case: _cpu_s(by_case[case.name][0]))
    if _cpu_s(by_case[case.name][0]) < _WARM_UP_UNDER_S:
        job = case.job(solution.program, budget.context.problem.limits)
        by_case[case.name] = [slim(budget.judge_in_full(job))]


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
    baselines: Mapping[str, Job],
    runs: Runs,
) -> dict[str, Samples]:
    """Time the solutions in turn, adding each run to `runs`. A sample is one round's mean."""
    totals: dict[str, list[float]] = {each.name: [] for each in solutions}
    startups: dict[str, list[float]] = {each.name: [] for each in solutions}
    samples = {name: Samples(totals[name], startups[name]) for name in totals}
    remaining = list(solutions)  # Those that have not failed, and whose rank is in doubt.
    shuffler, limits = random.Random(0), budget.context.problem.limits

    def last_round_s() -> float:
        """What the remaining solutions took in the last round. It is never zero."""
        last = (runs[each.name][case.name][-1] for each in remaining for case in cases)
        return sum(run.wall_s or 0 for run in last) or 1e-6

    for done in range(1, _MOST_ROUNDS + 1):
        started_s = budget.spent_s
        for case in cases:
            for each in shuffler.sample(remaining, len(remaining)):
                result = slim(budget.judge_in_full(case.job(each.program, limits)))
                runs[each.name][case.name].append(result)
                if not ran_well(result):
                    remaining.remove(each)
        startup_s = _startup_times(
            budget, (baselines[each.name] for each in remaining if each.name in baselines)
        )
        for name in (each.name for each in remaining):
            totals[name].append(statistics.fmean(_cpu_s(runs[name][c.name][-1]) for c in cases))
            startups[name].append(startup_s[baselines[name]] if name in baselines else 0.0)
        if done < LEAST_ROUNDS:
            continue
        # The empty programs and the judge itself make a round this many times as long.
        overhead = (budget.spent_s - started_s) / last_round_s()
        if done >= _ROUNDS_FOR_A_MEDIAN or budget.left_s < budget.seconds / 2:
            only_leaders = budget.left_s < _LEADERS_SHARE * budget.seconds
            remaining = _in_doubt(remaining, samples, only_leaders)
        grace_s = _GRACE_S if done < _ROUNDS_FOR_AN_INTERVAL else 0
        if not remaining or budget.spent_s + overhead * last_round_s() > budget.seconds + grace_s:
            break
    return {name: own for name, own in samples.items() if is_sound(runs[name])}


def _in_doubt(
    solutions: Sequence[Solution], samples: Mapping[str, Samples], only_leaders: bool
) -> list[Solution]:
    """Those that are close to another. With `only_leaders`, those close to the fastest of them."""
    own_s = {each.name: statistics.median(samples[each.name].own_s) for each in solutions}

    def is_close(fast: str, slow: str) -> bool:
        if own_s[slow] <= _FAR_FACTOR * own_s[fast]:
            return True
        # Stopping at the first proof would turn luck into ranks, so far more than that is asked.
        return doubt_that_slower(samples[slow], samples[fast]) > SIGNIFICANCE / 10

    neighbours = itertools.pairwise(sorted(own_s, key=own_s.__getitem__))
    close = list(dict.fromkeys(name for pair in neighbours if is_close(*pair) for name in pair))
    if only_leaders:
        close = [name for name in close if is_close(close[0], name)]
    return [each for each in solutions if each.name in close]


def _startup_times(budget: Budget, baselines: Iterable[Job]) -> dict[Job, float]:
    """Run each distinct empty program once, and return its CPU time."""
    times_s = {}
    for baseline in dict.fromkeys(baselines):
        if not ran_well(result := budget.judge_in_full(baseline)):
            language = baseline.program.language
            raise JudgeError(
                f"an empty {language.title or language.name} program got {result.verdict} "
                f"({result.message}), so start-up cannot be measured. Run again."
            )
        times_s[baseline] = _cpu_s(result)
    return times_s


def slim(result: Result) -> Result:
    """The result without its output, unless it failed. Hundreds of runs are kept."""
    return result._replace(output=None, stderr=b"", transcript=()) if ran_well(result) else result


def _cpu_s(result: Result) -> float:
    return result.cpu_s or 0.0
