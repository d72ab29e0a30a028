"""Checking an input against its spec, as it is read and with little memory."""

from __future__ import annotations

import io
import itertools
from collections.abc import Callable, Sequence
from typing import Any, BinaryIO

from cpjudge.blob import Blob
from cpjudge.input_spec.check.arrays import read_array
from cpjudge.input_spec.check.rules import RuleChecker, complaint_about, forget_optional, keys_of
from cpjudge.input_spec.check.tokens import (
    BadCell,
    InvalidInput,
    Tokens,
    out_of_range,
    quoted,
    to_cell,
)
from cpjudge.input_spec.expressions import Names
from cpjudge.input_spec.nodes import (
    Condition,
    InputField,
    InputLine,
    OneOf,
    Record,
    Repeat,
    Spec,
    add_pass,
    count_of,
)
from cpjudge.input_spec.walk import Walk

# Is called with each batch of a field's cells, and the bounds that held for them.
CellListener = Callable[[InputField, Sequence[int], int, int], None]

COLUMNS_FROM = 32  # A repeat with this many passes is faster to check by columns.
MOST_EMPTY = 10**6  # A record holds no more passes or rows than this that take no room.


class TooLong(Exception):
    """A short input claims more empty lines than a record can hold."""


def validate(spec: Spec, data: Blob, listener: CellListener | None = None) -> int | None:
    """The input's size, or None if the spec has no size variable. Raises InvalidInput."""
    with open(data.path, "rb") if data.path else io.BytesIO(data.read()) as file:
        reader = _Reader(spec, file, listener, keeps_values=False)
        reader.read()
    return (reader.size or 0) if spec.size else None


def is_valid(spec: Spec, data: bytes) -> bool:
    try:
        validate(spec, Blob(data))
    except InvalidInput:
        return False
    return True


def read_record(spec: Spec, data: bytes) -> Record:
    """Every value of the input. Raises InvalidInput or TooLong."""
    return _Reader(spec, io.BytesIO(data), None, keeps_values=True).read()


