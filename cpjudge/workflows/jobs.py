"""Judging solutions on cases, through the cache."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from cpjudge.blob import CHUNK_BYTES
from cpjudge.execution.builds import Build
from cpjudge.execution.launcher import system
from cpjudge.judging.cache import Shelf
from cpjudge.judging.runner import map_items
from cpjudge.judging.worker import Worker, unbuilt
from cpjudge.model import Case, Job, Program, Result, Rules, Solution, Verdict, digest_of
from cpjudge.workflows.context import Context
from cpjudge.workflows.expectations import expects_to_be_too_slow, is_permitted

# Results by solution name, then by case name.
Results = dict[str, dict[str, Result]]


class Ledger:
    """Runs each job that the cache cannot answer, and remembers the unsurprising results."""

    def __init__(self, context: Context, builds: Mapping[Program, Build]) -> None:
        """`builds` holds every solution, checker and interactor that will be used."""
        self._context = context
        self._builds = builds
        self._shelves: dict[tuple[str, int], Shelf] = {}

    def judge(self, work: Sequence[tuple[Solution, Sequence[Case]]], label: str) -> Results:
        runner, progress = self._context.runner, self._context.progress
        results: Results = {}
        todo: list[tuple[Solution, Job]] = []
        ordered = []
        _digest_large_files(case for _, cases in work for case in cases)
        for solution, cases in work:
            known = results[solution.name] = self._known(solution, cases)
            if expects_to_be_too_slow(solution) and self._builds[solution.program].state == "ready":
                # One long task, so it starts first.
                steps = [(self._job(solution, case), known.get(case.name)) for case in cases]
                ordered.append((solution, cases, runner.submit(_until_too_slow, steps)))
            else:
                todo += [(solution, self._job(solution, c)) for c in cases if c.name not in known]
        progress.begin(label, len(todo) + sum(len(cases) for _, cases, _ in ordered))
        fresh = map_items(runner, Worker.judge, [job for _, job in todo], advance=progress.advance)
        for (solution, job), result in zip(todo, fresh, strict=True):
            results[solution.name][job.case.name] = self._record(solution, job.case, result)
        for solution, cases, future in ordered:
            for case, result in zip(cases, future.result(), strict=True):
                results[solution.name][case.name] = self._record(solution, case, result)
            progress.advance(len(cases))
        return results

    def forget(self, solution: Solution, case: Case) -> None:
        """Drop a result that turned out to be an unexpected failure."""
        self._shelf(solution, case).drop(_key(case))

    def _job(self, solution: Solution, case: Case) -> Job:
        problem = self._context.problem
        return Job(solution.program, case, problem.limits, case.rules or problem.rules)

    def _known(self, solution: Solution, cases: Sequence[Case]) -> dict[str, Result]:
        build = self._builds[solution.program]
        if build.state != "ready":
            return {case.name: unbuilt(case.name, build) for case in cases}
        found = (self._shelf(solution, case).result(_key(case), case.name) for case in cases)
        return {
            result.case: result for result in found if result and is_permitted(solution, result)
        }

    def _record(self, solution: Solution, case: Case, result: Result) -> Result:
        if not result.cached and result.verdict is not Verdict.SKIPPED:
            if is_permitted(solution, result) and result.verdict is not Verdict.JE:
                self._shelf(solution, case).keep_result(_key(case), result)
            else:
                self.forget(solution, case)
        return result

    def _shelf(self, solution: Solution, case: Case) -> Shelf:
        problem = self._context.problem
        rules = case.rules or problem.rules
        if (shelf := self._shelves.get((solution.name, id(rules)))) is None:
            programs = [solution.program, *referee_programs([rules])]
            protocols = [referee and referee[1:] for referee in (rules.checker, rules.interactor)]
            fingerprints = [self._builds[program].fingerprint for program in programs]
            name = digest_of(fingerprints, problem.limits, rules.comparison, protocols)
            shelf = self._context.cache.shelf(name, *programs)
            self._shelves[solution.name, id(rules)] = shelf
        return shelf


def referee_programs(all_rules: Iterable[Rules | None]) -> list[Program]:
    pairs = ((rules.checker, rules.interactor) for rules in all_rules if rules)
    return [referee.program for pair in pairs for referee in pair if referee]


def _digest_large_files(cases: Iterable[Case]) -> None:
    """On every core, since hashing frees the GIL. A blob remembers its digest for `_key`."""
    blobs = (blob for case in cases for blob in (case.input, case.answer))
    if large := {id(blob): blob for blob in blobs if blob and blob.size > CHUNK_BYTES}:
        with ThreadPoolExecutor(system.usable_cores()) as threads:
            list(threads.map(lambda blob: blob.digest, large.values()))


def _key(case: Case) -> str:
    answer = "" if case.answer is None else case.answer.digest
    return case.input.digest + answer + (ascii(case.args) if case.args else "")


def _until_too_slow(worker: Worker, steps: Sequence[tuple[Job, Result | None]]) -> list[Result]:
    """Judge in order, skipping any case at least as large as one that got a TLE."""
    results = []
    too_large, reason = math.inf, ""
    for job, known in steps:
        size = job.case.size
        if size is not None and size >= too_large:
            results.append(Result(job.case.name, Verdict.SKIPPED, reason))
            continue
        results.append(known or worker.judge(job))
        if results[-1].verdict is Verdict.TLE and size is not None:
            too_large, reason = size, f"already too slow on {job.case.name}, of size {size}"
    return results
