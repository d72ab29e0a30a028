"""Guessing an input spec for a problem that has none, to draw inputs by or to shrink one by."""

from __future__ import annotations

import contextlib
import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING

from cpjudge import input_spec  # Its parts for guessing load on use.
from cpjudge.blob import Blob
from cpjudge.errors import JudgeError
from cpjudge.input_spec import Spec
from cpjudge.model import Case
from cpjudge.problems.problem import Problem
from cpjudge.problems.statements import statement_of
from cpjudge.search import spec_process
from cpjudge.search.budget import Budget
from cpjudge.search.context import Context
from cpjudge.search.generators import (
    Generator,
    InputRequest,
    SpecGenerator,
    choose_generators,
    generators_of,
)
from cpjudge.search.inputs import InputRules
from cpjudge.search.schedule import MEDIUM
from cpjudge.search.trials import TrialSetup, try_inputs

if TYPE_CHECKING:
    from cpjudge.input_spec import Guess

_SAMPLES = 3
_OUTPUTS = 60
_OUTPUTS_SHARE = 0.3  # Of the budget, for making them.
_OUTPUT_BYTES = 300_000  # In all. More would slow the guess, and teach it nothing new.


def generators_to_search_with(
    context: Context, asked: Sequence[str], keeps_bounds: bool = False
) -> list[Generator]:
    """The generators that `asked` names, or all. With none, a spec is guessed from the cases.

    It is also guessed if each generator has only one input, and a validator can check the guess.
    `keeps_bounds` is as for `generator_from_cases`.
    """
    problem = context.problem
    own = [] if asked else generators_of(problem)
    is_enough = own and not (problem.validators and all(each.is_fixed for each in own))
    if asked or is_enough or not _inputs_of(problem):
        return choose_generators(problem, asked)
    try:
        return [generator_from_cases(context, keeps_bounds), *own]
    except JudgeError:
        if not own:
            raise
    return own


def guess_for(context: Context, inputs: Mapping[str, Blob] | None = None) -> Guess:
    """Infer a spec from the problem's statement and `inputs`, by default its cases.

    Raises NoGuess.
    """
    problem = context.problem
    guess = _guesser(context)
    if inputs is not None:
        return guess(inputs)
    inputs = _inputs_of(problem)
    try:
        return guess(input_spec.quick_to_study(inputs))
    except input_spec.NoGuess:
        if len(inputs) <= _SAMPLES:
            raise
        # One odd case need not stop the search. The first cases are usually the samples.
        return guess(dict(itertools.islice(inputs.items(), _SAMPLES)))


def generator_from_cases(context: Context, keeps_bounds: bool = False) -> SpecGenerator:
    """A generator that draws from a guessed spec. Raises JudgeError if none can be guessed.

    Unless it `keeps_bounds`, it goes past the cases' sizes where a validator can check that.
    """
    problem = context.problem
    no_generators = problem.format.advice.no_generators
    if any(isinstance(case, Case) and case.args for case in problem.cases):
        raise JudgeError(f"a solution's arguments cannot be guessed, so {no_generators}")
    try:
        guess = guess_for(context)
    except input_spec.NoGuess as error:
        raise JudgeError(f"{error} So {no_generators}") from None
    spec = guess.spec
    if problem.validators and not keeps_bounds:  # They will refuse an input that is too large.
        spec = input_spec.widened(spec, MEDIUM)
    return SpecGenerator("spec", spec, guess)


def spec_to_shrink_by(
    budget: Budget, failing: Blob, generators: Sequence[Generator], size: int
) -> Spec | None:
    """Guess a spec that the failing input, the cases and many outputs up to `size` follow.

    Raises OutOfTimeError.
    """
    problem, rng = budget.context.problem, Random(0)
    requests = [
        InputRequest(generator, rng.randrange(2**31), rng.randint(1, max(size, 1)))
        for generator in itertools.islice(itertools.cycle(generators), _OUTPUTS)
    ]
    outputs: dict[str, Blob] = {}
    trials = try_inputs(budget.share(_OUTPUTS_SHARE), TrialSetup(InputRules.of(problem)), requests)
    with contextlib.closing(trials):
        for trial in trials:
            if trial.case:
                outputs[f"output {len(outputs)}"] = trial.case.input
            if sum(data.size for data in outputs.values()) > _OUTPUT_BYTES:
                break
    guess = _guesser(budget.context)
    # If no spec fits the cases as well as the rest, guess again without the cases.
    for others in (input_spec.quick_to_study(outputs | _inputs_of(problem)), outputs):
        inputs = others | {"the failing input": failing}
        with contextlib.suppress(input_spec.NoGuess):
            return spec_process.call_for(failing, budget.ran_out, guess, inputs).spec
    return None


def _guesser(context: Context) -> Callable[[Mapping[str, Blob]], Guess]:
    """`guess_spec` with all that the problem tells it. It can be sent to another process."""
    problem = context.problem
    return functools.partial(
        input_spec.guess_spec,
        statement=statement_of(problem, context.warnings),
        down_to_one=bool(problem.validators),  # They will refuse a value that is too small.
    )


def _inputs_of(problem: Problem) -> dict[str, Blob]:
    return {f"case '{case.name}'": case.input for case in problem.cases if isinstance(case, Case)}
