"""Drawing an input by attempts, each of which walks the spec, and finding the sizes that work."""

from __future__ import annotations

import contextlib
import functools
import math
from collections.abc import Iterator
from typing import Literal

from cpjudge.errors import ProblemError
from cpjudge.input_spec.draw.arrays import draw_array, draw_graph
from cpjudge.input_spec.draw.attempt import Attempt, DrawFailed, TooMuchWork, WorkCounter
from cpjudge.input_spec.draw.plans import SHAPE_ATTEMPTS, Pin, Plan, everywhere, random_plan
from cpjudge.input_spec.draw.repeats import RepeatDrawer
from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.draw.scalars import draw_scalar
from cpjudge.input_spec.draw.sizes import facts_of, size_is_length, widened
from cpjudge.input_spec.expressions import Names
from cpjudge.input_spec.nodes import InputField, OneOf, Record, Repeat, Spec, clamp
from cpjudge.input_spec.render import render
from cpjudge.input_spec.shapes import Shape, shape_text, variables_of
from cpjudge.input_spec.walk import Walk

Style = Literal["stored", "varied", "uniform", "small", "greatest", "each once", "level"]

_ATTEMPTS = 300
_SIZE_ATTEMPTS = 24
QUICK_WORK = 20_000  # Values. A draw that handles no more ends in a moment.


def draw_input(
    spec: Spec,
    seed: int,
    size: int | None = None,
    style: Style = "stored",
    most_work: float = math.inf,
    pin: Pin | None = None,
) -> bytes:
    """A valid input, the same for the same arguments. Raises ProblemError if none is found.

    Its size is `size`, or the nearest that the spec allows; with None, any. Raises TooMuchWork
    if it would handle more than `most_work` values. It reaches the bound `pin`, if that is easily
    done. The styles are:

    stored:    the same in every release.
    varied:    the best for finding bugs, with patterns chosen at random.
    uniform:   every value is equally likely.
    small:     every value is near zero, for programs whose time grows with the values.
    greatest:  every value is at its bound, where sums and products overflow.
    each once: every list covers as much of its range as it can, from the least value up.
    level:     uniform, for measuring growth. The size may pass its bound, there is one test case,
               and the other counts keep level with the size.
    """
    rng = Rng(f"{seed} {size}")
    if style == "level" and size is not None:
        spec = widened(spec, size)
    if size is None and size_is_length(spec):
        low, high = facts_of(spec).sizes
        if style == "uniform":
            size = rng.randint(low, high)
        else:
            size = high if rng.random() < 0.1 else rng.log_uniform(low, high)
    if size is not None and spec.size:
        size = nearest_size(spec, size, most_work)
    plan = Plan(size, seed=seed, pin=pin, is_stored=style == "stored")
    match style:
        case "varied":
            plan = random_plan(spec, rng, plan)
        case "uniform":
            plan = plan._replace(others="random")
        case "small":
            plan = plan._replace(shape=everywhere(spec, "near zero"))
        case "greatest":
            plan = plan._replace(shape=everywhere(spec, "greatest"), counts="level")
        case "each once":
            plan = plan._replace(shape=everywhere(spec, "each once"), counts="level")
        case "level":
            plan = plan._replace(others="random", counts="level")
    # Later attempts drop the shape, and their values would not be the greatest.
    most_attempts = SHAPE_ATTEMPTS if style == "greatest" else _ATTEMPTS
    try:
        return draw_plan(spec, plan, rng, most_attempts, most_work)
    except DrawFailed as failure:
        raise _unsatisfied(spec, failure) from None


def draw_shaped(
    spec: Spec, shape: Shape, seed: int, size: int | None = None, most_work: float = math.inf
) -> bytes:
    """A valid input, the same in every release. Raises ProblemError if none is found.

    Variables that the shape leaves out are random, but counts keep level with the size, and there
    is one test case.
    """
    # If the shape decides the size variable, the plan asks for no size. `scale` is what the other
    # counts keep level with.
    word = dict(shape).get(spec.size or "")
    if word is None:
        if spec.size and size is not None:
            size = nearest_size(spec, size)
        scale = size
    elif word[0] == "=":  # The word is `= VALUE`.
        scale, size = variables_of(spec)[spec.size or ""].cell_of(word[2:]), None
    else:
        scale, size = size, None
    plan = Plan(size, shape, others="random", counts="level", seed=seed, scale=scale or 1)
    try:
        return draw_plan(spec, plan, Rng(seed), SHAPE_ATTEMPTS, most_work)
    except DrawFailed as failure:
        message = f"found no input with `{shape_text(shape)}` that meets {failure.what}. "
        message += "Change the shape or the size."
        raise ProblemError(message, spec.path, failure.line) from None


def draw_plan(spec: Spec, plan: Plan, rng: Rng, most: int, most_work: float = math.inf) -> bytes:
    """The input from the first of `most` attempts that succeeds. Raises DrawFailed."""
    record, _ = next(attempts(spec, plan, rng, most, most_work))
    return render(spec, record)


def _unsatisfied(spec: Spec, failure: DrawFailed) -> ProblemError:
    return ProblemError(
        f"found no input that meets {failure.what}. Check that one exists. If it does, narrow the "
        "ranges so that it is easier to draw, or write a generator.",
        spec.path,
        failure.line,
    )


