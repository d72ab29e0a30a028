"""What went wrong, in enough detail to fix it."""

from __future__ import annotations

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.judging.compare import compare
from cpjudge.model import Case, Comparison, Result, Solution, Verdict
from cpjudge.report.text import WIDTH, Style, excerpt, plural, safe, shorten
from cpjudge.workflows.answers import Camp
from cpjudge.workflows.run import RunOutcome, SolutionOutcome

_STDERR_LINES = 12
_REPORT_LINES = 24
_REPORT_START = (
    rb"ERROR: \w+Sanitizer|: runtime error: |^Exception in thread \"|^Unhandled Exception"
    rb"|^panic: |' (\(\d+\) )?panicked at "
    rb"|^(Type|Range|Reference)?Error(?: \[\w+\])?: |^FATAL ERROR: "
)
_TRANSCRIPT_LINES = 24
_LONGEST_LINE = 200
_MOST_CAMPS = 6


class Detail(NamedTuple):
    """What showing a failure needs from outside."""

    style: Style
    keep: Callable[[Blob, str], str]  # Saves a text that was cut, by its label; returns the path.
    replay: Callable[[Solution | None, str], str]  # The command for one case, by its name.
    most_cases: int = 2  # For each solution.
    most_lines: int = 8
    width: int = WIDTH - 4


def failure_blocks(outcome: RunOutcome, detail: Detail) -> list[str]:
    """The unexpected failures. A dispute or a JE that many solutions share is shown once."""
    cases = {case.name: case for case in outcome.cases}
    blocks = [
        _dispute(cases[name], camps, detail)
        for name, camps in list(outcome.disputes.items())[: detail.most_cases]
    ]
    if (more := len(outcome.disputes) - detail.most_cases) > 0:
        blocks.append(f"{plural(more, 'more case')} in dispute; --grid lists them.")
    judge_errors: set[str] = set()
    for one in outcome.solutions:
        if one.shortfall:
            blocks.append(_wrapped(f"{safe(one.name)}: {safe(one.shortfall)}."))
        surprises = []
        for result in one.surprises:
            if result.verdict is not Verdict.DISPUTED and result.message not in judge_errors:
                surprises.append(result)
            if result.verdict is Verdict.JE:
                judge_errors.add(result.message)
        if one.verdict is Verdict.CE:
            surprises = surprises[:1]
        shown = _worth_showing(surprises, cases, detail.most_cases)
        blocks += [_failure(one.solution, cases[r.case], r, detail) for r in shown]
        if rest := Counter(r.verdict for r in surprises) - Counter(r.verdict for r in shown):
            tally = ", ".join(f"{count} {verdict}" for verdict, count in rest.items())
            blocks.append(_wrapped(f"{safe(one.name)} also has {tally}; --grid lists them."))
    return blocks


def notes(outcome: RunOutcome, style: Style) -> list[str]:
    """One line for each expected failure, and for anything that was not fully checked."""
    lines = [line for one in outcome.solutions if (line := _note(one))]
    agreed = {
        result.case
        for one in outcome.solutions
        for result in one.results
        if result.message.startswith("cross-checked")
    }
    if agreed:
        lines.append(f"{plural(len(agreed), 'case')} had no answer; solutions were cross-checked.")
    if any(result.cached for one in outcome.solutions for result in one.results):
        lines.append(style.paint("* has cached results; --no-cache runs everything again.", "dim"))
    return lines


def evidence(case: Case, result: Result, detail: Detail) -> list[str]:
    """The input, both outputs around their first difference, the dialogue and stderr."""
    in_answer, in_output = result.difference_at or (None, None)
    lines = section("input", case.input, detail)
    if result.transcript:
        lines += transcript_lines(result)
    elif result.output is not None:
        if case.answer is not None:
            lines += section("expected", case.answer, detail, in_answer)
        if result.output.size or result.verdict is Verdict.WA:
            label = "start of output" if result.verdict is Verdict.OLE else "output"
            lines += section(label, result.output, detail, in_output)
    return lines + stderr_lines(result.stderr, detail)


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


