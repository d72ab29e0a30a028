"""Turning a group's conditions into bounds, so that draws spread over all that the group allows."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from cpjudge.input_spec.expressions import Expression, Operation, Total, call
from cpjudge.input_spec.nodes import Condition, InputField, Node, fields_in, repeats_in
from cpjudge.input_spec.walk import rewritten

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="}


def with_bounds_from(
    body: Sequence[Node], conditions: Sequence[Condition], totals: Mapping[str, Total]
) -> tuple[Node, ...]:
    """The body with tighter bounds, from conditions such as `n <= 20` and `max(a) <= 20`."""
    names = {field.name for field in fields_in(body)} | set(totals)
    names |= {repeat.index_name for repeat in repeats_in(body) if repeat.index_name}

    def field(old: InputField) -> InputField:
        # The bounds of a permutation or of parents follow from its length, so they must stay.
        if old.kind not in ("int", "length") or old.flags & {"permutation", "parents"}:
            return old
        for condition in conditions:
            low, high = _range_in(condition.holds, old, names, totals)
            new = old if low is None else old._replace(low=call("max", old.low, low))
            new = new if high is None else new._replace(high=call("min", old.high, high))
            if new != old:
                old = new._replace(declared=f"{old.declared}, with {condition.text}")
        return old

    return rewritten(body, field)


def _range_in(
    holds: Expression, field: InputField, names: set[str], totals: Mapping[str, Total]
) -> tuple[int | None, int | None]:
    """The least and greatest value that the condition allows the field, where it says."""
    if not isinstance(holds, Operation) or holds.operator not in _MIRRORED:
        return None, None
    sign, (subject, bound) = holds.operator, holds.operands
    if isinstance(bound, str | Operation):  # Read `20 >= n` as `n <= 20`.
        sign, subject, bound = _MIRRORED[sign], bound, subject
    # The bound must be a constant, and no condition may use a repeat's count of passes.
    if isinstance(bound, str | Operation) or "passes" in field.flags:
        return None, None
    low = {">": math.floor(bound) + 1, ">=": math.ceil(bound), "==": math.ceil(bound)}.get(sign)
    high = {"<": math.ceil(bound) - 1, "<=": math.floor(bound), "==": math.floor(bound)}.get(sign)
    if isinstance(subject, Operation) and subject.operator == "[]":
        array, *subscripts = subject.operands
        # A subscript that is no variable, as i in `a[i] <= 20`, stands for every place.
        free = {each for each in subscripts if isinstance(each, str) and each not in names}
        is_every_element = array == field.elements_name and len(free) == len(subscripts)
        return (low, high) if is_every_element else (None, None)
    if isinstance(subject, str) and subject in totals and totals[subject].of == field.name:
        function = totals[subject].function
        # `min(a) >= 1` and `max(a) <= 20` bound every element, but `min(a) <= 1` does not.
        if function in ("min", "max"):
            return (low, None) if function == "min" else (None, high)
    return (low, high) if subject == field.name else (None, None)
