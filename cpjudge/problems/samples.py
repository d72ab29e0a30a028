"""Cases that are kept as two files, under the names that people give them.

An input finds its answer in one of two ways:
1. by its stem, as `1.in` finds `1.ans` and `01` finds `01.a`;
2. by a word in its path, as `input1.txt` finds `output1.txt` and `in/1.txt` finds `out/1.txt`.

Their names also say which files a solution may open, in place of stdin and stdout.
"""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import ProblemError
from cpjudge.model import Case, NamedFiles, Origin, Program
from cpjudge.problems import case_notes
from cpjudge.problems.listing import natural_key
from cpjudge.problems.problem import Problem
from cpjudge.problems.programs import read_program
from cpjudge.problems.yaml_file import read_fields
from cpjudge.text import read_raw_blob, read_text_blob, with_plain_spaces

RAW = ".raw"  # `NAME.raw.in` and its answer are read byte for byte.

_WORDS = r"(?P<input>inputs?|inp|in)|expected[-_]output|expected|exp|answers?|ans|outputs?|out"
# A whole word in a path that marks an input (the group `input`) or an answer.
ROLE_WORD = re.compile(rf"(?<![a-z])(?:{_WORDS})(?![a-z])", re.IGNORECASE)
# No extension, or one such as `.txt`, `.a`, `.in`, `.out2` or `.3`.
_DATA_EXTENSION = re.compile(rf"|\.(?:txt|dat|a|(?:{_WORDS})?\d*)", re.IGNORECASE)
# In a source: the end of "gate.in" or `TASK ".in"`, and the start of "gate.in" or `setIO("gate")`.
_QUOTED_EXTENSION = rb"""(?i)["'`.](inp?|out)["'`]"""
_QUOTED_STEM = rb"""["'`/]([\w\x80-\xff][\w\x80-\xff-]*)["'`.]"""


class Sample(NamedTuple):
    name: str
    input: str  # A path from the folder that was searched, as are the answers.
    answers: tuple[str, ...]  # An `out` comes last, since programs write those too.


def may_be_sample(name: str) -> bool:
    """Whether the file has an extension that inputs and answers have."""
    return bool(_DATA_EXTENSION.fullmatch(os.path.splitext(name)[1]))


def find_samples(names: Iterable[str], any_numbered: bool = False) -> list[Sample]:
    """The samples among these files.

    Without an answer, a file counts if it ends in `.in`, or if a sample that has one differs from
    it only in a number. With `any_numbered`, a name such as `input3.txt` always counts.
    """
    files = {name: os.path.splitext(name) for name in sorted(names) if may_be_sample(name)}
    answers = _answers_by_stem(files)
    paired = {name for given, found in answers.items() if found for name in (given, *found)}
    # The rest are paired by pattern: the path with `*` for each role word. Its last word decides.
    inputs_by_word, answers_by_pattern = [], dict[str, list[str]]()
    for name in files:
        if name not in paired and (words := list(ROLE_WORD.finditer(name))):
            if words[-1]["input"]:
                inputs_by_word.append(name)
            else:
                answers.pop(name, None)  # `out/1.txt` looked like an input, by its number.
                answers_by_pattern.setdefault(ROLE_WORD.sub("*", name), []).append(name)
    for name in inputs_by_word:
        answers[name] = answers_by_pattern.get(ROLE_WORD.sub("*", name), [])
    # These inputs have neither an answer nor `.in`, so they may be other files.
    lone = {name for name, found in answers.items() if not (found or name.lower().endswith(".in"))}
    if any_numbered:
        lone -= {name for name in inputs_by_word if _without_numbers(name) != name}
    answered_patterns = {_without_numbers(name) for name, found in answers.items() if found}
    samples = [
        Sample(re.sub(r"(?i)\.in$|\.txt$", "", name), name, tuple(found))
        for name, found in answers.items()
        if name not in lone or _without_numbers(name) in answered_patterns
    ]
    return sorted(samples, key=lambda sample: natural_key(sample.name))


