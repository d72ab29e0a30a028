"""The environment variables that programs and compilers get."""

from __future__ import annotations

import os
from collections.abc import Iterable

from cpjudge.execution.languages import families

# Names with their values.
Variables = tuple[tuple[str, str], ...]

# These find the tools and their caches. What they lead to is in a build's key, so they are not.
_FINDING_TOOLS = """
    PATH HOME XDG_CACHE_HOME GOCACHE CPJUDGE_PORTABLE PYENV_ROOT PYENV_VERSION RBENV_ROOT
    RBENV_VERSION ASDF_DIR ASDF_DATA_DIR MISE_DATA_DIR VOLTA_HOME RUSTUP_HOME CARGO_HOME
"""
_FINDING_LIBRARIES = ("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH")
_FOR_ADDED_LANGUAGES = ("GEM_HOME", "GEM_PATH")


def values_of(names: Iterable[str]) -> Variables:
    """Each of the names that is set in the judge's own environment, with its value."""
    return tuple((name, os.environ[name]) for name in sorted(set(names)) if name in os.environ)


def toolchain_variables(family: str = "") -> Variables:
    """The variables that can change what a family's tools do; for an unknown family, all."""
    if known := families().get(family):
        return values_of([*_FINDING_LIBRARIES, *known.variables])
    of_all = [name for each in families().values() for name in each.variables]
    return values_of([*_FINDING_LIBRARIES, *_FOR_ADDED_LANGUAGES, *of_all])


def usual_environment() -> dict[str, str]:
    return dict(values_of(_FINDING_TOOLS.split()) + toolchain_variables())
