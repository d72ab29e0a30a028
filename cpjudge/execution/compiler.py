"""Running a program's compiler: its command, the files that it read, and what it said."""

from __future__ import annotations

import contextlib
import os
import re
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.execution.attempts import LOG_BYTES, build_c, build_javascript
from cpjudge.execution.commands import Values, expand, expand_env
from cpjudge.execution.dependencies import build_inputs
from cpjudge.execution.environment import Variables
from cpjudge.execution.languages import family_of
from cpjudge.execution.staging import Layout
from cpjudge.execution.stamps import Stamps
from cpjudge.files import user_cache
from cpjudge.model import Execution, Program

BINARY, DEPFILE = "program", "program.d"  # In a build's folder.


class CompilerRun(NamedTuple):
    arguments: list[str]
    folder: Path  # Where it starts.
    draft: Path  # Where it writes.
    tools: tuple[str, ...]
    source: str = ""  # The entry file, as the arguments name it.
    env: Variables = ()
    is_kept: bool = False  # Later commands may use its products, so its inputs are listed.
    sees_answers: bool = False
    stdin: Blob = Blob()  # The source, if its preamble is precompiled.
    readable: tuple[str, ...] = ()  # What a sandbox shows beside the draft and the tools.


RunCompiler = Callable[[CompilerRun], Execution]
# What a compiler did, and the files that it listed, if it listed any.
Compiled = tuple[Execution, Stamps | None]


def placeholders(
    program: Program, layout: Layout, tools: Mapping[str, str], root: Path, folder: Path
) -> Values:
    """For a program whose files are in `root`, and whose build is in `folder`."""
    language, home = program.language, program.root or root
    include = [home / path for path in language.include]
    include = [root / p.relative_to(home) if p.is_relative_to(home) else p for p in include]
    return {
        "compiler": tools.get(language.compiler, ""),
        "interpreter": tools.get(language.interpreter, ""),
        "source": str(root / layout.sources[0]),
        "sources": [str(root / name) for name in layout.sources],
        "include": [f"-I{path}" for path in include],
        "binary": str(folder / BINARY),
        "depfile": str(folder / DEPFILE),
        "build": str(folder),
        "main": layout.main_class,
    }


def build_command(
    program: Program, layout: Layout, tools: Mapping[str, str], root: Path, values: Values
) -> CompilerRun:
    """It starts in the entry file's folder, since paths in its flags start there."""
    language = program.language
    start = os.path.dirname(layout.sources[0]) or os.curdir
    # Relative names keep the compiler's messages short.
    names = [os.path.relpath(name, start) for name in layout.sources]
    sources = [name if name[0].isalnum() else f"./{name}" for name in names]
    values = {**values, "source": sources[0], "sources": sources}
    arguments = expand(language.build, values)
    arguments[0] = tools.get(arguments[0], arguments[0])
    if language.family == "c" and any(b"bits/stdc++.h" in data for _, data in layout.files):
        arguments.append(f"-idirafter{build_inputs.FALLBACK_HEADERS}")
    if language.family == "go":  # A confined compiler may be unable to make its cache folder.
        with contextlib.suppress(OSError):
            (user_cache().parent / "go-build").mkdir(parents=True, exist_ok=True)
    draft, env = Path(str(values["build"])), expand_env(language, values)
    return CompilerRun(arguments, root / start, draft, tuple(tools.values()), sources[0], env)


def compile_program(
    program: Program, step: CompilerRun, run_compiler: RunCompiler, second_tries: bool = True
) -> Compiled:
    def attempt(arguments: list[str]) -> Execution:
        return run_compiler(step._replace(arguments=arguments))

    started_ns = time.time_ns()
    family = program.language.family
    has_our_package = program.needs_copy and "package.json" not in dict(program.files)
    if second_tries and family == "c":
        run = build_c(step.arguments, attempt)
    elif second_tries and family == "javascript" and has_our_package:
        run = build_javascript(step.arguments, attempt, step.draft / "src/package.json")
    else:
        run = attempt(step.arguments)
    if run.status or not step.is_kept:
        return run, None
    paths = [] if family_of(program.language).reads_only_sources else _listed(step, attempt)
    if paths is None:
        return run, None
    if family == "c":
        # The scan of the source finds a new header beside it, unless a macro gives the name.
        here = ["-I."] if re.search(rb"#\s*include\s+\w", program.text) else []
        paths += build_inputs.earlier_places(paths, [*step.arguments, *here], step.folder)
    private = str(step.draft), *step.readable
    paths = [os.path.normpath(path) if path.startswith(private) else path for path in paths]
    outside = [path for path in paths if not path.startswith(private)]
    return run, build_inputs.stamped_if_older(outside, started_ns)


def _listed(step: CompilerRun, attempt: Callable[[list[str]], Execution]) -> list[str] | None:
    """The files that a finished compiler read; None if it does not say."""
    depfile = step.draft / DEPFILE
    if not depfile.is_file():
        return None
    sources = [word for word in step.arguments if re.fullmatch(build_inputs.C_SOURCE, word)]
    if len(sources) <= 1:
        return build_inputs.listed_in(depfile.read_bytes(), step.folder)
    # The file holds only the last source's list, so the compiler is asked for them all.
    outputs = {"-MD", "-MF", "-o", str(depfile), str(step.draft / BINARY)}
    listing = attempt([*(word for word in step.arguments if word not in outputs), "-M", "-w"])
    return None if listing.status else build_inputs.listed_in(listing.stdout.read(), step.folder)


def compiler_log(run: Execution, draft: Path) -> bytes:
    log = without_copy_path(run.stdout.slice(0, LOG_BYTES), draft)
    # Some installations of gcc reach their headers through a long row of `..`.
    return re.sub(rb"(?<!\S)/[^\s:]{1,200}/\.\./", lambda m: os.path.normpath(m[0]) + b"/", log)


def without_copy_path(text: bytes, folder: str | Path) -> bytes:
    """Name a copied source file as its author knows it, without the build's folder."""
    return text.replace(os.fsencode(folder) + b"/src/", b"")
