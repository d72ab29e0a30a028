"""Reading a program from disk, with the local headers and modules that it uses."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from cpjudge.errors import ProblemError
from cpjudge.execution.languages import language_of
from cpjudge.model import MIB, Language, Program

MAX_PROGRAM_BYTES = 32 * MIB
MAX_PROGRAM_FILES = 2000

# Yields each local file that a source file uses, or None for code that it cannot follow.
Scanner = Callable[[Path, bytes, Path, Language], Iterator[Path | None]]

_MAIN = re.compile(rb"\b[mM]ain\s*\(|__name__\s*==")
_INCLUDE = re.compile(rb'(?:#\s*include\s*|__has_include\s*\(\s*)(["<])([^">\n]+)[">]')
_FROM = re.compile(
    rb"\bfrom[ \t]+([\w.\x80-\xff]+)[ \t]+import\b[ \t]*(\([^)]*\)|(?:\\\n|[^\n;])*)"
)
_IMPORT = re.compile(rb"(?:^|[;:]|\xef\xbb\xbf)[ \t]*import[ \t]+((?:\\\n|[^\n;#])*)", re.MULTILINE)
_PYTHON_LOADS = re.compile(rb"\b(?:sys\.path|importlib|runpy|__file__|ctypes|exec\s*\()")
_PYTHON_CALL = re.compile(rb"""__import__\s*\(\s*(?:["']([\w.]+)["']\s*\))?""")
_REQUIRE = re.compile(rb"""(?:\b(?:require|import)\s*\(|\b(?:from|import)(?=\s*["']))\s*(?:["'`]([^"'`$\n]+)["'`](?!\s*\+))?""")  # noqa: E501  # fmt: skip
_NODE_MODULES = {"fs", "readline", "util", "assert", "os", "path", "process", "stream", "events"}
_NODE_MODULES |= {"buffer", "crypto", "perf_hooks", "worker_threads", "child_process", "v8"}
_RUST_MOD = re.compile(rb'\bmod\s+(\w+)\s*;|(?:\bpath\s*=|\binclude\w*!\s*\()\s*"([^"\n]+)"')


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
    siblings = [file for file in contents if file != main and file.suffix in language.extensions]
    sealed = _add_dependencies(contents, main, language)
    root = Path(os.path.commonpath([file.parent for file in contents]))
    return Program(
        name=path.name,
        language=language,
        files=tuple(sorted((str(file.relative_to(root)), data) for file, data in contents.items())),
        sources=tuple(str(file.relative_to(root)) for file in [main, *siblings]),
        root=root,
        sealed=sealed,
    )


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


def _add_dependencies(contents: dict[Path, bytes], main: Path, language: Language) -> bool:
    """Add the local files that the program uses. Returns whether that is surely all of them."""
    scan = _SCANNERS.get(language.family)
    if scan is None:
        return True
    sealed = True
    unread = [file for file in contents if file == main or file.suffix in language.extensions]
    seen = set(unread)
    while unread:
        file = unread.pop()
        for used in scan(file, contents[file], main.parent, language):
            if used is None or len(contents) > MAX_PROGRAM_FILES:
                sealed = False
            elif (used := Path(os.path.normpath(used))) not in seen and os.path.isfile(used):
                seen.add(used)
                unread.append(used)
                contents.update(_read_all([used], main))
    return sealed


def _c_headers(file: Path, text: bytes, home: Path, language: Language) -> Iterator[Path | None]:
    # What this misses, the compiler's own list of dependencies catches.
    for quote, name in _INCLUDE.findall(text):
        folders = [file.parent] if quote == b'"' else []
        for folder in [*folders, *map(Path, language.include)]:
            if os.path.isfile(header := folder / os.fsdecode(name)):
                yield header
                break


def _python_modules(
    file: Path, text: bytes, home: Path, language: Language
) -> Iterator[Path | None]:
    text = text.replace(b"\r", b"")
    called = _PYTHON_CALL.findall(text)
    if _PYTHON_LOADS.search(text) or not all(called):
        yield None
    imports = [(name, b"") for name in called if name] + _FROM.findall(text)
    for names in _IMPORT.findall(text):
        parts = (part.replace(b"\\", b" ").split() for part in names.split(b","))
        imports += [(words[0], b"") for words in parts if words]
    for raw_module, raw_members in imports:
        module = os.fsdecode(raw_module)
        dots = len(module) - len(module.lstrip("."))
        folder = file.parent.joinpath(*[".."] * (dots - 1)) if dots else home
        path = [part for part in module.split(".") if part.isidentifier()]
        if not dots and not (path and _is_module(folder / path[0])):
            if path and path[0] not in sys.stdlib_module_names:
                yield None  # An installed package, which may change unseen.
            continue
        for part in path:
            folder /= part
            yield from _module_files(folder)
        for member in re.findall(r"\w+", os.fsdecode(raw_members)):
            yield from _module_files(folder / member)


def _is_module(stem: Path) -> bool:
    return os.path.isdir(stem) or os.path.isfile(f"{stem}.py")


def _module_files(stem: Path) -> tuple[Path, Path]:
    return Path(f"{stem}.py"), stem / "__init__.py"


def _node_modules(file: Path, text: bytes, home: Path, language: Language) -> Iterator[Path | None]:
    if b"__dirname" in text:
        yield None
    for name in map(os.fsdecode, _REQUIRE.findall(text)):
        if name.startswith((".", "/")):
            for ending in ("", ".js", ".json", "/index.js"):
                yield file.parent / (name + ending)
        elif not name.startswith("node:") and name.split("/")[0] not in _NODE_MODULES:
            yield None


def _rust_modules(file: Path, text: bytes, home: Path, language: Language) -> Iterator[Path | None]:
    for module, path in _RUST_MOD.findall(text):
        if path:
            yield file.parent / os.fsdecode(path)
            continue
        for folder in (file.parent, file.with_suffix("")):
            yield folder / f"{module.decode()}.rs"
            yield folder / module.decode() / "mod.rs"


_SCANNERS: dict[str, Scanner] = {
    "c": _c_headers,
    "python": _python_modules,
    "javascript": _node_modules,
    "rust": _rust_modules,
}
