"""A whole bench.

1. Choose the cases to time. Unless the user chose them, judge the other cases first, as a run does.
2. Check every solution on each chosen case. One that fails anywhere gets no rank.
3. Time the others in interleaved rounds.
4. With `--scale`, run each at growing sizes.
"""

from __future__ import annotations

import math
import statistics
from collections.abc import Mapping, Sequence

from cpjudge.commands.bench import ranking, timing, worst_inputs
from cpjudge.commands.bench.budget import growing_budget, ranking_budget
from cpjudge.commands.bench.growth_search import search_growth
from cpjudge.commands.bench.inputs import SizedInputs
from cpjudge.commands.bench.outcome import BenchOptions, BenchOutcome, Entry, Speed
from cpjudge.commands.bench.ranking import Samples
from cpjudge.commands.bench.startup import StartupBaseline, baselines_for, cold_startup_s
from cpjudge.commands.run import RunOutcome, mention_left_out, require_solutions, run_prepared
from cpjudge.errors import JudgeError
from cpjudge.execution.commands import limits_for
from cpjudge.model import Case, Result, Solution, Verdict
from cpjudge.search.answers import AnswerPolicy, answer_cases, choose_policy, warn_of_rivals
from cpjudge.search.cached_judge import CachedJudge
from cpjudge.search.cases import Prepared, usable_cases
from cpjudge.search.context import Context
from cpjudge.search.deadline import Deadline
from cpjudge.search.expectations import outcomes_of, overall_verdict
from cpjudge.search.generators import choose_generators, shape_for
from cpjudge.search.stored_answers import all_usable, cases_to_judge

_SIZE_IF_UNKNOWN = 10
_LEAST_TIME_S = 1e-6  # What the system's budget resolves.
# A solution that is wrong has no growth worth knowing.
_WORTH_GROWING = (Verdict.AC, Verdict.UNCHECKED, Verdict.TLE, Verdict.MLE, Verdict.OLE, Verdict.RE)


def bench(context: Context, solutions: Sequence[Solution], options: BenchOptions) -> BenchOutcome:
    """The runner must be a local one. Programs run one at a time, whatever its slots."""
    problem = context.problem
    require_solutions(problem, solutions)
    policy = choose_policy(context, solutions, must_be_trusted=options.worst or options.scale)
    cases, others, inputs, is_valid = _inputs(context, solutions, policy, options)
    worst = {}
    if options.worst:
        worst = worst_inputs.find_worst(
            context, policy, [*filter(_may_be_right, solutions)], options.seconds
        )
        cases = [*cases, *worst_inputs.cases_of(context, solutions, list(worst.values()))]
    earlier = run_prepared(context, solutions, Prepared(tuple(others), {}), every_case=False)
    failed = {each.name: each.first_failure for each in earlier.solutions if each.first_failure}
    if not options.named:
        mention_left_out(context)
    prepared = Prepared(tuple(cases), {})
    if is_valid:
        prepared, _ = answer_cases(context, CachedJudge(context), policy, prepared)
        context.cache.save()
    baselines = baselines_for(context, solutions)
    warm = next((baseline for baseline in baselines.values() if baseline.is_warm), None)
    cold_s = cold_startup_s(context, warm) if warm else None

    stopwatch = Deadline()
    budget = ranking_budget(context, options)
    unfailed = [solution for solution in solutions if solution.name not in failed]
    checked = timing.check(context, budget, unfailed, prepared, may_cross_check=is_valid)
    runs = checked.runs | {name: {result.case: [result]} for name, result in failed.items()}
    failed_on = {result.case for result in failed.values()}
    shown = [*(case for case in earlier.cases if case.name in failed_on), *checked.cases]
    sound = [each for each in solutions if timing.is_sound(runs[each.name]) and _may_be_right(each)]
    timed = timing.cases_to_time(runs, checked.cases, budget.left_s)
    samples = timing.time_rounds(context, budget, sound, timed, baselines, runs)

    curves, sources = {}, {}
    if options.scale and inputs:
        passed_size = min(inputs.bound or 0, max((case.size or 0 for case in timed), default=0))
        own = {
            name: worst_inputs.inputs_like(context, policy, found, cases)
            for name, found in worst.items()
        }
        growing = [
            (own.get(each.name) or inputs, each, passed_size if each.name in samples else 0)
            for each in solutions
            if _verdict(runs[each.name]) in _WORTH_GROWING and _may_be_right(each)
        ]
        budget = growing_budget(context, options, len(growing), stopwatch.spent_s)
        sources = {solution.name: made.source for made, solution, _ in growing}
        for search in search_growth(context, budget, growing, options.debug):
            name = search.solution.name
            curves[name] = search.curve()
            if (fault := search.fault) and samples.pop(name, None):
                shown += [fault[0]] * (fault[0] not in shown)
                runs[name][fault[0].name] = [fault[1]]

    results = [[_result_on(case, runs[each.name]) for case in shown] for each in solutions]
    must_be_checked = is_valid and not options.scale
    outcomes = {}
    for outcome in outcomes_of(
        solutions, results, named=options.named, must_be_checked=must_be_checked
    ):
        # No one promised that a solution would survive an input past the bound.
        if not (is_valid or outcome.shortfall or outcome.verdict in (Verdict.CE, Verdict.JE)):
            outcome = outcome._replace(as_expected=True)
        outcomes[outcome.name] = outcome
    warn_of_rivals(context, policy, cases, outcomes.values())
    speeds = {}
    own_s = ranking.medians_s(samples)
    for name, rank in ranking.ranks(samples).items():
        language = outcomes[name].solution.program.language
        limit_s = limits_for(language, problem.limits, options.debug).time_s
        speeds[name] = _speed(
            rank, own_s[name], samples[name], runs[name], baselines.get(name), limit_s
        )
    sizes = {case.size for case in cases}
    return BenchOutcome(
        RunOutcome(
            problem,
            tuple(shown),
            tuple(outcomes.values()),
            earlier.disputes | checked.disputes,
            tuple(context.warnings),
        ),
        tuple(
            Entry(outcomes[name], speeds.get(name), curves.get(name), sources.get(name, ""))
            for name in dict.fromkeys([*speeds, *outcomes])
        ),
        tuple(case.name for case in cases),
        tuple(case.name for case in timed),
        sizes.pop() if len(sizes) == 1 else None,
        (problem.spec and problem.spec.size) or "size",
        stopwatch.spent_s,
        cold_s,
        inputs.generator if inputs else None,
        inputs.bound if inputs else None,
        inputs.obstacle if inputs else "",
        options.seconds,
    )


