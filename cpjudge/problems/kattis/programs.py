"""A package's programs: their languages, their `build` and `run` scripts, and constants."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, replace
from pathlib import Path

from cpjudge.errors import ProblemError
from cpjudge.execution.languages import language_of
from cpjudge.execution.sources import MAX_PROGRAM_BYTES
from cpjudge.model import Language, Program
from cpjudge.problems.kattis.metadata import Metadata
from cpjudge.problems.listing import entries_of, files_below
from cpjudge.problems.package import PYTHON_2, TOO_LARGE, Package, with_files
from cpjudge.problems.problem import Included
from cpjudge.problems.programs import shebang_language

# BAPCtools treats a file or folder with such an ending as absent.
SWITCHED_OFF = (".template", ".disabled")
NAMING_RULE = "a package's names have only letters, digits, '_', '.' and '-'"

# A program carries no file modes, and archives often lose them, so the build sets them again.
_BUILD_IN_A_COPY = (
    'cp -R "$(dirname "$1")/." "$2" && cd "$2" && chmod -R u+rwx . && '
    "if [ -f build ]; then ./build; fi && chmod u+x run"
)
_SCRIPTS = Language(
    name="scripts",
    title="build and run scripts",
    extensions=(),
    compiler="sh",
    interpreter="sh",
    build=("{compiler}", "-c", _BUILD_IN_A_COPY, "sh", "{source}", "{build}/program"),
    run=("{interpreter}", "-c", 'exec "$0" "$@"', "{build}/program/run"),
)
_VALID_NAME = re.compile(r"[a-zA-Z0-9_][a-zA-Z0-9_.-]*")
_CONSTANT = re.compile(rb"\{\{(\w+(?:\.\w+)?)\}\}")  # `{{name}}` or `{{name.variant}}`.


@dataclass(frozen=True)
class KattisPackage(Package):
    metadata: Metadata

    def members(self, folder: Path) -> list[Path]:
        """What a folder holds. A name that the format does not allow gets a warning instead."""
        names = sorted(entry.name for entry in entries_of(folder))
        # What Python and editors leave behind is dropped with no warning.
        names = [name for name in names if name != "__pycache__" and not name.endswith(("~", "#"))]
        for name in names:
            if not is_valid_path(name):
                self.warn_of_name(folder / name)
        return [folder / name for name in names if is_valid_path(name)]

    def warn_of_name(self, path: Path) -> None:
        self.warnings.add(f"{path.relative_to(self.folder)} is left out: {NAMING_RULE}.")

    def language(self, name: str) -> Language | None:
        """Our language for one of the format's codes."""
        return super().language("python" if name in ("python3", "python3numpy") else name)

    def program(
        self, path: Path, language: Language | None = None, entry: str | None = None
    ) -> Program | None:
        """The program with its constants filled in, and in the Python that it asks for."""
        if entry and path.is_dir():
            entry = _entry_file(path, entry, self.languages)
        if (program := super().program(path, language, entry)) is None:
            return None
        if language is None and program.language.name == "python":
            if re.match(rb"#!.*(python|pypy)2", program.text):
                language = self.language(PYTHON_2.name)
            else:
                language = shebang_language(program.text, program.language, self.languages)
        files = {name: self.with_constants(data, path) for name, data in program.files}
        return with_files(replace(program, language=language or program.language), files)

    def validator(self, path: Path) -> Program | None:
        """As `program`, but it may have its own scripts to build and run it."""
        for script in ("build", "run"):
            if os.path.isfile(path / script):
                return self.program(path, _SCRIPTS, script)
        # `output_validator/` is itself the program, but drafts of the format had it one level down.
        inside = [Path(entry) for entry in entries_of(path)]
        if len(inside) == 1 and inside[0].is_dir() and not inside[0].is_symlink():
            return self.validator(inside[0])
        return self.program(path)

    def included(self) -> tuple[Included, ...]:
        """The files of `include/`, which are laid over solutions, for each language that has any.

        Those of `include/default/` get the language "", which stands for all the others.
        """
        included: dict[str, Included] = {}
        for folder in self.members(self.folder / "include"):
            language = self.language(folder.name)
            if language is None and folder.name != "default":
                continue
            names = sorted(filter(is_valid_path, files_below(folder)))
            texts = self.read_files({name: folder / name for name in names})
            files = tuple((n, self.with_constants(text, folder / n)) for n, text in texts.items())
            if files:
                key = language.name if language else ""
                data = tuple((name, text) for name, text in files if self.is_data(name))
                included.setdefault(key, Included(key, files, working_files=data))
        return tuple(included.values())

    def with_constants(self, text: bytes, path: Path) -> bytes:
        """The text of a file, with the value of each constant in place of its `{{name}}`."""
        if not (values := self.metadata.constants):
            return text
        # The size is checked first, since many uses of a long value could fill the memory.
        if sum(len(values.get(name, b"")) for name in _CONSTANT.findall(text)) > MAX_PROGRAM_BYTES:
            raise ProblemError(TOO_LARGE, path)
        return _CONSTANT.sub(lambda found: values.get(found[1], found[0]), text)


def is_valid_path(path: str) -> bool:
    """Whether the format allows these names. It treats a file with any other as absent."""
    return all(map(_VALID_NAME.fullmatch, path.split("/")))


def _entry_file(folder: Path, entry: str, languages: tuple[Language, ...]) -> str:
    """The file for an entry point, which may be a class such as `pack.Main` or `MainKt`."""
    names = files_below(folder)
    if entry in names:
        return entry
    wanted = entry.rpartition(".")[2].lower()
    for name in sorted(names):
        stem = Path(name).stem.lower()
        if language_of(Path(name), languages) and wanted in (stem, stem + "kt"):
            return name
    return entry
