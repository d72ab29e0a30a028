"""A stress run's document."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from cpjudge.commands.stress import StressOutcome
from cpjudge.errors import listed, shown_path
from cpjudge.model import Verdict
from cpjudge.report import document as doc
from cpjudge.report import failures
from cpjudge.report.checks import Check, Suite, failed_check
from cpjudge.report.guesses import ShownGuess, guess_data
from cpjudge.report.recap import Recap, recap_forms
from cpjudge.report.text import plural
from cpjudge.search.findings import Finding
from cpjudge.search.inputs import size_text

_MOST_NAMES = 3
_STDERR_BYTES = 2000
_UNFINISHED = {
    "out of time": " Shrinking ran out of time; --shrink-seconds gives it more.",
    "interrupted": " Shrinking was interrupted.",
}


def describe_stress(
    outcome: StressOutcome,
    replay_command: Callable[[Finding], str],
    add_command: Callable[[Finding], str],
    guess: ShownGuess | None = None,
    debug_command: str = "",
) -> doc.Document:
    unread = list(guess.unread()) if guess else []

    def card(find: Finding, unread: Sequence[doc.Line] = unread) -> doc.Card:
        return _card(find, outcome.size_name, unread, replay_command, add_command)

    caveats: list[doc.Line] = [_coverage(outcome)]
    if guess:
        caveats += [*unread, *guess.bounds()]
    if debug_command:
        caveats.append(doc.labelled("to find overflows, with no answers needed", debug_command))

    # Each solution's failure is followed by its TLE, if it has that too.
    pairs = ((find, find.too_slow_on) for find in outcome.counterexamples)
    finds = [find for pair in pairs for find in pair if find]
    cards = [card(find, unread=()) for find in finds]  # The caveats say that once for all.
    recaps = functools.partial(_recaps, finds, replay_command, add_command)
    return doc.Document(
        "stress",
        doc.exit_status(outcome.ok, outcome.judge_failed, outcome.interrupted),
        [doc.Section([doc.KeptInView(cards, cards, recaps)])],
        lambda: _data(outcome) | guess_data(guess),
        outcome.problem,
        _scope(outcome),
        _conclusion(outcome, guess),
        caveats=caveats,
        warnings=outcome.warnings,
        appendix=lambda: [doc.Section(_tried(outcome), "What was tried")],
        suites=lambda: [Suite("stress", _checks(outcome, card))],
    )


def _scope(outcome: StressOutcome) -> str:
    """Who was tested against whom, and with which seed."""
    names = [solution.name for solution in outcome.solutions]
    against = outcome.checked_against
    # One that is both tested and checked against is named once: as the standard for the others,
    # or as tested if there are no others.
    if others := [name for name in names if name not in against]:
        names = others
    else:
        against = tuple(name for name in against if name not in names)
    who = ", ".join(names) if 0 < len(names) <= _MOST_NAMES else plural(len(names), "solution")
    if outcome.problem.rules.interactor:
        who += " against the interactor"
    elif against:
        who += f" against {' and '.join(against)}"
    elif len(names) > 1:
        who += " against each other"
    return f"{who}, seed {outcome.seed}"


def _card(
    find: Finding,
    size_name: str,
    unread: Sequence[doc.Line],
    replay_command: Callable[[Finding], str],
    add_command: Callable[[Finding], str],
) -> doc.Card:
    """A failure with its evidence, where its input came from, and how to keep and replay it."""
    title: list[doc.Cell] = [doc.verdict_span(find.verdict), " (flaky)" if find.flaky else ""]
    if find.dispute:
        sides = failures.dispute_evidence(find.case, find.dispute)
        parts = [*failures.message_lines(find.result), *sides]
    else:
        title = [doc.Span(find.solution.name, "bold"), ": ", *title]
        parts = failures.evidence(find.case, find.result)
    if find.verdict is Verdict.CE:  # It has no input.
        return doc.Card(title, parts)
    parts += [_history(find, size_name), *(unread if find.may_be_invalid else [])]
    # `original` is the failure on a valid input, from which a guessed spec shrank this one.
    if find.original and not find.original.saved:
        parts.append(doc.Texts([doc.Text("original input", find.original.case.input)]))
    if find.saved:
        parts.append(failures.saved_line(find.saved))
    parts += failures.keep_lines(find, add_command)
    return doc.Card(title, [*parts, doc.labelled("replay", replay_command(find))])


def _recaps(
    finds: Sequence[Finding],
    replay_command: Callable[[Finding], str],
    add_command: Callable[[Finding], str],
) -> Iterator[doc.Notes]:
    """Each find with the one command to run next: that which keeps it, or else its replay."""
    recaps = []
    for find in finds:
        recap = Recap(listed(find.names), find.result, where=" (flaky)" if find.flaky else "")
        if find.verdict is not Verdict.CE:
            replay = doc.labelled("replay", replay_command(find))
            commands = failures.keep_lines(find, add_command) or [replay]
            recap = recap._replace(case=find.case, commands=commands)
        recaps.append(recap)
    return recap_forms(recaps)


def _history(find: Finding, size_name: str) -> str:
    """Where the input came from, and how far it shrank."""
    place = f"round {find.round:,}, from {find.source}" if find.round else find.source
    text = f"Found in {place}"
    size, length = find.case.size, find.case.input.size
    if size != find.first_size and size is not None and find.first_size is not None:
        least = size_text(size_name, size) if size_name else f"{size:,}"
        text += f"; shrunk from {size_text(size_name, find.first_size)} to {least}"
    elif size_name and size is not None:
        text += f"; {size_text(size_name, size)}"
    elif length < find.first_bytes:
        text += f"; shrunk from {find.first_bytes:,} to {plural(length, 'byte')}"
    text += "." + _UNFINISHED.get(find.shrinking, "")
    if find.flaky:
        text += (
            " It is flaky: the same input does not always fail. Look for uninitialised memory, "
            "randomness, a race, or a time close to the limit."
        )
    if find.request.is_below_cases:
        text += (
            " It is doubtful: it is smaller than every sample, and no failure was found at their "
            "sizes. Check the statement's lower bounds."
        )
    if find.may_be_invalid:
        text += " The input may be invalid, so it is not saved."
    if original := find.original:
        text += " The input that it was cut from fails too"
        text += f": {shown_path(original.saved.path)}" if original.saved else "."
    return text


def _coverage(outcome: StressOutcome) -> str:
    """Sentences on how many inputs were tried, of which sizes and from where."""
    covered = outcome.coverage
    sentences = []
    if covered.rounds or not covered.cases:
        text = plural(covered.rounds, "round")
        if not outcome.counterexamples:  # After a find, most of the time was shrinking's.
            text += f" in {outcome.seconds:.1f} s"
        text += f": {plural(covered.distinct, 'distinct input')}"
        if covered.sizes:
            least, most = covered.sizes
            if outcome.size_name or least == most:
                text += f", {size_text(outcome.size_name, least)}"
            else:
                text += f", sizes {least:,}"
            text += f" to {most:,}" if most > least else ""
        names = ", ".join(covered.by_generator)
        sentences.append(f"{text}, from {names}." if names else f"{text}.")
    if covered.cases:
        tried = "tried too" if sentences else "tried"
        sentences.append(f"{plural(covered.cases, 'given input')} {tried}.")
    if 0 < covered.unchecked < covered.rounds:
        sentences.append("A round with no answer can show only crashes and limits.")
    return " ".join(sentences)


def _conclusion(outcome: StressOutcome, guess: ShownGuess | None) -> doc.Conclusion:
    if outcome.judge_failed:
        reason = outcome.why_no_verdict or "the judge or one of the problem's programs failed."
        return doc.Conclusion(f"No verdict: {reason}", "magenta", complete=False)
    if outcome.counterexamples:
        text = f"{plural(len(outcome.counterexamples), 'failure')} found"
        is_doubtful = all(f.may_be_invalid and not f.original for f in outcome.counterexamples)
        if guess and guess.guess.is_partial and is_doubtful:
            text += ", if the statement allows the input"
        found = doc.Conclusion(f"{text}.", "red")
    elif outcome.interrupted:
        text = "Interrupted, with no counterexample so far."
        return doc.Conclusion(text, "yellow", complete=False)
    elif guess:
        found = doc.Conclusion(f"No counterexample found, within {guess.whose_bounds}.", "yellow")
    else:
        found = doc.Conclusion("No counterexample found.", "green")
    return found.despite(outcome.not_checked)


def _tried(outcome: StressOutcome) -> list[doc.Table]:
    """Each solution's verdict, and each generator's share of the rounds."""
    verdicts = {
        name: doc.verdict_span(f.verdict) for f in outcome.counterexamples for name in f.names
    }
    solutions: list[list[doc.Cell]] = [
        [solution.name, verdicts.get(solution.name, "none found")] for solution in outcome.solutions
    ]
    generators: list[list[doc.Cell]] = [
        [name, doc.Span(f"{rounds:,}", share=rounds / outcome.rounds)]
        for name, rounds in outcome.coverage.by_generator.items()
    ]
    return [
        doc.Table(["solution", "failure"], solutions),
        doc.Table(["inputs from", "rounds"], generators, "lr"),
    ]


def _checks(outcome: StressOutcome, card: Callable[[Finding], doc.Card]) -> list[Check]:
    """A test for each solution. Its replay names no saved case, since CI will not keep that."""
    checks = [
        failed_check(name, find.result, card(find._replace(saved=None)))
        for find in outcome.counterexamples
        for name in find.names
    ]
    failed = {check.name for check in checks}
    for name in (solution.name for solution in outcome.solutions if solution.name not in failed):
        if outcome.why_no_verdict or outcome.interrupted:
            reason = outcome.why_no_verdict or "interrupted"
            checks.append(Check(name, "error", "no verdict", reason))
        else:
            checks.append(Check(name, message=_coverage(outcome)))
    return checks


def _data(outcome: StressOutcome) -> dict[str, Any]:
    covered = outcome.coverage
    return {
        "seed": outcome.seed,
        "rounds": covered.rounds,
        "seconds": round(outcome.seconds, 3),
        "solutions": [solution.name for solution in outcome.solutions],
        "distinct_inputs": covered.distinct,
        "sizes": covered.sizes,
        "unchecked_rounds": covered.unchecked,
        "generators": dict(covered.by_generator),
        "refused_inputs": covered.refused,
        "size_name": outcome.size_name or None,
        "interrupted": outcome.interrupted,
        "message": outcome.why_no_verdict,
        "warnings": outcome.warnings,
        "failures": [_find_data(f, name) for f in outcome.counterexamples for name in f.names],
    }


def _find_data(find: Finding, name: str) -> dict[str, Any]:
    """The failure as JSON, for one of the solutions that it counts against."""
    output = next((side.output for side in find.dispute if name in side.names), find.result.output)
    return {
        "solution": name,
        "verdict": find.verdict,
        "message": find.result.message,
        "input": find.input,
        "expected": find.expected,
        "output": output and output.text(),
        "stderr": find.result.stderr[-_STDERR_BYTES:].decode(errors="backslashreplace"),
        "size": find.case.size,
        "round": find.round,
        "flaky": find.flaky,
        "shrinking": find.shrinking,
        "saved": str(find.saved.path) if find.saved else None,
        "may_be_invalid": find.may_be_invalid,
        "below_cases": find.request.is_below_cases,
        "original": find.original and _find_data(find.original, name),
        "too_slow_on": find.too_slow_on and _find_data(find.too_slow_on, name),
    }
