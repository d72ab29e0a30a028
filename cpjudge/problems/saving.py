"""Saving inputs as cases that read back as the same bytes. No file is ever changed."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError, ProblemError, shown_path
from cpjudge.files import write_new
from cpjudge.model import Case, Problem
from cpjudge.problems import disputes
from cpjudge.problems.load import load_problem


class NewCase(NamedTuple):
    label: str  # Any text that the case's name can start with, such as `stress-greedy`.
    input: Blob
    answer: Blob | None = None
    comment: str = ""
    disputed: tuple[tuple[str, Blob], ...] = ()  # Each side's output, by a solution's name.
    may_be_invalid: bool = False  # The comment says so, and every format must then keep it.

    def doubted(self) -> NewCase:
        doubt = "The input follows a guessed spec. Delete it if it breaks a rule of the problem."
        return self._replace(comment=f"{self.comment}\n{doubt}", may_be_invalid=True)


class CaseFile(NamedTuple):
    """One new file for several cases. A case that does not fit gets files called STEM-LABEL."""

    stem: str
    heading: str


class Saved(NamedTuple):
    name: str  # As a run reports it, and `--case` takes it.
    path: Path
    is_new: bool = True  # False if the problem had this input already, at `path`.


def save_cases(
    problem: Problem, cases: Iterable[NewCase], file: CaseFile | None = None
) -> list[Saved]:
    """Add the cases whose inputs the problem lacks, and say where each of `cases` is now.

    Each gets files of its own, unless `file` asks for one that holds them all.
    """
    cases = list(cases)
    present = list(problem.cases)
    # Cases may have been added since it was loaded. A half-edited file must not cost us a find.
    with contextlib.suppress(ProblemError):
        present += load_problem(problem.format).cases
    known = {
        case.input: Saved(case.name, case.origin.path, is_new=False)
        for case in present
        if isinstance(case, Case) and case.origin and not any(_adds_to(case, new) for new in cases)
    }
    new: dict[Blob, NewCase] = {}
    for case in cases:
        if case.input not in known:
            new.setdefault(case.input, case)
    try:
        written = problem.format.write_cases(problem, list(new.values()), file)
        for case, place in zip(new.values(), written, strict=True):
            if case.disputed and place.path.suffix != ".yaml":
                write_new(
                    disputes.file_beside(place.path), disputes.as_yaml(case.disputed).encode()
                )
    except OSError as error:
        raise JudgeError(
            f"cannot save a case in {shown_path(problem.cases_folder or problem.root)} "
            f"({error.strerror}). Check that the folder is writable and that the disk has room."
        ) from None
    known |= dict(zip(new, written, strict=True))
    saved = []
    for case in cases:
        saved.append(known[case.input])
        known[case.input] = saved[-1]._replace(is_new=False)
    return saved


def _adds_to(present: Case, new: NewCase) -> bool:
    """Whether `new` has outputs that disagree on an input which still has no answer."""
    is_news = bool(new.disputed) and not set(new.disputed) <= set(present.disputed)
    return is_news and present.needs_answer and present.input == new.input


def safe_name(label: str) -> str:
    return re.sub(r"\W+", "-", label, flags=re.ASCII)[:60].strip("-") or "case"


def write_all_new(files: Mapping[Path, Blob | None]) -> bool:
    """Write the files that have content, in order. If one exists already, leave none written."""
    written: list[Path] = []
    try:
        for path, blob in files.items():
            if blob is not None:
                if not write_new(path, blob.chunks()):
                    return False
                written.append(path)
        written.clear()
        return True
    finally:
        for path in written:
            path.unlink(missing_ok=True)
