"""Building each program once.

1. A key covers the program's files, its toolchain and its surroundings.
2. The build under that key is reused if all else that its compiler read is unchanged.
3. Otherwise it is made in a draft folder, while its reads are observed, and moved into place.
"""

from __future__ import annotations

import os
import re
import resource
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError
from cpjudge.execution import reads, store
from cpjudge.execution.attempts import LOG_BYTES, Outcome, build_c, build_javascript
from cpjudge.execution.commands import Values, expand, limit_values
from cpjudge.execution.dependencies import shadows_standard_module
from cpjudge.execution.forking import preload_for
from cpjudge.execution.launchers import inherited_environment
from cpjudge.execution.reads import NO_READS, Reads
from cpjudge.execution.shared_classes import class_archive
from cpjudge.execution.staging import Layout, layout_of
from cpjudge.execution.toolchains import MissingToolError, Toolchain, find_toolchain, is_gcc
from cpjudge.files import draft_in, remove_folder, temporary_folder
from cpjudge.model import Execution, Language, Limits, Program, Unusable, digest_of
from cpjudge.version import VERSION

if TYPE_CHECKING:
    from cpjudge.execution.precompiled import Preambles


class Settings(NamedTuple):
    """How programs are built and started on one machine."""

    cache: Path | None = None  # Where builds are kept; without it they last for one command.
    cold: bool = False
    debug: bool = False
    sandbox: bool = False
    hidden: tuple[Path, ...] = ()  # Folders that a sandbox must never show.
    in_place: bool = True  # Use a program's files where they lie, and not a copy.
    usual_limits: Limits | None = None  # Those of most runs, if they are known ahead.
    compile_limits: Limits = Limits(time_s=60, memory_mib=2048, output_mib=16)


class Build(NamedTuple):
    # `failed` is the program's fault. `missing` and `broken` describe its toolchain.
    state: Literal["ready", "failed", "missing", "broken"]
    message: str = ""
    log: bytes = b""
    fingerprint: str = ""  # Changes with anything that could change how the program behaves.
    folder: str = ""
    values: Values = {}  # noqa: RUF012 (never changed)
    tools: Mapping[str, str] = {}
    preload: tuple[str, ...] | None = None  # Set if it runs as a warm fork.
    is_repeatable: bool = False  # All that it depends on is known, so its results may be kept.
    own_reads: Reads = NO_READS  # Reads of its own files, which the fingerprint covers.


class CompilerRun(NamedTuple):
    """One run of a compiler."""

    arguments: list[str]
    source: str  # The entry file, as the arguments name it.
    env: tuple[tuple[str, str], ...]
    folder: Path
    draft: Path
    tools: tuple[str, ...]
    observed: bool
    stdin: Blob = Blob()  # The source, if its preamble is precompiled.
    readable: tuple[str, ...] = ()  # What a sandbox shows beside the draft and the tools.


Compile = Callable[[CompilerRun], Outcome]


class Compiling(NamedTuple):
    """Runs a program's compiler. Each method gives what it did, and what it read."""

    of: Program
    run: Compile
    sandbox: bool

    def program(self, step: CompilerRun) -> tuple[Execution, Reads | None]:
        """Build the program, with the second tries that its language has."""

        def attempt(arguments: list[str]) -> Outcome:
            return self.run(step._replace(arguments=arguments))

        family, is_copy = self.of.language.family, self.of.needs_copy
        if family == "c":
            return self._with_reads(step, build_c(step.arguments, attempt))
        if family == "javascript" and is_copy and "package.json" not in dict(self.of.files):
            package = step.draft / "src/package.json"
            return self._with_reads(step, build_javascript(step.arguments, attempt, package))
        return self.once(step)

    def once(self, step: CompilerRun) -> tuple[Execution, Reads | None]:
        return self._with_reads(step, self.run(step))

    def _with_reads(self, step: CompilerRun, outcome: Outcome) -> tuple[Execution, Reads | None]:
        run, log = outcome
        private = str(step.draft), *step.readable
        found = None if log is None else reads.from_log(log, private)
        if found is None and len(self.of.sources) == 1:  # A compiler lists only its last source's.
            found = reads.from_compiler(step.draft, step.folder, self.of.language, private)
        if self.sandbox:  # It could read only its own files and the toolchain.
            return run, found or NO_READS
        return run, found


