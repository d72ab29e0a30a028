"""Matching a layout's tokens with a statement's variables, and the cost of any disagreement.

The search adds that cost to its own, so the layout that the statement describes is the cheapest
if it reads the samples.
"""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import itertools
import math
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cpjudge.input_spec.expressions import BadSyntax, evaluate, names_in, parse_expression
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
_DOUBTFUL = 1.5  # Each of the lesser disagreements.
_AHEAD = 6  # How many variables may be passed over at once.
_KEPT = 4  # How many namings of a line's first tokens go on to the next.
_WORD = re.compile(r"\b[A-Za-z]\w*\b(?!\()")


class Seen(NamedTuple):
    """What the inputs gave for a node."""

    table: Table
    numbers: Sequence[Mapping[Token, int]]  # For each input, those up to the node's end.
    around: list[Count]  # Those of the repeats that the node is in, the outermost first.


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

    def next_counts(self) -> Iterator[Count]:
        """The counts that the statement gives for the next few variables."""
        return self.counts(dict.fromkeys(text for each in self.rest[:3] for text in each.counts))

    def counts(self, texts: Iterable[str]) -> Iterator[Count]:
        """Those of a statement's counts, such as `2n`, whose names have tokens."""
        tokens = {each.name: token for token, each in self.variables.items() if not token.length}
        for text in texts:
            if parsed := _parsed(text, frozenset(tokens)):
                template, function, names = parsed
                yield Count(template, function, tuple(tokens[name] for name in names))

    def after(self, node: Node, seen: Seen) -> tuple[float, Naming]:
        """The best naming of a node's tokens, with its cost."""
        if not self.statement or isinstance(node, Kinds):
            return 0, self
        if isinstance(node, Line):
            return self.after_line(node, seen)
        if len(node.body) > 1:  # Its lines were named as they were added.
            return self.cost_of_joining(node), self
        if isinstance(first := node.body[0], Kinds):
            return self.after_kinds(seen.table.widths[first])
        return self.after(first, seen._replace(around=[*seen.around, node.count]))

    def cost_of_joining(self, loop: Loop) -> float:
        """The cost of having rows in one repeat that the statement lists apart."""
        lines = (node for node in loop.body[1:] if isinstance(node, Line))
        firsts = filter(None, (self.variables.get(line.tokens[0]) for line in lines))
        are_tests = any(map(self.counts_tests, loop.count.tokens))
        return 0 if are_tests else _COUNT_MISSING * sum(each.starts_rows for each in firsts)

    def after_line(self, line: Line, seen: Seen) -> tuple[float, Naming]:
        best = [(0.0, self)]
        for before, token in itertools.pairwise([None, *line.tokens]):
            if token is None or (token.length and token.length.text == "0"):  # The line is blank.
                continue
            options = [
                (cost + more, after)
                for cost, naming in best
                for more, after in naming.after_token(token, before, seen)
            ]
            best = sorted(options, key=lambda option: option[0])[:_KEPT]
        return best[0]

    def after_token(
        self, token: Token, before: Token | None, seen: Seen
    ) -> Iterator[tuple[float, Naming]]:
        """Each way to name a token, which comes after that one on its line."""
        yield _UNNAMED, self
        neighbour = self.variables.get(before) if before else None
        for skipped, variable in enumerate(self.rest[:_AHEAD]):
            cost, variable = self.match(token, variable, seen)
            cost += _cost_of_missing(self.rest[:skipped])
            cost += _DOUBTFUL * bool(neighbour and neighbour.sentence != variable.sentence)
            variables = {**self.variables, token: variable}
            yield cost, Naming(self.statement, variables, self.next + skipped + 1)

    def after_kinds(self, widths: dict[bytes, int]) -> tuple[float, Naming]:
        """Kinds of line cost nothing if the statement has their forms, and use up those names."""
        known = [variable for tag, width in widths.items() for variable in self.form(tag, width)]
        if not known:
            return _UNNAMED * max(widths.values()), self
        unknown = sum(width > 1 and not self.form(tag, width) for tag, width in widths.items())
        sentences = [variable.sentence for variable in known]
        first, last = min(sentences), max(sentences)
        names = {"", "t", "type", *(variable.name for variable in known)}
        own = itertools.takewhile(
            lambda v: first <= v.sentence <= last or v.name in names, self.rest
        )
        return _UNNAMED * unknown, self._replace(next=self.next + len(list(own)))

    def match(self, token: Token, variable: Variable, seen: Seen) -> tuple[float, Variable]:
        """The cost of giving a token this variable, and the variable, marked if it is a string."""
        values = seen.table.values[token]
        own = [_key(count) for count in [*seen.around, token.length] if count]
        said: list[object] = []
        cost, is_text = _DOUBTFUL * (not variable.is_sure), variable.kind == "text"
        for count in self.counts(variable.counts):
            said.append(key := _key(count))
            if said.count(key) <= own.count(key):
                continue
            known = (numbers for numbers in seen.numbers if numbers.keys() >= set(count.tokens))
            # A count that no repeat or array has may be the length of a string.
            may_be_length = values and not any(map(self.counts_tests, count.tokens))
            may_be_length = may_be_length and _may_be_digits(variable)
            if may_be_length and set(map(len, values)) <= set(map(count.value, known)):
                cost += _DOUBTFUL * (not is_text and max(map(len, values)) < 2)
                is_text = True
            elif key not in own:
                cost += _DOUBTFUL if count.text in ("2", "3") else _COUNT_MISSING
        if own and own[-1] not in said:
            cost += _COUNT_UNSAID * (1 if variable.is_listed else 2 if token.length else 0.7)
        if token.is_text:  # Lines that all have as many words are likelier to be those words.
            words, *others = {len(value.split()) for value in values}
            cost += _DOUBTFUL + (0 if others else _UNNAMED * (words - 1))
        if is_text:
            return cost, dataclasses.replace(variable, kind="text")
        cost += _DOUBTFUL * (variable.is_listed and not own)
        return cost + _WRONG_VALUES * (not _may_hold(variable, values)), variable


