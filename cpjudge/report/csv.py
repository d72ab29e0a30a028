"""A run for a spreadsheet: a row for each solution, and no cell that could be a formula."""

from __future__ import annotations

import csv
import io
import re

from cpjudge.commands.run import RunOutcome
from cpjudge.model import Verdict
from cpjudge.report.scores import score_fields
from cpjudge.report.text import safe, shorten
from cpjudge.search.expectations import SolutionOutcome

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
    rows += [_row(judged) for judged in outcome.solutions]
    rows += [_left_out(*entry, len(outcome.cases)) for entry in outcome.left_out]
    if marks := [score_fields(judged.score) for judged in outcome.solutions if judged.score]:
        blank = [""] * len(marks[0])
        cells = [[*marks[0]], *([*own.values()] for own in marks), *[blank] * len(outcome.left_out)]
        rows = [[row[0], *own, *row[1:]] for row, own in zip(rows, cells, strict=True)]
    text = io.StringIO()
    csv.writer(text).writerows([inert(cell) for cell in row] for row in rows)
    return text.getvalue()


def inert(text: str) -> str:
    """One line of text, with an apostrophe wherever a formula could start."""
    return _BEFORE_FORMULA.sub("'", safe(text))


def _row(judged: SolutionOutcome) -> list[str]:
    failed, largest = judged.first_failure, judged.largest
    return [
        judged.name,
        judged.solution.program.language.name,
        judged.verdict,
        "yes" if judged.as_expected and judged.verdict is not Verdict.SKIPPED else "no",
        str(judged.passed),
        str(len(judged.results)),
        f"{judged.slowest_s:.3f}" if largest else "",
        f"{largest.memory_mib:.1f}" if largest else "",
        failed.case if failed and largest else "",
        shorten(judged.shortfall or judged.reason, _LONGEST_MESSAGE),
        *(result.verdict for result in judged.results),
    ]


def _left_out(name: str, reason: str, cases: int) -> list[str]:
    skipped = Verdict.SKIPPED
    return [name, "", skipped, "no", "0", str(cases), "", "", "", reason, *[skipped] * cases]
