"""Every built-in language has an empty program that starts as its solutions do."""

import contextlib
from types import SimpleNamespace

import pytest

from cpjudge.commands.bench.startup import baselines_for
from cpjudge.execution.builds import Settings, self_test_program
from cpjudge.execution.languages import built_in_languages
from cpjudge.judging.runner import LocalRunner
from cpjudge.model import Limits
from cpjudge.problems.problem import Solution
from cpjudge.search.context import Context, Progress
from tests.support import require

LANGUAGES = {language.name: language for language in built_in_languages()}
SLOW_TO_BUILD = ("kotlin", "go", "rust")


def baseline(language):
    """The empty program's text, and whether it runs as a warm fork."""
    solution = Solution(self_test_program(language))
    with contextlib.closing(LocalRunner(Settings(), 1)) as runner:
        context = Context(SimpleNamespace(limits=Limits()), runner, None, Progress())
        program = baselines_for(context, [solution])[solution.name].program
        return program.text, context.build([program])[program].preload is not None


@pytest.mark.parametrize(
    "name", [pytest.param(n, marks=[pytest.mark.long] * (n in SLOW_TO_BUILD)) for n in LANGUAGES]
)
def test_the_empty_program_runs(name):
    language = LANGUAGES[name]
    require(*filter(None, (language.compiler, language.interpreter)))
    assert baseline(language)[0] != language.self_test.encode()


@pytest.mark.parametrize(
    ("text", "is_warm", "empty"),
    [("import heapq\n", True, b"import heapq\n"), ("import inspect\n", False, b"pass")],
)
def test_python_is_forked_exactly_when_the_solution_is(text, is_warm, empty):
    found = baseline(LANGUAGES["python"]._replace(self_test=text))
    assert found == (empty, is_warm)
