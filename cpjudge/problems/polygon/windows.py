"""Polygon builds for Windows. These changes make its C and C++ mean the same here."""

from __future__ import annotations

import re

# Comments, numbers and characters are matched so that a quote in one does not start a string.
_TOKEN = re.compile(
    rb"//[^\n]*|#[ \t]*include[^\n]*|/\*.*?\*/|\b\d[\w']*|'(?:\\.|[^'\\\n])*'"
    rb'|(?P<string>"(?:\\.|[^"\\\n])*")|(?P<name>\w+)|(?P<opens>[({])|(?P<closes>[)}])',
    re.DOTALL,
)
# In a string: `%%`, or the start of a format and Windows' length, which is `I64`, `I32` or `I`.
# A macro may hold a format without its percent sign.
_FORMAT = re.compile(rb'%%|(%[-+ #*.\d]*|\A"(?=I64.?"))I(64|32|)(?=[diouxX]|"\Z)')
_LENGTHS = {b"64": b"ll", b"32": b"", b"": b"z"}
# A macro, typedef or alias by which the source makes `__int64` itself.
_DEFINES_THE_TYPE = re.compile(rb"\bdefine\s+_?_int64\b|\b_?_int64\s*[;=]")
# POSIX headers declare these, and Windows headers do not.
_POSIX_NAMES = frozenset(
    b"link pipe index rindex random select truncate kill alarm pause nice fork gamma ulong".split()
)


def in_standard_c(source: bytes) -> bytes:
    """The source with `%lld` for `%I64d` and `long long` for `__int64`, on the same lines."""
    if not re.search(rb"I64|I32|%I|_int64", source):
        return source
    keeps_the_type = _DEFINES_THE_TYPE.search(source)

    def standard(token: re.Match[bytes]) -> bytes:
        if token["string"]:
            return _FORMAT.sub(_standard_format, token[0])
        is_the_type = token["name"] in (b"__int64", b"_int64")
        return b"long long" if is_the_type and not keeps_the_type else token[0]

    return _TOKEN.sub(standard, source)


def without_posix_names(source: bytes) -> bytes:
    """A whole program with its globals that POSIX also declares renamed: `link` to `link_`."""
    names, at_the_top, depth = set(), set(), 0
    # Preprocessor lines are skipped: a macro may name the POSIX function where there is one.
    for token in _TOKEN.finditer(re.sub(rb"(?m)^[ \t]*#(?:\\\r?\n|.)*", b"", source)):
        depth += {"opens": 1, "closes": -1}.get(token.lastgroup or "", 0)
        names.add(token["name"])
        if depth == 0:
            at_the_top.add(token["name"])
    # A name stays if its new spelling is in use. A file with no `main` is not a whole program.
    taken = {name for name in at_the_top & _POSIX_NAMES if name + b"_" not in names}
    if not taken or b"main" not in at_the_top:
        return source
    return _TOKEN.sub(lambda token: token[0] + b"_" if token["name"] in taken else token[0], source)


def _standard_format(found: re.Match[bytes]) -> bytes:
    start, bits = found.groups()
    return start + _LENGTHS[bits] if start else found[0]  # `%%` has no start, and stays.
