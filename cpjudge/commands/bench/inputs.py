"""Inputs of any size, past the problem's bound too."""

from __future__ import annotations

import contextlib
import math
from collections import Counter
from collections.abc import Sequence

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError, RefereeError
from cpjudge.input_spec import InvalidInput, nearest_size, size_range, widened
from cpjudge.input_spec.shapes import Shape, shape_text
from cpjudge.judging.worker import Worker
from cpjudge.model import MIB, Case, Result
from cpjudge.problems.problem import Recipe
from cpjudge.search.answers import AnswerPolicy
from cpjudge.search.budget import Stopwatch
from cpjudge.search.context import Context
from cpjudge.search.generators import Generator, SpecGenerator
from cpjudge.search.guessing import generators_to_search_with
from cpjudge.search.inputs import InputRequest, InputRules, size_of
from cpjudge.search.trials import TrialSetup, try_input

LARGEST_SIZE = 10**18
_LARGEST_INPUT_BYTES = 32 * MIB
_SEED = 1
_STEPS_PER_DOUBLING = 8
_EXACT_BELOW = 32
_ECHO_SIZE = 12  # Asked for once, to see whether an input starts with its size.
_TRIAL_SIZES = (300, 1000)
_COSTLY_SIZE = 10_000
_MOST_DRAWS = 30


def standard_size(size: float) -> int:
    """The nearest of a fixed set of sizes, so that solutions share their inputs."""
    if size < _EXACT_BELOW:
        return round(size)
    bits = round(math.log2(size) * _STEPS_PER_DOUBLING) / _STEPS_PER_DOUBLING
    with_two_digits = int(float(f"{2**bits:.2g}"))
    return min(with_two_digits, LARGEST_SIZE)


