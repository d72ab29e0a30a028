"""One thread's means of running programs: its launchers, and the builds that all threads share."""

from __future__ import annotations

import contextlib
import os
import resource
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from cpjudge.blob import Blob
from cpjudge.execution.builds import Build, Builder, Settings, Step
from cpjudge.execution.commands import bounds_for, expand, limit_values, stack_mib
from cpjudge.execution.launcher import system
from cpjudge.execution.launchers import (
    Launcher,
    LauncherDiedError,
    LaunchError,
    Profile,
    Request,
    file_holding,
    private_folder,
    read_file,
    remove_folder,
)
from cpjudge.model import Execution, Limits, Program

if TYPE_CHECKING:
    from cpjudge.execution.sandbox import Sandbox

T = TypeVar("T")

_MOST_LAUNCHERS = 24
_MOST_PLANS = 256
_OPEN_FILES = 10_000  # Two for each launcher of each core. A shell often allows only 256.
_COMPILER_STACK_MIB = 64
_KEEP_HEAD_OF_STDERR = ("/bin/sh", "-c", 'exec "$@" 2>&1', "sh")  # A first error matters most.


class CancelledError(Exception):
    """The command is ending, so nothing more may start."""


class Way(NamedTuple):
    """What differs between runs of one program under the same limits."""

    env: tuple[tuple[str, str], ...] = ()
    referee: bool = False  # It reads the exchange folder, and may run beside a solution.
    piped: bool = False  # Its streams are pipes.
    frugal: bool = False  # Its runtime gets a smaller heap.


PLAIN = Way()


class Plan(NamedTuple):
    """Which launcher runs a program, and what it is asked."""

    profile: Profile
    request: Request

    def with_arguments(self, arguments: Sequence[str], collect: tuple[str, ...] = ()) -> Plan:
        whole = [*self.request.arguments, *arguments]
        return Plan(self.profile, self.request._replace(arguments=whole, collect=collect))


class Site:
    """What the stations of one machine share."""

    def __init__(self, settings: Settings) -> None:
        _allow_more_open_files()
        self.settings = settings
        self.builder = Builder(settings)
        self.sandbox: Sandbox | None = None
        if settings.sandbox:
            from cpjudge.execution.sandbox import open_sandbox

            self.sandbox = open_sandbox(settings.hidden)
        self.cancelled = False
        self._launchers: set[Launcher] = set()
        self._lock = threading.Lock()

    def start_launcher(self, profile: Profile) -> Launcher:
        if self.cancelled:
            raise CancelledError
        launcher = Launcher(profile, self.sandbox)
        with self._lock:
            self._launchers.add(launcher)
            if self.cancelled:
                launcher.hang_up()
        return launcher

    def end_launcher(self, launcher: Launcher) -> None:
        with self._lock:
            self._launchers.discard(launcher)
        launcher.close()

    def cancel(self) -> None:
        """Kill whatever is running, from any thread, and let nothing more start."""
        with self._lock:
            self.cancelled = True
            for launcher in self._launchers:
                launcher.hang_up()

    def close(self) -> None:
        """Call this once no station is in use."""
        self.cancel()
        for launcher in list(self._launchers):
            self.end_launcher(launcher)
        self.builder.close()


