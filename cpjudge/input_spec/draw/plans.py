"""A plan says what to draw. Stress draws one, `--shape` parses one, and worst climbs over them."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Literal, NamedTuple

from cpjudge.input_spec.draw.patterns import PATTERNS
from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.draw.sizes import declared_ranges, facts_of
from cpjudge.input_spec.expressions import names_in
from cpjudge.input_spec.nodes import InputField, Spec, fields_in
from cpjudge.input_spec.shapes import Shape, Variable, sizes_of, variables_of

# How the counts other than the size are chosen, if they have no pattern.
Counts = Literal["varied", "near the size", "level", "least"]
SHAPE_ATTEMPTS = 4  # After so many failures, the shape is dropped.
_PATTERN_ATTEMPTS = 20  # After so many, every variable is mixed.

# What the inputs of a search lean towards. Extremes overflow only in large inputs.
_LEANINGS = {"mixed": 6, "extreme": 2, "any": 2}
_LARGE_LEANINGS = {"mixed": 3, "extreme": 4, "any": 3}
_LARGE = 100  # The size from which `_LARGE_LEANINGS` applies.
_SMALL_TOP_CHANCE = 0.65
_MOST_PINNED, _MOST_PINNED_TESTS = 10**6, 2 * 10**4  # A greater count takes seconds to draw.
_EXTREMES = {"greatest": 5, "large": 2, "least": 1, "small": 1}
_LONG_GRAPHS = {"path": 3, "diamonds": 1, "layers": 1, "ladder": 1, "cycle": 1}
_PATH = ("all but the greatest", "all but the least")  # Side by side, these give a path's edges.


class Pin(NamedTuple):
    """A bound that a field must reach at least once."""

    field: InputField
    end: Literal["low", "high"]


def pins_of(spec: Spec) -> Iterator[Pin]:
    """Each bound that an input might miss. A permutation or a list of parents has none."""
    for field in fields_in(spec.body):
        measured = field.weights if field.kind == "graph" else field
        if measured and not measured.flags & {"permutation", "parents"}:
            yield Pin(measured, "low")
            if measured.low != measured.high:
                yield Pin(measured, "high")


def search_pins(spec: Spec) -> tuple[list[Pin], list[Pin]]:
    """The bounds of numbers, but the size, that a search can afford to reach at a small size.

    The first list keeps the input short, and the second does not.
    """
    facts, ranges = facts_of(spec), declared_ranges(spec.body)
    short, long = [], []
    # Lists go last, since chance soon takes one of their values to a bound.
    for pin in sorted(pins_of(spec), key=lambda pin: bool(pin.field.shape)):
        name, names = pin.field.name, names_in(pin.field.high)
        if pin.field.symbols or name == spec.size:
            continue
        _, greatest = ranges.get(name, (0, 0))
        # A count that other counts bound, as `k` in `1..n`, is small while they are.
        is_free_count = name in facts.counts and not (names and facts.counts.issuperset(names))
        if pin.end == "low" or not is_free_count or greatest <= _LARGE:
            short.append(pin)
        elif greatest <= (_MOST_PINNED_TESTS if name in facts.test_counts else _MOST_PINNED):
            long.append(pin)
    return short, long


class Plan(NamedTuple):
    """What to draw. By default it is a stored case, in which every variable is mixed."""

    size: int | None = None
    shape: Shape = ()  # The pattern of each variable that has one of its own.
    others: Literal["mixed", "random"] = "mixed"  # The pattern of the rest.
    counts: Counts = "varied"
    seed: int = 0  # For the patterns. Each variable has its own source, and so leaves others alone.
    scale: int | None = None  # What level counts keep level with, if that is not `size`.
    pin: Pin | None = None
    size_only: bool = False  # Only find a size that works, and leave most values out.
    is_stored: bool = True  # If not, quicker ways may be taken, which give other bytes.

    def eased(self, failures: int) -> Plan:
        """The plan for another attempt. The patterns may be what keeps failing."""
        if failures >= _PATTERN_ATTEMPTS:
            return self.eased(SHAPE_ATTEMPTS)._replace(others="mixed")
        if failures < SHAPE_ATTEMPTS:
            return self
        # A search would rather have an input that misses its pin than none.
        return self._replace(shape=(), pin=self.pin if self.is_stored else None)


def everywhere(spec: Spec, name: str) -> Shape:
    """The shape that gives this pattern to all that can take it, but counts, the size and forms."""
    variables = (each for each in (*_values_of(spec), *_tops_of(spec)) if each.kind != "form")
    return tuple((each.label, name) for each in variables if name in each.patterns)


def random_plan(spec: Spec, rng: Rng, plan: Plan) -> Plan:
    """The plan with patterns for a search: none, or extremes together, or any from the table."""
    leaning = rng.weighted(_LARGE_LEANINGS if (plan.size or 0) >= _LARGE else _LEANINGS)
    # Among a few indices up to a great bound, none would meet. Nor is such an input cheap.
    tops = _tops_of(spec) if (plan.size or 0) < _LARGE else []
    words = {each.label: "near zero" for each in tops if rng.random() < _SMALL_TOP_CHANCE}
    if leaning == "mixed":
        return plan._replace(shape=tuple(words.items()))
    variables = _values_of(spec)
    for each in variables:
        choices = _extremes_of(each) if leaning == "extreme" else _patterns_of(each)
        # With every index at its extreme, all queries and edges would be the same.
        if choices and rng.random() < (0.4 if each.is_index else 0.8):
            words[each.label] = rng.weighted(choices)
    for first, second in itertools.pairwise(variables):
        # Two neighbouring lists of indices, such as `u v` on repeated lines, may be a graph.
        may_be_edges = all(each.is_index and each.kind == "sequence" for each in (first, second))
        if may_be_edges and rng.random() < 0.4:
            words[first.label], words[second.label] = _PATH
    counts: Counts = "near the size" if leaning == "extreme" else "varied"
    return plan._replace(shape=tuple(words.items()), counts=counts)


def _values_of(spec: Spec) -> list[Variable]:
    """The variables that are neither counts nor sizes."""
    sizes = sizes_of(spec)
    return [each for each in variables_of(spec).values() if each.label not in sizes]


def _tops_of(spec: Spec) -> list[Variable]:
    """The numbers that bound others, as `n` in `1..n`, and are neither counts nor the size."""
    sizes = (variables_of(spec)[label] for label in sizes_of(spec) if label != spec.size)
    return [each for each in sizes if each.kind == "number"]


def _extremes_of(variable: Variable) -> dict[str, int]:
    """The patterns that take the variable to an extreme, each with its weight."""
    if variable.is_graph:
        # A graph's word is a pattern and perhaps an order, as in `path backwards`.
        weights = {word: _LONG_GRAPHS.get(word.split()[0], 0) for word in variable.known}
        return {word: weight for word, weight in weights.items() if weight}
    return {name: weight for name, weight in _EXTREMES.items() if name in variable.patterns}


def _patterns_of(variable: Variable) -> dict[str, int]:
    """Every pattern that suits the variable, each with its weight."""
    if variable.is_graph:
        return dict.fromkeys(variable.known, 1)
    return {name: PATTERNS[name].weight for name in variable.patterns if variable.suits(name)}
