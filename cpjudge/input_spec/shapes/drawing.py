"""Drawing an input of a given shape.

The usual drawer does the work, so requirements are met as in any draw. Where it would choose at
random, it takes what the shape says, and then changes that as little as the spec demands.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterator, Sequence

from cpjudge.errors import ProblemError
from cpjudge.input_spec.draw import values
from cpjudge.input_spec.draw.columns import by_columns, forms_of
from cpjudge.input_spec.draw.conditions import SumLimit, first_broken
from cpjudge.input_spec.draw.fields import MOST_CELLS, DrawFailed, FieldDrawer, WorkCounter
from cpjudge.input_spec.draw.inputs import attempts, nearest_size
from cpjudge.input_spec.draw.records import DrawOptions, RecordDrawer
from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.draw.rules import RulePlan
from cpjudge.input_spec.draw.values import UNIFORM, Distribution
from cpjudge.input_spec.expressions import Names
from cpjudge.input_spec.nodes import (
    Condition,
    InputField,
    OneOf,
    Record,
    Repeat,
    Spec,
    clamp,
    count_of,
    shown_number,
)
from cpjudge.input_spec.render import render
from cpjudge.input_spec.shapes.graphs import ShapedGraph, tree_parents
from cpjudge.input_spec.shapes.sequences import NUMBERS, cells_shaped
from cpjudge.input_spec.shapes.words import EVEN_SHARE, Shape, Variable, shape_text, variables_of

_ATTEMPTS = 4
_NEAR_A_BOUND = {
    "least": Distribution("bottom", 1, 0.0),
    "small": Distribution("bottom", 10, 0.0),
    "greatest": Distribution("top", 1, 0.0),
    "large": Distribution("top", 10, 0.0),
}


def draw_shaped(spec: Spec, shape: Shape, seed: int, size: int | None = None) -> bytes:
    """A valid input, the same for the same arguments. Raises ProblemError if none is found.

    Counts that the shape leaves out keep level with the size, and there is one test case.
    """
    variables = variables_of(spec)
    words = {variables[label].field.name: (variables[label], word) for label, word in shape}
    if spec.size in words:
        variable, word = words[spec.size]
        scale, size = variable.cell_of(word[2:]) if word[0] == "=" else size, None
    else:
        scale = size = nearest_size(spec, size) if spec.size and size is not None else size
    options = DrawOptions(size, UNIFORM, "level")
    drawer = functools.partial(_ShapedRecord, words, seed, scale)
    try:
        record, _ = next(attempts(spec, Rng(seed), options, _ATTEMPTS, drawer))
    except DrawFailed as failure:
        message = f"found no input with `{shape_text(shape)}` that meets {failure.what}."
        raise ProblemError(
            f"{message} Change the shape or the size.", spec.path, failure.line
        ) from None
    return render(spec, record)


_Words = dict[str, tuple[Variable, str]]  # By the name of the field.


class _ShapedFields(FieldDrawer):
    def __init__(self, words: _Words, seed: str, rng: Rng, names: Names, work: WorkCounter) -> None:
        super().__init__(rng, UNIFORM, names, work, "plain")
        self.words = words
        # Each variable has a source of its own, so that changing one leaves the others alone.
        self.rng_of = functools.cache(lambda name: Rng(f"{seed} {name}"))

    def word_of(self, field: InputField) -> str:
        return self.words[field.name][1] if field.name in self.words else "random"

    def value_of(self, field: InputField, low: int, high: int) -> int | None:
        """The cell, if the shape gives a value."""
        if (word := self.word_of(field))[0] != "=":
            return None
        if not low <= (cell := self.words[field.name][0].cell_of(word[2:])) <= high:
            ends = (shown_number(field.value_of(end)) for end in (low, high))
            what = f"{field.declared!r}, which here allows {' to '.join(ends)}"
            raise DrawFailed(what, field.line)
        return cell

    def distribution_of(self, field: InputField) -> Distribution:
        return _NEAR_A_BOUND.get(self.word_of(field), UNIFORM)

    def scalar(
        self,
        field: InputField,
        low: int,
        high: int,
        wanted: int | None,
        checks: Sequence[Condition],
    ) -> int:
        cell = super().scalar(field, low, high, wanted, checks)
        if wanted not in (None, cell) and self.word_of(field)[0] == "=":
            broken = first_broken(checks, self.names | {field.name: field.value_of(wanted or 0)})
            raise DrawFailed(repr(broken.text if broken else field.declared), field.line)
        return cell

    def cells(self, field: InputField, count: int, low: int, high: int) -> list[int]:
        rng, word = self.rng_of(field.name), self.word_of(field)
        if (cell := self.value_of(field, low, high)) is not None:
            return [cell] * count
        if "parents" in field.flags:
            return [parent - 1 + low for parent in tree_parents(rng, word, count + 1)]
        if word == "random" and "distinct" in field.flags and high - low < 2**62:
            return rng.distinct(range(low, high + 1), count)
        width = count_of(field.shape[-1], self.names) if field.is_block else count
        cells = cells_shaped(rng, word, count, width, low, high)
        if "distinct" in field.flags:
            cells = values.made_distinct(cells, low, high)
        return cells

    def forms(self, first: InputField, count: int, times: int) -> list[int]:
        return self.cells(first, times, 0, count - 1)

    def graph(self, field: InputField, vertices: int, edges: int) -> list[int]:
        path = field.path_ends(self.names) if vertices else []
        drawer = ShapedGraph(self.rng_of(field.name), field.flags, vertices, edges, path)
        if not drawer.is_possible():
            raise DrawFailed(repr(field.declared), field.line)
        return drawer.draw_shaped(self.word_of(field))


class _ShapedRecord(RecordDrawer):
    fields: _ShapedFields

    def __init__(
        self,
        words: _Words,
        seed: int,
        scale: int | None,
        spec: Spec,
        rng: Rng,
        options: DrawOptions,
        attempt: int,
        work: WorkCounter,
    ) -> None:
        super().__init__(spec, rng, options, attempt, work)
        self.fields = _ShapedFields(words, f"{seed} {attempt}", rng, self.names, work)
        self.scale = max(scale or 1, 1)
        self.columns: dict[str, Iterator[int]] = {}

    def pinned(self, field: InputField) -> int | None:
        """What the shape wants of a single value. An array has its shape from `cells`."""
        fields = self.fields
        if field.shape or self.spread or field.name in self.planned:
            return None
        if field.name not in fields.words and field.name in self.facts.counts:
            return None
        low, high = field.bounds(self.names)
        variable, word = fields.words.get(field.name, (None, "random"))
        if variable and variable.kind == "form":
            return low
        if (cell := fields.value_of(field, low, high)) is not None:
            return cell
        if word == EVEN_SHARE:
            rooms = (room.most for room in self.sum_rooms if field.name in room.names)
            share = math.floor(min(rooms, default=high * self.passes) / self.passes) + low
            return clamp(
                next(self.columns.setdefault(field.name, itertools.repeat(share))), low, high
            )
        if word in NUMBERS:
            return clamp(NUMBERS[word](fields.rng_of(field.name), low, high), low, high)
        if variable and variable.kind == "range end":
            return None
        if field.name not in self.columns:
            self.columns[field.name] = itertools.cycle(fields.cells(field, self.passes, low, high))
        return clamp(next(self.columns[field.name]), low, high)

    def form(self, choice: OneOf) -> int:
        first = choice.options[0].fields[0]
        if any(map(self.wanted_in, choice.options)):
            return super().form(choice)
        if first.name not in self.columns:
            forms = self.fields.forms(first, len(choice.options), self.passes)
            self.columns[first.name] = itertools.cycle(forms)
        return next(self.columns[first.name])

    def columns_text(
        self,
        repeat: Repeat,
        times: int,
        barred: set[str | None],
        limits: list[SumLimit],
        running: Names,
    ) -> bytes | None:
        forms = forms_of(repeat, barred) if times else []
        return by_columns(self.fields, repeat, forms, times, limits, running) if forms else None

    def draw_pass(self, repeat: Repeat, plan: RulePlan | None) -> Record:
        before = self.fields.work.cells
        record = super().draw_pass(repeat, plan)
        # With no limit on a sum, every pass is as long as this. So an input past the limit on
        # values need not be drawn up to it.
        if not self.sum_rooms and (self.fields.work.cells - before) * self.passes > MOST_CELLS:
            self.fields.work.grow(MOST_CELLS, repeat.line)
        return record
