"""Laying a package's included files over a solution."""

from __future__ import annotations

import dataclasses
import posixpath
from collections.abc import Iterable

from cpjudge.model import Program

Files = tuple[tuple[str, bytes], ...]


def with_included(program: Program, included: Iterable[tuple[str, Files]]) -> Program:
    """Included files replace the solution's own, and one that is called main starts the program."""
    by_language = dict(included)
    language = program.language
    name = "python" if language.name == "pypy" else language.name
    if not (extra := by_language.get(name, by_language.get("", ()))):
        return program
    home = posixpath.commonpath([posixpath.dirname(source) for source in program.sources])
    added = {posixpath.join(home, path): data for path, data in extra}
    extensions = (*language.extensions, posixpath.splitext(program.entry)[1])
    sources = [path for path in added if path.endswith(extensions)]
    drivers = [path for path in sources if _stem(path) in ("main", "__main__")]
    return dataclasses.replace(
        program,
        files=tuple(sorted((dict(program.files) | added).items())),
        sources=tuple(dict.fromkeys([*drivers[:1], *program.sources, *sources])),
        root=None,
    )


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0].lower()
