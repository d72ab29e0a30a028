"""Running the mutants of the correct solutions, each solution with an equal share of the time.

A mutant takes up to four steps: the small cases, the large ones, and then the small and the large
search cases. Large inputs cost far more, so a step with them waits until no small one is left.
"""

from __future__ import annotations

import dataclasses
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from cpjudge.commands.audit.checks import Check, search, try_cases
from cpjudge.commands.audit.mutators import FAMILIES, mutant_of, mutations_of
from cpjudge.commands.audit.outcome import Status, Suspect
from cpjudge.commands.audit.parts import Part
from cpjudge.commands.audit.search_cases import TimedCase, is_large
from cpjudge.commands.run import RunOutcome
from cpjudge.errors import listed
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Job, Program, Verdict
from cpjudge.search.budget import Budget
from cpjudge.search.expectations import SolutionOutcome

_START_S = 0.003  # What a run costs beyond its own CPU time.
_FIRST_GUESS_S = 0.1  # What a step takes, until some have been timed.
_SHRINKING_SHARE = 0.2  # Of the time. It is kept back once there is a hole to shrink.

_Task = Callable[[Worker, Check], Suspect]  # Either `try_cases` or `search`.


class Mutated:
    """A correct solution, the mutants that are still to run, and what the others have shown."""

    def __init__(self, judged: SolutionOutcome, cases: Sequence[Case], todo: list[Suspect]) -> None:
        self.solution, self.todo = judged.solution, deque(todo)
        self.base: Program | None = None  # What mutants are made from, once it is known to work.
        self.cases = [
            TimedCase(case, result.cpu_s or 0)
            for case, result in zip(cases, judged.results, strict=True)
            if result.verdict is not Verdict.SKIPPED
        ]
        self.started = self.finished = 0  # Counts of its mutants' steps.
        self.spent_s = 0.0  # By the steps that have finished.
        # By the case's name: how many of the killed mutants ran on it, and how many it killed.
        self._met: Counter[str] = Counter()
        self._kills: Counter[str] = Counter()

    def time_had_s(self) -> float:
        """The time that its mutants have taken, with an estimate for the steps under way."""
        return self.started * (self.spent_s + _FIRST_GUESS_S) / (self.finished + 1)

    def likeliest_killers(self) -> list[TimedCase]:
        """The cases, by their kills for each second that they have cost."""

        def worth(timed: TimedCase) -> float:
            name = timed.case.name
            # The 1 and the 2 give an untried case an even chance.
            chance = (self._kills[name] + 1) / (self._met[name] + 2)
            return chance / (timed.usual_s + _START_S)

        return sorted(self.cases, key=worth, reverse=True)

    def count_kill(self, tried: Sequence[TimedCase], killer: str) -> None:
        """Note that a mutant passed the cases in `tried` up to `killer`, which killed it."""
        names = [timed.case.name for timed in tried]
        self._met.update(names[: names.index(killer) + 1])
        self._kills[killer] += 1


class _Step(NamedTuple):
    task: _Task
    check: Check
    later: tuple[tuple[_Task, Sequence[TimedCase]], ...]  # The steps that follow if it passes.


def choose_to_mutate(
    baseline: RunOutcome, correct: Sequence[SolutionOutcome], notes: list[str]
) -> list[Mutated]:
    """The solutions to mutate. `notes` is told why each of the others is not."""
    # These are files that the problem lays over every solution, so they are left unchanged.
    included = {data for each in baseline.problem.included for _, data in each.files}
    mutated, foreign = [], []
    first_with: dict[str, str] = {}  # The first solution's name, by its program's digest.
    for judged in correct:
        name, program = judged.name, judged.solution.program
        if (twin := first_with.setdefault(program.digest, name)) != name:
            notes.append(f"{name} was not mutated: it is the same as {twin}.")
        elif program.language.family not in FAMILIES:
            foreign.append(name)
        elif mutations := mutations_of(program, included):
            suspect = Suspect.of(judged)._replace(status="not reached")
            todo = [suspect._replace(mutation=mutation) for mutation in mutations]
            mutated.append(Mutated(judged, baseline.cases, todo))
        else:
            notes.append(f"{name} was not mutated: nothing to change was found in it.")
    if foreign:
        notes.append(f"Only Python, C and C++ can be mutated, so not {listed(foreign)}.")
    if not correct:
        notes.append("Nothing was mutated, since no correct solution passes the cases.")
    return mutated


