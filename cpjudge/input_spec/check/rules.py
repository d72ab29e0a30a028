"""Checking the items of `require:`: conditions, and rules between the passes of a repeat."""

from __future__ import annotations

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any

from cpjudge.input_spec.check.tokens import InvalidInput, quoted
from cpjudge.input_spec.expressions import Names, evaluate, subscripts_in
from cpjudge.input_spec.nodes import Condition, Elements, Rule, shown_number

Key = tuple[Any, ...]  # The values that a rule compares, for one pass.


def complaint_about(check: Condition, names: Names) -> str:
    """The message for a condition that `is_met` has just found broken.

    That call left in `names` the indices at which it fails.
    """
    if check.is_count:
        count = sum(1 for _ in check.failures(names))
        return f"the count is {count}, but the spec requires {check.text}"
    values = []
    for name, *subscripts in subscripts_in(check.holds):
        with contextlib.suppress(ArithmeticError):  # An element outside its array is not shown.
            array, at = names[str(name)], [evaluate(part, names) for part in subscripts]
            value = array.at(*at)
            shown = quoted(bytes([value])) if array.letters else shown_number(value)
            values.append(f"{array.field.name}{''.join(f'[{part}]' for part in at)} is {shown}")
    # A name such as `[a]` stands for an array's elements, which are shown above.
    values += [f"{n} is {shown_number(names[n])}" for n in check.names if not n.startswith("[")]
    return f"{' and '.join(dict.fromkeys(values))}, but the spec requires {check.text}"


def keys_of(rules: tuple[Rule, ...], names: Names) -> list[Key | None]:
    """Each rule's key for the pass that has just ended, or None if its form lacks the names."""
    keys = [
        tuple(_values(rule, names)) if all(name in names for name in rule.optional) else None
        for rule in rules
    ]
    forget_optional(rules, names)
    return keys


def forget_optional(rules: tuple[Rule, ...], names: Names) -> None:
    """Remove the names that only some forms have, so that the next pass cannot inherit them."""
    for rule in rules:
        for name in rule.optional:
            names.pop(name, None)


def _values(rule: Rule, names: Names) -> Iterator[Any]:
    for expression in rule.of:
        value: Any = evaluate(expression, names)
        yield value.key() if isinstance(value, Elements) else value


class RuleChecker:
    """Checks one rule, given the key of each pass in turn. Raises InvalidInput."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.lines: dict[Key, int] = {}  # The line of each key that is still needed.

    def add(self, key: Key, line: int) -> None:
        """Check the key of the pass on this line against those before it."""
        rule, lines = self.rule, self.lines
        # A key of `disjoint` is an interval's start and end.
        if rule.kind == "disjoint" and key[0] > key[1]:
            return  # An empty interval overlaps nothing.
        if key in lines and rule.kind != "sorted":  # No other rule allows equal keys.
            raise self.invalid(key, line, "is the same as", key)
        if rule.is_order and lines:
            [last] = lines  # An order needs only the latest key, so no other is kept.
            if key < last:
                raise self.invalid(key, line, "is less than", last)
            lines.clear()
        lines[key] = line

    def finish(self) -> None:
        """Check that no two intervals overlap, which takes all the passes to tell."""
        if self.rule.kind == "disjoint":
            for (start, end), (next_start, next_end) in itertools.pairwise(sorted(self.lines)):
                if next_start <= end:
                    pair = (start, end), (next_start, next_end)
                    first, second = sorted(pair, key=self.lines.__getitem__)
                    raise self.invalid(second, self.lines[second], "overlaps", first)

    def invalid(self, key: Key, line: int, relation: str, other: Key) -> InvalidInput:
        return InvalidInput(
            line,
            f"{_shown(key)} {relation} {_shown(other)} on line {self.lines[other]}, "
            f"but the spec requires {self.rule.text}",
        )


def _shown(value: Any) -> str:
    """A key, or a value in one, for a message."""
    if isinstance(value, bytes):
        return quoted(value)
    if not isinstance(value, tuple):
        return shown_number(value)
    if value and isinstance(value[-1], str):  # A word's key is its place and then its text.
        return quoted(value[-1].encode())
    parts = ", ".join(map(_shown, value[:8])) + (", ..." if len(value) > 8 else "")
    return parts if len(value) == 1 else f"({parts})"
