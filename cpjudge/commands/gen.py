"""Making inputs on request."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError, ProblemError
from cpjudge.input_spec import nearest_size, size_range
from cpjudge.input_spec.shapes import Shape, shape_text
from cpjudge.judging.worker import Worker
from cpjudge.model import Case
from cpjudge.search.budget import Budget
from cpjudge.search.context import Context
from cpjudge.search.generators import Generator
from cpjudge.search.inputs import InputRequest, InputRules, make_valid_case

DEFAULT_SIZE = 10
_SPARE_EXAMPLES = 30  # Hypothesis starts with its simplest examples, whatever the seed.
_STRIDE = 8  # It follows each fresh example with several that differ in a value or two.


class Generated(NamedTuple):
    data: Blob
    label: str  # Such as `uniform-500`.
    arguments: tuple[str, ...]  # With these, `judge gen` makes it again.


def generate(
    context: Context,
    generator: Generator,
    asked_size: int | None,
    seed: int,
    count: int,
    shape: Shape | None = None,
) -> Iterator[Generated]:
    """Valid inputs for the seeds from `seed` on. Raises JudgeError at the first that is not."""
    runner, name = context.runner, generator.name
    size = _allowed_size(context, asked_size) if generator.takes("size") else 0
    if asked_size is not None and not generator.takes("size"):
        context.warnings.add("--size has no effect, since the generator's line has no {size}.")
    if count > 1 and not generator.takes("seed"):
        context.warnings.add("the inputs are all alike, since the generator's line has no {seed}.")
    if generator.makes_single_inputs:
        requests, count_option = generator.requests(runner, seed, (size, size), count), []
    else:  # A Hypothesis strategy, which gives a whole series of examples for one seed.
        drawn = generator.requests(runner, seed, (size, size), count * _STRIDE + _SPARE_EXAMPLES)
        drawn = list(dict.fromkeys(drawn))
        stride = max(1, min(_STRIDE, len(drawn) // count))
        requests = drawn[::-stride][:count]  # The last examples are the least simple.
        count_option = ["--count", str(count)]  # To make one again, the count matters too.
        if (made := len(requests)) < count:
            inputs = "1 distinct input" if made == 1 else f"{made} distinct inputs"
            context.warnings.add(f"the strategy {name} gave only {inputs}.")
    requests = [request._replace(shape=shape) for request in requests]
    rules = InputRules.of(context.problem)
    # If the user left the size open, one at which the validator accepts nothing must not stop it.
    others = range(1, 2 * DEFAULT_SIZE) if asked_size is None and shape is None else range(0)
    for request, case, *_ in Budget(context).map(_make, requests, rules, others):
        assert case is not None  # With no end to the budget, nothing is cut off.
        if isinstance(case, ProblemError):
            raise case
        is_strategy = not generator.makes_single_inputs
        if is_strategy and asked_size is not None and case.size not in (None, size):
            context.warnings.add(
                f"the strategy {name} did not keep to size {size}. Does it take the size?"
            )
        # If the spec fell back on another size, only a command without --size does the same again.
        fell_back = generator.draws_from_spec and case.size != size and asked_size is None
        options = [] if fell_back or not generator.takes("size") else ["--size", str(size)]
        if shape:
            options += ["--shape", shape_text(shape)]
        # A generator's name may be a whole line, of which the first word is the program.
        label = f"{name.split()[0]}-{case.size if fell_back or not options else size}"
        arguments = (name, *options, "--seed", str(request.seed), *count_option)
        yield Generated(case.input, label, arguments)


def _make(
    worker: Worker, request: InputRequest, rules: InputRules, sizes: range
) -> Case | ProblemError:
    return make_valid_case(worker, request, rules, other_sizes=sizes)


def _allowed_size(context: Context, asked: int | None) -> int:
    """The size to ask a generator for. Raises JudgeError if it is beyond the spec's bounds."""
    spec, size = context.problem.spec, DEFAULT_SIZE if asked is None else asked
    if spec is None or (sizes := size_range(spec)) is None:
        return size
    if asked is not None and not sizes[0] <= asked <= sizes[1]:
        raise JudgeError(f"the input spec allows sizes from {sizes[0]} to {sizes[1]}, not {asked}.")
    size = nearest_size(spec, size)
    if asked not in (None, size):
        context.warnings.add(f"the input spec does not allow size {asked}; using {size}.")
    return size
