"""Drawing a repeat of one line a column at a time.

That is several times quicker than drawing its passes, and gives a column a pattern as arrays have.
"""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Container, Iterator, Sequence

from cpjudge.input_spec.draw.attempt import Attempt
from cpjudge.input_spec.draw.conditions import with_total
from cpjudge.input_spec.draw.mixed import UNIFORM, Distribution
from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.draw.sizes import SumLimit
from cpjudge.input_spec.expressions import Columns, Expression, Names, column_of, names_in
from cpjudge.input_spec.nodes import InputField, InputLine, OneOf, Repeat, Rule, add_passes
from cpjudge.input_spec.render import column_lines

_ROUNDS = 30  # How often the rows that break a condition are drawn again.
Form = Sequence[InputField]


def forms_of(repeat: Repeat, barred: Container[str | None]) -> list[Form]:
    """The fields of each form of the repeat's line. Only a `one_of` has several forms.

    It is empty unless the body is one line, no pass depends on its place, and no field has a
    barred name.
    """
    node = repeat.body[0]
    if len(repeat.body) > 1 or isinstance(node, Repeat) or repeat.within_line:
        return []
    if repeat.index_name or repeat.counter:
        return []
    lines = [node] if isinstance(node, InputLine) else node.options
    is_barred = any(field.name in barred for line in lines for field in line.fields)
    return [] if is_barred else [line.fields for line in lines]


def by_columns(
    draw: Attempt,
    repeat: Repeat,
    forms: list[Form],
    times: int,
    limits: Sequence[SumLimit],
    running: Names,
    planned: Columns,
) -> bytes | None:
    """The text of all the passes, or None if they cannot be drawn this way.

    The passes are added to `running`, which holds the repeat's totals so far. `planned` has
    the cells that would meet its rules.
    """
    if not _are_columns(repeat, [field for form in forms for field in form]):
        return None
    if repeat.rules and (limits or len(forms) > 1 or not _are_on_columns(repeat.rules, forms[0])):
        return None
    if not all(_is_free(limit.total.of, forms[0]) for limit in limits):
        return None
    try:
        if len(forms) > 1:
            # Each line's form is drawn as a number, in the pattern of the line's first word.
            kinds = draw.cells(forms[0][0]._replace(symbols=()), times, 0, len(forms) - 1)
            lines = [_lines(draw, form, kinds.count(number)) for number, form in enumerate(forms)]
            return b"".join([next(lines[kind]) for kind in kinds])
        if repeat.rules:
            columns = _ruled_columns(draw, forms[0], times, repeat.rules, planned)
        else:
            columns = _valid_columns(draw, forms[0], times)
        for limit in limits:
            _limit_sum(draw, forms[0], columns, limit)
        add_passes(repeat.totals, columns, times, draw.names, running)
    except ArithmeticError:
        return None
    return b"".join(column_lines(forms[0], list(columns.values())))


def _used_by(field: InputField) -> list[str]:
    """The names in the field's bounds and checks."""
    return names_in(field.low, field.high, *(check.holds for check in field.checks))


def _are_columns(repeat: Repeat, fields: list[InputField]) -> bool:
    """Whether each field is one plain value, and expressions can take its cells as its values."""
    used = set(names_in(*(total.of for total in repeat.totals))).union(*map(_used_by, fields))
    for field in fields:
        is_ruled = any(field.elements_name in rule.of for rule in repeat.rules)
        flags = field.flags - ({"distinct", "sorted"} if is_ruled else {"any decimals"})
        is_single = not field.shape or (field.kind == "text" and field.shape == (1,))
        if not is_single or field.kind == "length" or flags:
            return False
        needs_elements = field.elements_name in used if is_ruled else field.keeps_elements
        if field.totals or needs_elements or any(check.indices for check in field.checks):
            return False
        # A float's cell counts units of its last decimal, so it differs from the float's value.
        if field.decimals and (field.name in used or names_in(field.low, field.high)):
            return False
    return bool(fields) and not (repeat.totals and isinstance(repeat.body[0], OneOf))


def _names_of(rule: Rule) -> list[str]:
    """The field that each part of the rule names, or "" for a part that is more than a name."""
    return [part.strip("[]") if isinstance(part, str) else "" for part in rule.of]


def _are_on_columns(rules: Sequence[Rule], form: Form) -> bool:
    """Whether dropping rows of integers that come twice, and one sort, can meet the rules."""
    integers = {field.name for field in form if field.kind == "int"}
    are_plain = all(r.kind != "disjoint" and integers.issuperset(_names_of(r)) for r in rules)
    return are_plain and sum(rule.is_order for rule in rules) <= 1


