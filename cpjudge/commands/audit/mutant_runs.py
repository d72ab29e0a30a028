"""Sharing the time between the solutions, and running their mutants.

Every mutant meets the small inputs before any meets a large one, which costs far more.
"""

from __future__ import annotations

import dataclasses
from collections import Counter, deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, NamedTuple

from cpjudge.commands.audit.mutant_check import MutantCheck, MutantResult, check_mutant
from cpjudge.commands.audit.mutators import Mutation, mutant_of
from cpjudge.commands.audit.outcome import MutantCounts, Survivor, SurvivorStatus
from cpjudge.commands.audit.search_cases import SearchCases
from cpjudge.errors import Warnings
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Job, Program, Verdict
from cpjudge.search.answers import AnswerPolicy
from cpjudge.search.context import Context
from cpjudge.search.deadline import Deadline
from cpjudge.search.expectations import SolutionOutcome

_START_S = 0.003  # What a run costs beyond its own CPU time.
_GRACE_S = 0.5  # For the checks that are running at the deadline.
_REDRAW_S = 0.25
_LARGE_BYTES = 100_000


class MutatedSolution:
    """A correct solution, its mutants, and what has been learnt from those tried so far."""

    def __init__(self, own: SolutionOutcome, cases: Sequence[Case], todo: list[Mutation]) -> None:
        self.solution = own.solution
        self.base: Program | None = None  # What mutants are made from, once it is known to work.
        self.obstacle = ""  # Why it cannot be mutated after all.
        self.todo = deque(todo)
        self.count = len(todo)
        # Those that have passed the small cases, each with the check on the large inputs to come.
        self.later: deque[tuple[Mutation, MutantCheck]] = deque()
        self.cases = [
            (case, result.cpu_s or 0)
            for case, result in zip(cases, own.results, strict=True)
            if result.verdict is not Verdict.SKIPPED
        ]
        self.spent_s = 0.0
        self.met: Counter[str] = Counter()
        self.kills: Counter[str] = Counter()
        self.outcomes: list[tuple[Mutation, Program | None, MutantResult]] = []

    def likeliest_killers(self) -> list[tuple[Case, float]]:
        """By kills for each second that a case has cost."""

        def worth(entry: tuple[Case, float]) -> float:
            name = entry[0].name
            return (self.kills[name] + 1) / (self.met[name] + 2) / (entry[1] + _START_S)

        return sorted(self.cases, key=worth, reverse=True)

    def record(self, mutation: Mutation, check: MutantCheck, outcome: MutantResult) -> None:
        self.outcomes.append((mutation, check.program, outcome))
        if outcome.state in ("killed", "timed out"):
            self.met.update(case.name for case, _ in check.cases[: outcome.passed + 1])
            self.kills[check.cases[outcome.passed][0].name] += 1

    def score(self, search_cases: SearchCases) -> MutantCounts:
        states = Counter(outcome.state for *_, outcome in self.outcomes)
        survivors = []
        status: SurvivorStatus
        for mutation, program, outcome in sorted(self.outcomes, key=lambda entry: entry[0]):
            match outcome.state:
                case "killed" | "timed out" | "not built" | "not judged" | "not reached":
                    continue
                case "possibly equivalent" | "unsearched" if not search_cases.is_whole:
                    status = "unfinished"
                case _:
                    status = outcome.state
            assert program is not None
            survivors.append(
                Survivor(self.solution.name, program, mutation, status, outcome.counterexample)
            )
        return MutantCounts(
            self.solution.name,
            states["killed"] + states["timed out"],
            states["timed out"],
            tuple(survivors),
            states["not built"],
            states["not judged"],
            self.count - len(self.outcomes) + states["not reached"],
        )

    def warn(self, warnings: Warnings) -> None:
        outcomes = [outcome for *_, outcome in self.outcomes]
        if errors := [f.message for f in outcomes if f.message and f.state != "not built"]:
            warnings.add(
                f"{len(errors)} of the mutants of {self.solution.name} met a JE, which proves "
                f"nothing either way: {errors[0]}"
            )
        if doubt := next((outcome.doubt for outcome in outcomes if outcome.doubt), None):
            warnings.add(doubt)


class _Running(NamedTuple):
    source: MutatedSolution
    stopwatch: Deadline
    mutation: Mutation | None = None  # None while the solution is being prepared.
    check: MutantCheck | None = None
    whole: MutantCheck | None = None  # The same with the large inputs, if `check` lacks some.