class Builder:
    """Shared by every thread of a runner."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._builds: dict[object, Build] = {}
        self._locks: dict[object, threading.Lock] = {}
        self._toolchains: dict[Language, Toolchain] = {}
        self._archives: dict[Language, Path | None] = {}
        self._lock = threading.Lock()
        self._temporary = ""
        self._single_use: list[Path] = []
        self._preambles: Preambles | None = None
        limits = [resource.getrlimit(kind) for kind in (resource.RLIMIT_STACK, resource.RLIMIT_AS)]
        # What every program here inherits. The launcher sets the stack's soft limit itself.
        self.surroundings = digest_of(
            sorted(inherited_environment().items()), limits[0][1], limits[1]
        )

    def known(self, program: Program) -> Build | None:
        return self._builds.get((program.digest, program.root))

    def build(self, program: Program, compile_: Compile) -> Build:
        key = (program.digest, program.root)
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._builds:
                self._builds[key] = self._build(program, compile_)
            return self._builds[key]

    def discard(self, program: Program) -> None:
        """Free the disk that a disposable program's build takes."""
        build = self._builds.pop((program.digest, program.root), None)
        if build and build.folder and program.disposable:
            remove_folder(build.folder)

    def close(self) -> None:
        for folder in self._single_use:
            remove_folder(folder)
        if self._temporary:
            remove_folder(self._temporary)

    def checkable(self, found: Reads | None) -> Reads | None:
        """The reads as the judge can check them later; None if it cannot."""
        return found

    def toolchain(self, language: Language) -> Toolchain:
        with self._lock:
            if language not in self._toolchains:
                self._toolchains[language] = find_toolchain(language, not self.settings.sandbox)
            return self._toolchains[language]

    def class_archive(self, language: Language, compile_: Compile) -> Path | None:
        """What `{shared_classes}` names, for a language whose toolchain is installed."""
        toolchain = self.toolchain(language)

        def run(arguments: list[str], draft: Path) -> bool:
            tools = tuple(toolchain.paths.values())
            return not compile_(CompilerRun(arguments, "", (), draft, draft, tools, False))[
                0
            ].status

        with self._locks.setdefault("class archives", threading.Lock()):
            if language not in self._archives:
                java = toolchain.paths.get(language.interpreter)
                archive = class_archive(java, toolchain.identity, run) if java else None
                self._archives[language] = archive
            return self._archives[language]

    def _build(self, program: Program, compile_: Compile) -> Build:
        if isinstance(program, Unusable):
            return Build("failed" if program.is_at_fault else "broken", program.reason)
        settings, language = self.settings, program.language
        try:
            toolchain = self.toolchain(language)
        except MissingToolError as error:
            return Build("missing", str(error))
        if program.grader and (alone := self.build(program.grader, compile_)).state == "failed":
            return Build("broken", f"the grader {program.grader.name} does not compile", alone.log)
        layout = layout_of(program, with_borrowed=not settings.sandbox)
        copied = layout.copied or settings.sandbox or not settings.in_place
        home = None if copied else program.root
        sanitized = settings.debug and bool(language.debug_flags)
        place = settings.in_place and program.root, home is None, sorted(program.borrowed)
        modes = sanitized, settings.sandbox, self.surroundings
        key = digest_of(VERSION, program.digest, toolchain.identity, place, modes)
        own = reads.of_own_files(program) if home else NO_READS
        folder = self._section(program) / key
        stored = store.recall(folder) or self._make(program, layout, home, folder, own, compile_)
        if isinstance(stored, Build):
            return self._with_cause(stored, program, compile_)
        source_root = home or stored.folder / "src"
        preload = preload_for(program) if toolchain.can_fork and not settings.cold else None
        # A fork has imported standard modules already, so it would overlook such a neighbour.
        script = os.path.realpath(source_root / layout.sources[0])
        if preload is not None and shadows_standard_module(Path(script).parent):
            preload = None
        # In a sandbox or on a worker, a change to an installed package would go unseen.
        sees_changes = program.has_all_files or (settings.in_place and not settings.sandbox)
        return Build(
            "ready",
            log=stored.log,
            fingerprint=digest_of(key, stored.name, preload is None),
            folder=str(stored.folder),
            values=self._values(program, layout, toolchain, source_root, stored.folder),
            tools=toolchain.paths,
            preload=preload,
            is_repeatable=sees_changes and self.checkable(stored.reads) is not None,
            own_reads=own,
        )

    def _section(self, program: Program) -> Path:
        if self.settings.cache and not program.disposable:
            return store.make_section(self.settings.cache / "builds")
        with self._lock:
            self._temporary = self._temporary or temporary_folder()
        return Path(self._temporary)

    def _make(
        self,
        program: Program,
        layout: Layout,
        home: Path | None,
        folder: Path,
        own: Reads,
        compile_: Compile,
    ) -> store.Stored | Build:
        """Build into `folder`, or return the failure."""
        store.forget_unused(folder.parent)
        with draft_in(folder.parent) as draft:
            draft.mkdir()
            source_root = home or _write_sources(layout, draft / "src")
            found: Reads | None = NO_READS
            said = b""
            if program.language.build:
                step = self._compiler_run(program, layout, source_root, draft)
                run, found = self._compile(program, step, own, compile_)
                if run.status or run.stopped:
                    return _failure(run, self.settings.compile_limits, draft)
                said = _compiler_log(run, draft)
            if found is None or not reads.are_unchanged(found | own):
                # No other command can use it, so it must not replace a build that one is using.
                folder, found = folder.with_name(os.urandom(16).hex()), None
                self._single_use.append(folder)
            return store.publish(draft, folder, found, said)

    def _compile(
        self, program: Program, step: CompilerRun, own: Reads, compile_: Compile
    ) -> tuple[Execution, Reads | None]:
        sandbox = self.settings.sandbox
        compiling = Compiling(program, compile_, sandbox)
        if program.language.family == "c":
            from cpjudge.execution.precompiled import Preambles

            with self._lock:
                self._preambles = self._preambles or Preambles()
            toolchain = self.toolchain(program.language)
            identity = VERSION, toolchain.identity, self.surroundings, sandbox
            run, found = self._preambles.compile(program, step, identity, compiling)
        else:
            run, found = compiling.program(step)
        return run, found and reads.without(found, own)

    def _compiler_run(
        self, program: Program, layout: Layout, source_root: Path, draft: Path
    ) -> CompilerRun:
        toolchain = self.toolchain(program.language)
        values = self._values(program, layout, toolchain, source_root, draft)
        language = program.language
        # Relative names keep the compiler's messages short.
        names = [os.path.relpath(name, _start_folder(layout)) for name in layout.sources]
        sources = [name if name[0].isalnum() else f"./{name}" for name in names]
        values = {**values, "source": sources[0], "sources": sources}
        values |= limit_values(self.settings.compile_limits)
        arguments = expand(language.build, values)
        arguments[0] = toolchain.paths.get(arguments[0], arguments[0])
        if language.family == "c" and is_gcc(arguments[0]):
            # Or it follows links on the way to every header, and each step has to be observed.
            arguments.append("-fno-canonical-system-headers")
        env = tuple((name, expand([value], values)[0]) for name, value in language.env)
        tools = tuple(toolchain.paths.values())
        is_kept = bool(self.settings.cache) and not program.disposable
        return CompilerRun(
            arguments, sources[0], env, source_root / _start_folder(layout), draft, tools, is_kept
        )

    def _values(
        self, program: Program, layout: Layout, toolchain: Toolchain, root: Path, folder: Path
    ) -> Values:
        language = program.language
        include = [(program.root or root) / path for path in language.include]
        if program.root and root != program.root:
            home = program.root
            include = [root / p.relative_to(home) if p.is_relative_to(home) else p for p in include]
        return {
            "compiler": toolchain.paths.get(language.compiler, ""),
            "interpreter": toolchain.paths.get(language.interpreter, ""),
            "source": str(root / layout.sources[0]),
            "sources": [str(root / name) for name in layout.sources],
            "flags": language.flags + (language.debug_flags if self.settings.debug else ()),
            "include": [f"-I{path}" for path in include],
            "binary": str(folder / "program"),
            "depfile": str(folder / "program.d"),
            "build": str(folder),
            "main": layout.main_class,
        }

    def _with_cause(self, failure: Build, program: Program, compile_: Compile) -> Build:
        """A failed build is the program's fault only if the toolchain can build a sound one."""
        control = self_test_program(program.language)
        if not program.language.self_test or control.digest == program.digest:
            return failure
        if (result := self.build(control, compile_)).state == "ready":
            return failure
        title = program.language.title or program.language.name
        message = (
            f"the {title} toolchain cannot build even a trivial program; check it and its flags"
        )
        return Build("broken", message, result.log)


