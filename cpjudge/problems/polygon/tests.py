"""A test set's cases: those that are in the package, and those that its generators must make."""

from __future__ import annotations

import os
import re
import shlex
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path, PurePosixPath

from cpjudge.blob import Blob
from cpjudge.errors import did_you_mean
from cpjudge.model import Case, Origin, Program, Rules
from cpjudge.problems.listing import MAX_CASES, too_many_cases
from cpjudge.problems.polygon.groups import rules_of
from cpjudge.problems.polygon.problem_xml import DOWNLOAD_AGAIN, Element
from cpjudge.problems.polygon.programs import Programs
from cpjudge.problems.problem import GeneratorCall, Problem, Recipe
from cpjudge.problems.units import parse_integer
from cpjudge.text import read_text_blob

_PATTERN = re.compile(r"[^%]*%0?\d?d[^%]*")  # A path with one place for a number, such as `%02d`.
# An older testlib would take the group for a report file, so only a checker that asks is told.
_ASKS_FOR_ITS_GROUP = re.compile(
    rb"\b(checker\s*\.\s*(group|testset)|getGroup|getTestset)\s*\(|[\"']--(group|testset)[\"']"
)


def tests_of(testset: Element) -> dict[str, Element]:
    """The `<test>` elements, by the names of their cases."""
    tests, count = testset.all("tests/test"), testset.first("test-count")
    if len(tests) > MAX_CASES:
        raise too_many_cases(*testset.origin)
    if count and count.parsed(parse_integer) != len(tests):
        raise count.error(f"this says {count.text}, but {len(tests)} are listed. {DOWNLOAD_AGAIN}")
    return {f"tests/{number:02}": test for number, test in enumerate(tests, 1)}


def with_tests(
    problem: Problem,
    root: Element,
    testset: Element,
    tests: Mapping[str, Element],
    programs: Programs,
) -> Problem:
    """Add the cases and their generators, and give the checker and validators their arguments."""
    generators = _Generators(root, programs, tests)
    input_path, answer_path = (_paths(testset, kind) for kind in ("input", "answer"))
    for_testset = ("--testset", testset.get("name", "tests"))
    checker_asks = _asks_for_its_group(problem.rules)
    cases: list[Case | Recipe] = []
    calls = []
    for number, (name, test) in enumerate(tests.items(), 1):
        args = (*for_testset, "--group", test.get("group"))
        rules = rules_of(problem.rules, test)
        if checker_asks:
            rules = _with_checker_args(rules, args)
        validators = tuple(each._replace(args=args) for each in problem.validators)
        given, answer = input_path(number), answer_path(number)
        known = read_text_blob(answer) if os.path.lexists(answer) else None
        case = Case(name, Blob(), known, test.origin, rules=rules, validators=validators)
        # Even a test that has its file adds its call, so that new inputs can be generated.
        call = generators.call(test, number, is_needed=not os.path.lexists(given))
        calls.append(call)
        if os.path.lexists(given):
            cases.append(case._replace(input=read_text_blob(given), origin=Origin(given)))
        elif call:
            cases.append(
                Recipe(
                    name, call, seed=0, size=None, origin=test.origin, answer=known, template=case
                )
            )
        else:
            raise test.error(f"test {number} has no file, and no generator. {DOWNLOAD_AGAIN}")
    return replace(
        problem,
        cases=tuple(cases),
        rules=_with_checker_args(problem.rules, for_testset) if checker_asks else problem.rules,
        samples=frozenset(name for name, test in tests.items() if test.get("sample") == "true"),
        validators=tuple(each._replace(args=for_testset) for each in problem.validators),
        generators=generators.used,
        generator_calls=tuple(filter(None, calls)),
    )


class _Generators:
    """Reads each generator when a test first calls it, and collects them by name in `used`."""

    def __init__(self, root: Element, programs: Programs, tests: Mapping[str, Element]) -> None:
        sources = root.all("files/executables/executable/source")
        self._sources = {PurePosixPath(each.get("path")).stem: each for each in sources}
        self._programs = programs
        self._tests_per_line = Counter(test.get("cmd") for test in tests.values())
        self.used: dict[str, Program] = {}

    def call(self, test: Element, number: int, is_needed: bool) -> GeneratorCall | None:
        """The call that makes a test; None for a manual one. Only a needed one must be possible."""
        if not (line := test.get("cmd").strip()):
            return None
        name, *arguments = test.parsed(_words, "cmd")
        # A command may give the generator with a folder or an extension.
        name = name if name in self._sources else PurePosixPath(name).stem
        if name not in self.used:
            source = self._sources.get(name)
            if not (is_needed or (source and self._programs.read(source))):
                return None
            if source is None:
                hint = did_you_mean(name, self._sources) or f" {DOWNLOAD_AGAIN}"
                raise test.error(f"the package has no generator called '{name}'.{hint}")
            self.used[name] = self._programs.of_the_jury(source)
        # Polygon refuses a script that repeats a line, so tests that share one come from files.
        names: tuple[str, ...] = ()
        if "from-file" in test.attributes or self._tests_per_line[test.get("cmd")] > 1:
            file = test.get("from-file") or str(number)
            # The generator may pad the file's name with zeros.
            names, line = (file, f"0{file}", f"00{file}"), f"{line} > {file}"
        call = GeneratorCall(name, line, self.used[name], tuple(arguments), test.origin)
        return call._replace(is_exact=True, file=names)


def _words(line: str) -> list[str]:
    """Split a command as Windows does: quotes group words, and a backslash is only itself."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        return list(lexer)
    except ValueError:
        raise ValueError(f"the quotes of `{line}` do not pair up. {DOWNLOAD_AGAIN}") from None


def _paths(testset: Element, kind: str) -> Callable[[int], Path]:
    """A function from a test's number to the path of its `input` or its `answer`."""
    element = testset.first(f"{kind}-path-pattern")
    pattern = element.text if element else {"input": "tests/%02d", "answer": "tests/%02d.a"}[kind]
    place = element or testset
    if not _PATTERN.fullmatch(pattern):
        raise place.error(f"'{pattern}' needs one place for a number, as in tests/%02d.")
    return lambda number: place.file(pattern % number)


def _asks_for_its_group(rules: Rules) -> bool:
    files = rules.checker.program.files if rules.checker else ()
    own = (text for name, text in files if not name.endswith("testlib.h"))
    return any(map(_ASKS_FOR_ITS_GROUP.search, own))


def _with_checker_args(rules: Rules, args: tuple[str, ...]) -> Rules:
    return rules._replace(checker=rules.checker._replace(args=args)) if rules.checker else rules
