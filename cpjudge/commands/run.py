"""Every solution on every case.

1. Prepare the cases: generate, validate and size them.
2. Take the missing answers from the references.
3. Judge each solution on each case, unless the cache has the result.
4. Cross-check the outputs for the cases that still have no answer.
"""

from __future__ import annotations

import dataclasses
import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError, listed, shown_path
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Result, Unusable, Verdict
from cpjudge.problems.problem import Problem, Solution
from cpjudge.search.answers import AnswerPolicy, answer_cases, choose_policy, warn_of_clashes
from cpjudge.search.cached_judge import AS_USUAL, CachedJudge, JudgeOptions
from cpjudge.search.cases import Prepared
from cpjudge.search.context import Context
from cpjudge.search.cross_check import Dispute, cross_check_cases
from cpjudge.search.expectations import SolutionOutcome, is_permitted, outcomes_of
from cpjudge.search.stored_answers import cases_to_judge

_MEASURING_TIME_S = 60.0


class RunOutcome(NamedTuple):
    problem: Problem
    cases: tuple[Case, ...]  # With the answers that references and cross-checking gave.
    solutions: tuple[SolutionOutcome, ...]
    disputes: dict[str, Dispute]  # By case.
    warnings: tuple[str, ...] = ()
    fail_fast: bool = False

    @property
    def ok(self) -> bool:
        return all(solution.as_expected for solution in self.solutions)

    @property
    def exit_status(self) -> int:
        if self.judge_failed:
            return 2
        return 0 if self.ok else 1

    @property
    def left_out(self) -> tuple[tuple[str, str], ...]:
        """What else was handed in, and why it was not judged, unless only some were chosen."""
        judged = {solution.name for solution in self.solutions}
        is_everyone = all(solution.name in judged for solution in self.problem.solutions)
        return self.problem.left_out if is_everyone else ()

    @property
    def judge_failed(self) -> bool:
        if any(each.score and each.score.error for each in self.solutions):
            return True
        return any(r.verdict is Verdict.JE for each in self.solutions for r in each.results)


def run(
    context: Context,
    solutions: Sequence[Solution],
    patterns: Sequence[str] = (),
    named: bool = False,
    options: JudgeOptions = AS_USUAL,
) -> RunOutcome:
    """Judge on the cases that match `patterns`. `named` says that the user chose the solutions."""
    require_solutions(context.problem, solutions)
    prepared = cases_to_judge(context, solutions, patterns)
    if context.problem.groups:
        from cpjudge.search.grouping import require_filled

        require_filled(context.problem, prepared.cases, every_case=not patterns)
    return run_prepared(context, solutions, prepared, not patterns, named, options)


def run_prepared(
    context: Context,
    solutions: Sequence[Solution],
    prepared: Prepared,
    every_case: bool = True,
    named: bool = False,
    options: JudgeOptions = AS_USUAL,
) -> RunOutcome:
    """Take the module's steps 2 to 4. `every_case` says that these are all the problem's cases."""
    judge = CachedJudge(context, options.keep_outputs)
    policy = AnswerPolicy()
    if any(c.needs_answer and c.name not in prepared.failures for c in prepared.cases):
        policy = choose_policy(context, solutions, must_be_trusted=False)
    programs = [solution.program for solution in solutions]
    builds = judge.build([*programs, *context.problem.rules.programs])
    (cases, failures), results = answer_cases(context, judge, policy, prepared)

    work = []
    for solution in solutions:
        done = results.setdefault(solution.name, {})
        # A case that could not be prepared gives its JE, unless the solution did not even build.
        if builds[solution.program].state == "ready":
            done |= {name: failure for name, failure in failures.items() if name not in done}
        work.append((solution, [case for case in cases if case.name not in done]))
    for name, found in judge.judge(work, "judging", options).items():
        results[name] |= found

    unanswered = [case for case in cases if case.needs_answer and case.name not in failures]
    agreements = cross_check_cases(context, solutions, unanswered, results)
    # Cross-checking may have turned a cached result into an unexpected failure, which is not kept.
    for solution in solutions:
        for case in unanswered:
            if not is_permitted(solution, results[solution.name][case.name]):
                judge.forget(solution, case)

    in_order = [[results[solution.name][case.name] for case in cases] for solution in solutions]
    is_whole = every_case and not context.problem.narrowed_from
    outcomes = outcomes_of(solutions, in_order, named=named, every_case=is_whole)
    if context.problem.groups:
        from cpjudge.search.scores import with_scores

        outcomes = with_scores(context, cases, outcomes, every_case)
        # Nor is a failed run kept if its solution lost points.
        for outcome in (each for each in outcomes if each.lost_points):
            for case, result in zip(cases, outcome.results, strict=True):
                if result.verdict.failed and result.cpu_s is not None:
                    judge.forget(outcome.solution, case)
    context.cache.save()
    warn_of_clashes(context, policy, prepared.cases, outcomes)
    answers = {name: (each.answer, each.answerer) for name, each in agreements.items()}
    return RunOutcome(
        context.problem,
        tuple(c.answered(*answers[c.name]) if c.name in answers else c for c in cases),
        outcomes,
        {name: agreement.dispute for name, agreement in agreements.items() if agreement.dispute},
        tuple(context.warnings),
        options.fail_fast,
    )


