"""A Polygon package as a `Problem`."""

from __future__ import annotations

from dataclasses import replace

from cpjudge.errors import Warnings
from cpjudge.model import Comparison, Limits, NamedFiles, Referee, Rules
from cpjudge.problems.package import Package
from cpjudge.problems.polygon.groups import read_groups, rules_of
from cpjudge.problems.polygon.problem_xml import DOWNLOAD_AGAIN, Element, read_problem_xml
from cpjudge.problems.polygon.programs import Programs
from cpjudge.problems.polygon.solutions import with_solutions
from cpjudge.problems.polygon.tests import tests_of, with_tests
from cpjudge.problems.problem import Problem
from cpjudge.problems.settings import file_name
from cpjudge.problems.units import parse_integer, parse_mib, parse_seconds

_REFUSED = ("assets/strategy", "assets/arbiter")
_NOT_RUN = {
    "assets/scorer": "the scorer is not run, so the points are those of the tests and groups.",
    "assets/checker/testset/tests/test": "the checker's own tests are not run.",
    "assets/validators/validator/testset/tests/test": "the validator's own tests are not run.",
    "stresses/list/stress": "the package's stresses are not run. Stress takes a --generator.",
}


def read_package(package: Package, problem: Problem) -> Problem:
    root, warnings = read_problem_xml(package.folder / "problem.xml"), package.warnings
    for element in filter(None, map(root.first, _REFUSED)):
        fault = f"<{element.tag}> is not supported, and judging would be wrong without it."
        raise element.error(fault)
    for path, message in _NOT_RUN.items():
        if found := root.first(path):
            warnings.add(found.warning(message))
    testset, programs = _testset(root, warnings), Programs(root, package)
    language, name = _title(root)
    rules, tests = _rules(root, programs, warnings), tests_of(testset)
    properties = {each.get("name"): each.get("value") for each in root.all("properties/property")}
    statements = (f"statements/{language}", f"statements/.pdf/{language}") if language else ()
    # A package may list its validators, or name a single one.
    sources = [each.one("source") for each in root.all("assets/validators/validator")]
    sources += root.all("assets/validator/source")
    problem = replace(
        problem,
        name=name or problem.name,
        limits=_limits(testset),
        # A new input, or a test that is worth nothing, is held to the greatest test's points.
        rules=rules_of(rules, *tests.values()),
        tidies_inputs=properties.get("tests-wellformed") == "true",
        groups=read_groups(testset, tests, rules, warnings),
        validators=tuple(Referee(programs.of_the_jury(source)) for source in sources),
        statement_folders=tuple(map(root.file, statements)),
    )
    problem = with_tests(problem, root, testset, tests, programs)
    return with_solutions(problem, root, programs, tests)


def _testset(root: Element, warnings: Warnings) -> Element:
    """The test set that is judged. The full one is called `tests`."""
    testsets = root.all("judging/testset") or [root.one("judging/testset")]
    chosen = next((each for each in testsets if each.get("name") == "tests"), testsets[0])
    for other in testsets:
        if other is not chosen:
            warnings.add(other.warning(f"the test set '{other.get('name')}' is left out."))
    return chosen


def _title(root: Element) -> tuple[str, str]:
    """The language of the statement, English if there is one, and the problem's name in that."""
    names = {name.get("language"): name.get("value") for name in root.all("names/name")}
    language = "english" if "english" in names else next(iter(names), "")
    return language, " ".join((names.get(language) or root.get("short-name")).split())


def _limits(testset: Element) -> Limits:
    time, memory = testset.one("time-limit"), testset.one("memory-limit")
    return Limits(
        time.parsed(lambda text: parse_seconds(f"{parse_integer(text)}ms")),
        memory.parsed(lambda text: parse_mib(f"{parse_integer(text)}b")),
    )


def _rules(root: Element, programs: Programs, warnings: Warnings) -> Rules:
    """The checker, interactor, named files and passes that problem.xml gives."""
    judging = root.one("judging")
    is_percentage = judging.get("treat-points-from-checker-as-percent") == "true"
    checker = interactor = None
    if (element := root.first("assets/checker")) is None:
        warnings.add(root.warning("the package has no checker, so outputs are compared by tokens."))
    elif (kind := element.get("type", "testlib")) != "testlib":
        raise element.error(f"a checker of type '{kind}' is not supported. Use a testlib one.")
    else:
        checker = Referee(programs.of_the_jury(element.one("source")), out_of=100)
        # The full score is not known yet. `rules_of` sets it from the tests' points.
        if checker.may_give_scores and not is_percentage:
            checker = checker._replace(out_of=0, scores="optional")
    if element := root.first("assets/interactor"):
        program = programs.of_the_jury(element.one("source"))
        interactor = Referee(program, out_of=100 if is_percentage else 1)
        if interactor.may_give_scores and not is_percentage:
            interactor = interactor._replace(scores="optional")
    # The files that a solution reads and writes. An empty name means the standard stream.
    names = [
        judging.parsed(file_name, key) if judging.get(key) not in ("", stream) else ""
        for key, stream in (("input-file", "stdin"), ("output-file", "stdout"))
    ]
    files = NamedFiles() if interactor else NamedFiles(*names)
    passes, plain_passes = _passes(root, judging)
    return Rules(Comparison(), checker, interactor, files, passes, plain_passes)


def _passes(root: Element, judging: Element) -> tuple[int, tuple[int, ...]]:
    """How often a solution runs, and which of the runs have no interactor."""
    interactive = {run.parsed(parse_integer) for run in root.all("assets/interactor/runs/run")}
    if judging.get("run-count"):
        count = judging.parsed(parse_integer, "run-count")
    else:  # Before there was such an attribute, a tag said so.
        count = 2 if any(tag.get("value") == "run-twice" for tag in root.all("tags/tag")) else 1
        interactive = interactive or {1, 2}
    if count not in (1, 2):
        raise judging.error(f"run-count must be 1 or 2. {DOWNLOAD_AGAIN}")
    if count == 2 and not root.first("assets/interactor"):
        raise judging.error("two runs with no interactor between them are not supported.")
    if count == 1:
        return 1, ()
    # With `run-count` and no list of runs, only the first has the interactor.
    return 2, tuple(run for run in (1, 2) if run not in (interactive or {1}))
