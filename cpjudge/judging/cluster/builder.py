"""Building the judge's programs on a worker."""

from __future__ import annotations

import dataclasses
import os
from pathlib import Path
from typing import NamedTuple

from cpjudge.execution.builds import Build, Builder, Settings
from cpjudge.execution.compiler import RunCompiler
from cpjudge.execution.toolchains import MissingToolError
from cpjudge.model import Language, Program, Unusable, digest_of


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

    def _build(self, program: Program, run_compiler: RunCompiler) -> Build:
        build = super()._build(program, run_compiler)
        if build.state == "broken" and not isinstance(program, Unusable):
            return build._replace(message=f"on the worker {self._worker_name}, {build.message}")
        if build.state != "ready":
            return build
        digest = self.toolchain_digests.get(without_includes(program.language))
        # The judge cannot tell when a file on a worker's disk changes.
        if digest is None or not build.is_reusable or build.other_files:
            return build._replace(fingerprint=os.urandom(16).hex(), is_reusable=False)
        settings = self.settings
        modes = settings.cold, settings.debug, settings.sandbox
        content = program.files, program.sources, sorted(program.borrowed), program.language.include
        return build._replace(fingerprint=digest_of(digest, content, modes))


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
        real_paths=tuple((str(prefix / name), path) for name, path in program.real_paths),
    )


def without_includes(language: Language) -> Language:
    """The language without what `self_contained` changes, which has no bearing on its tools."""
    return language._replace(include=())
