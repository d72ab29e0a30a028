"""Making each hole's counterexample small."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from cpjudge.commands.audit.mutant_check import MutantCheck, doubt_about, failure_on, short_time_s
from cpjudge.commands.audit.outcome import Survivor
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Problem, Program, Result, Solution, Verdict
from cpjudge.search.answers import AnswerPolicy, with_answer
from cpjudge.search.context import Context
from cpjudge.search.deadline import Deadline
from cpjudge.search.findings import Finding
from cpjudge.search.generators import InputRequest, generators_of
from cpjudge.search.inputs import InputRules
from cpjudge.search.rounds import RoundSetup
from cpjudge.search.shrinking import FailureShrinker

_TINY_BYTES = 100
_TINY_S = 0.5  # Of shrinking. After that, a tiny input seldom gets any smaller.
_LONGEST_S = 5.0
_LEAST_S = 0.05


def check_for(problem: Problem, survivor: Survivor, policy: AnswerPolicy) -> MutantCheck:
    """How to tell whether an input catches the survivor."""
    solution = next(each for each in problem.solutions if each.name == survivor.solution)
    check = MutantCheck(survivor.program, solution.program, (), (), problem.limits, policy)
    wanted = frozenset(verdict for rule in solution.expectations for verdict in rule.required)
    wanted = frozenset() if survivor.group else wanted
    return check if survivor.mutation else check._replace(original=None, wanted=wanted)


def shrunk(
    context: Context, holes: Sequence[Survivor], policy: AnswerPolicy, deadline: Deadline
) -> Iterator[tuple[Program, Finding]]:
    """Smaller ones, as they are found. Time that one does not need goes to those after it."""
    context.progress.begin("shrinking", len(holes))
    work = [(hole, hole.counterexample) for hole in holes if hole.counterexample]
    work.sort(key=lambda pair: pair[1].case.input.size)
    for done, (hole, failure) in enumerate(work):
        if deadline.passed:
            return
        most_s = _TINY_S if failure.case.input.size <= _TINY_BYTES else _LONGEST_S
        seconds = max(_LEAST_S, min(most_s, deadline.left_s / (len(work) - done)))
        check = check_for(context.problem, hole, policy)
        if smaller := _shrink(context.quiet(), check, failure, seconds, deadline):
            yield hole.program, smaller
        context.progress.advance()


def _shrink(
    context: Context, check: MutantCheck, failure: Finding, seconds: float, end: Deadline
) -> Finding | None:
    rules, start = InputRules.of(context.problem), failure.case
    if failure.result.verdict is Verdict.TLE:
        # Only an endless loop is worth shrinking, and it breaks a short limit too.
        limit_s = rules.limits.time_s
        if not (check.original and start.input.size <= _TINY_BYTES and limit_s < end.left_s):
            return None
        rules = rules._replace(limits=rules.limits._replace(time_s=short_time_s(0, limit_s)))
    # A mutant is compared with its own original, so that the original passes every candidate.
    policy = AnswerPolicy(stand_ins=(Solution(check.original),)) if check.original else check.policy
    setup = RoundSetup(rules, (failure.solution,), policy)
    generators = generators_of(context.problem)
    shrinker = FailureShrinker(context, setup, failure, InputRequest(case=start), generators)
    shrinker.run(seconds)
    if shrinker.best.flaky or shrinker.best.case.input == start.input:
        return None
    case = shrinker.best.case.unanswered()._replace(name=start.name)
    return context.runner.submit(_confirmed, check, case, end).result()


def _confirmed(
    worker: Worker, check: MutantCheck, given: Case, deadline: Deadline
) -> Finding | None:
    """The failure again, with the policy's answer and under the problem's own limits."""
    case = with_answer(worker, given, check.policy, check.limits)
    if isinstance(case, Result) or case.needs_answer:
        return None
    result = failure_on(worker, check, case, deadline)
    if result is None or result.verdict in (Verdict.JE, Verdict.SKIPPED):
        return None
    is_sure = doubt_about(worker, check, case, result) is None
    return check.counterexample(case, result) if is_sure else None
