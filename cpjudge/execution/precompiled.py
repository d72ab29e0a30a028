"""Compiling a C++ program against its precompiled preamble, which the user's cache shares.

1. Precompiling takes longer than a build, so a preamble is only noted when it is first seen.
2. It is precompiled when it comes back with other code, or when many builds are about to use it.
3. From then on the compiler gets that header, and the rest of the source on stdin.
4. If such a build fails, it is done again in the ordinary way, and only that one counts.
"""

from __future__ import annotations

import contextlib
import fcntl
import os
import re
import shutil
from collections import Counter
from pathlib import Path

from cpjudge.blob import Blob
from cpjudge.execution import store
from cpjudge.execution.compiler import (
    BINARY,
    DEPFILE,
    Compiled,
    CompilerRun,
    RunCompiler,
    compile_program,
)
from cpjudge.execution.dependencies.build_inputs import FALLBACK_HEADERS, listed_in, names_no_file
from cpjudge.execution.dependencies.local_files import c_headers, header_folders
from cpjudge.execution.preamble import Split, leaves_options_set, split_source
from cpjudge.execution.stamps import NO_STAMPS
from cpjudge.files import is_signed, signed, user_cache
from cpjudge.model import Program, digest_of

MOST_BYTES = 1 << 30
_ROOM_FOR_ONE_BYTES = 256 << 20  # `bits/stdc++.h` takes half of this.
_MANY_BUILDS = 8
_NOTE_FLAGS = os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_NOFOLLOW
_HEADER = "preamble.h"
_COMPILER = r"(.*-)?(g|c|clang)\+\+(-[\d.]+)?"  # Such as `g++` or `x86_64-linux-gnu-g++-12`.
# These put other text before the source, or change how it is read.
_OTHER_INPUT = r"--?(include|imacros).*|-x.*|@.*|-Wp,.*|-Xpreprocessor|-I-|-finput-charset.*"


class Preambles:
    """Builds C++ with precompiled preambles, for every thread of a runner."""

    def __init__(self) -> None:
        # Both are by the preamble's folder in the cache.
        self._builds: Counter[Path] = Counter()  # How many builds found it not yet precompiled.
        self._earlier: dict[Path, str] = {}  # The source that an earlier command built with each.

    def compile(
        self, program: Program, step: CompilerRun, identity: object, run_compiler: RunCompiler
    ) -> Compiled:
        """Build as `compile_program` does, but against the precompiled preamble if there is one.

        `identity` covers the toolchain and its surroundings.
        """
        if (split := _split(program, step)) is None:
            return compile_program(program, step, run_compiler)
        folder = user_cache() / "preambles" / signed(_key(program, step, split, identity))
        header = None
        with contextlib.suppress(OSError):  # Without a usable cache, builds are only slower.
            header = store.recall(folder) or self._make(program, step, split, folder, run_compiler)
        if header is None or header.inputs is None or not _binary(folder).exists():
            return compile_program(program, step, run_compiler)
        # The source is C++ on stdin. After `-x none`, files are known by their extensions again.
        words = ["-include", str(folder / _HEADER), "-x", "c++", "-", "-x", "none"]
        arguments = _with_input(step, words)
        quick = step._replace(arguments=arguments, stdin=Blob(split.rest), readable=(str(folder),))
        run, found = compile_program(program, quick, run_compiler)
        if not (run.status or run.stopped):
            log = _with_source_lines(run.stdout.read(), folder / _HEADER, step.source, split)
            return run._replace(stdout=Blob(log)), None if found is None else found | header.inputs
        # Many mutants do not compile, so one is built again only if the header changed meanwhile.
        if program.disposable and store.recall(folder) == header:
            return run, found
        run, found = compile_program(program, step, run_compiler)
        if not (run.status or run.stopped):  # So the header was at fault, and is not used again.
            with contextlib.suppress(OSError):
                _binary(folder).unlink()
                store.seal(folder, header.inputs)
        return run, found

    def _make(
        self, program: Program, step: CompilerRun, split: Split, folder: Path, run: RunCompiler
    ) -> store.Stored | None:
        """Precompile into `folder`, if that is worthwhile and no one else is doing it."""
        section = store.make_section(folder.parent)
        seen = os.open(section / signed(f"seen-{folder.name}"), _NOTE_FLAGS, 0o666)
        with open(seen, "a+", errors="replace") as note:
            note.seek(0)
            source = digest_of(program.text)  # The note holds that of the last source built.
            earlier = self._earlier.setdefault(folder, note.read())
            self._builds[folder] += 1
            # If another build holds the lock, this raises OSError and `compile` does without.
            fcntl.flock(note, fcntl.LOCK_EX | fcntl.LOCK_NB)
            note.truncate(0)
            note.write(source)
            is_common = program.disposable or self._builds[folder] >= _MANY_BUILDS
            if not is_common and earlier in ("", source):  # It has not come back with other code.
                return None
            if made_meanwhile := store.recall(folder):
                return made_meanwhile
            if not store.discard(folder):  # It holds files that the judge did not write.
                return None
            _keep_within(section, MOST_BYTES - _ROOM_FOR_ONE_BYTES)
            if shutil.disk_usage(section).free < 2 * _ROOM_FOR_ONE_BYTES:
                return None
            try:
                return _precompile(program, step, split, folder, run)
            except BaseException:
                store.discard(folder)
                raise


