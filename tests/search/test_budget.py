"""A budget is shared out, and nothing can take all of it."""

import contextlib
import pickle
import time
from types import SimpleNamespace

import pytest

from cpjudge.execution.builds import Settings
from cpjudge.execution.executor import OutOfTimeError
from cpjudge.judging.runner import LocalRunner
from cpjudge.search.budget import Budget, Stopwatch
from tests.commands.stressing import GENERATOR, READ, REFERENCE, RIGHT, SPEC, problem_in, stress
from tests.support import judge_json, long, write


@pytest.fixture(scope="module")
def context():
    with contextlib.closing(LocalRunner(Settings(), 1)) as runner:
        yield SimpleNamespace(runner=runner)


def hang_on_zero(worker, number):
    while not number:
        if worker.executor.should_stop():
            raise OutOfTimeError
        time.sleep(0.01)
    return 2 * number


def test_an_item_that_hangs_is_cut_off_and_those_after_it_still_run(context):
    done = Budget(context, 3).map(hang_on_zero, [1, 0, 2, 3])
    assert [(each.item, each.result) for each in done] == [(1, 2), (0, None), (2, 4), (3, 6)]


def test_a_spent_budget_starts_nothing_and_cuts_off_a_task(context):
    budget = Budget(context, 0)
    assert list(budget.map(hang_on_zero, [1])) == []
    with pytest.raises(OutOfTimeError):
        budget.submit(hang_on_zero, 0).result()


def test_time_that_one_does_not_use_goes_to_the_next():
    shares = [round(share.seconds) for _, share in Budget(None, 600).share_between("abc")]
    assert shares == [200, 300, 600]


def test_a_pause_is_free_and_ctrl_c_is_noted():
    budget = Budget(None, 600)
    with budget.paused():
        time.sleep(0.3)
    assert budget.spent_s < 0.3
    with budget.catching_ctrl_c():
        raise KeyboardInterrupt
    assert budget.interrupted


def test_a_stopwatch_travels_as_the_time_that_has_passed():
    assert 500 <= pickle.loads(pickle.dumps(Stopwatch(500))).spent_s < 560


HANGS = "import time\nif n > {}: time.sleep(600)\n"


@pytest.mark.parametrize(
    ("settings", "files"),
    [
        long(SPEC.replace("60", "5000"), {"solution": RIGHT + HANGS.format(200)}),
        long(SPEC, {"solution": RIGHT, "reference": REFERENCE + HANGS.format(13)}),
        ("", {"solution": RIGHT, "generators__g": GENERATOR + HANGS.format(13)}),
    ],
    ids=["solution", "reference", "generator"],
)
def test_a_program_that_hangs_on_larger_inputs_leaves_time_for_the_small_ones(
    tmp_path, settings, files
):
    folder = problem_in(tmp_path, settings=settings + "limits: {time: 100}\n", **files)
    status, document = stress(folder, "a", "--seconds", 5, "-j", 1)
    assert (status, document["complete"]) == (0, False)
    assert "time ran out on an input" in document["headline"]
    assert document["rounds"] > 24  # The first large input is the 25th.


def test_shrinking_a_large_input_ends_with_its_budget(tmp_path):
    settings = "input:\n  - n: int 1..10^6\n  - a: int[n] 1..9\n"
    folder = problem_in(tmp_path, READ + "print(max(a) + (n > 60_000))\n", settings)
    write(folder, {"big.txt": "100000\n" + "1 2 " * 50_000})
    _, document = judge_json(folder, "stress", "--input", "big.txt", "--shrink-seconds", 2)
    (failure,) = document["failures"]
    assert (failure["verdict"], failure["shrinking"]) == ("WA", "out of time")


def test_a_large_input_is_shrunk_to_a_small_one(tmp_path):
    settings = "input:\n  - n: int 1..10^6\n  - a: int[n] 1..1000\n"
    folder = problem_in(tmp_path, READ + "print(max(a) + (a.count(613) > 1))\n", settings)
    write(folder, {"big.txt": "60000\n" + "500 " * 30_000 + "613 613" + " 500" * 29_998})
    (failure,) = judge_json(folder, "stress", "--input", "big.txt")[1]["failures"]
    assert failure["input"] == "2\n613 613\n"
