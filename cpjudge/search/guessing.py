"""Guessing an input spec for a problem that has none, to draw inputs by or to shrink one by."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Sequence
from random import Random

from cpjudge import input_spec  # Its parts for guessing load on use.
from cpjudge.blob import Blob
from cpjudge.errors import JudgeError
from cpjudge.input_spec import Spec
from cpjudge.model import Case
from cpjudge.problems.problem import Problem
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
        return [generator_from_cases(problem, keeps_bounds), *own]
    except JudgeError:
        if not own:
            raise
    return own


def generator_from_cases(problem: Problem, keeps_bounds: bool = False) -> SpecGenerator:
    """A generator that draws from a guessed spec. Raises JudgeError if none can be guessed.

    Unless it `keeps_bounds`, it goes past the cases' sizes where a validator can check that.
    """
    inputs, no_generators = _inputs_of(problem), problem.format.advice.no_generators
    has_validators = bool(problem.validators)
    if any(isinstance(case, Case) and case.args for case in problem.cases):
        raise JudgeError(f"a solution's arguments cannot be guessed, so {no_generators}")
    try:
        try:
            spec = _guess(input_spec.quick_to_study(inputs), has_validators)
        except input_spec.NoGuess:
            if len(inputs) <= _SAMPLES:
                raise
            # One odd case need not stop the search. The first cases are usually the samples.
            spec = _guess(dict(itertools.islice(inputs.items(), _SAMPLES)), has_validators)
    except input_spec.NoGuess as error:
        raise JudgeError(f"{error} So {no_generators}") from None
    if has_validators and not keeps_bounds:  # Validators will refuse an input that is too large.
        spec = input_spec.widened(spec, MEDIUM)
    return SpecGenerator("spec", spec, is_guess=True)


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
    # If no spec fits the cases as well as the rest, guess again without the cases.
    for others in (input_spec.quick_to_study(outputs | _inputs_of(problem)), outputs):
        arguments = others | {"the failing input": failing}, bool(problem.validators)
        with contextlib.suppress(input_spec.NoGuess):
            return spec_process.call_for(failing, budget.ran_out, _guess, *arguments)
    return None


def _guess(inputs: dict[str, Blob], has_validators: bool) -> Spec:
    """Guess a spec. If validators will check its inputs, its counts and values go down to 1."""
    return input_spec.guess_spec(inputs, down_to_one=has_validators).spec


def _inputs_of(problem: Problem) -> dict[str, Blob]:
    return {f"case '{case.name}'": case.input for case in problem.cases if isinstance(case, Case)}