def _answers_by_stem(parts: dict[str, tuple[str, str]]) -> dict[str, list[str]]:
    """Each `NAME.in` and each file named by a number, with the answers that share its stem."""
    by_stem = {(stem, extension.lower()): name for name, (stem, extension) in parts.items()}
    answers = {}
    for name, (stem, extension) in parts.items():
        is_number = extension in ("", ".txt", ".dat") and os.path.basename(stem).isdigit()
        if extension.lower() == ".in" or (is_number and (stem, ".in") not in by_stem):
            endings = (".ans", ".out") if extension else (".ans", ".a", ".out")
            answers[name] = [by_stem[stem, end] for end in endings if (stem, end) in by_stem]
    return answers


def read_sample(folder: Path, sample: Sample, problem: Problem) -> Case:
    """The sample as a case. One that the judge did not save may be a paste, with odd spaces."""
    path = folder / sample.input
    notes = case_notes.notes_beside(path)

    def read(name: str) -> Blob:
        if sample.name.endswith(RAW):
            return read_raw_blob(f"{folder}/{name}")
        text = read_text_blob(f"{folder}/{name}")
        return text if notes else with_plain_spaces(text, only_if_ascii=True)

    answers = [read(name) for name in sample.answers]
    # The length is tested first, so that a single answer need not be hashed.
    if len(answers) > 1 and len(set(answers)) > 1:
        fault = f"this differs from {sample.answers[-1]}, so the answer is unclear."
        raise ProblemError(f"{fault} Remove one of the two.", folder / sample.answers[0])
    answer = answers[0] if answers else None
    case = problem.new_case(sample.name, read(sample.input), answer, Origin(path))
    # An earlier release kept a disagreement in a file of its own.
    if not (answers or notes) and os.path.isfile(old := case_notes.file_beside(path, "disputed")):
        return case._replace(disputed=case_notes.outputs_in(read_fields(Path(old))))
    return case_notes.with_notes(case, notes)


def with_sample_files(problem: Problem, sources: Iterable[Path]) -> Problem:
    """The problem with `files:`, if a solution or one of `sources` opens files named as a case is.

    The streams still work then, so the name may well be in a comment or behind an `#ifdef`.
    """
    if not problem.may_infer_files or problem.rules.interactor:
        return problem
    answerers = (c.answered_by.path for c in problem.cases if isinstance(c, Case) and c.answered_by)
    programs = []
    for path in dict.fromkeys([*sources, *filter(None, answerers)]):
        with contextlib.suppress(ProblemError):  # Running it will say what is wrong.
            if found := read_program(path, problem.languages):
                programs.append(found[0])
    programs += [solution.program for solution in problem.solutions]
    files = next(filter(None, (_files_named_in(program, problem) for program in programs)), None)
    return problem.with_rules(lambda rules: rules._replace(files=files)) if files else problem


def _files_named_in(program: Program, problem: Problem) -> NamedFiles | None:
    """`gate.in` and `gate.out`, if the program quotes `gate` and a case is named after that."""
    text = b"\n".join(content for _, content in program.files)
    if not (extensions := re.findall(_QUOTED_EXTENSION, text)):
        return None
    given = next((each.decode() for each in extensions if each.lower() != b"out"), "in")
    cases = "\n".join(case.name for case in problem.cases)
    stems = dict.fromkeys(map(os.fsdecode, re.findall(_QUOTED_STEM, text)))
    for stem in sorted(stems, key=len, reverse=True):
        # `gate2`, `gate.in.1` and `tests/gate/1` are named after `gate`, and `gates` is not.
        is_a_case = re.search(rf"(?im)(^|/){re.escape(stem)}(?![a-z])", cases)
        if is_a_case and not (stem.isdigit() or ROLE_WORD.fullmatch(stem)):
            return NamedFiles(f"{stem}.{given}", f"{stem}.{'OUT' if given.isupper() else 'out'}")
    return None


def _without_numbers(name: str) -> str:
    return re.sub(r"\d+", "#", name)
