"""A stress run as text and as JSON."""

from __future__ import annotations

import textwrap
from collections.abc import Callable
from typing import Any

from cpjudge.blob import Blob
from cpjudge.errors import shown_path
from cpjudge.model import Verdict
from cpjudge.report import failures
from cpjudge.report.failures import Detail
from cpjudge.report.tables import prose
from cpjudge.report.text import WIDTH, plural, safe
from cpjudge.workflows.stress import Find, StressOutcome

_MOST_CAMPS = 6
_MOST_LINES = 16
_UNFINISHED = {
    "out of time": " Shrinking ran out of time; --shrink-seconds gives it more.",
    "interrupted": " Shrinking was interrupted.",
}


def stress_text(outcome: StressOutcome, detail: Detail, again: Callable[[Find], str]) -> str:
    """`again` gives the stress command that comes to the same find."""
    detail = detail._replace(most_lines=_MOST_LINES)
    blocks = [_heading(outcome), *(_block(find, detail, again) for find in outcome.finds)]
    blocks.append(f"{_wrapped(coverage_text(outcome))}\n{_closing_line(outcome, detail)}")
    return prose("\n\n".join(blocks), detail.style)


def history_text(find: Find) -> str:
    """Where the input came from, and how far it shrank."""
    place = f"round {find.round:,}, from {find.source}" if find.round else find.source
    text = f"Found in {safe(place)}"
    size, length = find.case.size, find.case.input.size
    if size != find.first_size and size is not None and find.first_size is not None:
        text += f"; shrunk from size {find.first_size} to {size}"
    elif length < find.first_bytes:
        text += f"; shrunk from {find.first_bytes:,} to {plural(length, 'byte')}"
    text += "." + _UNFINISHED.get(find.shrinking, "")
    if find.flaky:
        text += (
            " It is flaky: the same input does not always fail. Look for uninitialised memory, "
            "randomness, a race, or a time close to the limit."
        )
    return text


def coverage_text(outcome: StressOutcome) -> str:
    covered = outcome.coverage
    parts = []
    if covered.rounds or not covered.cases:
        # After a find, most of the time was shrinking's.
        text = plural(covered.rounds, "round") + f" in {outcome.seconds:.1f} s" * (
            not outcome.finds
        )
        text += f": {plural(covered.distinct, 'distinct input')}"
        if covered.sizes:
            least, most = covered.sizes
            text += f", size {least}" if least == most else f", sizes {least} to {most}"
        names = [name for name, _ in covered.by_source]
        parts.append(f"{text}, from {safe(', '.join(names))}." if names else f"{text}.")
    if covered.cases:
        parts.append(f"{plural(covered.cases, 'given input')} tried{' too' * bool(parts)}.")
    if 0 < covered.unchecked < covered.rounds:
        parts.append(
            f"{plural(covered.unchecked, 'round')} had no answer, and could show only crashes "
            "and limits."
        )
    return " ".join(parts)


def stress_document(outcome: StressOutcome) -> dict[str, Any]:
    covered = outcome.coverage
    return {
        "format": 1,
        "ok": outcome.ok,
        "problem": outcome.problem.name,
        "seed": outcome.seed,
        "rounds": covered.rounds,
        "seconds": round(outcome.seconds, 3),
        "solutions": [one.name for one in outcome.solutions],
        "distinct_inputs": covered.distinct,
        "sizes": covered.sizes,
        "unchecked_rounds": covered.unchecked,
        "generators": dict(covered.by_source),
        "interrupted": outcome.interrupted,
        "message": outcome.shortfall,
        "warnings": outcome.warnings,
        "failures": [_failure(find, name) for find in outcome.finds for name in find.names],
    }


def _failure(find: Find, name: str) -> dict[str, Any]:
    output = next((camp.output for camp in find.camps if name in camp.names), find.result.output)
    return {
        "solution": name,
        "verdict": find.result.verdict,
        "message": find.result.message,
        "input": _text(find.case.input),
        "expected": _text(find.case.answer),
        "output": _text(output),
        "stderr": find.result.stderr[-2000:].decode(errors="backslashreplace"),
        "size": find.case.size,
        "round": find.round,
        "flaky": find.flaky,
        "shrinking": find.shrinking,
        "saved": str(find.saved.path) if find.saved else None,
    }


def _text(blob: Blob | None) -> str | None:
    return None if blob is None else blob.read().decode(errors="backslashreplace")


def _heading(outcome: StressOutcome) -> str:
    names = [one.name for one in outcome.solutions]
    against = outcome.checked_against
    if others := [name for name in names if name not in against]:
        names = others
    else:
        against = tuple(name for name in against if name not in names)
    who = ", ".join(names) if 0 < len(names) <= 3 else plural(len(names), "solution")
    if outcome.problem.rules.interactor:
        who += " against the interactor"
    elif against:
        who += f" against {' and '.join(against)}"
    elif len(names) > 1:
        who += " against each other"
    return _wrapped(safe(f"{outcome.problem.name}: {who}, seed {outcome.seed}"))


def _block(find: Find, detail: Detail, again: Callable[[Find], str]) -> str:
    style, result = detail.style, find.result
    verdict = style.verdict(result.verdict) + " (flaky)" * find.flaky
    title = verdict if find.camps else f"{style.paint(safe(find.solution.name), 'bold')}: {verdict}"
    lines = [title, *failures.message_lines(result.message)]
    if result.verdict is Verdict.CE:
        return "\n".join(lines + failures.stderr_lines(result.stderr, detail, "compiler"))
    if find.camps:
        lines += failures.section("input", find.case.input, detail)
        for camp in find.camps[:_MOST_CAMPS]:
            lines.append(_wrapped(safe(", ".join(camp.names)), "  "))
            lines += failures.section("printed", camp.output, detail)
    else:
        lines += failures.evidence(find.case, result, detail)
    lines.append(_wrapped(history_text(find), "  "))
    if find.saved:
        label = "saved as" if find.saved.is_new else "already in"
        lines.append(f"  {label}: {safe(shown_path(find.saved.path))}")
        command = detail.replay(None if find.camps else find.solution, find.saved.name)
    else:
        command = again(find)
    return "\n".join([*lines, f"  replay: {safe(command)}"])


def _closing_line(outcome: StressOutcome, detail: Detail) -> str:
    paint = detail.style.paint
    if outcome.judge_failed:
        reason = outcome.shortfall or "the judge or one of the problem's programs failed."
        return paint(_wrapped(f"No verdict: {safe(reason)}"), "magenta")
    if outcome.finds:
        return paint(f"{plural(len(outcome.finds), 'failure')} found.", "red")
    if outcome.interrupted:
        return paint("Interrupted, with no counterexample so far.", "yellow")
    return paint("No counterexample found.", "green")


def _wrapped(text: str, indent: str = "") -> str:
    return textwrap.fill(
        text, WIDTH, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
    )
