"""Which files one of the problem's own programs can reach, judged from the paths in its text.

It starts in an empty folder, so it needs an absolute path or its own location to find anything.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from cpjudge.model import Program

# Every way to a file that a closed program is allowed has one of these in its name.
_MAY_OPEN_FILES = rb"(?i)open|file|stream|path|dir|\bfs\b|\binit\b"
_OWN_FILE = rb"__file__|argv\s*\[\s*0"
_OWN_LOCATION = _OWN_FILE + rb"|sys\s*\.\s*path|import.*\bpath\b"
_ABSOLUTE_PATH = rb"""["'`=](~|/(?!\.\.|dev/(?:std|null))[^"'`\n]*)(?=["'`])"""
_DOTS = rb"""(?<=["'`/])\.\.(?=["'`/])"""
_PARENT = rb"\bdirname\s*\(|\.parent\b"


def text_with_paths(program: Program, sources: Iterable[bytes], arguments: Sequence[str]) -> bytes:
    """What the functions below read: the source less its includes, and each argument in quotes."""
    defines = [flag for flag in program.language.flags if flag.startswith("-D")]
    quoted = [b'"%s"' % os.fsencode(word) for word in (*arguments, *defines)]
    return b"\n".join([re.sub(rb"#\s*include.*", b"", b"\n".join(sources)), *quoted])


def may_open_files(text: bytes) -> bool:
    return bool(re.search(_MAY_OPEN_FILES, text))


def can_find_the_problem(text: bytes) -> bool:
    return bool(re.search(_OWN_LOCATION, text) or re.search(_ABSOLUTE_PATH, text))


def stays_inside(root: Path, program: Program, text: bytes) -> bool:
    """Whether no path that the text spells out leaves the folder `root`."""
    for path in map(os.fsdecode, re.findall(_ABSOLUTE_PATH, text)):
        # Text such as "/data.txt" is the end of a path, unless it starts as a real one does.
        is_real = path == "~" or os.path.lexists("/" + path.split("/")[1])
        if is_real and not Path(os.path.normpath(path)).is_relative_to(root):
            return False
    steps_up = len(re.findall(_DOTS, text))
    if not re.search(_OWN_LOCATION, text):
        return not steps_up
    steps_up += len(re.findall(_PARENT, text))
    steps_up += sum(int(index) + 1 for index in re.findall(rb"parents\[(\d+)", text))
    if re.search(_OWN_FILE, text) and not re.search(rb"path\s*\[", text):
        steps_up -= 1  # The first step leads from the file to its folder.
    source = (program.root or root) / program.entry
    return source.is_relative_to(root) and steps_up < len(source.relative_to(root).parts)
