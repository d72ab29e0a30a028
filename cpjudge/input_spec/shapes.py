"""Shapes, such as `n = 5, a: sorted`: which patterns each variable can take, and their text."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import did_you_mean
from cpjudge.input_spec.check.reader import validate
from cpjudge.input_spec.draw.graph_patterns import GRAPHS, ORDERS, TREES
from cpjudge.input_spec.draw.patterns import PATTERNS, Kind
from cpjudge.input_spec.draw.sizes import facts_of
from cpjudge.input_spec.expressions import BadSyntax, evaluate, names_in, parse_expression
from cpjudge.input_spec.nodes import InputField, InputLine, Node, Repeat, Spec, shown_number

Shape = tuple[tuple[str, str], ...]  # Each variable's label, with a pattern or else `= VALUE`.

EVEN_SHARE = "even share"  # The pattern that divides a limited sum between the passes.
# It matches `NAME: WORD` or `NAME = WORD`, and also a NAME alone.
_PART = re.compile(r"\s*(?P<name>[^=:]+?)\s*(?:(?P<sign>[=:])\s*(?P<word>.*?))?\s*", re.DOTALL)


class Variable(NamedTuple):
    label: str  # What a shape calls it.
    field: InputField
    kind: Kind
    is_repeated: bool
    forms: tuple[bytes, ...] = ()  # The first word of each form of its line.

    @property
    def is_graph(self) -> bool:
        return self.kind == "graph" or "parents" in self.field.flags

    @property
    def is_index(self) -> bool:
        """Whether its bound is an earlier name, as in `1..n`."""
        return not self.is_graph and bool(names_in(self.field.high))

    @property
    def patterns(self) -> list[str]:
        """The names in PATTERNS for its kind, though its declaration may rule some out."""
        kinds = {self.kind, "grid"} if self.field.is_block else {self.kind}
        names = [name for name, each in PATTERNS.items() if kinds.intersection(each.kinds)]
        return [] if self.is_graph else names

    @property
    def known(self) -> list[str]:
        """Every word that a shape can give it."""
        if not self.is_graph:
            names = [name for name in self.patterns if PATTERNS[name].is_shape]
            return [*names, EVEN_SHARE] if self.kind == "count" and self.is_repeated else names
        if self.kind != "graph":
            return list(TREES)
        names = list(TREES) if "forest" in self.field.flags else [*TREES, *GRAPHS]
        return names + [f"{n} {order}" for order in ORDERS for n in names if n != "random"]

    def obstacle(self, word: str) -> str:
        """Why it cannot have this pattern. Empty if it can."""
        # `breaks` is the flag, if any, that the pattern's values cannot meet.
        if word not in PATTERNS or PATTERNS[word].breaks not in self.field.flags:
            return ""
        if PATTERNS[word].breaks == "distinct":
            return "repeats values, and they must be distinct"
        return "is out of order, and the values must be sorted"

    def suits(self, word: str) -> bool:
        """Whether the pattern is possible, and means something for its type."""
        if self.kind == "sequence" and word in PATTERNS:
            held = "letters" if self.field.symbols else "numbers"
            if PATTERNS[word].suits not in (held, "both"):
                return False
        return not self.obstacle(word)

    @property
    def worth_trying(self) -> list[str]:
        return list(filter(self.suits, self.known))

    def cell_of(self, text: str) -> int:
        """The cell for a value as a user types it. Raises ValueError for the wrong type."""
        if symbols := self.forms or self.field.symbols:
            if text.encode() not in symbols:
                raise ValueError(f"'{text}' is no value of {self.label} ({self.field.declared}).")
            return symbols.index(text.encode())
        try:
            cell = evaluate(parse_expression(text, {}), {}) * 10**self.field.decimals
        except (BadSyntax, ArithmeticError, KeyError):
            cell = None
        if cell is None or cell.denominator != 1 or self.kind == "graph":
            raise ValueError(f"{self.label} cannot be '{text}'. {_listing(self)}")
        return int(cell)


@functools.lru_cache(maxsize=16)
def variables_of(spec: Spec) -> dict[str, Variable]:
    """The variables by label, in the order of the input. A lone graph's weights are `weights`."""
    found = list(_variables(spec.body, facts_of(spec).counts, is_repeated=False))
    weights = [each for each in found if each.label.endswith(".weight")]
    if len(weights) == 1 and all(each.label != "weights" for each in found):
        found[found.index(weights[0])] = weights[0]._replace(label="weights")
    variables: dict[str, Variable] = {}
    for variable in found:
        variables.setdefault(variable.label, variable)  # Of two with one label, the first stays.
    return variables


