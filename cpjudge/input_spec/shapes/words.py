"""Which shapes each variable of a spec can take, and reading and writing them as text."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import did_you_mean
from cpjudge.input_spec.check.reader import validate
from cpjudge.input_spec.draw.sizes import facts_of
from cpjudge.input_spec.expressions import BadSyntax, evaluate, names_in, parse_expression
from cpjudge.input_spec.nodes import InputField, InputLine, Node, Repeat, Spec, shown_number
from cpjudge.input_spec.shapes import graphs
from cpjudge.input_spec.shapes.sequences import GRIDS, NUMBERS, SEQUENCES

# Each variable's name, with a shape's name or else `= VALUE`. Those left out are random.
Shape = tuple[tuple[str, str], ...]
Kind = Literal["count", "number", "sequence", "range end", "form", "graph"]

EVEN_SHARE = "even share"  # Of a sum that a requirement limits.
_COUNTS = ("greatest", "least", "second least", "middle", "square root", "random")
_RANGE_ENDS = ("random", "greatest", "least", "small", "large")
_FORMS = ("random", "least", "greatest", "sorted", "reversed", "alternating")
_FOR_LETTERS = ("one letter", "two letters", "Fibonacci", "Thue-Morse", "palindrome")
_FOR_NUMBERS = (
    *("least", "equal", "small", "large", "nearly sorted", "median killer", "primes"),
    *("many divisors", "zigzag", "valley", "organ pipe", "counting up from the second"),
    *(word for word in SEQUENCES if word.endswith("collisions")),
)
_REPEATING = (
    *_FOR_LETTERS,
    *("equal", "few values", "alternating", "periodic", "sparse", "dense", "many divisors"),
    *(word for word in SEQUENCES if word.endswith(" differs")),
    *GRIDS,
)
_UNSORTED = ("reversed", "counting down", "organ pipe", "valley", "zigzag", "median killer")
_PART = re.compile(r"\s*(?P<name>[^=:]+?)\s*(?:(?P<sign>[=:])\s*(?P<word>.*?))?\s*", re.DOTALL)


class Variable(NamedTuple):
    label: str  # What a shape calls it.
    field: InputField
    kind: Kind
    is_repeated: bool
    forms: tuple[bytes, ...] = ()  # The first word of each form of its line.

    @property
    def known(self) -> tuple[str, ...]:
        """Every shape of its kind, though its declaration may rule some out."""
        field = self.field
        if self.kind == "graph" or "parents" in field.flags:
            is_tree = "acyclic" in field.flags and "directed" not in field.flags
            shapes = graphs.TREES if is_tree or self.kind != "graph" else graphs.GRAPHS
            orders = graphs.ORDERS if self.kind == "graph" else ()
            return "random", *shapes, *(f"{s} {order}" for order in orders for s in shapes)
        return {
            "count": (*_COUNTS, *[EVEN_SHARE] * self.is_repeated),
            "number": tuple(NUMBERS),
            "sequence": (*SEQUENCES, *(GRIDS if field.is_block else ())),
            "range end": _RANGE_ENDS,
            "form": _FORMS,
        }[self.kind]

    def obstacle(self, word: str) -> str:
        """Why it cannot have this shape. Empty if it can."""
        if "distinct" in self.field.flags and word in _REPEATING:
            return "repeats values, and they must be distinct"
        if "sorted" in self.field.flags and word in _UNSORTED:
            return "is out of order, and the values must be sorted"
        return ""

    @property
    def worth_trying(self) -> tuple[str, ...]:
        """Without the shapes that mean nothing for its type, or the same as another."""
        useless: Sequence[str] = ()
        if self.kind == "sequence":
            useless = _FOR_NUMBERS if self.field.symbols else _FOR_LETTERS
        return tuple(word for word in self.known if not (word in useless or self.obstacle(word)))

    def cell_of(self, text: str) -> int:
        """Raises ValueError for a value of the wrong type."""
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
    """By label, in the order of the input."""
    found = list(_variables(spec.body, facts_of(spec).counts, False))
    weights = [each for each in found if each.label.endswith(".weight")]
    if len(weights) == 1 and all(each.label != "weights" for each in found):
        found[found.index(weights[0])] = weights[0]._replace(label="weights")
    variables: dict[str, Variable] = {}
    for variable in found:
        variables.setdefault(variable.label, variable)
    return variables


def _variables(
    body: Sequence[Node], counts: frozenset[str], is_repeated: bool
) -> Iterator[Variable]:
    for node in body:
        if isinstance(node, Repeat):
            yield from _variables(node.body, counts, True)
        elif not isinstance(node, InputLine):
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
    if field.kind == "graph":
        return "graph"
    if field.shape:
        return "sequence"
    if field.name in counts:
        return "count"
    if not is_repeated:
        return "number"
    in_line = {other.name for other in line.fields} - counts
    return "sequence" if in_line.isdisjoint(names_in(field.low, field.high)) else "range end"


def parse_shape(spec: Spec, text: str) -> Shape:
    """From text such as `n = 5, a: sorted`. Raises ValueError with a whole message."""
    variables, shape = variables_of(spec), {}
    for part in filter(str.strip, text.split(",")):
        found = _PART.fullmatch(part)
        if not (found and found["word"]):
            raise ValueError(f"write '{part.strip()}' as 'NAME: SHAPE' or 'NAME = VALUE'.")
        name, word = found["name"], " ".join(found["word"].split())
        if not (variable := variables.get(name) or variables.get(f"len({name})")):
            hint = did_you_mean(name, list(variables)) or f" It has {', '.join(variables)}."
            raise ValueError(f"the input spec has no variable '{name}'.{hint}")
        known = {each.lower(): each for each in variable.known}
        is_value = word.encode() in (variable.forms or variable.field.symbols)
        if word.lower() in known and not (is_value and found["sign"] == "="):
            word = known[word.lower()]
            if obstacle := variable.obstacle(word):
                raise ValueError(f"'{name}: {word}' {obstacle} ({variable.field.declared}).")
        elif word[0].isalpha() and not is_value:
            hint = did_you_mean(word, list(variable.known))
            raise ValueError(f"{name} has no shape '{word}'.{hint} {_listing(variable)}")
        else:
            variable.cell_of(word)
            word = f"= {word}"
        shape[variable.label] = word
    return in_input_order(spec, shape)


def in_input_order(spec: Spec, words: dict[str, str]) -> Shape:
    return tuple((label, words[label]) for label in variables_of(spec) if label in words)


def with_greatest_counts(spec: Spec, shape: Shape = ()) -> Shape:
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
    return ", ".join(f"{name}{' ' if word[0] == '=' else ': '}{word}" for name, word in shape)


def with_values_of(spec: Spec, shape: Shape, data: Blob) -> Shape:
    """The shape of a valid input, with the value of each number that comes only once in it."""
    words = {label: word for label, word in shape if word != "random"}
    variables = variables_of(spec)

    def note(field: InputField, cells: Sequence[int], low: int, high: int) -> None:
        variable = variables.get(field.name)
        if variable and not variable.is_repeated and field.is_number:
            words[field.name] = f"= {shown_number(field.value_of(cells[0]))}"

    validate(spec, data, note)
    return in_input_order(spec, words)


def _listing(variable: Variable) -> str:
    if variable.kind != "graph":
        return f"Its shapes are: {', '.join(variable.known)}."
    shapes = ", ".join(word for word in variable.known if " " not in word)
    return f"Its shapes are: {shapes}. An order may follow: {', '.join(graphs.ORDERS)}."
