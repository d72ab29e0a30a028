"""Matching a layout's tokens with a statement's variables, and the cost of any disagreement.

The search adds that cost to its own, so the layout that the statement describes is the cheapest
if it reads the samples.
"""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import math
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cpjudge.input_spec.expressions import BadSyntax, Expression, evaluate, parse_expression
from cpjudge.input_spec.infer.layout import Count, Kinds, Line, Loop, Node, Table, Token
from cpjudge.input_spec.statement.formulas import NAME, arithmetic

if TYPE_CHECKING:
    from cpjudge.input_spec.statement.reading import Statement
    from cpjudge.input_spec.statement.variables import Variable

_UNNAMED = 7  # A token that the statement does not have.
_MISSING, _MISSING_IF_UNSURE = 6, 0.3  # A variable that the layout does not have.
_WRONG_VALUES = 9
_COUNT_MISSING = 6
_COUNT_UNSAID = 3
_ON_ANOTHER_LINE = 1.5
_UNSURE = 1.5
_AHEAD = 6  # How many variables may be passed over at once.

Numbers = Sequence[Mapping[Token, int]]  # Those that each input has given so far.


class Naming(NamedTuple):
    """The variables of the tokens so far."""

    statement: Statement | None = None
    variables: Mapping[Token, Variable] = {}
    next: int = 0  # The first of the statement's variables that may still come.

    @property
    def rest(self) -> Sequence[Variable]:
        return self.statement.variables[self.next :] if self.statement else ()

    def form(self, tag: bytes, width: int) -> Sequence[Variable]:
        """The variables of the kind of line with this first word, if the statement has them."""
        form = self.statement.forms.get(tag.decode(), []) if self.statement else []
        return form if len(form) == width - 1 else []

    def counts_tests(self, token: Token) -> bool:
        return token in self.variables and self.variables[token].counts_tests

    def cost_of_rest(self) -> float:
        """The cost of ending the layout here."""
        return _cost_of_missing(self.rest)

    def counts(self, numbers: Numbers) -> Iterator[Count]:
        """The counts that the statement gives for the next variables, as far as they are known."""
        for text in dict.fromkeys(t for variable in self.rest[:3] for t in variable.counts):
            count = self.count(text)
            if count and all(token in known for token in count.tokens for known in numbers):
                yield count

    def count(self, text: str) -> Count | None:
        """A count as the statement writes it, such as `2n`, over the tokens that have names."""
        tokens = {
            variable.name: token for token, variable in self.variables.items() if not token.length
        }
        names, template, expression = _parsed(text, frozenset(tokens))
        if expression is None:
            return None

        def function(*values: int) -> int:
            with contextlib.suppress(ArithmeticError):
                value = evaluate(expression, dict(zip(names, values, strict=True)))
                return int(value) if value.denominator == 1 else -1
            return -1

        return Count(template, function, tuple(tokens[name] for name in names))

    def after(
        self, node: Node, around: list[Count], table: Table, numbers: Numbers
    ) -> tuple[float, Naming]:
        """The best naming of a node's tokens, with its cost. It lies in repeats with these counts."""
        if not self.statement or isinstance(node, Kinds):
            return 0, self
        if isinstance(node, Loop):
            if len(node.body) > 1:  # Its lines were named as they were added.
                return 0, self
            if isinstance(node.body[0], Kinds):
                return self.after_kinds(table.widths[node.body[0]])
            return self.after(node.body[0], [*around, node.count], table, numbers)
        return self.after_line(node, around, table, numbers)

    def after_line(
        self, line: Line, around: list[Count], table: Table, numbers: Numbers
    ) -> tuple[float, Naming]:
        best = {self.next: (0.0, self)}  # By the next variable.
        for place, token in enumerate(line.tokens):
            if token.length and token.length.text == "0":  # It is a blank line.
                continue
            options = []
            for cost, naming in best.values():
                options.append((cost + _UNNAMED, naming))
                before = naming.variables.get(line.tokens[place - 1]) if place else None
                for skipped, variable in enumerate(naming.rest[:_AHEAD]):
                    more, variable = naming.match(token, variable, around, table, numbers)
                    more += _cost_of_missing(naming.rest[:skipped])
                    more += _ON_ANOTHER_LINE * bool(before and before.sentence != variable.sentence)
                    variables = {**naming.variables, token: variable}
                    after = Naming(self.statement, variables, naming.next + skipped + 1)
                    options.append((cost + more, after))
            options.sort(key=lambda option: option[0])
            best = {naming.next: (cost, naming) for cost, naming in reversed(options[:4])}
        return min(best.values(), key=lambda option: option[0])

    def after_kinds(self, widths: dict[bytes, int]) -> tuple[float, Naming]:
        """Kinds of line cost nothing if the statement has their forms, and use up those names."""
        forms = self.statement.forms if self.statement else {}
        said = [tag for tag, width in widths.items() if width == 1 or self.form(tag, width)]
        if not any(widths[tag] > 1 for tag in said):
            return _UNNAMED * max(widths.values()), self
        last = max(variable.sentence for tag in said for variable in self.form(tag, widths[tag]))
        passed = sum(variable.sentence <= last for variable in self.rest)
        names = {variable.name for form in forms.values() for variable in form}
        while self.rest[passed:] and self.rest[passed].name in {"", "t", "type", *names}:
            passed += 1
        return _UNNAMED * (len(widths) - len(said)), self._replace(next=self.next + passed)

    def match(
        self, token: Token, variable: Variable, around: list[Count], table: Table, numbers: Numbers
    ) -> tuple[float, Variable]:
        """The cost of giving a token this variable, and the variable, marked if it is a string."""
        values = table.values[token]
        own = [_key(count) for count in [*around, token.length] if count]
        counts = list(filter(None, map(self.count, variable.counts)))
        said = list(map(_key, counts))
        cost, is_text = _UNSURE * (not variable.is_sure), variable.kind == "text"
        for at, (key, count) in enumerate(zip(said, counts, strict=True)):
            if said[: at + 1].count(key) <= own.count(key):
                continue
            known = [n for n in numbers if all(each in n for each in count.tokens)]
            # A count that no repeat or array has may be the length of a string.
            if values and set(map(len, values)) <= set(map(count.value, known)):
                is_text = True
                cost += 2 * (variable.kind != "text" and max(map(len, values)) < 2)
            elif key not in own:
                cost += _UNSURE if count.text in ("2", "3") else _COUNT_MISSING
        inner = token.length or (around[-1] if around else None)
        if inner and _key(inner) not in said:
            cost += _COUNT_UNSAID * (1 if variable.is_listed else 2 if token.length else 0.7)
        elif not inner and variable.is_listed and not is_text:
            cost += _UNSURE
        if is_text:
            cost += 2 * bool(token.is_text)
            return cost, dataclasses.replace(
                variable, kind="text"
            ) if variable.kind != "text" else variable
        return cost + _WRONG_VALUES * (not _may_hold(variable, values)), variable


