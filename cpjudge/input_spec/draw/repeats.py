"""Drawing the passes of a repeat, so that they meet its rules and the limits on its sums."""

from __future__ import annotations

from collections.abc import Callable

from cpjudge.input_spec.check.rules import forget_optional
from cpjudge.input_spec.draw.arrays import draw_graph
from cpjudge.input_spec.draw.attempt import LARGE, MOST_CELLS, Attempt, DrawFailed, Room
from cpjudge.input_spec.draw.columns import Form, by_columns, forms_of
from cpjudge.input_spec.draw.conditions import first_broken, fit_flags
from cpjudge.input_spec.draw.rules import RuleKeeper
from cpjudge.input_spec.draw.scalars import draw_scalar
from cpjudge.input_spec.draw.sizes import SumLimit, sum_limits
from cpjudge.input_spec.expressions import Expression, Names, Operation, evaluate, names_in
from cpjudge.input_spec.nodes import (
    Condition,
    InputField,
    InputLine,
    Record,
    Repeat,
    add_pass,
    clamp,
    count_of,
    define_totals,
    fields_in,
)
from cpjudge.input_spec.render import column_lines, render_nodes

_TRIES = 12  # For each pass.
_LONG = 200  # A stored repeat of more passes than this is drawn by rows.


class RepeatDrawer:
    """Draws one repeat, and adds it to the `running` totals. Raises DrawFailed.

    `body` draws the lines of one pass.
    """

    def __init__(
        self, draw: Attempt, repeat: Repeat, running: Names, body: Callable[[], Record]
    ) -> None:
        self.draw = draw
        self.repeat = repeat
        self.running = running
        self.body = body
        self.limits = list(sum_limits(repeat, draw.names))
        times = count_of(repeat.times, draw.names)
        self.times = times  # How many passes are drawn. Two will do if only the size is wanted.
        if draw.plan.size_only and self.has_room():
            self.times = min(times, 2)
        draw.work.grow(4 * self.times, repeat.line)  # Each pass counts as four cells of work.
        self.rules = RuleKeeper(draw, repeat, times, self.times) if repeat.rules else None
        self.outer = draw.current  # What the repeats around this one ask of it.
        self.outer_names = dict(draw.names)
        self.least = draw.facts.least | draw.names  # Each name's value if drawn, else its least.

    def has_room(self) -> bool:
        """Whether it is plain, without drawing them all, that the passes can meet their checks."""
        repeat, facts = self.repeat, self.draw.facts
        if not repeat.checks:
            return True
        if self.times <= LARGE or len(self.limits) < len(repeat.checks) or repeat.rules:
            return False
        # Each limited sum must fit with its names at their least, and nothing may tie those names.
        numbers = (f for f in fields_in(repeat.body) if f.is_number and not f.checks)
        free = {f.name for f in numbers if not names_in(f.low, f.high)} - {self.draw.spec.size}
        return all(
            not limit.is_exact
            and free.issuperset(names_in(limit.total.of))
            and _always_rises(limit.total.of, facts.least)
            and self.times * limit.least_of_a_pass(facts.least) <= limit.most
            for limit in self.limits
        )

    def passes(self) -> list[Record]:
        """Draw all the passes: by columns, by rows or one by one, whichever applies first."""
        draw, repeat, outer = self.draw, self.repeat, self.outer
        # Only `draw_scalar` sees to the size and to the limited sums of outer repeats.
        barred = {draw.spec.size, *(name for room in outer.rooms for name in room.names)}
        # Under rules, only a search's long repeat is drawn by columns.
        may_be_columns = not self.rules or (self.times > _LONG and not draw.plan.is_stored)
        forms = forms_of(repeat, barred) if self.times and may_be_columns else []
        draw.current = outer._replace(
            times=outer.times * max(self.times, 1),
            is_rendered=outer.is_rendered or repeat.counter is not None,
        )
        text, columns, records = None, [], []
        try:
            # Each of these three ways gives its own bytes, and users have stored cases of each.
            if forms and not (draw.plan.is_stored and draw.plan.others == "mixed"):
                planned = self.rules.columns if self.rules else {}
                shared = self.times, self.limits, self.running, planned
                text = by_columns(draw, repeat, forms, *shared)
            if not text and len(forms) == 1 and self.is_long_list_of_integers(forms[0]):
                columns = self.by_rows(forms[0])
            elif not text:
                records = self.one_by_one()
        finally:
            draw.current = outer
            self.restore_outer_names()
        define_totals(repeat.totals, self.running, draw.names)
        if broken := first_broken(repeat.checks, draw.names):
            raise DrawFailed(repr(broken.text), broken.line)
        if text:
            return [Record({}, {}, text=text)]
        if self.rules:
            return self.rules.in_order(records)
        if repeat.index_name:
            return records
        # The passes do not depend on each other, so the main one may stand anywhere.
        place = draw.rng.randrange(max(self.times, 1))
        if columns:
            columns = [column[place:] + column[:place] for column in columns]
            return [Record({}, {}, text=b"".join(column_lines(forms[0], columns)))]
        return records[place:] + records[:place]

    def restore_outer_names(self) -> None:
        self.draw.names.clear()
        self.draw.names.update(self.outer_names)

    def one_by_one(self) -> list[Record]:
        """Draw each pass in turn, within what is left of each limited sum."""
        draw, repeat, records = self.draw, self.repeat, []
        # Once the limited sums are used up, `_passes_like` may draw all the other passes at once.
        may_hurry = draw.plan.others == "random" and self.outer.times == 1 and bool(self.limits)
        for number in range(1, self.times + 1):
            if self.limits or self.rules:
                self.restore_outer_names()
                rooms = (self.room(limit, self.times - number) for limit in self.limits)
                draw.current = draw.current._replace(rooms=(*self.outer.rooms, *rooms))
            if repeat.index_name:
                draw.names[repeat.index_name] = number
            records.append(self.one_pass())
            add_pass(repeat.totals, draw.names, self.running)
            if may_hurry and number > 1 and all(room.is_full for room in draw.current.rooms):
                may_hurry, left = False, self.times - number
                if rest := _passes_like(draw, repeat, records[-1], left):
                    add_pass(repeat.totals, draw.names, self.running, times=left)
                    return records + rest
        return records

    def room(self, limit: SumLimit, later_passes: int) -> Room:
        """What the next pass may add, if each later one is to add the least that it can."""
        of, size, text = limit.total.of, self.draw.plan.size, limit.check.text
        names, least = names_in(of), limit.least_of_a_pass(self.least)
        left = limit.most - self.running.get(limit.total.name, 0)
        most = left - later_passes * least
        comparisons = [Operation("<=", (of, most))]
        # To meet an exact sum, a pass must also add what the later ones cannot.
        if limit.is_exact and len(names) == 1 and not later_passes:
            comparisons.append(Operation(">=", (of, left)))
        elif limit.is_exact and of == self.draw.spec.size and size is not None:
            comparisons.append(Operation(">=", (of, left - later_passes * size)))
        checks = tuple(Condition(holds, text, limit.check.line) for holds in comparisons)
        # Which sizes can be drawn depends on the work that is wasted, so that must not change.
        is_full = most == least and _always_rises(of, self.least) and not self.draw.plan.size_only
        return Room(names, most, checks, is_full)

    def one_pass(self) -> Record:
        """The next pass. It is drawn again while it fails, but not for ever."""
        draw, rules, work = self.draw, self.rules, self.draw.work
        # These are put back after a try that fails.
        size, cells, was_spread = draw.size, work.cells, draw.is_spread
        tries, work_of_a_retry = _TRIES, 20
        if rules:
            draw.current = draw.current._replace(wanted=rules.wanted(), checks=rules.checks())
            tries += 20 + 5 * self.times  # With more passes, more tries repeat an earlier one.
            if not draw.plan.is_stored:  # A few rows that keep repeating have no values left.
                work_of_a_retry = clamp(80_000 // self.times, low=20, high=400)
        try:
            while True:
                try:
                    record = self.checked(self.body())
                    break
                except DrawFailed:
                    tries -= 1
                    if not tries:
                        raise
                    work.waste(work_of_a_retry + work.cells - cells)
                    if work.exhausted:
                        raise
                draw.size, work.cells = size, cells
                draw.mixer.choose_again()
                if rules:  # The widest choice of values is the likeliest to give a new row.
                    forget_optional(self.repeat.rules, draw.names)
                    draw.current, draw.is_spread = draw.current._replace(wanted={}), True
        finally:
            draw.is_spread = was_spread
        # Level passes are all as long as this, so an input that is too long can be refused now.
        is_level = draw.plan.counts == "level" and not draw.current.rooms
        if is_level and (work.cells - cells) * draw.current.times > MOST_CELLS:
            work.grow(MOST_CELLS, self.repeat.line)  # This raises DrawFailed.
        if draw.current.is_main:
            draw.current = draw.current._replace(is_main=False)
        return record

    def checked(self, record: Record) -> Record:
        """The pass, unless it would read as the end of its repeat or repeats an earlier one."""
        repeat = self.repeat
        if repeat.counter and render_nodes(repeat.body, record).partition(b"\n")[0] == repeat.until:
            raise DrawFailed("a line that differs from the end of its repeat", repeat.line)
        if self.rules:
            self.rules.add_pass()  # This raises DrawFailed if the pass repeats an earlier one.
        return record

    def is_long_list_of_integers(self, form: Form) -> bool:
        """Whether `by_rows` applies: there are many rows of integers, and no sum is limited."""
        are_integers = all(field.kind == "int" and not field.shape for field in form)
        return self.times > _LONG and are_integers and not (self.limits or self.rules)

    def by_rows(self, form: Form) -> list[list[int]]:
        """Draw rows of integers, and give their columns. A row that fails goes to `one_pass`."""
        # The first row goes to `one_pass` too, since it may be the main pass, which takes the pin.
        names, totals, width = self.draw.names, self.repeat.totals, len(form)
        cells = [cell for [cell] in self.one_pass().cells.values()]
        add_pass(totals, names, self.running)
        sources = [(field, self.source_of(field)) for field in form]
        for start in range(width, self.times * width, width):  # `cells` holds row after row.
            for field, next_cell in sources:
                try:
                    names[field.name] = cell = next_cell()
                except ArithmeticError:
                    break
                if field.checks and first_broken(field.checks, names):
                    break
                cells.append(cell)
            if len(cells) < start + width:
                cells[start:] = [cell for [cell] in self.one_pass().cells.values()]
            add_pass(totals, names, self.running)
        return [cells[place::width] for place in range(width)]

    def source_of(self, field: InputField) -> Callable[[], int]:
        """A function that draws the field's next cell. It may raise ArithmeticError."""
        rng, names, distribution = self.draw.rng, self.draw.names, self.draw.distribution_of(field)
        if not names_in(field.low, field.high):
            # The bounds are the same in every row, so all the cells are drawn now.
            return distribution.values(rng, self.times, *field.bounds(names)).pop

        def next_cell() -> int:
            low, high = field.bounds(names)
            if low > high:
                raise ArithmeticError("the bounds allow no value")
            return distribution.value(rng, low, high)

        return next_cell


def _always_rises(of: Expression, least: Names) -> bool:
    """Whether `of` grows with each name from its `least`, as `n + m` and a positive `n * m` do."""
    match of:
        case Operation("+", operands):
            return all(_always_rises(operand, least) for operand in operands)
        case Operation("*", operands):
            return all(_always_rises(o, least) and evaluate(o, least) > 0 for o in operands)
    return not isinstance(of, Operation) and all(name in least for name in names_in(of))


def _passes_like(draw: Attempt, repeat: Repeat, last: Record, times: int) -> list[Record] | None:
    """Draw so many more passes with the counts of the last. None if their counts might differ.

    Once a limited sum is used up, every count is at its least, so the passes can be drawn a
    variable at a time. The bytes are the same, since each variable has its own random numbers.
    """
    if repeat.rules or repeat.index_name or repeat.counter:
        return None
    if not all(isinstance(node, InputLine) for node in repeat.body):
        return None
    fields = [part for field in fields_in(repeat.body) for part in (field, field.weights) if part]
    fixed = {name for room in draw.current.rooms if room.is_full for name in room.names}
    free = [field for field in fields if field.name not in fixed]
    if any(_is_used(field, repeat, fields) for field in free) or not fixed <= last.cells.keys():
        return None
    records = [Record(dict(last.cells), {}) for _ in range(times)]
    for field in free:
        column = _column(draw, field, len(last.cells[field.name]), times)
        for record, cells in zip(records, column, strict=True):
            record.cells[field.name] = cells
    return records


def _is_used(field: InputField, repeat: Repeat, fields: list[InputField]) -> bool:
    """Whether a total, a bound, a length or a condition depends on the field's values."""
    expressions = [total.of for total in repeat.totals]
    for other in fields:
        expressions += [other.low, other.high, *other.shape, *filter(None, other.path)]
        expressions += [check.holds for check in other.checks + other.lookahead]
    return bool(field.totals) or field.keeps_elements or field.name in names_in(*expressions)


def _column(draw: Attempt, field: InputField, count: int, times: int) -> list[list[int]]:
    """Draw the field's `count` cells for each of `times` passes."""
    if field.kind == "graph":
        return [draw_graph(draw, field) for _ in range(times)]
    if not field.shape:
        return [[draw_scalar(draw, field)] for _ in range(times)]
    low, high = field.bounds(draw.names)
    draw.work.grow(count * times, field.line)
    column = [draw.cells(field, count, low, high) if count else [] for _ in range(times)]
    return [fit_flags(field.flags, cells, low, high) for cells in column] if field.flags else column
