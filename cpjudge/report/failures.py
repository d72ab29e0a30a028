"""What went wrong, in enough detail to fix it."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from cpjudge.blob import Blob
from cpjudge.commands.run import RunOutcome
from cpjudge.model import Case, Problem, Result, Solution, Verdict
from cpjudge.problems.units import MAX_SECONDS
from cpjudge.report.text import (
    WIDTH,
    Style,
    columns,
    excerpt,
    plural,
    safe,
    seconds,
    shorten,
    wrapped,
)
from cpjudge.search.answers import Dispute
from cpjudge.search.expectations import SolutionOutcome

if TYPE_CHECKING:
    from cpjudge.search.findings import Finding

_STDERR_LINES = 12
_REPORT_LINES = 24
_REPORT_START = (
    rb"ERROR: \w+Sanitizer|: runtime error: |^Exception in thread \"|^Unhandled Exception"
    rb"|: Assertion .* failed|^terminate called |^panic: |' (\(\d+\) )?panicked at "
    rb"|^(Type|Range|Reference)?Error(?: \[\w+\])?: |^FATAL ERROR: "
)
_COMPILER_ERROR = rb"^(\S.*: (fatal )?)?error\b|: undefined reference"
_TRANSCRIPT_LINES = 24
_LONGEST_LINE = 200
_FEW_LINES = 5
_MOST_UNCHECKED = 10
_SMALL_INPUT_BYTES = 200
_GAP = 2  # Between texts that stand side by side.
MOST_SIDES = 6  # Of a dispute.


class Detail(NamedTuple):
    """What showing a failure needs from outside."""

    style: Style
    keep: Callable[[Blob, str], str]  # Saves a text that was cut, by its label; returns the path.
    replay: Callable[[Solution | None, str], str]  # The command for one case, by its name.
    add: Callable[[Finding], str]  # The command that keeps a find as a case; it may be empty.
    most_cases: int = 2  # For each solution.
    most_lines: int = 8
    width: int = WIDTH - 4
    most_log_lines: int = 0  # Of stderr or a transcript. By default it follows from their kind.
    every_case: bool = False  # Show each one that ran, whatever its verdict.

    def in_full(self) -> Detail:
        return self._replace(most_lines=100, width=2000, every_case=True)


class Text(NamedTuple):
    label: str
    blob: Blob
    offset: int | None = None  # Of its first difference.


def failure_blocks(outcome: RunOutcome, detail: Detail) -> list[str]:
    """The unexpected failures. A dispute or a JE that many solutions share is shown once."""
    cases = {case.name: case for case in outcome.cases}
    blocks = [
        _dispute(cases[name], dispute, detail)
        for name, dispute in list(outcome.disputes.items())[: detail.most_cases]
    ]
    if (more := len(outcome.disputes) - detail.most_cases) > 0:
        blocks.append(f"{plural(more, 'more case')} in dispute; --grid lists them.")
    judge_errors: set[str] = set()
    for judged in outcome.solutions:
        if judged.shortfall:
            blocks.append(wrapped(f"{safe(judged.name)}: {safe(judged.shortfall)}."))
        surprises = []
        for result in judged.surprises:
            if result.verdict is not Verdict.DISPUTED and result.message not in judge_errors:
                surprises.append(result)
            if result.verdict is Verdict.JE:
                judge_errors.add(result.message)
        surprises = surprises[: 1 if judged.verdict is Verdict.CE else None]
        shown = worth_showing(surprises, cases, detail.most_cases)
        if detail.every_case:
            shown = [r for r in judged.results if r.cpu_s is not None or r in surprises]
        blocks += [_block(judged, cases[r.case], r, outcome, detail) for r in shown]
        if rest := Counter(r.verdict for r in surprises) - Counter(r.verdict for r in shown):
            tally = ", ".join(f"{count} {verdict}" for verdict, count in rest.items())
            blocks[-1] += "\n" + wrapped(
                f"{safe(judged.name)} also has {tally}; `judge run -v` shows them."
            )
    return blocks


def unchecked_blocks(outcome: RunOutcome, detail: Detail) -> list[str]:
    """The outputs that nothing could check, so that a person can."""
    cases = {case.name: case for case in outcome.cases}
    unchecked = [
        (judged, result._replace(stderr=b""))  # A cached result would have none to show.
        for judged in outcome.solutions
        for result in judged.results
        if result.verdict is Verdict.UNCHECKED and not detail.every_case
    ]
    blocks = [_block(j, cases[r.case], r, outcome, detail) for j, r in unchecked[:_MOST_UNCHECKED]]
    if more := len(unchecked) - len(blocks):
        blocks.append(f"{plural(more, 'more output')} had no answer; -v shows them.")
    return blocks


def notes(outcome: RunOutcome, style: Style) -> list[str]:
    """One line for each expected failure, and for anything that was not fully checked."""
    lines = [line for judged in outcome.solutions if (line := _note(judged))]
    lines += [wrapped(safe(f"{name}: skipped: {reason}")) for name, reason in outcome.left_out]
    agreed = {
        result.case
        for judged in outcome.solutions
        for result in judged.results
        if result.cross_checked
    }
    if agreed:
        lines.append(f"{plural(len(agreed), 'case')} had no answer; solutions were cross-checked.")
    if any(result.cached for judged in outcome.solutions for result in judged.results):
        lines.append(style.paint("* has cached results; --no-cache runs everything again.", "dim"))
    return lines


def evidence(case: Case, result: Result, detail: Detail) -> list[str]:
    """The input, both outputs around their first difference, the dialogue and stderr."""
    in_answer, in_output = result.difference_at or (None, None)
    texts = [Text("input", case.input)] if result.cpu_s is not None else []
    if result.output is not None and not result.transcript:
        if case.answer is not None and result.verdict is not Verdict.AC:
            texts.append(Text("expected", case.answer, in_answer))
        if result.output.size or result.verdict is Verdict.WA or not result.verdict.failed:
            label = "start of output" if result.verdict is Verdict.OLE else "output"
            texts.append(Text(label, result.output, in_output))
    lines: list[str] = []
    while texts and not (together := _side_by_side(texts, detail)):
        label, blob, offset = texts.pop(0)
        lines += section(label, blob, detail, offset)
    lines += together if texts else []
    lines += transcript_lines(result, detail.most_log_lines) if result.transcript else []
    return lines + stderr_lines(result, detail)


def keep_command(find: Finding, detail: Detail) -> str:
    """For an input that was not saved because it may be invalid; else nothing."""
    return (
        detail.add(find) if find.may_be_invalid and find.is_worth_keeping and not find.saved else ""
    )


def keep_lines(find: Finding, detail: Detail) -> list[str]:
    command = keep_command(find, detail)
    return [f"  if it is valid, keep it: {safe(command)}"] if command else []


def dispute_lines(case: Case, dispute: Dispute, detail: Detail) -> list[str]:
    """The input, and what each side printed where it parts from another."""
    lines = section("input", case.input, detail)
    for group in dispute[:MOST_SIDES]:
        lines.append(wrapped(safe(", ".join(group.names)), "  "))
        lines += section("printed", group.output, detail, group.differs_at)
    if len(dispute) > MOST_SIDES:
        lines.append(f"  and {plural(len(dispute) - MOST_SIDES, 'more output')}")
    return lines


def section(label: str, blob: Blob, detail: Detail, offset: int | None = None) -> list[str]:
    part = excerpt(blob, offset, detail.most_lines, detail.width)
    if not part.lines:
        return [f"  {label}: (empty)"]
    facts = [f"from line {part.first_line}"] if part.first_line > 1 else []
    if part.is_cut:
        path = detail.keep(blob, label.split()[-1])
        extent = "more" if label.startswith("start") else "whole"
        facts.append(f"cut; {extent} in {safe(path)}" if path else "cut")
    lines = [f"  {label}{' (' + ', '.join(facts) + ')' if facts else ''}:"]
    for index, line in enumerate(part.lines):
        is_marked = index == part.marked and len(part.lines) > 1
        lines.append(detail.style.paint(f"  > {line}", "bold") if is_marked else f"    {line}")
    return lines


def _side_by_side(texts: Sequence[Text], detail: Detail) -> list[str]:
    """Nothing, unless there are several and they fit."""
    parts = [excerpt(text.blob, text.offset, detail.most_lines, detail.width) for text in texts]
    # The lines that differ stand level, though one text may start later than the other.
    level = max(part.marked or 0 for part in parts)
    table = []
    for text, part in zip(texts, parts, strict=True):
        facts = [f"from line {part.first_line}"] * (part.first_line > 1) + ["cut"] * part.is_cut
        label = f"{text.label} ({', '.join(facts)}):" if facts else f"{text.label}:"
        marked = part.marked if any(len(each.lines) > 1 for each in parts[-2:]) else None
        rows = [f"{'>' if at == marked else ' '} {line}" for at, line in enumerate(part.lines)]
        above = [""] * (0 if part.marked is None else level - part.marked)
        table.append([label, *above, *rows] if rows else [f"{label} (empty)"])
    widths = [max(map(columns, cells)) + _GAP for cells in table]
    if len(texts) < 2 or sum(widths) > WIDTH:
        return []
    lines = []
    for row in itertools.zip_longest(*table, fillvalue=""):
        line = "  "
        for cell, width in zip(row, widths, strict=True):
            line += detail.style.paint(cell, "bold") if cell.startswith(">") else cell
            line += " " * (width - columns(cell))
        lines.append(line.rstrip())
    cut = (text for text, part in zip(texts, parts, strict=True) if part.is_cut)
    if paths := [path for text in cut if (path := detail.keep(text.blob, text.label.split()[-1]))]:
        lines.append(wrapped(f"whole: {safe(' '.join(paths))}", "  ", " " * len("  whole: ")))
    return lines


def stderr_lines(result: Result, detail: Detail) -> list[str]:
    """The end of stderr; or the start of a long report, where that is what names the cause."""
    stderr, label = result.stderr, "compiler" if result.verdict is Verdict.CE else "stderr"
    rows = stderr.expandtabs(4).strip(b"\n").splitlines()
    most = detail.most_log_lines or max(_STDERR_LINES, detail.most_lines)
    longest = detail.width if most < _FEW_LINES else max(_LONGEST_LINE, detail.width)
    reports = (index for index, row in enumerate(rows[:-most]) if re.search(_REPORT_START, row))
    start = _first_error(rows) if label == "compiler" else next(reports, None)
    report_lines = detail.most_log_lines or max(most, _REPORT_LINES)
    shown = rows[-most:] if start is None else rows[start : start + report_lines]
    if len(shown) < len(rows) or any(len(row) > longest for row in shown):
        path = detail.keep(Blob(stderr), label)
        label += f" (cut; more in {safe(path)})" if path else " (cut)"
    lines = [f"    {shorten(safe(row), longest)}" for row in shown]
    return [f"  {label}:", *lines] if lines else []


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


def transcript_lines(result: Result, most: int = 0) -> list[str]:
    most = most or _TRANSCRIPT_LINES
    said = [(who, row) for who, text in result.transcript for row in text.splitlines()]
    lines = [f"    {who:>10}: {shorten(safe(row), 62)}" for who, row in said[-most:]]
    return [f"  transcript{' (its end)' if len(said) > len(lines) else ''}:", *lines]


def message_lines(message: str) -> list[str]:
    return [wrapped(safe(line), "  ") for line in message.splitlines()[:_STDERR_LINES]]


def worth_showing(results: Sequence[Result], cases: Mapping[str, Case], most: int) -> list[Result]:
    """The first of each verdict, and then the smallest inputs; in case order."""
    if most == 1 and results:  # It has the solution's verdict, and an input that can be read.
        alike = [result for result in results if result.verdict is results[0].verdict]
        return [min(alike, key=lambda r: max(cases[r.case].input.size, _SMALL_INPUT_BYTES))]
    firsts = {result.verdict: result for result in reversed(results)}.values()
    chosen = {result.case for result in firsts}
    for result in sorted(results, key=lambda result: cases[result.case].input.size):
        if len(chosen) < most and result.verdict is not Verdict.JE:
            chosen.add(result.case)
    return [result for result in results if result.case in chosen]


def _block(
    judged: SolutionOutcome, case: Case, result: Result, outcome: RunOutcome, detail: Detail
) -> str:
    title = f"{detail.style.paint(safe(judged.name), 'bold')}: "
    title += detail.style.verdict(result.verdict, judged.permits(result))
    lines = evidence(case, result, detail)
    if result.verdict is Verdict.CE:
        return "\n".join([title, *message_lines(result.message), *lines])
    title += f" on {safe(case.name)}"
    if not result.verdict.failed:
        return "\n".join([f"{title}, {seconds(result.cpu_s or 0)}", *lines])
    known = (each.name for each in outcome.problem.solutions if each.reference_up_to is not None)
    answerer = case.answered_by
    if (
        result.verdict is Verdict.WA
        and answerer
        and answerer.name not in known
        and not result.cross_checked
    ):
        lines.append(f"  The answer is what {safe(answerer.name)} printed.")
    if (
        result.verdict is Verdict.WA
        and case.input_from == "generator"
        and case.has_written_answer
        and len(outcome.solutions) == 1
    ):
        lines.append("  If the spec or the generator has changed, the written answer may not fit.")
    lines.append(f"  replay: {safe(detail.replay(judged.solution, case.name))}")
    lines += real_time_hint(result, outcome.problem)
    return "\n".join([title, *message_lines(result.message), *lines])


def real_time_hint(result: Result, problem: Problem) -> list[str]:
    """For a TLE that was cut short. Two sides that wait for each other would never end."""
    is_stuck = result.stopped == "idle" and problem.rules.interactor
    if result.verdict is not Verdict.TLE or not result.stopped or is_stuck:
        return []
    longer_s = min(max(10, 10 * problem.limits.time_s), MAX_SECONDS)
    return [f"  To learn how long it really takes, add --time-limit {longer_s:g}"]


def _dispute(case: Case, dispute: Dispute, detail: Detail) -> str:
    lines = [
        f"{detail.style.verdict(Verdict.DISPUTED)} on {safe(case.name)}",
        "  No answer is known, and the outputs differ. Add the answer, or a reference.",
        *dispute_lines(case, dispute, detail),
    ]
    return "\n".join([*lines, f"  replay: {safe(detail.replay(None, case.name))}"])


def _note(judged: SolutionOutcome) -> str:
    if not judged.as_expected:
        return ""
    name = safe(judged.name)
    if judged.verdict is Verdict.SKIPPED:
        return f"{name}: skipped: {safe(judged.reason)}"
    if first := judged.first_failure:
        where = "" if first.verdict is Verdict.CE else f" on {safe(first.case)}"
        line = f"{name}: {first.verdict}{where}, as expected"
        whole = f"{line} ({safe(first.message)})"
        # The time or memory in the table may be well inside the limit, so these need a reason.
        if first.verdict is Verdict.MLE or first.stopped in ("idle", "wall"):
            return wrapped(whole)
        return whole if len(whole) <= WIDTH else shorten(line, WIDTH)
    unchecked = sum(result.verdict is Verdict.UNCHECKED for result in judged.results)
    return f"{name}: {plural(unchecked, 'case')} UNCHECKED, for lack of an answer" * bool(unchecked)
