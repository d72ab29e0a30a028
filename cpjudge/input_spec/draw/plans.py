"""A plan says what to draw. Stress draws one, `--shape` parses one, and worst climbs over them."""

from __future__ import annotations

import itertools
from typing import Literal, NamedTuple

from cpjudge.input_spec.draw.patterns import PATTERNS
from cpjudge.input_spec.draw.rng import Rng
from cpjudge.input_spec.nodes import InputField, Spec
from cpjudge.input_spec.shapes import Shape, Variable, sizes_of, variables_of

# How the counts other than the size are chosen, if they have no pattern.
Counts = Literal["varied", "near the size", "level", "least"]
SHAPE_ATTEMPTS = 4  # After so many failures, the shape is dropped.
_PATTERN_ATTEMPTS = 20  # After so many, every variable is mixed.

# What the inputs of a search lean towards. Extremes overflow only in large inputs.
_LEANINGS = {"mixed": 6, "extreme": 2, "any": 2}
_LARGE_LEANINGS = {"mixed": 3, "extreme": 4, "any": 3}
_LARGE = 100  # The size from which `_LARGE_LEANINGS` applies.
_EXTREMES = {"greatest": 5, "large": 2, "least": 1, "small": 1}
_LONG_GRAPHS = {"path": 3, "diamonds": 1, "layers": 1, "ladder": 1, "cycle": 1}
_PATH = ("all but the greatest", "all but the least")  # Side by side, these give a path's edges.


class Pin(NamedTuple):
    """A bound that a field must reach at least once."""

    field: InputField
    end: Literal["low", "high"]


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
            return self._replace(shape=(), others="mixed")
        return self._replace(shape=()) if failures >= SHAPE_ATTEMPTS else self


def everywhere(spec: Spec, name: str) -> Shape:
    """The shape that gives this pattern to all that can take it, but counts, sizes and forms."""
    variables = (each for each in _values_of(spec) if each.kind != "form")
    return tuple((each.label, name) for each in variables if name in each.patterns)


def random_plan(spec: Spec, rng: Rng, plan: Plan) -> Plan:
    """The plan with patterns for a search: none, or extremes together, or any from the table."""
    leaning = rng.weighted(_LARGE_LEANINGS if (plan.size or 0) >= _LARGE else _LEANINGS)
    if leaning == "mixed":
        return plan
    variables, words = _values_of(spec), {}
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
