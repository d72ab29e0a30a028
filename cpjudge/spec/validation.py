"""Checking an input against its spec, in one pass and with little memory."""

from __future__ import annotations

import io
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from cpjudge.blob import Blob
from cpjudge.spec.cells import BadCell, Run, letter_cells, out_of_range, to_cells
from cpjudge.spec.expressions import Names, evaluate, names_in
from cpjudge.spec.nodes import (
    Check,
    Choice,
    Field,
    Line,
    Node,
    Record,
    Repeat,
    Spec,
    add_pass,
    count_of,
    define_totals,
    shown_number,
)
from cpjudge.spec.tokens import InvalidInput, Tokens, quoted

# Told of a field's cells, a batch at a time, with the bounds that held for them.
Watcher = Callable[[Field, Sequence[int], int, int], None]

COLUMNS_FROM = 32  # Passes of a repeat, from which checking it by columns pays.


def validate(spec: Spec, data: Blob, watcher: Watcher | None = None) -> int | None:
    """The input's size, or None if the spec has no size variable. Raises InvalidInput."""
    if data.path is None:
        return _Reader(spec, io.BytesIO(data.read()), watcher).read(None)
    with open(data.path, "rb") as file:
        return _Reader(spec, file, watcher).read(None)


def read_record(spec: Spec, data: bytes) -> Record:
    """Every value of the input. Raises InvalidInput."""
    record = Record({}, {})
    _Reader(spec, io.BytesIO(data), None).read(record)
    return record


