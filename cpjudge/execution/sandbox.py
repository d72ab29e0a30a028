"""Confining a launcher, and so all that it starts, with bubblewrap."""

from __future__ import annotations

import contextlib
import glob
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from cpjudge.errors import JudgeError
from cpjudge.execution.dependencies.build_inputs import FALLBACK_HEADERS
from cpjudge.execution.launcher import system
from cpjudge.model import MIB

SCRATCH_FOLDER = "/scratch"
RUN_SCRATCH_MIB = 128
_BUILD_SCRATCH_MIB = 1024
_SHARED_MEMORY_MIB = 16
_MOST_LINKS = 16

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
_SYSTEM_SETTINGS = (
    "alternatives",
    "ld.so.*",
    "java*",
    "mono",
    "pypy*",
    "python3*",
    "crypto-policies",
)
# Only these are shown of the folder that holds a toolchain's `bin`, since that may be `~`.
_TOOLCHAIN_PARTS = ("bin", "lib", "lib64", "libexec", "include", "*-linux-gnu", "pyvenv.cfg")
# Further parts to show, if that folder has the tool that is the key.
_MARKED_PARTS = {"bin/go": ("src", "pkg", "go.env"), "bin/java": ("conf", "jre")}
_MARKED_PARTS |= {"bin/kotlinc": ("build.txt",)}


class Mounts(NamedTuple):
    """What one sandbox shows."""

    owner: str  # Keeps two programs from sharing a sandbox.
    tools: tuple[str, ...]
    readable: tuple[str, ...] = ()
    writable: tuple[str, ...] = ()
    extra_scratch_mib: int = 0


class Sandbox(NamedTuple):
    common: tuple[str, ...]  # bubblewrap and the options that every sandbox has.
    hidden: tuple[Path, ...]
    pids_parent: Path | None  # For root: the cgroup below which each sandbox gets its own.

    @property
    def warnings(self) -> tuple[str, ...]:
        if os.geteuid() != 0 or self.pids_parent:
            return ()
        return (
            "the number of processes in the sandbox is uncapped, because this is root and no pids "
            "cgroup can be made. Run as an ordinary user to cap it.",
        )

    @contextlib.contextmanager
    def confining(self, mounts: Mounts) -> Iterator[tuple[list[str], dict[str, str]]]:
        """The words that go before a command to confine it, and its whole environment."""
        is_build = bool(mounts.writable)
        scratch_mib = _BUILD_SCRATCH_MIB if is_build else RUN_SCRATCH_MIB
        scratch_mib += mounts.extra_scratch_mib
        words = [*self.common, "--size", str(scratch_mib * MIB), "--tmpfs", SCRATCH_FOLDER]
        words += ["--size", str(scratch_mib * MIB), "--tmpfs", "/tmp"]
        tools = (*mounts.tools, sys.executable)
        shown = dict.fromkeys(part for tool in tools for part in self._toolchain(tool))
        for path in [*shown, os.path.dirname(system.__file__), FALLBACK_HEADERS, *mounts.readable]:
            words += ["--ro-bind", path, path]
        for path in mounts.writable:
            words += ["--bind", path, path]
        # These come last, since the mounts above have to make their mount points in them.
        for path in [*_masked(self.hidden), "/dev", "/"]:
            words += ["--remount-ro", path]
        search = dict.fromkeys([*map(os.path.dirname, tools), "/usr/bin", "/bin"])
        environment = {"PATH": os.pathsep.join(search), "HOME": SCRATCH_FOLDER}
        with self._process_cap() as enter:
            yield [*enter, *words, "--chdir", SCRATCH_FOLDER, "--"], environment

    def _toolchain(self, tool: str) -> Iterator[str]:
        """What must be shown for the tool to run, following each link on the way to it."""
        for path in _link_chain(tool):
            if _is_system(path) and not any(map(Path(path).is_relative_to, self.hidden)):
                continue  # Every sandbox shows it already.
            prefix = Path(path).parent.parent  # The tool is usually `prefix/bin/NAME`.
            parts = [*_TOOLCHAIN_PARTS]
            for mark, more in _MARKED_PARTS.items():
                if (prefix / mark).exists():
                    parts += more
            found = [each for part in parts for each in prefix.glob(part)]
            # If a part holds a hidden folder, only the tool's own file is shown.
            is_safe = not any(
                folder.is_relative_to(part.resolve()) for part in found for folder in self.hidden
            )
            if Path(path).parent.name == "bin" and is_safe and prefix not in self.hidden:
                yield from map(str, found)
            else:
                yield path

    @contextlib.contextmanager
    def _process_cap(self) -> Iterator[list[str]]:
        """The words that put a command in a new cgroup, which caps its processes.

        Only root needs one, since the RLIMIT_NPROC that the launcher sets does nothing for root.
        """
        if self.pids_parent is None:
            yield []
            return
        group = _make_pids_group(self.pids_parent)
        # Version 1 of cgroups has `tasks`. A process joins by writing 0, which stands for itself.
        members = group / ("tasks" if (group / "tasks").exists() else "cgroup.procs")
        try:
            yield ["/bin/sh", "-c", 'echo 0 > "$0" && exec "$@"', str(members)]
        finally:
            with contextlib.suppress(OSError):
                group.rmdir()


