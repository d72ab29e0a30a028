"""The Python interface."""

import pytest

import cpjudge
from tests.support import SUM, SUM_CASES, require, write

FILES = {
    "judge.yaml": "input:\n  - a: int 1..50\n    b: int 1..50\n",
    "cases/a.yaml": SUM_CASES,
    "solutions/right.py": "# judge: reference\n" + SUM,
    "solutions/same.py": SUM,
    "solutions/wrong.py": "a, b = map(int, input().split())\nprint(a + b + (b > 6))\n",
}


@pytest.fixture
def problem(tmp_path):
    return cpjudge.load_problem(write(tmp_path, FILES))


def test_a_solution_with_no_counterexample(problem):
    outcome = cpjudge.stress(problem, "same.py", rounds=30)
    assert (outcome.ok, outcome.rounds, outcome.counterexamples) == (True, 30, ())
    assert isinstance(outcome, cpjudge.StressOutcome)


def test_a_counterexample_is_shrunk_shown_and_saved_only_on_request(problem):
    outcome = cpjudge.stress(problem, problem.root / "solutions/wrong.py", rounds=200)
    [found] = outcome.counterexamples
    assert isinstance(found, cpjudge.Counterexample) and not outcome.ok
    facts = found.names, found.verdict, found.input, found.expected, found.output
    assert facts == (("wrong.py",), "WA", "1 7\n", "8\n", "9\n")
    assert r"<wrong.py: WA on '1 7\n'>" in repr(outcome)
    assert not (problem.root / "cases/saved").exists()
    [found] = cpjudge.stress(problem, "wrong", rounds=200, save=True).counterexamples
    assert found.saved.path.is_file()


def test_limits_replace_the_problems(problem):
    write(problem.root, {"big.py": "b = b'x' * (90 << 20)\n" + SUM})
    tight = cpjudge.Limits(memory_mib=48)
    assert cpjudge.judge(problem, "big.py").ok
    assert cpjudge.judge(problem, "big.py", limits=tight).solutions[0].verdict == "MLE"
    assert cpjudge.stress(problem, "big.py", limits=tight).counterexamples[0].verdict == "MLE"
    with pytest.raises(cpjudge.JudgeError, match="above zero"):
        cpjudge.judge(problem, limits=cpjudge.Limits(time_s=0))


def test_the_sandbox_confines_a_solution(problem, tmp_path):
    require("bwrap")
    write(problem.root, {"writes.py": f"open({str(tmp_path / 'marker')!r}, 'w')\n" + SUM})
    assert cpjudge.judge(problem, "writes.py", sandbox=True).solutions[0].verdict == "RE"
    assert not (tmp_path / "marker").exists()


def test_warnings_are_handed_back_and_not_printed(tmp_path, capfd):
    problem = cpjudge.load_problem(write(tmp_path, FILES | {"solutions/b.py.txt": SUM}))
    for outcome in (cpjudge.judge(problem), cpjudge.stress(problem, "same", rounds=1)):
        assert any("b.py.txt is left out" in warning for warning in outcome.warnings)
    assert capfd.readouterr() == ("", "")
