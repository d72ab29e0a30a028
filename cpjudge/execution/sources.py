"""Reading a program from a file or a folder."""

from __future__ import annotations

import os
import re
from pathlib import Path

from cpjudge.errors import ProblemError
from cpjudge.execution.dependencies.local_files import add_dependencies, shadows_standard_module
from cpjudge.execution.languages import language_of
from cpjudge.model import MIB, Language, Program
from cpjudge.text import as_utf8, reading

MAX_PROGRAM_BYTES = 32 * MIB
MAX_PROGRAM_FILES = 2000

_MAIN = rb"\b[mM]ain\s*\(|__name__\s*=="  # A sign that a file starts a program.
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
    main: Path | None = path
    contents = {}
    if path.is_dir():
        contents = _read_all(_folder_files(path), path)
        main = path / entry if entry else _entry_of(path, contents, languages, language)
        if main and main not in contents:
            raise ProblemError(f"there is no entry point '{entry}' in this folder.", path)
    if main is None or (language := language or language_of(main, languages)) is None:
        return None
    if main == path:  # The program is a single file.
        source = _read_all([path], path)[path]
        main = path.resolve() if _runs_from_link_target(path, language, source) else path
        contents = {main: source}
    return _with_local_files(path, main, contents, language, languages)


def _with_local_files(
    path: Path,
    main: Path,
    given: dict[Path, bytes],
    language: Language,
    languages: tuple[Language, ...],
) -> Program:
    """The program made of the given files, and of the headers and modules that they name."""
    reencoded = set()

    def text_of(file: Path) -> bytes:
        raw = given[file] if file in given else _read_all([file], main)[file]
        is_source = file == main or file.suffix in _HEADERS or language_of(file, languages)
        text = as_utf8(raw) if is_source else raw
        # Compilers skip a byte-order mark, so losing only that does not count. Few read UTF-16.
        if not raw.endswith(text):
            reencoded.add(file)
        return text

    contents = {file: text_of(file) for file in given}
    language, c_files = _with_c_and_cpp(main, contents, language, languages)
    # To a single file, as on an online judge, a neighbour called `bisect.py` is not that module.
    is_single_script = language.family == "python" and not path.is_dir()
    is_shadowed = is_single_script and shadows_standard_module(main.parent)
    # This adds to `contents` the files that the program includes or imports, which are `used`.
    has_all_files, used = add_dependencies(contents, main, language, text_of, is_shadowed)
    # Node obeys any package.json above a script, though only one that uses packages needs it.
    avoids_package_json = language.family == "javascript" and has_all_files
    compiled = c_files | {file for file in given if file.suffix in language.extensions}
    if language.family == "c":  # A source file that is included must not be compiled again.
        compiled -= used
    root = Path(os.path.commonpath([file.parent for file in contents]))
    names = {file: str(file.relative_to(root)) for file in contents}
    borrowed = {names[file]: file for file in contents if not _owns(path, file, language)}
    return Program(
        name=path.name,
        language=language,
        files=tuple(sorted((names[file], data) for file, data in contents.items())),
        sources=tuple(names[file] for file in [main, *sorted(compiled - {main})]),
        root=root,
        has_all_files=has_all_files,
        needs_copy=is_shadowed or avoids_package_json or bool(reencoded),
        borrowed=frozenset(borrowed),
        real_paths=tuple((name, os.path.realpath(file)) for name, file in borrowed.items()),
    )


def _with_c_and_cpp(
    main: Path, contents: dict[Path, bytes], language: Language, languages: tuple[Language, ...]
) -> tuple[Language, set[Path]]:
    """The language to build in, and any C files among C++ ones. A mixture is built as C++."""
    if language.name not in ("c", "cpp") or len(contents) == 1:
        return language, set()
    # Another file with a `main` is a program of its own, and has no say in the language.
    parts = (file for file, data in contents.items() if file == main or not re.search(_MAIN, data))
    found = {file: each for file in parts if (each := language_of(file, languages))}
    cpp = next((each for each in (language, *found.values()) if each.name == "cpp"), None)
    if cpp is None:
        return language, set()
    return cpp, {file for file, each in found.items() if each.name == "c"}


def _runs_from_link_target(path: Path, language: Language, source: bytes) -> bool:
    """Whether the path is a link that Python or Node would follow before it looks for modules."""
    if language.family == "python":  # But `__file__` names the link.
        return path.is_symlink() and b"__file__" not in source and b"argv[0]" not in source
    return language.family == "javascript" and path.is_symlink()


def _owns(program: Path, file: Path, language: Language) -> bool:
    """Whether the file is the program's own or a shared helper, and no answer or solution."""
    if file == program:
        return True
    file, home = file.resolve(), program.parent.resolve()
    if file.is_relative_to(program.resolve()):
        return True
    is_header = file.suffix in _HEADERS
    parts = file.relative_to(home).parts if file.is_relative_to(home) else ()
    # A helper lies beside the program: a header, or a file or folder whose name starts with `_`.
    if parts and (parts[0].startswith("_") or (is_header and len(parts) == 1)):
        return True
    in_library = any(file.is_relative_to(Path(folder).resolve()) for folder in language.include)
    # A C++ header may have no extension, as `atcoder/all` has none.
    return in_library and (is_header or not file.suffix)


def _folder_files(folder: Path) -> list[Path]:
    """Every file below a program's folder, in order, but for hidden ones."""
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
    """The bytes of each path. Raises ProblemError, naming `program`, if they are too many."""
    with reading(program):
        if sum(path.stat().st_size for path in paths) > MAX_PROGRAM_BYTES:
            raise ProblemError(
                f"a program may be at most {MAX_PROGRAM_BYTES // MIB} MiB. Move data out of it.",
                program,
            )
        return {path: path.read_bytes() for path in paths}


def _entry_of(
    folder: Path,
    contents: dict[Path, bytes],
    languages: tuple[Language, ...],
    language: Language | None,
) -> Path | None:
    """The folder's entry point; None if it has no source. Raises ProblemError if it is unclear.

    That is the only source, else the one with a usual name such as main, else the one that
    defines main, else the only one at the top of the folder.
    """
    sources = [
        file for file in contents if language_of(file, [language] if language else languages)
    ]
    if len(sources) <= 1:
        return sources[0] if sources else None
    top = [file for file in sources if file.parent == folder]
    named = ({"__main__"}, {"main"}, {folder.name.lower()}, {"index", "solution", "sol"})
    guesses = [[file for file in top if file.stem.lower() in names] for names in named]
    with_main = [file for file in sources if re.search(_MAIN, contents[file])]
    guesses.append(with_main)
    # If both C and C++ files define main, the C++ one is preferred.
    if {file.suffix for file in with_main} in ({".c", ".cc"}, {".c", ".cpp"}):
        guesses.append([file for file in with_main if file.suffix != ".c"])
    for guess in [*guesses, top]:
        if len(guess) == 1:
            return guess[0]
    raise ProblemError(
        f"cannot tell which file starts this program. Call that file main{sources[0].suffix}, "
        "or move the files out of the folder if each is a program. A folder whose name starts "
        "with '_' is left out.",
        folder,
    )
