"""Which tool a pyenv shim would start. Asking the shim takes as long as a whole command."""

from __future__ import annotations

import contextlib
import os
import re
from pathlib import Path


def tool_behind(shim: str) -> str | None:
    """The installed tool that pyenv selects in the current folder; None if only pyenv can say."""
    root, name = Path(shim).parents[1], os.path.basename(shim)
    with contextlib.suppress(OSError, IndexError):
        if b"PYENV_ROOT" not in Path(shim).read_bytes():
            return None
        wanted = os.environ.get("PYENV_VERSION", "").partition(":")[0] or _version_in_files(root)
        installed = os.listdir(root / "versions")
        if wanted not in installed:  # The start of a version stands for the latest that has it.
            numbered = [each for each in installed if re.fullmatch(r"\d+(\.\d+)+", each)]
            numbered.sort(key=lambda each: [int(number) for number in each.split(".")])
            wanted = [each for each in numbered if each.startswith(f"{wanted}.")][-1]
        if os.access(tool := root / "versions" / wanted / "bin" / name, os.X_OK):
            return str(tool)
    return None


def _version_in_files(root: Path) -> str:
    """The first word of the nearest `.python-version`, or else of pyenv's own `version`."""
    # A shell keeps the path by which it came, and pyenv goes up along that.
    by_shell = Path(os.environ.get("PWD", "/"))
    here = by_shell if by_shell.resolve() == Path.cwd() else Path.cwd()
    starts = here / os.environ.get("PYENV_DIR", ""), here
    files = (folder / ".python-version" for start in starts for folder in (start, *start.parents))
    nearest = next(filter(os.path.isfile, files), root / "version")
    return os.fsdecode(nearest.read_bytes().split()[0])
