"""Unpacking a `.zip` or `.kpp` where it can do no harm."""

from __future__ import annotations

import os
import shutil
import stat
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cpjudge.errors import ProblemError, Warnings, shown_path
from cpjudge.files import temporary_folder
from cpjudge.model import MIB, Language
from cpjudge.problems.listing import MAX_FILES, MAX_FOLDER_DEPTH, entries_of
from cpjudge.problems.personal import personal_languages
from cpjudge.problems.problem import Problem, Recipe

if TYPE_CHECKING:
    from cpjudge.problems.formats import PackageFormat

MAX_UNPACKED_BYTES = 4096 * MIB
_MAX_LINK_BYTES = 4096
_ENCRYPTED_FLAG = 1
# The hidden names that are unpacked. Polygon has its statements in a folder called `.pdf`.
_KEPT = (".timelimit", ".pdf")
_REPACK = "If you trust it, unpack it yourself and name the folder."


def top_names(archive: Path) -> set[str]:
    """The names at the top of an archive and in the folders there; none if it is damaged."""
    try:
        with zipfile.ZipFile(archive) as source:
            paths = [name.replace("\\", "/").removeprefix("./") for name in source.namelist()]
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return set()  # Unpacking it will say what is wrong.
    return {path.split("/", 1)[-1] for path in paths}


def unpack(archive: Path) -> Path:
    """A private folder with the archive's content, removed when the judge exits."""
    folder = Path(temporary_folder())
    try:
        with zipfile.ZipFile(archive) as source:
            _extract(source, _members(source, archive), folder, archive)
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError) as error:
        raise ProblemError(
            f"this is not a sound zip file ({error}). Pack it again.", archive
        ) from None
    except OSError as error:
        raise ProblemError(f"cannot be unpacked ({error.strerror}). {_REPACK}", archive) from None
    return folder


def load_archive(format: PackageFormat, python: str, warnings: Warnings) -> Problem:
    """Unpack a package and read it. Messages name places in the archive, not in the copy."""
    archive = format.root
    top = unpack(archive)
    # The package is at the top of the archive, or else in exactly one of the folders there.
    inside = [Path(entry) for entry in entries_of(top) if entry.is_dir()]
    found = [folder for folder in (top, *inside) if type(format)(folder).detect()]
    if len(found) != 1 and top not in found:
        is_contest = found or (top / "contest.xml").exists()
        fault = "several packages" if is_contest else "no package (problem.yaml, or problem.xml)"
        raise ProblemError(f"this holds {fault}. Unpack it and name a folder.", archive)
    folder = found[0]

    def moved(path: Path) -> Path:
        return archive / path.relative_to(folder) if path.is_relative_to(folder) else path

    def with_origin(item: Any) -> Any:
        """A case or a generator's call, with its origin moved into the archive."""
        origin = item.origin._replace(path=moved(item.origin.path)) if item.origin else None
        if isinstance(item, Recipe):
            template = with_origin(item.template) if item.template else None
            return item._replace(origin=origin, call=with_origin(item.call), template=template)
        return item._replace(origin=origin)

    copy_warnings = Warnings()
    try:
        problem = format.load_folder(folder, python, copy_warnings)
    except ProblemError as error:
        path = moved(error.path) if error.path else None
        raise ProblemError(error.message, path, error.line) from None
    warnings.add(*(text.replace(shown_path(folder), shown_path(archive)) for text in copy_warnings))
    return replace(
        problem,
        # A problem with no name takes its folder's, which for `top` is a temporary one.
        name=archive.stem if problem.name == top.name else problem.name,
        outside_paths=_paths_outside(top, problem, python),
        cases=tuple(map(with_origin, problem.cases)),
        generator_calls=tuple(map(with_origin, problem.generator_calls)),
    )


def _paths_outside(top: Path, problem: Problem, python: str) -> tuple[str, ...]:
    """The tools, header folders and programs that its settings add from the rest of the disk."""

    def paths_in(languages: Sequence[Language]) -> set[str]:
        paths: set[str] = set()
        for each in languages:
            # A tool is a path if it has a slash and no placeholder such as `{build}`.
            tools = each.compiler, each.interpreter, *each.build[:1], *each.run[:1]
            paths.update(
                each.include, (name for name in tools if os.sep in name and "{" not in name)
            )
        return paths

    named = paths_in(problem.languages) - paths_in(personal_languages(python))
    named -= set(problem.format.include)
    named |= {str(each.path) for each in problem.solutions if each.path}
    return tuple(sorted(path for path in named if not Path(path).resolve().is_relative_to(top)))


def _members(source: zipfile.ZipFile, archive: Path) -> dict[str, zipfile.ZipInfo]:
    """The files to unpack, by their paths. Everything is checked before anything is written."""
    entries = source.infolist()
    # zipfile never yields more of a member than the size that is declared here.
    if len(entries) > MAX_FILES or sum(entry.file_size for entry in entries) > MAX_UNPACKED_BYTES:
        raise ProblemError(
            f"an archive may unpack to at most {MAX_UNPACKED_BYTES // MIB} MiB in {MAX_FILES:,} "
            f"files. {_REPACK}",
            archive,
        )
    members: dict[str, zipfile.ZipInfo] = {}
    for entry in entries:
        name = entry.filename.replace("\\", "/")  # As old versions of PowerShell write them.
        parts = [part for part in name.split("/") if part not in ("", ".")]
        if name.startswith("/") or ".." in parts or name[1:2] == ":":  # The last is as in `C:`.
            raise ProblemError(f"{name!r} would be written outside the archive's folder.", archive)
        if not parts or name.endswith("/") or any(map(_is_ignored, parts)):
            continue
        fault = _fault(entry, parts)
        if members.setdefault("/".join(parts), entry) is not entry:
            fault = "is in the archive twice"
        if fault:
            raise ProblemError(f"{name!r} {fault}. {_REPACK}", archive)
    return members


def _is_ignored(part: str) -> bool:
    """Whether a name is no part of a package. A hidden one could pose as the judge's cache."""
    return part in ("__MACOSX", "__pycache__") or (part.startswith(".") and part not in _KEPT)


def _fault(entry: zipfile.ZipInfo, parts: list[str]) -> str:
    """Why a member of the archive may not be unpacked; empty if it may."""
    if entry.flag_bits & _ENCRYPTED_FLAG:
        return "is encrypted"
    # zipfile expands the other methods in memory, with no bound.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "is compressed by a method other than deflate"
    if len(parts) > MAX_FOLDER_DEPTH:
        return f"lies more than {MAX_FOLDER_DEPTH} folders deep"
    return ""


def _extract(
    source: zipfile.ZipFile, members: dict[str, zipfile.ZipInfo], folder: Path, archive: Path
) -> None:
    """Write the members below `folder`. A link must lead to something inside it."""
    links: dict[str, str] = {}
    for name, entry in members.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with source.open(entry) as content:
            if stat.S_ISLNK(entry.external_attr >> 16):  # The upper half holds the Unix mode.
                links[name] = os.fsdecode(content.read(_MAX_LINK_BYTES))
            else:
                with open(folder / name, "xb") as file:
                    shutil.copyfileobj(content, file)
    # Links come last, so that nothing is ever written through one.
    for name, target in links.items():
        os.symlink(target, folder / name)
    for name in links:
        try:
            inside = Path(os.path.realpath(folder / name, strict=True)).is_relative_to(folder)
        except (OSError, RecursionError):
            inside = False
        if not inside:
            raise ProblemError(
                f"the link {name!r} does not lead to a file in the archive.", archive
            )
