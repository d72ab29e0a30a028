"""The document of the worst inputs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from cpjudge.commands.worst import WorstOutcome
from cpjudge.errors import listed, shown_path
from cpjudge.execution.commands import limits_for
from cpjudge.model import Limits, Result, Verdict
from cpjudge.report import document as doc
from cpjudge.report import failures
from cpjudge.report.guesses import ShownGuess, guess_data
from cpjudge.report.text import mebibytes, plural
from cpjudge.search.findings import Finding
from cpjudge.search.worst.search import Worst

_HEADERS = ("solution", "verdict", "time/limit", "memory", "vs random", "inputs tried")
_FEW_INPUTS = 10
_CLEAR_RATIO = 1.1  # A stopped run's ratio is marked as a lower bound only above this.


def describe_worst(
    outcome: WorstOutcome,
    files: Mapping[str, str],
    add_command: Callable[[Finding], str],
    guess: ShownGuess | None,
) -> doc.Document:
    """The document. `files` has the path of each solution's input."""
    table = doc.Table(_HEADERS, [_row(outcome, worst) for worst in outcome.inputs], "llrrrr")
    cards = [_card(outcome, worst, files.get(worst.name), add_command) for worst in outcome.inputs]
    most = "longest" if outcome.options.measure == "time" else "most memory"
    return doc.Document(
        "worst",
        doc.exit_status(outcome.ok, bool(outcome.why_no_verdict), outcome.interrupted),
        [doc.Section([table, doc.Together(cards)])],
        lambda: _data(outcome, files) | guess_data(guess),
        outcome.problem,
        f"the inputs that take {most}, seed {outcome.options.seed}",
        _conclusion(outcome, guess),
        caveats=_caveats(outcome, guess) if guess else [],
        warnings=outcome.warnings,
    )


def _limits(outcome: WorstOutcome, worst: Worst) -> Limits:
    """The problem's limits, with the time that the solution's language is allowed."""
    limits, language = outcome.problem.limits, worst.find.solution.program.language
    return limits._replace(time_s=limits_for(language, limits, debug=False).time_s)


def _row(outcome: WorstOutcome, worst: Worst) -> list[doc.Cell]:
    """A solution's row under `_HEADERS`. `>` marks a lower bound, from a run that was stopped."""
    result, limit_s = worst.find.result, _limits(outcome, worst).time_s
    if result.cpu_s is None:
        return [worst.name, doc.verdict_span(result.verdict), "-", "-", "-", "-"]
    time = f"{result.cpu_s:.3f}/{limit_s:.3g} s"
    ratio = "-" if worst.ratio is None else f"{worst.ratio:,.1f}x"
    if result.stopped and result.verdict is Verdict.TLE:
        time = f">{time}"
    if result.stopped and (worst.ratio or 0) > _CLEAR_RATIO:
        ratio = f">{ratio}"
    return [
        worst.name,
        doc.verdict_span(result.verdict),
        doc.Span(time, share=result.cpu_s / limit_s),
        mebibytes(result.memory_mib or 0, result.memory_is_upper_bound),
        ratio,
        f"{worst.tried:,}",
    ]


def _card(
    outcome: WorstOutcome, worst: Worst, file: str | None, add_command: Callable[[Finding], str]
) -> doc.Card:
    """A solution's worst input. A terminal shows only where it is, if the table says enough."""
    result = worst.find.result
    where: list[doc.Line] = []
    if worst.find.saved:
        where = [failures.saved_line(worst.find.saved)]
    elif file:
        where = [doc.labelled("input", shown_path(Path(file)))]
        if outcome.options.save:
            where += failures.keep_lines(worst.find, add_command)
    # With no input to describe, the title has the message.
    shown = result if worst.tried else result._replace(message="")
    return doc.Card(
        f"{worst.name}: {worst.find.source or result.message}",
        [*failures.evidence(worst.find.case, shown), *where],
        in_terminal=None if _needs_evidence(result, _limits(outcome, worst)) else where,
        is_open=result.verdict.failed,
    )


def _needs_evidence(result: Result, limits: Limits) -> bool:
    """Whether the run failed in a way that its time and memory in the table do not show."""
    if result.verdict is Verdict.TLE:
        return (result.cpu_s or 0) <= limits.time_s
    if result.verdict is Verdict.MLE:
        return result.memory_is_upper_bound or round(result.memory_mib or 0) <= limits.memory_mib
    return result.verdict.failed


def _caveats(outcome: WorstOutcome, guess: ShownGuess) -> list[doc.Line]:
    is_doubtful = any(worst.find.may_be_invalid for worst in outcome.inputs)
    doubt = ["An input from an inferred spec may be invalid, so it is not saved."]
    return [*(doubt if is_doubtful else []), *guess.unread(), *guess.bounds()]


def _conclusion(outcome: WorstOutcome, guess: ShownGuess | None) -> doc.Conclusion:
    """How many solutions failed, and each reason why the search was incomplete."""
    if outcome.why_no_verdict:
        return doc.Conclusion(f"No verdict: {outcome.why_no_verdict}", "magenta", complete=False)
    inputs, unchecked = outcome.inputs, list(outcome.not_checked)
    if outcome.interrupted:
        unchecked.append("it was interrupted")
    else:
        unchecked += [worst.doubt for worst in inputs if worst.doubt]
    if names := [worst.name for worst in inputs if worst.find.verdict is Verdict.SKIPPED]:
        unchecked.append(f"{listed(names)} did not run")
    if names := [worst.name for worst in inputs if worst.find.verdict is Verdict.UNCHECKED]:
        lack = "checker" if outcome.problem.rules.several_answers else "answer"
        unchecked.append(f"there was no {lack} to check {listed(names)} against")
    if names := [w.name for w in inputs if 0 < w.tried < _FEW_INPUTS and w not in outcome.failures]:
        unchecked.append(f"{listed(names)} met only a few inputs")
    found = doc.Conclusion("No limit was passed.", "green")
    if outcome.failures:
        total = plural(len(inputs), "solution")
        found = doc.Conclusion(f"Failed: {len(outcome.failures)} of {total}.", "red")
    elif guess:
        found = doc.Conclusion(f"No limit was passed, within {guess.whose_bounds}.", "yellow")
    return found.despite(unchecked)


def _data(outcome: WorstOutcome, files: Mapping[str, str]) -> dict[str, Any]:
    return {
        "limits": outcome.problem.limits._asdict(),
        "measure": outcome.options.measure,
        "seed": outcome.options.seed,
        "seconds": round(outcome.seconds, 3),
        "interrupted": outcome.interrupted,
        "warnings": outcome.warnings,
        "solutions": [
            {
                "name": worst.name,
                "verdict": worst.find.verdict,
                "message": worst.find.result.message,
                "cpu_s": worst.find.result.cpu_s,
                "memory_mib": worst.find.result.memory_mib,
                "ratio": worst.ratio,
                "description": worst.find.source,
                "size": worst.find.case.size,
                "input_file": files.get(worst.name),
                "saved": str(worst.find.saved.path) if worst.find.saved else None,
                "may_be_invalid": worst.find.may_be_invalid,
                "inputs_tried": worst.tried,
            }
            for worst in outcome.inputs
        ],
    }
