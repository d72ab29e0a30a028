"""The samples beside some sources: which source each is for, and what to call a new one."""

from __future__ import annotations

import itertools
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from string import ascii_lowercase

from cpjudge.errors import JudgeError, Warnings, shown_path
from cpjudge.model import Case
from cpjudge.problems import case_notes
from cpjudge.problems.listing import MAX_CASES, entries_of, files_below, too_many_cases
from cpjudge.problems.problem import CasePlace, Problem
from cpjudge.problems.programs import first_bytes, source_stems
from cpjudge.problems.samples import ROLE_WORD, Sample, find_samples, read_sample
from cpjudge.text import read_text_blob

NAME_THE_CASES = "To name the cases outright, use --tests DIR."

# A word such as `tests`. The imported ROLE_WORD is one such as `in`, `output` or `ans`.
_SAMPLE_WORD = re.compile(r"(?<![a-z])(test_?cases?|tests?|samples?|cases?)(?![a-z])", re.I)
_OWN_OUTPUT = re.compile(r"(?i)out(put)?(\.(txt|out|dat))?")  # Names such as `output.txt`.
# The first bytes of ELF, Mach-O, universal Mach-O and Windows programs, and of a `.a` library.
_PROGRAM_MARKS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90\0", b"!<ar")
_STYLED_NAMES_TRIED = 100_000
_UNNAMED = "case"  # In place of a source's stem, where no source is named.


def is_sample_folder(path: Path) -> bool:
    """Whether it has a name such as `tests`, `samples`, `in` or `output`."""
    return not _without_common_words(path.name)


def has_samples(folder: Path) -> bool:
    """Whether an input with its answer lies there, or in a subfolder such as `tests/`."""
    return bool(SamplesBeside(folder, ()).answered)


class SampleFolder:
    """The samples among some files of `folder`."""

    def __init__(self, folder: Path, names: Iterable[str]) -> None:
        self.folder = folder
        self.doubts: list[str] = []  # Warnings, which count only if the samples are read.
        self.stems: set[str] = set()  # Those of the sources that a sample can be named after.
        self.source = ""  # The stem of the source whose samples these are, if there is one.
        self.names = list(names)
        self.every = find_samples(self.names, any_numbered=True)
        if programs := self._programs():  # Without them, the other files may pair off differently.
            self.every = find_samples(set(self.names) - programs, any_numbered=True)
        if len(self.every) > MAX_CASES:
            raise too_many_cases(folder)
        self.samples = self.every  # Those of `every` that are for the source.

    def owner(self, name: str) -> str:
        """The stem of the source that a sample's file is named after; empty if there is none."""
        return max(self._stems_in(name), key=len, default="")

    @property
    def has_named_samples(self) -> bool:
        """Whether any sample here is named after a source."""
        return any(self.owner(sample.input) for sample in self.every)

    @property
    def answered(self) -> list[Sample]:
        """Every sample with an answer that is more than a program's own `output.txt`."""
        return [s for s in self.every if s.answers and not _OWN_OUTPUT.fullmatch(s.answers[0])]

    def paths(self) -> list[Path]:
        """The files of every sample here, whichever source it is for."""
        samples = {*self.samples, *(each for each in self.every if not _is_template(each))}
        return sorted(
            self.folder / name for each in samples for name in (each.input, *each.answers)
        )

    def would_read(self, path: Path) -> bool:
        """Whether a file at this real path is a sample's, or would become one's."""
        if not path.is_relative_to(folder := self.folder.resolve()):
            return path in {each.resolve() for each in self.paths()}
        name = str(path.relative_to(folder))
        samples = find_samples({*self.names, name}, any_numbered=True)
        return any(name in (sample.input, *sample.answers) for sample in samples)

    def read(self, problem: Problem, warnings: Warnings, is_named: bool = False) -> list[Case]:
        """The samples as cases. `is_named` says that the user has called these files the cases."""
        warnings.add(*self.doubts)
        cases = []
        for sample in self.samples:
            answers = sample.answers[:1]
            paths = [self.folder / name for name in sample.answers]
            # Beside an answer, or with no number, an `out` is often what the solution printed.
            if len(paths) > 1 and len(set(map(read_text_blob, paths))) > 1:
                first, last = shown_path(paths[0]), shown_path(paths[-1])
                warnings.add(f"{first} is taken as the answer, and not {last}. {NAME_THE_CASES}")
            elif paths and _OWN_OUTPUT.fullmatch(answers[0]) and not is_named:
                warnings.add(
                    f"{shown_path(paths[0])} is not taken as the answer, since your program may "
                    f"have written it. If it is the answer, say so with --tests "
                    f"{shlex.quote(shown_path(self.folder))}, or put a 1 in both files' names."
                )
                answers = ()
            cases.append(read_sample(self.folder, sample._replace(answers=answers), problem))
        return cases

    def free_places(self) -> Iterator[CasePlace]:
        """The next free numbers, in the style of the samples."""
        # A stray `2.ans` would become the answer of a new `2.in`, so both count as `2.*`.
        taken = {ROLE_WORD.sub("*", name) for name in self.names}
        for given, answer in self._new_names():
            if taken.isdisjoint(ROLE_WORD.sub("*", name) for name in (given, answer)):
                name = find_samples([given, answer])[0].name
                yield CasePlace(name, self.folder / given, self.folder / answer, source=self.source)

    def _programs(self) -> set[str]:
        """The compiled programs among the samples' files, such as `a.out` beside `a.in`.

        It adds a doubt for each sample that has no other answer.
        """
        programs = set()
        for sample in self.every:
            for name in (sample.input, *sample.answers):
                could_be = "/" not in name and os.path.splitext(name)[1] in ("", ".out", ".a")
                if could_be and first_bytes(self.folder / name).startswith(_PROGRAM_MARKS):
                    programs.add(name)
            if sample.answers and programs.issuperset(sample.answers):
                self.doubts.append(
                    f"{shown_path(self.folder / sample.answers[0])} is a compiled program, so "
                    f"{sample.input} has no answer. Put one in {sample.name}.ans. {NAME_THE_CASES}"
                )
        return programs

    def _stems_in(self, name: str) -> list[str]:
        """The stems that a file may be named after: `a` for `a1.in`, `in_a1` or `tests/a/1.in`."""
        parts = name.lower().split("/")
        parts += map(_without_common_words, list(parts))
        return [
            part[:end]
            for part in parts
            for end in range(1, len(part) + 1)
            if part[:end] in self.stems and _ends_a_name(part, end)
        ]

    def _new_names(self) -> Iterator[tuple[str, str]]:
        """Names for an input and its answer: like the last sample's, else after the source."""
        stem = self.source or _UNNAMED
        answered = [sample for sample in self.samples if sample.answers]
        own = [sample for sample in answered if self.owner(sample.input) == stem.lower()]
        if answered:
            last = (own or answered)[-1]
            owner = self.owner(last.input)
            for step in range(1, _STYLED_NAMES_TRIED):
                given = _renumbered(last.input, owner, step)
                if self.owner(given) == owner:  # `a2.in` would be for an `a2.cpp`, if there is one.
                    yield given, _renumbered(last.answers[0], owner, step)
        for number in itertools.count(1):
            yield f"{stem}-{number}.in", f"{stem}-{number}.ans"


