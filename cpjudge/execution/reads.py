"""What a build or a run read from the disk, and whether that is still the same."""

from __future__ import annotations

import contextlib
import functools
import os
import re
from collections.abc import Iterable
from pathlib import Path

from cpjudge.execution.launcher import observe
from cpjudge.model import Language, Program

# Each path that was looked at, with its stamp at that moment. An absent path's stamp is empty.
# Where the type is `Reads | None`, None means that they are not known.
Reads = frozenset[tuple[str, str]]
NO_READS: Reads = frozenset()


def stamped(paths: Iterable[str | Path]) -> Reads:
    return frozenset((str(path), observe.stamp(os.fsencode(path))) for path in paths)


def are_unchanged(reads: Iterable[Iterable[str]]) -> bool:
    return all(
        observe.stamp(os.fsencode(path), stamp.startswith(observe.LISTING)) == stamp
        for path, stamp in reads
    )


def of_own_files(program: Program) -> Reads:
    """Reads that the program's digest covers already: its files, while they are as loaded."""
    own: set[tuple[str, str]] = set()
    for name, data in program.files if program.root else ():
        path = os.path.join(program.root or "", name)
        reads = stamped({path, os.path.realpath(path)})
        with contextlib.suppress(OSError):
            # A digest does not cover the right to execute a file.
            if Path(path).read_bytes() == data and not os.access(path, os.X_OK):
                own |= reads if are_unchanged(reads) else set()
    return frozenset(own)


@functools.lru_cache(maxsize=64)  # Most runs of a program read the same, and can share one set.
def from_log(log: bytes, private: tuple[str, ...]) -> Reads | None:
    """The reads in a launcher's log, less those in the judge's `private` folders."""
    fields = os.fsdecode(log).split("\0")
    reads = set()
    for path, stamp in set(zip(fields[::2], fields[1::2], strict=False)):
        if not path:
            return None
        plain = os.path.normpath(path)
        if not plain.startswith(private):
            reads.add((plain if path.startswith(private) else path, stamp))
    return frozenset(reads)


@functools.lru_cache(maxsize=64)
def without(reads: Reads, *owned: Reads) -> Reads:
    own = NO_READS.union(*owned)
    return frozenset(read for read in reads if (os.path.normpath(read[0]), read[1]) not in own)


def from_compiler(
    draft: Path, folder: Path, language: Language, private: tuple[str, ...]
) -> Reads | None:
    """For a build that was not observed: what its compiler, run in `folder`, says that it read."""
    depfile = draft / "program.d"
    fixed = [word for word in language.build[1:] if not re.search(r"\{\w+\}$", word)]
    if not depfile.is_file() or not has_plain_flags([*language.flags, *fixed]):
        return None
    return stamped(path for path in listed_in(depfile, folder) if not path.startswith(private))


def listed_in(depfile: Path, folder: Path) -> list[str]:
    text = os.fsdecode(depfile.read_bytes())
    rule = text.replace("\\\n", " ").partition("\n")[0].rpartition(": ")[2]
    words = re.findall(r"(?:\\.|[^\s\\])+", rule)
    names = (re.sub(r"\\(.)", r"\1", word).replace("$$", "$") for word in words)
    return [str(folder / name) for name in names]


def has_plain_flags(flags: Iterable[str]) -> bool:
    """Whether no flag can name a file, or a folder by a relative path."""
    plain = r"-[DUOgm].*|-[Wf][\w+-]*(=[\w,-]+)?|-I/.*|-(std|-edition)=.*"
    plain += r"|-(pedantic|pipe|pthread|lm|MD|MF|o|s|w)"
    return all(re.fullmatch(plain, flag) for flag in flags)