class Station:
    def __init__(self, site: Site) -> None:
        self.site = site
        self._launchers: dict[Profile, Launcher] = {}  # The least recently used comes first.
        self._plans: dict[object, Plan] = {}
        self._exchange = ""

    def build(self, program: Program) -> Build:
        return self.site.builder.build(program, self._compile)

    def discard(self, program: Program) -> None:
        """Free what a disposable program holds. No other thread may be running it."""
        for profile in [p for p in self._launchers if p.cell and p.cell.owner == program.digest]:
            self.retire(profile)
        self._plans.clear()
        self.site.builder.discard(program)

    def exchange_folder(self) -> Path:
        """Where files are put for a checker or interactor, which alone can see it in a sandbox."""
        self._exchange = self._exchange or private_folder()
        return Path(self._exchange)

    def plan(self, program: Program, limits: Limits, way: Way = PLAIN) -> Plan:
        """How to run a program whose build is ready."""
        key = (program.digest, program.root, limits, way)
        if (plan := self._plans.get(key)) is None:
            if len(self._plans) > _MOST_PLANS:
                self._plans.clear()
            plan = self._plans[key] = self._plan(program, limits, way)
        return plan

    def run(self, plan: Plan, stdin: Blob) -> Execution:
        return self.run_collecting(plan, stdin)[0]

    def run_collecting(self, plan: Plan, stdin: Blob) -> tuple[Execution, list[Blob]]:
        """Run once, and fetch the files that the plan names."""
        return self.retrying(lambda: self._run(plan, stdin))

    def retrying(self, work: Callable[[], T]) -> T:
        """Do `work` again if a launcher dies under it. A second death is a LaunchError."""
        for _ in range(2):
            try:
                return work()
            except LauncherDiedError as error:
                if self.site.cancelled:
                    raise CancelledError from None
                death = str(error)
        raise LaunchError(f"{death}, twice in a row")

    def launcher(self, profile: Profile) -> Launcher:
        launcher = self._launchers.pop(profile, None)
        if launcher and launcher.spent:
            self.site.end_launcher(launcher)
            launcher = None
        if launcher is None:
            if len(self._launchers) >= _MOST_LAUNCHERS:
                self.retire(next(iter(self._launchers)))
            launcher = self.site.start_launcher(profile)
        self._launchers[profile] = launcher
        return launcher

    def retire(self, profile: Profile) -> None:
        """End a launcher and whatever it runs."""
        if launcher := self._launchers.pop(profile, None):
            self.site.end_launcher(launcher)

    def close(self) -> None:
        for profile in list(self._launchers):
            self.retire(profile)
        if self._exchange:
            remove_folder(self._exchange)

    def _run(self, plan: Plan, stdin: Blob) -> tuple[Execution, list[Blob]]:
        launcher = self.launcher(plan.profile)
        files = [file_holding(stdin)]
        try:
            for _ in range(1 + len(plan.request.collect)):
                files.append(system.anonymous_file())
            launcher.start(plan.request, files)
            execution = launcher.receive(files[1], plan.request.bounds.output_bytes)
            assert execution is not None
            return execution, [read_file(fd, os.fstat(fd).st_size) for fd in files[2:]]
        except LauncherDiedError:
            self.retire(plan.profile)
            raise
        finally:
            for fd in files:
                os.close(fd)

    def _plan(self, program: Program, limits: Limits, way: Way) -> Plan:
        env, referee, piped, frugal = way
        build = self.build(program)
        values = {**build.values, **limit_values(limits, frugal)}
        arguments = expand(program.language.run, values)
        arguments[0] = build.tools.get(arguments[0], arguments[0])
        env = (*((name, expand([text], values)[0]) for name, text in program.language.env), *env)
        profile = Profile(stack_mib(limits), role="referee" if referee else "")
        if self.site.sandbox:
            shown = (build.folder, *([str(self.exchange_folder())] if referee else []))
            cell = self.site.sandbox.cell(program.digest, build.tools.values(), readable=shown)
            profile = profile._replace(cell=cell)
        if build.preload is None:
            return Plan(profile, Request(arguments, bounds_for(limits), env))
        profile = profile._replace(python=arguments[0], preload=build.preload, env=env, piped=piped)
        return Plan(profile, Request(arguments, bounds_for(limits), warm_digest=program.digest))

    def _compile(self, step: Step) -> Execution:
        limits = self.site.settings.compile_limits
        profile = Profile(stack_mib(limits._replace(memory_mib=_COMPILER_STACK_MIB)))
        bounds = bounds_for(limits)._replace(cpu_s=limits.time_s, idle_s=limits.time_s)
        arguments = [*_KEEP_HEAD_OF_STDERR, *step.arguments]
        request = Request(arguments, bounds, step.env, str(step.folder))
        with contextlib.ExitStack() as afterwards:
            if self.site.sandbox:
                cell = self.site.sandbox.cell("build", step.tools, writable=(str(step.draft),))
                profile = profile._replace(cell=cell)
                afterwards.callback(self.retire, profile)
            return self.run(Plan(profile, request), Blob())


def _allow_more_open_files() -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
