"""A package's programs: their languages, and the resources that they are built with."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from cpjudge.execution.languages import CPP_20, CPP_23, UNSTATED_CPP, language_of
from cpjudge.model import Language, Program
from cpjudge.problems.graders import grader_language, read_graders
from cpjudge.problems.package import Package, with_files, with_standard
from cpjudge.problems.polygon.problem_xml import Element
from cpjudge.problems.polygon.windows import in_standard_c, without_posix_names
from cpjudge.problems.problem import Included
from cpjudge.problems.programs import ADD_A_LANGUAGE, HEADERS

# A source's type, called `kind` in the code, is Polygon's name for a compiler, as in `cpp.g++17`.
# A mask is a pattern for types, as in `cpp.*`.
# Our language for each pattern that the start of a type matches. The first match counts.
_LANGUAGES = {
    r"cpp|h\.": "cpp",
    r"c\b": "c",
    r"python\.(pypy)?2": "python2",
    r"python\.pypy": "pypy",
    r"python": "python",
    r"javascript|js\b|node": "javascript",
    r"java": "java",
    r"kotlin": "kotlin",
    r"csharp": "csharp",
    r"go\b": "go",
    r"rust": "rust",
}
# The C++ standard in a type such as `cpp.g++17` or `cpp.ms2017`.
_STANDARD = re.compile(r"(?:\+\+|\.ms20)(0x|11|14|17|23)\b")
_OLDEST_TYPES = ("cpp.g++", "cpp.ms")  # These name no standard.
_JAVA_MAIN = re.compile(rb"\bvoid\s+main\s*\(")


class Programs:
    """Reads the programs that problem.xml names."""

    def __init__(self, root: Element, package: Package) -> None:
        self.package = package
        resources = root.all("files/resources/file")
        for resource in resources:
            resource.file(resource.get("path"))  # This raises for a path outside the package.
        # A resource's assets say which programs it is for. One that lists none is for the jury's.
        self._for_solutions = [each for each in resources if "solution" in _names(each, "asset")]
        self._for_jury = [each for each in resources if _names(each, "asset") != {"solution"}]
        self._headers = self._contents(r for r in self._for_jury if r.get("path").endswith(HEADERS))

    def read(self, source: Element) -> Program | None:
        """The program of a `<source>`, made to work here; None if its language is unknown."""
        path = source.named_file()
        program = self.package.program(path, self._language(source.get("type"), path))
        if program is None or program.language.family != "c":  # The family is C and C++.
            return program
        files = {name: _ported(name, text) for name, text in program.files}
        # Globals are renamed only in a program of one file, where no other file can use them.
        if [name for name in files if not name.endswith("testlib.h")] == [program.entry]:
            files[program.entry] = without_posix_names(files[program.entry])
        return with_files(program, files)

    def of_the_jury(self, source: Element) -> Program:
        """A checker, interactor, validator or generator, with the package's own testlib.h."""
        if (program := self.read(source)) is None:
            name, kind = source.get("path"), source.get("type")
            raise source.error(f"{name} is in no known language ({kind}). {ADD_A_LANGUAGE}")
        data = (each for each in self._for_jury if self._is_opened_by(program, each))
        program = replace(program, working_files=tuple(self._contents(data).items()))
        if program.language.family != "c":
            return program
        # The package's headers go beside the main source, and on the include path.
        home = posixpath.dirname(program.entry)
        headers = {posixpath.join(home, name): text for name, text in self._headers.items()}
        # A sandbox omits the files that a program borrows, so these must count as its own.
        own = {name for name in program.borrowed if posixpath.basename(name) in self._headers}
        language = program.language._replace(include=(home or ".", *program.language.include))
        program = with_files(program, headers | dict(program.files))
        return replace(program, language=language, borrowed=program.borrowed - own)

    def graders(self) -> tuple[Included, ...]:
        """The graders for a solution with no type: in each language, the most exact type's."""
        # A longer mask counts as more exact. It comes later, and so replaces a shorter one below.
        masks = sorted((mask for each in self._for_solutions for mask in _masks(each)), key=len)
        # A language that no mask names stands as its own type. PyPy shares Python's grader.
        kinds = {name: name for name in _LANGUAGES.values() if name != "pypy"}
        kinds |= {grader_language(_language_name(mask)): mask for mask in masks}
        return tuple(each for name, kind in kinds.items() for each in self.graders_of(name, kind))

    def graders_of(self, language: str, kind: str) -> tuple[Included, ...]:
        """The resources that are built or run with a solution of this type, if there are any."""
        own = [r for r in self._for_solutions if any(_matches(mask, kind) for mask in _masks(r))]
        return (self._grader(grader_language(language), own),) if own and language else ()

    def _is_opened_by(self, program: Program, resource: Element) -> bool:
        """Whether the resource is data, and the program has its name at the end of a string."""
        name = posixpath.basename(resource.get("path"))
        is_named = re.search(rb"%s[\"']" % re.escape(name.encode()), program.text)
        return bool(is_named) and self.package.is_data(name)

    def _contents(self, resources: Iterable[Element]) -> dict[str, bytes]:
        paths = {path.name: path for path in (each.named_file() for each in resources)}
        return {name: _ported(name, text) for name, text in self.package.read_files(paths).items()}

    def _grader(self, language: str, resources: list[Element]) -> Included:
        """The resources as one language's grader: what is compiled in, and what a run opens."""
        working = self._contents(each for each in resources if "run" in _names(each, "stage"))
        resources = [each for each in resources if "compile" in _names(each, "stage")]
        files, languages = self._contents(resources), self.package.languages

        def holds_main(path: Path) -> bool:
            if (found := language_of(path, languages)) is None or found.name != language:
                return False
            if found.family == "python":  # Any other file is a library, which solutions import.
                return path.stem in ("grader", "main", "__main__")
            return found.family == "c" or bool(_JAVA_MAIN.search(files[path.name]))

        main = next(filter(holds_main, (each.named_file() for each in resources)), None)
        grader = read_graders([main], languages)[0] if main else Included(language, files=())
        files = dict(grader.files) | files
        return grader._replace(files=tuple(files.items()), working_files=tuple(working.items()))

    def _language(self, kind: str, path: Path) -> Language | None:
        """The language for a source of this type."""
        language = self.package.language(_language_name(kind))
        language = language or language_of(path, self.package.languages)
        return with_standard(language, _standard(kind)) if language else None


