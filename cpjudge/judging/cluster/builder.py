"""Building on a worker: another machine's programs, and fingerprints that any worker would give."""

from __future__ import annotations

import dataclasses
import os
import sys
from pathlib import Path
from typing import NamedTuple

from cpjudge.execution import store
from cpjudge.execution.builds import Build, Builder, Compile, Settings
from cpjudge.execution.toolchains import MissingToolError
from cpjudge.model import Language, Program, digest_of


class Tools(NamedTuple):
    """One worker's toolchain for one language."""

    missing: str = ""  # Why there is none.
    identity: str = ""  # Differs between any two installations.
    sizes: tuple[int, ...] = ()  # Equal for copies of one version.


class ClusterBuilder(Builder):
    """One worker gives the fingerprint, and any may then run the program, so it must cover all."""

    def __init__(self, settings: Settings, worker_name: str) -> None:
        super().__init__(settings)
        # For each language, a digest of every toolchain that the judge lets run it.
        self.stamps: dict[Language, str] = {}
        self._worker_name = worker_name

    def tools(self, language: Language) -> Tools:
        try:
            toolchain = self.toolchain(language)
        except MissingToolError as error:
            return Tools(missing=str(error))
        sizes = tuple(map(os.path.getsize, toolchain.paths.values()))
        return Tools("", digest_of(toolchain.identity, toolchain.can_fork), sizes)

    def _build(self, program: Program, compile_: Compile) -> Build:
        build = super()._build(program, compile_)
        if build.state == "broken":
            return build._replace(message=f"on the worker {self._worker_name}, {build.message}")
        if build.state != "ready":
            return build
        stamp, folder = self.stamps.get(program.language), Path(build.folder)
        if stamp is None or store.recall(folder, folder / "src") != digest_of({}):
            # It read files of this worker's own, of which the others may have other versions.
            return build._replace(fingerprint=os.urandom(16).hex())
        settings = self.settings
        modes = settings.cold, settings.debug, settings.sandbox
        content = program.files, program.sources, sorted(program.borrowed)
        return build._replace(fingerprint=digest_of(stamp, content, modes))


def adopted(value: object, judges_python: str) -> object:
    """A program or language as this machine should read it. Anything else stays as it is."""
    if isinstance(value, Language) and value.interpreter == judges_python:
        return value._replace(interpreter=sys.executable)
    if isinstance(value, Program):
        language = adopted(value.language, judges_python)
        assert isinstance(language, Language)
        return _below_its_include_folders(dataclasses.replace(value, language=language))
    return value


def _below_its_include_folders(program: Program) -> Program:
    """An include folder that holds the whole program has to be part of the program's copy."""
    root = program.root
    above = [path for path in map(Path, program.language.include) if root and path in root.parents]
    if root is None or not above:
        return program
    prefix = root.relative_to(min(above))
    return dataclasses.replace(
        program,
        root=min(above),
        files=tuple((f"{prefix}/{name}", data) for name, data in program.files),
        sources=tuple(f"{prefix}/{name}" for name in program.sources),
        borrowed=frozenset(f"{prefix}/{name}" for name in program.borrowed),
    )