class _Reader(Walk):
    """Reads one input and checks it. Unless it `keeps_values`, its records hold no cells."""

    def __init__(
        self, spec: Spec, file: BinaryIO, listener: CellListener | None, keeps_values: bool
    ) -> None:
        super().__init__()
        self.spec = spec
        self.tokens = Tokens(file)
        self.listener = listener
        self.keeps_values = keeps_values
        self.wants_values = keeps_values or listener is not None
        self.size: int | None = None  # The greatest so far.

    def read(self) -> Record:
        tokens = self.tokens
        try:
            record = self.body(self.spec.body, Record({}, {}))
        except ArithmeticError as error:
            why = "it divides by zero" if isinstance(error, ZeroDivisionError) else error
            raise tokens.invalid(f"the spec cannot be worked out for this input: {why}") from None
        if not tokens.only_blanks_follow():
            raise tokens.invalid("the spec ends before this line, so the input should too")
        return record

    def repeat(self, repeat: Repeat, record: Record) -> None:
        super().repeat(repeat, record)
        self.check_conditions(repeat.checks)

    def passes(self, repeat: Repeat, record: Record, running: Names) -> list[Record]:
        """Read each pass, and check the repeat's rules. Gives records only if it keeps values."""
        names, tokens = self.names, self.tokens
        passes = []
        checkers = [RuleChecker(rule) for rule in repeat.rules]
        forget_optional(repeat.rules, names)
        # A repeat has a `counter` if the input gives no count. `times` is then the most allowed.
        times = repeat.counter.bounds(names)[1] if repeat.counter else count_of(repeat.times, names)
        done = self.skip_by_columns(repeat, times, running)
        while self.goes_on(repeat, done, times):
            done += 1
            before = tokens.line
            if self.keeps_values:
                passes.append(self.one_pass(repeat, done, Record({}, {}), running))
            else:
                self.one_pass(repeat, done, record, running)
            # This is the line on which the pass began.
            first_line = before if repeat.within_line else before + 1
            if checkers:
                for checker, key in zip(checkers, keys_of(repeat.rules, names), strict=True):
                    if key is not None:
                        checker.add(key, first_line)
            if tokens.ended or tokens.line < first_line:
                # This pass read nothing, so the rest, however many, are the same.
                if repeat.counter:
                    times = done  # `goes_on` now ends the repeat, or refuses the input.
                elif not (self.keeps_values or repeat.index_name or checkers):
                    # Nothing needs the other passes one by one, so they are added all at once.
                    add_pass(repeat.totals, names, running, times=times - done)
                    break
                elif times - done > MOST_EMPTY:
                    too_soon = tokens.invalid("the input ends too soon")
                    raise TooLong if self.keeps_values else too_soon
        for checker in checkers:
            checker.finish()
        if repeat.counter:
            self.accept(repeat.counter, done, record)
        return passes

    def skip_by_columns(self, repeat: Repeat, times: int, running: Names) -> int:
        """Read the passes of a long repeat while they are plainly valid, and count them."""
        if times < COLUMNS_FROM or self.wants_values:
            return 0
        from cpjudge.input_spec.check.columns import valid_batches

        done = 0
        for count, columns in valid_batches(repeat, times, self.tokens, self.names, running):
            done += count
            if self.spec.size in columns:
                self.note_size(max(columns[self.spec.size]))
        return done

    def goes_on(self, repeat: Repeat, done: int, most: int) -> bool:
        """Whether another pass follows. A repeat with no count may stop short of `most` passes."""
        tokens = self.tokens
        if not repeat.counter:
            return done < most
        if tokens.skip_last_line(repeat.until):
            return False
        if done < most and not tokens.at_end():
            return True
        tokens.line += 1  # The fault is on the line after the last pass.
        last = f"the line {quoted(repeat.until)}" if repeat.until else "the end of the input"
        raise tokens.invalid(f"{last} should be here, after {done} repeats", repeat.counter)

    def form(self, choice: OneOf, record: Record) -> Record:
        """Start the next line, and pick the form that its first token names."""
        self.tokens.next_line()
        first = self.tokens.peek()
        for number, option in enumerate(choice.options):
            if first in option.fields[0].symbols:
                return Record({}, {}, number)
        words = [word.decode() for option in choice.options for word in option.fields[0].symbols]
        raise self.tokens.invalid(
            f"{choice.options[0].fields[0].name} is {quoted(first) if first else 'missing'}, "
            f"but must be one of {', '.join(words)}"
        )

    def line(self, line: InputLine, record: Record) -> None:
        if line.is_block:  # It starts and ends its own lines.
            return self.field(line.fields[0], record)
        if line.starts:
            self.tokens.next_line()
        for field in line.fields:
            self.field(field, record)
        if line.ends:
            self.tokens.end_line(line.fields[-1] if line.fields else None)

    def field(self, field: InputField, record: Record) -> None:
        """Read and check one field, and then the conditions that it completes."""
        if "spaces" in field.flags:
            self.tokens.join_rest()
        if field.kind == "graph":
            self.graph(field, record)
        elif field.shape:
            self.array(field, record)
        elif field.kind != "length":
            self.accept(field, self.next_cell(field), record)
        # A length is not in the input. It counts tokens, passes, or the next token's letters.
        elif "tokens" in field.flags:
            self.accept(field, max(self.tokens.count_left() - field.later_tokens, 0), record)
        elif "passes" not in field.flags:  # That count is known only after its repeat.
            self.accept(field, len(self.tokens.peek()), record)
        if field.checks:
            self.check_conditions(field.checks)

    def next_cell(self, field: InputField) -> Any:
        """Take the line's next token, as a cell of this field."""
        tokens = self.tokens
        if not (token := tokens.take_one()):
            where = "input" if tokens.ended else "line"
            raise tokens.invalid(f"the {where} ends where {field.name} should be", field)
        # A very long token is left to `to_cell`, since `int` may refuse it.
        if field.kind == "int" and token.isdigit() and len(token) < 100:
            return int(token)  # This is the usual case, and far quicker than `to_cell`.
        try:
            return to_cell(field, token)
        except BadCell as bad:
            raise tokens.invalid(f"{field.name} {bad.complaint}", field) from None

    def accept(self, field: InputField, cell: int, record: Record) -> None:
        """Check a single value against its bounds, and define its name."""
        low, high = field.bounds(self.names)
        if not low <= cell <= high:
            raise self.tokens.invalid(f"{field.name} {out_of_range(field, cell, low, high)}", field)
        self.names[field.name] = field.value_of(cell) if field.decimals else cell
        if field.keeps_elements:
            field.define([cell], self.names)
        if field.name == self.spec.size:
            self.note_size(cell)
        if self.wants_values:
            self.hand_over(field, [cell], record)

    def array(self, field: InputField, record: Record) -> None:
        """Read and check an array, a string, a matrix or a grid."""
        kept = record.cells[field.name] = []
        for cells in read_array(field, self.tokens, self.names):
            if self.wants_values:
                self.hand_over(field, cells, record)
        # Rows with no cells need no input, so a short input can claim any number of them.
        if self.keeps_values and not kept and count_of(field.shape[0], self.names) > MOST_EMPTY:
            raise TooLong

    def graph(self, field: InputField, record: Record) -> None:
        """Read and check a graph. A record gets the two ends of each edge in turn."""
        from cpjudge.input_spec.check.graphs import read_edges

        ends = record.cells[field.name] = []
        if field.weights:
            record.cells[field.weights.name] = []
        for tails, heads, weights in read_edges(field, self.tokens, self.names):
            if self.keeps_values:
                ends += itertools.chain.from_iterable(zip(tails, heads, strict=True))
            if field.weights:
                self.hand_over(field.weights, weights, record)

    def hand_over(self, field: InputField, cells: Sequence[int], record: Record) -> None:
        """Give the cells to the record and to the listener, if they want them."""
        if self.keeps_values:
            # A float with more decimals than the field's comes as a Fraction; records hold ints.
            kept = map(round, cells) if field.decimals else cells
            record.cells.setdefault(field.name, []).extend(kept)
        if self.listener:
            self.listener(field, cells, *field.bounds(self.names))

    def note_size(self, size: int) -> None:
        if self.size is None or size > self.size:
            self.size = size

    def check_conditions(self, checks: Sequence[Condition]) -> None:
        for check in checks:
            if not check.is_met(self.names):
                raise self.tokens.invalid(complaint_about(check, self.names))
