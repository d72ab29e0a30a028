"""The state of one attempt at a draw, and the values that its plan gives each variable."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from cpjudge.input_spec.draw.conditions import made_distinct
from cpjudge.input_spec.draw.graph_patterns import named_parents, random_parents
from cpjudge.input_spec.draw.mixed import (
    LONGEST_RANGE,
    UNIFORM,
    Distribution,
    Mixer,
    unordered_cells,
)
from cpjudge.input_spec.draw.patterns import PATTERNS, Blank
from cpjudge.input_spec.draw.plans import Plan
from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.draw.sizes import facts_of
from cpjudge.input_spec.expressions import Names, Number
from cpjudge.input_spec.nodes import Condition, InputField, Spec, clamp, count_of, shown_number
from cpjudge.input_spec.shapes import variables_of

MOST_CELLS = 30_000_000
MOST_WASTE = 4_000_000  # A draw gives up after throwing away this many cells.
WORK_OF_A_TRY = 10  # Testing one value against the conditions costs as much as so many cells.
LARGE = 1000  # A size from which an input counts as large.


class DrawFailed(Exception):
    """This attempt at a draw cannot be finished."""

    def __init__(self, what: str, line: int) -> None:
        self.what = what
        self.line = line


class TooMuchWork(Exception):
    """The draw needs more work than its caller allowed."""


class WorkCounter:
    """Work done, in cells. It is counted and not timed, so a seed always gives the same result."""

    def __init__(self, allowed: float = math.inf) -> None:
        self.allowed = allowed
        self.cells = 0
        self.wasted = 0

    def grow(self, cells: int, line: int) -> None:
        """Count more cells of the input. Raises DrawFailed, with this line, at too many."""
        if self.cells + cells > MOST_CELLS:
            raise DrawFailed(f"the limit of {MOST_CELLS:,} values in a drawn input", line)
        self.cells += cells
        self.waste(0)  # This only checks the allowance.

    def waste(self, cells: int) -> None:
        """Count cells that were thrown away. Raises TooMuchWork if that passes the allowance."""
        self.wasted += cells
        if self.cells + self.wasted > self.allowed:
            raise TooMuchWork

    def start_again(self) -> None:
        """Count all the cells of the attempt that has just ended as thrown away."""
        self.wasted += self.cells
        self.cells = 0

    @property
    def exhausted(self) -> bool:
        return self.wasted > MOST_WASTE


class Room(NamedTuple):
    """What one pass may add to a sum that a requirement limits."""

    names: list[str]  # Those in the sum.
    most: Number
    checks: tuple[Condition, ...]
    is_full: bool  # Whether only the least value of each name fits.


class Pass(NamedTuple):
    """What the repeats around the current field ask of it."""

    times: int = 1  # How many times the field comes in the input.
    is_main: bool = True  # One pass of each repeat gets the wanted size and the pin.
    rooms: tuple[Room, ...] = ()
    wanted: Mapping[str, int] = {}  # The cells that would meet the repeat's rules.
    checks: tuple[Condition, ...] = ()  # What those rules demand.
    is_rendered: bool = False  # Whether it is compared with the line that ends its repeat.


class Attempt:
    """What the parts of the drawer share. `failures` is the number of attempts before it."""

    def __init__(self, spec: Spec, plan: Plan, rng: Rng, failures: int, work: WorkCounter) -> None:
        self.spec = spec
        self.plan = plan
        self.rng = rng
        self.failures = failures
        self.work = work
        self.facts = facts_of(spec)
        self.names: Names = {}
        self.current = Pass()
        self.size: int | None = None  # The greatest so far.
        # Whether values are drawn evenly. It is set while a pass under rules is drawn again.
        self.is_spread = False
        self.latest_array: list[int] = []  # `draw_array` sets it, for the pattern `sum of earlier`.
        variables = variables_of(spec) if plan.shape else {}
        # These four are by the field's name. A stream gives a cell for each of the field's passes.
        self.variables = {variables[label].field.name: variables[label] for label, _ in plan.shape}
        self.words = {variables[label].field.name: word for label, word in plan.shape}
        self.streams: dict[str, Iterator[int]] = {}
        self._rngs: dict[str, Rng] = {}

        self.mixer = Mixer(rng, may_copy=plan.others == "mixed")
        if (plan.size or 0) >= LARGE and spec.size in self.facts.counts and rng.random() < 0.4:
            self.mixer.shared = UNIFORM  # Slow programs often need many different values.
        scale = rng.log_uniform(1, 100) if plan.size is None else plan.size
        # What the other counts are measured against.
        self.scale = max(1, scale if plan.scale is None else plan.scale)
        if plan.others != "mixed":
            Mixer(rng, may_copy=False)  # Stored shapes depend on its taking these random numbers.

    def word_of(self, field: InputField) -> str:
        """The name of the field's pattern, or `= VALUE`."""
        return self.words.get(field.name, self.plan.others)

    def rng_of(self, field: InputField) -> Rng:
        """The field's own random numbers, so that its pattern changes no other field."""
        if field.name not in self._rngs:
            self._rngs[field.name] = Rng(f"{self.plan.seed} {self.failures} {field.name}")
        return self._rngs[field.name]

    def distribution_of(self, field: InputField) -> Distribution:
        """How to choose the field's values one at a time."""
        if (word := self.word_of(field)) == "mixed" and not self.is_spread:
            return self.mixer.distribution_of(field)
        return PATTERNS[word].singly if word in PATTERNS else UNIFORM

    def is_pinned(self, field: InputField) -> bool:
        """Whether the plan wants the field at one of its bounds in this pass."""
        pin = self.plan.pin
        if pin is None or not self.current.is_main:
            return False
        return (pin.field.name, pin.field.line) == (field.name, field.line)

    def pinned_cell(self, field: InputField, low: int, high: int) -> int | None:
        """The bound that the plan wants the field at in this pass, if it wants one."""
        if self.plan.pin and self.is_pinned(field):
            return high if self.plan.pin.end == "high" else low
        return None

    def cells(self, field: InputField, count: int, low: int, high: int) -> list[int]:
        """`count` cells, at least one, in the field's pattern and bounds. Raises DrawFailed."""
        word = self.word_of(field)
        if word[0] == "=":  # The word is `= VALUE`.
            return [self._given_cell(field, word[2:], low, high)] * count
        # The cells are the parents of vertices 2 to `count + 1`. The root's cell is `low`.
        if "parents" in field.flags:
            if word == "mixed":
                self.distribution_of(field)  # Stored cases depend on its being chosen now.
                parents = random_parents(self.rng, count + 1, uniform=self.is_spread)
            else:
                parents = named_parents(self.rng_of(field), word, count + 1)
            return [parent - 1 + low for parent in parents]
        if word == "mixed":
            if self.is_spread:
                return unordered_cells(self.rng, UNIFORM, field, count, low, high)
            return self.mixer.cells(field, count, low, high)
        rng, is_distinct = self.rng_of(field), "distinct" in field.flags
        if word == "random" and is_distinct and high - low < LONGEST_RANGE:
            return rng.distinct(range(low, high + 1), count)
        width = count_of(field.shape[-1], self.names) if field.is_block else count
        cells = PATTERNS[word].fill(Blank(rng, count, low, high, width, self.latest_array))
        if min(cells) < low or max(cells) > high:
            cells = [clamp(cell, low, high) for cell in cells]
        return made_distinct(cells, low, high) if is_distinct else cells

    def next_cell(self, field: InputField, low: int, high: int) -> int:
        """The next of the cells that the pattern gives a variable over all its passes."""
        if field.name not in self.streams:
            # `times` assumes that all tests are as long as this one, but most may be far shorter.
            count = min(self.current.times, MOST_CELLS if self.plan.is_stored else 10**5)
            self.streams[field.name] = itertools.cycle(self.cells(field, count, low, high))
        return clamp(next(self.streams[field.name]), low, high)

    def _given_cell(self, field: InputField, text: str, low: int, high: int) -> int:
        """The cell for a value that the shape gives. Raises DrawFailed if it is out of bounds."""
        if not low <= (cell := self.variables[field.name].cell_of(text)) <= high:
            ends = " to ".join(shown_number(field.value_of(end)) for end in (low, high))
            raise DrawFailed(f"{field.declared!r}, which here allows {ends}", field.line)
        return cell
