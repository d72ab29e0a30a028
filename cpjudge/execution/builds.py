"""Building each program once.

1. A key covers the program's files, its flags and its toolchain.
2. The build under that key is reused if the files that its compiler listed are unchanged.
3. Otherwise it is made in a draft folder, and moved into place. With no list, it is used once.
"""

from __future__ import annotations

import dataclasses
import os
import re
import resource
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from cpjudge.execution import store
from cpjudge.execution.commands import Values
from cpjudge.execution.compiler import (
    Compiled,
    Inputs,
    RunCompiler,
    build_command,
    compile_program,
    compiler_log,
    is_sound_python,
    placeholders,
)
from cpjudge.execution.dependencies import build_inputs
from cpjudge.execution.dependencies.local_files import shadows_standard_module
from cpjudge.execution.environment import Variables
from cpjudge.execution.forking import preload_for
from cpjudge.execution.staging import layout_of, write_copy, write_working_files
from cpjudge.execution.stamps import NO_STAMPS, Stamps, are_unchanged
from cpjudge.execution.toolchains import MissingToolError, Toolchain, find_toolchain
from cpjudge.files import draft_in, fresh_name, remove_folder, signed, working_folder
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
    answers: tuple[str, ...] = ()  # The real paths that solutions must not reach outside one.
    own_programs: frozenset[str] = frozenset()  # The digests of the problem's own programs.
    environment: Variables = ()  # What programs get beyond the usual variables.
    in_place: bool = True  # Use a program's files where they lie, and not a copy.
    compile_limits: Limits = Limits(time_s=60, memory_mib=2048, output_mib=16)

    def is_own(self, program: Program) -> bool:
        return program.digest in self.own_programs

    def is_answer(self, path: Path | str) -> bool:
        """Whether the path leads to one of `answers`, or to something below one."""
        real = Path(os.path.realpath(path))
        return any(str(each) in self.answers for each in (real, *real.parents))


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
    is_reusable: bool = False  # All that it was built from is known.
    own_files: Stamps = NO_STAMPS  # The program's files, if it uses them where they lie.
    other_files: Stamps = NO_STAMPS  # What else its compiler listed, but for standard headers.