def self_test_program(language: Language) -> Program:
    name = "self_test" + next(iter(language.extensions), "")
    return Program(name, language, ((name, language.self_test.encode()),), (name,))


def _write_sources(layout: Layout, root: Path) -> Path:
    root.mkdir()
    for name, data in layout.files:
        path = Path(os.path.normpath(root / name))
        if not path.is_relative_to(root):
            raise JudgeError(f"the source file {name!r} lies outside its program's folder.")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        if data.startswith(b"#!"):
            path.chmod(0o755)
    return root


def without_copy_path(text: bytes, folder: str | Path) -> bytes:
    """Name a copied source file as its author knows it, without the build's folder."""
    return text.replace(os.fsencode(folder) + b"/src/", b"")


def _compiler_log(run: Execution, draft: Path) -> bytes:
    log = without_copy_path(run.stdout.slice(0, LOG_BYTES), draft)
    # Some installations of gcc reach their headers through a long row of `..`.
    return re.sub(rb"(?<!\S)/[^\s:]{1,200}/\.\./", lambda m: os.path.normpath(m[0]) + b"/", log)


def _failure(run: Execution, limits: Limits, draft: Path) -> Build:
    log = _compiler_log(run, draft)
    if re.search(rb"No space left on device|Disk quota exceeded", log):
        return Build("broken", "the disk is full; free some space and run again", log)
    if run.stopped == "wall":
        return Build("broken", "the machine is too busy to finish the build", log)
    if run.status < 0 and not run.stopped:
        return Build("broken", f"the compiler was killed by signal {-run.status}", log)
    overruns = {
        "cpu": f"the compiler took more than {limits.time_s:g} s",
        "idle": "the compiler hung",
        "memory": f"the compiler used more than {limits.memory_mib:g} MiB",
        "output": "the compiler printed too much",
    }
    return Build("failed", overruns.get(run.stopped, "does not compile"), log)


def _start_folder(layout: Layout) -> str:
    """A compiler starts in the entry file's folder, as paths in its flags do."""
    return os.path.dirname(layout.sources[0]) or os.curdir
