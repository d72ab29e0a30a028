"""One round, on one worker: make an input, find its answer, and judge the solutions on it."""

from __future__ import annotations

import re
from collections.abc import Generator, Iterable, Sequence
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import ProblemError
from cpjudge.judging.runner import Runner
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Job, Limits, Solution, Verdict
from cpjudge.search import answers
from cpjudge.search.answers import AnswerPolicy, Outputs
from cpjudge.search.deadline import Deadline, map_until
from cpjudge.search.findings import Finding
from cpjudge.search.generators import SMALL_BYTES, InputRequest
from cpjudge.search.inputs import InputRules, Refused, make_case

_SHORT_TIME_S = 0.2  # At least, so that a slow runtime can start.


class RoundSetup(NamedTuple):
    """All that a worker needs for a round."""

    inputs: InputRules
    solutions: tuple[Solution, ...]
    policy: AnswerPolicy
    within_bounds: bool = True  # A bounded reference among `solutions` is not run past its bound.
    max_size: int | None = None  # A larger input is skipped, as is one longer than `max_bytes`.
    max_bytes: int | None = None
    own_limits: Limits | None = None  # For `solutions` alone, which then get no second chance.
    # These have had a TLE. They get little time now, and only their other failures count.
    known_slow: frozenset[str] = frozenset()


class Round(NamedTuple):
    request: InputRequest
    size: int | None = None
    digest: str = ""  # Empty if the input was skipped.
    checked: bool = False  # Some output was judged, so the round could show more than a crash.
    failures: tuple[Finding, ...] = ()
    bad_input: ProblemError | None = None
    cut: str | None = None  # If the budget ended it, the program that ran last.
    took_s: float = 0.0
    small_input: Blob | None = None  # The input, if it is short and valid.
    answer_kind: str = ""  # Equal for answers that start alike.


def play_all(
    runner: Runner, setup: RoundSetup, requests: Iterable[InputRequest], deadline: Deadline
) -> Generator[Round, None, None]:
    """Each request's round, in order, until the deadline. Close it to stop early."""
    return map_until(runner, deadline, play, requests, setup, is_urgent=_has_failures, if_cut=_cut)


def play(worker: Worker, request: InputRequest, setup: RoundSetup) -> Round:
    worker.executor.last_planned = ""
    stopwatch = Deadline()
    return _play(worker, request, setup)._replace(took_s=stopwatch.spent_s)


def _play(worker: Worker, request: InputRequest, setup: RoundSetup) -> Round:
    case = make_case(worker, request, setup.inputs)
    if isinstance(case, ProblemError):
        return Round(request, bad_input=case)
    if setup.max_bytes is not None and case.input.size > setup.max_bytes:
        return Round(request)
    if setup.max_size is not None and setup.inputs.spec and (case.size or 0) > setup.max_size:
        return Round(request)
    if request.is_past_reference:
        others = tuple(each for each in setup.solutions if each.reference_up_to is None)
        setup = setup._replace(solutions=others, policy=setup.policy._replace(references=()))
    failures, checked, answer = _judge(worker, setup, case)
    is_drawn_by_guess = request.generator and case.input_from == "guess"
    if is_drawn_by_guess and (crashed := _crashed_on_invalid_input(failures, setup)):
        message = f"{crashed} crashed on an input from the guessed spec."
        return Round(request, bad_input=Refused(message))
    is_kept = checked and case.input.size <= SMALL_BYTES
    return Round(
        request,
        case.size,
        case.input.digest,
        checked,
        tuple(failures),
        small_input=case.input if is_kept else None,
        answer_kind=_kind_of(answer) if answer and is_kept else "",
    )


def _crashed_on_invalid_input(failures: Sequence[Finding], setup: RoundSetup) -> str:
    """With no validator, the best sign of an invalid input is that a trusted program crashes."""
    for failure in failures:
        if failure.reference_got and not failure.reference_was_slow:
            return failure.solution.name
    # A checker that fails on one solution's output alone says nothing against the input.
    crashes = [failure for failure in failures if failure.verdict in (Verdict.RE, Verdict.JE)]
    return "every solution" if len(crashes) == len(setup.solutions) > 1 else ""


def _kind_of(answer: Blob) -> str:
    """Numbers of more than one digit are told apart only by their length."""
    start = answer.slice(0, 24).decode(errors="replace")
    return re.sub(r"\d{2,}", lambda number: "9" * len(number[0]), start)[:12]


def _cut(worker: Worker, request: InputRequest, spent_s: float) -> Round:
    return Round(request, cut=worker.executor.last_planned, took_s=spent_s)


def _has_failures(played: Round) -> bool:
    return bool(played.failures)


def _judge(
    worker: Worker, setup: RoundSetup, case: Case
) -> tuple[list[Finding], bool, Blob | None]:
    """The failures on this input, whether any output was checked, and the answer."""
    solutions = [each for each in setup.solutions if not _is_excused(setup, each, case.size)]
    if reference := setup.policy.answering(case):
        others = [solution for solution in solutions if solution.name != reference.name]
        # Its failure is its own verdict only if no other solution needs its answer.
        is_alone = bool(solutions) and not others
        job = _job(setup, reference, case, is_alone)
        result = answers.run_for_answer(worker, setup.policy, reference, job)
        if result.verdict is not Verdict.AC:
            if is_alone and result.verdict is not Verdict.JE:
                return [Finding(reference, case, result)], False, None
            failure = answers.no_answer(reference, case, result)
            return [Finding(reference, case, failure, reference_got=result.verdict)], False, None
        solutions, case = others, case.answered(result.output, setup.policy.answerer(reference))
    runs = [(solution, worker.judge(_job(setup, solution, case, True))) for solution in solutions]
    runs = [
        (s, r) for s, r in runs if r.verdict is not Verdict.TLE or s.name not in setup.known_slow
    ]
    failures = [Finding(s, case, r) for s, r in runs if r.verdict.failed]
    if not case.needs_answer:
        return failures, bool(runs), case.answer
    runs += [(w, worker.judge(_job(setup, w, case, False))) for w in setup.policy.witnesses]
    outputs = Outputs.of(case, runs, setup.policy)
    answer, rulings, dispute, answerer = answers.cross_check(worker, outputs, setup.inputs.limits)
    case = case.answered(answer, answerer)
    rejected = [
        Finding(solution, case, answers.with_ruling(result, ruling), dispute)
        for solution, result in runs
        if (ruling := rulings.get(solution.name)) and ruling.verdict.failed
    ]
    is_checked = bool(rulings) or any(result.verdict is Verdict.AC for _, result in runs)
    return failures + (rejected[:1] if dispute else rejected), is_checked, answer


def _is_excused(setup: RoundSetup, solution: Solution, size: int | None) -> bool:
    """A reference is not run past its bound, unless the point is to see it fail."""
    is_past = solution.reference_up_to is not None and not solution.answers_for(size)
    return is_past and solution.should_pass and setup.within_bounds


def _job(setup: RoundSetup, solution: Solution, case: Case, is_tested: bool) -> Job:
    if is_tested and setup.own_limits:
        return case.job(solution.program, setup.own_limits, second_chance=False)
    limits = setup.inputs.limits
    if is_tested and solution.name in setup.known_slow:
        short_s = min(limits.time_s, max(_SHORT_TIME_S, limits.time_s / 10))
        return case.job(solution.program, limits._replace(time_s=short_s), second_chance=False)
    return case.job(solution.program, limits)
