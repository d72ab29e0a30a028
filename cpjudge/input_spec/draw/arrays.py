"""Drawing an array, a string, a grid or a graph so that it meets its flags and requirements."""

from __future__ import annotations

import collections
import contextlib
import math
from collections.abc import Iterator, Sequence

from cpjudge.input_spec.draw.attempt import WORK_OF_A_TRY, Attempt, DrawFailed
from cpjudge.input_spec.draw.conditions import candidates, first_broken, fit_flags, with_total
from cpjudge.input_spec.draw.graphs import GraphDrawer
from cpjudge.input_spec.draw.scalars import allowed_cell
from cpjudge.input_spec.expressions import (
    Names,
    Operation,
    OutOfRange,
    Total,
    evaluate,
    names_in,
    subscripts_in,
)
from cpjudge.input_spec.nodes import Condition, Elements, InputField, Record, count_of
from cpjudge.input_spec.render import rows_key

_SWEEPS = 8  # How often an array's elements are fixed before it is given up.
SWAPS = 1000  # The most places that are tried for one change.
RARE = 8  # A counted letter that comes this seldom is moved and not replaced.


def draw_graph(draw: Attempt, field: InputField) -> list[int]:
    """Draw the graph in its pattern, and give the ends of each edge in turn. Raises DrawFailed."""
    vertices, edges = (count_of(length, draw.names) for length in field.shape)
    draw.work.grow(edges, field.line)
    word = draw.word_of(field)  # The name of its pattern. "mixed" leaves that to chance.
    path = field.path_ends(draw.names) if vertices else []
    rng = draw.rng if word == "mixed" else draw.rng_of(field)
    graph = GraphDrawer(rng, field.flags, vertices, edges, path)
    if not graph.is_possible():
        raise DrawFailed(repr(field.declared), field.line)
    return graph.random(uniform=draw.is_spread) if word == "mixed" else graph.named(word)


def draw_array(draw: Attempt, field: InputField, record: Record) -> None:
    """Draw the field's cells into the record, and define its names. Raises DrawFailed."""
    shape = [count_of(length, draw.names) for length in field.shape]
    count = math.prod(shape)
    draw.work.grow(max(count, shape[0]), field.line)  # A row with no cells still takes a line.
    if field.is_block:
        record.cells[rows_key(field)] = shape[:1]  # The number of rows.
    low, high = field.bounds(draw.names)
    values_needed = count if "distinct" in field.flags else min(count, 1)
    if high - low + 1 < values_needed:
        raise DrawFailed(repr(field.declared), field.line)
    cells = draw.cells(field, count, low, high) if count else []
    pinned = draw.pinned_cell(field, low, high)  # A bound that the plan wants one cell to have.
    if cells and pinned is not None:
        cells[draw.rng.randrange(count)] = pinned
    cells = _repaired(draw, field, cells, low, high)
    # Later fields may be drawn from these cells, so the draw and its mixer keep them too.
    record.cells[field.name] = draw.latest_array = cells
    draw.mixer.earlier[field.name] = field, cells


def _repaired(draw: Attempt, field: InputField, cells: list[int], low: int, high: int) -> list[int]:
    """The cells, changed until they meet the field's flags and checks."""
    checks = field.checks + field.lookahead
    sweeps = _SWEEPS if field.keeps_elements else 0
    for _ in range(1 + 2 * len(field.totals) + sweeps):  # Mending one total may break another.
        cells = fit_flags(field.flags, cells, low, high)
        field.define(cells, draw.names)
        if not (broken := first_broken(checks, draw.names)):
            return cells
        # No change of a cell alters the length, so that total cannot be mended.
        totals = [t for t in field.totals if t.name in broken.names and t.function != "len"]
        if field.elements_name in broken.names:  # The check has a subscript, such as `a[i]`.
            fixer = ElementFixer(draw, field, checks)
            if not fixer.sweep():
                draw.work.waste(WORK_OF_A_TRY * fixer.tries)
                break
        elif totals and cells:
            total = draw.rng.choice(totals)
            goal = _allowed_total(draw, field, total, cells, checks)
            cells = with_total(draw.rng, field, total, goal, cells, low, high)
            draw.work.waste(len(cells))
        else:
            break
    assert broken is not None
    raise DrawFailed(repr(broken.text), broken.line)


def _allowed_total(
    draw: Attempt, field: InputField, total: Total, cells: list[int], checks: Sequence[Condition]
) -> int:
    """A value of this total that meets the checks that use it."""
    least, most = field.bounds(draw.names)
    as_field = field._replace(name=total.name)  # The total is drawn as if it were a variable.
    if total.function == "sum":
        least, most = least * len(cells), most * len(cells)
    elif total.function == "count":
        least, most, as_field = 0, len(cells), as_field._replace(decimals=0)
    checks = [check for check in checks if total.name in names_in(check.holds)]
    goal = allowed_cell(draw, as_field, least, most, field.total_of(total, cells), checks)
    if draw.rng.random() < 0.5:  # Otherwise `sum(a) <= k` would nearly always give exactly k.
        goal = allowed_cell(draw, as_field, least, most, draw.rng.log_uniform(least, most), checks)
    return goal


