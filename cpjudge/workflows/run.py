"""Every solution on every case."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError, shown_path
from cpjudge.judging.runner import map_items
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Job, Limits, Problem, Result, Rules, Solution, Unusable, Verdict
from cpjudge.workflows import answers as answering
from cpjudge.workflows.answers import Agreement, Camp
from cpjudge.workflows.cases import Prepared, prepare_cases, select_cases
from cpjudge.workflows.context import Context, build_all
from cpjudge.workflows.expectations import is_permitted, overall_verdict, shortfall
from cpjudge.workflows.jobs import Ledger, Results, referee_programs

_MEASURING_TIME_S = 60.0


class SolutionOutcome(NamedTuple):
    solution: Solution
    results: tuple[Result, ...]  # In case order.
    verdict: Verdict
    as_expected: bool
    shortfall: str = ""  # Why it is not as expected, where no single result shows that.

    @property
    def name(self) -> str:
        return self.solution.name

    @property
    def surprises(self) -> list[Result]:
        return [result for result in self.results if not is_permitted(self.solution, result)]


class RunOutcome(NamedTuple):
    problem: Problem
    cases: tuple[Case, ...]  # With the answers that references and cross-checking gave.
    solutions: tuple[SolutionOutcome, ...]
    disputes: dict[str, tuple[Camp, ...]]  # By case.
    warnings: tuple[str, ...] = ()

    @property
    def ok(self) -> bool:
        return all(solution.as_expected for solution in self.solutions)

    @property
    def judge_failed(self) -> bool:
        return any(r.verdict is Verdict.JE for one in self.solutions for r in one.results)


def run(
    context: Context,
    solutions: Sequence[Solution],
    patterns: Sequence[str] = (),
    named: bool = False,
) -> RunOutcome:
    """Judge on the cases that match `patterns`. `named` says that the user chose the solutions."""
    require_solutions(context.problem, solutions)
    prepared = prepare_cases(context, select_cases(context.problem, patterns))
    return run_prepared(context, solutions, prepared, every_case=not patterns, named=named)


def run_prepared(
    context: Context,
    solutions: Sequence[Solution],
    prepared: Prepared,
    every_case: bool = True,
    named: bool = False,
) -> RunOutcome:
    """With no solutions, this only fills in the answers that references give."""
    problem = context.problem
    unusable = dict(prepared.unusable)
    cases = {case.name: case for case in prepared.cases}
    open_cases = [
        case
        for case in prepared.cases
        if answering.needs_answer(problem, case) and case.name not in unusable
    ]
    references = answering.references_of(problem, solutions) if open_cases else []
    referees = referee_programs([problem.rules, *(case.rules for case in prepared.cases)])
    builds = build_all(context, [*(one.program for one in (*solutions, *references)), *referees])
    absent = [one for one in references if builds[one.program].state == "missing"]
    warnings = [f"the reference {r.name} is not used: {builds[r.program].message}" for r in absent]
    references = [one for one in references if one not in absent]

    ledger = Ledger(context, builds)
    results, answers = answering.consult_references(context, ledger, references, open_cases)
    for name, answer in answers.items():
        if isinstance(answer, Result):
            unusable[name] = answer
        else:
            cases[name] = cases[name]._replace(answer=answer)
    work = []
    for solution in solutions:
        done = results.setdefault(solution.name, {})
        if builds[solution.program].state == "ready":
            done |= {name: failure for name, failure in unusable.items() if name not in done}
        work.append((solution, [case for case in cases.values() if case.name not in done]))
    for name, found in ledger.judge(work, "judging").items():
        results[name] |= found

    unanswered = [case for case in open_cases if case.name not in answers]
    agreements = _cross_check(context, ledger, solutions, unanswered, results)
    for name, agreement in agreements.items():
        cases[name] = cases[name]._replace(answer=agreement.answer)
    context.cache.save()
    in_order = [[results[solution.name][name] for name in cases] for solution in solutions]
    outcomes = _outcomes(solutions, in_order, every_case, named)
    warnings += _rival_references(references, outcomes)
    return RunOutcome(
        problem,
        tuple(cases.values()),
        outcomes,
        {name: agreement.camps for name, agreement in agreements.items() if agreement.camps},
        tuple(warnings),
    )


def run_on_input(
    context: Context, solutions: Sequence[Solution], given: Blob, named: bool = False
) -> RunOutcome:
    """Collect what each solution prints for one input. Nothing is checked or cached."""
    problem = context.problem
    require_solutions(problem, solutions)
    case = Case("input", given)
    jobs = [Job(one.program, case, problem.limits, problem.rules, True) for one in solutions]
    context.progress.begin("running", len(jobs))
    results = map_items(context.runner, Worker.judge, jobs, advance=context.progress.advance)
    outcomes = _outcomes(solutions, [[result] for result in results], False, named)
    shown = tuple(
        one._replace(as_expected=True, shortfall="") if one.verdict is Verdict.UNCHECKED else one
        for one in outcomes
    )
    return RunOutcome(problem, (case,), shown, {}, _spec_warnings(problem, given))


def with_measured_time_limit(context: Context) -> Context:
    """Settle a time limit that follows from the accepted solutions, as a Kattis package's may."""
    problem, rule = context.problem, context.problem.time_rule
    if rule is None:
        return context
    timed = [solution for solution in problem.solutions if solution.name in rule.solutions]
    slowest_s = None
    if timed and problem.cases:
        generous = problem.limits._replace(time_s=_MEASURING_TIME_S)
        trial = run(context._replace(problem=dataclasses.replace(problem, limits=generous)), timed)
        results = (result for one in trial.solutions for result in one.results)
        times = (r.cpu_s for r in results if r.cpu_s is not None and r.verdict is not Verdict.TLE)
        slowest_s = max(times, default=None)
    limits = problem.limits
    if slowest_s is not None:
        steps = max(1, math.ceil(slowest_s * rule.factor / rule.resolution_s))
        limits = limits._replace(time_s=steps * rule.resolution_s)
    return context._replace(problem=dataclasses.replace(problem, limits=limits, time_rule=None))


