"""One input, made and run on one worker."""

from __future__ import annotations

from typing import NamedTuple

from cpjudge.errors import ProblemError
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Limits, Program, Result
from cpjudge.search.deadline import Deadline
from cpjudge.search.generators import InputRequest
from cpjudge.search.inputs import InputRules, make_valid_case

_MOST_DRAWS = 3  # Of one shape, while a validator refuses it.


class Trial(NamedTuple):
    request: InputRequest
    case: Case
    result: Result
    took_s: float  # With making and checking the input.


def try_input(
    worker: Worker, request: InputRequest, rules: InputRules, program: Program, limits: Limits
) -> Trial | ProblemError:
    stopwatch = Deadline()
    case = make_valid_case(worker, request, rules, _MOST_DRAWS)
    if isinstance(case, ProblemError):
        return case
    result = worker.judge(case.job(program, limits, second_chance=False))
    # An output that nothing has checked is of no use here, and may be large.
    result = result if result.verdict.failed else result._replace(output=None)
    return Trial(request, case, result, stopwatch.spent_s)


def has_failed(trial: Trial | ProblemError) -> bool:
    return isinstance(trial, Trial) and trial.result.verdict.failed
