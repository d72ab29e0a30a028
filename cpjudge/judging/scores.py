"""The score that a checker or interactor gives one case, by each protocol."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping

from cpjudge.blob import Blob
from cpjudge.judging import testlib
from cpjudge.judging.tolerance import as_number
from cpjudge.judging.verdicts import Ruling
from cpjudge.model import Execution, Referee, Verdict

_POINTS_FILE, _SHARE_FILE = SCORE_FILES = "score.txt", "score_multiplier.txt"
_NUMBER_BYTES = 400
_MESSAGE_BYTES = 2000
_SHOWN_BYTES = 40
_ROUNDING = 1e-9  # A limit such as 100/3 cannot be printed exactly.
_LEAST_DECIMALS = 4  # With so many, 33.3333 stands for a limit of 100/3.


class BadScore(Exception):
    """Its text says what the program did, as in `gave the score 7`."""


def from_testlib(referee: Referee, role: str, run: Execution, message: str) -> Ruling:
    """The ruling for a printed score: `quitp`'s out of the referee's `out_of`, `_pc`'s of 100."""
    if (printed := testlib.printed_score(run)) is None:
        raise BadScore("gave a score, but not as 'points NUMBER' at the start of a line")
    text, is_percentage = printed
    # A Polygon checker's points have no known maximum yet. `beside_the_answer` finds it.
    if referee.scores == "optional" and role == "checker" and not is_percentage:
        return Ruling(Verdict.WA, message, points=_number(text, 0, math.inf))
    return _out_of(text, 100 if is_percentage else referee.out_of, message)


def beside_the_answer(checker: Referee, ruling: Ruling, answer_ruling: Ruling) -> Ruling:
    """Turn a checker's points into a share of the test's own, or of those that the answer got.

    `checker.out_of` is the test's own points, or 0 if the package does not say.
    """
    points, full = ruling.points, answer_ruling.points
    assert points is not None
    if checker.out_of and (full is None or math.isclose(points, checker.out_of)):
        full = checker.out_of
    return ruling if full is None else _share(points, full, ruling.message)._replace(points=points)


def from_cms(referee: Referee, run: Execution) -> Ruling:
    """The ruling for the score on the first line of stdout, with the first of stderr as message."""
    line = run.stderr.strip().partition(b"\n")[0][:_MESSAGE_BYTES].decode(errors="backslashreplace")
    # CMS marks its stock messages, as in `translate:success`.
    message = re.sub(r"^translate:\s*", "", line.strip())
    return _out_of(run.stdout.slice(0, _NUMBER_BYTES).partition(b"\n")[0], referee.out_of, message)


def from_kattis(referee: Referee, ruling: Ruling, files: Mapping[str, Blob]) -> Ruling:
    """The ruling of its exit code, with the score from `files`, which are its feedback folder.

    `referee.scores` says whether a score is required, optional, refused or ignored. With `share`,
    less than the full score is a WA; otherwise a score leaves the case AC.
    """
    use = referee.scores
    given = {name: files[name].slice(0, _NUMBER_BYTES) for name in SCORE_FILES if name in files}
    is_score_due = use == "required" and ruling.verdict is Verdict.AC
    if use == "ignored" or not (given or is_score_due):
        return ruling
    # Past this check there is one file at most, and `min(given)` is its name.
    if len(given) > 1:
        raise BadScore(f"wrote both {_POINTS_FILE} and {_SHARE_FILE}")
    if given and ruling.verdict is not Verdict.AC:
        raise BadScore(f"rejected the output, but wrote {min(given)}")
    if use == "refused":
        raise BadScore(f"wrote {min(given)} for a case that takes no score")
    if use == "required" and _POINTS_FILE not in given:
        raise BadScore(f"accepted the output, but wrote no {_POINTS_FILE}")
    ((name, text),) = given.items()
    most = referee.out_of if name == _POINTS_FILE else 1
    if use == "share":
        return _out_of(text, most, ruling.message)._replace(long_message=ruling.long_message)
    number = _number(text, referee.least_score, most)
    return ruling._replace(points=number) if name == _POINTS_FILE else ruling._replace(share=number)


def _out_of(text: bytes, most: float, message: str) -> Ruling:
    return _share(_number(text, 0, most), most, message)


def _share(number: float, most: float, message: str) -> Ruling:
    """AC for a full score. A lesser one is a WA with its share, so every command sees a failure."""
    if number >= most * (1 - _ROUNDING):
        return Ruling(Verdict.AC, message)
    start = f"scored {number:.10g} of {most:.10g}"
    return Ruling(Verdict.WA, f"{start}: {message}" if message else start, share=number / most)


def _number(text: bytes, least: float, most: float) -> float:
    """The score that `text` gives. Raises BadScore unless it is a number in the range."""
    text = text.strip()
    shown = text[:_SHOWN_BYTES].decode(errors="backslashreplace")
    if (number := as_number(text)) is None:
        raise BadScore(f"gave the score '{shown}', which is no number" if text else "gave no score")
    # The full score, rounded to enough decimals, counts as the full score.
    decimals = len(text.partition(b".")[2])
    if decimals >= _LEAST_DECIMALS and b"e" not in text.lower() and number == round(most, decimals):
        return most
    if not least <= number <= most * (1 + _ROUNDING):
        raise BadScore(f"gave the score {shown}, which is not from {least:g} to {most:g}")
    return min(number, most)
