"""Getting cases ready to run: choosing, generating, validating and sizing them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError, ProblemError, did_you_mean, shown_path
from cpjudge.judging.referees import RefereeError
from cpjudge.judging.runner import map_items
from cpjudge.judging.worker import Worker
from cpjudge.model import (
    Case,
    Limits,
    Problem,
    Program,
    Recipe,
    Referee,
    Result,
    Verdict,
    digest_of,
)
from cpjudge.workflows.context import Context, build_all

if TYPE_CHECKING:
    from cpjudge.spec import Spec

_FIRST_INTEGER = re.compile(rb"(?<!\S)[-+]?\d{1,18}(?!\S)")


class Prepared(NamedTuple):
    cases: tuple[Case, ...]
    unusable: dict[str, Result]  # The JE of each case whose generator or validator failed.


def select_cases(problem: Problem, patterns: Sequence[str] = ()) -> tuple[Case | Recipe, ...]:
    """The cases that match any pattern, or all. Having none is an error, never a pass."""
    if not problem.cases:
        raise JudgeError(
            f"there are no cases in {shown_path(problem.cases_folder or problem.root)}. Add a "
            "YAML file of cases, or NAME.in with NAME.out."
        )
    names = [case.name for case in problem.cases]
    chosen = {name for pattern in patterns for name in _matching(pattern, names)}
    return tuple(case for case in problem.cases if case.name in chosen or not patterns)


def prepare_cases(context: Context, chosen: Sequence[Case | Recipe]) -> Prepared:
    """Raises ProblemError for an invalid input."""
    unusable: dict[str, Result] = {}
    inputs = _generate(context, [one for one in chosen if isinstance(one, Recipe)], unusable)
    cases = []
    for one in chosen:
        if isinstance(one, Case):
            cases.append(one._replace(size=_checked_size(context.problem.spec, one, one.input)))
        elif one.name in unusable:
            cases.append(Case(one.name, Blob(), origin=one.origin))
        else:
            size = _checked_size(context.problem.spec, one, inputs[one.name])
            cases.append(Case(one.name, inputs[one.name], one.answer, one.origin, size))
    _run_validators(context, [case for case in cases if case.name not in unusable], unusable)
    return Prepared(tuple(cases), unusable)


def size_of(spec: Spec | None, data: Blob) -> int | None:
    """The spec's size variable, else the first integer. Raises InvalidInput."""
    if spec is not None:
        from cpjudge.spec import validate

        return validate(spec, data)
    found = _FIRST_INTEGER.search(data.slice(0, 1 << 16))
    return int(found[0]) if found else None


def _matching(pattern: str, names: list[str]) -> list[str]:
    """The first reading that matches anything: the name itself, a glob, a file, a bare name."""
    if pattern in names:
        return [pattern]
    for glob in (pattern, f"{pattern}/*", f"*/{pattern}"):
        if found := [name for name in names if fnmatchcase(name, glob)]:
            return found
    hint = did_you_mean(pattern, names) or f" Cases have names like '{names[0]}'."
    raise JudgeError(f"no case matches '{pattern}'.{hint}")


def _checked_size(spec: Spec | None, case: Case | Recipe, data: Blob) -> int | None:
    if spec is None:
        return size_of(spec, data)
    from cpjudge.spec import InvalidInput

    try:
        return size_of(spec, data)
    except InvalidInput as error:
        raise _invalid(case, f"line {error.line}: {error.message}", error.line) from None


def _invalid(case: Case | Recipe, reason: str, input_line: int = 1) -> ProblemError:
    path, line = case.origin or (None, None)
    if isinstance(case, Recipe):
        made = f"generator '{case.generator}' (seed {case.seed}, size {case.size})"
        message = f"{made} made an invalid input for case '{case.name}': {reason.rstrip('.')}."
        return ProblemError(f"{message} Fix the generator, its size or the input spec.", path, line)
    message = f"case '{case.name}' has an invalid input: {reason.rstrip('.')}."
    remedy = "Fix the case, or the rule that it breaks."
    return ProblemError(f"{message} {remedy}", path, (line or 1) + input_line - 1)


def _generate(
    context: Context, recipes: list[Recipe], unusable: dict[str, Result]
) -> dict[str, Blob]:
    problem = context.problem
    programs = {
        r.generator: problem.generators[r.generator] for r in recipes if r.generator != "spec"
    }
    builds = build_all(context, programs.values())
    shelves = {
        name: context.cache.shelf(digest_of("generator", builds[program].fingerprint), program)
        for name, program in programs.items()
        if builds[program].state == "ready"
    }
    inputs: dict[str, Blob] = {}
    for recipe in recipes:
        shelf = shelves.get(recipe.generator)
        if shelf and (known := shelf.blob(f"{recipe.seed} {recipe.size}")) is not None:
            inputs[recipe.name] = known
    todo = [recipe for recipe in recipes if recipe.name not in inputs]
    context.progress.begin("generating", len(todo))
    shared = programs, problem.spec
    made = map_items(context.runner, _make, todo, *shared, advance=context.progress.advance)
    for recipe, outcome in zip(todo, made, strict=True):
        if isinstance(outcome, Result):
            unusable[recipe.name] = outcome
            continue
        inputs[recipe.name] = outcome
        if shelf := shelves.get(recipe.generator):
            shelf.keep_blob(f"{recipe.seed} {recipe.size}", outcome)
    return inputs


def _make(
    worker: Worker, recipe: Recipe, programs: dict[str, Program], spec: Spec | None
) -> Blob | Result:
    if recipe.generator == "spec" and spec is not None:
        from cpjudge.spec import draw, size_range

        if (sizes := size_range(spec)) and not sizes[0] <= recipe.size <= sizes[1]:
            message = f"case '{recipe.name}' asks for size {recipe.size}, but the input spec allows"
            raise ProblemError(f"{message} {sizes[0]} to {sizes[1]}.", *(recipe.origin or ()))
        return Blob.of_chunks([draw(spec, recipe.seed, recipe.size)])
    try:
        return worker.generate(programs[recipe.generator], recipe.seed, recipe.size)
    except RefereeError as error:
        return Result(recipe.name, Verdict.JE, error.message, stderr=error.stderr)


def _run_validators(context: Context, cases: list[Case], unusable: dict[str, Result]) -> None:
    problem = context.problem
    checks = [
        (case, validator)
        for case in cases
        for validator in (problem.validators if case.validators is None else case.validators)
    ]
    builds = build_all(context, (validator.program for _, validator in checks))
    shelves = {
        validator: context.cache.shelf(
            digest_of("validator", builds[validator.program].fingerprint, validator[1:]),
            validator.program,
        )
        for validator in {validator for _, validator in checks}
    }
    todo = [check for check in checks if shelves[check[1]].blob(check[0].input.digest) is None]
    context.progress.begin("validating", len(todo))
    advance = context.progress.advance
    outcomes = map_items(context.runner, _validate, todo, problem.limits, advance=advance)
    for (case, validator), outcome in zip(todo, outcomes, strict=True):
        if isinstance(outcome, Result):
            unusable[case.name] = outcome
        elif outcome is not None:
            raise _invalid(case, f"the validator {validator.program.name} says: {outcome}")
        else:
            shelves[validator].keep_blob(case.input.digest, Blob())


def _validate(worker: Worker, check: tuple[Case, Referee], limits: Limits) -> str | Result | None:
    case, validator = check
    try:
        return worker.objection(validator, case.input, limits)
    except RefereeError as error:
        return Result(case.name, Verdict.JE, error.message, stderr=error.stderr)