class SizedInputs:
    """Makes one input for each size that is asked for, and keeps it."""

    def __init__(
        self,
        context: Context,
        policy: AnswerPolicy,
        generator: str | None,
        known: Sequence[Case],
        shape: Shape | None = None,
    ) -> None:
        """`known` are the problem's cases, the largest of which is the bound if no spec has one."""
        problem = context.problem
        self._context = context.quiet()
        self._setup = TrialSetup(InputRules.of(problem), policy=policy, draws=_MOST_DRAWS)
        self.generator = _generator(context, "spec" if shape else generator)
        self._spec = (
            self.generator.spec if isinstance(self.generator, SpecGenerator) else problem.spec
        )
        self._shape = shape or None
        self.failures: dict[str, Result] = {}  # By case, the JE of a reference that failed on it.
        self.obstacle = ""  # Why some size could not be had.
        # By the size that was asked for. Several sizes may share one case.
        self._made: dict[int, Case] = {}
        self._largest = (0, 0, 0.0)  # Its size, its bytes, and the seconds that it took to make.
        self._valid: set[str] = set()  # The names of the cases that the problem allows.
        self._has_warned = False  # That some inputs are timed without a check.
        sizes = size_range(self._spec) if self._spec else None
        self.least = max(1, sizes[0]) if sizes else 1
        # With no spec, the first integer tells the true size only if it is what was asked for.
        self._starts_with_size = (
            not sizes and size_of(spec=None, data=self._make(_ECHO_SIZE)) == _ECHO_SIZE
        )
        if not sizes:  # The bound is then the largest case's size, or the most that one asks for.
            recipes = [case for case in problem.cases if isinstance(case, Recipe)]
            seen = [case.size for case in (known if self._starts_with_size else recipes)]
            if largest := max(filter(None, seen), default=0):
                sizes = 1, largest
        # An input that follows only a guessed spec may be invalid, like one past the bound.
        is_guessed = self._spec is not problem.spec
        self._allowed = range(sizes[0], sizes[1] + 1) if sizes and not is_guessed else range(0)
        self.bound = sizes[1] if sizes else None

    @property
    def source(self) -> str:
        if self._shape:
            return f"the spec, with {shape_text(self._shape)}"
        title = self.generator.title
        return f"{title}, with random values" if self.generator.draws_from_spec else title

    def case(self, size: int) -> Case:
        """The case for this size, whose true size may differ. Raises JudgeError."""
        if size not in self._made:
            stopwatch = Stopwatch()
            data = self._make(size)
            actual = self._size_of(data, size)
            if actual < size / 2 and not self.generator.draws_from_spec:
                self.obstacle = self.obstacle or (
                    f"the {self.generator.title} made size {actual:,} when asked for {size:,}"
                )
            self._largest = max(self._largest, (actual, data.size, stopwatch.spent_s))
            # A case of the same true size or text is shared, and not checked again.
            made = self._made.values()
            same = (case for case in made if case.size == actual or case.input == data)
            self._made[size] = next(same, None) or self._checked(data, actual)
        return self._made[size]

    def asked_case(self, size: int) -> Case:
        """As `case`, but small inputs first show whether one past the bound could be held."""
        if size > max(self.bound or 0, *_TRIAL_SIZES):
            for small in _TRIAL_SIZES:
                with contextlib.suppress(JudgeError):
                    self.case(small)  # `can_make` extrapolates from the inputs made so far.
            self.obstacle = ""  # The user did not ask for those sizes.
            if not self.can_make(size, math.inf):
                raise JudgeError(
                    f"an input of size {size:,} would be over {_LARGEST_INPUT_BYTES // MIB} MiB. "
                    "Give a smaller --size, or use --scale to extrapolate."
                )
        return self.case(size)

    def made_near(self, size: int, above: int) -> int:
        """`size`, or a close one over `above` that is made already: large ones are slow to make."""
        near = [made for made in self._made if above < made and 0.8 < made / size < 1.25]
        return max(near) if near and size > _COSTLY_SIZE else size

    def is_valid(self, case: Case) -> bool:
        """Whether the problem allows this input, so that a failure on it is the solution's."""
        return case.name in self._valid

    def can_make(self, size: int, left_s: float) -> bool:
        """Whether the input would be small enough, and be ready within `left_s`."""
        largest, length, took_s = self._largest
        if size in self._made or length < 1000:  # So few bytes are too little to extrapolate from.
            return True
        # Its length may go with any power of the size, as a grid's does.
        # The power is estimated from the largest input and a clearly smaller one.
        smaller = [c for c in self._made.values() if (c.size or 0) < largest * 0.8]
        before = max(smaller, key=lambda case: case.size or 0, default=None)
        power = 1.0
        if before and before.size and before.input.size:
            power = math.log(length / before.input.size) / math.log(largest / before.size)
        factor = (size / largest) ** power
        return bool(length * factor <= _LARGEST_INPUT_BYTES and took_s * factor <= max(left_s, 0.1))

    def _request(self, size: int) -> InputRequest:
        """The "level" style draws uniform values, and lets the size pass the spec's bound."""
        return InputRequest(self.generator, _SEED, size, "level", shape=self._shape)

    def _make(self, size: int) -> Blob:
        try:
            return self._context.runner.submit(_generate, self._request(size)).result()
        except RefereeError as error:
            self.obstacle = self.obstacle or error.message
            raise JudgeError(f"{error.message}. Choose another with --generator.") from None

    def _size_of(self, data: Blob, asked: int) -> int:
        """The input's true size. A generator may clamp it, and a spec may allow only some."""
        spec = self._spec
        if spec is None or spec.size is None:
            return (size_of(spec=None, data=data) if self._starts_with_size else None) or asked
        # `widened` is the spec with its bounds raised to allow the size.
        if self.generator.draws_from_spec:
            return nearest_size(widened(spec, asked), asked)
        try:
            return size_of(widened(spec, asked), data) or asked
        except InvalidInput:
            return asked

    def _checked(self, data: Blob, size: int) -> Case:
        """The input as a case. Within the bound it is validated, and gets its answer."""
        context = self._context
        unchecked = context.problem.new_case(f"size-{size}", data)._replace(size=size)
        if size not in self._allowed:
            return unchecked
        request = self._request(size)._replace(made=data)
        trial = context.runner.submit(try_input, request, self._setup).result()
        if trial.case is None:
            if not self._has_warned:
                reason = trial.bad_input
                context.warnings.add(f"some inputs are timed without a check, since {reason}")
            self._has_warned = True
            return unchecked
        case = trial.case._replace(name=unchecked.name, size=size)
        self._valid.add(case.name)
        for failure in trial.failures:
            if not failure.reference_was_slow:  # Growing goes on where a slow reference gives out.
                self.failures[case.name] = Result(
                    case.name, failure.verdict, failure.result.message, stderr=failure.result.stderr
                )
        return case


def _generate(worker: Worker, request: InputRequest) -> Blob:
    assert request.generator
    return request.generator.make(worker, request)


def _generator(context: Context, asked: str | None) -> Generator:
    """Choose what makes the inputs: the spec, unless a validator has rules that it lacks.

    With no spec and no generator, a spec is guessed.
    """
    problem = context.problem
    generators = [
        generator
        for generator in generators_to_search_with(context, [asked] if asked else ())
        if generator.makes_single_inputs
        and generator.takes("size")
        and not (isinstance(generator, SpecGenerator) and generator.spec.size is None)
    ]
    if not generators:
        raise JudgeError(
            "inputs of a chosen size need an input spec with a size, or a program that is given "
            "the size. Add 'size:' to judge.yaml, a program to generators/, or {size} to its line."
        )
    uses = Counter(case.call.line for case in problem.cases if isinstance(case, Recipe))

    def preference(generator: Generator) -> tuple[bool, bool, int]:
        """The right kind first, then one named for plain random inputs, then the most used."""
        is_wanted_kind = generator.draws_from_spec != bool(problem.validators)
        return is_wanted_kind, generator.name in ("uniform", "random"), uses[generator.name]

    return max(generators, key=preference)
