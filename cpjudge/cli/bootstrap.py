"""Starting the judge from a checkout, on a Python that may lack its dependencies.

They are installed below `.venv/cpjudge/`, in one folder for each kind of Python and each list of
dependencies. A folder appears whole or not at all, holds no path that matters, and is only ever
put on this process's `sys.path`. So a `.venv` of the user's own keeps its packages, and
solutions never see ours. Nothing here may import a third-party module.
"""

from __future__ import annotations

import os
import sys
import tomllib
import zlib
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from cpjudge.errors import JudgeError, shown_path
from cpjudge.files import fresh_name, is_signed, user_cache

_PIP_INSTALL = ["-m", "pip", "install", "--no-input", "--no-user", "--disable-pip-version-check"]


def start(home: str) -> int:
    """Run the command of the checkout in `home`. Returns an exit status only if it cannot."""
    try:
        # Python cannot keep bytecode in a read-only checkout, and would compile at every start.
        if not os.access(os.path.join(home, "cpjudge"), os.W_OK) and not sys.pycache_prefix:
            sys.pycache_prefix = str(user_cache() / "bytecode")
        provide_dependencies(Path(home))
        from cpjudge.cli.main import main_and_exit
    except JudgeError as error:
        print(f"judge: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
    main_and_exit(Path(home), sys.executable)


def provide_dependencies(home: Path) -> None:
    """Make every dependency importable in this process."""
    requirements = requirements_of(home / "pyproject.toml")
    missing = _unmet(requirements, sys.path)
    if not missing:
        return
    key = zlib.crc32(repr((requirements, os.uname().machine)).encode())
    python_kind = EXTENSION_SUFFIXES[0].split(".")[1]  # Such as cpython-311-x86_64-linux-gnu.
    name = f"{python_kind}-{key:08x}"
    places = [home / ".venv" / "cpjudge" / name, user_cache() / "packages" / name]
    folder = next((place for place in places if _is_complete(place, requirements)), None)
    if folder is None:
        version = f"{sys.version_info.major}.{sys.version_info.minor}"
        folder = home / ".venv" / "lib" / f"python{version}" / "site-packages"  # The user's own.
        if _unmet(requirements, [str(folder)]):
            folder = _install(requirements, missing, places)
    # Ahead of the user's packages, which may hold an older version.
    sys.path.insert(1, str(folder))


def requirements_of(pyproject: Path) -> list[str]:
    try:
        with open(pyproject, "rb") as file:
            return list(tomllib.load(file)["project"]["dependencies"])
    except OSError as error:
        raise JudgeError(
            f"cannot read {shown_path(pyproject)} ({error.strerror}). "
            "judge.py needs the rest of its checkout beside it."
        ) from None


def _unmet(requirements: list[str], folders: list[str]) -> list[str]:
    """The requirements that `folders` are not seen to meet.

    Only `NAME` and `NAME>=VERSION` are understood, so any other form counts as unmet.
    """
    versions = _versions_in(folders)
    return [
        requirement
        for requirement in requirements
        for name, _, least in [requirement.partition(">=")]
        if least.strip(".0123456789")  # More than a plain version follows the `>=`.
        or _normal(name) not in versions
        or _release(versions[_normal(name)]) < _release(least)
    ]


def _is_complete(folder: Path, requirements: list[str]) -> bool:
    """Whether a folder of ours is there, and no cleaning tool has emptied it."""
    versions = _versions_in([str(folder)])
    # A name ends at any of these. A requirement with a `;` has a condition, so it may be absent.
    ends = str.maketrans(dict.fromkeys("<>=!~[ ", "\n"))
    names = (each.translate(ends).split()[0] for each in requirements if ";" not in each)
    return all(_normal(name) in versions for name in names)


def _versions_in(folders: list[str]) -> dict[str, str]:
    """Each installed package's version, read from names such as `PyYAML-6.0.dist-info`."""
    versions: dict[str, str] = {}
    for folder in folders:
        try:
            entries = os.listdir(folder)
        except OSError:
            continue
        for entry in entries:
            if entry.endswith((".dist-info", ".egg-info")):
                name, _, version = entry.rpartition(".")[0].partition("-")
                versions.setdefault(_normal(name), version.partition("-")[0])
    return versions


def _normal(name: str) -> str:
    return name.strip().lower().replace("-", "_").replace(".", "_")


def _release(version: str) -> list[int]:
    """The leading numbers, padded so that 3.1 and 3.1.0 are equal."""
    numbers = []
    for part in version.split("."):
        if not part.isdecimal():
            break
        numbers.append(int(part))
    return numbers + [0] * (6 - len(numbers))


def _install(requirements: list[str], missing: list[str], places: list[Path]) -> Path:
    """Install everything into the first of `places` that can be written, and return it."""
    import fcntl
    import shlex
    import shutil

    by_hand = shlex.join([sys.executable, "-m", "pip", "install", *missing])
    if os.environ.get("CPJUDGE_NO_INSTALL", "") not in ("", "0"):
        raise JudgeError(f"dependencies are missing and CPJUDGE_NO_INSTALL is set. Run: {by_hand}")
    folder = next((place for place in places if _can_write(place.parent)), None)
    if folder is None:
        raise JudgeError(
            f"dependencies are missing, and neither {places[0].parent} nor {places[1].parent} "
            f"can be written. Set XDG_CACHE_HOME to a folder that can, or run: {by_hand}"
        )
    shown = shown_path(folder.parent)
    print(f"judge: installing its dependencies into {shown} (only this once)", file=sys.stderr)
    try:
        with open(folder.parent / "lock", "a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if _is_complete(folder, requirements):  # Another judge was first.
                return folder
            # A signed name is one that `fresh_name` made, so no folder of the user's is removed.
            drafts = [path for path in folder.parent.glob("draft-*") if is_signed(path.name)]
            for leftover in [*drafts, folder]:
                shutil.rmtree(leftover, ignore_errors=True)
            (draft := folder.with_name(fresh_name("draft-"))).mkdir()
            try:
                _run_pip(requirements, draft)
                os.rename(draft / "packages", folder)
            finally:
                shutil.rmtree(draft, ignore_errors=True)
    except KeyboardInterrupt:
        print("judge: the install was interrupted. The next run starts it again.", file=sys.stderr)
        raise
    except OSError as error:
        raise JudgeError(
            f"cannot install into {shown} ({error.strerror}). The next run tries again."
        ) from None
    return folder


def _can_write(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return False
    return os.access(folder, os.W_OK)


def _run_pip(requirements: list[str], draft: Path) -> None:
    """Install into `draft/packages`. A Python with no pip gets one from a new environment."""
    from importlib.util import find_spec

    python = sys.executable
    if find_spec("pip") is None:
        if failure := _failure_of([python, "-m", "venv", "installer"], draft):
            raise JudgeError(
                "cannot install its dependencies: this Python has no pip, and cannot make a "
                "virtual environment. On Debian and Ubuntu, run: sudo apt install python3-venv\n"
                + failure
            )
        python = str(draft / "installer" / "bin" / "python")
    if failure := _failure_of([python, *_PIP_INSTALL, "--target=packages", *requirements], draft):
        raise JudgeError(
            "could not install its dependencies. Check the network; the next run tries again.\n"
            + failure
        )


def _failure_of(command: list[str], folder: Path) -> str:
    """The end of what the command printed if it fails, else nothing."""
    import subprocess

    done = subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, "PIP_REQUIRE_VIRTUALENV": "0", "TMPDIR": str(folder)},
        stdin=subprocess.DEVNULL,  # It may hold the user's input.
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    if done.returncode == 0:
        return ""
    lines = [line for line in done.stdout.splitlines() if line.strip()]
    return "\n".join(f"  {line}" for line in lines[-4:] or [f"exit status {done.returncode}"])
