"""Inputs of any size, past the problem's bound too, and the cases that a bench runs on."""

from __future__ import annotations

import contextlib
import math
import time
from collections import Counter
from collections.abc import Sequence

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError
from cpjudge.judging.referees import RefereeError
from cpjudge.judging.worker import Worker
from cpjudge.model import MIB, Case, Recipe, Result
from cpjudge.spec import InvalidInput, draw, nearest_size, size_range, widened
from cpjudge.workflows.cases import Prepared, prepare_cases, select_cases, size_of
from cpjudge.workflows.context import Context, Progress
from cpjudge.workflows.inputs import SPEC, BadInput, Maker, Order, make_input, source_names
from cpjudge.workflows.run import run_prepared

LARGEST_SIZE = 10**18
_LARGEST_INPUT_BYTES = 32 * MIB
_SEED = 1
_STEPS_PER_DOUBLING = 8
_ECHO_SIZE = 12
_PROBE_SIZES = (300, 1000)
_COSTLY_SIZE = 10_000


def rung(size: float) -> int:
    """The nearest of a fixed set of sizes, so that solutions share their inputs."""
    step = round(math.log2(max(size, 1)) * _STEPS_PER_DOUBLING) / _STEPS_PER_DOUBLING
    return round(size) if size < 32 else min(LARGEST_SIZE, int(float(f"{2**step:.2g}")))


class Ladder:
    """Makes one input for each size that is asked for, and keeps it."""

    def __init__(self, context: Context, generator: str | None, known: Sequence[Case]) -> None:
        """`known` are the problem's cases, the largest of which is the bound if no spec has one."""
        problem = context.problem
        self._context = context._replace(progress=Progress())  # The caller's bar stays up.
        self.source = _source(context, generator)
        self.obstacle = ""  # Why some size could not be had.
        self._made: dict[int, Case] = {}
        self._largest = (0, 0, 0.0)  # Its size, its bytes, and the seconds that it took to make.
        self._valid: set[str] = set()
        sizes = size_range(problem.spec) if problem.spec else None
        self.least = max(1, sizes[0]) if sizes else 1
        # With no spec, the first integer tells the true size only if it is what was asked for.
        self._echoes = not sizes and size_of(None, self._make(_ECHO_SIZE)) == _ECHO_SIZE
        if self._echoes and (seen := [case.size for case in known if case.size is not None]):
            sizes = 1, max(seen)
        self._allowed = range(sizes[0], sizes[1] + 1) if sizes else range(0)
        self.bound = sizes[1] if sizes else None

    def case(self, size: int) -> Case:
        """Its size may differ from `size`. Raises JudgeError if it cannot be made."""
        if size not in self._made:
            started = time.monotonic()
            data = self._make(size)
            actual = self._size_of(data, size)
            took_s = time.monotonic() - started
            if actual < size / 2 and self.source != SPEC:
                self.obstacle = self.obstacle or (
                    f"the generator {self.source} made size {actual:,} when asked for {size:,}"
                )
            self._largest = max(self._largest, (actual, data.size, took_s))
            same = (
                case for case in self._made.values() if case.size == actual or case.input == data
            )
            case = next(same, None) or self._answered(Case(f"size-{actual}", data, size=actual))
            self._made[size] = case
        return self._made[size]

    def asked_case(self, size: int) -> Case:
        """As `case`, but small inputs first show whether one past the bound could be held."""
        if size > max(self.bound or 0, *_PROBE_SIZES):
            for probe in _PROBE_SIZES:
                with contextlib.suppress(JudgeError):
                    self.case(probe)
            self.obstacle = ""
            if not self.can_make(size, math.inf):
                raise JudgeError(
                    f"an input of size {size:,} would be over {_LARGEST_INPUT_BYTES // MIB} MiB. "
                    "Give a smaller --size, or use --scale to extrapolate."
                )
        return self.case(size)

    def made_near(self, size: int, above: int) -> int:
        """`size`, or a close one whose input is made already, since large ones are slow to make."""
        near = [made for made in self._made if above < made and 0.8 < made / size < 1.25]
        return max(near) if near and size > _COSTLY_SIZE else size

    def is_valid(self, case: Case) -> bool:
        """Whether the problem allows this input, so that a failure on it is the solution's."""
        return case.name in self._valid

    def can_make(self, size: int, left_s: float) -> bool:
        """Whether the input would be small enough, and be ready within `left_s`."""
        largest, length, took_s = self._largest
        if size in self._made or length < 1000:
            return True
        # Its length may go with any power of the size, as a grid's does.
        smaller = [c for c in self._made.values() if (c.size or 0) < largest * 0.8]
        before = max(smaller, key=lambda case: case.size or 0, default=None)
        power = 1.0
        if before and before.size and before.input.size:
            power = math.log(length / before.input.size) / math.log(largest / before.size)
        factor = (size / largest) ** power
        return bool(length * factor <= _LARGEST_INPUT_BYTES and took_s * factor <= max(left_s, 0.1))

    def _make(self, size: int) -> Blob:
        problem = self._context.problem
        if self.source == SPEC and problem.spec:
            return Blob.of_chunks([draw(problem.spec, _SEED, size, beyond=True, uniform=True)])
        generator = problem.generators[self.source]
        try:
            return self._context.runner.submit(Worker.generate, generator, _SEED, size).result()
        except RefereeError as error:
            self.obstacle = self.obstacle or error.message
            raise BadInput(f"{error.message}. Choose another with --generator.") from None

    def _size_of(self, data: Blob, asked: int) -> int:
        """A generator may clamp the size, and a spec may allow only some sizes."""
        spec = self._context.problem.spec
        if spec is None or spec.size is None:
            return (size_of(None, data) if self._echoes else None) or asked
        if self.source == SPEC:
            return nearest_size(widened(spec, asked), asked)
        try:
            return size_of(widened(spec, asked), data) or asked
        except InvalidInput:
            return asked

    def _answered(self, case: Case) -> Case:
        if (case.size or 0) not in self._allowed:
            return case
        context = self._context
        order = Order(case.name, data=case.input)
        try:
            context.runner.submit(make_input, Maker.of(context.problem, ()), order).result()
        except BadInput:
            return case
        self._valid.add(case.name)
        return with_answers(context, [case])[0]


