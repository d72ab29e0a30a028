"""What the executors of one machine share: its builds, its sandbox and its launchers."""

from __future__ import annotations

import contextlib
import resource
import threading

from cpjudge.execution.builds import Builder, Settings
from cpjudge.execution.launcher import system, wire
from cpjudge.execution.launchers import Launcher, Profile
from cpjudge.files import remove_leftovers
from cpjudge.model import Execution, Language, Limits

_MOST_SPARES = 4
_OPEN_FILES = 10_000  # Two for each launcher of each core. A shell often allows only 256.


class CancelledError(Exception):
    """The command is ending, so nothing more may start."""


class Machine:
    def __init__(self, settings: Settings, builder: Builder | None = None) -> None:
        # Each run in a request holds two files open, so a low limit allows fewer of them.
        self.runs_per_request = max(1, wire.MOST_RUNS * _allow_more_open_files() // _OPEN_FILES)
        remove_leftovers()
        self.settings = settings
        self.builder = builder or Builder(settings)
        self.sandbox = None
        if settings.sandbox:
            from cpjudge.execution.sandbox import open_sandbox

            self.sandbox = open_sandbox(settings.hidden)
        self.warnings = self.sandbox.warnings if self.sandbox else ()
        self.cancelled = False
        self.hung: set[tuple[str, str]] = set()  # Referees not to run again: digest and role.
        # How a program that does nothing ends in a language; None if that is of no interest.
        self.empty_runs: dict[tuple[Language, Limits], Execution | None] = {}
        self._launchers: set[Launcher] = set()
        self._spares: dict[Profile, list[Launcher]] = {}
        self._lock = threading.Lock()

    def start_spares(self, profile: Profile, count: int) -> None:
        """Start launchers ahead of their first runs, once for each profile."""
        spares: list[Launcher] = []
        # Only the first caller, in any thread, gets its own list back.
        if self._spares.setdefault(profile, spares) is spares:
            spares += [self.start_launcher(profile) for _ in range(min(count, _MOST_SPARES))]

    def start_launcher(self, profile: Profile) -> Launcher:
        """A launcher for the profile: a spare one if there is any, or else a new one."""
        if self.cancelled:
            raise CancelledError
        with contextlib.suppress(KeyError, IndexError):
            return self._spares[profile].pop()
        launcher = Launcher(profile, self.sandbox, self.settings.environment, self.settings.answers)
        with self._lock:
            self._launchers.add(launcher)
            if self.cancelled:  # `cancel` ran while it was starting, and so missed it.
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
        """End every launcher and remove the temporary builds. No executor may be in use."""
        self.cancel()
        for launcher in list(self._launchers):
            self.end_launcher(launcher)
        self.builder.close()


def _allow_more_open_files() -> int:
    """Raise the limit towards _OPEN_FILES. Returns how many of those are now allowed."""
    soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft != resource.RLIM_INFINITY and soft < _OPEN_FILES:
        with contextlib.suppress(ValueError, OSError):
            system.set_soft_limit(resource.RLIMIT_NOFILE, _OPEN_FILES)
    soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return _OPEN_FILES if soft == resource.RLIM_INFINITY else min(soft, _OPEN_FILES)