def _ruled_columns(
    draw: Attempt, form: Form, count: int, rules: Sequence[Rule], planned: Columns
) -> Columns:
    """Draw `count` valid rows that meet the rules. Raises ArithmeticError if too few do."""
    names = [field.name for field in form]
    keys = {rule: operator.itemgetter(*map(names.index, _names_of(rule))) for rule in rules}
    rows: list[tuple[int, ...]] = []
    for retry in range(_ROUNDS):
        # The last few rows that are left take many draws to find.
        more = min((count - len(rows)) << retry, count)
        drawn = _columns(draw, form, more, evenly=retry > 0, given={} if retry else planned)
        rows += zip(*drawn.values(), strict=True)
        for rule, key in keys.items():
            if rule.kind != "sorted":
                rows = list(dict(zip(map(key, rows), rows, strict=True)).values())
        if len(rows) >= count:
            order = next((key for rule, key in keys.items() if rule.is_order), None)
            rows = sorted(rows[:count], key=order) if order else rows[:count]
            return dict(zip(names, map(list, zip(*rows, strict=True)), strict=True))
        draw.work.waste(more // 4)  # A row costs far less here than in a pass of its own.
    raise ArithmeticError("too few rows differ")


def _is_free(name: Expression, form: Form) -> bool:
    """Whether `name` is a field of the form whose cells no bound or check ties to its row."""
    own = {field.name for field in form}
    for field in form:
        ties = own.intersection(_used_by(field))
        if name in ties or (ties and field.name == name):
            return False
    return name in own


def _limit_sum(draw: Attempt, form: Form, columns: Columns, limit: SumLimit) -> None:
    """Change the column that the limit is on, so that its sum meets the limit."""
    field = next(field for field in form if field.name == limit.total.of)
    cells, (low, high) = columns[field.name], field.bounds(draw.names)
    least, goal = low * len(cells), min(math.floor(limit.most), high * len(cells))
    if least <= goal and (limit.is_exact or sum(cells) > goal):
        # Without this, the sum would always be brought exactly to its limit.
        if not limit.is_exact and draw.rng.random() < 0.5:
            goal = draw.rng.log_uniform(least, goal)
        columns[field.name] = with_total(draw.rng, field, limit.total, goal, cells, low, high)


def _lines(draw: Attempt, form: Form, count: int) -> Iterator[bytes]:
    """Draw `count` valid lines of this form."""
    texts = column_lines(form, list(_valid_columns(draw, form, count).values()))
    return iter(b"".join(texts).splitlines(keepends=True))


def _valid_columns(draw: Attempt, form: Form, count: int) -> Columns:
    """Draw rows until `count` of them are valid. Raises ArithmeticError if too few are."""
    valid: Columns = {field.name: [] for field in form}
    for retry in range(_ROUNDS):
        if not (missing := count - len(valid[form[0].name])):
            return valid
        # Each retry draws more spare rows, so that a few missing ones are likely to be found.
        # Later rounds draw evenly, since the pattern's values may be the ones that never fit.
        for name, cells in _columns(draw, form, missing + 8 * retry, retry > 1, given={}).items():
            valid[name] += cells[:missing]
    raise ArithmeticError("too few rows meet the conditions")


def _columns(draw: Attempt, form: Form, count: int, evenly: bool, given: Columns) -> Columns:
    """Draw `count` rows, and give the columns of those that are valid.

    A field whose bounds are the same in every row takes its cells from `given`, if it is there.
    """
    columns: Columns = {}

    def column(expression: Expression) -> list[int]:
        """The expression's value in each row that is left."""
        return list(column_of(expression, columns, draw.names, count))  # type: ignore[arg-type]

    def keep_rows(are_valid: list[int], *more: list[int]) -> int:
        """Drop the invalid rows from the columns and from `more`, and count the rest."""
        if all(are_valid):
            return len(are_valid)
        for cells in (*columns.values(), *more):
            cells[:] = itertools.compress(cells, are_valid)
        return len(list(filter(None, are_valid)))

    for field in form:
        if columns.keys().isdisjoint(names_in(field.low, field.high)):
            cells = given.get(field.name, [])[:count]
            columns[field.name] = cells or _column(draw, field, count, evenly)
            first_bounds = field.bounds(draw.names)
        else:
            lows, highs = column(field.low), column(field.high)
            if not {*map(type, lows), *map(type, highs)} <= {int}:
                raise ArithmeticError("a bound is no integer")
            count = keep_rows(list(map(operator.le, lows, highs)), lows, highs)
            distribution = UNIFORM if evenly else draw.distribution_of(field)
            columns[field.name] = _between(draw.rng, distribution, lows, highs)
            first_bounds = (lows[0], highs[0]) if count else (0, 0)
        if count and not evenly and (pinned := draw.pinned_cell(field, *first_bounds)) is not None:
            columns[field.name][0] = pinned
        for check in field.checks:
            count = keep_rows(column(check.holds))
    return columns


def _column(draw: Attempt, field: InputField, count: int, evenly: bool) -> list[int]:
    """Draw `count` cells for a field whose bounds are the same in every row."""
    low, high = field.bounds(draw.names)
    if low > high:
        raise ArithmeticError("the bounds allow no value")
    if low == high or not count:
        return [low] * count
    if evenly:
        return draw.rng.integers(low, high, count)
    cells = draw.cells(field, count, low, high)
    draw.mixer.earlier[field.name] = field, cells  # Later variables may copy these.
    return cells


def _between(rng: Rng, distribution: Distribution, lows: list[int], highs: list[int]) -> list[int]:
    """A value for each row, whose bounds differ from row to row."""
    widths = [high - low + 1 for low, high in zip(lows, highs, strict=True)]
    if distribution.kind == "uniform" or not widths:
        return list(map(operator.add, lows, rng.below_each(widths)))
    if distribution.kind in ("top", "bottom"):
        steps = map(operator.mod, rng.integers(0, distribution.width - 1, len(widths)), widths)
        is_top = distribution.kind == "top"
        return list(map(operator.sub, highs, steps) if is_top else map(operator.add, lows, steps))
    # Draw from the range of all the rows, and wrap each cell that misses its row's range into it.
    cells = distribution.values(rng, len(widths), min(lows), max(highs))
    return [
        cell if low <= cell < low + width else low + cell % width
        for cell, low, width in zip(cells, lows, widths, strict=True)
    ]
