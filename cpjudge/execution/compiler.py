"""Running a program's compiler: its command, the files that it read, and what it said."""

from __future__ import annotations

import contextlib
import os
import re
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.execution.commands import Values, expand, expand_env, limit_values
from cpjudge.execution.dependencies import build_inputs
from cpjudge.execution.environment import Variables
from cpjudge.execution.languages import CPP_20, CPP_23, UNSTATED_CPP, built_in_languages, family_of
from cpjudge.execution.launcher import system
from cpjudge.execution.staging import Layout
from cpjudge.execution.stamps import Stamps
from cpjudge.execution.toolchains import Toolchain
from cpjudge.files import user_cache
from cpjudge.model import Execution, Limits, Program

BINARY, DEPFILE = "program", "program.d"  # In a build's folder.
_LOG_BYTES = 1 << 16
_LARGEST_CHECKED_BYTES = 1 << 16  # Compiling more would leave the judge large.
_CHECKED_NAME = "<checked>"
_LINKER_FAILED = rb"ld returned|linker command failed|cannot specify -static"


class Inputs(NamedTuple):
    """What one build is made from."""

    program: Program
    toolchain: Toolchain
    layout: Layout
    home: Path | None  # Where its files lie; None if it is built from a copy.
    own_files: Stamps | None  # Those in `home`; None if one has changed since it was loaded.

    def root(self, build_folder: Path) -> Path:
        """The folder that holds the program's files, or the copy of them."""
        return self.home or build_folder / "src"


class CompilerRun(NamedTuple):
    """One command of a build, and what it may see."""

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
Attempt = Callable[[list[str]], Execution]  # Runs it with other arguments.
# What a compiler did, and the files that it listed, if it listed any.
Compiled = tuple[Execution, Stamps | None]


def placeholders(inputs: Inputs, folder: Path, debug: bool) -> Values:
    """The values for the language's command templates, for a build that is in `folder`."""
    language, tools, root = inputs.program.language, inputs.toolchain.paths, inputs.root(folder)
    original_root = inputs.program.root or root
    # An include folder among the program's files moves with them, if they are copied.
    include = []
    for path in (original_root / each for each in language.include):
        is_among_files = path.is_relative_to(original_root)
        include.append(root / path.relative_to(original_root) if is_among_files else path)
    return {
        "compiler": tools.get(language.compiler, ""),
        "interpreter": tools.get(language.interpreter, ""),
        "flags": language.flags + language.debug_flags if debug else language.flags,
        "source": str(root / inputs.layout.sources[0]),
        "sources": [str(root / name) for name in inputs.layout.sources],
        "include": [f"-I{path}" for path in include],
        "binary": str(folder / BINARY),
        "depfile": str(folder / DEPFILE),
        "build": str(folder),
        "main": inputs.layout.main_class,
    }


def build_command(inputs: Inputs, draft: Path, debug: bool, limits: Limits) -> CompilerRun:
    """The command that builds a program into `draft`."""
    language, layout, tools = inputs.program.language, inputs.layout, inputs.toolchain.paths
    # It starts in the entry file's folder, since paths in its flags start there.
    start = os.path.dirname(layout.sources[0]) or os.curdir
    # Relative names keep the compiler's messages short.
    names = [os.path.relpath(name, start) for name in layout.sources]
    # A name that starts with a sign such as `-` could be taken for an option.
    sources = [name if name[0].isalnum() else f"./{name}" for name in names]
    values = {**placeholders(inputs, draft, debug), **limit_values(limits)}
    values |= {"source": sources[0], "sources": sources}
    arguments = expand(language.build, values)
    arguments[0] = tools.get(arguments[0], arguments[0])
    # Not every compiler has this header, so the judge's own is searched for last.
    if language.family == "c" and any(b"bits/stdc++.h" in data for _, data in layout.files):
        arguments.append(f"-idirafter{build_inputs.FALLBACK_HEADERS}")
    if language.family == "go":  # A confined compiler may be unable to make its cache folder.
        with contextlib.suppress(OSError):
            (user_cache().parent / "go-build").mkdir(parents=True, exist_ok=True)
    folder, env = inputs.root(draft) / start, expand_env(language, values)
    return CompilerRun(arguments, folder, draft, tuple(tools.values()), sources[0], env)


def is_sound_python(inputs: Inputs) -> bool:
    """Whether the build is only a check of syntax, which the judge's own Python passes in silence.

    That spares two processes after each edit.
    """
    program = inputs.program
    is_same_python = inputs.toolchain.cpython == sys.version_info.minor
    if not is_same_python or len(program.text) > _LARGEST_CHECKED_BYTES:
        return False
    python = next(each for each in built_in_languages() if each.name == "python")
    if program.language.build != python.build:
        return False
    warnings.filterwarnings("error", module=_CHECKED_NAME)
    try:
        compile(program.text, _CHECKED_NAME, "exec", dont_inherit=True)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return True


