"""`data/`: the cases, and the settings that each takes from its groups."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from cpjudge.blob import Blob
from cpjudge.errors import ProblemError
from cpjudge.model import Case, Origin, Referee, Rules
from cpjudge.problems.kattis.metadata import checked
from cpjudge.problems.kattis.programs import Package, is_valid_path, warn_of_name, with_constants
from cpjudge.problems.kattis.validators import (
    arguments_in,
    input_validators,
    output_validator,
    rules_of,
    validators_of,
)
from cpjudge.problems.listing import MAX_CASES, files_below, too_many_cases
from cpjudge.problems.text import is_binary, read_raw_blob, read_text_blob
from cpjudge.problems.yaml_file import Field, read_fields

# Packages of either version turn up with the other's names, so both are read.
_GROUP_FILES = ("testdata.yaml", "test_group.yaml")
_KEYS = {
    "output_validator_flags": "output",
    "output_validator_args": "output",
    "input_validator_flags": "input",
    "input_validator_args": "input",
    "args": "args",
}
_OTHER_KEYS = (
    *("on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range", "scoring"),
    *("max_score", "score_aggregation", "require_pass", "full_feedback", "hint", "description"),
    *("static_validation_score", "static_validator_args"),
    *("input_visualizer_args", "output_visualizer_args"),
)


class Data(NamedTuple):
    cases: tuple[Case, ...]
    rules: Rules  # Those of `secret`, which serve for an input that is in no group.
    validators: tuple[Referee, ...]


def read_data(package: Package) -> Data:
    data = package.folder / "data"
    names = _file_names(package, data)
    checker, validators = output_validator(package), input_validators(package)
    groups: dict[Path, dict[str, Field]] = {package.folder: {}}

    def settings_of(folder: Path) -> dict[str, Field]:
        if folder not in groups:
            groups[folder] = dict(settings_of(folder.parent))
            for path in (folder / name for name in _GROUP_FILES):
                if os.path.lexists(path):
                    groups[folder] |= _settings(package, path, constants=True)
        return groups[folder]

    def judged(case: Case, settings: dict[str, Field]) -> Case:
        args = arguments_in(settings["args"]) if "args" in settings else ()
        return case._replace(
            rules=rules_of(package, checker, settings.get("output")),
            validators=validators_of(validators, settings.get("input"), args),
            args=args,
        )

    stems = sorted(
        (name[:-3] for name in names if name.endswith(".in")), key=lambda stem: stem.split("/")
    )
    if len(stems) > MAX_CASES:
        raise too_many_cases(data)
    cases: list[Case] = []
    for stem in stems:
        path = data / f"{stem}.in"
        settings = settings_of(path.parent)
        if f"{stem}.yaml" in names and not package.metadata.legacy:
            settings = settings | _settings(package, data / f"{stem}.yaml", constants=False)
        answer = _answer(package, data / f"{stem}.ans", custom=checker is not None)
        cases.append(judged(Case(stem, read_text_blob(path), answer, Origin(path)), settings))
    if strays := sorted({name[:-4] for name in names if name.endswith(".ans")} - set(stems)):
        package.warnings.append(f"data/{strays[0]}.ans is not used: it has no .in file.")
    secret = settings_of(data / "secret")
    # Where only groups give arguments, an input validator cannot be run without a group.
    if "input" not in secret and any("input" in settings for settings in groups.values()):
        validators = []
    return Data(
        cases=tuple(cases),
        rules=rules_of(package, checker, secret.get("output")),
        validators=validators_of(validators, secret.get("input"), ()),
    )


def _file_names(package: Package, data: Path) -> set[str]:
    names: set[str] = set()
    for name in (
        f"{top}/{name}" for top in ("sample", "secret") for name in files_below(data / top)
    ):
        if not is_valid_path(name):
            if name.endswith(".in"):
                warn_of_name(package, data / name)
        elif ".files/" in name and not package.metadata.legacy:
            raise ProblemError(
                "cases that give the solution files are not supported, so this cannot be judged.",
                data / (name.partition(".files/")[0] + ".files"),
            )
        else:
            names.add(name)
    return names


def _settings(package: Package, path: Path, constants: bool) -> dict[str, Field]:
    fields = read_fields(
        path, rewrite=lambda text: with_constants(package, text, path) if constants else text
    )
    fields = checked(fields, tuple(_KEYS), _OTHER_KEYS, package.warnings)
    if "grading" in fields and fields["grading"].node.value == "custom":
        package.warnings.append("custom graders are not run: each case gets its own verdict.")
    return {_KEYS[key]: field for key, field in fields.items() if key in _KEYS}


def _answer(package: Package, path: Path, custom: bool) -> Blob:
    if not os.path.lexists(path):
        if package.metadata.interactive:
            return Blob()
        raise ProblemError("this answer is missing. Every .in of a package needs its .ans.", path)
    # For a package's own validator, the answer may be data of any kind.
    if custom and is_binary(raw := read_raw_blob(path)):
        return raw
    return read_text_blob(path)
