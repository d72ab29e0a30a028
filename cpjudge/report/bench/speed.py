"""The ranking's rows, and the notes that go under them."""

from __future__ import annotations

from collections.abc import Sequence

from cpjudge.commands.bench import BenchOutcome, Entry, Speed
from cpjudge.commands.bench.ranking import CONFIDENCE
from cpjudge.errors import listed
from cpjudge.model import Verdict
from cpjudge.report.bench.phrases import digits, duration, memory
from cpjudge.report.summary import gaps_in, run_conclusion
from cpjudge.report.text import Conclusion, safe

SPEED_HEADERS = ("#", "solution", "own work", "interval", "ratio", "start-up", "limit", "memory")


def speed_rows(outcome: BenchOutcome) -> list[list[str]]:
    speeds = [entry.speed for entry in outcome.entries if entry.speed]
    rows = []
    for entry in outcome.entries:
        if (speed := entry.speed) is None:
            rows.append(["-", safe(entry.name), str(entry.checked.verdict), *[""] * 5])
            continue
        scale = 1000 if speed.own_s < 0.9995 else 1
        rows.append(
            [
                str(speed.rank),
                safe(entry.name),
                "~" * speed.is_only_startup + duration(speed.own_s),
                "..".join(digits(end * scale) for end in speed.interval_s),
                _ratio(speed, speeds),
                "?" if speed.startup_s is None else duration(speed.startup_s),
                f"{speed.limit_share:.{0 if speed.limit_share > 0.0995 else 1}%}",
                memory(speed.memory_mib, speed.memory_is_upper_bound),
            ]
        )
    return rows


def bench_conclusion(outcome: BenchOutcome) -> Conclusion:
    if not outcome.ok:
        return run_conclusion(outcome.checks)
    fastest = [entry.name for entry in outcome.entries if entry.speed and entry.speed.rank == 1]
    tie = ", too close to tell apart" * (len(fastest) > 1)
    if not fastest:
        return Conclusion("No solution could be ranked.", "yellow", complete=False)
    return Conclusion(f"Fastest: {listed(fastest)}{tie}.", "green").despite(gaps_in(outcome.checks))


def speed_notes(outcome: BenchOutcome) -> list[str]:
    notes = [note for entry in outcome.entries if (note := _caveat(entry))]
    ranked = {entry.name: entry.speed for entry in outcome.entries if entry.speed}
    if not ranked:
        return notes
    if idle := [name for name, speed in ranked.items() if speed.is_only_startup]:
        notes.append(
            f"~ Start-up is all that was measured for {listed(idle)}. "
            "A larger --size would show more."
        )
    if unknown := [name for name, speed in ranked.items() if speed.startup_s is None]:
        notes.append(
            f"Start-up is part of own work for {listed(unknown)}. To set it apart, give the "
            "language an 'empty_program' in judge.yaml."
        )
    if unchecked := [e.name for e in outcome.entries if e.checked.verdict is Verdict.UNCHECKED]:
        is_past = outcome.bound is not None and (outcome.size or 0) > outcome.bound
        reason = f"the bound is {outcome.bound:,}" if is_past else "no answer is known"
        notes.append(f"Answers are unchecked for {listed(unchecked)}: {reason}.")
    if outcome.cold_startup_s is not None:
        notes.append(
            "Python started as a warm fork; a real interpreter (--cold) takes "
            f"{duration(outcome.cold_startup_s)}."
        )
    if outcome.asked_s and outcome.seconds > 1.3 * outcome.asked_s + 1:
        notes.append(
            f"This took {outcome.seconds:.0f} s, not {outcome.asked_s:g}, since each solution "
            "needs a check on every case and three rounds."
        )
    where = ""
    if (count := len(outcome.timed)) < len(outcome.cases):
        where = " on the heaviest " + (f"{count} cases" if count > 1 else "case")
        where += f", {outcome.timed[0]}" * (count == 1)
    confidence = min(CONFIDENCE, *(speed.confidence for speed in ranked.values()))
    notes.append(
        f"Own work is CPU time for a case, less start-up: the median of "
        f"{max(speed.rounds for speed in ranked.values())} rounds{where}, with a {confidence:.0%} "
        "interval. Solutions that cannot be told apart share a rank."
        + " More --seconds would tell more apart."
        * (confidence < CONFIDENCE)
    )
    return notes


def _caveat(entry: Entry) -> str:
    """Why it has no rank, unless its failure is shown in full; or why its rank says less."""
    checked = entry.checked
    if not checked.as_expected:
        return ""
    if checked.verdict is Verdict.SKIPPED:
        return f"{entry.name}: skipped: {checked.reason}"
    if failure := checked.first_failure:
        why = "past the bound" if checked.surprises else "as expected"
        return f"{entry.name}: {failure.verdict} on {failure.case}, {why}."
    if checked.solution.should_pass:
        return ""
    outcome = "but did not fail here" if entry.speed else "so it has no rank"
    return f"{entry.name}: it is marked as failing, {outcome}."


def _ratio(speed: Speed, speeds: Sequence[Speed]) -> str:
    """Against a fastest whose work is too small to see, only a least ratio is known."""
    fastest = speeds[0]
    if speed.is_only_startup:
        return "-"
    if not fastest.is_only_startup:
        return f"{digits(speed.own_s / fastest.own_s)}x"
    at_most_s = min(max(each.interval_s[1], each.blur_s) for each in speeds)
    is_proven = speed.rank > fastest.rank and speed.interval_s[0] > at_most_s
    return f">{digits(speed.own_s / at_most_s)}x" if is_proven else "-"
