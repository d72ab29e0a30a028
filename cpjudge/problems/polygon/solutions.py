"""The solutions, and what their tags expect of them."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import replace

from cpjudge.errors import Warnings
from cpjudge.problems.directives import ending_in
from cpjudge.problems.graders import with_included
from cpjudge.problems.polygon.problem_xml import Element
from cpjudge.problems.polygon.programs import Programs
from cpjudge.problems.problem import Expectation, Problem, Solution
from cpjudge.problems.programs import NO_SOURCE

_ANY_FAILURE = "WA TLE MLE OLE RE"
# The verdicts that a solution with each tag may end in.
_VERDICTS = {
    "main": "AC",
    "accepted": "AC",
    "wrong-answer": "WA",
    "presentation-error": "WA",
    "time-limit-exceeded": "TLE",
    "memory-limit-exceeded": "MLE",
    "time-limit-exceeded-or-accepted": "TLE AC",
    "time-limit-exceeded-or-memory-limit-exceeded": "TLE MLE",
    "rejected": _ANY_FAILURE,
    "failed": _ANY_FAILURE,
}


def with_solutions(
    problem: Problem, root: Element, programs: Programs, tests: Mapping[str, Element]
) -> Problem:
    """Add the solutions and the graders. `tests` are by the names of their cases."""
    solutions: dict[str, Solution] = {}
    left_out = []
    for element in root.all("assets/solutions/solution"):
        source, tag = element.one("source"), element.get("tag")
        path = source.file(source.get("path"))
        # If another solution has this file name, the whole path tells them apart.
        name = source.get("path") if path.name in solutions else path.name
        if tag == "do-not-run":
            left_out.append((name, "its tag is do-not-run"))
        elif (program := programs.read(source)) is None:
            left_out.append((name, NO_SOURCE))
        else:
            language = program.language.name
            graders = programs.graders_of(language, source.get("type", language))
            program = replace(with_included(program, graders), name=name)
            expectations = _expectations(element, tests, programs.package.warnings)
            reference_up_to = math.inf if tag == "main" else None
            solutions[name] = Solution(program, expectations, reference_up_to)
    programs.package.warn_of_unknown_languages([n for n, why in left_out if why == NO_SOURCE])
    return replace(
        problem,
        solutions=tuple(solutions.values()),
        left_out=tuple(left_out),
        included=programs.graders(),
    )


def _expectations(
    solution: Element, tests: Mapping[str, Element], warnings: Warnings
) -> tuple[Expectation, ...]:
    """The rules of its tags. An extra tag takes the place of the solution's own, on one group."""
    rules, others = [], list(tests)  # `others` keeps the tests that no extra tag covers.
    for extra in solution.all("extra-tags/extra-tag"):
        group = extra.get("group")
        if names := [name for name, test in tests.items() if group and test.get("group") == group]:
            rules.append(_rule(extra, warnings)._replace(cases=tuple(map(re.escape, names))))
            others = [name for name in others if tests[name].get("group") != group]
    own = _rule(solution, warnings)
    if not rules:
        # Polygon shows the first failure as the verdict.
        return (own._replace(first_failure_decides=bool(own.required)),)
    if own.required:
        # The failure that its own tag requires may come on any test, so that rule covers them all.
        permitted = own.permitted.union(*(rule.permitted for rule in rules))
        return own._replace(permitted=permitted), *rules
    return (own._replace(cases=tuple(map(re.escape, others))), *rules) if others else tuple(rules)


def _rule(tagged: Element, warnings: Warnings) -> Expectation:
    if (tag := tagged.get("tag")) not in _VERDICTS:
        warnings.add(tagged.warning(f"the tag '{tag}' is unknown, so any verdict will do."))
    return ending_in(_VERDICTS.get(tag, f"AC {_ANY_FAILURE}").split())
