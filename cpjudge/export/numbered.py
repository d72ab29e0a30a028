"""`--to files`: numbered inputs and answers, and nothing else."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from cpjudge.blob import Blob
from cpjudge.errors import Warnings, listed
from cpjudge.export.languages import lost_settings
from cpjudge.export.writing import Content
from cpjudge.model import Case, Comparison
from cpjudge.problems.problem import Problem


def numbered_files(problem: Problem, cases: Sequence[Case], warnings: Warnings) -> Content:
    """`1.in`, `1.ans` and so on. `warnings` get each group's cases, and all that is lost."""
    content: Content = {}
    for number, case in enumerate(cases, 1):
        stem = str(number).zfill(len(str(len(cases))))
        content |= {f"{stem}.in": case.input, f"{stem}.ans": case.answer or Blob()}
    if lost := list(dict.fromkeys(_beyond_files(problem, cases))):
        warnings.add(
            f"plain files cannot express {listed(lost, len(lost))}. Set up the other judge so."
        )
    for group in problem.groups:
        if numbers := [at for at, case in enumerate(cases, 1) if group.name in case.groups]:
            warnings.add(f"the group {group.name} is cases {_ranges(numbers)}.")
    return content


def _beyond_files(problem: Problem, cases: Sequence[Case]) -> Iterator[str]:
    """What the problem has that inputs and answers do not show."""
    for rules in {id(case.rules): case.rules for case in cases}.values():
        for role, referee in (("checker", rules.checker), ("interactor", rules.interactor)):
            if referee:
                yield f"the {role} {referee.program.name}"
        # Where a checker or interactor decides, the comparison's settings are unused.
        comparison = Comparison() if rules.decider else rules.comparison
        features = {
            "the tolerance": comparison.is_tolerant,
            "that case is ignored": comparison.ignore_case,
            f"'compare: {comparison.mode}'": comparison.mode != "tokens",
            "the further passes": rules.passes > 1,
            "the named files": any(rules.files),
            "the grader": bool(problem.included),
            "the groups' points": bool(problem.groups),
        }
        yield from (feature for feature, is_used in features.items() if is_used)
    if any(case.args for case in cases):
        yield "the solution's arguments"
    yield from lost_settings(problem)


def _ranges(numbers: Sequence[int]) -> str:
    """The numbers as text, such as `1-4, 7`."""
    # A run starts at a number that follows no other, and ends at one that no other follows.
    starts = sorted(set(numbers) - {number + 1 for number in numbers})
    ends = sorted(set(numbers) - {number - 1 for number in numbers})
    runs = zip(starts, ends, strict=True)
    return ", ".join(str(low) if low == high else f"{low}-{high}" for low, high in runs)