def _precompile(
    program: Program, step: CompilerRun, split: Split, folder: Path, run_compiler: RunCompiler
) -> store.Stored:
    """Precompile the preamble in `folder`. It cannot be moved later, since it records its path."""
    folder.mkdir()
    (folder / _HEADER).write_bytes(split.preamble)
    outputs = {BINARY: _binary(folder), DEPFILE: folder / DEPFILE}
    moved = {str(step.draft / name): str(path) for name, path in outputs.items()}
    arguments = _with_input(step, ["-c", "-x", "c++-header", str(folder / _HEADER), "-x", "none"])
    # Clang warns of a linker's option when it does not link.
    arguments = [moved.get(word, word) for word in arguments if not word.startswith(("-l", "-Wl,"))]
    readable = (str(step.draft),)
    # The header must outlast this problem's folder.
    if not _searches_from_here(step):
        step = step._replace(folder=folder)
    step = step._replace(arguments=arguments, draft=folder, is_kept=True, readable=readable)
    run, found = compile_program(program, step, run_compiler, second_tries=False)
    # Later builds would not show its warnings.
    is_usable = found is not None and not (run.status or run.stopped or run.stdout.size)
    headers = listed_in(outputs[DEPFILE].read_bytes(), step.folder) if is_usable else ()
    if not is_usable or any(leaves_options_set(Path(path).read_bytes()) for path in headers):
        _binary(folder).unlink(missing_ok=True)  # The folder stays, so it is not tried again.
    # A compiler that was stopped may finish next time, and None keeps this from being recalled.
    return store.seal(folder, None if run.stopped else (found or NO_STAMPS))


def _split(program: Program, step: CompilerRun) -> Split | None:
    """The source's preamble and its rest; None unless this is an ordinary build of one file."""
    if not (
        re.fullmatch(_COMPILER, os.path.basename(step.arguments[0]))
        and len(program.sources) == step.arguments.count(step.source) == 1
        and {"{binary}", "{depfile}"} <= set(program.language.build)
        and not any(re.fullmatch(_OTHER_INPUT, word) for word in step.arguments)
        # No later build would search the same copy of the program's folder.
        and not any(str(step.draft) in word for word in _options(step))
        and not (_searches_from_here(step) and step.folder.is_relative_to(step.draft))
    ):
        return None
    return split_source(program.text, step.source, lambda name: os.path.lexists(step.folder / name))


def _key(program: Program, step: CompilerRun, split: Split, identity: object) -> str:
    """A digest of all that decides the precompiled header, but for its included files' text."""
    place = str(step.folder) if _searches_from_here(step) else ""
    # One problem's folder may hold a header that another's lacks.
    found = list(
        c_headers(step.folder / step.source, split.preamble, step.folder, program.language)
    )
    return digest_of(identity, _options(step), step.env, place, found, split.preamble)


def _options(step: CompilerRun) -> list[str]:
    """The compiler's arguments, less the names of its source and its products."""
    files = {step.source, str(step.draft / BINARY), str(step.draft / DEPFILE)}
    return [word for word in step.arguments[1:] if word not in files]


def _searches_from_here(step: CompilerRun) -> bool:
    """Whether a header might be found by a path that is relative to the compiler's folder."""
    is_absolute = all(map(os.path.isabs, header_folders(step.arguments)))
    # These are for the linker, or name a folder by its absolute path.
    harmless = ("-l", "-Wl,", "-I/", f"-idirafter{FALLBACK_HEADERS}")
    options = [word for word in _options(step) if not word.startswith(harmless)]
    return not (is_absolute and names_no_file("c", options))


def _with_input(step: CompilerRun, words: list[str]) -> list[str]:
    """The command, with `words` in place of the source's name."""
    at = step.arguments.index(step.source)
    return [*step.arguments[:at], *words, *step.arguments[at + 1 :]]


def _binary(folder: Path) -> Path:
    return folder / f"{_HEADER}.gch"


def _with_source_lines(log: bytes, header: Path, name: str, split: Split) -> bytes:
    """Make a warning that points into the preamble point into the source."""
    numbers = dict(enumerate(split.source_lines, 1))
    return re.sub(
        re.escape(os.fsencode(header)) + rb":(\d+)",
        lambda place: b"%s:%d" % (os.fsencode(name), numbers.get(int(place[1]), 1)),
        log,
    )


def _keep_within(section: Path, most_bytes: int) -> None:
    """Remove the headers that were used longest ago, until the rest fit in `most_bytes`."""
    store.forget_unused(section)
    total = 0
    binaries = [path for path in section.glob("*/*.gch") if is_signed(path.parent.name)]
    for binary in sorted(binaries, key=lambda path: -path.parent.stat().st_mtime):
        total += binary.stat().st_size
        if total > most_bytes:
            store.discard(binary.parent)