def compile_program(
    program: Program, step: CompilerRun, run_compiler: RunCompiler, second_tries: bool = True
) -> Compiled:
    """Run the compiler, and list the files that it read if the build is to be kept.

    With `second_tries`, a refused program is also tried under other options that might suit it.
    """

    def attempt(arguments: list[str]) -> Execution:
        return run_compiler(step._replace(arguments=arguments))

    started_ns = time.time_ns()
    family = program.language.family
    # The copy of a script gets a package.json from the judge, unless it has one of its own.
    has_our_package = program.needs_copy and "package.json" not in dict(program.files)
    if second_tries and family == "c":
        run = _build_c(step.arguments, attempt)
    elif second_tries and family == "javascript" and has_our_package:
        run = _build_javascript(step.arguments, attempt, step.draft / "src/package.json")
    else:
        run = attempt(step.arguments)
    if run.status or not step.is_kept:
        return run, None
    paths = _files_read(program, step, attempt)
    return run, None if paths is None else build_inputs.stamped_if_older(paths, started_ns)


def _build_c(arguments: list[str], attempt: Attempt) -> Execution:
    """Build C or C++. If every try fails, the result is the failure that says most."""
    first = _link_statically_if_possible(arguments, attempt)
    if not _was_refused(first):
        return first
    # A source that names no standard is built under the first of these, and then the others.
    first_guess, *other_standards = UNSTATED_CPP
    if first_guess in arguments:
        for standard in other_standards:
            changed = [standard if word == first_guess else word for word in arguments]
            if not _was_refused(other := _link_statically_if_possible(changed, attempt)):
                return other
    if CPP_23 in arguments:  # The compiler may be older, or a name such as `expected` now taken.
        arguments = [CPP_20 if word == CPP_23 else word for word in arguments]
        older = _link_statically_if_possible(arguments, attempt)
        # If the first error was about the option itself, the second says more about the source.
        if not older.status or _says(first, re.escape(CPP_23.encode())):
            first = older
    c_files = [word for word in arguments if word.endswith(".c")]
    if _was_refused(first) and c_files and "++" in Path(arguments[0]).name:
        # A C++ compiler takes a .c file for C++, unless it is told otherwise.
        as_c = {word: ["-x", "c", word, "-x", "none"] for word in c_files}
        arguments = [part for word in arguments for part in as_c.get(word, [word])]
        if not (mixed := attempt(arguments)).status:
            return mixed
    return first


def _build_javascript(arguments: list[str], attempt: Attempt, package: Path) -> Execution:
    """Check a script's syntax. As in Node 22, it becomes a module if only that lets it parse."""
    first = attempt(arguments)
    if not (_was_refused(first) and _says(first, rb"\b(await|import|export)\b")):
        return first
    package.write_bytes(b'{"type": "module"}')
    return attempt(arguments)


def _link_statically_if_possible(arguments: list[str], attempt: Attempt) -> Execution:
    """Build with `-static`, which starts three times as fast; without, if that cannot link."""
    sanitized = any(argument.startswith("-fsanitize") for argument in arguments)
    # A compiler from conda has its own C library, which may be too old for static threads.
    has_own_library = any(Path(arguments[0]).resolve().parent.parent.glob("*-linux-gnu/sysroot"))
    if not sanitized and not has_own_library and system.links_statically():
        static = attempt([*arguments, "-static"])
        if not (static.status and _says(static, _LINKER_FAILED)):
            return static
    return attempt(arguments)


def _was_refused(run: Execution) -> bool:
    return run.status > 0 and not run.stopped


def _says(run: Execution, pattern: bytes) -> bool:
    """Whether the compiler's messages match. Its stderr is sent to its stdout."""
    return bool(re.search(pattern, run.stdout.slice(0, _LOG_BYTES)))


def _files_read(program: Program, step: CompilerRun, attempt: Attempt) -> list[str] | None:
    """The paths that a finished build depends on; None if its compiler does not say."""
    if family_of(program.language).reads_only_sources:
        return []
    if not (depfile := step.draft / DEPFILE).is_file():
        return None
    rules = depfile.read_bytes()
    if len([word for word in step.arguments if re.fullmatch(build_inputs.C_SOURCE, word)]) > 1:
        # The file holds only the last source's list, so the compiler is asked for them all.
        outputs = {"-MD", "-MF", "-o", str(depfile), str(step.draft / BINARY)}
        listing = attempt([*(word for word in step.arguments if word not in outputs), "-M", "-w"])
        if listing.status:
            return None
        rules = listing.stdout.read()
    paths = build_inputs.listed_in(rules, step.folder)
    if program.language.family == "c":
        # The scan of the source finds a new header beside it, unless a macro gives the name.
        here = ["-I."] if re.search(rb"#\s*include\s+\w", program.text) else []
        paths += build_inputs.earlier_places(paths, [*step.arguments, *here], step.folder)
    private = str(step.draft), *step.readable  # The judge's own folders are left out.
    # A path that starts in one of them may leave it again through `..`.
    paths = [os.path.normpath(path) if path.startswith(private) else path for path in paths]
    return [path for path in paths if not path.startswith(private)]


def compiler_log(run: Execution, draft: Path) -> bytes:
    """The start of what the compiler said, with its paths made short."""
    log = without_copy_path(run.stdout.slice(0, _LOG_BYTES), draft)
    # Some installations of gcc reach their headers through a long row of `..`.
    return re.sub(rb"(?<!\S)/[^\s:]{1,200}/\.\./", lambda m: os.path.normpath(m[0]) + b"/", log)


def without_copy_path(text: bytes, folder: str | Path) -> bytes:
    """Name a copied source file as its author knows it, without the build's folder."""
    return text.replace(os.fsencode(folder) + b"/src/", b"")
