"""The cases in a folder: YAML files, and pairs of files such as `NAME.in` with `NAME.out`."""

from __future__ import annotations

import heapq
import os
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from cpjudge.errors import ProblemError, Warnings, shown_path
from cpjudge.model import Case, Origin
from cpjudge.problems import case_notes
from cpjudge.problems.generator_calls import call_in
from cpjudge.problems.listing import MAX_CASES, entries_of, files_below, natural_key, too_many_cases
from cpjudge.problems.problem import GeneratorCall, Problem, Recipe
from cpjudge.problems.samples import find_samples, read_sample
from cpjudge.problems.units import parse_integer
from cpjudge.problems.yaml_file import Field, Fields, read_documents

if TYPE_CHECKING:
    from cpjudge.input_spec.shapes import Shape

DOWNLOADS = "test"  # Where `oj download` leaves samples.

_CONTROL = "[\0-\x1f\x7f-\x9f]"
_GENERATOR_KEYS = ("generator", "size", "count", "seed", "shape")
_CASE_KEYS = ("name", "input", "output", *_GENERATOR_KEYS, *case_notes.KEYS)


def holds_cases(folder: Path) -> bool:
    """Whether this is a folder of cases rather than, say, of a project's `Makefile.in`."""
    names = {entry.name.lower() for entry in entries_of(folder)}
    return any(
        # An input must have an answer, or a stem that ends in a digit and has no dot.
        f"{stem}.out" in names or f"{stem}.ans" in names or re.fullmatch(r"[^.]*\d", stem)
        for stem in (name.removesuffix(".in") for name in names if name.endswith(".in"))
    )


def load_cases(folder: Path, problem: Problem, warnings: Warnings) -> tuple[Case | Recipe, ...]:
    """Every case below `folder`. Of `test/`, only the pairs directly inside count.

    `problem` says which generators a case may name.
    """
    downloaded = folder.name == DOWNLOADS
    inside = (entry.name for entry in entries_of(folder) if entry.is_file())
    names = sorted(inside if downloaded else files_below(folder))
    seen: set[tuple[str, str]] = set()  # `1.in` and `1.IN` would be the same case's input.
    for name in names:
        stem, extension = os.path.splitext(name)
        if (stem, extension.lower()) in seen:
            message = "another file's name differs only in case. Rename one."
            raise ProblemError(message, folder / name)
        seen.add((stem, extension.lower()))
    if len(samples := find_samples(names)) > MAX_CASES:
        raise too_many_cases(folder)
    cases: dict[str, Case | Recipe] = {}
    pairs = ((sample.name, read_sample(folder, sample, problem)) for sample in samples)
    written = yaml_cases(folder, () if downloaded else names, problem, warnings)
    # Both kinds come in the natural order of their files' names, and are merged in that order.
    for _, case in heapq.merge(pairs, written, key=lambda entry: natural_key(entry[0])):
        _add(cases, case)
    used = {name for sample in samples for name in (sample.input, *sample.answers)}
    if unread := [name for name in names if name not in used and _looks_like_data(name)]:
        more = f" and {len(unread) - 1} more like it are" if len(unread) > 1 else " is"
        warnings.add(
            f"{shown_path(folder / unread[0])}{more} not used: "
            "cases are NAME.yaml, or NAME.in with NAME.out or NAME.ans."
        )
    return tuple(cases.values())


def yaml_cases(
    folder: Path, names: Iterable[str], problem: Problem, warnings: Warnings
) -> Iterator[tuple[str, Case | Recipe]]:
    """The cases of the YAML files among `names`, each with its file's path less the extension."""
    files = {
        name: name.rpartition(".")[0] for name in names if name.lower().endswith((".yaml", ".yml"))
    }
    uses = Counter(map(os.path.basename, set(files.values())))
    for name in sorted(files, key=lambda name: (natural_key(files[name]), name)):
        stem, short = files[name], os.path.basename(files[name])
        # A case's name has its file's folders only if another file has the same name.
        prefix = short if uses[short] == 1 else stem
        for case in _cases_in(folder / name, prefix, stem, problem, warnings):
            yield stem, case


def _looks_like_data(name: str) -> bool:
    """Whether a file that no case uses seems meant as an input or an answer."""
    extension = name.rpartition(".")[2].lower()
    if extension in ("txt", "dat"):
        # Such as `1.txt`, `input.txt`, `output.txt`, or `a.in.txt` with one extension too many.
        return any(map(str.isdigit, name)) or bool(re.search(r"(?i)put|\.(in|ya?ml)\.", name))
    return extension in ("ans", "out", "input", "output", "inp", "a", "json")


