"""A whole bench: choose the cases, check, time, grow, and sum up."""

from __future__ import annotations

import statistics
import time
from collections.abc import Mapping, Sequence

from cpjudge.errors import JudgeError
from cpjudge.execution.commands import limits_for
from cpjudge.model import Case, Result, Solution, Verdict
from cpjudge.workflows.bench import ranking, timing
from cpjudge.workflows.bench.budget import growing_clock, ranking_clock
from cpjudge.workflows.bench.ladder import Ladder, largest_of, usable_cases, with_answers
from cpjudge.workflows.bench.outcome import BenchOutcome, Entry, Options, Speed
from cpjudge.workflows.bench.ranking import Samples
from cpjudge.workflows.bench.scaling import scale
from cpjudge.workflows.bench.startup import Idler, cold_startup_s, idlers_for
from cpjudge.workflows.context import Context, build_all
from cpjudge.workflows.expectations import is_permitted, overall_verdict, shortfall
from cpjudge.workflows.jobs import referee_programs
from cpjudge.workflows.run import RunOutcome, SolutionOutcome, require_solutions

_SIZE_IF_UNKNOWN = 10
_LEAST_TIME_S = 1e-6  # What the system's clock resolves.
# A solution that is wrong has no growth worth knowing.
_WORTH_GROWING = (Verdict.AC, Verdict.UNCHECKED, Verdict.TLE, Verdict.MLE, Verdict.OLE, Verdict.RE)


def bench(context: Context, solutions: Sequence[Solution], options: Options) -> BenchOutcome:
    """The runner must be a local one. Programs run one at a time, whatever its slots."""
    problem = context.problem
    require_solutions(problem, solutions)
    cases, ladder, is_valid = _inputs(context, options)
    referees = referee_programs([problem.rules, *(case.rules for case in cases)])
    build_all(context, [*(one.program for one in solutions), *referees])
    idlers = idlers_for(context, solutions)
    warm = next((idler for idler in idlers.values() if idler.is_warm), None)
    cold_s = cold_startup_s(context, warm) if warm else None

    started = time.monotonic()
    clock = ranking_clock(context, options)
    checked = timing.check(context, clock, solutions, cases, may_cross_check=is_valid)
    runs, shown = checked.runs, list(checked.cases)
    sound = [one for one in solutions if timing.is_sound(runs[one.name])]
    timed = timing.cases_to_time(runs, checked.cases, clock.left_s)
    samples = timing.time_rounds(context, clock, sound, timed, idlers, runs)

    curves = {}
    if options.scale and ladder:
        passed_size = min(ladder.bound or 0, max((case.size or 0 for case in timed), default=0))
        growing = [
            (one, passed_size if one.name in samples else 0)
            for one in solutions
            if _verdict(runs[one.name]) in _WORTH_GROWING
        ]
        clock = growing_clock(context, options, len(growing), time.monotonic() - started)
        for climber in scale(context, clock, ladder, growing, options.debug):
            name = climber.solution.name
            curves[name] = climber.curve()
            if (fault := climber.fault) and samples.pop(name, None):
                shown += [fault[0]] * (fault[0] not in shown)
                runs[name][fault[0].name] = [fault[1]]

    nothing_ran = all(_verdict(by_case) is Verdict.SKIPPED for by_case in runs.values())
    must_run, must_be_checked = options.named or nothing_ran, is_valid and not options.scale
    outcomes = {
        one.name: _outcome(one, shown, runs[one.name], is_valid, must_run, must_be_checked)
        for one in solutions
    }
    speeds = {}
    own_s = ranking.medians_s(samples)
    for name, rank in ranking.ranks(samples).items():
        language = outcomes[name].solution.program.language
        limit_s = limits_for(language, problem.limits, options.debug).time_s
        speeds[name] = _speed(
            rank, own_s[name], samples[name], runs[name], idlers.get(name), limit_s
        )
    sizes = {case.size for case in cases}
    return BenchOutcome(
        RunOutcome(problem, tuple(shown), tuple(outcomes.values()), checked.disputes),
        tuple(
            Entry(outcomes[name], speeds.get(name), curves.get(name))
            for name in dict.fromkeys([*speeds, *outcomes])
        ),
        tuple(case.name for case in cases),
        tuple(case.name for case in timed),
        sizes.pop() if len(sizes) == 1 else None,
        (problem.spec and problem.spec.size) or "size",
        time.monotonic() - started,
        cold_s,
        ladder.source if ladder else None,
        ladder.bound if ladder else None,
        options.scale,
        ladder.obstacle if ladder else "",
        options.seconds,
    )


