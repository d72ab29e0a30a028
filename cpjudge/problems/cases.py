"""The cases in a folder: YAML files, and `NAME.in` with `NAME.out` or `NAME.ans`."""

from __future__ import annotations

import os
import re
import zlib
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import ProblemError, did_you_mean, shown_path
from cpjudge.model import Case, Origin, Recipe
from cpjudge.problems.layout import DOWNLOADS
from cpjudge.problems.listing import (
    MAX_CASES,
    entries_of,
    files_below,
    natural_key,
    too_many_cases,
)
from cpjudge.problems.text import read_raw_blob, read_text_blob
from cpjudge.problems.units import parse_integer
from cpjudge.problems.yaml_file import Field, read_documents
from cpjudge.problems.yaml_text import first_line, typed_bytes

RAW = ".raw"  # `NAME.raw.in` and its answer are read byte for byte.

_YAML = ("yaml", "yml")
_ANSWERS = ("ans", "out")
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f]")
_CASE_KEYS = ("name", "input", "output", "generator", "size", "count", "seed")


class Makers(NamedTuple):
    """The names that a case's `generator` may, and may not, refer to."""

    generators: Collection[str] = ()
    strategies: Collection[str] = ()
    has_spec: bool = False


def load_cases(folder: Path, makers: Makers, warnings: list[str]) -> tuple[Case | Recipe, ...]:
    """Every case below `folder`. Of `test/`, only the `.in` files directly inside count."""
    downloaded = folder.name == DOWNLOADS
    names = (
        [e.name for e in entries_of(folder) if e.is_file()] if downloaded else files_below(folder)
    )
    groups: dict[str, dict[str, str]] = {}
    for name in sorted(names):
        stem, _, extension = name.rpartition(".")
        files = groups.setdefault(stem or name, {})
        if files.setdefault(extension.lower(), name) != name:
            raise ProblemError(
                "another file's name differs only in case. Rename one.", folder / name
            )
    if sum("in" in files for files in groups.values()) > MAX_CASES:
        raise too_many_cases(folder)
    stems = Counter(os.path.basename(stem) for stem in groups if groups[stem].keys() & _YAML)
    cases: dict[str, Case | Recipe] = {}
    unread: list[str] = []
    for stem in sorted(groups, key=natural_key):
        files = groups[stem]
        if "in" in files:
            _add(cases, _pair(folder, stem, files))
        else:
            unread += [name for kind, name in files.items() if _looks_like_data(kind, name)]
        for name in (files[kind] for kind in _YAML if kind in files and not downloaded):
            short = os.path.basename(stem)
            for case in _yaml_cases(
                folder / name, short if stems[short] == 1 else stem, stem, makers
            ):
                _add(cases, case)
    if unread:
        more = f" and {len(unread) - 1} more like it are" if unread[1:] else " is"
        warnings.append(
            f"{shown_path(folder / unread[0])}{more} not used: "
            "cases are NAME.yaml, or NAME.in with NAME.out or NAME.ans."
        )
    return tuple(cases.values())


def _looks_like_data(extension: str, name: str) -> bool:
    if extension in ("txt", "dat"):
        return any(map(str.isdigit, name)) or bool(re.search(r"(?i)put|\.(in|ya?ml)\.", name))
    return extension in (*_ANSWERS, "input", "output", "inp", "a", "json")


def _add(cases: dict[str, Case | Recipe], case: Case | Recipe) -> None:
    earlier = cases.setdefault(case.name, case)
    assert case.origin and earlier.origin
    if earlier is not case:
        path, line = earlier.origin
        place = shown_path(path) + (f":{line}" if line else "")
        raise ProblemError(
            f"there is already a case called '{case.name}', at {place}. Rename one.", *case.origin
        )
    if len(cases) > MAX_CASES:
        raise too_many_cases(*case.origin)


def _pair(folder: Path, stem: str, files: dict[str, str]) -> Case:
    read = read_raw_blob if stem.endswith(RAW) else read_text_blob
    answers = [read(f"{folder}/{files[kind]}") for kind in _ANSWERS if kind in files]
    if len(answers) == 2 and answers[0] != answers[1]:
        raise ProblemError(
            f"this differs from {files['out']}, so the answer is unclear. Remove one of the two.",
            folder / files["ans"],
        )
    given = read(f"{folder}/{files['in']}")
    return Case(stem, given, answers[0] if answers else None, Origin(folder / files["in"]))


