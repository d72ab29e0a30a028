"""The table of built-in languages."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from cpjudge.model import Language

# The standards' provisional names, which old and new compilers both know.
CPP_20, CPP_23 = "-std=gnu++2a", "-std=gnu++2b"
# For a source that names no standard, and may be as old as C++98. Each is tried in turn.
UNSTATED_CPP = ("-std=gnu++1y", "-std=gnu++98", CPP_20)

BUILD_PLACEHOLDERS = frozenset(
    {"compiler", "interpreter", "source", "sources", "flags", "include", "binary", "build"}
    | {"depfile", "main"}
)
RUN_PLACEHOLDERS = BUILD_PLACEHOLDERS.union(
    ("memory_mib", "heap_mib", "stack_mib", "stack_kib", "shared_classes")
)


class Family(NamedTuple):
    """What the judge knows of a family of languages. `languages.yaml` explains the fields."""

    variables: tuple[str, ...] = ()
    define: str = ""
    undefine: str = ""
    define_at_start: str = ""
    plain_words: tuple[str, ...] = ()
    reads_only_sources: str = ""
    adds_sources: tuple[str, ...] = ()
    unlisted: str = ""
    missing_code: tuple[str, ...] = ()
    remedy: str = ""
    remedy_needs: str = ""
    closed: tuple[tuple[str, list[str]], ...] = ()


@functools.cache
def built_in_languages(python: str = "python3") -> tuple[Language, ...]:
    """Every built-in language, with Python solutions running on `python`."""
    languages, _ = _read_table()
    return tuple(
        each._replace(interpreter=python) if each.name == "python" else each for each in languages
    )


def families() -> dict[str, Family]:
    return _read_table()[1]


def family_of(language: Language) -> Family:
    return families().get(language.family, Family())


def language_of(path: Path, languages: Iterable[Language]) -> Language | None:
    """The first language that claims the extension. Case counts first, since `.C` is C++."""
    languages = tuple(languages)
    for suffix in (path.suffix, path.suffix.lower()):
        for language in languages:
            if suffix in language.extensions:
                return language
    return None


@functools.cache
def _read_table() -> tuple[list[Language], dict[str, Family]]:
    """The languages in `languages.yaml`, and the rules of each family by its name."""
    text = Path(__file__).with_suffix(".yaml").read_bytes()
    languages, by_name = [], {}
    # The loader in C is faster, but not every PyYAML has it. Both give every scalar as a string.
    for name, fields in yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)).items():
        if rules := fields.pop("family_rules", None):
            by_name[name] = Family(**{key: _frozen(value) for key, value in rules.items()})
        languages.append(Language(name, **{key: _frozen(value) for key, value in fields.items()}))
    return languages, by_name


def _frozen(value: Any) -> Any:
    """A YAML value with tuples for its lists and mappings. A list in a list is spliced in."""
    if isinstance(value, dict):
        return tuple(value.items())
    if isinstance(value, list):
        parts = (item if isinstance(item, list) else [item] for item in value)
        return tuple(itertools.chain.from_iterable(parts))
    return value
