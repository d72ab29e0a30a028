"""Whether a program is plainly closed: it uses nothing that reaches a file, the clock or chance.

Such a program does the same again on the same input. The problem's own programs may also open
files, and use random numbers that they seed. `languages.yaml` lists what each language may use.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping

from cpjudge.execution.dependencies.build_inputs import names_no_file
from cpjudge.execution.languages import family_of
from cpjudge.execution.launcher import system
from cpjudge.model import Program

_COMMENT_OR_STRING = r"""(?s)//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.\w*|[^'\\\n])'"""
_RAW_STRING = r'R"|\br#*"|@\$?"|"""|`'  # The pattern above would misread these.
_INCLUDE_REACH = 20  # How many characters before a string are searched for `include`.
# A line that is all `//` comment, with nothing in it that could end a string or a longer comment.
_PLAIN_COMMENT_LINE = r"(?m)^\s*//(?!.*(\*/|\$\{|`|\")).*"


def is_closed(program: Program, texts: Mapping[str, bytes], is_own: bool) -> bool:
    """Whether the program uses only what its language's `closed` rule allows.

    `texts` are its files by name. `is_own` marks one of the problem's own programs.
    """
    language = program.language
    rule = dict(family_of(language).closed)
    command = [*language.run, *language.flags] if "{flags}" in language.run else language.run
    if not rule or not names_no_file(language.family, command):
        return False
    if not is_own:  # In a solution, even a file called testlib.h is read.
        texts = {**texts, **dict(program.files)}

    def patterns(key: str) -> list[str]:
        """The rule's patterns for every program, and then those for this kind of program."""
        kind = "own" if is_own else "solution"
        return [*rule.get(key, ()), *rule.get(f"{kind} {key}", ())]

    # Each entry of `allowed` holds several patterns, apart by spaces.
    allowed = re.compile("|".join(" ".join(patterns("allowed")).split()))
    if language.family == "python":
        from cpjudge.execution.dependencies.closed_python import is_closed_python

        return is_closed_python(program, texts, allowed, is_own)
    # Node finds installed packages and links in ways that a list of files does not show.
    if language.family == "javascript" and not program.has_all_files:
        return False
    code = _code_of(program, texts)
    for harmless in patterns("harmless"):
        code = re.sub(harmless, " ", code)
    if any(re.search(doubtful, code) for doubtful in patterns("doubtful")):
        return False

    def found(key: str) -> set[str]:
        return {name for pattern in patterns(key) for name in re.findall(pattern, code)}

    own_files = {os.path.basename(name) for name, _ in (*program.files, *texts.items())}
    used = found("names") - found("declared")
    used |= {name for name in found("imports") if os.path.basename(name) not in own_files}
    if language.family == "c":
        if (libc := system.libc()) is None or _shows_an_address(code):
            return False
        # The "C library" pattern finds plain words. Those that the library exports count as used.
        used |= {name for name in found("C library") if name[0] != "_" and hasattr(libc, name)}
    return all(map(allowed.fullmatch, used))


def _code_of(program: Program, texts: Mapping[str, bytes]) -> str:
    """All of its source as one text, without the comments and strings that are surely only that."""
    language = program.language
    sources = [text.decode(errors="replace") for text in [program.text, *texts.values()]]
    if language.family == "c":
        # A macro from -D is code too, and a backslash at the end of a line may split a name.
        defines = [word[2:] for word in language.build + language.flags if word.startswith("-D")]
        sources = [re.sub(r"\\\s*\n", "", text) for text in sources + defines]
    return "\n".join(_without_comments(text, language.family) for text in dict.fromkeys(sources))


def _without_comments(text: str, family: str) -> str:
    """The source less its comments, and with the strings that are surely only text emptied."""

    def replacement(found: re.Match[str]) -> str:
        piece, start = found[0], found.start()
        if piece.startswith("/"):
            return " "
        before = text[max(0, start - _INCLUDE_REACH) : start]
        may_be_import = family == "go" or before.rstrip().endswith("include")
        # A string may interpolate code after `{` or `$`, or print an address with `%p`.
        may_hold_code_or_address = re.search(r"[{$]|%\w*p", piece)
        return piece if may_be_import or may_hold_code_or_address else '""'

    # JavaScript's regular expressions, like raw strings, may hold quotes and slashes.
    if family == "javascript" or re.search(_RAW_STRING, text):
        return re.sub(_PLAIN_COMMENT_LINE, "", text)
    return re.sub(_COMMENT_OR_STRING, replacement, text)


def _shows_an_address(code: str) -> bool:
    """Whether C code may make a number of a pointer, or print one. Addresses differ in each run."""
    # The names that are declared with `*`, are given an address, or are declared as arrays.
    pointers = re.findall(r"(?:\w\*+\s*|\w\s+\*+|[>,]\s*\*+)([A-Za-z_]\w*)\s*[=;,)]", code)
    pointers += re.findall(r"(\w+)\s*=\s*(?:&|new\b|malloc\b|calloc\b)", code)
    arrays = re.findall(r"\w\s+(\w+)\s*\[[^\]]*\]\s*[=;,]", code)
    # A cast to an integer type that may hold an address, as `(long)` or `size_t(`.
    wide = r"(?:long|long\s+int|unsigned|size_t|u?int64_t|u?ll|LL|[ui]64)"
    cast = rf"\([\w: ]*\b{wide}\s*\)[\s(]*|\b{wide}\s*\(+\s*"
    # An expression that gives an address, and not an element or a member of what it points to.
    names = "|".join(["this", "main", *{*pointers, *arrays}])
    address = rf"&|new\b|\w*alloc\b|\"|(?:std::)?make_|(?:{names})\b(?!\s*[\[.-])"
    address += r"|[\w.]+\.(?:get|data|c_str)\(\)"
    # What shows an address when it follows `<<`.
    printed = "|".join(["this", *pointers])
    return bool(re.search(rf"(?:{cast})(?:{address})|<<\s*(?:&|new\b|(?:{printed})\s*[;<])", code))
