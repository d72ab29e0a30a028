"""Drawing one field's cells so that they meet its flags and requirements."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from random import Random

from cpjudge.spec import graphs, patterns, solving
from cpjudge.spec.expressions import Names, Total, names_in
from cpjudge.spec.nodes import Check, Field, Record, count_of
from cpjudge.spec.patterns import UNIFORM, Taste
from cpjudge.spec.rendering import rows_key
from cpjudge.spec.solving import first_broken

MOST_CELLS = 30_000_000
MOST_WASTE = 4_000_000  # In cells, which take under a microsecond each.


class Unmet(Exception):
    """This attempt at a draw cannot be finished."""

    def __init__(self, what: str, line: int) -> None:
        self.what = what
        self.line = line


class Effort:
    """Work done. It is counted and not timed, so that a seed always gives the same result."""

    def __init__(self) -> None:
        self.cells = 0
        self.wasted = 0

    def grow(self, cells: int, line: int) -> None:
        if self.cells + cells > MOST_CELLS:
            raise Unmet(f"the limit of {MOST_CELLS:,} values in a drawn input", line)
        self.cells += cells

    def start_again(self) -> None:
        self.wasted += self.cells
        self.cells = 0

    @property
    def exhausted(self) -> bool:
        return self.wasted > MOST_WASTE


class Filler:
    """Draws fields, and defines their names. Raises Unmet."""

    def __init__(self, rng: Random, taste: Taste | None, names: Names, effort: Effort) -> None:
        self.rng = rng
        self.taste = taste
        self.names = names
        self.effort = effort
        self.tastes: dict[str, Taste] = {}
        self.earlier: dict[str, tuple[Field, list[int]]] = {}  # The latest cells of each variable.
        self.echoes = taste is None and rng.random() < 0.3
        # Coincidences between variables need them to draw from the same few values.
        self.shared = patterns.any_taste(rng) if rng.random() < 0.5 else None

    def taste_for(self, field: Field) -> Taste:
        if field.name not in self.tastes:
            self.tastes[field.name] = self.taste or self.shared or patterns.any_taste(self.rng)
        return self.tastes[field.name]

    def echo(self, field: Field, low: int, high: int) -> list[int]:
        """Perhaps an earlier variable's cells, so that a pattern or a query finds a match."""
        if not self.echoes or self.rng.random() < 0.3:
            return []
        alike = [
            cells
            for other, cells in self.earlier.values()
            if (other.symbols, other.decimals) == (field.symbols, field.decimals)
        ]
        return [cell for cell in self.rng.choice(alike or [[]])[:100] if low <= cell <= high]

    def scalar(
        self, field: Field, low: int, high: int, wanted: int | None, checks: Sequence[Check]
    ) -> int:
        def names_at(cell: int) -> Names:
            self.names[field.name] = field.value_of(cell)
            return self.names

        # Chance comes first, for the solver's answers crowd at the edge of what is allowed.
        for retry in range(4 if wanted is None else 1):
            taste = UNIFORM if retry > 1 else self.taste_for(field)
            cell = patterns.values(self.rng, taste, 1, low, high)[0] if wanted is None else wanted
            if wanted is None and not retry:
                cell = self.rng.choice(self.echo(field, low, high) or [cell])
            if not (broken := first_broken(checks, names_at(cell))):
                if wanted is None:
                    self.earlier[field.name] = field, [cell]
                return cell
        assert broken is not None
        for other in solving.candidates(cell, low, high, checks, names_at):
            if not first_broken(checks, names_at(other)):
                return other
            self.effort.wasted += 10
        raise Unmet(repr(broken.text), broken.line)

    def rows(self, fields: Sequence[Field], count: int) -> Iterator[Record | None]:
        """Many lines of integers, quickly. None stands for a line that came out wrong."""
        rng, names = self.rng, self.names
        plans = []
        for field in fields:
            taste, column = self.taste_for(field), []
            if not names_in(field.low, field.high):
                column = patterns.values(rng, taste, count, *field.bounds(names))
            plans.append((field, taste, column))
        for _ in range(count):
            cells = {}
            for field, taste, column in plans:
                if not column:
                    try:
                        low, high = field.bounds(names)
                    except ArithmeticError:
                        break
                    if low > high:
                        break
                cells[field.name] = (
                    [column.pop()] if column else patterns.values(rng, taste, 1, low, high)
                )
                names[field.name] = cells[field.name][0]
                if field.checks and first_broken(field.checks, names):
                    break
            else:
                yield Record(cells, {})
                continue
            yield None

    def array(self, field: Field, record: Record, pin: int | None) -> None:
        """With a `pin`, some cell takes that value if it can."""
        shape = [count_of(length, self.names) for length in field.shape]
        count = shape[1] if field.kind == "graph" else math.prod(shape)
        self.effort.grow(max([count, *shape[: field.kind != "graph"]]), field.line)
        if field.kind == "graph":
            record.cells[field.name] = self.graph(field, *shape)
            return
        if len(shape) == 2:
            record.cells[rows_key(field)] = shape[:1]
        low, high = field.bounds(self.names)
        if high - low + 1 < (count if "distinct" in field.flags else min(count, 1)):
            raise Unmet(repr(field.declared), field.line)
        cells = self.cells(field, count, low, high) if count else []
        if cells and pin is not None and "parents" not in field.flags:
            cells[self.rng.randrange(count)] = pin
        checks = field.checks + field.hints
        for _ in range(2 * len(field.totals) + 1):
            cells = patterns.in_form(field.flags, cells, low, high)
            field.define(cells, self.names)
            if not (broken := first_broken(checks, self.names)):
                record.cells[field.name] = cells
                self.earlier[field.name] = field, cells
                return
            totals = [t for t in field.totals if t.name in names_in(broken.holds)]
            if not (totals := [total for total in totals if total.function != "len" and cells]):
                break
            cells = self.adjusted(field, self.rng.choice(totals), cells, checks)
            self.effort.wasted += count
        assert broken is not None
        raise Unmet(repr(broken.text), broken.line)

    def cells(self, field: Field, count: int, low: int, high: int) -> list[int]:
        rng, taste = self.rng, self.taste_for(field)
        if "parents" in field.flags:
            return graphs.parents(rng, count + 1, self.taste == UNIFORM)
        if "distinct" in field.flags and taste.values == "uniform" and high - low < 2**62:
            cells = rng.sample(range(low, high + 1), count)
        else:
            cells = patterns.values(rng, taste, count, low, high)
        if "distinct" in field.flags:  # Now, since ties would all be broken from left to right.
            cells = patterns.made_distinct(cells, low, high)
            rng.shuffle(cells)
        if self.taste:
            return cells
        if (pairs := patterns.bracket_pairs(field.symbols)) and rng.random() < 0.5:
            return patterns.disturbed(rng, patterns.nested(rng, pairs, count), low, high)
        cells = patterns.arranged(rng, cells, low, high)
        if echo := self.echo(field, low, high):
            length = min(count, len(echo))
            source, target = rng.randint(0, len(echo) - length), rng.randint(0, count - length)
            cells[target : target + length] = echo[source : source + length]
        return patterns.disturbed(rng, cells, low, high) if rng.random() < 0.2 else cells

    def adjusted(
        self, field: Field, total: Total, cells: list[int], checks: Sequence[Check]
    ) -> list[int]:
        """The cells, changed so that this total meets the checks that use it."""
        low, high = field.bounds(self.names)
        least, most = solving.total_range(total, len(cells), low, high)
        figure = field._replace(name=total.name, decimals=field.decimals * (not total.letter))
        checks = [check for check in checks if total.name in names_in(check.holds)]
        goal = self.scalar(figure, least, most, field.total_of(total, cells), checks)
        if self.rng.random() < 0.5:  # Or an inequality would always be met with equality.
            goal = self.scalar(
                figure, least, most, patterns.log_uniform(self.rng, least, most), checks
            )
        return solving.with_total(self.rng, field, total, goal, cells, low, high)

    def graph(self, field: Field, vertices: int, edges: int) -> list[int]:
        least = vertices - 1 if "connected" in field.flags else 0
        if not least <= edges <= graphs.most_edges(field.flags, vertices):
            raise Unmet(repr(field.declared), field.line)
        return graphs.graph(self.rng, field.flags, vertices, edges, self.taste == UNIFORM)
