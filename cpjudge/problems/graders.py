"""Files that are laid over every solution, such as a grader: the problem's own `main`."""

from __future__ import annotations

import posixpath
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from cpjudge.errors import ProblemError
from cpjudge.execution.dependencies.local_files import python_imports
from cpjudge.execution.languages import language_of
from cpjudge.execution.sources import load_program
from cpjudge.model import Language, Program, Unusable
from cpjudge.problems.problem import Included
from cpjudge.problems.programs import no_program
from cpjudge.text import reading

_MODULE = "solution"
# Flags that check a grader alone. Java can only parse it, since it names the solution's class.
_WITHOUT_THE_SOLUTION = {
    "c": ("-fsyntax-only",),
    "java": ("-XDshould-stop.ifNoError=PARSE", "-XDshould-stop.ifError=PARSE"),
}


def read_graders(paths: Sequence[Path], languages: tuple[Language, ...]) -> tuple[Included, ...]:
    """One grader for each language among the files.

    The first file in a language holds `main`. One in no language goes with every grader.
    """
    sources: dict[str, dict[str, bytes]] = {}  # For each language's name, its files by name.
    shared: dict[str, bytes] = {}
    for path in paths:
        with reading(path):
            program = load_program(path, languages)
            if program is None:
                shared[path.name] = path.read_bytes()
            else:
                sources.setdefault(program.language.name, {}).update(_with_headers(program, path))
    if paths and not sources:
        raise no_program(paths[0])
    graders = []
    for name, files in sources.items():
        grader = Included(name, tuple((shared | files).items()), grader=next(iter(files)))
        language = language_of(Path(grader.grader), languages)
        if language and language.family == "python":
            path = next(path for path in paths if path.name == grader.grader)
            grader = grader._replace(module=_imported_module(grader, path))
        graders.append(grader)
    return tuple(graders)


def with_included(program: Program, included: Iterable[Included]) -> Program:
    """Lay a grader or a package's files over a solution's own."""
    by_language, language = {each.language: each for each in included}, program.language
    # The files under "" are for every language that has none of its own.
    extra = by_language.get(grader_language(language.name), by_language.get(""))
    if extra is None or isinstance(program, Unusable):
        return program
    home = posixpath.commonpath([posixpath.dirname(source) for source in program.sources])
    added = {posixpath.join(home, path): data for path, data in extra.files}
    extensions = (*language.extensions, posixpath.splitext(program.entry)[1])
    sources = [path for path in added if path.endswith(extensions)]
    mains = [path for path in sources if Path(path).stem.lower() in ("main", "__main__")]
    if extra.grader:
        program = _fitted_to_grader(program, extra, home)
        # A linker finds `main` by itself, so there the solution stays the entry point.
        mains = [] if language.family == "c" else [posixpath.join(home, extra.grader)]
    return replace(
        program,
        files=tuple(sorted((dict(program.files) | added).items())),
        # The first source is the entry point, so an added `main` takes that from the solution.
        sources=tuple(dict.fromkeys([*mains[:1], *program.sources, *sources])),
        root=None,  # No folder on disk has these files together.
        working_files=extra.working_files,
    )


def grader_language(name: str) -> str:
    """The language whose grader serves solutions in this one."""
    return "python" if name == "pypy" else name


def _fitted_to_grader(program: Program, grader: Included, home: str) -> Program:
    """The solution under the name that the grader imports, with the grader to build alone."""
    language = program.language
    own = [name for name, _ in grader.files if name.endswith(Path(grader.grader).suffix)]
    sources = tuple(dict.fromkeys([grader.grader, *own]))
    alone = Program(grader.grader, language, grader.files, sources)
    if language.family in _WITHOUT_THE_SOLUTION:
        checking = language._replace(flags=language.flags + _WITHOUT_THE_SOLUTION[language.family])
        return replace(program, grader=replace(alone, language=checking))
    if not grader.module:  # Only a Python grader has one.
        return program
    files = dict(program.files)
    if (path := posixpath.join(home, f"{grader.module}.py")) not in files:
        files[path] = files.pop(program.entry)
    # The build checks only the entry point's syntax, and that is now the grader.
    build = tuple("{sources}" if word == "{source}" else word for word in language.build)
    return replace(
        program,
        language=language._replace(build=build),
        files=tuple(files.items()),
        sources=(path,),
        grader=alone,
    )


def _with_headers(program: Program, path: Path) -> dict[str, bytes]:
    """The grader's file, and in C or C++ the headers in or below its folder.

    In other languages nothing is added, since a module beside it may be a solution's template.
    """
    home = posixpath.dirname(program.entry) or "."
    files = {path.name: program.text}
    if program.language.family == "c":
        named = {posixpath.relpath(name, home): data for name, data in program.files}
        files |= {name: data for name, data in named.items() if not name.startswith("../")}
    return files


def _imported_module(grader: Included, path: Path) -> str:
    """`solution`, or else the one module that the grader imports and nothing provides."""
    imports = python_imports(dict(grader.files)[grader.grader])
    provided = {*sys.stdlib_module_names, *(Path(name).stem for name, _ in grader.files)}
    wanted = {module.partition(".")[0] for module, _ in imports} - provided
    if len(wanted) == 1:
        return wanted.pop()
    if _MODULE not in wanted:
        raise ProblemError(
            f"cannot tell which module is the solution. Write 'import {_MODULE}'.", path
        )
    return _MODULE
