"""A whole bench.

1. Choose the cases to time. Unless the user chose them, the other cases must be passed too.
2. Judge the solutions as a run does: on every core, through the cache. A failure costs the rank.
3. Time the others in interleaved rounds, one program at a time.
4. With `--scale`, run each at growing sizes.
"""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cpjudge.commands.bench import ranking, timing
from cpjudge.commands.bench.growth_search import GrowthSearch, search_growth
from cpjudge.commands.bench.inputs import LARGEST_SIZE, SizedInputs
from cpjudge.commands.bench.outcome import BenchOptions, BenchOutcome, Entry, Speed
from cpjudge.commands.bench.startup import baselines_for
from cpjudge.commands.bench.worst_inputs import cases_of, find_worst, inputs_like
from cpjudge.commands.run import RunOutcome, mention_left_out, require_solutions, run_prepared
from cpjudge.errors import JudgeError
from cpjudge.execution.commands import limits_for
from cpjudge.model import Case, Result, Verdict
from cpjudge.problems.problem import Solution
from cpjudge.search.answers import AnswerPolicy, answer_cases, choose_policy, warn_of_clashes
from cpjudge.search.budget import Budget, Stopwatch
from cpjudge.search.cached_judge import CachedJudge, JudgeOptions
from cpjudge.search.cases import Prepared, usable_cases
from cpjudge.search.context import Context
from cpjudge.search.cross_check import Dispute
from cpjudge.search.expectations import SolutionOutcome, outcomes_of, overall_verdict
from cpjudge.search.findings import Finding
from cpjudge.search.generators import choose_generators, shape_for
from cpjudge.search.stored_answers import all_usable, cases_to_judge

_RANKING_S = 12.0  # With the builds and the checks.
_RANKING_BEFORE_GROWING_S = 8.0
_RANKING_SHARE = 0.3  # Of --seconds, with --scale.
_LEAST_TIMING_SHARE = 1 / 3  # Of the ranking's time, however long the checks took.
_GROWING_S = 3.5  # For each solution.
_GROWING_RANGE_S = (12.0, 30.0)
_SIZE_IF_UNKNOWN = 10
_LEAST_TIME_S = 1e-6  # What the system's clock resolves.
# A solution that is wrong has no growth worth knowing.
_WORTH_GROWING = (Verdict.AC, Verdict.UNCHECKED, Verdict.TLE, Verdict.MLE, Verdict.OLE, Verdict.RE)


class _Inputs(NamedTuple):
    ranked_on: Sequence[Case]
    others: Sequence[Case]  # A solution must pass these too.
    sized: SizedInputs | None = None  # Makes more.
    are_valid: bool = True  # False if those to rank on are past the bound, or guessed.


def bench(
    context: Context, solutions: Sequence[Solution], options: BenchOptions, stopwatch: Stopwatch
) -> BenchOutcome:
    """Rank the solutions by speed. The runner must be local.

    `stopwatch` began with the command, since settling a package's time limit counts too.
    """
    require_solutions(context.problem, solutions)
    work = _Bench(context, solutions, options, stopwatch)
    work.check()
    with timing.one_worker(context.runner):
        work.rank()
        if options.scale and work.inputs.sized:
            work.grow(work.inputs.sized)
    return work.outcome()


