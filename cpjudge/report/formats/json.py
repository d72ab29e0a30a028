"""A document's data as JSON, after the keys that all commands share."""

from __future__ import annotations

import json
from typing import Any

from cpjudge.report.document import Document


def render(document: Document) -> str:
    return json.dumps(json_of(document)) + "\n"


def json_of(document: Document) -> dict[str, Any]:
    shared: dict[str, Any] = {"format": 1, "ok": document.status == 0}
    if document.conclusion:
        shared |= {"headline": document.conclusion.text, "complete": document.conclusion.complete}
    if document.problem:
        shared["problem"] = document.problem.name
    return shared | document.data()
