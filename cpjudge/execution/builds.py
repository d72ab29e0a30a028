"""Building each program once, and finding that build again by its content."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from cpjudge.errors import JudgeError
from cpjudge.execution import store
from cpjudge.execution.commands import Values, expand, limit_values
from cpjudge.execution.dependencies import files_read
from cpjudge.execution.forking import preload_for
from cpjudge.execution.launcher import system
from cpjudge.execution.launchers import private_folder, remove_folder
from cpjudge.execution.sources import is_unchanged
from cpjudge.execution.staging import Layout, layout_of
from cpjudge.execution.toolchains import MissingToolError, Toolchain, find_toolchain
from cpjudge.model import Execution, Language, Limits, Program, Unusable, digest_of
from cpjudge.version import VERSION

_LOG_BYTES = 1 << 16
_LINKER_FAILED = rb"ld returned|linker command failed|cannot specify -static"


class Settings(NamedTuple):
    """How programs are built and started on one machine."""

    cache: Path | None = None  # Where builds are kept; without it they last for one command.
    cold: bool = False
    debug: bool = False
    sandbox: bool = False
    hidden: tuple[Path, ...] = ()  # Folders that a sandbox must never show.
    in_place: bool = True  # Use a program's files where they lie, and not a copy.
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


class Step(NamedTuple):
    """One run of a compiler."""

    arguments: list[str]
    env: tuple[tuple[str, str], ...]
    folder: Path
    draft: Path
    tools: tuple[str, ...]


Compile = Callable[[Step], Execution]


class Builder:
    """Shared by every thread of a runner."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._builds: dict[object, Build] = {}
        self._locks: dict[object, threading.Lock] = {}
        self._toolchains: dict[Language, Toolchain] = {}
        self._lock = threading.Lock()
        self._temporary = ""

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
        if self._temporary:
            remove_folder(self._temporary)

    def toolchain(self, language: Language) -> Toolchain:
        with self._lock:
            if language not in self._toolchains:
                self._toolchains[language] = find_toolchain(language, not self.settings.sandbox)
            return self._toolchains[language]

    def _build(self, program: Program, compile_: Compile) -> Build:
        if isinstance(program, Unusable):
            return Build("failed" if program.is_at_fault else "broken", program.reason)
        settings, language = self.settings, program.language
        try:
            toolchain = self.toolchain(language)
        except MissingToolError as error:
            return Build("missing", str(error))
        layout = layout_of(program, with_borrowed=not settings.sandbox)
        copied = layout.copied or settings.sandbox or not settings.in_place
        home = None if copied else program.root
        sanitized = settings.debug and bool(language.debug_flags)
        key = digest_of(
            VERSION, program.digest, toolchain.identity, sanitized, settings.sandbox, home is None
        )
        folder = self._section(program) / key
        outside = store.recall(folder, home or folder / "src")
        if outside is None:
            made = self._make(program, layout, toolchain, home, folder, compile_)
            if isinstance(made, Build):
                return self._blame(made, program, compile_)
            outside = made
        values = self._values(program, layout, toolchain, home or folder / "src", folder)
        return Build(
            "ready",
            fingerprint=digest_of(key, outside, settings.cold and toolchain.can_fork),
            folder=str(folder),
            values=values,
            tools=toolchain.paths,
            preload=preload_for(program) if toolchain.can_fork and not settings.cold else None,
        )

    def _section(self, program: Program) -> Path:
        if self.settings.cache and not program.disposable:
            return store.make_section(self.settings.cache / "builds")
        with self._lock:
            self._temporary = self._temporary or private_folder()
        return Path(self._temporary)

    def _make(
        self,
        program: Program,
        layout: Layout,
        toolchain: Toolchain,
        home: Path | None,
        folder: Path,
        compile_: Compile,
    ) -> str | Build:
        """Build into `folder`. Returns a digest of its outside dependencies, or the failure."""
        store.forget_unused(folder.parent)
        draft = folder.with_name(f".draft-{os.urandom(8).hex()}")
        try:
            draft.mkdir()
            source_root = home or _write_sources(layout, draft / "src")
            if program.language.build:
                values = self._values(program, layout, toolchain, source_root, draft)
                run = self._compile(program, layout, toolchain, values, source_root, compile_)
                if run.status or run.stopped:
                    return _failure(run, self.settings.compile_limits, draft)
            if home and not is_unchanged(program):
                raise JudgeError(f"{program.name} changed while it was being built. Run again.")
            read = files_read(draft / "program.d", program.language, toolchain.paths.values())
            outside = [] if self.settings.sandbox else _beyond(layout, source_root, read)
            return store.publish(draft, folder, home or folder / "src", outside)
        finally:
            remove_folder(draft)

    def _compile(
        self,
        program: Program,
        layout: Layout,
        toolchain: Toolchain,
        values: Values,
        source_root: Path,
        compile_: Compile,
    ) -> Execution:
        language = program.language
        # Relative names keep the compiler's messages short.
        names = [os.path.relpath(name, _start_folder(layout)) for name in layout.sources]
        sources = [name if name[0].isalnum() else f"./{name}" for name in names]
        values = {**values, "source": sources[0], "sources": sources}
        values |= limit_values(self.settings.compile_limits)
        arguments = expand(language.build, values)
        arguments[0] = toolchain.paths.get(arguments[0], arguments[0])
        env = tuple((name, expand([value], values)[0]) for name, value in language.env)
        tools = tuple(toolchain.paths.values())
        step = Step(
            arguments, env, source_root / _start_folder(layout), Path(str(values["build"])), tools
        )
        sanitized = any(argument.startswith("-fsanitize") for argument in arguments)
        if language.family == "c" and not sanitized and system.links_statically():
            # A static binary starts in a third of the time, but not every valid program links so.
            run = compile_(step._replace(arguments=[*arguments, "-static"]))
            if not (run.status and re.search(_LINKER_FAILED, run.stdout.slice(0, _LOG_BYTES))):
                return run
        return compile_(step)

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

    def _blame(self, failure: Build, program: Program, compile_: Compile) -> Build:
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


def _failure(run: Execution, limits: Limits, draft: Path) -> Build:
    log = without_copy_path(run.stdout.slice(0, _LOG_BYTES), draft)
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


def _beyond(layout: Layout, source_root: Path, names: list[str]) -> list[str]:
    """The named files that exist, and are not already known by content."""
    known = {os.path.normpath(source_root / name) for name, _ in layout.files}
    names = [os.path.join(_start_folder(layout), name) for name in names]
    paths = {name: os.path.normpath(source_root / name) for name in names}
    return sorted(
        name for name, path in paths.items() if path not in known and os.path.isfile(path)
    )
