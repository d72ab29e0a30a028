"""Getting a problem's cases ready to run: choosing them, and making what the cache lacks."""

from __future__ import annotations

import contextlib
import dataclasses
import json
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError, ProblemError, RefereeError, did_you_mean
from cpjudge.judging.cache import CacheFile
from cpjudge.judging.reuse import Reuse
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Referee, Result, Verdict
from cpjudge.problems.problem import Problem, Recipe
from cpjudge.search.context import Context
from cpjudge.search.inputs import InputRequest, InputRules, make_valid_case

if TYPE_CHECKING:
    from cpjudge.search.generators import Generator

# Checking so small an input costs less than remembering that it passed.
_QUICKLY_CHECKED_BYTES = 256


class Prepared(NamedTuple):
    cases: tuple[Case, ...]
    # By case, the JE of each one whose generator, validator or reference failed.
    failures: dict[str, Result]


def prepare_cases(context: Context, patterns: Sequence[str] = ()) -> Prepared:
    """The cases that match any pattern, or all. Raises ProblemError for an invalid input."""
    # A case is the same whether or not the problem is narrowed to a group.
    problem = context.problem.narrowed_from or context.problem
    requests = [_request(problem, case) for case in _select(context.problem, patterns)]
    cache = _InputCache(dataclasses.replace(context, problem=problem), requests)
    recalled = _with_shared_runs(context, cache, [cache.recall(each) for each in requests])
    cases, failures = [], {}
    rules = InputRules.of(problem)
    results = context.map("preparing cases", make_valid_case, recalled, rules)
    for request, asked, made in zip(requests, recalled, results, strict=True):
        assert request.case
        if isinstance(made, RefereeError):
            name = request.case.name
            failures[name] = Result(name, Verdict.JE, made.message, stderr=made.stderr)
            cases.append(request.case)
        elif isinstance(made, ProblemError):
            raise made
        else:
            # `recall` took out the validators that had accepted it before, so put them back.
            cases.append(made._replace(validators=request.case.validators))
            if made.input.is_intact():  # Its file has not changed since it was found.
                cache.keep(asked, made)
    if problem.groups:
        from cpjudge.search.grouping import with_groups

        cases = with_groups(context, cases, failures)
    return Prepared(tuple(cases), failures)


def usable_cases(context: Context, patterns: Sequence[str] = ()) -> tuple[Case, ...]:
    """As `prepare_cases`, for a command that cannot go on without every one of them."""
    prepared = prepare_cases(context, patterns)
    for name, result in prepared.failures.items():
        command = context.command("run", f"--case={name}")
        raise JudgeError(f"case '{name}' cannot be made: {result.message}. See: {command}")
    return prepared.cases


def _with_shared_runs(
    context: Context, cache: _InputCache, requests: list[InputRequest]
) -> list[InputRequest]:
    """Run each generator that writes many inputs once, and put its inputs in their requests."""
    if all(request.made or not request.generator for request in requests):
        return requests
    from cpjudge.search.generators import ProgramGenerator

    # By command line, the requests that take a file from its run, each under its index.
    by_command: dict[object, dict[int, InputRequest]] = {}
    for at, request in enumerate(requests):
        generator = request.generator
        if isinstance(generator, ProgramGenerator) and generator.call.file and not request.made:
            by_command.setdefault((generator.program, generator.call.arguments), {})[at] = request
    for made in context.map("generating", _make_together, list(by_command.values())):
        for at, data in made.items():
            cache.keep_input(requests[at], data)
            requests[at] = requests[at]._replace(made=data)
    return requests


def _make_together(worker: Worker, requests: dict[int, InputRequest]) -> dict[int, Blob]:
    """The inputs from one run. If that fails, each case tries again and reports its own error."""
    from cpjudge.search.generators import ProgramGenerator

    made, files = {}, None
    with contextlib.suppress(ProblemError):
        for at, request in requests.items():
            assert isinstance(request.generator, ProgramGenerator)
            files = files or request.generator.run(worker, request)
            made[at] = request.generator.input_in(files, request)
    return made


def _select(problem: Problem, patterns: Sequence[str]) -> list[Case | Recipe]:
    """The cases that match any pattern. Raises JudgeError if there are none."""
    if not problem.cases and problem.narrowed_from:  # It is narrowed to one group, which is empty.
        from cpjudge.search.grouping import empty_group

        raise empty_group(problem, problem.groups[0])
    if not problem.cases:
        raise JudgeError(problem.format.advice.no_cases)
    names = [case.name for case in problem.cases]
    chosen = {name for pattern in patterns for name in _matching(pattern, names)}
    return [case for case in problem.cases if case.name in chosen or not patterns]


