"""Drawing an array, a string, a grid or a graph so that it meets its flags and requirements."""

from __future__ import annotations

import math
from collections.abc import Sequence

from cpjudge.input_spec.draw.attempt import Attempt, DrawFailed
from cpjudge.input_spec.draw.conditions import first_broken, with_total
from cpjudge.input_spec.draw.elements import ElementFixer
from cpjudge.input_spec.draw.flags import fit_flags
from cpjudge.input_spec.draw.graphs import GraphDrawer
from cpjudge.input_spec.draw.scalars import allowed_cell
from cpjudge.input_spec.expressions import Total, names_in
from cpjudge.input_spec.nodes import Condition, InputField, Record, count_of
from cpjudge.input_spec.render import rows_key

_SWEEPS = 8  # How often an array's elements are fixed before it is given up.


def draw_graph(draw: Attempt, field: InputField) -> list[int]:
    """The ends of each edge in turn. Raises DrawFailed."""
    vertices, edges = (count_of(length, draw.names) for length in field.shape)
    draw.work.grow(edges, field.line)
    word, path = draw.word_of(field), field.path_ends(draw.names) if vertices else []
    rng = draw.rng if word == "mixed" else draw.rng_of(field)
    graph = GraphDrawer(rng, field.flags, vertices, edges, path)
    if not graph.is_possible():
        raise DrawFailed(repr(field.declared), field.line)
    return graph.random(uniform=draw.is_spread) if word == "mixed" else graph.named(word)


def draw_array(draw: Attempt, field: InputField, record: Record) -> None:
    """Put its cells in the record, and define its names. Raises DrawFailed."""
    shape = [count_of(length, draw.names) for length in field.shape]
    count = math.prod(shape)
    draw.work.grow(max(count, shape[0]), field.line)
    if field.is_block:
        record.cells[rows_key(field)] = shape[:1]
    low, high = field.bounds(draw.names)
    if high - low + 1 < (count if "distinct" in field.flags else min(count, 1)):
        raise DrawFailed(repr(field.declared), field.line)
    cells = draw.cells(field, count, low, high) if count else []
    pinned = draw.pinned_cell(field, low, high)
    if cells and pinned is not None:
        cells[draw.rng.randrange(count)] = pinned
    cells = _repaired(draw, field, cells, low, high)
    record.cells[field.name] = draw.latest_array = cells
    draw.mixer.earlier[field.name] = field, cells


def _repaired(draw: Attempt, field: InputField, cells: list[int], low: int, high: int) -> list[int]:
    """The cells, changed until they meet the field's flags and checks."""
    checks = field.checks + field.lookahead
    for _ in range(1 + 2 * len(field.totals) + (_SWEEPS if field.keeps_elements else 0)):
        cells = fit_flags(field.flags, cells, low, high)
        field.define(cells, draw.names)
        if not (broken := first_broken(checks, draw.names)):
            return cells
        totals = [t for t in field.totals if t.name in broken.names and t.function != "len"]
        if field.elements_name in broken.names:
            fixer = ElementFixer(draw, field, checks)
            if not fixer.sweep():
                draw.work.waste(10 * fixer.tries)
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
    figure = field._replace(name=total.name)
    if total.function == "sum":
        least, most = least * len(cells), most * len(cells)
    elif total.function == "count":
        least, most, figure = 0, len(cells), figure._replace(decimals=0)
    checks = [check for check in checks if total.name in names_in(check.holds)]
    goal = allowed_cell(draw, figure, least, most, field.total_of(total, cells), checks)
    if draw.rng.random() < 0.5:  # Otherwise `sum(a) <= k` would nearly always give exactly k.
        goal = allowed_cell(draw, figure, least, most, draw.rng.log_uniform(least, most), checks)
    return goal