def run_mutants(budget: Budget, part: Part, mutated: Sequence[Mutated], notes: list[str]) -> None:
    """Record in `part` what becomes of each mutant, as soon as that is known."""
    by_name = {each.solution.name: each for each in _prepared(budget, part, mutated, notes)}
    small_steps: deque[_Step] = deque()
    large_steps: deque[_Step] = deque()
    kept_back_s = _SHRINKING_SHARE * budget.seconds

    def queue(step: _Step) -> None:
        (large_steps if is_large(step.check.cases[0].case) else small_steps).append(step)

    def next_steps() -> Iterator[_Step]:
        """Small steps first, then a new mutant of whoever has had least time, then large steps."""
        while small_steps or large_steps or any(each.todo for each in by_name.values()):
            waiting = [each for each in by_name.values() if each.todo]
            if waiting and not small_steps:
                if step := _first_step(part, min(waiting, key=Mutated.time_had_s)):
                    queue(step)
                continue
            step = (small_steps or large_steps).popleft()
            by_name[step.check.suspect.solution].started += 1
            yield step

    total = sum(len(each.todo) for each in by_name.values())
    budget.begin("mutants", total)
    has_more, finished = True, 0
    # `next_steps` may end while steps are under way, and their results can queue more.
    while has_more:
        has_more = False
        for step, suspect, took_s, _ in budget.map(_take_step, next_steps()):
            has_more, source = True, by_name[step.check.suspect.solution]
            source.finished += 1
            source.spent_s += took_s
            if suspect is None:  # The budget cut the step off.
                continue
            part.record(suspect)
            if suspect.killed_by:
                source.count_kill(step.check.cases, suspect.killed_by)
            if suspect.counterexample:
                # The first hole shortens the budget, to leave time for shrinking.
                budget.seconds, kept_back_s = budget.seconds - kept_back_s, 0
            if step.later and suspect.status == step.check.if_passed:
                queue(_step(part, step.check._replace(suspect=suspect), step.later))
            else:
                finished += 1
                budget.advance(f"{finished}/{total}, {budget.left_s:.0f} s left")


def _prepared(
    budget: Budget, part: Part, mutated: Sequence[Mutated], notes: list[str]
) -> Iterator[Mutated]:
    """Give each solution its `base`, and yield it. One whose copy fails is not mutated."""
    limits = part.context.problem.limits
    jobs = []
    for each in mutated:
        shortest = min((timed.case for timed in each.cases), key=lambda case: case.input.size)
        jobs.append(shortest.job(each.solution.program, limits))
    by_name = {each.solution.name: each for each in mutated}
    for job, base, *_ in budget.map(_working_copy, jobs):
        source = by_name[job.program.name]
        if isinstance(base, Program):
            source.base = base
            yield source
        elif base:  # It is the reason as a text, or None if time ran out.
            notes.append(f"{job.program.name} was not mutated: {base}.")
            part.forget(source.todo)


def _first_step(part: Part, source: Mutated) -> _Step | None:
    """Make the solution's next mutant. None if that is known not to build."""
    suspect, solution = source.todo.popleft(), source.solution
    assert source.base and suspect.mutation
    if (program := mutant_of(source.base, suspect.mutation)) is None:
        part.record(suspect._replace(status="not built"))
        return None
    is_bounded = solution.reference_up_to is not None
    # A reference need not be right past its bound, so its mutants are not tried there.
    others = [
        timed
        for timed in part.search_cases.cases
        if not is_bounded or solution.answers_for(timed.case.size)
    ]
    steps = [
        (task, [timed for timed in cases if is_large(timed.case) == large])
        for task, cases in ((try_cases, source.likeliest_killers()), (search, others))
        for large in (False, True)
    ]
    check = part.check_of(suspect._replace(program=program))
    check = check._replace(passed=[timed.case for timed in source.cases])
    return _step(part, check, [(task, cases) for task, cases in steps if cases])


def _step(part: Part, check: Check, steps: Sequence[tuple[_Task, Sequence[TimedCase]]]) -> _Step:
    """The first of `steps`, which knows what the mutant will be if it passes."""
    (task, cases), *later = steps
    status: Status
    if any(later_task is try_cases for later_task, _ in later):
        status = "not reached"
    elif later or not part.search_cases.is_whole:
        status = "unfinished"
    else:
        status = "possibly equivalent" if task is search else "unsearched"
    return _Step(task, check._replace(cases=cases, if_passed=status), tuple(later))


def _take_step(worker: Worker, step: _Step) -> Suspect:
    """Run the step, and delete the mutant's build unless it is needed again."""
    suspect = step.task(worker, step.check)
    runs_again = suspect.counterexample or (step.later and suspect.status == step.check.if_passed)
    if not runs_again:
        worker.discard(step.check.wrong.program)
    return suspect


def _working_copy(worker: Worker, job: Job) -> Program | str:
    """A copy of the solution that is quick to build, or why its mutants would prove nothing.

    The copy must pass unchanged. Otherwise every mutant would be killed for being a copy.
    """
    copy = quick = dataclasses.replace(job.program, root=None, disposable=True)
    if copy.language.family == "python":  # Its mutants are compiled before they are sent.
        quick = dataclasses.replace(copy, language=copy.language._replace(build=()))
    for program in dict.fromkeys((quick, copy)):  # Only once if the two are the same.
        result = worker.judge(job._replace(program=program))
        if not result.verdict.failed:
            return program
    return f"a copy of it in another folder gets {result.verdict} ({result.message})"
