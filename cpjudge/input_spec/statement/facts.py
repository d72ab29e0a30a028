"""What a formula says about the input: its comparisons, one pair of terms at a time."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from cpjudge.input_spec.statement.formulas import (
    DOTS,
    FUNCTIONS,
    NAME,
    arithmetic,
    chains_in,
    split_list,
)

SUBJECT = "?"
_FLIPPED = {">": "<", ">=": "<="}
_ORDERS = {"<": "increasing", "<=": "sorted", ">": "decreasing", ">=": "falling"}


class Fact(NamedTuple):
    """One thing that a statement says.

    `kind` is a sign between the terms `left` and `right`, or else one of these:

    holds:   `left` is a condition.
    flag:    the list `left` is as the word `right` says, such as "distinct".
    graph:   the edges are as the word `right` says, such as "connected".
    letters: `right` is the alphabet of the string `left`.
    words:   `right` lists all the values of `left`.

    SUBJECT in `left` stands for whichever of `names` it suits, or else for the variable that was
    described last.
    """

    kind: str
    left: str
    right: str = ""
    names: tuple[str, ...] = ()


def as_condition(facts: Iterable[Fact]) -> str:
    """A condition that holds if all these comparisons do."""
    return " and ".join(
        f.left if f.kind == "holds" else f"{f.left} {f.kind} {f.right}" for f in facts
    )


def names_of(term: str) -> set[str]:
    """The names in a term, without their subscripts."""
    return {match[1] for match in NAME.finditer(term)}.difference(FUNCTIONS)


def is_about_indices(formula: str, names: Collection[str]) -> bool:
    """Whether it only says which subscripts are meant, as `1 <= i < j <= n` and `i != j` do."""
    indices = names_of(formula).difference(names)
    return (
        bool(indices)
        and indices <= set("ijk")
        and "[" not in re.sub(r"<=? ?\w+\[.*\]$", "", formula)
    )


def facts_in(formula: str, names: Collection[str]) -> Iterator[Fact]:
    """The facts of a formula such as `1 <= l < r <= n`. `names` are the input's variables."""
    if ";" in formula and "[" not in formula.rpartition(";")[0].rpartition("]")[2]:
        for part in formula.split(";"):
            yield from facts_in(part.strip(), names)
        return
    if among := re.fullmatch(r"(.+) in ([{[(])(.+)[]})]", formula):
        values = [value.strip("‹› ") for value in split_list(among[3])]
        for name in split_list(among[1]):
            if among[2] == "[" or DOTS in values:
                yield from facts_in(f"{values[0]} <= {name} <= {values[-1]}", names)
            else:
                yield Fact("words", name, " ".join(values))
        return
    for terms, signs in chains_in(formula):
        if is_about_indices(" ".join(itertools.chain(*terms)), names):
            continue
        terms = [list(dict.fromkeys(_without_dots(items, names))) for items in terms]
        if [] in terms:
            terms, signs, orders = _without_runs(terms, signs)
            yield from orders
        for (lefts, rights), sign in zip(itertools.pairwise(terms), signs, strict=True):
            for left, right in itertools.product(lefts, rights):
                yield _compared(left, sign, right)


def _at_any_index(term: str) -> str:
    """`a[i]` for `a[1]` or `a[n]`."""
    return NAME.sub(lambda m: f"{m[1]}[{'i, j' if ',' in m[2] else 'i'}]" if m[2] else m[0], term)


def _without_dots(items: list[str], names: Collection[str]) -> Iterator[str]:
    """The terms as arithmetic, with `a[i]` for a list such as `a[1], a[2], ..., a[n]`."""
    items = [arithmetic(item, names) if "+" in item else item for item in items]
    has_dots = any(DOTS in item for item in items)
    for item in filter(None, (part.strip() for item in items for part in item.split(DOTS))):
        yield arithmetic(_at_any_index(item) if has_dots else item, names)


def _without_runs(
    terms: list[list[str]], signs: list[str]
) -> tuple[list[list[str]], list[str], list[Fact]]:
    """A chain with `a[i]` in place of `a[1] < a[2] < ... < a[n]`, and the order that this gave."""
    gap = terms.index([])
    listed = [at for at, items in enumerate(terms) if any("[" in item for item in items)]
    if not listed or not 0 < gap < len(signs):
        return [[DOTS], [DOTS]], ["=="], []  # No spec can hold this, so it will be quoted.
    first, last = listed[0], listed[-1]
    run = list(dict.fromkeys(_at_any_index(items[0]) for items in terms[first : last + 1] if items))
    order = Fact("flag", run[0], _ORDERS.get(signs[gap], ""))
    orders = [order]
    if len(run) == 2 and first + 2 <= len(signs):  # Intervals, as in l[1] <= r[1] < l[2] ...
        end = run[1] if signs[first + 1] == "<" else f"{run[1]} - 1"
        orders = [Fact("holds", f"disjoint({run[0]}, {end})"), order._replace(right="increasing")]
    signs = list(signs)
    # In `0 == a[1] < ...`, the first is 0 and the others are bound by it.
    for at in (first - 1, last):
        if 0 <= at < len(signs) and signs[at] == "==" and terms[at] and terms[at + 1]:
            orders.append(Fact("holds", f"{terms[at][0]} == {terms[at + 1][0]}"))
            signs[at] = signs[gap][0] + "="
    inner = signs[first : first + len(run) - 1]
    kept = [*terms[:first], *([name] for name in run), *terms[last + 1 :]]
    if [] in kept or len(inner) != len(run) - 1:
        return [[DOTS], [DOTS]], ["=="], []
    return kept, [*signs[:first], *inner, *signs[last:]], orders


def _compared(left: str, sign: str, right: str) -> Fact:
    """The fact that two terms compare so."""
    same = _at_any_index(left) == _at_any_index(right) and "[" in left
    if same and sign == "!=" and all(re.search(r"(?:\[|i, )[ijk]\]", t) for t in (left, right)):
        if left.startswith("("):
            return Fact("holds", f"distinct{_at_any_index(left)}")
        return Fact("flag", left, "distinct")
    step = re.fullmatch(r"\w+\[i( - 1)?\] \w+\[i( \+ 1)?\]", f"{left} {right}")
    if same and (step or f"{left[-3:]}{right[-3:]}" == "[i][j]") and sign in _ORDERS:
        return Fact("flag", _at_any_index(left), _ORDERS[sign])
    if sign == "!=" and left.startswith("(") and "," in left:  # Two points differ somewhere.
        pairs = zip(split_list(left[1:-1]), split_list(right[1:-1]), strict=False)
        return Fact("holds", " or ".join(f"{a} != {b}" for a, b in pairs))
    return Fact(_FLIPPED[sign], right, left) if sign in _FLIPPED else Fact(sign, left, right)


def either(first: str, second: str, names: Collection[str]) -> Iterator[Fact]:
    """The facts of two formulas with "or" between them, as in `a == -1 or 1 <= a <= n`."""
    ways = [list(facts_in(formula, names)) for formula in (first, second)]
    if all(re.fullmatch(r"(\w+)\[i\] ?!= ?\1\[j\]", formula) for formula in (first, second)):
        yield Fact("holds", f"distinct({ways[0][0].left}, {ways[1][0].left})")
        return
    yield Fact("holds", " or ".join(map(as_condition, ways)))
    # A special value lies below the others, and so is the least.
    match sorted(ways, key=len):
        case [[Fact("==", name, "-1" | "0" as special)], [_, high]] if high.left == name:
            yield from (Fact("<=", special, name), high)