class _Bench:
    """A bench's stages. Making one chooses the cases."""

    def __init__(
        self,
        context: Context,
        solutions: Sequence[Solution],
        options: BenchOptions,
        stopwatch: Stopwatch,
    ) -> None:
        self.context, self.solutions, self.options = context, solutions, options
        self.stopwatch = stopwatch
        self.asked_s = self.ranking_s = options.seconds or _RANKING_S
        if options.scale:
            seconds = options.seconds
            self.ranking_s = _RANKING_SHARE * seconds if seconds else _RANKING_BEFORE_GROWING_S
        self.contenders = [solution for solution in solutions if _may_be_right(solution)]
        makes_inputs = options.worst or options.scale
        self.policy = policy = choose_policy(context, solutions, must_be_trusted=makes_inputs)
        self.inputs = _inputs(context, solutions, policy, options)
        self.cases = list(self.inputs.ranked_on)
        self.worst: dict[str, Finding] = {}
        if options.worst:
            spent_s = self.stopwatch.spent_s
            self.worst = find_worst(context, policy, self.contenders, options.seconds)
            self.stopwatch = Stopwatch(spent_s)  # The search has a budget of its own.
            self.cases += cases_of(context, solutions, list(self.worst.values()))
        if not options.named:
            mention_left_out(context)
        self.runs: timing.Runs = {}
        self.disputes: dict[str, Dispute] = {}
        self.growth: dict[str, tuple[GrowthSearch, str]] = {}  # Each with what made its inputs.

    def check(self) -> None:
        """Judge the other cases and then the chosen ones. Nothing is ranked on less than that."""
        context = self.context
        earlier = self.judge(self.solutions, Prepared(tuple(self.inputs.others), failures={}))
        failed = {each.name: each.first_failure for each in earlier.solutions if each.first_failure}
        unfailed = [solution for solution in self.solutions if solution.name not in failed]
        if unfailed and not self.cases:  # Only --worst can leave none.
            raise JudgeError(
                "there is no input to time: no case was chosen, and no worst input was found for "
                f"a solution that should pass. `{context.command('worst')}` shows why."
            )
        self.answered: Sequence[Case] = self.cases
        if self.inputs.are_valid:
            chosen = Prepared(tuple(self.cases), failures={})
            chosen, _ = answer_cases(context, CachedJudge(context), self.policy, chosen)
            checked = self.judge(unfailed, chosen)
            self.answered = checked.cases
            results = {each.name: each.results for each in checked.solutions}
        else:  # An input that may be invalid gets no answer, not even by cross-checking.
            found = CachedJudge(context).judge([(each, self.cases) for each in unfailed], "judging")
            results = {name: tuple(by_case.values()) for name, by_case in found.items()}
        for name, own in (results | {name: (each,) for name, each in failed.items()}).items():
            last = next((at for at, result in enumerate(own) if result.verdict.failed), len(own))
            self.runs[name] = {result.case: [timing.slim(result)] for result in own[: last + 1]}
        failed_on = {result.case for result in failed.values()}
        # The report has the chosen cases, and any other on which a solution first failed.
        self.shown = [*(case for case in earlier.cases if case.name in failed_on), *self.answered]
        self.sound = [each for each in self.contenders if timing.is_sound(self.runs[each.name])]
        self.baselines = baselines_for(context, self.sound)

    def judge(self, solutions: Sequence[Solution], prepared: Prepared) -> RunOutcome:
        """Judge each solution until it fails unexpectedly, and note the disputes."""
        options = JudgeOptions(fail_fast=True)
        outcome = run_prepared(self.context, solutions, prepared, every_case=False, options=options)
        self.disputes |= outcome.disputes
        return outcome

    def rank(self) -> None:
        """Time the solutions that passed, in what is left of the ranking's time."""
        self.checking_s = self.stopwatch.spent_s
        seconds = max(self.ranking_s - self.checking_s, _LEAST_TIMING_SHARE * self.ranking_s)
        budget = Budget(self.context, seconds)
        budget.begin("timing")
        for solution in self.sound:
            timing.warm_up(budget, solution, self.answered, self.runs)
        sound = [each for each in self.sound if timing.is_sound(self.runs[each.name])]
        self.timed = timing.cases_to_time(self.runs, self.answered, budget.left_s)
        self.samples = timing.time_rounds(budget, sound, self.timed, self.baselines, self.runs)

    def grow(self, sized: SizedInputs) -> None:
        """Run each at growing sizes. One that then fails a valid input loses its rank."""
        # The size that each ranked solution is known to pass; 0 if none is known.
        passed_size = min(sized.bound or 0, max((case.size or 0 for case in self.timed), default=0))
        work = []
        for each in self.contenders:
            results = [result for runs in self.runs[each.name].values() for result in runs]
            if overall_verdict(results) in _WORTH_GROWING:
                worst = self.worst.get(each.name)
                # With --worst, it grows on inputs that are like its own worst one.
                own = inputs_like(self.context, self.policy, worst, self.cases) if worst else None
                work.append((own or sized, each, passed_size if each.name in self.samples else 0))
        least_s, most_s = _GROWING_RANGE_S
        seconds = max(least_s, min(len(work) * _GROWING_S, most_s))
        if asked_s := self.options.seconds:  # Even if the ranking overran, half is left for this.
            seconds = max(asked_s - self.stopwatch.spent_s, asked_s / 2)
        else:
            self.asked_s = self.ranking_s + seconds
        budget = Budget(self.context, seconds)
        budget.begin("growing")
        usual_size = max(sized.bound or LARGEST_SIZE, self.options.size or 0)
        max_size = min(self.options.max_size or usual_size, LARGEST_SIZE)
        searches = search_growth(budget, work, max_size, self.options.debug)
        for (inputs, solution, _), search in zip(work, searches, strict=True):
            self.growth[solution.name] = search, inputs.source
            # Only solutions with samples are ranked, so taking those away removes the rank.
            if search.fault and self.samples.pop(solution.name, None):
                case, result = search.fault
                self.runs[solution.name][case.name] = [result]
                if case not in self.shown:
                    self.shown.append(case)

    def outcome(self) -> BenchOutcome:
        problem, sized = self.context.problem, self.inputs.sized
        judged = {each.name: each for each in self.judged()}
        warn_of_clashes(self.context, self.policy, self.cases, judged.values())
        own_s, speeds = ranking.medians_s(self.samples), {}
        for name, rank in ranking.ranks(self.samples).items():
            speeds[name] = self.speed(judged[name].solution, rank, own_s[name])
        entries = []
        for name in dict.fromkeys([*speeds, *judged]):  # The ranked ones first.
            entry = Entry(judged[name], speeds.get(name))
            if name in self.growth:
                search, source = self.growth[name]
                entry = entry._replace(curve=search.curve(), source=source, failure=search.failure)
            entries.append(entry)
        sizes, warnings = {case.size for case in self.cases}, tuple(self.context.warnings)
        return BenchOutcome(
            checks=RunOutcome(
                problem, tuple(self.shown), tuple(judged.values()), self.disputes, warnings
            ),
            entries=tuple(entries),
            cases=tuple(case.name for case in self.cases),
            timed=tuple(case.name for case in self.timed),
            size=sizes.pop() if len(sizes) == 1 else None,
            size_name=problem.spec.size if problem.spec and problem.spec.size else "size",
            seconds=self.stopwatch.spent_s,
            generator=sized.generator if sized else None,
            bound=sized.bound if sized else None,
            obstacle=sized.obstacle if sized else "",
            asked_s=self.asked_s,
            checking_s=self.checking_s,
        )

    def judged(self) -> Iterator[SolutionOutcome]:
        """Each solution's verdict, by its worst run on each case."""
        are_valid, options = self.inputs.are_valid, self.options
        results = [
            [_result_on(case, self.runs[each.name]) for case in self.shown]
            for each in self.solutions
        ]
        must_be_checked = are_valid and not options.scale
        for outcome in outcomes_of(
            self.solutions, results, named=options.named, must_be_checked=must_be_checked
        ):
            # No one promised that a solution would survive such an input.
            counts = are_valid or outcome.complaint or outcome.verdict in (Verdict.CE, Verdict.JE)
            yield outcome if counts else outcome._replace(as_expected=True)

    def speed(self, solution: Solution, rank: int, own_s: float) -> Speed:
        """Sum up the solution's timed runs."""
        samples, by_case = self.samples[solution.name], self.runs[solution.name].values()
        baseline = self.baselines.get(solution.name)
        limits, language = self.context.problem.limits, solution.program.language
        low_s, high_s, confidence = ranking.median_interval(samples.own_s)
        slowest_s = max(statistics.median(run.cpu_s or 0 for run in runs) for runs in by_case)
        startup_s = statistics.median(samples.startup_s)
        slowest_s = max(slowest_s, own_s + startup_s)  # Only `own_s` is corrected for drift.
        largest = max((run for runs in by_case for run in runs), key=lambda r: r.memory_mib or 0)
        return Speed(
            rank,
            own_s=max(own_s, _LEAST_TIME_S),
            # `own_s` is corrected for the machine's speed, so the interval may need to stretch.
            interval_s=(max(min(low_s, own_s), _LEAST_TIME_S), max(high_s, own_s, _LEAST_TIME_S)),
            confidence=confidence,
            total_s=statistics.median(samples.total_s),
            startup_s=startup_s if baseline else None,
            is_only_startup=bool(baseline) and ranking.is_only_startup(samples),
            blur_s=samples.blur_s,
            rounds=len(samples.total_s),
            slowest_s=slowest_s,
            limit_share=slowest_s / limits_for(language, limits, self.options.debug).time_s,
            memory_mib=largest.memory_mib or 0,
            memory_is_upper_bound=largest.memory_is_upper_bound,
        )


