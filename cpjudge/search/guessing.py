"""Guessing an input spec for a problem that has none, to draw inputs by or to shrink one by."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import itertools
import json
from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import TYPE_CHECKING

from cpjudge import input_spec  # Its parts for guessing load on use.
from cpjudge.blob import Blob
from cpjudge.errors import JudgeError, RefereeError
from cpjudge.input_spec import Spec
from cpjudge.judging.reuse import Reuse
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, digest_of
from cpjudge.problems.problem import Problem
from cpjudge.problems.statements import statement_of
from cpjudge.search import spec_process
from cpjudge.search.budget import Budget
from cpjudge.search.context import Context
from cpjudge.search.generators import Generator, SpecGenerator, choose_generators, generators_of
from cpjudge.search.inputs import InputRequest, InputRules
from cpjudge.search.trials import TrialSetup, try_inputs

if TYPE_CHECKING:
    from cpjudge.input_spec import Guess
    from cpjudge.input_spec.draw.probes import Bounds

_SAMPLES = 3
_MANY_CASES = 20
_OUTPUTS = 60
_OUTPUTS_SHARE = 0.3  # Of the budget, for making them.
_OUTPUT_BYTES = 300_000  # In all. More would slow the guess, and teach it nothing new.


def generators_to_search_with(
    context: Context, asked: Sequence[str], size: int | None = None
) -> list[Generator]:
    """The generators that `asked` names, or all. With none, a spec is guessed from the cases.

    It is also guessed if each generator has only one input, and a validator can check the guess.
    `size` is as for `generator_from_cases`.
    """
    problem = context.problem
    own = [] if asked else generators_of(problem)
    is_enough = own and not (problem.validators and all(each.is_fixed for each in own))
    if asked or is_enough or not _inputs_of(problem):
        return choose_generators(problem, asked)
    try:
        return [generator_from_cases(context, size), *own]
    except JudgeError:
        if not own:
            raise
    return own


def guess_for(context: Context, inputs: Mapping[str, Blob] | None = None) -> Guess:
    """Infer a spec from the problem's statement, its validators and `inputs`, by default its cases.

    Raises NoGuess.
    """
    if inputs is not None:
        guesser = _guesser(context)
        guess = guesser(inputs)
        checked = _checked_bounds(context, guess, inputs)
        return guesser(inputs, checked=checked) if checked else guess
    inputs = _inputs_of(context.problem)
    try:
        return guess_for(context, input_spec.quick_to_study(inputs))
    except input_spec.NoGuess:
        if len(inputs) <= _SAMPLES:
            raise
        # One odd case need not stop the search. The first cases are usually the samples.
        return guess_for(context, dict(itertools.islice(inputs.items(), _SAMPLES)))


def generator_from_cases(context: Context, size: int | None = None) -> SpecGenerator:
    """A generator that draws from a guessed spec. Raises JudgeError if none can be guessed.

    The bounds that were only guessed are raised to allow `size`.
    """
    problem = context.problem
    no_generators = problem.format.advice.no_generators
    if any(isinstance(case, Case) and case.args for case in problem.cases):
        raise JudgeError(f"a solution's arguments cannot be guessed, so {no_generators}")
    try:
        guess = guess_for(context)
    except input_spec.NoGuess as error:
        raise JudgeError(f"{error} So {no_generators}") from None
    spec = guess.spec if size is None else input_spec.widened(guess.spec, size, guess.guessed)
    return SpecGenerator("spec", spec, guess)


def kept_to_cases(context: Context, generator: Generator) -> Generator:
    """If only the cases vouch for its inputs, the generator with no count below theirs.

    It can then go down to 1 in `below_cases`, unless there are cases enough to show the bounds.
    """
    from cpjudge.input_spec.draw.sizes import facts_of, with_bounds

    problem, inputs = context.problem, _inputs_of(context.problem)
    if not (isinstance(generator, SpecGenerator) and generator.is_guess) or problem.validators:
        return generator
    if len(inputs) >= _MANY_CASES or statement_of(problem, context.warnings):
        return generator
    spec, facts = generator.spec, facts_of(generator.spec)
    seen = input_spec.seen_ranges(spec, input_spec.quick_to_study(inputs).values())
    names = (facts.counts | {spec.size}) - facts.test_counts
    least = {name: low for name, (low, _) in seen.items() if name in names and low > 1}
    if not least:
        return generator
    return dataclasses.replace(
        generator,
        spec=with_bounds(spec, {name: (low, None) for name, low in least.items()}),
        below_cases=with_bounds(spec, dict.fromkeys(least, (1, None))),
    )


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


def _guesser(context: Context) -> Callable[..., Guess]:
    """`guess_spec` with all that the problem tells it. It can be sent to another process."""
    problem = context.problem
    return functools.partial(
        input_spec.guess_spec,
        statement=statement_of(problem, context.warnings),
        down_to_one=bool(problem.validators),  # They will refuse a value that is too small.
    )


def _checked_bounds(context: Context, guess: Guess, inputs: Mapping[str, Blob]) -> Bounds:
    """What the validators show of the bounds that were guessed."""
    rules = InputRules.of(context.problem)
    if not (guess.guessed and (validators := rules.template.validators)):
        return {}
    builds = context.build(each.program for each in validators)
    if any(build.state != "ready" for build in builds.values()):
        return {}  # Checking the first input will say what is wrong.
    runs = [(each.program, each.args) for each in validators]
    facts = "bounds", [each[1:] for each in validators]
    file = Reuse(context.cache, context.problem).file(builds, runs, facts)
    key = digest_of(guess.text)
    if known := file.blob(key):
        return {name: (low, high) for name, (low, high) in json.loads(known.read()).items()}
    [bounds] = context.map("asking the validator", _probe, [guess], list(inputs.values()), rules)
    file.keep_blob(key, Blob(json.dumps(bounds).encode()))
    return bounds


def _probe(worker: Worker, guess: Guess, inputs: list[Blob], rules: InputRules) -> Bounds:
    def accepts(data: bytes) -> bool:
        validators = rules.template.validators
        try:
            return all(worker.objection(v, Blob(data), rules.limits) is None for v in validators)
        except RefereeError:  # A validator need not cope with an input far past its bounds.
            return False

    return input_spec.probed_bounds(guess.spec, guess.guessed, inputs, accepts)


def _inputs_of(problem: Problem) -> dict[str, Blob]:
    return {f"case '{case.name}'": case.input for case in problem.cases if isinstance(case, Case)}
