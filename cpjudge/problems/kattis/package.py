"""A Kattis package as a `Problem`."""

from __future__ import annotations

from dataclasses import replace

from cpjudge.problems.kattis.metadata import read_metadata
from cpjudge.problems.kattis.programs import KattisPackage
from cpjudge.problems.kattis.submissions import with_submissions
from cpjudge.problems.kattis.testdata import with_data
from cpjudge.problems.listing import entries_of
from cpjudge.problems.package import Package
from cpjudge.problems.problem import Problem


def read_package(package: Package, problem: Problem) -> Problem:
    """The problem with the package's limits, cases, validators and submissions."""
    folder, warnings = package.folder, package.warnings
    metadata = read_metadata(folder, warnings)
    package = KattisPackage(**vars(package), metadata=metadata)
    problem, first_failure_decides = with_data(problem, package)
    problem = with_submissions(problem, package, first_failure_decides)
    # A limit may be given by the package or its judge.yaml. Else `time_rule` is to measure one.
    has_time_limit = metadata.has_time_limit or "time" in package.settings.fields("limits")
    if not (has_time_limit or problem.time_rule):
        warnings.add(
            f"the time limit is {metadata.limits.time_s:g} s, since the package gives none and has "
            "no accepted solution to derive one from. Set it with --time-limit."
        )
    if entries_of(folder / "static_validator"):
        warnings.add("the static validator is not run: it might reject what passes here.")
    return replace(
        problem,
        name=metadata.name or problem.name,
        limits=metadata.limits,
        time_rule=None if has_time_limit else problem.time_rule,
        lower_is_better=metadata.lower_is_better,
        statement_folders=(folder / "statement", folder / "problem_statement"),
    )
