"""Making one input and checking it: run its generator, then the spec, then the validators."""

from __future__ import annotations

import re
from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING, NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import ProblemError
from cpjudge.judging.worker import Worker
from cpjudge.model import MIB, Case, Limits
from cpjudge.problems.problem import Problem

if TYPE_CHECKING:
    from cpjudge.input_spec import Spec
    from cpjudge.input_spec.draw.inputs import Style
    from cpjudge.input_spec.draw.plans import Pin
    from cpjudge.input_spec.shapes import Shape
    from cpjudge.search.generators import Generator
    from cpjudge.search.strategies import StrategyRun

# Counts and not times, so that a seed gives the same input on a busy machine.
_MOST_DRAWS = 1500
_MOST_DRAWN_BYTES = 8 * MIB
_LEAST_DRAWS = 10  # However long the input is.
_DRAWS_AT_THE_FIRST_SIZE = 200
_START_BYTES = 1 << 16  # How far into an input its first integer is looked for.
# A whole token that is an integer of at most 18 digits.
_FIRST_INTEGER = re.compile(rb"(?<!\S)[-+]?\d{1,18}(?!\S)")


class Undrawable(ProblemError):
    """No input of this size that meets the spec's requirements was found."""


class InputRequest(NamedTuple):
    """An input to make with `generator`; or, with none, a case's own input to check."""

    generator: Generator | None = None
    seed: int = 0
    size: int | None = None
    style: Style = "varied"  # Only the spec heeds this. `draw_input` explains it.
    case: Case | None = None  # Gives the name, answer and rules. By default, the problem's rules.
    made: Blob | None = None  # What the generator gave, if it has run already.
    strategy_run: StrategyRun | None = None  # Replaying this lets Hypothesis shrink `made`.
    meets_spec: bool = False  # Its input is known to, and `case` has its size.
    start: Blob | None = None  # The spec changes this valid input a little, in place of drawing.
    shape: Shape | None = None  # What the spec is to draw, in words.
    pin: Pin | None = None  # A bound that the spec is to reach.
    is_below_cases: bool = False  # The generator's `below_cases` draws it, so it is doubtful.
    is_past_reference: bool = False  # No reference is quick enough, so none is asked.

    @property
    def source(self) -> str:
        """Such as `the spec`, `generator uniform` or `case edges/1`."""
        if self.generator:
            title = self.generator.title
            return f"{title}, by changing a valid input" if self.start else title
        assert self.case
        return f"case {self.case.name}" if self.case.origin else self.case.name


class Refused(ProblemError):
    """A validator refuses one of the spec's draws. The spec cannot know what a validator wants."""

    input_bytes = 0  # The refused input's length, which limits how often it is drawn again.
    digest = ""  # Lets a stress run count the distinct inputs that were refused.


class InputRules(NamedTuple):
    """The part of a problem that a worker needs to turn a request into a case."""

    spec: Spec | None
    limits: Limits
    template: Case  # Has the problem's rules and validators, and no input.
    whole_spec: Spec | None = None  # If `spec` is that of one group, the problem's own.
    guess: Spec | None = None  # With no `spec`, this gives the size of an input that meets it.

    @property
    def size_name(self) -> str:
        """The name of the size variable; empty if the size is only the first integer."""
        spec = self.spec or self.guess
        return (spec and spec.size) or ""

    @classmethod
    def of(cls, problem: Problem) -> InputRules:
        template = problem.new_case("generated", Blob())
        whole_spec = problem.narrowed_from.spec if problem.narrowed_from else None
        return cls(problem.spec, problem.limits, template, whole_spec)