def run_on_input(
    context: Context, solutions: Sequence[Solution], given: Blob, named: bool = False
) -> RunOutcome:
    """Collect what each solution prints for one input. Nothing is checked or cached."""
    problem = context.problem
    require_solutions(problem, solutions)
    case = problem.new_case("input", given)
    jobs = [case.job(each.program, problem.limits)._replace(keep_output=True) for each in solutions]
    results = [[result] for result in context.map("running", Worker.judge, jobs)]
    if problem.spec:
        from cpjudge.input_spec import InvalidInput, validate

        try:
            validate(problem.spec, given)
        except InvalidInput as error:
            context.warnings.add(f"this input breaks the input spec: {error}")
    return _unchecked_outcome(context, solutions, case, results, named)


def run_against_person(
    context: Context, solution: Solution, keyboard: int, show: Callable[[bytes], None], named: bool
) -> RunOutcome:
    """As `run_on_input`, for an input that is typed while the solution runs on this machine."""
    problem = context.problem
    require_solutions(problem, [solution])
    case = problem.new_case("input", Blob())
    job = case.job(solution.program, problem.limits)
    result = context.runner.submit(Worker.play, job, keyboard, show).result()
    return _unchecked_outcome(context, [solution], case, [[result]], named)


def _unchecked_outcome(
    context: Context,
    solutions: Sequence[Solution],
    case: Case,
    results: Sequence[Sequence[Result]],
    named: bool,
) -> RunOutcome:
    """The outcome on one input with no answer, where UNCHECKED is as expected."""
    shown = tuple(
        each._replace(as_expected=True, complaint="") if each.verdict is Verdict.UNCHECKED else each
        for each in outcomes_of(solutions, results, named=named)
    )
    return RunOutcome(context.problem, (case,), shown, {}, tuple(context.warnings))


def with_measured_time_limit(context: Context) -> Context:
    """Settle a time limit that follows from the accepted solutions, as a Kattis package's may."""
    problem, rule = context.problem, context.problem.time_rule
    if rule is None:
        return context

    def with_time(time_s: float) -> Context:
        return dataclasses.replace(context, problem=problem.with_options(time_s))

    if problem.narrowed_from:  # The limit is the same for every group.
        whole = with_measured_time_limit(
            dataclasses.replace(context, problem=problem.narrowed_from)
        )
        return with_time(whole.problem.limits.time_s)
    timed = [solution for solution in problem.solutions if solution.name in rule.solutions]
    # Some solutions count only on the cases that match a pattern. Each pattern gets one run.
    only_cases, results = dict(rule.only_cases), list[Result]()
    for pattern in dict.fromkeys(only_cases.get(solution.name) for solution in timed):
        group = [solution for solution in timed if only_cases.get(solution.name) == pattern]
        names = [case.name for case in problem.cases if re.fullmatch(pattern or ".*", case.name)]
        if names:
            outcomes = run(with_time(_MEASURING_TIME_S), group, names if pattern else ()).solutions
            results += [result for outcome in outcomes for result in outcome.results]
    times = [r.cpu_s for r in results if r.cpu_s is not None and r.verdict is not Verdict.TLE]
    if not times:
        return with_time(problem.limits.time_s)
    steps = max(1, math.ceil(max(times) * rule.factor / rule.resolution_s))
    return with_time(steps * rule.resolution_s)


def mention_left_out(context: Context) -> list[str]:
    """Warn of each hand-in that is no solution. Returns a clause for the command's conclusion."""
    problem = context.problem
    for name, reason in problem.left_out:
        # A reason that is one of the problem's warnings keeps its words, so it is shown only once.
        context.warnings.add(
            reason if reason in problem.warnings else f"{name} is left out: {reason}."
        )
    names = [name for name, _ in problem.left_out]
    return [f"{listed(names)} could not be judged"] if names else []


def require_solutions(problem: Problem, solutions: Sequence[Solution]) -> None:
    """Raise JudgeError if there is no solution, or the only one cannot be used."""
    only = solutions[0].program if len(solutions) == 1 else None
    if isinstance(only, Unusable) and not only.is_at_fault:
        raise JudgeError(only.reason)  # There are no others to go on for.
    if not solutions:
        raise JudgeError(
            f"there are no solutions. Put a source file in {shown_path(problem.root / 'solutions')}"
            ", or name one: judge FILE"
        )
