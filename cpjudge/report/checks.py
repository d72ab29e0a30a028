"""A document's tests, as a CI system counts them. One fails exactly where the command would."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from cpjudge.model import Result, Verdict
from cpjudge.report.document import Card


class Check(NamedTuple):
    name: str
    state: Literal["passed", "failure", "error", "skipped"] = "passed"
    verdict: str = ""
    message: str = ""
    time_s: float = 0.0
    card: Card | None = None


class Suite(NamedTuple):
    name: str
    checks: Sequence[Check]
    properties: Sequence[tuple[str, str]] = ()


def failed_check(name: str, result: Result, card: Card) -> Check:
    """An `error` if the judge was at fault, else a `failure`."""
    message = f"{result.verdict}: {result.message}"
    check = Check(name, "failure", result.verdict, message, result.cpu_s or 0, card)
    return check._replace(state="error") if result.verdict is Verdict.JE else check
