"""What the readers of all package formats share: above all, how a program is read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from cpjudge.errors import ProblemError, Warnings
from cpjudge.execution.languages import CPP_20, language_of
from cpjudge.execution.sources import MAX_PROGRAM_BYTES, load_program
from cpjudge.model import MIB, Language, Program
from cpjudge.problems.programs import ADD_A_LANGUAGE, HEADERS
from cpjudge.problems.yaml_file import Fields
from cpjudge.text import as_utf8, read_raw_blob

TOO_LARGE = f"this comes to more than {MAX_PROGRAM_BYTES // MIB} MiB of source."
PYTHON_2 = Language(
    name="python2",
    title="Python 2",
    extensions=(".py2",),
    interpreter="python2",
    # A leftover `python2` often does not start. A build shows that, before a solution is blamed.
    build=("{interpreter}", "-c", "pass"),
    run=("{interpreter}", "{flags}", "{source}"),
    comments=("#",),
    out_of_memory=(r"^MemoryError\b",),
    uncaught=(r"Traceback \(most recent call last\):$",),
    version=("{interpreter}", "--version"),
    install="conda install -c conda-forge python=2.7",
    self_test="print sum(map(int, raw_input().split()))\n",
)


class OutsideFileError(ProblemError):
    """A program in an archive names a file of this machine, so the archive is not judged."""


@dataclass(frozen=True)
class Package:
    folder: Path
    is_unpacked: bool  # The folder is temporary, and its content is not trusted.
    languages: tuple[Language, ...]
    settings: Fields  # Those of the judge.yaml that the user may have put in it.
    warnings: Warnings

    def language(self, name: str) -> Language | None:
        return next((each for each in self.languages if each.name == name), None)

    def program(
        self, path: Path, language: Language | None = None, entry: str | None = None
    ) -> Program | None:
        """The program in a file or folder; None if its language is unknown."""
        # A pipe or a device is no program.
        if path.exists() and not path.is_file() and not path.is_dir():
            return None
        program = load_program(path, self.languages, language, entry)
        if program is None or not self.is_unpacked:
            return program
        if not (program.root and program.root.is_relative_to(self.folder)):
            raise OutsideFileError("this program uses a file from outside the package.", path)
        # The folder is temporary, so the program is built from the files that were read.
        return replace(program, root=None)

    def read_files(self, paths: Mapping[str, Path]) -> dict[str, bytes]:
        """The content of files that go with a program, under the same keys. Code is made UTF-8."""
        files, size = {}, 0
        for name, path in paths.items():
            blob = read_raw_blob(path)
            if (size := size + blob.size) > MAX_PROGRAM_BYTES:
                raise ProblemError(TOO_LARGE, path.parent)
            files[name] = blob.read() if self.is_data(name) else as_utf8(blob.read())
        return files

    def is_data(self, name: str) -> bool:
        """Whether a file is neither a source nor a header."""
        return not (name.endswith(HEADERS) or language_of(Path(name), self.languages))

    def warn_of_unknown_languages(self, solutions: list[str]) -> None:
        if names := ", ".join(solutions):
            self.warnings.add(f"left out, in no known language: {names}. {ADD_A_LANGUAGE}")


def with_files(program: Program, files: Mapping[str, bytes]) -> Program:
    """The program with these files. If they differ from those on disk, it is built from a copy."""
    if files == dict(program.files):
        return program
    return replace(program, files=tuple(sorted(files.items())), root=None)


def with_standard(language: Language, flag: str) -> Language:
    """The language with this flag in place of our usual C++ standard."""
    flags = tuple(flag if each == CPP_20 else each for each in language.flags)
    return language._replace(flags=flags)
