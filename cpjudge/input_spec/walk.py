"""Going through a spec: in the order of an input's values, or to make a changed copy of it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from cpjudge.input_spec.expressions import Names
from cpjudge.input_spec.nodes import (
    Condition,
    InputField,
    InputLine,
    Node,
    OneOf,
    Record,
    Repeat,
    add_pass,
    define_totals,
)


class Walk(ABC):
    """Visits each field once for each time that it comes in an input, and keeps names and totals.

    A subclass says where the values come from: it reads them, draws them or edits them.
    """

    def __init__(self) -> None:
        self.names: Names = {}

    @abstractmethod
    def field(self, field: InputField, record: Record) -> None:
        """Put the field's cells in the record, and define its names."""

    @abstractmethod
    def form(self, choice: OneOf, record: Record) -> Record:
        """The record to fill for this line. Its `option` says which form the line has."""

    @abstractmethod
    def passes(self, repeat: Repeat, record: Record, running: Names) -> list[Record]:
        """The record of each pass. Each is added to the `running` totals, as by `one_pass`."""

    def body(self, nodes: Sequence[Node], record: Record) -> Record:
        """Fill the record, and return it."""
        for node in nodes:
            if isinstance(node, InputLine):
                self.line(node, record)
            elif isinstance(node, Repeat):
                self.repeat(node, record)
            else:
                child = self.form(node, record)
                record.children[node.key] = [child]
                self.line(node.options[child.option], child)
        return record

    def line(self, line: InputLine, record: Record) -> None:
        for field in line.fields:
            self.field(field, record)

    def repeat(self, repeat: Repeat, record: Record) -> None:
        running: Names = {}
        record.children[repeat.key] = self.passes(repeat, record, running)
        define_totals(repeat.totals, running, self.names)

    def one_pass(self, repeat: Repeat, number: int, record: Record, running: Names) -> Record:
        """Fill the record of the pass with this number, which counts from 1, and return it."""
        if repeat.index_name:
            self.names[repeat.index_name] = number
        self.body(repeat.body, record)
        add_pass(repeat.totals, self.names, running)
        return record


def rewritten(
    body: Sequence[Node],
    field: Callable[[InputField], InputField],
    checks: Callable[[tuple[Condition, ...]], tuple[Condition, ...]] = tuple,
) -> tuple[Node, ...]:
    """The body with each field changed, and each repeat's checks. The forms of a OneOf stay."""

    def changed(node: Node) -> Node:
        if isinstance(node, InputLine):
            return node._replace(fields=tuple(map(field, node.fields)))
        if isinstance(node, Repeat):
            return node._replace(
                body=tuple(map(changed, node.body)),
                checks=checks(node.checks),
                counter=field(node.counter) if node.counter else None,
            )
        return node

    return tuple(map(changed, body))