def require_solutions(problem: Problem, solutions: Sequence[Solution]) -> None:
    only = solutions[0].program if len(solutions) == 1 else None
    if isinstance(only, Unusable) and not only.is_at_fault:
        raise JudgeError(only.reason)  # There are no others to go on for.
    if not solutions:
        raise JudgeError(
            f"there are no solutions. Put a source file in {shown_path(problem.root / 'solutions')}"
            ", or name one: judge FILE"
        )


def _outcomes(
    solutions: Sequence[Solution], results: list[list[Result]], every_case: bool, named: bool
) -> tuple[SolutionOutcome, ...]:
    verdicts = [overall_verdict(its_results) for its_results in results]
    nothing_ran = all(verdict is Verdict.SKIPPED for verdict in verdicts)
    outcomes = []
    for solution, own, verdict in zip(solutions, results, verdicts, strict=True):
        permitted = all(is_permitted(solution, result) for result in own)
        if verdict is Verdict.SKIPPED:
            lack = own[0].message if named or nothing_ran else ""
        elif solution.is_blank and not permitted:
            lack = "the source file is empty"
        else:
            lack = shortfall(solution, own, every_case) if permitted else ""
        outcomes.append(
            SolutionOutcome(solution, tuple(own), verdict, permitted and not lack, lack)
        )
    return tuple(outcomes)


def _rival_references(
    references: Sequence[Solution], outcomes: Sequence[SolutionOutcome]
) -> Iterator[str]:
    """Anybody's file can say that it is the reference, and the first by name then is."""
    first_with = {one.reference_up_to: one.name for one in reversed(references)}
    for one in outcomes:
        first = first_with.get(one.solution.reference_up_to, one.name)
        if first != one.name and one.surprises:
            yield f"{first} and {one.name} are both references, and the answers came from {first}."


def _cross_check(
    context: Context,
    ledger: Ledger,
    solutions: Sequence[Solution],
    cases: Sequence[Case],
    results: Results,
) -> dict[str, Agreement]:
    """Settle the cases that have no answer, and update `results`."""
    problem = context.problem
    contests = []
    for case in cases:
        trusted: dict[str, Blob] = {}
        others: dict[str, Blob] = {}
        for solution in solutions:
            result = results[solution.name][case.name]
            if result.verdict is Verdict.UNCHECKED and result.output is not None:
                is_witness = solution.should_pass and not solution.is_blank
                (trusted if is_witness else others)[solution.name] = result.output
        contests.append((case, trusted, others, case.rules or problem.rules))
    agreements = map_items(context.runner, _settle, contests, problem.limits)
    by_name = {solution.name: solution for solution in solutions}
    for case, agreement in zip(cases, agreements, strict=True):
        for name, ruling in agreement.rulings.items():
            result = answering.with_ruling(results[name][case.name], ruling)
            results[name][case.name] = result
            if not is_permitted(by_name[name], result):
                ledger.forget(by_name[name], case)
    return dict(zip((case.name for case in cases), agreements, strict=True))


def _settle(
    worker: Worker, contest: tuple[Case, dict[str, Blob], dict[str, Blob], Rules], limits: Limits
) -> Agreement:
    return answering.cross_check(worker, *contest, limits)


def _spec_warnings(problem: Problem, given: Blob) -> tuple[str, ...]:
    if problem.spec is None:
        return ()
    from cpjudge.spec import InvalidInput, validate

    try:
        validate(problem.spec, given)
    except InvalidInput as error:
        return (f"this input breaks the input spec: line {error.line}: {error.message}",)
    return ()
