"""Parsing the `input`, `require` and `size` of judge.yaml into a Spec.

The YAML gives lines and repeats, `declarations` reads each variable's type, and `scopes` checks
the names and attaches each condition to the place where it can be decided.
"""

from __future__ import annotations

import contextlib
import itertools
import math
import re
from collections.abc import Iterator
from pathlib import Path

import yaml

from cpjudge.errors import ProblemError, did_you_mean
from cpjudge.input_spec.expressions import (
    COMPARISONS,
    RULES,
    BadSyntax,
    Expression,
    Operation,
    Total,
    parse_expression,
    subscripts_in,
)
from cpjudge.input_spec.nodes import (
    Condition,
    InputField,
    InputLine,
    Node,
    OneOf,
    Repeat,
    Rule,
    Spec,
    fields_in,
    repeats_in,
)
from cpjudge.input_spec.parse.declarations import (
    parse_fields,
    parse_range,
    require_name,
    split_commas,
)
from cpjudge.input_spec.parse.scopes import bind, flag_rules

DEEPEST = 12  # A YAML alias can make a repeat hold itself.
_CONDITIONS = (*COMPARISONS, "and", "or", "not", "prime")
_REPEAT_KEYS = ["repeat", "lines", "index", "until"]


def parse_spec(
    path: Path,
    input_node: yaml.Node,
    require_node: yaml.Node | None = None,
    size_node: yaml.Node | None = None,
    group_node: yaml.Node | None = None,
) -> Spec:
    """The spec in `path`. `group_node` is a group's `require`. Raises ProblemError."""
    parser = _SpecParser(path)
    body = parser.body(input_node, "input", 0)
    checks = parser.checks(require_node) if require_node is not None else []
    if group_node is not None:
        from cpjudge.input_spec.parse.narrowing import with_bounds_from

        group_checks = parser.checks(group_node)
        checks += group_checks
        body = with_bounds_from(body, group_checks, parser.totals)
    parser.require_ends(body)
    body = bind(path, body, checks, parser.rules, parser.totals)
    source = repr((input_node, require_node, size_node, group_node))
    return Spec(path, _line(input_node), body, parser.size(body, size_node), source)


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


