"""Saving inputs as cases that read back as the same bytes."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import JudgeError, ProblemError, shown_path
from cpjudge.files import write_new
from cpjudge.model import Case, Problem
from cpjudge.problems.cases import RAW, Makers, load_cases
from cpjudge.problems.layout import DOWNLOADS
from cpjudge.problems.text import is_clean
from cpjudge.problems.yaml_nodes import UNWRITABLE

MAX_YAML_CASE_BYTES = 4096
_ENDINGS = (".yaml", ".yml", ".in", ".ans", ".out", ".note")


class NewCase(NamedTuple):
    label: str  # Starts the file's name, such as `stress-greedy`. Any text will do.
    input: Blob
    answer: Blob | None = None
    comment: str = ""


class Saved(NamedTuple):
    name: str  # As a run reports it, and `--case` takes it.
    path: Path
    is_new: bool  # False if the problem had this input already, at `path`.


def save_case(problem: Problem, case: NewCase) -> Saved:
    return save_cases(problem, [case])[0]


def save_cases(problem: Problem, cases: Iterable[NewCase]) -> list[Saved]:
    """Save each new input in files of its own. No file is ever changed."""
    folder = problem.cases_folder
    if folder is None:
        raise JudgeError("cases cannot be saved in a Kattis package.")
    present = list(problem.cases)
    with contextlib.suppress(ProblemError):  # A half-edited file must not cost us a find.
        makers = Makers(problem.generators, problem.strategies, problem.spec is not None)
        present += load_cases(folder, makers, [])
    known = {
        case.input: Saved(case.name, case.origin.path, is_new=False)
        for case in present
        if isinstance(case, Case) and case.origin
    }
    saved: list[Saved] = []
    for case in cases:
        try:
            saved.append(known.get(case.input) or _save(case, folder))
        except OSError as error:
            raise JudgeError(
                f"cannot save a case in {shown_path(folder)} ({error.strerror}). "
                "Check that the folder is writable and that the disk has room."
            ) from None
        known[case.input] = saved[-1]._replace(is_new=False)
    return saved


def _save(case: NewCase, folder: Path) -> Saved:
    texts = [case.input] if case.answer is None else [case.input, case.answer]
    downloaded = folder.name == DOWNLOADS  # Stays a flat folder of pairs, which `oj` reads too.
    as_yaml = not downloaded and all(map(fits_yaml, texts))
    label = re.sub(r"[^A-Za-z0-9_]+", "-", case.label)[:60].strip("-") or "case"
    base = f"{'' if downloaded else 'saved/'}{label}-{case.input.digest[:8]}"
    mark = "" if all(map(is_clean, texts)) else RAW
    for attempt in itertools.count(1):
        stem = base + (f"-{attempt}" if attempt > 1 else "") + mark
        if any(os.path.lexists(folder / (stem + ending)) for ending in _ENDINGS):
            continue
        if as_yaml:
            if write_new(path := folder / f"{stem}.yaml", case_as_yaml(case).encode()):
                return Saved(f"{path.stem}/1", path, is_new=True)
        elif _write_pair(case, folder, stem, ".out" if downloaded else ".ans"):
            return Saved(stem, folder / f"{stem}.in", is_new=True)
    raise AssertionError("unreachable")


def _write_pair(case: NewCase, folder: Path, stem: str, answer_ending: str) -> bool:
    note = Blob(f"{case.comment}\n".encode(errors="replace")) if case.comment else None
    # The input goes last: until it is there, no judge sees a case without its answer.
    parts = {answer_ending: case.answer, ".note": note, ".in": case.input}
    written: list[Path] = []
    try:
        for ending, blob in parts.items():
            if blob is not None:
                if not write_new(path := folder / (stem + ending), blob.chunks()):
                    return False
                written.append(path)
        written.clear()
        return True
    finally:
        for path in written:
            path.unlink(missing_ok=True)


def fits_yaml(blob: Blob) -> bool:
    if blob.size > MAX_YAML_CASE_BYTES or not is_clean(blob):
        return False
    try:
        return not UNWRITABLE.search(blob.read().decode())
    except UnicodeDecodeError:
        return False


def case_as_yaml(case: NewCase) -> str:
    notes = ("".join(filter(str.isprintable, line)) for line in case.comment.splitlines())
    text = "".join(f"# {note}".rstrip() + "\n" for note in notes)
    text += f"- input: {_block(case.input)}"
    return text if case.answer is None else f"{text}  output: {_block(case.answer)}"


def _block(blob: Blob) -> str:
    text = blob.read().decode()
    if not text:
        return '""\n'
    indent = "2" if text[0] in " \t\n" else ""
    keep = "+" if text.endswith("\n\n") or text == "\n" else ""
    lines = (f"    {line}" if line else "" for line in text.split("\n"))
    return f"|{indent}{keep}\n" + "\n".join(lines)
