"""A program may give answers only if it passes the cases whose answers the user wrote."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from cpjudge.errors import shown_path
from cpjudge.model import Case, Result, Verdict
from cpjudge.problems.problem import Expectation, Recipe, Solution
from cpjudge.search.cached_judge import CachedJudge
from cpjudge.search.cases import Prepared, prepare_cases
from cpjudge.search.context import Context

_OUT_OF_TIME_OR_MEMORY = frozenset({Verdict.TLE, Verdict.MLE})
_MOST_TIMEOUTS = 3  # After these, a slow program is spared the longer cases.
_MOST_FOR_A_CORE = 4  # Cases in one batch.


def prepare_some(context: Context, cases: Sequence[Case | Recipe]) -> Prepared:
    """As `prepare_cases`, for these cases alone and whatever group they are in."""
    if not cases:
        return Prepared((), failures={})
    problem = context.problem.narrowed_from or context.problem
    problem = dataclasses.replace(problem, cases=tuple(cases), groups=())
    return prepare_cases(dataclasses.replace(context, problem=problem))


def objections_to(
    context: Context, solutions: Sequence[Solution], with_generated: bool = True
) -> dict[str, str]:
    """By name, why each solution that fails a written case can give no answers.

    A written case is one whose answer the user wrote. Its input may be generated only
    `with_generated`. A reference is tried only on the cases within its bound.
    """
    if not solutions:
        return {}
    problem = context.problem.narrowed_from or context.problem
    chosen = [c for c in problem.cases if with_generated or isinstance(c, Case)]
    written, unmade = prepare_some(context, [c for c in chosen if c.has_written_answer])
    cases = sorted((c for c in written if c.name not in unmade), key=lambda c: c.input.size)
    judge, objections = CachedJudge(context), {}
    for solution in solutions:
        is_reference = solution.reference_up_to is not None
        covered = [case for case in cases if solution.answers_for(case.size) or not is_reference]
        if failure := _first_failure(context, judge, solution, covered):
            objections[solution.name] = _objection(solution, *failure)
    context.cache.save()
    return objections


def _first_failure(
    context: Context, judge: CachedJudge, solution: Solution, cases: Sequence[Case]
) -> tuple[Case, Result] | None:
    """The first of `cases` that it fails, other than by running out of time or memory."""
    # The cache keeps only permitted results, so permitting these saves waiting for them again.
    permitted = Expectation(_OUT_OF_TIME_OR_MEMORY | {Verdict.AC})
    lenient = Solution(solution.program, (permitted,))
    slots, quick_s = context.runner.slots, context.problem.limits.time_s / 10
    batch_size, timeouts = slots, 0
    while cases and timeouts < _MOST_TIMEOUTS:
        batch, cases = cases[:batch_size], cases[batch_size:]
        results = judge.judge([(lenient, batch)], f"checking {solution.name}")[solution.name]
        for case in batch:
            result = results[case.name]
            if result.verdict.failed and result.verdict not in _OUT_OF_TIME_OR_MEMORY:
                return case, result
            if result.verdict is Verdict.TLE:
                timeouts += 1
        # Each timeout takes a whole time limit, so batches grow only while the runs are quick.
        is_quick = all((result.cpu_s or 0) < quick_s for result in results.values())
        batch_size = min(batch_size + 1, _MOST_FOR_A_CORE * slots) if is_quick else slots
    return None


def _objection(solution: Solution, case: Case, result: Result) -> str:
    """Say that the solution fails this written case, and what to do about it."""
    who = solution.name if solution.reference_up_to is None else f"the reference {solution.name}"
    place = f" ({shown_path(case.origin.path)})" if case.origin else ""
    message = result.message.rstrip(".")
    if result.verdict is Verdict.JE:
        return f"{who} cannot be checked, since it gets JE on case '{case.name}': {message}"
    cause, _, remedy = message.partition("\n")
    text = f"{who} fails case '{case.name}' ({result.verdict}: {cause}), so it gives no answers."
    is_checkers_text = result.verdict is Verdict.WA and case.rules.decider
    if remedy and not is_checkers_text:
        return f"{text}\n{remedy}"
    if solution.reference_up_to is None:
        return f"{text} Mend it"
    if result.verdict is not Verdict.WA:
        return f"{text} Mend it, or give it a bound: `judge: reference size <= N`"
    text += f" Mend it, or the answer of that case{place}"
    if case.input_from == "generator":
        text += ", which no longer fits if the spec or the generator has changed the input"
    if not case.rules.decider:
        text += ". If several answers may be right, name a program that checks them: --checker FILE"
    return text