def _yaml_cases(path: Path, prefix: str, stem: str, makers: Makers) -> Iterator[Case | Recipe]:
    position = 0
    for document in read_documents(path):
        for item in document.items():
            position += 1
            entry = Field(item.file, item.node, item.node)
            fields = _case_fields(entry)
            name = fields["name"].text() if "name" in fields else str(position)
            if _CONTROL.search(name):
                raise fields["name"].error("a case's name is one line of printable text.")
            answer = Blob(typed_bytes(fields["output"])) if "output" in fields else None
            if "input" in fields:
                text = fields["input"]
                origin = Origin(path, first_line(text))
                yield Case(f"{prefix}/{name}", Blob(typed_bytes(text)), answer, origin)
                continue
            generator = _generator(fields["generator"], makers)
            size = _at_least(0, fields["size"])
            origin = Origin(path, entry.line)
            for label, seed in _seeds(fields, stem, name):
                yield Recipe(f"{prefix}/{label}", generator, seed, size, origin, answer)


def _case_fields(entry: Field) -> dict[str, Field]:
    if not entry.is_mapping:
        raise entry.error(
            "a case is 'key: value' lines, with a space after each colon:\n"
            "    - input: 1 2\n      output: 3"
        )
    try:
        fields = entry.fields(_CASE_KEYS)
    except ProblemError:
        for name, field in entry.fields().items():
            if name in ("expected", "expected_output", "answer", "stdout", "out"):
                raise field.error(f"unknown key '{name}'. Did you mean 'output'?") from None
            if name in ("cases", "tests"):
                raise field.error(f"remove '{name}:'. The file itself is the list.") from None
        raise
    if "input" in fields:
        for key in ("generator", "size", "count", "seed"):
            if key in fields:
                raise fields[key].error(
                    f"'{key}' is for generated cases, but this one has an 'input'. Remove one."
                )
    elif "generator" not in fields:
        raise entry.error(
            "this case needs an 'input' or a 'generator'. Only a case's first key has a '- '."
        )
    elif "size" not in fields:
        raise entry.error("a generated case needs a size for its generator. Add 'size: 100'.")
    return fields


def _generator(field: Field, makers: Makers) -> str:
    name = field.text()
    if name == "spec" and not makers.has_spec:
        raise field.error("'generator: spec' needs an input spec. Add 'input:' to judge.yaml.")
    if name == "spec" or name in makers.generators:
        return name
    choices = [*makers.generators, *["spec"] * makers.has_spec]
    known = f" The generators are {', '.join(choices)}." if choices else ""
    if name.removesuffix(".py").removesuffix(".strategy") in makers.strategies:
        raise field.error(
            f"'{name}' is a Hypothesis strategy, which only `judge stress` and `judge gen` can "
            f"use. Save its inputs with `judge gen --save`, or name a program.{known}"
        )
    if (bare := Path(name).stem) in makers.generators:
        return bare
    hint = did_you_mean(name, choices) or known or " Add a program that prints an input there."
    raise field.error(f"there is no generator '{name}' in generators/.{hint}")


def _seeds(fields: dict[str, Field], stem: str, name: str) -> list[tuple[str, int]]:
    labels = [name]
    if "count" in fields:
        count = _at_least(1, fields["count"])
        if count > MAX_CASES:
            raise too_many_cases(fields["count"].file.path, fields["count"].line)
        labels = [f"{name}-{number}" for number in range(1, count + 1)]
    if "seed" in fields:
        first = _at_least(0, fields["seed"])
        return [(label, first + offset) for offset, label in enumerate(labels)]
    # 31 bits, so that a generator in any language can read the seed as an int.
    return [(label, zlib.crc32(os.fsencode(f"{stem}/{label}")) >> 1) for label in labels]


def _at_least(least: int, field: Field) -> int:
    if (number := field.parsed(parse_integer)) < least:
        raise field.error(f"'{field.name}' must be at least {least}, not {number}.")
    return number
