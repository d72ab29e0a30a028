"""A program's files as a package has them, and the scripts that build and run it there."""

from __future__ import annotations

import os
import posixpath
import re
import shlex
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from cpjudge.execution.commands import expand
from cpjudge.execution.languages import CPP_20, CPP_23, UNSTATED_CPP
from cpjudge.execution.sources import MAX_PROGRAM_BYTES
from cpjudge.execution.staging import layout_of
from cpjudge.export.languages import added_variables, changed_settings, portable_flags
from cpjudge.export.standalone import MAIN, is_ours
from cpjudge.model import Language, Program
from cpjudge.problems.programs import HEADERS

# The format's code for each of our languages, and the extensions that it knows, the usual first.
LANGUAGES = {
    "c": ("c", ".c"),
    "cpp": ("cpp", ".cpp", ".cc", ".cxx", ".c++", ".C"),
    "python": ("python3", ".py", ".py3"),
    "pypy": ("python3", ".py"),
    "python2": ("python2", ".py2"),
    "java": ("java", ".java"),
    "javascript": ("javascript", ".js"),
    "csharp": ("csharp", ".cs"),
    "rust": ("rust", ".rs"),
    "go": ("go", ".go"),
    "kotlin": ("kotlin", ".kt"),
}
_INCLUDE = re.compile(rb'(#[ \t]*include[ \t]*)["<]([^">\n]+)[">]')
# A string literal that could be a relative path.
_STRING = re.compile(rb"""(?<=["'])[\w][\w./-]{0,200}(?=["'])""")
_FINDS_ITS_FOLDER = re.compile(rb"__file__|__dirname|argv\[0\]|sys\.path\[0\]|import\.meta")
_BUILT_BY_EVERY_JUDGE = (".c", ".cpp", ".cc", ".py")
_OTHER_STANDARDS = {UNSTATED_CPP[0]: UNSTATED_CPP[1:], CPP_23: (CPP_20,)}
# Fixed values for the placeholders that the judge itself fills from a run's limits.
_MEMORY_PLACEHOLDERS = {
    "memory_mib": "1024",
    "heap_mib": "960",
    "stack_mib": "64",
    "stack_kib": "7000",
}


class SourceFiles(NamedTuple):
    files: dict[str, bytes]
    sources: tuple[str, ...]  # The first is the entry point.
    main_class: str = ""


def sources_of(program: Program) -> SourceFiles:
    """A program's files, named as its compiler needs. Headers from elsewhere come beside it."""
    layout = layout_of(replace(program, needs_copy=False), with_borrowed=True)
    files, sources = _data_files(program) | dict(layout.files), layout.sources
    if program.language.name == "go" and len(files) == 2:
        del files["go.mod"]  # `layout_of` ensures that there is one. A lone source needs none.
    path_by_name = {posixpath.basename(name): name for name in files}
    # C and C++ files all move to one folder, unless two of them have the same name.
    if program.language.family == "c" and len(path_by_name) == len(files):

        def beside(found: re.Match[bytes]) -> bytes:
            """The `#include` with the bare file name, if it names one of these files."""
            path = re.sub(r"^(\.\.?/)+", "", os.fsdecode(found[2]))  # Less any leading ./ or ../
            name = posixpath.basename(path)
            is_local = f"/{path_by_name.get(name)}".endswith(f"/{path}")
            return b'%s"%s"' % (found[1], os.fsencode(name)) if is_local else found[0]

        files = {name: _INCLUDE.sub(beside, files[path]) for name, path in path_by_name.items()}
        sources = tuple(map(posixpath.basename, sources))
    return SourceFiles(files, sources, layout.main_class)


def _data_files(program: Program) -> dict[str, bytes]:
    """The files beside a program that its source names, if it looks in its own folder."""
    found = {}
    for name, text in program.files:
        if program.root is None or not _FINDS_ITS_FOLDER.search(text):
            continue
        home = (program.root / name).parent
        words = dict.fromkeys(map(os.fsdecode, _STRING.findall(text)))
        # The source may join two strings, so each is also tried inside each that names a folder.
        folders = [Path(), *(Path(word) for word in words if os.path.isdir(home / word))]
        for path in (home / folder / word for folder in folders for word in words):
            is_inside = os.path.isfile(path) and path.resolve().is_relative_to(home.resolve())
            if is_inside and path.stat().st_size <= MAX_PROGRAM_BYTES:
                found[os.path.relpath(path, program.root)] = path.read_bytes()
    return found


def with_macros(files: dict[str, bytes], language: Language) -> dict[str, bytes]:
    """The files, with a `#define` in each C source for each macro that our `-D` flags give."""
    if language.family != "c":
        return files
    macros: dict[str, str] = {}
    # With a NUL before each word, one pattern finds both `-DNAME` and `-D NAME`.
    command = "\0".join(["", *language.build, *language.flags])
    for action, name, has_value, value in re.findall(r"\0-([DU])\0?(\w+)(=?)([^\0]*)", command):
        macros.pop(name, None)  # The last flag for a name counts, and `-U` only removes it.
        if action == "D" and any(name.encode() in text for text in files.values()):
            macros[name] = f"#ifndef {name}\n#define {name} {value if has_value else 1}\n#endif\n"
    start = os.fsencode("".join(macros.values()))
    sources = (name for name in files if name.endswith(language.extensions))
    return files | {name: start + files[name] for name in sources}


