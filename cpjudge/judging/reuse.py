"""The one rule for reusing what programs did in an earlier command.

1. Work depends on the builds of its programs.
2. The problem's own programs also depend on the other files in its folder, if they open any.
3. Work is kept only if each program is closed, and names no place outside that folder.

`execution/dependencies/closed.py` says what a closed program is. A program starts in an empty
folder, so it needs an absolute path or its own location to find the problem's.
"""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from cpjudge.execution.builds import Build
from cpjudge.execution.dependencies.build_inputs import texts_of
from cpjudge.execution.stamps import are_unchanged, stamp
from cpjudge.execution.store import SECTIONS, cache_places
from cpjudge.execution.toolchains import is_script, is_shim
from cpjudge.judging.cache import Cache, CacheFile
from cpjudge.model import Program, digest_of
from cpjudge.problems.problem import Problem

# One of the problem's own programs, with its arguments.
Call = tuple[Program, Sequence[str]]

_MOST_FILES = 20_000
# Every way to a file that a closed program is allowed has one of these in its name.
_MAY_OPEN_FILES = rb"(?i)open|file|stream|path|dir|\bfs\b|\binit\b"
# How a program names its own source file, and then any way to learn where it lies.
_OWN_FILE = rb"__file__|argv\s*\[\s*0"
_OWN_LOCATION = _OWN_FILE + rb"|sys\s*\.\s*path|import.*\bpath\b"
# Quoted text that is `~` or starts with `/`, except `/..`, `/dev/std...` and `/dev/null`.
_ABSOLUTE_PATH = rb"""["'`=](~|/(?!\.\.|dev/(?:std|null))[^"'`\n]*)(?=["'`])"""
# Steps up to a parent folder: `..` in a quoted path, and `dirname(...)` or `.parent`.
_DOTS = rb"""(?<=["'`/])\.\.(?=["'`/])"""
_PARENT = rb"\bdirname\s*\(|\.parent\b"


class Reuse:
    """Gives out cache files. Ask for each before the work that goes into it begins."""

    def __init__(self, cache: Cache, problem: Problem) -> None:
        self._cache, self._root = cache, problem.root
        self._folder_digest = functools.cache(functools.partial(_digest_of_folder, problem))

    def file(
        self,
        builds: Mapping[Program, Build],
        calls: Sequence[Call],
        facts: object,
        solution: Program | None = None,
    ) -> CacheFile:
        """The file for the work of these programs, which also depends on `facts`."""
        own = []  # Each of the problem's own programs, with the text that may name paths.
        for program, arguments in calls:
            sources = texts_of(program, builds[program].other_files) or {}
            own.append((program, _text_with_paths(program, sources.values(), arguments)))
        folder_digests = []  # One for each of those programs that may open files.
        for _, text in own:
            if re.search(_MAY_OPEN_FILES, text):
                finds_folder = re.search(_OWN_LOCATION, text) or re.search(_ABSOLUTE_PATH, text)
                folder_digests.append(self._folder_digest(is_whole=bool(finds_folder)))

        def may_keep() -> bool:
            return (
                all(folder_digests)  # An empty one means that the folder could not be stamped.
                and (solution is None or _would_repeat(solution, builds[solution], is_own=False))
                and all(_would_repeat(each, builds[each], is_own=True) for each, _ in own)
                and all(_stays_inside(self._root, each, text) for each, text in own)
            )

        fingerprints = [builds[each].fingerprint for each in [solution, *dict(own)] if each]
        return self._cache.file(digest_of(fingerprints, folder_digests, facts), may_keep)


def _would_repeat(program: Program, build: Build, is_own: bool) -> bool:
    """Whether a later command that has the same build would get the same from it."""
    from cpjudge.execution.dependencies.closed import is_closed

    # A program that the compiler suspects of reading uninitialised memory may differ on each run.
    if not build.is_reusable or re.search(rb"uninitiali[sz]ed", build.log):
        return False
    interpreter = build.tools.get(program.language.interpreter, "")
    # A wrapper script may start anything. A version manager's shim only picks the real tool.
    if is_script(interpreter) and not is_shim(interpreter):
        return False
    texts = texts_of(program, build.other_files)
    # A script may have been edited, and perhaps put back, while it was being judged.
    if texts is None or not are_unchanged(build.own_files | build.other_files):
        return False
    return is_closed(program, texts, is_own)


def _digest_of_folder(problem: Problem, is_whole: bool) -> str:
    """A digest of the stamps of the problem's files; empty if they are too many or unreadable.

    Unless `is_whole`, solutions, cases and hidden files are left out, since those often change.
    """
    root = problem.root
    skipped = {place / name for place in cache_places(root) for name in SECTIONS}  # Our own cache.
    if not is_whole:
        skipped.update(problem.format.case_paths())
        skipped.update(problem.format.solution_path(each.name) for each in problem.solutions)
    left_out = set(map(str, skipped))
    stamps: list[tuple[str, object]] = [("", stamp(root))]
    unseen = [str(root)] if root.is_dir() else []
    try:
        while unseen and len(stamps) <= _MOST_FILES:
            folder = unseen.pop()
            if is_whole:  # This shows a file that came and went.
                stamps.append((folder, os.stat(folder).st_ctime_ns))
            for entry in list(os.scandir(folder)):
                is_hidden = entry.name.startswith((".", "__pycache__")) and not is_whole
                if is_hidden or entry.name == ".git" or entry.path in left_out:
                    continue
                if entry.is_dir():
                    unseen.append(entry.path)
                else:
                    stamps.append((entry.path, stamp(entry.path)))
    except OSError:
        return ""
    return "" if unseen else digest_of(sorted(stamps))


def _text_with_paths(program: Program, sources: Iterable[bytes], arguments: Sequence[str]) -> bytes:
    """The text to search for paths: the source less its includes, and each argument in quotes."""
    defines = [flag for flag in program.language.flags if flag.startswith("-D")]
    quoted = [b'"%s"' % os.fsencode(word) for word in (*arguments, *defines)]
    return b"\n".join([re.sub(rb"#\s*include.*", b"", b"\n".join(sources)), *quoted])


def _stays_inside(root: Path, program: Program, text: bytes) -> bool:
    """Whether no path that the text spells out leaves the folder `root`."""
    for path in map(os.fsdecode, re.findall(_ABSOLUTE_PATH, text)):
        # Text such as "/data.txt" is the end of a path, unless it starts as a real one does.
        is_real = path == "~" or os.path.lexists("/" + path.split("/")[1])
        if is_real and not Path(os.path.normpath(path)).is_relative_to(root):
            return False
    # Every step up in the text is counted, as if all of them were in one path.
    steps_up = len(re.findall(_DOTS, text))
    if not re.search(_OWN_LOCATION, text):
        return not steps_up  # Its paths start from the working folder, which any `..` may leave.
    steps_up += len(re.findall(_PARENT, text))
    # `parents[0]` is one step up.
    steps_up += sum(int(index) + 1 for index in re.findall(rb"parents\[(\d+)", text))
    # `sys.path[0]` is a folder already, so a program that uses it has no such free step.
    if re.search(_OWN_FILE, text) and not re.search(rb"path\s*\[", text):
        steps_up -= 1  # The first step leads from the file to its folder.
    source = (program.root or root) / program.entry
    return source.is_relative_to(root) and steps_up < len(source.relative_to(root).parts)