class _Reader:
    """Methods put what they read in `record`, if there is one."""

    __slots__ = ("names", "size", "spec", "tokens", "watcher")

    def __init__(self, spec: Spec, lines: Iterator[bytes], watcher: Watcher | None) -> None:
        self.spec = spec
        self.tokens = Tokens(lines)
        self.watcher = watcher
        self.names: Names = {}
        self.size: int | None = None

    def read(self, record: Record | None) -> int | None:
        try:
            self.body(self.spec.body, record)
        except ArithmeticError as error:
            reason = "it divides by zero" if isinstance(error, ZeroDivisionError) else error
            raise self.invalid(f"the spec cannot be worked out for this input: {reason}") from None
        if not self.tokens.only_blanks_follow():
            raise self.invalid("the spec ends before this line, so the input should too")
        return 0 if self.size is None and self.spec.size else self.size

    def invalid(self, message: str, field: Field | None = None) -> InvalidInput:
        return InvalidInput(
            self.tokens.line or 1, message + (f" ({field.declared})" if field else "")
        )

    def body(self, nodes: Sequence[Node], record: Record | None) -> None:
        for node in nodes:
            if isinstance(node, Line):
                if len(node.fields[0].shape) == 2:
                    self.block(node.fields[0], record)
                else:
                    self.tokens.next_line()
                    self.line(node, record)
            elif isinstance(node, Repeat):
                self.repeat(node, record)
            else:
                self.choice(node, record)

    def repeat(self, repeat: Repeat, record: Record | None) -> None:
        left = count_of(repeat.times, self.names)
        running: Names = {}
        passes = record.children.setdefault(repeat.key, []) if record else None
        if left >= COLUMNS_FROM and passes is None and not self.watcher:
            from cpjudge.spec.columns import skip_valid_passes

            left -= skip_valid_passes(
                repeat, left, self.spec.size, self.tokens, self.names, running
            )
        for _ in range(left):
            if passes is not None:
                passes.append(Record({}, {}))
            before = self.tokens.line
            self.body(repeat.body, passes[-1] if passes else None)
            add_pass(repeat.totals, self.names, running)
            if (
                passes is None
                and not repeat.totals
                and (self.tokens.ended or before == self.tokens.line)
            ):
                break  # This pass read nothing, so the rest, however many, are the same.
        define_totals(repeat.totals, running, self.names)
        self.require(repeat.checks)

    def choice(self, choice: Choice, record: Record | None) -> None:
        self.tokens.next_line()
        first = self.tokens.peek()
        for number, option in enumerate(choice.options):
            if first in option.fields[0].symbols:
                child = None
                if record:
                    child = Record({}, {}, number)
                    record.children[choice.key] = [child]
                return self.line(option, child)
        words = [word.decode() for option in choice.options for word in option.fields[0].symbols]
        raise self.invalid(
            f"{choice.options[0].fields[0].name} is {quoted(first) if first else 'missing'}, "
            f"but must be one of {', '.join(words)}"
        )

    def line(self, line: Line, record: Record | None) -> None:
        for field in line.fields:
            if field.shape:
                self.array(field, record)
            else:
                self.scalar(field, record)
            if field.checks:
                self.require(field.checks)
        self.end_line(line.fields[-1])

    def end_line(self, last: Field) -> None:
        if extra := self.tokens.peek():
            raise self.invalid(
                f"the line should end after {last.name}, but {quoted(extra)} follows", last
            )

    def scalar(self, field: Field, record: Record | None) -> None:
        token = self.tokens.peek()
        low, high = field.bounds(self.names)
        cell: Any
        if field.kind == "length":
            cell = len(token)
        elif field.kind == "int" and token.isdigit() and len(token) < 100:
            cell = int(token)
        elif not token:
            where = "input" if self.tokens.ended else "line"
            raise self.invalid(f"the {where} ends where {field.name} should be", field)
        else:
            try:
                [cell] = to_cells(field, [token], low, high)
            except BadCell as bad:
                raise self.invalid(f"{field.name} {bad.complaint}", field) from None
        if not low <= cell <= high:
            raise self.invalid(f"{field.name} {out_of_range(field, cell, low, high)}", field)
        self.tokens.at += field.kind != "length"
        self.names[field.name] = field.value_of(cell) if field.decimals else cell
        if field.name == self.spec.size and (self.size is None or cell > self.size):
            self.size = cell
        if record or self.watcher:
            self.note(field, [cell], low, high, record)

    def note(
        self, field: Field, cells: Sequence[int], low: int, high: int, record: Record | None
    ) -> None:
        if record:
            kept = map(round, cells) if field.decimals else cells
            record.cells.setdefault(field.name, []).extend(kept)
        if self.watcher and cells:
            self.watcher(field, cells, low, high)

    def array(self, field: Field, record: Record | None) -> None:
        """An array or string within the current line, or a matrix or grid on the next ones."""
        shape = [count_of(length, self.names) for length in field.shape]
        low, high = field.bounds(self.names)
        run = Run(field, math.prod(shape), low, high) if field.flags or field.totals else None
        if record:
            record.cells[field.name] = []
        if len(shape) == 1:
            self.row(field, field.name, shape[0], low, high, run, record)
        for number in range(shape[0] if len(shape) == 2 else 0):
            self.tokens.next_line()
            self.row(field, f"{field.name}[{number + 1}]", shape[1], low, high, run, record)
            self.end_line(field)
            if self.tokens.ended:
                break
        if run and (complaint := run.finish(self.names)):
            raise self.invalid(f"{field.name} {complaint}", field)

    def row(
        self,
        field: Field,
        name: str,
        length: int,
        low: int,
        high: int,
        run: Run | None,
        record: Record | None,
    ) -> None:
        done = 0
        cells: Sequence[int]
        while done < length:
            try:
                if field.kind == "text":
                    cells = letter_cells(field, b"".join(self.tokens.take(1)))
                    complete = len(cells) == length
                else:
                    cells = to_cells(field, self.tokens.take(length - done), low, high)
                    complete = bool(cells)
                if not complete:
                    unit = "character" if field.kind == "text" else "value"
                    found = f"{done + len(cells)} {unit}{'s' * (done + len(cells) != 1)}"
                    raise self.invalid(f"{name} has {found}, but must have {length}", field)
                if run:
                    run.add(cells)
            except BadCell as bad:
                raise self.invalid(
                    f"{name}[{done + bad.place + 1}] {bad.complaint}", field
                ) from None
            if record or self.watcher:
                self.note(field, cells, low, high, record)
            done += len(cells)

    def block(self, field: Field, record: Record | None) -> None:
        if field.kind != "graph":
            self.array(field, record)
            return self.require(field.checks)
        from cpjudge.spec.edges import read_edges

        batches = read_edges(field, self.tokens, self.names)
        for tails, heads, weights in itertools.chain([([], [], [])], batches):
            if record:
                ends = itertools.chain.from_iterable(zip(tails, heads, strict=True))
                record.cells.setdefault(field.name, []).extend(ends)
            if field.weights:
                self.note(field.weights, weights, *field.weights.bounds(self.names), record)

    def require(self, checks: Sequence[Check]) -> None:
        for check in checks:
            if not evaluate(check.holds, self.names):
                values = (f"{n} is {shown_number(self.names[n])}" for n in names_in(check.holds))
                raise self.invalid(f"{' and '.join(values)}, but the spec requires {check.text}")
