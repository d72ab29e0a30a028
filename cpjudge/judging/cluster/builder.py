"""Building the judge's programs on a worker."""

from __future__ import annotations

import dataclasses
import os
import re
import sys
from pathlib import Path
from typing import NamedTuple

from cpjudge.execution.builds import Build, Builder, Compile, Settings
from cpjudge.execution.launcher.observe import FOLDER
from cpjudge.execution.reads import NO_READS, Reads
from cpjudge.execution.toolchains import MissingToolError
from cpjudge.model import Language, Program, Unusable, digest_of

_SYSTEM = ("/usr/", "/etc/", "/lib", "/bin/", "/sbin/", "/var/run/", "/nix/")
_OWN_CODE = f"{Path(__file__).parents[2]}/"  # Its digest is a part of every key.


class ToolchainInfo(NamedTuple):
    """One worker's toolchain for one language."""

    missing: str = ""  # Why there is none.
    identity: str = ""  # Differs between any two installations.
    sizes: tuple[int, ...] = ()  # Equal for copies of one version.


class ClusterBuilder(Builder):
    """Any worker may run a program, so its fingerprint covers the toolchains of them all."""

    def __init__(self, settings: Settings, worker_name: str) -> None:
        super().__init__(settings)
        # For each language, a digest of every toolchain that the judge lets run it.
        self.toolchain_digests: dict[Language, str] = {}
        self._worker_name = worker_name

    def tools(self, language: Language) -> ToolchainInfo:
        try:
            toolchain = self.toolchain(language)
        except MissingToolError as error:
            return ToolchainInfo(missing=str(error))
        sizes = tuple(map(os.path.getsize, toolchain.paths.values()))
        identity = digest_of(toolchain.identity, toolchain.can_fork, self.surroundings)
        return ToolchainInfo("", identity, sizes)

    def checkable(self, found: Reads | None) -> Reads | None:
        """The judge cannot see a worker's disk, so work may have read only what is installed."""
        tools = [path for chain in list(self._toolchains.values()) for path in chain.paths.values()]
        prefixes = {Path(tool).resolve().parent.parent for tool in tools} - {Path.home(), Path("/")}
        installed = (*_SYSTEM, _OWN_CODE, sys.prefix, *map(str, prefixes))
        for path, stamp in found or ():
            is_harmless = stamp.startswith(FOLDER) if stamp else _is_sought_by_toolchains(path)
            is_harmless = is_harmless or path in sys.path
            if not (is_harmless or path.startswith(installed)):
                return None
        return found and NO_READS

    def _build(self, program: Program, compile_: Compile) -> Build:
        build = super()._build(program, compile_)
        if build.state == "broken" and not isinstance(program, Unusable):
            return build._replace(message=f"on the worker {self._worker_name}, {build.message}")
        if build.state != "ready":
            return build
        digest = self.toolchain_digests.get(without_includes(program.language))
        if digest is None or not build.is_repeatable:
            return build._replace(fingerprint=os.urandom(16).hex(), is_repeatable=False)
        settings = self.settings
        modes = settings.cold, settings.debug, settings.sandbox
        content = program.files, program.sources, sorted(program.borrowed), program.language.include
        return build._replace(fingerprint=digest_of(digest, content, modes))


def _is_sought_by_toolchains(path: str) -> bool:
    """Settings in the home, tools along PATH, and Python's library in the folders above it."""
    folder, name = os.path.split(path)
    is_library = re.fullmatch(r"python\d+\.zip", name) is not None
    return "/." in path or is_library or folder in map(os.path.normpath, os.get_exec_path())


def self_contained(program: Program) -> Program:
    """The program with its include folders found among its own files, wherever those are put."""
    language, root = program.language, program.root
    if root is None or not language.include:
        return program
    folders = [Path(folder) for folder in language.include]
    top = min((folder for folder in folders if folder in root.parents), default=root)
    include = (str(f.relative_to(top) if f.is_relative_to(top) else f) for f in folders)
    language = language._replace(include=tuple(include))
    prefix = root.relative_to(top)
    return dataclasses.replace(
        program,
        language=language,
        root=top,
        files=tuple((str(prefix / name), data) for name, data in program.files),
        sources=tuple(str(prefix / name) for name in program.sources),
        borrowed=frozenset(str(prefix / name) for name in program.borrowed),
    )


def without_includes(language: Language) -> Language:
    """The language without what `self_contained` changes, which has no bearing on its tools."""
    return language._replace(include=())