class _SpecParser:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.totals: dict[str, Total] = {}
        self.rules: list[Rule] = []
        self.keys = itertools.count()  # Gives each Repeat and OneOf its key.
        self.counters = itertools.count(1)  # Numbers the repeats whose count is not in the input.

    def error(self, message: str, node: yaml.Node) -> ProblemError:
        return ProblemError(message, self.path, _line(node))

    @contextlib.contextmanager
    def text_of(self, node: yaml.Node, what: str, example: str) -> Iterator[str]:
        """Gives the node's text. A BadSyntax inside becomes an error at its line."""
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
        """The values of a YAML mapping, by keys that must all differ."""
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
        return tuple(part for item in self.items(node, what) for part in self.item(item, depth))

    def item(self, node: yaml.Node, depth: int) -> list[Node]:
        """The nodes for one item of a list of lines: a `one_of`, a repeat or a line."""
        entries = self.entries(node)
        if "one_of" in entries:
            if len(entries) > 1:
                raise self.error("'one_of' must be alone in its list item.", node)
            return [self.choice(entries["one_of"])]
        # A variable may be called `lines`, so that key means a repeat only if it holds a list.
        if "repeat" not in entries and not isinstance(entries.get("lines"), yaml.SequenceNode):
            return self.line(node)
        stray = [key for key in entries if key not in _REPEAT_KEYS]
        if stray or not entries.keys() >= {"repeat", "lines"}:
            raise self.error(
                "a repeat has the keys 'repeat: COUNT' and 'lines:' with a list, and may have "
                "'index: NAME' and 'until: LINE'."
                + (did_you_mean(stray[0], _REPEAT_KEYS) if stray else ""),
                node,
            )
        return self.repeat(entries, _line(node), depth)

    def repeat(self, entries: dict[str, yaml.Node], line: int, depth: int) -> list[Node]:
        """The Repeat. If the input gives no count, a field for that count comes first."""
        counter = index = None
        until = b""
        with self.text_of(entries["repeat"], "repeat", "t") as text:
            if ".." in text:
                number = next(self.counters)
                name = f"len(lines{number})" if number > 1 else "len(lines)"
                low, high = parse_range(text, self.totals)
                counter = InputField(name, "length", f"repeat: {text}", line, low, high)
                counter = counter._replace(flags=frozenset({"passes"}))
            times = counter.name if counter else parse_expression(text, self.totals)
        if "until" in entries:
            with self.text_of(entries["until"], "until", "0 0") as text:
                if not counter:
                    raise BadSyntax("give the repeat a range, as in 'repeat: 0..100'.")
                until = b" ".join(text.encode().split())
        if "index" in entries:
            with self.text_of(entries["index"], "index", "i") as index:
                require_name(index)
        body = self.body(entries["lines"], "lines", depth + 1)
        repeat = Repeat(next(self.keys), line, times, body, index_name=index)
        if not counter:
            return [repeat]
        # The count takes no room in the input, so its part neither starts nor ends a line.
        no_line = InputLine((counter,), starts=False, ends=False)
        return [no_line, repeat._replace(counter=counter, until=until)]

    def require_ends(self, body: tuple[Node, ...]) -> None:
        """Refuse a repeat that runs to the end of the input, unless it is the last node."""
        for node in repeats_in(body):
            if node.counter and not (node.until or node is body[-1]):
                raise ProblemError(
                    "this repeat goes on to the end of the input, so nothing can follow it or "
                    "repeat it. Give it a count, or the line that ends it, as in 'until: 0 0'.",
                    self.path,
                    node.line,
                )

    def line(self, node: yaml.Node) -> list[Node]:
        """One InputLine, or its parts with a Repeat for each list of strings between them."""
        fields: list[InputField] = []
        for name, value in self.entries(node).items():
            with self.text_of(value, name, "int 1..100") as text:
                fields += parse_fields(name, text, _line(value), self.totals)
        parts: list[Node] = []
        part: list[InputField] = []
        for place, field in enumerate(fields):
            field = self.placed(field, fields[place + 1 :], len(fields))
            if "several" not in field.flags:
                part.append(field)
                continue
            *before, length = part  # `parse_fields` puts the strings' length just before them.
            parts.append(InputLine(tuple(before), starts=not parts, ends=False))
            parts.append(self.strings(length, field))
            part = []
        return [*parts, InputLine(tuple(part), starts=not parts)]

    def placed(self, field: InputField, later: list[InputField], sharing: int) -> InputField:
        """The field, if it may stand on a line of `sharing` fields with these after it."""
        # These are the later variables. Fields of one declaration have the same `declared`.
        others = [f for f in later if f.declared != field.declared and f.kind != "length"]
        complaint = ""
        if field.is_block and sharing > 1 and "several" not in field.flags:
            complaint = (
                "takes several lines, so it needs a list item of its own. Start it with '- '"
            )
        elif field.kind == "text" and "spaces" in field.flags and others:
            complaint = "takes the rest of its line, so nothing can follow it there"
        elif "tokens" in field.flags:
            if not all(map(_is_one_token, others)):
                complaint = "is not in the input, so only single values can follow on its line"
            field = field._replace(later_tokens=len(others))
        if complaint:
            raise ProblemError(f"{field.name} {complaint}.", self.path, field.line)
        return field

    def strings(self, length: InputField, field: InputField) -> Repeat:
        """The strings on one line, as a repeat. `distinct` and `sorted` compare whole strings."""
        rules = flag_rules(field)
        string = field._replace(
            shape=field.shape[1:], flags=frozenset(), keeps_elements=bool(rules)
        )
        body = (InputLine((length, string), starts=False, ends=False),)
        repeat = Repeat(next(self.keys), field.line, field.shape[0], body, rules=rules)
        return repeat._replace(within_line=True)

    def choice(self, node: yaml.Node) -> OneOf:
        """The forms of a `one_of`, which must each start with their own words."""
        options = []
        taken: set[bytes] = set()
        for item in self.items(node, "one_of"):
            option, *parts = self.line(item)
            if parts or not isinstance(option, InputLine):
                raise self.error("a form in one_of cannot hold a list of strings.", item)
            options.append(option._replace(starts=False))  # The OneOf itself starts the line.
            tag = option.fields[0]
            # A pattern is of the kind "word" too, but its symbols are no tuple.
            is_word = tag.kind == "word" and isinstance(tag.symbols, tuple) and not tag.shape
            if not is_word or taken.intersection(tag.symbols):
                raise self.error(
                    "each form in one_of must start with a word that no other form starts with, "
                    "as in 'op: word add' or 'type: word 1'.",
                    item,
                )
            taken.update(tag.symbols)
        return OneOf(next(self.keys), _line(node), tuple(options))

    def checks(self, node: yaml.Node) -> list[Condition]:
        """The conditions of a `require`. Its rules are added to `rules`."""
        checks = []
        items = node.value if isinstance(node, yaml.SequenceNode) else [node]
        for item in items:
            with self.text_of(item, "require", "n % 2 == 0") as text:
                # A rule is the whole text, as in `distinct(x, y)`.
                if rule := re.fullmatch(rf"({'|'.join(RULES)}) *\((.*)\)", text):
                    kind, arguments = rule[1], split_commas(rule[2])
                    of = tuple(parse_expression(part, self.totals) for part in arguments)
                    if kind == "disjoint" and len(of) != 2:
                        raise BadSyntax("give the two ends of an interval, as in disjoint(l, r).")
                    self.rules.append(Rule(kind, of, text, _line(item)))
                    continue
                if counted := self.counted(text, _line(item)):
                    checks.append(counted)
                    continue
                holds = parse_expression(text, self.totals)
                if not isinstance(holds, Operation) or holds.operator not in _CONDITIONS:
                    raise BadSyntax(
                        f"{text!r} is not a condition on the input's variables, such as k <= n."
                    )
                checks += [Condition(part, text, _line(item)) for part in _conjuncts(holds)]
        return checks

    def counted(self, text: str, line: int) -> Condition | None:
        """For `count(a[i] < 0) >= 1`, the condition that `not a[i] < 0` fails that often."""
        # It matches `count(CONDITION) SIGN NUMBER`, but not the total `count(s, "x")`.
        match = re.fullmatch(r"count *\((?! *\w+ *,)(.*)\) *(==|<=?|>=?) *(\d{1,9})", text)
        if not match:
            return None
        of, sign, number = parse_expression(match[1], self.totals), match[2], int(match[3])
        if not any(subscripts_in(of)):
            raise BadSyntax('write count as count(s, "x") or count(a[i] < 0).')
        least = {"==": number, ">=": number, ">": number + 1}.get(sign, 0)
        most = {"==": number, "<=": number, "<": number - 1}.get(sign, math.inf)
        return Condition(Operation("not", (of,)), text, line, exceptions=(least, most))

    def size(self, body: tuple[Node, ...], node: yaml.Node | None) -> str | None:
        """The name of the size variable. By default it is `n`, or the first integer."""
        integers = [f.name for f in fields_in(body) if f.kind == "int" and not f.shape]
        choices = integers + [f.name for f in fields_in(body) if f.kind == "length"]
        if node is None:
            return "n" if "n" in integers else next(iter(choices), None)
        with self.text_of(node, "size", "n") as text:
            # The name of an array or a string stands for the length that the input does not give.
            for name in (text, f"count({text})", f"len({text})"):
                if name in choices:
                    return name
            raise BadSyntax(
                f"{text!r} is not one of the input's single integers "
                f"({', '.join(choices) or 'it has none'}).{did_you_mean(text, choices)}"
            )


def _is_one_token(field: InputField) -> bool:
    if field.kind == "text":
        return len(field.shape) == 1 and "spaces" not in field.flags
    return not field.shape


def _conjuncts(holds: Expression) -> list[Expression]:
    """The parts of `a and b`. Each is then decided as early as it can be, which helps drawing."""
    if isinstance(holds, Operation) and holds.operator == "and":
        return [part for operand in holds.operands for part in _conjuncts(operand)]
    return [] if holds == 1 else [holds]  # A part that is always true has been folded to 1.