def _matching(pattern: str, names: list[str]) -> list[str]:
    """The names that a pattern means: as a name, or else as a glob, or a name's start or end.

    Raises JudgeError if there are none.
    """
    if pattern in names:
        return [pattern]
    for glob in (pattern, f"{pattern}/*", f"*/{pattern}"):
        if found := [name for name in names if fnmatchcase(name, glob)]:
            return found
    hint = did_you_mean(pattern, names) or f" Cases have names like '{names[0]}'."
    raise JudgeError(f"no case matches '{pattern}'.{hint}")


def _request(problem: Problem, case: Case | Recipe) -> InputRequest:
    """The request that checks a written case, or makes a generated one. Raises ProblemError."""
    if isinstance(case, Case):
        return InputRequest(case=case)
    from cpjudge.search.generators import generator_for

    generator = generator_for(problem, case.call)
    if generator.draws_from_spec and problem.spec and case.size is not None:
        from cpjudge.input_spec import size_range

        if (sizes := size_range(problem.spec)) and not sizes[0] <= case.size <= sizes[1]:
            message = f"case '{case.name}' asks for size {case.size}, but the input spec allows"
            raise ProblemError(f"{message} {sizes[0]} to {sizes[1]}.", *(case.origin or ()))
    template = case.template or problem.new_case(case.name, Blob(), case.answer, case.origin)
    # The style "stored" draws the same input in every release.
    return InputRequest(generator, case.seed, case.size, "stored", template, shape=case.shape)


def _key_of(request: InputRequest) -> str:
    return f"{request.seed} {request.size} {request.shape}"


class _InputCache:
    """Remembers what each generator gave, and which inputs the spec and each validator accepted."""

    def __init__(self, context: Context, requests: Sequence[InputRequest]) -> None:
        generators = {request.generator for request in requests if request.generator}
        cases = [request.case for request in requests if request.case]
        validators = dict.fromkeys(validator for case in cases for validator in case.validators)
        programs = [program for generator in generators for program in generator.programs]
        builds = context.build([*programs, *(validator.program for validator in validators)])
        reuse = Reuse(context.cache, context.problem)
        # Inputs by `_key_of` their request. Each file is keyed by all that its content depends on.
        self._made: dict[Generator, CacheFile] = {
            g: reuse.file(builds, g.calls, ("generator", g.name)) for g in generators if g.calls
        }
        # An empty entry for each accepted input's digest. `v[1:]` is every field but the program.
        self._accepted: dict[Referee, CacheFile] = {
            v: reuse.file(builds, [(v.program, v.args)], ("validator", v[1:])) for v in validators
        }
        self._sizes: CacheFile | None = None  # By digest, for the inputs that met the spec.
        if spec := context.problem.spec:
            self._sizes = reuse.file(builds, [], ("sizes", spec.source))
            # The spec draws again until the validators accept, so they too decide what it gives.
            facts = "draws", spec.source, [validator[1:] for validator in validators]
            draws = reuse.file(builds, [(v.program, v.args) for v in validators], facts)
            self._made |= {g: draws for g in generators if g.draws_from_spec}

    def recall(self, request: InputRequest) -> InputRequest:
        """The request, less the steps whose outcome is known."""
        case = request.case
        assert case
        data: Blob | None = case.input
        if request.generator:
            file = self._made.get(request.generator)
            data = file.blob(_key_of(request)) if file else None
            request = request._replace(made=data)
        if data is None:
            return request
        sizes = self._sizes if data.size > _QUICKLY_CHECKED_BYTES else None
        if sizes and (size := sizes.blob(data.digest)) is not None:
            case = case._replace(size=json.loads(size.read()))
            request = request._replace(case=case, meets_spec=True)
        if not case.validators:
            return request
        unasked = [v for v in case.validators if self._accepted[v].blob(data.digest) is None]
        return request._replace(case=case._replace(validators=tuple(unasked)))

    def keep_input(self, request: InputRequest, data: Blob) -> None:
        """Remember what the generator gave, unless it came from the cache."""
        file = self._made.get(request.generator) if request.generator else None
        if file and request.made is None:
            file.keep_blob(_key_of(request), data)

    def keep(self, request: InputRequest, case: Case) -> None:
        """Remember the steps that `recall` left in the request."""
        self.keep_input(request, case.input)
        if self._sizes and not request.meets_spec and case.input.size > _QUICKLY_CHECKED_BYTES:
            self._sizes.keep_blob(case.input.digest, Blob(json.dumps(case.size).encode()))
        for validator in case.validators:
            self._accepted[validator].keep_blob(case.input.digest, Blob())
