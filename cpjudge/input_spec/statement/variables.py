"""A statement's variables, and reading them from a picture such as `n` above `a[1] ... a[n]`."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from cpjudge.input_spec.statement.formulas import DOTS, NAME, split_list
from cpjudge.input_spec.statement.sentences import Sentence

# A line such as `2 l r`, whose first word tells what kind of query it is.
_FORM = re.compile(r"(\d|[-+?!*]|[A-Za-z]{2,}|[A-Z])((?: [A-Za-z]+(?:\[\w\]|\d)?)+)")


@dataclass(eq=False)
class Variable:
    name: str  # As a spec may write it: `a` for a[i], `x1` for x[1], and "" if it has none.
    family: str  # The name without any subscript.
    sentence: int
    counts: list[str] = field(default_factory=list)  # Of its rows, elements and characters.
    kind: str = ""  # "int", "float", "text", or "number" for either of the first two.
    is_listed: bool = False  # Whether it has a subscript that runs.
    is_sure: bool = True  # Whether it is said to be in the input, and not only mentioned.
    first: int = 1  # Where its last subscript starts.
    starts_rows: bool = False  # Whether its rows come only after all those of the one before.
    counts_tests: bool = False
    least: int | None = None
    most: int | None = None

    def is_called(self, term: str) -> bool:
        """Whether the term is any of its values, as `a[i]` is, and `a[1]` is not."""
        match = NAME.fullmatch(term)
        return bool(match and match[1] == self.name and not re.search(r"\d", match[2] or ""))


def forms_in(sentences: Iterable[Sentence], names: Collection[str]) -> dict[str, list[Variable]]:
    """The variables of each kind of query, by its first word, which is none of the `names`."""
    forms: dict[str, list[Variable]] = {}
    for number, _, text in sentences:
        for marked in re.findall(r"[«‹]([^«»‹›]*)[»›]", re.sub(r"[›»] [«‹]", " ", text)):
            if (form := _FORM.fullmatch(marked)) and form[1] not in {*forms, *names}:
                forms[form[1]] = pictured([(number, re.sub(r"(\w)(\d)", r"\1[\2]", form[2]))])
    return forms


def pictured(lines: Sequence[tuple[int, str]]) -> list[Variable]:
    """The variables of lines such as `a[1] a[2] ... a[n]`, which come with their numbers."""
    # Names with no space between them are the characters of one string.
    joined = r"(?<=\])(?:[A-Za-z]\[[\d,]+\])+$"
    lines = [(number, line if DOTS in line else re.sub(joined, "", line)) for number, line in lines]
    places = [(number, match) for number, line in lines for match in NAME.finditer(line)]
    found: dict[str, tuple[int, Variable]] = {}
    for family in dict.fromkeys(match[1] for _, match in places):
        own = [at for at, (_, match) in enumerate(places) if match[1] == family]
        rows = [split_list(places[at][1][2] or "") for at in own]
        for at, variable in zip(own, _family(family, rows), strict=True):
            variable.sentence = places[at][0]
            before = places[at - 1][1][1] if at else family
            variable.starts_rows = all(match[1] != before for _, match in places[at:])
            found.setdefault(variable.name, (at, variable))
    return [variable for _, variable in sorted(found.values(), key=lambda each: each[0])]


def _family(family: str, rows: list[list[str]]) -> Iterator[Variable]:
    """The variable that each use of a name means, given the subscripts of all its uses.

    A subscript that runs gives a count. Any other is a part of the name, as in `x1` and `x2`.
    """
    if rows[0] in (["11"], ["00"]) or len(rows[0]) == 2:  # A comma may be left out between two.
        rows = [[row[0][0], row[0][1:]] if len(row) == 1 else row for row in rows]
    runs = [_run([row[at] for row in rows if len(row) > at]) for at in range(len(rows[0]))]
    is_listed = any(run is not None for run in runs)
    first = int(rows[0][-1]) if is_listed and rows[0][-1] in ("0", "2") else 1
    for row in rows:
        fixed = (subscript for subscript, run in zip(row, runs, strict=False) if run is None)
        name = re.sub(r"\W", "", family + "".join(fixed))
        yield Variable(name, family, 0, list(filter(None, runs)), "", is_listed, first=first)


def _run(subscripts: list[str]) -> str | None:
    """How many values a subscript runs through; "" if that is not shown; None if it stays."""
    first, last = subscripts[0], subscripts[-1]
    if not first.isdecimal():
        return "" if set(subscripts) == {first} and re.fullmatch("[a-w]", first) else None
    if last.isdecimal():
        count = int(last) - int(first) + 1
        return str(count) if len(set(subscripts)) < count else None
    if first == "0":
        return last.removesuffix("-1") if last.endswith("-1") else f"{last}+1"
    return last if first == "1" else f"{last}-{int(first) - 1}"
