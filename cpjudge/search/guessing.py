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
from cpjudge.model import Case, Problem
from cpjudge.search.context import Context
from cpjudge.search.deadline import Deadline, map_until
from cpjudge.search.generators import (
    Generator,
    InputRequest,
    SpecGenerator,
    choose_generators,
    generators_of,
)
from cpjudge.search.inputs import InputRules, make_case
from cpjudge.search.schedule import MEDIUM

_SAMPLES = 3
_OUTPUTS = 60
_OUTPUT_BYTES = 300_000  # In all. More would slow the guess, and teach it nothing new.


def generators_to_search_with(
    context: Context, asked: Sequence[str], keeps_bounds: bool = False
) -> list[Generator]:
    """Those that `asked` names, or all. With none, a spec is guessed from the cases.

    A guess also joins lines that have only one input each, if a validator can vouch for it.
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
    """Raises JudgeError if the cases show no layout."""
    inputs, no_generators = _inputs_of(problem), problem.format.advice.no_generators
    if any(isinstance(case, Case) and case.args for case in problem.cases):
        raise JudgeError(f"a solution's arguments cannot be guessed, so {no_generators}")
    try:
        try:
            spec = _guess(problem, input_spec.quick_to_study(inputs))
        except input_spec.NoGuess:
            if len(inputs) <= _SAMPLES:
                raise
            # One odd case need not stop the search. The first cases are usually the samples.
            spec = _guess(problem, dict(itertools.islice(inputs.items(), _SAMPLES)))
    except input_spec.NoGuess as error:
        raise JudgeError(f"{error} So {no_generators}") from None
    # A validator will say how large an input may be.
    return SpecGenerator(
        "spec",
        input_spec.widened(spec, MEDIUM) if problem.validators and not keeps_bounds else spec,
        True,
    )


def spec_to_shrink_by(
    context: Context, failing: Blob, generators: Sequence[Generator], size: int, deadline: Deadline
) -> Spec | None:
    """One that the failing input, the cases and many outputs up to `size` follow, if any does."""
    problem, rng = context.problem, Random(0)
    requests = [
        InputRequest(generator, rng.randrange(2**31), rng.randint(1, max(size, 1)))
        for generator in itertools.islice(itertools.cycle(generators), _OUTPUTS)
    ]
    outputs: dict[str, Blob] = {}
    made = map_until(context.runner, deadline, make_case, requests, InputRules.of(problem))
    with contextlib.closing(made):
        for case in made:
            if isinstance(case, Case):
                outputs[f"output {len(outputs)}"] = case.input
            if sum(data.size for data in outputs.values()) > _OUTPUT_BYTES:
                break
    for others in (input_spec.quick_to_study(outputs | _inputs_of(problem)), outputs):
        with contextlib.suppress(input_spec.NoGuess):
            return _guess(problem, others | {"the failing input": failing})
    return None


def _guess(problem: Problem, inputs: dict[str, Blob]) -> Spec:
    return input_spec.guess_spec(inputs, down_to_one=bool(problem.validators)).spec


def _inputs_of(problem: Problem) -> dict[str, Blob]:
    return {f"case '{case.name}'": case.input for case in problem.cases if isinstance(case, Case)}
