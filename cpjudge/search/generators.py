"""The three sources of inputs, behind one interface: the spec, a program and a strategy."""

from __future__ import annotations

import contextlib
import math
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError, ProblemError, RefereeError
from cpjudge.execution.launcher.wire import EVERY_FILE
from cpjudge.execution.launchers import file_among
from cpjudge.judging.runner import Runner
from cpjudge.judging.verdicts import fault_of
from cpjudge.judging.worker import GENERATOR_LIMITS, Worker
from cpjudge.model import Program
from cpjudge.problems.generator_calls import read_call
from cpjudge.problems.problem import GeneratorCall, Problem, Recipe
from cpjudge.search import spec_process
from cpjudge.search.context import Context
from cpjudge.search.inputs import InputRequest, Undrawable
from cpjudge.text import clean_blob, tidied

if TYPE_CHECKING:
    from cpjudge.input_spec import Guess, Literals, Spec
    from cpjudge.input_spec.shapes import Shape

SMALL_BYTES = 2000
_LITERALS_EVERY = 3  # One seed in so many gets some of `SpecGenerator.literals`.


@dataclass(frozen=True)
class Generator:
    name: str
    # Its inputs always meet the spec. It knows nothing of the validators, so it may draw again.
    draws_from_spec: ClassVar[bool] = False
    # A seed and a size are enough to ask for one input. Otherwise they come only from `requests`.
    makes_single_inputs: ClassVar[bool] = True

    @property
    def title(self) -> str:
        return f"generator {self.name}"

    @property
    def is_guess(self) -> bool:
        """Whether it draws from an inferred spec, which may allow more than the problem does."""
        return False

    def takes(self, placeholder: Literal["seed", "size"]) -> bool:
        """Whether a request's seed, or its size, reaches the generator."""
        return True

    @property
    def is_fixed(self) -> bool:
        """Whether it has only one input to give."""
        return not (self.takes("seed") or self.takes("size"))

    def describe(self, request: InputRequest) -> str:
        return f"{self.title} (seed {request.seed}, size {request.size})"

    @property
    def calls(self) -> list[tuple[Program, tuple[str, ...]]]:
        """The program that it runs, if any, with its arguments as they are written."""
        return []

    @property
    def programs(self) -> tuple[Program, ...]:
        """The programs to build before it is used."""
        return tuple(program for program, _ in self.calls)

    def requests(
        self, runner: Runner, seed: int, sizes: tuple[int, int], count: int
    ) -> list[InputRequest]:
        """Up to `count` requests for inputs from the least to the greatest of `sizes`."""
        return [InputRequest(self, seed + offset, sizes[1], "stored") for offset in range(count)]

    def make(self, worker: Worker, request: InputRequest) -> Blob:
        """The input, not yet validated. Raises ProblemError."""
        assert request.made is not None
        return request.made


@dataclass(frozen=True)
class SpecGenerator(Generator):
    spec: Spec
    guess: Guess | None = None  # What `spec` comes from, if it was inferred.
    literals: Literals | None = None  # Some short inputs get a few of these.
    below_cases: Spec | None = None  # `spec`, with counts that go below those of every case.
    draws_from_spec = True

    @property
    def is_guess(self) -> bool:
        return self.guess is not None

    @property
    def title(self) -> str:
        return "the inferred spec" if self.is_guess else "the spec"

    def spec_for(self, request: InputRequest) -> Spec:
        return self.below_cases if self.below_cases and request.is_below_cases else self.spec

    def make(self, worker: Worker, request: InputRequest) -> Blob:
        """Draw in this thread if that is quick, or else in a process that can be killed."""
        from cpjudge.input_spec.draw.attempt import TooMuchWork
        from cpjudge.input_spec.draw.inputs import QUICK_WORK

        request = request._replace(case=None)  # A draw needs no case, so none is sent along.
        try:
            with contextlib.suppress(TooMuchWork):
                if not request.start or request.start.size <= spec_process.LARGE_BYTES:
                    return Blob.of_chunks([self._input(request, QUICK_WORK)])
            data = spec_process.call(worker.executor.should_stop, self._input, request, math.inf)
        except ProblemError as error:
            raise Undrawable(error.message, error.path, error.line) from None
        return Blob.of_chunks([data])

    def _input(self, request: InputRequest, most_work: float) -> bytes:
        """Draw or change an input. Raises TooMuchWork if a draw handles over `most_work` values."""
        from cpjudge.input_spec import draw_input, draw_shaped, mutate, widened, with_literals

        spec, seed, size, style = self.spec_for(request), request.seed, request.size, request.style
        if request.shape is not None:
            # The style "level" measures growth, so its size may pass the spec's bound.
            spec = widened(spec, size or 0) if style == "level" else spec
            return draw_shaped(spec, request.shape, seed, size, most_work)
        data = mutate(spec, request.start.read(), seed) if request.start else None
        data = data or draw_input(spec, seed, size, style, most_work, request.pin)
        wants_literals = style == "varied" and not request.pin and seed % _LITERALS_EVERY == 0
        if self.literals and wants_literals and len(data) <= SMALL_BYTES:
            return with_literals(spec, data, self.literals, seed)
        return data


