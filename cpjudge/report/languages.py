"""The languages' self-tests as text and as JSON."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from cpjudge.commands.languages import LanguageCheck
from cpjudge.report.tables import prose, table
from cpjudge.report.text import Style, safe, shorten

_COLOURS = {"ok": "green", "untested": "yellow", "missing": "dim", "broken": "red"}
_LOG_LINES = 10


def languages_text(checks: Sequence[LanguageCheck], style: Style) -> str:
    rows = [
        [
            safe(check.language.name),
            safe(" ".join(check.language.extensions[:2])),
            style.paint(check.state, _COLOURS[check.state]),
            shorten(safe(check.version), 44),
        ]
        for check in checks
    ]
    notes = []
    for check in (check for check in checks if check.message):
        notes.append(safe(f"{check.language.name}: {check.message}"))
        notes += [f"    {safe(line)}" for line in check.log.splitlines()[:_LOG_LINES]]
    listing = table(["language", "files", "state", "version"], rows, "llll", style)
    return "\n\n".join(filter(None, [listing, prose("\n".join(notes), style)]))


def languages_document(checks: Sequence[LanguageCheck], ok: bool) -> dict[str, Any]:
    languages = [
        {
            "name": check.language.name,
            "extensions": check.language.extensions,
            "state": check.state,
            "version": check.version,
            "message": check.message,
        }
        for check in checks
    ]
    return {"format": 1, "ok": ok, "languages": languages}
