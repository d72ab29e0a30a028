"""The one writer of cases. What it saves reads back as the same bytes, and it changes no file.

In `cases/`, a small case becomes a YAML file and any other a pair of files. Elsewhere a case is
always a pair, which other tools read too.
"""

from __future__ import annotations

import contextlib
import itertools
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError, ProblemError, shown_path
from cpjudge.files import write_new
from cpjudge.model import Case
from cpjudge.problems import case_notes
from cpjudge.problems.case_text import block, fits_yaml, reads_back
from cpjudge.problems.load import load_problem
from cpjudge.problems.native.cases import DOWNLOADS
from cpjudge.problems.problem import CasePlace, Problem
from cpjudge.problems.samples import RAW

_CASE_ENDINGS = (".yaml", ".yml", ".in", ".ans", ".out", ".note")


class NewCase(NamedTuple):
    label: str  # Any text that the case's name can start with, such as `stress-greedy`.
    case: Case  # Its input, its answer, where that came from, and any disagreement are saved.
    comment: str = ""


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
) -> list[Saved | None]:
    """Add the cases whose inputs the problem lacks, and say where each of `cases` is now.

    An input that only a guessed spec has accepted is never saved, and its place is None. Each of
    the others gets files of its own, unless `file` asks for one that holds them all.
    """
    cases = list(cases)
    known = _present_inputs(problem, cases)
    new: dict[Blob, NewCase] = {}
    for each in cases:
        if each.case.input not in known and each.case.input_from != "guess":
            new.setdefault(each.case.input, each)
    try:
        if new:
            known |= _write(problem, list(new.values()), file)
    except OSError as error:
        raise JudgeError(
            f"cannot save a case in {shown_path(problem.cases_folder or problem.root)} "
            f"({error.strerror}). Check that the folder is writable and that the disk has room."
        ) from None
    places = []
    for each in cases:
        places.append(place := known.get(each.case.input))
        if place:
            # If the same input comes again in `cases`, it is no longer new.
            known[each.case.input] = place._replace(is_new=False)
    return places


def write_all_new(files: Mapping[Path, Blob]) -> bool:
    """Write the files in order. If one exists already, leave none written and return False."""
    with contextlib.ExitStack() as undo:
        for path, blob in files.items():
            if not write_new(path, blob.chunks()):
                return False
            undo.callback(path.unlink, missing_ok=True)
        undo.pop_all()
    return True


def safe_name(label: str) -> str:
    """The label as a short name for a file or a case, with `-` for anything unusual."""
    return re.sub(r"\W+", "-", label, flags=re.ASCII)[:60].strip("-") or "case"


def numbered(stem: str) -> Iterator[str]:
    """`stem`, `stem-2`, `stem-3` and so on."""
    return itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))


def _present_inputs(problem: Problem, new: Sequence[NewCase]) -> dict[Blob, Saved]:
    """Where the problem has each input, but for those on which `new` has a new disagreement."""
    present = list(problem.cases)
    # Cases may have been added since it was loaded. A half-edited file must not cost us a find.
    with contextlib.suppress(ProblemError):
        present += load_problem(problem.format).cases
    disputed = [each.case for each in new if each.case.disputed]

    def is_outdated(case: Case) -> bool:
        """Whether it has no answer, and `new` has an output for its input that it does not list."""
        outputs = {pair for each in disputed if each.input == case.input for pair in each.disputed}
        return case.needs_answer and not outputs <= set(case.disputed)

    return {
        case.input: Saved(case.name, case.origin.path, is_new=False)
        for case in present
        if isinstance(case, Case) and case.origin and not is_outdated(case)
    }


def _write(problem: Problem, cases: list[NewCase], file: CaseFile | None) -> dict[Blob, Saved]:
    """Write the cases in the form that their folder takes. Returns where each input went."""
    if (folder := problem.cases_folder) is None:
        raise JudgeError(problem.format.advice.read_only)
    if places := problem.format.sample_places():
        return {new.case.input: _write_pair(new, places) for new in cases}
    saved, together = {}, []
    for new in cases:
        is_yaml = folder.name != DOWNLOADS and _suits_yaml(new.case)
        places = _labelled_places(folder, f"{file.stem}-{new.label}" if file else new.label, new)
        if is_yaml and file:
            together.append(new)
        elif is_yaml:
            path = _write_yaml(_as_yaml(new, folder), (place.input for place in places))
            saved[new.case.input] = Saved(f"{path.stem}/1", path)
        else:
            saved[new.case.input] = _write_pair(new, places)
    if file and together:
        saved |= _write_together(problem, together, folder, file)
    return saved


