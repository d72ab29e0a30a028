"""Judging solutions on cases, through the cache."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import TYPE_CHECKING, Literal, NamedTuple

from cpjudge.blob import CHUNK_BYTES
from cpjudge.execution.builds import Build
from cpjudge.execution.launcher import system
from cpjudge.judging.cache import CacheFile
from cpjudge.judging.reuse import Reuse
from cpjudge.judging.runner import batch_size
from cpjudge.judging.worker import Worker, unbuilt
from cpjudge.model import Case, Job, Program, Result, Verdict
from cpjudge.problems.problem import Solution
from cpjudge.search.context import Context
from cpjudge.search.expectations import expects_to_be_too_slow, is_permitted

if TYPE_CHECKING:
    from cpjudge.groups import Group
    from cpjudge.search.skipping import Skipping

# Results by solution name, then by case name.
Results = dict[str, dict[str, Result]]


class JudgeOptions(NamedTuple):
    keep_outputs: bool = False  # Of accepted runs too. The cache has none, so everything runs.
    fail_fast: bool = False  # A solution skips the cases after its first unexpected failure.
    # Which solutions skip large cases once they are too slow. See `skipping.py`.
    skip_after_tle: Literal["none", "expected", "any"] = "expected"


AS_USUAL = JudgeOptions()
NO_SKIPPING = JudgeOptions(skip_after_tle="none")
MOST_SKIPPING = JudgeOptions(skip_after_tle="any")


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
        self,
        work: Sequence[tuple[Solution, Sequence[Case]]],
        label: str,
        options: JudgeOptions = NO_SKIPPING,
    ) -> Results:
        """Judge each solution on its cases, as one stage of the progress bar."""
        all_rules = {id(case.rules): case.rules for _, cases in work for case in cases}.values()
        referees = [program for rules in all_rules for program in rules.programs]
        self.build([*(solution.program for solution, _ in work), *referees])
        _digest_large_files(case for _, cases in work for case in cases)
        results: Results = {}
        queues = []
        for solution, cases in work:
            if (build := self._builds[solution.program]).state == "ready":
                known = self._cached(solution, cases)
                queues.append(_Queue(solution, cases, known, self._context.problem.groups, options))
            else:
                results[solution.name] = {case.name: unbuilt(case.name, build) for case in cases}
        self._context.progress.begin(label, sum(len(queue.waiting) for queue in queues))
        self._run(queues, options.fail_fast)
        for queue in queues:
            results[queue.solution.name] = {
                case.name: self._record(queue.solution, case, queue.results[at])
                for at, case in enumerate(queue.cases)
            }
        return results

    def forget(self, solution: Solution, case: Case) -> None:
        """Drop a result that turned out to be an unexpected failure."""
        self._cache_file(solution, case).drop(_key(case))

    def _run(self, queues: Sequence[_Queue], fail_fast: bool) -> None:
        """Hand out batches until each queue has its results.

        A batch is made only when a core is free, so it leaves out what is by then known to be
        skipped. One that is still running at the end has only skipped cases, and is not waited for.
        """
        runner = self._context.runner
        running: dict[Future[list[Result]], tuple[_Queue, list[int]]] = {}
        # A solution that should be too slow is likely to take longest, so it starts first.
        queues = sorted(queues, key=lambda queue: not queue.is_slow)
        while queues := [queue for queue in queues if len(queue.results) < len(queue.cases)]:
            ready = [queue for queue in queues if queue.waiting]
            if ready and len(running) < runner.slots:
                # A slow solution gets a second core last, since that work may turn out skipped.
                busy = [queue for queue, _ in running.values() if queue.is_slow]
                queue = min(ready, key=busy.count)
                left = sum(len(each.waiting) for each in ready)
                places = queue.take(batch_size(left, runner.slots))
                jobs = [self._job(queue.solution, queue.cases[at]) for at in places]
                running[runner.submit(_judge_batch, jobs, fail_fast)] = queue, places
                continue
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                queue, places = running.pop(future)
                self._context.progress.advance(queue.add(places, future.result()))

    def _job(self, solution: Solution, case: Case) -> Job:
        job = case.job(solution.program, self._context.problem.limits)
        return job._replace(keep_output=True) if self._keep_outputs else job

    def _cached(self, solution: Solution, cases: Sequence[Case]) -> dict[int, Result]:
        """The results that the cache has, by their places in `cases`."""
        if self._keep_outputs:  # The cache has no outputs of accepted runs.
            return {}
        found = (self._cache_file(solution, case).result(_key(case), case.name) for case in cases)
        return {at: each for at, each in enumerate(found) if each and is_permitted(solution, each)}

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


class _Queue:
    """One solution's cases, each known by its place in `cases`.

    Results arrive in any order, but are taken in case order, and smallest first once skipping for
    TLE begins. So which cases are skipped depends neither on the number of cores nor on the cache:
    a skipped case's result is dropped.
    """

    def __init__(
        self,
        solution: Solution,
        cases: Sequence[Case],
        known: dict[int, Result],
        groups: Sequence[Group],
        options: JudgeOptions,
    ) -> None:
        self.solution, self.cases = solution, cases
        self.results: dict[int, Result] = {}  # Of the first places in `_order`. These are final.
        self._order = list(range(len(cases)))
        self.waiting = [at for at in range(len(cases)) if at not in known]  # In order.
        self.is_slow = expects_to_be_too_slow(solution)  # Also set by a TLE.
        self._arrived, self._groups, self._fail_fast = known, groups, options.fail_fast
        skips = options.skip_after_tle
        self._skips_after_tle = skips == "any" or (skips == "expected" and self.is_slow)
        self._skipping: Skipping | None = None  # Most solutions never fail, and so need none.
        self._just_timed_out = False
        self._settle()

    def take(self, most: int) -> list[int]:
        """The next cases to run. After a TLE it is only one, so that cores share the slow cases."""
        count = 1 if self._just_timed_out else most
        places, self.waiting = self.waiting[:count], self.waiting[count:]
        return places

    def add(self, places: list[int], results: list[Result]) -> int:
        """Take in a batch, which may have ended early. Returns how many cases that disposed of."""
        self._arrived.update(zip(places, results, strict=False))
        self._just_timed_out = results[-1].verdict is Verdict.TLE
        self.is_slow |= self._just_timed_out
        if not_run := places[len(results) :]:
            self.waiting = self._in_order(not_run + self.waiting)
        before = len(self.waiting)
        self._settle()
        return len(results) + before - len(self.waiting)

    def _settle(self) -> None:
        """Extend `results` as far as they are known, and stop waiting for cases to be skipped."""
        while (done := len(self.results)) < len(self.cases):
            case = self.cases[at := self._order[done]]
            if self._skipping and (reason := self._skipping.reason_to_skip(case)):
                self.results[at] = Result(case.name, Verdict.SKIPPED, reason)
            elif result := self._arrived.get(at):
                self.results[at] = result
                if self._skipping:
                    self._skipping.add(case, result)
                elif result.verdict.failed and (self._skips_after_tle or self._fail_fast):
                    self._skipping = self._new_skipping()
                if result.verdict is Verdict.TLE and self._skipping and self._skipping.by_size:
                    self._order[done + 1 :] = sorted(self._order[done + 1 :], key=self._size_at)
                    self.waiting = self._in_order(self.waiting)
            else:
                break
        if skipping := self._skipping:
            self.waiting = [a for a in self.waiting if not skipping.reason_to_skip(self.cases[a])]

    def _size_at(self, at: int) -> tuple[int, int]:
        return self.cases[at].size or 0, self.cases[at].input.size

    def _in_order(self, places: list[int]) -> list[int]:
        return list(filter(set(places).__contains__, self._order))

    def _new_skipping(self) -> Skipping:
        from cpjudge.search.skipping import Skipping

        skipping = Skipping(self.solution, self._groups, self._skips_after_tle, self._fail_fast)
        for case, result in zip(self.cases, self.results.values(), strict=False):
            skipping.add(case, result)
        return skipping


def _judge_batch(worker: Worker, jobs: Sequence[Job], fail_fast: bool) -> list[Result]:
    """Judge in order, up to the first result that may have later cases skipped."""
    results = []
    for result in worker.judge_each(jobs):
        results.append(result)
        if result.verdict is Verdict.TLE or (fail_fast and result.verdict.failed):
            break
    return results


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
