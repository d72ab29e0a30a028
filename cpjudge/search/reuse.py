"""The one rule for reusing what programs did in an earlier command.

1. Work depends on the builds of its programs.
2. The problem's own programs also depend on the other files in its folder, if they open any.
3. Work is kept only if each program is closed, and names no place outside that folder.
"""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from cpjudge.execution.build_inputs import texts_of
from cpjudge.execution.builds import Build
from cpjudge.execution.stamps import are_unchanged, stamp
from cpjudge.execution.store import SECTIONS, cache_places
from cpjudge.execution.toolchains import is_script, is_shim
from cpjudge.judging.cache import CacheFile
from cpjudge.model import Program, digest_of
from cpjudge.search.context import Context

# One of the problem's own programs, with its arguments.
Call = tuple[Program, Sequence[str]]

_MOST_FILES = 20_000
# Every way to a file that a closed program is allowed has one of these in its name.
_MAY_OPEN_FILES = rb"(?i)open|file|stream|path|dir|\bfs\b|\binit\b"
_FINDS_ITSELF = rb"__file__|argv\s*\[\s*0|sys\s*\.\s*path|import.*\bpath\b"
_ABSOLUTE_PATH = rb"""["'`=](~|/(?!\.\.|dev/(?:std|null))[^"'`\n]*)(?=["'`])"""
_GOES_UP = rb"""(?<=["'`/])\.\.(?=["'`/])"""
_GOES_UP_FROM_ITSELF = rb"\bdirname\s*\(|\.parent\b"


class Reuse:
    """Gives out cache files. Ask for each before the work that goes into it begins."""

    def __init__(self, context: Context) -> None:
        self._cache, self._problem = context.cache, context.problem
        self._folder_digest = functools.cache(self._digest_folder)

    def file(
        self,
        builds: Mapping[Program, Build],
        calls: Sequence[Call],
        facts: object,
        solution: Program | None = None,
    ) -> CacheFile:
        """The file for the work of these programs, which also depends on `facts`."""
        programs = [*filter(None, [solution]), *(program for program, _ in calls)]
        texts = (_text_of(call, builds[call[0]]) for call in calls)
        readers = (text for text in texts if re.search(_MAY_OPEN_FILES, text))
        folders = [self._folder_digest(_names_a_place(text)) for text in readers]

        def may_keep() -> bool:
            return (
                all(folders)
                and all(_is_closed(each, builds[each], each is not solution) for each in programs)
                and all(self._stays_inside(call, builds[call[0]]) for call in calls)
            )

        fingerprints = [builds[program].fingerprint for program in programs]
        return self._cache.file(digest_of(fingerprints, folders, facts), may_keep)

    def _digest_folder(self, is_whole: bool) -> str:
        """Changes with any file in the problem's folder. It is empty if there are too many.

        Unless `is_whole`, solutions, cases and hidden files are left out, since those often change.
        """
        problem, root = self._problem, self._problem.root
        skipped = {place / name for place in cache_places(root) for name in SECTIONS}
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
                with os.scandir(folder) as entries:
                    for entry in entries:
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

    def _stays_inside(self, call: Call, build: Build) -> bool:
        """Whether no path that the program spells out, or is given, leaves the problem's folder."""
        program, text, root = call[0], _text_of(call, build), self._problem.root
        for path in map(os.fsdecode, re.findall(_ABSOLUTE_PATH, text)):
            # Text such as "/data.txt" is the end of a path, unless it starts as a real one does.
            is_real = path == "~" or os.path.lexists("/" + path.split("/")[1])
            if is_real and not Path(os.path.normpath(path)).is_relative_to(root):
                return False
        steps = len(re.findall(_GOES_UP, text))
        if not re.search(_FINDS_ITSELF, text):
            return not steps
        steps += len(re.findall(_GOES_UP_FROM_ITSELF, text))
        steps += sum(int(index) + 1 for index in re.findall(rb"parents\[(\d+)", text))
        if re.search(rb"__file__|argv\s*\[\s*0", text) and not re.search(rb"path\s*\[", text):
            steps -= 1  # The first step leads from the file to its folder.
        source = (program.root or root) / program.entry
        return source.is_relative_to(root) and steps < len(source.relative_to(root).parts)


def _text_of(call: Call, build: Build) -> bytes:
    """Its source, less the names of headers, with its flags and its arguments as strings."""
    program, arguments = call
    try:
        source = b"\n".join(texts_of(program, build.other_files).values())
    except OSError:
        source = b'"/"'
    defines = [flag for flag in program.language.flags if flag.startswith("-D")]
    words = (b'"%s"' % os.fsencode(word) for word in (*arguments, *defines))
    return b"\n".join([re.sub(rb"#\s*include.*", b"", source), *words])


def _names_a_place(text: bytes) -> bool:
    """Whether it can find the problem's folder. A program starts in an empty folder elsewhere."""
    return bool(re.search(_FINDS_ITSELF, text) or re.search(_ABSOLUTE_PATH, text))


def _is_closed(program: Program, build: Build, is_own: bool) -> bool:
    from cpjudge.execution.closed import is_closed

    if not build.is_reusable or re.search(rb"uninitiali[sz]ed", build.log):
        return False
    interpreter = build.tools.get(program.language.interpreter, "")
    if is_script(interpreter) and not is_shim(interpreter):
        return False
    try:
        texts = texts_of(program, build.other_files)
    except OSError:
        return False
    # A script may have been edited, and perhaps put back, while it was being judged.
    return are_unchanged(build.own_files | build.other_files) and is_closed(program, texts, is_own)
