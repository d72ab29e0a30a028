"""The worst inputs as text and as JSON."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cpjudge.blob import Blob
from cpjudge.commands.worst import WorstOutcome
from cpjudge.errors import listed, shown_path
from cpjudge.execution.commands import limits_for
from cpjudge.model import Case, Verdict
from cpjudge.report import failures
from cpjudge.report.failures import Detail
from cpjudge.report.tables import fitted_table, headline, prose
from cpjudge.report.text import Conclusion, mebibytes, plural, safe, wrapped
from cpjudge.search.worst import WorstInput

HEADERS = ("solution", "verdict", "time/limit", "memory", "vs random", "inputs tried")
_FEW_INPUTS = 10
_NO_CASE = Case("worst", Blob())  # For a solution that did not compile.


def worst_text(outcome: WorstOutcome, detail: Detail, files: Mapping[str, str]) -> str:
    """`files` has the path of each solution's input."""
    style = detail.style
    rows = [
        [safe(each.name), style.verdict(each.result.verdict), *figures(outcome, each)]
        for each in outcome.inputs
    ]
    blocks = [_block(outcome, each, detail, files) for each in outcome.inputs]
    closing = [*map(wrapped, notes(outcome)), worst_conclusion(outcome).painted(style)]
    return "\n\n".join(
        [
            headline(safe(outcome.problem.name), scope_text(outcome), style),
            fitted_table(HEADERS, rows, "llrrrr", style),
            prose("\n".join(blocks) + "\n\n" + "\n".join(closing), style),
        ]
    )


def scope_text(outcome: WorstOutcome) -> str:
    most = "longest" if outcome.options.measure == "time" else "most memory"
    return f"the inputs that take {most}, seed {outcome.options.seed}"


def figures(outcome: WorstOutcome, worst: WorstInput) -> list[str]:
    result = worst.result
    if result.cpu_s is None:
        return ["-"] * 4
    over = ">" if result.stopped else ""
    time = f"{result.cpu_s:.3f}/{limit_s(outcome, worst):.3g} s"
    return [
        over + time if result.verdict is Verdict.TLE else time,
        mebibytes(result.memory_mib or 0, result.memory_is_upper_bound),
        "-" if worst.ratio is None else f"{over if worst.ratio > 1.1 else ''}{worst.ratio:,.1f}x",
        f"{worst.tried:,}",
    ]


def limit_s(outcome: WorstOutcome, worst: WorstInput) -> float:
    return limits_for(worst.solution.program.language, outcome.problem.limits, False).time_s


def shows_evidence(outcome: WorstOutcome, worst: WorstInput) -> bool:
    """Whether it failed in a way that its time and memory do not show."""
    result = worst.result
    if result.verdict is Verdict.TLE:
        return (result.cpu_s or 0) <= limit_s(outcome, worst)
    if result.verdict is Verdict.MLE:
        peak_mib = 0 if result.memory_is_upper_bound else round(result.memory_mib or 0)
        return peak_mib <= outcome.problem.limits.memory_mib
    return result.verdict.failed


def notes(outcome: WorstOutcome) -> list[str]:
    if not outcome.guessed:
        return []
    text = "The spec was guessed from the cases, so its bounds may be too low."
    if any(each.may_be_invalid for each in outcome.inputs):
        text += " Its inputs may be invalid, so none is saved. Hold them against the statement."
    return [f"{text} `judge spec` prints the guess, to correct and to keep in judge.yaml."]


def worst_conclusion(outcome: WorstOutcome) -> Conclusion:
    if outcome.shortfall:
        return Conclusion(f"No verdict: {outcome.shortfall}", "magenta", complete=False)
    inputs = outcome.inputs
    gaps = [*outcome.gaps, *(["it was interrupted"] if outcome.interrupted else [])]
    gaps += [each.doubt for each in inputs if each.doubt and not outcome.interrupted]
    by_gap = {
        "{} did not run": [each for each in inputs if each.result.verdict is Verdict.SKIPPED],
        "there was no answer to check {} against": [
            each for each in inputs if each.result.verdict is Verdict.UNCHECKED
        ],
        "{} met only a few inputs": [
            each for each in inputs if 0 < each.tried < _FEW_INPUTS and each not in outcome.failures
        ],
    }
    gaps += [gap.format(listed([e.name for e in group])) for gap, group in by_gap.items() if group]
    if outcome.failures:
        total = plural(len(inputs), "solution")
        return Conclusion(f"Failed: {len(outcome.failures)} of {total}.", "red").despite(gaps)
    if outcome.guessed:
        return Conclusion("No limit was passed, within the guessed bounds.", "yellow").despite(gaps)
    return Conclusion("No limit was passed.", "green").despite(gaps)


def worst_document(outcome: WorstOutcome, files: Mapping[str, str]) -> dict[str, Any]:
    return {
        "format": 1,
        "ok": outcome.ok,
        **worst_conclusion(outcome).as_json(),
        "problem": outcome.problem.name,
        "limits": outcome.problem.limits._asdict(),
        "measure": outcome.options.measure,
        "seed": outcome.options.seed,
        "seconds": round(outcome.seconds, 3),
        "guessed": outcome.guessed,
        "interrupted": outcome.interrupted,
        "warnings": outcome.warnings,
        "solutions": [
            {
                "name": each.name,
                "verdict": each.result.verdict,
                "message": each.result.message,
                "cpu_s": each.result.cpu_s,
                "memory_mib": each.result.memory_mib,
                "ratio": each.ratio,
                "description": each.description,
                "size": each.case and each.case.size,
                "input_file": files.get(each.name),
                "saved": str(each.saved.path) if each.saved else None,
                "may_be_invalid": each.may_be_invalid,
                "inputs_tried": each.tried,
            }
            for each in outcome.inputs
        ],
    }


def _block(
    outcome: WorstOutcome, worst: WorstInput, detail: Detail, files: Mapping[str, str]
) -> str:
    lines = [wrapped(safe(f"{worst.name}: {worst.description or worst.result.message}"))]
    if shows_evidence(outcome, worst):
        lines += failures.message_lines(worst.result.message) if worst.case else []
        lines += failures.evidence(worst.case or _NO_CASE, worst.result, detail)
    if worst.saved:
        label = "saved as" if worst.saved.is_new else "already in"
        lines.append(f"  {label}: {safe(shown_path(worst.saved.path))}")
    elif worst.name in files:
        lines.append(f"  input: {safe(shown_path(Path(files[worst.name])))}")
        lines += failures.keep_lines(worst.find, detail) if outcome.options.save else []
    return "\n".join(lines)
