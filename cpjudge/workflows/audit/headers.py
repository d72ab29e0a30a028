"""Compiling a C++ solution's system headers once for all of its mutants."""

from __future__ import annotations

import dataclasses
import re

from cpjudge.judging.worker import Worker
from cpjudge.model import Program

# Only the opening includes: after a `#define`, a header could mean something else.
_OPENING = re.compile(
    rb"(?:\s|\xef\xbb\xbf|//[^\n]*|/\*.*?\*/|#\s*pragma\s+GCC[^\n]*|#\s*include\s*<[^>\n]+>)*+",
    re.DOTALL,
)
_INCLUDE = re.compile(rb"//[^\n]*|/\*.*?\*/|(#\s*include\s*<[^>\n]+>)", re.DOTALL)
_NAME = "opening.hpp"
_BUILD = (
    *("{compiler}", "-DONLINE_JUDGE", "{include}", "{flags}", "-pthread"),
    *("-x", "c++-header", "{source}", "-o", f"{{build}}/src/{_NAME}.gch"),
)


def with_precompiled_headers(worker: Worker, program: Program) -> Program:
    """The same program, quicker to build but only on this worker's machine; or else unchanged.

    A compiler that cannot use the precompiled file reads the headers as usual.
    """
    language = program.language
    opening = _OPENING.match(program.text)
    includes = b"\n".join(filter(None, _INCLUDE.findall(opening[0] if opening else b"")))
    # One sandboxed build cannot see another's folder.
    if language.name != "cpp" or not includes or program.sources[1:] or worker.station.site.sandbox:
        return program
    plain = language._replace(build=_BUILD, family="", self_test="")
    header = Program(_NAME, plain, ((_NAME, includes + b"\n"),), (_NAME,), disposable=True)
    build = worker.build(header)
    if build.state != "ready":
        return program
    flags = (*language.flags, "-include", f"{build.folder}/src/{_NAME}")
    return dataclasses.replace(program, language=language._replace(flags=flags))
