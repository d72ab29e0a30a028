"""Finding a language's compiler and interpreter, and noticing when they change."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import subprocess
import sys
from typing import NamedTuple

from cpjudge.execution.environment import toolchain_variables
from cpjudge.execution.stamps import stamp
from cpjudge.model import Language

_ASK_PYTHON = (
    "import sys; print(sys.executable); "
    "print(sys.version_info[1] if sys.implementation.name == 'cpython' else 0)"
)
_OLDEST_FORKING_CPYTHON = 11


class Toolchain(NamedTuple):
    paths: dict[str, str]  # By the name that the language uses.
    identity: tuple[object, ...]  # Differs whenever a tool does.
    cpython: int  # If the interpreter is CPython, its minor version, as 12 for 3.12. Otherwise 0.

    @property
    def can_fork(self) -> bool:
        """Whether the interpreter can host a launcher."""
        return self.cpython >= _OLDEST_FORKING_CPYTHON


class MissingToolError(Exception):
    """The text names the tool, and how to install it."""


def find_toolchain(language: Language, trusted: bool = True) -> Toolchain:
    """Find each tool that the language names. Raises MissingToolError if one is absent.

    With `trusted` off, nothing that a problem's files chose is run to learn about it.
    """
    named = [language.compiler, language.interpreter, *language.build[:1], *language.run[:1]]
    paths: dict[str, str] = {}
    identity: list[object] = [toolchain_variables(language.family)]
    if language.family == "python":
        identity += _replaced_standard_modules()
    cpython = 0
    # A word with a brace is a template's placeholder, such as `{binary}`, and names no tool.
    for name in dict.fromkeys(name for name in named if name and "{" not in name):
        remedy = f"; try: {language.install}" if language.install else ""
        path = shutil.which(name)
        if path is None:
            raise MissingToolError(f"{name} is not installed{remedy}")
        path = os.path.abspath(path)
        may_ask = trusted or os.sep not in name  # A path may lead to a file of the problem's.
        if language.family == "python" and name == language.interpreter:
            path, cpython = _real_python(path, may_ask, trusted)
        elif may_ask and os.path.basename(path) == "rustc":
            # rustup's proxy stays the same file when the compiler behind it changes.
            sysroot = _ask([path, "--print", "sysroot"], trusted)
            path = shutil.which(f"{sysroot}/bin/rustc") or path
        # A shim, too, stays the same file, so only its version shows a change.
        if trusted and is_shim(path):
            if (version := _ask([path, "--version"], trusted)) is None:
                raise MissingToolError(f"{name} is not selected in your version manager{remedy}")
            identity.append(version)
        if is_script(path):  # It may start any program on the path.
            identity.append(os.environ.get("PATH"))
        status = os.stat(path)
        identity += [path, os.path.realpath(path), status.st_size, status.st_ctime_ns]
        paths[name] = path
    return Toolchain(paths, tuple(identity), cpython)


def is_script(path: str) -> bool:
    with contextlib.suppress(OSError), open(path, "rb") as file:
        return file.read(2) == b"#!"
    return False


def _replaced_standard_modules() -> list[str]:
    """The stamps of the files on PYTHONPATH that even a program with no import may load."""
    names = {*sys.stdlib_module_names, "sitecustomize", "usercustomize"}
    stamps = []
    for folder in filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep)):
        with contextlib.suppress(OSError):
            found = sorted(name for name in os.listdir(folder) if name.partition(".")[0] in names)
            stamps += [stamp(f"{folder}/{name}") for name in found]
    return stamps


def _real_python(path: str, may_ask: bool, trusted: bool) -> tuple[str, int]:
    """The interpreter behind `path`, and its `Toolchain.cpython`. `may_ask` lets it run."""
    if path == sys.executable:
        return path, sys.version_info.minor if sys.implementation.name == "cpython" else 0
    if trusted and is_shim(path):
        from cpjudge.execution.pyenv import tool_behind

        path = tool_behind(path) or path
    # An installed CPython has its version in its name, and its library in a folder of that name.
    folder, name = os.path.split(os.path.realpath(path))
    found = re.fullmatch(r"python3\.(\d+)", name)
    if (
        may_ask
        and found
        and os.path.isfile(f"{folder}/../lib/{name}/os.py")
        and not is_script(path)
    ):
        return path, int(found[1])
    # Any script but a shim may do more than start Python.
    is_python = re.fullmatch(r"(python|pypy)[\d.]*", os.path.basename(path))
    if may_ask and is_python and (is_shim(path) or not is_script(path)):
        real, _, minor = (_ask([path, "-Ic", _ASK_PYTHON], trusted) or "").rpartition("\n")
        if os.path.isfile(real) and minor.isdecimal():
            return real, int(minor)
    return path, 0


def is_shim(path: str) -> bool:
    """Whether a version manager such as pyenv or asdf picks the real tool at each start."""
    return os.path.basename(os.path.dirname(path)) == "shims"


def _ask(command: list[str], trusted: bool) -> str | None:
    """What the command prints; None if a shim found no tool, and "" if it cannot run or hangs."""
    # Version managers read files in the current folder, which may name any program.
    folder = None if trusted else "/"
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=30, cwd=folder
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    # A shell exits with these for a command that it cannot run or cannot find.
    return None if done.returncode in (126, 127) else os.fsdecode(done.stdout).strip()
