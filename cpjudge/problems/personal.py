"""A person's own config.yaml: the settings that serve every problem."""

from __future__ import annotations

import os
from pathlib import Path

from cpjudge.execution.languages import built_in_languages
from cpjudge.files import user_config
from cpjudge.model import Language
from cpjudge.problems.yaml_file import Fields, read_fields

_KEYS = ("languages", "template", "environment")


def config_file() -> Path:
    return user_config() / "config.yaml"


def personal_languages(python: str = "python3") -> tuple[Language, ...]:
    """The built-in languages as this person has changed them. A problem changes them further."""
    return with_languages_setting(built_in_languages(python), _read())


def with_languages_setting(languages: tuple[Language, ...], fields: Fields) -> tuple[Language, ...]:
    """The languages as `languages:` changes them, here or in a judge.yaml."""
    if "languages" not in fields:
        return languages
    from cpjudge.problems.custom_languages import customised

    return customised(fields["languages"], languages)


def personal_template() -> Path | None:
    """The source file that each new problem starts with."""
    if (field := _read().get("template")) is None:
        return None
    if "\n" in field.text():
        raise field.error("'template' takes a file's path. Move this text to a file, and name it.")
    path = field.path.parent / os.path.expanduser(field.text())
    if not os.path.isfile(path):
        raise field.error(f"there is no file {path}. Give its path from this folder, or from ~.")
    return path


def personal_environment() -> tuple[str, ...]:
    return variable_names(_read())


def variable_names(fields: Fields) -> tuple[str, ...]:
    """The names under `environment:`, here or in a judge.yaml."""
    remedy = "'environment' lists the names of variables to pass on, as in [OMP_NUM_THREADS, TZ]."
    for entry in fields.entries("environment"):
        if entry.is_mapping:
            raise entry.error(remedy)
        if not (entry.text().isidentifier() and entry.text().isascii()):
            raise entry.error(f"'{entry.text()}' is not a variable's name. {remedy}")
    return fields.texts("environment")


def _read() -> Fields:
    """The fields of config.yaml; none if it is absent. A broken link to it is an error."""
    return read_fields(path, _KEYS) if os.path.lexists(path := config_file()) else Fields()
