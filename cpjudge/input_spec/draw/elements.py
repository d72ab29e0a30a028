"""Changing an array's elements until they meet conditions such as `a[i] != i`."""

from __future__ import annotations

import collections
import contextlib
from collections.abc import Iterator, Sequence

from cpjudge.input_spec.draw.attempt import Attempt
from cpjudge.input_spec.draw.conditions import candidates, first_broken
from cpjudge.input_spec.expressions import Names, Operation, OutOfRange, evaluate, subscripts_in
from cpjudge.input_spec.nodes import Condition, Elements, InputField

SWAPS = 1000
RARE = 8  # A counted letter that comes this seldom is moved and not replaced.


class ElementFixer:
    """Works on the field's cells in `names`, in place."""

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
        self.uses = collections.Counter(self.cells if counted else ())
        self.tries = 0

    def sweep(self) -> bool:
        """Fix each place that breaks a condition, once. False if one cannot be fixed."""
        for check in self.checks:
            # A change must not break another condition at the same index, if that can be helped.
            alike = [
                other._replace(indices=())
                for other in self.checks
                if other.indices == check.indices and other.exceptions == (0, 0)
            ]
            if check.exceptions != (0, 0):
                if not self.fix_count(check, alike):
                    return False
            elif not all(self.fix_here(check, alike) for _ in check.failures(self.names)):
                return False
        return True

    def fix_here(self, check: Condition, alike: list[Condition]) -> bool:
        """Meet it at the current index."""
        places = sorted(self.places(check), reverse=True)
        goals = (alike, [check._replace(indices=())])
        return any(self.fix(place, check, goal) for goal in goals for place in places)

    def fix_count(self, check: Condition, alike: list[Condition]) -> bool:
        """Make it fail at as many indices as it should, chosen at random."""
        names, (least, most) = self.names, check.exceptions
        failing = [[names[index] for index in check.indices] for _ in check.failures(names)]
        self.rng.shuffle(failing)
        for values in failing[int(min(most, len(failing))) :]:
            names.update(zip(check.indices, values, strict=True))
            if not self.fix_here(check, [*alike, check._replace(indices=())]):
                return False
        opposite = check._replace(holds=Operation("not", (check.holds,)), indices=())
        goal, missing, ends = [*alike, opposite], least - len(failing), check.index_ends(names)
        for _ in range(min(SWAPS * missing, 8 * len(self.cells)) if all(ends.values()) else 0):
            names.update({index: self.rng.randint(1, end) for index, end in ends.items()})
            is_met_here = first_broken([opposite], names)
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
        if self.field.symbols and 0 < self.uses[self.cells[place]] <= RARE:
            return self.swap(place, check.indices, goal) or self.replace(place, goal)
        distinct = "distinct" in self.field.flags
        return self.replace(place, goal) or (distinct and self.swap(place, check.indices, goal))

    def replace(self, place: int, goal: list[Condition]) -> bool:
        """Give the cell another value: a random one if that will do."""
        cells, old, distinct = self.cells, self.cells[place], "distinct" in self.field.flags

        def names_at(cell: int) -> Names:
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
        """Swap it with a cell whose own place can take this one's value."""
        cells, names, width = self.cells, self.names, self.array.width
        for _ in range(min(SWAPS, 4 * len(cells))):
            self.tries += 1
            other = self.rng.randint(0, len(cells) - 1)
            cells[place], cells[other] = cells[other], cells[place]
            shifts = (other // width - place // width, other % width - place % width)
            shifted = zip(indices, shifts if self.field.is_block else shifts[1:], strict=False)
            there = {index: names[index] + shift for index, shift in shifted}
            if not (first_broken(goal, names) or first_broken(goal, names | there)):
                return True
            cells[place], cells[other] = cells[other], cells[place]
        return False
