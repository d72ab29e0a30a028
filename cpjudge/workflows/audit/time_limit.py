"""Suggesting a time limit between the correct solutions and those that should be too slow."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from cpjudge.execution.commands import NEAR_LIMIT_FACTOR
from cpjudge.judging.runner import map_items
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Job, Result, Solution, Verdict
from cpjudge.workflows.audit.oracles import is_correct_at_every_size
from cpjudge.workflows.audit.outcome import TimeAdvice, Timing
from cpjudge.workflows.context import Context
from cpjudge.workflows.run import RunOutcome, SolutionOutcome

WANTED_MARGIN = 3.0  # The limit over the slowest correct solution.
LEAST_MARGIN = 2.0
SLOW_MARGIN = 1.5  # The fastest solution that should be too slow, over the limit.
_ROUND_TENTHS = (1, 2, 3, 4, 5, 6, 8)
_PATIENCE = 5  # Times the limit, for a correct solution that breaks it.


def advise(context: Context, baseline: RunOutcome, seconds: float) -> TimeAdvice | None:
    """None if no correct solution ran. A run that was stopped is repeated, for up to `seconds`."""
    limit_s = context.problem.limits.time_s
    ran = [one for one in baseline.solutions if any(r.cpu_s is not None for r in one.results)]
    passing = (Verdict.AC, Verdict.TLE, Verdict.UNCHECKED)
    correct = [one for one in ran if is_correct_at_every_size(one.solution)]
    correct = [one for one in correct if all(r.verdict in passing for r in one.results)]
    timings = _timings(context, correct, baseline.cases, min(seconds, _PATIENCE * limit_s))
    if not timings:
        return None
    slowest = max(timings, key=lambda timing: timing.cpu_s)
    enough_s = SLOW_MARGIN * max(limit_s, suggestion_s(slowest.cpu_s, None))
    slow = [one for one in ran if _should_be_too_slow(one)]
    timings = _timings(context, slow, baseline.cases, min(seconds, enough_s))
    fastest = min(timings, key=lambda timing: (timing.at_least, timing.cpu_s), default=None)
    if fastest and fastest.cpu_s >= enough_s:
        fastest = min(timings, key=lambda timing: timing.cpu_s)
    slow_s = fastest.cpu_s if fastest and not fastest.at_least else None
    separates = limit_s >= LEAST_MARGIN * slowest.cpu_s and (
        slow_s is None or slow_s >= SLOW_MARGIN * limit_s
    )
    return TimeAdvice(suggestion_s(slowest.cpu_s, slow_s), slowest, fastest, separates)


def suggestion_s(correct_s: float, slow_s: float | None) -> float:
    """A round limit with the wanted margin; a lower one if that is needed to stop `slow_s`."""
    wanted_s = next(s for s in _round_limits() if s >= WANTED_MARGIN * correct_s)
    if slow_s is None:
        return wanted_s
    lower = itertools.takewhile(lambda s: s <= wanted_s, _round_limits())
    allowed = [s for s in lower if s >= LEAST_MARGIN * correct_s]
    if separating := [s for s in allowed if SLOW_MARGIN * s <= slow_s]:
        return separating[-1]
    tight_s = round(max(LEAST_MARGIN * correct_s, slow_s / WANTED_MARGIN) + 0.005, 2)
    return min(max(tight_s, next(_round_limits())), allowed[0])


def _round_limits() -> Iterator[float]:
    yield from (tenths / 10 for tenths in _ROUND_TENTHS)
    yield from (1.0, 1.5)
    yield from map(float, itertools.count(2))


def _should_be_too_slow(one: SolutionOutcome) -> bool:
    """One that waits for ever is stopped by any limit, and so says nothing about it."""
    required = {verdict for rule in one.solution.expectations for verdict in rule.required}
    late = [result for result in one.results if result.verdict is Verdict.TLE]
    if late:
        return Verdict.TLE in required and not any(map(_was_idle, late))
    return required == {Verdict.TLE}


def _was_idle(result: Result) -> bool:
    return (result.cpu_s or 0) < (result.wall_s or 0) / 2 and "idle" in result.message


def _timings(
    context: Context, outcomes: Sequence[SolutionOutcome], cases: Sequence[Case], up_to_s: float
) -> list[Timing]:
    problem = context.problem
    limits = problem.limits._replace(time_s=up_to_s / NEAR_LIMIT_FACTOR + 0.01)
    work = []
    for one in outcomes:
        pairs = list(zip(cases, one.results, strict=True))
        known = max((_timing(one.solution, r) for _, r in pairs), key=lambda t: t.cpu_s)
        # Past a TLE, the larger cases were skipped. The largest is the likeliest to be slowest.
        unknown = [case for case, r in pairs if r.verdict in (Verdict.TLE, Verdict.SKIPPED)]
        unknown.sort(key=lambda case: (case.size or 0, case.input.size), reverse=True)
        program = one.solution.program
        jobs = [Job(program, c, limits, c.rules or problem.rules, False, False) for c in unknown]
        work.append((one.solution, known, jobs if known.cpu_s < up_to_s else []))
    context.progress.begin("timing", len(work))
    return map_items(context.runner, _measure, work, up_to_s, advance=context.progress.advance)


def _measure(worker: Worker, work: tuple[Solution, Timing, list[Job]], up_to_s: float) -> Timing:
    """The longest run, which is exact only if every job was run to its end."""
    solution, longest, jobs = work
    spent_s = 0.0
    for job in jobs:
        if spent_s > 2 * up_to_s:
            return longest._replace(at_least=True)
        timing = _timing(solution, worker.judge(job))
        if timing.at_least or timing.cpu_s >= up_to_s:
            return timing._replace(at_least=True)
        longest = max(longest, timing, key=lambda one: one.cpu_s)._replace(at_least=False)
        spent_s += timing.cpu_s
    return longest


def _timing(solution: Solution, result: Result) -> Timing:
    language = solution.program.language
    cpu_s = max(0, (result.cpu_s or 0) - language.extra_time_s) / language.time_factor
    was_stopped = result.verdict is Verdict.TLE and "stopped" in result.message
    return Timing(solution.name, result.case, cpu_s, was_stopped)
