"""Failures in a few lines each, for the end of a report whose cards do not fit the screen."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cpjudge.model import Case, Result, Verdict
from cpjudge.report import document as doc
from cpjudge.report import failures
from cpjudge.report.text import WIDTH, columns, safe, shorten

_LEAST_CAUSE_WIDTH = 12


class Recap(NamedTuple):
    name: str  # Of the solution, or of those in a dispute.
    result: Result
    case: Case | None = None  # If there is an input to show.
    where: str = ""  # Follows the verdict, as in ` on edges/1`.
    commands: Sequence[doc.Line] = ()


def recap_forms(recaps: Sequence[Recap]) -> Iterator[doc.Notes]:
    """Ever shorter ways to list the failures, down to a few names for each verdict."""
    heading = doc.Span("In short (the evidence is above):", "bold")
    for with_input in (True, False):
        yield doc.Notes([heading, *(line for r in recaps for line in _in_brief(r, with_input))])
    yield doc.Notes([heading, *_with_each_remedy_once(recaps)])
    yield doc.Notes([heading, *map(_in_one_row, recaps)])
    names: dict[Verdict, list[str]] = {}
    for each in recaps:
        names.setdefault(each.result.verdict, []).append(each.name)
    most = max(map(len, names.values()))
    while most:
        yield doc.Notes([heading, *(_by_name(v, own, most) for v, own in names.items())])
        most = most * 3 // 4


def _in_brief(recap: Recap, with_input: bool) -> Iterator[doc.Line]:
    """The verdict, its cause with any remedy, the input if it fits one row, and the commands."""
    title, (cause, *rest) = _title(recap), _causes(recap.result)
    if columns(f"{_plain(title)}: {cause}") <= WIDTH:
        yield [*title, f": {cause}" if cause else ""]
    else:
        yield title
        yield f"  {shorten(safe(cause), 2 * WIDTH - 20)}"
    yield from (f"  {line}" for line in rest)
    if with_input and recap.case and 0 < recap.case.input.size < WIDTH:
        line = f"  input: {safe(recap.case.input.read().rstrip())}"
        if columns(line) <= WIDTH:
            yield [line]
    yield from (["  ", *line] if isinstance(line, list) else line for line in recap.commands)


def _with_each_remedy_once(recaps: Sequence[Recap]) -> Iterator[doc.Line]:
    shown = []
    for recap in recaps:
        yield _in_one_row(recap)
        if (remedy := _causes(recap.result)[1:]) not in shown:
            shown.append(remedy)
            yield from (f"  {line}" for line in remedy)


def _in_one_row(recap: Recap) -> doc.Line:
    title, cause = _title(recap), safe(_causes(recap.result)[0])
    room = WIDTH - columns(f"{_plain(title)}: ")
    return [*title, f": {shorten(cause, room)}"] if cause and room >= _LEAST_CAUSE_WIDTH else title


def _by_name(verdict: Verdict, names: Sequence[str], most: int) -> str:
    more = f", and {len(names) - most} more" if len(names) > most else ""
    return f"{verdict}: {', '.join(names[:most])}{more}"


def _title(recap: Recap) -> list[doc.Cell]:
    return [doc.Span(recap.name, "bold"), ": ", doc.verdict_span(recap.result.verdict), recap.where]


def _plain(cells: Sequence[doc.Cell]) -> str:
    return safe("".join(doc.as_span(cell).text for cell in cells))


def _causes(result: Result) -> list[str]:
    """The line that says most of why it failed, and the message's end, which may be a remedy."""
    first, *rest = failures.message_lines(result) or [""]
    return [failures.line_with_cause(result) or first, *rest[-2:]]
