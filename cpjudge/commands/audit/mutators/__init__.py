"""Small, plausible mistakes in a program. Nothing here runs a process or writes a file."""

from __future__ import annotations

import dataclasses
import io
import itertools
import re
import tokenize
from collections.abc import Collection, Iterator
from random import Random
from typing import NamedTuple, get_args

from cpjudge.commands.audit.mutators import c, python
from cpjudge.commands.audit.mutators.edits import Edit, Kind, MutationSite, edited
from cpjudge.model import Program

FAMILIES = ("python", "c")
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
    """In an order in which any start is a fair sample. Files with content in `leave` are spared."""
    if program.language.family not in FAMILIES:
        return []
    is_python = program.language.family == "python"
    by_kind: dict[str, list[Mutation]] = {kind: [] for kind in get_args(Kind)}
    for name, data in program.files:
        is_module = is_python and name.endswith(".py") and name not in program.borrowed
        if (name in program.sources or is_module) and data not in leave:
            text = data.decode(_encoding(program, data), "surrogateescape")
            for mutation in _distinct(name, text, (python if is_python else c).sites_in(text)):
                by_kind[mutation.kind].append(mutation)
    for group in by_kind.values():
        Random(0).shuffle(group)
    return [
        mutation
        for turn in itertools.zip_longest(*by_kind.values())
        for mutation in turn
        if mutation
    ]


def mutant_of(program: Program, mutation: Mutation) -> Program | None:
    """None if it is known not to build."""
    files = dict(program.files)
    encoding = _encoding(program, files[mutation.file])
    text = edited(files[mutation.file].decode(encoding, "surrogateescape"), mutation.edits)
    if program.language.family == "python" and python.parse(text) is None:
        return None
    files[mutation.file] = text.encode(encoding, "surrogateescape")
    return dataclasses.replace(program, files=tuple(files.items()), root=None, disposable=True)


def _encoding(program: Program, data: bytes) -> str:
    try:
        if program.language.family == "python":
            return tokenize.detect_encoding(io.BytesIO(data).readline)[0]
    except SyntaxError:
        pass
    return "utf-8"


def _distinct(name: str, text: str, sites: Iterator[MutationSite]) -> Iterator[Mutation]:
    seen = {hash(text)}
    for site in sites:
        edits = site.real or (site.edit,)
        if (result := hash(edited(text, edits))) in seen:
            continue
        seen.add(result)
        start, end, new = site.edit
        first = text.rfind("\n", 0, start) + 1
        last = text.find("\n", end) % (len(text) + 1)
        old = text[start:end]
        said = f"{_quoted(old)} to {_quoted(new)}" if new else f"drop {_quoted(old)}"
        yield Mutation(
            name,
            text.count("\n", 0, start) + 1,
            start - first + 1,
            site.kind,
            site.change or said,
            _one_line(text[first:last]),
            _one_line(text[first:start] + new + text[end:last]),
            edits,
        )


def _one_line(text: str) -> str:
    return re.sub(r"\s*[\r\n\t]\s*", " ", text.strip())


def _quoted(text: str) -> str:
    text = _one_line(text)
    return f"'{text if len(text) <= _LONGEST_QUOTE else '...' + text[3 - _LONGEST_QUOTE :]}'"