def _labelled_places(folder: Path, label: str, new: NewCase) -> Iterator[CasePlace]:
    """Unused places named after the label. In `test/` they are flat with `.out`, as for `oj`."""
    home, answer = ("", ".out") if folder.name == DOWNLOADS else ("saved/", ".ans")
    # Reading a text may tidy it. A name that ends in RAW has it read byte for byte.
    is_raw = not all(map(reads_back, _texts(new.case)))
    for stem in numbered(f"{home}{safe_name(label)}-{new.case.input.digest[:8]}"):
        name = stem + RAW if is_raw else stem
        if not any(os.path.lexists(folder / (name + ending)) for ending in _CASE_ENDINGS):
            given = folder / f"{name}.in"
            yield CasePlace(name, given, given.with_suffix(answer), given.with_suffix(".note"))


def _write_pair(new: NewCase, places: Iterator[CasePlace]) -> Saved:
    """Write a case as a pair of files, in the first of the places that is still free."""
    case = new.case
    while True:
        place, files = next(places), {}
        # What the user adds among shared samples is for every source, as those are. The samples
        # of a single source start with its stem.
        is_shared = case.input_from == "user" and not place.name.startswith(f"{place.source}-")
        if notes := case_notes.as_file(case, place.input.parent, "" if is_shared else place.source):
            files[Path(case_notes.file_beside(place.input))] = notes
        if place.comment and new.comment:
            files[place.comment] = Blob(f"{new.comment}\n".encode(errors="replace"))
        if case.answer is not None:
            files[place.answer] = case.answer
        files[place.input] = case.input  # It goes last, so no judge sees it without its answer.
        if write_all_new(files):
            return Saved(place.name, place.input)


def _write_yaml(text: str, places: Iterator[Path]) -> Path:
    """Write the text at the first of the places whose `.yaml` is free, and return that."""
    paths = (place.with_suffix(".yaml") for place in places)
    return next(path for path in paths if write_new(path, text.encode()))


def _write_together(
    problem: Problem, cases: Sequence[NewCase], folder: Path, file: CaseFile
) -> dict[Blob, Saved]:
    """Write the cases to one new YAML file, each named after its label."""
    uses: Counter[str] = Counter()
    named = {}
    for new in cases:
        uses[name := safe_name(new.label)] += 1
        named[name if uses[name] == 1 else f"{name}.{uses[name]}"] = new
    entries = (_as_yaml(new, folder, name) for name, new in named.items())
    # A case's name starts with its file's stem, so a stem that is in use could repeat a name.
    taken = {case.name.partition("/")[0] for case in problem.cases}
    places = (folder / "saved" / stem for stem in numbered(file.stem) if stem not in taken)
    path = _write_yaml("\n".join([_as_comment(file.heading), *entries]), places)
    return {new.case.input: Saved(f"{path.stem}/{name}", path) for name, new in named.items()}


def _texts(case: Case) -> list[Blob]:
    return [case.input] if case.answer is None else [case.input, case.answer]


def _suits_yaml(case: Case) -> bool:
    return all(map(fits_yaml, [*_texts(case), *(output for _, output in case.disputed)]))


def _as_yaml(new: NewCase, folder: Path, name: str = "") -> str:
    """The case as one item of a YAML list, below its comment."""
    case = new.case
    text = _as_comment(new.comment) + (f"- name: {name}\n  " if name else "- ")
    text += f"input: {block(case.input)}"
    if case.answer is not None:
        text += f"  output: {block(case.answer)}"
    return text + case_notes.indented(case_notes.as_yaml(case, folder / "saved"))


def _as_comment(text: str) -> str:
    lines = ("".join(filter(str.isprintable, line)) for line in text.splitlines())
    return "".join(f"# {line}".rstrip() + "\n" for line in lines)
