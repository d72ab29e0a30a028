"""What a formula says about the input: its comparisons, one pair of terms at a time."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from cpjudge.input_spec.statement.formulas import (
    COMPARISON,
    DOTS,
    NAME,
    arithmetic,
    names_of,
    split_list,
)

SUBJECT = "?"
LENGTH = f"len({SUBJECT})"
_FLIPPED = {">": "<", ">=": "<="}
_ORDERS = {"<": "increasing", "<=": "sorted", ">": "decreasing", ">=": "falling"}


class Fact(NamedTuple):
    """One thing that a statement says.

    `kind` is a sign between the terms `left` and `right`, or else one of these:

    holds:     `left` is a condition.
    sometimes: `left <= right`, under a condition that another fact has.
    at least:  a number with no other lower bound is at least `right`.
    flag:      the list `left` is as the word `right` says, such as "distinct".
    graph:     the edges are as the word `right` says, such as "connected".
    letters:   `right` is the alphabet of the string `left`.
    words:     `right` lists all the values of `left`.
    numeral:   a string of digits has no leading zero.
    decimals:  a real number has at most `right` of them.

    SUBJECT in a term stands for whichever of `names` it suits, or else for the variable that was
    described last.
    """

    kind: str
    left: str
    right: str = ""
    names: tuple[str, ...] = ()

    @property
    def bounds_its_subject(self) -> bool:
        """Whether it is a bound in words on numbers, which may be meant for all of them."""
        return "<" in self.kind and not {SUBJECT, f"abs({SUBJECT})"}.isdisjoint(self[1:3])


class _Chain(NamedTuple):
    terms: list[list[str]]  # Each is a list, as in `1 <= n, m <= 9`.
    signs: list[str]


def as_condition(facts: Iterable[Fact]) -> str:
    """A condition that holds if all these comparisons do."""
    parts = (f.left if f.kind == "holds" else f"{f.left} {f.kind} {f.right}" for f in facts)
    return " and ".join(parts)


def is_about_indices(formula: str, names: Collection[str]) -> bool:
    """Whether it only says which subscripts are meant, as `1 <= i < j <= n` and `i != j` do."""
    indices = names_of(formula).difference(names)
    terms = (term for part in COMPARISON.split(formula) for term in split_list(part))
    bare = (re.fullmatch(r"\d?([ijk])(?: ?[-+] ?\w)?", term) for term in terms)
    is_one_alone = any(match[1] in indices for match in bare if match)
    has_elements = "[" in re.sub(r"<=? ?\w+\[[^<>=]*\]$", "", formula)  # The last may be a count.
    return is_one_alone and indices <= set("ijk") and not has_elements


def facts_in(formula: str, names: Collection[str]) -> Iterator[Fact]:
    """The facts of a formula such as `1 <= l < r <= n`. `names` are the input's variables."""
    # A sign may be left out on one side of the dots.
    formula = re.sub(r"([<>]=?) ?\.\.\. ?(?=\w)", r"\1 ... \1 ", formula)
    formula = re.sub(r"(?<=\]) ?\.\.\. ?([<>]=?)", r" \1 ... \1", formula)
    for part in re.split(r";(?![^[]*\])", formula):
        if among := re.fullmatch(r"(.+) in ([{[(])(.*\w.*)[]})]", part.strip()):
            values = [value.strip("‹› ") for value in split_list(among[3])]
            for name in split_list(among[1]):
                if among[2] == "[" or DOTS in values:
                    yield from facts_in(f"{values[0]} <= {name} <= {values[-1]}", names)
                else:
                    yield Fact("words", name, " ".join(values))
        for chain in _chains_in(part):
            if not is_about_indices("<".join(itertools.chain(*chain.terms)), names):
                terms = [_without_dots(items, names) for items in chain.terms]
                yield from _facts_of(chain._replace(terms=terms))


def either(first: str, second: str, names: Collection[str]) -> Iterator[Fact]:
    """The facts of two formulas with "or" between them, as in `a == -1 or 1 <= a <= n`."""
    ways = [list(facts_in(formula, names)) for formula in (first, second)]
    match sorted(ways, key=len):
        case [[Fact("flag", x, "distinct")], [Fact("flag", y, "distinct")]]:
            yield Fact("holds", f"distinct({x}, {y})")
            return
        # A special value lies below the others, and so is the least.
        case [[Fact("==", name, "-1" | "0" as special)], [_, high]] if high.left == name:
            yield from (Fact("<=", special, name), high)
    yield Fact("holds", " or ".join(map(as_condition, ways)))


def _chains_in(formula: str) -> Iterator[_Chain]:
    """Each chain of comparisons. A comma either joins names, or ends a chain."""
    first, *rest = COMPARISON.split(formula)
    chain = _Chain([split_list(first)], [])
    for at in range(0, len(rest), 2):
        sign, items, later = rest[at], split_list(rest[at + 1]), rest[at + 2 :: 2]
        chain.signs.append(sign)
        may_end = len(items) > 1 and later and DOTS not in items
        is_end = may_end and (
            not all(map(NAME.search, items))
            or not {"==", "!="}.isdisjoint((sign, later[0]))
            or (len(chain.signs) > 1 and (later[1:] or items[-1] in itertools.chain(*chain.terms)))
        )
        chain.terms.append(items[:1] if is_end else items)
        if is_end:
            yield chain
            chain = _Chain([items[1:]], [])
    if chain.signs:
        yield chain