class SamplesBeside(SampleFolder):
    """The samples in a folder and in subfolders such as `tests/`, less other sources' own."""

    def __init__(self, folder: Path, sources: Sequence[Path]) -> None:
        names = []
        for entry in entries_of(folder):
            if entry.is_file():
                names.append(entry.name)
            elif is_sample_folder(Path(entry)):
                names += [f"{entry.name}/{name}" for name in files_below(Path(entry))]
        super().__init__(folder, names)
        present = source_stems(folder) | {source.stem for source in sources}
        # A source such as `test.cpp` owns no samples, since any sample may have that word.
        self.stems = {stem.lower() for stem in present if _without_common_words(stem)}
        owners = {self.owner(sample.input) for sample in self.every}
        named = {source.stem.lower(): source for source in sources if source.stem.lower() in owners}
        if len(named) > 1:
            first, second, *_ = (source.name for source in named.values())
            fault = f"{first} and {second} each have samples of their own."
            raise JudgeError(f"{fault} Judge one at a time. {NAME_THE_CASES}")
        # The source is the one that has samples named after it, or else the first.
        self.source = next((source.stem for source in (*named.values(), *sources)), "")
        if named and len(self.source) == 1:  # Then `c1.in` is for a `c.cpp` that is yet to come.
            self.stems |= set(ascii_lowercase)
        self.samples = list(filter(self._is_named_for_it, self.every))
        if sources:
            self.samples = [s for s in self.samples if not self._is_saved_for_another(s, present)]

    def _is_named_for_it(self, sample: Sample) -> bool:
        """Whether the sample is named after this source, or after none."""
        stem, owner = (self.source or _UNNAMED).lower(), self.owner(sample.input)
        if owner == stem or not (owner or _is_template(sample)):
            return True
        # `a1.in` goes to `a1.cpp`, but may have been meant as the first sample of `a.cpp`.
        if stem in self._stems_in(sample.input) and owner[len(stem) :].isdigit():
            doubt = f"{sample.input} is taken to be for {owner}, and not for {self.source}."
            self.doubts.append(f"{doubt} {NAME_THE_CASES}")
        return False

    def _is_saved_for_another(self, sample: Sample, present: set[str]) -> bool:
        """Whether the judge saved it for another source. `present` has the stems of those here."""
        notes = case_notes.notes_beside(self.folder / sample.input)
        if "for" not in notes or (owner := notes["for"].text()) == self.source:
            return False
        # One that is named after its source is that source's alone. Any other is shared for as
        # long as its source is here.
        if sample.input.startswith(f"{owner}-"):
            return True
        if owner not in present:
            self.doubts.append(
                f"{sample.input} is not used: it was saved for {owner}, which is no longer here. "
                f"To keep it for every source, delete {case_notes.file_beside(sample.input)}."
            )
        return owner not in present


def _is_template(sample: Sample) -> bool:
    """Whether it is a file such as `Makefile.in` or `requirements.in`."""
    is_numbered = any(map(str.isdigit, sample.name))
    return not (sample.answers or is_numbered or _SAMPLE_WORD.search(sample.name))


def _ends_a_name(text: str, end: int) -> bool:
    """Whether a name can stop at `end`. `ab` is not named after `a`, nor `10` after `1`."""
    return end == len(text) or not (text[end].isalpha() or text[: end + 1].isdigit())


def _without_common_words(name: str) -> str:
    return _SAMPLE_WORD.sub("", ROLE_WORD.sub("", name)).lstrip("-_. ")


def _renumbered(name: str, stem: str, step: int) -> str:
    """Add `step` to the last number in the file's name, unless that is part of `stem`.

    The number keeps its width. A name with none counts as the first: `a.in` leads to `a-2.in`.
    """
    start = max(name.rfind("/") + 1, name.lower().find(stem) + len(stem))
    if not (numbers := list(re.compile(r"\d+").finditer(name, start))):
        end = name.find(".", start) if "." in name[start:] else len(name)
        return f"{name[:end]}-{step + 1}{name[end:]}"
    last = numbers[-1]
    return f"{name[: last.start()]}{int(last[0]) + step:0{len(last[0])}}{name[last.end() :]}"
