"""The table of built-in languages."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

from cpjudge.model import Language

BUILD_PLACEHOLDERS = frozenset(
    {"compiler", "interpreter", "source", "sources", "flags", "include", "binary", "build"}
    | {"depfile", "main"}
)
RUN_PLACEHOLDERS = BUILD_PLACEHOLDERS.union(
    ("memory_mib", "heap_mib", "stack_mib", "stack_kib", "shared_classes")
)


@functools.cache
def built_in_languages(python: str = "python3") -> tuple[Language, ...]:
    """Every built-in language, with Python solutions running on `python`."""
    text = Path(__file__).with_suffix(".yaml").read_bytes()
    table = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    table["python"]["interpreter"] = python
    return tuple(
        Language(name=name, **{key: _frozen(value) for key, value in fields.items()})
        for name, fields in table.items()
    )


def language_of(path: Path, languages: Iterable[Language]) -> Language | None:
    """The first language that claims the extension. Case counts first, since `.C` is C++."""
    languages = tuple(languages)
    for suffix in (path.suffix, path.suffix.lower()):
        for language in languages:
            if suffix in language.extensions:
                return language
    return None


def _frozen(value: Any) -> Any:
    if isinstance(value, dict):
        return tuple(value.items())
    if isinstance(value, list):  # A list inside a list is a shared part of it.
        return tuple(
            word for item in value for word in (item if isinstance(item, list) else [item])
        )
    return value
