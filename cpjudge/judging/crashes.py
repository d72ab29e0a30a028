"""Finding, in a sanitizer's report, what went wrong and on which of the user's own lines."""

from __future__ import annotations

import itertools
import os
import re

from cpjudge.judging.verdicts import SIGNAL_HINTS
from cpjudge.model import Program

_REPORT = re.compile(
    rb"^.*: runtime error: (?P<undefined>.*)"
    rb"|ERROR: AddressSanitizer: (?:attempting )?(?P<kind>\S+)",
    re.MULTILINE,
)
# The place of a runtime error, or of a frame. A frame's function comes first, and may have spaces.
_PLACE = re.compile(
    rb"^(.+?):(\d+):\d+: runtime error: |^ *#\d+ 0x\w+ in (.+?):(\d+)(?::\d+)?$", re.MULTILINE
)
_LONGEST_TEXT = 150


def crash_site(stderr: bytes, program: Program) -> str:
    """Such as `a.cpp:7: heap-buffer-overflow`, and that line below it. Empty if it is unknown."""
    if not (report := _REPORT.search(stderr)):
        return ""
    what = (report["undefined"] or report["kind"]).decode(errors="replace")
    what = SIGNAL_HINTS.get(f"SIG{what}", what)[:_LONGEST_TEXT]
    places = [
        (os.fsdecode(found[1] or found[3]), int(found[2] or found[4]))
        for found in _PLACE.finditer(stderr, stderr.rfind(b"\n", 0, report.start()) + 1)
    ]
    # The innermost frame in a source. A header may be a library, whose caller is at fault.
    for (place, number), name in itertools.product(places, program.sources):
        base, lines = os.path.basename(name), dict(program.files)[name].splitlines()
        if re.search(rf"(^|[ /]){re.escape(base)}$", place) and 0 < number <= len(lines):
            code = " ".join(lines[number - 1].decode(errors="replace").split())[:_LONGEST_TEXT]
            return f"{base}:{number}: {what}\n{number} | {code}"
    return ""
