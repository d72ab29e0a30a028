"""An input that a search has found, and saving it."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from cpjudge.errors import JudgeError
from cpjudge.model import Case, Result, Verdict
from cpjudge.problems.problem import Solution
from cpjudge.problems.saving import NewCase, Saved, save_cases
from cpjudge.search.context import Context
from cpjudge.search.cross_check import Dispute, sides_of
from cpjudge.search.inputs import InputRequest

Shrinking = Literal["finished", "out of time", "interrupted", "not tried"]


class Finding(NamedTuple):
    """An input, and what a solution did on it. A CE has none, and a JE is the problem's fault."""

    solution: Solution
    case: Case  # With the shrunk input, the answer if one is known, and where each came from.
    result: Result
    dispute: Dispute = ()  # If it is set, `solution` is just the first of those who differ.
    request: InputRequest = InputRequest()  # What gave the input, before any shrinking.
    source: str = ""  # Such as "the spec" or "generator uniform".
    round: int | None = None  # Counted from 1. None for an input that was not generated.
    first_size: int | None = None  # Before shrinking.
    first_bytes: int = 0
    shrinking: Shrinking = "not tried"
    flaky: bool = False
    saved: Saved | None = None
    rounds_to_repeat: int | None = None  # `round` plus the inputs passed over for lack of time.
    reference_got: Verdict | None = None  # If this JE is a reference that gave no answer.
    original: Finding | None = None  # A failure on a valid input, if this one's may not be.
    too_slow_on: Finding | None = None  # The same solution's TLE, found before this.

    @property
    def verdict(self) -> Verdict:
        return self.result.verdict

    @property
    def input(self) -> str:
        return self.case.input.text()

    @property
    def expected(self) -> str | None:
        return self.case.answer.text() if self.case.answer else None

    @property
    def output(self) -> str | None:
        return self.result.output.text() if self.result.output else None

    @property
    def reference(self) -> str:
        """The reference whose output the answer is; empty if there is none."""
        answerer = self.case.answered_by
        return answerer.name if answerer and answerer.is_reference else ""

    @property
    def reference_was_slow(self) -> bool:
        return self.reference_got in (Verdict.TLE, Verdict.MLE)

    @property
    def may_be_invalid(self) -> bool:
        return self.case.input_from == "guess"

    def __repr__(self) -> str:
        """Short, since pytest prints it for a failed assertion."""
        return f"<{', '.join(self.names)}: {self.verdict} on {self.input[:200]!r}>"

    @property
    def names(self) -> tuple[str, ...]:
        """Every solution that it counts against."""
        names = tuple(name for side in self.dispute for name in side.names)
        return names or (self.solution.name,)

    @property
    def kind(self) -> tuple[object, ...]:
        """Equal for two failures of the same kind."""
        return ("" if self.dispute else self.solution.name), *failure_kind(self.result)

    @property
    def is_worth_keeping(self) -> bool:
        """Whether its input, if valid, would make a case."""
        return not self.flaky and self.verdict not in (Verdict.CE, Verdict.JE, Verdict.SKIPPED)


Counterexample = Finding  # What `cpjudge` exports it as.


def failure_kind(result: Result) -> tuple[object, ...]:
    """A key for telling failures apart: the verdict, and for a crash its signal or exception."""
    if result.verdict is not Verdict.RE:
        return (result.verdict,)
    # This matches a name such as `ValueError` or `java.io.IOException`, before a colon or at the
    # end of a line. The last one on stderr is taken as the cause.
    errors = re.findall(rb"(?m)\b[\w.:]*(?:Error|Exception)\b(?=:|$)", result.stderr)
    return result.verdict, result.message, *errors[-1:]


def save_finding(context: Context, find: Finding, command: str) -> Finding:
    """Save it and the findings that it holds, if they may be saved, and note their places.

    Failing to save is only a warning, since the input must still be shown.
    """
    if find.is_worth_keeping:
        try:
            (place,) = save_cases(context.problem, [_as_new_case(find, command)])
            find = find._replace(saved=place)
        except JudgeError as error:
            context.warnings.add(f"the find was not saved: {error}")
    return find._replace(
        original=find.original and save_finding(context, find.original, command),
        too_slow_on=find.too_slow_on and save_finding(context, find.too_slow_on, command),
    )


def _as_new_case(find: Finding, command: str) -> NewCase:
    """The finding as a case to save, with a name and a comment that say where it came from."""
    name, start = find.solution.name, f"Found by `judge {command}`"
    if find.dispute:
        outputs = tuple((name, side.output) for side in find.dispute for name in side.names)
        comment = f"{start}: {sides_of(find.dispute)}. Add the right output."
        return NewCase(f"{command}-disputed", find.case._replace(disputed=outputs), comment)
    stem = name.rpartition("/")[2].rpartition(".")[0] or name  # With no folder or extension.
    what = f"got {find.verdict}" if find.verdict.failed else "did worst"
    where = f" on {find.source}" if command == "worst" else ""
    comment = f"{start}: {name} {what}{where}."
    return NewCase(f"{command}-{stem}", find.case._replace(disputed=()), comment)
