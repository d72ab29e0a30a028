"""Finding a language's compiler and interpreter, and noticing when they change."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
from typing import NamedTuple

from cpjudge.model import Language

_ASK_PYTHON = (
    "import sys; print(sys.executable); "
    "print(sys.version_info >= (3, 11) and sys.implementation.name == 'cpython')"
)
# Variables that change what a compiler or interpreter finds.
_SEARCH_PATHS = (
    "CPATH",
    "C_INCLUDE_PATH",
    "CPLUS_INCLUDE_PATH",
    "LIBRARY_PATH",
    "CLASSPATH",
    "PYTHONPATH",
    "NODE_PATH",
    "JAVA_HOME",
    "GOFLAGS",
)


class Toolchain(NamedTuple):
    paths: dict[str, str]  # By the name that the language uses.
    identity: tuple[object, ...]  # Differs whenever a tool does.
    can_fork: bool  # The interpreter is a CPython that can host a launcher.


class MissingToolError(Exception):
    """The text names the tool, and how to install it."""


def find_toolchain(language: Language, trusted: bool = True) -> Toolchain:
    """With `trusted` off, nothing that a problem's files chose is run to learn about it."""
    named = [language.compiler, language.interpreter, *language.build[:1], *language.run[:1]]
    paths: dict[str, str] = {}
    identity: list[object] = [os.environ.get(name) for name in _SEARCH_PATHS]
    can_fork = False
    for name in dict.fromkeys(name for name in named if name and "{" not in name):
        remedy = f"; try: {language.install}" if language.install else ""
        path = shutil.which(name)
        if path is None:
            raise MissingToolError(f"{name} is not installed{remedy}")
        path = os.path.abspath(path)
        may_ask = trusted or os.sep not in name
        if language.family == "python" and name == language.interpreter:
            path, can_fork = _real_python(path, may_ask, trusted)
        elif may_ask and os.path.basename(path) == "rustc":
            # rustup's proxy stays the same file when the compiler behind it changes.
            sysroot = _ask([path, "--print", "sysroot"], trusted)
            path = shutil.which(f"{sysroot}/bin/rustc") or path
        if trusted and _is_shim(path):
            if (version := _ask([path, "--version"], trusted)) is None:
                raise MissingToolError(f"{name} is not selected in your version manager{remedy}")
            identity.append(version)
        status = os.stat(path)
        identity += [path, os.path.realpath(path), status.st_size, status.st_ctime_ns]
        paths[name] = path
    return Toolchain(paths, tuple(identity), can_fork)


def is_gcc(path: str) -> bool:
    """Whether this is GCC itself, and neither a script nor the clang that macOS calls so."""
    real = os.path.realpath(path)
    if not re.fullmatch(r"(.*-)?g(cc|\+\+)(-[\d.]+)?", os.path.basename(real)):
        return False
    try:
        with open(real, "rb") as file:
            return file.read(4) == b"\x7fELF"
    except OSError:
        return False


def _real_python(path: str, may_ask: bool, trusted: bool) -> tuple[str, bool]:
    if path == sys.executable:
        return path, sys.implementation.name == "cpython"
    if may_ask and re.fullmatch(r"(python|pypy)[\d.]*", os.path.basename(path)):
        with open(path, "rb") as file:
            is_script = file.read(2) == b"#!"
        if _is_shim(path) or not is_script:  # Any other script may do more than start Python.
            real, _, can_fork = (_ask([path, "-Ic", _ASK_PYTHON], trusted) or "").rpartition("\n")
            if os.path.isfile(real):
                return real, can_fork == "True"
    return path, False


def _is_shim(path: str) -> bool:
    """Whether a version manager such as pyenv or asdf picks the real tool at each start."""
    return os.path.basename(os.path.dirname(path)) == "shims"


def _ask(command: list[str], trusted: bool) -> str | None:
    """What the command prints; None if a shim found no tool to hand it to."""
    # Version managers read files in the current folder, which may name any program.
    folder = None if trusted else "/"
    try:
        done = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=30, cwd=folder
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return None if done.returncode in (126, 127) else os.fsdecode(done.stdout).strip()