def _variables(
    body: Sequence[Node], counts: frozenset[str], is_repeated: bool
) -> Iterator[Variable]:
    """Each variable in the body. `counts` names those that count something."""
    for node in body:
        if isinstance(node, Repeat):
            yield from _variables(node.body, counts, is_repeated=True)
        elif not isinstance(node, InputLine):  # The first words of a OneOf are one variable.
            first = node.options[0].fields[0]
            forms = tuple(line.fields[0].symbols[0] for line in node.options)
            yield Variable(first.name, first, "form", is_repeated, forms)
            rest = [InputLine(line.fields[1:]) for line in node.options]
            yield from _variables(rest, counts, is_repeated)
        else:
            for field in node.fields:
                kind = _kind_of(field, node, counts, is_repeated)
                yield Variable(field.name, field, kind, is_repeated)
                if field.weights:
                    yield Variable(field.weights.name, field.weights, "sequence", is_repeated)


def _kind_of(field: InputField, line: InputLine, counts: frozenset[str], is_repeated: bool) -> Kind:
    """What sort of variable the field is, which decides the patterns that it can have."""
    if field.kind == "graph":
        return "graph"
    if field.shape:
        return "sequence"
    if field.name in counts:
        return "count"
    if not is_repeated:
        return "number"
    # A repeated value is a range end if its bounds name another on its line, as r in `l..n`.
    in_line = {other.name for other in line.fields} - counts
    return "sequence" if in_line.isdisjoint(names_in(field.low, field.high)) else "range end"


def parse_shape(spec: Spec, text: str) -> Shape:
    """The shape for text such as `n = 5, a: sorted`. Raises ValueError with a whole message."""
    variables, shape = variables_of(spec), {}
    for part in filter(str.strip, text.split(",")):
        found = _PART.fullmatch(part)
        if not (found and found["word"]):
            raise ValueError(f"write '{part.strip()}' as 'NAME: SHAPE' or 'NAME = VALUE'.")
        name, word = found["name"], " ".join(found["word"].split())
        # A repeat with no count in the input has only the label `len(lines)`, so try that form too.
        if not (variable := variables.get(name) or variables.get(f"len({name})")):
            hint = did_you_mean(name, list(variables)) or f" It has {', '.join(variables)}."
            raise ValueError(f"the input spec has no variable '{name}'.{hint}")
        known = {each.lower(): each for each in variable.known}
        is_symbol = word.encode() in (variable.forms or variable.field.symbols)
        # A word may be both a pattern and one of the variable's own words. `=` means the latter.
        if word.lower() in known and not (is_symbol and found["sign"] == "="):
            word = known[word.lower()]
            if obstacle := variable.obstacle(word):
                raise ValueError(f"'{name}: {word}' {obstacle} ({variable.field.declared}).")
        elif word[0].isalpha() and not is_symbol:  # It is no number, so a pattern was meant.
            hint = did_you_mean(word, variable.known)
            raise ValueError(f"{name} has no shape '{word}'.{hint} {_listing(variable)}")
        else:
            variable.cell_of(word)  # This is called only to raise for a value of the wrong type.
            word = f"= {word}"
        shape[variable.label] = word
    return in_input_order(spec, shape)


def in_input_order(spec: Spec, words: dict[str, str]) -> Shape:
    return tuple((label, words[label]) for label in variables_of(spec) if label in words)


def with_greatest_counts(spec: Spec, shape: Shape = ()) -> Shape:
    """The shape, with `greatest` for each count or size that it leaves out."""
    return in_input_order(spec, dict.fromkeys(sizes_of(spec), "greatest") | dict(shape))


def sizes_of(spec: Spec) -> list[str]:
    """The counts, the size, and each single number that is another's bound, as `n` in `1..n`."""
    variables = variables_of(spec).values()
    bounds = names_in(*(each.field.high for each in variables))
    return [
        each.label
        for each in variables
        if each.kind == "count"
        or each.label == spec.size
        or (each.kind == "number" and each.label in bounds)
    ]


def shape_text(shape: Shape) -> str:
    parts = (f"{name} {word}" if word[0] == "=" else f"{name}: {word}" for name, word in shape)
    return ", ".join(parts)


def with_values_of(spec: Spec, shape: Shape, data: Blob) -> Shape:
    """The shape of a valid input, with the value of each number that comes only once in it."""
    words = {label: word for label, word in shape if word != "random"}
    variables = variables_of(spec)

    def note(field: InputField, cells: Sequence[int], low: int, high: int) -> None:
        variable = variables.get(field.name)
        if variable and not variable.is_repeated and field.is_number:
            words[field.name] = f"= {shown_number(field.value_of(cells[0]))}"

    validate(spec, data, note)  # It calls `note` with the cells that it reads.
    return in_input_order(spec, words)


def _listing(variable: Variable) -> str:
    """A sentence that lists the variable's shapes, for an error message."""
    if variable.kind != "graph":
        return f"Its shapes are: {', '.join(variable.known)}."
    shapes = ", ".join(word for word in variable.known if " " not in word)
    return f"Its shapes are: {shapes}. An order may follow: {', '.join(ORDERS)}."
