"""One attempt at drawing a whole input."""

from __future__ import annotations

import math
from collections.abc import Sequence
from random import Random
from typing import Literal, NamedTuple

from cpjudge.spec.expressions import Call, Expression, Names, Number, names_in
from cpjudge.spec.filling import Effort, Filler, Unmet
from cpjudge.spec.nodes import (
    Check,
    Field,
    Line,
    Node,
    Record,
    Repeat,
    Spec,
    add_pass,
    count_of,
    define_totals,
)
from cpjudge.spec.patterns import UNIFORM, Taste, log_uniform
from cpjudge.spec.ranges import facts_of, least_of, size_is_length
from cpjudge.spec.solving import first_broken, sum_limits

PASS_ATTEMPTS = 12
LONG_REPEAT = 200
LARGE = 1000


class Pin(NamedTuple):
    """A variable that should be at one of its bounds at least once."""

    field: Field
    end: Literal["low", "high"]

    def matches(self, field: Field) -> bool:
        return (self.field.name, self.field.line) == (field.name, field.line)


class Wish(NamedTuple):
    size: int | None = None
    taste: Taste | None = None  # For every variable, in place of one by chance for each.
    counts: Literal["leaning", "uniform", "level", "least"] = "leaning"
    pin: Pin | None = None
    sketch: bool = False  # Only to learn the size: it may move, and most values are left out.


class _Allowance(NamedTuple):
    """What one pass may add to a sum that a requirement limits."""

    of: Expression
    names: list[str]  # Those in `of`.
    most: Number
    check: Check
    least: Number | None  # Set when the sum must come out exactly.


