"""A 64-bit integer written as a 32-bit one: in one place, and in all of them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cpjudge.commands.audit.mutators.c_tokens import Code
from cpjudge.commands.audit.mutators.edits import Edit, Mistake

_WIDE_NUMBER = re.compile(r"(\d{1,9}[uU]?)(?:LL|ll|L|l)")  # Such as 1LL. Nine digits fit an int.
_WIDE_FORMAT = re.compile(r"(%[-+ 0-9]*)(?:ll|l|I64)([dui])")  # Such as %lld.


def narrowings(code: Code) -> Iterator[Mistake]:
    """A mistake for each 64-bit type or number by itself, and one for all of them together.

    Formats are kept right, since a mismatch would test `printf` and not the cases.
    """
    wide = dict(_wide_types(code))
    alone = dict(wide)  # The edits that each make a mistake by themselves, by token.
    for name, definition in code.aliases.items():
        # An alias of a template, such as `vector<long long>`, cannot be replaced by `int`.
        if wide.keys() & definition and "<" not in map(code.at, definition):
            # Each use of a name such as `ll` is narrowed by itself, and its definition is not.
            alone |= {use: code.edit(use, use, "int") for use in code.places_of(name)}
            alone = {index: edit for index, edit in alone.items() if index not in definition}

    formats = dict(_wide_formats(code))
    for index, edit in alone.items():
        names = _names(code, index)
        # These are the formats that read or print a variable which is declared here.
        own = {at: each for at, each in formats.items() if names & _names(code, at)}
        # A format that also serves other variables could not be right for them all.
        if all(_names(code, at) == names for at in own):
            yield Mistake("narrowing", edit, real=(edit, *own.values()))
    if wide:
        edits = (*wide.values(), *formats.values())
        yield Mistake("narrowing", edits[0], "keep every 64-bit integer in 32 bits", edits)


def _wide_types(code: Code) -> Iterator[tuple[int, Edit]]:
    """Where each 64-bit type or number starts, and the edit that narrows it."""
    for index, token in enumerate(code.tokens):
        before, after = code.at(index - 1), code.at(index + 1)
        if token.text in ("int64_t", "uint64_t"):
            yield index, code.edit(index, index, token.text.replace("64", "32"))
        elif number := _WIDE_NUMBER.fullmatch(token.text):
            yield index, code.edit(index, index, number[1])
        elif token.text == "long" and before != "long" and after != "double":
            last = index  # The type may go on, as `long long int` does.
            while code.at(last + 1) in ("long", "int"):
                last += 1
            yield index, code.edit(index, last, "int")


def _wide_formats(code: Code) -> Iterator[tuple[int, Edit]]:
    """Where each string with a 64-bit format is, and the edit that narrows its formats."""
    for index, token in enumerate(code.tokens):
        if token.kind == "text" and _WIDE_FORMAT.search(token.text):
            yield index, code.edit(index, index, _WIDE_FORMAT.sub(r"\1\2", token.text))


def _names(code: Code, index: int) -> set[str]:
    """The names that follow a type in its declaration, or a format in its call."""
    rest = range(index + 1, code.find(index, ";", "{"))
    return {code.at(i) for i in rest if code.kind_at(i) == "word" and not code.is_type(i)}