def _inputs(
    context: Context, solutions: Sequence[Solution], policy: AnswerPolicy, options: BenchOptions
) -> tuple[Sequence[Case], Sequence[Case], SizedInputs | None, bool]:
    """The cases to rank on; others to check; a maker of more; and whether the first are valid."""
    size, patterns = options.size, options.patterns
    may_make = not patterns and (
        size is not None or options.scale or options.worst or bool(options.shape)
    )
    known: Sequence[Case] = ()
    if context.problem.cases or not may_make:
        known = all_usable(cases_to_judge(context, solutions, patterns))
    if size is not None:
        chosen = [
            case
            for case in known
            if case.size == size and not options.generator and not options.shape
        ]
    elif options.shape:
        chosen = []
    else:
        chosen = list(known) if patterns or not known else _largest_of(known)
    # With --size, a solution that is too slow for larger cases is still worth timing.
    names, most = {case.name for case in chosen}, math.inf if size is None else size
    others = [c for c in known if c.name not in names and (c.size or 0) <= most and not patterns]
    if patterns and not chosen:
        raise JudgeError(f"no case that --case names has size {size}. Give only each of the two.")
    if (chosen or options.worst) and not options.scale:
        return chosen, others, None, True
    shape = None
    if options.shape:
        shape = shape_for(choose_generators(context.problem, ["spec"])[0], options.shape)
    inputs = SizedInputs(
        context, policy, options.generator, usable_cases(context, ()) if patterns else known, shape
    )
    if chosen:
        return chosen, others, inputs, True
    case = inputs.asked_case(size or inputs.bound or _SIZE_IF_UNKNOWN)
    return [case], others, inputs, inputs.is_valid(case)


def _may_be_right(solution: Solution) -> bool:
    """One that is marked as too slow may still be timed where it fits. A wrong one may not."""
    wrong = {Verdict.WA, Verdict.RE, Verdict.CE}
    rules = solution.expectations
    return not (
        solution.is_blank or any(rule.required and rule.required <= wrong for rule in rules)
    )


def _verdict(by_case: Mapping[str, Sequence[Result]]) -> Verdict:
    return overall_verdict([result for results in by_case.values() for result in results])


def _result_on(case: Case, by_case: Mapping[str, Sequence[Result]]) -> Result:
    runs = by_case.get(case.name) or [Result(case.name, Verdict.SKIPPED, "not run")]
    return next((run for run in runs if run.verdict.failed), runs[0])


def _largest_of(cases: Sequence[Case]) -> list[Case]:
    """Those of the largest size; or, where inputs have no size, the longest ones."""
    if sizes := [case.size for case in cases if case.size is not None]:
        largest = max(sizes)
        return [case for case in cases if case.size == largest]
    longest = max(case.input.size for case in cases)
    return [case for case in cases if case.input.size >= longest / 2]


def _speed(
    rank: int,
    own_s: float,
    samples: Samples,
    by_case: Mapping[str, Sequence[Result]],
    baseline: StartupBaseline | None,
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
        statistics.median(samples.startup_s) if baseline else None,
        bool(baseline) and ranking.is_only_startup(samples),
        samples.blur_s,
        len(samples.total_s),
        slowest_s / limit_s,
        largest.memory_mib or 0,
        largest.memory_is_upper_bound,
        bool(baseline and baseline.is_warm),
    )
