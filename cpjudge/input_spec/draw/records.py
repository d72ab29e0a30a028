"""One attempt at drawing a whole input."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple, cast

from cpjudge.input_spec.check.rules import forget_optional
from cpjudge.input_spec.draw.columns import by_columns, forms_of
from cpjudge.input_spec.draw.conditions import SumLimit, first_broken, is_equation, sum_limits
from cpjudge.input_spec.draw.fields import DrawFailed, FieldDrawer, WorkCounter
from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.draw.rows import row_by_row
from cpjudge.input_spec.draw.rules import RulePlan
from cpjudge.input_spec.draw.sizes import facts_of, least_of, size_is_length
from cpjudge.input_spec.draw.values import UNIFORM, Distribution, Style, log_uniform, pick
from cpjudge.input_spec.expressions import Expression, Names, Number, Operation, evaluate, names_in
from cpjudge.input_spec.nodes import (
    Condition,
    InputField,
    InputLine,
    Node,
    OneOf,
    Record,
    Repeat,
    Spec,
    add_pass,
    clamp,
    count_of,
    define_totals,
    fields_in,
    integer_forms,
)
from cpjudge.input_spec.render import integer_lines, render_nodes

PASS_ATTEMPTS = 12
LONG_REPEAT = 200
LARGE = 1000
_STYLES = {"plain": 5, "extreme": 2, "structured": 3}
# Extremes overflow only in large inputs, and few of those fit in a search.
_LARGE_STYLES = {"plain": 3, "extreme": 4, "structured": 3}


class Pin(NamedTuple):
    """A variable that should be at one of its bounds at least once."""

    field: InputField
    end: Literal["low", "high"]

    def matches(self, field: InputField) -> bool:
        return (self.field.name, self.field.line) == (field.name, field.line)


class DrawOptions(NamedTuple):
    size: int | None = None
    distribution: Distribution | None = None  # If None, each variable gets a random one.
    counts: Literal["varied", "uniform", "level", "least"] = "varied"
    pin: Pin | None = None
    size_only: bool = False  # Only find a size that works, and leave most values out.
    stored: bool = True  # Whether the same seed must give the same input in every release.


class _SumRoom(NamedTuple):
    """What one pass may add to a sum that a requirement limits."""

    of: Expression
    names: list[str]  # Those in `of`.
    most: Number
    check: Condition
    least: Number | None  # Set when the sum must come out exactly.


class RecordDrawer:
    """Later attempts pick smaller counts, so that a spec with tight limits still gives an input."""

    def __init__(
        self, spec: Spec, rng: Rng, options: DrawOptions, attempt: int, work: WorkCounter
    ) -> None:
        self.spec = spec
        self.rng = rng
        self.options = options
        self.attempt = attempt
        self.facts = facts_of(spec)
        self.names: Names = {}
        distribution = options.distribution if attempt < 20 else None
        style: Style = "stored" if options.stored else "plain"
        if not (options.stored or distribution) and attempt < 4:
            style = cast(Style, pick(rng, _LARGE_STYLES if (options.size or 0) >= 100 else _STYLES))
        self.fields = FieldDrawer(rng, distribution, self.names, work, style)
        is_large = (options.size or 0) >= LARGE and size_is_length(spec)
        if is_large and style != "extreme" and rng.random() < 0.4:
            self.fields.shared = UNIFORM  # Slow programs often need many different values.
        self.sum_rooms: list[_SumRoom] = []
        self.planned: dict[str, int] = {}  # The cells that a RulePlan wants in the current pass.
        self.plan_checks: list[Condition] = []
        self.spread = False  # Whether a pass is being drawn again because it repeated another.
        self.passes = 1  # How many times the current field comes in the input.
        self.main_pass = True  # One pass of each repeat gets the wanted size and the pin.
        self.renders = False  # Whether the current pass is compared with the line that ends it.
        self.size: int | None = None  # The greatest so far.
        # What the other counts are measured against.
        self.scale = max(1, log_uniform(rng, 1, 100) if options.size is None else options.size)

    def draw(self) -> Record:
        """Raises DrawFailed or ArithmeticError."""
        record = self.body(self.spec.body)
        if self.spec.size and self.size is None:
            self.size = 0
        wanted = self.options.size
        if self.spec.size and wanted not in (None, self.size) and not self.options.size_only:
            raise DrawFailed(f"the size {wanted}", self.spec.line)
        return record

    def body(self, nodes: Sequence[Node], option: int = 0) -> Record:
        record = Record({}, {}, option)
        for node in nodes:
            if isinstance(node, InputLine):
                for field in node.fields:
                    self.field(field, record)
            elif isinstance(node, Repeat):
                record.children[node.key] = self.repeat(node)
            else:
                number = self.form(node)
                record.children[node.key] = [self.body([node.options[number]], number)]
        return record

    def form(self, choice: OneOf) -> int:
        wanted = [i for i, form in enumerate(choice.options) if self.wanted_in(form)]
        return self.rng.choice(wanted or range(len(choice.options)))

    def wanted_in(self, line: InputLine) -> bool:
        pin, size = self.options.pin, self.spec.size
        wanted = (f.name == size or (pin and pin.matches(f)) for f in line.fields)
        return self.main_pass and any(wanted)

    def pinned(self, field: InputField) -> int | None:
        pin = self.options.pin
        if pin and self.main_pass and pin.matches(field):
            return field.bounds(self.names)[pin.end == "high"]
        return None

    def field(self, field: InputField, record: Record) -> None:
        if not field.shape:
            record.cells[field.name] = cells = [self.scalar(field)]
            if field.keeps_elements:
                field.define(cells, self.names)
        elif field.totals or field.keeps_elements or self.renders or not self.options.size_only:
            for part in filter(None, (field, field.weights)):
                self.fields.array(part, record, self.pinned(part))

    def scalar(self, field: InputField) -> int:
        low, high = field.bounds(self.names)
        if low > high:
            raise DrawFailed(repr(field.declared), field.line)
        wanted, size = self.pinned(field), self.options.size
        is_size = field.name == self.spec.size
        if is_size and size is not None:
            high = clamp(size, low, high)
            if self.main_pass:
                wanted = high
                low, high = field.bounds(self.names) if self.options.size_only else (high, high)
        if wanted is None and field.name in self.facts.counts:
            wanted = self.count(field, low, high)
        if wanted is None and field.name in self.planned:
            wanted = clamp(self.planned[field.name], low, high)
        checks = field.checks + field.lookahead
        if self.plan_checks:
            checks += self.decided_by(field, self.plan_checks)
        if self.sum_rooms:
            checks += self.within_sum_rooms(field)
        if size is not None and self.size is None and not is_size and self.attempt % 4 < 3:
            self.names[self.spec.size or ""] = size  # The wanted size must stay possible.
            checks += self.decided_by(field, self.facts.size_checks)
        if field.name in self.facts.counts:
            checks += self.decided_by(field, self.facts.sum_checks)
        cell = self.fields.scalar(field, low, high, wanted, checks)
        if is_size:
            self.size = cell if self.size is None else max(self.size, cell)
        return cell

    def count(self, field: InputField, low: int, high: int) -> int:
        """A length other than the size: small while the size is, and large when it is."""
        rng, scale, style = self.rng, self.scale, self.options.counts
        tests = field.name in self.facts.test_counts
        if self.spread:
            return rng.randint(low, clamp(low + 20, low, high))
        if style == "least" or (style == "level" and tests):
            return clamp(log_uniform(rng, 1, 1 + self.attempt), low, high)
        if style == "level":
            return clamp(scale, low, high)
        # How far the size is along its own range, from 0 to 1, by its logarithm.
        along = math.log(scale) / math.log(max(self.facts.sizes[1], scale, 2))
        reach = max(min(2 * scale + 2, 10**6), round(min(max(high, 1), 10**6) ** (along**2)))
        if tests:
            reach = rng.choice((1, 2, 3, 3, min(reach, 10**4)))
        elif not self.main_pass:
            reach = min(reach, max(4, 4 * reach // self.passes))
        if self.attempt % 4 == 3:  # Some specs need greater counts, so some retries try those.
            reach = max(reach, self.attempt**2)
        else:
            reach >>= rng.randint(0, 2 * self.attempt)
        top = clamp(reach, low, high)
        if self.fields.style == "extreme" and not tests:
            # These are the edges of a path, of a chain of diamonds, and of layers of two.
            near = (scale - 1, scale - 1, scale, 4 * scale // 3, 2 * scale, top)
            return clamp(rng.choice(near), low, top)
        if style == "uniform" or rng.random() < 0.4:
            return rng.randint(low, top)
        return rng.choice((top, clamp(scale, low, top), log_uniform(rng, low, top)))

    def decided_by(self, field: InputField, checks: Sequence[Condition]) -> tuple[Condition, ...]:
        return tuple(
            check
            for check in checks
            if field.name in (names := names_in(check.holds))
            and all(name in self.names or name == field.name for name in names)
        )

    def within_sum_rooms(self, field: InputField) -> tuple[Condition, ...]:
        """Checks that leave room in each limited sum, if the later variables are at their least."""
        checks = []
        for of, names, most, check, least in self.sum_rooms:
            if field.name in names and all(n in self.names or n in self.facts.least for n in names):
                self.names.update({n: self.facts.least[n] for n in names if n not in self.names})
                checks.append(check._replace(holds=Operation("<=", (of, most))))
                if least is not None and len(names) == 1:
                    checks.append(check._replace(holds=Operation(">=", (of, least))))
        return tuple(checks)

    def repeat(self, repeat: Repeat) -> list[Record]:
        times = count_of(repeat.times, self.names)
        limits = [
            (total, limit, check)
            for total in repeat.totals
            for limit, check in sum_limits(repeat.checks, total, self.names)
        ]
        whole = not self.options.size_only or not self.has_room(repeat, times, limits)
        self.fields.work.grow(4 * (times if whole else min(times, 2)), repeat.line)
        plan = RulePlan(self.fields, repeat, times, whole) if repeat.rules else None
        times = times if whole else min(times, 2)
        outer = self.planned, self.plan_checks, self.renders
        self.renders |= repeat.counter is not None
        sum_rooms, passes, main_pass = self.sum_rooms, self.passes, self.main_pass
        outer_names = dict(self.names)
        running: Names = {}
        records: list[Record] = []
        columns: list[list[int]] = []
        barred = {self.spec.size, *(name for room in sum_rooms for name in room.names)}
        text = self.columns_text(repeat, times, barred, limits, running)
        is_long = times > LONG_REPEAT and not (limits or text)
        forms = integer_forms(repeat, barred) if is_long else []

        def draw_pass() -> Record:
            record = self.draw_pass(repeat, plan)
            self.main_pass = False
            return record

        self.passes *= max(times, 1)
        try:
            if forms and not isinstance(repeat.body[0], OneOf):
                columns = row_by_row(self.fields, repeat, forms[0], times, running, draw_pass)
            for left in reversed(range(0 if columns or text else times)):
                if limits or plan:
                    self.names.clear()  # Forget the values of the pass before.
                    self.names.update(outer_names)
                    self.sum_rooms = sum_rooms + [
                        self.sum_room(total.of, limit - running.get(total.name, 0), left, check)
                        for total, limit, check in limits
                    ]
                if repeat.index_name:
                    self.names[repeat.index_name] = times - left
                records.append(draw_pass())
                add_pass(repeat.totals, self.names, running)
        finally:
            self.names.clear()
            self.names.update(outer_names)
            self.sum_rooms, self.passes, self.main_pass = sum_rooms, passes, main_pass
            self.planned, self.plan_checks, self.renders = outer
        define_totals(repeat.totals, running, self.names)
        if broken := first_broken(repeat.checks, self.names):
            raise DrawFailed(repr(broken.text), broken.line)
        if text:
            return [Record({}, {}, text=text)]
        if plan or repeat.index_name:
            return plan.in_order(records) if plan else records
        # Passes do not depend on each other, so the main pass may stand anywhere.
        place = self.rng.randrange(max(times, 1))
        if columns:
            lines = integer_lines([column[place:] + column[:place] for column in columns])
            return [Record({}, {}, text=b"".join(lines))]
        return records[place:] + records[:place]

    def has_room(self, repeat: Repeat, times: int, limits: list[SumLimit]) -> bool:
        """Whether it is plain, without drawing them all, that the passes can meet their checks."""
        if not repeat.checks:
            return True
        if times <= LARGE or len(limits) < len(repeat.checks) or repeat.rules:
            return False
        free = {f.name: f for f in fields_in(repeat.body) if f.is_number and not f.checks}
        for total, limit, check in limits:
            field = free.get(total.of) if isinstance(total.of, str) else None
            if not field or field.name == self.spec.size or names_in(field.low, field.high):
                return False
            if is_equation(check) or times * evaluate(field.low, {}) > limit:
                return False
        return True

    def columns_text(
        self,
        repeat: Repeat,
        times: int,
        barred: set[str | None],
        limits: list[SumLimit],
        running: Names,
    ) -> bytes | None:
        """All the passes at once, where that is quicker or gives them a structure."""
        style = self.fields.style
        if style == "stored" or times <= (LONG_REPEAT if style == "plain" else 2):
            return None
        forms = forms_of(repeat, barred)
        return by_columns(self.fields, repeat, forms, times, limits, running) if forms else None

    def sum_room(
        self, of: Expression, room: Number, later_passes: int, check: Condition
    ) -> _SumRoom:
        least = None
        if is_equation(check):
            if not later_passes:
                least = room
            elif of == self.spec.size and self.options.size is not None:
                least = room - later_passes * self.options.size
        most = room - later_passes * least_of(of, self.facts.least | self.names)
        return _SumRoom(of, names_in(of), most, check, least)

    def draw_pass(self, repeat: Repeat, plan: RulePlan | None) -> Record:
        size, work, spread = self.size, self.fields.work, self.spread
        chosen = self.fields.distribution
        if plan:
            self.planned, self.plan_checks = plan.wanted(), plan.checks()
        left, cost = PASS_ATTEMPTS + (20 + 5 * plan.times if plan else 0), 20
        if plan and not self.options.stored:
            # A few rows that keep repeating have used up their values. A search should move on.
            cost = clamp(80_000 // max(plan.times, 1), 20, 400)
        try:
            while True:
                cells = work.cells
                try:
                    return self.checked(repeat, plan, self.body(repeat.body))
                except DrawFailed:
                    if not (left := left - 1):
                        raise
                    work.wasted += cost + work.cells - cells
                    if work.exhausted:
                        raise
                self.size, work.cells = size, cells
                if plan:  # The widest choice of values is the likeliest to give a new row.
                    forget_optional(repeat.rules, self.names)
                    self.planned, self.spread, self.fields.distribution = {}, True, UNIFORM
                self.fields.distributions.clear()
                self.fields.shared = None
        finally:
            if self.spread != spread:
                self.spread, self.fields.distribution = spread, chosen
                self.fields.distributions.clear()

    def checked(self, repeat: Repeat, plan: RulePlan | None, record: Record) -> Record:
        """The pass, unless it would read as the end of its repeat or repeats an earlier one."""
        if repeat.counter and render_nodes(repeat.body, record).partition(b"\n")[0] == repeat.until:
            raise DrawFailed("a line that differs from the end of its repeat", repeat.line)
        if plan:
            plan.add_pass()
        return record
