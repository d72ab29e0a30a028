"""`groups:` in judge.yaml, and narrowing a problem to one group."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Final

from cpjudge.errors import JudgeError, did_you_mean
from cpjudge.groups import Group
from cpjudge.model import Case
from cpjudge.problems.problem import Problem, Recipe
from cpjudge.problems.units import parse_number
from cpjudge.problems.yaml_file import Field

if TYPE_CHECKING:
    from cpjudge.input_spec import Spec

_SCORINGS: Final = ("all", "each")
_KEYS = ("points", "cases", "require", "needs", "scoring")
MOST_GROUPS = 200
_MOST_POINTS = 1e9


def read_groups(section: Field, spec_with: Callable[[Field], Spec | None]) -> tuple[Group, ...]:
    """The groups of a judge.yaml. `spec_with` gives its input spec with further conditions."""
    if not section.is_mapping:
        raise section.error("'groups' takes a line for each group, such as 'small: {points: 20}'.")
    named = section.fields()
    if len(named) > MOST_GROUPS:
        raise section.error(f"there may be {MOST_GROUPS} groups at most.")
    groups = tuple(_group(field, list(named), spec_with) for field in named.values())
    if cycle := cycle_in(groups):
        message = f"the groups need each other: {' needs '.join(cycle)}. Remove one of these."
        raise named[cycle[0]].fields()["needs"].error(message)
    return groups


def cycle_in(groups: Sequence[Group]) -> list[str]:
    """Names of groups that each need the next, back to the first; empty if there are none."""
    import graphlib

    try:
        graphlib.TopologicalSorter({group.name: group.needs for group in groups}).prepare()
    except graphlib.CycleError as error:
        # graphlib gives the cycle with each group before the one that needs it.
        return list(reversed(error.args[1]))
    return []


def _group(field: Field, names: list[str], spec_with: Callable[[Field], Spec | None]) -> Group:
    """One entry of `groups:`. `names` are those of all the groups."""
    fields = field.fields(_KEYS)
    if not field.name:
        raise field.error("this group has no name. Give it one.")
    if "points" not in fields:
        raise field.error(f"the group '{field.name}' needs 'points: NUMBER'.")
    if (points := fields["points"].parsed(parse_number)) > _MOST_POINTS:
        raise fields["points"].error(f"a group may have {_MOST_POINTS:,.0f} points at most.")
    for need in fields.entries("needs"):
        if need.text() not in names:
            raise need.error(_no_such_group(need.text(), names))
    globs = fields.texts("cases") if "cases" in fields else ("*",)
    return Group(
        field.name,
        points,
        cases=tuple(glob.rstrip("/") for glob in globs),
        scoring=fields.choice("scoring", _SCORINGS),
        needs=fields.texts("needs"),
        spec=spec_with(fields["require"]) if fields.entries("require") else None,
        require=fields.texts("require"),
        collects="cases" not in fields,
        origin=field.origin,
    )


def group_named(problem: Problem, name: str) -> Group:
    """The group that `--group` means. A package's `secret/group1` may be called `group1`."""
    if not problem.groups:
        raise JudgeError("--group needs groups, and this problem has none. See 'groups:'.")
    for pattern in (re.escape(name), f".*/{re.escape(name)}"):
        found = [group for group in problem.groups if re.fullmatch(pattern, group.name)]
        if len(found) == 1:
            return found[0]
    raise JudgeError(
        _no_such_group(name, [group.name for group in problem.groups if group.is_shown])
    )


def narrowed(problem: Problem, group: Group) -> Problem:
    """The problem as if the group were all of it: with its cases, its bounds and its points.

    A generated case stays until `prepare_cases` has made it, since only then is its input known.
    """
    # The group becomes the outermost one, and keeps those inside it.
    groups = {group.name: replace(group, parent="", is_shown=True)}
    for inner in problem.groups:  # They come after their parents.
        if inner.parent in groups:
            groups[inner.name] = inner
    cases = [case for case in problem.cases if _may_hold(list(groups.values()), case)]
    # Only the cases say how a generator is called, unless `generators:` does. So a call with
    # arguments is kept as one of `generators:` if all the cases of its generator are dropped.
    called = {call.name for call in problem.generator_calls}
    called |= {case.generator for case in cases if isinstance(case, Recipe)}
    calls = (case.call for case in problem.cases if isinstance(case, Recipe))
    kept = {call.line: call for call in calls if call.name not in called and not call.is_bare}
    # In a package, each group has its own arguments for the validators. So the rules and
    # validators become those of the first case that has any, or else stay the problem's.
    templates = (case if isinstance(case, Case) else case.template for case in cases)
    first: Case | Problem = next(filter(None, templates), problem)
    return replace(
        problem,
        narrowed_from=problem,
        groups=tuple(
            replace(each, needs=tuple(name for name in each.needs if name in groups))
            for each in groups.values()
        ),
        cases=tuple(cases),
        spec=group.spec or problem.spec,
        rules=first.rules,
        validators=first.validators,
        generator_calls=(*problem.generator_calls, *kept.values()),
    )


def _may_hold(groups: Sequence[Group], case: Case | Recipe) -> bool:
    """Whether the first of the groups, or one of the others inside it, may have this case."""
    from cpjudge.input_spec import InvalidInput, validate

    group = groups[0]
    # A group that lists no cases collects those whose inputs meet its conditions.
    if group.collects and group.spec and isinstance(case, Case):
        try:
            validate(group.spec, case.input)
        except InvalidInput:
            return False
    return any(each.matches(case.name) for each in groups)


def _no_such_group(name: str, names: list[str]) -> str:
    hint = did_you_mean(name, names) or f" The groups are {', '.join(names)}."
    return f"there is no group '{name}'.{hint}"
