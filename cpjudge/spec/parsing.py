"""The `input`, `require` and `size` of judge.yaml, to a Spec."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator
from pathlib import Path

import yaml

from cpjudge.errors import ProblemError, did_you_mean
from cpjudge.spec.declarations import parse_fields
from cpjudge.spec.expressions import (
    COMPARISONS,
    BadSyntax,
    Call,
    Expression,
    Total,
    parse_expression,
)
from cpjudge.spec.nodes import Check, Choice, Field, Line, Node, Repeat, Spec, fields_in
from cpjudge.spec.scopes import bind

DEEPEST = 12  # A YAML alias can make a repeat hold itself.


def parse_spec(
    path: Path,
    input_node: yaml.Node,
    require_node: yaml.Node | None = None,
    size_node: yaml.Node | None = None,
) -> Spec:
    """Raises ProblemError, with the line in `path`."""
    parser = _Parser(path)
    body = parser.body(input_node, "input", 0)
    checks = parser.checks(require_node) if require_node is not None else []
    body = bind(path, body, checks, parser.totals)
    return Spec(path, _line(input_node), body, parser.size(body, size_node))


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


class _Parser:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.totals: dict[str, Total] = {}
        self.keys = itertools.count()

    def error(self, message: str, node: yaml.Node) -> ProblemError:
        return ProblemError(message, self.path, _line(node))

    @contextlib.contextmanager
    def text_of(self, node: yaml.Node, what: str, example: str) -> Iterator[str]:
        if not isinstance(node, yaml.ScalarNode) or not node.value.strip():
            raise self.error(f"{what} must be text such as '{example}'.", node)
        try:
            yield node.value.strip()
        except BadSyntax as error:
            raise self.error(f"{what}: {error}", node) from None

    def items(self, node: yaml.Node, what: str) -> list[yaml.Node]:
        if not isinstance(node, yaml.SequenceNode) or not node.value:
            raise self.error(
                f"'{what}' must be a list of lines of input, each like '- n: int 1..100'.", node
            )
        return list(node.value)

    def entries(self, node: yaml.Node) -> dict[str, yaml.Node]:
        if not isinstance(node, yaml.MappingNode) or not node.value:
            raise self.error(
                "write a line of input as NAME: TYPE, with a space after the colon, "
                "as in '- n: int 1..100'.",
                node,
            )
        entries: dict[str, yaml.Node] = {}
        for key, value in node.value:
            with self.text_of(key, "a variable's name", "n") as name:
                if name in entries:
                    first = _line(entries[name])
                    raise self.error(f"'{name}' is on line {first} too. Rename one.", key)
                entries[name] = value
        return entries

    def body(self, node: yaml.Node, what: str, depth: int) -> tuple[Node, ...]:
        if depth > DEEPEST:
            raise self.error(f"repeats may nest at most {DEEPEST} deep.", node)
        return tuple(self.node(item, depth) for item in self.items(node, what))

    def node(self, node: yaml.Node, depth: int) -> Node:
        entries = self.entries(node)
        if "one_of" in entries:
            if len(entries) > 1:
                raise self.error("'one_of' must be alone in its list item.", node)
            return self.choice(entries["one_of"])
        if "repeat" not in entries and not isinstance(entries.get("lines"), yaml.SequenceNode):
            return self.line(node)
        if entries.keys() != {"repeat", "lines"}:
            stray = [key for key in entries if key not in ("repeat", "lines")]
            raise self.error(
                "a repeat has exactly two keys: 'repeat: COUNT', and 'lines:' with a list."
                + (did_you_mean(stray[0], ["repeat", "lines"]) if stray else ""),
                node,
            )
        with self.text_of(entries["repeat"], "repeat", "t") as text:
            times = parse_expression(text, self.totals)
        body = self.body(entries["lines"], "lines", depth + 1)
        return Repeat(next(self.keys), _line(node), times, body)

    def line(self, node: yaml.Node) -> Line:
        fields: list[Field] = []
        for name, value in self.entries(node).items():
            with self.text_of(value, name, "int 1..100") as text:
                fields += parse_fields(name, text, _line(value), self.totals)
        for field in fields:
            if field.is_block and len(fields) > 1:
                raise ProblemError(
                    f"{field.name} takes several lines, so it needs a list item of its own. "
                    "Start it with '- '.",
                    self.path,
                    field.line,
                )
        return Line(tuple(fields))

    def choice(self, node: yaml.Node) -> Choice:
        options = []
        taken: set[bytes] = set()
        for item in self.items(node, "one_of"):
            options.append(self.line(item))
            tag = options[-1].fields[0]
            if tag.kind != "word" or tag.shape or taken.intersection(tag.symbols):
                raise self.error(
                    "each form in one_of must start with a word that no other form starts with, "
                    "as in 'op: word add' or 'type: word 1'.",
                    item,
                )
            taken.update(tag.symbols)
        return Choice(next(self.keys), _line(node), tuple(options))

    def checks(self, node: yaml.Node) -> list[Check]:
        checks = []
        for item in node.value if isinstance(node, yaml.SequenceNode) else [node]:
            with self.text_of(item, "require", "n % 2 == 0") as text:
                holds = parse_expression(text, self.totals)
                if not isinstance(holds, Call) or holds.operator not in _CONDITIONS:
                    raise BadSyntax(
                        f"{text!r} is not a condition on the input's variables, such as k <= n."
                    )
                checks += [Check(part, text, _line(item)) for part in _conjuncts(holds)]
        return checks

    def size(self, body: tuple[Node, ...], node: yaml.Node | None) -> str | None:
        integers = [f.name for f in fields_in(body) if f.kind == "int" and not f.shape]
        choices = integers + [f.name for f in fields_in(body) if f.kind == "length"]
        if node is None:
            return "n" if "n" in integers else next(iter(choices), None)
        with self.text_of(node, "size", "n") as text:
            for name in (text, f"len({text})"):
                if name in choices:
                    return name
            raise BadSyntax(
                f"{text!r} is not one of the input's single integers "
                f"({', '.join(choices) or 'it has none'}).{did_you_mean(text, choices)}"
            )


_CONDITIONS = (*COMPARISONS, "and", "or", "not")


def _conjuncts(holds: Expression) -> list[Expression]:
    """Apart, each is decided as early as it can be, which lets drawing meet them one by one."""
    if isinstance(holds, Call) and holds.operator == "and":
        return [part for operand in holds.operands for part in _conjuncts(operand)]
    return [] if holds == 1 else [holds]
