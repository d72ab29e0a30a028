"""Sharing the time between the solutions, and running their mutants."""

from __future__ import annotations

import dataclasses
import time
from collections import Counter, deque
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, NamedTuple

from cpjudge.judging.runner import LocalRunner
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Job, Program, Verdict
from cpjudge.workflows.answers import reference_for
from cpjudge.workflows.audit.clock import Deadline
from cpjudge.workflows.audit.headers import with_precompiled_headers
from cpjudge.workflows.audit.mutators import Mutation, mutant_of
from cpjudge.workflows.audit.oracles import Oracles
from cpjudge.workflows.audit.outcome import Score, Standing, Survivor
from cpjudge.workflows.audit.probes import Probes
from cpjudge.workflows.audit.trial import Fate, Trial, try_mutant
from cpjudge.workflows.context import Context
from cpjudge.workflows.run import SolutionOutcome

_START_S = 0.003  # What a run costs beyond its own CPU time.
_GRACE_S = 0.5  # For the trials that are running at the deadline.
_REDRAW_S = 0.25


class Subject:
    """A correct solution, its mutants, and what has been learnt from those tried so far."""

    def __init__(self, own: SolutionOutcome, cases: Sequence[Case], todo: list[Mutation]) -> None:
        self.solution = own.solution
        self.base: Program | None = None  # What mutants are made from, once it is known to work.
        self.obstacle = ""  # Why it cannot be mutated after all.
        self.todo = deque(todo)
        self.count = len(todo)
        self.cases = [
            (case, result.cpu_s or 0)
            for case, result in zip(cases, own.results, strict=True)
            if result.verdict is not Verdict.SKIPPED
        ]
        self.spent_s = 0.0
        self.met: Counter[str] = Counter()
        self.kills: Counter[str] = Counter()
        self.fates: list[tuple[Mutation, Program | None, Fate]] = []

    def likeliest_killers(self) -> list[tuple[Case, float]]:
        """By kills for each second that a case has cost."""

        def worth(entry: tuple[Case, float]) -> float:
            name = entry[0].name
            return (self.kills[name] + 1) / (self.met[name] + 2) / (entry[1] + _START_S)

        return sorted(self.cases, key=worth, reverse=True)

    def record(self, mutation: Mutation, trial: Trial, fate: Fate) -> None:
        self.fates.append((mutation, trial.program, fate))
        if fate.state in ("killed", "timed out"):
            self.met.update(case.name for case, _ in trial.cases[: fate.passed + 1])
            self.kills[trial.cases[fate.passed][0].name] += 1

    def score(self, probes: Probes) -> Score:
        states = Counter(fate.state for *_, fate in self.fates)
        survivors = []
        standing: Standing
        for mutation, program, fate in sorted(self.fates, key=lambda entry: entry[0]):
            match fate.state:
                case "killed" | "timed out" | "not built" | "not judged" | "not reached":
                    continue
                case "possibly equivalent" | "unsearched" if not probes.is_whole:
                    standing = "unfinished"
                case _:
                    standing = fate.state
            assert program is not None
            survivors.append(Survivor(self.solution.name, program, mutation, standing, fate.proof))
        return Score(
            self.solution.name,
            states["killed"] + states["timed out"],
            states["timed out"],
            tuple(survivors),
            states["not built"],
            states["not judged"],
            self.count - len(self.fates) + states["not reached"],
        )

    def warnings(self) -> list[str]:
        name, fates = self.solution.name, [fate for *_, fate in self.fates]
        lines = []
        if errors := [f.message for f in fates if f.message and f.state != "not built"]:
            lines.append(
                f"{len(errors)} of the mutants of {name} met a JE, which proves nothing either "
                f"way: {errors[0]}"
            )
        if doubt := next((fate.doubt for fate in fates if fate.doubt), None):
            lines.append(f"{doubt} on a valid input. `judge stress` looks for such inputs.")
        return lines


class _Running(NamedTuple):
    subject: Subject
    started: float
    mutation: Mutation | None = None  # None while the subject is being prepared.
    trial: Trial | None = None


def run_campaign(
    context: Context,
    subjects: Sequence[Subject],
    probes: Probes,
    oracles: Oracles,
    end: Deadline,
    reserve_s: float,
) -> None:
    """Fills in the subjects. The next mutant is of the solution that has had the least time.

    Once a hole is found, the last `reserve_s` before `end` are left for shrinking.
    """
    runner, problem = context.runner, context.problem
    running: dict[Future[Any], _Running] = {}
    fresh = list(subjects)
    deadline = end

    def start(subject: Subject) -> None:
        solution = subject.solution
        if subject.base is None:
            fresh.remove(subject)
            case = min((case for case, _ in subject.cases), key=lambda case: case.input.size)
            job = Job(solution.program, case, problem.limits, case.rules or problem.rules)
            preparing = runner.submit(_prepare, job, isinstance(runner, LocalRunner))
            running[preparing] = _Running(subject, time.monotonic())
            return
        mutation = subject.todo.popleft()
        if (mutant := mutant_of(subject.base, mutation)) is None:
            subject.fates.append((mutation, None, Fate("not built")))
            return
        is_bounded = solution.reference_up_to is not None
        within = [p for p in probes.cases if not is_bounded or reference_for([solution], p.size)]
        cases = subject.likeliest_killers()
        trial = Trial(
            mutant, solution.program, cases, within, problem.rules, problem.limits, oracles
        )
        future = runner.submit(try_mutant, trial, deadline.left_s)
        running[future] = _Running(subject, time.monotonic(), mutation, trial)

    def time_had_s(subject: Subject) -> float:
        now = time.monotonic()
        return subject.spent_s + sum(now - r.started for r in running.values() if r[0] is subject)

    total = sum(subject.count for subject in subjects)
    context.progress.begin("mutants", total)
    shown = 0
    while time.monotonic() < deadline.at + _GRACE_S:
        while len(running) < runner.slots and deadline.left_s:
            if not (ready := fresh + [one for one in subjects if one.base and one.todo]):
                break
            start(min(ready, key=time_had_s))
        if not running:
            break
        for future in wait(list(running), _REDRAW_S, FIRST_COMPLETED).done:
            subject, started, mutation, trial = running.pop(future)
            subject.spent_s += time.monotonic() - started
            match future.result():
                case Fate() as fate if mutation and trial:
                    subject.record(mutation, trial, fate)
                    deadline = Deadline(end.at - reserve_s) if fate.proof else deadline
                case Program() as base:
                    subject.base = base
                case reason:
                    subject.obstacle = reason
        done = sum(len(subject.fates) for subject in subjects)
        context.progress.advance(done - shown, f"{done}/{total}, {end.left_s:.0f} s left")
        shown = done


def _prepare(worker: Worker, job: Job, is_local: bool) -> Program | str:
    """A copy of the solution that is quick to build, or why its mutants would prove nothing.

    The copy must pass unchanged. Otherwise every mutant would be killed for being a copy.
    """
    copy = dataclasses.replace(job.program, root=None, disposable=True)
    if copy.language.family == "python":  # Its mutants are compiled before they are sent.
        quick = dataclasses.replace(copy, language=copy.language._replace(build=()))
    else:
        quick = with_precompiled_headers(worker, copy) if is_local else copy
    for program in dict.fromkeys((quick, copy)):
        result = worker.judge(job._replace(program=program))
        if not result.verdict.failed:
            return program
    return f"a copy of it in another folder gets {result.verdict} ({result.message})"
