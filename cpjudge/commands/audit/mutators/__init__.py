"""Small, plausible mistakes in a program. Nothing here runs a process or writes a file."""

from __future__ import annotations

import dataclasses
import itertools
import re
from collections.abc import Collection, Iterator
from random import Random
from typing import NamedTuple, get_args

from cpjudge.commands.audit.mutators import c, python
from cpjudge.commands.audit.mutators.edits import Edit, Kind, edited
from cpjudge.model import Program

# What finds the mistakes in a source text, for each family of languages.
FAMILIES = {"python": python.mistakes_in, "c": c.mistakes_in}
_LONGEST_QUOTE = 30


class Mutation(NamedTuple):
    file: str
    line: int
    column: int
    kind: Kind
    change: str
    before: str  # The line as it is written.
    after: str
    edits: tuple[Edit, ...]


def mutations_of(program: Program, leave: Collection[bytes] = ()) -> list[Mutation]:
    """The mutations of the program's files, except those whose content is in `leave`.

    The kinds take turns, and each is shuffled, so that any start of the list is a fair sample.
    """
    family = program.language.family
    by_kind: dict[str, list[Mutation]] = {kind: [] for kind in get_args(Kind)}
    for name, data in program.files:
        # A Python module is not among the `sources`. A `borrowed` file is not the program's own.
        is_module = family == "python" and name.endswith(".py") and name not in program.borrowed
        if family in FAMILIES and (name in program.sources or is_module) and data not in leave:
            for mutation in _mutations_in(name, data.decode(errors="surrogateescape"), family):
                by_kind[mutation.kind].append(mutation)
    for group in by_kind.values():
        Random(0).shuffle(group)
    turns = itertools.zip_longest(*by_kind.values())
    return [mutation for turn in turns for mutation in turn if mutation]


def mutant_of(program: Program, mutation: Mutation) -> Program | None:
    """The program with the mutation; None if it is known not to build."""
    files = dict(program.files)
    text = edited(files[mutation.file].decode(errors="surrogateescape"), mutation.edits)
    files[mutation.file] = text.encode(errors="surrogateescape")
    if program.language.family == "python" and not python.compiled(files[mutation.file]):
        return None
    return dataclasses.replace(program, files=tuple(files.items()), root=None, disposable=True)


def _mutations_in(name: str, text: str, family: str) -> Iterator[Mutation]:
    """One for each mistake that gives a new text."""
    seen = {hash(text)}
    for mistake in FAMILIES[family](text):
        edits = mistake.real or (mistake.edit,)  # `edit` is what is shown, and `real` what is done.
        if (result := hash(edited(text, edits))) in seen:
            continue
        seen.add(result)
        start, end, new = mistake.edit
        # `left` and `right` are the rest of the line, on each side of the edit.
        left, old, right = text[:start].rpartition("\n")[2], text[start:end], text[end:]
        right = right.partition("\n")[0]
        quoted = f"{_quoted(old)} to {_quoted(new)}" if new else f"drop {_quoted(old)}"
        yield Mutation(
            name,
            line=text.count("\n", 0, start) + 1,
            column=len(left) + 1,
            kind=mistake.kind,
            change=mistake.change or quoted,
            before=_one_line(left + old + right),
            after=_one_line(left + new + right),
            edits=edits,
        )


def _one_line(text: str) -> str:
    """The text with one space for each run of white space that has a line break or a tab."""
    return re.sub(r"\s*[\r\n\t]\s*", " ", text.strip())


def _quoted(text: str) -> str:
    """The text in quotes. Of a long one, only the end is kept."""
    text = _one_line(text)
    if len(text) > _LONGEST_QUOTE:
        text = "..." + text[len("...") - _LONGEST_QUOTE :]
    return f"'{text}'"
