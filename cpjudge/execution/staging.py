"""Laying out a program's files for compilers that care what a file is called."""

from __future__ import annotations

import posixpath
import re
from typing import NamedTuple

from cpjudge.model import Program

_JAVA_NOISE = r'(?s)//[^\n]*|/\*.*?\*/|""".*?"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\''
_JAVA_LANDMARK = (
    r"(?P<public>\bpublic\s+(?:(?:final|abstract|strictfp|sealed|static)\s+)*)?"
    r"(?<![.\w])(?:class|interface|enum|record)\s+(?P<type>[\w$]+)"
    r"|(?P<main>\bvoid\s+main\s*\()|[{}]"
)
_BOM = b"\xef\xbb\xbf"


class Layout(NamedTuple):
    files: tuple[tuple[str, bytes], ...]
    sources: tuple[str, ...]
    main_class: str = ""
    renamed: bool = False  # The files cannot be compiled where they lie.


def layout_of(program: Program, with_borrowed: bool) -> Layout:
    files = {n: data for n, data in program.files if with_borrowed or n not in program.borrowed}
    sources = [name for name in program.sources if name in files] or [program.entry]
    family = program.language.family
    if family == "java":
        return _java_layout(files, sources)
    if family == "go":  # The other files are packages, which the compiler finds for itself.
        folder = posixpath.dirname(program.entry)
        others = [name for name in sources[1:] if posixpath.dirname(name) == folder]
        sources = [sources[0], *(name for name in others if not name.endswith("_test.go"))]
    if family not in ("go", "kotlin", "csharp"):
        return Layout(tuple(files.items()), tuple(sources))
    # These compilers read meaning into commas, `@`, and endings such as `_test` or `_windows`.
    plain: dict[str, str] = {}
    for name in sources:
        folder, base = posixpath.split(name)
        stem = re.sub(r"[^A-Za-z0-9]", "", posixpath.splitext(base)[0]) or "main"
        while (new := posixpath.join(folder, stem + program.language.extensions[0])) in plain:
            stem += "0"
        plain[new] = name
    moved = {new: files.pop(old, b"") for new, old in plain.items()}
    return Layout(tuple((files | moved).items()), tuple(plain), renamed=True)


def _java_layout(files: dict[str, bytes], sources: list[str]) -> Layout:
    """Name each file after its public class, and find the class that holds `main`."""
    laid_out: dict[str, bytes] = {}
    mains = []
    for name in sources:
        data = files.get(name, b"").removeprefix(_BOM)
        try:
            text = data.decode()
        except UnicodeDecodeError:  # A comment in an old code page should not be a CE.
            text = data.decode("latin-1")
        public, with_main, package = _java_outline(text)
        stem = public or re.sub(r"\W", "_", posixpath.splitext(posixpath.basename(name))[0])
        laid_out[posixpath.join(posixpath.dirname(name), f"{stem}.java")] = text.encode()
        with_main.sort(key=lambda found: (found != public, found != "Main", "$" in found))
        mains += [package + (found or stem) for found in with_main]
    return Layout(tuple(laid_out.items()), tuple(laid_out), next(iter(mains), "Main"), True)


def _java_outline(text: str) -> tuple[str, list[str], str]:
    """The top-level public type, the types that define `main`, and the package's prefix."""
    code = re.sub(_JAVA_NOISE, " ", text)
    public, declared = "", ""
    scopes: list[str] = []
    with_main = []
    for mark in re.finditer(_JAVA_LANDMARK, code):
        if mark["type"]:
            declared = mark["type"]
            if mark["public"] and not scopes:
                public = public or declared
        elif mark["main"]:
            if all(scopes):
                with_main.append("$".join(scopes))
        elif mark[0] == "{":
            scopes.append(declared)
            declared = ""
        elif scopes:
            scopes.pop()
    package = re.search(r"\bpackage\s+([\w.$\s]+);", code)
    return public, with_main, "".join(package[1].split()) + "." if package else ""
