"""Splitting C++ source into its preamble, which can be precompiled, and the rest.

A preamble is the opening directives and `using namespace` lines, as far as the last `#include`.
Comments between them are left out, so two files with different dates at the top share one.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import NamedTuple

_BETWEEN = rb"(?:\s|//(?:\\\r?\n|[^\n])*+|/\*.*?\*/)*+"  # White space and comments.
# To the end of a directive, which a backslash or a block comment may carry over several lines.
_REST_OF_LINE = (
    rb"""(?:\\\r?\n|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|/\*.*?\*/|//(?:\\\r?\n|[^\n])*+"""
    rb"|[^\n])*+"
)
_DIRECTIVE = rb"#[ \t]*(?P<kind>\w+)" + _REST_OF_LINE
_USING = rb"using[ \t]+namespace[ \t]+[\w:]+[ \t]*;(?=[ \t\r]*(?://[^\n]*)?\n)"
_LINE = re.compile(rb"%s(?P<text>%s|%s)" % (_BETWEEN, _DIRECTIVE, _USING), re.DOTALL)
# The kinds of line that a preamble may have, and how each changes the nesting of `#if`.
# The kind None is `using namespace`.
_DEPTH_CHANGE: dict[bytes | None, int] = {b"if": 1, b"ifdef": 1, b"ifndef": 1, b"endif": -1}
_DEPTH_CHANGE |= dict.fromkeys(
    (b"else", b"elif", b"define", b"undef", b"include", b"pragma", None), 0
)
_MICROSOFT_PRAGMA = rb"#\s*pragma\s+(comment|warning)\b"  # g++ only warns of these.
# Giving one of these a second time changes nothing.
_REPEATABLE_PRAGMA = rb"#\s*pragma\s+GCC\s+(optimize|target|diagnostic\s+ignored)\b"
_REPEATABLE_PRAGMA += b"|" + _MICROSOFT_PRAGMA
# `#pragma GCC optimize` sets these, and in g++ 12 `pop_options` does not put them back.
_OPTIMIZE_MACROS = (
    *(b"OPTIMIZE", b"OPTIMIZE_SIZE", b"FAST_MATH", b"FINITE_MATH_ONLY", b"NO_MATH_ERRNO"),
    *(b"RECIPROCAL_MATH", b"ASSOCIATIVE_MATH", b"ROUNDING_MATH", b"NO_TRAPPING_MATH"),
    *(b"NO_SIGNED_ZEROS", b"SUPPORT_SNAN"),
)
_NAMED_INCLUDE = rb'#\s*include\s*["<]'  # It names its file itself, and not through a macro.
# The file in `#include "a.h"` or in `__has_include("a.h")`.
_QUOTED_FILE = rb'include(?:_next)?\s*\(?\s*"([^"\n]*)"'
# Line ends, joins and raw strings that the patterns above would misread.
_UNUSUAL = rb'\r(?!\n)|\\[ \t]+\r?\n|\?\?/|[/*]\\\r?\n[/*]|\b(?:u8|[uUL])?R"'
# Ways for a program to see which file its lines came from.
_SEES_THE_SPLIT = rb"__INCLUDE_LEVEL__|__BASE_FILE__|__TIMESTAMP__"


class Split(NamedTuple):
    preamble: bytes
    rest: bytes  # It keeps the source's name and line numbers.
    source_lines: list[int]  # For each line of the preamble, its number in the source.


def split_source(source: bytes, name: str, is_local: Callable[[str], bool]) -> Split | None:
    """Split the source of the file `name`; None if it has no preamble.

    The preamble ends before any header for which `is_local` says that it lies beside the source.
    """
    if re.search(_SEES_THE_SPLIT, source) or not (lines := _preamble_lines(source, is_local)):
        return None
    preamble: list[bytes] = []
    source_lines: list[int] = []
    pragmas = b""
    quoted = re.sub(rb'[\\"]', rb"\\\g<0>", os.fsencode(name))  # Escaped for a C string.
    for line in lines:
        parts = line["text"].replace(b"\r", b"").split(b"\n")
        # `first` is the line's number in the source, counted from 1.
        first = source.count(b"\n", 0, line.start("text")) + 1
        if line["kind"] == b"pragma":
            # g++ does not restore a pragma's options, so the rest gives it again if it was reached.
            reached = b"__cpjudge_pragma_%d" % len(preamble)
            if re.match(_MICROSOFT_PRAGMA, line["text"]):
                parts = []
            parts.append(b"#define " + reached)
            again = b'#line %d "%s"\n%s\n' % (first, quoted, line["text"])
            pragmas += b"#ifdef %s\n%s#endif\n" % (reached, again)
        source_lines += range(first, first + len(parts))
        preamble += parts
    if pragmas:  # The macros that they define, such as `__AVX2__`, must not outlast the preamble.
        ending = _for_optimize_macros(b"push_macro") + b"#pragma GCC pop_options"
        preamble = [b"#pragma GCC push_options", *preamble, ending]
        pragmas += _for_optimize_macros(b"pop_macro")
        source_lines.insert(0, 1)  # The added first line counts as the source's line 1.
    end = lines[-1].end()
    place = b'#line %d "%s"\n' % (source.count(b"\n", 0, end) + 1, quoted)
    return Split(b"\n".join([*preamble, b""]), pragmas + place + source[end:], source_lines)


def leaves_options_set(header: bytes) -> bool:
    """Whether a header's own pragmas reach the code after it. Precompiling would lose them."""
    is_set = re.search(rb"pragma\W+(GCC\s+(optimize|target)|pack\b)", header, re.IGNORECASE)
    # `pop_options`, `pack(pop)` and `pack()` each undo such a pragma.
    return bool(is_set) and not re.search(rb"pop_options|pack\s*\(\s*(pop|\))", header)


def _for_optimize_macros(pragma: bytes) -> bytes:
    """Lines that apply `push_macro` or `pop_macro` to each macro that optimizing sets."""
    lines = b"".join(b'#pragma %s("__%s__")\n' % (pragma, name) for name in _OPTIMIZE_MACROS)
    return b"#ifndef __clang__\n%s#endif\n" % lines


def _preamble_lines(source: bytes, is_local: Callable[[str], bool]) -> list[re.Match[bytes]]:
    """The opening lines that are safe to precompile, to the last include or its `#endif`."""
    lines: list[re.Match[bytes]] = []
    depth = 0  # How many `#if` are open.
    count = 0  # How many lines to keep: up to the latest include, with every `#if` closed.
    has_new_include = False
    while line := _LINE.match(source, lines[-1].end() if lines else 0):
        kind, text = line["kind"], line["text"]
        if (
            kind not in _DEPTH_CHANGE
            or (kind == b"pragma" and not re.match(_REPEATABLE_PRAGMA, text))
            or (kind == b"include" and not re.match(_NAMED_INCLUDE, text))
            or any(is_local(os.fsdecode(name)) for name in re.findall(_QUOTED_FILE, text))
            or re.search(_UNUSUAL, source[line.start() : line.end() + 1])
        ):
            break
        lines.append(line)
        depth += _DEPTH_CHANGE[kind]
        has_new_include |= kind == b"include"
        if has_new_include and not depth:
            count, has_new_include = len(lines), False
    return lines[:count]
