"""Checking an input against its spec, in one pass and with little memory."""

from __future__ import annotations

import contextlib
import io
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, BinaryIO

from cpjudge.blob import Blob
from cpjudge.input_spec.check.rules import RuleChecker, forget_optional, keys_of
from cpjudge.input_spec.check.tokens import InvalidInput, Tokens, quoted
from cpjudge.input_spec.check.values import (
    ArrayChecker,
    BadCell,
    letter_cells,
    out_of_range,
    to_cells,
)
from cpjudge.input_spec.expressions import Names, evaluate, subscripts_in
from cpjudge.input_spec.nodes import (
    Condition,
    Elements,
    InputField,
    InputLine,
    Node,
    OneOf,
    Record,
    Repeat,
    Spec,
    add_pass,
    count_of,
    define_totals,
    shown_number,
)

# Is called with each batch of a field's cells, and the bounds that held for them.
CellListener = Callable[[InputField, Sequence[int], int, int], None]

COLUMNS_FROM = 32  # A repeat with this many passes is faster to check by columns.
MOST_EMPTY = 10**6  # A record holds no more passes or rows than this that take no room.


def validate(spec: Spec, data: Blob, listener: CellListener | None = None) -> int | None:
    """The input's size, or None if the spec has no size variable. Raises InvalidInput."""
    if data.path is None:
        return _InputReader(spec, io.BytesIO(data.read()), listener).read(None)
    with open(data.path, "rb") as file:
        return _InputReader(spec, file, listener).read(None)


def read_record(spec: Spec, data: bytes) -> Record:
    """Every value of the input. Raises InvalidInput or TooLong."""
    record = Record({}, {})
    _InputReader(spec, io.BytesIO(data), None).read(record)
    return record


class TooLong(Exception):
    """A short input claims more empty lines than a record can hold."""


