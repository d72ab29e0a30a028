"""Problems whose cases are not in `cases/`: they lie beside the source, or where `--tests` says."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from cpjudge.errors import ProblemError, Warnings, shown_path
from cpjudge.model import Case, Origin
from cpjudge.problems.listing import entries_of, files_below
from cpjudge.problems.loose.cph import cph_file, with_cph_file
from cpjudge.problems.loose.folder import (
    NAME_THE_CASES,
    SampleFolder,
    SamplesBeside,
    has_samples,
    is_sample_folder,
)
from cpjudge.problems.native.cases import DOWNLOADS, yaml_cases
from cpjudge.problems.native.format import NativeFormat
from cpjudge.problems.problem import Advice, CasePlace, Format, Problem, Recipe
from cpjudge.problems.roles import likely_solutions
from cpjudge.problems.samples import ROLE_WORD, may_be_sample
from cpjudge.problems.settings import own_settings

_SETTINGS_STEMS = ("judge", "problem", "testdata", "test_group")


class LooseFormat(NativeFormat):
    """The cases are the samples beside `sources`. `root` may still have a judge.yaml."""

    def detect(self) -> bool:
        """Whether there are samples that our own format would miss, or give to the wrong source."""
        if super().cases_folder.name != DOWNLOADS:
            folder = self._samples()
            return bool(folder.samples or folder.has_named_samples or self.source)
        # Our own format reads all of `test/`, which is wrong only if some are for another source.
        folder = self._samples()
        others = {*folder.every} - {*folder.samples}
        return any(sample.input.startswith(f"{DOWNLOADS}/") for sample in others)

    def with_cases(self, problem: Problem, warnings: Warnings) -> Problem:
        if path := self._cph_file():
            problem = with_cph_file(problem, path, warnings)
        return replace(problem, cases=(*problem.cases, *self._samples().read(problem, warnings)))

    def watched_paths(self) -> list[Path]:
        folders = filter(is_sample_folder, map(Path, entries_of(self.cases_folder)))
        return [*super().watched_paths(), *folders, *filter(None, [self._cph_file()])]

    def case_paths(self) -> list[Path]:
        return [*self._samples().paths(), *filter(None, [self._cph_file()])]

    def may_read(self, path: Path) -> bool:
        """Whether a new file lies beside the sources, with a number or a word such as `in`."""
        looks_like_a_sample = ROLE_WORD.search(path.name) or any(map(str.isdigit, path.name))
        is_beside = path.parent == self.cases_folder.resolve()
        return is_beside and may_be_sample(path.name) and bool(looks_like_a_sample)

    def would_read(self, path: Path) -> bool:
        is_set_up_part = NativeFormat(self.root, self.sources).would_read(path)
        return is_set_up_part or self._samples().would_read(path)

    @property
    def advice(self) -> Advice:
        source = self.sources[0] if self.sources else self.root
        others = ""
        if self._samples().every:
            others = "the samples here are named after other sources, and "
        return Advice(
            no_cases=f"{others}there are no cases for {shown_path(source)}. Put 1.in with 1.out "
            f"beside it, or try one input with --input FILE. {NAME_THE_CASES}",
            no_generators="there is nothing to make inputs from. Add a sample, describe the input "
            f"under 'input:' in {shown_path(self.settings_path)}, or name a program that prints "
            "one with --generator FILE.",
        )

    @property
    def source(self) -> Path | None:
        folder = self._samples()
        owners = {folder.owner(sample.input) for sample in folder.samples}
        own = (s for s in self.sources if s.stem.lower() in owners or cph_file(s))
        return next(own, None) or super().source

    @property
    def has_several_problems(self) -> bool:
        """Samples that are named after no source show that all are for one problem."""
        folder = self._samples()
        if self._cph_file() or folder.has_named_samples:
            return True
        return not folder.samples and super().has_several_problems

    @property
    def cases_folder(self) -> Path:
        """The folder of the first source that lies within `root`; else `root` itself.

        A source in `solutions/` with no samples beside it has those of `root`, as when not named.
        """
        folders = (source.parent for source in self.sources)
        folder = next((each for each in folders if each.is_relative_to(self.root)), self.root)
        is_bare = folder.is_relative_to(self.root / "solutions") and not has_samples(folder)
        return self.root if is_bare and has_samples(self.root) else folder

    def sample_places(self) -> Iterator[CasePlace]:
        return self._samples().free_places()

    def _samples(self) -> SampleFolder:
        return SamplesBeside(self.cases_folder, self.sources)

    def _cph_file(self) -> Path | None:
        return next(filter(None, map(cph_file, self.sources)), None)


@dataclass(frozen=True, eq=False, repr=False)
class TestsFormat(Format):
    """The problem that `base` reads, with the cases of the folder or zip file `tests` instead."""

    base: Format
    tests: Path

    def detect(self) -> bool:
        return os.path.exists(self.tests)

    def load(self, python: str, warnings: Warnings) -> Problem:
        if not self.detect() or (self.tests.is_file() and self.tests.suffix.lower() != ".zip"):
            fault = "this is not a folder" if self.detect() else "there is no such folder"
            raise ProblemError(f"{fault}. Give --tests a folder or a .zip file.", self.tests)
        problem = replace(self.base.load(python, warnings), format=self)
        folder = self.tests
        if folder.is_file():
            from cpjudge.problems.archive import unpack

            folder = unpack(folder)
        samples = SampleFolder(folder, files_below(folder))
        # A YAML file with a sample's name holds that sample's settings.
        not_cases = {*_SETTINGS_STEMS, *(os.path.basename(each.name) for each in samples.every)}
        settings = {own_settings(source, Warnings()) for source in likely_solutions(folder)}
        names = [name for name in samples.names if Path(name).stem not in not_cases]
        names = [name for name in names if folder / name not in settings]
        written = (case for _, case in yaml_cases(folder, names, problem, warnings))
        cases = [*samples.read(problem, warnings, is_named=True), *written]
        for group in problem.groups:
            if group.is_shown and not any(group.matches(case.name) for case in cases):
                warnings.add(f"nothing is scored, since --tests has no case of '{group.name}'.")
                problem = replace(problem, groups=())
                break
        return replace(problem, cases=tuple(self._as_data(case, folder) for case in cases))

    def _as_data(self, case: Case | Recipe, folder: Path) -> Case | Recipe:
        """The case with its origin in `tests`, though it was read from `folder`.

        It keeps the path of the program that gave its answer only if that program is the problem's
        own: one that lies within `root`, and did not come with the tests.
        """
        if isinstance(case, Recipe) or not case.origin:
            return case
        path = self.tests / case.origin.path.relative_to(folder)  # An unpacked copy does not last.
        case = case._replace(origin=Origin(path, case.origin.line))
        if (answerer := case.answered_by) and answerer.path:
            came_with_tests = answerer.path.is_relative_to(self.tests) and self.tests != self.root
            if came_with_tests or not answerer.path.is_relative_to(self.root):
                return case._replace(answered_by=answerer._replace(path=None))
        return case

    def _samples(self) -> SampleFolder:
        return SampleFolder(self.tests, files_below(self.tests) if self.tests.is_dir() else [])

    def watched_paths(self) -> list[Path]:
        return [*self.base.watched_paths(), self.tests]

    def case_paths(self) -> list[Path]:
        if not self.tests.is_dir():
            return [*self.base.case_paths(), self.tests]
        # The folder may hold sources too, as with `--tests .`.
        samples = self._samples()
        written = [self.tests / n for n in samples.names if n.lower().endswith((".yaml", ".yml"))]
        return [*self.base.case_paths(), *samples.paths(), *written]

    def would_read(self, path: Path) -> bool:
        is_yaml = path.suffix in (".yaml", ".yml") and path.is_relative_to(self.tests.resolve())
        return is_yaml or self.base.would_read(path) or self._samples().would_read(path)

    def solution_path(self, name: str) -> Path:
        return self.base.solution_path(name)

    @property
    def settings_path(self) -> Path | None:
        return self.base.settings_path

    @property
    def source(self) -> Path | None:
        return self.base.source

    @property
    def may_hold_cache(self) -> bool:
        return self.base.may_hold_cache

    @property
    def advice(self) -> Advice:
        tests = shown_path(self.tests)
        return self.base.advice._replace(
            no_cases=f"there are no cases in {tests}. They have names such as 1.in with 1.out, "
            "or input1.txt with output1.txt.",
            read_only="" if self.cases_folder else f"cases cannot be saved in {tests}.",
        )

    @property
    def cases_folder(self) -> Path | None:
        """`tests`, unless that is a zip file or lies in a package, where nothing is written."""
        is_in_read_only = self.base.advice.read_only and self.tests.is_relative_to(self.root)
        return None if self.tests.is_file() or is_in_read_only else self.tests

    def sample_places(self) -> Iterator[CasePlace]:
        return self._samples().free_places()
