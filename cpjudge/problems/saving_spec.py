"""Adding an input spec to a problem's settings. All that the file has stays in it."""

from __future__ import annotations

import contextlib
import os
import shutil
from pathlib import Path

from cpjudge.errors import JudgeError, ProblemError, Warnings, shown_path
from cpjudge.files import draft_in
from cpjudge.problems.problem import SETTINGS_FILES, Format
from cpjudge.problems.settings import holds_settings
from cpjudge.problems.yaml_file import read_fields
from cpjudge.text import as_utf8


def place_for_spec(format: Format) -> Path:
    """The file that a spec can be added to. Raises JudgeError if there is none."""
    if (path := format.settings_path) is None:
        raise ProblemError("nothing is saved in an archive. Unpack it first.", format.root)
    if not os.path.lexists(path):
        return path
    if not (path.name in SETTINGS_FILES or (path.is_file() and holds_settings(path, Warnings()))):
        raise ProblemError("the spec belongs here, but this is another file. Rename it.", path)
    if field := read_fields(path).get("input"):
        raise field.error(
            "there is a spec here already. Remove 'input:' to save another, or leave out --save."
        )
    return path


def save_spec(path: Path, text: str) -> None:
    """Add the YAML to the end of the file that `place_for_spec` gave."""
    target = Path(os.path.realpath(path))  # A link stays one.
    try:
        with draft_in(target.parent) as draft:
            if target.exists():
                with open(target, "r+b") as file:  # This fails if the user has made it read-only.
                    draft.write_bytes(_joined(path, as_utf8(file.read()), text))
                shutil.copymode(target, draft)
            else:
                draft.write_bytes(text.encode())
            os.replace(draft, target)
    except OSError as error:
        raise JudgeError(
            f"cannot save the spec in {shown_path(path)} ({error.strerror}). Check that the file "
            "and its folder are writable."
        ) from None


def _joined(path: Path, old: bytes, text: str) -> bytes:
    """The text after the old one, with the same line ends."""
    end = b"\r\n" if b"\r\n" in old else b"\n"
    new = text.encode().replace(b"\n", end)
    start = old if old.endswith(b"\n") or not old else old + end
    with contextlib.suppress(ProblemError):
        read_fields(path, rewrite=lambda _: (start + new).replace(b"\r\n", b"\n"))
        return start + new
    # No key can follow settings that are in braces or indented, but another document can.
    return start + b"---" + end + new
