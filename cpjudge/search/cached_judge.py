"""Judging solutions on cases, through the cache."""

from __future__ import annotations

import functools
import math
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, NamedTuple

from cpjudge.blob import CHUNK_BYTES
from cpjudge.execution.builds import Build
from cpjudge.execution.launcher import system
from cpjudge.judging.cache import CacheFile
from cpjudge.judging.reuse import Reuse
from cpjudge.judging.runner import map_items
from cpjudge.judging.worker import Worker, unbuilt
from cpjudge.model import Case, Job, Program, Result, Verdict
from cpjudge.problems.problem import Solution
from cpjudge.search.context import Context
from cpjudge.search.expectations import expects_to_be_too_slow, is_permitted

if TYPE_CHECKING:
    from cpjudge.groups import Group

# Results by solution name, then by case name.
Results = dict[str, dict[str, Result]]


class JudgeOptions(NamedTuple):
    keep_outputs: bool = False  # Of accepted runs too. The cache has none, so everything runs.
    fail_fast: bool = False  # A solution skips the cases after its first unexpected failure.


AS_USUAL = JudgeOptions()
_JUDGE = Worker.judge_with_own_hash_seed


class CachedJudge:
    """Runs each job that the cache cannot answer, and remembers the unsurprising results."""

    def __init__(self, context: Context, keep_outputs: bool = False) -> None:
        self._context = context
        self._keep_outputs = keep_outputs
        self._reuse = Reuse(context.cache, context.problem)
        self._builds: dict[Program, Build] = {}
        self._cache_files: dict[tuple[str, int], CacheFile] = {}

    def build(self, programs: Iterable[Program]) -> dict[Program, Build]:
        """Build the programs. Returns every build that has been asked for so far."""
        self._builds |= self._context.build(each for each in programs if each not in self._builds)
        return self._builds

    def judge(
        self, work: Sequence[tuple[Solution, Sequence[Case]]], label: str, fail_fast: bool = False
    ) -> Results:
        """Judge each solution on its cases, as one stage of the progress bar.

        With `fail_fast`, a solution skips the cases after its first unexpected failure.
        """
        runner, progress = self._context.runner, self._context.progress
        all_rules = {id(case.rules): case.rules for _, cases in work for case in cases}.values()
        referees = [program for rules in all_rules for program in rules.programs]
        self.build([*(solution.program for solution, _ in work), *referees])
        groups = self._context.problem.groups
        results: Results = {}
        todo: list[tuple[Solution, Job]] = []
        in_order = []  # For solutions whose later cases may be skipped after a TLE.
        _digest_large_files(case for _, cases in work for case in cases)
        for solution, cases in work:
            known = results[solution.name] = self._known(solution, cases)
            if expects_to_be_too_slow(solution) and self._builds[solution.program].state == "ready":
                # All of its cases are one long task, so that starts before the other jobs.
                steps = [(self._job(solution, case), known.get(case.name)) for case in cases]
                in_order.append((solution, cases, runner.submit(_until_too_slow, steps, groups)))
            else:
                unknown = (case for case in cases if case.name not in known)
                todo += [(solution, self._job(solution, case)) for case in unknown]
        progress.begin(label, len(todo) + sum(len(cases) for _, cases, _ in in_order))
        jobs = [job for _, job in todo]
        if fail_fast:
            fresh = _until_each_fails(self._context, todo)
        else:
            fresh = map_items(runner, _JUDGE, jobs, advance=progress.advance)
        for (solution, job), outcome in zip(todo, fresh, strict=True):
            results[solution.name][job.case.name] = self._record(solution, job.case, outcome)
        for solution, cases, future in in_order:
            for case, outcome in zip(cases, future.result(), strict=True):
                results[solution.name][case.name] = self._record(solution, case, outcome)
            progress.advance(len(cases))
        return results

    def forget(self, solution: Solution, case: Case) -> None:
        """Drop a result that turned out to be an unexpected failure."""
        self._cache_file(solution, case).drop(_key(case))

    def _job(self, solution: Solution, case: Case) -> Job:
        job = case.job(solution.program, self._context.problem.limits)
        return job._replace(keep_output=True) if self._keep_outputs else job

    def _known(self, solution: Solution, cases: Sequence[Case]) -> dict[str, Result]:
        """The results that need no run, by case: from the cache, or from a failed build."""
        build = self._builds[solution.program]
        if build.state != "ready":
            return {case.name: unbuilt(case.name, build) for case in cases}
        if self._keep_outputs:  # The cache has no outputs of accepted runs.
            return {}
        found = (self._cache_file(solution, case).result(_key(case), case.name) for case in cases)
        return {
            result.case: result for result in found if result and is_permitted(solution, result)
        }

    def _record(self, solution: Solution, case: Case, result: Result) -> Result:
        """Keep a new result in the cache if it is as expected, and drop the old one if not."""
        if not result.cached and result.verdict is not Verdict.SKIPPED:
            # If a file changed during the run, the result may not belong to the digest in its key.
            is_intact = case.input.is_intact() and (case.answer is None or case.answer.is_intact())
            if is_intact and is_permitted(solution, result) and result.verdict is not Verdict.JE:
                self._cache_file(solution, case).keep_result(_key(case), result)
            else:
                self.forget(solution, case)
        return result

    def _cache_file(self, solution: Solution, case: Case) -> CacheFile:
        """The file for this solution under the case's limits, comparison and referees."""
        problem = self._context.problem
        rules = case.rules
        if (cache_file := self._cache_files.get((solution.name, id(rules)))) is None:
            referees = [referee for referee in (rules.checker, rules.interactor) if referee]
            # A referee counts by its settings (every field after its program) in `facts`, and by
            # its program's build in `calls`.
            settings = [referee and referee[1:] for referee in (rules.checker, rules.interactor)]
            facts = problem.limits, rules._replace(checker=None, interactor=None), settings
            calls = [(referee.program, referee.args) for referee in referees]
            cache_file = self._reuse.file(self._builds, calls, facts, solution.program)
            self._cache_files[solution.name, id(rules)] = cache_file
        return cache_file


