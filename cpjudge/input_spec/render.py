"""Writing a record as the bytes of an input."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from cpjudge.input_spec.nodes import InputField, InputLine, Node, Record, Repeat, Spec, in_batches

BATCH = 4096  # Values that are written at once. Joining millions takes much memory.


def rows_key(field: InputField) -> str:
    """Where a record keeps how many rows a matrix or grid has."""
    return f"{field.name}.rows"


def render(spec: Spec, record: Record) -> bytes:
    return render_nodes(spec.body, record)


def render_nodes(nodes: Sequence[Node], record: Record) -> bytes:
    lines: list[bytes] = []
    _add_lines(nodes, record, lines)
    return b"".join(lines)


def column_lines(fields: Sequence[InputField], columns: Sequence[list[int]]) -> Iterator[bytes]:
    """A line for each row of the fields' columns, many lines at a time."""
    form = b" ".join(b"%d" if _is_integer(field) else b"%b" for field in fields) + b"\n"
    for start in range(0, len(columns[0]), BATCH):
        rows = min(BATCH, len(columns[0]) - start)
        # The columns are interleaved, so that one `%` formats all the rows of the batch.
        values: list[object] = [0] * (rows * len(fields))
        for place, (field, column) in enumerate(zip(fields, columns, strict=True)):
            cells = column[start : start + rows]
            values[place :: len(fields)] = cells if _is_integer(field) else _tokens(field, cells)
        yield form * rows % tuple(values)


def _is_integer(field: InputField) -> bool:
    return not (field.symbols or field.decimals)


def _tokens(field: InputField, cells: Iterable[int]) -> Iterator[bytes]:
    """The text of each cell of a field that holds letters, words or floats."""
    if field.symbols:
        return map(field.symbols.__getitem__, cells)
    return (_decimal(field, cell) for cell in cells)


def _add_lines(nodes: Sequence[Node], record: Record, lines: list[bytes]) -> None:
    """Append the text of the nodes to `lines`. A line that is in parts takes several items."""
    if record.text:
        return lines.append(record.text)
    for node in nodes:
        if isinstance(node, Repeat):
            for child in record.children[node.key]:
                _add_lines(node.body, child, lines)
            if node.until:
                lines.append(node.until + b"\n")
        elif not isinstance(node, InputLine):  # It is a OneOf.
            [child] = record.children[node.key]
            _add_lines([node.options[child.option]], child, lines)
        elif node.is_block:
            lines.extend(_block(node.fields[0], record))
        else:
            parts = [_row(f, record.cells[f.name]) for f in node.fields if f.kind != "length"]
            text = b" ".join(filter(None, parts))
            # A space goes between this part and any earlier text on the same line.
            if text and not node.starts and lines and not lines[-1].endswith(b"\n"):
                text = b" " + text
            if text or node.ends:
                lines.append(text + b"\n" if node.ends else text)


def _block(field: InputField, record: Record) -> Iterator[bytes]:
    """The lines of a graph, a matrix or a grid."""
    cells = record.cells[field.name]
    if field.kind == "graph":
        # Cells number the vertices from 1, even if the input counts from 0.
        if not field.first_vertex:
            cells = [cell - 1 for cell in cells]
        columns = [cells[::2], cells[1::2]]
        if field.weights:
            columns.append(record.cells[field.weights.name])
        return column_lines([field] * len(columns), columns)
    [rows] = record.cells[rows_key(field)]
    width = len(cells) // max(rows, 1)
    return (_row(field, cells[r * width : (r + 1) * width]) + b"\n" for r in range(rows))


def _row(field: InputField, cells: list[int]) -> bytes:
    """The cells as the text of one line, without a newline."""
    separator = b"" if field.kind == "text" else b" "
    if len(cells) > BATCH:
        return separator.join([_row(field, batch) for batch in in_batches(cells, BATCH)])
    if not _is_integer(field):
        return separator.join(_tokens(field, cells))
    return (b"%d " * len(cells) % tuple(cells))[:-1]


def _decimal(field: InputField, cell: int) -> bytes:
    """A float's text. Its cell counts units of the last decimal."""
    whole, part = divmod(abs(cell), 10**field.decimals)
    digits = str(part).zfill(field.decimals)
    if "any decimals" in field.flags:
        digits = digits.rstrip("0") or "0"
    return f"{'-' if cell < 0 else ''}{whole}.{digits}".encode()
