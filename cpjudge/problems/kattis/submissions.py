"""`submissions/`: the solutions, the reference among them, and what is left out."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from cpjudge.errors import ProblemError
from cpjudge.execution.languages import built_in_languages, language_of
from cpjudge.model import Program, Unusable
from cpjudge.problems.graders import with_included
from cpjudge.problems.kattis.expectations import EVERY_CASE, read_entries, with_expectations
from cpjudge.problems.kattis.programs import NAMING_RULE, SWITCHED_OFF, KattisPackage, is_valid_path
from cpjudge.problems.package import OutsideFileError
from cpjudge.problems.problem import Problem, Solution, TimeRule
from cpjudge.problems.programs import NO_SOURCE, holds_unknown_source, program_paths
from cpjudge.problems.solutions import unusable_solution
from cpjudge.problems.yaml_file import Fields


def with_submissions(problem: Problem, package: KattisPackage, stops: bool) -> Problem:
    """Add the solutions, and the rule by which their times would give the time limit.

    `stops` says that judging a submission ends at its first failure.
    """
    home, metadata, included = package.folder / "submissions", package.metadata, package.included()
    members = (path for folder in package.members(home) for path in package.members(folder))
    paths = {f"{path.parent.name}/{path.name}": path for path in members}
    entries = read_entries(package, list(paths), [case.name for case in problem.cases])
    solutions = []
    unknown = []  # The names of those in no known language.
    models = set()  # The names of the model solutions.
    timed = {}  # For each one that sets the time limit, a pattern for the cases that count.
    for name, path in paths.items():
        if name.endswith(SWITCHED_OFF):
            continue
        matching = [entry for entry in entries if re.fullmatch(entry.pattern, name)]
        # Where several entries give one key, the last counts.
        settings = Fields(pair for entry in matching for pair in entry.fields.items())
        if program := _program(package, path, settings):
            program = replace(with_included(program, included), name=name)
            solution, timed_cases = with_expectations(program, problem, package, matching, stops)
            solutions.append(solution)
            if timed_cases:
                timed[name] = timed_cases
            if settings.parsed("model_solution", str.lower, default="") == "true":
                models.add(name)
        elif "language" in settings or holds_unknown_source(path):
            unknown.append(name)
    package.warn_of_unknown_languages(unknown)
    only_cases = tuple((name, cases) for name, cases in timed.items() if cases != EVERY_CASE)
    rule = TimeRule(tuple(timed), metadata.time_factor, metadata.time_resolution_s, only_cases)
    return replace(
        problem,
        solutions=_with_reference(solutions, models),
        left_out=tuple(_left_out(home, {solution.name for solution in solutions})),
        included=included,
        time_rule=rule if timed else None,
    )


def _with_reference(solutions: Sequence[Solution], models: set[str]) -> tuple[Solution, ...]:
    """Make an accepted one the reference: a model solution, or else one that should be quick."""

    def preference(solution: Solution) -> tuple[bool, bool]:
        return solution.name in models, solution.program.language.name in ("c", "cpp")

    accepted = (each for each in solutions if each.name.startswith("accepted/"))
    usable = (s for s in accepted if s.should_pass and not isinstance(s.program, Unusable))
    chosen = max(usable, key=preference, default=None)
    return tuple(s._replace(reference_up_to=math.inf) if s is chosen else s for s in solutions)


def _left_out(home: Path, judged: set[str]) -> Iterator[tuple[str, str]]:
    """The name of each other thing in `submissions/`, and why it is not judged."""
    for folder in program_paths(home):
        if folder.is_file() and language_of(folder, built_in_languages()):
            yield folder.name, "it must be in a folder such as accepted/"
        for path in program_paths(folder):
            name = f"{folder.name}/{path.name}"
            if not is_valid_path(name):
                yield name, NAMING_RULE
            elif name.endswith(SWITCHED_OFF):
                yield name, f"its name ends in {path.suffix}"
            elif name not in judged and path.stem.lower() != "readme":
                yield name, NO_SOURCE


def _program(package: KattisPackage, path: Path, settings: Fields) -> Program | None:
    """The submission's program; None if its language is unknown."""
    language = settings.parsed("language", package.language, default=None)
    if "language" in settings and language is None:
        return None
    entry = settings.parsed("entrypoint", str, default=None)
    try:
        return package.program(path, language, entry)
    except OutsideFileError:
        raise
    except ProblemError as error:  # The other submissions can still be judged.
        # The message is not to name the temporary folder of an archive.
        if package.is_unpacked:
            error.path = path.relative_to(package.folder)
        return unusable_solution(path, package.languages, error).program
