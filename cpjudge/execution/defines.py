"""`-D` and `-U`: the names that a program can test, in each language's own spelling."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from cpjudge.model import Language

# By family, what stands before the name.
_OPTIONS = {"c": "-D", "rust": "--cfg=", "csharp": "-define:", "java": "-D", "kotlin": "-D"}


class Define(NamedTuple):
    name: str
    value: str | None = None
    is_removal: bool = False


def with_defines(language: Language, defines: Sequence[Define]) -> Language:
    """The last word on a name counts. A language that has no such names is left as it is."""
    for define in defines if language.family in _OPTIONS else ():
        language = _with_define(language, define)
    return language


def _with_define(language: Language, define: Define) -> Language:
    option = _OPTIONS[language.family] + define.name

    def without(words: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(word for word in words if not f"{word}=".startswith(f"{option}="))

    added: tuple[str, ...]
    if language.family in ("java", "kotlin"):  # A system property, which is set at each start.
        value = "true" if define.value is None else define.value
        added = () if define.is_removal else (f"{option}={value}",)
        return language._replace(run=(language.run[0], *added, *without(language.run[1:])))
    added = () if define.is_removal else (option,)
    if language.family == "c":
        # The -U also undoes a name that the compiler itself, or a differently spelt flag, defines.
        valued = added if define.value is None else (f"{option}={define.value}",)
        added = (f"-U{define.name}", *valued)
    build = without(language.build)
    if "{flags}" not in build:
        return language._replace(build=(*build, *added) if build else ())
    debug_flags = without(language.debug_flags)
    flags = (*without(language.flags), *added)
    return language._replace(build=build, flags=flags, debug_flags=debug_flags)