def _add(cases: dict[str, Case | Recipe], case: Case | Recipe) -> None:
    """Add a case under its name. Raises if the name is taken, or there are too many."""
    earlier = cases.setdefault(case.name, case)
    assert case.origin and earlier.origin
    if earlier is not case:
        fault = f"there is already a case called '{case.name}', at {shown_path(*earlier.origin)}."
        raise ProblemError(f"{fault} Rename one.", *case.origin)
    if len(cases) > MAX_CASES:
        raise too_many_cases(*case.origin)


def _cases_in(
    path: Path, prefix: str, stem: str, problem: Problem, warnings: Warnings
) -> Iterator[Case | Recipe]:
    """The cases of one file. Their names start with `prefix`, and their seeds depend on `stem`."""
    from cpjudge.problems.case_text import first_line, typed_text

    entries = (entry for document in read_documents(path) for entry in document.entries())
    for position, entry in enumerate(entries, 1):
        entry = entry._replace(key=entry.node)  # Errors are to name the case's own line.
        fields = _case_fields(entry)
        if re.search(_CONTROL, name := fields.parsed("name", str, str(position))):
            raise fields["name"].error("a case's name is one line of printable text.")
        answer = typed_text(fields["output"]) if "output" in fields else None
        if given := fields.get("input"):
            origin = Origin(path, first_line(given))
            case = problem.new_case(f"{prefix}/{name}", typed_text(given), answer, origin)
            yield case_notes.with_notes(case, fields)
            continue
        call = _call(fields, problem, warnings)
        size = _at_least(0, fields["size"]) if "size" in fields else None
        shape = _shape(fields["shape"], call, size, problem) if "shape" in fields else None
        for label, seed in _seeds(fields, stem, name):
            yield Recipe(f"{prefix}/{label}", call, seed, size, entry.origin, answer, shape)


def _case_fields(entry: Field) -> Fields:
    """The keys of one case in a YAML file, with a hint for each common mistake."""
    if not entry.is_mapping:
        raise entry.error(
            "a case is 'key: value' lines, with a space after each colon:\n"
            "    - input: 1 2\n      output: 3"
        )
    try:
        fields = entry.fields(_CASE_KEYS)
    except ProblemError:
        # For the commonest wrong keys there is a better hint than the general error.
        for name, field in entry.fields().items():
            if name in ("expected", "expected_output", "answer", "stdout", "out"):
                raise field.error(f"unknown key '{name}'. Did you mean 'output'?") from None
            if name in ("cases", "tests"):
                raise field.error(f"remove '{name}:'. The file itself is the list.") from None
        raise
    if "input" in fields:
        for key in _GENERATOR_KEYS:
            if key in fields:
                raise fields[key].error(
                    f"'{key}' is for generated cases, but this one has an 'input'. Remove one."
                )
    elif "generator" not in fields:
        raise entry.error(
            "this case needs an 'input' or a 'generator'. Only a case's first key has a '- '."
        )
    return fields


def _call(fields: Fields, problem: Problem, warnings: Warnings) -> GeneratorCall:
    """The generator's call of a generated case, checked against the case's other keys."""
    field = fields["generator"]
    call = call_in(field, problem, warnings)
    if call.name in problem.strategies:
        raise field.error(
            f"'{call.name}' is a Hypothesis strategy, which only `judge stress` and `judge gen` "
            "can use. Name a program, or remove this case and keep gen's inputs with --save."
        )
    if call.takes("size") and not fields.keys() & {"size", "shape"}:
        raise field.error("a generated case needs a size for its generator. Add 'size: 100'.")
    for key in ("count", "seed"):
        if key in fields and not call.takes("seed"):
            message = f"'{key}' changes no input, since the generator's line has no {{seed}}."
            warnings.add(fields[key].warning(message))
    return call


def _shape(field: Field, call: GeneratorCall, size: int | None, problem: Problem) -> Shape:
    """The case's shape. With no size, the counts that it leaves out are at their greatest."""
    from cpjudge.input_spec.shapes import parse_shape, with_greatest_counts

    if call.program or problem.spec is None:
        raise field.error("only the input spec can draw a shape. Write 'generator: spec'.")
    if field.is_mapping:  # In `{n = 5, a: sorted}`, YAML takes `n = 5` for a key with no value.
        entries = field.fields().items()
        text = ", ".join(key if each.is_empty else f"{key}: {each.text()}" for key, each in entries)
    else:
        text = field.text()
    try:
        shape = parse_shape(problem.spec, text)
    except ValueError as error:
        raise field.error(str(error)) from None
    # A shape gives the size itself if it fixes the spec's size variable, as in `n = 5`.
    has_size = size is not None or dict(shape).get(problem.spec.size or "", "").startswith("=")
    return shape if has_size else with_greatest_counts(problem.spec, shape)


def _seeds(fields: Fields, stem: str, name: str) -> list[tuple[str, int]]:
    """The name and the seed of each input that a generated case stands for."""
    labels = [name]
    if "count" in fields:
        count = _at_least(1, fields["count"])
        if count > MAX_CASES:
            raise too_many_cases(*fields["count"].origin)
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