class ElementFixer:
    """Changes the field's cells, which `names` holds, in place, until they meet the checks."""

    def __init__(self, draw: Attempt, field: InputField, checks: Sequence[Condition]) -> None:
        self.rng = draw.rng
        self.distribution = draw.distribution_of(field)
        self.field = field
        self.names = names = draw.names
        self.array: Elements = names[field.elements_name]
        self.cells: list[int] = names[field.elements_name].cells
        self.low, self.high = field.bounds(names)
        self.checks = [check for check in checks if field.elements_name in check.names]
        counted = "distinct" in field.flags or any(total.letter for total in field.totals)
        # How many cells have each value, if that matters. It is updated only for `distinct`.
        self.uses = collections.Counter(self.cells if counted else ())
        self.may_copy = not (draw.plan.is_stored or field.flags or counted)
        self.tries = 0  # How many changes were tested, which the caller counts as work.

    def sweep(self) -> bool:
        """Fix each place that breaks a condition, once. False if one cannot be fixed."""
        for check in self.checks:
            # A change must not break another condition at the same index, if that can be helped.
            # Without its indices, a condition is tested only at those that `names` holds.
            alike = [
                other._replace(indices=())
                for other in self.checks
                if other.indices == check.indices and not other.is_count
            ]
            if check.is_count:
                if not self.fix_count(check, alike):
                    return False
            # `failures` sets the indices in `names` to each failing place in turn.
            elif not all(self.fix_here(check, alike) for _ in check.failures(self.names)):
                return False
        return True

    def fix_here(self, check: Condition, alike: list[Condition]) -> bool:
        """Meet the check at the current index, and the `alike` ones too if that can be done."""
        # The last cell is tried first, since the sweep has already passed the earlier ones.
        places = sorted(self.places(check), reverse=True)
        match check.holds:
            case Operation("==", _) if self.may_copy and len(places) == 2:
                # A copy mends a symmetric matrix far sooner than a search for the value does.
                old, self.cells[places[0]] = self.cells[places[0]], self.cells[places[1]]
                if not first_broken(alike, self.names):
                    return True
                self.cells[places[0]] = old
        goals = (alike, [check._replace(indices=())])
        return any(self.fix(place, check, goal) for goal in goals for place in places)

    def fix_count(self, check: Condition, alike: list[Condition]) -> bool:
        """Make the check fail at as many indices as it should, chosen at random."""
        names, (least, most) = self.names, check.exceptions
        failing = [[names[index] for index in check.indices] for _ in check.failures(names)]
        self.rng.shuffle(failing)
        allowed = int(min(most, len(failing)))
        # If it fails too often, mend the surplus.
        for values in failing[allowed:]:
            names.update(zip(check.indices, values, strict=True))
            if not self.fix_here(check, [*alike, check._replace(indices=())]):
                return False
        # If it fails too seldom, break it at random indices, for a limited number of tries.
        opposite = check._replace(holds=Operation("not", (check.holds,)), indices=())
        goal, missing, ends = [*alike, opposite], least - len(failing), check.index_ends(names)
        tries = min(SWAPS * missing, 8 * len(self.cells)) if all(ends.values()) else 0
        for _ in range(tries):
            names.update({index: self.rng.randint(1, end) for index, end in ends.items()})
            is_met_here = first_broken([opposite], names)  # Its opposite fails, so the check holds.
            if is_met_here and any(self.replace(at, goal) for at in self.places(check)):
                missing -= 1
            if not missing:
                break
        return missing <= 0

    def places(self, check: Condition) -> Iterator[int]:
        """Those of the field's cells that the condition reads at the current index."""
        for name, *subscripts in subscripts_in(check.holds):
            if name == self.field.elements_name:
                with contextlib.suppress(OutOfRange):
                    yield self.array.place(*(evaluate(part, self.names) for part in subscripts))

    def fix(self, place: int, check: Condition, goal: list[Condition]) -> bool:
        """Meet the goal by changing one cell, in the way that best keeps the field's flags."""
        if "permutation" in self.field.flags:
            return self.swap(place, check.indices, goal)
        # A swap keeps the count of a rare letter, which a total may depend on.
        if self.field.symbols and 0 < self.uses[self.cells[place]] <= RARE:
            return self.swap(place, check.indices, goal) or self.replace(place, goal)
        distinct = "distinct" in self.field.flags
        return self.replace(place, goal) or (distinct and self.swap(place, check.indices, goal))

    def replace(self, place: int, goal: list[Condition]) -> bool:
        """Give the cell another value that meets the goal: a random one if that will do."""
        cells, old, distinct = self.cells, self.cells[place], "distinct" in self.field.flags

        def names_at(cell: int) -> Names:
            """Put the value in the cell, and give the names, which now see it there."""
            cells[place] = cell
            return self.names

        def values() -> Iterator[int]:
            for _ in range(2):
                yield self.distribution.value(self.rng, self.low, self.high)
                yield self.rng.randint(self.low, self.high)
                yield self.rng.log_uniform(self.low, self.high)
            yield from candidates(old, self.low, self.high, goal, names_at)

        for cell in values():
            self.tries += 1
            if not (distinct and self.uses[cell]) and not first_broken(goal, names_at(cell)):
                if distinct:
                    self.uses[old], self.uses[cell] = 0, 1
                return True
        cells[place] = old
        return False

    def swap(self, place: int, indices: tuple[str, ...], goal: list[Condition]) -> bool:
        """Swap the cell with another, so that the goal is met at both places."""
        cells, names, width = self.cells, self.names, self.array.width
        for _ in range(min(SWAPS, 4 * len(cells))):
            self.tries += 1
            other = self.rng.randint(0, len(cells) - 1)
            cells[place], cells[other] = cells[other], cells[place]
            # `there` has the indices moved by as many rows and columns as `other` is from `place`.
            down, right = other // width - place // width, other % width - place % width
            shifts = (down, right) if self.field.is_block else (right,)
            there = {index: names[index] + by for index, by in zip(indices, shifts, strict=False)}
            if not (first_broken(goal, names) or first_broken(goal, names | there)):
                return True
            cells[place], cells[other] = cells[other], cells[place]
        return False