class _InputReader:
    """Methods put what they read in `record`, if there is one."""

    __slots__ = ("listener", "names", "size", "spec", "tokens")

    def __init__(self, spec: Spec, lines: BinaryIO, listener: CellListener | None) -> None:
        self.spec = spec
        self.tokens = Tokens(lines)
        self.listener = listener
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

    def invalid(self, message: str, field: InputField | None = None) -> InvalidInput:
        return InvalidInput(
            self.tokens.line or 1, message + (f" ({field.declared})" if field else "")
        )

    def body(self, nodes: Sequence[Node], record: Record | None) -> None:
        for node in nodes:
            if isinstance(node, InputLine):
                if node.is_block:
                    self.block(node.fields[0], record)
                else:
                    if node.starts:
                        self.tokens.next_line()
                    self.line(node, record)
            elif isinstance(node, Repeat):
                self.repeat(node, record)
            else:
                self.choice(node, record)

    def repeat(self, repeat: Repeat, record: Record | None) -> None:
        names, tokens = self.names, self.tokens
        running: Names = {}
        passes = record.children.setdefault(repeat.key, []) if record else None
        checkers = [RuleChecker(rule) for rule in repeat.rules]
        forget_optional(repeat.rules, names)
        done = 0
        times = repeat.counter.bounds(names)[1] if repeat.counter else count_of(repeat.times, names)
        if times >= COLUMNS_FROM and passes is None and not self.listener:
            from cpjudge.input_spec.check.rows import skip_valid_passes

            done = skip_valid_passes(repeat, times, self.spec.size, tokens, names, running)
        while self.goes_on(repeat, done, times):
            done += 1
            if passes is not None:
                passes.append(Record({}, {}))
            if repeat.index_name:
                names[repeat.index_name] = done
            before = tokens.line
            self.body(repeat.body, passes[-1] if passes else None)
            add_pass(repeat.totals, names, running)
            for checker, key in zip(checkers, keys_of(repeat.rules, names), strict=True):
                if key is not None:
                    checker.add(key, before + (not repeat.within_line))
            if tokens.ended or (before == tokens.line and not repeat.within_line):
                # This pass read nothing, so the rest, however many, are the same.
                if repeat.counter:
                    times = done
                elif passes is None and not (repeat.index_name or checkers):
                    add_pass(repeat.totals, names, running, times=times - done)
                    break
                elif times - done > MOST_EMPTY:
                    raise self.invalid("the input ends too soon") if passes is None else TooLong()
        for checker in checkers:
            checker.finish()
        if repeat.counter:
            self.accept(repeat.counter, done, *repeat.counter.bounds(names), record)
        define_totals(repeat.totals, running, names)
        self.require(repeat.checks)

    def goes_on(self, repeat: Repeat, done: int, most: int) -> bool:
        if not repeat.counter:
            return done < most
        if self.tokens.skip_last_line(repeat.until):
            return False
        if done < most and not self.tokens.at_end():
            return True
        self.tokens.line += 1
        last = f"the line {quoted(repeat.until)}" if repeat.until else "the end of the input"
        raise self.invalid(f"{last} should be here, after {done} repeats", repeat.counter)

    def choice(self, choice: OneOf, record: Record | None) -> None:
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

    def line(self, line: InputLine, record: Record | None) -> None:
        for field in line.fields:
            if "spaces" in field.flags:
                self.tokens.join_rest()
            if field.shape:
                self.array(field, record)
            elif "passes" not in field.flags:  # That count is known only after its repeat.
                self.scalar(field, record)
            if field.checks:
                self.require(field.checks)
        if line.ends:
            self.end_line(line.fields[-1] if line.fields else None)

    def end_line(self, last: InputField | None) -> None:
        if extra := self.tokens.peek():
            after = last.name if last else "its strings"
            raise self.invalid(
                f"the line should end after {after}, but {quoted(extra)} follows", last
            )

    def scalar(self, field: InputField, record: Record | None) -> None:
        token = self.tokens.peek()
        low, high = field.bounds(self.names)
        cell: Any
        if field.kind == "length":
            cell = len(token)
            if "tokens" in field.flags:
                cell = max(self.tokens.count_left() - field.later_tokens, 0)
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
        self.tokens.at += field.kind != "length"
        self.accept(field, cell, low, high, record)

    def accept(
        self, field: InputField, cell: int, low: int, high: int, record: Record | None
    ) -> None:
        if not low <= cell <= high:
            raise self.invalid(f"{field.name} {out_of_range(field, cell, low, high)}", field)
        self.names[field.name] = field.value_of(cell) if field.decimals else cell
        if field.keeps_elements:
            field.define([cell], self.names)
        if field.name == self.spec.size and (self.size is None or cell > self.size):
            self.size = cell
        if record or self.listener:
            self.note(field, [cell], low, high, record)

    def note(
        self, field: InputField, cells: Sequence[int], low: int, high: int, record: Record | None
    ) -> None:
        if record:
            kept = map(round, cells) if field.decimals else cells
            record.cells.setdefault(field.name, []).extend(kept)
        if self.listener and cells:
            self.listener(field, cells, low, high)

    def array(self, field: InputField, record: Record | None) -> None:
        """An array or string within the current line, or a matrix or grid on the next ones."""
        shape = [count_of(length, self.names) for length in field.shape]
        low, high = field.bounds(self.names)
        run = (
            ArrayChecker(field, math.prod(shape), low, high)
            if field.flags or field.totals
            else None
        )
        if field.keeps_elements:
            self.names[field.elements_name] = Elements(field, [], self.names)
        if record:
            record.cells[field.name] = []
        if len(shape) == 1:
            self.row(field, field.name, shape[0], low, high, run, record)
        for number in range(shape[0] if len(shape) == 2 else 0):
            self.tokens.next_line()
            self.row(field, f"{field.name}[{number + 1}]", shape[1], low, high, run, record)
            self.end_line(field)
            if self.tokens.ended:
                if record and shape[0] > MOST_EMPTY:
                    raise TooLong
                break
        if run and (complaint := run.finish(self.names)):
            raise self.invalid(f"{field.name} {complaint}", field)

    def row(
        self,
        field: InputField,
        name: str,
        length: int,
        low: int,
        high: int,
        run: ArrayChecker | None,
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
            if field.keeps_elements:
                self.names[field.elements_name].cells += cells
            if record or self.listener:
                self.note(field, cells, low, high, record)
            done += len(cells)

    def block(self, field: InputField, record: Record | None) -> None:
        if field.kind != "graph":
            self.array(field, record)
            return self.require(field.checks)
        from cpjudge.input_spec.check.graphs import read_edges

        batches = read_edges(field, self.tokens, self.names)
        for tails, heads, weights in itertools.chain([([], [], [])], batches):
            if record:
                ends = itertools.chain.from_iterable(zip(tails, heads, strict=True))
                record.cells.setdefault(field.name, []).extend(ends)
            if field.weights:
                self.note(field.weights, weights, *field.weights.bounds(self.names), record)

    def require(self, checks: Sequence[Condition]) -> None:
        for check in checks:
            if not check.is_met(self.names):
                if check.exceptions != (0, 0):
                    count = sum(1 for _ in check.failures(self.names))
                    raise self.invalid(f"the count is {count}, but the spec requires {check.text}")
                values = " and ".join(dict.fromkeys(self.values_in(check)))
                raise self.invalid(f"{values}, but the spec requires {check.text}")

    def values_in(self, check: Condition) -> Iterator[str]:
        names = self.names
        for name, *subscripts in subscripts_in(check.holds):
            with contextlib.suppress(ArithmeticError):
                array, at = names[str(name)], [evaluate(part, names) for part in subscripts]
                value = array.at(*at)
                shown = quoted(bytes([value])) if array.letters else shown_number(value)
                yield f"{array.field.name}{''.join(f'[{part}]' for part in at)} is {shown}"
        for name in check.names:
            if not name.startswith("["):
                yield f"{name} is {shown_number(names[name])}"
