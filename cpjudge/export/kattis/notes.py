"""What the package format cannot express, and what DOMjudge will not do with a sound package."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from cpjudge.errors import listed
from cpjudge.export.kattis.data import Data
from cpjudge.export.kattis.validators import rules_differ
from cpjudge.export.languages import lost_settings
from cpjudge.model import Case
from cpjudge.problems.problem import Problem


def format_limits(problem: Problem, cases: Sequence[Case], has_scores: bool) -> Iterator[str]:
    """A warning for each part of the problem that the package format cannot express."""
    if lost := lost_settings(problem):
        yield (
            "the format has no settings for languages, so its solutions go without "
            f"{listed(lost, len(lost))}. Set up the other judge so."
        )
    programs = [*problem.rules.programs, *(each.program for each in problem.validators)]
    programs += [solution.program for solution in problem.solutions]
    if incomplete := [each.name for each in programs if not each.has_all_files]:
        yield (
            f"{listed(incomplete)} may load code that is not in the package, such as an installed "
            "library. See that the other judge has it."
        )
    if any(problem.rules.files):
        yield "the format has no named files: a solution must use stdin and stdout."
    if any(case.args for case in cases):
        yield "the format gives a solution no arguments, so those of the cases are lost."
    if has_scores:
        yield "a case with a part of its points is accepted in the format, and not WA."
    if problem.rules.passes > 1:
        yield "the legacy format has no passes, so this is in the draft of 2023-07."


def domjudge_limits(
    problem: Problem, data: Data, paths: Collection[str], has_scores: bool
) -> Iterator[str]:
    """A warning for each part that DOMjudge gets wrong. `paths` are the package's files."""
    rules = problem.rules
    if rules_differ(data):
        yield (
            "the groups are checked in different ways, which will not work in DOMjudge 8.3 or 9.0: "
            "they do not read testdata.yaml, and so check every case alike."
        )
    if problem.groups:
        yield "DOMjudge 8.3 and 9.0 give no points: they judge the problem as passed or failed."
    if has_scores and rules.interactor:
        yield "DOMjudge does not run an interactor that gives scores."
    elif has_scores:
        yield "DOMjudge 8.3 does not run a checker that gives scores."
    if odd := list(_scored_otherwise(problem, data)):
        yield f"DOMjudge cannot score {listed(odd)} as the package format does."
    if rules.passes > 1 and (rules.interactor or problem.groups):
        yield "DOMjudge does not read a problem of several types."
    elif rules.passes > 1:
        yield "DOMjudge 8.3 has no passes."
    if any(path.startswith("include/") for path in paths):
        yield "the graders are in include/, which DOMjudge does not read."
    # This matches `submissions/VERDICT/NAME/FOLDER/`.
    in_subfolders = (re.match(r"submissions/[^/]+/(?P<name>[^/]+)/[^/]+/", path) for path in paths)
    if nested := list(dict.fromkeys(found["name"] for found in in_subfolders if found)):
        yield f"DOMjudge leaves out the folders inside {listed(nested)}."


def _scored_otherwise(problem: Problem, data: Data) -> Iterator[str]:
    """The groups that DOMjudge would give other points.

    It has no grading programs or negative scores, and counts the cases after a failed one.
    """
    if any(group.grading and group.grading.ignores_sample for group in data.groups):
        counted = [group for group in data.groups if not group.name.startswith("sample")]
    else:  # Samples stay in one folder, where the statement finds them.
        counted = data.groups
        if any(
            each.name == "sample" and each.case_points and len(each.cases) > 1 for each in counted
        ):
            yield "sample"
    for group in counted:
        grading = group.grading
        assert grading
        # Under `all`, a failed case has lost the points whether or not the later ones count.
        stops_early = grading.stops_at_failure and group.scoring != "all" and group.points
        has_odd_points = grading.failed_points or (group.case_points or 0) < 0
        if grading.program or has_odd_points or stops_early or problem.lower_is_better:
            yield group.name
