"""judge.yaml."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from cpjudge.errors import ProblemError, did_you_mean, shown_path
from cpjudge.execution.languages import built_in_languages
from cpjudge.model import Comparison, Language, Limits, Referee, Rules
from cpjudge.problems.layout import SETTINGS_FILES
from cpjudge.problems.listing import entries_of
from cpjudge.problems.programs import require_program
from cpjudge.problems.units import parse_mib, parse_number, parse_seconds
from cpjudge.problems.yaml_file import Field, read_fields

if TYPE_CHECKING:
    from cpjudge.spec import Spec

_COMPARISON_KEYS = ("compare", "tolerance", "ignore_case")
_KEYS = (
    *("name", "limits", *_COMPARISON_KEYS, "checker", "interactor", "validator"),
    *("input", "size", "require", "sandbox", "languages"),
)
_LIMITS = {
    "time": ("time_s", parse_seconds),
    "memory": ("memory_mib", parse_mib),
    "output": ("output_mib", parse_mib),
}
_SUSPICIOUS_SECONDS = 250


class Settings(NamedTuple):
    name: str
    limits: Limits
    rules: Rules
    languages: tuple[Language, ...]
    spec: Spec | None
    validators: tuple[Referee, ...]
    sandbox: bool  # Only ever asks for the sandbox: False does not overrule `--sandbox`.


def load_settings(root: Path, python: str, warnings: list[str]) -> Settings:
    fields = read_settings_file(root, warnings, _KEYS)
    languages = built_in_languages(python)
    if "languages" in fields:
        from cpjudge.problems.custom_languages import customised

        languages = customised(fields["languages"], languages, root)
    checker, interactor = (
        _referee(fields[key], root, languages) if key in fields else None
        for key in ("checker", "interactor")
    )
    if checker or interactor:
        warnings += [
            str(
                field.error(
                    f"'{key}' is not used: the {'checker' if checker else 'interactor'} decides."
                )
            )
            for key, field in fields.items()
            if key in _COMPARISON_KEYS
        ]
    validators = fields["validator"].items() if "validator" in fields else []
    name = fields.get("name")
    return Settings(
        name=" ".join(name.text().split()) if name and not name.is_empty else root.name,
        limits=changed_limits(Limits(), fields["limits"], warnings)
        if "limits" in fields
        else Limits(),
        rules=Rules(_comparison(fields), checker, interactor),
        languages=languages,
        spec=_spec(fields),
        validators=tuple(_referee(field, root, languages) for field in validators),
        sandbox="sandbox" in fields and fields["sandbox"].flag(),
    )


def read_settings_file(root: Path, warnings: list[str], keys: tuple[str, ...]) -> dict[str, Field]:
    paths = [root / name for name in SETTINGS_FILES if os.path.lexists(root / name)]
    if len(paths) > 1:
        raise ProblemError("there is a judge.yaml too. Keep one of the two.", paths[1])
    if not paths:
        warnings += [
            f"{shown_path(root / entry.name)} is not read. Rename it to judge.yaml."
            for entry in entries_of(root)
            if entry.name.lower().removesuffix(".txt") in SETTINGS_FILES
        ]
        return {}
    try:
        return read_fields(paths[0], keys)
    except ProblemError:
        for name, field in read_fields(paths[0]).items():
            if (limit := name.lower().removesuffix("limit").rstrip("_- ")) in _LIMITS:
                message = f"unknown key '{name}'. Write '{limit}:', indented below 'limits:'."
                raise field.error(message) from None
        raise


def changed_limits(defaults: Limits, section: Field, warnings: list[str]) -> Limits:
    fields = section.fields(_LIMITS)
    limits = defaults._replace(
        **{_LIMITS[key][0]: fields[key].parsed(_LIMITS[key][1]) for key in fields}
    )
    typed = fields["time"].text() if "time" in fields else ""
    if typed.isdigit() and limits.time_s >= _SUSPICIOUS_SECONDS:
        message = f"the time limit is {typed} seconds. Write {typed}ms or {typed}s to be clear."
        warnings.append(str(fields["time"].error(message)))
    return limits


def _comparison(fields: dict[str, Field]) -> Comparison:
    mode = (
        fields["compare"].choice(("tokens", "lines", "exact")) if "compare" in fields else "tokens"
    )
    tolerance = fields["tolerance"].parsed(parse_number) if "tolerance" in fields else None
    ignore_case = "ignore_case" in fields and fields["ignore_case"].flag()
    if mode == "exact" and tolerance is not None:
        raise fields["tolerance"].error(
            "'compare: exact' allows no tolerance. Remove one, or compare by tokens or lines."
        )
    return Comparison(cast(Any, mode), tolerance, tolerance, ignore_case)


def _referee(field: Field, root: Path, languages: tuple[Language, ...]) -> Referee:
    options = (
        field.fields(("program", "protocol", "args")) if field.is_mapping else {"program": field}
    )
    if "program" not in options:
        raise field.error(f"'{field.name}' needs 'program: FILE'.")
    name = options["program"].text()
    path = Path(os.path.abspath(root / name))
    if not os.path.exists(path):
        hint = did_you_mean(path.name, [entry.name for entry in entries_of(path.parent)])
        hint = hint or " Give its path from the problem's folder."
        raise options["program"].error(f"there is no {field.name} '{name}'.{hint}")
    protocol = (
        options["protocol"].choice(("testlib", "kattis")) if "protocol" in options else "testlib"
    )
    args = options["args"].words() if "args" in options else ()
    return Referee(require_program(path, languages)[0], cast(Any, protocol), args)


def _spec(fields: dict[str, Field]) -> Spec | None:
    if "input" not in fields:
        for key in ("size", "require"):
            if key in fields:
                raise fields[key].error(f"'{key}' refers to the input spec. Add 'input:' too.")
        return None
    from cpjudge.spec import parse_spec

    require, size = (fields[key].node if key in fields else None for key in ("require", "size"))
    return parse_spec(fields["input"].file.path, fields["input"].node, require, size)