def make_valid_case(
    worker: Worker,
    request: InputRequest,
    rules: InputRules,
    most_draws: int = _MOST_DRAWS,
    other_sizes: Sequence[int] = (),
) -> Case | ProblemError:
    """The case with a valid input and its size, or why there is none.

    The spec draws again while a validator refuses, and after many draws at `other_sizes` too.
    """
    made = first = _make_once(worker, request, rules)
    if not isinstance(first, Refused) or most_draws == 1:
        return first
    rng, draws = Random(request.seed), 1
    # A long input gets fewer draws, to keep their total near `_MOST_DRAWN_BYTES`.
    most_draws = min(most_draws, _LEAST_DRAWS + _MOST_DRAWN_BYTES // (first.input_bytes + 1))
    while is_only_unlucky(made) and draws < most_draws:
        request = request._replace(seed=rng.randrange(2**31), made=None, meets_spec=False)
        if other_sizes and draws > _DRAWS_AT_THE_FIRST_SIZE:
            request = request._replace(size=rng.choice(other_sizes))
        made, draws = _make_once(worker, request, rules), draws + 1
    if is_only_unlucky(made):
        return Refused(f"{first.message} All {draws:,} draws were refused.", first.path, first.line)
    return made


def marked_as_made(case: Case, is_guess: bool) -> Case:
    """The case, marked as generated. A guess is as good as any input once validators accept it."""
    return case._replace(input_from="guess" if is_guess and not case.validators else "generator")


def is_only_unlucky(made: object) -> bool:
    """Whether a draw from the spec came to nothing, which is no fault of the problem's."""
    return isinstance(made, Refused | Undrawable)


def size_of(spec: Spec | None, data: Blob) -> int | None:
    """The spec's size variable, else the first integer. Raises InvalidInput."""
    if spec is not None:
        from cpjudge.input_spec import validate

        return validate(spec, data)
    found = _FIRST_INTEGER.search(data.slice(0, _START_BYTES))
    return int(found[0]) if found else None


def size_text(name: str, size: int) -> str:
    """Such as `n = 3`; or `size 3`, where the size has no name."""
    return f"{name} = {size:,}" if name not in ("", "size") else f"size {size:,}"


def spec_objection(worker: Worker, spec: Spec, data: Blob) -> tuple[int | None, str, int]:
    """The input's size; or else why it breaks the spec, and the line where it does."""
    from cpjudge.input_spec import InvalidInput, validate
    from cpjudge.search import spec_process

    try:
        return spec_process.call_for(data, worker.executor.should_stop, validate, spec, data), "", 0
    except InvalidInput as error:
        return None, f"line {error.line}: {error.message}", error.line


def _make_once(worker: Worker, request: InputRequest, rules: InputRules) -> Case | ProblemError:
    """Run the generator, the spec and the validators once. An error is returned, not raised."""
    case = request.case or rules.template
    try:
        if generator := request.generator:
            case = case._replace(input=request.made or generator.make(worker, request))
            case = marked_as_made(case, generator.is_guess)
        if not request.meets_spec:
            case = case._replace(size=_checked_size(worker, request, rules, case.input))
        for validator in case.validators:
            if (objection := worker.objection(validator, case.input, rules.limits)) is not None:
                raise _invalid(request, f"the validator {validator.program.name} says: {objection}")
    except Refused as refusal:
        refusal.input_bytes, refusal.digest = case.input.size, case.input.digest
        return refusal
    except ProblemError as error:
        return error
    return case


def _checked_size(
    worker: Worker, request: InputRequest, rules: InputRules, data: Blob
) -> int | None:
    """Check the input against the spec, and return its size. Raises ProblemError."""
    if rules.spec is None:
        if rules.guess is None:
            return size_of(None, data)
        size, objection, _ = spec_objection(worker, rules.guess, data)
        return size_of(None, data) if objection else size
    size, objection, line = spec_objection(worker, rules.spec, data)
    generator = request.generator
    if objection and rules.whole_spec and generator and not generator.draws_from_spec:
        # A generator knows nothing of groups, so a valid input outside the chosen one is no fault.
        _, objection, line = spec_objection(worker, rules.whole_spec, data)
        if not objection:
            raise Refused(f"{generator.describe(request)} made an input outside the group.")
    if objection:
        raise _invalid(request, objection, line)
    return size


def _invalid(request: InputRequest, reason: str, input_line: int = 1) -> ProblemError:
    """The error for an invalid input, which blames the generator or the case that gave it."""
    case, generator, reason = request.case, request.generator, reason.rstrip(".")
    path, line = case.origin if case and case.origin else (None, None)
    if generator:
        what = f"{generator.describe(request)} made an invalid input"
        if case:
            what += f" for case '{case.name}'"
        if generator.draws_from_spec:
            return Refused(f"{what}: {reason}. Tighten the spec, or write a generator.", path, line)
        return ProblemError(
            f"{what}: {reason}. Fix the generator or the input's rules.", path, line
        )
    assert case
    if path is None:
        what = f"{case.name} is not a valid input"
        return ProblemError(f"{what}: {reason}. Fix it, or the rule that it breaks.")
    message = f"case '{case.name}' has an invalid input: {reason}."
    remedy = "Fix the case, or the rule that it breaks."
    # `line` is where the input starts in the case's file, and `input_line` counts from 1.
    return ProblemError(f"{message} {remedy}", path, (line or 1) + input_line - 1)
