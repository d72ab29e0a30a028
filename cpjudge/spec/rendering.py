"""Writing a record as the bytes of an input."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from cpjudge.spec.nodes import Field, Line, Node, Record, Repeat, Spec


def rows_key(field: Field) -> str:
    """Where a record keeps how many rows a matrix or grid has."""
    return f"{field.name}.rows"


def render(spec: Spec, record: Record) -> bytes:
    lines: list[str] = []
    _add_lines(spec.body, record, lines)
    lines.append("")
    return "\n".join(lines).encode()


def _add_lines(nodes: Sequence[Node], record: Record, lines: list[str]) -> None:
    for node in nodes:
        if not isinstance(node, Line):
            for child in record.children[node.key]:
                body = node.body if isinstance(node, Repeat) else [node.options[child.option]]
                _add_lines(body, child, lines)
        elif node.fields[0].is_block:
            lines.extend(_block(node.fields[0], record))
        else:
            parts = [_row(f, record.cells[f.name]) for f in node.fields if f.kind != "length"]
            lines.append(" ".join(filter(None, parts)))


def _block(field: Field, record: Record) -> Iterator[str]:
    cells = record.cells[field.name]
    if field.kind != "graph":
        [rows] = record.cells[rows_key(field)]
        width = len(cells) // max(rows, 1)
        return (_row(field, cells[row * width : (row + 1) * width]) for row in range(rows))
    if field.weights:
        return map("{} {} {}".format, cells[::2], cells[1::2], record.cells[field.weights.name])
    return map("{} {}".format, cells[::2], cells[1::2])


def _row(field: Field, cells: list[int]) -> str:
    if field.symbols:
        gap = b"" if field.kind == "text" else b" "
        return gap.join([field.symbols[cell] for cell in cells]).decode()
    if field.decimals:
        return " ".join([_decimal(field, cell) for cell in cells])
    return " ".join(map(str, cells))


def _decimal(field: Field, cell: int) -> str:
    whole, part = divmod(abs(cell), 10**field.decimals)
    digits = str(part).zfill(field.decimals)
    if "any decimals" in field.flags:
        digits = digits.rstrip("0") or "0"
    return f"{'-' * (cell < 0)}{whole}.{digits}"