def as_the_format_builds(program: Program) -> dict[str, bytes]:
    """Files from which another judge finds the language and the entry point by itself."""
    files, (entry, *_), _ = sources_of(program)
    language = program.language
    stem, extension = posixpath.splitext(entry)
    if language.name in LANGUAGES:
        _code, usual, *others = LANGUAGES[language.name]
        if extension not in (usual, *others):
            files[stem + usual] = files.pop(entry)
            entry = stem + usual
    # The format has one code for CPython and PyPy, so only the first line can ask for PyPy.
    if language.name == "pypy" and b"pypy" not in files[entry].partition(b"\n")[0]:
        files[entry] = b"#!/usr/bin/env pypy3\n" + files[entry]
    if language.family == "python" and len(files) > 1 and MAIN not in files:
        files[MAIN] = python_starter(entry)  # Among several files, the format starts main.py.
    return with_macros(files, language)


def python_starter(entry: str) -> bytes:
    """A main.py that runs another file as the main program."""
    return (
        f"import os, runpy, sys\n\npath = os.path.join(os.path.dirname(__file__), {entry!r})\n"
        'sys.path.insert(0, os.path.dirname(path))\nrunpy.run_path(path, run_name="__main__")\n'
    ).encode()


def validator_files(program: Program) -> dict[str, bytes]:
    """The folder for a validator that follows the format's protocol."""
    if is_ours(program):  # Without scripts, a judge would run it on a PyPy that is too old.
        build = script(["python3 -m compileall -q ."])
        return dict(program.files) | {"build": build, "run": python_script(MAIN)}
    if not _needs_scripts(program):
        return as_the_format_builds(program)
    files, commands = built_together([program], ["run"])
    # `{here}` lies inside single quotes, which must close for the shell to expand `$here`.
    words = (shlex.quote(word).replace("{here}", "'\"$here\"'") for word in commands[program])
    run = ['here=$(cd "$(dirname "$0")" && pwd)', f'exec {" ".join(words)} "$@"']
    return files | {"run": script(run)}


def _needs_scripts(program: Program) -> bool:
    """Whether DOMjudge cannot build it alone: it takes one source, fixed flags and no folders."""
    names = list(sources_of(program).files)
    if any("/" in name for name in names):
        return True
    if program.language.name == "scripts":  # It came from a package, with scripts of its own.
        return "build" not in names
    source, *others = (name for name in names if not name.endswith(HEADERS))
    is_plain = source.endswith(_BUILT_BY_EVERY_JUDGE) and not others
    return not is_plain or any(changed_settings(program.language))


def built_together(
    programs: Sequence[Program], reserved: Sequence[str]
) -> tuple[dict[str, bytes], dict[Program, list[str]]]:
    """One folder with a `build` script for all of the programs, and the command that runs each.

    In a command, `{here}` stands for the folder. A program gets a folder of its own inside if one
    of its names is taken or `reserved`.
    """
    files: dict[str, bytes] = {}
    steps, commands = [], {}
    for number, program in enumerate(dict.fromkeys(programs), 1):
        placed = sources_of(program)
        own, language = placed.files, program.language
        is_clash = any(
            name in (*reserved, "build") or files.get(name, data) != data
            for name, data in own.items()
        )
        home = f"source{number}/" if is_clash else ""
        products = f"built{number}"
        files |= {home + name: data for name, data in own.items()} | dict(program.working_files)
        steps.append(f"mkdir -p {products}")
        if language.build:
            build = _command(language.build, language, placed, f"./{home}", f"./{products}")
            steps.append(_with_other_standards(build))
        folders = f"{{here}}/{home}", f"{{here}}/{products}"
        commands[program] = _command(language.run, language, placed, *folders)
    flat, restoring = _without_folders(files)
    return flat | {"build": script([*restoring, *steps])}, commands


def _command(
    template: Sequence[str], language: Language, own: SourceFiles, home: str, products: str
) -> list[str]:
    """A language's `build` or `run` for another machine, on which our paths mean nothing."""
    interpreter = posixpath.basename(language.interpreter)
    # The other machine may lack this exact Python, such as `python3.12`.
    is_python = language.name == "python" and interpreter.startswith("python")
    values: dict[str, str | Sequence[str]] = {
        "compiler": posixpath.basename(language.compiler),
        "interpreter": "python3" if is_python else interpreter,
        "source": home + own.sources[0],
        "sources": [home + name for name in own.sources],
        "flags": portable_flags(language),
        "include": [f"-I{home}"],
        "binary": f"{products}/program",
        "depfile": f"{products}/program.d",
        "build": products,
        "main": own.main_class,
        "shared_classes": [],
    }
    variables = added_variables(language)
    return expand(
        ["env", *variables, *template] if variables else template, values | _MEMORY_PLACEHOLDERS
    )


def _with_other_standards(command: list[str]) -> str:
    """The build as a line of shell that falls back to other C++ standards, as the judge does."""
    tries = [command]
    for first, others in _OTHER_STANDARDS.items():
        if first in command:
            tries += [[other if word == first else word for word in command] for other in others]
    return " || ".join(map(shlex.join, tries))


def _without_folders(files: dict[str, bytes]) -> tuple[dict[str, bytes], list[str]]:
    """The files with no folders, as DOMjudge leaves them, and the commands that put them back."""
    flat, steps = {}, []
    for number, (path, data) in enumerate(files.items(), 1):
        folder, name = posixpath.split(path)
        if folder:
            name = f"part{number}-{name}"
            steps.append(shlex.join(["mkdir", "-p", f"./{folder}"]))
            steps.append(shlex.join(["cp", name, f"./{path}"]))
        flat[name] = data
    return flat, list(dict.fromkeys(steps))


def script(lines: Sequence[str]) -> bytes:
    return os.fsencode("\n".join(["#!/bin/sh", "set -e", *lines, ""]))


def python_script(main: str) -> bytes:
    """A `run` script that starts the Python file beside it."""
    return script([f'exec python3 -S "$(dirname "$0")/{main}" "$@"'])
