"""Reading a program from a file or a folder."""

from __future__ import annotations

import os
import re
from pathlib import Path

from cpjudge.errors import ProblemError
from cpjudge.execution.dependencies import add_dependencies, shadows_standard_module
from cpjudge.execution.languages import language_of
from cpjudge.model import MIB, Language, Program

MAX_PROGRAM_BYTES = 32 * MIB
MAX_PROGRAM_FILES = 2000

_MAIN = re.compile(rb"\b[mM]ain\s*\(|__name__\s*==")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
_HEADERS = (".h", ".hh", ".hpp", ".hxx", ".inc", ".tcc")


def load_program(
    path: Path,
    languages: tuple[Language, ...],
    language: Language | None = None,
    entry: str | None = None,
) -> Program | None:
    """The program in a file or folder; None if it holds no source in a known language.

    `language` overrides the extension, and `entry` names a folder's main file.
    """
    path = Path(os.path.abspath(path))
    if path.is_dir():
        contents = _read_all(_folder_files(path), path)
        main = path / entry if entry else _entry_of(path, contents, languages, language)
        if main is None:
            return None
        if main not in contents:
            raise ProblemError(f"there is no entry point '{entry}' in this folder.", path)
    else:
        main, contents = path, {}
    language = language or language_of(main, languages)
    if language is None:
        return None
    contents = contents or _read_all([main], path)
    given = set(contents)
    # To a single file, as on an online judge, a neighbour called `bisect.py` is not that module.
    is_shadowed = language.family == "python" and shadows_standard_module(main.parent)
    apart = is_shadowed and path == main
    is_utf16 = contents[main].startswith(_UTF16_MARKS)
    if is_utf16:  # Some Windows editors save it, and few compilers read it.
        contents[main] = contents[main].decode("utf-16", errors="replace").encode()
    sealed, used = add_dependencies(contents, main, language, _read_all, apart)
    # Node obeys any package.json above a script, though only one that uses packages needs it.
    needs_copy = apart or is_utf16 or (language.family == "javascript" and sealed)
    siblings = sorted(file for file in given - {main} if file.suffix in language.extensions)
    if language.family == "c":  # A source file that is included must not be compiled again.
        siblings = [file for file in siblings if file not in used]
    root = Path(os.path.commonpath([file.parent for file in contents]))
    names = {file: str(file.relative_to(root)) for file in contents}
    return Program(
        name=path.name,
        language=language,
        files=tuple(sorted((names[file], data) for file, data in contents.items())),
        sources=tuple(names[file] for file in [main, *siblings]),
        root=root,
        sealed=sealed,
        needs_copy=needs_copy,
        borrowed=frozenset(names[file] for file in contents if not _owns(path, file, language)),
    )


def is_unchanged(program: Program) -> bool:
    """Whether the files that it is built from, or runs from, are still as they were read."""
    try:
        root = None if program.needs_copy else program.root
        return root is None or all((root / n).read_bytes() == data for n, data in program.files)
    except OSError:
        return False


def _owns(program: Path, file: Path, language: Language) -> bool:
    """Whether the file is the program's own or a shared helper, and so no answer or rival."""
    if file == program:
        return True
    file, home = file.resolve(), program.parent.resolve()
    if file.is_relative_to(program.resolve()):
        return True
    is_header = file.suffix in _HEADERS
    parts = file.relative_to(home).parts if file.is_relative_to(home) else ()
    if parts and (parts[0].startswith("_") or (is_header and len(parts) == 1)):
        return True
    in_library = any(file.is_relative_to(Path(folder).resolve()) for folder in language.include)
    return in_library and (is_header or not file.suffix)


def _folder_files(folder: Path) -> list[Path]:
    found: list[Path] = []
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(n for n in folders if not n.startswith(".") and n != "__pycache__")
        files = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        found += filter(Path.is_file, files)
        if len(found) > MAX_PROGRAM_FILES:
            raise ProblemError(
                f"a program may have at most {MAX_PROGRAM_FILES} files. Remove some, or start "
                "the folder's name with '_' if it is not a program.",
                folder,
            )
    return found


def _read_all(paths: list[Path], program: Path) -> dict[Path, bytes]:
    try:
        if sum(path.stat().st_size for path in paths) > MAX_PROGRAM_BYTES:
            raise ProblemError(
                f"a program may be at most {MAX_PROGRAM_BYTES // MIB} MiB. Move data out of it.",
                program,
            )
        return {path: path.read_bytes() for path in paths}
    except OSError as error:
        raise ProblemError(
            f"cannot be read ({error.strerror}). Check that it exists and that you may read it.",
            Path(error.filename or program),
        ) from None


def _entry_of(
    folder: Path,
    contents: dict[Path, bytes],
    languages: tuple[Language, ...],
    language: Language | None,
) -> Path | None:
    """The only source file, else the one called main, else the one that defines main."""
    sources = [
        file for file in contents if language_of(file, [language] if language else languages)
    ]
    if len(sources) <= 1:
        return sources[0] if sources else None
    top = [file for file in sources if file.parent == folder]
    named = ({"__main__"}, {"main"}, {folder.name.lower()}, {"index", "solution", "sol"})
    guesses = [[file for file in top if file.stem.lower() in names] for names in named]
    guesses.append([file for file in sources if _MAIN.search(contents[file])])
    for guess in [*guesses, top]:
        if len(guess) == 1:
            return guess[0]
    raise ProblemError(
        f"cannot tell which file starts this program. Call that file main{sources[0].suffix}, "
        "or start the folder's name with '_' if it is not a program.",
        folder,
    )