def _key(count: Count) -> object:
    """What is the same for equal counts, however they are written."""
    if count.until is not None:
        return None
    trials = (range(first, first + 5 * len(count.tokens), 5) for first in (4, 12))
    return frozenset(count.tokens), *(count.function(*values) for values in trials)


def _cost_of_missing(variables: Sequence[Variable]) -> float:
    return sum(_MISSING if variable.is_sure else _MISSING_IF_UNSURE for variable in variables)


def _may_be_digits(variable: Variable) -> bool:
    """Whether what is called a number may be a string, with its bounds on each digit."""
    return (variable.most or 0) <= 9 and (variable.is_listed or variable.least is None)


def _may_hold(variable: Variable, values: list[bytes]) -> bool:
    """Whether the values are numbers within the variable's bounds, if it is said to be one."""
    low = -math.inf if variable.least is None else variable.least
    high = math.inf if variable.most is None else variable.most
    try:
        numbers = (int(value) if value.isdigit() else float(value) for value in values)
        return not variable.kind or all(low <= number <= high for number in numbers)
    except ValueError:
        return False


@functools.lru_cache(maxsize=256)
def _parsed(text: str, known: frozenset[str]) -> tuple[str, Callable[..., int], list[str]] | None:
    """A count's text with {0} and {1} for its names, its function of them, and those names."""

    def name(match: re.Match[str]) -> str:
        """The count k[1] is the variable k1 if there is one, and else the k of the current row."""
        return whole if (whole := match[1] + (match[2] or "")) in known else match[1]

    def function(*values: int) -> int:
        with contextlib.suppress(ArithmeticError):
            value = evaluate(expression, dict(zip(names, values, strict=True)))
            return int(value) if value.denominator == 1 else -1
        return -1

    text = NAME.sub(name, arithmetic(text, known))
    names = list(dict.fromkeys(_WORD.findall(text)))
    try:
        expression = parse_expression(text, {})
    except BadSyntax:
        return None
    if not known.issuperset(names_in(expression)) or not known.issuperset(names):
        return None
    return _WORD.sub(lambda word: f"{{{names.index(word[0])}}}", text), function, names