def stderr_lines(stderr: bytes, detail: Detail, label: str = "stderr") -> list[str]:
    """The end of stderr; or the start of a long report, where that is what names the cause."""
    rows = stderr.expandtabs(4).strip(b"\n").splitlines()
    most = max(_STDERR_LINES, detail.most_lines)
    reports = (index for index, row in enumerate(rows[:-most]) if re.search(_REPORT_START, row))
    start = 0 if label == "compiler" else next(reports, None)
    shown = rows[-most:] if start is None else rows[start : start + max(most, _REPORT_LINES)]
    if len(shown) < len(rows) or any(len(row) > _LONGEST_LINE for row in shown):
        path = detail.keep(Blob(stderr), label)
        label += f" (cut; more in {safe(path)})" if path else " (cut)"
    lines = [f"    {shorten(safe(row), _LONGEST_LINE)}" for row in shown]
    return [f"  {label}:", *lines] if lines else []


def transcript_lines(result: Result) -> list[str]:
    said = [(who, row) for who, text in result.transcript for row in text.splitlines()]
    lines = [f"    {who:>10}: {shorten(safe(row), 62)}" for who, row in said[-_TRANSCRIPT_LINES:]]
    return [f"  transcript{' (its end)' if len(said) > len(lines) else ''}:", *lines]


def message_lines(message: str) -> list[str]:
    return [_wrapped(safe(line), "  ") for line in message.splitlines()[:_STDERR_LINES]]


def _worth_showing(results: Sequence[Result], cases: dict[str, Case], most: int) -> list[Result]:
    """The first of each verdict, and then the smallest inputs; in case order."""
    firsts = {result.verdict: result for result in reversed(results)}.values()
    chosen = {result.case for result in firsts}
    for result in sorted(results, key=lambda result: cases[result.case].input.size):
        if len(chosen) < most and result.verdict is not Verdict.JE:
            chosen.add(result.case)
    return [result for result in results if result.case in chosen]


def _failure(solution: Solution, case: Case, result: Result, detail: Detail) -> str:
    title = f"{detail.style.paint(safe(solution.name), 'bold')}: "
    title += detail.style.verdict(result.verdict)
    if result.verdict is Verdict.CE:
        log = stderr_lines(result.stderr, detail, "compiler")
        return "\n".join([title, *message_lines(result.message), *log])
    if result.verdict is Verdict.JE and result.cpu_s is None:
        shown = stderr_lines(result.stderr, detail)
    else:
        shown = evidence(case, result, detail)
    replay = f"  replay: {safe(detail.replay(solution, case.name))}"
    lines = [f"{title} on {safe(case.name)}", *message_lines(result.message), *shown, replay]
    return "\n".join(lines)


def _dispute(case: Case, camps: Sequence[Camp], detail: Detail) -> str:
    lines = [
        f"{detail.style.verdict(Verdict.DISPUTED)} on {safe(case.name)}",
        "  No answer is known, and the outputs differ. Add the answer, or a reference.",
        *section("input", case.input, detail),
    ]
    for camp in camps[:_MOST_CAMPS]:
        rival = camps[1] if camp is camps[0] else camps[0]
        difference = compare(rival.output, camp.output, Comparison())
        lines.append(_wrapped(safe(", ".join(camp.names)), "  "))
        lines += section("printed", camp.output, detail, difference and difference.output_offset)
    if len(camps) > _MOST_CAMPS:
        lines.append(f"  and {plural(len(camps) - _MOST_CAMPS, 'more camp')}")
    return "\n".join([*lines, f"  replay: {safe(detail.replay(None, case.name))}"])


def _note(one: SolutionOutcome) -> str:
    if not one.as_expected:
        return ""
    name = safe(one.name)
    if one.verdict is Verdict.SKIPPED:
        return f"{name}: skipped: {safe(one.results[0].message)}"
    if first := next((result for result in one.results if result.verdict.failed), None):
        where = "" if first.verdict is Verdict.CE else f" on {safe(first.case)}"
        line = f"{name}: {first.verdict}{where}, as expected"
        whole = f"{line} ({safe(first.message)})"
        return whole if len(whole) <= WIDTH else shorten(line, WIDTH)
    unchecked = sum(result.verdict is Verdict.UNCHECKED for result in one.results)
    return f"{name}: {plural(unchecked, 'case')} UNCHECKED, for lack of an answer" * bool(unchecked)


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text,
        WIDTH,
        initial_indent=indent,
        subsequent_indent="  ",
        break_long_words=False,
        break_on_hyphens=False,
    )
