"""Drawing the many short tests that follow once a limited sum has been used up.

Every count in them is at its least, so they can be drawn a variable at a time. That gives the same
bytes as drawing them one by one, since each variable of a shape has its own random numbers.
"""

from __future__ import annotations

from cpjudge.input_spec.draw.arrays import draw_graph
from cpjudge.input_spec.draw.attempt import Attempt
from cpjudge.input_spec.draw.flags import fit_flags
from cpjudge.input_spec.draw.scalars import draw_scalar
from cpjudge.input_spec.expressions import names_in
from cpjudge.input_spec.nodes import InputField, InputLine, Record, Repeat, fields_in


def passes_like(draw: Attempt, repeat: Repeat, last: Record, times: int) -> list[Record] | None:
    """So many more passes with the counts of the last. None if their counts might differ."""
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
    """Whether anything depends on its values."""
    expressions = [total.of for total in repeat.totals]
    for other in fields:
        expressions += [other.low, other.high, *other.shape, *filter(None, other.path)]
        expressions += [check.holds for check in other.checks + other.lookahead]
    return bool(field.totals) or field.keeps_elements or field.name in names_in(*expressions)


def _column(draw: Attempt, field: InputField, count: int, times: int) -> list[list[int]]:
    if field.kind == "graph":
        return [draw_graph(draw, field) for _ in range(times)]
    if not field.shape:
        return [[draw_scalar(draw, field)] for _ in range(times)]
    low, high = field.bounds(draw.names)
    draw.work.grow(count * times, field.line)
    column = [draw.cells(field, count, low, high) if count else [] for _ in range(times)]
    return [fit_flags(field.flags, cells, low, high) for cells in column] if field.flags else column