def _key(count: Count) -> object:
    """What is the same for equal counts, however they are written."""
    values = (
        count.function(*(seed + 5 * at for at in range(len(count.tokens)))) for seed in (4, 12)
    )
    return (frozenset(count.tokens), *values) if count.until is None else None


def _cost_of_missing(variables: Sequence[Variable]) -> float:
    return sum(_MISSING if variable.is_sure else _MISSING_IF_UNSURE for variable in variables)


def _may_hold(variable: Variable, values: list[bytes]) -> bool:
    """Whether the values are of the variable's kind, and within its bounds."""
    least, most = variable.least, variable.most
    if not variable.kind and least is None and most is None:
        return True
    try:
        numbers = list(map(float, values))
    except ValueError:
        return False
    low, high = -math.inf if least is None else least, math.inf if most is None else most
    return all(float(low) <= number <= float(high) for number in numbers)


@functools.lru_cache(maxsize=256)
def _parsed(text: str, known: frozenset[str]) -> tuple[list[str], str, Expression | None]:
    """A count's names, its text with {0} and {1} for them, and its expression if it has one."""
    # The count k[1] is the variable k1 if there is one, and else the k of the current row.
    text = NAME.sub(
        lambda m: m[1] + m[2] if m[1] + (m[2] or "?") in known else m[1], arithmetic(text, known)
    )
    names = [
        word for word in dict.fromkeys(re.findall(r"[A-Za-z]\w*", text)) if f"{word}(" not in text
    ]
    with contextlib.suppress(BadSyntax):
        if known.issuperset(names):
            template = re.sub(
                r"[A-Za-z]\w*",
                lambda m: f"{{{names.index(m[0])}}}" if m[0] in names else m[0],
                text,
            )
            return names, template, parse_expression(text, {})
    return names, "", None
