"""Drawing one field's cells so that they meet its flags and requirements."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Sequence

from cpjudge.input_spec.draw import conditions, graphs, structures, values
from cpjudge.input_spec.draw.conditions import first_broken
from cpjudge.input_spec.draw.elements import ElementFixer
from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.draw.values import UNIFORM, Distribution, Style, random_values
from cpjudge.input_spec.expressions import Names, Total, names_in
from cpjudge.input_spec.nodes import Condition, InputField, Record, count_of
from cpjudge.input_spec.render import rows_key

MOST_CELLS = 30_000_000
SWEEPS = 8  # How often an array's elements are fixed before it is given up.
MOST_WASTE = 4_000_000  # A draw gives up after throwing away this many cells.


class DrawFailed(Exception):
    """This attempt at a draw cannot be finished."""

    def __init__(self, what: str, line: int) -> None:
        self.what = what
        self.line = line


class WorkCounter:
    """Work done. It is counted and not timed, so that a seed always gives the same result."""

    def __init__(self) -> None:
        self.cells = 0
        self.wasted = 0

    def grow(self, cells: int, line: int) -> None:
        if self.cells + cells > MOST_CELLS:
            raise DrawFailed(f"the limit of {MOST_CELLS:,} values in a drawn input", line)
        self.cells += cells

    def start_again(self) -> None:
        self.wasted += self.cells
        self.cells = 0

    @property
    def exhausted(self) -> bool:
        return self.wasted > MOST_WASTE


class FieldDrawer:
    """Draws fields, and defines their names. Raises DrawFailed."""

    def __init__(
        self,
        rng: Rng,
        distribution: Distribution | None,
        names: Names,
        work: WorkCounter,
        style: Style,
    ) -> None:
        self.style = style
        self.rng = rng
        self.distribution = distribution
        self.names = names
        self.work = work
        self.distributions: dict[str, Distribution] = {}
        self.earlier: dict[str, tuple[InputField, list[int]]] = {}  # Each variable's latest cells.
        self.copies_earlier = distribution is None and rng.random() < 0.3
        # Variables that share a distribution often get equal values, which programs mishandle.
        self.shared = values.random_distribution(rng, style) if rng.random() < 0.5 else None

    def distribution_of(self, field: InputField) -> Distribution:
        if field.name not in self.distributions:
            style, shared = self.style, self.shared
            # With every index at its extreme, all queries and edges would be the same.
            if style == "extreme" and names_in(field.high) and self.rng.random() < 0.6:
                style, shared = "plain", None
            self.distributions[field.name] = (
                self.distribution or shared or values.random_distribution(self.rng, style)
            )
        return self.distributions[field.name]

    def earlier_cells(self, field: InputField, low: int, high: int) -> list[int]:
        """Sometimes an earlier variable's cells to copy, so that a query finds a match."""
        if not self.copies_earlier or self.rng.random() < 0.3:
            return []
        return [cell for cell in self.alike(field)[:100] if low <= cell <= high]

    def alike(self, field: InputField) -> list[int]:
        """The cells of some earlier variable of the same type, if there is one."""
        alike = [
            cells
            for other, cells in self.earlier.values()
            if (other.symbols, other.decimals) == (field.symbols, field.decimals)
        ]
        return self.rng.choice(alike or [[]])

    def related(self, field: InputField, cell: int, low: int, high: int) -> int:
        """Often a number that follows from earlier ones, and otherwise the cell."""
        numbers = [value for value in self.names.values() if type(value) is int]
        cells = self.alike(field)[:1000]
        if earlier := self.rng.choice((cells, cells, cells, numbers, [], [])):
            number = structures.related_number(self.rng, earlier)
            return number if low <= number <= high else cell
        return cell

    def scalar(
        self,
        field: InputField,
        low: int,
        high: int,
        wanted: int | None,
        checks: Sequence[Condition],
    ) -> int:
        def names_at(cell: int) -> Names:
            self.names[field.name] = field.value_of(cell)
            return self.names

        # Try random values first, since solving finds only values at the edge of what is allowed.
        for retry in range(4 if wanted is None else 1):
            chosen = UNIFORM if retry > 1 else self.distribution_of(field)
            [cell] = random_values(self.rng, chosen, 1, low, high) if wanted is None else [wanted]
            if wanted is None and not retry:
                cell = self.rng.choice(self.earlier_cells(field, low, high) or [cell])
                if self.style == "structured":
                    cell = self.related(field, cell, low, high)
            if "prime" in field.flags and field.is_number and wanted is None:
                with contextlib.suppress(ArithmeticError):
                    [cell] = values.fit_flags(field.flags, [cell], low, high)
            if not (broken := first_broken(checks, names_at(cell))):
                if wanted is None:
                    self.earlier[field.name] = field, [cell]
                return cell
        assert broken is not None
        for other in conditions.candidates(cell, low, high, checks, names_at):
            if not first_broken(checks, names_at(other)):
                return other
            self.work.wasted += 10
        raise DrawFailed(repr(broken.text), broken.line)

    def array(self, field: InputField, record: Record, pin: int | None) -> None:
        """With a `pin`, some cell takes that value if it can."""
        shape = [count_of(length, self.names) for length in field.shape]
        count = shape[1] if field.kind == "graph" else math.prod(shape)
        self.work.grow(max([count, *shape[: field.kind != "graph"]]), field.line)
        if field.kind == "graph":
            record.cells[field.name] = self.graph(field, *shape)
            return
        if len(shape) == 2:
            record.cells[rows_key(field)] = shape[:1]
        low, high = field.bounds(self.names)
        if high - low + 1 < (count if "distinct" in field.flags else min(count, 1)):
            raise DrawFailed(repr(field.declared), field.line)
        cells = self.cells(field, count, low, high) if count else []
        if cells and pin is not None and "parents" not in field.flags:
            cells[self.rng.randrange(count)] = pin
        checks = field.checks + field.lookahead
        for _ in range(2 * len(field.totals) + 1 + SWEEPS * field.keeps_elements):
            cells = values.fit_flags(field.flags, cells, low, high)
            field.define(cells, self.names)
            if not (broken := first_broken(checks, self.names)):
                record.cells[field.name] = cells
                self.earlier[field.name] = field, cells
                return
            if field.elements_name in broken.names:
                fixer = ElementFixer(
                    self.rng, self.distribution_of(field), field, self.names, checks
                )
                if fixer.sweep():
                    continue
                self.work.wasted += 10 * fixer.tries
                break
            totals = [t for t in field.totals if t.name in names_in(broken.holds)]
            if not (totals := [total for total in totals if total.function != "len" and cells]):
                break
            cells = self.adjusted(field, self.rng.choice(totals), cells, checks)
            self.work.wasted += count
        assert broken is not None
        raise DrawFailed(repr(broken.text), broken.line)

    def cells(self, field: InputField, count: int, low: int, high: int) -> list[int]:
        rng, distribution = self.rng, self.distribution_of(field)
        if "parents" in field.flags:
            parents = graphs.parents(rng, count + 1, self.distribution == UNIFORM)
            return parents if low else [parent - 1 for parent in parents]
        if "distinct" in field.flags and distribution.kind == "uniform" and high - low < 2**62:
            cells = rng.distinct(range(low, high + 1), count)
        else:
            cells = random_values(rng, distribution, count, low, high)
        if "distinct" in field.flags:  # The shuffle stops equal values from becoming a rising run.
            cells = values.made_distinct(cells, low, high)
            rng.shuffle(cells)
        if "spaces" in field.flags:
            density = rng.choice((0, 0.1, 0.2, 0.5))
            cells = [high if rng.random() < density else cell for cell in cells]
        if self.distribution:
            return cells
        if (pairs := values.bracket_pairs(field.symbols)) and rng.random() < 0.5:
            return values.with_flaw(rng, values.nested(rng, pairs, count), low, high)
        if self.style == "extreme" and "distinct" not in field.flags and rng.random() < 0.6:
            return cells
        if self.style == "structured" and rng.random() < 0.7:
            return structures.within(self.structured(field, cells, low, high), low, high)
        cells = values.arranged(rng, cells, low, high)
        if copied := self.earlier_cells(field, low, high):
            length = min(count, len(copied))
            source, target = rng.randint(0, len(copied) - length), rng.randint(0, count - length)
            cells[target : target + length] = copied[source : source + length]
        return values.with_flaw(rng, cells, low, high) if rng.random() < 0.2 else cells

    def structured(self, field: InputField, cells: list[int], low: int, high: int) -> list[int]:
        rng = self.rng
        if field.is_block and rng.random() < 0.8:
            width = count_of(field.shape[1], self.names)
            return structures.structured_grid(rng, cells, width, low, high)
        if len(earlier := self.alike(field)) > 1 and rng.random() < 0.5:
            return structures.related_array(rng, earlier, len(cells), low, high)
        return structures.structured_array(rng, cells, low, high)

    def forms(self, first: InputField, count: int, times: int) -> list[int]:
        """Which of `count` forms each line has. `first` is the word that tells them apart."""
        rng = self.rng
        shares = [n for n in range(count) for _ in range(rng.choice((1, 4, 4, 16)))]
        kinds = rng.many(range(count) if self.distribution else shares, times)
        if not self.distribution and rng.random() < 0.2:  # Such as all updates, then all queries.
            return sorted(kinds, reverse=rng.random() < 0.5)
        return kinds

    def adjusted(
        self, field: InputField, total: Total, cells: list[int], checks: Sequence[Condition]
    ) -> list[int]:
        """The cells, changed so that this total meets the checks that use it."""
        low, high = field.bounds(self.names)
        least, most = conditions.total_range(total, len(cells), low, high)
        figure = field._replace(name=total.name, decimals=field.decimals * (not total.letter))
        checks = [check for check in checks if total.name in names_in(check.holds)]
        goal = self.scalar(figure, least, most, field.total_of(total, cells), checks)
        if self.rng.random() < 0.5:  # Otherwise `sum(a) <= k` would nearly always give exactly k.
            wanted = values.log_uniform(self.rng, least, most)
            goal = self.scalar(figure, least, most, wanted, checks)
        return conditions.with_total(self.rng, field, total, goal, cells, low, high)

    def graph(self, field: InputField, vertices: int, edges: int) -> list[int]:
        path = field.path_ends(self.names) if vertices else []
        drawer = graphs.GraphDrawer(self.rng, field.flags, vertices, edges, path)
        if not drawer.is_possible():
            raise DrawFailed(repr(field.declared), field.line)
        chance = {"extreme": 0.8, "structured": 0.5}.get(self.style)
        is_long = chance is not None and self.rng.random() < chance
        return drawer.draw(self.distribution == UNIFORM, is_long)
