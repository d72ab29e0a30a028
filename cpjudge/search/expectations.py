"""A solution's overall verdict, and whether that is what its author expected."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from cpjudge.model import Result, Verdict
from cpjudge.problems.problem import Expectation, Solution

if TYPE_CHECKING:
    from cpjudge.scoring import Score

_NOTHING_CHECKED = (
    "nothing was checked. Give the cases answers, mark a solution `judge: reference`, "
    "or add a second solution to cross-check against"
)


class SolutionOutcome(NamedTuple):
    solution: Solution
    results: tuple[Result, ...]  # In case order.
    verdict: Verdict
    as_expected: bool
    complaint: str = ""  # Why it is not as expected, where no single result shows that.
    not_counted: frozenset[str] = frozenset()  # The cases after the deciding failure.
    score: Score | None = None  # If the problem has groups.
    lost_points: bool = False  # It scored less than expected, so each failure may be the cause.

    @property
    def name(self) -> str:
        return self.solution.name

    @property
    def surprises(self) -> list[Result]:
        return [result for result in self.results if not self.permits(result)]

    def permits(self, result: Result) -> bool:
        """Whether this result is no surprise."""
        if self.lost_points and result.verdict.failed:
            return False
        return result.case in self.not_counted or is_permitted(self.solution, result)

    @property
    def first_failure(self) -> Result | None:
        return next((result for result in self.results if result.verdict.failed), None)

    @property
    def passed(self) -> int:
        return sum(result.verdict is Verdict.AC for result in self.results)

    @property
    def skipped(self) -> int:
        """How many cases it skipped after a failure."""
        if self.verdict is Verdict.SKIPPED:
            return 0
        return sum(result.verdict is Verdict.SKIPPED for result in self.results)

    @property
    def slowest_s(self) -> float:
        return max((result.cpu_s or 0 for result in self.results), default=0)

    @property
    def largest(self) -> Result | None:
        """The run that took the most memory; None if nothing ran."""
        ran = (result for result in self.results if result.memory_mib is not None)
        return max(ran, key=lambda result: result.memory_mib or 0, default=None)

    @property
    def reason(self) -> str:
        """Why it was skipped, failed, or is otherwise not as expected."""
        cause = self.results[0] if self.verdict is Verdict.SKIPPED else self.first_failure
        return cause.message if cause else self.complaint


def outcomes_of(
    solutions: Sequence[Solution],
    results: Sequence[Sequence[Result]],
    *,
    named: bool,
    every_case: bool = False,
    must_be_checked: bool = True,
) -> tuple[SolutionOutcome, ...]:
    """Each solution's verdict, and whether it is as expected.

    A solution that the user `named` may not be skipped. One that is expected to fail must do so
    only if it met `every_case`.
    """
    verdicts = [overall_verdict(own) for own in results]
    nothing_ran = all(verdict is Verdict.SKIPPED for verdict in verdicts)
    outcomes = []
    for solution, own, verdict in zip(solutions, results, verdicts, strict=True):
        not_counted = _after_deciding_failure(solution, own)
        permitted = all(
            result.case in not_counted or is_permitted(solution, result) for result in own
        )
        if verdict is Verdict.SKIPPED:
            complaint = own[0].message if own and (named or nothing_ran) else ""
        elif solution.is_blank and (verdict is Verdict.UNCHECKED or not permitted):
            complaint = "the source file is empty"
        elif verdict is Verdict.UNCHECKED:
            complaint = _NOTHING_CHECKED if must_be_checked else ""
        else:
            complaint = _missing_verdict(solution, own) if permitted and every_case else ""
        as_expected = permitted and not complaint
        outcomes.append(
            SolutionOutcome(solution, tuple(own), verdict, as_expected, complaint, not_counted)
        )
    return tuple(outcomes)


def overall_verdict(results: Sequence[Result]) -> Verdict:
    """The verdict of the first failing case; else AC if any was; else UNCHECKED or SKIPPED."""
    verdicts = dict.fromkeys(result.verdict for result in results)
    failures = [verdict for verdict in verdicts if verdict.failed]
    others = [verdict for verdict in (Verdict.AC, Verdict.UNCHECKED) if verdict in verdicts]
    return (failures or others or [Verdict.SKIPPED])[0]


def is_permitted(solution: Solution, result: Result) -> bool:
    """Whether the solution's directives allow this result."""
    if result.verdict in (Verdict.SKIPPED, Verdict.UNCHECKED):
        return True
    return all(
        result.verdict in rule.permitted or not covers(rule, result)
        for rule in solution.expectations
    )


def _after_deciding_failure(solution: Solution, results: Sequence[Result]) -> frozenset[str]:
    """The cases that do not count, since a judge would have stopped at an expected failure.

    Only the first rule can say that a failure decides. A JE, or a breach of another rule, counts.
    """
    first, *others = solution.expectations or [Expectation()]
    if not first.first_failure_decides or overall_verdict(results) not in first.required:
        return frozenset()
    by_other_rules = solution._replace(expectations=tuple(others))
    return frozenset(
        result.case
        for result in results
        if result.verdict is not Verdict.JE and is_permitted(by_other_rules, result)
    )


def _missing_verdict(solution: Solution, results: Sequence[Result]) -> str:
    """What was expected of some case and came from none. Empty if nothing was."""
    for rule in solution.expectations:
        covered = [result for result in results if covers(rule, result)]
        if rule.required and not any(result.verdict in rule.required for result in covered):
            where = " that the rule covers" if rule.cases else ""
            return f"expected {describe(rule.required)}, but no case{where} gave it"
        messages = (result.long_message or result.message for result in covered)
        if rule.message and not any(rule.message in message for message in messages):
            return f"expected a message with '{rule.message}', but no case gave one"
    return ""


def expects_to_be_too_slow(solution: Solution) -> bool:
    """Whether one TLE is enough to skip larger cases.

    That is so if it should get a TLE or only some points, unless a rule forbids a TLE, names
    cases or looks for a message.
    """
    rules = solution.expectations
    is_partial = bool(solution.expected_scores) and not solution.should_pass
    needs_every_case = any(r.cases or r.message or Verdict.TLE not in r.permitted for r in rules)
    is_too_slow = any(Verdict.TLE in rule.required for rule in rules)
    return (is_partial or is_too_slow) and not needs_every_case


def describe(verdicts: frozenset[Verdict]) -> str:
    return "|".join(verdict for verdict in Verdict if verdict in verdicts)


def covers(rule: Expectation, result: Result) -> bool:
    return not rule.cases or any(re.fullmatch(pattern, result.case) for pattern in rule.cases)
