"""An audit as text and as JSON."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from cpjudge.commands.audit import AuditOutcome
from cpjudge.commands.audit.outcome import MutantCounts, Survivor, TimeAdvice, Timing
from cpjudge.commands.audit.time_limit import LEAST_MARGIN, SLOW_MARGIN, WANTED_MARGIN
from cpjudge.errors import shown_path
from cpjudge.report.failures import Detail, evidence, message_lines, section
from cpjudge.report.tables import fitted_table, headline, last_line, prose
from cpjudge.report.text import WIDTH, Conclusion, plural, safe, seconds, wrapped

HEADERS = ("solution", "mutants", "killed", "holes", "unproven", "not reached")
RULE = (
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


def audit_text(outcome: AuditOutcome, detail: Detail, next_command: str) -> str:
    """Holes come last but for the summary, so that they are what stays on the screen."""
    style = detail.style
    details = [
        *(_unproven_block(title, group) for title, group in unproven_groups(outcome)),
        *(_hole_block(group, detail) for group in holes_by_input(outcome)),
        _list("Bounds that no case reaches:", outcome.unreached),
    ]
    rows = [[safe(s.solution), *figures(s)] for s in outcome.scores]
    remarks = [
        "\n".join(map(_wrapped, time_limit_lines(outcome))),
        "\n".join(_wrapped(line) for line in (*notes(outcome), *outcome.surprises)),
        "\n".join(
            _wrapped(f"warning: {line}").replace("warning:", style.paint("warning:", "yellow"), 1)
            for line in all_warnings(outcome)
            if line not in outcome.problem.warnings  # Those are printed as the problem is read.
        ),
        "\n".join(map(safe, fix_lines(outcome, next_command))),
    ]
    parts = [
        headline(safe(outcome.problem.name), f"audit of {facts(outcome)}", style),
        prose("\n\n".join(filter(None, details)), style),
        fitted_table(HEADERS, rows, "lrrrrr", style) if rows else "",
        prose("\n\n".join(filter(None, remarks)), style),
        last_line(audit_conclusion(outcome), style),
    ]
    return "\n\n".join(filter(None, parts))


def facts(outcome: AuditOutcome) -> str:
    return f"{plural(outcome.cases, 'case')} in {outcome.seconds:.0f} s"


def figures(score: MutantCounts) -> list[str]:
    """For the columns of `HEADERS` after the first."""
    holes = sum(survivor.counterexample is not None for survivor in score.survivors)
    counts = score.total, score.killed, holes, len(score.survivors) - holes, score.not_reached
    return [str(count) for count in counts]


def place_of(survivor: Survivor) -> str:
    if (mutation := survivor.mutation) is None:
        return survivor.solution
    is_alone = mutation.file.rpartition("/")[2] == survivor.solution.rpartition("/")[2]
    return f"{survivor.solution}{'' if is_alone else '/' + mutation.file}:{mutation.line}"


def title_of(survivor: Survivor) -> str:
    if survivor.group:
        return f"earns the points of the group {survivor.group}"
    return survivor.mutation.change if survivor.mutation else "expected to fail"


def holes_by_input(outcome: AuditOutcome) -> list[list[Survivor]]:
    """Holes with one counterexample are shown together."""
    groups: dict[object, list[Survivor]] = {}
    for hole in outcome.proven:
        groups.setdefault(hole.counterexample and hole.counterexample.case.input, []).append(hole)
    return list(groups.values())


def unproven_groups(outcome: AuditOutcome) -> list[tuple[str, list[Survivor]]]:
    inputs = plural(outcome.inputs, "input")
    return [
        (title.format(inputs=inputs), group)
        for status, title in _WHY_UNPROVEN.items()
        if (group := [survivor for survivor in outcome.survivors if survivor.status == status])
    ]


def time_limit_lines(outcome: AuditOutcome) -> list[str]:
    if (advice := outcome.advice) is None:
        return []
    limit_s, slow, correct = advice.suggested_s, advice.fastest_too_slow, advice.slowest_correct
    now = f"(it is {outcome.problem.limits.time_s:g} s now)"
    if limit_s is None:
        timings = [f"  Slowest correct: {_timing(correct)}."]
        timings += [f"  Fastest too slow: {_timing(slow)}."] if slow else []
        return [f"No time limit is suggested {now}: none was shown to work.", *timings]
    lines = [
        f"Suggested time limit: {limit_s:g} s {now}.",
        f"  Slowest correct: {_timing(correct)}; margin {limit_s / max(correct.cpu_s, 1e-3):.1f}x.",
        f"  Fastest too slow: {_timing(slow)}; margin {slow.cpu_s / limit_s:.1f}x."
        if slow
        else "  No solution is expected to be too slow, so nothing bounds it from above.",
    ]
    doubt = ["  No case has the greatest size, so it may be too low."] * advice.lacks_largest
    return [*lines, *doubt, f"  {RULE}"]


def all_warnings(outcome: AuditOutcome) -> list[str]:
    advice = outcome.advice
    if advice is None or advice.separates:
        return list(outcome.warnings)
    return [*outcome.warnings, _limit_warning(advice, outcome.problem.limits.time_s)]


def notes(outcome: AuditOutcome) -> list[str]:
    lines = list(outcome.omissions)
    if count := sum(score.timed_out for score in outcome.scores):
        lines.append(f"Killed by running far longer than the original: {plural(count, 'mutant')}.")
    if count := sum(score.not_built for score in outcome.scores):
        lines.append(f"Not counted, since they do not build: {plural(count, 'mutant')}.")
    if (count := outcome.not_reached) and not outcome.interrupted:
        lines.append(f"Time ran out with {plural(count, 'mutant')} not reached; raise --seconds.")
    return lines


def fix_lines(outcome: AuditOutcome, next_command: str) -> list[str]:
    """`next_command` is the same audit: with `--fix`, unless this one has made a fix."""
    if outcome.fix is None:
        can_fix = outcome.holes and not outcome.problem.format.advice.read_only
        return ["To add cases that close the holes:", f"  {next_command}"] if can_fix else []
    if outcome.fix.error:
        return ["No case was added:", f"  {outcome.fix.error}"]
    if not outcome.fix.cases:
        return ["No case was added."]
    return [
        f"Added {plural(len(outcome.fix.cases), 'case')}:",
        *(f"  {shown_path(path)}" for path in outcome.fix.files),
        "Exit status 1 is for the cases as they were. To grade them as they are now:",
        f"  {next_command}",
    ]


def audit_conclusion(outcome: AuditOutcome) -> Conclusion:
    holes, total = plural(outcome.holes, "hole"), sum(score.total for score in outcome.scores)
    if outcome.interrupted:
        line = f"Interrupted, with {holes if outcome.holes else 'no hole'} so far"
        line += f" and {plural(outcome.not_reached, 'mutant')} not reached."
        return Conclusion(line, "red" if outcome.holes else "yellow", complete=False)
    if outcome.holes and outcome.fix:
        left = outcome.fix.still_open
        closed = f"closed {outcome.holes - left or 'none'}" if left else "closed them all"
        closed = "closed it" if (outcome.holes, left) == (1, 0) else closed
        found = Conclusion(f"Found {holes}, and {closed}.", "red" if left else "yellow")
    elif outcome.holes:
        found = Conclusion(f"The cases have {holes}.", "red")
    elif outcome.surprises:
        count = plural(len(outcome.surprises), "solution")
        found = Conclusion(f"Not as expected: {count}. `judge run` shows more.", "red")
    else:
        killed = sum(score.killed for score in outcome.scores)
        kills = f": the cases kill {killed:,} of {plural(total, 'mutant')}" * bool(total)
        found = Conclusion(f"No hole was found{kills}.", "green")
    gaps = list(outcome.gaps)
    if outcome.not_reached:
        gaps.append(f"time ran out with {plural(outcome.not_reached, 'mutant')} not reached")
    elif not total:
        gaps.append("no mutant was tried")
    if not_judged := sum(score.not_judged for score in outcome.scores):
        gaps.append(f"{not_judged:,} met a JE")
    if unsearched := sum(survivor.status == "unsearched" for survivor in outcome.survivors):
        gaps.append(f"{unsearched:,} not stress-tested")
    return found.despite(gaps)


def audit_document(outcome: AuditOutcome) -> dict[str, Any]:
    scores, advice, fix = outcome.scores, outcome.advice, outcome.fix
    counts = ("total", "killed", "timed_out", "not_built", "not_judged")
    return {
        "format": 1,
        "ok": outcome.ok,
        **audit_conclusion(outcome).as_json(),
        "interrupted": outcome.interrupted,
        "problem": outcome.problem.name,
        "seconds": round(outcome.seconds, 3),
        "mutants": {
            **{name: sum(getattr(score, name) for score in scores) for name in counts},
            "not_reached": outcome.not_reached,
            "survivors": [_survivor(survivor) for survivor in outcome.survivors],
        },
        "solutions": [{"name": s.solution, "total": s.total, "killed": s.killed} for s in scores],
        "uncaught": [
            {"solution": survivor.solution, **_counterexample(survivor)}
            | ({"group": survivor.group} if survivor.group else {})
            for survivor in outcome.uncaught
        ],
        "unreached": list(outcome.unreached),
        "suggested_time_limit_s": advice and advice.suggested_s,
        "time_limit": advice
        and {
            "present_s": outcome.problem.limits.time_s,
            "separates": advice.separates,
            "slowest_correct": advice.slowest_correct._asdict(),
            "fastest_too_slow": advice.fastest_too_slow and advice.fastest_too_slow._asdict(),
        },
        "not_as_expected": list(outcome.surprises),
        "warnings": all_warnings(outcome),
        "notes": notes(outcome),
        "fix": fix
        and {
            "cases": list(fix.cases),
            "files": [str(path) for path in fix.files],
            "still_open": fix.still_open,
            "error": fix.error or None,
        },
    }


def _survivor(survivor: Survivor) -> dict[str, Any]:
    assert survivor.mutation is not None
    fields = ("file", "line", "column", "kind", "change", "before", "after")
    return {
        "solution": survivor.solution,
        **{name: getattr(survivor.mutation, name) for name in fields},
        "status": survivor.status,
        **_counterexample(survivor),
    }


def _counterexample(survivor: Survivor) -> dict[str, Any]:
    failure = survivor.counterexample
    return {
        "counterexample": failure and failure.case.input.text(),
        "verdict": failure and failure.result.verdict,
    }


def _unproven_block(title: str, survivors: Sequence[Survivor]) -> str:
    lines = [_wrapped(f"{title}:")]
    for survivor in survivors:
        assert survivor.mutation is not None
        lines.append(f"  {safe(place_of(survivor))}: {safe(survivor.mutation.change)}")
        lines.append(f"      {_code(survivor.mutation.after, survivor.mutation.before)}")
    return "\n".join(lines)


def _hole_block(holes: Sequence[Survivor], detail: Detail) -> str:
    style, lines = detail.style, []
    for hole in holes:
        assert hole.counterexample is not None
        mutation = hole.mutation
        title = f"{style.paint('Hole', 'red')}: {style.paint(safe(place_of(hole)), 'bold')}"
        what = safe(title_of(hole)) + "; passes the cases" * (not hole.group)
        lines.append(f"{title}: {what}, {hole.counterexample.result.verdict} here")
        if mutation:
            lines.append(f"  - {_code(mutation.before, mutation.after)}")
            lines.append(f"  + {_code(mutation.after, mutation.before)}")
    assert holes[-1].counterexample is not None
    _, case, result, *_ = holes[-1].counterexample
    if len(holes) > 1:  # Each prints something else.
        lines += section("input", case.input, detail)
        return "\n".join(lines + (section("expected", case.answer, detail) if case.answer else []))
    lines += message_lines(result.message)
    last_words = result.stderr.strip().rpartition(b"\n")[2]
    return "\n".join(lines + evidence(case, result._replace(stderr=last_words), detail))


def _code(line: str, other: str, width: int = WIDTH - 6) -> str:
    """A long line is cut around where it parts from the other."""
    pairs = enumerate(zip(line, other, strict=False))
    parting = next((place for place, (a, b) in pairs if a != b), len(line))
    start = max(0, min(parting - width // 2, len(line) - width + 3)) if len(line) > width else 0
    text = ("..." if start else "") + safe(line[start:])
    return text if len(text) <= width else text[: width - 3] + "..."


def _limit_warning(advice: TimeAdvice, limit_s: float) -> str:
    correct, slow = advice.slowest_correct, advice.fastest_too_slow
    reasons = []
    if limit_s < LEAST_MARGIN * correct.cpu_s:
        reasons.append(f"it is less than {LEAST_MARGIN:g}x the time of {correct.solution}")
    if slow and not slow.at_least and slow.cpu_s < SLOW_MARGIN * limit_s:
        reasons.append(f"{slow.solution} takes less than {SLOW_MARGIN:g}x as long")
    is_hopeless = (
        slow and not slow.at_least and slow.cpu_s < SLOW_MARGIN * LEAST_MARGIN * correct.cpu_s
    )
    remedy = " No limit does, on these cases; add slower ones." if is_hopeless else ""
    fault = "does not separate the solutions" if slow else "is tight"
    return f"the time limit of {limit_s:g} s {fault}: {', and '.join(reasons)}.{remedy}"


def _timing(timing: Timing) -> str:
    return f"{timing.solution}, {'over ' * timing.at_least}{seconds(timing.cpu_s)} on {timing.case}"


def _list(title: str, items: Iterable[str]) -> str:
    lines = [f"  {safe(item)}" for item in items]
    return "\n".join([title, *lines]) if lines else ""


def _wrapped(text: str) -> str:
    indent = " " * (len(text) - len(text.lstrip()) + 2)
    return "\n".join(wrapped(safe(line), hanging=indent) for line in text.split("\n"))
