"""Drawing long repeats of one line of integers, such as queries, without a record for each."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence

from cpjudge.input_spec.draw.conditions import first_broken
from cpjudge.input_spec.draw.fields import FieldDrawer
from cpjudge.input_spec.draw.values import random_values, value_drawer
from cpjudge.input_spec.expressions import Names, names_in
from cpjudge.input_spec.nodes import InputField, Record, Repeat, add_pass


def row_by_row(
    drawer: FieldDrawer,
    repeat: Repeat,
    fields: Sequence[InputField],
    times: int,
    running: Names,
    draw_pass: Callable[[], Record],
) -> list[list[int]]:
    """The columns. `draw_pass` gives the first row, and any that breaks a condition here."""
    names, totals, width = drawer.names, repeat.totals, len(fields)
    cells = [cell for [cell] in draw_pass().cells.values()]
    add_pass(totals, names, running)
    row_names = {field.name for field in fields}
    plans = [(f.name, _cell_drawer(drawer, f, times, row_names), f.checks) for f in fields]
    for start in range(width, times * width, width):
        for name, next_cell, checks in plans:
            try:
                names[name] = cell = next_cell()
            except (ArithmeticError, ValueError):
                pass
            else:
                cells.append(cell)
                if not (checks and first_broken(checks, names)):
                    continue
            cells[start:] = [cell for [cell] in draw_pass().cells.values()]
            break
        if totals:
            add_pass(totals, names, running)
    return [cells[place::width] for place in range(width)]


def _cell_drawer(
    drawer: FieldDrawer, field: InputField, times: int, row_names: set[str]
) -> Callable[[], int]:
    """The function raises ValueError or ArithmeticError where the bounds allow no value."""
    rng, names, distribution = drawer.rng, drawer.names, drawer.distribution_of(field)
    used = names_in(field.low, field.high)
    if not used:
        return random_values(rng, distribution, times, *field.bounds(names)).pop
    between = value_drawer(rng, distribution)
    if row_names.isdisjoint(used):
        return functools.partial(between, *field.bounds(names))

    def next_cell() -> int:
        low, high = field.bounds(names)
        if low > high:
            raise ValueError
        return between(low, high)

    return next_cell
