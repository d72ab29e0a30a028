"""A Kattis package as a `Problem`."""

from __future__ import annotations

import dataclasses
from pathlib import Path

from cpjudge.errors import ProblemError, shown_path
from cpjudge.execution.languages import built_in_languages
from cpjudge.model import Case, Origin, Problem, TimeRule
from cpjudge.problems.custom_languages import customised
from cpjudge.problems.kattis.metadata import read_metadata
from cpjudge.problems.kattis.programs import PYTHON_2, Package, read_included
from cpjudge.problems.kattis.submissions import read_submissions
from cpjudge.problems.kattis.testdata import read_data
from cpjudge.problems.layout import is_package
from cpjudge.problems.listing import entries_of
from cpjudge.problems.settings import changed_limits, read_settings_file


def load_archive(archive: Path, python: str) -> Problem:
    """Messages and origins name places in the archive, since the unpacked copy does not last."""
    from cpjudge.problems.kattis.archive import unpack

    folder = top = unpack(archive)
    inside = [Path(entry) for entry in entries_of(top)]
    if not is_package(top):
        packages = [path for path in inside if is_package(path)]
        if len(packages) != 1:
            fault = "several packages" if packages else "no package (problem.yaml and data/)"
            raise ProblemError(f"this holds {fault}. Unpack it and name a folder.", archive)
        folder = packages[0]

    def moved(path: Path) -> Path:
        return archive / path.relative_to(folder) if path.is_relative_to(folder) else path

    try:
        problem = load_package(folder, python, unpacked=True)
    except ProblemError as error:
        raise ProblemError(error.message, error.path and moved(error.path), error.line) from None
    return dataclasses.replace(
        problem,
        name=archive.stem if problem.name == top.name else problem.name,
        root=archive,
        cases=tuple(
            case._replace(origin=Origin(moved(case.origin.path)))
            for case in problem.cases
            if isinstance(case, Case) and case.origin
        ),
        warnings=tuple(
            one.replace(shown_path(folder), shown_path(archive)) for one in problem.warnings
        ),
    )


def load_package(folder: Path, python: str, unpacked: bool = False) -> Problem:
    warnings: list[str] = []
    metadata = read_metadata(folder, warnings)
    ours = read_settings_file(folder, warnings, ("limits", "languages", "sandbox"))
    languages = (*built_in_languages(python), PYTHON_2)
    if "languages" in ours:
        languages = customised(ours["languages"], languages, folder)
    limits, has_time_limit = metadata.limits, metadata.has_time_limit
    if "limits" in ours:
        limits = changed_limits(limits, ours["limits"], warnings)
        has_time_limit = has_time_limit or "time" in ours["limits"].fields()
    package = Package(folder, unpacked, metadata, languages, warnings)
    data = read_data(package)
    included = read_included(package)
    solutions, timed = read_submissions(package, [case.name for case in data.cases], included)
    time_rule = None
    if not has_time_limit and timed:
        time_rule = TimeRule(timed, metadata.time_factor, metadata.time_resolution_s)
    elif not has_time_limit:
        warnings.append(
            f"the time limit is {limits.time_s:g} s, since the package gives none and has no "
            "accepted solution to derive one from. Set it with --time-limit."
        )
    if entries_of(folder / "static_validator"):
        warnings.append("the static validator is not run: it might reject what passes here.")
    return Problem(
        name=metadata.name or folder.name,
        root=folder,
        limits=limits,
        rules=data.rules,
        languages=languages,
        solutions=solutions,
        cases=data.cases,
        generators={},
        strategies={},
        validators=data.validators,
        sandbox="sandbox" in ours and ours["sandbox"].flag(),
        time_rule=time_rule,
        warnings=tuple(dict.fromkeys(warnings)),
        included=included,
    )