def size_range(spec: Spec, is_exact: bool = True) -> tuple[int, int] | None:
    """The least and greatest size that can be drawn, or None if there is no size variable.

    Unless it `is_exact`, the greatest is a `likely_size`. Raises ProblemError if no input can be
    drawn at all.
    """
    if spec.size is None:
        return None
    low, high = facts_of(spec).sizes
    return nearest_size(spec, low), (nearest_size if is_exact else likely_size)(spec, high)


@functools.lru_cache(maxsize=4096)
def nearest_size(spec: Spec, size: int, most_work: float = math.inf) -> int:
    """The size nearest to this one that can be drawn, found by bisection. Raises TooMuchWork."""
    low, high = facts_of(spec).sizes
    size = clamp(size, low, high)
    best = _drawable_size(spec, size, most_work)
    if best is None:
        best = _any_size(spec)
    far = size  # The search is between `best`, which can be drawn, and this.
    # A draw may miss `middle`, and so not halve the gap. Twice the usual steps are allowed.
    for _ in range(2 * abs(size - best).bit_length()):
        if abs(far - best) <= 1:
            break
        middle = (far + best) // 2
        found = _drawable_size(spec, middle, most_work)
        if found is not None and abs(found - size) < abs(best - size):
            best = found
        else:
            far = middle
    return best


def likely_size(spec: Spec, size: int) -> int:
    """`nearest_size` if that is quick to find, or else the nearest within the declared bounds."""
    try:
        return nearest_size(spec, size, QUICK_WORK)
    except TooMuchWork:
        return clamp(size, *facts_of(spec).sizes)


def _drawable_size(spec: Spec, size: int, most_work: float) -> int | None:
    """The size nearest to this one among a few quick attempts at it."""
    sizes = []
    with contextlib.suppress(DrawFailed):
        plan = Plan(size, counts="least", size_only=True)
        for _, found in attempts(spec, plan, Rng(size), _SIZE_ATTEMPTS, most_work):
            if found == size:
                return size
            sizes.append(found)
    return min(sizes, key=lambda found: (abs(found - size), found), default=None)


@functools.lru_cache(maxsize=16)
def _any_size(spec: Spec) -> int:
    """Some size that can be drawn. Raises ProblemError if none is found."""
    try:
        _, size = next(attempts(spec, Plan(size_only=True), Rng(0), _ATTEMPTS))
    except DrawFailed as failure:
        raise _unsatisfied(spec, failure) from None
    return size


def attempts(
    spec: Spec, plan: Plan, rng: Rng, most: int, most_work: float = math.inf
) -> Iterator[tuple[Record, int]]:
    """Draw up to `most` times, and yield each success with its size. Raises DrawFailed if none."""
    work = WorkCounter(most_work)
    failure: DrawFailed | None = None
    succeeded = False
    for number in range(most):
        draw = Attempt(spec, plan.eased(number), rng, number, work)
        try:
            record, size = _Drawer(draw).body(spec.body, Record({}, {})), draw.size or 0
            if spec.size and plan.size not in (None, size) and not plan.size_only:
                raise DrawFailed(f"the size {plan.size}", spec.line)
        except DrawFailed as error:
            # The failure that lies furthest into the input is the likeliest real obstacle.
            if failure is None or error.line >= failure.line:
                failure = error
        except ArithmeticError as error:
            failure = failure or DrawFailed(f"the spec's arithmetic ({error})", spec.line)
        else:
            succeeded = True
            yield record, size
        work.start_again()
        if work.exhausted:
            break
    if failure and not succeeded:
        raise failure


class _Drawer(Walk):
    """The walk over a spec that draws each field, form and repeat that it comes to."""

    def __init__(self, draw: Attempt) -> None:
        self.draw = draw
        self.names = draw.names

    def field(self, field: InputField, record: Record) -> None:
        """Draw the field. If only the size is wanted, arrays that nothing needs are left out."""
        draw = self.draw
        if not field.shape:
            record.cells[field.name] = cells = [draw_scalar(draw, field)]
            if field.keeps_elements:
                field.define(cells, self.names)
            return
        is_needed_later = field.totals or field.keeps_elements or draw.current.is_rendered
        if draw.plan.size_only and not is_needed_later:
            return
        if field.kind == "graph":
            record.cells[field.name] = draw_graph(draw, field)
            if field.weights:
                draw_array(draw, field.weights, record)
        else:
            draw_array(draw, field, record)

    def form(self, choice: OneOf, record: Record) -> Record:
        """Choose a form by its pattern. The main pass takes one with the size or the pin."""
        draw, first = self.draw, choice.options[0].fields[0]
        needed = [
            number
            for number, line in enumerate(choice.options)
            if draw.current.is_main
            if any(field.name == draw.spec.size or draw.is_pinned(field) for field in line.fields)
        ]
        if needed or draw.word_of(first) == "mixed":
            return Record({}, {}, draw.rng.choice(needed or range(len(choice.options))))
        return Record({}, {}, draw.next_cell(first, 0, len(choice.options) - 1))

    def passes(self, repeat: Repeat, record: Record, running: Names) -> list[Record]:
        def body() -> Record:
            return self.body(repeat.body, Record({}, {}))

        return RepeatDrawer(self.draw, repeat, running, body).passes()
