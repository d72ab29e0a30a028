"""A program's files as a package has them, and the scripts that build and run it there."""

from __future__ import annotations

import dataclasses
import os
import posixpath
import re
import shlex
from collections.abc import Sequence
from typing import NamedTuple

from cpjudge.execution.commands import expand
from cpjudge.execution.staging import layout_of
from cpjudge.export.standalone import MAIN, is_ours
from cpjudge.model import Program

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
_PORTABLE = ("c", "cpp", "python", "pypy", "scripts")
_INCLUDE = re.compile(rb'(#[ \t]*include[ \t]*)["<]([^">\n]+)[">]')
_MEMORY = {"memory_mib": "1024", "heap_mib": "960", "stack_mib": "64", "stack_kib": "7000"}


class SourceFiles(NamedTuple):
    files: dict[str, bytes]
    sources: tuple[str, ...]  # The first is the entry point.
    main_class: str = ""


class Built(NamedTuple):
    """Several programs in one folder."""

    files: dict[str, bytes]  # With a `build` script.
    commands: dict[Program, list[str]]  # `{here}` stands for the folder.


def sources_of(program: Program) -> SourceFiles:
    """Under the names that its compiler needs. Headers from other folders come beside it."""
    layout = layout_of(dataclasses.replace(program, needs_copy=False), with_borrowed=True)
    files, sources = dict(layout.files), layout.sources
    if program.language.name == "go" and len(files) == 2:
        del files["go.mod"]
    bare = {posixpath.basename(name): name for name in files}
    if program.language.family == "c" and len(bare) == len(files):

        def beside(found: re.Match[bytes]) -> bytes:
            path = re.sub(r"^(\.\.?/)+", "", os.fsdecode(found[2]))
            name = posixpath.basename(path)
            is_local = f"/{bare.get(name)}".endswith(f"/{path}")
            return b'%s"%s"' % (found[1], os.fsencode(name)) if is_local else found[0]

        files = {name: _INCLUDE.sub(beside, files[path]) for name, path in bare.items()}
        sources = tuple(map(posixpath.basename, sources))
    return SourceFiles(files, sources, layout.main_class)


def as_the_format_builds(program: Program) -> dict[str, bytes]:
    """Files from which another judge finds the language and the entry point by itself."""
    files, (entry, *_), _ = sources_of(program)
    language = program.language
    stem, extension = posixpath.splitext(entry)
    if (known := LANGUAGES.get(language.name)) and extension not in known[1:]:
        files[stem + known[1]] = files.pop(entry)
        entry = stem + known[1]
    if language.name == "pypy" and b"pypy" not in files[entry].partition(b"\n")[0]:
        files[entry] = b"#!/usr/bin/env pypy3\n" + files[entry].removeprefix(b"\xef\xbb\xbf")
    if language.family == "python" and len(files) > 1 and MAIN not in files:
        files[MAIN] = python_starter(entry)
    return files


def python_starter(entry: str) -> bytes:
    return (
        f"import os, runpy, sys\n\npath = os.path.join(os.path.dirname(__file__), {entry!r})\n"
        'sys.path.insert(0, os.path.dirname(path))\nrunpy.run_path(path, run_name="__main__")\n'
    ).encode()


def is_portable(program: Program) -> bool:
    """Whether every judge can build it as a validator."""
    return program.language.name in _PORTABLE


def validator_files(program: Program) -> dict[str, bytes]:
    """For one that follows the format's protocol. Ours must not run on the judge's older PyPy."""
    if not is_ours(program):
        return as_the_format_builds(program)
    build = script(["python3 -m compileall -q ."])
    return dict(program.files) | {"build": build, "run": python_script(MAIN)}


def built_together(programs: Sequence[Program], reserved: Sequence[str]) -> Built:
    """They lie side by side, as DOMjudge needs, unless their files' names clash."""
    files: dict[str, bytes] = {}
    steps, commands = [], {}
    for number, program in enumerate(dict.fromkeys(programs), 1):
        own, sources, main_class = sources_of(program)
        is_clash = any(n in (*reserved, "build") or files.get(n, d) != d for n, d in own.items())
        home, products = f"source{number}/" * is_clash, f"built{number}"
        files |= {home + name: data for name, data in own.items()}
        steps.append(f"mkdir -p {products}")
        for template, root in ((program.language.build, "."), (program.language.run, "{here}")):
            values: dict[str, str | Sequence[str]] = {
                "compiler": posixpath.basename(program.language.compiler),
                "interpreter": _interpreter_of(program),
                "source": f"{root}/{home}{sources[0]}",
                "sources": [f"{root}/{home}{name}" for name in sources],
                "flags": program.language.flags,
                "include": [f"-I./{home}"],
                "binary": f"{root}/{products}/program",
                "depfile": f"{root}/{products}/program.d",
                "build": f"{root}/{products}",
                "main": main_class,
                "shared_classes": [],
            }
            commands[program] = expand(template, values | _MEMORY)
            steps += [shlex.join(commands[program])] * (root == "." and bool(template))
    return Built(files | {"build": script(steps)}, commands)


def script(lines: Sequence[str]) -> bytes:
    return os.fsencode("\n".join(["#!/bin/sh", "set -e", *lines, ""]))


def python_script(main: str) -> bytes:
    return script([f'exec python3 -S "$(dirname "$0")/{main}" "$@"'])


def _interpreter_of(program: Program) -> str:
    """A path on this machine means nothing on another."""
    language = program.language
    return "python3" if language.name == "python" else posixpath.basename(language.interpreter)
