"""A stress run as text and as JSON."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from cpjudge.commands.stress import StressOutcome
from cpjudge.errors import shown_path
from cpjudge.model import Verdict
from cpjudge.report import failures
from cpjudge.report.failures import Detail
from cpjudge.report.screen import Screen, briefer, rows_of
from cpjudge.report.tables import prose
from cpjudge.report.text import Conclusion, plural, safe, wrapped
from cpjudge.search.findings import Finding

_MOST_LINES = 16
_UNFINISHED = {
    "out of time": " Shrinking ran out of time; --shrink-seconds gives it more.",
    "interrupted": " Shrinking was interrupted.",
}


def stress_text(
    outcome: StressOutcome,
    detail: Detail,
    again: Callable[[Finding], str],
    screen: Screen | None = None,
) -> str:
    """`again` gives the stress command that comes to the same find."""
    detail = detail._replace(most_lines=max(_MOST_LINES, detail.most_lines))
    closing = stress_conclusion(outcome).painted(detail.style)
    closing = f"{wrapped(coverage_text(outcome))}\n{closing}"
    for chosen in briefer(detail):
        blocks = [*(_block(find, chosen, again) for find in finds_in(outcome)), closing]
        if not screen or rows_of("\n\n".join(blocks[-2:])) <= screen.rows:
            break
    return prose("\n\n".join([_heading(outcome), *blocks]), detail.style)


def finds_in(outcome: StressOutcome) -> list[Finding]:
    """Each solution's failure, and then its TLE if it has that too."""
    pairs = ((find, find.too_slow_on) for find in outcome.counterexamples)
    return [find for pair in pairs for find in pair if find]


def history_text(find: Finding) -> str:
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
    if find.may_be_invalid:
        text += " This input follows a guessed spec and may be invalid, so it is not saved."
    if original := find.original:
        text += " The input that it was cut from fails too"
        text += f": {safe(shown_path(original.saved.path))}" if original.saved else "."
    return text


def coverage_text(outcome: StressOutcome) -> str:
    covered = outcome.coverage
    parts = []
    if covered.rounds or not covered.cases:
        # After a find, most of the time was shrinking's.
        text = plural(covered.rounds, "round") + f" in {outcome.seconds:.1f} s" * (
            not outcome.counterexamples
        )
        text += f": {plural(covered.distinct, 'distinct input')}"
        if covered.sizes:
            least, most = covered.sizes
            text += f", size {least}" if least == most else f", sizes {least} to {most}"
        names = list(covered.by_generator)
        parts.append(f"{text}, from {safe(', '.join(names))}." if names else f"{text}.")
    if covered.cases:
        parts.append(f"{plural(covered.cases, 'given input')} tried{' too' * bool(parts)}.")
    if 0 < covered.unchecked < covered.rounds:
        parts.append("A round with no answer can show only crashes and limits.")
    if outcome.guessed:
        parts.append(
            "The spec was guessed from the cases. `judge spec` prints it, to correct and to keep "
            "in judge.yaml."
        )
    return " ".join(parts)


def stress_document(outcome: StressOutcome) -> dict[str, Any]:
    covered = outcome.coverage
    return {
        "format": 1,
        "ok": outcome.ok,
        **stress_conclusion(outcome).as_json(),
        "problem": outcome.problem.name,
        "seed": outcome.seed,
        "rounds": covered.rounds,
        "seconds": round(outcome.seconds, 3),
        "solutions": [judged.name for judged in outcome.solutions],
        "distinct_inputs": covered.distinct,
        "sizes": covered.sizes,
        "unchecked_rounds": covered.unchecked,
        "generators": dict(covered.by_generator),
        "refused_inputs": covered.refused,
        "guessed": outcome.guessed,
        "interrupted": outcome.interrupted,
        "message": outcome.shortfall,
        "warnings": outcome.warnings,
        "failures": [
            _failure(find, name) for find in outcome.counterexamples for name in find.names
        ],
    }


def _failure(find: Finding, name: str) -> dict[str, Any]:
    output = next((side.output for side in find.dispute if name in side.names), find.result.output)
    return {
        "solution": name,
        "verdict": find.result.verdict,
        "message": find.result.message,
        "input": find.case.input.text(),
        "expected": find.case.answer and find.case.answer.text(),
        "output": output and output.text(),
        "stderr": find.result.stderr[-2000:].decode(errors="backslashreplace"),
        "size": find.case.size,
        "round": find.round,
        "flaky": find.flaky,
        "shrinking": find.shrinking,
        "saved": str(find.saved.path) if find.saved else None,
        "may_be_invalid": find.may_be_invalid,
        "original": find.original and _failure(find.original, name),
        "too_slow_on": find.too_slow_on and _failure(find.too_slow_on, name),
    }


def _heading(outcome: StressOutcome) -> str:
    names = [judged.name for judged in outcome.solutions]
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
    return wrapped(safe(f"{outcome.problem.name}: {who}, seed {outcome.seed}"))


def _block(find: Finding, detail: Detail, again: Callable[[Finding], str]) -> str:
    style, result = detail.style, find.result
    verdict = style.verdict(result.verdict) + " (flaky)" * find.flaky
    title = (
        verdict if find.dispute else f"{style.paint(safe(find.solution.name), 'bold')}: {verdict}"
    )
    lines = [title, *failures.message_lines(result.message)]
    if find.dispute:
        lines += failures.dispute_lines(find.case, find.dispute, detail)
    else:
        lines += failures.evidence(find.case, result, detail)
    if result.verdict is Verdict.CE:
        return "\n".join(lines)
    lines.append(wrapped(history_text(find), "  "))
    if find.original and not find.original.saved:
        lines += failures.section("original input", find.original.case.input, detail)
    if find.saved:
        label = "saved as" if find.saved.is_new else "already in"
        lines.append(f"  {label}: {safe(shown_path(find.saved.path))}")
        command = detail.replay(None if find.dispute else find.solution, find.saved.name)
    else:
        command = again(find)
    return "\n".join([*lines, *failures.keep_lines(find, detail), f"  replay: {safe(command)}"])


def stress_conclusion(outcome: StressOutcome) -> Conclusion:
    if outcome.judge_failed:
        reason = outcome.shortfall or "the judge or one of the problem's programs failed."
        return Conclusion(f"No verdict: {reason}", "magenta", complete=False)
    if outcome.counterexamples:
        return Conclusion(
            f"{plural(len(outcome.counterexamples), 'failure')} found.", "red"
        ).despite(outcome.gaps)
    if outcome.interrupted:
        return Conclusion("Interrupted, with no counterexample so far.", "yellow", complete=False)
    if outcome.guessed:
        text = "No counterexample found, within the guessed bounds."
        return Conclusion(text, "yellow").despite(outcome.gaps)
    return Conclusion("No counterexample found.", "green").despite(outcome.gaps)
