"""Drawing the passes of a repeat so that they are distinct, in order, or disjoint.

Values that meet each rule are planned before the passes are drawn. A pass that still repeats an
earlier one is drawn again, and at the end the passes are put in order and checked.
"""

from __future__ import annotations

import itertools
import math

from cpjudge.input_spec.check.rules import Key, RuleChecker, forget_optional, keys_of
from cpjudge.input_spec.check.tokens import InvalidInput
from cpjudge.input_spec.draw.attempt import Attempt, DrawFailed
from cpjudge.input_spec.draw.conditions import made_distinct
from cpjudge.input_spec.draw.sizes import corners, declared_ranges
from cpjudge.input_spec.expressions import Expression, Operation, evaluate, names_in
from cpjudge.input_spec.nodes import Condition, InputField, Record, Repeat, Rule, fields_in


class RuleKeeper:
    """Plans `drawn` passes of a repeat that must have room for `times`. Raises DrawFailed."""

    def __init__(self, draw: Attempt, repeat: Repeat, times: int, drawn: int) -> None:
        self.draw = draw
        self.repeat = repeat
        self.times = drawn
        self.columns: dict[str, list[int]] = {}  # The cell that each pass should give a field.
        self.slots: list[tuple[Rule, list[tuple[int, int]]]] = []  # Where each interval must lie.
        self.keys: list[list[Key | None]] = []  # For each pass so far, what each rule compares.
        self.seen: list[set[Key | None]] = [set() for _ in repeat.rules]  # The keys, by rule.
        single = [field for field in fields_in(repeat.body) if not field.shape]
        # Where forms share a name, the field that a rule's flag is on must win.
        self.fields = {f.name: f for f in single} | {f.name: f for f in single if f.keeps_elements}
        # A name from before the repeat has its value as both ends of its range.
        known = {name: (v, v) for name, v in draw.names.items() if name not in self.fields}
        self.ranges = declared_ranges([repeat], known)
        forget_optional(repeat.rules, draw.names)
        if not times:
            return
        # Intervals go first, since `plan_columns` leaves alone the fields that are planned.
        for rule in sorted(repeat.rules, key=lambda rule: rule.kind != "disjoint"):
            plan_rule = self.plan_intervals if rule.kind == "disjoint" else self.plan_columns
            if not plan_rule(rule, times) and not rule.optional:
                raise DrawFailed(repr(rule.text), rule.line)

    def field_of(self, expression: Expression) -> InputField | None:
        """The field of the repeat that the expression names, if it is only a name."""
        # A rule may name the field `a` as "[a]", which stands for its elements.
        return self.fields.get(expression.strip("[]")) if isinstance(expression, str) else None

    def bounds(self, field: InputField) -> tuple[int, int] | None:
        """The least and greatest cell that any pass can give the field, if those are known."""
        if not names_in(field.low, field.high):
            return field.bounds({})
        if field.name not in self.ranges:
            return None
        low, high = (end * 10**field.decimals for end in self.ranges[field.name])
        return math.ceil(low), math.floor(high)

    def column(self, field: InputField, low: int, high: int) -> list[int]:
        return self.draw.distribution_of(field).values(self.draw.rng, self.times, low, high)

    def plan_columns(self, rule: Rule, times: int) -> bool:
        """Plan the values of the fields that the rule names. False if there is too little room."""
        fields = filter(None, map(self.field_of, rule.of))
        parts = [(field, bounds) for field in fields if (bounds := self.bounds(field))]
        # A rule on more than plain fields, or on a planned one, is left to redrawing and sorting.
        if len(parts) < len(rule.of) or any(field.name in self.columns for field, _ in parts):
            return True
        room = math.prod(max(high - low + 1, 0) for _, (low, high) in parts)
        if room < (1 if rule.kind == "sorted" else times):
            return False
        # Each row becomes one number, with its fields as the digits.
        codes = [0] * self.times
        for field, (low, high) in parts:
            cells = zip(codes, self.column(field, low, high), strict=True)
            codes = [code * (high - low + 1) + cell - low for code, cell in cells]
        if rule.kind != "sorted":
            codes = made_distinct(codes, 0, room - 1)
            self.draw.rng.shuffle(codes)
        if rule.is_order:
            codes = sorted(codes)
        for field, (low, high) in reversed(parts):
            self.columns[field.name] = [low + code % (high - low + 1) for code in codes]
            codes = [code // (high - low + 1) for code in codes]
        return True

    def plan_intervals(self, rule: Rule, times: int) -> bool:
        """Cut the range into a slot for each pass. False if it has too little room."""
        rng, (start, end) = self.draw.rng, rule.of
        starts, ends = corners(start, self.ranges), corners(end, self.ranges)
        own = [self.fields[name] for name in names_in(start) if name in self.fields]
        if not (starts and ends and own):  # Too little is known to plan, so it is left to chance.
            return True
        extra = self.least_length(rule) - 1  # What a slot needs beyond its first point.
        low, last = math.ceil(min(starts)), math.floor(max(ends))
        # Distinct starts are drawn with each slot's `extra` left out, and then moved apart by it.
        high = min(math.floor(max(starts)), last - extra) - extra * (times - 1)
        if high - low + 1 < times:
            return False
        points = sorted(made_distinct(self.column(own[0], low, high), low, high))
        points = [point + extra * rank for rank, point in enumerate(points)]
        slots = [(point, after - 1) for point, after in itertools.pairwise([*points, last + 1])]
        if not any(other.is_order for other in self.repeat.rules):
            rng.shuffle(slots)
        self.slots.append((rule, slots))
        if (field := self.field_of(start)) and not field.decimals:
            self.columns[field.name] = [left for left, _ in slots]
        if (field := self.field_of(end)) and not field.decimals and rng.random() < 0.7:
            self.columns[field.name] = [rng.randint(left + extra, right) for left, right in slots]
        return True

    def least_length(self, rule: Rule) -> int:
        """The length of the rule's interval with every variable at its least, or 1 if unknown."""
        names, (start, end) = dict(self.draw.names), rule.of
        try:
            for field in self.fields.values():
                names[field.name] = evaluate(field.low, names)
            return max(math.ceil(evaluate(Operation("-", (end, start)), names)) + 1, 1)
        except (KeyError, ArithmeticError):
            return 1

    def wanted(self) -> dict[str, int]:
        """The cells that are planned for the next pass."""
        return {name: column[len(self.keys)] for name, column in self.columns.items()}

    def checks(self) -> tuple[Condition, ...]:
        """The conditions that keep the next pass's intervals in their slots."""
        return tuple(
            Condition(Operation(symbol, (end, limit)), rule.text, rule.line)
            for rule, slots in self.slots
            for symbol, end, limit in zip((">=", "<="), rule.of, slots[len(self.keys)], strict=True)
        )

    def add_pass(self) -> None:
        """Accept the pass that has just been drawn, unless it repeats an earlier one."""
        keys = keys_of(self.repeat.rules, self.draw.names)
        for rule, key, seen in zip(self.repeat.rules, keys, self.seen, strict=True):
            if key is not None and key in seen and rule.kind != "sorted":
                raise DrawFailed(repr(rule.text), rule.line)
        for key, seen in zip(keys, self.seen, strict=True):
            seen.add(key)
        self.keys.append(keys)

    def in_order(self, records: list[Record]) -> list[Record]:
        """The passes, sorted by the first rule that orders them, if they then meet every rule."""
        rules, order = self.repeat.rules, list(range(len(records)))
        first = next((number for number, rule in enumerate(rules) if rule.is_order), None)
        if first is not None and not self.repeat.index_name:
            # A pass whose form lacks the rule's names has no key, and stays where it is.
            places = [at for at in order if self.keys[at][first] is not None]
            ordered = sorted(places, key=lambda at: self.keys[at][first] or ())
            for place, at in zip(places, ordered, strict=True):
                order[place] = at
        for number, rule in enumerate(rules):
            checker = RuleChecker(rule)
            try:
                for at in order:
                    if (key := self.keys[at][number]) is not None:
                        checker.add(key, at)
                checker.finish()
            except InvalidInput:
                raise DrawFailed(repr(rule.text), rule.line) from None
        return [records[at] for at in order]
