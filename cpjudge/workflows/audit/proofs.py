"""Making each hole's counterexample small."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator, Sequence

from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Job, Problem, Program, Solution, Verdict
from cpjudge.workflows import stress
from cpjudge.workflows.audit.clock import Deadline
from cpjudge.workflows.audit.oracles import Oracles
from cpjudge.workflows.audit.outcome import Proof, Survivor
from cpjudge.workflows.audit.trial import Trial, doubt_about, failure_on, short_time_s
from cpjudge.workflows.context import Context, Progress

_TINY_BYTES = 100
_TINY_S = 0.5  # Of shrinking. After that, a tiny input seldom gets any smaller.
_LONGEST_S = 5.0
_LEAST_S = 0.05


def trial_of(problem: Problem, hole: Survivor) -> Trial:
    """How to tell whether an input catches the survivor."""
    solution = next(one for one in problem.solutions if one.name == hole.solution)
    trial = Trial(hole.program, solution.program, (), (), problem.rules, problem.limits)
    wanted = frozenset(verdict for rule in solution.expectations for verdict in rule.required)
    return trial if hole.mutation else trial._replace(original=None, wanted=wanted)


def shrunk(
    context: Context, holes: Sequence[Survivor], oracles: Oracles, deadline: Deadline
) -> Iterator[tuple[Program, Proof]]:
    """Smaller proofs, as they are found. Time that one does not need goes to those after it."""
    context.progress.begin("shrinking", len(holes))
    proofs = {hole.program: hole.proof for hole in holes if hole.proof}
    order = sorted(holes, key=lambda hole: proofs[hole.program].case.input.size)
    for done, hole in enumerate(order):
        proof = proofs[hole.program]
        most_s = _TINY_S if proof.case.input.size <= _TINY_BYTES else _LONGEST_S
        seconds = min(most_s, deadline.left_s / (len(order) - done))
        if not deadline.left_s:
            return
        if less := _shrink(context, hole, proof, oracles, max(seconds, _LEAST_S), deadline):
            yield hole.program, less
        context.progress.advance()


def _shrink(
    context: Context,
    hole: Survivor,
    proof: Proof,
    oracles: Oracles,
    seconds: float,
    deadline: Deadline,
) -> Proof | None:
    problem = context.problem
    trial = trial_of(problem, hole)._replace(oracles=oracles)
    if proof.result.verdict is Verdict.TLE:
        # Only an endless loop is worth shrinking, and it breaks a short limit too.
        is_cheap = proof.case.input.size <= _TINY_BYTES and problem.limits.time_s < deadline.left_s
        if not (trial.original and is_cheap):
            return None
        limits = problem.limits._replace(time_s=short_time_s(0, problem.limits.time_s))
        problem = dataclasses.replace(problem, limits=limits)
    asked = stress.Options(
        given=(proof.case._replace(answer=None),),
        shrink_seconds=seconds,
        named=True,
        references=_references(trial),
    )
    mutant = Solution(dataclasses.replace(hole.program, name=f"{hole.solution}, changed"))
    found = stress.stress(context._replace(problem=problem, progress=Progress()), [mutant], asked)
    if found.interrupted:
        raise KeyboardInterrupt
    for find in found.finds:
        if not find.flaky and find.case.input != proof.case.input:
            arguments = trial, find.case._replace(name=proof.case.name), deadline.left_s
            return context.runner.submit(_confirmed, *arguments).result()
    return None


def _references(trial: Trial) -> tuple[Solution, ...]:
    """A mutant is compared with its own original, so that the original passes every candidate."""
    if trial.original:
        return (Solution(trial.original, reference_up_to=math.inf),)
    fallback = (Solution(o.program, reference_up_to=math.inf) for o in trial.oracles.correct[:1])
    return (*trial.oracles.references, *fallback)


def _confirmed(worker: Worker, trial: Trial, case: Case, seconds: float) -> Proof | None:
    """The proof, with the reference's answer and under the problem's own limits."""
    if not trial.rules.interactor:
        if (oracle := trial.oracles.answering(case.size)) is None:
            return None
        own = worker.judge(
            Job(oracle.program, case._replace(answer=None), trial.limits, trial.rules)
        )
        if own.verdict is not Verdict.UNCHECKED:
            return None
        case = case._replace(answer=own.output)
    result = failure_on(worker, trial, case, Deadline.after(seconds))
    if result is None or result.verdict in (Verdict.JE, Verdict.SKIPPED):
        return None
    return Proof(case, result) if doubt_about(worker, trial, case, result) is None else None