def _digest_large_files(cases: Iterable[Case]) -> None:
    """Hash the large inputs and answers on every core, ahead of `_key`. Hashing frees the GIL."""
    blobs = (blob for case in cases for blob in (case.input, case.answer))
    if large := {id(blob): blob for blob in blobs if blob and blob.size > CHUNK_BYTES}:
        with ThreadPoolExecutor(system.usable_cores()) as threads:
            list(threads.map(lambda blob: blob.digest, large.values()))


def _key(case: Case) -> str:
    """What a case's result is cached under: its input, its answer and its arguments."""
    answer = "" if case.answer is None else case.answer.digest
    return case.input.digest + answer + (ascii(case.args) if case.args else "")


def _until_each_fails(context: Context, todo: Sequence[tuple[Solution, Job]]) -> list[Result]:
    """Run the jobs. Those after a solution's first failure are skipped, even if they had begun."""
    futures = [context.runner.submit(_JUDGE, job) for _, job in todo]

    def cancel_later_ones(at: int, done: Future[Result]) -> None:
        solution = todo[at][0]
        if not (done.cancelled() or done.exception() or is_permitted(solution, done.result())):
            for (owner, _), future in zip(todo[at:], futures[at:], strict=True):
                if owner is solution:
                    future.cancel()

    for at, future in enumerate(futures):
        future.add_done_callback(functools.partial(cancel_later_ones, at))
    outcomes: list[Result] = []
    reasons: dict[str, str] = {}  # By solution, why its remaining jobs are skipped.
    for (solution, job), future in zip(todo, futures, strict=True):
        if reason := reasons.get(solution.name):
            outcomes.append(Result(job.case.name, Verdict.SKIPPED, reason))
        else:
            outcomes.append(future.result())
            if not is_permitted(solution, outcomes[-1]):
                reasons[solution.name] = f"--fail-fast stopped at {job.case.name}"
        context.progress.advance()
    return outcomes


def _until_too_slow(
    worker: Worker, steps: Sequence[tuple[Job, Result | None]], groups: Sequence[Group]
) -> list[Result]:
    """Judge in order, skipping any case at least as large as one that got a TLE.

    Each step is a job, and its result if that is known already. A case still runs while it could
    change the score of any of its groups.
    """
    # The groups in which a case earned nothing, and those whose score no later case can change.
    failed_in, lost = set[str](), set[str]()
    outcomes: list[Result] = []
    too_large, reason = math.inf, ""
    for job, known in steps:
        size = job.case.size
        if size is not None and size >= too_large and lost.issuperset(job.case.groups):
            outcomes.append(Result(job.case.name, Verdict.SKIPPED, reason))
            continue
        outcomes.append(known or _JUDGE(worker, job))
        result = outcomes[-1]
        # A failure with a `share` still earned a part of the case's points.
        if result.verdict.failed and not (result.share or failed_in.issuperset(job.case.groups)):
            from cpjudge.scoring import lost_with

            failed_in.update(job.case.groups)
            lost = lost_with(groups, failed_in)
        if result.verdict is Verdict.TLE and size is not None and size < too_large:
            too_large, reason = size, f"already too slow on {job.case.name}, of size {size}"
    return outcomes