@dataclass(frozen=True)
class ProgramGenerator(Generator):
    program: Program
    call: GeneratorCall
    tidies: bool = False  # Its inputs lose their spare spaces and blank lines.

    @property
    def calls(self) -> list[tuple[Program, tuple[str, ...]]]:
        return [(self.program, self.call.arguments)]

    def takes(self, placeholder: Literal["seed", "size"]) -> bool:
        return self.call.takes(placeholder)

    def describe(self, request: InputRequest) -> str:
        if self.call.is_bare:
            return super().describe(request)
        command = f"generator `{self._command(request)}`"
        return f"{command}, file {self.call.file[0]}" if self.call.file else command

    def make(self, worker: Worker, request: InputRequest) -> Blob:
        return self.input_in(self.run(worker, request), request)

    def run(self, worker: Worker, request: InputRequest) -> Blob:
        """What it printed, or all the files that it wrote. Raises RefereeError if it fails."""
        program, arguments = self.program, self.call.filled(request.seed, request.size or 0)
        collect = EVERY_FILE if self.call.file else ""
        run = worker.execute(program, arguments, Blob(), GENERATOR_LIMITS, "generator", collect)
        if fault := fault_of(run, GENERATOR_LIMITS, program.language):
            message = f"{self._ran(request)} failed: {fault.message}"
            raise RefereeError(str(ProblemError(message, *(self.call.origin or ()))), run.stderr)
        return run.stdout

    def input_in(self, made: Blob, request: InputRequest) -> Blob:
        """Take the request's input out of what `run` gave. Raises ProblemError if it has none."""
        # `call.file` has the names that the input's file may have. With none, stdout is the input.
        program, names = self.program, self.call.file
        if (data := file_among(made, names) if names else made) and data.size:
            return tidied(clean_blob(data)) if self.tidies else clean_blob(data)
        source = (program.root / program.entry,) if program.root else ()
        fault = "printed nothing. It must print one input on stdout."
        if names:
            fault = f"wrote no input to a file called {names[0]}. Correct the test's line."
        raise ProblemError(f"{self._ran(request)} {fault}", *(self.call.origin or source))

    def _ran(self, request: InputRequest) -> str:
        return f"the generator {self.program.name}, run as `{self._command(request)}`,"

    def _command(self, request: InputRequest) -> str:
        return shlex.join([self.call.name, *self.call.filled(request.seed, request.size or 0)])


@dataclass(frozen=True)
class StrategyGenerator(Generator):
    path: Path
    makes_single_inputs = False

    def requests(
        self, runner: Runner, seed: int, sizes: tuple[int, int], count: int
    ) -> list[InputRequest]:
        from cpjudge.search.strategies import StrategyRun, examples, load_strategy

        run = StrategyRun(load_strategy(self.path), seed, sizes, count)
        return [
            InputRequest(self, seed, sizes[1], made=data, strategy_run=run)
            for data in runner.submit(examples, run).result()
        ]


def generator_for(problem: Problem, call: GeneratorCall) -> Generator:
    if call.program:
        return ProgramGenerator(call.line, call.program, call, problem.tidies_inputs)
    if call.name in problem.strategies:
        return StrategyGenerator(call.name, problem.strategies[call.name])
    assert problem.spec
    return SpecGenerator(call.name, problem.spec)


def generators_of(problem: Problem) -> list[Generator]:
    """The generators that a search uses unless it is told otherwise. The spec comes first.

    A program is called as `generators:` says; failing that as the cases call it, or by name alone.
    Each distinct command line gives one generator.
    """
    listed = problem.generator_calls
    in_cases = [case.call for case in problem.cases if isinstance(case, Recipe)]
    calls: dict[str, GeneratorCall] = {}
    spec = ["spec"] if problem.spec else []
    for name in (*spec, *problem.generators, *problem.strategies):
        own = [call for call in listed if call.name == name]
        own = own or [call for call in in_cases if call.name == name]
        for call in own or [GeneratorCall(name, name, problem.generators.get(name))]:
            calls.setdefault(call.line, call._replace(origin=None) if call.is_bare else call)
    return [generator_for(problem, call) for call in calls.values()]


def choose_generators(problem: Problem, asked: Sequence[str] = ()) -> list[Generator]:
    """The generators that `asked` names, or all. Raises JudgeError rather than return none."""
    calls = []
    for call in (read_call(text, problem) for text in asked):
        # A name alone stands for every line that `generators:` lists for that name.
        listed = [each for each in problem.generator_calls if each.name == call.line]
        calls += listed or [call]
    generators = [generator_for(problem, call) for call in dict.fromkeys(calls)]
    if not (generators := generators or generators_of(problem)):
        raise JudgeError(problem.format.advice.no_generators)
    return generators


def shape_for(generator: Generator, text: str, is_max: bool = False) -> Shape:
    """What `--shape` and `--max` ask for. Raises JudgeError."""
    from cpjudge.input_spec.shapes import parse_shape, with_greatest_counts

    if not isinstance(generator, SpecGenerator):
        raise JudgeError(
            f"only the input spec can draw a shape, and this is the {generator.title}. Use the "
            "generator `spec`."
        )
    try:
        shape = parse_shape(generator.spec, text)
    except ValueError as error:
        raise JudgeError(f"--shape: {error}") from None
    return with_greatest_counts(generator.spec, shape) if is_max else shape


def usable_generators(context: Context, generators: Sequence[Generator]) -> list[Generator]:
    """Build the generators, and leave out with a warning any whose toolchain is missing."""
    programs = [program for generator in generators for program in generator.programs]
    validators = [validator.program for validator in context.problem.validators]
    builds = context.build([*programs, *validators])
    missing = {
        generator.name: builds[program].message
        for generator in generators
        for program in generator.programs
        if builds[program].state == "missing"
    }
    context.warnings.add(*(f"the generator {n} is left out: {why}" for n, why in missing.items()))
    return [generator for generator in generators if generator.name not in missing]
