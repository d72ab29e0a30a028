import contextlib
import dataclasses
import pickle
import sys
from concurrent.futures import Future

import pytest

from benchmarks.planted import load_bugs
from cpjudge.blob import Blob
from cpjudge.commands.stress import StressOptions, stress
from cpjudge.judging.cache import Cache
from cpjudge.judging.runner import LocalRunner
from cpjudge.model import Verdict
from cpjudge.problems.load import load_problem
from cpjudge.problems.problem import Solution
from cpjudge.search.context import Context, Progress, settings_for
from tests.support import require

BUGS = {bug.name: bug for bug in load_bugs()}


class Pickling(LocalRunner):
    """Sends every task and result through pickle, as a cluster does."""

    def submit(self, task, *arguments):
        task, arguments = pickle.loads(pickle.dumps((task, arguments)))
        copied = Future()
        copied.set_result(pickle.loads(pickle.dumps(super().submit(task, *arguments).result())))
        return copied


@contextlib.contextmanager
def context_of(bug, folder, runner_type=LocalRunner):
    problem = load_problem(bug.write(folder), sys.executable)
    with contextlib.closing(runner_type(settings_for(problem, cached=False), 2)) as runner:
        yield Context(problem, runner, Cache(None), Progress())


def test_a_program_that_is_only_in_memory_is_searched_through_pickled_tasks(tmp_path):
    bug = BUGS["runner-up-with-ties"]
    with context_of(bug, tmp_path, Pickling) as context:
        correct = context.problem.solutions[1].program
        files = ((correct.entry, bug.buggy.encode()),)
        mutant = dataclasses.replace(
            correct, name="mutant", files=files, root=None, disposable=True
        )
        [find] = stress(
            context, [Solution(mutant)], StressOptions(rounds=200, seconds=100)
        ).counterexamples
    assert (find.case.input.read(), find.case.answer.read()) == (b"2\n1 1\n", b"-1\n")
    assert not (tmp_path / "cases/saved").exists()


@pytest.mark.long
@pytest.mark.parametrize("name", BUGS)
def test_a_planted_bug_passes_its_sample_and_fails_its_least_input(name, tmp_path):
    bug = BUGS[name]
    require(*["g++"] * (bug.extension == "cpp"))
    with context_of(bug, tmp_path) as context:
        both = context.problem.solutions
        assert stress(context, both, StressOptions(given=context.problem.cases)).ok
        least = context.problem.new_case("least", Blob(bug.least.encode()))
        [find] = stress(
            context, both, StressOptions(given=(least,), shrink_seconds=0)
        ).counterexamples
    assert find.solution.name.startswith("buggy")
    assert find.result.verdict in (Verdict.WA, Verdict.RE)
