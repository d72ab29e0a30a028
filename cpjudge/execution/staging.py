"""Laying out a program's files for compilers that care what a file is called."""

from __future__ import annotations

import marshal
import os
import posixpath
import re
from pathlib import Path
from typing import NamedTuple

from cpjudge.errors import JudgeError
from cpjudge.execution.dependencies.local_files import is_standard_name
from cpjudge.execution.launcher.wire import MARSHAL_VERSION
from cpjudge.model import Program

_COMMENTS_AND_STRINGS = (
    r'(?s)//[^\n]*|/\*.*?\*/|""".*?"""|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\''
)
# Each outline matches the declaration of a type, that of `main`, or a brace.
_JAVA_OUTLINE = (
    r"(?P<public>\bpublic\s+(?:(?:final|abstract|strictfp|sealed|static)\s+)*)?"
    r"(?<![.\w])(?:class|interface|enum|record)\s+(?P<type>[\w$]+)"
    r"|(?P<main>\bvoid\s+main\s*\()|[{}]"
)
_KOTLIN_OUTLINE = (
    r"(?:(?<![:\w])(?:class|object)\s+|\b(?=companion\s))(?P<type>\w+)"
    r"|(?P<main>\bfun\s+main\s*\()|[{}]"
)
WORKING_FILES = "working-files"  # In a build's folder.


class Layout(NamedTuple):
    files: tuple[tuple[str, bytes], ...]
    sources: tuple[str, ...]
    main_class: str = ""
    copied: bool = False  # The files cannot be compiled where they lie.


def layout_of(program: Program, with_borrowed: bool) -> Layout:
    """The program's files under the names that its compiler needs.

    Without `with_borrowed`, the files that it takes from outside its own folder are left out.
    """
    left_out = frozenset() if with_borrowed else program.borrowed
    files = {name: data for name, data in program.files if name not in left_out}
    sources = [name for name in program.sources if name in files] or [program.entry]
    extension = next(iter(program.language.extensions), "")
    match program.language.family:
        case "java":
            return _java_layout(files, sources)
        case "kotlin":
            layout = _plainly_named(files, sources, extension)
            entry = layout.sources[0]
            return layout._replace(main_class=_kotlin_main(entry, dict(layout.files)[entry]))
        case "csharp":
            return _plainly_named(files, sources, extension)
        case "go":
            files.setdefault("go.mod", b"module solution\n")  # Or Go obeys any that it finds above.
            # The files in other folders are packages, which the compiler finds for itself.
            folder = posixpath.dirname(program.entry)
            beside = [name for name in sources[1:] if posixpath.dirname(name) == folder]
            sources[1:] = [name for name in beside if not name.endswith("_test.go")]
            return _plainly_named(files, sources, extension)
        case "python" if program.needs_copy and is_standard_name(posixpath.basename(sources[0])):
            renamed = sources[0].removesuffix(".py") + "_.py"  # Or `heapq.py` would import itself.
            files[renamed] = files.pop(sources[0])
            sources[0] = renamed
        case "javascript" if program.needs_copy:
            files.setdefault("package.json", b'{"type": "commonjs"}')
    return Layout(tuple(files.items()), tuple(sources), copied=program.needs_copy)


def write_copy(layout: Layout, root: Path) -> None:
    root.mkdir()
    for name, data in layout.files:
        path = Path(os.path.normpath(root / name))
        if not path.is_relative_to(root):
            raise JudgeError(f"the source file {name!r} lies outside its program's folder.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        if data.startswith(b"#!"):
            path.chmod(0o755)


def write_working_files(program: Program, build_folder: Path) -> None:
    """Pack the files that each run starts among, as a launcher unpacks them: folders first."""
    if program.working_files:
        # None in place of a file's bytes marks a folder.
        folders = {(posixpath.dirname(name) or ".", None) for name, _ in program.working_files}
        packed = marshal.dumps([*folders, *program.working_files], MARSHAL_VERSION)
        (build_folder / WORKING_FILES).write_bytes(packed)


def _plainly_named(files: dict[str, bytes], sources: list[str], extension: str) -> Layout:
    """Rename the sources to letters and digits. Some compilers read meaning into `,` or `_test`."""
    renamed: dict[str, bytes] = {}
    for name in sources:
        folder, base = posixpath.split(name)
        stem = re.sub(r"^[^A-Za-z]+|[^A-Za-z0-9]", "", posixpath.splitext(base)[0]) or "main"
        while (new := posixpath.join(folder, stem + extension)) in renamed:
            stem += "0"  # Two sources came to the same name.
        renamed[new] = files.pop(name, b"")
    return Layout(tuple((files | renamed).items()), tuple(renamed), copied=True)


def _kotlin_main(name: str, source: bytes) -> str:
    """The file's own class if `main` is at the top level, else the object or class that has it."""
    text = source.decode(errors="replace")
    _, with_main, package = _outline(text, _KOTLIN_OUTLINE)
    chosen = re.search(r'@file:\s*JvmName\(\s*"(\w+)"', text)
    stem = posixpath.splitext(posixpath.basename(name))[0]
    # Kotlin puts the top-level functions of `a.kt` in the class `AKt`, unless the file names one.
    own = chosen[1] if chosen else f"{stem[0].upper()}{stem[1:]}Kt"
    if "" in with_main or not with_main:
        return package + own
    # A companion object's `main` is started through the class around it.
    return package + with_main[0].removesuffix("$companion")


def _java_layout(files: dict[str, bytes], sources: list[str]) -> Layout:
    """Name each file after its public class, and find the class that holds `main`."""
    laid_out: dict[str, bytes] = {}
    mains = []
    for name in sources:
        data = files.get(name, b"")
        try:
            text = data.decode()
        except UnicodeDecodeError:  # A comment in an old code page should not be a CE.
            text = data.decode("latin-1")
        public, with_main, package = _outline(text, _JAVA_OUTLINE)
        stem = public or re.sub(r"\W", "_", posixpath.splitext(posixpath.basename(name))[0])
        if "" in with_main:  # It has no class around it, so the file's name must serve as one.
            stem = f"Main_{stem}"
            with_main = [""]
        laid_out[posixpath.join(posixpath.dirname(name), f"{stem}.java")] = text.encode()
        # The class that the file is named after comes first, then `Main`, and nested ones last.
        with_main.sort(key=lambda found: (found != stem, found != "Main", "$" in found))
        mains += [package + (found or stem) for found in with_main]
    return Layout(tuple(laid_out.items()), tuple(laid_out), next(iter(mains), "Main"), copied=True)


def _outline(text: str, pattern: str) -> tuple[str, list[str], str]:
    """The top-level public type, the types that define `main`, and the package's prefix.

    A nested type is named `Outer$Inner`, and a `main` outside any type is listed as "".
    """
    code = re.sub(_COMMENTS_AND_STRINGS, " ", text)
    public = ""
    declared = ""  # The type whose body the next brace opens.
    scopes: list[str] = []  # For each open brace, its type, or "" if it is another kind of block.
    with_main = []
    for mark in re.finditer(pattern, code):
        if mark["type"]:
            declared = mark["type"]
            if mark.groupdict().get("public") and not scopes:
                public = public or declared
        elif mark["main"]:
            if all(scopes):  # A `main` inside a function or an anonymous class does not count.
                with_main.append("$".join(scopes))
        elif mark[0] == "{":
            scopes.append(declared)
            declared = ""
        elif scopes:
            scopes.pop()
    package = re.search(r"\bpackage\s+([\w$]+(?:\s*\.\s*[\w$]+)*)", code)
    prefix = "".join(package[1].split()) + "." if package else ""
    return public, with_main, prefix