def _inputs(context: Context, options: Options) -> tuple[Sequence[Case], Ladder | None, bool]:
    """The cases to rank on, the ladder if one is needed, and whether the problem allows them."""
    size, patterns = options.size, options.patterns
    may_make = not patterns and (size is not None or options.scale)
    known = () if may_make and not context.problem.cases else usable_cases(context, patterns)
    if size is not None:
        chosen = [case for case in known if case.size == size and not options.generator]
    else:
        chosen = list(known) if patterns or not known else largest_of(known)
    if patterns and not chosen:
        raise JudgeError(f"no case that --case names has size {size}. Give only one of the two.")
    if chosen and not options.scale:
        return with_answers(context, chosen), None, True
    ladder = Ladder(context, options.generator, usable_cases(context, ()) if patterns else known)
    if chosen:
        return with_answers(context, chosen), ladder, True
    case = ladder.asked_case(size or ladder.bound or _SIZE_IF_UNKNOWN)
    return [case], ladder, ladder.is_valid(case)


def _verdict(by_case: Mapping[str, Sequence[Result]]) -> Verdict:
    return overall_verdict([result for results in by_case.values() for result in results])


def _outcome(
    solution: Solution,
    cases: Sequence[Case],
    by_case: Mapping[str, Sequence[Result]],
    is_valid: bool,
    must_run: bool,
    must_be_checked: bool,
) -> SolutionOutcome:
    results = []
    for case in cases:
        runs = by_case.get(case.name) or [Result(case.name, Verdict.SKIPPED, "not run")]
        results.append(next((run for run in runs if run.verdict.failed), runs[0]))
    verdict = overall_verdict(results)
    lack = ""
    if verdict is Verdict.SKIPPED and must_run:
        lack = results[0].message
    elif verdict is Verdict.UNCHECKED and must_be_checked:
        lack = shortfall(solution, results, every_case=False)
    permitted = all(is_permitted(solution, result) for result in results)
    # No one promised that a solution would survive an input past the bound.
    is_excused = not is_valid and verdict not in (Verdict.CE, Verdict.JE)
    as_expected = (permitted or is_excused) and not lack
    return SolutionOutcome(solution, tuple(results), verdict, as_expected, lack)


def _speed(
    rank: int,
    own_s: float,
    samples: Samples,
    by_case: Mapping[str, Sequence[Result]],
    idler: Idler | None,
    limit_s: float,
) -> Speed:
    interval = ranking.median_interval(samples.own_s)
    slowest_s = max(statistics.median(r.cpu_s or 0 for r in runs) for runs in by_case.values())
    largest = max((r for runs in by_case.values() for r in runs), key=lambda r: r.memory_mib or 0)
    return Speed(
        rank,
        max(own_s, _LEAST_TIME_S),
        (max(min(interval.low, own_s), _LEAST_TIME_S), max(interval.high, own_s, _LEAST_TIME_S)),
        interval.confidence,
        statistics.median(samples.total_s),
        statistics.median(samples.startup_s) if idler else None,
        bool(idler) and ranking.is_only_startup(samples),
        samples.blur_s,
        len(samples.total_s),
        slowest_s / limit_s,
        largest.memory_mib or 0,
        largest.memory_is_floor,
        bool(idler and idler.is_warm),
    )