def run_mutants(
    context: Context,
    mutated: Sequence[MutatedSolution],
    search_cases: SearchCases,
    policy: AnswerPolicy,
    end: Deadline,
    reserve_s: float,
) -> None:
    """Fills in `mutated`. The next mutant is of the solution that has had the least time.

    Once a hole is found, the last `reserve_s` before `end` are left for shrinking.
    """
    runner, problem = context.runner, context.problem
    running: dict[Future[Any], _Running] = {}
    fresh = list(mutated)
    deadline = end

    def start(source: MutatedSolution) -> None:
        solution = source.solution
        if source.base is None:
            fresh.remove(source)
            case = min((case for case, _ in source.cases), key=lambda case: case.input.size)
            job = case.job(solution.program, problem.limits)
            preparing = runner.submit(_prepare, job)
            running[preparing] = _Running(source, Deadline())
            return
        if not source.todo:
            mutation, check = source.later.popleft()
            future = runner.submit(check_mutant, check, deadline)
            running[future] = _Running(source, Deadline(), mutation, check)
            return
        mutation = source.todo.popleft()
        if (mutant := mutant_of(source.base, mutation)) is None:
            source.outcomes.append((mutation, None, MutantResult("not built")))
            return
        is_bounded = solution.reference_up_to is not None
        within = [p for p in search_cases.cases if not is_bounded or solution.answers_for(p.size)]
        cases = source.likeliest_killers()
        whole = MutantCheck(mutant, solution.program, cases, within, problem.limits, policy)
        check = _without_large_inputs(whole)
        future = runner.submit(check_mutant, check, deadline)
        running[future] = _Running(source, Deadline(), mutation, check, whole)

    def time_had_s(source: MutatedSolution) -> float:
        own = (task.stopwatch.spent_s for task in running.values() if task.source is source)
        return source.spent_s + sum(own)

    total = sum(source.count for source in mutated)
    context.progress.begin("mutants", total)
    shown = 0
    while deadline.spent_s < deadline.seconds + _GRACE_S:
        while len(running) < runner.slots and deadline.left_s:
            ready = fresh + [each for each in mutated if each.base and each.todo]
            if not (ready := ready or [each for each in mutated if each.later]):
                break
            start(min(ready, key=time_had_s))
        if not running:
            break
        for future in wait(list(running), _REDRAW_S, FIRST_COMPLETED).done:
            source, stopwatch, mutation, check, whole = running.pop(future)
            source.spent_s += stopwatch.spent_s
            match future.result():
                case MutantResult() as outcome if mutation and check:
                    if whole and _needs_large_inputs(check, whole, outcome):
                        # One that a small input breaks is a hole, unless a large case kills it.
                        put = (
                            source.later.appendleft
                            if outcome.counterexample
                            else source.later.append
                        )
                        put((mutation, whole))
                        continue
                    source.record(mutation, check, outcome)
                    if outcome.counterexample:
                        deadline = Deadline(max(0, end.left_s - reserve_s))
                case Program() as base:
                    source.base = base
                case reason:
                    source.obstacle = reason
        done = sum(len(source.outcomes) for source in mutated)
        context.progress.advance(done - shown, f"{done}/{total}, {end.left_s:.0f} s left")
        shown = done
    for source in mutated:
        for mutation, check in source.later:
            has_large_cases = any(_is_large(case) for case, _ in check.cases)
            source.record(
                mutation, check, MutantResult("not reached" if has_large_cases else "unfinished")
            )


def _is_large(case: Case) -> bool:
    return case.input.size > _LARGE_BYTES


def _without_large_inputs(whole: MutantCheck) -> MutantCheck:
    cases = [entry for entry in whole.cases if not _is_large(entry[0])]
    others = [case for case in whole.search_cases if not _is_large(case)]
    has_more = len(cases) + len(others) < len(whole.cases) + len(whole.search_cases)
    return whole._replace(cases=cases, search_cases=others, has_more=has_more)


def _needs_large_inputs(check: MutantCheck, whole: MutantCheck, outcome: MutantResult) -> bool:
    is_proven_hole = outcome.counterexample and len(check.cases) == len(whole.cases)
    return check.has_more and not (
        outcome.is_dead or is_proven_hole or outcome.state == "not reached"
    )


def _prepare(worker: Worker, job: Job) -> Program | str:
    """A copy of the solution that is quick to build, or why its mutants would prove nothing.

    The copy must pass unchanged. Otherwise every mutant would be killed for being a copy.
    """
    copy = dataclasses.replace(job.program, root=None, disposable=True)
    quick = copy
    if copy.language.family == "python":  # Its mutants are compiled before they are sent.
        quick = dataclasses.replace(copy, language=copy.language._replace(build=()))
    for program in dict.fromkeys((quick, copy)):
        result = worker.judge(job._replace(program=program))
        if not result.verdict.failed:
            return program
    return f"a copy of it in another folder gets {result.verdict} ({result.message})"
