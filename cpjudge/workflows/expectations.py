"""A solution's overall verdict, and whether that is what its author expected."""

from __future__ import annotations

import re
from collections.abc import Sequence

from cpjudge.model import Expectation, Result, Solution, Verdict


def overall_verdict(results: Sequence[Result]) -> Verdict:
    """That of the first failing case; else AC if any case was; else UNCHECKED or SKIPPED."""
    verdicts = [result.verdict for result in results]
    passing = (v for v in (Verdict.AC, Verdict.UNCHECKED) if v in verdicts)
    return next((v for v in dict.fromkeys(verdicts) if v.failed), next(passing, Verdict.SKIPPED))


def is_permitted(solution: Solution, result: Result) -> bool:
    """Whether this one result is free of surprise."""
    if result.verdict in (Verdict.SKIPPED, Verdict.UNCHECKED):
        return True
    return all(
        result.verdict in rule.permitted or not _covers(rule, result)
        for rule in solution.expectations
    )


def shortfall(solution: Solution, results: Sequence[Result], every_case: bool) -> str:
    """What is missing, beyond any result that is not permitted. Empty if nothing is."""
    if overall_verdict(results) is Verdict.UNCHECKED:
        return (
            "nothing was checked. Give the cases answers, mark a solution `judge: reference`, "
            "or add a second solution to cross-check against"
        )
    for rule in solution.expectations if every_case else ():
        covered = [result for result in results if _covers(rule, result)]
        if rule.required and not any(result.verdict in rule.required for result in covered):
            where = " that the rule covers" if rule.cases else ""
            return f"expected {describe(rule.required)}, but no case{where} gave it"
        if rule.message and not any(rule.message in result.message for result in covered):
            return f"expected a message with '{rule.message}', but no case gave one"
    return ""


def expects_to_be_too_slow(solution: Solution) -> bool:
    """Whether one TLE settles the matter, so that larger cases need not be run."""
    rules = solution.expectations
    return any(Verdict.TLE in rule.required for rule in rules) and not any(
        rule.cases or rule.message or Verdict.TLE not in rule.permitted for rule in rules
    )


def describe(verdicts: frozenset[Verdict]) -> str:
    return "|".join(verdict for verdict in Verdict if verdict in verdicts)


def _covers(rule: Expectation, result: Result) -> bool:
    return not rule.cases or any(re.fullmatch(pattern, result.case) for pattern in rule.cases)
