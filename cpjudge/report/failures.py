"""What is shown of a failure, by every command and in every format."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from cpjudge.errors import shown_path
from cpjudge.model import Case, Result, Verdict
from cpjudge.problems.problem import Solution
from cpjudge.report.document import Line, Log, Part, Text, Texts, labelled
from cpjudge.report.text import plural
from cpjudge.search.cross_check import Dispute

if TYPE_CHECKING:
    from cpjudge.problems.saving import Saved
    from cpjudge.search.findings import Finding

# Gives the command that runs a solution, or all of them, on the case of this name.
Replay = Callable[[Solution | None, str], str]

_MOST_MESSAGE_LINES = 12
_MOST_SIDES = 6
_TRANSCRIPT_LINES = 24
# The line with which a sanitizer or a language's runtime starts to report a crash.
_CRASH_REPORT = (
    rb"ERROR: \w+Sanitizer|: runtime error: |^Exception in thread \"|^Unhandled Exception"
    rb"|: Assertion .* failed|^terminate called |^panic: |' (\(\d+\) )?panicked at "
    rb"|^(Type|Range|Reference)?Error(?: \[\w+\])?: |^FATAL ERROR: "
)
_COMPILER_ERROR = rb"^(\S.*: (fatal )?)?error\b|: undefined reference"
_EXCEPTION = rb"[\w.]*(Error|Exception)\b"


def evidence(case: Case, result: Result) -> list[Part]:
    """The message, the input, both outputs around their first difference, and the logs."""
    in_answer, in_output = result.difference_at or (None, None)
    # With no CPU time the solution did not run, so the input explains nothing.
    texts = [Text("input", case.input)] if result.cpu_s is not None else []
    # An interactive run's output is in its transcript, which `logs` shows.
    if result.output is not None and not result.transcript:
        if case.answer is not None and result.verdict is not Verdict.AC:
            texts.append(Text("expected", case.answer, in_answer))
        # An empty output is left out only where the failure has another cause, such as a crash.
        if result.output.size or result.verdict is Verdict.WA or not result.verdict.failed:
            label = "start of output" if result.verdict is Verdict.OLE else "output"
            texts.append(Text(label, result.output, in_output))
    message = message_lines(result) if result.verdict.failed else []
    return [*message, Texts(texts), *logs(result)]


def dispute_evidence(case: Case, dispute: Dispute) -> list[Part]:
    """The input, and what each side printed where it parts from another."""
    sides = [
        Text("printed", side.output, side.differs_at, by=", ".join(side.names))
        for side in dispute[:_MOST_SIDES]
    ]
    parts: list[Part] = [Texts([Text("input", case.input), *sides])]
    if more := len(dispute) - len(sides):
        parts.append(f"and {plural(more, 'more output')}")
    return parts


def message_lines(result: Result) -> list[str]:
    return result.message.splitlines()[:_MOST_MESSAGE_LINES]


def logs(result: Result) -> list[Log]:
    """The dialogue with the interactor, and what the compiler or the program said on stderr."""
    found = []
    if result.transcript:
        said = (
            b"%10s: %s\n" % (who.encode(), row)
            for who, text in result.transcript
            for row in text.splitlines()
        )
        found.append(Log("transcript", b"".join(said), most_lines=_TRANSCRIPT_LINES))
    if not (rows := result.stderr.strip(b"\n").splitlines()):
        return found
    if result.verdict is Verdict.CE:
        return [Log("compiler", result.stderr, _first_error(rows), starts_at_cause=True)]
    reports = (at for at, row in enumerate(rows) if re.search(_CRASH_REPORT, row))
    return [*found, Log("stderr", result.stderr, next(reports, None))]


def line_with_cause(result: Result) -> str:
    """The compiler's first error, or the line of stderr that names a crash; else nothing."""
    if result.verdict not in (Verdict.CE, Verdict.RE):
        return ""
    pattern = _COMPILER_ERROR if result.verdict is Verdict.CE else _CRASH_REPORT
    rows = result.stderr.splitlines()
    # In a chain of Python's exceptions, the last is the one that ended the program.
    found = [row for row in rows if re.search(pattern, row)][:1]
    found = found or [row for row in rows if re.match(_EXCEPTION, row)][-1:]
    if found and found[0].endswith(b":"):  # Rust and Mono give the cause on the next line.
        found = rows[rows.index(found[0]) + 1 :] or found
    return found[0].decode(errors="replace").strip() if found else ""


def saved_line(saved: Saved) -> Line:
    return labelled("saved as" if saved.is_new else "already in", shown_path(saved.path))


def keep_lines(find: Finding, add_command: Callable[[Finding], str]) -> list[Line]:
    """How to keep an input that was not saved because it may be invalid."""
    is_held_back = find.may_be_invalid and find.is_worth_keeping and not find.saved
    command = add_command(find) if is_held_back else ""
    return [labelled("if it is valid, keep it", command)] if command else []


def _first_error(rows: Sequence[bytes]) -> int:
    """Where a compiler's log should start, so that warnings do not push its error out of view."""
    errors = (at for at, row in enumerate(rows) if re.search(_COMPILER_ERROR, row))
    first = next(errors, 0)
    if not any(b"warning" in row for row in rows[:first]):
        return 0
    # An error in a library's template is explained by the lines above it, which are not indented.
    while first and not rows[first - 1].startswith(b" ") and b"warning" not in rows[first - 1]:
        first -= 1
    return first
