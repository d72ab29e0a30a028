"""problem.yaml, and the files beside it that give a time limit."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from cpjudge.errors import ProblemError, Warnings, did_you_mean
from cpjudge.model import Limits
from cpjudge.problems.settings import MOST_PASSES
from cpjudge.problems.units import parse_integer, parse_mib, parse_number, parse_seconds
from cpjudge.problems.yaml_file import Field, Fields, read_fields
from cpjudge.text import read_text_blob

_LEGACY = ("legacy", "legacy-icpc")
_CURRENT = ("2025-09", "2025-09-draft", "2023-07", "2023-07-draft", "draft")
_TYPES = ("pass-fail", "scoring", "interactive", "multi-pass", "submit-answer")
_VALIDATION = ("default", "custom", "interactive", "score", "scoring", "multi-pass")

# A misspelling of one of `_KEYS` or `_LIMITS` is an error. The `_OTHER` ones are merely known.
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
_TIME_LIMIT_FILES = {
    "domjudge-problem.ini": r"""^[ \t]*timelimit[ \t]*=[ \t"']*([^"';#\n]*)""",
    ".timelimit": r"(\S.*)",
}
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
    """What problem.yaml says, with the format's defaults for the rest."""
    path = folder / "problem.yaml"
    fields = read_fields(path) if os.path.lexists(path) else Fields()
    fields = checked(fields, _KEYS, _OTHER_KEYS, warnings)
    # The first choice is the default, so a package that gives no version is a legacy one.
    legacy = fields.choice("problem_format_version", _LEGACY + _CURRENT) in _LEGACY
    validation = _traits(fields, "validation", _VALIDATION)
    traits = validation | _traits(fields, "type", _TYPES)
    is_scored = bool(traits & {"scoring", "score"})
    section = "grading" if "grading" in fields else "scoring"
    grading = fields.fields(section) if is_scored else Fields()
    limits = checked(fields.fields("limits"), _LIMITS, _OTHER_LIMITS, warnings)
    time_s = limits.parsed("time_limit", parse_seconds, default=None) or _time_limit_beside(folder)
    passes = limits.parsed("validation_passes", parse_integer, 2) if "multi-pass" in traits else 1
    if "multi-pass" in traits and not 2 <= passes <= MOST_PASSES:
        message = f"'validation_passes' must be from 2 to {MOST_PASSES}."
        raise limits["validation_passes"].error(message)
    return Metadata(
        name=_name(fields["name"]) if "name" in fields else "",
        legacy=legacy,
        custom=bool(traits & {"custom", "interactive", "multi-pass"}),
        interactive="interactive" in traits,
        validator_flags=fields.get("validator_flags"),
        limits=Limits(
            time_s or Limits().time_s,
            limits.parsed("memory", parse_mib, 2048.0),
            limits.parsed("output", parse_mib, 8.0),
        ),
        has_time_limit=time_s is not None,
        time_factor=_time_factor(limits, legacy),
        time_resolution_s=limits.parsed("time_resolution", parse_seconds, 1.0),
        validation_time_s=limits.parsed("validation_time", parse_seconds, VALIDATION_TIME_S),
        validation_memory_mib=limits.parsed("validation_memory", parse_mib, default=None),
        constants=_constants(fields.fields("constants")),
        passes=passes,
        is_scored=is_scored,
        has_score_files=bool(validation & {"score", "scoring"}),
        lower_is_better=grading.choice("objective", ("max", "min")) == "min",
        grading={key: grading[key] for key in grading.keys() & _OLD_GROUP_KEYS},
    )


def checked(
    fields: Fields, used: Collection[str], others: Collection[str], warnings: Warnings
) -> Fields:
    """The fields that have a value. A misspelling of a key that decides verdicts is an error.

    Other unknown keys get a warning only, since packages in the wild have many.
    """
    for name, field in fields.items():
        if name not in used and name not in others:
            hint = did_you_mean(name, [*used, *others])
            # It is a misspelling if the hint names a used key of nearly the same length.
            if any(f"'{key}'" in hint and abs(len(key) - len(name)) <= 2 for key in used):
                raise field.error(f"unknown key '{name}'.{hint}")
            warnings.add(field.warning(f"unknown key '{name}' is ignored.{hint}"))
    given = (field for field in fields.values() if not field.is_empty)
    return Fields({field.name: field for field in given if field.node.value not in ("null", "~")})


def _traits(fields: Fields, key: str, known: tuple[str, ...]) -> set[str]:
    """The words of `type` or `validation`, such as `interactive`."""
    if key not in fields:
        return set()
    field = fields[key]
    if field.is_mapping:  # Early drafts wrote `validation: {interactive: true}`.
        words = [name for name, value in field.fields().items() if value.flag()]
    else:
        words = " ".join(field.texts()).split()
    for word in words:
        if word not in known:
            hint = did_you_mean(word, known) or f" It may be {', '.join(known)}."
            raise field.error(f"'{word}' is not a {key} of the package format.{hint}")
        if word == "submit-answer":
            raise field.error(f"{word} problems are not supported, so this one cannot be judged.")
    return set(words)


def _name(field: Field) -> str:
    """The problem's name: the English one, if there are several."""
    if field.is_mapping and (names := field.fields()):
        field = names.get("en") or next(iter(names.values()))
    return " ".join(field.text().split())


def _time_factor(limits: Fields, legacy: bool) -> float:
    """How many times the slowest accepted solution's time the limit is."""
    factors = limits.fields("time_multipliers", ("ac_to_time_limit", "time_limit_to_tle"))
    field = factors.get("ac_to_time_limit") or limits.get("time_multiplier")
    if field is None:
        return 5.0 if legacy else 2.0
    if not 1 <= (factor := field.parsed(parse_number)) <= 1000:
        raise field.error(f"'{field.name}' must be from 1 to 1000.")
    return factor


def _time_limit_beside(folder: Path) -> float | None:
    """The time limit as DOMjudge and BAPCtools keep it."""
    for name, pattern in _TIME_LIMIT_FILES.items():
        if (path := folder / name).is_file():
            text = read_text_blob(path).slice(0, 1 << 16).decode(errors="replace")
            if found := re.search(pattern, text, re.MULTILINE):
                try:
                    return parse_seconds(found[1])
                except ValueError as error:
                    line = text.count("\n", 0, found.start()) + 1
                    raise ProblemError(str(error), path, line) from None
    return None


def _constants(section: Fields) -> dict[bytes, bytes]:
    """The constants by `name` and by `name.variant`."""
    constants: dict[str, str] = {}
    for name, field in section.items():
        variants = field.fields() if field.is_mapping else {"value": field}
        if "value" not in variants:
            raise field.error(f"the constant '{name}' needs a 'value'.")
        for variant, value in variants.items():
            constants[f"{name}.{variant}"] = _constant(value)
        constants[name] = constants[f"{name}.value"]
    return {name.encode(): value.encode() for name, value in constants.items()}


def _constant(field: Field) -> str:
    """A constant's text. A number that only YAML would read, such as 1_000, is made plain."""
    text = field.text_or_empty()
    if getattr(field.node, "style", None) is None:  # It has no quotes.
        with contextlib.suppress(ValueError):
            return str(int(text, 0))  # Base 0 also reads forms such as 0x10.
        # Any other decimal number, perhaps with a fraction or an exponent.
        if re.fullmatch(r"[-+]?\d[\d_]*(\.[\d_]*)?([eE][-+]?\d+)?", text):
            return text.replace("_", "")
    return text
