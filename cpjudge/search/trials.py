"""One trial, on one worker: make a valid input, find its answer, and run the solutions on it.

Every search is a policy on these: which input to try next, and what to conclude.
"""

from __future__ import annotations

import contextlib
from collections.abc import Generator, Iterable, Sequence
from typing import NamedTuple

from cpjudge.errors import ProblemError
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Job, Limits, Result, Verdict
from cpjudge.problems.problem import Solution
from cpjudge.search.answers import AnswerPolicy, as_answer, no_answer
from cpjudge.search.budget import Budget
from cpjudge.search.cross_check import Outputs, Side, cross_check, with_ruling
from cpjudge.search.findings import Finding
from cpjudge.search.inputs import InputRequest, InputRules, Refused, make_valid_case

_REPEATS = 3
_SLOWER_FACTOR = 4  # A short limit lets a run take this many times as long as usual.
_START_S = 0.1  # A short limit adds this much for the program to start.
_SLOW_SOLUTION_USUAL = 1 / 40  # Of the time limit: the usual run assumed for `known_slow`.


class TrialSetup(NamedTuple):
    """All that a worker needs for a trial. With no solutions, it only makes and answers a case."""

    inputs: InputRules
    solutions: tuple[Solution, ...] = ()
    policy: AnswerPolicy = AnswerPolicy()
    draws: int = 1  # How often the spec may draw, while a validator refuses its inputs.
    keeps_to_bounds: bool = True  # A bounded reference among `solutions` skips larger inputs.
    max_size: int | None = None  # A larger input is skipped, as is one longer than `max_bytes`.
    max_bytes: int | None = None
    other_limits: Limits | None = None  # For `solutions` alone, which then get no second chance.
    # These have had a TLE. They now get a short limit, and only their other failures count.
    known_slow: frozenset[str] = frozenset()
    reference_limits: Limits | None = None  # For references, which then get no second chance.


class Trial(NamedTuple):
    request: InputRequest
    case: Case | None = None  # With its answer. None if it was invalid, skipped or cut off.
    findings: tuple[Finding, ...] = ()  # What each program did on it.
    checked: bool = False  # Some output was judged, so the trial could show more than a crash.
    bad_input: ProblemError | None = None
    cut_in: str | None = None  # If the budget cut it off, the program that ran last.
    took_s: float = 0.0
    needs_checker: bool = False  # Outputs differed, but several answers are right.

    @property
    def failures(self) -> list[Finding]:
        """The findings that are failures. A dispute counts once, however many it involves."""
        failed = [each for each in self.findings if each.verdict.failed]
        disputed = [each for each in failed if each.dispute]
        return [each for each in failed if not each.dispute] + disputed[:1]

    @property
    def why_cut_off(self) -> str:
        """A clause for a command's conclusion, if the budget cut this trial off."""
        doing = f"with {self.cut_in} still running" if self.cut_in else "still being made"
        return f"time ran out on an input {doing} after {self.took_s:.0f} s"

    def finding_of(self, solution: Solution) -> Finding | None:
        return next((each for each in self.findings if each.solution.name == solution.name), None)

    def failure_like(self, failure: Finding) -> Finding | None:
        return next((each for each in self.failures if each.kind == failure.kind), None)


def try_inputs(
    budget: Budget, setup: TrialSetup, requests: Iterable[InputRequest]
) -> Generator[Trial, None, None]:
    """Each request's trial, in order, until the budget is spent. Close it to stop early."""
    work = budget.map(try_input, requests, setup, is_urgent=_has_failures)
    with contextlib.closing(work):
        for request, trial, took_s, last_program in work:
            yield (trial or Trial(request, cut_in=last_program))._replace(took_s=took_s)


def _has_failures(trial: Trial) -> bool:
    return bool(trial.failures)


