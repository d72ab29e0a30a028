"""A run's document."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from cpjudge.commands.run import RunOutcome
from cpjudge.errors import listed
from cpjudge.execution.commands import limits_for
from cpjudge.model import Limits, Result, Verdict
from cpjudge.report import document as doc
from cpjudge.report.failures import Replay
from cpjudge.report.run_cards import RunCards, output_card
from cpjudge.report.text import WIDTH, mebibytes, plural, safe, seconds, shorten
from cpjudge.search.expectations import SolutionOutcome

if TYPE_CHECKING:
    from cpjudge.report.checks import Suite

_FEW_SOLUTIONS = 5  # Up to here, the table shows at a glance how many passed.


def describe_run(
    outcome: RunOutcome,
    replay: Replay,
    verbose: bool = False,
    with_grid: bool = False,
    debug: bool = False,
) -> doc.Document:
    cards = RunCards(outcome, replay)
    failures = doc.KeptInView(
        cards.unexpected(every_case=verbose), cards.unexpected(most_cases=1), cards.recaps
    )
    sections = [
        doc.Section([] if verbose else cards.unchecked(), "Outputs with no answer"),
        doc.Section([failures], "Results" if verbose else "Failures"),
        doc.Section([_grid(outcome)] if with_grid else [], "Every verdict"),
        *_summary(outcome, debug),
    ]

    def appendix() -> list[doc.Section]:
        """What a page adds: the failures that were left out, and the grid if it is not above."""
        grid = [] if with_grid else [_upright(_grid(outcome))]
        others = cards.others(every_case=verbose)
        return [doc.Section(others, "Other failures"), doc.Section(grid, "Every verdict")]

    return _document(outcome, cards, sections, with_outputs=verbose)._replace(appendix=appendix)


def describe_outputs(outcome: RunOutcome, replay: Replay) -> doc.Document:
    """The document of what each solution printed for the one input of `--input`."""
    outputs = doc.Section([output_card(judged, outcome.problem) for judged in outcome.solutions])
    document = _document(outcome, RunCards(outcome, replay), [outputs], with_outputs=True)
    return document._replace(is_bare=True)


def run_conclusion(outcome: RunOutcome) -> doc.Conclusion:
    if outcome.judge_failed:
        text = "The judge could not finish (JE), which is no solution's fault."
        return doc.Conclusion(text, "red", complete=False)
    surprises = sum(not judged.as_expected for judged in outcome.solutions)
    total = plural(len(outcome.solutions), "solution")
    text = f"Not as expected: {surprises} of {total}." if surprises else "All as expected."
    if len(outcome.solutions) > _FEW_SOLUTIONS:
        passed = sum(judged.verdict is Verdict.AC for judged in outcome.solutions)
        text += f" {passed} passed." if surprises else f" {passed} of {total} passed."
    found = doc.Conclusion(text, "red" if surprises else "green")
    return found.despite(what_went_unchecked(outcome))


def what_went_unchecked(outcome: RunOutcome) -> list[str]:
    """A clause for the cases that had no answer, and one for the solutions that were skipped."""
    results = (result for judged in outcome.solutions for result in judged.results)
    cases = {result.case for result in results if result.verdict is Verdict.UNCHECKED}
    skipped = [judged.name for judged in outcome.solutions if judged.verdict is Verdict.SKIPPED]
    skipped += [name for name, _ in outcome.left_out]
    lack = "no checker for" if outcome.problem.rules.several_answers else "no answer to check on"
    clauses = [f"{lack} {plural(len(cases), 'case')}"] if cases else []
    return [*clauses, f"{listed(skipped)} skipped"] if skipped else clauses


def limits_text(limits: Limits) -> str:
    return f"{limits.time_s:g} s, {limits.memory_mib:g} MiB"


def _document(
    outcome: RunOutcome, cards: RunCards, sections: list[doc.Section], with_outputs: bool
) -> doc.Document:
    """The run's document round `sections`. Most runs write no file, so that code loads on use."""

    def data() -> dict[str, Any]:
        from cpjudge.report.run_data import run_data

        return run_data(outcome, with_outputs)

    def suites() -> list[Suite]:
        from cpjudge.report.run_data import run_suites

        return run_suites(outcome, cards)

    def sheet() -> list[list[str]]:
        from cpjudge.report.run_data import run_sheet

        return run_sheet(outcome)

    counts = f"{plural(len(outcome.solutions), 'solution')}, {plural(len(outcome.cases), 'case')}"
    return doc.Document(
        "run",
        outcome.exit_status,
        sections,
        data,
        outcome.problem,
        f"{counts}, {limits_text(outcome.problem.limits)}",
        run_conclusion(outcome),
        caveats=_skipped(outcome),
        warnings=outcome.warnings,
        suites=suites,
        sheet=sheet,
    )


def _skipped(outcome: RunOutcome) -> list[str]:
    """A line on the cases that solutions skipped after failing, if there are any."""
    if not (counts := {each.name: each.skipped for each in outcome.solutions if each.skipped}):
        return []
    who = next(iter(counts)) if len(counts) == 1 else plural(len(counts), "solution")
    skipped = f"{who} skipped {plural(sum(counts.values()), 'case')}"
    if outcome.fail_fast:
        return [f"{skipped}; --all without --fail-fast runs every case."]
    return [f"{skipped} after a TLE; --all runs every case."]


