"""Finding the local headers and modules that must go with a source file to a sandbox or a worker.

The patterns err toward finding too much.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

from cpjudge.model import Language

# Yields each local file that a source file may use, or None for code that it cannot follow.
Found = Iterator[Path | None]

SEARCH_OPTIONS = ("-iquote", "-I", "-isystem")
_HEADER_PATHS = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")
_MOST_FILES = 2000
# Gives the opening quote or bracket, and the header's name.
_INCLUDE = rb'(?:#\s*include\s*|__has_include\s*\(\s*)(["<])([^">\n]+)[">]'
# Gives the module, and the text of the names, which may go on over several lines.
_FROM = rb"\bfrom[ \t]+([\w.\x80-\xff]+)[ \t]+import\b[ \t]*(\((?:#.*|[^)])*+\)|(?:\\\n|[^\n;])*)"
_IMPORT = rb"(?m)(?:^|[;:])[ \t]*import[ \t]+((?:\\\n|[^\n;#])*)"
# Gives the module's name, or nothing if that is not a plain string. So does _REQUIRE.
_IMPORT_CALL = rb"""__import__\s*\(\s*(?:["']([\w.]+)["']\s*\))?"""
# Signs that Python source may load code in other ways than by a plain import.
_PYTHON_LOADS = rb"\b(?:sys\.path|importlib|runpy|__file__|ctypes|exec\s*\()|import\b.*\bpath\b"
_REQUIRE = (
    rb"""(?:\b(?:require|import)\s*\(|\b(?:from|import)(?=\s*["']))\s*"""
    rb"""(?:["'`]([^"'`$\n]+)["'`](?!\s*\+))?"""
)
_NODE_FINDS_ITSELF = rb"__dirname|__filename|import\.meta|require\.resolve|argv\[1\]"
_NODE_MODULES = {"fs", "readline", "util", "assert", "os", "path", "process", "stream", "events"}
_NODE_MODULES |= {"buffer", "crypto", "perf_hooks", "worker_threads", "child_process", "v8"}
# Gives the name in `mod name;`, or else the path in `path = "..."` or `include!("...")`.
_RUST_MOD = rb'\bmod\s+(\w+)\s*;|(?:\bpath\s*=|\binclude\w*!\s*\()\s*"([^"\n]+)"'


def add_dependencies(
    contents: dict[Path, bytes],
    main: Path,
    language: Language,
    read: Callable[[Path], bytes],
    standard_first: bool,
) -> tuple[bool, set[Path]]:
    """Add the files that the program uses to `contents`.

    Returns whether those are surely all, and the files that some other file names.

    With `standard_first`, a neighbour that has the name of a standard Python module is left out.
    """
    scan = _SCANNERS.get(language.family)
    used: set[Path] = set()
    if scan is None:
        # An unknown interpreter may load anything; a build's products are checked by content.
        return bool(language.family or language.build), used
    has_all_files = True
    endings = (*language.extensions, ".c") if language.family == "c" else language.extensions
    unread = [file for file in contents if file == main or file.suffix in endings]
    while unread:
        file = unread.pop()
        for found in scan(file, contents[file], main.parent, language):
            if found is None or len(contents) > _MOST_FILES:
                has_all_files = False
            elif standard_first and found.parent == main.parent and is_standard_name(found.name):
                continue
            elif (found := Path(os.path.normpath(found))) not in used and os.path.isfile(found):
                used.add(found)
                unread.append(found)
                if found not in contents:
                    contents[found] = read(found)
    return has_all_files, used


def header_folders(words: Sequence[str]) -> list[str]:
    """The folders that a compiler with these arguments searches, given the environment too."""
    # A folder is either joined to its option, as in `-Ilib`, or is the next word.
    folders = [
        word.removeprefix(option) or after
        for option in SEARCH_OPTIONS
        for word, after in pairwise((*words, ""))
        if word.startswith(option)
    ]
    for variable in _HEADER_PATHS:
        if paths := os.environ.get(variable):
            folders += paths.split(os.pathsep)
    return folders


def python_imports(text: bytes) -> list[tuple[str, str]]:
    """Each module that the text imports, with the text of any names taken from it."""
    text = text.replace(b"\r", b"")
    imports = [(name, b"") for name in re.findall(_IMPORT_CALL, text) if name]
    imports += re.findall(_FROM, text)
    for names in re.findall(_IMPORT, text):
        # In `import a as b, c`, the module is the first word of each part.
        parts = (part.replace(b"\\", b" ").split() for part in names.split(b","))
        imports += [(words[0], b"") for words in parts if words]
    return [(os.fsdecode(module), os.fsdecode(members)) for module, members in imports]


def shadows_standard_module(folder: Path) -> bool:
    """Whether a file such as `bisect.py` could be imported by the standard library itself."""
    try:
        names = os.listdir(folder)
    except OSError:
        return False
    return any(
        name.endswith((".py", ".pyc", ".so")) or os.path.isfile(folder / name / "__init__.py")
        for name in names
        if name.partition(".")[0] in sys.stdlib_module_names
    )


def is_standard_name(file_name: str) -> bool:
    return file_name.endswith(".py") and file_name.removesuffix(".py") in sys.stdlib_module_names


def c_headers(file: Path, text: bytes, home: Path, language: Language) -> Found:
    """The local headers that `text` includes. `home` is the entry file's folder."""
    searched = [*language.include, *header_folders(language.flags)]
    for quote, name in re.findall(_INCLUDE, text):
        folders = [file.parent] if quote == b'"' else []  # <name> is not looked for beside it.
        for folder in [*folders, *(home / each for each in searched)]:
            if os.path.isfile(header := folder / os.fsdecode(name)):
                yield header
                break


def _python_modules(file: Path, text: bytes, home: Path, language: Language) -> Found:
    """The paths where the modules that `text` imports may lie. `home` is the script's folder."""
    if re.search(_PYTHON_LOADS, text) or not all(re.findall(_IMPORT_CALL, text)):
        yield None
    for module, members in python_imports(text):
        # In a relative import, one dot is the file's own folder, and each further dot goes up.
        dots = len(module) - len(module.lstrip("."))
        folder = file.parent.joinpath(*[".."] * (dots - 1)) if dots else home
        path = [part for part in module.split(".") if part.isidentifier()]
        if not dots and not (path and any(map(os.path.exists, _module_places(folder / path[0])))):
            if path and path[0] not in sys.stdlib_module_names:
                yield None  # An installed package, which may change unseen.
            continue
        for part in path:
            folder /= part
            yield from _module_places(folder)
        for member in re.findall(r"\w+", members):  # An imported name may be a submodule.
            yield from _module_places(folder / member)


def _module_places(stem: Path) -> tuple[Path, ...]:
    return stem, Path(f"{stem}.py"), stem / "__init__.py"


def _node_modules(file: Path, text: bytes, home: Path, language: Language) -> Found:
    """The paths where the files that `text` requires or imports may lie."""
    # Node follows a link before it looks for neighbours, which a copy of the file would not do.
    without_links = os.path.normpath(home.resolve() / os.path.relpath(file, home))
    if os.path.realpath(file) != without_links or re.search(_NODE_FINDS_ITSELF, text):
        yield None
    for name in map(os.fsdecode, re.findall(_REQUIRE, text)):
        if name.startswith((".", "/")):
            for ending in ("", ".js", ".json", "/index.js"):
                yield file.parent / (name + ending)
        elif not name.startswith("node:") and name.split("/")[0] not in _NODE_MODULES:
            yield None  # An installed package, or a name that is worked out at run time.


def _rust_modules(file: Path, text: bytes, home: Path, language: Language) -> Found:
    """The paths where the modules and included files that `text` names may lie."""
    for module, path in re.findall(_RUST_MOD, text):
        if path:
            yield file.parent / os.fsdecode(path)
            continue
        for folder in (file.parent, file.with_suffix("")):
            yield folder / f"{module.decode()}.rs"
            yield folder / module.decode() / "mod.rs"


_SCANNERS: dict[str, Callable[[Path, bytes, Path, Language], Found]] = {
    "c": c_headers,
    "python": _python_modules,
    "javascript": _node_modules,
    "rust": _rust_modules,
}