def _standard(kind: str) -> str:
    """The flag for the C++ standard of a type."""
    if found := _STANDARD.search(kind):
        return CPP_23 if found[1] == "23" else f"-std=gnu++{found[1]}"
    return UNSTATED_CPP[0] if kind in _OLDEST_TYPES else CPP_20


def _ported(name: str, text: bytes) -> bytes:
    """The file in standard C, if it is C or C++. testlib.h knows each platform by itself."""
    is_c = name.endswith((*HEADERS, ".c", ".cc", ".cpp", ".cxx"))
    return in_standard_c(text) if is_c and posixpath.basename(name) != "testlib.h" else text


def _masks(resource: Element) -> list[str]:
    """The types of the solutions that it is for. The unofficial schema has the singular."""
    return re.split(r"[;,\s]+", resource.get("for-types") or resource.get("for-type") or "*")


def _matches(mask: str, kind: str) -> bool:
    """Whether a mask covers a type: `java.*` covers `java8`, but `c.*` not `cpp.g++17`."""
    # This is the part before the wildcard. It is empty for `*`, which covers every type.
    start = re.sub(r"\.?\*.*", "", mask)
    if start == mask:
        return kind == mask or kind.startswith(f"{mask}.")
    return bool(re.match(rf"{re.escape(start)}(?![a-z])", kind)) or not start


def _language_name(kind: str) -> str:
    """Our name for the language of a type or a mask; empty if it is unknown."""
    return next((name for start, name in _LANGUAGES.items() if re.match(start, kind)), "")


def _names(resource: Element, tag: str) -> set[str]:
    """The names in a resource's list of `asset` or of `stage` elements."""
    return {each.get("name") for each in resource.all(f"{tag}s/{tag}")}
