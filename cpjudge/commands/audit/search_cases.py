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
from cpjudge.input_spec import Extreme, nearest_size
from cpjudge.model import Case
from cpjudge.problems.problem import Problem
from cpjudge.search.answers import AnswerPolicy
from cpjudge.search.budget import Budget
from cpjudge.search.generators import Generator, generators_of, usable_generators
from cpjudge.search.inputs import InputRequest, InputRules, is_only_unlucky
from cpjudge.search.schedule import MEDIUM, Schedule, Sizes, sizes_for
from cpjudge.search.spec_process import LARGE_BYTES
from cpjudge.search.trials import TrialSetup, try_inputs

_LARGE_SHARES = (1, 1, 0.999, 0.5, 1, 1)  # Of the greatest size.
_HUGE = 300_000  # From this size on, fewer large inputs are made.
_HUGE_SHARES = (1, 1)


class TimedCase(NamedTuple):
    case: Case
    usual_s: float  # What a correct solution takes on it.


class SearchCases(NamedTuple):
    cases: tuple[TimedCase, ...] = ()  # The shortest first.
    is_whole: bool = True  # False if time ran out.
    # Two of the greatest size, which make the best cases: with even values, and with the greatest.
    largest: tuple[Case, ...] = ()


def is_large(case: Case) -> bool:
    return case.input.size > LARGE_BYTES


def make_search_cases(
    budget: Budget, policy: AnswerPolicy, extremes: Sequence[Extreme], rounds: int, seed: int
) -> SearchCases:
    """`rounds` small inputs, those that reach the `extremes`, and a few large ones."""
    context, problem = budget.context, budget.context.problem
    generators = usable_generators(context, generators_of(problem))
    # Starting Hypothesis takes most of a second, so a strategy is the last resort.
    generators = [each for each in generators if each.makes_single_inputs] or generators
    if not generators:
        return SearchCases()
    # `sizes.checked` is the greatest size that can have an answer. Unless the size `is_length`, it
    # is only a number in the input, so even the greatest gives a small input.
    sizes = sizes_for(problem, max_size=None, checked_up_to=policy.greatest_size())
    most = min(sizes.checked, sizes.least + MEDIUM) if sizes.is_length else sizes.checked
    small_sizes = sizes._replace(checked=most, most=most)
    # A schedule that learns would make the inputs depend on how long earlier ones took.
    small = Schedule(budget, generators, small_sizes, seed, learns=False).requests()
    requests = [
        *itertools.islice(small, rounds),
        *(InputRequest(generators[0], made=Blob(extreme.input)) for extreme in extremes),
        *_large_requests(problem, generators, sizes, seed),
    ]
    is_late = budget.ran_out()  # Then a strategy may have given too few.
    budget.begin("making inputs", len(requests))
    cases: dict[Blob, TimedCase] = {}
    largest, complaints, finished = [], {}, 0
    for trial in try_inputs(budget, TrialSetup(InputRules.of(problem), policy=policy), requests):
        request, case = trial.request, trial.case
        budget.advance()
        if trial.cut_in is None:  # The budget did not cut it off.
            finished += 1
        if trial.bad_input and not is_only_unlucky(trial.bad_input):
            complaints[request.source] = str(trial.bad_input)
        elif trial.failures:  # Only the solution that gives the answer has run.
            failure = trial.failures[0]
            complaints[request.source] = (
                f"{failure.solution.name} gets {failure.reference_got} on a valid input, which "
                "was left out. `judge stress` looks for such inputs."
            )
        elif case and not case.needs_answer:
            case = case._replace(name=case.name if case.size is None else f"size {case.size}")
            # Where an interactor decides, no solution has run, so any time may be usual.
            times_s = [each.result.cpu_s or 0 for each in trial.findings]
            cases[case.input] = TimedCase(case, max(times_s, default=problem.limits.time_s / 2))
            # "varied" is the default style. `_large_requests` ends with two of other styles.
            if request.style != "varied" and request.size == sizes.checked:
                largest.append(case)
    context.warnings.add(*complaints.values())
    by_length = sorted(cases.values(), key=lambda timed: timed.case.input.size)
    is_whole = finished == len(requests) and not is_late
    return SearchCases(tuple(by_length), is_whole, tuple(largest[-2:]))


def _large_requests(
    problem: Problem, generators: Sequence[Generator], sizes: Sizes, seed: int
) -> Iterator[InputRequest]:
    """A few large inputs. Each costs a survivor as much as hundreds of small ones."""
    rng = Random(seed)
    spec = next((each for each in generators if each.draws_from_spec), None)
    programs = [each for each in generators if each.makes_single_inputs and each is not spec]
    programs = [each for each in programs if each.takes("size")]
    rng.shuffle(programs)
    is_huge = sizes.is_length and sizes.checked >= _HUGE
    shares = _HUGE_SHARES if is_huge else _LARGE_SHARES
    for turn, share in enumerate(shares):
        size = max(sizes.least, int(share * sizes.checked))
        if problem.spec and problem.spec.size:
            size = nearest_size(problem.spec, size)
        # The spec and the programs alternate, and the programs take their turns in rotation.
        if programs and (turn % 2 or not spec):
            yield InputRequest(programs[0], rng.randrange(2**31), size)
            programs.append(programs.pop(0))
        elif spec:
            yield InputRequest(spec, rng.randrange(2**31), size)
    if spec:
        yield InputRequest(spec, seed, sizes.checked, "uniform")
        yield InputRequest(spec, seed, sizes.checked, "greatest")
