"""Reading the stderr of a program that follows testlib, where its exit code is not enough.

testlib prints its verdict last, as a word and a message. Debug text may come first, even on the
same line, and the message may quote the solution's output.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # Exported packages have a copy of this file, and run it on Python 3.8.
    from cpjudge.model import Execution

_FAIL_EXIT_CODE, _POINTS_EXIT_CODE = 3, 7
_VERDICT_BY_EXIT_CODE = {
    0: b"ok",
    1: b"wrong answer",
    2: b"wrong output format",
    _FAIL_EXIT_CODE: b"FAIL",
    4: b"wrong output format",
    _POINTS_EXIT_CODE: b"points",
    8: b"unexpected eof",
}
_PARTLY_CORRECT = re.compile(rb"partially correct \(\d+\)")
# A line such as `points 3`, unless an `ok` follows, which shows that it was only debug text.
_POINTS = re.compile(rb"^points [-+.\d](?!.*ok\b)", re.MULTILINE | re.DOTALL)
_PERCENTAGE = re.compile(rb"^partially correct \((\d+)\)", re.MULTILINE)
_NUMBER_OF_POINTS = re.compile(rb"^points ([-+.\d]\S*)", re.MULTILINE)
_TOOK_A_REPORT_FILE = re.compile(
    rb"See file to check exit message$|FAIL Can not write to the result file"
    rb"|FAIL Program must be run with the following arguments",
    re.MULTILINE,
)
# These share exit code 3 with invalid input, but are about the validator's own code or arguments.
_MISUSE = re.compile(
    rb"FAIL (?:Validator(?: must | should |::)|Call register-function|Opts: |pattern: |random_t::"
    rb"|Feature |InStream::|Don't use s?rand|Function __testlib|Expected (?:\S+ )?\w+ after --"
    rb"|Argument testCase |stringToStrictDouble: )"
)


def split_at_verdict(run: Execution) -> tuple[bytes, bytes]:
    """stderr before and from the last line that opens with the exit code's verdict, if any does."""
    word = _VERDICT_BY_EXIT_CODE.get(run.status)
    # The added newline lets the first line match, and makes `start` the word's offset in stderr.
    start = (b"\n" + run.stderr).rfind(b"\n%s " % word) if word else -1
    return (run.stderr[:start], run.stderr[start:]) if start >= 0 else (run.stderr, b"")


def without_message(run: Execution) -> bytes:
    """stderr less the verdict's message, where a traceback would only be a quotation."""
    before, verdict = split_at_verdict(run)
    # A rejection's message may quote many lines. After `ok`, only that one line is dropped.
    return before + (b"" if run.status else verdict.partition(b"\n")[2])


def gave_score(run: Execution) -> bool:
    """Whether it ended with `quitp`, or with `_pc(n)`, which exits with n and may look like ok."""
    if run.status == _POINTS_EXIT_CODE or (run.status == 0 and _POINTS.search(run.stderr)):
        return True
    before, verdict = split_at_verdict(run)
    if run.status and verdict:  # The exit code has its usual word, so it is not `_pc`'s n.
        return False
    return bool(_PARTLY_CORRECT.search(verdict or before))


def printed_score(run: Execution) -> tuple[bytes, bool] | None:
    """The score, and whether it is `_pc`'s percentage; None unless exactly one can be meant."""
    exit_codes = (b"%d" % run.status, b"%d" % (run.status - 50))  # It is 50 higher for Testsys.
    found = {(text, True) for text in _PERCENTAGE.findall(run.stderr) if text in exit_codes}
    if run.status in (0, _POINTS_EXIT_CODE):
        found |= {(text, False) for text in _NUMBER_OF_POINTS.findall(run.stderr)}
    return found.pop() if len(found) == 1 else None


def took_argument_for_report_file(run: Execution) -> bool:
    """Whether testlib took an extra argument for a file to write its verdict to."""
    # Unless testlib itself failed, the message could be quoting these words from the output.
    said = run.stderr if run.status == _FAIL_EXIT_CODE else without_message(run)
    return bool(_TOOK_A_REPORT_FILE.search(said))


def was_misused(run: Execution) -> bool:
    """Whether a validator failed over its own use of testlib, and not over the input."""
    return run.status == _FAIL_EXIT_CODE and bool(_MISUSE.search(run.stderr))
