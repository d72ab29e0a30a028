"""problem.yaml, and the files beside it that give a time limit."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import NamedTuple

from cpjudge.errors import ProblemError, did_you_mean
from cpjudge.model import Limits
from cpjudge.problems.text import read_text_blob
from cpjudge.problems.units import parse_mib, parse_number, parse_seconds
from cpjudge.problems.yaml_file import Field, read_fields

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
    "time_limit",
    "time_resolution",
    "time_multiplier",
    "time_multipliers",
    "memory",
    "output",
)
_OTHER_LIMITS = (
    *("time_safety_margin", "code", "compilation_time", "compilation_memory", "validation_time"),
    *("validation_memory", "validation_output", "validation_passes"),
)
_DEFAULT_LIMITS = Limits(memory_mib=2048.0, output_mib=8.0)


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
    constants: dict[bytes, bytes]  # By `name` and by `name.variant`.


def read_metadata(folder: Path, warnings: list[str]) -> Metadata:
    path = folder / "problem.yaml"
    fields = read_fields(path) if os.path.lexists(path) else {}
    fields = checked(fields, _KEYS, _OTHER_KEYS, warnings)
    version = fields.get("problem_format_version")
    legacy = version is None or version.choice(_LEGACY + _CURRENT) in _LEGACY
    traits = _traits(fields, "type", _TYPES) | _traits(fields, "validation", _VALIDATION)
    if traits & {"scoring", "score"}:
        warnings.append(
            "this is a scoring problem. Scores are not computed: each case gets a verdict only."
        )
    limits = fields["limits"].fields() if "limits" in fields else {}
    limits = checked(limits, _LIMITS, _OTHER_LIMITS, warnings)
    time_s = (
        limits["time_limit"].parsed(parse_seconds) if "time_limit" in limits else _beside(folder)
    )
    sizes = {
        f"{key}_mib": limits[key].parsed(parse_mib) for key in ("memory", "output") if key in limits
    }
    resolution = limits.get("time_resolution")
    return Metadata(
        name=_name(fields["name"]) if "name" in fields else "",
        legacy=legacy,
        custom=bool(traits & {"custom", "interactive"}),
        interactive="interactive" in traits,
        validator_flags=fields.get("validator_flags"),
        limits=_DEFAULT_LIMITS._replace(time_s=time_s or _DEFAULT_LIMITS.time_s, **sizes),
        has_time_limit=time_s is not None,
        time_factor=_time_factor(limits, legacy),
        time_resolution_s=resolution.parsed(parse_seconds) if resolution else 1.0,
        constants=_constants(fields["constants"]) if "constants" in fields else {},
    )


def checked(
    fields: dict[str, Field], used: tuple[str, ...], others: tuple[str, ...], warnings: list[str]
) -> dict[str, Field]:
    """The fields that have a value. A slip in a key that decides verdicts is an error.

    Other unknown keys get a warning only, since packages in the wild have many.
    """
    for name, field in fields.items():
        if name not in used and name not in others:
            hint = did_you_mean(name, [*used, *others])
            if any(f"'{key}'" in hint and abs(len(key) - len(name)) <= 2 for key in used):
                raise field.error(f"unknown key '{name}'.{hint}")
            warnings.append(str(field.error(f"unknown key '{name}' is ignored.{hint}")))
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
        if word in ("multi-pass", "submit-answer"):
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
            constants[f"{name}.{variant}"] = value.text() if value.node.value else ""
        constants[name] = constants[f"{name}.value"]
    return {name.encode(): value.encode() for name, value in constants.items()}