def open_sandbox(hidden: tuple[Path, ...]) -> Sandbox:
    """A sandbox that never shows `hidden` or the home folder. Raises JudgeError if none works."""
    bubblewrap = shutil.which("bwrap")
    if bubblewrap is None:
        raise JudgeError(
            "the sandbox needs bubblewrap, which is not installed. Install it (Linux only): "
            "apt install bubblewrap"
        )
    hidden = tuple(path.resolve() for path in (*hidden, Path(os.path.expanduser("~"))))
    # As process 1 the launcher cannot be signalled from inside, and takes everything with it.
    words = [bubblewrap, "--unshare-all", "--unshare-user", "--as-pid-1", "--cap-drop", "ALL"]
    words += ["--hostname", "sandbox", "--proc", "/proc", "--dev", "/dev"]
    words += ["--size", str(_SHARED_MEMORY_MIB * MIB), "--tmpfs", "/dev/shm"]
    settings = [path for name in _SYSTEM_SETTINGS for path in glob.glob(f"/etc/{name}")]
    for path in filter(os.path.exists, [*_SYSTEM, *settings]):
        # Where /bin is a link to /usr/bin, for example, it is the same link inside.
        if os.path.islink(path) and path in _SYSTEM:
            words += ["--symlink", os.readlink(path), path]
        else:
            words += ["--ro-bind", path, path]
    for path in _masked(hidden):
        words += ["--tmpfs", path]
    # A nested user namespace could mount file systems of any size. In many containers
    # --disable-userns fails, so we go on without it: only the cap on scratch space is weaker.
    for attempt in ([*words, "--disable-userns"], words):
        trial = subprocess.run(
            [*attempt, "/bin/sh", "-c", ":"], stdin=subprocess.DEVNULL, capture_output=True
        )
        if trial.returncode == 0:
            return Sandbox(tuple(attempt), hidden, _pids_parent() if os.geteuid() == 0 else None)
    complaint = trial.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    raise JudgeError(
        f"bubblewrap cannot make a sandbox here ({complaint}). It must be version 0.8 or later, "
        "and user namespaces must be allowed: see sysctl user.max_user_namespaces, on Ubuntu "
        "kernel.apparmor_restrict_unprivileged_userns, and in a container its security options."
    )


def _is_system(path: str) -> bool:
    return any(Path(path).is_relative_to(folder) for folder in _SYSTEM)


def _masked(hidden: tuple[Path, ...]) -> list[str]:
    """The hidden folders that the system's own would otherwise show, such as /usr/src/app."""
    folders = [path for path in hidden if path.is_dir() and str(path) not in _SYSTEM]
    inside = {path for path in folders if _is_system(str(path))}
    # Masking a folder hides those below it too, so only the outermost are given.
    return sorted(str(path) for path in inside if inside.isdisjoint(path.parents))


def _link_chain(path: str) -> Iterator[str]:
    """The path, and each one that its links lead to in turn."""
    for _ in range(_MOST_LINKS):
        yield path
        if not os.path.islink(path):
            break
        path = os.path.normpath(os.path.join(os.path.dirname(path), os.readlink(path)))
        # Every sandbox shows this folder, so a link in it need not be given.
        if path.startswith("/etc/alternatives/"):
            path = os.path.realpath(path)


def _pids_parent() -> Path | None:
    """A cgroup below which this process can make ones that cap processes, if there is any."""
    for base, group in system.cgroups("pids"):
        parent = Path(base + group)
        try:
            _make_pids_group(parent).rmdir()
        except OSError:
            continue
        for stale in parent.glob("cpjudge-*-*"):  # Left by a judge that was killed.
            judge_pid = stale.name.split("-")[1]
            if not os.path.exists(f"/proc/{judge_pid}"):
                with contextlib.suppress(OSError):
                    stale.rmdir()
        return parent
    return None


def _make_pids_group(parent: Path) -> Path:
    """Make a cgroup that caps processes, named after this judge's pid. Raises OSError."""
    group = parent / f"cpjudge-{os.getpid()}-{os.urandom(4).hex()}"
    group.mkdir()
    try:
        with open(group / "pids.max", "r+") as cap:  # Never creates it, as in a plain folder.
            cap.write(str(system.MOST_CONFINED_TASKS))
    except OSError:
        group.rmdir()
        raise
    return group
