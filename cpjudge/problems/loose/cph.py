"""The samples and limits that cph, the VS Code extension, keeps in `.cph/` beside a source."""

from __future__ import annotations

import glob
import hashlib
import json
import os
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from cpjudge.blob import Blob
from cpjudge.errors import ProblemError, Warnings, shown_path
from cpjudge.model import Origin, Referee
from cpjudge.problems.problem import Problem
from cpjudge.problems.programs import read_program
from cpjudge.problems.units import parse_mib, parse_seconds
from cpjudge.text import clean_blob, read_text_blob

FOLDER = ".cph"


def cph_file(source: Path) -> Path | None:
    """cph's file for a source: the one with a hash of its path, or after a move the newest."""
    paths = (source.parent / FOLDER).glob(f".{glob.escape(source.name)}_*.prob")
    digest = hashlib.md5(os.fsencode(source), usedforsecurity=False).hexdigest()
    return max(paths, key=lambda path: (digest in path.name, path.lstat().st_mtime), default=None)


def with_cph_file(problem: Problem, path: Path, warnings: Warnings) -> Problem:
    """The problem with the file's limits, checker and cases."""
    from cpjudge.problems.companion import parse_task

    body = read_text_blob(path).read()
    try:  # cph stores what Competitive Companion sends, with a few keys of its own.
        task, document = parse_task(body), json.loads(body)
    except ValueError as error:
        raise ProblemError(f"cph's file is damaged: {error}. Save it again in cph.", path) from None
    for name in ("time", "memory"):
        value = document.get(f"{name}Limit")
        # `parse_task` drops a limit that it cannot read, as well as one that is not set.
        if name not in task.limits and value not in (None, 0, "0", ""):
            raise ProblemError(f"{str(value)[:20]!r} is no {name} limit. Correct it in cph.", path)
    limits, rules, checker = problem.limits, problem.rules, document.get("customCheckerPath")
    if "time" in task.limits:
        limits = limits._replace(time_s=parse_seconds(task.limits["time"]))
    if "memory" in task.limits:
        limits = limits._replace(memory_mib=parse_mib(task.limits["memory"]))
    if isinstance(checker, str) and checker.strip() and not rules.checker:
        rules = rules._replace(checker=_checker(checker, path, problem))
    problem = replace(problem, limits=limits, rules=rules)
    if task.interactive and not rules.interactor:
        warnings.add(f"the samples in {shown_path(path)} are not used: they are dialogues.")
        return problem
    cases = []
    for number, (given, typed) in enumerate(task.samples, 1):
        answer = clean_blob(Blob(typed)) if typed.strip() else None  # Nobody has typed one yet.
        if given.strip() or answer:
            case = problem.new_case(f"cph/{number}", clean_blob(Blob(given)), answer, Origin(path))
            cases.append(case)
    return replace(problem, cases=tuple(cases))


def _checker(name: str, path: Path, problem: Problem) -> Referee:
    """The checker that cph's file at `path` names. cph calls one as testlib does."""
    source_folder = path.parent.parent
    # After a move, it is likely to lie beside the source. A Windows path splits at either slash.
    places = source_folder / name.strip(), source_folder / PureWindowsPath(name).name
    script = next(filter(os.path.isfile, places), None)
    if not script or not (found := read_program(script, problem.languages)):
        raise ProblemError(f"there is no checker {name}. Correct its path in cph.", path)
    program, _ = found
    return Referee(program)