def _summary(outcome: RunOutcome, debug: bool) -> list[doc.Section]:
    """A row for each solution, and the notes. A score replaces the number of cases passed."""
    headers = ["solution", "verdict", "expected", "passed", "time/limit", "memory"]
    sections = []
    if any(judged.score for judged in outcome.solutions):
        from cpjudge.report.scores import group_tables

        headers = ["solution", "score", "verdict", "expected", "time/limit", "memory"]
        sections.append(doc.Section(group_tables(outcome), "Points by group"))
    solutions = (judged.solution for judged in outcome.solutions)
    if all(each.should_pass and not each.expected_scores for each in solutions):
        headers.remove("expected")
    rows = [_row(judged, outcome.problem.limits, debug) for judged in outcome.solutions]
    for name, _ in outcome.left_out:
        rows.append({"solution": name, "verdict": doc.verdict_span(Verdict.SKIPPED)})
    cells = [[row.get(header, "-") for header in headers] for row in rows]
    align = "".join("l" if each in ("solution", "verdict", "expected") else "r" for each in headers)
    table = doc.Table(headers, cells, align)
    return [*sections, doc.Section([table, doc.Notes(_notes(outcome))])]


def _row(judged: SolutionOutcome, limits: Limits, debug: bool) -> dict[str, doc.Cell]:
    passed = f"{judged.passed}/{len(judged.results)}"
    is_cached = any(result.cached for result in judged.results)
    row: dict[str, doc.Cell] = {
        "solution": f"{judged.name} *" if is_cached else judged.name,
        "verdict": doc.verdict_span(judged.verdict, judged.as_expected),
        # Cases that were skipped after a TLE must not look like failures.
        "passed": f"{passed}, {judged.skipped} skipped" if judged.skipped else passed,
    }
    if not judged.as_expected:
        row["expected"] = doc.Span("NO", "red")
    elif judged.verdict is not Verdict.SKIPPED:
        row["expected"] = "yes"
    if score := judged.score:
        from cpjudge.report.scores import out_of

        row["score"] = doc.Span(out_of(score.points, score.max_points), "bold")
    # This is the result that took the most memory. There is none if no case ran.
    if largest := judged.largest:
        limit_s = limits_for(judged.solution.program.language, limits, debug).time_s
        time = f"{judged.slowest_s:.3f}/{limit_s:.3g} s"
        row["time/limit"] = doc.Span(time, share=judged.slowest_s / limit_s)
        row["memory"] = mebibytes(largest.memory_mib or 0, largest.memory_is_upper_bound)
    return row


def _notes(outcome: RunOutcome) -> list[doc.Line]:
    """One line for each expected failure, and for anything that was not fully checked."""
    lack = "a checker" if outcome.problem.rules.several_answers else "an answer"
    lines = [line for each in outcome.solutions if each.as_expected and (line := _note(each, lack))]
    lines += [f"{name}: skipped: {reason}" for name, reason in outcome.left_out]
    results = [result for judged in outcome.solutions for result in judged.results]
    if agreed := {result.case for result in results if result.cross_checked}:
        lines.append(f"{plural(len(agreed), 'case')} had no answer; solutions were cross-checked.")
    if any(result.cached for result in results):
        lines.append(doc.Span("* has cached results; --no-cache runs everything again.", "dim"))
    return lines


def _note(judged: SolutionOutcome, lack: str) -> doc.Line:
    """A line on a solution that is as expected but was skipped, failed or went unchecked."""
    if judged.verdict is Verdict.SKIPPED:
        return [f"{judged.name}: skipped: {judged.reason}"]
    if first := judged.first_failure:
        where = "" if first.verdict is Verdict.CE else f" on {first.case}"
        line = safe(f"{judged.name}: {first.verdict}{where}, as expected")
        whole = f"{line} ({safe(first.message)})"
        # The time or memory in the table may be well inside the limit, so these need a reason.
        needs_reason = first.verdict is Verdict.MLE or first.stopped in ("idle", "wall")
        return whole if needs_reason or len(whole) <= WIDTH else shorten(line, WIDTH)
    if unchecked := sum(result.verdict is Verdict.UNCHECKED for result in judged.results):
        return f"{judged.name}: {plural(unchecked, 'case')} UNCHECKED, for lack of {lack}"
    return ""


def _grid(outcome: RunOutcome) -> doc.Table:
    """A row for each case and a column for each solution."""
    rows: list[list[doc.Cell]] = [
        [case.name, *(_grid_cell(judged, judged.results[at]) for judged in outcome.solutions)]
        for at, case in enumerate(outcome.cases)
    ]
    return doc.Table(["case", *(judged.name for judged in outcome.solutions)], rows, is_grid=True)


def _grid_cell(judged: SolutionOutcome, result: Result) -> doc.Span:
    time = "" if result.cpu_s is None else f" {seconds(result.cpu_s)}"
    span = doc.verdict_span(result.verdict, judged.permits(result), result.verdict + time)
    return span._replace(link=(judged.name, result.case), tooltip=result.message)


def _upright(grid: doc.Table) -> doc.Table:
    """The grid, turned if need be so that the longer list runs down the page."""
    names = grid.headers[1:]
    if len(names) <= len(grid.rows):
        return grid
    cases, *columns = zip(*grid.rows, strict=True)  # The first column has the cases' names.
    rows = [[name, *column] for name, column in zip(names, columns, strict=True)]
    return doc.Table(["solution", *cases], rows, is_grid=True)
