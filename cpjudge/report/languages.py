"""The document of the languages' self-tests."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from cpjudge.commands.languages import LanguageCheck
from cpjudge.report.document import Cell, Document, Line, Look, Notes, Section, Span, Table
from cpjudge.report.text import safe, shorten

_LOOKS: dict[str, Look] = {"ok": "green", "untested": "yellow", "missing": "dim", "broken": "red"}
_LOG_LINES = 10
_LONGEST_VERSION = 44


def describe_languages(checks: Sequence[LanguageCheck], ok: bool) -> Document:
    rows: list[list[Cell]] = []
    notes: list[Line] = []
    data: list[dict[str, Any]] = []
    for check in checks:
        name, extensions = check.language.name, check.language.extensions
        state, version = check.state, shorten(check.version, _LONGEST_VERSION)
        rows.append([name, " ".join(extensions[:2]), Span(state, _LOOKS[state]), version])
        if check.message:
            notes.append([f"{name}: {check.message}"])
            notes += [[f"    {safe(line)}"] for line in check.log.splitlines()[:_LOG_LINES]]
        facts = {"state": state, "version": check.version, "message": check.message}
        data.append({"name": name, "extensions": extensions, **facts})
    section = Section([Table(["language", "files", "state", "version"], rows), Notes(notes)])
    return Document("languages", 0 if ok else 1, [section], lambda: {"languages": data})
