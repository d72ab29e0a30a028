"""Writing a folder or a zip file: whole or not at all, and the same bytes each time."""

from __future__ import annotations

import os
import stat
import zipfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import IO, TypeAlias

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError, shown_path
from cpjudge.files import draft_in
from cpjudge.model import MIB
from cpjudge.search.context import Progress

Content: TypeAlias = dict[str, bytes | Blob]  # By each file's path in the export.
Copy: TypeAlias = Callable[[Blob, IO[bytes]], None]

_SCRIPTS = ("build", "run")
_NEEDS_ZIP64_BYTES = 1 << 30


def is_archive(destination: Path) -> bool:
    return destination.suffix.lower() == ".zip"


def require_vacant(destination: Path) -> None:
    """Raise unless `destination` is an empty folder, or a name that is free to be made."""
    name = shown_path(destination)
    if destination.is_dir() and not is_archive(destination):
        if os.listdir(destination):
            raise JudgeError(f"{name} is not empty. Name a new folder, or empty this one.")
    elif os.path.lexists(destination):
        raise JudgeError(f"{name} exists already. Choose another name, or remove it.")
    elif not (home := _nearest_existing(destination)).is_dir():
        raise JudgeError(f"{name} cannot be made, since {shown_path(home)} is not a folder.")


def write(destination: Path, content: Content, progress: Progress) -> int:
    """Write to an absolute path, and return how many bytes the files hold."""
    files = ((name, content[name]) for name in sorted(content, key=_main_first))
    blobs = {name: Blob(data) if isinstance(data, bytes) else data for name, data in files}
    total, done = sum(blob.size for blob in blobs.values()), 0
    progress.begin("writing", total)

    def copy(blob: Blob, file: IO[bytes]) -> None:
        nonlocal done
        for chunk in blob.chunks():
            file.write(chunk)
            done += len(chunk)
            progress.advance(len(chunk), f"{done // MIB:,} of {total // MIB:,} MiB")
        if blob.path and not blob.is_intact():
            raise JudgeError(f"{shown_path(blob.path)} changed meanwhile. Export again.")

    require_vacant(destination)
    try:
        with draft_in(_nearest_existing(destination)) as draft:
            write_draft = _write_archive if is_archive(destination) else _write_folder
            write_draft(draft, blobs, copy)
            _move(draft, destination)
    except OSError as error:
        raise JudgeError(
            f"cannot write {shown_path(destination)} ({error.strerror}). Check that its folder is "
            "writable and that the disk has room."
        ) from None
    return total


def _main_first(name: str) -> tuple[list[str], bool, str]:
    """A sort key. DOMjudge starts a solution of several files at the first of them in the zip."""
    *folders, base = name.split("/")
    return folders, not base.startswith("main."), base


def _nearest_existing(path: Path) -> Path:
    return next(filter(os.path.lexists, (path, *path.parents)))


def _mode_of(name: str) -> int:
    return 0o755 if os.path.basename(name) in _SCRIPTS else 0o644


def _write_folder(draft: Path, blobs: dict[str, Blob], copy: Copy) -> None:
    for name, blob in blobs.items():
        (draft / name).parent.mkdir(parents=True, exist_ok=True)
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL
        with open(os.open(draft / name, flags, _mode_of(name)), "wb") as file:
            copy(blob, file)


def _write_archive(draft: Path, blobs: dict[str, Blob], copy: Copy) -> None:
    # A member that is opened by name has a fixed date. Higher levels take far longer on digits.
    with zipfile.ZipFile(draft, "x", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        # DOMjudge skips a solution that is a folder, unless the folder has an entry.
        folders = {str(folder) for name in blobs for folder in PurePosixPath(name).parents}
        for folder in sorted(folders - {"."}):
            archive.mkdir(folder, 0o755)
        for name, blob in blobs.items():
            with archive.open(name, "w", force_zip64=blob.size > _NEEDS_ZIP64_BYTES) as file:
                copy(blob, file)
            # A zip keeps a file's Unix mode in the upper 16 bits of this field.
            archive.getinfo(name).external_attr = (stat.S_IFREG | _mode_of(name)) << 16


def _move(draft: Path, destination: Path) -> None:
    """Move the finished draft to `destination`, or its content if the draft lies inside that."""
    if draft.parent != destination:
        require_vacant(destination)
        destination.parent.mkdir(parents=True, exist_ok=True)
        draft.rename(destination)
        return
    # A folder that exists is filled and not replaced, since a shell may be in it.
    if os.listdir(destination) != [draft.name]:
        raise JudgeError(f"{shown_path(destination)} is no longer empty. Name a new folder.")
    names = os.listdir(draft)
    try:
        for name in names:
            (draft / name).rename(destination / name)
    except BaseException:  # Take back what was moved, so that no part of an export is left.
        for name in set(names) - set(os.listdir(draft)):
            (destination / name).rename(draft / name)
        raise