def usable_cases(context: Context, patterns: Sequence[str]) -> tuple[Case, ...]:
    """Raises JudgeError if there are none, or if one cannot be made."""
    prepared = prepare_cases(context, select_cases(context.problem, patterns))
    for name, result in prepared.unusable.items():
        raise _unusable(name, result)
    return prepared.cases


def largest_of(cases: Sequence[Case]) -> list[Case]:
    """Those of the largest size; or, where inputs have no size, the longest ones."""
    if sizes := [case.size for case in cases if case.size is not None]:
        largest = max(sizes)
        return [case for case in cases if case.size == largest]
    longest = max(case.input.size for case in cases)
    return [case for case in cases if case.input.size >= longest / 2]


def with_answers(context: Context, cases: Sequence[Case]) -> tuple[Case, ...]:
    """With the answers that references give."""
    return run_prepared(context, (), Prepared(tuple(cases), {})).cases


def _unusable(name: str, result: Result) -> JudgeError:
    return JudgeError(f"case '{name}' cannot be made: {result.message}. See: judge --case {name}")


def _source(context: Context, asked: str | None) -> str:
    """The spec, unless a validator has rules that only a generator knows."""
    problem = context.problem
    names = source_names(problem, [asked] if asked else ())
    names = [name for name in names if name == SPEC or name in problem.generators]
    if SPEC in names and problem.spec and problem.spec.size is None:
        names.remove(SPEC)
    if not names:
        raise JudgeError(
            "inputs of a chosen size need an input spec with a size, or a generator that is a "
            "program. Add 'size:' to judge.yaml, or put a program in generators/."
        )
    if SPEC in names and (not problem.validators or len(names) == 1):
        return SPEC
    uses = Counter(case.generator for case in problem.cases if isinstance(case, Recipe))
    programs = [name for name in names if name != SPEC]
    return max(programs, key=lambda name: (name in ("uniform", "random"), uses[name]))
