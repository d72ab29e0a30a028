"""The bounds that a statement gives each column. Those of a string are on its length."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

from cpjudge.input_spec.infer.columns import Column
from cpjudge.input_spec.infer.stated.terms import INDEX, Term

End = Literal["low", "high"]


class Bounds:
    """A spec's bound may use only earlier columns, so one in a later column is followed on."""

    def __init__(self, columns: Sequence[Column]) -> None:
        self.places = {column: at for at, column in enumerate(columns)}
        self.direct: dict[tuple[Column, End], list[Term]] = defaultdict(list)
        # These serve only a column that has no direct bound at that end.
        self.indirect: dict[tuple[Column, End], list[Term]] = defaultdict(list)
        self.sometimes: dict[tuple[Column, End], list[Term]] = defaultdict(list)

    def is_before(self, other: Column, column: Column) -> bool:
        """Whether `other` has one value, which is known when the column is read."""
        is_earlier = self.places[other] < self.places[column]
        return is_earlier and not other.is_array and column.scope.is_within(other.scope)

    def can_use(self, column: Column, term: Term) -> bool:
        """Whether the term may stand in the column's declaration."""
        has_index = INDEX.search(term.text) and all(other.name != "i" for other in term.columns)
        if has_index and not column.repeat:
            return False
        return all(
            self.is_before(other, column) or self.is_summed(other, column, term)
            for other in term.columns
        )

    def is_summed(self, other: Column, column: Column, term: Term) -> bool:
        """Whether the term has the sum of `other`, all of which comes before the column."""
        has_ended = self.places[other] < self.places[column]
        has_ended = has_ended and not column.scope.is_within(other.scope)
        return has_ended and f"sum({other.name})" in term.text

    def text(self, column: Column, end: End) -> str | None:
        """One end of a column's range, as the spec writes it."""
        tightest, loosest = (max, min) if end == "low" else (min, max)
        if not (terms := list(self.terms(column, end, column))):
            return _joined(loosest, self.sometimes[column, end])
        # A number adds nothing if it also bounds a variable that bounds the column.
        further = r" \+ \d+$" if end == "low" else r" - \d+$"
        plain = (term._replace(text=re.sub(further, "", term.text)).column for term in terms)
        implied = (term for each in filter(None, plain) for term in self.terms(each, end, each))
        limits = [term.constant for term in implied if term.constant is not None]
        needed = [
            term
            for term in terms
            if term.constant is None or all(tightest(n, term.constant) != n for n in limits)
        ]
        return _joined(tightest, needed)

    def terms(
        self, column: Column, end: End, target: Column, seen: tuple[Column, ...] = ()
    ) -> Iterator[Term]:
        """The column's bounds that `target` can use. If it has none, those of its other bounds."""
        usable = [term for term in self.direct[column, end] if self.can_use(target, term)]
        yield from usable
        if usable or column in seen or len(seen) > 5:
            return
        for term in self.direct[column, end] + self.indirect[column, end]:
            match [other for other in term.columns if not self.is_before(other, target)]:
                case []:
                    yield term
                case [later] if not re.search(rf"[-/] ?\(?{later.name}\b", term.text):
                    for limit in self.terms(later, end, target, (*seen, column)):
                        yield from _replaced(term, Term.of(later).text, limit)


def _replaced(term: Term, part: str, limit: Term) -> Iterator[Term]:
    """The term with the limit in place of this part of it, if it has that part."""
    if offset := re.fullmatch(rf"{re.escape(part)}( [-+] \d+)?", term.text):
        yield limit.plus(int((offset[1] or "0").replace(" ", "")))
    elif part in term.text:
        yield limit._replace(
            text=re.sub(rf"\b{re.escape(part)}(?!\w)", f"({limit.text})", term.text)
        )


def _joined(function: Callable[..., Any], terms: list[Term]) -> str | None:
    """The `min` or `max` of the terms, in which only one is a number."""
    texts = list(dict.fromkeys(term.text for term in terms if term.constant is None))
    if numbers := [term for term in terms if term.constant is not None]:
        texts.append(function(numbers, key=lambda term: term.constant).text)
    return f"{function.__name__}({', '.join(texts)})" if len(texts) > 1 else "".join(texts) or None