class Builder:
    """Builds programs for all threads of a runner. Each passes its own way to run a compiler."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.temporary = ""  # The folder of the builds that last for one command.
        # What every program here inherits. The launcher sets the stack's soft limit itself.
        _, most_stack = resource.getrlimit(resource.RLIMIT_STACK)
        address_space = resource.getrlimit(resource.RLIMIT_AS)
        self.surroundings = digest_of(settings.environment, most_stack, address_space)
        self._builds: dict[object, Build] = {}
        self._locks: dict[object, threading.Lock] = {}
        self._toolchains: dict[Language, Toolchain] = {}
        self._single_use: list[Path] = []
        self._preambles: Preambles | None = None
        self._lock = threading.Lock()

    def known(self, program: Program) -> Build | None:
        """The program's build, if this command has already made or found it."""
        return self._builds.get((program.digest, program.root))

    def build(self, program: Program, run_compiler: RunCompiler) -> Build:
        key = (program.digest, program.root)
        # Each program has its own lock, so that different ones are built side by side.
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._builds:
                self._builds[key] = self._build(program, run_compiler)
            return self._builds[key]

    def discard(self, program: Program) -> None:
        """Free the disk that a disposable program's build takes."""
        build = self._builds.pop((program.digest, program.root), None)
        if build and build.folder and program.disposable:
            remove_folder(build.folder)

    def close(self) -> None:
        for folder in self._single_use:
            remove_folder(folder)
        if self.temporary:
            remove_folder(self.temporary)

    def toolchain(self, language: Language) -> Toolchain:
        with self._lock:
            if language not in self._toolchains:
                self._toolchains[language] = find_toolchain(language, not self.settings.sandbox)
            return self._toolchains[language]

    def _build(self, program: Program, run_compiler: RunCompiler) -> Build:
        """Find the program's build in the cache or make it, and work out how to start it."""
        if isinstance(program, Unusable):
            return Build("failed" if program.is_at_fault else "broken", program.reason)
        try:
            toolchain = self.toolchain(program.language)
        except MissingToolError as error:
            return Build("missing", str(error))
        # `program.grader` is the grader alone. If that fails, the solution is not at fault.
        if program.grader and (alone := self.build(program.grader, run_compiler)).state == "failed":
            return Build("broken", f"the grader {program.grader.name} does not compile", alone.log)
        inputs = _inputs_of(program, toolchain, self.settings)
        key = self._key(inputs)
        folder = self._section(program) / signed(key)
        stored = store.recall(folder) or self._make(inputs, folder, run_compiler)
        if isinstance(stored, Build):  # `_make` gives a Build only for a failure.
            return self._unless_toolchain_is_broken(stored, program, run_compiler)
        values = placeholders(inputs, stored.folder, self.settings.debug)
        # A fork cannot take flags, and `--debug` may have added some.
        can_fork = toolchain.can_fork and not self.settings.cold and not values["flags"]
        preload = preload_for(program) if can_fork else None
        # A fork has imported standard modules already, so it would overlook a file beside the
        # script that has the name of one.
        script = Path(os.path.realpath(str(values["source"])))
        if preload is not None and shadows_standard_module(script.parent):
            preload = None
        return Build(
            "ready",
            log=stored.log,
            fingerprint=digest_of(key, stored.name, preload is None),
            folder=str(stored.folder),
            values=values,
            tools=toolchain.paths,
            preload=preload,
            is_reusable=stored.inputs is not None and inputs.own_files is not None,
            own_files=inputs.own_files or NO_STAMPS,
            other_files=build_inputs.users_files(
                stored.inputs or NO_STAMPS, toolchain.paths.values()
            ),
        )

    def _key(self, inputs: Inputs) -> str:
        """A digest of all that decides a build, but for the files that its compiler lists."""
        program, settings = inputs.program, self.settings
        # The files that a build may not get: those named but not owned, and any answers.
        left_out = sorted(program.borrowed), _answers_among_files(program, settings)
        is_copied = inputs.home is None
        place = program.root if settings.in_place else None, is_copied, left_out
        is_sanitized = settings.debug and bool(program.language.debug_flags)
        modes = is_sanitized, settings.sandbox, self.surroundings, settings.is_own(program)
        return digest_of(VERSION, program.digest, inputs.toolchain.identity, place, modes)

    def _section(self, program: Program) -> Path:
        """The folder that the program's build goes in: the cache's, or a temporary one."""
        if self.settings.cache and not program.disposable:
            return store.make_section(self.settings.cache / "builds")
        with self._lock:
            self.temporary = self.temporary or working_folder()
        return Path(self.temporary)

    def _make(
        self, inputs: Inputs, folder: Path, run_compiler: RunCompiler
    ) -> store.Stored | Build:
        """Build into `folder`, or return the failure."""
        program = inputs.program
        store.forget_unused(folder.parent)
        with draft_in(folder.parent) as draft:
            draft.mkdir()
            write_working_files(program, draft)
            if inputs.home is None:
                write_copy(inputs.layout, draft / "src")
            listed: Stamps | None = NO_STAMPS  # The files that the compiler read; None if unknown.
            log = b""
            if program.language.build and (self.settings.sandbox or not is_sound_python(inputs)):
                run, listed = self._compile(inputs, draft, run_compiler)
                log = compiler_log(run, draft)
                if run.status or run.stopped:
                    return _failure(run, log, self.settings.compile_limits, inputs.program)
            listed = self._if_complete(listed, inputs)
            if listed is None:
                # No other command can use it, so it must not replace a build that one is using.
                folder = folder.with_name(fresh_name())
                self._single_use.append(folder)
            return store.publish(draft, folder, listed, log)

    def _compile(self, inputs: Inputs, draft: Path, run_compiler: RunCompiler) -> Compiled:
        """Run the compiler, with a precompiled preamble if the program is C++ and has one."""
        program, settings = inputs.program, self.settings
        step = build_command(inputs, draft, settings.debug, settings.compile_limits)
        is_kept = bool(settings.cache) and not program.disposable
        step = step._replace(is_kept=is_kept, sees_answers=settings.is_own(program))
        if program.language.family != "c":
            return compile_program(program, step, run_compiler)
        from cpjudge.execution.precompiled import Preambles

        with self._lock:
            self._preambles = self._preambles or Preambles()
        identity = VERSION, inputs.toolchain.identity, self.surroundings, settings.sandbox
        return self._preambles.compile(program, step, identity, run_compiler)

    def _if_complete(self, listed: Stamps | None, inputs: Inputs) -> Stamps | None:
        """The listed files that the key does not cover; None if the build may depend on more."""
        program, own_files = inputs.program, inputs.own_files
        if listed is None or own_files is None or not are_unchanged(own_files):
            return None
        listed = build_inputs.without_own(listed, own_files)
        others = build_inputs.users_files(listed, inputs.toolchain.paths.values())
        variables = dict(self.settings.environment + program.language.env)
        return listed if build_inputs.is_list_complete(program, others, variables) else None

    def _unless_toolchain_is_broken(
        self, failure: Build, program: Program, run_compiler: RunCompiler
    ) -> Build:
        """`failure`, or a `broken` build if the toolchain cannot build its self-test either."""
        language = program.language
        control = self_test_program(language)
        if not language.self_test or control.digest == program.digest:
            return failure
        if (result := self.build(control, run_compiler)).state == "ready":
            return failure
        title = language.title or language.name
        message = (
            f"the {title} toolchain cannot build even a trivial program; check it and its flags"
        )
        return Build("broken", message, result.log)


