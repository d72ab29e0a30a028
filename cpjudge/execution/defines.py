"""`-D` and `-U`: the names that a program can test, in each language's own spelling."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from cpjudge.execution.languages import family_of
from cpjudge.model import Language


class Define(NamedTuple):
    name: str
    value: str | None = None
    is_removal: bool = False


def with_defines(language: Language, defines: Sequence[Define]) -> Language:
    """The language with these names defined or removed, in order, if it has such names."""
    family = family_of(language)
    for define in defines:
        if family.define_at_start:
            language = _defined_at_start(language, define)
        elif family.define:
            language = _defined_in_build(language, define)
    return language


def _defined_at_start(language: Language, define: Define) -> Language:
    """Change the run command, for a language whose names are set at start-up, as Java's are."""
    option = family_of(language).define_at_start + define.name
    value = "true" if define.value is None else define.value
    added = () if define.is_removal else (f"{option}={value}",)
    return language._replace(run=(language.run[0], *added, *_without(option, language.run[1:])))


def _defined_in_build(language: Language, define: Define) -> Language:
    """Change the build command or its flags, for a language whose compiler takes the names."""
    family = family_of(language)
    option = family.define + define.name
    added = [] if define.is_removal else [option]
    if family.undefine:  # Only C's family has -U, and only there can a name have a value.
        if added and define.value is not None:
            added = [f"{option}={define.value}"]
        # This also undoes a name that the compiler itself, or a differently spelt flag, defines.
        added.insert(0, family.undefine + define.name)
    # The command itself may define the name, as it does ONLINE_JUDGE.
    build = _without(option, language.build)
    if "{flags}" not in build:
        # An empty command means that there is no build step, so it must stay empty.
        return language._replace(build=(*build, *added) if build else ())
    flags = (*_without(option, language.flags), *added)
    # Debug flags follow `flags`, so they need no copy of the option, but an old one would win.
    debug_flags = _without(option, language.debug_flags)
    return language._replace(build=build, flags=flags, debug_flags=debug_flags)


def _without(option: str, words: tuple[str, ...]) -> tuple[str, ...]:
    """The words, less `option` and any `option=value`."""
    return tuple(word for word in words if word != option and not word.startswith(f"{option}="))