def try_input(worker: Worker, request: InputRequest, setup: TrialSetup) -> Trial:
    """Make and check the request's input, and then try it as `try_case` does."""
    case = make_valid_case(worker, request, setup.inputs, setup.draws)
    if isinstance(case, ProblemError):
        return Trial(request, bad_input=case)
    if setup.max_bytes is not None and case.input.size > setup.max_bytes:
        return Trial(request)
    # With no spec, the size is only the input's first integer, which may mean anything.
    if setup.max_size is not None and setup.inputs.spec and (case.size or 0) > setup.max_size:
        return Trial(request)
    setup = _setup_for(request, setup)
    trial = try_case(worker, case, setup)
    is_guess = request.generator and case.input_from == "guess"
    if is_guess and (crashed := _trusted_program_that_crashed(trial, setup)):
        message = f"{crashed} crashed on an input from the inferred spec."
        return Trial(request, bad_input=Refused(message))
    findings = tuple(each._replace(request=request) for each in trial.findings)
    return trial._replace(request=request, findings=findings)


def try_case(worker: Worker, case: Case, setup: TrialSetup) -> Trial:
    """Find the answer to a valid input, and judge each solution on it."""
    request, policy = InputRequest(case=case), setup.policy
    solutions = [each for each in setup.solutions if not _is_past_bound(setup, each, case)]
    findings = []
    if reference := policy.answering(case):  # It may be a fallback, whose answer can be disputed.
        others = [each for each in solutions if each.name != reference.name]
        # Its failure counts as its own only if it alone is tested. Otherwise the case is JE.
        is_alone = bool(solutions) and not others
        job = _job(setup, reference, case, is_tested=is_alone)
        result = as_answer(worker, (case, worker.judge(job)), policy, reference, job.limits)
        own = Finding(reference, case, result)
        if result.verdict is not Verdict.AC:
            if not is_alone or result.verdict is Verdict.JE:
                failure = no_answer(reference, case, result)
                own = Finding(reference, case, failure, reference_got=result.verdict)
            return Trial(request, case, (own,))
        solutions, case = others, case.answered(result.output, policy.answerer(reference))
        findings.append(own._replace(case=case))
    runs = [(each, worker.judge(_job(setup, each, case, is_tested=True))) for each in solutions]
    # A solution that is known to be slow ran under a short limit, so its TLE shows nothing.
    runs = [
        (solution, result)
        for solution, result in runs
        if not (result.verdict is Verdict.TLE and solution.name in setup.known_slow)
    ]
    if case.needs_answer and solutions:
        return _cross_checked(worker, case, runs, setup)
    has_failure = any(result.verdict.failed for _, result in runs)
    if reference and has_failure and (dispute := _fallbacks_dispute(worker, case, setup)):
        return Trial(request, dispute.case, (dispute,))
    findings += [Finding(solution, case, result) for solution, result in runs]
    undecided = [each for each in findings if each.verdict is Verdict.UNCHECKED]
    needs_checker = bool(undecided and case.rules.several_answers)
    return Trial(request, case, tuple(findings), bool(runs), needs_checker=needs_checker)


def confirm(worker: Worker, failure: Finding, setup: TrialSetup) -> Trial:
    """Try a failure's input again, under the problem's own limits.

    Returns the first trial that does not fail in the same way, or else the last. So the failure is
    real if the trial has a `failure_like` it. A TLE costs much, and is repeated only once.
    """
    case, setup = failure.case, _setup_for(failure.request, setup)._replace(other_limits=None)
    if not case.has_written_answer and setup.policy.answering(case.unanswered()):
        case = case.unanswered()  # It may be the reference that is flaky.
    for _ in range(1 if failure.verdict is Verdict.TLE else _REPEATS):
        trial = try_case(worker, case, setup)
        if not trial.failure_like(failure):
            break
    return trial


def shortened(limits: Limits, usual_s: float = 0) -> Limits:
    """Limits that soon stop an endless loop, where a sound run takes about `usual_s`.

    They leave room for such a run even if it is near the problem's own limit.
    """
    most_s = max(limits.time_s, 2 * usual_s)
    return limits._replace(time_s=min(_SLOWER_FACTOR * usual_s + _START_S, most_s))


