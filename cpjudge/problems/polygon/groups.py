"""Groups and points."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace

from cpjudge.errors import Warnings
from cpjudge.groups import Group, Scoring
from cpjudge.model import Rules
from cpjudge.problems.groups import MOST_GROUPS, cycle_in
from cpjudge.problems.polygon.problem_xml import DOWNLOAD_AGAIN, Element
from cpjudge.problems.units import parse_number

_UNGROUPED = "ungrouped"


def read_groups(
    testset: Element, tests: Mapping[str, Element], rules: Rules, warnings: Warnings
) -> tuple[Group, ...]:
    """The test set's groups; none if it has neither groups nor points."""
    declared = {group.get("name"): group for group in testset.all("groups/group")}
    # Each group's tests, with their points. Those in no group are under the empty name.
    members: dict[str, dict[str, float]] = {}
    for name, test in tests.items():
        members.setdefault(test.get("group"), {})[name] = _points(test)
    if len(members) > MOST_GROUPS:
        raise testset.error(f"there may be {MOST_GROUPS} groups at most.")
    has_points = any(map(_points, (*tests.values(), *declared.values())))
    # A checker with no full score (`out_of`) prints points, and not a share of a test's worth.
    has_raw_points = bool(rules.checker and not rules.checker.out_of)
    # With points switched on and none given out, they are whatever the checker says.
    is_switched_on = any("points" in test.attributes for test in tests.values())
    is_unbounded = is_switched_on and has_raw_points and not has_points
    has_named_group = any(members)
    if not (has_points or is_unbounded or has_named_group):
        return ()
    groups = []
    for name, by_case in members.items():
        element = declared.get(name) or Element("group", {}, testset.origin)
        needs = []
        for dependency in element.all("dependencies/dependency"):
            if (needed := dependency.get("group")) not in declared.keys() | members.keys():
                raise dependency.error(f"there is no group '{needed}'. {DOWNLOAD_AGAIN}")
            if needed in members:  # A group with no tests is left out, so nothing needs it.
                needs.append(needed)
        name = name or (_UNGROUPED if len(members) > 1 else "tests")
        points = math.fsum(by_case.values())
        group = Group(name, points, tuple(by_case), "sum", tuple(needs), origin=element.origin)
        policy = element.get("points-policy", "each-test")
        if policy == "complete-group":
            # "all" scores the worst test; "pass-fail" ignores the points that a checker prints.
            scoring: Scoring = "pass-fail" if has_raw_points else "all"
            group = replace(group, points=_points(element) or points, scoring=scoring)
        elif policy == "each-test":
            points = math.inf if is_unbounded else points
            group = replace(group, points=points, case_points=0, points_by_case=by_case)
        else:
            raise element.error(f"the points-policy '{policy}' is not supported.")
        groups.append(group)
    if cycle := cycle_in(groups):
        chain = " needs ".join(cycle)
        raise declared[cycle[0]].error(f"the groups need each other: {chain}. {DOWNLOAD_AGAIN}")
    for name in sorted(declared.keys() - members.keys()):
        warnings.add(declared[name].warning(f"the group '{name}' has no tests, so is left out."))
    return tuple(groups)


def rules_of(rules: Rules, *tests: Element) -> Rules:
    """The rules for these tests. Points that are no percentage are out of the greatest test's."""
    if not (points := max(map(_points, tests), default=0)):
        return rules
    # `polygon/package.py` marks as "optional" the scores that are no percentage.
    checker, interactor = (
        each._replace(out_of=points) if each and each.scores == "optional" else each
        for each in (rules.checker, rules.interactor)
    )
    return rules._replace(checker=checker, interactor=interactor)


def _points(element: Element) -> float:
    return element.parsed(parse_number, "points") if element.get("points") else 0.0
