"""The programs in a folder such as `solutions/`, told apart from notes and build products."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

from cpjudge.errors import ProblemError, Warnings, shown_path
from cpjudge.execution.languages import language_of
from cpjudge.execution.sources import load_program
from cpjudge.model import Language, Program
from cpjudge.problems.directives import Directives, language_named, read_directives
from cpjudge.problems.listing import entries_of, files_below, natural_key
from cpjudge.problems.personal import personal_languages
from cpjudge.text import as_utf8, reading

HEADERS = (".h", ".hh", ".hpp", ".hxx")
NO_SOURCE = "no source file in a known language"
ADD_A_LANGUAGE = "Add its language under 'languages:' in judge.yaml."

_NOT_SOURCE_EXTENSIONS = """
    .h .hh .hpp .hxx .inc .inl .tcc .pyi .gch .pch .md .rst .txt .tex .org .pdf .html .ipynb
    .png .jpg .svg .json .yaml .yml .toml .ini .cfg .xml .csv .lock .mod .sum .iml .csproj .sln
    .in .out .ans .log .bak .orig .rej .old .save .swp .swo .tmp .diff .patch .db
    .o .obj .a .so .dll .exe .pdb .class .jar .pyc .hi .dsym
"""
_PACKED = (".zip", ".gz", ".tgz", ".tar", ".rar", ".7z", ".doc", ".docx", ".odt", ".rtf")
_NOT_SOURCE = frozenset([*_NOT_SOURCE_EXTENSIONS.split(), *_PACKED])
_START_BYTES = 4096  # Enough to tell text from binary data.
BUILD_FOLDERS = ("node_modules", "target", "bin", "obj", "build", "venv")
UNKNOWN_LANGUAGE = Language(name="", extensions=(), run=(), comments=("#", "//", "--", ";", "/*"))


def program_paths(folder: Path) -> list[Path]:
    """The files and folders in `folder` that their names do not rule out."""
    # Left out: names with `_` first, temporary files of editors and Office, download marks of
    # Windows, build folders, and the scratch file of VS Code's Code Runner.
    names = [
        entry.name
        for entry in entries_of(folder)
        if not entry.name.startswith(("_", "#", "~$"))
        and not entry.name.endswith(("~", ":Zone.Identifier"))
        and entry.name not in BUILD_FOLDERS
        and entry.name != "tempCodeRunnerFile" + Path(entry.name).suffix
    ]
    return [folder / name for name in sorted(names, key=natural_key)]


def source_stems(folder: Path) -> set[str]:
    """The names of the folder's source files, without their extensions."""
    extensions = {ending for language in personal_languages() for ending in language.extensions}
    names = (os.path.splitext(entry.name) for entry in entries_of(folder))
    return {stem for stem, extension in names if extension in extensions}


def program_at(
    path: Path, languages: tuple[Language, ...], warnings: Warnings
) -> tuple[Program, Directives] | None:
    """Read one of `program_paths`. None if it is no program, with a warning if it seems one."""
    if path.suffix.lower() in _NOT_SOURCE and not language_of(path, languages):
        if language_of(Path(path.stem), languages) and path.suffix.lower() == ".txt":
            warnings.add(f"{shown_path(path)} is left out. Remove '.txt' from its name.")
    elif found := read_program(path, languages):
        return found
    elif holds_unknown_source(path):
        warnings.add(
            f"{shown_path(path)} is left out: it is in no known language. {ADD_A_LANGUAGE}"
        )
    # An archive or a word processor's document may hold the source.
    names = files_below(path) if path.is_dir() else [path.name]
    if any(name.lower().endswith(_PACKED) for name in names):
        warnings.add(f"{shown_path(path)} is left out. Take the source out of it.")
    return None


def read_program(path: Path, languages: tuple[Language, ...]) -> tuple[Program, Directives] | None:
    """The program at `path` in the language that it asks for; None if that is unknown."""
    with reading(path):
        # A pipe or a device is no program.
        if path.exists() and not path.is_file() and not path.is_dir():
            return None
        program = load_program(path, languages)
        if program is None and not path.is_file():
            return None
        source = program.text if program else first_bytes(path)
    # A NUL shows a binary file. Text may still name its language in a directive or a shebang.
    if program is None and b"\0" in source:
        return None
    # A file with the extension of a source is taken for binary only if it has two NULs in a row.
    if program and program.language.family and b"\0\0" in source[:_START_BYTES]:
        raise ProblemError("this is binary data. Put the source code in its place.", path)
    entry = program.root / program.entry if program and program.root else path
    written_in = program.language if program else UNKNOWN_LANGUAGE
    directives = read_directives(source, entry, written_in, languages)
    language = directives.language or shebang_language(source, written_in, languages)
    if language and language != written_in:
        # It is read again in that language. A folder keeps the main file that was found.
        main = str(entry.relative_to(path.absolute())) if path.is_dir() else None
        program = load_program(path, languages, language, main)
    return (program, directives) if program else None


def no_program(path: Path) -> ProblemError:
    fault = "holds no source" if path.is_dir() else "is not source"
    return ProblemError(f"this {fault} in a known language. {ADD_A_LANGUAGE}", path)


def shebang_language(
    source: bytes, written_in: Language, languages: tuple[Language, ...]
) -> Language | None:
    """PyPy for Python that asks for it, and Python for a script with no telling extension."""
    line = as_utf8(source[:200]).partition(b"\n")[0]
    if line.startswith(b"#!"):
        with contextlib.suppress(ValueError):  # `language_named` raises for an unknown language.
            if b"pypy" in line and written_in.name in ("", "python"):
                return language_named("pypy", languages)
            if b"python" in line and not written_in.name:
                return language_named("python", languages)
    return None


def holds_unknown_source(path: Path) -> bool:
    """For a file or folder that is no program: whether it looks as if it was meant to be one."""
    if path.is_dir():
        files = [path / name for name in files_below(path)]
        return any(map(holds_unknown_source, files))
    if not path.is_file() or path.suffix.lower() in _NOT_SOURCE:
        return False
    start = first_bytes(path)
    return b"\0" not in start and (bool(path.suffix) or start.startswith(b"#!"))


def first_bytes(path: Path) -> bytes:
    with reading(path), open(path, "rb") as file:
        return file.read(_START_BYTES)