def _setup_for(request: InputRequest, setup: TrialSetup) -> TrialSetup:
    """The setup, without its references if the input is too large for them."""
    if not request.is_past_reference:
        return setup
    others = tuple(each for each in setup.solutions if each.reference_up_to is None)
    return setup._replace(solutions=others, policy=setup.policy._replace(references=()))


def _cross_checked(
    worker: Worker, case: Case, runs: Sequence[tuple[Solution, Result]], setup: TrialSetup
) -> Trial:
    """Judge the runs by each other, and by those of the policy's cross-checkers."""
    policy = setup.policy
    extra_jobs = {each: _job(setup, each, case, is_tested=False) for each in policy.cross_checkers}
    extra_runs = [(each, worker.judge(job)) for each, job in extra_jobs.items()]
    outputs = Outputs.of(case, [*runs, *extra_runs], everyone_counts=policy.any_difference_counts)
    agreement = cross_check(worker, outputs, setup.inputs.limits)
    answered = case.answered(agreement.answer, agreement.answerer)
    findings = []
    for solution, result in (*runs, *extra_runs):
        if ruling := agreement.rulings.get(solution.name):
            result = with_ruling(result, ruling)
            findings.append(Finding(solution, answered, result, agreement.dispute))
        elif solution not in policy.cross_checkers:
            findings.append(Finding(solution, case, result))
    is_checked = bool(agreement.rulings) or any(each.verdict is Verdict.AC for each in findings)
    needs_checker = any(each.verdict is Verdict.UNCHECKED for each in agreement.rulings.values())
    trial = Trial(InputRequest(case=case), answered, tuple(findings), is_checked)
    return trial._replace(needs_checker=needs_checker)


def _fallbacks_dispute(worker: Worker, case: Case, setup: TrialSetup) -> Finding | None:
    """A dispute, if one fallback gave the answer and another rejects it."""
    answerer = case.answered_by
    if not answerer or answerer.is_reference or case.answer is None:
        return None
    for other in setup.policy.fallbacks[1:]:
        result = worker.judge(_job(setup, other, case, is_tested=False))
        if result.verdict is Verdict.WA and result.output is not None:
            sides = Side((answerer.name,), case.answer), Side((other.name,), result.output)
            disputed = result._replace(verdict=Verdict.DISPUTED)
            return Finding(other, case.unanswered(), disputed, sides)
    return None


def _trusted_program_that_crashed(trial: Trial, setup: TrialSetup) -> str:
    """The name of a reference that crashed, `every solution` if all did, or nothing.

    With no validator, such a crash is the best sign that an input is invalid.
    """
    for failure in trial.failures:
        if failure.reference_got and not failure.reference_was_slow:
            return failure.solution.name
    # A checker that fails on one solution's output alone says nothing against the input.
    crashes = [each for each in trial.failures if each.verdict in (Verdict.RE, Verdict.JE)]
    return "every solution" if len(crashes) == len(setup.solutions) > 1 else ""


def _is_past_bound(setup: TrialSetup, solution: Solution, case: Case) -> bool:
    """Whether a bounded reference skips this case. One that is expected to fail never does."""
    is_past = solution.reference_up_to is not None and not solution.answers_for(case.size)
    return is_past and solution.should_pass and setup.keeps_to_bounds


def _job(setup: TrialSetup, solution: Solution, case: Case, is_tested: bool) -> Job:
    """The solution's run. Which of the setup's special limits apply depends on `is_tested`."""
    limits = setup.inputs.limits
    if is_tested and setup.other_limits:
        return case.job(solution.program, setup.other_limits, second_chance=False)
    if is_tested and solution.name in setup.known_slow:
        short = shortened(limits, _SLOW_SOLUTION_USUAL * limits.time_s)
        return case.job(solution.program, short, second_chance=False)
    if not is_tested and setup.reference_limits and solution in setup.policy.references:
        return case.job(solution.program, setup.reference_limits, second_chance=False)
    return case.job(solution.program, limits)