def self_test_program(language: Language) -> Program:
    """The language's own small program, which prints the sum of two integers."""
    name = "self_test" + next(iter(language.extensions), "")
    return Program(name, language, ((name, language.self_test.encode()),), (name,))


def _inputs_of(program: Program, toolchain: Toolchain, settings: Settings) -> Inputs:
    """Lay out the program's files, less any answers, and decide whether to build from a copy."""
    answers = _answers_among_files(program, settings)
    files = tuple((name, data) for name, data in program.files if name not in answers)
    layout = layout_of(dataclasses.replace(program, files=files), not settings.sandbox)
    home, is_copied = program.root, layout.copied or settings.sandbox or not settings.in_place
    if is_copied or home is None or settings.is_answer(home):
        return Inputs(program, toolchain, layout, home=None, own_files=NO_STAMPS)
    return Inputs(program, toolchain, layout, home, build_inputs.own_stamps(program, home))


def _answers_among_files(program: Program, settings: Settings) -> list[str]:
    """The names of the answer files that a solution includes or imports."""
    if settings.is_own(program):
        return []
    return [name for name, path in program.real_paths if settings.is_answer(path)]


def _failure(run: Execution, log: bytes, limits: Limits, program: Program) -> Build:
    """Why a compiler's run failed. The build is `broken` if the machine was at fault."""
    if re.search(rb"No space left on device|Disk quota exceeded", log):
        return Build("broken", "the disk is full; free some space and run again", log)
    if run.stopped == "wall":
        return Build("broken", "the machine is too busy to finish the build", log)
    if run.status < 0 and not run.stopped:  # A signal that the judge did not send.
        return Build("broken", f"the compiler was killed by signal {-run.status}", log)
    overruns = {
        "cpu": f"the compiler took more than {limits.time_s:g} s",
        "idle": "the compiler hung",
        "memory": f"the compiler used more than {limits.memory_mib:g} MiB",
        "output": "the compiler printed too much",
    }
    from cpjudge.execution.hints import for_missing_code

    message = overruns.get(run.stopped, "does not compile")
    return Build("failed", f"{message}\n{for_missing_code(program.language, log)}".strip(), log)
