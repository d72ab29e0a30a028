"""An audit's document."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import Any

from cpjudge.commands.audit import AuditOutcome
from cpjudge.commands.audit.outcome import Fix, MutantCounts, Suspect, TimeAdvice, Timing
from cpjudge.commands.audit.time_limit import LEAST_MARGIN, SLOW_MARGIN, WANTED_MARGIN
from cpjudge.errors import shown_path
from cpjudge.report import document as doc
from cpjudge.report.failures import evidence
from cpjudge.report.text import WIDTH, plural, safe, seconds

_HEADERS = ("solution", "mutants", "killed", "holes", "unproven", "not reached")
_CODE_WIDTH = WIDTH - 6
_RULE = (
    f"The rule: {WANTED_MARGIN:g}x the slowest correct solution, rounded up; or as little as "
    f"{LEAST_MARGIN:g}x, so that one that should be too slow takes {SLOW_MARGIN:g}x the limit."
)
_WHY_UNPROVEN = {
    "possibly equivalent": "Possibly equivalent, since none of {inputs} breaks them",
    "undefined": "Undefined behaviour that the cases already reach, so passing or failing is luck",
    "flaky": "Flaky, since their failure did not repeat",
    "unfinished": "Not searched to the end, for lack of time",
    "unsearched": "Not stress-tested, for lack of inputs",
}


def describe_audit(outcome: AuditOutcome, next_command: str, run_command: str) -> doc.Document:
    """The document. `next_command` is the same audit, with `--fix` unless this one had it."""
    # A hole is a wrong program that passes every case. Those that one input breaks stand together.
    by_input: dict[object, list[Suspect]] = {}
    for hole in outcome.proven:
        assert hole.counterexample
        by_input.setdefault(hole.counterexample.case.input, []).append(hole)
    holes = [doc.Together(_hole_cards(group)) for group in by_input.values()]
    bounds = doc.Card("Bounds that no case reaches:", [[bound] for bound in outcome.unreached])
    notes = "\n".join([*_notes(outcome), *outcome.surprises])
    # The problem's own warnings go in the document's `warnings`, so they are not repeated here.
    warnings = [f"warning: {w}" for w in _warnings(outcome) if w not in outcome.problem.warnings]
    summary = [
        doc.Notes(_time_limit_lines(outcome)),
        doc.Notes(notes.splitlines()),
        doc.Notes([doc.Span(line, "yellow") for line in "\n".join(warnings).splitlines()]),
        doc.Notes(_fix_lines(outcome, next_command)),
    ]
    return doc.Document(
        "audit",
        doc.exit_status(outcome.ok, bool(outcome.fix and outcome.fix.error), outcome.interrupted),
        [
            doc.Section(_unproven_cards(outcome), "Other survivors"),
            doc.Section(holes, "Wrong programs that pass every case"),
            doc.Section([bounds] if outcome.unreached else []),
            doc.Section(
                [doc.Table(_HEADERS, [_row(s) for s in outcome.scores], "lrrrrr"), *summary]
            ),
        ],
        lambda: _data(outcome),
        outcome.problem,
        f"audit of {plural(outcome.cases, 'case')} in {outcome.seconds:.0f} s",
        audit_conclusion(outcome, run_command),
        warnings=outcome.problem.warnings,
    )


def audit_conclusion(outcome: AuditOutcome, run_command: str = "judge run") -> doc.Conclusion:
    holes, total = plural(outcome.holes, "hole"), sum(score.total for score in outcome.scores)
    not_reached = f"{plural(outcome.not_reached, 'mutant')} not reached"
    if outcome.interrupted:
        so_far = holes if outcome.holes else "no hole"
        text = f"Interrupted, with {so_far} so far and {not_reached}."
        return doc.Conclusion(text, "red" if outcome.holes else "yellow", complete=False)
    if outcome.holes and outcome.fix and outcome.fix.still_open:
        closed = outcome.holes - outcome.fix.still_open
        found = doc.Conclusion(f"Found {holes}, and closed {closed or 'none'}.", "red")
    elif outcome.holes and outcome.fix:
        them = "it" if outcome.holes == 1 else "them all"
        found = doc.Conclusion(f"Found {holes}, and closed {them}.", "yellow")
    elif outcome.holes:
        found = doc.Conclusion(f"The cases have {holes}.", "red")
    elif outcome.surprises:
        count = plural(len(outcome.surprises), "solution")
        found = doc.Conclusion(f"Not as expected: {count}. `{run_command}` shows more.", "red")
    else:
        killed = sum(score.killed for score in outcome.scores)
        kills = f": the cases kill {killed:,} of {plural(total, 'mutant')}" if total else ""
        found = doc.Conclusion(f"No hole was found{kills}.", "green")
    unchecked = list(outcome.not_checked)
    if outcome.not_reached:
        unchecked.append(f"time ran out with {not_reached}")
    elif not total:
        unchecked.append("no mutant was tried")
    if not_judged := sum(score.count_of("not judged") for score in outcome.scores):
        unchecked.append(f"{not_judged:,} met a JE")
    if unsearched := sum(survivor.status == "unsearched" for survivor in outcome.survivors):
        unchecked.append(f"{unsearched:,} not stress-tested")
    return found.despite(unchecked)


def _row(score: MutantCounts) -> list[doc.Cell]:
    holes = sum(survivor.counterexample is not None for survivor in score.survivors)
    killed = doc.Span(str(score.killed), share=score.killed / (score.total or 1))
    unproven = len(score.survivors) - holes
    rest = holes, unproven, score.count_of("not reached")
    return [score.solution, str(score.total), killed, *map(str, rest)]


def _hole_cards(holes: Sequence[Suspect]) -> list[doc.Card]:
    """A card for each of the holes that share a counterexample, which a terminal shows once."""
    cards = []
    for hole in holes:
        assert hole.counterexample is not None
        case, result = hole.counterexample.case, hole.counterexample.result
        change: list[doc.Part] = []
        what = "expected to fail; passes the cases"
        if mutation := hole.mutation:
            change.append(["- ", _code(mutation.before, mutation.after)])
            change.append(["+ ", _code(mutation.after, mutation.before)])
            what = f"{mutation.change}; passes the cases"
        if hole.group:
            what = f"earns the points of the group {hole.group}"
        brief = list(change)  # This is what a terminal shows.
        if len(holes) == 1:
            last_words = result.stderr.strip().rpartition(b"\n")[2]
            brief += evidence(case, result._replace(stderr=last_words))
        elif hole is holes[-1]:
            brief.append(doc.Texts([doc.Text("input", case.input)]))
            brief.append(doc.Texts([doc.Text("expected", case.answer)] if case.answer else []))
        title: list[doc.Cell] = [doc.Span("Hole", "red"), ": ", doc.Span(_place(hole), "bold")]
        title.append(f": {what}, {result.verdict} here")
        parts = change + evidence(case, result)
        cards.append(doc.Card(title, parts, in_terminal=brief, is_open=hole is holes[0]))
    return cards


def _unproven_cards(outcome: AuditOutcome) -> list[doc.Card]:
    cards = []
    for status, why in _WHY_UNPROVEN.items():
        lines: list[doc.Line] = []
        for survivor in outcome.survivors:
            if survivor.status == status and (mutation := survivor.mutation):
                lines.append([f"{_place(survivor)}: {mutation.change}"])
                lines.append(["    ", _code(mutation.after, mutation.before)])
        if lines:
            cards.append(doc.Card(f"{why.format(inputs=plural(outcome.inputs, 'input'))}:", lines))
    return cards


def _place(survivor: Suspect) -> str:
    """The solution's name, with the file and line of its mutation if it has one."""
    if (mutation := survivor.mutation) is None:
        return survivor.solution
    # A solution of one file has that file's name, which need not be said twice.
    is_alone = mutation.file.rpartition("/")[2] == survivor.solution.rpartition("/")[2]
    return f"{survivor.solution}{'' if is_alone else '/' + mutation.file}:{mutation.line}"


