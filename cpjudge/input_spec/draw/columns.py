"""Drawing a repeat of one line a column at a time, for a search.

It is several times quicker than drawing rows, and lets a column have a structure as arrays do.
"""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Iterator, Sequence

from cpjudge.input_spec.draw import structures
from cpjudge.input_spec.draw.conditions import SumLimit, is_equation, with_total
from cpjudge.input_spec.draw.fields import FieldDrawer
from cpjudge.input_spec.draw.graphs import GraphDrawer
from cpjudge.input_spec.draw.values import UNIFORM, log_uniform, random_values
from cpjudge.input_spec.expressions import Columns, Expression, Names, column_of, names_in
from cpjudge.input_spec.nodes import FOLDS, InputField, InputLine, OneOf, Repeat, add_to_total
from cpjudge.input_spec.render import column_lines

ROUNDS = 30  # How often the rows that break a condition are drawn again.
Form = Sequence[InputField]


def forms_of(repeat: Repeat, barred: set[str | None]) -> list[Form]:
    """The fields of each form of the repeat's line, if they can be drawn as columns."""
    node = repeat.body[0]
    if len(repeat.body) > 1 or isinstance(node, Repeat) or repeat.within_line:
        return []
    if repeat.rules or repeat.index_name or repeat.counter:
        return []
    lines = [node] if isinstance(node, InputLine) else node.options
    fields = [field for line in lines for field in line.fields]
    used = names_in(
        *(total.of for total in repeat.totals),
        *(part for f in fields for part in (f.low, f.high, *(check.holds for check in f.checks))),
    )
    for field in fields:
        is_single = not field.shape or (field.kind == "text" and field.shape == (1,))
        if not is_single or field.kind == "length" or field.name in barred:
            return []
        if field.totals or field.keeps_elements or field.flags - {"any decimals"}:
            return []
        if field.decimals and (field.name in used or names_in(field.low, field.high)):
            return []
        if any(check.indices for check in field.checks):
            return []
    if not fields or (repeat.totals and isinstance(node, OneOf)):
        return []
    return [line.fields for line in lines]


def by_columns(
    drawer: FieldDrawer,
    repeat: Repeat,
    forms: list[Form],
    times: int,
    limits: Sequence[SumLimit],
    running: Names,
) -> bytes | None:
    """The text of all the passes, or None if their conditions are too hard to meet this way."""
    if not all(_is_free(total.of, forms[0]) for total, _, _ in limits):
        return None
    try:
        if len(forms) == 1:
            columns = _valid_columns(drawer, forms[0], times)
            for limit in limits:
                _limit_sum(drawer, forms[0], columns, limit)
            figures = [
                FOLDS[total.function](column_of(total.of, columns, drawer.names, times))
                for total in repeat.totals
            ]
            for total, figure in zip(repeat.totals, figures, strict=True):
                add_to_total(total, figure, running)
            return b"".join(column_lines(forms[0], list(columns.values())))
        kinds = drawer.forms(forms[0][0], len(forms), times)
        lines = [_lines(drawer, form, kinds.count(number)) for number, form in enumerate(forms)]
    except ArithmeticError:
        return None
    return b"".join(map(next, map(lines.__getitem__, kinds)))


def _is_free(name: Expression, form: Form) -> bool:
    """Whether it names a field that is tied to no other in its row."""
    own = {field.name for field in form}
    for field in form:
        ties = own.intersection(names_in(field.low, field.high, *(c.holds for c in field.checks)))
        if name in ties or (ties and field.name == name):
            return False
    return name in own


def _limit_sum(drawer: FieldDrawer, form: Form, columns: Columns, limit: SumLimit) -> None:
    total, most, check = limit
    field = next(field for field in form if field.name == total.of)
    cells, (low, high) = columns[field.name], field.bounds(drawer.names)
    least, goal = low * len(cells), min(math.floor(most), high * len(cells))
    is_exact = is_equation(check)
    if least <= goal and (is_exact or sum(cells) > goal):
        if not is_exact and drawer.rng.random() < 0.5:
            goal = log_uniform(drawer.rng, least, goal)
        columns[field.name] = with_total(drawer.rng, field, total, goal, cells, low, high)


def _lines(drawer: FieldDrawer, form: Form, count: int) -> Iterator[bytes]:
    texts = column_lines(form, list(_valid_columns(drawer, form, count).values()))
    return itertools.chain.from_iterable(text.splitlines(keepends=True) for text in texts)