class Drawer:
    """Later attempts ask for less, so that a tight spec still gives an input."""

    def __init__(self, spec: Spec, rng: Random, wish: Wish, attempt: int, effort: Effort) -> None:
        self.spec = spec
        self.rng = rng
        self.wish = wish
        self.attempt = attempt
        self.facts = facts_of(spec)
        self.names: Names = {}
        self.filler = Filler(rng, wish.taste if attempt < 20 else None, self.names, effort)
        if (wish.size or 0) >= LARGE and size_is_length(spec) and rng.random() < 0.4:
            self.filler.shared = UNIFORM  # Slow programs often need many different values.
        self.allowances: list[_Allowance] = []
        self.passes = 1  # Of all the repeats around the current field, multiplied.
        self.featured = True  # Whether this is the pass that takes the size and the pin.
        self.size: int | None = None  # The greatest so far.
        # What the other counts are measured against.
        self.scale = max(1, log_uniform(rng, 1, 100) if wish.size is None else wish.size)

    def draw(self) -> Record:
        """Raises Unmet or ArithmeticError."""
        record = self.body(self.spec.body)
        if self.spec.size and self.size is None:
            self.size = 0
        if self.spec.size and self.wish.size not in (None, self.size) and not self.wish.sketch:
            raise Unmet(f"the size {self.wish.size}", self.spec.line)
        return record

    def body(self, nodes: Sequence[Node], option: int = 0) -> Record:
        record = Record({}, {}, option)
        for node in nodes:
            if isinstance(node, Line):
                for field in node.fields:
                    self.field(field, record)
            elif isinstance(node, Repeat):
                record.children[node.key] = self.repeat(node)
            else:
                wanted = [i for i, form in enumerate(node.options) if self.wanted_in(form)]
                number = self.rng.choice(wanted or range(len(node.options)))
                record.children[node.key] = [self.body([node.options[number]], number)]
        return record

    def wanted_in(self, line: Line) -> bool:
        pin, size = self.wish.pin, self.spec.size
        wanted = (f.name == size or (pin and pin.matches(f)) for f in line.fields)
        return self.featured and any(wanted)

    def pinned(self, field: Field) -> int | None:
        pin = self.wish.pin
        if pin and self.featured and pin.matches(field):
            return field.bounds(self.names)[pin.end == "high"]
        return None

    def field(self, field: Field, record: Record) -> None:
        if not field.shape:
            record.cells[field.name] = [self.scalar(field)]
        elif field.totals or not self.wish.sketch:
            for part in filter(None, (field, field.weights)):
                self.filler.array(part, record, self.pinned(part))

    def scalar(self, field: Field) -> int:
        low, high = field.bounds(self.names)
        if low > high:
            raise Unmet(repr(field.declared), field.line)
        wanted, size = self.pinned(field), self.wish.size
        is_size = field.name == self.spec.size
        if is_size and size is not None:
            high = max(low, min(high, size))
            if self.featured:
                wanted = high
                low, high = field.bounds(self.names) if self.wish.sketch else (high, high)
        if wanted is None and field.name in self.facts.counts:
            wanted = self.count(field, low, high)
        checks = field.checks + field.hints
        if self.allowances:
            checks += self.within_allowances(field)
        if size is not None and self.size is None and not is_size and self.attempt % 4 < 3:
            self.names[self.spec.size or ""] = size  # So that the size variable has room for it.
            checks += self.decided_by(field, self.facts.size_checks)
        if field.name in self.facts.counts:
            checks += self.decided_by(field, self.facts.sum_checks)
        cell = self.filler.scalar(field, low, high, wanted, checks)
        if is_size:
            self.size = cell if self.size is None else max(self.size, cell)
        return cell

    def count(self, field: Field, low: int, high: int) -> int:
        """A length other than the size: small while the size is, and large when it is."""
        rng, scale, style = self.rng, self.scale, self.wish.counts
        tests = field.name in self.facts.test_counts
        if style == "least" or (style == "level" and tests):
            return max(low, min(high, log_uniform(rng, 1, 1 + self.attempt)))
        if style == "level":
            return max(low, min(high, scale))
        # How far the size is along its own range, from 0 to 1, by its logarithm.
        along = math.log(scale) / math.log(max(self.facts.sizes[1], scale, 2))
        reach = max(min(2 * scale + 2, 10**6), round(min(max(high, 1), 10**6) ** (along**2)))
        if tests:
            reach = rng.choice((1, 2, 3, 3, min(reach, 10**4)))
        elif not self.featured:
            reach = min(reach, max(4, 4 * reach // self.passes))
        if self.attempt % 4 == 3:  # Some specs need more, not less.
            reach = max(reach, self.attempt**2)
        else:
            reach >>= rng.randint(0, 2 * self.attempt)
        top = max(low, min(high, reach))
        if style == "uniform" or rng.random() < 0.4:
            return rng.randint(low, top)
        return rng.choice((top, max(low, min(top, scale)), log_uniform(rng, low, top)))

    def decided_by(self, field: Field, checks: Sequence[Check]) -> tuple[Check, ...]:
        return tuple(
            check
            for check in checks
            if field.name in (names := names_in(check.holds))
            and all(name in self.names or name == field.name for name in names)
        )

    def within_allowances(self, field: Field) -> tuple[Check, ...]:
        """Checks that leave room in each limited sum, if the later variables are at their least."""
        checks = []
        for of, names, most, check, least in self.allowances:
            if field.name in names and all(n in self.names or n in self.facts.least for n in names):
                self.names.update({n: self.facts.least[n] for n in names if n not in self.names})
                checks.append(check._replace(holds=Call("<=", (of, most))))
                if least is not None and len(names) == 1:
                    checks.append(check._replace(holds=Call(">=", (of, least))))
        return tuple(checks)

    def repeat(self, repeat: Repeat) -> list[Record]:
        times = count_of(repeat.times, self.names)
        if self.wish.sketch and not repeat.checks:
            times = min(times, 2)
        self.filler.effort.grow(4 * times, repeat.line)
        limits = [
            (total, limit, check)
            for total in repeat.totals
            for limit, check in sum_limits(repeat.checks, total, self.names)
        ]
        allowances, passes, featured = self.allowances, self.passes, self.featured
        outer_names = dict(self.names)
        running: Names = {}
        records: list[Record] = []
        plain = self.plain_fields(repeat) if times > LONG_REPEAT and not limits else ()
        quick = self.filler.rows(plain, times) if plain else iter(())
        self.passes *= max(times, 1)
        try:
            for left in reversed(range(times)):
                if limits:
                    self.names.clear()  # Or the allowances would see the pass before.
                    self.names.update(outer_names)
                    self.allowances = allowances + [
                        self.allowance(total.of, limit - running.get(total.name, 0), left, check)
                        for total, limit, check in limits
                    ]
                records.append((records and next(quick, None)) or self.one_pass(repeat))
                add_pass(repeat.totals, self.names, running)
                self.featured = False
        finally:
            self.names.clear()
            self.names.update(outer_names)
            self.allowances, self.passes, self.featured = allowances, passes, featured
        define_totals(repeat.totals, running, self.names)
        if broken := first_broken(repeat.checks, self.names):
            raise Unmet(repr(broken.text), broken.line)
        # Passes do not depend on each other, so the featured one may stand anywhere.
        place = self.rng.randrange(max(times, 1))
        return records[place:] + records[:place]

    def plain_fields(self, repeat: Repeat) -> tuple[Field, ...]:
        """The repeat's fields, if it is one line of integers on which nothing else depends."""
        line = repeat.body[0]
        if len(repeat.body) > 1 or not isinstance(line, Line):
            return ()
        special = {self.spec.size, *(name for each in self.allowances for name in each.names)}
        plain = (f.kind == "int" and not f.shape and f.name not in special for f in line.fields)
        return line.fields if all(plain) else ()

    def allowance(
        self, of: Expression, room: Number, later_passes: int, check: Check
    ) -> _Allowance:
        least = None
        if isinstance(check.holds, Call) and check.holds.operator == "==":
            if not later_passes:
                least = room
            elif of == self.spec.size and self.wish.size is not None:
                least = room - later_passes * self.wish.size
        most = room - later_passes * least_of(of, self.facts.least | self.names)
        return _Allowance(of, names_in(of), most, check, least)

    def one_pass(self, repeat: Repeat) -> Record:
        size, effort = self.size, self.filler.effort
        for _ in range(PASS_ATTEMPTS - 1):
            cells = effort.cells
            try:
                return self.body(repeat.body)
            except Unmet:
                effort.wasted += 20 + effort.cells - cells
                if effort.exhausted:
                    raise
                self.size, effort.cells = size, cells
                self.filler.tastes.clear()
                self.filler.shared = None
        return self.body(repeat.body)
