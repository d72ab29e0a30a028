import pytest

from cpjudge.errors import ProblemError
from cpjudge.model import Limits, Rules
from cpjudge.problems.load import find_problem, load_problem
from tests.support import write


@pytest.mark.parametrize(
    "names",
    [
        ["judge.yaml"],
        ["judge.yml"],
        ["solutions/a.py", "generators/g.py"],
        ["cases/a.yaml"],
        ["cases/deep/a.in", "solutions/notes.md"],
        ["test/sample-1.in"],
        ["test/small.in", "test/small.out"],
        ["problem.yaml", "data/secret/1.in"],
    ],
)
def test_a_problem_is_found_from_below(tmp_path, names):
    write(tmp_path / "problem", dict.fromkeys([*names, "a/b/c.txt"], ""))
    write(tmp_path, {"judge.yaml": ""})
    assert find_problem(tmp_path / "problem/a/b") == tmp_path / "problem"


@pytest.mark.parametrize(
    "name",
    [
        *("test/test_a.py", "test/Makefile.in", "test/config.h.in", "test/requirements-3.11.in"),
        *("solutions/week1.pdf", "solutions/week1/a.pdf", "cases/smith.docx", "generators/a.py"),
        *("problem.yaml", "data/secret/keys", "test"),
    ],
)
def test_an_ordinary_folder_is_not_a_problem(tmp_path, name):
    write(tmp_path, {"judge.yaml": "", f"project/{name}": ""})
    assert find_problem(tmp_path / "project") == tmp_path


def test_an_empty_folder_loads_with_defaults(tmp_path):
    problem = load_problem(tmp_path, python="/opt/python")
    rules = Rules(may_follow_statement=True)
    assert (problem.name, problem.limits, problem.rules) == (tmp_path.name, Limits(), rules)
    assert problem.cases == problem.solutions == problem.warnings == ()
    assert problem.languages[0].interpreter == "/opt/python"
    assert list(tmp_path.iterdir()) == []


def test_a_path_that_is_no_folder(tmp_path):
    write(tmp_path, {"a.txt": "", "judge.yaml": "name: Mine"})
    assert load_problem(tmp_path / "judge.yaml").name == "Mine"
    for name, fault in {"a.txt": "not a folder", "gone": "no such folder"}.items():
        with pytest.raises(ProblemError, match=fault):
            load_problem(tmp_path / name)


def test_generators_and_strategies(load, tmp_path):
    names = ["a.py", "b.cpp", "c.strategy.py", "_shared.py", "testlib.h", "d/main.py"]
    problem = load({f"generators/{name}": "" for name in names})
    assert list(problem.generators) == ["a", "b", "d"]
    assert problem.strategies == {"c": tmp_path / "generators/c.strategy.py"}


@pytest.mark.parametrize("other", ["a.cpp", "a.strategy.py", "spec.py"])
def test_a_generator_name_has_one_owner(refusal, other):
    assert "belongs to" in refusal({"generators/a.py": "", f"generators/{other}": ""})
