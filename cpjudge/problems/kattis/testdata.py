"""`data/`: the cases, and the settings that each takes from its groups."""

from __future__ import annotations

import itertools
import os
import posixpath
from dataclasses import replace
from pathlib import Path

from cpjudge.blob import CHUNK_BYTES, Blob
from cpjudge.errors import ProblemError
from cpjudge.model import Case, Origin, Rules
from cpjudge.problems.kattis.groups import (
    CURRENT_KEYS,
    LEGACY_KEYS,
    ScoreFiles,
    inherited,
    read_groups,
)
from cpjudge.problems.kattis.metadata import checked
from cpjudge.problems.kattis.programs import KattisPackage, is_valid_path
from cpjudge.problems.kattis.validators import Validators, arguments_in, is_checktestdata
from cpjudge.problems.listing import MAX_CASES, files_below, too_many_cases
from cpjudge.problems.problem import Problem
from cpjudge.problems.yaml_file import Fields, read_fields
from cpjudge.text import encoding_of, is_binary, read_raw_blob, read_text_blob

# Packages of either version turn up with the other's names, so both are read.
_GROUP_FILES = ("testdata.yaml", "test_group.yaml")
# Our one name for each key.
_KEYS = {
    "output_validator_flags": "output",
    "output_validator_args": "output",
    "input_validator_flags": "input",
    "input_validator_args": "input",
    "args": "args",
    "on_reject": "on_reject",
}
_SCORE_KEYS = (*LEGACY_KEYS, *CURRENT_KEYS, "scoring")
_OTHER_KEYS = (
    *(*_SCORE_KEYS, "full_feedback", "hint", "description", "static_validator_args"),
    *("input_visualizer_args", "output_visualizer_args"),
)


def with_data(problem: Problem, package: KattisPackage) -> tuple[Problem, bool]:
    """The problem with its cases, and whether judging a submission ends at its first failure.

    The problem's own rules become those of `secret`, and serve for an input that is in no group.
    """
    data = package.folder / "data"
    names = _file_names(package, data)
    stems = [name.removesuffix(".in") for name in names if name.endswith(".in")]
    stems.sort(key=lambda stem: stem.split("/"))
    if len(stems) > MAX_CASES:
        raise too_many_cases(data)
    validators, settings = Validators(package), _folder_settings(package, stems)
    is_scored = package.metadata.is_scored and stems
    groups, score_files = read_groups(package, stems, settings) if is_scored else ([], {})
    # "" is `data/` itself, whose settings every case inherits.
    settings[""] = Fields(_before_generating(package, stems) | settings.get("", {}))
    cases = []
    for stem in stems:
        fields = inherited(settings, posixpath.dirname(stem))
        if f"{stem}.yaml" in names and not package.metadata.legacy:
            fields |= _used(package, read_fields(data / f"{stem}.yaml"))
        args = arguments_in(fields["args"]) if "args" in fields else ()
        rules = validators.rules(fields.get("output"), score_files.get(stem, ScoreFiles()))
        origin = Origin(data / f"{stem}.in")
        given, answer = _read_pair(package, origin.path, data / f"{stem}.ans", rules)
        checks = validators.for_input(fields.get("input"), args)
        cases.append(Case(stem, given, answer, origin, rules=rules, validators=checks, args=args))
    answered = {name.removesuffix(".ans") for name in names if name.endswith(".ans")}
    if unused := answered - set(stems):
        package.warnings.add(f"data/{min(unused)}.ans is not used: it has no .in file.")
    secret = inherited(settings, "secret")
    checks = validators.for_input(secret.get("input"), case_args=())
    # Where only groups give arguments, an input validator cannot be run without a group.
    if "input" not in secret and any("input" in own for own in settings.values()):
        checks = tuple(each for each in checks if is_checktestdata(each.program))
    rules = validators.rules(secret.get("output"), ScoreFiles())
    problem = replace(
        problem, cases=tuple(cases), groups=tuple(groups), rules=rules, validators=checks
    )
    on_reject = {own["on_reject"].text() for own in settings.values() if "on_reject" in own}
    first_failure_decides = package.metadata.legacy and "continue" not in on_reject
    return problem, first_failure_decides


