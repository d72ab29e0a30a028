"""Finding a problem's statement, having it read, and checking outputs as it says."""

from __future__ import annotations

import dataclasses
import functools
import os
import re
from collections.abc import Iterator
from pathlib import Path

from cpjudge import input_spec  # Its reader of statements loads on use.
from cpjudge.errors import ProblemError, Warnings, shown_path
from cpjudge.model import MIB, SeveralAnswers
from cpjudge.problems.listing import entries_of
from cpjudge.problems.problem import Problem
from cpjudge.problems.programs import first_bytes
from cpjudge.text import as_utf8, clean_text

MOST_BYTES = MIB
_KINDS = ("md", "tex", "html", "txt", "pdf")  # The best to read comes first.
# A statement's file name, such as `problem.en.tex` or `statement.md`.
NAME = re.compile(
    rf"(?:problem|statement)(?P<language>\.[a-z]{{2,3}}(?:-[A-Z]{{2}})?)?"
    rf"\.(?P<kind>{'|'.join(_KINDS)})"
)
_PROSE = re.compile(rb"(?i)\b(?:the|input)\b")
_TEX_PART = re.compile(r"(?m)^[ \t]*\\input\{([\w.-]+?)(?:\.tex)?\}")
_MOST_TEX_PARTS = 10
_NO_SOLUTION = (b"no", b"impossible", b"-1")
_SAMPLE_BYTES = 4096


def statement_of(problem: Problem, warnings: Warnings) -> input_spec.Statement | None:
    """What the problem's statement says. If it has some but none can be read, a warning says so."""
    return _first_readable(problem, warnings)[1]


def statement_file_of(problem: Problem) -> Path | None:
    """The file that `statement_of` reads."""
    return _first_readable(problem, Warnings())[0]


def with_stated_checking(problem: Problem) -> Problem:
    """The problem with what its statement says about checking, where nothing else has said it."""
    if problem.rules.programs or not problem.rules.may_follow_statement:
        return problem
    warnings = Warnings(problem.warnings)
    # A file that only has a statement's name is worth a warning only where a spec is inferred.
    if not (statement := statement_of(problem, warnings if problem.statement_file else Warnings())):
        return dataclasses.replace(problem, warnings=tuple(warnings))
    comparison, several = problem.rules.comparison, None
    if not comparison.is_tolerant:
        error = statement.tolerance
        comparison = comparison._replace(absolute_tolerance=error, relative_tolerance=error)
    if statement.ignores_case:
        comparison = comparison._replace(ignore_case=True)
    if statement.several_answers:
        several = SeveralAnswers(statement.several_answers, _no_solution_lines(problem))
    return problem.with_rules(
        lambda rules: rules._replace(comparison=comparison, several_answers=several)
    )


def _no_solution_lines(problem: Problem) -> tuple[bytes, ...]:
    """The lines with which the written answers say that an input has no solution."""
    answers = (case.answer for case in problem.cases if case.answer and case.has_written_answer)
    text = b"\n".join(each.read() for each in answers if each.size <= _SAMPLE_BYTES).lower()
    lines = set(map(bytes.strip, text.splitlines()))
    if text.count(b"-") > text.split(b"\n").count(b"-1"):  # Then -1 may be a value like any other.
        lines.discard(b"-1")
    return tuple(line for line in _NO_SOLUTION if line in lines)


def _first_readable(
    problem: Problem, warnings: Warnings
) -> tuple[Path, input_spec.Statement] | tuple[None, None]:
    faults = []
    for path in _statement_files(problem):
        try:
            text = _text_of(path)
            statement = _read(text, path.suffix.lower())
        except input_spec.Unreadable as error:
            faults.append(f"{shown_path(path)} is not used as the statement: {error}.")
            continue
        if "\ufffd" in text:
            warnings.add(f"{shown_path(path)} has signs that cannot be read. Save it as UTF-8.")
        return path, statement
    warnings.add(*faults[:1])
    return None, None


def is_file_in(folder: Path, name: str) -> bool:
    """Whether the folder has this file, and no link leads out of it on the way."""
    path = folder / name
    return os.path.isfile(path) and path.resolve().is_relative_to(folder.resolve())


def _statement_files(problem: Problem) -> Iterator[Path]:
    """The one that is named outright; else those named after a source, and then the folder's."""
    if problem.statement_file:
        yield problem.statement_file
        return
    sources = [source for source in problem.named_sources if source.name]
    beside = [source.with_suffix(f".{kind}") for source in sources for kind in _KINDS]
    folders = dict.fromkeys([*(source.parent for source in sources), *problem.statement_folders])
    for path in [*beside, *(path for folder in folders for path in _statements_in(folder))]:
        # Other people's problems must not have the user's own files quoted.
        is_there = is_file_in(path.parent, path.name) if problem.sandbox else os.path.isfile(path)
        if is_there and not (path in beside and _is_data(path, problem)):
            yield path


def _statements_in(folder: Path) -> list[Path]:
    """The files with a statement's name, less the translations if one may be in English."""
    names = [found for entry in entries_of(folder) if (found := NAME.fullmatch(entry.name))]
    english = [found for found in names if (found["language"] or ".en")[1:3] == "en"]
    ranked = sorted((_KINDS.index(found["kind"]), found[0]) for found in english or names)
    return [folder / name for _, name in ranked]


def _is_data(path: Path, problem: Problem) -> bool:
    """Whether a file such as `a.txt` holds an input or an output, as it often does."""
    if path.suffix != ".txt" or not os.access(path, os.R_OK):
        return False
    start = as_utf8(first_bytes(path))
    return path in problem.format.case_paths() or not _PROSE.search(start)


def _text_of(path: Path, with_parts: bool = True) -> str:
    """The file's text, with the TeX files beside it that it includes. Raises Unreadable."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
        if data.startswith(b"%PDF"):
            raise input_spec.Unreadable("it is a PDF. Paste its text with --statement -")
        _check_size(len(data))
        text = clean_text(data).decode(errors="replace")
    except OSError as error:
        raise input_spec.Unreadable(f"it cannot be read ({error.strerror})") from None
    except ProblemError:
        raise input_spec.Unreadable("its encoding is damaged. Save it as UTF-8") from None
    if "\0" in text:
        raise input_spec.Unreadable("it is not text")

    def part(found: re.Match[str]) -> str:
        name = f"{found[1]}.tex"
        return _text_of(path.parent / name, False) if is_file_in(path.parent, name) else found[0]

    if with_parts and path.suffix == ".tex":
        text = _TEX_PART.sub(part, text, _MOST_TEX_PARTS)
        _check_size(len(text))
    return text


def _check_size(size: int) -> None:
    if size > MOST_BYTES:
        raise input_spec.Unreadable(f"it is larger than {MOST_BYTES // MIB} MiB")


@functools.lru_cache(maxsize=4)  # One command may ask several times.
def _read(text: str, suffix: str) -> input_spec.Statement:
    return input_spec.read_statement(text, suffix)