def _valid_columns(drawer: FieldDrawer, form: Form, count: int) -> Columns:
    """Raises ArithmeticError."""
    valid: Columns = {field.name: [] for field in form}
    for attempt in range(ROUNDS):
        if not (missing := count - len(valid[form[0].name])):
            return valid
        # Later rounds draw evenly, since the chosen values may be the ones that never fit.
        drawn = _columns(drawer, form, missing + 8 * attempt, evenly=attempt > 1)
        for name, cells in drawn.items():
            valid[name] += cells[:missing]
    raise ArithmeticError("too few rows meet the conditions")


def _columns(drawer: FieldDrawer, form: Form, count: int, evenly: bool) -> Columns:
    """Those of `count` rows that are valid."""
    names = drawer.names
    columns: Columns = {}
    planned = {} if evenly else _edges(drawer, form, count)

    def keep(truths: list[bool]) -> int:
        if not all(truths):
            for each in (columns, planned):
                each.update({n: list(itertools.compress(c, truths)) for n, c in each.items()})
        return sum(truths)

    for field in form:
        if columns.keys().isdisjoint(names_in(field.low, field.high)):
            low, high = field.bounds(names)
            if low > high:
                raise ArithmeticError("the bounds allow no value")
            cells = planned.get(field.name) or _column(drawer, field, count, low, high, evenly)
        else:
            lows, highs = (
                list(column_of(bound, columns, names, count)) for bound in (field.low, field.high)
            )
            if not {*map(type, lows), *map(type, highs)} <= {int}:
                raise ArithmeticError("a bound is no integer")
            truths = list(map(operator.le, lows, highs))
            count = keep(truths)
            ends: list[list[int]] = [list(itertools.compress(e, truths)) for e in (lows, highs)]  # type: ignore[arg-type]
            cells = _between(drawer, field, ends[0], ends[1], evenly)
        columns[field.name] = cells
        for check in field.checks:
            count = keep(list(map(bool, column_of(check.holds, columns, names, count))))
    return columns


def _edges(drawer: FieldDrawer, form: Form, count: int) -> Columns:
    """Two neighbours that both go up to an earlier number are often the ends of an edge."""
    rng = drawer.rng
    for tail, head in itertools.pairwise(form if drawer.style != "plain" else ()):
        tops = names_in(tail.high)
        is_pair = (tail.low, tail.high) == (head.low, head.high) and tail.low in (0, 1)
        if is_pair and tops and all(top not in {f.name for f in form} for top in tops):
            low, high = tail.bounds(drawer.names)
            flags = frozenset({"directed", "no loops"})
            graph = GraphDrawer(rng, flags, high - low + 1, count, [])
            if graph.is_possible() and rng.random() < 0.6:
                ends = [end + low - 1 for end in graph.draw(False, rng.random() < 0.7)]
                return {tail.name: ends[::2], head.name: ends[1::2]}
    return {}


def _column(
    drawer: FieldDrawer, field: InputField, count: int, low: int, high: int, evenly: bool
) -> list[int]:
    if low == high or not count:
        return [low] * count
    if evenly:
        return drawer.rng.integers(low, high, count)
    cells = drawer.cells(field, count, low, high)
    drawer.earlier[field.name] = field, cells
    return cells


def _between(
    drawer: FieldDrawer, field: InputField, lows: list[int], highs: list[int], evenly: bool
) -> list[int]:
    """A value for each row, whose bounds differ from row to row."""
    rng = drawer.rng
    distribution = UNIFORM if evenly else drawer.distribution_of(field)
    widths = [high - low + 1 for low, high in zip(lows, highs, strict=True)]
    if distribution.kind == "uniform" or not widths:
        return list(map(operator.add, lows, rng.below_each(widths)))
    if distribution.kind in ("top", "bottom"):
        steps = map(operator.mod, rng.integers(0, distribution.width - 1, len(widths)), widths)
        is_top = distribution.kind == "top"
        return list(map(operator.sub, highs, steps) if is_top else map(operator.add, lows, steps))
    cells = random_values(rng, distribution, len(widths), min(lows), max(highs))
    if drawer.style == "structured" and rng.random() < 0.3:  # This nests ranges.
        cells = structures.related_array(rng, lows, len(lows), min(lows), max(highs))
    return [
        cell if low <= cell < low + width else low + cell % width
        for cell, low, width in zip(cells, lows, widths, strict=True)
    ]