def _code(line: str, other: str) -> doc.Span:
    """A line of source. A long one is cut around where it parts from the other."""
    text = safe(line)
    if len(line) > _CODE_WIDTH:
        parting = len(os.path.commonprefix([line, other]))  # noqa: RUF071 (not paths)
        # The difference goes in the middle, unless that would leave room unused at the end.
        start = min(parting - _CODE_WIDTH // 2, len(line) - _CODE_WIDTH + len("..."))
        text = f"...{safe(line[start:])}" if start > 0 else text
    return doc.Span(text if len(text) <= _CODE_WIDTH else f"{text[: _CODE_WIDTH - 3]}...", "code")


def _time_limit_lines(outcome: AuditOutcome) -> list[str]:
    if (advice := outcome.advice) is None:
        return []
    limit_s, slow, correct = advice.suggested_s, advice.fastest_too_slow, advice.slowest_correct
    now = f"(it is {outcome.problem.limits.time_s:g} s now)"
    if limit_s is None:
        timings = [f"  Slowest correct: {_timing(correct)}."]
        if slow:
            timings.append(f"  Fastest too slow: {_timing(slow)}.")
        return [f"No time limit is suggested {now}: none was shown to work.", *timings]
    lines = [
        f"Suggested time limit: {limit_s:g} s {now}.",
        f"  Slowest correct: {_timing(correct)}; margin {limit_s / max(correct.cpu_s, 1e-3):.1f}x.",
    ]
    if slow:
        lines.append(f"  Fastest too slow: {_timing(slow)}; margin {slow.cpu_s / limit_s:.1f}x.")
    else:
        lines.append("  No solution is expected to be too slow, so nothing bounds it from above.")
    if advice.lacks_largest:
        lines.append("  No case has the greatest size, so it may be too low.")
    return [*lines, f"  {_RULE}"]


def _timing(timing: Timing) -> str:
    time = f"over {seconds(timing.cpu_s)}" if timing.at_least else seconds(timing.cpu_s)
    return f"{timing.solution}, {time} on {timing.case}"


def _warnings(outcome: AuditOutcome) -> list[str]:
    """The audit's warnings, and one for a time limit that leaves too little margin."""
    advice, limit_s = outcome.advice, outcome.problem.limits.time_s
    if advice is None or advice.separates:
        return list(outcome.warnings)
    correct, slow = advice.slowest_correct, advice.fastest_too_slow
    reasons, remedy = [], ""
    if limit_s < LEAST_MARGIN * correct.cpu_s:
        reasons.append(f"it is less than {LEAST_MARGIN:g}x the time of {correct.solution}")
    # `at_least` means that it was stopped, so its true time is unknown and shows no fault.
    if slow and not slow.at_least:
        if slow.cpu_s < SLOW_MARGIN * limit_s:
            reasons.append(f"{slow.solution} takes less than {SLOW_MARGIN:g}x as long")
        # Even the least limit that the correct solution allows is too near the slow one's time.
        if slow.cpu_s < SLOW_MARGIN * LEAST_MARGIN * correct.cpu_s:
            remedy = " No limit does, on these cases; add slower ones."
    fault = "does not separate the solutions" if slow else "is tight"
    warning = f"the time limit of {limit_s:g} s {fault}: {', and '.join(reasons)}.{remedy}"
    return [*outcome.warnings, warning]


def _notes(outcome: AuditOutcome) -> list[str]:
    lines = list(outcome.omissions)
    if count := sum(score.count_of("timed out") for score in outcome.scores):
        lines.append(f"Killed by running far longer than the original: {plural(count, 'mutant')}.")
    if count := sum(score.count_of("not built") for score in outcome.scores):
        lines.append(f"Not counted, since they do not build: {plural(count, 'mutant')}.")
    if (count := outcome.not_reached) and not outcome.interrupted:
        lines.append(f"Time ran out with {plural(count, 'mutant')} not reached; raise --seconds.")
    return lines


def _fix_lines(outcome: AuditOutcome, next_command: str) -> list[doc.Line]:
    """What `--fix` added, or else how to ask for it."""
    command: doc.Line = ["  ", doc.Span(next_command, "code")]
    if outcome.fix is None:
        can_fix = outcome.holes and not outcome.problem.format.advice.read_only
        return ["To add cases that close the holes:", command] if can_fix else []
    if outcome.fix.error:
        return ["No case was added:", ["  ", outcome.fix.error]]
    if not outcome.fix.cases:
        return ["No case was added."]
    files: list[doc.Line] = [
        ["  ", doc.Span(shown_path(path), "code")] for path in outcome.fix.files
    ]
    again = "Exit status 1 is for the cases as they were. To grade them as they are now:"
    return [f"Added {plural(len(outcome.fix.cases), 'case')}:", *files, again, command]


def _data(outcome: AuditOutcome) -> dict[str, Any]:
    scores, advice, fix = outcome.scores, outcome.advice, outcome.fix
    return {
        "interrupted": outcome.interrupted,
        "seconds": round(outcome.seconds, 3),
        "mutants": {
            "total": sum(score.total for score in scores),
            "killed": sum(score.killed for score in scores),
            "timed_out": sum(score.count_of("timed out") for score in scores),
            "not_built": sum(score.count_of("not built") for score in scores),
            "not_judged": sum(score.count_of("not judged") for score in scores),
            "not_reached": outcome.not_reached,
            "survivors": [_survivor_data(survivor) for survivor in outcome.survivors],
        },
        "solutions": [{"name": s.solution, "total": s.total, "killed": s.killed} for s in scores],
        "uncaught": [_survivor_data(survivor) for survivor in outcome.uncaught],
        "unreached": outcome.unreached,
        "suggested_time_limit_s": advice.suggested_s if advice else None,
        "time_limit": _advice_data(advice, outcome.problem.limits.time_s) if advice else None,
        "not_as_expected": outcome.surprises,
        "warnings": _warnings(outcome),
        "notes": _notes(outcome),
        "fix": _fix_data(fix) if fix else None,
    }


def _advice_data(advice: TimeAdvice, present_s: float) -> dict[str, Any]:
    slow = advice.fastest_too_slow
    return {
        "present_s": present_s,
        "separates": advice.separates,
        "slowest_correct": advice.slowest_correct._asdict(),
        "fastest_too_slow": slow._asdict() if slow else None,
    }


def _fix_data(fix: Fix) -> dict[str, Any]:
    files, error = [str(path) for path in fix.files], fix.error or None
    return {"cases": fix.cases, "files": files, "still_open": fix.still_open, "error": error}


def _survivor_data(survivor: Suspect) -> dict[str, Any]:
    data: dict[str, Any] = {"solution": survivor.solution}
    if survivor.mutation:
        fields = ("file", "line", "column", "kind", "change", "before", "after")
        data |= {name: getattr(survivor.mutation, name) for name in fields}
        data["status"] = survivor.status
    elif survivor.group:
        data["group"] = survivor.group
    find = survivor.counterexample
    return data | {"counterexample": find and find.input, "verdict": find and find.verdict}
