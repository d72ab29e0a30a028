"""A 64-bit integer written as a 32-bit one: in one place, and in all of them."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cpjudge.commands.audit.mutators.c_tokens import END_OF_MACRO, Code
from cpjudge.commands.audit.mutators.edits import Edit, MutationSite

_NARROWER = {"int64_t": "int32_t", "uint64_t": "uint32_t"}
_WIDE_SUFFIX = re.compile(r"(\d{1,9}[uU]?)(?:LL|ll|L|l)")
_WIDE_FORMAT = re.compile(r"(%[-+ 0-9]*)(?:ll|l|I64)([dui])")
_CONVERSION = re.compile(r"%%|%[-+ #0-9.]*(ll[dui])?")


def narrowings(code: Code) -> Iterator[MutationSite]:
    """Formats are kept right, since a mismatch would test `printf` and not the cases."""
    wide = dict(_wide_types(code))
    defined = {_alias_at(code, index): index for index in wide}
    aliases = {name for name in defined if name and name != "int"}
    uses = {
        index: Edit(token.start, token.end, "int")
        for index, token in enumerate(code.tokens)
        if token.text in aliases and not _names_alias(code, index)
    }
    scanned = _scanned_names(code)
    casts = tuple(_printf_casts(code))
    singles = {index: edit for index, edit in wide.items() if not _alias_at(code, index)} | uses
    if len(singles) > 1 or len(singles) < len(wide) or scanned:
        everywhere = (*wide.values(), *_narrow_formats(code))
        for first in list(wide.values())[:1]:
            yield MutationSite(
                "narrowing", first, "keep every 64-bit integer in 32 bits", everywhere
            )
    for index, edit in singles.items():
        declared = {code.at(i) for i in range(index, code.find(index, (";", "{")))}
        if not declared & scanned:
            yield MutationSite("narrowing", edit, real=(edit, *casts))


def _wide_types(code: Code) -> Iterator[tuple[int, Edit]]:
    for index, (_, text, start, end) in enumerate(code.tokens):
        if text in _NARROWER:
            yield index, Edit(start, end, _NARROWER[text])
        elif suffixed := _WIDE_SUFFIX.fullmatch(text):
            yield index, Edit(start, end, suffixed[1])
        elif text == "long" and code.at(index - 1) != "long" and code.at(index + 1) != "double":
            last = index + (code.at(index + 1) == "long")
            last += code.at(last + 1) == "int"
            yield index, Edit(start, code.tokens[last].end, "int")


def _alias_at(code: Code, index: int) -> str:
    """The name that a `typedef`, `using` or `#define` gives to the type that starts here."""
    end = code.find(index, (";",))
    if code.tokens[index].kind == "number" or end - index > 4:
        return ""
    index -= 2 * (code.at(index - 1) == "::") + (code.at(index - 1) == "unsigned")
    if code.at(index - 1) == "typedef":
        return code.at(end - 1)
    if code.at(index - 3) == "using" and code.at(index - 1) == "=":
        return code.at(index - 2)
    is_macro = code.at(index - 2) == "define" and code.at(end) == END_OF_MACRO
    return code.at(index - 1) if is_macro else ""


def _names_alias(code: Code, index: int) -> bool:
    return code.at(index - 1) in ("using", "define") or code.at(index + 1) == ";"


def _arguments(code: Code, function: str) -> Iterator[list[range]]:
    """For each call with a literal format, the tokens of every argument."""
    for index, token in enumerate(code.tokens):
        if (token.text, code.at(index + 1), code.at(index + 2)[:1]) == (function, "(", '"'):
            arguments, end = [], index + 1
            while code.at(end) in ("(", ","):
                first, end = end + 1, code.find(end + 1, (",",))
                arguments.append(range(first, end))
            yield [argument for argument in arguments if argument]


def _scanned_names(code: Code) -> set[str]:
    """The variables that `scanf` writes 64 bits to."""
    return {
        next((code.at(i) for i in argument if code.tokens[i].kind == "word"), "")
        for form, *arguments in _arguments(code, "scanf")
        if _WIDE_FORMAT.search(code.at(form[0]))
        for argument in arguments
    }


def _printf_casts(code: Code) -> Iterator[Edit]:
    for form, *arguments in _arguments(code, "printf"):
        text = _WIDE_FORMAT.sub(r"\1ll\2", "".join(map(code.at, form)))
        conversions = [found for found in _CONVERSION.finditer(text) if found[0] != "%%"]
        for conversion, argument in zip(conversions, arguments, strict=False):
            if conversion[1]:
                start, end = code.tokens[argument[0]].start, code.tokens[argument[-1]].end
                yield from (Edit(start, start, "(long long)("), Edit(end, end, ")"))


def _narrow_formats(code: Code) -> Iterator[Edit]:
    for kind, text, start, end in code.tokens:
        if kind == "text" and _WIDE_FORMAT.search(text):
            yield Edit(start, end, _WIDE_FORMAT.sub(r"\1\2", text))
