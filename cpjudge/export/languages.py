"""The settings of languages that another judge will not have."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterator

from cpjudge.execution.languages import CPP_23, built_in_languages
from cpjudge.model import Language
from cpjudge.problems.package import PYTHON_2
from cpjudge.problems.problem import Problem


def lost_settings(problem: Problem) -> list[str]:
    """The changed settings that solutions are judged with, such as `time_factor 5 for python`."""
    lost = [each for language in problem.languages for each in changed_settings(language)]
    for solution in problem.solutions:  # A Polygon solution has its own standard.
        lost += _changed_flags(solution.program.language)
    lost += [f"the variable {name}" for name in problem.environment]
    return list(dict.fromkeys(lost))


def changed_settings(language: Language) -> Iterator[str]:
    """A phrase for each way in which a language differs from the built-in one of its name."""
    name = language.name
    if (usual := _built_in(name)) is None:
        yield f"the language {name}"
        return
    yield from _changed_flags(language)
    if language.time_factor != usual.time_factor:
        yield f"time_factor {language.time_factor:g} for {name}"
    if language.extra_time_s != usual.extra_time_s:
        yield f"extra_time {language.extra_time_s:g} s for {name}"
    for key in ("env", "build", "run"):
        if getattr(language, key) != getattr(usual, key):
            yield f"'{key}' for {name}"
    for key in ("compiler", "interpreter"):
        tool = os.path.basename(getattr(language, key))
        # Any CPython, such as `python3.12`, counts as the usual one.
        if tool != getattr(usual, key) and not (name == "python" and tool.startswith("python")):
            yield f"the {key} {tool} for {name}"


def portable_flags(language: Language) -> list[str]:
    """The language's flags without header folders, since an export puts headers by the source."""
    flags, kept = iter(language.flags), []
    for flag in flags:
        if language.family != "c" or not flag.startswith(("-I", "-iquote", "-isystem")):
            kept.append(flag)
        elif flag in ("-I", "-iquote", "-isystem"):
            next(flags, None)  # The folder is the next word, and is dropped too.
    return kept


def added_variables(language: Language) -> list[str]:
    """The environment variables that the built-in language lacks, each as `NAME=VALUE`."""
    usual = _built_in(language.name)
    known = usual.env if usual else ()
    return [f"{name}={value}" for name, value in language.env if (name, value) not in known]


def _changed_flags(language: Language) -> Iterator[str]:
    """A phrase for the flags that the built-in language lacks, if there are any."""
    if usual := _built_in(language.name):
        known = (*usual.flags, CPP_23)  # The package format's own tools compile C++23.
        if added := [flag for flag in portable_flags(language) if flag not in known]:
            yield f"the flags {shlex.join(added)} for {language.name}"


def _built_in(name: str) -> Language | None:
    return next((each for each in (*built_in_languages(), PYTHON_2) if each.name == name), None)
