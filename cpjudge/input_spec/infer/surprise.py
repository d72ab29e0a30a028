"""The part of a layout's cost that shows only once it has read its values."""

from __future__ import annotations

import re

from cpjudge.input_spec.infer.layout import Kinds, Line, Loop, Node, Table, is_tag
from cpjudge.input_spec.infer.moves import State, cost_of_singles

_NUMBERS_AND_WORDS = 5  # In one variable.
# A text with numbers in it, or that starts with one of a few words, has some form of its own.
_TEXT_WITH_NUMBERS = 12
_TEXT_WITH_FEW_STARTS = 8
_ROWS_THAT_ARE_NO_EDGES = 1.5
_KINDS_BY_CHANCE = 4
_KINDS_OF_ONE_WIDTH = 20
_NO_KINDS = 50


def cost_of_values(state: State, node: Node, table: Table) -> float:
    """The table holds what the node has read, after this state."""
    if isinstance(node, Loop) and isinstance(kinds := node.body[0], Kinds):
        return _cost_of_kinds(table.rows[kinds], table.widths[kinds], len(state.nodes) > 1)
    cost: float = sum(
        _cost_of_text(values) if token.is_text else _cost_of_mixing(values)
        for token, values in table.values.items()
    )
    if isinstance(node, Loop) and len(node.body) == 1 and not _are_edges(state, node, table):
        cost += _ROWS_THAT_ARE_NO_EDGES
    return cost


def _cost_of_mixing(values: list[bytes]) -> int:
    is_mixed = len({value[-1:].isdigit() for value in values}) > 1
    return _NUMBERS_AND_WORDS if is_mixed else 0


def _cost_of_text(lines: list[bytes]) -> int:
    with_numbers = [line for line in lines if re.search(rb" -?\d+( |$)", line)]
    cost = _TEXT_WITH_NUMBERS if 3 * len(with_numbers) >= len(lines) else 0
    if len(lines) > 3 and len({line.split()[0] for line in lines}) <= 3:
        cost += _TEXT_WITH_FEW_STARTS
    return cost


def _cost_of_kinds(rows: list[list[bytes]], widths: dict[bytes, int], follows_data: bool) -> float:
    """`widths` has that of each kind of row, by its first token."""
    if len(widths) < 2 or not all(map(is_tag, widths)):
        return _NO_KINDS
    width = max(widths.values())
    cost = cost_of_singles(width)
    are_few, are_numbers = len(rows) < 2 * len(widths), any(map(bytes.isdigit, widths))
    if min(widths.values()) < width:
        cost += _ROWS_THAT_ARE_NO_EDGES + len(widths)
        return cost + _KINDS_BY_CHANCE if are_few and are_numbers else cost
    # Lines of one width are told apart only if a few kinds stand before other, varied values.
    are_kinds = not are_numbers or b"".join(sorted(widths)) in (b"01", b"12", b"012", b"123")
    is_varied = len({token for row in rows for token in row[1:]}) > len(widths) + 1
    if not (are_kinds and is_varied and width > 2) or are_few:
        return cost + _KINDS_OF_ONE_WIDTH
    return cost - 0.5 if follows_data else cost + 1  # Queries usually follow their data.


def _are_edges(state: State, loop: Loop, table: Table) -> bool:
    """Whether each row starts with two numbers up to an earlier one, which counts vertices."""
    [line], count = loop.body, loop.count
    if not (isinstance(line, Line) and len(line.tokens) > 1 and line.has_one_width):
        return False
    ends = table.values[line.tokens[0]] + table.values[line.tokens[1]]
    if not count.tokens or not all(end.isdigit() and len(end) < 9 for end in ends):
        return False
    variables, top = state.variables(), max(map(int, ends))
    earlier = variables[: variables.index(count.tokens[0])]
    for vertices in count.tokens if count.text == "{0} - 1" else earlier:
        sizes = [cursor.numbers[vertices] for cursor in state.cursors]
        if top <= max(sizes) and min(sizes) <= 4 * top:
            return True
    return False
