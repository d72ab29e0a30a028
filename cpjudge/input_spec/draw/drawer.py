"""The drawer: it goes through a spec and draws what a plan asks for, until an attempt succeeds."""

from __future__ import annotations

import math
from collections.abc import Iterator

from cpjudge.input_spec.draw.arrays import draw_array, draw_graph
from cpjudge.input_spec.draw.attempt import Attempt, DrawFailed, WorkCounter
from cpjudge.input_spec.draw.plans import Plan
from cpjudge.input_spec.draw.repeats import RepeatDrawer
from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.draw.scalars import draw_scalar
from cpjudge.input_spec.expressions import Names
from cpjudge.input_spec.nodes import InputField, OneOf, Record, Repeat, Spec
from cpjudge.input_spec.walk import Walk


def attempts(
    spec: Spec, plan: Plan, rng: Rng, most: int, most_work: float = math.inf
) -> Iterator[tuple[Record, int]]:
    """The record and size of each attempt that succeeds. Raises DrawFailed if none does."""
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
            failure = error if failure is None or error.line >= failure.line else failure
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
    def __init__(self, draw: Attempt) -> None:
        self.draw = draw
        self.names = draw.names

    def field(self, field: InputField, record: Record) -> None:
        draw = self.draw
        if not field.shape:
            record.cells[field.name] = cells = [draw_scalar(draw, field)]
            if field.keeps_elements:
                field.define(cells, self.names)
            return
        if draw.plan.size_only and not (
            field.totals or field.keeps_elements or draw.current.is_rendered
        ):
            return
        if field.kind == "graph":
            record.cells[field.name] = draw_graph(draw, field)
            if field.weights:
                draw_array(draw, field.weights, record)
        else:
            draw_array(draw, field, record)

    def form(self, choice: OneOf, record: Record) -> Record:
        """In the main pass, one that holds the size or the pin."""
        draw, first = self.draw, choice.options[0].fields[0]
        needed = [
            number
            for number, line in enumerate(choice.options if draw.current.is_main else ())
            if any(field.name == draw.spec.size or draw.is_pinned(field) for field in line.fields)
        ]
        if needed or draw.word_of(first) == "mixed":
            return Record({}, {}, draw.rng.choice(needed or range(len(choice.options))))
        return Record({}, {}, draw.next_cell(first, 0, len(choice.options) - 1))

    def passes(self, repeat: Repeat, record: Record, running: Names) -> list[Record]:
        def body() -> Record:
            return self.body(repeat.body, Record({}, {}))

        return RepeatDrawer(self.draw, repeat, running, body).passes()
