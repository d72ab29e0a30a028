"""`languages:` in judge.yaml or config.yaml: changes to built-in languages, and new ones."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

from cpjudge.errors import did_you_mean
from cpjudge.execution.languages import BUILD_PLACEHOLDERS, RUN_PLACEHOLDERS
from cpjudge.model import Language
from cpjudge.problems.units import parse_number, parse_seconds
from cpjudge.problems.yaml_file import Field

_KEYS = (
    *("flags", "extra_flags", "debug_flags", "include", "compiler", "interpreter"),
    *("time_factor", "extra_time", "like", "extensions", "build", "run", "comments", "env"),
    *("out_of_memory", "uncaught", "title", "version", "install", "self_test", "empty_program"),
)
_COMMANDS = {"build": BUILD_PLACEHOLDERS, "run": RUN_PLACEHOLDERS, "version": BUILD_PLACEHOLDERS}
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_SHELL_SYNTAX = frozenset({"&&", "||", "|", ";", "<", ">", "2>", "2>&1"})


def customised(section: Field, built_in: tuple[Language, ...]) -> tuple[Language, ...]:
    """The languages that a problem knows. Those given `extensions` come first, and so win them."""
    table = {language.name: language for language in built_in}
    titles = {language.title.lower(): language.name for language in built_in}
    claiming: list[str] = []
    for typed, entry in section.fields().items():
        name = titles.get(typed.lower(), typed.lower())
        fields = entry.fields(_KEYS)
        language = _base(name, entry, fields, table)._replace(
            **_changes(fields, section.file.path.parent)
        )
        if "extra_flags" in fields:
            extra, flags = fields["extra_flags"].words(), language.flags
            if "-Werror" in extra and "flags" not in fields:
                # Warnings that the user never asked for must not become errors.
                flags = tuple(flag for flag in flags if flag != "-Wall")
            language = language._replace(flags=flags + extra)
        _check_use(language, entry, fields)
        table[name] = language
        if "extensions" in fields:
            claiming.append(name)
    return tuple(sorted(table.values(), key=lambda language: language.name not in claiming))


def _base(
    name: str, entry: Field, fields: dict[str, Field], table: dict[str, Language]
) -> Language:
    if "like" in fields:
        model = table[fields["like"].choice(table)]
        extensions = table[name].extensions if name in table else ()
        return model._replace(name=name, title=entry.name, extensions=extensions)
    if name in table:
        return table[name]
    if "run" not in fields or "extensions" not in fields:
        raise entry.error(
            f"'{entry.name}' is not a built-in language.{did_you_mean(name, list(table))} "
            "A new one needs 'extensions' and 'run', or 'like: LANGUAGE'."
        )
    return Language(name=name, title=entry.name, extensions=(), run=())


def _changes(fields: dict[str, Field], root: Path) -> dict[str, Any]:
    changes: dict[str, Any] = {}
    for key, field in fields.items():
        if key in _COMMANDS:
            changes[key] = _command(field, root)
        elif key in ("flags", "debug_flags"):
            changes[key] = field.words()
        elif key in ("compiler", "interpreter"):
            changes[key] = _tool(field.text(), root)
        elif key in ("title", "install"):
            changes[key] = field.text()
        elif key in ("self_test", "empty_program"):
            changes[key] = field.text() + "\n"
        elif key == "include":
            changes[key] = tuple(_absolute(item.text(), root) for item in field.items())
        elif key == "extensions":
            words = (word for item in field.items() for word in re.split(r"[\s,]+", item.text()))
            changes[key] = tuple("." + word.lstrip("*.") for word in words if word)
        elif key == "comments":
            if field.is_empty:
                raise field.error("'comments' has no value. Put a '#' in quotes.")
            changes[key] = tuple(item.text() for item in field.items())
        elif key in ("out_of_memory", "uncaught"):
            changes[key] = tuple(item.parsed(_pattern) for item in field.items())
        elif key == "env":
            changes[key] = tuple(map(_variable, field.fields().values()))
        elif key == "time_factor":
            changes[key] = field.parsed(_factor)
        elif key == "extra_time":
            changes["extra_time_s"] = (
                0.0 if field.text() in ("0", "0s") else field.parsed(parse_seconds)
            )
    return changes


def _command(field: Field, root: Path) -> tuple[str, ...]:
    words = field.words()
    if not words and field.name == "run":
        raise field.error("'run' needs a command, such as \"ruby {source}\".")
    for word in words:
        if word in _SHELL_SYNTAX:
            raise field.error(
                f"'{field.name}' is not run by a shell, so '{word}' has no meaning. "
                "Put the steps in a script, and name that."
            )
        _check_placeholders(word, field, _COMMANDS[field.name])
    return (_tool(words[0], root), *words[1:]) if words else ()


def _check_placeholders(word: str, field: Field, allowed: frozenset[str]) -> None:
    for name in _PLACEHOLDER.findall(word):
        if name not in allowed:
            hint = did_you_mean(name, sorted(allowed)) or f" It knows {', '.join(sorted(allowed))}."
            raise field.error(f"'{field.name}' has no placeholder {{{name}}}.{hint}")


def _check_use(language: Language, entry: Field, fields: dict[str, Field]) -> None:
    """A setting that no command mentions would be ignored; a tool that is not set would fail."""
    used = set(_PLACEHOLDER.findall(" ".join(language.build + language.run + language.version)))
    for key in ("flags", "extra_flags", "include", "compiler", "interpreter"):
        if key in fields and (placeholder := key.removeprefix("extra_")) not in used:
            raise fields[key].error(
                f"'{key}' would have no effect: the commands of {language.name} have no "
                f"{{{placeholder}}}. Remove it, or change 'build' or 'run'."
            )
    for tool in ("compiler", "interpreter"):
        if tool in used and not getattr(language, tool):
            raise entry.error(f"the commands of {language.name} use {{{tool}}}. Add '{tool}:'.")
    if "binary" in used and not language.build:
        raise entry.error(f"nothing makes the {{binary}} of {language.name}. Add 'build:'.")


def _tool(name: str, root: Path) -> str:
    """A bare name is left for PATH; a path is taken from the folder of the YAML file."""
    return name if "/" not in name or name.startswith("{") else _absolute(name, root)


def _absolute(path: str, root: Path) -> str:
    return os.path.abspath(root / os.path.expanduser(path))


def _variable(field: Field) -> tuple[str, str]:
    if not re.fullmatch(r"\w+", field.name):
        raise field.error(f"'{field.name}' cannot be the name of an environment variable.")
    value = field.text() if field.node.value else ""
    _check_placeholders(value, field, RUN_PLACEHOLDERS)
    return field.name, value


def _pattern(text: str) -> str:
    try:
        re.compile(text.encode())
    except re.error as error:
        raise ValueError(f"{text!r} is not a regular expression ({error}).") from None
    return text


def _factor(text: str) -> float:
    if not 0 < (factor := parse_number(text.rstrip("xX"))) <= 1000:
        raise ValueError(f"{text!r} is not above 0 and at most 1000. Write 2 for twice the time.")
    return factor