def _inputs(
    context: Context, solutions: Sequence[Solution], policy: AnswerPolicy, options: BenchOptions
) -> _Inputs:
    """The cases that the options ask for, or an input that is made for them."""
    size, patterns = options.size, options.patterns
    may_make = not patterns and (size or options.scale or options.worst or options.shape)
    known: Sequence[Case] = ()
    if context.problem.cases or not may_make:
        known = all_usable(context, cases_to_judge(context, solutions, patterns))
    if options.shape or (size and options.generator):
        chosen = []  # The input is to be made, even if the problem has a case of this size.
    elif size:
        chosen = [case for case in known if case.size == size]
    else:
        chosen = list(known) if patterns or not known else _largest_of(known)
    if patterns and not chosen:
        raise JudgeError(f"no case that --case names has size {size}. Give only one of the two.")
    # With --size, a solution that is too slow for larger cases is still worth timing.
    names, most = {case.name for case in chosen}, size or math.inf
    others = [c for c in known if c.name not in names and (c.size or 0) <= most and not patterns]
    if (chosen or options.worst) and not options.scale:
        return _Inputs(chosen, others)  # No input of a chosen size needs to be made.
    shape = None
    if options.shape:
        shape = shape_for(choose_generators(context.problem, ["spec"])[0], options.shape)
    # The problem's bound may come from its largest case, which --case may have left out.
    every_case = usable_cases(context, patterns=()) if patterns else known
    sized = SizedInputs(context, policy, options.generator, every_case, shape)
    if options.max_size and options.max_size < sized.least:
        raise JudgeError(
            f"--max-size {options.max_size} is below the least size, which is {sized.least}."
        )
    if chosen:
        return _Inputs(chosen, others, sized)
    case = sized.asked_case(size or sized.bound or _SIZE_IF_UNKNOWN)
    return _Inputs([case], others, sized, sized.is_valid(case))


def _may_be_right(solution: Solution) -> bool:
    """Whether it may be ranked. One that is marked as too slow may be, but not a wrong one."""
    wrong = {Verdict.WA, Verdict.RE, Verdict.CE}
    rules = solution.expectations
    # A rule's `required` holds the verdicts of which the solution must get at least one.
    return not (
        solution.is_blank or any(rule.required and rule.required <= wrong for rule in rules)
    )


def _result_on(case: Case, by_case: Mapping[str, Sequence[Result]]) -> Result:
    """The first failure among the case's runs, or else its first run."""
    runs = by_case.get(case.name) or [Result(case.name, Verdict.SKIPPED, "not run")]
    return next((run for run in runs if run.verdict.failed), runs[0])


def _largest_of(cases: Sequence[Case]) -> list[Case]:
    """Those of the largest size; or, where inputs have no size, the longest ones."""
    if sizes := [case.size for case in cases if case.size is not None]:
        largest = max(sizes)
        return [case for case in cases if case.size == largest]
    longest = max(case.input.size for case in cases)
    return [case for case in cases if case.input.size >= longest / 2]
