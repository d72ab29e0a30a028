"""The files that a build depends on, by its compiler's own list."""

from __future__ import annotations

import contextlib
import os
import re
import time
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from cpjudge.execution.dependencies.local_files import SEARCH_OPTIONS, header_folders
from cpjudge.execution.languages import built_in_languages, families, family_of
from cpjudge.execution.stamps import ABSENT, FOLDER, Stamps, are_unchanged, stamped
from cpjudge.model import Program
from cpjudge.text import as_utf8

FALLBACK_HEADERS = str(Path(__file__).parents[1] / "include")
C_SOURCE = r"[^-].*\.(c|cc|cpp|cxx|c\+\+|C)"
_PLACEHOLDER = r"(-[\w-]+[:=]?)?\{\w+\}[\w./]*"  # Such as `{binary}` or `-Xss{stack_mib}m`.
_INSTALLED = ("/usr/", "/nix/", "/opt/homebrew/", "/Library/", "/Applications/", FALLBACK_HEADERS)
_LIBRARIES = ("testlib.h", "validate.h", "validation.h")


def names_no_file(family: str, words: Iterable[str]) -> bool:
    """Whether each word of a command is one of the family's built-in ones, or plainly no path."""
    usual: set[str] = set()
    for each in built_in_languages():
        if each.family == family:
            usual.update(each.build, each.run, each.flags, (each.compiler, each.interpreter))
    plain = "|".join([_PLACEHOLDER, *families()[family].plain_words])
    return all(word in usual or re.fullmatch(plain, word) for word in words)


def listed_in(rules: bytes, folder: Path) -> list[str]:
    """The prerequisites of rules in make's syntax, from a compiler that ran in `folder`."""
    # A rule is `target: file file`. A backslash joins lines or escapes a space, and `$$` is `$`.
    lines = os.fsdecode(rules).replace("\\\n", " ").splitlines()
    text = " ".join(line.rpartition(": ")[2] for line in lines if ": " in line)
    words = dict.fromkeys(re.findall(r"(?:\\.|[^\s\\])+", text))
    return [str(folder / re.sub(r"\\(.)", r"\1", word).replace("$$", "$")) for word in words]


def earlier_places(listed: Sequence[str], arguments: Sequence[str], folder: Path) -> set[str]:
    """Where a new header would be found in place of a listed one.

    The list does not say how a header was named, so the last three parts of its path are tried.
    """
    names = {tuple(path.split("/")[-count:]) for path in listed for count in (1, 2, 3)}
    places = set()
    for top in {str(folder / each) for each in header_folders(arguments)}:
        for parts in names:
            # Stop at the first part that is no folder, since a new header must change that part.
            place = top
            for part in parts:
                if os.path.isdir(place) and part != os.pardir:
                    place = f"{place}/{part}"
            places.add(place)
    return places


def stamped_if_older(paths: Iterable[str], started_ns: int) -> Stamps | None:
    """Stamp the files; None if one was written since `started_ns`, so under its compiler."""
    stamps = stamped(paths)
    for path, mark in stamps:
        with contextlib.suppress(OSError):
            # A time in the future comes from another clock, and not from a write just now.
            if mark != FOLDER and started_ns < os.stat(path).st_ctime_ns <= time.time_ns():
                return None
    return stamps


def own_stamps(program: Program, root: Path) -> Stamps | None:
    """Stamp the program's files where they lie; None if one is no longer as it was loaded."""
    stamps = stamped(root / name for name, _ in program.files)
    with contextlib.suppress(OSError):
        pairs = [(data, (root / name).read_bytes()) for name, data in program.files]
        if all(loaded == now or loaded == as_utf8(now) for loaded, now in pairs):
            # A file may have changed while it was being read.
            return stamps if are_unchanged(stamps) else None
    return None


def without_own(listed: Stamps, own: Stamps) -> Stamps:
    """`listed` less the program's own files, whose text a build's key already covers."""
    own_paths = {os.path.realpath(path) for path, _ in own}
    own_marks = {mark for _, mark in own}  # Comparing these first saves most calls of `realpath`.
    return frozenset(
        (path, mark)
        for path, mark in listed
        if mark not in own_marks or os.path.realpath(path) not in own_paths
    )


def users_files(stamps: Stamps, tools: Iterable[str]) -> Stamps:
    """The listed files that are not a toolchain's own headers."""
    # A tool at PREFIX/bin/tool has its headers below PREFIX.
    homes = (*_INSTALLED, *(f"{Path(tool).resolve().parent.parent}/" for tool in tools))
    return frozenset(
        (path, mark)
        for path, mark in stamps
        if mark not in (ABSENT, FOLDER) and not (path.startswith(homes) and "/include" in path)
    )


def texts_of(program: Program, others: Stamps) -> dict[str, bytes] | None:
    """All of a program's text by name, but for libraries such as testlib; None if some is gone."""
    try:
        texts = dict(program.files) | {path: Path(path).read_bytes() for path, _ in others}
    except OSError:
        return None
    return {name: text for name, text in texts.items() if os.path.basename(name) not in _LIBRARIES}


def is_list_complete(program: Program, others: Stamps, variables: Iterable[str]) -> bool:
    """Whether neither the build's command nor the source takes in more than the compiler lists."""
    language, family = program.language, family_of(program.language)
    words = [*language.build]
    if "{flags}" in words:
        words += [*language.flags, *language.debug_flags]
    if not family.reads_only_sources:
        words = _without_listed_paths(words)
    # A language of the user's own that lists its files is taken to have a compiler like gcc.
    # `adds_sources` are variables, such as CLASSPATH, that make a compiler read further files.
    if not names_no_file(language.family or "c", words) or {*variables} & {*family.adds_sources}:
        return False
    if not family.unlisted:  # A pattern for source that takes in more, as `__DATE__` does.
        return True
    if (texts := texts_of(program, others)) is None:
        return False
    searched = [*texts.values(), *map(os.fsencode, language.flags)]
    return not any(re.search(family.unlisted.encode(), text) for text in searched)


def _without_listed_paths(command: list[str]) -> list[str]:
    """The words after the first, less sources and places of headers, which the list will show."""
    options = (*SEARCH_OPTIONS, "-include")
    return [
        word
        for before, word in pairwise(command)
        if not (before in options or word.startswith(options) or re.fullmatch(C_SOURCE, word))
    ]
