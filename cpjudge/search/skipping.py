"""Which of a solution's cases need not run, given its results on the earlier ones."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from cpjudge.model import Case, Result, Verdict
from cpjudge.problems.problem import Expectation, Solution
from cpjudge.search.expectations import covers, expects_to_be_too_slow, is_permitted

if TYPE_CHECKING:
    from cpjudge.groups import Group

_FAR_SHORTER = 10


class Skipping:
    """Is told one solution's results one by one, and says which later cases to skip.

    A case that it would skip stays so, whatever results follow.
    """

    def __init__(
        self, solution: Solution, groups: Sequence[Group], after_tle: bool, fail_fast: bool
    ) -> None:
        self._solution, self._groups = solution, groups
        self._after_tle, self._fail_fast = after_tle, fail_fast
        self._has_failed = False
        self._first_surprise = ""  # The name of that case.
        self._unmet = [rule for rule in solution.expectations if rule.required or rule.message]
        self._too_slow_on: list[Case] = []
        self._tles_ignored = 0 if expects_to_be_too_slow(solution) else 1
        # The groups in which a case earned nothing, and those whose score no later case can change.
        self._failed_in, self._lost = set[str](), set[str]()

    def add(self, case: Case, result: Result) -> None:
        self._unmet = [
            rule
            for rule in self._unmet
            if not covers(rule, result)
            or (rule.required and result.verdict not in rule.required)
            or rule.message not in (result.long_message or result.message)
        ]
        if not result.verdict.failed:
            return
        first, *others = self._solution.expectations or [Expectation()]
        if (
            not self._has_failed
            and first.first_failure_decides
            and result.verdict in first.required
        ):
            self._solution = self._solution._replace(expectations=tuple(others))
        self._has_failed = True
        if not (self._first_surprise or is_permitted(self._solution, result)):
            self._first_surprise = case.name
        if result.verdict is Verdict.TLE and self._after_tle:
            self._too_slow_on.append(case)
        if not (result.share or result.points or self._failed_in.issuperset(case.groups)):
            from cpjudge.scoring import lost_with

            self._failed_in.update(case.groups)
            self._lost = lost_with(self._groups, self._failed_in)

    def reason_to_skip(self, case: Case) -> str:
        """Why the case need not run; empty if it must."""
        if self._fail_fast and self._first_surprise:
            return f"--fail-fast stopped at {self._first_surprise}"
        for slow in self._too_slow_on[self._tles_ignored :]:
            if _is_as_large(case, slow) and not self._is_needed(case):
                return f"already too slow on {slow.name}, which is no larger; --all runs it"
        return ""

    @property
    def by_size(self) -> bool:
        """Whether the later cases should go smallest first, so that one more TLE skips the rest.

        Groups keep their order, since a group's verdict is that of its first failure.
        """
        return len(self._too_slow_on) > self._tles_ignored and not self._groups

    def _is_needed(self, case: Case) -> bool:
        """Whether points depend on the case, or an expectation that one more TLE would not meet."""
        if not self._lost.issuperset(case.groups):
            return True
        if self._first_surprise:
            return False
        tle = Result(case.name, Verdict.TLE)
        return not is_permitted(self._solution, tle) or any(covers(r, tle) for r in self._unmet)


def _is_as_large(case: Case, other: Case) -> bool:
    """Whether it is at least as large: by size, or by the inputs' lengths if a size is unknown."""
    if case.size is None or other.size is None:
        return case.input.size >= other.input.size
    # A size may be only a count of tests, which says little of an input that is far shorter.
    return case.size >= other.size and case.input.size * _FAR_SHORTER >= other.input.size
