"""The inputs that survivors are tried on, each with its answer.

They are made once for all survivors, and depend on neither timing nor the cases. So an audit that
follows a `--fix` meets no input that the first did not.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.commands.audit.outcome import AuditOptions
from cpjudge.errors import ProblemError
from cpjudge.input_spec import Extreme, nearest_size
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Problem, Result
from cpjudge.search.answers import AnswerPolicy, with_answer
from cpjudge.search.context import Context
from cpjudge.search.deadline import Deadline, map_until
from cpjudge.search.generators import Generator, InputRequest, generators_of, usable_generators
from cpjudge.search.inputs import InputRules, is_only_unlucky, make_case
from cpjudge.search.schedule import MEDIUM, Schedule, Sizes, sizes_for

_LARGE_SHARES = (1, 1, 0.999, 0.5, 1, 1)  # Of the greatest size.
_HUGE = 300_000  # From this size on, fewer large inputs are made.


class SearchCases(NamedTuple):
    cases: tuple[Case, ...] = ()  # The shortest first.
    is_whole: bool = True  # False if time ran out.
    # Two of the greatest size, which make the best cases: with even values, and with the greatest.
    largest: tuple[Case, ...] = ()


def make_search_cases(
    context: Context,
    policy: AnswerPolicy,
    extremes: Sequence[Extreme],
    options: AuditOptions,
    deadline: Deadline,
) -> SearchCases:
    problem = context.problem
    generators = usable_generators(context, generators_of(problem))
    # Starting Hypothesis takes most of a second, so a strategy is the last resort.
    generators = [each for each in generators if each.makes_single_inputs] or generators
    if not generators:
        return SearchCases()
    sizes = sizes_for(problem, None, policy.greatest_size())
    most = min(sizes.checked, sizes.least + MEDIUM) if sizes.is_length else sizes.checked
    small = Schedule(context, generators, sizes._replace(checked=most, most=most), options.seed)
    requests = [
        *itertools.islice(small.requests(deadline), options.rounds),
        *(InputRequest(generators[0], made=Blob(extreme.input)) for extreme in extremes),
        *_large_requests(problem, generators, sizes, options.seed),
    ]
    is_late = deadline.passed  # Then a strategy may have given too few.
    context.progress.begin("making inputs", len(requests))
    cases: dict[Blob, Case] = {}
    largest, complaints, count = [], {}, 0
    made = map_until(context.runner, deadline, _make, requests, InputRules.of(problem), policy)
    for count, (request, case) in enumerate(zip(requests, made, strict=False), 1):  # noqa: B007
        context.progress.advance()
        if isinstance(case, Case):
            cases[case.input] = case
            largest += [case] * (request.style != "varied" and request.size == sizes.checked)
        elif case:
            complaints[request.source] = case
    context.warnings.add(*complaints.values())
    by_length = sorted(cases.values(), key=lambda case: case.input.size)
    return SearchCases(
        tuple(by_length), count == len(requests) and not is_late, tuple(largest[-2:])
    )


def _large_requests(
    problem: Problem, generators: Sequence[Generator], sizes: Sizes, seed: int
) -> Iterator[InputRequest]:
    """Few, since each costs a survivor as much as hundreds of small ones."""
    rng = Random(seed)
    spec = next((each for each in generators if each.draws_from_spec), None)
    programs = [each for each in generators if each.makes_single_inputs and each is not spec]
    programs = [each for each in programs if each.takes("size")]
    rng.shuffle(programs)
    is_huge = sizes.is_length and sizes.checked >= _HUGE
    for turn, share in enumerate(_LARGE_SHARES[: 2 if is_huge else None]):
        size = max(sizes.least, int(share * sizes.checked))
        if problem.spec and problem.spec.size:
            size = nearest_size(problem.spec, size)
        if programs and (turn % 2 or not spec):
            yield InputRequest(programs[0], rng.randrange(2**31), size)
            programs.append(programs.pop(0))
        elif spec:
            yield InputRequest(spec, rng.randrange(2**31), size)
    if spec:
        yield InputRequest(spec, seed, sizes.checked, "uniform")
        yield InputRequest(spec, seed, sizes.checked, "greatest")


def _make(
    worker: Worker, request: InputRequest, rules: InputRules, policy: AnswerPolicy
) -> Case | str:
    """The case; or else what is wrong, which is empty if the input is merely of no use."""
    case = make_case(worker, request, rules)
    if isinstance(case, ProblemError):
        return "" if is_only_unlucky(case) else str(case)
    case = case._replace(name=case.name if case.size is None else f"size {case.size}")
    answered = with_answer(worker, case, policy, rules.limits)
    if isinstance(answered, Result):
        reference = policy.answering(case)
        return (
            f"{reference and reference.name} gets {answered.verdict} on a valid input, which was "
            "left out. `judge stress` looks for such inputs."
        )
    return "" if answered.needs_answer else answered
