"""The table of built-in languages."""

from __future__ import annotations

import contextlib
import functools
import itertools
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from cpjudge.files import signed, user_cache, write_atomically
from cpjudge.model import Language, digest_of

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
    languages, by_name = [], {}
    for name, fields in _parsed(Path(__file__).with_suffix(".yaml").read_bytes()).items():
        if rules := fields.pop("family_rules", None):
            by_name[name] = Family(**{key: _frozen(value) for key, value in rules.items()})
        languages.append(Language(name, **{key: _frozen(value) for key, value in fields.items()}))
    return languages, by_name


def _parsed(text: bytes) -> Any:
    """The YAML text's value. It is kept as JSON, so that a run on loose files needs no PyYAML."""
    kept = user_cache() / "languages" / signed(digest_of(text))
    with contextlib.suppress(OSError, ValueError):
        return json.loads(kept.read_bytes())
    import yaml

    # The loader in C is faster, but not every PyYAML has it. Both give every scalar as a string.
    table = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    with contextlib.suppress(OSError):
        if kept.is_absolute():  # It is not, if the user has no home folder.
            write_atomically(kept, json.dumps(table).encode())
    return table


def _frozen(value: Any) -> Any:
    """A YAML value with tuples for its lists and mappings. A list in a list is spliced in."""
    if isinstance(value, dict):
        return tuple(value.items())
    if isinstance(value, list):
        parts = (item if isinstance(item, list) else [item] for item in value)
        return tuple(itertools.chain.from_iterable(parts))
    return value
