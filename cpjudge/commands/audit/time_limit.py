"""Suggesting a time limit between the correct solutions and those that should be too slow."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from cpjudge.commands.audit.outcome import TimeAdvice, Timing
from cpjudge.commands.run import RunOutcome
from cpjudge.execution.commands import NEAR_LIMIT_FACTOR
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Job, Result, Verdict
from cpjudge.problems.problem import Solution
from cpjudge.search.answers import is_correct_at_every_size
from cpjudge.search.context import Context
from cpjudge.search.expectations import SolutionOutcome
from cpjudge.search.worst.search import Worst

WANTED_MARGIN = 3.0  # The limit over the slowest correct solution.
LEAST_MARGIN = 2.0
SLOW_MARGIN = 1.5  # The fastest solution that should be too slow, over the limit.
_ROUND_TENTHS = (1, 2, 3, 4, 5, 6, 8)
_PATIENCE = 5  # Times the limit, for a correct solution that breaks it.


def advise(
    context: Context, baseline: RunOutcome, seconds: float, worst: Sequence[Worst] = ()
) -> TimeAdvice | None:
    """Suggest a limit. None if no correct solution ran.

    A run that was stopped is repeated, for up to `seconds`. `worst` has inputs, beyond the cases,
    on which correct solutions are slowest.
    """
    limit_s = context.problem.limits.time_s
    ran = [
        judged for judged in baseline.solutions if any(r.cpu_s is not None for r in judged.results)
    ]
    # A TLE is allowed, since it may be the present limit that is too short.
    passing = (Verdict.AC, Verdict.TLE, Verdict.UNCHECKED)
    correct = [judged for judged in ran if is_correct_at_every_size(judged.solution)]
    correct = [judged for judged in correct if all(r.verdict in passing for r in judged.results)]
    patience_s = min(seconds, _PATIENCE * limit_s)
    partial = [judged for judged in ran if not judged.solution.should_pass]
    parts = [part for judged in partial for part in _by_group(judged, baseline)]
    if correct:  # The groups that partial solutions pass are not enough to go on by themselves.
        correct += [part for part in parts if part.verdict is Verdict.AC]
    timings = _timings(context, correct, baseline.cases, patience_s)
    for find in (each.find for each in worst if each.find.verdict in passing):
        name = f"its worst input ({find.source})"
        results = (find.result._replace(case=name),)
        alone = SolutionOutcome(find.solution, results, find.verdict, as_expected=True)
        timings += _timings(context, [alone], [find.case._replace(name=name)], patience_s)
    if not timings:
        return None
    slowest = max(timings, key=lambda timing: timing.cpu_s)
    # A solution that takes this long is slow enough for both the present and the suggested limit.
    enough_s = SLOW_MARGIN * max(limit_s, suggestion_s(slowest.cpu_s, None))
    slow = [judged for judged in ran if _should_be_too_slow(judged)]
    slow += [part for part in parts if part.verdict is Verdict.TLE and not _ever_idled(part)]
    timings = _timings(context, slow, baseline.cases, min(seconds, enough_s))
    # An exact time comes first, since a run that was stopped gives only a lower bound.
    fastest = min(timings, key=lambda timing: (timing.at_least, timing.cpu_s), default=None)
    # If every exact time is slow enough, a stopped run may be the closest to the limit.
    if fastest and fastest.cpu_s >= enough_s:
        fastest = min(timings, key=lambda timing: timing.cpu_s)
    slow_s = fastest.cpu_s if fastest and not fastest.at_least else None
    separates = limit_s >= LEAST_MARGIN * slowest.cpu_s and (
        slow_s is None or slow_s >= SLOW_MARGIN * limit_s
    )
    suggested_s = suggestion_s(slowest.cpu_s, slow_s)
    works = not slowest.at_least and (slow_s is None or slow_s >= SLOW_MARGIN * suggested_s)
    return TimeAdvice(suggested_s if works else None, slowest, fastest, separates)


def _by_group(judged: SolutionOutcome, baseline: RunOutcome) -> Iterator[SolutionOutcome]:
    """Split a solution that expects some of the points into one outcome for each group.

    The limit must let it keep each group that it passes, and lose each that it is too slow for.
    """
    if not (judged.score and judged.solution.expected_scores and judged.as_expected):
        return
    for scored in judged.score.shown:
        if scored.passed or scored.verdict is Verdict.TLE:
            # A case outside the group counts as an AC that took no time.
            results = (
                result if scored.group.name in case.groups else Result(case.name, Verdict.AC)
                for case, result in zip(baseline.cases, judged.results, strict=True)
            )
            yield judged._replace(results=tuple(results), verdict=scored.verdict)


def suggestion_s(correct_s: float, slow_s: float | None) -> float:
    """A round limit with the wanted margin; a lower one if that is needed to stop `slow_s`."""
    wanted_s = next(s for s in _round_limits() if s >= WANTED_MARGIN * correct_s)
    if slow_s is None:
        return wanted_s
    lower = itertools.takewhile(lambda s: s <= wanted_s, _round_limits())
    allowed = [s for s in lower if s >= LEAST_MARGIN * correct_s]
    if separating := [s for s in allowed if SLOW_MARGIN * s <= slow_s]:
        return separating[-1]
    # No round limit has both margins. Take the least margin, or more if `slow_s` leaves room, but
    # no more than the first round limit that is allowed. The 0.005 rounds up to a hundredth.
    tight_s = round(max(LEAST_MARGIN * correct_s, slow_s / WANTED_MARGIN) + 0.005, 2)
    return min(max(tight_s, next(_round_limits())), allowed[0])


def _round_limits() -> Iterator[float]:
    """The limits that may be suggested, rising without end."""
    yield from (tenths / 10 for tenths in _ROUND_TENTHS)
    yield from (1.0, 1.5)
    yield from map(float, itertools.count(2))


def _should_be_too_slow(judged: SolutionOutcome) -> bool:
    """Whether the limit must stop it. Any limit stops one that waits for ever."""
    required = {verdict for rule in judged.solution.expectations for verdict in rule.required}
    if any(result.verdict is Verdict.TLE for result in judged.results):
        return Verdict.TLE in required and not _ever_idled(judged)
    return required == {Verdict.TLE}


def _ever_idled(judged: SolutionOutcome) -> bool:
    """Whether one of its runs was stopped for waiting, and not for working."""
    stopped = (r for r in judged.results if r.verdict is Verdict.TLE and r.stopped == "idle")
    return any((result.cpu_s or 0) < (result.wall_s or 0) / 2 for result in stopped)


def _timings(
    context: Context, outcomes: Sequence[SolutionOutcome], cases: Sequence[Case], up_to_s: float
) -> list[Timing]:
    """Each one's longest run. Cases that were stopped or skipped run again, for up to `up_to_s`."""
    problem = context.problem
    # A run is stopped at `NEAR_LIMIT_FACTOR` times its limit, which is then just past `up_to_s`.
    limits = problem.limits._replace(time_s=up_to_s / NEAR_LIMIT_FACTOR + 0.01)
    work = []
    for judged in outcomes:
        pairs = list(zip(cases, judged.results, strict=True))
        known = max((_timing(judged.solution, r) for _, r in pairs), key=lambda t: t.cpu_s)
        # Past a TLE, the larger cases were skipped. The largest is the likeliest to be slowest.
        unknown = [case for case, r in pairs if r.verdict in (Verdict.TLE, Verdict.SKIPPED)]
        unknown.sort(key=lambda case: (case.size or 0, case.input.size), reverse=True)
        program = judged.solution.program
        jobs = [case.job(program, limits, second_chance=False) for case in unknown]
        work.append((judged.solution, known, jobs if known.cpu_s < up_to_s else []))
    return context.map("timing", _measure, work, up_to_s)


def _measure(worker: Worker, work: tuple[Solution, Timing, list[Job]], up_to_s: float) -> Timing:
    """The longest run, which is exact only if every job was run to its end."""
    solution, longest, jobs = work
    spent_s = 0.0
    for job in jobs:
        if spent_s > 2 * up_to_s:  # Many runs that each fit must not add up to a long wait.
            return longest._replace(at_least=True)
        timing = _timing(solution, worker.judge(job))
        if timing.at_least or timing.cpu_s >= up_to_s:
            return timing._replace(at_least=True)
        # `longest` may start as a stopped run, whose case is among the jobs.
        longest = max(longest, timing, key=lambda run: run.cpu_s)._replace(at_least=False)
        spent_s += timing.cpu_s
    return longest


def _timing(solution: Solution, result: Result) -> Timing:
    """The run's time, less what its language is allowed on top of the limit."""
    language = solution.program.language
    cpu_s = max(0, (result.cpu_s or 0) - language.extra_time_s) / language.time_factor
    was_stopped = result.verdict is Verdict.TLE and bool(result.stopped)
    return Timing(solution.name, result.case, cpu_s, was_stopped)
