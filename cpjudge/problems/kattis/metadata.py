"""problem.yaml, and the files beside it that give a time limit."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from cpjudge.errors import ProblemError, Warnings, did_you_mean
from cpjudge.model import Limits
from cpjudge.problems.settings import MOST_PASSES
from cpjudge.problems.units import parse_integer, parse_mib, parse_number, parse_seconds
from cpjudge.problems.yaml_file import Field, read_fields
from cpjudge.text import read_text_blob

_LEGACY = ("legacy", "legacy-icpc")
_CURRENT = ("2025-09", "2025-09-draft", "2023-07", "2023-07-draft", "draft")
_TYPES = ("pass-fail", "scoring", "interactive", "multi-pass", "submit-answer")
_VALIDATION = ("default", "custom", "interactive", "score", "scoring", "multi-pass")

_KEYS = ("problem_format_version", "type", "limits", "validation", "validator_flags", "constants")
_OTHER_KEYS = (
    *("name", "uuid", "version", "author", "credits", "source", "source_url", "license"),
    *("rights_owner", "embargo_until", "keywords", "languages", "allow_file_writing"),
    *("grading", "scoring"),
)
_LIMITS = (
    *("time_limit", "time_resolution", "time_multiplier", "time_multipliers", "memory", "output"),
    *("validation_time", "validation_memory", "validation_passes"),
)
_OTHER_LIMITS = (
    *("time_safety_margin", "code", "compilation_time", "compilation_memory"),
    "validation_output",
)
_OLD_GROUP_KEYS = {"accept_score", "reject_score", "range", "on_reject"}
VALIDATION_TIME_S = 60.0


class Metadata(NamedTuple):
    name: str  # Empty if the package gives none.
    legacy: bool
    custom: bool  # Whether it asks for its own output validator.
    interactive: bool
    validator_flags: Field | None
    limits: Limits
    has_time_limit: bool
    time_factor: float
    time_resolution_s: float
    validation_time_s: float
    validation_memory_mib: float | None
    constants: dict[bytes, bytes]  # By `name` and by `name.variant`.
    passes: int
    is_scored: bool
    has_score_files: bool  # A legacy validator gives each accepted case its score.
    lower_is_better: bool
    grading: dict[str, Field]  # Settings that old packages give here for all their groups.


def read_metadata(folder: Path, warnings: Warnings) -> Metadata:
    path = folder / "problem.yaml"
    fields = read_fields(path) if os.path.lexists(path) else {}
    fields = checked(fields, _KEYS, _OTHER_KEYS, warnings)
    version = fields.get("problem_format_version")
    legacy = version is None or version.choice(_LEGACY + _CURRENT) in _LEGACY
    traits = _traits(fields, "type", _TYPES) | _traits(fields, "validation", _VALIDATION)
    is_scored = bool(traits & {"scoring", "score"})
    section = fields.get("grading") or fields.get("scoring")
    grading = section.fields() if section and is_scored else {}
    objective = grading["objective"].choice(("max", "min")) if "objective" in grading else "max"
    limits = fields["limits"].fields() if "limits" in fields else {}
    limits = checked(limits, _LIMITS, _OTHER_LIMITS, warnings)

    def limit(key: str, parse: Callable[[str], float]) -> float | None:
        return limits[key].parsed(parse) if key in limits else None

    time_s = limit("time_limit", parse_seconds) or _beside(folder)
    return Metadata(
        name=_name(fields["name"]) if "name" in fields else "",
        legacy=legacy,
        custom=bool(traits & {"custom", "interactive", "multi-pass"}),
        interactive="interactive" in traits,
        validator_flags=fields.get("validator_flags"),
        limits=Limits(
            time_s or Limits().time_s,
            limit("memory", parse_mib) or 2048.0,
            limit("output", parse_mib) or 8.0,
        ),
        has_time_limit=time_s is not None,
        time_factor=_time_factor(limits, legacy),
        time_resolution_s=limit("time_resolution", parse_seconds) or 1.0,
        validation_time_s=limit("validation_time", parse_seconds) or VALIDATION_TIME_S,
        validation_memory_mib=limit("validation_memory", parse_mib),
        constants=_constants(fields["constants"]) if "constants" in fields else {},
        passes=_passes(limits.get("validation_passes")) if "multi-pass" in traits else 1,
        is_scored=is_scored,
        has_score_files=bool(_traits(fields, "validation", _VALIDATION) & {"score", "scoring"}),
        lower_is_better=objective == "min",
        grading={key: grading[key] for key in grading.keys() & _OLD_GROUP_KEYS},
    )


def _passes(field: Field | None) -> int:
    if field and not 2 <= field.parsed(parse_integer) <= MOST_PASSES:
        raise field.error(f"'validation_passes' must be from 2 to {MOST_PASSES}.")
    return field.parsed(parse_integer) if field else 2


def checked(
    fields: dict[str, Field], used: tuple[str, ...], others: tuple[str, ...], warnings: Warnings
) -> dict[str, Field]:
    """The fields that have a value. A misspelling of a key that decides verdicts is an error.

    Other unknown keys get a warning only, since packages in the wild have many.
    """
    for name, field in fields.items():
        if name not in used and name not in others:
            hint = did_you_mean(name, [*used, *others])
            if any(f"'{key}'" in hint and abs(len(key) - len(name)) <= 2 for key in used):
                raise field.error(f"unknown key '{name}'.{hint}")
            warnings.add(field.warning(f"unknown key '{name}' is ignored.{hint}"))
    return {name: field for name, field in fields.items() if not _is_null(field)}


def _is_null(field: Field) -> bool:
    return field.is_empty or field.node.value in ("null", "~")


def _traits(fields: dict[str, Field], key: str, known: tuple[str, ...]) -> set[str]:
    if key not in fields:
        return set()
    field = fields[key]
    if field.is_mapping:  # Early drafts wrote `validation: {interactive: true}`.
        words = [name for name, value in field.fields().items() if value.flag()]
    else:
        words = [word for item in field.items() for word in item.text().split()]
    for word in words:
        if word not in known:
            hint = did_you_mean(word, list(known)) or f" It may be {', '.join(known)}."
            raise field.error(f"'{word}' is not a {key} of the package format.{hint}")
        if word == "submit-answer":
            raise field.error(f"{word} problems are not supported, so this one cannot be judged.")
    return set(words)


def _name(field: Field) -> str:
    if field.is_mapping and (names := field.fields()):
        field = names.get("en") or next(iter(names.values()))
    return " ".join(field.text().split())


def _time_factor(limits: dict[str, Field], legacy: bool) -> float:
    factors = (
        limits["time_multipliers"].fields(("ac_to_time_limit", "time_limit_to_tle"))
        if "time_multipliers" in limits
        else {}
    )
    field = factors.get("ac_to_time_limit") or limits.get("time_multiplier")
    if field is None:
        return 5.0 if legacy else 2.0
    if not 1 <= (factor := field.parsed(parse_number)) <= 1000:
        raise field.error(f"'{field.name}' must be from 1 to 1000.")
    return factor


def _beside(folder: Path) -> float | None:
    """The time limit as DOMjudge and BAPCtools keep it."""
    for name, pattern in {
        "domjudge-problem.ini": r"""^[ \t]*timelimit[ \t]*=[ \t"']*([^"';#\n]*)""",
        ".timelimit": r"(\S.*)",
    }.items():
        if (path := folder / name).is_file():
            text = read_text_blob(path).slice(0, 1 << 16).decode(errors="replace")
            if found := re.search(pattern, text, re.MULTILINE):
                try:
                    return parse_seconds(found[1])
                except ValueError as error:
                    line = text.count("\n", 0, found.start()) + 1
                    raise ProblemError(str(error), path, line) from None
    return None


def _constants(section: Field) -> dict[bytes, bytes]:
    constants: dict[str, str] = {}
    for name, field in section.fields().items():
        variants = field.fields() if field.is_mapping else {"value": field}
        if "value" not in variants:
            raise field.error(f"the constant '{name}' needs a 'value'.")
        for variant, value in variants.items():
            constants[f"{name}.{variant}"] = _constant(value)
        constants[name] = constants[f"{name}.value"]
    return {name.encode(): value.encode() for name, value in constants.items()}


def _constant(field: Field) -> str:
    """A number in a spelling that only YAML knows, such as 1_000, becomes plain digits."""
    text = field.text() if field.node.value else ""
    if getattr(field.node, "style", None) is None:  # It has no quotes.
        with contextlib.suppress(ValueError):
            return str(int(text, 0))
        if re.fullmatch(r"[-+]?\d[\d_]*(\.[\d_]*)?([eE][-+]?\d+)?", text):
            return text.replace("_", "")
    return text
