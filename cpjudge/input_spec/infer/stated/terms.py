"""A statement's terms, such as `a[i] + 1`, written with the columns that their names mean."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cpjudge.input_spec.expressions import constant_of
from cpjudge.input_spec.infer.columns import Column
from cpjudge.input_spec.infer.numbers import shown
from cpjudge.input_spec.statement.formulas import NAME, split_list

INDEX = re.compile(r"(?<![\w[])i\b(?![^[]*\])")  # An `i` that is in no subscript.
_MOST_MEANINGS = 100
# A character in quotes, a number, or a name that is no word of a condition and no function.
_PIECE = re.compile(rf'"."|\d+(?:\.\d+)?|\b(?!(?:and|or|not)\b|\w+\(){NAME.pattern}(?P<tail>\w*)')

_Meaning = tuple[Column, list[str]]  # With the subscripts that are no part of the column's name.


class Unusable(Exception):
    """A spec has no way to say a fact, or the fact is about nothing in the input."""


class Term(NamedTuple):
    """Arithmetic over columns, as a spec writes it."""

    text: str
    columns: tuple[Column, ...] = ()

    @staticmethod
    def of(column: Column) -> Term:
        """Any one of the column's values, or the length of a string."""
        if column.kind == "text":
            return Term(f"len({column.name})", (column,))
        subscripts = "[i][j]" if column.is_matrix else "[i]" if column.is_array else ""
        return Term(column.name + subscripts, (column,))

    @property
    def column(self) -> Column | None:
        """The column that it is the term `of`, if there is one."""
        return self.columns[0] if self.columns and self == Term.of(self.columns[0]) else None

    @property
    def constant(self) -> int | None:
        return constant_of(self.text)

    def plus(self, offset: int) -> Term:
        """The term with a number added, which joins any number at its end."""
        if re.fullmatch(r"-?\d+", self.text):
            return Term(str(int(self.text) + offset))
        text = self.text
        if ending := re.search(r" [-+] \d+$", text):
            text, offset = text[: ending.start()], offset + int(ending[0].replace(" ", ""))
        return self._replace(text=f"{text} {'-+'[offset > 0]} {abs(offset)}" if offset else text)


class Names:
    """What the names of a statement mean in its sentence of this number."""

    def __init__(self, columns: Sequence[Column], lengths: dict[str, str], sentence: int) -> None:
        self.columns = columns
        self.lengths = lengths  # The names that stand for the length of a string.
        self.sentence = sentence

    def latest(self, columns: list[Column]) -> list[Column]:
        """Those declared last before the sentence; else those never declared; else all."""
        places = {column: column.variable.sentence for column in columns if column.variable}
        last = max((at for at in places.values() if at <= self.sentence), default=None)
        found = [column for column in columns if places.get(column) == last]
        return [c for c in columns if c in found or c.scope.is_form] if found else columns

    def called(self, name: str) -> list[Column]:
        """The columns that a name such as `x[i,1]` means."""
        match = NAME.fullmatch(name)
        return [column for column, _ in self.meanings(match)] if match else []

    def meanings(self, match: re.Match[str]) -> list[_Meaning]:
        family, subscripts = match[1], split_list(match[2] or "")
        variables = {column: column.variable for column in self.columns if column.variable}
        # All the subscripts may be a part of the name, or one, or none.
        spellings = [(family + re.sub(r"\W", "", "".join(subscripts)), list[str]())]
        for at, subscript in enumerate(subscripts):
            spellings.append((family + subscript, subscripts[:at] + subscripts[at + 1 :]))
        for name, rest in [*spellings, (family, subscripts)]:
            if found := [column for column, own in variables.items() if own.name == name]:
                return [(column, rest) for column in self.latest(found)]
        # `x[i]` may mean both x1 and x2, and a statement may mix up capitals.
        found = [column for column, own in variables.items() if own.family == family]
        found = found or [c for c, own in variables.items() if own.name.lower() == family.lower()]
        return [(column, subscripts) for column in found if all(map(str.isalpha, subscripts))]

    def terms(self, *texts: str) -> Iterator[list[Term]]:
        """The texts as terms, once for each choice of columns that they may mean."""
        texts = tuple(re.sub("[‹›]", '"', text) for text in texts)
        texts = tuple(NAME.sub(lambda m: self.lengths.get(m[0], m[0]), text) for text in texts)
        # A subscript may be a variable that has one of its own, as in `g[a[x], a[y]]`.
        known = {column.name for column in self.columns}
        inner = re.compile(r"(?<=\[|,)( ?)(\w+)\[(\w)\]")
        texts = tuple(
            inner.sub(lambda m: m[2] + m[3] if m[2] + m[3] in known else m[0], t) for t in texts
        )
        meanings: dict[str, list[_Meaning]] = {}
        for match in (match for text in texts for match in _PIECE.finditer(text) if match[1]):
            # A fact's subject has been given the spec's name for its column.
            own = [
                (c, split_list(match[2] or ""))
                for c in self.columns
                if c.name == match[1] + match["tail"]
            ]
            if found := ([] if match["tail"] else self.meanings(match)) or own:
                meanings[match[0]] = found
            elif match[0] != "i":
                raise Unusable
        for choice in itertools.islice(itertools.product(*meanings.values()), _MOST_MEANINGS):
            # A condition cannot relate two passes of a repeat.
            passes = {
                (c.scope, rest[0]) for c, rest in choice if rest and c.is_listed and not c.is_array
            }
            if len(passes) > len(dict(passes)):
                raise Unusable
            if len({column.scope for column, _ in choice if column.scope.is_form}) < 2:
                yield [_term(text, dict(zip(meanings, choice, strict=True))) for text in texts]


def _term(text: str, chosen: dict[str, _Meaning]) -> Term:
    """The text with the chosen column for each name."""
    columns = []
    # Unless it relates different elements, a term is about any one of them.
    is_any = len({tuple(rest) for column, rest in chosen.values() if column.is_array and rest}) < 2

    def written(match: re.Match[str]) -> str:
        if match[0] not in chosen:
            return shown(int(match[0])) if re.fullmatch(r"\d{1,40}", match[0]) else match[0]
        column, subscripts = chosen[match[0]]
        columns.append(column)
        wholes = "sum|len|count|min|max" + ("|abs" if column.kind == "text" else "")
        is_whole = re.search(rf"\b(?:{wholes})\($", text[: match.start()])
        if is_whole and re.match(r'\)|, "', text[match.end() :]):
            return column.name
        return _element(column, subscripts, is_any)

    result = _PIECE.sub(written, text)
    for column in (column for column in columns if column.kind == "text"):
        result = result.replace(f"abs({column.name})", f"len({column.name})")
    return Term(result, tuple(dict.fromkeys(columns)))


def _element(column: Column, subscripts: list[str], is_any: bool) -> str:
    """A column with these subscripts, as a condition writes it."""
    are_indices = all(re.fullmatch("[a-lo-z]", subscript) for subscript in subscripts)
    if not (column.is_array or column.kind == "text"):
        if not are_indices:  # A condition cannot name one pass of a repeat.
            raise Unusable
        return column.name
    if not (are_indices and is_any) or len(set(subscripts)) < len(subscripts):
        return column.name + "".join(f"[{subscript}]" for subscript in subscripts)
    if column.kind == "text":
        if column.is_alone and len(subscripts) == 2:  # It is a grid.
            return f"{column.name}[i][j]"
        is_char = all(len(value) == 1 for value in column.values[:100])
        return column.name + ("[i]" if len(subscripts) > column.is_listed else "[1]" * is_char)
    return Term.of(column).text
