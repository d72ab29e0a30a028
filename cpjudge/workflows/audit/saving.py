"""Writing the cases that `--fix` adds: the small ones in one new file, the large ones as pairs."""

from __future__ import annotations

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from cpjudge.errors import JudgeError, shown_path
from cpjudge.files import write_new
from cpjudge.model import Problem
from cpjudge.problems.layout import DOWNLOADS
from cpjudge.problems.saving import NewCase, Saved, case_as_yaml, fits_yaml, save_cases

_HEADING = "# Added by `judge audit --fix`. Above each case are the holes that it closes.\n"


def save_fix(problem: Problem, cases: Sequence[NewCase]) -> list[Saved]:
    """No file is ever changed, so a later fix gets a file of its own."""
    folder = problem.cases_folder
    assert folder is not None
    small = [
        case
        for case in cases
        if folder.name != DOWNLOADS and all(map(fits_yaml, filter(None, case[1:3])))
    ]
    large = [case for case in cases if case not in small]
    labelled = [case._replace(label=f"audit-{case.label}") for case in large]
    saved = dict(zip(large, save_cases(problem, labelled), strict=True))
    if small:
        names = _distinct_names(small)
        taken = {case.name.partition("/")[0] for case in problem.cases}
        path = _write(folder / "saved", taken, "\n".join([_HEADING, *map(_entry, small, names)]))
        for case, name in zip(small, names, strict=True):
            saved[case] = Saved(f"{path.stem}/{name}", path, is_new=True)
    return [saved[case] for case in cases]


def _distinct_names(cases: Sequence[NewCase]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for case in cases:
        name = re.sub(r"\W+", "-", case.label, flags=re.ASCII).strip("-") or "case"
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}.{seen[name]}")
    return names


def _entry(case: NewCase, name: str) -> str:
    return re.sub(r"(?m)^- (?=input:)", f"- name: {name}\n  ", case_as_yaml(case), count=1)


def _write(folder: Path, taken: set[str], text: str) -> Path:
    stems = itertools.chain(["audit"], (f"audit-{number}" for number in itertools.count(2)))
    paths = (folder / f"{stem}.yaml" for stem in stems if stem not in taken)
    try:
        return next(path for path in paths if write_new(path, text.encode()))
    except OSError as error:
        raise JudgeError(
            f"cannot add cases to {shown_path(folder)} ({error.strerror}). Make it writable."
        ) from None
