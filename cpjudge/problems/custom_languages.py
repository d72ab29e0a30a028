"""`languages:` in judge.yaml or config.yaml: changes to built-in languages, and new ones."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import Any

from cpjudge.errors import did_you_mean
from cpjudge.execution.languages import BUILD_PLACEHOLDERS, RUN_PLACEHOLDERS
from cpjudge.model import Language
from cpjudge.problems.units import parse_number, parse_seconds
from cpjudge.problems.yaml_file import Field, Fields

_COMMANDS = {"build": BUILD_PLACEHOLDERS, "run": RUN_PLACEHOLDERS, "version": BUILD_PLACEHOLDERS}
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_SHELL_SYNTAX = frozenset({"&&", "||", "|", ";", "<", ">", "2>", "2>&1"})


def customised(section: Field, built_in: tuple[Language, ...]) -> tuple[Language, ...]:
    """The languages that a problem knows. Those given `extensions` come first, and so win them."""
    table = {language.name: language for language in built_in}
    titles = {language.title.lower(): language.name for language in built_in}
    claiming: list[str] = []  # The names of the languages that are given `extensions`.
    for typed, entry in section.fields().items():
        name = titles.get(typed.lower(), typed.lower())
        fields = entry.fields([*_READERS, "extra_flags", "like"])
        changes = {key: read(fields[key]) for key, read in _READERS.items() if key in fields}
        if "extra_time" in changes:
            changes["extra_time_s"] = changes.pop("extra_time")
        language = _base(name, entry, fields, table)._replace(**changes)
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


def _base(name: str, entry: Field, fields: Fields, table: dict[str, Language]) -> Language:
    """The language that an entry starts from."""
    if "like" in fields:
        model = table[fields["like"].choice(table)]
        # The model keeps its extensions to itself.
        extensions = table[name].extensions if name in table else ()
        return model._replace(name=name, title=entry.name, extensions=extensions)
    if name in table:
        return table[name]
    if "run" not in fields or "extensions" not in fields:
        raise entry.error(
            f"'{entry.name}' is not a built-in language.{did_you_mean(name, table)} "
            "A new one needs 'extensions' and 'run', or 'like: LANGUAGE'."
        )
    return Language(name=name, title=entry.name, extensions=(), run=())


def _command(field: Field) -> tuple[str, ...]:
    """The words of `build`, `run` or `version`. Shell syntax in them is an error."""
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
    return (_tool(words[0], field), *words[1:]) if words else ()


def _check_placeholders(word: str, field: Field, allowed: frozenset[str]) -> None:
    for name in _PLACEHOLDER.findall(word):
        if name not in allowed:
            hint = did_you_mean(name, sorted(allowed)) or f" It knows {', '.join(sorted(allowed))}."
            raise field.error(f"'{field.name}' has no placeholder {{{name}}}.{hint}")


def _check_use(language: Language, entry: Field, fields: Fields) -> None:
    """Raise for a setting that no command uses, or for a tool that is used and not set."""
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


def _tool(name: str, field: Field) -> str:
    """A tool's name as it is, for PATH to find; or its path, from the folder of the YAML file."""
    return name if "/" not in name or name.startswith("{") else _absolute(name, field)


def _absolute(path: str, field: Field) -> str:
    return os.path.abspath(field.path.parent / os.path.expanduser(path))


def _extensions(field: Field) -> tuple[str, ...]:
    """Extensions with their dots, whether typed as `rb`, `.rb` or `*.rb`."""
    words = re.findall(r"[^\s,]+", " ".join(field.texts()))
    return tuple("." + word.lstrip("*.") for word in words)


def _comments(field: Field) -> tuple[str, ...]:
    if field.is_empty:
        raise field.error("'comments' has no value. Put a '#' in quotes.")
    return field.texts()


def _variable(field: Field) -> tuple[str, str]:
    """The name and the value of one entry of `env:`."""
    if not re.fullmatch(r"\w+", field.name):
        raise field.error(f"'{field.name}' cannot be the name of an environment variable.")
    value = field.text_or_empty()
    _check_placeholders(value, field, RUN_PLACEHOLDERS)
    return field.name, value


def _patterns(field: Field) -> tuple[str, ...]:
    """The field's texts, each of which must be a regular expression."""
    for text in field.texts():
        try:
            re.compile(text.encode())
        except re.error as error:
            message = f"{field.name}: {text!r} is not a regular expression ({error})."
            raise field.error(message) from None
    return field.texts()


def _factor(text: str) -> float:
    """A time factor such as `2` or `2x`. Raises ValueError."""
    if not 0 < (factor := parse_number(text.rstrip("xX"))) <= 1000:
        raise ValueError(f"{text!r} is not above 0 and at most 1000. Write 2 for twice the time.")
    return factor


# How each key is read. The result replaces the field of that name in a `Language`.
_READERS: dict[str, Callable[[Field], Any]] = {
    **dict.fromkeys(["flags", "debug_flags"], Field.words),
    **dict.fromkeys(["compiler", "interpreter"], lambda field: _tool(field.text(), field)),
    **dict.fromkeys(_COMMANDS, _command),
    **dict.fromkeys(["title", "install"], Field.text),
    **dict.fromkeys(["self_test", "empty_program"], lambda field: field.text() + "\n"),
    **dict.fromkeys(["out_of_memory", "uncaught"], _patterns),
    "include": lambda field: tuple(_absolute(text, field) for text in field.texts()),
    "extensions": _extensions,
    "comments": _comments,
    "env": lambda field: tuple(map(_variable, field.fields().values())),
    "time_factor": lambda field: field.parsed(_factor),
    # `parse_seconds` refuses 0, which here means no extra time.
    "extra_time": lambda field: 0.0 if field.text() in ("0", "0s") else field.parsed(parse_seconds),
}
