"""A problem folder in our own format: finding it, reading it, and adding cases to it."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path

from cpjudge.errors import JudgeError, ProblemError, Warnings, shown_path
from cpjudge.execution.languages import built_in_languages, language_of
from cpjudge.problems.generator_calls import STRATEGY, call_in
from cpjudge.problems.listing import entries_of
from cpjudge.problems.native.cases import DOWNLOADS, holds_cases, load_cases
from cpjudge.problems.personal import personal_languages
from cpjudge.problems.problem import SETTINGS_FILES, Advice, Format, Problem
from cpjudge.problems.programs import no_program, program_at, program_paths, source_stems
from cpjudge.problems.roles import likely_solutions
from cpjudge.problems.settings import (
    laid_over,
    new_problem,
    own_settings,
    read_settings,
    read_settings_file,
    settings_places,
    with_limits,
)
from cpjudge.problems.solutions import with_reference_setting, with_solutions
from cpjudge.problems.yaml_file import Fields

_FOLDERS = ("solutions", "cases", "generators")


@dataclass(frozen=True, eq=False, repr=False)
class NativeFormat(Format):
    """Our own layout: judge.yaml, `cases/`, `solutions/` and `generators/`."""

    sources: tuple[Path, ...] = ()  # The files that the command names, likely solutions first.

    def detect(self) -> bool:
        root = self.root
        if any(os.path.lexists(root / name) for name in SETTINGS_FILES):
            return True
        sources = program_paths(root / "solutions")
        return (
            len([name for name in _FOLDERS if os.path.isdir(root / name)]) > 1
            or holds_cases(root / DOWNLOADS)
            or holds_cases(root / "cases")
            or any(entry.name.endswith((".yaml", ".yml")) for entry in entries_of(root / "cases"))
            or any(language_of(path, built_in_languages()) for path in sources)
        )

    def load(self, python: str, warnings: Warnings) -> Problem:
        root, shared = self.root, read_settings_file(self.root, warnings)
        own = read_settings(path) if (path := self._own_settings(warnings)) else Fields()
        settings = laid_over(own, shared)
        problem = new_problem(self, root.name, personal_languages(python), settings, warnings)
        problem = with_solutions(problem, root / "solutions", warnings)
        problem = _with_generators(with_reference_setting(problem, settings), warnings)
        calls = tuple(call_in(line, problem, warnings) for line in settings.entries("generators"))
        folders = root / "statement", root / "problem_statement", root
        problem = replace(problem, generator_calls=calls, statement_folders=folders)
        problem = replace(problem, may_infer_files="files" not in settings)
        problem = with_limits(self.with_cases(problem, warnings), shared, warnings)
        return with_limits(problem, own, warnings)

    def with_cases(self, problem: Problem, warnings: Warnings) -> Problem:
        return replace(problem, cases=load_cases(self.cases_folder, problem, warnings))

    def watched_paths(self) -> list[Path]:
        own = [place for source in self._loose_sources() for place in settings_places(source)]
        return [*(self.root / name for name in (*SETTINGS_FILES, *_FOLDERS, DOWNLOADS)), *own]

    def case_paths(self) -> list[Path]:
        return [self.cases_folder]

    def solution_path(self, name: str) -> Path:
        return self.root / "solutions" / name

    @property
    def advice(self) -> Advice:
        return Advice(
            no_cases=f"there are no cases in {shown_path(self.cases_folder)}. Add a YAML file of "
            "cases, or NAME.in with NAME.out.",
            no_generators="there is nothing to make inputs from. Add a case, describe the input "
            f"under 'input:' in {shown_path(self.settings_path)}, put a generator in "
            f"{shown_path(self.root / 'generators')}/, or name one with --generator FILE.",
        )

    @property
    def settings_path(self) -> Path:
        if own := self._own_settings(Warnings()):
            return own
        shared = super().settings_path or self.root / SETTINGS_FILES[0]
        source = self.source or next(iter(self._loose_sources()), None)
        if not (source and (places := settings_places(source))) or self.is_set_up:
            return shared
        is_alone = shared.exists() and not self._has_several_solutions()
        if source.parent == self.root and (is_alone or not self.has_several_problems):
            return shared
        # A file that is there holds something else, which `--save` refuses to add to.
        return next((place for place in places if not os.path.lexists(place)), places[0])

    @property
    def source(self) -> Path | None:
        return next((s for s in self._loose_sources() if own_settings(s, Warnings())), None)

    @property
    def has_several_problems(self) -> bool:
        """Whether the sources in the folder may each be for another problem."""
        return self._has_several_solutions()

    @property
    def is_set_up(self) -> bool:
        """Whether its cases are where we expect them, so that loose samples are not looked for."""
        if entries_of(self.root / "cases"):
            return True
        has_folders = any(os.path.isdir(self.root / name) for name in ("cases", "solutions"))
        # Several sources side by side may be a contest, and share `test/` between its problems.
        is_one_problem = has_folders or len(source_stems(self.root)) < 2
        return is_one_problem and holds_cases(self.root / DOWNLOADS)

    @property
    def cases_folder(self) -> Path:
        downloaded = not os.path.isdir(self.root / "cases") and holds_cases(self.root / DOWNLOADS)
        return self.root / (DOWNLOADS if downloaded else "cases")

    def _has_several_solutions(self) -> bool:
        return len({source.stem for source in likely_solutions(self.root)}) > 1

    def _loose_sources(self) -> list[Path]:
        """Those of `sources` that may have settings of their own. A hand-in may not."""
        inside = [s for s in self.sources if s.parent.is_relative_to(self.root)]
        if any(source.parent != self.root for source in inside) and self.is_set_up:
            return [source for source in inside if source.parent == self.root]
        return [source for source in inside if not source.is_relative_to(self.root / "solutions")]

    def _own_settings(self, warnings: Warnings) -> Path | None:
        paths = (own_settings(source, warnings) for source in self._loose_sources())
        if len(found := list(dict.fromkeys(filter(None, paths)))) > 1:
            first, second, *_ = map(shown_path, found)
            raise JudgeError(f"{first} and {second} each describe a problem. Judge one at a time.")
        return next(iter(found), None)


def with_generator_at(problem: Problem, path: Path) -> Problem:
    """The problem with a generator from anywhere, in place of any that has its name."""
    if (changed := _with_generator(problem, path, Warnings())) is None:
        raise no_program(path)
    return changed


def _with_generators(problem: Problem, warnings: Warnings) -> Problem:
    """The problem with those of `generators/`. Two of one name are an error."""
    owners = {"spec": "the input spec"}  # What has taken each name so far.
    for path in program_paths(problem.root / "generators"):
        if changed := _with_generator(problem, path, warnings):
            problem, name = changed, _generator_name(path)
            if (owner := owners.setdefault(name, path.name)) != path.name:
                raise ProblemError(
                    f"the generator name '{name}' belongs to {owner}. Rename this.", path
                )
    return problem


def _with_generator(problem: Problem, path: Path, warnings: Warnings) -> Problem | None:
    """The problem with the generator or strategy at `path`; None if that is neither."""
    name = _generator_name(path)
    if path.name.endswith(STRATEGY):
        return replace(problem, strategies=problem.strategies | {name: path})
    if found := program_at(path, problem.languages, warnings):
        return replace(problem, generators=problem.generators | {name: found[0]})
    return None


def _generator_name(path: Path) -> str:
    return path.name if path.is_dir() else path.stem.removesuffix(".strategy")
