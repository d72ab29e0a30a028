"""One thread's means of running programs: its launchers, and the builds that all threads share."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from cpjudge.blob import Blob
from cpjudge.execution.builds import Build, self_test_program
from cpjudge.execution.commands import bounds_for, expand, expand_env, limit_values, stack_mib
from cpjudge.execution.compiler import CompilerRun
from cpjudge.execution.forking import may_depend_on_hash_seed
from cpjudge.execution.launcher import system
from cpjudge.execution.launchers import (
    Launcher,
    LauncherDiedError,
    LaunchError,
    Profile,
    Request,
    View,
    collected_files,
    file_holding,
)
from cpjudge.execution.machine import CancelledError, Machine
from cpjudge.execution.staging import WORKING_FILES
from cpjudge.execution.toolchains import is_shim
from cpjudge.files import remove_folder, working_folder
from cpjudge.model import Execution, Limits, Program

T = TypeVar("T")

_MOST_LAUNCHERS = 24
_MOST_PLANS = 256
_RUNS_PER_HASH_SEED = 32
_COMPILER_STACK_MIB = 64
_SELF_TEST_INPUT = Blob(b"20 22\n")
_QUOTED_LENGTH = 500
# A launcher keeps mostly the end of stderr, but a compiler's first error matters most.
_STDERR_TO_STDOUT = ("/bin/sh", "-c", 'exec "$@" 2>&1', "sh")


class OutOfTimeError(Exception):
    """The budget for this work is spent. It says nothing about any program."""


class RunOptions(NamedTuple):
    """What differs between runs of one program under the same limits."""

    referee: bool = False  # It reads the exchange folder, and may run beside a solution.
    generator: bool = False
    piped: bool = False  # Its streams are pipes.
    small_heap: bool = False  # Its runtime gets a smaller heap.
    is_one_of_passes: bool = False  # The solution must leave nothing for its next run.
    own_hash_seed: bool = False  # Otherwise many runs of a Python solution may share one.


PLAIN, OWN_HASH_SEED = RunOptions(), RunOptions(own_hash_seed=True)


class Plan(NamedTuple):
    """Which launcher runs a program, and what it is asked."""

    profile: Profile
    request: Request

    def with_request(self, **changes: Any) -> Plan:
        return Plan(self.profile, self.request._replace(**changes))

    def with_bounds(self, **changes: float) -> Plan:
        return self.with_request(bounds=self.request.bounds._replace(**changes))

    def with_arguments(self, arguments: Sequence[str], collect: tuple[str, ...] = ()) -> Plan:
        return self.with_request(arguments=[*self.request.arguments, *arguments], collect=collect)


class Executor:
    """Builds and runs programs for one thread. It plans a run, and sends it to a launcher."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self._launchers: dict[Profile, Launcher] = {}  # The least recently used comes first.
        self._plans: dict[object, Plan] = {}
        self._exchange = ""
        # While this is set, runs end when it reaches zero. Builds do not.
        self.time_left_s: Callable[[], float] | None = None
        self.last_planned = ""  # The name of the program that ran last, or is running.

    def should_stop(self) -> bool:
        return self.machine.cancelled or bool(self.time_left_s and self.time_left_s() <= 0)

    def build(self, program: Program) -> Build:
        return self.machine.builder.build(program, self._compile)

    def start_spares(self, program: Program, limits: Limits, count: int) -> None:
        """Build a solution, and start `count` launchers that any thread may then run it on."""
        if self.machine.sandbox:  # A sandbox costs too much to start in vain.
            return
        # Only a Python program's launcher depends on its build, so no other need wait for that.
        if program.language.family != "python":
            self.machine.start_spares(Profile(stack_mib(limits), view=View()), count)
        if self.build(program).state == "ready":
            plan = self.plan(program, limits, OWN_HASH_SEED)
            self.machine.start_spares(plan.profile, count)

    def discard(self, program: Program) -> None:
        """Free what a disposable program holds. No other thread may be running it."""
        for profile in list(self._launchers):
            if profile.mounts and profile.mounts.owner == program.digest:
                self.retire(profile)
        self._plans.clear()
        self.machine.builder.discard(program)

    def exchange_folder(self) -> Path:
        """Where files are put for a checker or interactor, which alone can see it in a sandbox."""
        self._exchange = self._exchange or working_folder()
        return Path(self._exchange)

    def plan(self, program: Program, limits: Limits, options: RunOptions = PLAIN) -> Plan:
        """How to run a program whose build is ready."""
        key = (program.digest, program.root, limits, options)
        if key not in self._plans:
            if len(self._plans) > _MOST_PLANS:
                self._plans.clear()
            self._plans[key] = self._plan(program, limits, options)
        plan = self._plans[key]
        if program.working_files:
            plan = plan.with_request(unpack_from=f"{self.build(program).folder}/{WORKING_FILES}")
        self.last_planned = program.name
        # The run must end when the budget does.
        if self.time_left_s and (left_s := self.time_left_s()) < plan.request.bounds.wall_s:
            if left_s <= 0:
                raise OutOfTimeError
            return plan.with_bounds(wall_s=left_s)
        return plan

    def run(self, plan: Plan, stdin: Blob) -> Execution:
        return self.run_collecting(plan, stdin)[0]

    def run_collecting(self, plan: Plan, stdin: Blob) -> tuple[Execution, dict[str, Blob]]:
        """Run once, and fetch the files that the plan names."""
        return self.retrying(lambda: self._run(plan, [stdin]))[0]

    def run_while_quick(self, plan: Plan, inputs: Sequence[Blob]) -> list[Execution]:
        """Run on the inputs in turn, up to the first run that is slow or prints much.

        One exchange with the launcher serves them all, which is much of a quick run's cost.
        """
        try:
            return [run for run, _ in self._run(plan, inputs[: self.machine.runs_per_request])]
        except LaunchError:  # Running them one by one will show which input this belongs to.
            self.retire(plan.profile)
            return []

    def require_runtime(self, program: Program, limits: Limits, run: Execution) -> None:
        """Raise LaunchError if `run` failed just as a program that does nothing fails.

        `empty_runs` keeps how such a program ended, or None if there is no need to compare.
        """
        language, empty_runs = program.language, self.machine.empty_runs
        # A run that had to be stopped did start, and a warm fork's interpreter is running already.
        if run.stopped or self.build(program).preload is not None:
            return
        if run.status == 0:  # The runtime works, so later failures are the programs' own.
            empty_runs.setdefault((language, limits), None)
            return
        sound_source = language.empty_program or language.self_test
        if (language, limits) not in empty_runs:
            control = self_test_program(language._replace(self_test=sound_source))
            is_ready = self.build(control).state == "ready"
            empty = self.run(self.plan(control, limits), _SELF_TEST_INPUT) if is_ready else None
            empty_runs[language, limits] = empty
        empty = empty_runs[language, limits]
        if empty is None or empty.stopped or empty.status != run.status:
            return
        # Where no sound program is known, an empty file was run, which may fail for its own reason.
        if sound_source or (run.stderr and run.stderr == empty.stderr):
            said = (empty.stderr or empty.stdout.slice(0, _QUOTED_LENGTH)).decode(errors="replace")
            raise LaunchError(
                f"{language.title or language.name} cannot start even a trivial program; check it "
                f"and its flags. {' '.join(said[:_QUOTED_LENGTH].split())}".strip()
            )

    def retrying(self, work: Callable[[], T]) -> T:
        """Do `work` again if a launcher dies under it. A second death is a LaunchError."""
        for _ in range(2):
            try:
                return work()
            except LauncherDiedError as error:
                if self.machine.cancelled:
                    raise CancelledError from None
                death = str(error)
        raise LaunchError(f"{death}, twice in a row")

    def launcher(self, profile: Profile) -> Launcher:
        """This thread's launcher for the profile, newly started if it has none that is fit."""
        launcher = self._launchers.pop(profile, None)
        if launcher and (launcher.spent or launcher.runs == profile.most_runs):
            self.machine.end_launcher(launcher)
            launcher = None
        if launcher is None:
            if len(self._launchers) >= _MOST_LAUNCHERS:
                self.retire(next(iter(self._launchers)))
            launcher = self.machine.start_launcher(profile)
        self._launchers[profile] = launcher
        return launcher

    def retire(self, profile: Profile) -> None:
        """End a launcher and whatever it runs."""
        if launcher := self._launchers.pop(profile, None):
            self.machine.end_launcher(launcher)

    def retire_solutions(self) -> None:
        """End every launcher that runs solutions, with its folders and its Python's hash seed."""
        # A launcher that runs solutions has no role.
        for profile in [profile for profile in self._launchers if not profile.role]:
            self.retire(profile)

    def close(self) -> None:
        for profile in list(self._launchers):
            self.retire(profile)
        if self._exchange:
            remove_folder(self._exchange)

    def _run(self, plan: Plan, inputs: Sequence[Blob]) -> list[tuple[Execution, dict[str, Blob]]]:
        """Each run that the launcher made, with any collected files. It always makes the first."""
        launcher, request = self.launcher(plan.profile), plan.request
        files, outputs, runs = [], [], []
        try:
            for stdin in inputs:
                files.append(file_holding(stdin))
                for _ in ("stdout", *request.collect):  # Each gets an empty file to fill.
                    files.append(system.anonymous_file())
                outputs.append(files[-1 - len(request.collect) :])
            launcher.start(request, files)
            for stdout, *sinks in outputs:
                if run := launcher.receive(stdout, request.bounds.output_bytes):
                    runs.append((run, collected_files(request, sinks)))
            if runs[-1][0].stopped == "wall" and self.should_stop():
                raise OutOfTimeError
            return runs
        except LauncherDiedError:
            self.retire(plan.profile)
            raise
        finally:
            for fd in files:
                os.close(fd)

    def _plan(self, program: Program, limits: Limits, options: RunOptions) -> Plan:
        """Work out the command, what it may see, and whether it can be a warm Python's fork."""
        language, build = program.language, self.build(program)
        values = {**build.values, **limit_values(limits, options.small_heap)}
        archive = None
        if "{shared_classes}" in language.run:
            from cpjudge.execution.shared_classes import archive_flags, class_archive

            toolchain = self.machine.builder.toolchain(language)
            archive = class_archive(toolchain, language.interpreter, self._compile)
            values["shared_classes"] = archive_flags(archive)
        arguments = expand(language.run, values)
        arguments[0] = build.tools.get(arguments[0], arguments[0])
        env = expand_env(language, values)
        is_solution = not (options.referee or options.generator)
        if not is_solution:  # It must do the same each time, whatever the order of its sets.
            env = (*env, ("PYTHONHASHSEED", "0"))
        profile = Profile(stack_mib(limits), role="referee" if options.referee else "")
        if self.machine.sandbox:
            from cpjudge.execution.sandbox import Mounts

            extra = [archive, self.exchange_folder() if options.referee else None]
            readable = (build.folder, *(str(path) for path in extra if path))
            mounts = Mounts(program.digest, tuple(build.tools.values()), readable)
            profile = profile._replace(mounts=mounts)
        elif is_solution:
            profile = profile._replace(view=self._view(build, options.is_one_of_passes))
        spawned = Plan(profile, Request(arguments, bounds_for(limits), env))
        if build.preload is None:
            return spawned
        # All forks of one interpreter share its hash seed, so a launcher is replaced now and then.
        if "PYTHONHASHSEED" not in dict(env) and may_depend_on_hash_seed(program):
            if options.own_hash_seed:
                return spawned
            profile = profile._replace(most_runs=_RUNS_PER_HASH_SEED)
        python, path = arguments  # Only a command with no flags is ever forked.
        warm = profile._replace(python=python, preload=build.preload, env=env, piped=options.piped)
        return Plan(warm, Request(arguments, bounds_for(limits), script=(path, program.text)))

    def _view(self, build: Build, is_one_of_passes: bool) -> View | None:
        """What a solution may reach outside a sandbox; None if its tools cannot be confined."""
        temporary, tools = self.machine.builder.temporary, build.tools.values()
        shown = (temporary,) if temporary and build.folder.startswith(temporary) else ()
        # A shim of a version manager, such as pyenv, needs the real HOME to find its tool.
        new_home = is_one_of_passes and not any(map(is_shim, tools))
        return View(shown, is_one_of_passes, new_home) if _can_confine(tools) else None

    def _compile(self, step: CompilerRun) -> Execution:
        """Run one command of a build, under the limits for compilers."""
        limits = self.machine.settings.compile_limits
        profile = Profile(stack_mib(limits._replace(memory_mib=_COMPILER_STACK_MIB)), role="build")
        bounds = bounds_for(limits)._replace(cpu_s=limits.time_s, idle_s=limits.time_s)
        arguments = [*_STDERR_TO_STDOUT, *step.arguments]
        request = Request(arguments, bounds, step.env, str(step.folder))
        with contextlib.ExitStack() as afterwards:
            if self.machine.sandbox:
                from cpjudge.execution.sandbox import Mounts

                mounts = Mounts("build", step.tools, step.readable, (str(step.draft),))
                profile = profile._replace(mounts=mounts)
                # Its mounts are for this draft alone, so no other build can use the launcher.
                afterwards.callback(self.retire, profile)
            elif not step.sees_answers and _can_confine(step.tools):
                folders = (os.path.dirname(path) for path in (str(step.draft), *step.readable))
                shown = tuple(sorted(set(map(os.path.realpath, folders))))
                profile = profile._replace(view=View(shown))
            return self.run(Plan(profile, request), step.stdin)


def _can_confine(tools: Iterable[str]) -> bool:
    """Whether no tool is a snap. One starts by mounting, which Landlock forbids."""
    return not any(os.path.basename(os.path.realpath(tool)) == "snap" for tool in tools)
