"""A run for a spreadsheet: a row for each solution, and no cell that could be a formula."""

from __future__ import annotations

import csv
import io
import re

from cpjudge.model import Verdict
from cpjudge.report.text import safe, shorten
from cpjudge.workflows.run import RunOutcome, SolutionOutcome

_HEADERS = (
    *("solution", "language", "verdict", "as_expected", "passed", "cases"),
    *("cpu_s", "memory_mib", "failed_case", "message"),
)
_LONGEST_MESSAGE = 500
# Where the decimal mark is a comma, a spreadsheet starts a new cell at each semicolon, quoted or
# not. The last four signs are the full-width forms, which some locales accept.
_BEFORE_FORMULA = re.compile(r'(?:^|(?<=;))(?=[\s"]*[=+\-@\uff1d\uff0b\uff0d\uff20])')


def run_csv(outcome: RunOutcome) -> str:
    rows = [[*_HEADERS, *(f"case:{case.name}" for case in outcome.cases)]]
    rows += [_row(one) for one in outcome.solutions]
    problem = outcome.problem
    if {one.name for one in problem.solutions} <= {one.name for one in outcome.solutions}:
        # Nobody in a class may go missing from the sheet.
        rows += [_left_out(*entry, len(outcome.cases)) for entry in problem.left_out]
    text = io.StringIO()
    csv.writer(text).writerows([inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def inert(text: str) -> str:
    """One line of text, with an apostrophe wherever a formula could start."""
    return _BEFORE_FORMULA.sub("'", safe(text))


def _row(one: SolutionOutcome) -> list[str]:
    times_s = [result.cpu_s for result in one.results if result.cpu_s is not None]
    peaks_mib = [result.memory_mib for result in one.results if result.memory_mib is not None]
    failed = next((result for result in one.results if result.verdict.failed), None)
    message = one.shortfall or (failed.message if failed else "")
    if one.verdict is Verdict.SKIPPED:
        message = one.results[0].message
    return [
        one.name,
        one.solution.program.language.name,
        one.verdict,
        "yes" if one.as_expected and one.verdict is not Verdict.SKIPPED else "no",
        str(sum(result.verdict is Verdict.AC for result in one.results)),
        str(len(one.results)),
        f"{max(times_s):.3f}" if times_s else "",
        f"{max(peaks_mib):.1f}" if peaks_mib else "",
        failed.case if failed and times_s else "",
        shorten(message, _LONGEST_MESSAGE),
        *(result.verdict for result in one.results),
    ]


def _left_out(name: str, reason: str, cases: int) -> list[str]:
    skipped = Verdict.SKIPPED
    return [name, "", skipped, "no", "0", str(cases), "", "", "", reason, *[skipped] * cases]
