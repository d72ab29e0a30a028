"""Testing each language's toolchain on a small program."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import RefereeError
from cpjudge.execution.builds import self_test_program
from cpjudge.execution.toolchains import MissingToolError
from cpjudge.judging.worker import Worker
from cpjudge.model import Case, Language, Limits, Verdict
from cpjudge.search.context import Context

_LIMITS = Limits(time_s=30, memory_mib=1024)


class LanguageCheck(NamedTuple):
    language: Language
    state: Literal["ok", "untested", "missing", "broken"]
    version: str = ""
    message: str = ""
    log: bytes = b""


def check_languages(context: Context, languages: Sequence[Language]) -> list[LanguageCheck]:
    return context.map("testing", _check, languages)


def _check(worker: Worker, language: Language) -> LanguageCheck:
    try:
        worker.executor.machine.builder.toolchain(language)  # Called only to see whether it raises.
    except MissingToolError as error:
        return LanguageCheck(language, "missing", message=str(error))
    version = _version(worker, language)
    if not language.self_test:
        return LanguageCheck(language, "untested", version, "it has no self_test")
    case = Case("self-test", Blob(b"20 22\n"), Blob(b"42\n"))
    result = worker.judge(case.job(self_test_program(language), _LIMITS))
    if result.verdict is Verdict.AC:
        return LanguageCheck(language, "ok", version)
    message = f"its self-test got {result.verdict}: {result.message}"
    return LanguageCheck(language, "broken", version, message, result.stderr)


def _version(worker: Worker, language: Language) -> str:
    """The first line with a version number that the language's version command prints."""
    if not language.version:
        return ""
    # The command is run as an empty program, in a language whose run command it is.
    asking = language._replace(build=(), run=language.version, family="", self_test="")
    try:
        run = worker.execute(self_test_program(asking), (), Blob(), _LIMITS, "version command")
    except RefereeError:
        return ""
    lines = (run.stdout.slice(0, 4096) + run.stderr).decode(errors="replace").splitlines()
    return next((line.removeprefix("info: ") for line in lines if re.search(r"\d\.?\d", line)), "")
