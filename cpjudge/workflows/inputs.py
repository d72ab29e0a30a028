"""Making one input from a generator or the spec, and checking that it is valid."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError, ProblemError, did_you_mean, shown_path
from cpjudge.judging.referees import RefereeError
from cpjudge.judging.worker import Worker
from cpjudge.model import Limits, Problem, Program, Referee
from cpjudge.spec import InvalidInput, Spec
from cpjudge.workflows.cases import size_of

SPEC = "spec"
_STDERR_LINES = 6


class Maker(NamedTuple):
    """The part of a problem that makes and validates inputs."""

    spec: Spec | None
    generators: dict[str, Program]
    validators: tuple[Referee, ...]
    limits: Limits

    @classmethod
    def of(cls, problem: Problem, sources: Sequence[str]) -> Maker:
        programs = {name: one for name, one in problem.generators.items() if name in sources}
        return cls(problem.spec, programs, problem.validators, problem.limits)

    @property
    def programs(self) -> list[Program]:
        return [*self.generators.values(), *(validator.program for validator in self.validators)]


class Order(NamedTuple):
    """An input to make, or with `data` one that is made already."""

    source: str  # The name of a generator or strategy, or `spec`; or a case's name.
    seed: int | None = None  # None for a case.
    size: int | None = None
    data: Blob | None = None
    answer: Blob | None = None
    under_bytes: int | None = None  # An input this long is of no interest.
    uniform: bool = False  # The spec draws with no lean.

    @property
    def origin(self) -> str:
        if self.seed is None:
            return self.source
        return "the spec" if self.source == SPEC else f"generator {self.source}"


class BadInput(JudgeError):
    """An input could not be made, or is not valid. The problem is at fault."""


class Rejected(BadInput):
    """The input follows the spec, if there is one, but a validator refuses it."""


class Undrawable(BadInput):
    """No input of this size that meets the spec's requirements was found."""


def source_names(problem: Problem, asked: Sequence[str] = ()) -> list[str]:
    """The sources of inputs that `asked` means, or all of them. The spec comes first."""
    every = [*[SPEC] * (problem.spec is not None), *problem.generators, *problem.strategies]
    if not every and problem.cases_folder is None:
        raise JudgeError(
            "a Kattis package has nothing to make inputs from. Try your own input with "
            "`judge stress --input FILE`, or make a problem of your own with `judge init`."
        )
    if not every:
        raise JudgeError(
            "there is nothing to make inputs from. Describe the input under 'input:' in "
            f"judge.yaml, or put a generator in {shown_path(problem.root / 'generators')}/."
        )
    by_file = {program.name: name for name, program in problem.generators.items()}
    by_file |= {path.name: name for name, path in problem.strategies.items()}
    by_file |= {path.stem: name for name, path in problem.strategies.items()}
    names = [name if name in every else by_file.get(name.split("/")[-1], name) for name in asked]
    for name in names:
        if name not in every:
            hint = did_you_mean(name, every) or f" There is: {', '.join(every)}."
            raise JudgeError(f"there is no generator called '{name}'.{hint}")
    return list(dict.fromkeys(names or every))


def make_input(worker: Worker, maker: Maker, order: Order) -> tuple[Blob, int | None]:
    """A valid input and its size. Raises BadInput."""
    try:
        data = _made(worker, maker, order)
        size = size_of(maker.spec, data)
        for validator in maker.validators:
            if (objection := worker.objection(validator, data, maker.limits)) is not None:
                reason = f"the validator {validator.program.name} says: {objection}"
                raise Rejected(_invalid(order, reason))
    except InvalidInput as error:
        raise BadInput(_invalid(order, str(error))) from None
    except RefereeError as error:
        raise BadInput(with_stderr(error.message, error.stderr)) from None
    return data, size


def with_stderr(message: str, stderr: bytes) -> str:
    rows = stderr.decode(errors="backslashreplace").strip().splitlines()[-_STDERR_LINES:]
    return "\n".join([message, *(f"    {row[:200]}" for row in rows)])


def _made(worker: Worker, maker: Maker, order: Order) -> Blob:
    if order.data is not None:
        return order.data
    assert order.seed is not None
    if order.source in maker.generators:
        return worker.generate(maker.generators[order.source], order.seed, order.size or 0)
    from cpjudge.spec import draw

    assert maker.spec is not None
    try:
        return Blob.of_chunks([draw(maker.spec, order.seed, order.size, uniform=order.uniform)])
    except ProblemError as error:
        raise Undrawable(str(error)) from None


def _invalid(order: Order, reason: str) -> str:
    reason = reason.rstrip(".")
    if order.seed is None:
        return f"{order.origin} is not a valid input: {reason}. Fix it, or the rule that it breaks."
    made = f"{order.origin} (seed {order.seed}, size {order.size})"
    return f"{made} made an invalid input: {reason}. Fix the generator or the input's rules."