def _file_names(package: KattisPackage, data: Path) -> set[str]:
    """The paths from `data` of the files in `sample` and `secret` that the format allows."""
    names = [f"{top}/{name}" for top in ("sample", "secret") for name in files_below(data / top)]
    valid = set(filter(is_valid_path, names))
    for name in names:
        if name not in valid and name.endswith(".in"):
            package.warn_of_name(data / name)
        if name in valid and ".files/" in name and not package.metadata.legacy:
            raise ProblemError(
                "cases that give the solution files are not supported, so this cannot be judged.",
                data / (name.partition(".files/")[0] + ".files"),
            )
    return valid


def _folder_settings(package: KattisPackage, stems: list[str]) -> dict[str, Fields]:
    """What each folder's own file says, for those above a case and for `secret`."""
    folders = {"secret", *map(posixpath.dirname, stems)}
    # The last of a path's parents is ".", which is called "" here.
    folders |= {"", *(str(above) for folder in folders for above in Path(folder).parents[:-1])}
    settings: dict[str, Fields] = {}
    for folder, name in itertools.product(sorted(folders), _GROUP_FILES):
        if os.path.lexists(path := package.folder / "data" / folder / name):
            fields = _used(package, _read_with_constants(package, path))
            settings.setdefault(folder, Fields()).update(fields)
    return settings


def _before_generating(package: KattisPackage, stems: list[str]) -> Fields:
    """The settings for all cases, in a BAPCtools source whose `data/` is yet to be written."""
    script = package.folder / "generators" / "generators.yaml"
    if not script.is_file() or any(stem.startswith("secret/") for stem in stems):
        return Fields()
    package.warnings.add(
        "the cases of generators/generators.yaml are not in data/secret, so they are not judged. "
        "Make them with BAPCtools: bt generate"
    )
    fields = _read_with_constants(package, script)
    given = next((fields[name].fields() for name in _GROUP_FILES if name in fields), Fields())
    return _used(package, given)


def _read_with_constants(package: KattisPackage, path: Path) -> Fields:
    return read_fields(path, rewrite=lambda text: package.with_constants(text, path))


def _used(package: KattisPackage, fields: Fields) -> Fields:
    """The fields that matter to us, under our own names."""
    used = _KEYS | {key: key for key in _SCORE_KEYS if package.metadata.is_scored}
    fields = checked(fields, used, _OTHER_KEYS, package.warnings)
    if "grading" not in used and "grading" in fields and fields["grading"].node.value == "custom":
        package.warnings.add("custom graders are not run, since this is no scoring problem.")
    return Fields({used[key]: field for key, field in fields.items() if key in used})


def _read_pair(package: KattisPackage, given: Path, answer: Path, rules: Rules) -> list[Blob]:
    """The input and the answer, byte for byte, unless they are text that Windows has changed."""
    if not (has_answer := os.path.lexists(answer)) and not package.metadata.interactive:
        raise ProblemError("this answer is missing. Every .in of a package needs its .ans.", answer)
    blobs = [read_raw_blob(given), read_raw_blob(answer) if has_answer else Blob()]
    if rules.comparison.mode == "spacing":  # Whitespace is compared, so no line end may change.
        return blobs
    starts = [blob.slice(0, CHUNK_BYTES) for blob in blobs]
    # A checkout on Windows puts CRLF in both files. In just one of them, it is part of the data.
    both_have_crlf = all(b"\r\n" in start for start in starts if b"\n" in start)
    for at, path in enumerate((given, answer)):
        has_crlf = both_have_crlf and b"\r\n" in starts[at]
        if (has_crlf or encoding_of(starts[at]) != "utf-8") and not is_binary(blobs[at]):
            blobs[at] = read_text_blob(path)
    return blobs