def _at_any_index(term: str) -> str:
    """`a[i]` for `a[1]` or `a[n]`."""
    return NAME.sub(lambda m: f"{m[1]}[{'i, j' if ',' in m[2] else 'i'}]" if m[2] else m[0], term)


def _without_dots(items: list[str], names: Collection[str]) -> list[str]:
    """The terms as arithmetic, with `a[i]` for a list such as `a[1], a[2], ..., a[n]`."""
    items = [arithmetic(item, names) if "+" in item else item for item in items]  # Sums lose them.
    if any(DOTS in item for item in items):
        items = [_at_any_index(part) for item in items for part in item.split(DOTS) if part.strip()]
    return list(dict.fromkeys(arithmetic(item, names) for item in items))


def _facts_of(chain: _Chain) -> Iterator[Fact]:
    """The facts of a chain, in which dots are an empty list of terms."""
    if [] in chain.terms:
        yield from _facts_of_run(chain)
        return
    for (lefts, rights), sign in zip(itertools.pairwise(chain.terms), chain.signs, strict=True):
        for left, right in itertools.product(lefts, rights):
            if sign in _FLIPPED and _at_any_index(left) != _at_any_index(right):
                yield from _compared(right, _FLIPPED[sign], left)
            else:
                yield from _compared(left, sign, right)


def _facts_of_run(chain: _Chain) -> Iterator[Fact]:
    """The facts of `0 < a[1] < a[2] < ... < a[n] < 9`: an order, and the bounds of `a[i]`."""
    terms, signs = chain.terms, list(chain.signs)
    gap = terms.index([])
    listed = [at for at, items in enumerate(terms) if any("[" in item for item in items)] or [gap]
    first, last = listed[0], listed[-1]
    run = list(dict.fromkeys(_at_any_index(items[0]) for items in terms[first : last + 1] if items))
    outside = terms[:first] + terms[last + 1 :]
    if not first < gap < last or [] in outside or len(run) > 2:
        yield Fact("holds", DOTS)  # No spec can hold this, so the sentence will be quoted.
        return
    order = _ORDERS.get(signs[gap], "")
    if len(run) == 2:  # They are intervals, as in l[1] <= r[1] < l[2] ...
        end = run[1] if signs[first + 1] == "<" else f"{run[1]} - 1"
        yield Fact("holds", f"disjoint({run[0]}, {end})")
    yield Fact("flag", run[0], "increasing" if len(run) == 2 else order)
    # In `0 == a[1] < ...`, the first is 0 and the others are bound by it.
    for at in (at for at in (first - 1, last) if signs[at : at + 1] == ["=="]):
        yield Fact("holds", f"{terms[at][0]} == {terms[at + 1][0]}")
        signs[at] = signs[gap][0] + "="
    terms = [*terms[:first], *([name] for name in run), *terms[last + 1 :]]
    yield from _facts_of(_Chain(terms, signs[: first + len(run) - 1] + signs[last:]))


def _compared(left: str, sign: str, right: str) -> list[Fact]:
    """The facts of two terms that compare so."""
    first, second = _at_any_index(left), _at_any_index(right)
    subscripts = [re.sub(r".*(?:\[|i, )|\]\)?$", "", term) for term in (left, right)]
    are_any_two = len({"i", "j", "k", "J"}.intersection(subscripts)) == 2
    is_next = subscripts in (["i", "i + 1"], ["i - 1", "i"], ["i", "j"])
    if sign == "!=" and left.startswith("(") and "," in left:
        return [Fact("holds", _rows_differ(left, right, are_any_two))]
    if first == second and sign == "!=" and are_any_two:
        return [Fact("flag", left, "distinct")]
    if first == second and sign in _ORDERS and is_next:
        return [Fact("flag", first, _ORDERS[sign])]
    if first == second and sign in _ORDERS and subscripts in (["i + 1", "i"], ["i", "i - 1"]):
        return [Fact("flag", first, _ORDERS[sign.translate(str.maketrans("<>", "><"))])]
    if "<" in sign and is_next and "j" not in subscripts:  # One interval ends before the next.
        end = first if sign == "<" else f"{first} - 1"
        return [Fact("holds", f"disjoint({second}, {end})"), Fact("flag", second, "increasing")]
    return [Fact(_FLIPPED[sign], right, left) if sign in _FLIPPED else Fact(sign, left, right)]


def _rows_differ(left: str, right: str, are_any_two: bool) -> str:
    """The condition for `(x, y) != (0, 0)`, or for `(x[i], y[i]) != (x[j], y[j])`."""
    own, other = (split_list(_at_any_index(row)[1:-1]) for row in (left, right))
    row = ", ".join(own)
    if are_any_two and sorted(own) == sorted(other):
        return f"distinct({row})" if own == other else f"distinct(min({row}), max({row}))"
    pairs = zip(split_list(left[1:-1]), split_list(right[1:-1]), strict=False)
    return " or ".join(f"{a} != {b}" for a, b in pairs)
